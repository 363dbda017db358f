"""What an edit costs in a bank statement of 2,000 rows, against one of 50, which fill a page. See docs/benchmarks.md.

python -m tests.benchmarks.long_table [--rows 50 2000] [--parts store window history]

Times are the working thread's CPU time, and then the long table's by the clock, with the wait for the disk.
"""

import argparse
import os
import time
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from labeler import api
from projects.adding import add_files
from projects.editing.editor import Editor
from projects.pages.words import page_words
from projects.project import Project
from projects.safety.doctor import examine
from schema.fields import FieldDef, Schema, SumDef, TableDef
from schema.geometry import Box
from schema.labels import Label, Place, Row, Slot, TableLabel

REPEATS, TO_DO, ROWS_A_PAGE = 15, 20, 50
SIZE = ("page_count", "freelist_count", "page_size")
COLUMNS = {"day": "date", "payee": "text", "reference": "code", "amount": "money"}
LINES = TableDef(name="lines", columns=tuple(FieldDef(name=name, kind=kind) for name, kind in COLUMNS.items()))
SCHEMA = Schema(
    fields=(FieldDef(name="holder"), FieldDef(name="total", kind="money")),
    tables=(LINES,),
    sums=(SumDef(total="total", parts=("lines.amount",)),),
)


class Cost(NamedTuple):
    ms: float
    clock_ms: float
    written: float
    """Bytes, by this process."""
    grown: float


