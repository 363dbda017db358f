"""The Evaluate tab: a run's numbers on the left, and the page behind any of them on the right."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QSplitter, QStackedWidget, QTabBar, QVBoxLayout, QWidget

from evaluation import matrix
from evaluation.cases import Case, CaseKey, Selection, select
from evaluation.matrix import Figure
from evaluation.outcomes import FAILURES
from evaluation.scores import Scores
from labeler.window.actions import Action, bind
from labeler.window.evaluate import looks
from labeler.window.evaluate.case_card import CaseCard
from labeler.window.evaluate.case_list import CaseList
from labeler.window.evaluate.figures import FigureButton, FigureRow, Tile
from labeler.window.evaluate.matrix_view import MatrixView
from labeler.window.evaluate.repeat_scorer import RepeatScorer
from labeler.window.evaluate.run_bar import RunBar
from labeler.window.labelling.document_view import DocumentView
from labeler.window.session import Remark, Session
from labeler.window.widgets import Hint, Text, button
from schema.text import clean

VIEWS = {"By document type": matrix.by_type, "By outcome": matrix.by_outcome}
_ALL_FAILURES = Figure("", "", Selection(outcomes=(*FAILURES, "error")), "all failures")
_LONGEST_REMARK = 60


class EvaluatePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._scorer: RepeatScorer | None = None
        self._listed = _ALL_FAILURES
        self._remarks: tuple[Remark, ...] = ()
        self.run_bar = RunBar(session)
        self.headline, self.left_out = FigureRow(Tile), FigureRow(FigureButton)
        self.views, self.matrix, self.case_list = QTabBar(), MatrixView(), CaseList()
        self.legend = [Text(f"{looks.sign(each)} {each}", looks.tone(each)) for each in matrix.MARKS]
        self.left_out_caption, self.warnings = Text("", "muted"), Text("", "warning", wrap=True)
        self.list_title, self.position = Text(bold=True), Text("", "muted")
        self.card = CaseCard(self.open_in_label_tab)
        self.document_view = DocumentView(session, compact=True)
        self.no_scores, self.no_case = Hint("", ""), Hint("", "")
        self._body, self._page = QStackedWidget(), QStackedWidget()
        self._lay_out()
        bind(ACTIONS, self)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

        for source in (self.headline, self.left_out, self.matrix):
            source.chosen.connect(self.list_cases)
        self.run_bar.case_wanted.connect(self.go_to_case)
        self.views.currentChanged.connect(self._show_numbers)
        self.case_list.moved.connect(self._show_case)
        self.case_list.picked.connect(self._hand_over_focus)
        for signal in (self.run_bar.changed, session.runs_changed, session.labels_changed):
            signal.connect(self.refresh)

    def _lay_out(self) -> None:
        self.views.setAccessibleName("View of the matrix")
        self.views.setDrawBase(False)
        self.views.setExpanding(False)
        self.views.setUsesScrollButtons(False)
        for title in VIEWS:
            self.views.addTab(title)
        self.legend.insert(0, Text("correct/printed", "muted"))
        self.list_title.setMinimumWidth(1)
        steps = (
            button("‹ Previous", lambda: self.step(-1), "K or Shift+F3"),
            button("Next ›", lambda: self.step(1), "J or F3"),
        )
        numbers = _column(self.headline, _row(self.views, None, *self.legend), self.matrix)
        for widget in (_row(self.left_out_caption, self.left_out, None), self.warnings):
            numbers.addWidget(widget)
        numbers.addWidget(_row(self.list_title, self.position, None, *steps))
        numbers.addWidget(self.case_list, 1)
        self.case_list.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self._body.addWidget(self.no_scores)
        self._body.addWidget(_holding(numbers))
        case = _column(self.card)
        case.addWidget(self.document_view, 1)
        self._page.addWidget(self.no_case)
        self._page.addWidget(_holding(case))
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        splitter.addWidget(_holding(_column(self.run_bar, self._body)))
        splitter.addWidget(self._page)
        splitter.setSizes([5600, 4400])
        outer = QVBoxLayout(self)
        outer.setContentsMargins(10, 8, 10, 4)
        outer.addWidget(splitter)

    @property
    def key_hints(self) -> str:
        return (
            "Click a number: its cases    J, K: next, previous case    M: matrix    V: other view    O: open to label"
        )

    @property
    def scores(self) -> Scores | None:
        return self._scorer.scores if self._scorer else None

    @property
    def case(self) -> Case | None:
        return self.case_list.cases.case(self.case_list.row) if self.case_list.row >= 0 else None

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def refresh(self) -> None:
        """Catches up with the project. Nothing is scored while the tab is hidden."""
        if not self.isVisible():
            return
        self.run_bar.reload()
        run, repeat, scorer = self.run_bar.run, self.run_bar.repeat, self._scorer
        if run is None or scorer is None or (scorer.run.name, scorer.repeat) != (run.name, repeat):
            self._scorer = RepeatScorer(self._session.project, run.name, repeat) if run else None
            self._show_numbers()
            self._relist()
        elif scorer.refresh():
            self._show_numbers()
            self._catch_up(scorer.scores)

    def _show_numbers(self) -> None:
        scores, listed = self.scores, self._listed.selection
        documents = scores.document_counts() if scores else None
        self.run_bar.set_unread(bool(documents and documents.unread))
        self._body.setCurrentIndex(bool(documents and documents.scored))
        if self._page.isHidden() and self._body.currentIndex() == 1:
            QTimer.singleShot(0, self, self._show_case)  # again, once the page has a size to zoom to
        self._page.setVisible(self._body.currentIndex() == 1)
        if scores is None or self._body.currentIndex() == 0:
            for label, text in zip((self.no_scores.title, self.no_scores.text), self._why_empty(), strict=True):
                label.setText(text)
            return
        self.headline.show_figures(matrix.headline(scores), listed)
        self.matrix.show_matrix(list(VIEWS.values())[self.views.currentIndex()](scores), listed)
        for label in self.legend:
            label.setVisible(self.views.currentIndex() == 0)
        left_out = matrix.left_out(scores)
        self.left_out.show_figures(left_out, listed)
        self.left_out_caption.setText("Left out:" if left_out else "Every label is checked, so none is left out.")
        self.warnings.setText("\n".join(f"⚠ {clean(warning)[:300]}" for warning in scores.warnings))
        self.warnings.setVisible(bool(self.warnings.text()))

    def _why_empty(self) -> tuple[str, str]:
        run = self.run_bar.run
        if run is None:
            return (
                "No run yet",
                "Check some labels in the Label tab, then choose a reader or setup above and press Run reader.",
            )
        if run.finished == 0:
            return "No answers yet", "The matrix fills in as documents are read. If the run has stopped, press Finish."
        return (
            "Nothing to score yet",
            "Only checked labels count. Check some in the Label tab, on documents of this run.",
        )

    def list_cases(self, figure: Figure) -> None:
        """Lists the cases that a figure counts, and jumps to the first."""
        self._listed = figure
        self._show_numbers()
        self._relist()
        self._hand_over_focus()

    def go_to_case(self, document_id: int, field: str) -> None:
        """A field that has no case, being unchecked or a table's cell, opens in the Label tab."""
        self.window().activateWindow()
        selection, key = Selection(field=field), CaseKey(document_id, field)
        if self.isVisible() and self.scores and key in select(self.scores, selection):
            self.list_cases(Figure("", "", selection, field))
            self.case_list.go_to(self.case_list.cases.keys.index(key))
        else:
            self._session.open_requested.emit(document_id, field)

    def _relist(self) -> None:
        scores = self.scores or Scores(self._session.schema)
        self.case_list.cases.show_cases(scores, select(scores, self._listed.selection))
        self.list_title.setText(self._listed.title)
        if self.case_list.cases.keys:
            self.case_list.go_to(0)
        else:
            self._show_case()

    def _catch_up(self, scores: Scores) -> None:
        self.case_list.cases.catch_up(scores, select(scores, self._listed.selection))
        if (case := self.case) is None:
            self._relist()
        elif case.standing == "removed":
            self._show_case()
        else:
            self._describe(case)
            if self._remarks_on(case) != self._remarks:
                # Later, as the edit that mended the label may still be under way in the view.
                QTimer.singleShot(0, self, lambda: self._show_case(zoom=False))

    def _show_case(self, *, zoom: bool = True) -> None:
        case = self.case
        self._describe(case)
        if case is None or case.standing == "removed":
            self.no_case.title.setText("No longer in the project" if case else f"No cases: {self._listed.title}")
            self.no_case.text.setText("Click any number on the left to see the pages behind it.")
            self._page.setCurrentIndex(0)
            self.document_view.clear()
            return
        self._page.setCurrentIndex(1)
        self._remarks = self._remarks_on(case)
        self.document_view.open(self._document_id(), case.field, self._remarks, zoom=zoom and bool(case.field))

    def _describe(self, case: Case | None) -> None:
        self.position.setText(f"{self.case_list.row + 1:,} of {len(self.case_list.cases.keys):,}" if case else "none")
        if case and self._scorer:
            self.card.show_case(case, self._scorer.run.name)

    def _remarks_on(self, case: Case) -> tuple[Remark, ...]:
        if not (case.answer.value and self._scorer):
            return ()
        text = f"{self._scorer.run.name}: {clean(case.answer.value)}"
        text = text if len(text) <= _LONGEST_REMARK else text[:_LONGEST_REMARK] + "…"
        return (Remark(text, case.answer.places, bad=case.failed),)

    def _document_id(self) -> int:
        return int(self.case_list.cases.keys[self.case_list.row].document)

    def _hand_over_focus(self) -> None:
        (self.document_view if self._page.currentIndex() else self.matrix).setFocus()

    def step(self, by: int) -> None:
        row = self.case_list.row + by
        if 0 <= row < len(self.case_list.cases.keys):
            self.case_list.go_to(row)
            self._hand_over_focus()
        else:
            self._session.said.emit(f"That was the {'last' if by > 0 else 'first'} case of {self._listed.title}.")

    def switch_view(self) -> None:
        self.views.setCurrentIndex((self.views.currentIndex() + 1) % len(VIEWS))

    def open_in_label_tab(self) -> None:
        if (case := self.case) and case.standing != "removed":
            self._session.open_requested.emit(self._document_id(), case.field)


