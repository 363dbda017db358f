"""Agreement by field and by person, and the label error rate."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QSizePolicy,
    QStackedWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from evaluation.comparing.agreement import Agreement, AgreementCount, AgreementLine, ErrorRate, agreement
from evaluation.scoring.intervals import Share, percent
from labeler.window.by_field.task_bar import NothingToJudge
from labeler.window.kit.jobs import AT_ONCE, JobsInTurn
from labeler.window.kit.layouts import Panel, column, fill, row
from labeler.window.kit.widgets import Text, button
from labeler.window.look.sizes import GAP, WIDE, font
from labeler.window.review.next_steps import go_to
from labeler.window.session.session import Session
from projects.review.second_tally import Tally, tally
from schema.nesting.titles import title_of

_NONE_YET = (
    "No document has been labelled blind yet",
    "When a second person labels a random sample without seeing its labels, this shows how often the labels are wrong.",
)
_UNDER_WAY = "Your blind sample is under way", "The error rate appears here once you have handed a document in."
_NOT_A_RATE = (
    "This is not an error rate: a person who sees a label tends to agree with it. A table counts as one label."
)
_METHOD = (
    "A label counts as wrong if its value was changed after the blind sample, or while a disagreement about it is not"
    " settled. A mistake that both people make is not seen. The likely ranges are 95% intervals. Point at a figure"
    " for its own."
)


def _table(title: str) -> QTreeWidget:
    table = QTreeWidget()
    table.setAccessibleName(f"Agreement by {title.lower()}")
    table.setRootIsDecorated(False)
    table.setAlternatingRowColors(True)
    table.setHeaderLabels([title, "Same value", "Same box"])
    table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    return table


def _count_text(count: AgreementCount) -> str:
    return "–" if count.share.value is None else f"{percent(count.share.value)}   ({count.hits:,} of {count.total:,})"


def _likely(share: Share) -> str:
    return f"In the whole project it is likely {share.interval_text}."


def _fill(
    table: QTreeWidget,
    lines: Sequence[AgreementLine],
    called: Callable[[str], str],
    summary: AgreementLine | None = None,
) -> None:
    table.clear()
    for line in lines:
        item = QTreeWidgetItem(table, [called(line.name), _count_text(line.value), _count_text(line.place)])
        for at, count in enumerate((line.value, line.place), 1):
            item.setToolTip(at, _likely(count.share) if count.total else "")
        item.setSizeHint(0, QSize(0, table.fontMetrics().height() + GAP))
        for at in range(item.columnCount()):
            item.setFont(at, font(bold=line is summary))


class _Rate(Panel):
    def __init__(self, title: str) -> None:
        super().__init__()
        self._figure, self.details = Text(bold=True, size="title"), Text(tone="muted", wrap=True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        fill(self, Text(title), self._figure, self.details, None).setContentsMargins(WIDE, WIDE, WIDE, WIDE)

    def show_rate(self, rate: ErrorRate) -> None:
        if not rate.labels:
            self._figure.setText("–")
            self.details.setText("The sample has none.")
            return
        self._figure.setText(f"{rate.rate.value:.1%}")
        counts = f"{rate.wrong:,} wrong and {rate.unsettled:,} unsettled of {rate.labels:,}. {_likely(rate.rate)}"
        least = f" If the unsettled ones all turn out right, it is {rate.least.value:.1%}." if rate.unsettled else ""
        self.details.setText(counts + least)


class _SecondChecks(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.counts = Text(wrap=True, size="large")
        why = Text(_NOT_A_RATE, "muted", wrap=True, size="small")
        fill(self, Text("Second checks", bold=True), self.counts, why).setContentsMargins(WIDE, WIDE, WIDE, WIDE)


class AgreementView(QWidget):
    view_wanted = Signal(str)
    key_hints = "Ctrl+PgUp, Ctrl+PgDown: other views"

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._error_rate = _Rate("Labels that were wrong")
        self._accepted_rate = _Rate("Accepted suggestions that were wrong")
        self.errors = self._error_rate.details
        self.basis = Text(wrap=True)
        self.fields, self.people = _table("Field"), _table("Person")
        self._settle = button(*go_to(self, "Disagreements"), primary=True)
        tables = row(self.fields, self.people, spacing=WIDE)
        self._figures = column(
            row(self.basis, self._settle, stretch=self.basis),
            row(self._error_rate, self._accepted_rate, spacing=WIDE),
            tables,
            Text(_METHOD, "muted", wrap=True, size="small"),
            stretch=tables,
            spacing=WIDE,
        )
        self._figures.setContentsMargins(WIDE, WIDE, WIDE, WIDE)
        self._empty = NothingToJudge("users")
        self._empty.explain("Counting…", "You can work in another tab meanwhile.")
        self._counting = JobsInTurn(self)
        self._body = QStackedWidget()
        self._body.addWidget(self._empty)
        self._body.addWidget(self._figures)
        self.second = _SecondChecks()
        self._above = row(self.second, stretch=self.second)
        self._above.setContentsMargins(WIDE, WIDE, WIDE, 0)
        self._above.hide()
        fill(self, self._above, self._body, stretch=self._body).setSpacing(0)
        session.documents_changed.connect(self._reload)
        session.labels_changed.connect(self._reload)

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    def _reload(self) -> None:
        if not self.isVisible():
            return
        project = self._session.project
        is_quick = self._session.is_small and project.opinions.count() <= AT_ONCE
        self._counting.run(lambda _: (agreement(project), tally(project)), self._show, at_once=is_quick)

    def _show(self, counted: tuple[Agreement, Tally]) -> None:
        result, second = counted
        self.second.counts.setText(second.in_words())
        self._above.setVisible(bool(second.confirmed or second.rejected))
        if self._session.project.covered:
            self._empty.explain(*_UNDER_WAY, ("Go on with the sample", partial(self.view_wanted.emit, "Blind")))
        else:
            self._empty.explain(*_NONE_YET, go_to(self, "Blind"))
        self._body.setCurrentWidget(self._figures if result.documents else self._empty)
        self._error_rate.show_rate(result.errors)
        self._accepted_rate.show_rate(result.accepted)
        self._settle.setVisible(bool(result.errors.unsettled))
        self.basis.say(result.basis)
        _fill(self.fields, [result.overall, *result.fields], title_of, result.overall)
        _fill(self.people, result.people, str)
