"""What the window asks of the learner. These functions run in one long-lived worker process.

Nothing is learnt from the documents in `covered`, and what they had taught is forgotten.
"""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from projects.covered import CoveredProject
from projects.pages.source import Source
from projects.project import Project
from projects.worker_loan import clear_after_loan
from schema.errors import Refusal
from schema.localising import for_document
from schema.suggestions import Suggestions

if TYPE_CHECKING:
    from evaluation.learning.tutor import Tutor

_SLICE_SECONDS = 0.5
_FIRST_PAGES = 3

_tutors: dict[Path, "Tutor"] = {}
clear_after_loan(_tutors.clear)


class Taught(NamedTuple):
    taught: int
    waiting: int


def suggest(folder: Path, document_id: int, source: str = "", covered: Collection[int] = ()) -> Suggestions:
    """From what the other documents taught, or from the run that `source` names. Ask once its words are read."""
    from evaluation.learning.stored import from_reading
    from evaluation.learning.tutor import cached_pages

    with CoveredProject(Project.open(folder), covered) as project:
        document = project.source(project.documents.get(document_id))
        if not project.database.read_only:
            _read_again(document)
        if source:
            reading = project.runs.reading(project.runs.get(source).id, document_id)
            pages = cached_pages(document)
            schema = for_document(project.schema, pages, document.locale)
            return from_reading(schema, reading, pages, source) if reading else Suggestions()
        tutor = _tutor(project)
        tutor.work(project, _SLICE_SECONDS, may_read=False)
        return tutor.suggest(document_id, document, project.labels.get(document_id))


def _read_again(document: Source) -> None:
    """After the cache was deleted, the window still has the words that it read before, and asks for none."""
    from projects.pages.words import cached_words, page_words

    if cached_words(document, 1) is None:
        with suppress(Refusal):  # the window says what is wrong with the file
            for page in document.page_numbers[:_FIRST_PAGES]:
                page_words(document, page)


def catch_up(folder: Path, covered: Collection[int] = ()) -> Taught:
    """One short slice of teaching. Call it again while any document is waiting."""
    with CoveredProject(Project.open(folder), covered) as project:
        tutor = _tutor(project)
        tutor.work(project, _SLICE_SECONDS, may_read=True)
        if not tutor.waiting:
            tutor.learner.fit()
        return Taught(tutor.taught, tutor.waiting)


def teaching_order(folder: Path, ids: list[int], covered: Collection[int] = ()) -> list[int]:
    """The documents that would teach most come first."""
    from evaluation.learning.order import by_what_they_teach

    with CoveredProject(Project.open(folder), covered) as project:
        tutor = _tutor(project)
        tutor.work(project, _SLICE_SECONDS, may_read=False)
        return by_what_they_teach(project, tutor, ids)


def _tutor(project: Project) -> "Tutor":
    """Only the project that was used last stays in memory."""
    from evaluation.learning.tutor import Tutor

    tutor = _tutors.get(project.folder)
    if tutor is None or tutor.schema != project.schema or tutor.mark > project.labels.last_event:
        _tutors.clear()
        tutor = _tutors[project.folder] = Tutor(project, project.cache / "learning" / "lessons.db")
    tutor.notice_changes(project)
    return tutor