def _column(*widgets: QWidget) -> QVBoxLayout:
    column = QVBoxLayout()
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(5)
    for widget in widgets:
        column.addWidget(widget)
    return column


def _row(*widgets: QWidget | None) -> QWidget:
    """None is a stretch."""
    row = QHBoxLayout()
    row.setContentsMargins(0, 0, 0, 0)
    row.setSpacing(8)
    for widget in widgets:
        row.addWidget(widget) if widget else row.addStretch()
    return _holding(row)


def _holding(layout: QHBoxLayout | QVBoxLayout) -> QWidget:
    holder = QWidget()
    holder.setLayout(layout)
    return holder


def _action(id: str, title: str, run: Callable[[EvaluatePanel], object], *keys: str, **more: Any) -> Action:
    return Action(f"evaluate.{id}", title, "Evaluate", run, keys, **more)


def _is_idle(panel: EvaluatePanel) -> bool:
    return panel.run_bar.job is None


ACTIONS = (
    _action("run", "Run reader", lambda p: p.run_bar.start(), "Ctrl+R", enabled=_is_idle),
    _action("options", "Run with options…", lambda p: p.run_bar.start_with_options(), enabled=_is_idle),
    _action("setups", "Setups…", lambda p: p.run_bar.readers.edit_setups()),
    _action("cancel", "Cancel run", lambda p: p.run_bar.cancel(), enabled=lambda p: p.run_bar.job is not None),
    _action("finish", "Finish run", lambda p: p.run_bar.finish(), enabled=lambda p: p.run_bar.can_finish),
    _action("retry", "Run failed again", lambda p: p.run_bar.retry(), enabled=lambda p: p.run_bar.can_retry),
    _action("details", "Details of the run", lambda p: p.run_bar.show_details(), "I", enabled=lambda p: bool(p.scores)),
    _action("delete", "Delete run…", lambda p: p.run_bar.delete(), enabled=lambda p: p.run_bar.can_delete),
    _action("next", "Next case", lambda p: p.step(1), "J", "F3", group=1, enabled=lambda p: bool(p.case)),
    _action("back", "Previous case", lambda p: p.step(-1), "K", "Shift+F3", group=1, enabled=lambda p: bool(p.case)),
    _action("open", "Open in Label tab", EvaluatePanel.open_in_label_tab, "O", group=1, enabled=lambda p: bool(p.case)),
    _action("failures", "List all failures", lambda p: p.list_cases(_ALL_FAILURES), "X", group=2),
    _action("matrix", "Go to the matrix", lambda p: p.matrix.setFocus(), "M", group=2),
    _action("view", "Other view of the matrix", EvaluatePanel.switch_view, "V", group=2),
)
