"""The window under load: memory, a long PDF, keys while workers are busy, and waits for OCR. See docs/benchmarks.md.

python -m tests.benchmarks.window_load WORK [--only memory|pdf|keys|ocr] [--python PYTHON_3_12]
"""

import argparse
import os
import re
import shutil
import statistics
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
import pymupdf

from labeler import api
from projects.pages.words import cached_words
from projects.project import Project
from tests.benchmarks.support import ocr_waits
from tests.benchmarks.support.receipt_sets import SROIE, repeated
from tests.benchmarks.support.screen import Screen, unlike
from tests.benchmarks.support.usage import fresh
from tests.benchmarks.window_speed import PAUSE, labelme, launch, settle, truthdesk, warm_up

VIEWED, UNREAD = 1000, 184
FIELDS = np.s_[50:450:3, 1000:1360]
KEYS = ("d", "Tab", "Delete", "Control_L+z", "Tab", "Delete", "Control_L+z", "Down")
"""Each changes what the fields show, and half of them save."""


def memory(screen, work, python):
    project, images = repeated(work, 20_000)
    programs = [truthdesk(project, work / "home"), labelme(work / "labelme", python, images, work / "labelme-home")]
    print(f"| Program | Window's peak over {VIEWED:,} documents | Its workers at the end |\n|---|---|---|")
    for name, program in zip(("Truthdesk", "labelme"), programs, strict=True):
        warm_up(screen, program)
        with screen.running(program.command, **program.environment) as process:
            screen.take_over(program.title)
            settle(screen, time.perf_counter())
            for _ in range(VIEWED):
                before = screen.look()
                screen.press("d")
                screen.film(time.perf_counter(), 5, until=_has_stood_for(before, 0.06))
            peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) * 1024
            workers = sum(each.memory_info().rss for each in process.children(recursive=True))
        print(f"| {name} | {peak / 1e6:.0f} MB | {workers / 1e6:.0f} MB |", flush=True)


def _has_stood_for(before, seconds):
    return lambda now, frames: now - frames[-1][0] > seconds and unlike(before, frames[-1][1])


def pdf(screen, work, _python):
    print("| Pages of scans | Launch to first page | D to its first page |\n|---|---|---|")
    for pages in (1, 500):
        project = _pdf_project(work / f"pdf-{pages}", pages)
        program = truthdesk(project, work / "home")
        warm_up(screen, program)
        launches = statistics.median(launch(screen, program) for _ in range(3))
        with screen.running(program.command, **program.environment):
            screen.take_over(program.title)
            settle(screen, time.perf_counter())
            steps = [_until_shown(screen, "d", 1) for _ in range(4)]
        print(f"| {pages} | {launches:.2f} s | {statistics.median(steps) * 1000:.0f} ms |", flush=True)


def _pdf_project(folder, pages):
    """Five PDFs whose pages are SROIE's scans."""
    if not folder.exists():
        (folder / "files").mkdir(parents=True)
        scans = sorted((SROIE / "img").iterdir())
        for number in range(5):
            with pymupdf.open() as file:
                for scan in islice(cycle(scans), number, number + pages):
                    page = file.new_page(width=400, height=700)
                    page.insert_image(page.rect, filename=scan, keep_proportion=False)
                file.save(folder / "files" / f"{number}.pdf")
        api.init(folder / "project", "blank")
        api.add(folder / "project", folder / "files")
    return folder / "project"


def _until_shown(screen, key, seconds):
    start = time.perf_counter()
    screen.press(key)
    return screen.film(start, seconds)[-1][0]


