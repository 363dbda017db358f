"""Labels and their history. Every change to a label goes through `Labels.save`."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from projects.store import summaries
from projects.store.classes import IN_CLASS
from projects.store.database.connections import Database
from projects.store.people import People
from projects.store.table_rows import Key, TableRows, head, rows_of, steps
from schema.errors import Refusal
from schema.labels import Accepted, Changes, Entry, Label, TableLabel, Truth, counts
from schema.model import now

CHANGE_COLUMNS, FOLLOW_SCHEMA, UPGRADE = "change columns", "follow schema", "upgrade"
"""The history's words for what is done to a label so that it goes on meaning the same."""

_SELECT = "SELECT document_id, fields.name, role, body FROM whole_labels AS labels JOIN fields ON fields.id = field_id"
_ACCEPTED = """
SELECT document_id, name, json_extract(body, '$.source'), json_extract(body, '$.backers'), count(*) FROM (
    SELECT document_id, field_id, body FROM labels
    WHERE document_id BETWEEN :first AND :last AND checked AND instr(body, 'accepted') AND NOT EXISTS (
        SELECT 1 FROM table_rows WHERE document_id = labels.document_id AND field_id = labels.field_id)
    UNION ALL
    SELECT document_id, field_id, cell.value
    FROM table_rows JOIN labels USING (document_id, field_id), json_each(table_rows.body, '$.cells') AS cell
    WHERE table_rows.document_id BETWEEN :first AND :last AND checked AND instr(table_rows.body, 'accepted')
) JOIN fields ON fields.id = field_id
WHERE role != 'removed' AND json_extract(body, '$.origin') = 'accepted' GROUP BY 1, 2, 3, 4
"""
_MOVE_NOTES = """
UPDATE notes SET field_id = (SELECT id FROM fields WHERE name = :new AND role != 'removed')
WHERE document_id = :id AND field_id = (SELECT id FROM fields WHERE name = :old AND role != 'removed')
"""


class ChangedElsewhere(Refusal):
    """Another window or command changed a label after this one had read it."""


class Event(NamedTuple):
    """One row of the history."""

    name: str
    who: str
    at: str
    action: str
    before: Entry | None
    after: Entry | None

    @property
    def is_of_table(self) -> bool:
        return isinstance(self.after or self.before, TableLabel)


class HistoryRow(NamedTuple):
    uid: str
    """The same in every work package that shares the row."""
    event: Event


class LabelEdit(NamedTuple):
    """Who edited which label."""

    document_id: int
    document_hash: str
    name: str
    who: str


