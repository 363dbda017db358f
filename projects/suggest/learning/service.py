"""What the window asks of the learner. These functions run in one long-lived worker process.

Nothing is learnt from the documents in `covered`, and what they had taught is forgotten.
"""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from projects.covered import CoveredProject
from projects.editing.suggestions import Suggestions
from projects.pages.source import Source
from projects.project import Project
from projects.system.worker_loan import clear_after_loan
from schema.errors import Refusal
from schema.locale.localising import for_document

if TYPE_CHECKING:
    from projects.suggest.learning.trainer import Trainer

_SLICE_SECONDS = 0.5
_FIRST_PAGES = 3

_trainers: dict[Path, "Trainer"] = {}
clear_after_loan(_trainers.clear)


class Taught(NamedTuple):
    taught: int
    waiting: int


def suggest(folder: Path, document_id: int, source: str = "", covered: Collection[int] = ()) -> Suggestions:
    """Returns suggestions from what other documents taught, or from the run that `source` names.

    Ask once the document's words are read.
    """
    from projects.document_words import cached_pages
    from projects.suggest.learning.from_run import from_reading

    with CoveredProject(Project.open(folder), covered) as project:
        document = project.source(project.documents.get(document_id))
        if not project.database.read_only:
            _read_again(document)
        truth = project.labels.get(document_id)
        if source:
            reading = project.runs.reading(project.runs.get(source).id, document_id)
            pages = cached_pages(document)
            schema = for_document(truth.own_schema(project.schema), pages, document.locale)
            return from_reading(schema, reading, pages, source) if reading else Suggestions()
        trainer = _trainer(project)
        trainer.work(project, _SLICE_SECONDS, may_read=False)
        return trainer.suggest(document_id, document, truth)


def _read_again(document: Source) -> None:
    """Reads the first pages if the cache has lost them. The window still has their words, and so asks for none."""
    from projects.pages.words import cached_words, page_words

    if cached_words(document, 1) is None:
        with suppress(Refusal):  # the window says what is wrong with the file
            for page in document.page_numbers[:_FIRST_PAGES]:
                page_words(document, page)


def catch_up(folder: Path, covered: Collection[int] = ()) -> Taught:
    """Teaches for a short while. Call it again while any document is waiting."""
    with CoveredProject(Project.open(folder), covered) as project:
        trainer = _trainer(project)
        trainer.work(project, _SLICE_SECONDS, may_read=True)
        if not trainer.waiting:
            trainer.learner.fit()
        return Taught(trainer.taught, trainer.waiting)


def teaching_order(folder: Path, ids: list[int], covered: Collection[int] = ()) -> list[int]:
    """Returns the ids, with the documents that would teach most first."""
    from projects.suggest.learning.order import by_what_they_teach

    with CoveredProject(Project.open(folder), covered) as project:
        trainer = _trainer(project)
        trainer.work(project, _SLICE_SECONDS, may_read=False)
        return by_what_they_teach(project, trainer, ids)


def _trainer(project: Project) -> "Trainer":
    """Returns the project's trainer, brought up to date. Only that of the project used last stays in memory."""
    from projects.suggest.learning.trainer import Trainer

    trainer = _trainers.get(project.folder)
    if trainer is None or trainer.schema != project.schema or trainer.last_event > project.labels.last_event:
        _trainers.clear()
        trainer = _trainers[project.folder] = Trainer(project, project.cache / "learning" / "lessons.db")
    trainer.notice_changes(project)
    return trainer
