"""Starts the application."""

import os
import signal
import sys
import threading
import traceback
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from labeler.window.main_window import MainWindow
from labeler.window.widgets import tell
from schema.errors import Refusal


def launch(folder: Path | None = None, *, demo: bool = False) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise Refusal("There is no display to open the window on. `truthdesk --help` lists what works without one.")
    app = QApplication(["truthdesk"])
    app.setApplicationName("Truthdesk")
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(files("resources") / "icons" / "truthdesk.svg")))
    window = MainWindow()
    sys.excepthook = lambda kind, error, trace: _show_failure(window, error, trace)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # every edit is already on disk
    window.show()
    if demo:
        window.open_demo(folder)
    elif folder:
        window.open_project(folder)
    # The first edit needs it, and the first page doesn't.
    QTimer.singleShot(300, threading.Thread(target=import_module, args=("sqlite_utils",), daemon=True).start)
    return app.exec()


def _show_failure(window: MainWindow, error: BaseException, trace: TracebackType | None) -> None:
    if isinstance(error, Refusal):
        tell(window, str(error))
        return
    details = "".join(traceback.format_exception(type(error), error, trace))
    print(details, file=sys.stderr)
    tell(window, f"Something went wrong: {error}\n\nEvery edit shown as done is saved.", details)
