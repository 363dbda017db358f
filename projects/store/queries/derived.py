"""What the store keeps that follows from the rest: comparing it with its source, and working it out again."""

from collections.abc import Collection

from projects.store import summaries
from projects.store.database.connections import Database
from projects.store.labels import Labels
from projects.system.progress import Monitor
from schema.labels import counts

_TALLIES = {
    "totals": "SELECT status, count(*), sum(page_count) FROM documents GROUP BY status",
    "tallies": """
        SELECT '', status, type, id / 1024, count(*) FROM documents GROUP BY 2, 3, 4 UNION ALL
        SELECT tag, status, type, id / 1024, count(*) FROM tags JOIN documents ON id = document_id
        WHERE tag != '' GROUP BY 1, 2, 3, 4""",
    "run_sizes": "SELECT run_id, count(*) FROM readings WHERE repeat = 1 AND sweep = 0 GROUP BY run_id",
}
# One trigram shows that the document is in the index, at a fraction of the time that its whole name would take.
_INDEXED = f"""
SELECT length(:name) < 3 OR EXISTS (
    SELECT 1 FROM main.search WHERE rowid = :id << {summaries.ROW_BITS}
    AND text MATCH '"' || replace(substr(:name, -3), '"', '""') || '"')
"""


def wrong_tallies(database: Database) -> list[str]:
    """Returns the tables of counts that differ from what they count."""
    return [
        table
        for table, source in _TALLIES.items()
        if set(database.execute(source)) != set(database.execute(f"SELECT * FROM {table} WHERE documents != 0"))
    ]


def wrong_summaries(database: Database, skipped: Collection[int], monitor: Monitor) -> tuple[list[int], list[int]]:
    """Returns the documents whose progress is wrong, and those whose search text is.

    Call it on a copy of the database.
    """
    # Temporary tables hide those of the same name, so the store's own statements fill them, and take no lock.
    database.execute("CREATE TEMP TABLE documents AS SELECT * FROM main.documents WHERE status != 'removed'")
    database.execute("CREATE UNIQUE INDEX temp.documents_by_id ON documents (id)")
    database.execute("CREATE TEMP TABLE search (text)")
    try:
        documents = database.execute("SELECT id, name FROM temp.documents").fetchall()
        unindexed = []
        for done, (key, name) in enumerate(documents):
            monitor.report(done, len(documents), "Checking progress and search")
            if key not in skipped:
                summaries.refresh(database, key)
                summaries.index_all_rows(database, key)
            if not database.execute(_INDEXED, {"id": key, "name": name}).fetchone()[0]:
                unindexed.append(key)
        progress = database.column("SELECT id FROM (SELECT * FROM temp.documents EXCEPT SELECT * FROM main.documents)")
        search = database.column(
            f"SELECT rowid >> {summaries.ROW_BITS} FROM temp.search AS due"
            " WHERE text IS NOT (SELECT text FROM main.search WHERE rowid = due.rowid)"
        )
        return progress, sorted({*search, *unindexed})
    finally:
        database.execute("DROP TABLE IF EXISTS temp.documents")
        database.execute("DROP TABLE IF EXISTS temp.search")


def rebuild_indexes(database: Database) -> None:
    database.execute("REINDEX")


def rebuild_search_index(database: Database) -> None:
    database.execute("INSERT INTO search (search) VALUES ('rebuild')")


def rebuild_tallies(database: Database) -> None:
    for table, source in _TALLIES.items():
        database.execute(f"DELETE FROM {table}")
        database.execute(f"INSERT INTO {table} {source}")


def rebuild_document(database: Database, labels: Labels, document_id: int) -> None:
    """Works out again which of a document's labels count, its progress and its search texts."""
    for name, entry in labels.get(document_id).entries.items():
        database.execute(
            "UPDATE labels SET checked = ? WHERE document_id = ? AND field_id IN"
            " (SELECT id FROM fields WHERE name = ? AND role != 'removed')",
            [counts(entry, labels.checks_needed), document_id, name],
        )
    summaries.refresh(database, document_id)
    summaries.index_all_rows(database, document_id)
    database.execute("INSERT INTO changes (document_id) VALUES (?)", [document_id])  # for open scores
