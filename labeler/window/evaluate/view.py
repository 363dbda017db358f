"""What the Evaluate tab's views beside the matrix have in common."""

from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from evaluation.scoring.cases import Case
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.scores import Scores
from labeler.window.kit.jobs import JobsInTurn, LatestJob
from labeler.window.session.session import Session
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.fields import Schema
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
    "Test sets": "labeler.window.evaluate.views.versions_view:VersionsView",
}
"""`module:class` by the title of its tab. Each is made when first shown."""


class Source(NamedTuple):
    """Where a case's answer comes from."""

    run: Run
    schema: Schema
    document: DocumentScore
    rivals: tuple[Case, ...] = ()
    """The same field, cell or row as each other run read it."""


class View(QWidget):
    """A view of a run. It stands in the matrix's place, about 740 by 440 pixels, with the list of cases under it."""

    listed = Signal(str, object)  # not `list`, whose every item Qt would convert
    """A title and cases, failures first. The panel lists them and jumps to the first."""
    relisted = Signal(object)
    """The same cases after a change. The panel keeps the person's place."""
    busy = Signal(bool)
    progressed = Signal(int, int)
    keeps_focus = False
    """Whether it keeps the focus after listing, and the page doesn't get it, so that the arrows step through it."""
    takes_class = False
    """Whether it can show one class alone. It then gets only that class's scores."""
    height_share = 0.75
    """Its part of the height, until the person moves the divider. The list of cases has the rest."""
    class_name: str | None = None
    repeat = 1
    """The one that is chosen in the bar."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._job = LatestJob(self)
        self._aside: dict[str, JobsInTurn] = {}

    def show_run(self, run: Run, scores: Scores) -> None:
        """Shows the run. It is called while the view is visible, whenever the run, its answers or the labels change."""
        raise NotImplementedError

    def forget_cases(self) -> None:
        """Takes note that the panel has emptied its list, as another run is shown."""

    def leave(self) -> None:
        """Takes note that another view is shown. It is given the run again when it is next shown."""
        self.stop_work()

    @property
    def keeps_its_figures(self) -> bool:
        """Whether it can be left and come back to as it is."""
        return not self.is_working

    def choose_class(self, name: str | None) -> None:
        """Takes the class that the next `show_run` is of. The cases that were listed belong to another."""
        self.class_name = name

    @property
    def compared_runs(self) -> list[str]:
        """The runs that it sets side by side, if it is not about the chosen run alone."""
        return []

    def hand_over_run(self, chosen: str) -> str:
        """Returns the run that the next view should show, once this one is left."""
        return chosen

    def source_of(self, case: Case) -> Source | None:
        """Returns where one of its cases comes from, if that may be another run than the chosen one."""
        return None

    def show_document(self, document_id: int | None) -> None:
        """Follows the document whose page is shown."""

    def show_slot(self, slot: Slot) -> None:
        """Follows the field or cell of the case that the person has gone to."""

    @property
    def is_working(self) -> bool:
        return any(job.is_running for job in (self._job, *self._aside.values()))

    def work(self, work: Callable[[Monitor], object], then: Callable[[Any], object], *, at_once: bool = False) -> None:
        """Calls `work` in a thread, and `then` with its result. Earlier work that is still going is dropped."""
        if at_once:
            self._job.run(work, then, at_once=True)
        else:
            job = self._job.start(type(self).__name__, work)
            job.progressed.connect(self._say_how_far)
            job.succeeded.connect(then)
            job.failed.connect(self._failed)
            job.ended.connect(self._say_if_busy)
        self._say_if_busy()

    def work_aside(self, name: str, work: Callable[[Monitor], object], then: Callable[[Any], object]) -> None:
        """Does work that can't be stopped halfway: at once in a small project, or else after the last of that name."""
        if name not in self._aside:
            self._aside[name] = JobsInTurn(self)
            self._aside[name].ended.connect(self._say_if_busy)
        self._aside[name].run(work, then, at_once=self.session.is_small)
        self._say_if_busy()

    def stop_work(self) -> None:
        for job in (self._job, *self._aside.values()):
            job.discard()
        self._say_if_busy()

    def _say_if_busy(self) -> None:
        self.busy.emit(self.is_working)

    def _say_how_far(self, done: int, total: int) -> None:
        self.progressed.emit(done, total)

    def _failed(self, error: Exception) -> None:
        if not isinstance(error, Refusal):
            raise error
        self.session.refused.emit(str(error))
