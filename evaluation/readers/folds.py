"""Reading a document with a learner that was taught neither it nor a copy of it. For worker processes."""

import json
import math
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from projects.copies import CopyRule, Fingerprint, fingerprint, group_copies, is_copy
from projects.document_words import cached_pages
from projects.editing.suggestions import Suggestions
from projects.pages.source import Source
from projects.pages.words import page_words
from projects.project import Project
from projects.suggest.learning.offering import as_reading
from projects.suggest.learning.trainer import Trainer
from projects.system.worker_loan import clear_after_loan
from schema.answers import Answer, Reading
from schema.documents import Document
from schema.fields import FieldDef
from schema.labels import Truth
from schema.values.class_labels import class_label
from schema.values.stored import answer_of
from schema.words import Word

_COPIES = CopyRule(least_words=0, compares_every_pair=True, needs_like_labels=True)
"""A copy that is missed would be read by a model that saw it, so a doubtful pair counts as copies."""
_LEAST_CONFIDENCE = 0.3
_NOT_TAUGHT = -1


class _Member(NamedTuple):
    id: int
    hash: str
    fold: int


def plan(folder: Path, ids: list[int], folds: int, path: Path) -> None:
    """Deals the documents into folds, each with its copies, and writes that down."""
    with Project.open(folder) as project:
        documents = project.documents.many(ids)
        fingerprints = {document.id: _fingerprint(project, document) for document in documents}
    fold_of = {}
    for number, group in enumerate(group_copies(fingerprints, _COPIES)):
        fold_of.update(dict.fromkeys(group, number % folds))
    members = [_Member(document.id, document.hash, fold_of[document.id]) for document in documents]
    path.write_text(json.dumps(members), encoding="utf-8")


def teach(folder: Path, path: Path, fold: int) -> None:
    """Fills the fold's cache of examples, from which any worker can then load it quickly."""
    _trainer(folder, path, path.stat().st_mtime_ns, fold)


def read(source: Source, path: Path, *, names_class: bool = False) -> Reading:
    """Reads a document with the learner of its fold in the plan at `path`: as its class, or as the likeliest one."""
    folder = source.cache.parent
    stamp = path.stat().st_mtime_ns
    page_words(source, 1)
    trainer = _trainer(folder, path, stamp, _fold_of(source, path, stamp))
    numbers = source.page_numbers if trainer.schema.tables else trainer.page_numbers(source)
    for number in numbers:
        page_words(source, number)
    truth = _only_class(trainer, source, names_class)
    schema = truth.own_schema(trainer.schema)
    suggestions = trainer.suggest(_NOT_TAUGHT, source, truth)
    return as_reading(schema if names_class else schema.without_classes(), suggestions, _answer)


def _only_class(trainer: Trainer, source: Source, names_class: bool) -> Truth:
    """Returns a truth with nothing but the class that the document is to be read as."""
    field = trainer.schema.class_field
    if field is None:
        return Truth()
    if names_class:
        ranked = trainer.suggest_class(_NOT_TAUGHT, source)
        return Truth(fields={field: ranked[0].label} if ranked else {})
    with Project.open(source.cache.parent) as project:
        document = project.documents.with_hash(source.path.stem)
    return Truth(fields={field: class_label(document.class_name)} if document and document.class_name else {})


def _fold_of(source: Source, path: Path, stamp: int) -> int:
    """Returns the fold that holds the document or a copy of it, or else the first."""
    for member in _members(path, stamp):
        if member.hash == source.path.stem:
            return member.fold
    folder = source.cache.parent
    with Project.open(folder) as project:
        document = project.documents.with_hash(source.path.stem)
        truth = project.labels.get(document.id).only_checked() if document else Truth()
        own = fingerprint(project.schema, _first_words(source), truth, _COPIES)
    return next((fold for other, fold in _fingerprints(folder, path, stamp) if is_copy(own, other, _COPIES)), 0)


# `stamp` is when the plan was written, so that what is kept of an older plan is not used.
@lru_cache(maxsize=1)
def _members(path: Path, stamp: int) -> list[_Member]:
    return [_Member(*member) for member in json.loads(path.read_bytes())]


@lru_cache(maxsize=1)
def _fingerprints(folder: Path, path: Path, stamp: int) -> list[tuple[Fingerprint, int]]:
    """Returns each member's fingerprint and fold."""
    folds = {member.id: member.fold for member in _members(path, stamp)}
    with Project.open(folder) as project:
        return [(_fingerprint(project, each), folds[each.id]) for each in project.documents.many(list(folds))]


@lru_cache(maxsize=8)
def _trainer(folder: Path, path: Path, stamp: int, fold: int) -> Trainer:
    with Project.open(folder) as project:
        others = {member.id for member in _members(path, stamp) if member.fold != fold}
        trainer = Trainer(project, path.with_name(f"fold-{fold}.db"), others)
        trainer.notice_changes(project)
        while trainer.waiting:
            trainer.work(project, math.inf, may_read=True)
    return trainer


clear_after_loan(_members.cache_clear)
clear_after_loan(_fingerprints.cache_clear)
clear_after_loan(_trainer.cache_clear)


def _fingerprint(project: Project, document: Document) -> Fingerprint:
    truth = project.labels.get(document.id).only_checked()
    return fingerprint(project.schema, _first_words(project.source(document)), truth, _COPIES)


def _first_words(source: Source) -> list[Word]:
    return [word for page in cached_pages(source, [1]) for word in page.words]


def _answer(field: FieldDef, suggestions: Suggestions) -> Answer:
    ranked = suggestions.fields[field.name]
    if not ranked or ranked[0].label.value is None:
        return Answer(reason="It seems not to be printed.")
    best = ranked[0]
    if (best.confidence or 0) < _LEAST_CONFIDENCE:
        return Answer(reason=f"The likeliest value, {best.label.value}, is too doubtful.")
    return answer_of(field, best.label, confidence=best.confidence)
