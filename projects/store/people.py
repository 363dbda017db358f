"""Who has checked and who has edited each document. It is read once, and then follows the history."""

import json
import threading
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from projects.store.changes import LogEnds, documents_changed_since, log_ends
from projects.store.classes import IN_CLASS
from projects.store.database import setting_keys
from projects.store.database.connections import Database

# The names are gathered in SQL, so that documents which fared alike give the same text.
_PEOPLE = f"""
SELECT id,
       (SELECT json_group_array(json_array(field_id, json((
                   SELECT json_group_array(json_extract(value, '$.by')) FROM json_each(body, '$.checks')
                   WHERE coalesce(json_extract(value, '$.value'), 1)))))
        FROM labels JOIN fields ON fields.id = field_id WHERE document_id = documents.id AND {IN_CLASS}),
       (SELECT json_group_array(DISTINCT who) FROM history WHERE document_id = documents.id),
       coalesce((SELECT value FROM settings WHERE key = '{setting_keys.EARLIER_PEOPLE_PREFIX}' || documents.id), '[]')
FROM documents WHERE checked_once AND status != 'removed' AND {{which}}
"""


class Contributors(NamedTuple):
    """Who has worked on one document. Documents with the same people share one instance."""

    checks: tuple[tuple[int, tuple[str, ...]], ...]
    """Each checked label's field id, and who checked its value."""
    editors: tuple[str, ...]
    """With those who worked on its pages before a split, or before one was undone."""


class People:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._read_until: LogEnds | None = None
        self._last_uid: str | None = None
        """Tells the last event that was read from another under its id, after a rollback or a restore."""
        self._schema_id = 0
        """Another schema may have moved fields between classes."""
        self._by_document: dict[int, Contributors] = {}
        self._alike: dict[tuple[str, str, str], Contributors] = {}

    def by_document(self) -> Mapping[int, Contributors]:
        """Returns the contributors of each document that has a checked label. What is returned never changes."""
        with self._lock:
            earlier = self._read_until
            ends = log_ends(self._database)
            last_uid = self._uid(ends.event)
            schema_id = self._database.value("SELECT max(id) FROM schemas")
            if schema_id != self._schema_id:
                earlier, self._schema_id = None, schema_id
            if earlier is None or self._uid(earlier.event) != self._last_uid or earlier.change > ends.change:
                self._by_document = self._read(None)
            elif changed := documents_changed_since(self._database, earlier):
                by_document = dict(self._by_document)
                for document_id in changed:
                    by_document.pop(document_id, None)
                self._by_document = by_document | self._read(changed)
            self._read_until = ends
            self._last_uid = last_uid
            return self._by_document

    def among(self, ids: list[int]) -> Mapping[int, Contributors]:
        """Returns the same as `by_document` for these documents, without a look at the others."""
        return self._read(ids)

    def without(self, left_out: Callable[[], Collection[int]]) -> "People":
        """Returns a view that leaves out the documents which the function names at the time of asking."""
        return _Without(self, left_out)

    def _uid(self, event: int) -> str | None:
        return self._database.value("SELECT uid FROM history WHERE id = ?", [event])

    def _read(self, ids: list[int] | None) -> dict[int, Contributors]:
        if ids is None:
            rows = self._database.in_blocks(_PEOPLE.format(which="id BETWEEN :first AND :last"))
        else:
            query = _PEOPLE.format(which="id IN (SELECT value FROM json_each(?))")
            rows = iter(self._database.execute(query, [json.dumps(ids)]))
        return {document_id: self._shared(*people) for document_id, *people in rows}

    def _shared(self, checks: str, editors: str, earlier: str) -> Contributors:
        key = checks, editors, earlier
        if key not in self._alike:
            checked = tuple((field_id, tuple(names)) for field_id, names in json.loads(checks) if names)
            self._alike.setdefault(key, Contributors(checked, (*json.loads(editors), *json.loads(earlier))))
        return self._alike[key]


class _Without(People):
    """A view of `People` without some documents. It shares what has been read, which takes seconds in a big project."""

    def __init__(self, everyone: People, left_out: Callable[[], Collection[int]]) -> None:
        self._everyone, self._left_out = everyone, left_out

    def by_document(self) -> Mapping[int, Contributors]:
        by_document = self._everyone.by_document()
        if left_out := self._left_out():
            by_document = dict(by_document)
            for key in left_out:
                by_document.pop(key, None)
        return by_document

    def among(self, ids: list[int]) -> Mapping[int, Contributors]:
        return self._everyone.among([key for key in ids if key not in self._left_out()])
