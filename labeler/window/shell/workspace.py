"""An open project's tabs, under a bar with its progress."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from labeler.window.kit.layouts import Rule, fill
from labeler.window.labelling.label_tab import LabelTab
from labeler.window.session.host import Host
from labeler.window.session.retiring import retire
from labeler.window.session.session import Session
from labeler.window.shell.top_bar import MainTabs, TopBar
from schema.labels import Slot

if TYPE_CHECKING:
    from labeler.window.evaluate.panel import EvaluatePanel


def _by_field_tab(session: Session, _: Host) -> QWidget:
    from labeler.window.by_field.tab import ByFieldTab

    return ByFieldTab(session)


def _review_tab(session: Session, _: Host) -> QWidget:
    from labeler.window.review.tab import ReviewTab

    return ReviewTab(session)


def _evaluate_panel(session: Session, _: Host) -> "EvaluatePanel":
    from labeler.window.evaluate.panel import EvaluatePanel

    return EvaluatePanel(session)


def _project_tab(session: Session, window: Host) -> QWidget:
    from labeler.window.overview.tab import ProjectTab

    return ProjectTab(session, window)


# Made when first shown, so that they cost nothing at launch.
_LATER_TABS: dict[str, Callable[[Session, Host], QWidget]] = {
    "Check by field": _by_field_tab,
    "Review": _review_tab,
    "Evaluate": _evaluate_panel,
    "Project": _project_tab,
}
TABS = ("Label", *_LATER_TABS)
_ICONS = ("tag", "list-checks", "shield-check", "chart-column", "layout-dashboard")


class Workspace(QWidget):
    """Holds the tabs. Each has `key_hints`, and may have the signals `hints_changed` and `actions_changed`.

    When other documents are covered, a later tab is made anew, unless it has `start_over`.
    """

    tab_made = Signal(str)
    starting_over = Signal()
    tab_changed = Signal()
    hints_changed = Signal()

    def __init__(self, session: Session, window: Host) -> None:
        super().__init__(window)  # a widget is styled afresh whenever its parent changes
        self._session, self._host = session, window
        self._stack = QStackedWidget(self)
        self.label = LabelTab(session, window.trigger, self._stack)
        self.tabs: dict[str, Any] = {}
        """Those that have been made so far."""
        self._adopt("Label", self.label)
        self.tab_bar = MainTabs(dict(zip(TABS, _ICONS, strict=True)))
        self.top_bar = bar = TopBar(session, self.tab_bar, window.trigger)
        self.progress, self.person, self.blind_note = bar.progress, bar.person, bar.blind_note
        fill(self, bar, Rule(), self._stack, stretch=self._stack).setSpacing(0)
        self.tab_bar.currentChanged.connect(self._switch)
        session.open_requested.connect(self._open_in_label_tab)
        session.cover_changed.connect(self._start_over)

    def _start_over(self) -> None:
        """Makes the later tabs anew, so that whatever they have worked out or drawn goes with them."""
        self.starting_over.emit()
        for title in self.tabs.keys() & _LATER_TABS.keys():
            if start_over := getattr(self.tabs[title], "start_over", None):
                start_over()
            else:
                retire(self.tabs.pop(title), self._session)
        if self._stack.currentWidget() is not self.tabs.get(self.current_tab):
            self._switch(self.tab_bar.currentIndex())

    def tab(self, title: str) -> Any:
        if title not in self.tabs:
            self._adopt(title, _LATER_TABS[title](self._session, self._host))
            self.tab_made.emit(title)
        return self.tabs[title]

    def _adopt(self, title: str, tab: QWidget) -> None:
        self.tabs[title] = tab
        self._stack.addWidget(tab)
        if signal := getattr(tab, "hints_changed", None):
            signal.connect(self.hints_changed)
        if signal := getattr(tab, "actions_changed", None):
            signal.connect(self.tab_changed)

    @property
    def current_tab(self) -> str:
        return TABS[self.tab_bar.currentIndex()]

    @property
    def key_hints(self) -> str:
        return self.tab(self.current_tab).key_hints

    def show_tab(self, title: str) -> None:
        self.tab_bar.setCurrentIndex(TABS.index(title))

    def _switch(self, index: int) -> None:
        self.top_bar.offer_way_back(None)
        tab = self.tab(TABS[index])
        self._stack.setCurrentWidget(tab)
        tab.setFocus()
        self.tab_changed.emit()
        self.hints_changed.emit()

    def _open_in_label_tab(self, document_id: int, field: str | Slot) -> None:
        if (left := self.current_tab) != "Label":
            self.show_tab("Label")
            self.top_bar.offer_way_back(left)
        self.label.open(document_id, field)
