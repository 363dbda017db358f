"""Actions as data. Menus, shortcuts and the list of keys all come from these declarations."""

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
    mac = _mac_keys()
    for action in actions:
        bound = QAction(action.title, widget)
        bound.setObjectName(action.id)
        bound.setData(action)
        bound.setShortcuts([QKeySequence(key) for key in (mac.bound(action.keys) if mac else action.keys)])
        bound.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        bound.triggered.connect(lambda _=False, action=action: _run(action, widget))
        widget.addAction(bound)


def key_name(action: QAction) -> str:
    """Its first key, as this keyboard names it."""
    mac = _mac_keys()
    key = action.shortcut().toString().replace("Return", "Enter")
    return mac.name(key) if mac else key


def in_own_keys(text: str) -> str:
    """A hint or message, with the keys in it named as this keyboard has them."""
    mac = _mac_keys()
    return mac.reworded(text) if mac else text


def on_mac() -> bool:
    import sys

    return sys.platform == "darwin"


def _mac_keys() -> Any:
    if not on_mac():
        return None
    from labeler.window.kit import mac_keys

    return mac_keys


def _run(action: Action, widget: QWidget) -> None:
    if action.enabled is None or action.enabled(widget):
        action.run(widget)
