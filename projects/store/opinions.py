"""Opinions of labels. They follow a renamed field, and are settled but never deleted."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from projects.store.database.connections import Database
from projects.store.labels import entry_of
from schema.errors import Refusal
from schema.labels import Entry, Label, TableLabel
from schema.model import now
from schema.opinions import Opinion, OpinionKind

_COLUMNS = "uid, document_id, kind, who, at, comment, settled_by, settled_at"
IS_DRAFT = "(kind = 'blind' AND against IS NULL)"
"""`Opinion.is_draft`, in SQL."""
_CURRENT = """
opinions JOIN fields ON fields.id = field_id JOIN documents ON documents.id = document_id
WHERE role != 'removed' AND status != 'removed'
"""
_SELECT = f"SELECT {_COLUMNS}, fields.name, role, entry, against FROM {_CURRENT}"
_IN_ORDER = "ORDER BY at, opinions.id"


class Opinions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, opinion: Opinion) -> bool:
        """Stores an opinion, and returns whether anything changed.

        A known one only takes over a settlement: of two, the first by name.
        """
        entry = opinion.entry and opinion.entry.to_json()
        against = opinion.against and opinion.against.to_json()
        own = [getattr(opinion, column) for column in _COLUMNS.split(", ")]
        with self._database.transaction():
            cursor = self._database.execute(
                f"INSERT INTO opinions ({_COLUMNS}, field_id, entry, against) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
                " ON CONFLICT (uid) DO UPDATE SET settled_by = excluded.settled_by, settled_at = excluded.settled_at"
                " WHERE excluded.settled_at NOT NULL"
                " AND (settled_at IS NULL OR (excluded.settled_by, excluded.settled_at) < (settled_by, settled_at))",
                [*own, self._field_id(opinion), entry, against],
            )
            return cursor.rowcount > 0

    def _field_id(self, opinion: Opinion) -> int:
        label = opinion.entry or opinion.against
        if isinstance(label, Label) and label.test:
            insert = "INSERT INTO fields (name, role) VALUES (?, 'test') ON CONFLICT DO NOTHING"
            self._database.execute(insert, [opinion.name])
        query = "SELECT id, role FROM fields WHERE name = ? AND role != 'removed'"
        found = self._database.execute(query, [opinion.name]).fetchone()
        if found is None or (label and isinstance(label, TableLabel) != (found[1] == "table")):
            kind = "table" if isinstance(label, TableLabel) else "field"
            raise Refusal(f"Not saved: the schema has no {kind} named {opinion.name}.")
        return found[0]

    def settle(self, uid: str, who: str) -> None:
        with self._database.transaction():
            query = "UPDATE opinions SET settled_by = ?, settled_at = ? WHERE uid = ? AND settled_at IS NULL"
            self._database.execute(query, [who, now(), uid])

    def reopen(self, uid: str) -> None:
        with self._database.transaction():
            self._database.execute("UPDATE opinions SET settled_by = NULL, settled_at = NULL WHERE uid = ?", [uid])

    def change(self, name: str, change: Callable[[Entry], Entry]) -> None:
        """Keeps the opinions of a field or table in step with the schema."""
        query = (
            "SELECT uid, role, entry, against FROM opinions JOIN fields ON fields.id = field_id"
            " WHERE name = ? AND role != 'removed'"
        )
        for uid, role, *bodies in self._database.execute(query, [name]).fetchall():
            changed = [body and change(entry_of(role, body)).to_json() for body in bodies]
            self._database.execute("UPDATE opinions SET entry = ?, against = ? WHERE uid = ?", [*changed, uid])

    def of(self, document_id: int) -> list[Opinion]:
        """Returns a document's opinions, oldest first and under today's names, as are the other lists."""
        return self._select("AND document_id = ?", [document_id])

    def open(self) -> list[Opinion]:
        return self._select("AND settled_at IS NULL")

    def all(self, kind: OpinionKind | None = None) -> list[Opinion]:
        return self._select("AND kind = ?", [kind]) if kind else self._select("")

    def document_ids(self, kind: OpinionKind, *, only_open: bool = False) -> dict[str, int]:
        """Returns the document of each opinion of this kind, by its uid, without reading a label."""
        query = f"SELECT uid, document_id FROM {_CURRENT} AND kind = ? AND (settled_at IS NULL OR NOT ?) {_IN_ORDER}"
        return dict(self._database.execute(query, [kind, only_open]))

    def authors_since(self, last_id: int) -> list[str]:
        """Returns who has given an opinion after the one with this id. Blind drafts don't count."""
        return self._database.column(f"SELECT DISTINCT who FROM opinions WHERE id > ? AND NOT {IS_DRAFT}", [last_id])

    def count(self) -> int:
        return self._database.value("SELECT count(*) FROM opinions")

    def documents_of(self, authors: Sequence[str], kind: OpinionKind | None = None) -> list[int]:
        """Returns the documents on which these people gave an opinion, in that order. Blind drafts don't count."""
        query = (
            f"SELECT document_id FROM {_CURRENT} AND NOT {IS_DRAFT} AND kind = coalesce(?, kind)"
            f" AND who IN (SELECT value FROM json_each(?)) {_IN_ORDER}"
        )
        return list(dict.fromkeys(self._database.column(query, [kind, json.dumps(authors)])))

    def _select(self, condition: str, parameters: Sequence[Any] = ()) -> list[Opinion]:
        rows = self._database.execute(f"{_SELECT} {condition} {_IN_ORDER}", parameters)
        return [_opinion(row) for row in rows]


def _opinion(row: Sequence[Any]) -> Opinion:
    *own, name, role, entry, against = row
    entry = entry and entry_of(role, entry)
    against = against and entry_of(role, against)
    return Opinion(**dict(zip(_COLUMNS.split(", "), own, strict=True)), name=name, entry=entry, against=against)
