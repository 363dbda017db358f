"""Classes in SQL: which fields and tables each has, and which one a document is of.

A document's class is looked up in its label each time, so it can't go stale, and a blind sample covers it too.
"""

import sqlite3

from projects.store.database.connections import Database

CLASS = """(
    SELECT class FROM fields AS naming INDEXED BY the_class_field
    CROSS JOIN labels AS said ON said.document_id = documents.id AND said.field_id = naming.id
    CROSS JOIN field_classes AS known ON known.field_id = naming.id AND class = json_extract(said.body, '$.value')
    WHERE naming.scope = 'class')"""
"""`Truth.class_name`, for a query over `documents`."""
IN_CLASS = f"""(fields.scope = 'all' OR EXISTS (
    SELECT 1 FROM field_classes AS own WHERE own.field_id = fields.id AND own.class = {CLASS}))"""
"""Whether a label is in `Truth.in_its_class`, for a query over `documents` and `fields`."""

SCHEMA = "(SELECT body FROM schemas ORDER BY id DESC LIMIT 1)"
_CLASS_FIELD = f"(SELECT json_extract({SCHEMA}, '$.class_field'))"
_FILL = f"""
INSERT OR IGNORE INTO field_classes (field_id, class)
SELECT fields.id, own.value
FROM (SELECT value AS body FROM json_each({SCHEMA}, '$.fields')
      UNION ALL SELECT value FROM json_each({SCHEMA}, '$.tables')) AS part
CROSS JOIN fields ON name = json_extract(part.body, '$.name') AND role != 'removed',
json_each(part.body, iif(name = {_CLASS_FIELD}, '$.choices', '$.classes')) AS own
"""
_SCOPES = f"""
UPDATE fields SET scope = CASE WHEN id NOT IN (SELECT field_id FROM field_classes) THEN 'all'
                               WHEN name = {_CLASS_FIELD} THEN 'class' ELSE 'some' END
"""


def follow_schema(database: Database | sqlite3.Connection) -> None:
    """Brings `field_classes` and the fields' scopes in line with the latest schema, unless that is damaged."""
    if database.execute(f"SELECT json_valid({SCHEMA})").fetchone()[0]:
        database.execute("DELETE FROM field_classes")
        database.execute(_FILL)
        database.execute(_SCOPES)


def document_counts(database: Database) -> dict[str | None, int]:
    """Counts the documents of each class that has any, and under None those without one."""
    counts: dict[str | None, int] = {}
    query = f"SELECT {CLASS}, count(*) FROM documents WHERE status != 'removed' AND id BETWEEN :first AND :last"
    for name, number in database.in_blocks(f"{query} GROUP BY 1"):
        counts[name] = counts.get(name, 0) + number
    return counts


def checked_classes(database: Database) -> dict[int, str]:
    """Returns the class of each document in which somebody has checked it, by id."""
    query = f"""
        SELECT documents.id, {CLASS} FROM documents
        CROSS JOIN labels ON document_id = documents.id AND field_id = (SELECT id FROM fields WHERE scope = 'class')
        WHERE status != 'removed' AND json_array_length(body, '$.checks') AND documents.id BETWEEN :first AND :last"""
    return {key: name for key, name in database.in_blocks(query) if name}
