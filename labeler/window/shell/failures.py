"""An unexpected exception, in any thread, goes to the log and shows one message."""

import sys
import threading
import time
from types import TracebackType
from typing import Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from labeler.window.kit.jobs import Relay
from labeler.window.kit.widgets import message_box, tell
from labeler.window.project.backups import not_opened
from labeler.window.session.host import Host
from projects.store.database import faults
from projects.store.database.files import DATABASE_NAME
from projects.system.progress import Cancelled
from schema.errors import Refusal

QUIET_SECONDS = 60
"""A failure that comes again within this time is one that repeats by itself, as in painting or polling."""
_AGAIN_SECONDS = 1.5
"""The same for a refusal, which the person must see each time that they ask for the thing."""


def install(window: Host) -> None:
    failures = _Failures(window)
    sys.excepthook = failures.in_window
    threading.excepthook = failures.in_thread


class _Failures(QObject):
    def __init__(self, window: Host) -> None:
        super().__init__(window)
        self._window, self._relay = window, Relay(self)
        self._seen: dict[object, float] = {}
        self._box: QMessageBox | None = None

    def in_window(self, kind: object, error: BaseException, trace: TracebackType | None) -> None:
        self._caught(error.with_traceback(trace), "the window")

    def in_thread(self, failure: Any) -> None:
        if failure.exc_value and failure.exc_type is not SystemExit:
            self._caught(failure.exc_value, "a background thread")

    def _caught(self, error: BaseException, where: str) -> None:
        if isinstance(error, Cancelled):
            return
        session = self._window.session
        fault = faults.explained(error, session.project.folder / DATABASE_NAME) if session else None
        refusal = error if isinstance(error, Refusal) else fault
        key = str(refusal) if refusal else _origin(error)
        last = self._seen.get(key)
        self._seen[key] = time.monotonic()
        quiet_seconds = _AGAIN_SECONDS if refusal else QUIET_SECONDS
        if last is not None and time.monotonic() - last < quiet_seconds:
            if not refusal:
                self._relay.later(self._mention)
            return
        text, details = (str(refusal), "") if refusal else _logged(error, where)
        # Later, since a dialog must not open in the middle of painting.
        self._relay.later(lambda: self._show(text, details, refusal))

    def _mention(self) -> None:
        if (now := time.monotonic()) - self._seen.get("mention", -QUIET_SECONDS) > _AGAIN_SECONDS:
            self._seen["mention"] = now  # or this line's own painting could fail for ever
            self._window.say("The same error came again. Help > Open the log has the details.")

    def _show(self, text: str, details: str, refusal: Refusal | None) -> None:
        if self._box:
            self._box.setDetailedText("\n\n".join(filter(None, [self._box.detailedText(), details or text]))[:100_000])
            return
        parent = QApplication.activeModalWidget() or self._window
        self._box = box = message_box(parent, text, "triangle-alert", "warning")
        box.setDetailedText(details)
        box.setStandardButtons(QMessageBox.StandardButton.Ok)
        if isinstance(refusal, faults.Damaged):
            offer = box.addButton("Backups…", QMessageBox.ButtonRole.ActionRole)
            offer.clicked.connect(lambda: not_opened(self._window, refusal))
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.destroyed.connect(self._closed)
        box.open()

    def _closed(self) -> None:
        self._box = None


def _origin(error: BaseException) -> object:
    trace = error.__traceback__
    lines = []
    while trace:
        lines.append((trace.tb_frame.f_code.co_filename, trace.tb_lineno))
        trace = trace.tb_next
    return type(error), tuple(lines[-2:])


def _logged(error: BaseException, where: str) -> tuple[str, str]:
    from projects.safety import log

    path, details = log.log_failure(error, where), log.details(error)
    if sys.stderr:
        print(details, file=sys.stderr)
    kept = " The details are in the log: Help > Open the log." if path else ""
    return f"Something went wrong: {log.headline(error)}\n\nEvery edit shown as done is saved.{kept}", details


def open_log(window: QWidget) -> None:
    from labeler.window.kit.forms import ReportDialog
    from projects.safety.log import log_path

    if not (path := log_path()).is_file():
        tell(window, f"No error has been logged. If one comes, it goes to {path}.", problem=False)
        return
    dialog = ReportDialog(window, "Log", str(path), path.read_text("utf-8", "replace"), table=True)
    dialog.show()
    dialog.details.verticalScrollBar().setValue(dialog.details.verticalScrollBar().maximum())
