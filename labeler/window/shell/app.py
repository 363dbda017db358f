"""Starts the application."""

import os
import signal
import sys
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

import resources
from labeler.window.kit.jobs import Job
from labeler.window.shell import failures
from labeler.window.shell.collecting import collect_in_short_passes
from labeler.window.shell.main_window import MainWindow
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.normalise.dates import month_names

_SWITCH_SECONDS = 0.0002
"""One repaint calls into Python a hundred times, and each time waits this long for a busy thread."""
_SLOW_TO_IMPORT = (
    "evaluation.comparing",
    "evaluation.runs.running",
    "evaluation.testsets.against",
    "evaluation.reports.writing",
    "projects.review.audit.ranking",
)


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
    if window.fills_screen:
        window.showMaximized()
    else:
        window.show()
    if demo:
        window.open_demo(folder)
    elif folder:
        window.open_project(folder)
    QTimer.singleShot(1000, lambda: load_ahead(window))
    stay_responsive(app)
    return app.exec()


def load_ahead(window: MainWindow) -> None:
    """Loads in a thread what would each cost its first key or click up to a quarter of a second."""

    def load(_: Monitor) -> None:
        month_names()
        for module in _SLOW_TO_IMPORT:
            import_module(module)

    Job("Loading ahead", load, window).start()


def stay_responsive(app: QApplication) -> None:
    """Keeps busy threads and Python's collector from holding up a key."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    collect_in_short_passes(app)
