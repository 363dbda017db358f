"""Times saving an edit while another process reads the whole project.

python -m tests.benchmarks.saving --documents 10000
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from schema.labels import Label
from tests.benchmarks.support.big_project import RUN, make_project

READERS = {
    "Nothing": "time.sleep(3)",
    "Scoring": f"api.score(project, {RUN!r})",
    "A report in Markdown": "api.report(project, out + '.md')",
    "A CSV export": "api.export_set(project, out + '.csv', 'csv')",
    "A backup": "api.back_up(project)",
    "The doctor": "api.doctor(project)",
}
_START = "import sys, time; from labeler import api; project, out = sys.argv[1:]; print(flush=True); "
_BETWEEN_EDITS = 0.1


def saves_beside(project, code):
    """Gives the milliseconds of each save until the reader ends."""
    command = [sys.executable, "-c", _START + code, str(project.folder), str(project.folder.with_name("out"))]
    taken = []
    with subprocess.Popen(command, stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        while reader.poll() is None:
            start = time.perf_counter()
            project.labels.save(1, {"vendor": Label(value=f"At {start}")}, "ann")
            taken.append((time.perf_counter() - start) * 1000)
            time.sleep(_BETWEEN_EDITS)
    if reader.returncode:
        sys.exit(f"{code} failed.")
    return taken


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=10_000)
    documents = parser.parse_args().documents
    with tempfile.TemporaryDirectory() as folder, make_project(Path(folder) / "project", documents) as project:
        print("| Beside | Saves | Median | Slowest |\n|---|---|---|---|")
        for name, code in READERS.items():
            taken = saves_beside(project, code)
            print(f"| {name} | {len(taken)} | {statistics.median(taken):.1f} ms | {max(taken):.0f} ms |", flush=True)


if __name__ == "__main__":
    main()
