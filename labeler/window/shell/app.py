"""Starts the application."""

import os
import signal
import sys
import threading
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

import resources
from labeler.window.shell import failures
from labeler.window.shell.collecting import collect_in_short_passes
from labeler.window.shell.main_window import MainWindow
from schema.errors import Refusal
from schema.normalise.dates import month_names

_SWITCH_SECONDS = 0.0002
"""One repaint calls into Python a hundred times, and each time waits this long for a busy thread."""


def launch(folder: Path | None = None, *, demo: bool = False) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise Refusal("There is no display to open the window on. `truthdesk --help` lists what works without one.")
    app = QApplication(["truthdesk"])
    app.setApplicationName("Truthdesk")
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(Path(resources.__file__).parent / "icons" / "truthdesk.svg")))
    window = MainWindow()
    failures.install(window)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # every edit is already on disk
    window.show()
    if demo:
        window.open_demo(folder)
    elif folder:
        window.open_project(folder)
    # A quarter of a second, which the first date with a month's name would otherwise cost a key.
    QTimer.singleShot(1000, threading.Thread(target=month_names, daemon=True).start)
    stay_responsive(app)
    return app.exec()


def stay_responsive(app: QApplication) -> None:
    """Keeps busy threads and Python's collector from holding up a key."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    collect_in_short_passes(app)
