"""The table `notes`. A note follows a renamed field or column, and outlives a removed one."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from projects.store import summaries
from projects.store.database.connections import Database
from projects.store.finding import HAS_OPEN_THREAD
from projects.store.notes.note import LONGEST_NOTE, WHOLE_DOCUMENT, Note, NoteKind, Thread, Topic, new_uid
from schema.errors import Refusal
from schema.labels import Place, Slot
from schema.model import now
from schema.text import storable

_OWN = "uid, thread, kind, document_id, who, at, text, resolved_by, resolved_at"
_SELECT = f"""
SELECT {_OWN}, iif(role != 'removed', fields.name, ''), row_id, column_name, place
FROM notes JOIN documents ON documents.id = document_id LEFT JOIN fields ON fields.id = field_id
WHERE status != 'removed'
"""
# A skipped document that has been finished after all needs nobody.
_OPEN = """
SELECT DISTINCT first.uid, first.id, iif(first.kind = 'skip' AND status != 'skipped', 'note', first.kind) AS kind
FROM notes AS waiting CROSS JOIN notes AS first ON first.uid = waiting.thread
CROSS JOIN documents ON documents.id = first.document_id
WHERE waiting.resolved_at IS NULL AND waiting.text != ''
  AND status != 'removed' AND NOT (waiting.kind = 'skip' AND status = 'checked')
"""
_ANCHOR = "document_id, field_id, row_id, column_name"
_RESOLVES_FIRST = """excluded.resolved_at NOT NULL
    AND (resolved_at IS NULL OR (excluded.resolved_by, excluded.resolved_at) < (resolved_by, resolved_at))"""
_UPSERT = f"""
INSERT INTO notes ({_OWN}, field_id, row_id, column_name, place)
VALUES (:{_OWN.replace(", ", ", :")}, :field_id, :row_id, :column_name, :place)
ON CONFLICT (uid) DO UPDATE SET text = iif(excluded.text = '', '', text),
    resolved_by = iif({_RESOLVES_FIRST}, excluded.resolved_by, resolved_by),
    resolved_at = iif({_RESOLVES_FIRST}, excluded.resolved_at, resolved_at)
