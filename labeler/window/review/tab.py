"""The Review tab: a row of views, each made when first shown."""

from importlib import import_module
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QVBoxLayout, QWidget

from labeler.window.actions import Action, bind
from labeler.window.session import Session

# Each takes the session, has `key_hints`, and may have the signals `hints_changed` and `actions_changed`.
VIEWS: dict[str, str] = {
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


class ReviewTab(QWidget):
    hints_changed = Signal()
    actions_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._made: dict[str, Any] = {}
        self.bar, self._stack = QTabBar(drawBase=True, expanding=False), QStackedWidget()
        self.bar.setAccessibleName("Kind of review")
        self.bar.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for title in VIEWS:
            self.bar.addTab(title)
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 6, 6, 0)
        column.setSpacing(4)
        column.addWidget(self.bar)
        column.addWidget(self._stack, 1)
        bind(ACTIONS, self)
        self.bar.currentChanged.connect(self._switch)

    @property
    def view(self) -> Any:
        if (title := list(VIEWS)[self.bar.currentIndex()]) not in self._made:
            module, _, name = VIEWS[title].partition(":")
            self._made[title] = view = getattr(import_module(module), name)(self._session)
            self._stack.addWidget(view)
            if signal := getattr(view, "hints_changed", None):
                signal.connect(self.hints_changed)
            if signal := getattr(view, "actions_changed", None):
                signal.connect(self.actions_changed)
        return self._made[title]

    @property
    def key_hints(self) -> str:
        return self.view.key_hints

    def show_view(self, title: str) -> Any:
        self.bar.setCurrentIndex(list(VIEWS).index(title))
        return self.view

    def step(self, by: int) -> None:
        self.bar.setCurrentIndex((self.bar.currentIndex() + by) % self.bar.count())

    def showEvent(self, event: QShowEvent) -> None:
        self._switch()

    def _switch(self) -> None:
        self._stack.setCurrentWidget(view := self.view)
        self.setFocusProxy(view)
        view.setFocus()
        self.actions_changed.emit()
        self.hints_changed.emit()
