"""Working in a PDF of 300 pages and a table of 2,000 rows, beside a receipt. See docs/benchmarks.md.

xvfb-run -a python -m tests.benchmarks.long_documents [--parts window store history] [--documents NAME...]
"""

import argparse
import os
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from labeler import api
from projects.editing.editor import Editor
from projects.project import Project
from projects.safety.doctor import examine
from schema.labels import Label, Row
from tests.benchmarks.support.long_set import STATEMENT, TO_DO, Size, statement
from tests.benchmarks.support.long_window import measure
from tests.benchmarks.support.usage import fresh

REPEATS = 15
SIZE = ("page_count", "freelist_count", "page_size")
DOCUMENTS = {
    "receipt": Size(TO_DO),
    "300-pages": Size(TO_DO, pages=300),
    "300-scans": Size(TO_DO, pages=300, scanned=True),
    "2000-rows": Size(2000),
    "half-proposed": Size(2000, proposed=1000),
}
TABLES = (Size(50), Size(2000))


class Cost(NamedTuple):
    ms: float
    clock_ms: float
    written: float
    """Bytes, by this process."""
    grown: float


def cost(project, act, before=lambda: None):
    """The median time and bytes written, and the mean growth of the database's used pages."""

    def size():
        pages, free, each = (project.database.value(f"PRAGMA {name}") for name in SIZE)
        return (pages - free) * each

    times, waits, written, grown, process = [], [], [], 0, psutil.Process()
    for _ in range(REPEATS):
        before()
        mark, was, wrote = project.labels.last_event, size(), process.io_counters().write_chars
        start, clock = time.thread_time(), time.perf_counter()
        act()
        waits.append(time.perf_counter() - clock)
        times.append(time.thread_time() - start)
        written.append(process.io_counters().write_chars - wrote)
        grown += size() - was
        assert project.labels.last_event > mark, "nothing was saved"
    return Cost(median(times) * 1000, median(waits) * 1000, median(written), grown / REPEATS)


def in_store(folder):
    with Project.open(folder) as project:
        editor, numbers = Editor(project), iter(range(10**6))

        def edit(change):
            truth = project.labels.get(STATEMENT)
            rows = list(truth.tables["lines"].rows)
            change(rows, next(numbers) % REPEATS - TO_DO)
            editor.apply(STATEMENT, truth, {"lines": truth.tables["lines"].but(rows=tuple(rows))}, "Ada", "edit")

        def check(rows, at):
            rows[at] = rows[at].checked_by("Ada")

        def mend(rows, at):
            rows[at] = rows[at].but(cells=rows[at].cells | {"payee": rows[at].cells["payee"].but(value="Mended")})

        def other_field():
            editor.apply(
                STATEMENT, project.labels.get(STATEMENT), {"holder": Label(value=f"Ada {next(numbers)}")}, "Ada", "edit"
            )

        return {
            "check a row": cost(project, lambda: edit(check)),
            "edit a cell": cost(project, lambda: edit(mend)),
            "insert a row": cost(project, lambda: edit(lambda rows, at: rows.insert(at, Row(cells=rows[at].cells)))),
            "move a row": cost(project, lambda: edit(lambda rows, at: rows.append(rows.pop(at)))),
            "delete a row": cost(project, lambda: edit(lambda rows, at: rows.pop(at))),
            "undo": cost(project, lambda: editor.undo("Ada")),
            "edit another field": cost(project, other_field),
        }


def with_history(folder):
    """Prints the time of what goes through the history, once every row has been checked in a package, one by one."""
    scratch = folder.parent
    api.split(folder, scratch / "packages", ["Cy"], everything=True)
    (package,) = (scratch / "packages").iterdir()
    with Project.open(package) as project, project.database.transaction():
        table = project.labels.get(STATEMENT).tables["lines"]
        for at, row in enumerate(table.rows):
            table = table.but(rows=(*table.rows[:at], row.checked_by("Cy"), *table.rows[at + 1 :]))
            project.labels.save(STATEMENT, {"lines": table}, "Cy", "check row")

    def read_history():
        with Project.open(folder) as project:
            assert len(project.labels.history(STATEMENT)) > len(table.rows)

    works = {
        "merge": lambda: api.merge(folder, package),
        "read the history": read_history,
        "doctor": lambda: examine(folder),
        "native export": lambda: api.export_set(folder, scratch / "set", "native", everything=True),
        "native import": lambda: api.import_set(scratch / "copy", scratch / "set", "native"),
        "split": lambda: api.split(folder, scratch / "again", ["Di"], everything=True),
    }
    for name, work in works.items():
        start = time.thread_time()
        work()
        print(f"| {len(table.rows):,} rows: {name} | {time.thread_time() - start:.2f} s |", flush=True)
    for file in (folder / "project.db", scratch / "set" / "history.jsonl"):
        print(f"| {len(table.rows):,} rows: {file.name} | {file.stat().st_size / 1e6:.1f} MB |")


def window(scratch, names):
    columns = [fresh(measure, statement(scratch / name, DOCUMENTS[name])) for name in names]
    print(f"| CPU ms of the window's thread (ms by the clock) | {' | '.join(names)} |\n|---|{'---|' * len(names)}")
    for step in columns[0]:
        print(f"| {step} | {' | '.join(column[step] for column in columns)} |", flush=True)


def store(scratch, _names):
    small, large = (in_store(statement(scratch / f"store-{size.rows}", size)) for size in TABLES)
    print("| Edit | 50 rows | 2,000 | Ratio | By the clock | Written, 50 rows | 2,000 | Ratio | Database grows by |")
    for name, few in small.items():
        many = large[name]
        times = f"{few.ms:.1f} ms | {many.ms:.1f} ms | {many.ms / few.ms:.1f} | {many.clock_ms:.0f} ms"
        written = f"{few.written / 1000:,.0f} KB | {many.written / 1000:,.0f} KB | {many.written / few.written:.1f}"
        print(f"| {name} | {times} | {written} | {many.grown / 1000:,.1f} KB |", flush=True)


def history(scratch, _names):
    for size in TABLES:
        with_history(statement(scratch / f"history-{size.rows}", size))


def main():
    parts = {each.__name__: each for each in (window, store, history)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--documents", nargs="+", choices=DOCUMENTS, default=list(DOCUMENTS), help="for the window")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ["TRUTHDESK_HOME"] = str(Path(scratch) / "home")
        for part in arguments.parts:
            parts[part](Path(scratch), arguments.documents)


if __name__ == "__main__":
    main()
