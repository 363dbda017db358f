"""Documents that are captures of the same paper: scanned twice, or scanned and photographed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from projects.pages.words import cached_words
from projects.project import Project
from projects.system.progress import Monitor
from schema.documents import Document
from schema.fields import Schema
from schema.labels import Truth
from schema.normalise import Value
from schema.text import letters
from schema.values.compare import matches, may_match
from schema.values.stored import value_of

_SHARED = 0.75
"""The share of their words, and of their numbers, that two captures of one document have in common."""
_LEAST_WORDS = 8
_PAGES = 3
_RAREST, _NEIGHBOURS = 16, 8
"""A document is compared with the last few that share each of its rarest words, so the work grows as the set does."""
_TELLING = ("date", "money", "number", "code")


class _Print(NamedTuple):
    words: frozenset[str]
    numbers: frozenset[str]
    values: dict[str, Value]
    """Its labelled values, by field."""
    telling: frozenset[str]
    """The fields among them that differ between one issuer's documents."""


def near_duplicates(project: Project, monitor: Monitor | None = None) -> list[set[int]]:
    """Groups of two or more document ids, by labelled values and by words that are cached. It reads no page."""
    schema, truths, documents = project.schema, dict(project.labels.all()), list(project.documents)
    prints = {}
    for done, document in enumerate(documents):
        if monitor:
            monitor.report(done, len(documents), "Looking for copies")
        prints[document.id] = _print(schema, _words(project, document), truths.get(document.id, Truth()))
    groups = {document_id: {document_id} for document_id in prints}
    for one, other in _pairs(prints):
        if groups[one] is not groups[other] and _is_copy(prints[one], prints[other]):
            smaller, larger = sorted((groups[one], groups[other]), key=len)
            larger |= smaller
            groups.update(dict.fromkeys(smaller, larger))
    return sorted({id(group): group for group in groups.values() if len(group) > 1}.values(), key=min)


def _words(project: Project, document: Document) -> frozenset[str]:
    source = project.source(document)
    pages = [page.words for number in source.page_numbers[:_PAGES] if (page := cached_words(source, number))]
    if not pages and (given := project.set_words.get(document.id)):
        pages = list(given.pages[:_PAGES])
    return frozenset(letters(word.text) for page in pages for word in page) - {""}


def _print(schema: Schema, words: frozenset[str], truth: Truth) -> _Print:
    values = {
        field.name: value_of(field, label)
        for field in schema.fields
        if (label := truth.fields.get(field.name)) and label.value
    }
    telling = frozenset(field.name for field in schema.fields if field.name in values and field.kind in _TELLING)
    return _Print(words, frozenset(word for word in words if not word.isalpha()), values, telling)


def _pairs(prints: dict[int, _Print]) -> Iterator[tuple[int, int]]:
    counts = Counter(word for each in prints.values() for word in each.words)
    holders: dict[object, list[int]] = defaultdict(list)
    for document_id, each in prints.items():
        shared = sorted((counts[word], word) for word in each.words if counts[word] > 1)
        keys: list[object] = [word for _, word in shared[:_RAREST]]
        if len(each.telling) > 1:
            keys.append(frozenset((name, value.key) for name, value in each.values.items()))
        for other in sorted({other for key in keys for other in holders[key][-_NEIGHBOURS:]}):
            yield other, document_id
        for key in keys:
            holders[key].append(document_id)


def _is_copy(one: _Print, other: _Print) -> bool:
    both = [(value, other.values[name]) for name, value in one.values.items() if name in other.values]
    if len(one.telling) > 1 and one.values.keys() == other.values.keys() and all(matches(*pair) for pair in both):
        return True
    if min(len(one.words), len(other.words)) < _LEAST_WORDS:
        return False
    # One value may be a wrong label. More than one is another filling of the same form.
    if sum(not may_match(*pair) for pair in both) > 1:
        return one.words == other.words
    return _mostly_shared(one.words, other.words) and _mostly_shared(one.numbers, other.numbers)


def _mostly_shared(some: frozenset[str], others: frozenset[str]) -> bool:
    return len(some & others) >= _SHARED * max(len(some), len(others))
