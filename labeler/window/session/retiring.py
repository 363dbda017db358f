"""Taking a view out of the window while its work may still be going on."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

from labeler.window.session.session import Session

_LOOK_MS = 200


def retire(view: QWidget, session: Session) -> None:
    """Takes a view out at once, and deletes it when no job or dialog could still return to it."""
    view.hide()
    view.blockSignals(True)
    view.setParent(None)
    timer = QTimer(session, interval=_LOOK_MS)

    def delete_if_idle() -> None:
        if not (session.jobs or QApplication.activeModalWidget()):
            timer.stop()
            timer.deleteLater()

    timer.timeout.connect(delete_if_idle)
    timer.destroyed.connect(lambda: view.deleteLater())  # also when the session ends first
    timer.start()
