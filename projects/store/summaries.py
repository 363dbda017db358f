"""What the document list needs at once, kept beside the labels that it follows from."""

import json
import sqlite3
from collections.abc import Sequence

from projects.store.classes import CLASS, IN_CLASS, SCHEMA, follow_schema
from projects.store.database.connections import Database

ROW_BITS = 32
"""Part of the format: a document's text has the rowid `id << ROW_BITS` in `search`, and its rows' texts follow."""

_IS_PARTIAL = """(role = 'table' AND EXISTS (
    SELECT 1 FROM table_rows INDEXED BY table_rows_partial
    WHERE document_id = labels.document_id AND field_id = labels.field_id AND instr(body, '"unlabelled":[')))"""
_OWN_PARTS = f"FROM field_classes JOIN fields ON fields.id = field_id WHERE class = {CLASS} AND scope = 'some'"
_AWAITED_TABLES = f"""(
    SELECT count(*) FROM json_each(:needed) AS needed CROSS JOIN fields ON fields.id = needed.value WHERE {IN_CLASS}
    AND NOT EXISTS (SELECT 1 FROM labels AS own WHERE own.document_id = documents.id AND own.field_id = fields.id))"""
_NEEDED_TABLES = f"""
SELECT json_group_array(fields.id) FROM json_each(iif(json_valid({SCHEMA}), {SCHEMA}, '{{}}'), '$.tables') AS part
CROSS JOIN fields ON name = json_extract(part.value, '$.name') AND role = 'table'
WHERE json_extract(part.value, '$.needs_label')
"""
_IS_SKIPPED = """EXISTS (
    SELECT 1 FROM notes AS skip WHERE skip.document_id = documents.id AND skip.kind = 'skip'
    AND NOT EXISTS (SELECT 1 FROM notes WHERE thread = skip.uid AND kind = 'resume'))"""
# A class alone doesn't begin a document, unless there is nothing else to label in it.
_PROGRESS = f"""
UPDATE documents SET (checked, checked_once, total, status) = (
    SELECT checked * is_begun, checked_once * is_begun, total,
           CASE WHEN is_begun AND checked = total THEN 'checked' WHEN {_IS_SKIPPED} THEN 'skipped'
                WHEN is_begun THEN 'started' ELSE 'unlabelled' END
    FROM (SELECT coalesce(max(scope != 'class' OR NOT (:shared OR EXISTS (SELECT 1 {_OWN_PARTS}))), 0) AS is_begun,
                 coalesce(sum(labels.checked AND NOT {_IS_PARTIAL}), 0) AS checked,
                 coalesce(sum(CASE WHEN {_IS_PARTIAL} THEN 0 WHEN labels.checked THEN 1 ELSE EXISTS (
                     SELECT 1 FROM json_each(body, '$.checks') WHERE coalesce(json_extract(value, '$.value'), 1)
                 ) END), 0) AS checked_once,
                 :fields + (SELECT count(*) {_OWN_PARTS} AND role = 'field')
                     + coalesce(sum(role != 'field'), 0) + {_AWAITED_TABLES} AS total
          FROM labels JOIN fields ON fields.id = field_id WHERE document_id = documents.id AND {IN_CLASS}))
WHERE status != 'removed'
"""
_COMMON_PARTS = """
SELECT count(*) FILTER (WHERE role = 'field' AND scope != 'some'),
       count(*) FILTER (WHERE role IN ('field', 'table') AND scope = 'all')
FROM fields
"""

_DOCUMENT_TEXTS = f"""
SELECT id << {ROW_BITS} AS key, name
    || coalesce((SELECT char(10) || group_concat(tag, char(10)) FROM tags WHERE document_id = documents.id), '')
    || coalesce((SELECT char(10) || group_concat(part.atom, char(10)) FROM labels, json_tree(body) AS part
                 WHERE document_id = documents.id AND part.key IN ('value', 'printed')), '') AS due
FROM documents WHERE true
"""
_ROW_TEXTS = """
SELECT id AS key, coalesce((SELECT group_concat(part.atom, char(10)) FROM json_tree(body) AS part
                            WHERE part.key IN ('value', 'printed') AND part.type = 'text'), '') AS due
FROM table_rows WHERE id IN (SELECT value FROM json_each(:ids))
"""
_INDEX = """
INSERT OR REPLACE INTO search (rowid, text)
SELECT key, due FROM ({}) WHERE due IS NOT (SELECT text FROM search WHERE rowid = key)
"""


def refresh(database: Database | sqlite3.Connection, document_id: int | None = None) -> None:
    """Brings one document's progress and search text up to date, or every document's. Rows have their own texts."""
    if document_id is None:
        follow_schema(database)
        _count_progress(database, None)
        database.execute(_INDEX.format(_DOCUMENT_TEXTS))
    else:
        _count_progress(database, document_id)
        _index_documents(database, [document_id])


def follow_edit(database: Database, document_id: int) -> None:
    """Does what `refresh` does, but leaves the search text to the transaction's end.

    The index writes and merges a segment for each statement, so indexing each save would add a tenth to an import.
    """
    _count_progress(database, document_id)
    database.before_commit(_index_documents, [document_id])


def _count_progress(database: Database | sqlite3.Connection, document_id: int | None) -> None:
    fields, shared = database.execute(_COMMON_PARTS).fetchone()
    (needed,) = database.execute(_NEEDED_TABLES).fetchone()
    which = "" if document_id is None else " AND documents.id = :id"
    database.execute(_PROGRESS + which, {"id": document_id, "fields": fields, "shared": shared, "needed": needed})


def _index_documents(database: Database | sqlite3.Connection, ids: Sequence[int]) -> None:
    texts = f"{_DOCUMENT_TEXTS} AND documents.id IN (SELECT value FROM json_each(:ids))"
    database.execute(_INDEX.format(texts), {"ids": json.dumps(ids)})


def index_rows(database: Database | sqlite3.Connection, ids: Sequence[int]) -> None:
    """Brings the search texts of these of `table_rows` up to date."""
    database.execute(_INDEX.format(_ROW_TEXTS), {"ids": json.dumps(ids)})


def index_all_rows(database: Database, document_id: int) -> None:
    index_rows(database, database.column("SELECT id FROM table_rows WHERE document_id = ?", [document_id]))
