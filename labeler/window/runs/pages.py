"""The tabs of a run's details."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Self

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QTextCharFormat, QTextCursor, QTextTableFormat
from PySide6.QtWidgets import QPlainTextEdit, QSplitter, QTextEdit, QWidget

from evaluation.runs.figures import significant
from evaluation.runs.repeats import RepeatChange
from evaluation.runs.run_summary import RunSummary, summarise
from labeler.window.kit.jobs import LatestJob
from labeler.window.kit.layouts import column
from labeler.window.kit.table import Columns, ReadOnlyTable
from labeler.window.kit.widgets import Hint, Text
from labeler.window.look.sizes import TIGHT, WIDE, font
from labeler.window.look.theme import colour
from labeler.window.runs import record_text
from projects.project import Project
from schema.answers import Reply
from schema.nesting.titles import title_of
from schema.runs import Request

_NO_REPLY = Reply()
_CELL = re.compile(r"(?P<table>.+) (?P<row>[0-9]+) · (?P<column>.+)")


@dataclass(frozen=True)
class RunRecord:
    """All that the tabs show, but for the raw replies, which are fetched one document at a time."""

    summary: RunSummary
    requests: list[Request]
    names: dict[int, str]

    @classmethod
    def load(cls, project: Project, name: str) -> Self:
        summary = summarise(project, name)
        requests = project.runs.requests(summary.run.id, raw=False)
        documents = project.documents.many(sorted({each.document_id for each in requests}))
        return cls(summary, requests, {each.id: each.name for each in documents})


def facts_page(name: str, sections: Mapping[str, Mapping[str, str]]) -> QTextEdit:
    """Returns the facts as one table, from which any part can be copied."""
    page = QTextEdit(readOnly=True, tabChangesFocus=True)
    page.setAccessibleName(name)
    page.document().setDocumentMargin(WIDE)
    grid = QTextTableFormat()
    grid.setBorder(0)
    grid.setCellPadding(TIGHT / 2)
    table = page.textCursor().insertTable(sum(len(facts) + 1 for facts in sections.values()), 2, grid)
    heading, caption = QTextCharFormat(), QTextCharFormat()
    heading.setFont(font(bold=True))
    caption.setForeground(colour("muted"))
    rows = count()
    for title, facts in sections.items():
        at = next(rows)
        table.mergeCells(at, 0, 1, 2)
        table.cellAt(at, 0).firstCursorPosition().insertText(f"\n{title}" if at else title, heading)
        for (key, value), at in zip(facts.items(), rows, strict=False):
            table.cellAt(at, 0).firstCursorPosition().insertText(f"{key}    ", caption)
            table.cellAt(at, 1).firstCursorPosition().insertText(value)
    page.moveCursor(QTextCursor.MoveOperation.Start)
    return page


def plain_text(name: str, text: str = "") -> QPlainTextEdit:
    box = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    box.setAccessibleName(name)
    box.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    box.setPlainText(text)
    return box


class RequestsPage(QSplitter):
    def __init__(self, project: Project, record: RunRecord) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._project, self._run = project, record.summary.run
        self._wording = LatestJob(self)
        currency = record.summary.timing.currency
        is_priced = currency or record.summary.timing.cost is not None
        columns: Columns = {
            "Document": lambda each: record.names.get(each.document_id, "(removed)"),
            "Round": partial(record_text.round_name, self._run),
            "Pages": lambda each: each.pages,
            "Seconds": record_text.seconds,
            "Tokens": record_text.tokens,
            f"Cost in {currency}" if currency else "Cost": lambda each: significant(each.cost) if is_priced else None,
            "Finish reason": lambda each: (each.reply or _NO_REPLY).finish_reason,
            "Result": lambda each: "✓ read" if each.error is None else f"⚠ {each.error}",
        }
        self.table = ReadOnlyTable("Requests", columns, record.requests)
        self.reply = plain_text("The request's record")
        self.addWidget(self.table)
        self.addWidget(self.reply)
        self.setSizes([1000, 1000])
        self.table.moved.connect(self._fetch)
        self.table.selectRow(0)

    def go_to(self, document_id: int) -> None:
        """Selects the document's last failed request, or else its last."""
        rows = [row for row, each in enumerate(self.table.items) if each.document_id == document_id]
        if rows:
            self.table.selectRow(max(rows, key=lambda row: (self.table.items[row].error is not None, row)))

    def _fetch(self, request: Request) -> None:
        self.reply.clear()
        project, run = self._project, self._run

        def text(_: object) -> str:
            found = project.runs.requests(run.id, request.document_id)
            return record_text.request_text(
                run, next((each for each in found if each.started == request.started), request)
            )

        self._wording.start("Reply", text).succeeded.connect(self.reply.setPlainText)


