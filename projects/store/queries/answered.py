"""A run's answers beside the labels, as scoring needs them: bare values at once, and the rest when someone looks."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pydantic_core import from_json

from projects.store.asked import Asked
from projects.store.database.connections import BLOCK, Database
from projects.store.database.covering import covered_in
from projects.store.labels import checks_needed
from schema.answers import Reading
from schema.labels import Truth
from schema.values.unasked import ALL_ASKED, Unasked

_VALUES = """
group_concat(json_quote(fields.name) || ':'
             || CASE WHEN labels.checked THEN json_extract(labels.body, '$.value', '$.printed', '$.two_ways')
                ELSE '[]' END)
    FILTER (WHERE role != 'table')
"""
_BLOCK = "documents.id BETWEEN :first AND :last"
_DOCUMENTS = """
SELECT documents.id, documents.name, documents.type, documents.locale,
       readings.given, readings.error, readings.body, readings.schema_id, {values},
       group_concat(json_quote(fields.name) || ':' || labels.body) FILTER (WHERE role != 'table'),
       group_concat(json_quote(fields.name) || ':' || (
           SELECT body FROM whole_labels WHERE document_id = documents.id AND field_id = fields.id
       )) FILTER (WHERE role = 'table'),
       max(role = 'table' AND labels.checked), max(role = 'test')
FROM documents NOT INDEXED
LEFT JOIN readings ON run_id = :run AND repeat = :repeat AND sweep = 0 AND readings.document_id = documents.id
LEFT JOIN labels ON labels.document_id = documents.id
LEFT JOIN fields ON fields.id = field_id
WHERE status != 'removed' AND {which} GROUP BY documents.id ORDER BY documents.id
"""


class ChangeCursor(NamedTuple):
    event: int
    change: int


class StoredSides:
    """Keeps the text that it was read as, so it agrees with its scores whatever has been saved since."""

    __slots__ = (
        "_answers",
        "_fields",
        "_needed",
        "_reading",
        "_reasons",
        "_tables",
        "_truth",
        "has_checked_table",
        "unasked",
    )

    def __init__(
        self, fields: str | None, tables: str | None, answers: str | None, has_checked_table: bool, needed: int
    ) -> None:
        self._fields, self._tables, self._answers, self.has_checked_table = fields, tables, answers, has_checked_table
        self._needed = needed
        self.unasked = ALL_ASKED
        self._truth: Truth | None = None
        self._reading: Reading | None = None
        self._reasons: dict[str, str] | None = None

    @property
    def truth(self) -> Truth:
        if self._truth is None:
            body = '{"fields":{' + (self._fields or "") + '},"tables":{' + (self._tables or "") + "}}"
            self._truth = Truth.model_validate_json(body).as_counted(self._needed)
        return self._truth

    @property
    def reasons(self) -> dict[str, str]:
        """Without the time and the memory that `truth` takes."""
        if self._reasons is None:
            labels = from_json(f"{{{self._fields}}}") if '"reason"' in (self._fields or "") else {}
            self._reasons = {name: label["reason"] for name, label in labels.items() if label.get("reason")}
        return self._reasons

    @property
    def reading(self) -> Reading | None:
        """Without its pages and reply."""
        if self._reading is None and self._answers is not None:
            self._reading = Reading.model_validate_json(self._answers)
        return self._reading


class AnsweredDocument(NamedTuple):
    id: int
    name: str
    type: str
    locale: str | None
    error: str | None
    has_tests: bool
    sides: StoredSides
    fingerprint: str
    """Changes with its locale, and its fields' labels and answers, and what it was not asked."""
    true_json: str | None
    given_json: str | None

    @property
    def true(self) -> dict[str, list[Any]]:
        """[value, printed, two_ways], or empty for an unchecked label."""
        return from_json(f"{{{self.true_json}}}", cache_strings="keys") if self.true_json else {}

    @property
    def given(self) -> dict[str, list[Any]] | None:
        """[value, number]. None where the run has not read the document."""
        return from_json(self.given_json, cache_strings="keys") if self.given_json else None


class Answered:
    """One repeat of one run."""

    def __init__(self, database: Database, run_id: int, repeat: int) -> None:
        self._database, self.run_id = database, run_id
        self._round = {"run": run_id, "repeat": repeat}
        self._asked = Asked(database, run_id, repeat)

    def _rows_of(self, query: str, ids: Sequence[int]) -> Iterator[Any]:
        for start in range(0, len(ids), BLOCK):
            yield from self._database.execute(query, {**self._round, "ids": json.dumps(ids[start : start + BLOCK])})

    def documents(self, ids: Sequence[int] | None = None, *, values: bool = True) -> Iterator[AnsweredDocument]:
        """All, or those of `ids` that are still there, in the order of adding. Without `values`, `true` is empty."""
        which = _BLOCK if ids is None else "documents.id IN (SELECT value FROM json_each(:ids))"
        query = _DOCUMENTS.format(which=which, values=_VALUES if values else "NULL")
        needed = checks_needed(self._database)
        rows = self._database.in_blocks(query, self._round) if ids is None else self._rows_of(query, sorted(set(ids)))
        covered = covered_in(self._database)
        for key, name, type, locale, given, error, answers, schema_id, *labelled in rows:
            if key in covered:  # or its fields would be counted as unlabelled
                continue
            true, fields, tables, has_checked_table, has_tests = labelled
            sides = StoredSides(fields, tables, answers, bool(has_checked_table), needed)
            if answers is not None and error is None:
                sides.unasked = self._unasked(key, schema_id, '"test":' in (fields or ""), answers)
            facts = f"{fields}\n{given}\n{error is None}{locale}{sorted(sides.unasked.names)}"
            fingerprint = hashlib.sha1(facts.encode(), usedforsecurity=False).hexdigest()
            yield AnsweredDocument(key, name, type, locale, error, bool(has_tests), sides, fingerprint, true, given)

    def _unasked(self, document_id: int, schema_id: int | None, has_tests: bool, answers: str) -> Unasked:
        later = self._asked.after(schema_id)
        if has_tests:
            later = self._asked.with_tests(document_id, later)
        return later.unanswered_in(Reading.model_validate_json(answers)) if later else ALL_ASKED

    def mark(self) -> ChangeCursor:
        """To give to `changed_since` later."""
        return ChangeCursor(
            *(self._database.value(f"SELECT max(id) FROM {log}") or 0 for log in ("history", "changes"))
        )

    def changed_since(self, mark: ChangeCursor) -> list[int]:
        """The documents whose labels, answers, name or type have changed, and those added or removed."""
        return sorted(
            set(
                self._database.column(
                    "SELECT document_id FROM history WHERE id > ?"
                    " UNION ALL SELECT document_id FROM changes WHERE id > ? AND coalesce(run_id = ?, true)",
                    [*mark, self.run_id],
                )
            )
        )
