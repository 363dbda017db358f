"""What has changed in a project since some moment, by the tables that only grow."""

from typing import NamedTuple

from projects.store.database.connections import Database

_ENDS = """
SELECT (SELECT coalesce(max(id), 0) FROM history), (SELECT coalesce(max(id), 0) FROM changes),
       (SELECT coalesce(max(id), 0) FROM opinions), (SELECT coalesce(max(id), 0) FROM schemas)
"""
_CHANGED = """
SELECT document_id FROM history WHERE id > ?
UNION SELECT document_id FROM changes WHERE id > ? AND (run_id IS NULL OR ?)
"""


class LogEnds(NamedTuple):
    """The last id in each of those tables at one moment."""

    event: int
    change: int
    opinion: int
    schema: int


def log_ends(database: Database) -> LogEnds:
    return LogEnds(*database.execute(_ENDS).fetchone())


def documents_changed_since(database: Database, ends: LogEnds, *, or_answered: bool = False) -> list[int]:
    """Returns the documents that were added or removed, or whose labels, name, type or locale have changed."""
    return database.column(_CHANGED, [ends.event, ends.change, or_answered])
