"""The commands on generated invoices with line items, on one core, beside another checkout. See docs/benchmarks.md.

    python -m tests.benchmarks.commands FOLDER [STEP...] [--sizes 1000 10000] [--against CHECKOUT]

The sets are generated once and kept in FOLDER. Each checkout makes a project of its own from them, and the two take
turns at each step. What a step prints is kept in FOLDER as well, until the next run.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil

from tests.benchmarks.support import edit_packages
from tests.benchmarks.support.big_set import write_set
from tests.benchmarks.support.usage import ROOT, byte_compile, watched

STEPS = {
    "import": "import project ../set --format native",
    "import-run": "import-run project ../good.jsonl --name good",
    "import-run-second": "import-run project ../poor.jsonl --name poor",
    "score": "score project good --json",
    "score-again": "score project good --json",
    "compare": "compare project good poor --json",
    "report": "report project good poor --out report.html",
    "split": "split project packages --packages 4 --all",
    "merge": "merge project",
    "merge-changed": "merge project",
    "audit": "audit project --json",
    "audit-read": "audit project --json",
    "audit-again": "audit project --json",
    "audit-changed": "audit project --json",
    "freeze": "freeze project frozen --name v1",
}
NEEDS = {
    "score-again": "score",
    "merge": "split",
    "merge-changed": "split",
    "audit-read": "audit",
    "audit-again": "audit",
    "audit-changed": "audit",
}
ALWAYS = ("import", "import-run", "import-run-second")
NOT_THERE = ("score-again", "merge-changed", "audit-again", "audit-changed")
"""These are measured against this checkout's first time."""
SLOW_THERE = ("audit", "audit-read", "freeze")
"""The other checkout does these at the first size only."""
CLEARED = {"score": "verdicts", "audit-read": "audit"}
"""The part of the cache that a step starts without. So `audit-read` is a first audit of pages that were read before."""


def cached_set(folder, size):
    path = folder / f"invoices-{size}"
    if not (path / "set" / "truthdesk-set.json").exists():
        shutil.rmtree(path, ignore_errors=True)
        write_set(path, size)
    return path


def packages(folder):
    return sorted(path for path in (folder / "packages").iterdir() if path.is_dir())


def usage_of(step, checkout, folder):
    if step.endswith("-changed"):  # 1% of the documents, and outside of what is measured
        edited = packages(folder) if step == "merge-changed" else [folder / "project"]
        command = [sys.executable, edit_packages.__file__, "100", *edited]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": str(checkout)}, check=True)
    if step in CLEARED:
        shutil.rmtree(folder / "project" / "cache" / CLEARED[step], ignore_errors=True)
    return watched(take_step, step, checkout, folder)


def take_step(step, checkout, folder):
    arguments = STEPS[step].split()
    if arguments[0] == "merge":
        arguments += packages(folder)
    environment = os.environ | {"PYTHONPATH": str(checkout), "TRUTHDESK_HOME": str(folder / "home")}
    with (folder / f"{step}.out").open("wb") as printed, (folder / f"{step}.err").open("wb") as messages:
        command = [sys.executable, "-m", "labeler", *arguments]
        subprocess.run(command, cwd=folder, env=environment, stdout=printed, stderr=messages, check=True)


def measure(folder, steps, against, skipped_there):
    """Yields each step with its usage here, and there if it was taken there."""
    for name in ("here", "there"):
        shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name).mkdir()
    for step in steps:
        here = usage_of(step, ROOT, folder / "here")
        is_compared = against and step not in (*NOT_THERE, *skipped_there)
        yield step, here, usage_of(step, against, folder / "there") if is_compared else None


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"of {', '.join(STEPS)}; by default all")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--against", type=lambda text: Path(text).resolve(), help="another checkout")
    options = parser.parse_args()
    if unknown := set(options.steps) - set(STEPS):
        parser.error(f"no such step: {', '.join(unknown)}")
    wanted = {*ALWAYS, *(options.steps or STEPS), *map(NEEDS.get, options.steps)}
    steps = [step for step in STEPS if step in wanted]
    for checkout in filter(None, (ROOT, options.against)):
        byte_compile(checkout)
    process = psutil.Process()
    process.cpu_affinity(process.cpu_affinity()[-1:])
    print(f"| Documents | Step | CPU seconds | Peak MB | There | Peak MB | Times as fast |\n{'|---' * 7}|")
    for size in options.sizes:
        folder = cached_set(options.folder.resolve(), size)
        for step, here, there in measure(folder, steps, options.against, SLOW_THERE if size > options.sizes[0] else ()):
            beside = f"{there.cpu:.1f} | {there.megabytes:,.0f} | {there.cpu / here.cpu:.1f}" if there else "| |"
            print(f"| {size:,} | {step} | {here.cpu:.1f} | {here.megabytes:,.0f} | {beside} |", flush=True)


if __name__ == "__main__":
    main()
