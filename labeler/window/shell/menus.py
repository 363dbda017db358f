"""The menu bar, made from the actions that widgets hold."""

from itertools import groupby

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from labeler.window.kit.actions import Action, add_entry, on_mac

MENUS = ("File", "Edit", "Project", "Label", "Table", "Review", "Evaluate", "Go", "View", "Help")


def declared_actions(window: QWidget) -> list[QAction]:
    """Returns the actions of the window and of the views that it shows now, in the order of the menus."""
    found = [action for action in window.findChildren(QAction) if _is_offered(action, window)]
    return sorted(found, key=lambda action: (MENUS.index(action.data().top_menu), action.data().group))


def _is_offered(action: QAction, window: QWidget) -> bool:
    owner = action.parent()
    if not (isinstance(action.data(), Action) and isinstance(owner, QWidget)):
        return False
    is_in_a_dialog = owner.window() is not window
    return owner is window or (owner.isVisibleTo(window) and not is_in_a_dialog)


class Menus:
    """The menu bar. Each menu is filled as it opens, so that it offers what can be done at that moment."""

    def __init__(self, bar: QMenuBar, window: QWidget) -> None:
        self._window = window
        self.menus = {title: bar.addMenu("Ev&aluate" if title == "Evaluate" else f"&{title}") for title in MENUS}
        for title, menu in self.menus.items():
            menu.aboutToShow.connect(lambda title=title: self._fill(title))

    def show_those_in_use(self) -> None:
        """Shows the menus that have something to offer, and hides the rest."""
        window = self._window
        used = {
            action.data().top_menu
            for action in declared_actions(window)
            if action.parent() is not window or action.data().is_enabled(window)
        }
        for title, menu in self.menus.items():
            menu.menuAction().setVisible(title in used)
            if on_mac() and menu.isEmpty():  # macOS leaves out an empty menu
                self._fill(title)

    def _fill(self, title: str) -> None:
        menu = self.menus[title]
        submenus: dict[str, QMenu] = {}
        menu.clear()
        actions = [action for action in declared_actions(self._window) if action.data().top_menu == title]
        for _, group in groupby(actions, key=lambda action: action.data().group):
            menu.addSeparator()
            for action in group:
                name = action.data().submenu
                if name and name not in submenus:
                    submenus[name] = menu.addMenu(name)
                    _keep_in_place(submenus[name].menuAction())
                _keep_in_place(add_entry(submenus.get(name, menu), action), action.objectName())


def _keep_in_place(entry: QAction, action_id: str = "") -> None:
    """Stops macOS from moving an entry by its first word, which would take Setups for its Settings."""
    if on_mac():
        roles = {"quit": QAction.MenuRole.QuitRole, "about": QAction.MenuRole.AboutRole}
        entry.setMenuRole(roles.get(action_id, QAction.MenuRole.NoRole))
