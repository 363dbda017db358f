"""Has a setup read the open document and the next few, one at a time, while the person labels."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from labeler.window.kit.jobs import LatestJob
from projects.project import Project
from schema.errors import Refusal

if TYPE_CHECKING:  # it loads every reader
    from evaluation.runs.ahead import ReadingAhead

READ_AHEAD = 3
"""Documents besides the open one."""


class ReadAhead(QObject):
    changed = Signal()
    """It was turned on or off, or has begun or finished a document."""
    stopped = Signal(str)
    """By an error or its limit, with a message for the person."""

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project
        self._jobs = LatestJob(self)
        self._wanted: Sequence[int] = ()
        self.reading: ReadingAhead | None = None
        """That which is on, or was last."""
        self.is_on = False
        self.problem = ""

    @property
    def is_reading(self) -> bool:
        return self._jobs.is_running

    def turn_on(self, reading: "ReadingAhead") -> None:
        self.reading, self.is_on, self.problem = reading, True, ""
        self._go_on()

    def turn_off(self) -> None:
        self._jobs.discard()
        self.is_on = False
        self.changed.emit()

    def want(self, document_ids: Sequence[int]) -> None:
        """Names the open document, and then those that are to do next."""
        self._wanted = document_ids[: 1 + READ_AHEAD]
        if self.is_on and not self._jobs.is_running:
            self._go_on()

    def _go_on(self) -> None:
        reading = self.reading
        document = reading.next_of(self._project.documents.many(self._wanted)) if reading and self.is_on else None
        if reading and document:
            job = self._jobs.start("Reading ahead", partial(reading.read, document))
            job.failed.connect(self._failed)
            job.ended.connect(self._go_on)
        self.changed.emit()

    def _failed(self, error: Exception) -> None:
        self.is_on, self.problem = False, str(error)
        self.stopped.emit(f"Reading ahead has stopped. {error}")
        if not isinstance(error, Refusal):
            raise error

    def close(self) -> None:
        self._jobs.close()