def keys(screen, work, _python):
    print("| Meanwhile | Workers' CPU | Key to screen, median | 95th percentile | Longest |\n|---|---|---|---|---|")
    for load in ("nothing", "OCR ahead", "an ocr run"):
        original, _ = repeated(work, 626, read=load == "nothing")
        project = work / "edited"
        shutil.rmtree(project, ignore_errors=True)
        shutil.copytree(original, project, copy_function=_link_all_but_databases)
        program = truthdesk(project, work / "home")
        warm_up(screen, program)
        with screen.running(program.command, **program.environment) as process:
            screen.take_over(program.title)
            settle(screen, time.perf_counter())
            for key in ("Control_L+4", "Control_L+r", "Control_L+1") if load == "an ocr run" else ():
                screen.press(key)
                time.sleep(2)
            start, used = time.perf_counter(), _workers_cpu(process)
            waits = np.array([_wait(screen, key) for key in KEYS * 25]) * 1000
            cores = (_workers_cpu(process) - used) / (time.perf_counter() - start)
            screen.save(work / f"keys-{load}.png")
        figures = " | ".join(f"{each:.0f} ms" for each in np.percentile(waits, (50, 95, 100)))
        print(f"| {load} | {cores:.1f} cores | {figures} |", flush=True)


def _link_all_but_databases(source, target):
    (shutil.copy if ".db" in Path(source).name else os.link)(source, target)


def _workers_cpu(process):
    return sum(sum(each.cpu_times()[:2]) for each in psutil.Process(process.pid).children(recursive=True))


def _wait(screen, key):
    """Seconds until the fields answer the key."""
    before, start = screen.look(FIELDS), time.perf_counter()
    screen.press(key)
    frames = screen.film(start, 2, FIELDS, until=lambda now, frames: now > PAUSE and unlike(before, frames[-1][1]))
    return next((at for at, picture in frames if unlike(before, picture)), 2)


def ocr(screen, work, _python):
    folder = work / "unread"
    shutil.rmtree(folder, ignore_errors=True)
    api.init(folder, "receipt")
    api.add(folder, *sorted((SROIE / "img").iterdir())[:UNREAD])
    program = truthdesk(folder, work / "home")
    warm_up(screen, program)
    os.environ.update(screen.environment | program.environment)

    def unread(measure, *arguments):
        shutil.rmtree(folder / "cache", ignore_errors=True)
        return measure(*arguments)

    print("| Wait for unread receipts | Times | There on arrival | Median | Longest |\n|---|---|---|---|---|")
    _print_waits("From launch to the first word", [unread(_until_read, screen, program, folder) for _ in range(5)])
    _print_waits("From a jump to a far one to its first word", unread(fresh, ocr_waits.jumps, folder))
    for_words, for_suggestions = unread(fresh, ocr_waits.steady_work, folder)
    _print_waits(f"Words, at a page every {ocr_waits.SECONDS_A_PAGE} s", for_words)
    _print_waits("Suggestions, at that pace", for_suggestions)


def _until_read(screen, program, folder):
    """Seconds until the first page's words are in the cache. The window has asked for them, and gets them next."""
    with Project.open(folder) as project:
        source = project.source(project.documents.get(1))
    start = time.perf_counter()
    with screen.running(program.command, **program.environment):
        while not cached_words(source, 1):
            assert time.perf_counter() < start + 120, "no words were read"
            time.sleep(0.005)
        return time.perf_counter() - start


def _print_waits(title, seconds):
    figures = f"{seconds.count(0) / len(seconds):.0%} | {statistics.median(seconds):.2f} s | {max(seconds):.2f} s"
    print(f"| {title} | {len(seconds)} | {figures} |", flush=True)


def main():
    measures = {each.__name__: each for each in (memory, pdf, keys, ocr)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=lambda text: Path(text).resolve(), help="keeps the sets, labelme and screenshots")
    parser.add_argument("--only", choices=measures)
    parser.add_argument("--python", default=">=3.12", help="for labelme, which needs 3.12 or later")
    arguments = parser.parse_args()
    with Screen() as screen:
        for name in [arguments.only] if arguments.only else measures:
            measures[name](screen, arguments.work, arguments.python)


if __name__ == "__main__":
    main()
