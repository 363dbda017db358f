"""Notes and the threads that they form. None of it is truth, so no label, score or hash depends on it."""

from typing import Literal, NamedTuple
from uuid import uuid4

from pydantic import Field

from schema.labels import Place, Slot, person
from schema.model import Model, now

LONGEST_NOTE = 4000
WHOLE_DOCUMENT = Slot("")
Topic = Literal["note", "question", "skip"]
"""What starts a thread."""
NoteKind = Topic | Literal["reply", "resume"]


def new_uid() -> str:
    return uuid4().hex[:24]


class Note(Model):
    """One thing that a person wrote. It can only be resolved or erased, so two copies merge in any order."""

    uid: str = Field(default_factory=new_uid, min_length=1)
    thread: str = Field(min_length=1)
    """The uid of the thread's first note."""
    kind: NoteKind
    document_id: int = 0
    name: str = ""
    """The field or table. Empty for the document as a whole, and once the field has left the schema."""
    row: str = ""
    column: str = ""
    place: Place | None = None
    """What the person had before them, which may have been only a suggestion."""
    who: str
    at: str = Field(default_factory=now)
    text: str = Field(default="", max_length=LONGEST_NOTE)
    """Empty once its writer has erased it."""
    resolved_by: str | None = None
    resolved_at: str | None = None

    @property
    def slot(self) -> Slot:
        return Slot(self.name, self.row, self.column) if self.name else WHOLE_DOCUMENT


class Thread(NamedTuple):
    first: Note
    later: tuple[Note, ...] = ()

    @property
    def uid(self) -> str:
        return self.first.uid

    @property
    def slot(self) -> Slot:
        return self.first.slot

    @property
    def said(self) -> list[Note]:
        """The notes that have a text, oldest first."""
        return [note for note in (self.first, *self.later) if note.text]

    @property
    def is_open(self) -> bool:
        """Whether something in it is unresolved, such as a reply that whoever resolved it had not seen."""
        return any(note.resolved_at is None for note in self.said)

    @property
    def is_answered(self) -> bool:
        """Whether someone other than its starter had the last word."""
        return person(self.said[-1].who) != person(self.first.who)

    @property
    def skips(self) -> bool:
        """Whether it keeps its document out of the work to do."""
        return self.first.kind == "skip" and not any(note.kind == "resume" for note in self.later)
