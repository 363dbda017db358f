"""The tests that were added to single documents, across all documents."""

from projects.store.database.connections import Database
from projects.store.queries.by_field import Show, Spot
from schema.labels import Label


def has_tests(database: Database) -> bool:
    return bool(
        database.value(
            "SELECT 1 FROM fields WHERE role = 'test' AND EXISTS (SELECT 1 FROM labels WHERE field_id = fields.id)"
        )
    )


def added_spots(database: Database, show: Show, after: int, until: int) -> list[Spot]:
    """Each a document's id and a test's name, among the documents with `after < id <= until`, in order."""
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
