"""Scores any repeat of a run as the first is scored: kept in step, one changed document at a time."""

import copy

from evaluation.scoring import RunScorer
from projects.project import Project
from projects.store.runs import Runs
from schema.answers import Reading
from schema.runs import FIRST, Round


class RepeatScorer(RunScorer):
    def __init__(self, project: Project, run_name: str, repeat: int) -> None:
        self.repeat = repeat
        view = copy.copy(project)
        view.runs = _OneRepeat(project, repeat)
        super().__init__(view, run_name)


class _OneRepeat(Runs):
    def __init__(self, project: Project, repeat: int) -> None:
        super().__init__(project.database)
        self._repeat = repeat

    def unfinished(self, run_id: int, round: Round = FIRST) -> list[int]:
        return super().unfinished(run_id, Round(self._repeat))

    def reading(self, run_id: int, document_id: int, repeat: int = 1) -> Reading | None:
        return super().reading(run_id, document_id, self._repeat)

    def readings(self, run_id: int, repeat: int = 1) -> dict[int, Reading]:
        return super().readings(run_id, self._repeat)
