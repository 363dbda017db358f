"""The Review tab: a row of views, each made when first shown."""

from functools import partial
from importlib import import_module
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar

from labeler.window.kit.actions import Action, bind
from labeler.window.kit.jobs import AT_ONCE, LatestJob
from labeler.window.kit.layouts import Pane, Rule, fill
from labeler.window.kit.preferences import Preferences
from labeler.window.kit.tab_order import TabsInOrder
from labeler.window.look.sizes import TIGHT
from labeler.window.session.retiring import retire
from labeler.window.session.session import Session
from projects.review.disagreements import disagreements

# Each takes the session and has `key_hints`. It may signal `hints_changed`, `actions_changed` and `view_wanted`.
VIEWS: dict[str, str] = {
    "Start": "labeler.window.review.start:StartView",
    "Questions": "labeler.window.review.questions:QuestionsView",
    "Suspects": "labeler.window.review.audit:AuditView",
    "Second check": "labeler.window.review.second_check:SecondCheckView",
    "Blind": "labeler.window.review.blind:BlindView",
    "Disagreements": "labeler.window.review.disagreements:DisagreementsView",
    "Agreement": "labeler.window.review.agreement:AgreementView",
}

ACTIONS = (
    Action("next_review", "Next view", "Review", lambda tab: tab.step(1), ("Ctrl+PgDown", "Ctrl+Tab"), 9),
    Action("previous_review", "Previous view", "Review", lambda tab: tab.step(-1), ("Ctrl+PgUp",), 9),
)
_PAUSE_MS = 300
"""After an edit, before disagreements are counted again, so that keys in a row wait for nothing."""


class ReviewTab(TabsInOrder):
    hints_changed = Signal()
    actions_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._made: dict[str, Any] = {}
        self.bar, self._stack = QTabBar(drawBase=False, expanding=False), QStackedWidget()
        self.bar.setAccessibleName("Kind of review")
        self.bar.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for title in VIEWS:
            self.bar.addTab(title)
        head = Pane()
        fill(head, self.bar).setContentsMargins(TIGHT, 0, 0, 0)
        fill(self, head, Rule(), self._stack, stretch=self._stack).setSpacing(0)
        self._count_questions()
        session.documents_changed.connect(self._count_questions)
        self._counting = LatestJob(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._count_disagreements)
        session.labels_changed.connect(self._count_soon)
        session.documents_changed.connect(self._count_soon)
        bind(ACTIONS, self)
        self.bar.currentChanged.connect(self._switch)

    def _count_questions(self) -> None:
        self._show_count("Questions", sum(self._session.project.notes.open_counts()))

    def _count_soon(self) -> None:
        if self.isVisible():
            self._pause.start()

    def _count_disagreements(self) -> None:
        project = self._session.project
        show = partial(self._show_count, "Disagreements")
        self._counting.run(lambda _: len(disagreements(project)), show, at_once=project.opinions.count() <= AT_ONCE)

    def _show_count(self, title: str, count: int) -> None:
        self.bar.setTabText(list(VIEWS).index(title), f"{title} ({count:,})" if count else title)

    @property
    def view(self) -> Any:
        if (title := list(VIEWS)[self.bar.currentIndex()]) not in self._made:
            module, _, name = VIEWS[title].partition(":")
            self._made[title] = view = getattr(import_module(module), name)(self._session)
            self._stack.addWidget(view)
            for splitter in view.findChildren(QSplitter):  # made after the window restored the tab's layout
                if splitter.objectName():
                    splitter.restoreState(Preferences().state(splitter.objectName()))
            if signal := getattr(view, "hints_changed", None):
                signal.connect(self.hints_changed)
            if signal := getattr(view, "actions_changed", None):
                signal.connect(self.actions_changed)
            if signal := getattr(view, "view_wanted", None):
                signal.connect(self.show_view)
        return self._made[title]

    @property
    def key_hints(self) -> str:
        return self.view.key_hints

    def show_view(self, title: str) -> Any:
        self.bar.setCurrentIndex(list(VIEWS).index(title))
        return self.view

    def place(self) -> dict[str, str | int]:
        return {"view": list(VIEWS)[self.bar.currentIndex()]}

    def go_to(self, place: dict[str, Any]) -> None:
        if place.get("view") in list(VIEWS):
            self.show_view(place["view"])

    def start_over(self) -> None:
        """Makes the views anew. Blind stays: it shows only the person's own labels, and they are at work in it."""
        for title in self._made.keys() - {"Blind"}:
            retire(self._made.pop(title), self._session)
        if self.isVisible():
            self._switch()

    def step(self, by: int) -> None:
        self.bar.setCurrentIndex((self.bar.currentIndex() + by) % self.bar.count())

    def showEvent(self, event: QShowEvent) -> None:
        self._count_questions()
        self._count_disagreements()
        self._switch()

    def hideEvent(self, event: QHideEvent) -> None:
        self._pause.stop()

    def _switch(self) -> None:
        view = self.view
        self._count_soon()
        self._stack.setCurrentWidget(view)
        self.setFocusProxy(view)
        view.setFocus()
        self.actions_changed.emit()
        self.hints_changed.emit()
