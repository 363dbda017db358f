"""What the document list needs at once, kept beside the labels that it follows from."""

import sqlite3

from projects.store.database import Database

# A quote inside a JSON string is escaped, and no cell is a list, so only a row's own member reads like this.
_IS_PARTIAL = """(role = 'table' AND instr(body, '"unlabelled":['))"""
_PROGRESS = f"""
UPDATE documents SET (checked, checked_once, total, status) = (
    SELECT checked, checked_once, total,
           CASE WHEN NOT labelled THEN 'unlabelled' WHEN checked = total THEN 'checked' ELSE 'started' END
    FROM (SELECT count(*) AS labelled, coalesce(sum(labels.checked AND NOT {_IS_PARTIAL}), 0) AS checked,
                 coalesce(sum(CASE WHEN {_IS_PARTIAL} THEN 0 WHEN labels.checked THEN 1 ELSE EXISTS (
                     SELECT 1 FROM json_each(body, '$.checks') WHERE coalesce(json_extract(value, '$.value'), 1)
                 ) END), 0) AS checked_once,
                 :fields + coalesce(sum(role != 'field'), 0) AS total
          FROM labels JOIN fields ON fields.id = field_id WHERE document_id = documents.id))
WHERE status != 'removed'
"""

_SEARCH_TEXT = """
INSERT OR REPLACE INTO search (rowid, text)
SELECT id, name
    || coalesce((SELECT char(10) || group_concat(tag, char(10)) FROM tags WHERE document_id = documents.id), '')
    || coalesce((SELECT char(10) || group_concat(part.atom, char(10)) FROM labels, json_tree(body) AS part
                 WHERE document_id = documents.id AND part.key IN ('value', 'printed')), '')
FROM documents WHERE true
"""


def refresh(database: Database | sqlite3.Connection, document_id: int | None = None) -> None:
    """Brings one document's progress and search text up to date, or every document's."""
    (fields,) = database.execute("SELECT count(*) FROM fields WHERE role = 'field'").fetchone()
    parameters = {"id": document_id, "fields": fields}
    for statement in (_PROGRESS, _SEARCH_TEXT):
        database.execute(statement if document_id is None else f"{statement} AND documents.id = :id", parameters)
