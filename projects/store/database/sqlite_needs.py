"""What the store needs of the SQLite that Python has."""

import sqlite3
from contextlib import closing
from functools import cache

from schema.errors import Refusal

OLDEST = (3, 35)
"""For RETURNING, and for ON CONFLICT without a column in the triggers of every project."""
_PARTS = {
    "JSON": "SELECT * FROM json_each('[]')",
    "FTS5": "CREATE VIRTUAL TABLE search USING fts5 (text, tokenize = 'trigram')",
}


@cache
def require_sqlite() -> None:
    """Before a database is touched, since one that SQLite can't parse looks damaged."""
    if sqlite3.sqlite_version_info < OLDEST:
        raise _refusal(sqlite3.sqlite_version)
    with closing(sqlite3.connect(":memory:")) as connection:
        for part, statement in _PARTS.items():
            try:
                connection.execute(statement)
            except sqlite3.OperationalError:
                raise _refusal(f"{sqlite3.sqlite_version} without {part}") from None


def _refusal(found: str) -> Refusal:
    return Refusal(
        f"Truthdesk needs SQLite {OLDEST[0]}.{OLDEST[1]} or later, with JSON and FTS5, and this Python has {found}. "
        "Install Truthdesk with a Python from python.org, uv or conda-forge. Your projects are unchanged."
    )
