"""What the window asks of the learner. These functions run in one long-lived worker process.

Nothing is learnt from the documents in `covered`, and what they had taught is forgotten.
"""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from projects.covered import CoveredProject
from projects.editing.suggestions import Suggestion, Suggestions
from projects.pages.source import Source
from projects.project import Project
from projects.store.database import setting_keys
from projects.system.collector import without_collector
from projects.system.worker_loan import clear_after_loan
from schema.errors import Refusal
from schema.fields import Schema
from schema.values.stored import value_of

if TYPE_CHECKING:
    from projects.suggest.learning.trainer import Trainer
    from projects.suggest.weighing.record import TrackRecord

ALL, LEARNED, OFF, RUN_PREFIX = "all", "learned", "off", "run:"
"""Where suggestions come from: the learner with every run, the learner alone, nowhere, or one run, by its name."""

_SLICE_SECONDS = 0.5
_RECORD_SECONDS = 0.2
_FIRST_PAGES = 3

_trainers: dict[Path, "Trainer"] = {}
clear_after_loan(_trainers.clear)
_records: dict[Path, "TrackRecord"] = {}
clear_after_loan(_records.clear)


class Taught(NamedTuple):
    taught: int
    waiting: int


def chosen_source(project: Project) -> str:
    source = project.database.setting(setting_keys.SUGGESTIONS) or ALL
    is_gone = source.startswith(RUN_PREFIX) and source.removeprefix(RUN_PREFIX) not in project.runs.names()
    return ALL if is_gone else source


@without_collector()
def suggest(
    folder: Path, document_id: int, source: str = ALL, covered: Collection[int] = (), at_a_glance: bool = False
) -> Suggestions:
    """Returns suggestions from what other documents taught, and from the runs that have read this one.

    Ask once the document's words are read. `at_a_glance`, the learner reads only a few of its pages.
    """
    from projects.suggest.weighing.layer import with_runs

    with CoveredProject(Project.open(folder), covered) as project:
        document = project.documents.get(document_id)
        if not project.database.read_only:
            _read_again(project.source(document))
        suggestions = Suggestions()
        if not source.startswith(RUN_PREFIX):
            trainer = _trainer(project)
            trainer.work(project, _SLICE_SECONDS, may_read=False)
            truth = project.labels.get(document_id)
            suggestions = trainer.suggest(document_id, project.source(document), truth, at_a_glance=at_a_glance)
            if at_a_glance:
                suggestions = _only_found(suggestions)
        record = _record(project, source)
        weighed = with_runs(project, document, record.runs, record.without(document_id), suggestions)
        return _doubting_misfits(project.schema, weighed)


def _only_found(suggestions: Suggestions) -> Suggestions:
    """Returns them without saying that anything is absent, since it may be on a page that wasn't read."""
    fields = {name: ranked for name, ranked in suggestions.fields.items() if ranked and ranked[0].label.value}
    return Suggestions(fields=fields, tables={name: rows for name, rows in suggestions.tables.items() if rows})


def _doubting_misfits(schema: Schema, suggestions: Suggestions) -> Suggestions:
    """Returns them with little confidence in a value that doesn't fit, however many printings or readers have it."""
    from projects.suggest.rules.candidate import most_confidence  # the rules would add 0.14 s to the window's launch

    def doubted(name: str, each: Suggestion) -> Suggestion:
        field = schema.field(name)
        if not (field and each.label.value and each.confidence):
            return each
        return each.but(confidence=min(each.confidence, most_confidence(value_of(field, each.label))))

    fields = {name: tuple(doubted(name, each) for each in ranked) for name, ranked in suggestions.fields.items()}
    return suggestions.but(fields=fields)


def _read_again(document: Source) -> None:
    """Reads the first pages if the cache has lost them. The window still has their words, and so asks for none."""
    from projects.pages.words import cached_words, page_words

    if cached_words(document, 1) is None:
        with suppress(Refusal):  # the window says what is wrong with the file
            for page in document.page_numbers[:_FIRST_PAGES]:
                page_words(document, page)


@without_collector()
def catch_up(folder: Path, covered: Collection[int] = (), source: str = ALL) -> Taught:
    """Teaches for a short while. Call it again while any document is waiting."""
    with CoveredProject(Project.open(folder), covered) as project:
        uncounted = len(_record(project, source).waiting)
        if source.startswith(RUN_PREFIX):
            return Taught(0, uncounted)
        trainer = _trainer(project)
        trainer.work(project, _SLICE_SECONDS, may_read=True)
        if not trainer.waiting:
            trainer.learner.fit()
        return Taught(trainer.taught, max(trainer.waiting, uncounted))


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


def _record(project: Project, source: str) -> "TrackRecord":
    """Returns the record of the runs that the source has, after a short while of bringing it up to date."""
    from projects.suggest.weighing.hearing import weighed_runs
    from projects.suggest.weighing.record import TrackRecord

    if source.startswith(RUN_PREFIX):
        runs = [project.runs.get(source.removeprefix(RUN_PREFIX))]
    else:
        runs = [] if source == LEARNED else weighed_runs(project)
    record = _records.get(project.folder)
    if record is None or not record.is_for(project, runs):
        _records.clear()
        record = _records[project.folder] = TrackRecord(project, runs)
    record.work(project, _RECORD_SECONDS)
    return record