def errors_page(record: RunRecord, show_request: Callable[[str], object]) -> QWidget:
    errors = record.summary.errors
    if not errors:
        return Hint("No errors", "A timeout, a refused key or a cut-off reply would be listed here, by cause.")
    causes = ReadOnlyTable(
        "Causes", {"Documents": lambda each: len(each[1]), "Cause": lambda each: each[0]}, [*errors.items()]
    )
    failed = [(name, cause) for cause, names in errors.items() for name in names]
    documents = ReadOnlyTable(
        "Failed documents", {"Document": lambda each: each[0], "Cause": lambda each: each[1]}, failed
    )
    documents.picked.connect(lambda each: show_request(each[0]))
    return column(causes.fit_rows(), Text("Click a document to see its request and reply.", "muted"), documents)


def unfinished_page(record: RunRecord) -> QWidget:
    table = ReadOnlyTable("Unfinished documents", {"Document": str}, record.summary.unfinished)
    return column(Text("Finish reads only what is left, so nothing is paid for twice.", "muted"), table)


def repeats_page(record: RunRecord, show_change: Callable[[RepeatChange], object]) -> QWidget:
    summary = record.summary
    columns: Columns = {
        "Repeat": lambda each: each.number,
        "Correct": lambda each: f"{each.counts.correct:,} of {each.counts.printed:,}",
        "Wrong": lambda each: each.counts.wrong,
        "Missing": lambda each: each.counts.missing,
        "Invented": lambda each: each.counts.invented,
        "Complete documents": lambda each: f"{each.documents.complete:,} of {each.documents.judged:,}",
        "Errors": lambda each: each.documents.errors,
        "Not read": lambda each: each.documents.unread,
    }
    counts = ReadOnlyTable("Counts of each repeat", columns, summary.repeats).fit_rows()
    if not summary.changes:
        return column(counts, Hint("No answer changed between repeats", "Answers are compared after normalising."))
    values = {f"Repeat {each.number}": partial(_value, each.number - 1) for each in summary.repeats}
    names: Columns = {"Document": lambda each: each.document, "Field": lambda each: _field_title(each.field)}
    changes = ReadOnlyTable("Fields that changed", {**names, **values}, summary.changes)
    changes.picked.connect(show_change)
    return column(
        counts, Text(f"Changed between repeats: {len(summary.changes):,}. Click one for its page.", "muted"), changes
    )


def _field_title(name: str) -> str:
    """A cell is named by its table, its row's number and its column."""
    if cell := _CELL.fullmatch(name):
        return f"{title_of(cell['table'])} · row {cell['row']} · {title_of(cell['column'])}"
    return title_of(name)


def _value(at: int, change: RepeatChange) -> str:
    return (change.values[at] or "(no value)") if change.answered[at] else "(no reading)"


def sweeps_page(record: RunRecord) -> QWidget:
    columns: Columns = {
        "At once": lambda each: each.concurrency,
        "Median seconds": lambda each: significant(each.median),
        "95th percentile": lambda each: significant(each.p95),
        "Pages a second": lambda each: significant(each.pages_per_second),
        "Documents a second": lambda each: significant(each.documents_per_second),
        "Requests": lambda each: each.requests,
        "Errors": lambda each: each.errors,
        "Unfinished": lambda each: each.unfinished,
    }
    note = Text("Seconds are for one request. The warm-up and failed requests are left out of them.", "muted")
    return column(note, ReadOnlyTable("Sweeps", columns, record.summary.sweeps))
