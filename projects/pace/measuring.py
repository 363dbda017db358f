"""Documents an hour, the share of suggestions accepted and the time left, from a person's latest work."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from projects.pace.record import LATEST_DOCUMENTS, PaceRecord, Tally
from projects.project import Project
from projects.store.queries import pace as queries
from projects.store.queries.pace import WorkStep
from projects.store.schemas import SCHEMA_ACTIONS
from schema.labels import person

BREAK_SECONDS = 300
FEWEST_DOCUMENTS = 3
FEWEST_SECONDS = 30
FEWEST_SUGGESTIONS = 10

_IN_BULK = {"import", "merge", "recover", "generate", "split", "set class"}
_OF_REVIEW = {"second check", "reject", "blind check", "mend", "uphold", "accept answer"}
_NOT_LABELLING = _IN_BULK | SCHEMA_ACTIONS | _OF_REVIEW


class Pace(NamedTuple):
    documents: int
    """Those that the person finished in `seconds` of labelling."""
    seconds: float
    suggestions: Tally
    documents_left: int

    @property
    def per_hour(self) -> float | None:
        if self.documents < FEWEST_DOCUMENTS or self.seconds < FEWEST_SECONDS:
            return None
        return 3600 * self.documents / self.seconds

    @property
    def share_accepted(self) -> float | None:
        accepted, decided = self.suggestions
        return accepted / decided if decided >= FEWEST_SUGGESTIONS else None

    @property
    def hours_left(self) -> float | None:
        return self.documents_left / self.per_hour if self.per_hour and self.documents_left else None


def pace_of(project: Project, who: str) -> Pace | None:
    """Returns the person's pace, or None if they have turned it off."""
    record = PaceRecord(project, who)
    if not record.is_on:
        return None
    names = [name for name in queries.latest_names(project.database) if person(name) == person(who)]
    documents, seconds = finished_in(queries.latest_steps(project.database, names, record.since))
    return Pace(documents, seconds, record.tally(), queries.documents_to_label(project.database))


def finished_in(steps: Sequence[WorkStep]) -> tuple[int, float]:
    """Returns the latest finished documents and the seconds that they took, without breaks."""
    finished: set[int] = set()
    seconds = 0.0
    for earlier, step in reversed(list(pairwise(steps))):
        if not _is_labelling(step.action):
            continue
        gap = (datetime.fromisoformat(step.at) - datetime.fromisoformat(earlier.at)).total_seconds()
        if gap > BREAK_SECONDS:
            continue
        if step.completes and step.document_id not in finished:
            if len(finished) == LATEST_DOCUMENTS:
                break
            finished.add(step.document_id)
        if finished:  # the document in hand would only slow the figure until it is done
            seconds += gap
    return len(finished), seconds


def _is_labelling(action: str) -> bool:
    action = action.removeprefix("undo ").removeprefix("redo ")
    return action not in _NOT_LABELLING and not action.startswith("take ")  # another person's or a reader's value
