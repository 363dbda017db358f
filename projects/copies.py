"""Documents that are captures of the same paper: scanned twice, or scanned and photographed."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, combinations
from typing import NamedTuple

from projects.document_words import cached_pages
from projects.project import Project
from projects.system.progress import Monitor
from schema.documents import Document
from schema.fields import Schema
from schema.labels import Truth
from schema.normalise import Value
from schema.text import letters
from schema.values.compare import matches, may_match
from schema.values.stored import value_of
from schema.words import Word

_SHARED = 0.75
"""The share of their words, and of their numbers, that two captures of one document have in common."""
_PAGES = 3
_RAREST_WORDS = 16
_LAST_HOLDERS = 8
_TELLING = ("date", "money", "number", "code")
"""The kinds of field that differ between one issuer's documents."""


class CopyRule(NamedTuple):
    """How readily documents are taken for copies."""

    least_words: int = 8
    """Documents with fewer words are copies only by their values."""
    compares_every_pair: bool = False
    """Otherwise only documents that share a rare word or all their values are, so the work grows as the set does."""
    needs_like_labels: bool = False
    """Values count only where they are telling and both documents have the same fields labelled, absent ones too."""


class Fingerprint(NamedTuple):
    words: tuple[str, ...]
    """Each once, and sorted. Sets of them took four times the memory."""
    numbers: tuple[str, ...]
    """The words that aren't all letters."""
    values: dict[str, Value]
    """Its labelled values, by field."""
    is_telling: bool
    """The values are enough to tell it from its issuer's other documents."""

    def interned(self) -> "Fingerprint":
        """Returns it sharing its words with other fingerprints."""
        return self._replace(words=tuple(map(sys.intern, self.words)), numbers=tuple(map(sys.intern, self.numbers)))


def near_duplicates(project: Project, monitor: Monitor | None = None) -> list[set[int]]:
    """Returns groups of two or more document ids, by labelled values and by words that are cached. It reads no page."""
    documents = list(project.documents)
    fingerprints = {}
    for done, document in enumerate(documents):
        if monitor:
            monitor.report(done, len(documents), "Looking for copies")
        fingerprints[document.id] = known_fingerprint(project, document, project.labels.get(document.id, in_class=True))
    return copies_among(fingerprints)


def known_fingerprint(project: Project, document: Document, truth: Truth) -> Fingerprint:
    """Returns a document's fingerprint by its labels and cached words."""
    return fingerprint(project.schema, _known_words(project, document), truth, CopyRule())


def copies_among(fingerprints: Mapping[int, Fingerprint]) -> list[set[int]]:
    return sorted((group for group in group_copies(fingerprints, CopyRule()) if len(group) > 1), key=min)


def fingerprint(schema: Schema, words: Iterable[Word], truth: Truth, rule: CopyRule) -> Fingerprint:
    """Returns what a document is compared by."""
    keys = tuple(sorted({letters(word.text) for word in words} - {""}))
    values = {}
    telling = 0
    for field in schema.fields:
        label = truth.fields.get(field.name)
        if label and (label.value or rule.needs_like_labels):
            values[field.name] = value_of(field, label)
            if label.value and field.kind in _TELLING:
                telling += 1
    return Fingerprint(keys, tuple(key for key in keys if not key.isalpha()), values, telling > 1).interned()


def group_copies(fingerprints: Mapping[int, Fingerprint], rule: CopyRule) -> list[set[int]]:
    """Returns every document's id in one group with those of its copies, in the order of the groups' first members."""
    groups = {document_id: {document_id} for document_id in fingerprints}
    pairs = combinations(fingerprints, 2) if rule.compares_every_pair else _likely_pairs(fingerprints)
    for one, other in pairs:
        if groups[one] is not groups[other] and is_copy(fingerprints[one], fingerprints[other], rule):
            smaller, larger = sorted((groups[one], groups[other]), key=len)
            larger |= smaller
            groups.update(dict.fromkeys(smaller, larger))
    return list({id(group): group for group in groups.values()}.values())


def is_copy(one: Fingerprint, other: Fingerprint, rule: CopyRule) -> bool:
    is_labelled_alike = one.is_telling and other.is_telling and one.values.keys() == other.values.keys()
    if is_labelled_alike and all(matches(*pair) for pair in _paired_values(one, other)):
        return True
    if min(len(one.words), len(other.words)) < rule.least_words:
        return False
    values_count = is_labelled_alike or not rule.needs_like_labels
    if values_count and _is_another_filling(one, other):
        return one.words == other.words
    return _mostly_shared(one.numbers, other.numbers) and _mostly_shared(one.words, other.words)


def _known_words(project: Project, document: Document) -> Iterator[Word]:
    """Returns the cached words of the first pages, or else those that came with the document's data set."""
    source = project.source(document)
    pages = [page.words for page in cached_pages(source, source.page_numbers[:_PAGES])]
    if not pages and (given := project.set_words.get(document.id)):
        pages = list(given.pages[:_PAGES])
    return chain.from_iterable(pages)


def _likely_pairs(fingerprints: Mapping[int, Fingerprint]) -> Iterator[tuple[int, int]]:
    """Yields each document with the last few that share one of its rarest words, or all its values."""
    counts = Counter(chain.from_iterable(each.words for each in fingerprints.values()))
    holders: dict[object, list[int]] = defaultdict(list)
    for document_id, each in fingerprints.items():
        earlier = set()
        for key in _search_keys(each, counts):
            earlier.update(holders[key][-_LAST_HOLDERS:])
            holders[key].append(document_id)
        for other in sorted(earlier):
            yield other, document_id


def _search_keys(own: Fingerprint, counts: Counter[str]) -> list[object]:
    shared = sorted((counts[word], word) for word in own.words if counts[word] > 1)
    keys: list[object] = [word for _, word in shared[:_RAREST_WORDS]]
    if own.is_telling:
        keys.append(frozenset((name, value.key) for name, value in own.values.items()))
    return keys


def _paired_values(one: Fingerprint, other: Fingerprint) -> Iterator[tuple[Value, Value]]:
    return ((value, other.values[name]) for name, value in one.values.items() if name in other.values)


def _is_another_filling(one: Fingerprint, other: Fingerprint) -> bool:
    """Returns whether more than one value differs. A single one may be a wrong label."""
    differing = 0
    for pair in _paired_values(one, other):
        differing += not may_match(*pair)
        if differing > 1:
            return True
    return False


def _mostly_shared(some: tuple[str, ...], others: tuple[str, ...]) -> bool:
    return len(set(some).intersection(others)) >= _SHARED * max(len(some), len(others))