def statement(folder, size):
    """A project with one PDF, whose rows are labelled with their places. The last few are not yet checked."""
    import pymupdf

    rows, total, font = [], Decimal(0), pymupdf.Font("helv")
    folder.mkdir()
    with pymupdf.open() as pdf:
        for number in range(size):
            if number % ROWS_A_PAGE == 0:
                page = pdf.new_page(width=600, height=800)
                writer = pymupdf.TextWriter(page.rect)
            amount = Decimal(number * 7919 % 90_000 + 100) / 100
            day = date(2024, 1, 1) + timedelta(number // 6)
            texts = (day.isoformat(), f"Larkfield store {number % 97}", f"R{number:06}", f"{amount:.2f}")
            cells, y = {}, 60 + number % ROWS_A_PAGE * 14
            for name, text, x in zip(COLUMNS, texts, (40, 140, 340, 480), strict=True):
                writer.append((x, y), text, font, fontsize=9)
                box = Box(x / 600, (y - 9) / 800, (x + font.text_length(text, fontsize=9)) / 600, (y + 2) / 800)
                place = Place(page=number // ROWS_A_PAGE + 1, box=box)
                cells[name] = Label(value=text, printed=text, places=(place,), origin="picked")
            rows.append(Row(cells=cells).checked_by("Bo") if number < size - TO_DO else Row(cells=cells))
            total += amount
            if (number + 1) % ROWS_A_PAGE == 0 or number + 1 == size:
                writer.write_text(page)
        pdf.save(folder / "statement.pdf")
    with Project.create(folder / "project", SCHEMA) as project:
        add_files(project, [folder / "statement.pdf"])
        (document,) = project.documents
        for number in range(len(document.pages)):
            page_words(project.source(document), number + 1)
        labels = {"holder": Label(value="Ada"), "total": Label(value=f"{total:.2f}"), "lines": TableLabel(rows=rows)}
        project.labels.save(1, labels, "Ada")
    return folder / "project"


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
            truth = project.labels.get(1)
            rows = list(truth.tables["lines"].rows)
            change(rows, next(numbers) % REPEATS - TO_DO)
            editor.apply(1, truth, {"lines": truth.tables["lines"].but(rows=tuple(rows))}, "Ada", "edit")

        def check(rows, at):
            rows[at] = rows[at].checked_by("Ada")

        def mend(rows, at):
            rows[at] = rows[at].but(cells=rows[at].cells | {"payee": rows[at].cells["payee"].but(value="Mended")})

        def other_field():
            editor.apply(1, project.labels.get(1), {"holder": Label(value=f"Ada {next(numbers)}")}, "Ada", "edit")

        return {
            "check a row": cost(project, lambda: edit(check)),
            "edit a cell": cost(project, lambda: edit(mend)),
            "insert a row": cost(project, lambda: edit(lambda rows, at: rows.insert(at, Row(cells=rows[at].cells)))),
            "move a row": cost(project, lambda: edit(lambda rows, at: rows.append(rows.pop(at)))),
            "delete a row": cost(project, lambda: edit(lambda rows, at: rows.pop(at))),
            "undo": cost(project, lambda: editor.undo("Ada")),
            "edit another field": cost(project, other_field),
        }


def in_window(folder):
    """From the key until the window is painted, with suggestions on and every page's words at hand."""
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from labeler.window.shell.main_window import MainWindow
    from tests.benchmarks.support.scale_window import KEY, press, rest, until

    app = QApplication.instance() or QApplication([])
    window = MainWindow()
    window.preferences.name = "Ada"
    window.resize(1366, 768)
    window.show()
    window.open_project(folder)
    window.activateWindow()
    until(window.isActiveWindow)
    view, project, numbers = window.workspace.label.view, window.session.project, iter(range(10**6))
    label_editor = view.label_editor
    for page in range(len(label_editor.document.pages)):
        label_editor.show_page(page + 1)
        until(lambda: label_editor.words)
    until(lambda: not label_editor.awaits_suggestions)

    def wait():
        until(lambda: view.canvas.painted and view.seen.glance_is_over)
        rest()

    def go_to(column, typed=""):
        rows = label_editor.labels.truth.tables["lines"].rows
        row = rows[next(numbers) % min(len(rows), TO_DO) - min(len(rows), TO_DO)]
        label_editor.select(Slot("lines", row.id, column) if column in COLUMNS else Slot(column))
        view.setFocus()
        wait()
        if typed:
            press(KEY.Key_E)
            QTest.keyClicks(app.focusWidget(), f"{typed}{next(numbers)}.25")
            wait()

    def key(*key):
        def act():
            press(*key)
            app.processEvents()

        return act

    enter = key(KEY.Key_Return)
    costs = {
        "check a row": cost(project, enter, lambda: go_to("day")),
        "edit a cell": cost(project, enter, lambda: go_to("amount", "7")),
        "delete a row": cost(project, key(KEY.Key_X), lambda: go_to("day")),
        "undo": cost(project, key(KEY.Key_Z, Qt.KeyboardModifier.ControlModifier), wait),
        "edit another field": cost(project, enter, lambda: go_to("total", "9")),
    }
    window.close()
    return costs


def with_history(folder):
    """Prints the time of what goes through the history, once every row has been checked in a package, one by one."""
    scratch = folder.parent
    api.split(folder, scratch / "packages", ["Cy"], everything=True)
    (package,) = (scratch / "packages").iterdir()
    with Project.open(package) as project, project.database.transaction():
        table = project.labels.get(1).tables["lines"]
        for at, row in enumerate(table.rows):
            table = table.but(rows=(*table.rows[:at], row.checked_by("Cy"), *table.rows[at + 1 :]))
            project.labels.save(1, {"lines": table}, "Cy", "check row")

    def read_history():
        with Project.open(folder) as project:
            assert len(project.labels.history(1)) > len(table.rows)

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


def print_edits(title, small, large):
    for name, few in small.items():
        many = large[name]
        times = f"{few.ms:.1f} ms | {many.ms:.1f} ms | {many.ms / few.ms:.1f} | {many.clock_ms:.0f} ms"
        written = f"{few.written / 1000:,.0f} KB | {many.written / 1000:,.0f} KB | {many.written / few.written:.1f}"
        print(f"| {title}: {name} | {times} | {written} | {many.grown / 1000:,.1f} KB |", flush=True)


PARTS = {"store": in_store, "window": in_window}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs=2, default=[50, 2000])
    parser.add_argument("--parts", nargs="+", choices=[*PARTS, "history"], default=[*PARTS, "history"])
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ["TRUTHDESK_HOME"] = str(Path(scratch) / "home")
        for part in arguments.parts:
            folders = (statement(Path(scratch) / f"{part}-{size}", size) for size in arguments.rows)
            if part in PARTS:
                print_edits(part, *map(PARTS[part], folders))
            else:
                for folder in folders:
                    with_history(folder)


if __name__ == "__main__":
    main()
