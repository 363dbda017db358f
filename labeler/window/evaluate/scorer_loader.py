"""Scores a small project at once, and a big one away from the window's thread."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from evaluation.scoring.loading import LiveScorer
from labeler.window.evaluate.arranging import scored_tables
from labeler.window.kit.jobs import AT_ONCE, Job, LatestJob
from labeler.window.session.session import Session
from projects.project import Project
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.runs import Run


def _scored(project: Project, name: str, repeat: int, monitor: Monitor) -> LiveScorer:
    scorer = LiveScorer(project, name, repeat, monitor, may_read=False)
    scored_tables(scorer.scores)  # counted here, away from the window's thread
    return scorer


class ScorerLoader(QObject):
    ready = Signal()
    """`take` now has a scorer to give."""
    busy = Signal(bool)
    progressed = Signal(int, int)
    rescored = Signal()
    """Outcomes that waited for their documents' words have been given."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._wanted: tuple[int, int] | None = None
        """The run and the repeat that are being scored, or are scored and not yet taken."""
        self._scoring = LatestJob(self)
        self._loaded: LiveScorer | None = None
        self._reading: Job | None = None

    def take(self, run: Run | None, repeat: int) -> LiveScorer | None:
        """Returns a scorer for the run, or None if there is no run or the scorer is still being made.

        While it makes a newer one, it returns the one that has fallen behind.
        """
        wanted = (run.id, repeat) if run else None
        if wanted != self._wanted:
            self._drop()
        if run is None:
            return None
        scorer = self._loaded
        if scorer:
            self._drop()
            if not scorer.is_far_behind(AT_ONCE):
                scorer.refresh()
                return scorer
        if self._wanted is None:
            project = self._session.project
            if self._session.is_small:
                return LiveScorer(project, run.name, repeat, may_read=False)
            self._wanted = wanted
            job = self._scoring.start("Scoring", partial(_scored, project, run.name, repeat))
            job.progressed.connect(lambda done, total: self.progressed.emit(done, total))
            job.succeeded.connect(self._succeeded)
            job.failed.connect(self._failed)
            self.busy.emit(True)
        return scorer

    def read_pages(self, scorer: LiveScorer) -> None:
        """Reads, in the background, the documents whose locale some outcome turns on."""
        unread = sorted(scorer.pages.unread)[:AT_ONCE]
        if self._reading or not unread:
            return

        def rescore(_: None) -> None:
            self._reading = None
            scorer.rescore(unread)
            self.rescored.emit()

        def ended() -> None:
            if self._reading is job:
                self._reading = None
                scorer.pages.unread.difference_update(unread)  # it was cancelled, so it must not start again by itself

        self._reading = job = self._session.start(
            "Reading the pages' words", partial(scorer.pages.read, unread), rescore
        )
        job.ended.connect(ended)

    def _drop(self) -> None:
        self._scoring.discard()
        if self._wanted:
            self.busy.emit(False)
        self._wanted = self._loaded = None

    def _succeeded(self, scorer: LiveScorer) -> None:
        self._loaded = scorer
        self.ready.emit()

    def _failed(self, error: Exception) -> None:
        self._drop()
        if not isinstance(error, Refusal):
            raise error
        self._session.refused.emit(str(error))
