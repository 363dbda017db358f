"""What the views that judge labels share: the bar at their head, their context menu and their empty state."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractScrollArea, QHBoxLayout, QSizePolicy, QWidget

from labeler.window.kit.actions import bound_action, context_menu
from labeler.window.kit.layouts import Pane, Rule, column, row
from labeler.window.kit.widgets import Hint, Text, button
from labeler.window.look.sizes import GAP, TIGHT, WIDE
from labeler.window.look.theme import surface

NextStep = tuple[str, Callable[[], object]]
"""A button's caption, and what it does."""
_PROGRESS_HEIGHT = 3


class TaskBar(Pane):
    """Says what is asked and how far the person is, beside the buttons that answer."""

    def __init__(self, question: str) -> None:
        super().__init__()
        self.question, self.count = Text(question, bold=True, size="large"), Text(tone="muted")
        self._share = 0.0
        words = column(self.question, self.count, spacing=0)
        for text in (self.question, self.count):
            policy = text.sizePolicy()
            policy.setRetainSizeWhenHidden(True)
            text.setSizePolicy(policy)
        words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(WIDE, TIGHT, WIDE, GAP)
        self._row.setSpacing(GAP)
        self._row.addWidget(words, 1)

    def lead_with(self, *widgets: QWidget) -> None:
        for at, widget in enumerate((*widgets, Rule(upright=True))):
            self._row.insertWidget(at, widget)

    def add(self, *widgets: QWidget) -> None:
        for widget in widgets:
            self._row.addWidget(widget)

    def set_asking(self, is_asking: bool) -> None:
        """Hides the question and the count while there is nothing to answer."""
        self.question.setVisible(is_asking)
        self.count.setVisible(is_asking)

    def show_progress(self, done: int, total: int) -> None:
        self._share = done / total if total else 0
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.fillRect(0, self.height() - 1, self.width(), 1, surface("line"))
            top, length = self.height() - _PROGRESS_HEIGHT, round(self._share * self.width())
            painter.fillRect(0, top, length, _PROGRESS_HEIGHT, surface("accent"))


class NothingToJudge(Hint):
    """Says why, and offers what to do next. It takes the focus itself, so one Enter too many presses no button."""

    def __init__(self, icon: str) -> None:
        super().__init__("", "", icon=icon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._icon = icon
        self._steps: QWidget | None = None
        self._captions: list[str] = []
        self.explain("", "")

    def explain(self, title: str, text: str, *steps: NextStep, done: bool = False) -> None:
        """Shows the reason. The first of the `steps` is the primary one, and `done` says that the work is finished."""
        self.say(title, text)
        self.setAccessibleName(title)
        self.setAccessibleDescription(text)
        self.emblem.name, self.emblem.tone = ("circle-check", "good") if done else (self._icon, "muted")
        self.emblem.update()
        if (captions := [caption for caption, _ in steps]) != self._captions:
            self._captions = captions
            self._offer(steps)

    def _offer(self, steps: tuple[NextStep, ...]) -> None:
        if self._steps:
            self._steps.hide()
            self._steps.deleteLater()
        buttons = [button(caption, run, primary=at == 0) for at, (caption, run) in enumerate(steps)]
        self._steps = row(None, *buttons, None)
        self.column.insertWidget(self.column.indexOf(self.text) + 1, self._steps)
        self._steps.show()


def offer_on_right_click(area: QAbstractScrollArea, owner: QWidget, *groups: tuple[str, ...]) -> None:
    """Gives a list a context menu of the owner's actions, by their ids. The click has made its item current."""

    def show(at: QPoint) -> None:
        actions = ([bound_action(owner, name) for name in group] for group in groups)
        context_menu(area, area.viewport().mapToGlobal(at), *actions)

    area.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    area.customContextMenuRequested.connect(show)
