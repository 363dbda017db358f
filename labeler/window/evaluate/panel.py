"""The Evaluate tab: a run's numbers on the left, and the page behind any of them on the right."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QVBoxLayout

from evaluation.scoring.cases import Case, CaseKey, Selection
from evaluation.scoring.field_cases import case, select_among
from evaluation.scoring.figures import Figure
from evaluation.scoring.loading import LiveScorer
from evaluation.scoring.scores import Scores
from labeler.window.evaluate.case_list import CaseList, CaseListing, Item
from labeler.window.evaluate.case_page import CasePage
from labeler.window.evaluate.matrix_pane import ALL_FAILURES
from labeler.window.evaluate.run_bar import RunBar
from labeler.window.evaluate.scorer_loader import ScorerLoader
from labeler.window.evaluate.view_tabs import MATRIX, ViewTabs
from labeler.window.kit.actions import Action, bind
from labeler.window.kit.jobs import AT_ONCE
from labeler.window.kit.layouts import column, row
from labeler.window.kit.tab_order import TabsInOrder
from labeler.window.kit.widgets import Hint, Text, button
from labeler.window.session.session import Session
from schema.runs import Run

_NO_RUN = "No run yet", "Check some labels in the Label tab, then choose a reader or setup above and press Run reader."
_SCORING = "Scoring…", "The first look at a big run takes a moment. You can work in another tab meanwhile."
_NO_ANSWERS = "No answers yet", "The matrix fills in as documents are read. If the run has stopped, press Finish."


class EvaluatePanel(TabsInOrder):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._scorer: LiveScorer | None = None
        self._loader = ScorerLoader(session, self)
        self._listings: defaultdict[str, CaseListing] = defaultdict(
            CaseListing, {MATRIX: CaseListing(ALL_FAILURES.title)}
        )
        self._revision = -1
        self._wanted_case: CaseKey | None = None
        self.run_bar = RunBar(session)
        self.views = ViewTabs(session)
        self.page = CasePage(session)
        pane = self.views.matrix_pane
        self.headline = pane.headline
        self.matrix = pane.matrix
        self.left_out = pane.left_out
        self.card = self.page.card
        self.document_view = self.page.document_view
        self.case_list = CaseList()
        self.list_title = Text(bold=True)
        self.position = Text("", "muted")
        self.no_scores = Hint("", "")
        self._body = QStackedWidget()
        self.divider = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=8)
        self.divider.setObjectName("cases_splitter")
        self._lay_out()
        bind(ACTIONS, self)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

        self.views.listed.connect(self._listed)
        self.views.relisted.connect(self._relisted)
        self.views.switched.connect(self._show_listing)
        self.run_bar.case_wanted.connect(self.go_to_case)
        self.case_list.moved.connect(self._moved)
        self.case_list.picked.connect(self._hand_over_focus)
        self._loader.busy.connect(pane.busy)
        self._loader.progressed.connect(self._show_progress)
        self._loader.rescored.connect(self._show_run)
        for signal in (self._loader.ready, self.run_bar.changed, session.runs_changed, session.labels_changed):
            signal.connect(self.refresh)

    def _lay_out(self) -> None:
        self.list_title.setMinimumWidth(1)
        self._steps = (
            button("‹ Previous", lambda: self.step(-1), "K or Shift+F3"),
            button("Next ›", lambda: self.step(1), "J or F3"),
        )
        self.case_list.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.divider.setAccessibleName("Divider between the view and its cases")
        self.divider.addWidget(self.views)
        heading = row(self.list_title, self.position, None, *self._steps)
        self.divider.addWidget(column(heading, self.case_list, stretch=self.case_list))
        self.divider.setSizes([7100, 2900])
        self._body.addWidget(self.no_scores)
        self._body.addWidget(self.divider)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        splitter.setObjectName("evaluate_splitter")
        splitter.addWidget(column(self.run_bar, self._body, stretch=self._body))
        splitter.addWidget(self.page)
        splitter.setSizes([5600, 4400])
        outer = QVBoxLayout(self)
        outer.setContentsMargins(10, 8, 10, 4)
        outer.addWidget(splitter)

    @property
    def key_hints(self) -> str:
        return "Click a number: its cases     J, K: next, previous case     M: matrix     F6: next view     O: open"

    @property
    def scores(self) -> Scores | None:
        return self._scorer.scores if self._scorer else None

    @property
    def listing(self) -> CaseListing:
        return self._listings[self.views.title]

    @property
    def item(self) -> Item | None:
        return self.listing.items[self.listing.row] if self.listing.items else None

    @property
    def case(self) -> Case | None:
        return case(self.scores, self.item) if self.scores and isinstance(self.item, CaseKey) else None

    def place(self) -> dict[str, str | int]:
        return {"run": self.run_bar.wanted or "", "view": self.views.title}

    def go_to(self, place: dict[str, Any]) -> None:
        self.run_bar.wanted = str(place.get("run") or "") or None
        if place.get("view") in self.views.titles:
            self.views.show_tab(place["view"])
        self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def refresh(self) -> None:
        """Catches up with the project. Nothing is scored while the tab is hidden."""
        if not self.isVisible():
            return
        self.run_bar.reload()
        run = self.run_bar.run
        repeat = self.run_bar.repeat
        scorer = self._scorer
        revision = self._revision
        self._revision = self._session.project.database.revision
        if run is None or scorer is None or (scorer.run.name, scorer.repeat) != (run.name, repeat):
            self.views.forget_run()
            self._scorer = self._loader.take(run, repeat)
            for listing in self._listings.values():
                listing.items = []
            self._show_listing()
        elif scorer.is_far_behind(AT_ONCE):
            newer = self._loader.take(run, repeat)
            if newer is None:
                return
            self._scorer = newer
        elif not scorer.refresh() and revision == self._revision:  # views also rest on other runs, and on grades
            return
        self._show_run()

    def _show_run(self) -> None:
        run = self.run_bar.run
        scorer = self._scorer
        self.run_bar.set_unread(bool(scorer and scorer.scores.document_counts().unread))
        if run is None:
            self._show_hint(*_NO_RUN)
        elif scorer is None:
            self._show_hint(*_SCORING)
        elif not run.finished:
            self._show_hint(*_NO_ANSWERS)
        else:
            self._show_scores(run, scorer)

    def _show_hint(self, title: str, text: str) -> None:
        self._body.setCurrentWidget(self.no_scores)
        self.page.hide()
        self.no_scores.title.setText(title)
        self.no_scores.text.setText(text)

    def _show_progress(self, done: int, total: int) -> None:
        self.no_scores.title.setText(f"Scoring: {done:,} of {total:,} documents")

    def _show_scores(self, run: Run, scorer: LiveScorer) -> None:
        if self._body.currentWidget() is self.no_scores:
            QTimer.singleShot(0, self, self._show_item)  # again, once the page has a size to zoom to
        self._body.setCurrentWidget(self.divider)
        self.page.show()
        self.case_list.cases.show_scores(scorer.scores)
        self.views.show_run(run, scorer.scores)
        self._show_item(moved=False)
        self._loader.read_pages(scorer)

    def _listed(self, tab: str, title: str, items: Sequence[Item]) -> None:
        wanted, self._wanted_case = self._wanted_case, None
        self._listings[tab] = CaseListing(title, items, items.index(wanted) if wanted and wanted in items else 0)
        if tab == self.views.title:
            self._show_listing()
            if not self.views.view.keeps_focus:
                self._hand_over_focus()

    def _relisted(self, tab: str, items: Sequence[Item]) -> None:
        was_empty = not self._listings[tab].items
        self._listings[tab].catch_up(items)
        if tab == self.views.title:
            self._show_listing(moved=was_empty)

    def _show_listing(self, *, moved: bool = True) -> None:
        self.list_title.setText(self.listing.title or "Cases")
        self.case_list.show_items(self.listing.items, self.listing.row)
        self._show_item(moved=moved)

    def _moved(self) -> None:
        if self.case_list.row >= 0:
            self.listing.row = self.case_list.row
            self._show_item()

    def _show_item(self, *, moved: bool = True) -> None:
        listing = self.listing
        item = listing.seen = self.item
        scorer = self._scorer
        self.position.setText(f"{listing.row + 1:,} of {len(listing.items):,}" if item else "none")
        for step in self._steps:
            step.setEnabled(item is not None)
        if item and scorer:
            self.page.show_item(item, scorer.run, scorer.scores, moved=moved)
        else:
            self.page.show_nothing(f"No cases: {listing.title}" if listing.title else "No cases listed")
        self.views.show_document(self.page.document_id)
        if moved and isinstance(item, Case) and item.slot:
            self.views.view.show_slot(item.slot)

    def list_cases(self, figure: Figure) -> None:
        """Lists the cases that a figure of the matrix counts, and jumps to the first."""
        self.views.show_tab(MATRIX)
        self.views.matrix_pane.choose(figure)

    def go_to_case(self, document_id: int, field: str) -> None:
        """Shows a field's case. One that has none, being unchecked or a table's cell, opens in the Label tab."""
        self.window().activateWindow()
        selection = Selection(field=field)
        key = CaseKey(document_id, field)
        document = self.scores.documents.get(document_id) if self.scores else None
        if self.isVisible() and document and key in select_among([document], selection):
            self._wanted_case = key
            self.list_cases(Figure("", selection=selection, title=field))
        else:
            self._session.open_requested.emit(document_id, field)

    def go_to_matrix(self) -> None:
        self.views.show_tab(MATRIX)
        self.matrix.setFocus()

    def turn_matrix(self) -> None:
        self.views.show_tab(MATRIX)
        self.views.matrix_pane.turn()

    def _hand_over_focus(self) -> None:
        if self.page.document_id is not None:
            self.document_view.setFocus()
        elif not self.isAncestorOf(self.focusWidget()):
            self.setFocus()

    def step(self, by: int) -> None:
        target = self.listing.row + by
        if 0 <= target < len(self.listing.items):
            self.case_list.go_to(target)
            self._hand_over_focus()
        else:
            self._session.said.emit(f"That was the {'last' if by > 0 else 'first'} case of {self.listing.title}.")


def _action(id: str, title: str, run: Callable[[EvaluatePanel], object], *keys: str, **more: Any) -> Action:
    return Action(f"evaluate.{id}", title, "Evaluate", run, keys, **more)


def _is_idle(panel: EvaluatePanel) -> bool:
    return panel.run_bar.job is None


def _has_item(panel: EvaluatePanel) -> bool:
    return panel.item is not None


ACTIONS = (
    _action("run", "Run reader", lambda p: p.run_bar.start(), "Ctrl+R", enabled=_is_idle),
    _action("options", "Run with options…", lambda p: p.run_bar.start_with_options(), enabled=_is_idle),
    _action("setups", "Setups…", lambda p: p.run_bar.readers.edit_setups()),
    _action("cancel", "Cancel run", lambda p: p.run_bar.cancel(), enabled=lambda p: p.run_bar.job is not None),
    _action("finish", "Finish run", lambda p: p.run_bar.finish(), enabled=lambda p: p.run_bar.can_finish),
    _action("retry", "Run failed again", lambda p: p.run_bar.retry(), enabled=lambda p: p.run_bar.can_retry),
    _action("details", "Details of the run", lambda p: p.run_bar.show_details(), "Q", enabled=lambda p: bool(p.scores)),
    _action("delete", "Delete run…", lambda p: p.run_bar.delete(), enabled=lambda p: p.run_bar.can_delete),
    _action("next", "Next case", lambda p: p.step(1), "J", "F3", group=1, enabled=_has_item),
    _action("back", "Previous case", lambda p: p.step(-1), "K", "Shift+F3", group=1, enabled=_has_item),
    _action("open", "Open in Label tab", lambda p: p.page.open_in_label_tab(), "O", group=1, enabled=_has_item),
    _action(
        "take", "Take the reader's value", lambda p: p.page.take_value(), group=1, enabled=lambda p: p.page.may_take
    ),
    _action(
        "accept_too",
        "Accept this answer too",
        lambda p: p.page.accept_too(),
        group=1,
        enabled=lambda p: p.page.may_accept,
    ),
    _action("alias", "Add as alias", lambda p: p.page.add_alias(), group=1, enabled=lambda p: p.page.may_alias),
    _action("failures", "List all failures", lambda p: p.list_cases(ALL_FAILURES), "X", group=2),
    _action("matrix", "Go to the matrix", EvaluatePanel.go_to_matrix, "M", group=2),
    _action("view", "Other columns for the matrix", EvaluatePanel.turn_matrix, "V", group=2),
    _action("next_view", "Next view", lambda p: p.views.step(1), "F6", group=2),
    _action("previous_view", "Previous view", lambda p: p.views.step(-1), "Shift+F6", group=2),
)
