"""Work in a thread that must end before the person does anything else. The window goes on painting."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

from PySide6.QtWidgets import QProgressBar, QWidget

from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.jobs import Job
from projects.project import Project
from projects.system.progress import Monitor

Result = TypeVar("Result")
_UNNOTICED_SECONDS = 0.05
_ENDING_SECONDS = 10


class Waiting(Dialog):
    def __init__(self, parent: QWidget, title: str, work: Callable[[Monitor], object]) -> None:
        super().__init__(parent)
        self.setMinimumWidth(380)
        self.job = Job(title, work, self)
        bar = QProgressBar(maximum=0, textVisible=False)
        bar.setAccessibleName(title)
        bar.setFixedHeight(6)
        buttons = Buttons(self)
        buttons.cancel.setText("Cancel")
        buttons.cancel.setAutoDefault(False)
        self.lay_out(f"{title}…", "", bar, buttons)
        self.job.ended.connect(self.accept)

    def reject(self) -> None:
        self.heading.say("Stopping…")
        self.job.cancel()


def wait_for(
    parent: QWidget,
    title: str,
    work: Callable[[], Result],
    writes_to: Project | None = None,
    around: AbstractContextManager[object] | None = None,
) -> Result:
    """Gives the work's result, or raises what it raised. Cancel raises `Cancelled`, and takes back its writes."""
    outcome = Future[Result]()

    def unless_cancelled(monitor: Monitor) -> Result:
        transaction = writes_to.database.transaction() if writes_to else nullcontext()
        with around or nullcontext(), transaction:
            result = work()
            monitor.stop_if_cancelled()
        return result

    def run(monitor: Monitor) -> None:
        try:
            outcome.set_result(unless_cancelled(monitor))
        except Exception as error:
            outcome.set_exception(error)

    dialog = Waiting(parent, title, run)
    dialog.job.start()
    if not wait([outcome], _UNNOTICED_SECONDS).done:
        dialog.exec()
    dialog.job.wait(_ENDING_SECONDS)  # its thread still reports to the dialog
    dialog.deleteLater()
    return outcome.result()
