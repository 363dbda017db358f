"""An open project's tabs, under a bar with its progress."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QStackedWidget, QTabBar, QToolButton, QVBoxLayout, QWidget

from labeler.window.kit.widgets import Text
from labeler.window.labelling.label_tab import LabelTab
from labeler.window.session.retiring import retire
from labeler.window.session.session import Session
from schema.labels import Slot
from schema.wording import plural

if TYPE_CHECKING:
    from labeler.window.evaluate.panel import EvaluatePanel


def _by_field_tab(session: Session) -> QWidget:
    from labeler.window.by_field.tab import ByFieldTab

    return ByFieldTab(session)


def _review_tab(session: Session) -> QWidget:
    from labeler.window.review.tab import ReviewTab

    return ReviewTab(session)


def _evaluate_panel(session: Session) -> "EvaluatePanel":
    from labeler.window.evaluate.panel import EvaluatePanel

    return EvaluatePanel(session)


# Made when first shown, so that they cost nothing at launch.
_LATER_TABS: dict[str, Callable[[Session], QWidget]] = {
    "Check by field": _by_field_tab,
    "Review": _review_tab,
    "Evaluate": _evaluate_panel,
}
TABS = ("Label", *_LATER_TABS)


class Workspace(QWidget):
    """Holds the tabs. Each has `key_hints`, and may have the signals `hints_changed` and `actions_changed`.

    When other documents are covered, a later tab is made anew, unless it has `start_over`.
    """

    tab_made = Signal(str)
    starting_over = Signal()
    tab_changed = Signal()
    hints_changed = Signal()

    def __init__(self, session: Session, trigger: Callable[[str], object]) -> None:
        super().__init__()
        self._session = session
        self.label = LabelTab(session, trigger)
        self.tabs: dict[str, Any] = {}
        """Those that have been made so far."""
        self._stack = QStackedWidget()
        self._adopt("Label", self.label)
        self.tab_bar = QTabBar(drawBase=False, expanding=False)
        self.tab_bar.setAccessibleName("Tabs")
        self.tab_bar.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for title in TABS:
            self.tab_bar.addTab(title)
        self.progress, self._bar = Text(), QProgressBar(textVisible=False)
        self._bar.setFixedSize(140, 10)
        self._bar.setAccessibleName("Checked documents")
        self.person = QToolButton(autoRaise=True)
        self.person.setToolTip("Edits and checks go under this name. Click to change it.")
        self.person.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.person.clicked.connect(lambda: trigger("name"))
        top = QHBoxLayout()
        top.setContentsMargins(6, 2, 8, 0)
        top.setSpacing(10)
        top.addWidget(self.tab_bar)
        top.addStretch()
        self.blind_note = Text("", "warning")
        top.addWidget(self.blind_note)
        if session.project.read_only:
            top.addWidget(Text("⚠ Read-only: edits can't be saved", "warning"))
        for widget in (self.progress, self._bar, self.person):
            top.addWidget(widget)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(top)
        column.addWidget(self._stack, 1)
        self.tab_bar.currentChanged.connect(self._switch)
        session.labels_changed.connect(self._count)
        session.documents_changed.connect(self._count)
        session.open_requested.connect(self._open_in_label_tab)
        session.cover_changed.connect(self._start_over)
        self._count()
        self._say_what_is_covered()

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
        self._say_what_is_covered()

    def _say_what_is_covered(self) -> None:
        covered = plural(len(self._session.project.covered), "document")
        self.blind_note.setText(f"Blind sample: the labels of {covered} are hidden, and left out of scores.")
        self.blind_note.setVisible(bool(self._session.project.covered))

    def tab(self, title: str) -> Any:
        if title not in self.tabs:
            self._adopt(title, _LATER_TABS[title](self._session))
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
        tab = self.tab(TABS[index])
        self._stack.setCurrentWidget(tab)
        tab.setFocus()
        self.tab_changed.emit()
        self.hints_changed.emit()

    def _open_in_label_tab(self, document_id: int, field: str | Slot) -> None:
        self.show_tab("Label")
        self.label.open(document_id, field)

    def show_person(self, name: str) -> None:
        self.person.setText(name.replace("&", "&&") or "Your name…")

    def _count(self) -> None:
        documents, checked = self._session.project.documents.counts()
        self.progress.say(f"{checked:,} of {documents:,} checked")
        self._bar.setRange(0, max(documents, 1))
        self._bar.setValue(checked)
