"""A run's answers beside the labels, as scoring needs them: bare values at once, and the rest when someone looks."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic_core import from_json

from projects.store.asked import Asked
from projects.store.classes import CLASS, IN_CLASS
from projects.store.database.connections import BLOCK, Database
from projects.store.database.covering import covered_in
from projects.store.labels import checks_needed
from schema.answers import Reading
from schema.fields import Schema
from schema.labels import Truth
from schema.values.unasked import ALL_ASKED, Unasked
from schema.values.verdicts import BareAnswer, BareLabel

_BLOCK = "documents.id BETWEEN :first AND :last"
_LISTED = "documents.id IN (SELECT value FROM json_each(:ids))"
# A document's labels come as the members of one JSON object, which stays text until someone looks. With every label
# and answer parsed into its model, scoring takes 4.6 times as long, and 3.5 times the memory.
_DOCUMENTS = f"""
SELECT documents.id, documents.name, documents.type, documents.locale, {CLASS},
       readings.given, readings.error, readings.body, readings.schema_id,
       iif(instr(readings.body, '"asked":['), json_extract(readings.body, '$.asked'), NULL),
       group_concat(json_quote(fields.name) || ':' || labels.body) FILTER (WHERE role != 'table'),
       group_concat(json_quote(fields.name) || ':' || (
           SELECT body FROM whole_labels WHERE document_id = documents.id AND field_id = fields.id
       )) FILTER (WHERE role = 'table'),
       json_group_array(fields.name) FILTER (WHERE role != 'table' AND NOT labels.checked),
       max(role = 'table' AND labels.checked), max(role = 'test')
FROM documents NOT INDEXED
LEFT JOIN readings ON run_id = :run AND repeat = :repeat AND sweep = 0 AND readings.document_id = documents.id
LEFT JOIN labels ON labels.document_id = documents.id
LEFT JOIN fields ON fields.id = field_id AND {IN_CLASS}
WHERE status != 'removed' AND {{which}} GROUP BY documents.id ORDER BY documents.id
"""

BareLabels = Mapping[str, BareLabel | None]
"""By the field's name. None for one that is unchecked."""
BareAnswers = Mapping[str, BareAnswer]
"""By the name that the reader wrote."""


class ChangeCursor(NamedTuple):
    event: int
    change: int


@dataclass(slots=True, eq=False)
class StoredInputs:
    """A document's labels and answers as the text that was read, so that they agree with its score after any edit."""

    fields_json: str
    tables_json: str
    reading_json: str | None
    checks_needed: int
    error: str | None
    has_checked_table: bool
    has_extra_fields: bool
    class_name: str | None
    unasked: Unasked = ALL_ASKED
    _truth: Truth | None = None
    _reading: Reading | None = None
    _reasons: dict[str, str] | None = None

    @property
    def truth(self) -> Truth:
        if self._truth is None:
            body = f'{{"fields":{self.fields_json},"tables":{self.tables_json}}}'
            self._truth = Truth.model_validate_json(body).as_counted(self.checks_needed)
        return self._truth

    @property
    def reasons(self) -> dict[str, str]:
        """Why each absent field is absent, without the time and the memory that `truth` takes."""
        if self._reasons is None:
            labels = from_json(self.fields_json) if '"reason"' in self.fields_json else {}
            self._reasons = {name: label["reason"] for name, label in labels.items() if label.get("reason")}
        return self._reasons

    @property
    def reading(self) -> Reading | None:
        """The reading, without its pages and reply."""
        if self._reading is None and self.reading_json is not None:
            self._reading = Reading.model_validate_json(self.reading_json)
        return self._reading


