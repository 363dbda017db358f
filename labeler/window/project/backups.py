"""Keeps an open project backed up, notices when its database is replaced, and leads to its backups."""

import threading
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from labeler.window.kit.jobs import Job
from labeler.window.kit.widgets import tell
from labeler.window.session.host import Host
from labeler.window.session.session import Session
from projects.safety.recent_edits import RecentEdits
from projects.store.database import files
from projects.store.database.faults import Damaged, Fault
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.wording import plural

FIRST_MS = 20_000
EVERY_MS = 300_000
_WATCH_MS = 1000
_OPENED_AGAIN = "The project was restored or replaced elsewhere, so it has been opened again."
_CLOSING_SECONDS = 1
"""How long closing waits for its backup, which then goes on in the background."""


def keep_backups(window: Host) -> None:
    """Keeps the new session's project backed up, and opens it again if it is restored elsewhere."""
    assert window.session
    BackupKeeper(window, window.session)


def not_opened(window: Host, refusal: Refusal) -> None:
    """Says why a project won't open, and offers its backups if they would help."""
    if isinstance(refusal, Damaged):
        from labeler.window.project.backups_dialog import offer_backups

        offer_backups(window, refusal)
    else:
        tell(window, str(refusal))


class BackupKeeper(QObject):
    def __init__(self, window: Host, session: Session) -> None:
        super().__init__(session)
        self._window, self._session, self._folder = window, session, session.project.folder
        self._job: Job | None = None
        self._warned = ""
        self._arriving: object = None
        self._backing = QTimer(self, interval=FIRST_MS)
        self._backing.timeout.connect(self._back_up)
        self._watching = QTimer(self, interval=_WATCH_MS)
        self._watching.timeout.connect(self._watch)
        self._watching.start()
        self._recent = RecentEdits(session.project.whole)
        self._opened_at = session.project.whole.database.mark
        self._rivals = files.rivals(self._folder)
        if not session.project.read_only:
            self._backing.start()
            session.labels_changed.connect(self._remember)
            session.closing.connect(self._closing)
            if self._rivals or (self._folder / files.BACKUPS_NAME).is_dir():
                self._look_for_lost_work()

    def _remember(self) -> None:
        if not self._recent.catch_up():
            self._back_up()

    def _look_for_lost_work(self) -> None:
        from projects.safety.replacement import news

        if found := news(self._folder):
            tell(self._window, "\n\n".join(found))

    def _closing(self) -> None:
        """Leaves the session's work in a backup, so that it outlasts a swap of the database, now or later."""
        database = self._session.project.whole.database
        try:
            if not database.is_replaced:
                if database.mark != self._opened_at:
                    _back_up_on_leaving(self._folder)
            elif not database.is_moved:  # closing keeps a moved file whole
                self._keep_overwritten()
        except Refusal as refusal:
            tell(self._window, f"The latest work could not be kept as a backup. {refusal}")

    def _keep_overwritten(self) -> None:
        from projects.safety.replacement import keep_overwritten

        if lost := keep_overwritten(self._session.project.whole.database, self._recent.edits):
            tell(self._window, f"Not kept, as no backup has their document or field: {plural(lost, 'label')}.")

    def _back_up(self) -> None:
        self._backing.setInterval(EVERY_MS)
        if self._job or self._window.session is not self._session:
            return
        folder = self._folder

        def work(monitor: Monitor) -> None:
            from projects.store.database.backups import back_up_if_due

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
        if window.session is not self._session:
            return
        try:
            is_replaced = self._session.project.whole.database.is_replaced
        except Fault:  # locked or out of reach for now, which the next edit will say
            return
        if is_replaced:
            earlier, self._arriving = self._arriving, files.state(self._folder / files.DATABASE_NAME)
            if earlier == self._arriving:  # one that is still being written would pass for damaged
                self._open_again()
        elif (rivals := files.rivals(self._folder)) != self._rivals:
            self._rivals = rivals
            self._look_for_lost_work()

    def _open_again(self) -> None:
        from projects.safety.replacement import news

        window, folder = self._window, self._folder
        window.close_project()
        found = news(folder)
        opened = [_OPENED_AGAIN] if window.open_project(folder) else []
        if opened or found:
            tell(window, "\n\n".join(opened + found), problem=bool(found))


def _back_up_on_leaving(folder: Path) -> None:
    from projects.store.database.backups import back_up_on_leaving

    thread = threading.Thread(target=back_up_on_leaving, args=[folder], name="Backing up")
    thread.start()
    thread.join(_CLOSING_SECONDS)
