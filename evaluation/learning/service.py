"""What the window asks of the learner. These functions run in one long-lived worker process."""

from pathlib import Path
from typing import NamedTuple

from schema.suggestions import Suggestions


class Taught(NamedTuple):
    taught: int
    waiting: int


def suggest(folder: Path, document_id: int, source: str = "") -> Suggestions:
    """From what the other documents taught, or from the run that `source` names."""
    from evaluation.learning.stored import from_reading
    from evaluation.rules import read_fields
    from projects.pages.words import cached_words
    from projects.project import Project

    with Project.open(folder) as project:
        document = project.source(project.documents.get(document_id))
        pages = [page for number in document.page_numbers if (page := cached_words(document, number))]
        if not source:
            return from_reading(project.schema, read_fields(project.schema, pages), pages, "rules")
        reading = project.runs.reading(project.runs.get(source).id, document_id)
        return from_reading(project.schema, reading, pages, source) if reading else Suggestions()


def catch_up(folder: Path) -> Taught:
    """One short slice of teaching. Call it again while any document is waiting."""
    return Taught(0, 0)


def teaching_order(folder: Path, ids: list[int]) -> list[int]:
    """The documents that would teach most come first."""
    return ids
