"""What the history says of a person's latest work."""

import json
from collections.abc import Collection
from typing import NamedTuple

from projects.store.database.connections import Database

_LATEST_ROWS = 20_000
_NAMES = "SELECT DISTINCT who FROM history NOT INDEXED WHERE id > (SELECT max(id) FROM history) - ?"
# A quote inside a JSON string is escaped, so only a label's own member reads like this.
_STEPS = """
SELECT at, action, document_id,
       max(checked_once = total AND instr(after, '"checks":[{') AND NOT instr(coalesce(before, ''), '"checks":[{'))
FROM history NOT INDEXED CROSS JOIN documents ON documents.id = document_id
WHERE history.id > (SELECT max(id) FROM history) - ? AND who IN (SELECT value FROM json_each(?)) AND at > ?
GROUP BY at, action, document_id ORDER BY at
"""


class WorkStep(NamedTuple):
    at: str
    action: str
    document_id: int
    completes: bool
    """It gave a label its first check, in a document that has none left to check."""


def latest_names(database: Database) -> list[str]:
    return database.column(_NAMES, [_LATEST_ROWS])


def latest_steps(database: Database, names: Collection[str], since: str) -> list[WorkStep]:
    """Returns these people's steps, oldest first. Only the end of the history is read, however long it is."""
    rows = database.execute(_STEPS, [_LATEST_ROWS, json.dumps([*names]), since])
    return [WorkStep(at, action, document_id, bool(completes)) for at, action, document_id, completes in rows]


def documents_to_label(database: Database) -> int:
    """Counts the documents that are not done, without those that lack only second checks."""
    return database.value(
        "SELECT (SELECT coalesce(sum(documents), 0) FROM totals WHERE status = 'unlabelled')"
        " + (SELECT count(*) FROM documents WHERE status = 'started' AND checked_once < total)"
    )
