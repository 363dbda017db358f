"""What dialogs and the Project tab may ask of the window that they belong to."""

from pathlib import Path

from PySide6.QtWidgets import QMainWindow

from labeler.window.kit.actions import bound_action
from labeler.window.kit.preferences import Preferences
from labeler.window.session.session import Session


class Host(QMainWindow):
    """The main window as its dialogs know it. They can't import `MainWindow`, which imports them."""

    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences()
        self.session: Session | None = None

    @property
    def current_document_id(self) -> int | None:
        raise NotImplementedError

    @property
    def shown_run(self) -> str:
        """The name of the run that the Evaluate tab shows, or nothing for the newest."""
        raise NotImplementedError

    @property
    def compared_runs(self) -> list[str]:
        """The runs that the Evaluate tab is comparing, if it is."""
        raise NotImplementedError

    def show_run(self, name: str) -> None:
        raise NotImplementedError

    def open_project(self, folder: str | Path) -> bool:
        """Opens it in place of the open one, and returns whether that worked."""
        raise NotImplementedError

    def close_project(self) -> None:
        raise NotImplementedError

    def show_tab(self, title: str) -> None:
        raise NotImplementedError

    def show_review(self, view: str) -> None:
        """Shows one of the Review tab's views, by its title."""
        raise NotImplementedError

    def say(self, text: str) -> None:
        """Shows a passing message in the status bar."""
        raise NotImplementedError

    def trigger(self, action_id: str) -> None:
        """Runs one of the window's actions, as its menu entry does."""
        bound_action(self, action_id).trigger()