WHERE (excluded.text = '' AND text != '') OR ({_RESOLVES_FIRST})
"""


class OpenCounts(NamedTuple):
    """The threads that wait for somebody."""

    questions: int
    notes: int
    skips: int


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, document_id: int) -> list[Thread]:
        """Returns a document's threads, oldest first and under today's names, as are the other lists."""
        return _threads(self.written_on(document_id))

    def written_on(self, document_id: int) -> list[Note]:
        """Returns all of a document's notes, the erased ones too, to be stored elsewhere with `add`."""
        return self._select("AND document_id = ?", [document_id])

    def open(self, limit: int = -1) -> list[Thread]:
        """Returns the oldest of the threads that wait for somebody."""
        return _threads(self._select(f"AND thread IN (SELECT uid FROM ({_OPEN}) ORDER BY id LIMIT ?)", [limit]))

    def resolved(self, limit: int = -1) -> list[Thread]:
        """Returns the latest of the other threads, the newest first."""
        firsts = f"SELECT uid FROM notes WHERE uid = thread AND uid NOT IN (SELECT uid FROM ({_OPEN}))"
        return _threads(self._select(f"AND thread IN ({firsts} ORDER BY id DESC LIMIT ?)", [limit]))[::-1]

    def open_counts(self) -> OpenCounts:
        found = dict(self._database.execute(f"SELECT kind, count(*) FROM ({_OPEN}) GROUP BY kind"))
        return OpenCounts(found.get("question", 0), found.get("note", 0), found.get("skip", 0))

    def thread_uids(self) -> set[str]:
        return set(self._database.column("SELECT uid FROM notes WHERE uid = thread"))

    def with_open_threads(self, ids: Iterable[int]) -> set[int]:
        """Returns those of these documents that have an open note or question."""
        query = f"SELECT id FROM documents WHERE id IN (SELECT value FROM json_each(?)) AND {HAS_OPEN_THREAD}"
        return set(self._database.column(query, [json.dumps([*ids])]))

    def start(
        self,
        document_id: int,
        kind: Topic,
        text: str,
        who: str,
        slot: Slot = WHOLE_DOCUMENT,
        place: Place | None = None,
    ) -> Thread:
        uid = new_uid()
        about = {"document_id": document_id, "place": place, **slot._asdict()}
        first = Note(uid=uid, thread=uid, kind=kind, who=who, text=_checked(text), **about)
        self.add(first)
        return Thread(first)

    def reply(self, thread: Thread, text: str, who: str) -> None:
        """Adds to a thread, which opens a resolved one again."""
        self.add(_following(thread, "reply", _checked(text), who))

    def resolve(self, thread: Thread, who: str, last_word: str = "") -> None:
        """Resolves the notes that the person has seen. One that has come since keeps the thread open."""
        at = now()
        reply = [_following(thread, "reply", _checked(last_word), who)] if last_word else []
        with self._database.transaction():
            for note in (*thread.said, *reply):
                if note.resolved_at is None:
                    self.add(note.but(resolved_by=who, resolved_at=at))

    def erase(self, note: Note) -> None:
        self.add(note.but(text=""))

    def skip(self, document_id: int, reason: str, who: str) -> None:
        """Takes a document out of the work to do. Its labels stay, and the checked ones go on counting."""
        with self._database.transaction():
            status = self._database.value("SELECT status FROM documents WHERE id = ?", [document_id])
            if status == "checked":
                raise Refusal("This document is finished, so there is nothing to skip. You can leave a note on it.")
            self.start(document_id, "skip", reason, who)

    def take_up(self, document_id: int, who: str, advice: str = "") -> None:
        """Makes a skipped document one to do again. With advice, the thread stays open for whoever goes on."""
        with self._database.transaction():
            for thread in self.of(document_id):
                if thread.skips:
                    self.resolve(thread, who)
                    self.add(_following(thread, "resume", advice and _checked(advice), who))

    def add(self, note: Note) -> bool:
        """Stores a note, and returns whether anything changed.

        A known one only takes over an erasure or a resolution: of two, the first by name.
        """
        with self._database.transaction():
            anchor = self._anchor(note)
            own = note.model_dump(exclude={"place"}) | dict(zip(_ANCHOR.split(", "), anchor, strict=True))
            stored = self._database.execute(_UPSERT, own | {"place": note.place and note.place.to_json()})
            if note.kind in ("skip", "resume"):
                summaries.follow_edit(self._database, anchor[0])
            return stored.rowcount > 0

    def _anchor(self, note: Note) -> Sequence[Any]:
        """Returns what the note is about: the same as the rest of its thread, which may have moved."""
        if known := self._database.execute(f"SELECT {_ANCHOR} FROM notes WHERE uid = ?", [note.thread]).fetchone():
            return known
        field_id = self._database.value("SELECT id FROM fields WHERE name = ? AND role != 'removed'", [note.name])
        return note.document_id, field_id, note.row, note.column

    def move(self, thread: Thread, document_id: int, place: Place | None) -> None:
        """Gives a thread to another document, such as a part of its own. `place` is in that one's pages."""
        with self._database.transaction():
            self._database.execute(
                "UPDATE notes SET document_id = ?, place = iif(uid = thread, ?, NULL) WHERE thread = ?",
                [document_id, place and place.to_json(), thread.uid],
            )
            for each in (thread.first.document_id, document_id):
                summaries.follow_edit(self._database, each)

    def follow_columns(self, table: str, kept: Mapping[str, str]) -> None:
        """Follows a change to a table's columns. A note on one that goes stays with its row."""
        self._database.execute(
            "UPDATE notes SET column_name = coalesce((SELECT value FROM json_each(?) WHERE key = column_name), '')"
            " WHERE field_id IN (SELECT id FROM fields WHERE name = ? AND role = 'table')",
            [json.dumps(kept), table],
        )

    def _select(self, condition: str, parameters: Sequence[Any]) -> list[Note]:
        rows = self._database.execute(f"{_SELECT} {condition} ORDER BY notes.id", parameters)
        return [_note(row) for row in rows]


def _checked(text: str) -> str:
    text = storable(text).replace("\0", "").strip()
    if not text:
        raise Refusal("Write something first.")
    if len(text) > LONGEST_NOTE:
        raise Refusal(f"A note can have {LONGEST_NOTE:,} characters, and this has {len(text):,}. Shorten it.")
    return text


def _following(thread: Thread, kind: NoteKind, text: str, who: str) -> Note:
    return Note(thread=thread.uid, kind=kind, document_id=thread.first.document_id, who=who, text=text)


def _note(row: Sequence[Any]) -> Note:
    *own, name, row_id, column, place = row
    members = dict(zip(_OWN.split(", "), own, strict=True))
    return Note(**members, name=name, row=row_id, column=column, place=place and Place.model_validate_json(place))


def _threads(notes: Sequence[Note]) -> list[Thread]:
    """Groups notes in the order in which they reached the project, which unlike clocks puts no reply first."""
    later: defaultdict[str, list[Note]] = defaultdict(list)
    for note in notes:
        if note.uid != note.thread:
            later[note.thread].append(note)
    threads = (Thread(note, tuple(later[note.uid])) for note in notes if note.uid == note.thread)
    return [thread for thread in threads if thread.said]
