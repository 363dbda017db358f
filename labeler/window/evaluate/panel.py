"""The Evaluate tab: a run's numbers on the left, and the page behind any of them on the right."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, cast

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QGuiApplication, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QWidget

from evaluation.scoring.cases import Case, CaseKey, Selection
from evaluation.scoring.field_cases import case, select_among
from evaluation.scoring.figures import Figure
from evaluation.scoring.loading import LiveScorer
from evaluation.scoring.scores import Scores
from labeler.window.evaluate.actions import ACTIONS
from labeler.window.evaluate.case_list import CaseList, CaseListing, Item
from labeler.window.evaluate.case_page import CasePage
from labeler.window.evaluate.matrix_pane import ALL_FAILURES
from labeler.window.evaluate.run_bar import RunBar
from labeler.window.evaluate.scorer_loader import ScorerLoader
from labeler.window.evaluate.view_tabs import MATRIX, ViewTabs
from labeler.window.kit.actions import add_entry, bind, bound_action, context_menu
from labeler.window.kit.jobs import AT_ONCE
from labeler.window.kit.layouts import Pane, Rule, column, fill, row
from labeler.window.kit.tab_order import TabsInOrder
from labeler.window.kit.widgets import Hint, Text, tool_button
from labeler.window.look.icons import icon
from labeler.window.look.sizes import GAP, TIGHT, WIDE
from labeler.window.session.host import Host
from labeler.window.session.session import Session
from schema.runs import Run

_NO_RUN = (
    "See how well a reader does",
    "A run is one reader's answers for your documents. Truthdesk scores it against the labels that you have checked, "
    "and shows each mistake on its page. Run one of the built-in readers or your own model, "
    "or import answers that your system has already given.",
)
_SCORING = "Scoring…", "The first look at a big run takes a moment. You can work in another tab meanwhile."
_NO_ANSWERS = "No answers yet", "The matrix fills in as documents are read. If the run has stopped, press Finish."


class EvaluatePanel(TabsInOrder):
    hints_changed = Signal()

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
        self.run_bar: RunBar = RunBar(session)
        self.views: ViewTabs = ViewTabs(session)
        self.page: CasePage = CasePage(session)
        self._last_view = self.views.view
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
        self.no_run = Hint(
            *_NO_RUN,
            ("Run a reader…", self.run_bar.ask_and_start),
            ("Import answers…", self.import_run),
            icon="chart-column",
        )
        self._body = QStackedWidget()
        self.divider = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.divider.setObjectName("evaluate_cases")
        self._heights: dict[float, list[int]] = {}
        """Where the divider was left, by the `height_share` of the views that it was left for."""
        self._height_share = pane.height_share
        bind(ACTIONS, self)
        self._lay_out()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

        self._body.currentChanged.connect(self.hints_changed)
        self.views.listed.connect(self._listed)
        self.views.relisted.connect(self._relisted)
        self.views.switched.connect(self._take_over_run)
        self.views.switched.connect(self._show_listing)
        self.views.switched.connect(self._move_divider)
        self.views.switched.connect(self._show_compared)
        self.run_bar.more_menu.aboutToShow.connect(self._fill_more_menu)
        self.run_bar.new_menu.aboutToShow.connect(self._fill_new_menu)
        self.case_list.menu_wanted.connect(self._show_case_menu)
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
        self._steps = [tool_button("", action, flat=True) for action in self._actions("back", "next")]
        self.case_list.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        heading = row(self.list_title, self.position, None, *self._steps)
        heading.setContentsMargins(WIDE, TIGHT, WIDE, 0)
        cases = row(self.case_list)
        cases.setContentsMargins(GAP, 0, 0, 0)
        self.views.setContentsMargins(WIDE, TIGHT, WIDE, GAP)
        self.divider.setAccessibleName("Divider between the view and its cases")
        self.divider.addWidget(_pane(self.views))
        self.divider.addWidget(_pane(column(heading, cases, stretch=cases, spacing=0)))
        self.divider.setSizes(_heights(self._height_share))
        self._sides = QSplitter(childrenCollapsible=False)
        self._sides.setObjectName("evaluate_sides")
        self._sides.addWidget(self.divider)
        self._sides.addWidget(self.page)
        self._sides.setSizes([5750, 4250])
        for page in (self.no_scores, self.no_run, self._sides):
            self._body.addWidget(page)
        self._top = column(self.run_bar, Rule(), spacing=0)
        fill(self, self._top, self._body, stretch=self._body).setSpacing(0)

    def _take_over_run(self) -> None:
        left, self._last_view = self._last_view, self.views.view
        if run := self.run_bar.run:
            name = left.hand_over_run(run.name)
            if name != run.name and self._wanted_case is None:
                self.run_bar.wanted = name
                self.refresh()

    def _move_divider(self) -> None:
        share = self.views.view.height_share
        if share != self._height_share:
            if self.divider.isVisible():
                self._heights[self._height_share] = self.divider.sizes()
            self._height_share = share
            self.divider.setSizes(self._heights.get(share) or _heights(share))

    @property
    def compared_runs(self) -> list[str]:
        return self.views.view.compared_runs

    def _show_compared(self) -> None:
        self.run_bar.show_compared(self.compared_runs)

    def _actions(self, *ids: str) -> list[QAction]:
        return [bound_action(self, f"evaluate.{each}") for each in ids]

    def _fill_more_menu(self) -> None:
        menu = self.run_bar.more_menu
        details, delete = self._actions("details", "delete")
        exports = [bound_action(self.window(), each) for each in ("export_report", "export_outcomes", "export_answers")]
        menu.clear()
        for group in ([details], exports, [delete]):
            menu.addSeparator()
            for action in group:
                add_entry(menu, action)

    def _fill_new_menu(self) -> None:
        menu = self.run_bar.new_menu
        ask, again, setups = self._actions("options", "run", "setups")
        menu.clear()
        add_entry(menu, ask)
        menu.addAction(icon("download", "muted"), "Import answers…").triggered.connect(self.import_run)
        menu.addSeparator()
        entry = add_entry(menu, again)
        entry.setText(entry.text().replace(again.text(), f"Run {self.run_bar.reader.replace('&', '&&')} now"))
        add_entry(menu, setups)

    def _show_case_menu(self, at: QPoint) -> None:
        groups = ("open",), ("take", "accept_too", "alias"), ("copy_true", "copy_read")
        context_menu(self.case_list, at, *(self._actions(*group) for group in groups))

    @property
    def key_hints(self) -> str:
        if self._body.currentWidget() is not self._sides:
            return ""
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
        if place.get("view") in self.views.titles:
            self.views.show_tab(place["view"])
            if place.get("set") and (want := getattr(self.views.view, "want", None)):
                want(place["set"], place.get("split"))
        self.run_bar.wanted = str(place.get("run") or "") or None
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
        is_first = run is None and self.run_bar.job is None
        self._top.setVisible(not is_first)
        if is_first:
            self._body.setCurrentWidget(self.no_run)
        elif run is None:
            self._show_hint(*_NO_ANSWERS)
        elif scorer is None:
            self._show_hint(*_SCORING)
        elif not run.finished:
            self._show_hint(*_NO_ANSWERS)
        else:
            self._show_scores(run, scorer)

    def _show_hint(self, title: str, text: str) -> None:
        self._body.setCurrentWidget(self.no_scores)
        self.no_scores.title.setText(title)
        self.no_scores.text.setText(text)

    def _show_progress(self, done: int, total: int) -> None:
        self.no_scores.title.setText(f"Scoring: {done:,} of {total:,} documents")

    def _show_scores(self, run: Run, scorer: LiveScorer) -> None:
        if self._body.currentWidget() is not self._sides:
            QTimer.singleShot(0, self, self._show_item)  # again, once the page has a size to zoom to
        self._body.setCurrentWidget(self._sides)
        self.case_list.cases.show_scores(scorer.scores)
        self.views.show_run(run, scorer.scores, scorer.repeat)
        self._show_compared()
        self._show_item(moved=False)
        self._loader.read_pages(scorer)

    def _listed(self, tab: str, title: str, items: Sequence[Item]) -> None:
        self._show_compared()
        wanted, self._wanted_case = self._wanted_case, None
        self._listings[tab] = CaseListing(title, items, items.index(wanted) if wanted and wanted in items else 0)
        if tab == self.views.title:
            self._show_listing()
            if not self.views.view.keeps_focus:
                self._hand_over_focus()

    def _relisted(self, tab: str, items: Sequence[Item]) -> None:
        self._show_compared()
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
            source = self.views.view.source_of(item) if isinstance(item, Case) else None
            self.page.show_item(item, scorer.run, scorer.scores, source, moved=moved)
        else:
            self.page.show_nothing("Nothing in this list" if listing.title else "No cases listed")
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

    def import_run(self) -> None:
        cast(Host, self.window()).trigger("import_run")

    def copy(self, side: str) -> None:
        """Copies the current case's `true` or `read` value."""
        QGuiApplication.clipboard().setText(getattr(self.case or self.item, side))

    def switch_order(self) -> None:
        self.views.show_tab(MATRIX)
        self.views.matrix_pane.switch_order()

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


def _pane(widget: QWidget) -> Pane:
    pane = Pane()
    fill(pane, widget)
    return pane


def _heights(share: float) -> list[int]:
    return [round(10_000 * share), round(10_000 * (1 - share))]
