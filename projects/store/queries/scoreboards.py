"""When each scoreboard's counts changed."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from projects.store.database import setting_keys
from projects.store.database.connections import Database
from schema.model import now


class LogEntry(NamedTuple):
    at: str
    run: str
    test_set: str
    counts: dict[str, int]


class ScoreboardLog:
    """One scoreboard's log. It is kept by run, so that a report on other runs changes nothing."""

    def __init__(self, database: Database, title: str, grader: str) -> None:
        self._database = database
        self._key = setting_keys.scoreboard(title, grader)

    def entries(self) -> list[LogEntry]:
        """Returns the log, the oldest first."""
        return [LogEntry(**each) for each in json.loads(self._database.setting(self._key) or "[]")]

    def news(self, test_set: str, counts: Mapping[str, dict[str, int]]) -> list[LogEntry]:
        """Returns an entry for each run whose counts are not those last logged."""
        last = {each.run: each.counts for each in self.entries()}
        at = now()
        return [LogEntry(at, run, test_set, its) for run, its in counts.items() if last.get(run) != its]

    def record(self, test_set: str, counts: Mapping[str, dict[str, int]]) -> None:
        if not self.news(test_set, counts):
            return
        with self._database.transaction():
            entries = [*self.entries(), *self.news(test_set, counts)]
            self._database.set_setting(self._key, json.dumps([each._asdict() for each in entries]))
