"""Truthdesk's window beside labelme's, on the same images with the same boxes. See docs/benchmarks.md.

python -m tests.benchmarks.window_speed WORK [--images 626 20000] [--python PYTHON_3_12]
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.benchmarks.support.receipt_sets import repeated
from tests.benchmarks.support.screen import Screen, unlike
from tests.benchmarks.support.usage import ROOT, byte_compile

PAUSE = 0.3
SETTLED_SECONDS = 3


class Program(NamedTuple):
    title: str
    command: list
    environment: dict


def truthdesk(project, home):
    byte_compile()
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir(parents=True)
    (home / "window.ini").write_text("[General]\nname=benchmark\n", encoding="utf-8")
    command = [sys.executable, "-P", "-m", "labeler", "open", project]
    return Program("Truthdesk", command, {"TRUTHDESK_HOME": str(home), "PYTHONPATH": str(ROOT)})


def labelme(environment, python, images, home):
    if not (environment / "bin" / "labelme").exists():
        uv = Path(sys.executable).with_name("uv")
        subprocess.run([uv, "venv", "--no-project", "--python", python, environment], check=True)
        install = [uv, "pip", "install", "--compile-bytecode", "--python", environment, "labelme>=7.9,<8"]
        subprocess.run(install, cwd=environment, check=True)
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir(parents=True)
    folders = {"HOME": str(home), "XDG_CONFIG_HOME": str(home / ".config")}
    return Program("[Ll]abelme", [environment / "bin" / "labelme", images], folders)


def _shows_a_page(picture):
    return len(np.unique(picture)) > 20


def settle(screen, start):
    """Films until a page has stood still for a while."""

    def still(now, frames):
        return now - frames[-1][0] > SETTLED_SECONDS and _shows_a_page(frames[-1][1])

    frames = screen.film(start, 120, until=still)
    assert _shows_a_page(frames[-1][1]), "no page was shown"
    return frames


def warm_up(screen, program):
    """Fills the system's caches, and leaves the program remembering a window as large as the screen."""
    with screen.running(program.command, **program.environment) as process:
        screen.take_over(program.title)
        settle(screen, time.perf_counter())
        screen.press("Control_L+q")
        process.wait(60)


def launch(screen, program):
    """Seconds until the page and its boxes stand on the screen as they will stay."""
    time.sleep(0.5)
    start = time.perf_counter()
    with screen.running(program.command, **program.environment):
        frames = settle(screen, start)
    return next(at for at, picture in frames if not unlike(picture, frames[-1][1]))


def steps(screen, program, count, picture):
    """For each press of D, the seconds until the next page and its boxes stand as they will stay."""
    times = []
    with screen.running(program.command, **program.environment):
        screen.take_over(program.title)
        settle(screen, time.perf_counter())
        for _ in range(count):
            before, start = screen.look(), time.perf_counter()
            screen.press("d")
            at, shown = screen.film(start, PAUSE)[-1]
            times.append(at if unlike(before, shown) else PAUSE)
        screen.save(picture)
    return times


def compare(screen, programs, arguments, images):
    for program in programs.values():
        warm_up(screen, program)
    launches = {name: [] for name in programs}
    for _ in range(arguments.launches):
        for name, program in programs.items():
            launches[name].append(launch(screen, program))
    figures = {}
    for name, program in programs.items():
        times = steps(screen, program, arguments.steps, arguments.work / f"{name}-{images}.png")
        figures[name] = np.array([statistics.median(launches[name]), *np.percentile(times, (50, 95)) * 1000])
        print(f"| {images:,} | {name} | {{:.2f}} s | {{:.1f}} ms | {{:.1f}} ms |".format(*figures[name]), flush=True)
    if len(figures) == 2:
        ratios = figures["labelme"] / figures["Truthdesk"]
        print(f"| {images:,} | ratio | {{:.1f}} | {{:.1f}} | {{:.1f}} |".format(*ratios), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=lambda text: Path(text).resolve(), help="keeps the sets, labelme and screenshots")
    parser.add_argument("--images", type=int, nargs="+", default=[626, 20_000])
    parser.add_argument("--python", default=">=3.12", help="for labelme, which needs 3.12 or later")
    parser.add_argument("--launches", type=int, default=5)
    parser.add_argument("--steps", type=int, default=150)
    parser.add_argument("--alone", action="store_true", help="leave labelme out")
    arguments = parser.parse_args()
    work = arguments.work
    print("| Images | Program | Launch to first page | Next image, median | 95th percentile |\n|---|---|---|---|---|")
    with Screen() as screen:
        for count in arguments.images:
            project, images = repeated(work, count)
            programs = {"Truthdesk": truthdesk(project, work / "home")}
            if not arguments.alone:
                programs["labelme"] = labelme(work / "labelme", arguments.python, images, work / "labelme-home")
            compare(screen, programs, arguments, count)


if __name__ == "__main__":
    main()
