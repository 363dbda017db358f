"""The window and the commands on a small and a big project, in one run. The small one is the peer.

    xvfb-run -a python -m tests.benchmarks.scale FOLDER [--sizes 10000 100000] [--only window views commands]
    xvfb-run -a python -m tests.benchmarks.scale FOLDER --project PROJECT    # the views alone, on a copy of any project

The projects are generated once and kept in FOLDER, and each run works on a copy. Half of each is checked, the rest is
unlabelled, and all of it is tagged. It exits 1 if what should stay flat takes over twice as long, and over 5 ms longer,
or if the rest grows more than 1.3 times as fast as the data, or if a view holds a key for over 100 ms or takes over
600 MB. `--cpu` judges by CPU time, for a busy machine.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from projects.project import Project
from tests.benchmarks.support.big_project import RUN, make_project, pages, store_words
from tests.benchmarks.support.scale_views import VIEW_PARTS, measure_views
from tests.benchmarks.support.scale_window import Timing, measure_window
from tests.benchmarks.support.usage import fresh

FLAT, FLAT_SLACK_SECONDS, LINEAR = 2, 0.005, 1.3
FEW_FILES = 300
MOST_HELD_SECONDS, MOST_MEGABYTES = 0.1, 600
PARTS = ["window", "views", "commands"]


def cached_project(folder, size):
    path = folder / f"half-{size}"
    if not Project.exists(path):
        print(f"Making {path}", file=sys.stderr)
        shutil.rmtree(draft := path.with_suffix(".new"), ignore_errors=True)
        make_project(draft, size, half_done=True).close()
        draft.rename(path)
    with Project.open(path) as project:  # a migration is paid for once
        store_words(project)
    return path


def working_copy(project, path):
    shutil.copytree(project / "documents", path / "documents", copy_function=os.link)
    if (project / "cache").is_dir():
        shutil.copytree(
            project / "cache", path / "cache", copy_function=os.link, ignore=shutil.ignore_patterns("verdicts")
        )
    shutil.copyfile(project / "project.db", path / "project.db")
    return path


def command(*arguments, flat=False):
    """The CPU time misses workers that outlive the command, so judge `add` by the wall clock."""
    before, began = os.times(), time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "labeler", *map(str, arguments)], capture_output=True, text=True)
    after = os.times()
    assert done.returncode == 0, done.stderr
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{' '.join(Path(str(each)).name for each in arguments)}: {cpu:.1f} s of CPU", file=sys.stderr)
    return Timing(time.perf_counter() - began, cpu, flat)


def new_files(folder, count):
    folder.mkdir()
    for number, page in enumerate(pages(count, folder.name)):
        (folder / f"{folder.name}-{number}.png").write_bytes(page)
    return folder


def measure_commands(project, size):
    scratch = project.parent
    shutil.rmtree(project / "cache" / "verdicts", ignore_errors=True)
    return {
        "status": command("status", project, flat=True),
        "score": command("score", project, RUN, "--json"),
        "score again": command("score", project, RUN, "--json"),
        "export csv": command("export", project, scratch / "truth.csv", "--format", "csv"),
        f"add {FEW_FILES} files": command("add", project, new_files(scratch / "few", FEW_FILES), flat=True),
        "add a twentieth more": command("add", project, new_files(scratch / "more", size // 20)),
        "export native": command("export", project, scratch / "set", "--format", "native"),
    }


def measure(folder, size, parts):
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        os.environ["TRUTHDESK_HOME"] = str(Path(scratch, "home"))
        project = working_copy(cached_project(folder, size), Path(scratch, "project"))
        timings, megabytes = fresh(measure_window, project, size) if "window" in parts else ({}, {})
        return timings | (measure_commands(project, size) if "commands" in parts else {}), megabytes


def report_views(folder, original, by_cpu, windows):
    """Prints what each view takes on a copy of the project, and returns whether all are within the limits."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        os.environ["TRUTHDESK_HOME"] = str(Path(scratch, "home"))
        project = working_copy(original, Path(scratch, "project"))
        openings = [opening for parts in windows for opening in fresh(measure_views, project, parts)]
    print(f"\n{original.name:36}{'shown after s':>16}{'held for ms':>16}\n{'':36}{'    wall     CPU' * 2}{'MB':>8}")
    missed = 0
    for name, each in openings:
        misses = (each.held_cpu if by_cpu else each.held) > MOST_HELD_SECONDS or each.megabytes > MOST_MEGABYTES
        held = f"{each.held * 1000:8,.0f}{each.held_cpu * 1000:8,.0f}"
        print(f"{name:36}{each.wall:8.1f}{each.cpu:8.1f}{held}{each.megabytes:8,.0f}{'  missed' * misses}")
        missed += misses
    return not missed


def report(sizes, results, clock):
    (small, small_memory), (big, big_memory) = results
    heads = "".join(f"{size:>10,}" for size in sizes) + f"{'ratio':>7}"
    print(f"{'':40}{'wall ms':^27}{'CPU ms':^27}\n{'':40}{heads}{heads}")
    missed = []
    for name, few in small.items():
        before, after = getattr(few, clock), getattr(big[name], clock)
        most = max(FLAT * before, before + FLAT_SLACK_SECONDS) if few.flat else LINEAR * before * sizes[1] / sizes[0]
        missed += [name] * (after > most)
        cells = "".join(
            f"{one * 1000:10,.1f}{other * 1000:10,.1f}{other / one:7.1f}"
            for one, other in zip(few[:2], big[name][:2], strict=True)
        )
        print(f"{name:40}{cells}  {'not ' * (after > most)}{'flat' if few.flat else 'at most linear'}")
    for name, megabytes in small_memory.items():
        print(f"{name:40}{megabytes:10,.0f}{big_memory[name]:10,.0f}{big_memory[name] / megabytes:7.1f}")
    return not missed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs=2, default=[10_000, 100_000])
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--project", type=Path)
    parser.add_argument("--views", nargs="+", choices=VIEW_PARTS, default=VIEW_PARTS)
    parser.add_argument("--together", action="store_true", help="open all views in one window, not each in a new one")
    parser.add_argument("--cpu", action="store_true")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    work, passed = options.folder.resolve(), True
    if not options.project and options.only != ["views"]:
        measured = [measure(work, size, options.only) for size in options.sizes]
        passed = report(options.sizes, measured, "cpu" if options.cpu else "wall")
    if "views" in options.only:
        original = options.project or cached_project(work, options.sizes[-1])
        windows = [options.views] if options.together else [[part] for part in options.views]
        passed &= report_views(work, original, options.cpu, windows)
    sys.exit(not passed)
