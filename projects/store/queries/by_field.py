"""One field's labels across all documents, a stretch of documents at a time."""

from typing import Literal, NamedTuple

from projects.store.classes import CLASS
from projects.store.database.connections import Database
from projects.store.database.covering import covered_in
from schema.labels import Label

Show = Literal["open", "checked", "all"]
Spot = tuple[int, str]
"""A document's id, and the row's id if the label is a table's cell, or the name of an extra field."""

_FIELD_ID = "(SELECT id FROM fields WHERE name = :name AND role != 'removed')"
_HAS_IT = f"""((SELECT scope FROM fields WHERE id = {_FIELD_ID}) IS NOT 'some'
    OR EXISTS (SELECT 1 FROM field_classes AS own WHERE own.field_id = {_FIELD_ID} AND own.class = {CLASS}))"""
_FIELDS = f"""
FROM documents LEFT JOIN labels ON document_id = documents.id AND field_id = {_FIELD_ID}
WHERE status != 'removed' AND {_HAS_IT}
"""
_CELLS = f"""
FROM documents CROSS JOIN table_rows ON document_id = documents.id AND field_id = {_FIELD_ID},
     json_each(body, '$.cells') AS cell
WHERE status != 'removed' AND cell.key = :column AND {_HAS_IT}
"""
# `Label.settled`. Stored JSON leaves out members at their defaults.
_SETTLED = """
EXISTS (SELECT 1 FROM json_each({0}, '$.checks') AS given WHERE coalesce(json_extract(given.value, '$.value'), 1))
AND (NOT coalesce(json_array_length({0}, '$.places'), 0)
     OR EXISTS (SELECT 1 FROM json_each({0}, '$.checks') AS given WHERE json_extract(given.value, '$.place')))
"""


class FieldOrColumn(NamedTuple):
    """A field, or a table's column."""

    name: str
    column: str = ""

    @property
    def title(self) -> str:
        return f"{self.name} · {self.column}" if self.column else self.name


def last_document_id(database: Database) -> int:
    return database.value("SELECT coalesce(max(id), 0) FROM documents")


def spots(database: Database, target: FieldOrColumn, show: Show, after: int, until: int) -> list[Spot]:
    """Returns the labels to show among the documents with `after < id <= until`, in order.

    A field that has no label yet is open.
    """
    source, label = _source(target)
    settled = _SETTLED.format(label)
    wanted = {"open": f"NOT ({settled})", "checked": settled, "all": "true"}[show]
    row = "json_extract(body, '$.id')" if target.column else "''"
    order = ", position" if target.column else ""
    found = database.execute(
        f"SELECT documents.id, {row} {source} AND documents.id > :after AND documents.id <= :until AND {wanted}"
        f" ORDER BY documents.id{order}",
        {**target._asdict(), "after": after, "until": until},
    )
    covered = covered_in(database)  # their fields would pass for open
    return [spot for spot in found if spot[0] not in covered]


def first_labels(database: Database, target: FieldOrColumn, limit: int) -> list[Label]:
    """Returns the first labels that have a value."""
    source, label = _source(target)
    query = f"SELECT {label} {source} AND json_extract({label}, '$.value') IS NOT NULL LIMIT :limit"
    return [
        Label.model_validate_json(body) for (body,) in database.execute(query, {**target._asdict(), "limit": limit})
    ]


def _source(target: FieldOrColumn) -> tuple[str, str]:
    """Returns the SQL for where the labels come from, and for one label's JSON."""
    return (_CELLS, "cell.value") if target.column else (_FIELDS, "body")


def has_extra_fields(database: Database) -> bool:
    return bool(
        database.value(
            "SELECT 1 FROM fields WHERE role = 'test' AND EXISTS (SELECT 1 FROM labels WHERE field_id = fields.id)"
        )
    )


def extra_field_spots(database: Database, show: Show, after: int, until: int) -> list[Spot]:
    """Returns the document's id and the name of each extra field to show, as `spots` does."""
    rows = database.execute(
        "SELECT documents.id, fields.name, body FROM documents"
        " CROSS JOIN labels ON document_id = documents.id CROSS JOIN fields ON fields.id = field_id"
        " WHERE documents.id > ? AND documents.id <= ? AND status != 'removed' AND role = 'test'"
        " ORDER BY documents.id, json_extract(body, '$.test.number')",
        [after, until],
    )
    return [
        (document_id, name)
        for document_id, name, body in rows
        if show == "all" or Label.model_validate_json(body).settled == (show == "checked")
    ]