class Labels:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._rows = TableRows(database)
        self.people = People(database)

    def share_rows_of(self, other: "Labels") -> None:
        """Uses the other's cache of table rows, which spares reading a long table twice.

        A row is only asked for once its table has been found here.
        """
        self._rows = other._rows

    def get(self, document_id: int, *, in_class: bool = False) -> Truth:
        """Returns the document's labels: all, or `in_class` just those that its class has."""
        query = f"""
            SELECT field_id, fields.name, role, body FROM labels JOIN fields ON fields.id = field_id
            JOIN documents ON documents.id = document_id WHERE document_id = ? AND {IN_CLASS if in_class else "true"}"""
        with self._database.snapshot():
            found = self._database.execute(query, [document_id]).fetchall()
            tables = {key: self._rows.fetch((document_id, key)) for key, _, role, _ in found if role == "table"}
        entries = {}
        for key, name, role, body in found:
            entry = entry_of(role, body)
            if key in tables:
                entry = entry.but(rows=self._rows.read((document_id, key), tables[key]))
            entries[name] = entry
        return Truth().changed(entries)

    def class_and_extra_fields(self, document_id: int) -> Truth:
        """Returns just the labels that say which fields the document has."""
        query = f"{_SELECT} WHERE document_id = ? AND (scope = 'class' OR role = 'test')"
        return _truth(self._database.execute(query, [document_id]))

    def all(self, *, checked_only: bool = False, in_class: bool = False) -> Iterator[tuple[int, Truth]]:
        """Yields each labelled document's id and truth, in the order in which the documents were added."""
        rows = self._database.in_blocks(
            f"{_SELECT} JOIN documents ON documents.id = document_id WHERE document_id BETWEEN :first AND :last"
            f" AND status != 'removed' AND labels.checked >= :checked AND {IN_CLASS if in_class else 'true'}"
            " ORDER BY document_id",
            {"checked": checked_only},
        )
        return ((document_id, _truth(group)) for document_id, group in groupby(rows, key=lambda row: row[0]))

    @property
    def checks_needed(self) -> int:
        return checks_needed(self._database)

    def counted(self, document_id: int) -> Truth:
        """Returns the document's truth as scores see it."""
        return self.get(document_id, in_class=True).as_counted(self.checks_needed)

    def all_counted(self) -> Iterator[tuple[int, Truth]]:
        needed = self.checks_needed
        return ((document_id, truth.as_counted(needed)) for document_id, truth in self.all(in_class=True))

    def recount(self) -> None:
        """Works out anew which labels count as checked, after a change in the number of checks needed."""
        needed = self.checks_needed
        query = "SELECT document_id, field_id, role, body FROM whole_labels JOIN fields ON fields.id = field_id"
        for *key, role, body in self._database.execute(query).fetchall():
            update = "UPDATE labels SET checked = ? WHERE document_id = ? AND field_id = ?"
            self._database.execute(update, [counts(entry_of(role, body), needed), *key])

    def count(self) -> int:
        """Counts the stored labels, those of removed documents included."""
        return self._database.value("SELECT count(*) FROM labels")

    def has_any(self) -> bool:
        return bool(self._database.value("SELECT 1 FROM labels LIMIT 1"))

    def names(self) -> dict[int, str]:
        """Returns the names of the fields, tables and extra fields, by id."""
        return dict(self._database.execute("SELECT id, name FROM fields"))

    def current_names(self) -> dict[int, str]:
        """Returns the same as `names`, without what has been removed from the schema."""
        return dict(self._database.execute("SELECT id, name FROM fields WHERE role != 'removed'"))

    def documents_with_a_check(self) -> list[int]:
        """Returns the documents that have a check, in the order of adding.

        The check need not be enough for the label to count.
        """
        column = "checked" if self.checks_needed == 1 else "checked_once"
        return self._database.column(f"SELECT id FROM documents WHERE {column} AND status != 'removed' ORDER BY id")

    def lacks_only_second_checks(self, document_id: int) -> bool:
        query = "SELECT checked_once = total FROM documents WHERE id = ?"
        return self.checks_needed > 1 and bool(self._database.value(query, [document_id]))

    def save(
        self, document_id: int, changes: Changes, who: str, action: str = "edit", *, expected: Changes | None = None
    ) -> Truth:
        """Stores the changes and their history in one transaction, and returns the document's truth.

        With `expected`, nothing is saved unless those labels still stand as given.
        """
        with self._database.transaction():
            truth = self.get(document_id)
            stored = truth.entries
            for name, entry in (expected or {}).items():
                if stored.get(name) != entry:
                    raise ChangedElsewhere(
                        f"Not saved: {name} has just been changed in another window or by a command."
                    )
            at = now()
            needed = self.checks_needed
            for name, entry in changes.items():
                if entry != stored.get(name):
                    self._write(document_id, Event(name, who, at, action, stored.get(name), entry), needed)
            self._take_notes_along(document_id, stored, changes)
            summaries.follow_edit(self._database, document_id)
        return truth.changed(changes)

    def _take_notes_along(self, document_id: int, stored: Changes, changes: Changes) -> None:
        """Keeps notes with an extra field that is renamed, which is to remove it and add one with its number."""
        new_names = {_extra_number(entry): name for name, entry in changes.items()}
        for name, entry in changes.items():
            number = _extra_number(stored.get(name))
            if entry is None and number and number in new_names:
                self._database.execute(_MOVE_NOTES, {"id": document_id, "old": name, "new": new_names[number]})

    def _write(self, document_id: int, event: Event, needed: int) -> None:
        key = (document_id, self._field_id(event))
        self._put_head(key, event.after, needed)
        if event.is_of_table:
            with self._rows.putting(key, rows_of(event.after)):
                self._append(key, event, None)
        else:
            self._append(key, event, None)

    def _put_head(self, key: Key, entry: Entry | None, needed: int) -> None:
        """Stores or deletes a label, without a table's rows."""
        if entry is None:
            self._database.execute("DELETE FROM labels WHERE document_id = ? AND field_id = ?", key)
            return
        body = head(entry)
        type(entry).model_validate_json(body)  # what is stored must open again
        self._database.execute(
            "INSERT INTO labels VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET checked = excluded.checked,"
            " body = excluded.body WHERE (checked, body) != (excluded.checked, excluded.body)",
            [*key, counts(entry, needed), body],
        )

    def put_back(self, key: Key, entry: Entry) -> None:
        """Mends a damaged label with what its history says, and so adds nothing to that."""
        with self._database.transaction():
            self._put_head(key, entry, self.checks_needed)
            self._rows.put_back(key, rows_of(entry))

    def append_history(self, document_id: int, event: Event, uid: str | None = None) -> None:
        """Adds a row to the history, and leaves the label as it is.

        A row that comes from another project keeps its `uid`.
        """
        with self._database.transaction():
            self._append((document_id, self._field_id(event)), event, uid)

    def _append(self, key: Key, event: Event, uid: str | None) -> None:
        before, after = (entry and head(entry) for entry in (event.before, event.after))
        last = self._rows.last_recorded(key) if event.is_of_table else None
        (event_id,) = self._database.column(
            "INSERT INTO history (uid, document_id, field_id, who, at, action, before, after)"
            " VALUES (coalesce(?, lower(hex(randomblob(12)))), ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            [uid, *key, event.who, event.at, event.action, before, after],
        )
        if last is not None:
            self._rows.record(key, last, event_id, event.before, event.after)

    def _field_id(self, event: Event) -> int:
        """Returns the id of the event's field or table. An extra field gets one with its first label."""
        is_table = event.is_of_table
        field_id = self._database.value(
            "SELECT id FROM fields WHERE name = ? AND role != 'removed' AND (role = 'table') = ?",
            [event.name, is_table],
        )
        label = event.after or event.before
        if field_id is None and isinstance(label, Label) and label.test:
            insert = "INSERT INTO fields (name, role) VALUES (?, 'test') ON CONFLICT DO NOTHING RETURNING id"
            field_id = next(iter(self._database.column(insert, [event.name])), None)
        if field_id is None:
            raise Refusal(f"Not saved: the schema has no {'table' if is_table else 'field'} named {event.name}.")
        return field_id

    def history(self, document_id: int) -> list[Event]:
        """Returns the document's history, oldest first, under today's names."""
        return [event for _, event in self.history_with_uids(document_id)]

    def history_with_uids(self, document_id: int) -> list[HistoryRow]:
        """Returns the same as `history`, with each row's uid."""
        query = (
            "SELECT history.id, uid, field_id, name, role, who, at, action, before, after FROM history"
            " JOIN fields ON fields.id = field_id WHERE document_id = ? AND role != 'removed' ORDER BY history.id"
        )
        with self._database.snapshot():
            found = self._database.execute(query, [document_id]).fetchall()
            tables = {field_id for _, _, field_id, _, role, *_ in found if role == "table"}
            spans = {field_id: self._rows.fetch_history((document_id, field_id)) for field_id in tables}
        replays = {field_id: self._rows.replay(each) for field_id, each in spans.items()}

        def whole(field_id: int, role: str, body: str | None, step: int) -> Entry | None:
            entry = entry_of(role, body) if body else None
            return entry.but(rows=replays[field_id].rows_at(step)) if isinstance(entry, TableLabel) else entry

        events = []
        for event_id, uid, field_id, name, role, who, at, action, *bodies in found:
            before, after = map(partial(whole, field_id, role), bodies, steps(event_id))
            events.append(HistoryRow(uid, Event(name, who, at, action, before, after)))
        return events

    @property
    def last_event(self) -> int:
        """The id of the history's last row, to give to `changed_since` later."""
        return self._database.value("SELECT coalesce(max(id), 0) FROM history")

    def changed_since(self, mark: int) -> list[int]:
        return self._database.column("SELECT DISTINCT document_id FROM history NOT INDEXED WHERE id > ?", [mark])

    def edits_between(self, after: int, until: int) -> list[LabelEdit]:
        """Returns the edits between two values of `last_event`, oldest first."""
        query = """
            SELECT document_id, hash, fields.name, who FROM history NOT INDEXED
            JOIN documents ON documents.id = document_id JOIN fields ON fields.id = field_id
            WHERE history.id > ? AND history.id <= ? AND role != 'removed' ORDER BY history.id"""
        return [LabelEdit(*row) for row in self._database.execute(query, [after, until])]

    def accepted(self) -> list[Accepted]:
        """Returns the checked labels and cells that were accepted from a suggestion."""
        return [
            Accepted(document_id, name, (source or "", *json.loads(backers or "[]")), values)
            for document_id, name, source, backers, values in self._database.in_blocks(_ACCEPTED)
        ]

    def changed_between(self, start: str, end: str) -> list[int]:
        """Returns the documents in which a label was changed or removed between two times."""
        query = "SELECT DISTINCT document_id FROM history WHERE at > ? AND at <= ? AND before NOT NULL"
        return self._database.column(query, [start, end])


def checks_needed(database: Database) -> int:
    return database.value("SELECT json_extract(body, '$.checks_needed') FROM schemas ORDER BY id DESC LIMIT 1") or 1


def entry_of(role: str, body: str) -> Entry:
    return TableLabel.model_validate_json(body) if role == "table" else Label.model_validate_json(body)


def _extra_number(entry: Entry | None) -> int | None:
    return entry.test.number if isinstance(entry, Label) and entry.test else None


def _truth(rows: Iterable[Any]) -> Truth:
    return Truth().changed({name: entry_of(role, body) for _, name, role, body in rows})
