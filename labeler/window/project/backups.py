"""Keeps an open project backed up, and leads from one that won't open to its backups."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from labeler.window.jobs import Job
from labeler.window.session import Session
from labeler.window.widgets import tell
from projects.progress import Monitor
from projects.store.faults import Damaged
from schema.errors import Refusal

if TYPE_CHECKING:
    from labeler.window.main_window import MainWindow

FIRST_MS = 20_000
EVERY_MS = 300_000
_WATCH_MS = 1000


def keep_backups(window: "MainWindow") -> None:
    """For the session that has just begun. Also opens the project again if it is restored elsewhere."""
    assert window.session
    Keeper(window, window.session)


def not_opened(window: "MainWindow", refusal: Refusal) -> None:
    """Says why a project won't open, and offers its backups if they would help."""
    if isinstance(refusal, Damaged):
        from labeler.window.project.backups_dialog import offer_backups

        offer_backups(window, refusal)
    else:
        tell(window, str(refusal))


class Keeper(QObject):
    def __init__(self, window: "MainWindow", session: Session) -> None:
        super().__init__(session)
        self._window, self._session, self._folder = window, session, session.project.folder
        self._job: Job | None = None
        self._warned = ""
        self._backing = QTimer(self, interval=FIRST_MS)
        self._backing.timeout.connect(self._back_up)
        self._watching = QTimer(self, interval=_WATCH_MS)
        self._watching.timeout.connect(self._watch)
        self._watching.start()
        if not session.project.read_only:
            self._backing.start()

    def _back_up(self) -> None:
        self._backing.setInterval(EVERY_MS)
        if self._job or self._window.session is not self._session:
            return
        folder = self._folder

        def work(monitor: Monitor) -> None:
            from projects.safety.backups import back_up_if_due

            back_up_if_due(folder, monitor)

        self._job = job = Job("Backing up", work, self)
        job.failed.connect(self._failed)
        job.ended.connect(self._ended)
        job.start()

    def _failed(self, error: Exception) -> None:
        if not isinstance(error, Refusal):
            raise error
        if str(error) != self._warned:  # once, not every few minutes
            self._warned = str(error)
            self._session.refused.emit(f"No backup was made. {error}")

    def _ended(self) -> None:
        if self._job:
            self._job.deleteLater()
        self._job = None

    def _watch(self) -> None:
        window = self._window
        if window.session is not self._session or not self._session.project.database.is_replaced:
            return
        window.close_project()
        if window.open_project(self._folder):
            tell(window, "The project was restored or replaced elsewhere, so it has been opened again.", problem=False)
