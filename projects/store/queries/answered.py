"""A run's answers beside the labels, as the JSON that is stored."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic_core import from_json

from projects.store.asked import Asked
from projects.store.classes import CLASS, IN_CLASS
from projects.store.database.connections import BLOCK, Database
from projects.store.database.covering import covered_in
from schema.answers import Reading
from schema.fields import Schema
from schema.values.unasked import ALL_ASKED, Unasked

_BLOCK = "documents.id BETWEEN :first AND :last"
_LISTED = "documents.id IN (SELECT value FROM json_each(:ids))"
_DOCUMENTS = f"""
SELECT documents.id, documents.name, documents.type, documents.locale, {CLASS}, readings.error, readings.body,
       group_concat(json_quote(fields.name) || ':' || labels.body) FILTER (WHERE role != 'table'),
       group_concat(json_quote(fields.name) || ':' || (
           SELECT body FROM whole_labels WHERE document_id = documents.id AND field_id = fields.id
       )) FILTER (WHERE role = 'table'),
       json_group_array(fields.name) FILTER (WHERE NOT labels.checked),
       json_group_object(fields.name, json_extract(labels.body, '$.reason'))
           FILTER (WHERE role != 'table' AND instr(labels.body, '"reason":"')),
       max(role = 'table' AND labels.checked), max(role = 'test'),
       readings.schema_id, iif(instr(readings.body, '"asked":['), json_extract(readings.body, '$.asked'), NULL)
FROM documents NOT INDEXED
LEFT JOIN readings ON run_id = :run AND repeat = :repeat AND sweep = 0 AND readings.document_id = documents.id
LEFT JOIN labels ON labels.document_id = documents.id
LEFT JOIN fields ON fields.id = field_id AND {IN_CLASS}
WHERE status != 'removed' AND {{which}} GROUP BY documents.id ORDER BY documents.id
"""


class ChangeCursor(NamedTuple):
    event: int
    change: int


class AnsweredDocument(NamedTuple):
    id: int
    name: str
    type: str
    locale: str | None
    class_name: str | None
    error: str | None
    reading_json: str | None
    fields_json: str | None
    """The members of an object, without its braces. So is the next."""
    tables_json: str | None
    unchecked_json: str
    reasons_json: str
    has_checked_table: bool | None
    has_extra_fields: bool | None
    unasked: Unasked = ALL_ASKED

    @property
    def reasons(self) -> Mapping[str, str]:
        """Why each absent field is absent."""
        return _shared_reasons(self.reasons_json)

    @property
    def truth_json(self) -> str:
        return f'{{"fields":{{{self.fields_json or ""}}},"tables":{{{self.tables_json or ""}}}}}'

    @property
    def unchecked(self) -> list[str]:
        """The fields and tables whose labels don't count."""
        return from_json(self.unchecked_json)

    def fingerprint(self) -> str:
        """Returns a hash of its locale, its labels and answers, and what it was not asked."""
        unasked = sorted(self.unasked.names), sorted(self.unasked.columns)
        facts = f"{self.truth_json}{self.unchecked_json}{self.reading_json}\n{self.locale}{unasked}"
        return hashlib.sha1(facts.encode(), usedforsecurity=False).hexdigest()


class Answered:
    """One repeat of one run."""

    def __init__(self, database: Database, run_id: int, repeat: int, schema: Schema) -> None:
        self._database, self.run_id, self._schema = database, run_id, schema
        self._round = {"run": run_id, "repeat": repeat}
        self._asked = Asked(database, run_id, repeat)

    def documents(self, ids: Sequence[int] | None = None) -> Iterator[AnsweredDocument]:
        """Yields all documents, or those of `ids` that are still there, in the order of adding."""
        covered = covered_in(self._database)
        for *members, schema_id, asked in self._rows(ids):
            document = AnsweredDocument(*members)
            if document.id in covered:  # or its fields would be counted as unlabelled
                continue
            unasked = self._unasked(document, schema_id, asked)
            yield document._replace(unasked=unasked) if unasked else document

    def reading(self, document_id: int) -> Reading | None:
        """Returns a document's reading, without its pages and reply."""
        query = "SELECT body FROM readings WHERE run_id = :run AND repeat = :repeat AND sweep = 0 AND document_id = :id"
        row = self._database.execute(query, {**self._round, "id": document_id}).fetchone()
        return Reading.model_validate_json(row[0]) if row and row[0] else None

    def _rows(self, ids: Sequence[int] | None) -> Iterator[Any]:
        if ids is None:
            yield from self._database.in_blocks(_DOCUMENTS.format(which=_BLOCK), self._round)
            return
        ids = sorted(set(ids))
        for start in range(0, len(ids), BLOCK):
            listed = json.dumps(ids[start : start + BLOCK])
            yield from self._database.execute(_DOCUMENTS.format(which=_LISTED), {**self._round, "ids": listed})

    def _unasked(self, document: AnsweredDocument, schema_id: int | None, asked_json: str | None) -> Unasked:
        if document.reading_json is None or document.error is not None:
            return ALL_ASKED
        later = self._asked.after(schema_id)
        if asked_json:
            later = later.with_rest_of(self._schema.of_class(document.class_name), from_json(asked_json))
        if '"test":' in (document.fields_json or ""):  # an extra field, or one that a field of the schema has adopted
            later = self._asked.with_extra_fields(document.id, later)
        return later.unanswered_in(Reading.model_validate_json(document.reading_json)) if later else ALL_ASKED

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


@lru_cache(1000)
def _shared_reasons(text: str) -> Mapping[str, str]:
    return from_json(text)
