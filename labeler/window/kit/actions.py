"""Actions as data. Menus, shortcuts and the list of keys all come from these declarations."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QMenu, QWidget

from labeler.window.look.icons import icon


@dataclass(frozen=True)
class Action:
    id: str
    title: str
    menu: str
    """A menu's title, or `Menu/Submenu`."""
    run: Callable[[Any], object]
    """Gets what the action was bound to."""
    keys: tuple[str, ...] = ()
    """A text box that has the focus keeps bare keys for itself."""
    group: int = 0
    """Orders a menu, with a line between groups."""
    enabled: Callable[[Any], bool] | None = None
    icon: str = ""

    @property
    def top_menu(self) -> str:
        return self.menu.partition("/")[0]

    @property
    def submenu(self) -> str:
        return self.menu.partition("/")[2]

    def is_enabled(self, target: object) -> bool:
        return self.enabled is None or self.enabled(target)


def bind(actions: Iterable[Action], widget: QWidget, *, target: object = None, repeat: bool = True) -> None:
    """Gives a widget its actions, whose keys work while the focus is in it.

    They act on `target`, or else on the widget. Without `repeat`, a key that is held down acts only once.
    """
    mac = _mac_keys()
    target = widget if target is None else target
    for action in actions:
        bound = QAction(action.title, widget)
        bound.setObjectName(action.id)
        bound.setData(action)
        bound.setProperty("can_run", partial(action.is_enabled, target))
        keys = mac.bound(action.keys) if mac else action.keys
        bound.setShortcuts([QKeySequence(key) for key in keys])
        bound.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        bound.setAutoRepeat(repeat)
        bound.triggered.connect(lambda _=False, action=action: _run(action, target))
        widget.addAction(bound)


def bound_action(widget: QWidget, action_id: str) -> QAction:
    return next(action for action in widget.actions() if action.objectName() == action_id)


def nearest_actions(widget: QWidget, ids: Iterable[str]) -> list[QAction]:
    """Returns those of the actions that the widget has, or else the nearest widget that holds it."""
    known: dict[str, QAction] = {}
    holder: QWidget | None = widget
    while holder:
        known = {action.objectName(): action for action in holder.actions()} | known
        holder = holder.parentWidget()
    return [known[each] for each in ids if each in known]


def add_entry(menu: QMenu, action: QAction) -> QAction:
    """Adds a bound action to a menu, with its icon and key, and greyed if it can't be done now."""
    # A stand-in that only names the key: macOS would fire a menu's own bare keys while someone types.
    entry = menu.addAction(f"{action.text()}\t{key_name(action)}" if action.shortcuts() else action.text())
    entry.setObjectName(f"menu_{action.objectName()}")
    if action.data().icon:
        entry.setIcon(icon(action.data().icon, "muted"))
    entry.setEnabled(can_run(action))
    entry.triggered.connect(action.trigger)
    return entry


def context_menu(parent: QWidget, at: QPoint, *groups: Iterable[QAction]) -> QMenu:
    """Opens a menu at a point of the screen, with those of the bound actions that can be done now."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for group in groups:
        menu.addSeparator()
        for action in filter(can_run, group):
            add_entry(menu, action)
    menu.popup(at)
    return menu


def on_right_click(
    view: QAbstractItemView, select: Callable[[QModelIndex], object], open_menu: Callable[[QPoint], object]
) -> None:
    """Has a right click select the item under it, and then open a menu there."""

    def clicked(at: QPoint) -> None:
        if (index := view.indexAt(at)).isValid():
            select(index)
            open_menu(view.viewport().mapToGlobal(at))

    view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    view.customContextMenuRequested.connect(clicked)


def below(button: QWidget) -> QPoint:
    """Returns where on the screen a button's menu opens."""
    return button.mapToGlobal(button.rect().bottomLeft())


def can_run(action: QAction) -> bool:
    return action.isEnabled() and bool(action.property("can_run")())


def key_name(action: QAction) -> str:
    """Returns the action's first key, as this keyboard names it."""
    mac = _mac_keys()
    key = action.shortcut().toString().replace("Return", "Enter")
    return mac.name(key) if mac else key


def in_own_keys(text: str) -> str:
    """Returns a hint or message, with the keys in it named as this keyboard has them."""
    mac = _mac_keys()
    return mac.reworded(text) if mac else text


def on_mac() -> bool:
    return sys.platform == "darwin"


def _mac_keys() -> Any:
    if not on_mac():
        return None
    from labeler.window.kit import mac_keys

    return mac_keys


def _run(action: Action, target: object) -> None:
    if action.is_enabled(target):
        action.run(target)
