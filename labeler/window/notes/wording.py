"""How a thread is put into words and icons, the same in every view."""

from datetime import datetime

from labeler.window.look.theme import Tone
from projects.store.notes.note import Note, Thread
from projects.store.notes.threads import OpenCounts
from schema.labels import Slot, Truth
from schema.nesting.titles import title_of
from schema.wording import listed, plural

_ICONS = {"question": "message-circle-question-mark", "note": "message-square-text", "skip": "skip-forward"}


def icon_of(thread: Thread) -> tuple[str, Tone]:
    return _ICONS[thread.first.kind], "open" if thread.is_open else "muted"


def kind_of(thread: Thread) -> str:
    if thread.first.kind == "skip":
        return "Skipped" if thread.skips else "Was skipped"
    if thread.first.kind == "question":
        return "Answered" if thread.is_answered else "Question"
    return "Note"


def open_text(counts: OpenCounts) -> str:
    parts = zip(counts, ("question", "note", "skipped document"), strict=True)
    return f"{listed([plural(count, noun) for count, noun in parts if count]) or 'Nothing'} to resolve."


def subject(slot: Slot, truth: Truth | None = None) -> str:
    """Returns what a note or a guideline is about. A row has its number if `truth` has the row."""
    if not slot.name:
        return "Whole document"
    rows = [row.id for row in truth.rows(slot.name)] if truth else []
    number = f"row {rows.index(slot.row) + 1}" if slot.row in rows else ""
    return ", ".join(filter(None, (title_of(slot.name), number, slot.column and title_of(slot.column))))


def one_line(text: str) -> str:
    return " ".join(text.split())


def gist(thread: Thread) -> str:
    """Returns the thread's first words and its last, a line each."""
    first, *later = thread.said
    return "\n".join(f"{note.who}: {one_line(note.text)}" for note in (first, *later[-1:]))


def when(note: Note) -> str:
    try:
        return f"{datetime.fromisoformat(note.at).astimezone():%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError):  # it came from another machine
        return ""