class AnsweredDocument(NamedTuple):
    id: int
    name: str
    type: str
    locale: str | None
    inputs: StoredInputs
    unchecked_json: str
    answers_json: str | None

    def bare_labels(self) -> BareLabels:
        labels = {
            name: (label.get("value"), label.get("printed"), label.get("two_ways", False), label.get("also", ()))
            for name, label in from_json(self.inputs.fields_json, cache_strings="keys").items()
        }
        return labels | dict.fromkeys(from_json(self.unchecked_json))

    def bare_answers(self) -> BareAnswers | None:
        """Returns None where the run has not read the document."""
        return from_json(self.answers_json, cache_strings="keys") if self.answers_json else None

    def fingerprint(self) -> str:
        """Returns a hash of its locale, its fields' labels and answers, and what it was not asked."""
        inputs = self.inputs
        facts = f"{inputs.fields_json}\n{self.answers_json}\n{inputs.error is None}{self.locale}"
        unasked = str(sorted(inputs.unasked.names))
        return hashlib.sha1((facts + unasked).encode(), usedforsecurity=False).hexdigest()


class Answered:
    """One repeat of one run."""

    def __init__(self, database: Database, run_id: int, repeat: int, schema: Schema) -> None:
        self._database, self.run_id, self._schema = database, run_id, schema
        self._round = {"run": run_id, "repeat": repeat}
        self._asked = Asked(database, run_id, repeat)

    def documents(self, ids: Sequence[int] | None = None) -> Iterator[AnsweredDocument]:
        """Yields all documents, or those of `ids` that are still there, in the order of adding."""
        needed = checks_needed(self._database)
        covered = covered_in(self._database)
        for key, name, type, locale, class_name, answers, error, reading, schema_id, asked, *labelled in self._rows(
            ids
        ):
            if key in covered:  # or its fields would be counted as unlabelled
                continue
            fields, tables, unchecked, has_checked_table, has_extra_fields = labelled
            inputs = StoredInputs(
                fields_json=_object(fields),
                tables_json=_object(tables),
                reading_json=reading,
                checks_needed=needed,
                error=error,
                has_checked_table=bool(has_checked_table),
                has_extra_fields=bool(has_extra_fields),
                class_name=class_name,
            )
            if reading is not None and error is None:
                inputs.unasked = self._unasked(key, schema_id, asked, inputs, reading)
            yield AnsweredDocument(key, name, type, locale, inputs, unchecked, answers)

    def _rows(self, ids: Sequence[int] | None) -> Iterator[Any]:
        if ids is None:
            yield from self._database.in_blocks(_DOCUMENTS.format(which=_BLOCK), self._round)
            return
        ids = sorted(set(ids))
        for start in range(0, len(ids), BLOCK):
            listed = json.dumps(ids[start : start + BLOCK])
            yield from self._database.execute(_DOCUMENTS.format(which=_LISTED), {**self._round, "ids": listed})

    def _unasked(
        self, document_id: int, schema_id: int | None, asked_json: str | None, inputs: StoredInputs, reading_json: str
    ) -> Unasked:
        later = self._asked.after(schema_id)
        if asked_json:
            later = later.with_rest_of(self._schema.of_class(inputs.class_name), from_json(asked_json))
        if '"test":' in inputs.fields_json:  # an extra field, or one that a field of the schema has adopted
            later = self._asked.with_extra_fields(document_id, later)
        return later.unanswered_in(Reading.model_validate_json(reading_json)) if later else ALL_ASKED

    def cursor(self) -> ChangeCursor:
        """Returns the end of the logs of changes, to give to `changed_since` later."""
        event = self._database.value("SELECT max(id) FROM history")
        change = self._database.value("SELECT max(id) FROM changes")
        return ChangeCursor(event or 0, change or 0)

    def changed_since(self, cursor: ChangeCursor) -> list[int]:
        """Returns the documents whose labels, answers, name or type have changed, and those added or removed."""
        query = (
            "SELECT document_id FROM history WHERE id > ?"
            " UNION ALL SELECT document_id FROM changes WHERE id > ? AND coalesce(run_id = ?, true)"
        )
        return sorted(set(self._database.column(query, [*cursor, self.run_id])))


def _object(members: str | None) -> str:
    return "{" + (members or "") + "}"
