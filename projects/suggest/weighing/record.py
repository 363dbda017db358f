"""How often each run has been wrong on this project's checks."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from projects.answer_locales import PageLocales, ScoredDocument
from projects.project import Project
from projects.store.changes import documents_changed_since, log_ends
from projects.suggest.weighing.hearing import Say, hear
from projects.suggest.weighing.marks import TOGETHER, Standing, Subject, Tally, tally
from schema.runs import Run

_MOST_DOCUMENTS = 200
"""The record is that on the newest of the checked documents that a run has read."""
_AT_FIRST: dict[Say, float] = {"value": 0.15, "none": 0.25, "omitted": 0.7, "row": 0.15}
"""A reader's miss rate before any check."""
_TOGETHER_AT_FIRST: dict[Say, float] = {"value": 0.03, "none": 0.06}
_CHECKS_AT_FIRST = 20
"""How many checks those rates count for."""
_CHECKS_ELSEWHERE = 4
"""How many checks of one field a reader's rate on all the others counts for."""
_LEAST_MISS_RATE = 0.005
_LEAST_FOR_A_NEW_COLUMN = 0.06
"""All readers may take a whole column otherwise than it is meant, so only its own checks make its cells sure."""


class MissRates(NamedTuple):
    counts: Tally

    def of(self, run: str, say: Say, subject: Subject) -> float:
        """Returns how often a run is wrong when it says this of a field or column."""
        wrong, right = self._counts(run, say, subject)
        all_wrong, all_right = self._counts(run, say, None)
        at_first = (_TOGETHER_AT_FIRST if run == TOGETHER else _AT_FIRST)[say]
        elsewhere = _drawn(all_wrong - wrong, all_right - right, at_first, _CHECKS_AT_FIRST)
        if subject[1]:
            elsewhere = max(elsewhere, _LEAST_FOR_A_NEW_COLUMN)
        return max(_drawn(wrong, right, elsewhere, _CHECKS_ELSEWHERE), _LEAST_MISS_RATE)

    def _counts(self, run: str, say: Say, subject: Subject | None) -> list[float]:
        return [self.counts.get(Standing(run, say, subject, right), 0) for right in (False, True)]


def _drawn(wrong: float, right: float, towards: float, checks: int) -> float:
    return (wrong + towards * checks) / (wrong + right + checks)


class TrackRecord:
    """Keeps some runs' record in step with a project's checks and answers."""

    def __init__(self, project: Project, runs: Sequence[Run]) -> None:
        self.runs = runs
        self._ends = log_ends(project.database)
        self._tallies: dict[int, Tally] = {}
        self.waiting: list[int] = []
        """The documents that are still to be counted. The last goes first."""

    def is_for(self, project: Project, runs: Sequence[Run]) -> bool:
        """Tells whether it can go on: the runs and the schema are the same, and no backup was restored."""
        ends = log_ends(project.database)
        has_grown = ends.event >= self._ends.event and ends.change >= self._ends.change
        same_runs = [(run.id, run.started) for run in runs] == [(run.id, run.started) for run in self.runs]
        return has_grown and same_runs and ends.schema == self._ends.schema

    def work(self, project: Project, seconds: float) -> None:
        """Forgets what has changed or is covered, and counts the documents that wait for about this long."""
        deadline = time.monotonic() + seconds
        since, self._ends = self._ends, log_ends(project.database)
        changed = set(documents_changed_since(project.database, since, or_answered=True))
        wanted = project.runs.checked_and_answered([run.id for run in self.runs], _MOST_DOCUMENTS)
        self._tallies = {key: self._tallies[key] for key in wanted if key in self._tallies and key not in changed}
        self.waiting = [key for key in reversed(wanted) if key not in self._tallies]
        while self.waiting and time.monotonic() < deadline:
            document_id = self.waiting.pop()
            self._tallies[document_id] = self._tally(project, document_id)

    def _tally(self, project: Project, document_id: int) -> Tally:
        document = project.documents.get(document_id)
        truth = project.labels.get(document_id, in_class=True)
        schema = truth.own_schema(project.schema)
        pages = PageLocales(project, may_read=False)
        scored = ScoredDocument(document_id, document.name, document.type, document.locale, pages)
        return tally(schema, scored, truth.only_checked(), list(hear(project, self.runs, document_id, schema)))

    def without(self, document_id: int) -> MissRates:
        """Returns the record on all other documents."""
        total: Tally = defaultdict(float)
        for other in self._tallies.keys() - {document_id}:
            for key, count in self._tallies[other].items():
                total[key] += count
        return MissRates(total)
