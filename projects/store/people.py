"""Who has checked and who has edited each document. It is read once, and then follows the history."""

import json
import threading
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from projects.store.database.connections import Database

# The names are gathered in SQL, so that documents which fared alike give the same text.
_PEOPLE = """
SELECT id,
       (SELECT json_group_array(json_array(field_id, json((
                   SELECT json_group_array(json_extract(value, '$.by')) FROM json_each(body, '$.checks')
                   WHERE coalesce(json_extract(value, '$.value'), 1)))))
        FROM labels WHERE document_id = documents.id),
       (SELECT json_group_array(DISTINCT who) FROM history WHERE document_id = documents.id)
FROM documents WHERE checked_once AND status != 'removed' AND {which}
"""
_CHANGED = (
    "SELECT document_id FROM history WHERE id > ? UNION SELECT document_id FROM changes WHERE id > ? AND run_id IS NULL"
)


class Hands(NamedTuple):
    """One document's. Documents that fared alike share it."""

    checks: tuple[tuple[int, tuple[str, ...]], ...]
    """Each checked label's field id, and who checked its value."""
    editors: tuple[str, ...]


class _Mark(NamedTuple):
    event: int
    uid: str | None
    """Tells that event from another under its id, after a rollback or a restore."""
    change: int


class People:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._mark: _Mark | None = None
        self._hands: dict[int, Hands] = {}
        self._alike: dict[tuple[str, str], Hands] = {}

    def by_document(self) -> Mapping[int, Hands]:
        """Of the documents that have a checked label. What is returned never changes."""
        with self._lock:
            earlier, event = self._mark, self._last("history")
            mark = _Mark(event, self._uid(event), self._last("changes"))
            if earlier is None or self._uid(earlier.event) != earlier.uid or earlier.change > mark.change:
                self._hands = self._read(None)
            elif changed := self._database.column(_CHANGED, [earlier.event, earlier.change]):
                hands = dict(self._hands)
                for document_id in changed:
                    hands.pop(document_id, None)
                self._hands = hands | self._read(changed)
            self._mark = mark
            return self._hands

    def among(self, ids: list[int]) -> Mapping[int, Hands]:
        """Like `by_document`, without a look at the other documents."""
        with self._lock:
            return self._read(ids)

    def without(self, left_out: Callable[[], Collection[int]]) -> "People":
        return _Without(self, left_out)

    def _last(self, log: str) -> int:
        return self._database.value(f"SELECT max(id) FROM {log}") or 0

    def _uid(self, event: int) -> str | None:
        return self._database.value("SELECT uid FROM history WHERE id = ?", [event])

    def _read(self, ids: list[int] | None) -> dict[int, Hands]:
        which = "true" if ids is None else "id IN (SELECT value FROM json_each(:ids))"
        rows = self._database.execute(_PEOPLE.format(which=which), {"ids": json.dumps(ids)})
        return {document_id: self._shared(checks, editors) for document_id, checks, editors in rows}

    def _shared(self, checks: str, editors: str) -> Hands:
        if (checks, editors) not in self._alike:
            checked = tuple((field_id, tuple(names)) for field_id, names in json.loads(checks) if names)
            self._alike[checks, editors] = Hands(checked, tuple(json.loads(editors)))
        return self._alike[checks, editors]


class _Without(People):
    """Shares what has been read, which takes seconds in a big project."""

    def __init__(self, everyone: People, left_out: Callable[[], Collection[int]]) -> None:
        self._everyone, self._left_out = everyone, left_out

    def by_document(self) -> Mapping[int, Hands]:
        hands = self._everyone.by_document()
        if left_out := self._left_out():
            hands = dict(hands)
            for key in left_out:
                hands.pop(key, None)
        return hands

    def among(self, ids: list[int]) -> Mapping[int, Hands]:
        return self._everyone.among([key for key in ids if key not in self._left_out()])
