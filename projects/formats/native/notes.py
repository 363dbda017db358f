"""Notes and guidelines as lines of a Truthdesk set. Only an export of everything has them."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from projects.project import Project
from projects.store.notes.guidelines import LONGEST_GUIDELINE
from projects.store.notes.note import Note
from schema.documents import Document
from schema.fields import Name
from schema.labels import Slot
from schema.model import Model

NOTES = "notes.jsonl"
GUIDELINES = "guidelines.jsonl"


class NoteLine(Note):
    document: Name


class GuidelineLine(Model):
    name: str = ""
    """The field or table. Empty for the general guidelines."""
    column: str = ""
    text: str = Field(max_length=LONGEST_GUIDELINE)

    @property
    def about(self) -> Slot:
        return Slot(self.name, "", self.column)


def note_lines(project: Project, document: Document) -> Iterator[NoteLine]:
    for note in project.notes.written_on(document.id):
        yield NoteLine.model_validate(dict(note) | {"document_id": 0, "document": document.name})


def write_notes(project: Project, notes: list[NoteLine], folder: Path) -> None:
    """Writes the notes and the project's guidelines, each only if there are any."""
    texts = project.guidelines.all()
    guidelines = [GuidelineLine(name=about.name, column=about.column, text=text) for about, text in texts.items()]
    for name, lines in ((NOTES, notes), (GUIDELINES, guidelines)):
        if lines:
            (folder / name).write_text("".join(line.to_json() + "\n" for line in lines), encoding="utf-8", newline="\n")
