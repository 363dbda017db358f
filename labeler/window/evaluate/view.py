"""What the Evaluate tab's views beside the matrix have in common."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from evaluation.scoring.scores import Scores
from labeler.window.kit.jobs import LatestJob
from labeler.window.session.session import Session
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.labels import Slot
from schema.runs import Run

VIEWS: dict[str, str] = {
    "Why": "labeler.window.evaluate.views.why_view:WhyView",
    "Compare": "labeler.window.evaluate.views.compare_view:CompareView",
    "Tables": "labeler.window.evaluate.views.tables_view:TablesView",
    "Confidence": "labeler.window.evaluate.views.confidence_view:ConfidenceView",
    "Boxes": "labeler.window.evaluate.views.boxes_view:BoxesView",
    "Text": "labeler.window.evaluate.views.text_view:TextView",
    "DocILE": "labeler.window.evaluate.views.docile_view:DocileView",
    "Versions": "labeler.window.evaluate.views.versions_view:VersionsView",
}
"""`module:class` by the title of its tab. Each is made when first shown."""


class View(QWidget):
    """A view of a run. It stands in the matrix's place, about 740 by 330 pixels, with the list of cases under it."""

    listed = Signal(str, object)  # not `list`, whose every item Qt would convert
    """A title and cases, failures first. The panel lists them and jumps to the first."""
    relisted = Signal(object)
    """The same cases after a change. The panel keeps the person's place."""
    busy = Signal(bool)
    keeps_focus = False
    """Whether it keeps the focus after listing, and the page doesn't get it, so that the arrows step through it."""
    takes_class = False
    """Whether it can show one class alone. It then gets only that class's scores."""
    class_name: str | None = None

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._job = LatestJob(self)

    def show_run(self, run: Run, scores: Scores) -> None:
        """Shows the run. It is called while the view is visible, whenever the run, its answers or the labels change."""
        raise NotImplementedError

    def choose_class(self, name: str | None) -> None:
        """Takes the class that the next `show_run` is of. The cases that were listed belong to another."""
        self.class_name = name

    def show_document(self, document_id: int | None) -> None:
        """Follows the document whose page is shown."""

    def show_slot(self, slot: Slot) -> None:
        """Follows the field or cell of the case that the person has gone to."""

    def work(self, work: Callable[[Monitor], object], then: Callable[[Any], object]) -> None:
        """Calls `work` in a thread, and `then` with its result. Earlier work that is still going is dropped."""
        job = self._job.start(type(self).__name__, work)
        job.succeeded.connect(then)
        job.failed.connect(self._failed)
        job.ended.connect(lambda: self.busy.emit(False))
        self.busy.emit(True)

    def _failed(self, error: Exception) -> None:
        if not isinstance(error, Refusal):
            raise error
        self.session.refused.emit(str(error))
