"""One line on the chosen run: its state, and its time and cost a page."""

import time

from PySide6.QtCore import QDateTime, QLocale, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy

from evaluation.readers.learned import FOLDS, LearnedReader
from evaluation.runs.figures import Timing, significant
from evaluation.runs.run_summary import timing
from labeler.window.kit.jobs import LatestJob
from labeler.window.kit.widgets import Text
from labeler.window.look.theme import Tone, colour
from labeler.window.session.session import Session
from projects.formats.answers.storing import IMPORTED
from schema.runs import Run
from schema.wording import plural

_BETWEEN = "  ·  "
_REST_FACTOR = 10
"""While a run goes on, adding up its requests takes at most a tenth of the time."""


class RunFacts(Text):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName("State, time and cost of the run")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._project = session.project
        self._run: Run | None = None
        self._timing: Timing | None = None
        self._is_stale = False
        self.is_reading = False
        """The bar shows the run's progress, so being incomplete is no warning."""
        self._job = LatestJob(self)
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._add_up)

    def show_run(self, run: Run | None, *, has_read: bool = False) -> None:
        """Shows the run. `has_read` tells of requests that may have changed no count, such as one that failed again."""
        if run == self._run and not has_read:
            return
        if run is None or self._run is None or run.started != self._run.started:
            self._timing = None
        self._run = run
        self._is_stale = run is not None
        if has_read or self._timing is None or (run and run.state == "complete"):
            self._rest.stop()
        self._say()
        self._add_up()

    def _add_up(self) -> None:
        """Works out the run's time and cost in a thread, unless that is done, under way or resting."""
        run = self._run
        if run is None or not self._is_stale or self._job.is_running or self._rest.isActive():
            return
        self._is_stale = False
        started = time.monotonic()
        project = self._project
        job = self._job.start("Timing", lambda _: timing(project, run.name))
        job.succeeded.connect(lambda found: self._take(run, found))
        job.ended.connect(lambda: self._added_up(time.monotonic() - started))

    def _added_up(self, seconds: float) -> None:
        is_growing = self._timing is not None and self._run is not None and self._run.state != "complete"
        self._rest.start(int(seconds * 1000 * _REST_FACTOR) if is_growing else 0)

    def _take(self, run: Run, found: Timing) -> None:
        if self._run and self._run.started == run.started:
            self._timing = found
            self._say()

    def _say(self) -> None:
        run = self._run
        parts = ["Reading" if self.is_reading else _state(run), _origin(run)] if run else []
        if run and self._timing:
            parts += _figures(run, self._timing)
        self.say(_BETWEEN.join(parts), _tone(run) if run and not self.is_reading else "muted")
        self.explain_on_hover()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paints only the state in the tone, as the rest is no warning."""
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        state, between, rest = shown.partition(_BETWEEN)
        painter = QPainter(self)
        used = painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, state)
        painter.setPen(colour("muted"))
        painter.drawText(self.rect().adjusted(used.width(), 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, between + rest)


def _tone(run: Run) -> Tone:
    if run.state != "complete":
        return "warning"
    return "bad" if run.errors or run.later_errors else "muted"


def _state(run: Run) -> str:
    errors = f", {plural(run.errors, 'error')}" if run.errors else ""
    if run.later_errors:
        later = f"{run.later_errors:,} more" if run.errors else plural(run.later_errors, "error")
        errors += f", {later} in later {'repeats' if run.repeats > 1 else 'passes'}"
    if run.state == "complete":
        return f"{plural(run.finished, 'document')} read{errors}"
    rounds = len(run.rounds)
    finished = run.finished + run.planned * (rounds - 1) - run.later_unfinished
    read = f"{finished:,} of {run.planned * rounds:,} read"
    return f"⚠ Incomplete: {read}{errors}"


def _origin(run: Run) -> str:
    day = QLocale.c().toString(QDateTime.fromString(run.started, Qt.DateFormat.ISODate).toLocalTime(), "d MMM yyyy")
    return f"imported {day}" if run.setup.reader == IMPORTED else f"by {run.setup.reader}, {day}"


def _figures(run: Run, found: Timing) -> list[str]:
    if run.setup.reader == LearnedReader.name:
        return [f"scored in {FOLDS} folds: no document is read by a model that saw it", "not timed"]
    parts = []
    if found.median is not None:
        parts.append(f"{significant(found.median)} s a page (95% within {significant(found.p95)} s)")
    if found.cached:
        parts.append(f"{found.cached:,} from the cache, not timed")
    if found.cost_per_page is not None:
        unknown = f" ({found.unpriced:,} unknown)" if found.unpriced else ""
        return [*parts, f"{found.page_cost_text} a page{unknown}"]
    return [*parts, "cost unknown"] if found.currency else parts
