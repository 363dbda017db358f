"""What models have said of a run's readings, kept so that nothing is paid for twice, and the judge's rubric."""

import json
from collections.abc import Mapping
from typing import Any

from projects.store.database import setting_keys
from projects.store.database.connections import Database
from projects.system.api_keys import refuse_keys
from schema.errors import Refusal

LONGEST_RUBRIC = 20_000


class Grades:
    """Models' answers, by run, grader and question.

    A question is a hash of all that its answer rests on, so a changed label, text or rubric finds no answer.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, run_id: int, grader: str) -> dict[str, dict[str, Any]]:
        """Returns one grader's answers on a run, by question."""
        query = "SELECT question, body FROM grades WHERE run_id = ? AND grader = ?"
        return {question: json.loads(body) for question, body in self._database.execute(query, [run_id, grader])}

    def store(self, run_id: int, grader: str, answers: Mapping[str, Mapping[str, Any]]) -> None:
        with self._database.transaction():
            if not self._database.value("SELECT 1 FROM runs WHERE id = ?", [run_id]):
                raise Refusal("The run was deleted while it was being graded.")
            for question, body in answers.items():
                self._database.execute(
                    "INSERT OR REPLACE INTO grades VALUES (?, ?, ?, ?)", [run_id, grader, question, json.dumps(body)]
                )

    @property
    def rubric(self) -> str | None:
        return self._database.setting(setting_keys.RUBRIC)

    def save_rubric(self, text: str) -> None:
        if not text.strip():
            raise Refusal("A rubric needs some text.")
        if len(text) > LONGEST_RUBRIC:
            raise Refusal(f"A rubric has at most {LONGEST_RUBRIC:,} characters. Shorten it.")
        refuse_keys(text, "The rubric")
        self._database.set_setting(setting_keys.RUBRIC, text.strip())
