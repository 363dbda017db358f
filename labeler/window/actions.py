"""Actions as data. Menus, shortcuts and the key sheet all come from these declarations."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget


@dataclass(frozen=True)
class Action:
    id: str
    title: str
    menu: str
    """A menu's title, or `Menu/Submenu`."""
    run: Callable[[Any], object]
    """Gets the widget that the action was bound to."""
    keys: tuple[str, ...] = ()
    """A text box that has the focus keeps bare keys for itself."""
    group: int = 0
    """Orders a menu, with a line between groups."""
    enabled: Callable[[Any], bool] | None = None


def bind(actions: Iterable[Action], widget: QWidget) -> None:
    """Gives a widget its actions. Their keys work while the focus is in the widget."""
    for action in actions:
        bound = QAction(action.title, widget)
        bound.setObjectName(action.id)
        bound.setData(action)
        bound.setShortcuts([QKeySequence(key) for key in action.keys])
        bound.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        bound.triggered.connect(lambda _=False, action=action: _run(action, widget))
        widget.addAction(bound)


def _run(action: Action, widget: QWidget) -> None:
    if action.enabled is None or action.enabled(widget):
        action.run(widget)
