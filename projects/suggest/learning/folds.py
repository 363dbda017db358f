"""Reading a document with a learner that was taught neither it nor a copy of it. For worker processes."""

import json
import math
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from projects.editing.suggestions import Suggestion
from projects.pages.source import Source
from projects.pages.words import page_words
from projects.project import Project
from projects.suggest.learning.trainer import Trainer, cached_pages
from projects.system.worker_loan import clear_after_loan
from schema.answers import Answer, Reading
from schema.fields import FieldDef
from schema.labels import Truth
from schema.text import letters
from schema.values.stored import answer_of, row_answers

_COPY = 0.75
"""The share of their words, and of their numbers, that two captures of one document have in common."""
_LEAST_CONFIDENCE = 0.3
_NOT_TAUGHT = -1


class _Member(NamedTuple):
    id: int
    hash: str
    words: list[str]
    values: list[str]
    fold: int


def plan(folder: Path, ids: list[int], folds: int, path: Path) -> None:
    """Deals the documents into folds, each with its copies, and writes that down."""
    members: list[_Member] = []
    with Project.open(folder) as project:
        for document in project.documents.many(ids):
            words, values = _words(project.source(document)), _values(project, document.id)
            members.append(_Member(document.id, document.hash, sorted(words), values, len(members)))
    sets = [frozenset(member.words) for member in members]
    groups = list(range(len(members)))
    for at, member in enumerate(members):
        twins = {
            groups[other]
            for other in range(at)
            if _is_copy(sets[at], member.values, sets[other], members[other].values)
        }
        if twins:
            groups = [at if group in twins else group for group in groups]
    numbers = {group: number % folds for number, group in enumerate(dict.fromkeys(groups))}
    dealt = [member._replace(fold=numbers[group]) for member, group in zip(members, groups, strict=True)]
    path.write_text(json.dumps(dealt), encoding="utf-8")


def teach(folder: Path, path: Path, fold: int) -> None:
    """Fills the fold's notebook, from which any worker can then load it quickly."""
    _trainer(folder, path, path.stat().st_mtime_ns, fold)


def read(source: Source, path: Path) -> Reading:
    folder, stamp = source.cache.parent, path.stat().st_mtime_ns
    page_words(source, 1)
    members = _members(path, stamp)
    own = next((member for member in members if member.hash == source.path.stem), None)
    if own is None:
        with Project.open(folder) as project:
            document = project.documents.with_hash(source.path.stem)
            words, values = _words(source), _values(project, document.id) if document else []
        own = next((each for each in members if _is_copy(words, values, frozenset(each.words), each.values)), None)
    trainer = _trainer(folder, path, stamp, own.fold if own else 0)
    for number in source.page_numbers if trainer.schema.tables else trainer.page_numbers(source):
        page_words(source, number)
    suggestions = trainer.suggest(_NOT_TAUGHT, source, Truth())
    return Reading(
        fields={
            field.name: _answer(field, suggestions.fields[field.name])
            for field in trainer.schema.fields
            if field.name in suggestions.fields
        },
        tables={
            table.name: tuple(row_answers(table, row.cells) for row in suggestions.tables[table.name])
            for table in trainer.schema.tables
            if table.name in suggestions.tables
        },
    )


@lru_cache(maxsize=1)
def _members(path: Path, stamp: int) -> list[_Member]:
    return [_Member(*member) for member in json.loads(path.read_bytes())]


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
clear_after_loan(_trainer.cache_clear)


def _words(source: Source) -> frozenset[str]:
    return frozenset(letters(word.text) for page in cached_pages(source, [1]) for word in page.words) - {""}


def _values(project: Project, document_id: int) -> list[str]:
    """Its checked values, if they are enough to tell it from every other document."""
    labels, schema = project.labels.get(document_id).only_checked().fields, project.schema
    valued = [(field, labels[field.name].value) for field in schema.fields if field.name in labels]
    telling = sum(field.kind in ("date", "money", "number", "code") for field, value in valued if value)
    return [f"{field.name}={letters(value or '')}" for field, value in valued] if telling > 1 else []


def _is_copy(words: frozenset[str], values: list[str], other_words: frozenset[str], other_values: list[str]) -> bool:
    if values and other_values and len(values) == len(other_values):
        if values == other_values:
            return True
        if sum(a != b for a, b in zip(values, other_values, strict=True)) > 1:
            return words == other_words
    if not _mostly_shared(words, other_words):
        return False
    numbers, other_numbers = (frozenset(word for word in each if not word.isalpha()) for each in (words, other_words))
    return _mostly_shared(numbers, other_numbers)


def _mostly_shared(some: frozenset[str], others: frozenset[str]) -> bool:
    return len(some & others) >= _COPY * max(len(some), len(others))


def _answer(field: FieldDef, ranked: tuple[Suggestion, ...]) -> Answer:
    if not ranked or ranked[0].label.value is None:
        return Answer(reason="It seems not to be printed.")
    best = ranked[0]
    if (best.confidence or 0) < _LEAST_CONFIDENCE:
        return Answer(reason=f"The likeliest value, {best.label.value}, is too doubtful.")
    return answer_of(field, best.label, confidence=best.confidence)
