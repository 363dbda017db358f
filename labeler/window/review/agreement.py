"""Agreement by field and by person, and the label error rate."""

from collections.abc import Sequence

from PySide6.QtCore import QSize
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QStackedWidget, QTreeWidget, QTreeWidgetItem, QWidget

from evaluation.comparing.agreement import COLUMNS, METHOD, Agreement, AgreementLine, agreement
from labeler.window.kit.jobs import AT_ONCE, JobsInTurn
from labeler.window.kit.layouts import column, fill, row
from labeler.window.kit.widgets import Hint, Text
from labeler.window.look.sizes import font
from labeler.window.session.session import Session

_NONE_YET = (
    "No document has been labelled blind yet",
    "Under Blind, a second person labels a random sample. Agreement and the label error rate come from that.",
)


def _table(title: str) -> QTreeWidget:
    table = QTreeWidget()
    table.setAccessibleName(f"Agreement by {title.lower()}")
    table.setRootIsDecorated(False)
    table.setAlternatingRowColors(True)
    table.setHeaderLabels([title, *COLUMNS])
    table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    return table


def _fill(table: QTreeWidget, lines: Sequence[AgreementLine], summary: AgreementLine | None = None) -> None:
    table.clear()
    for line in lines:
        item = QTreeWidgetItem(table, [line.name, line.value.text, line.place.text])
        item.setSizeHint(0, QSize(0, table.fontMetrics().height() + 7))
        for at in range(item.columnCount()):
            item.setFont(at, font(bold=line is summary))


class AgreementView(QWidget):
    key_hints = "Ctrl+PgUp, Ctrl+PgDown: other views"

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.errors = Text(bold=True, wrap=True)
        self.accepted = Text(wrap=True)
        self.basis = Text(wrap=True)
        self.fields, self.people = _table("Field"), _table("Person")
        tables = row(self.fields, self.people)
        self._figures = column(self.errors, self.accepted, self.basis, tables, stretch=tables)
        self._figures.setContentsMargins(4, 6, 4, 6)
        self._empty = Hint("Counting…", "You can work in another tab meanwhile.")
        self._counting = JobsInTurn(self)
        self._body = QStackedWidget()
        self._body.addWidget(self._empty)
        self._body.addWidget(self._figures)
        fill(self, self._body)
        session.documents_changed.connect(self._reload)
        session.labels_changed.connect(self._reload)

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    def _reload(self) -> None:
        if not self.isVisible():
            return
        project = self._session.project
        self._counting.run(lambda _: agreement(project), self._show, at_once=project.opinions.count() <= AT_ONCE)

    def _show(self, result: Agreement) -> None:
        self._empty.say(*_NONE_YET)
        self._body.setCurrentWidget(self._figures if result.documents else self._empty)
        self.errors.say(f"Label error rate: {result.errors.text}")
        self.accepted.say(f"Accepted suggestions that were wrong: {result.accepted.text}")
        self.basis.say(f"{result.basis} {METHOD}", "muted")
        _fill(self.fields, [*result.fields, result.overall], result.overall)
        _fill(self.people, result.people)
