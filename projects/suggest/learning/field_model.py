"""Learning one field: first which words are its value, then how they are really spelt."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, product

import numpy as np
from rapidfuzz import fuzz

from projects.editing.suggestions import Suggestion, absence
from projects.suggest.learning.candidate_set import (
    ABSENT_ROW,
    MISSED_ROW,
    TEMPLATES,
    CandidateSet,
    candidate_set_of,
    located,
)
from projects.suggest.learning.document_text import DocumentText
from projects.suggest.learning.example import Neighbours, TrainingExample
from projects.suggest.learning.features import matrix
from projects.suggest.learning.options import Option, is_free_text, parts_at, worded
from projects.suggest.learning.ranker import Ranker, RankerExample
from projects.suggest.learning.spelling import ROUGHLY_ALIKE, Respelling, Vocabulary
from projects.suggest.rules.candidate import most_confidence
from projects.suggest.softmax import Floats, softmax
from schema.fields import FieldDef, Schema
from schema.labels import Label, Place
from schema.normalise import normalise, own_rules
from schema.normalise.text_keys import text_key
from schema.values.compare import may_match
from schema.values.meanings import means
from schema.values.stored import label_of, stored_value, value_of

_SHOWN = 6
_REQUIRED_YET_ABSENT = 0.25
"""Where a required field seems absent, its caption was more likely misread."""
_CAUTION = 1.3
"""A model is surer of a new document than it should be, having fitted all that it saw."""
_SHORTEST_FUZZY = 6
_MOST_ANCHORS = 4
_SAME_PLACE = 0.3
"""The share of the smaller box that two boxes at one place have in common."""

Nearest = Sequence[tuple[int, float]]
"""Taught documents' ids with the likeness of their layouts, likest first."""
_Spellings = list[tuple[str, float]]
"""Texts, each with the chance that it is the true spelling."""


class FieldModel:
    def __init__(self, schema: Schema, field: FieldDef) -> None:
        self.schema = schema
        self.field = field
        self.examples: dict[int, TrainingExample] = {}
        self._chooser = Ranker()
        self._speller = Ranker()

    def add(self, document_id: int, example: TrainingExample) -> None:
        self.forget(document_id)
        self.examples[document_id] = example
        self._chooser.add(document_id, example.choosing)
        if example.spelling:
            self._speller.add(document_id, example.spelling)

    def forget(self, document_id: int, *, still_true: bool = False) -> None:
        """Drops a document's example. One that is `still_true` may leave its trace in the weights."""
        self.examples.pop(document_id, None)
        for ranker in (self._chooser, self._speller):
            if still_true:
                ranker.retire(document_id)
            else:
                ranker.remove(document_id)

    def fit(self) -> None:
        self._chooser.fit()
        self._speller.fit()

    def example_from(self, document_id: int, document: DocumentText, label: Label, nearest: Nearest) -> TrainingExample:
        """Returns what a label teaches. Its document is described as for a suggestion, from the others alone."""
        neighbours = self._neighbours(document_id, nearest)
        schema = self._schema_for(document)
        candidates = candidate_set_of(schema, self.field, document, neighbours, list(self._labelled(document, label)))
        if document.prose and not label.place_checked:  # an import takes any printing, and a text has many
            label = label.but(places=())
        found = self._right_options(candidates.options, label)
        right = np.zeros(candidates.features.shape[0], bool)
        right[found or self._row_off_the_page(candidates, label)] = True
        choosing = self._chooser.example(candidates.features, right)
        anchors = candidates.described[np.array(found[:_MOST_ANCHORS], int)]
        if not found:
            return TrainingExample(label.value, (), ("", ""), anchors, choosing, None)
        option = candidates.options[found[0]]
        spelling = self._spelling_example(option, label, neighbours) if self._may_be_misread(option) else None
        return TrainingExample(label.value, option.places, _flanks(option), anchors, choosing, spelling)

    def suggest(self, document_id: int, document: DocumentText, nearest: Nearest) -> tuple[Suggestion, ...]:
        """Returns the likeliest values, and absence if the schema allows it, the likeliest first."""
        neighbours = self._neighbours(document_id, nearest)
        candidates = candidate_set_of(self._schema_for(document), self.field, document, neighbours)
        scores = self._chooser.scores(candidates.features, without=document_id)
        chances = softmax(scores / _CAUTION if neighbours else scores)
        source = "learned" if neighbours else "rules"
        offers = list(self._from_page(document_id, candidates.options, chances, neighbours, source))
        for value, chance in zip(candidates.recalled, chances[len(candidates.options) :], strict=False):
            label = Label(state="inferred", value=value, origin="accepted", source=source)
            offers.append(Suggestion(label=label, confidence=chance, from_memory=True))
        most_values = _SHOWN
        if absent := absence(self.field, source):
            chance = chances[ABSENT_ROW]
            if self.field.required and neighbours:
                chance *= _REQUIRED_YET_ABSENT
            offers.append(Suggestion(label=absent, confidence=chance))
            most_values -= 1
        return _first_values(self._pooled(offers), most_values)

    def _schema_for(self, document: DocumentText) -> Schema:
        return self.schema.of_class(document.class_name).in_locale(document.locale)

    def _pooled(self, offers: list[Suggestion]) -> list[Suggestion]:
        """Returns each value's best offer with the confidence of all its offers, the likeliest first."""
        by_value: dict[str | None, list[Suggestion]] = defaultdict(list)
        for offer in sorted(offers, key=_confidence, reverse=True):
            key = value_of(self.field, offer.label).key if offer.label.value else None
            by_value[key].append(offer)
        pooled = [same[0].but(confidence=round(sum(map(_confidence, same)), 3)) for same in by_value.values()]
        return sorted(pooled, key=_confidence, reverse=True)

    def _from_page(
        self, document_id: int, options: Sequence[Option], chances: Floats, neighbours: Neighbours, source: str
    ) -> Iterator[Suggestion]:
        """Yields the likeliest options, each in every spelling that it may really have."""
        chosen = _likeliest(options, chances)
        doubted = [option for option, _ in chosen if neighbours and self._may_be_misread(option)]
        spellings = self._weigh_spellings(document_id, doubted, neighbours)
        for option, chance in chosen:
            label = label_of(
                option.value, printed=option.printed or None, places=option.places, origin="accepted", source=source
            )
            if option.why:
                label = label.but(state="inferred", printed=None)
            if option.value.key not in spellings:
                confidence = min(chance, self._legibility(option, options))
                yield Suggestion(label=label, confidence=confidence, why=option.why)
                continue
            for text, share in spellings[option.value.key]:
                value = normalise(self.schema, self.field, text)
                is_respelt = value.key != option.value.key
                yield Suggestion(label=label.but(value=value.text), confidence=chance * share, from_memory=is_respelt)

    def _weigh_spellings(
        self, document_id: int, options: Sequence[Option], neighbours: Neighbours
    ) -> dict[str, _Spellings]:
        """Returns each option's spellings, by its value's key."""
        if not options:
            return {}
        vocabulary = _vocabulary(neighbours)
        groups = [_respellings(option, vocabulary, neighbours) for option in options]
        features = matrix([each.features for each in chain.from_iterable(groups)])
        scores = self._speller.scores(features, without=document_id)
        scores_by_group = np.split(scores, np.cumsum([len(group) for group in groups])[:-1])
        spellings = {}
        for option, group, scored in zip(options, groups, scores_by_group, strict=True):
            weighed = zip(group, softmax(scored), strict=True)
            spellings[option.value.key] = [(each.text, chance) for each, chance in weighed if each.text]
        return spellings

    def _spelling_example(self, option: Option, label: Label, neighbours: Neighbours) -> RankerExample:
        offers = _respellings(option, _vocabulary(neighbours), neighbours)
        wanted = self._key(label.value)
        right = np.array([bool(each.text) and self._key(each.text) == wanted for each in offers])
        right[-1] = not right.any()  # the last stands for every other spelling
        return RankerExample(matrix([each.features for each in offers]), right)

    def _legibility(self, chosen: Option, options: Sequence[Option]) -> float:
        """Returns the most confidence that an option may have: for an amount, OCR's in its clearest printing."""
        if self.field.kind != "money":
            return most_confidence(chosen.value)
        return max(option.parts[0].legibility for option in options if option.value.key == chosen.value.key)

    def _key(self, value: str | None) -> str:
        return stored_value(own_rules(self.field), value or "").key

    def _neighbours(self, document_id: int, nearest: Nearest) -> Neighbours:
        return [
            (self.examples[other], likeness)
            for other, likeness in nearest
            if other != document_id and other in self.examples
        ]

    def _may_be_misread(self, option: Option) -> bool:
        is_named = option.value.text in (*self.field.aliases, *self.field.choices) or means(self.field, "currency")
        return is_free_text(self.field) and not is_named and option.parts[0].line.by_ocr

    def _labelled(self, document: DocumentText, label: Label) -> Iterator[Option]:
        """Yields the label's own words, which may be no run that is otherwise on offer."""
        if label.value and (is_free_text(self.field) or self.field.kind == "code"):
            yield from located(self.schema, self.field, document, label.value)
            if parts := parts_at(document, [place for place in label.places if not place.printing]):
                yield worded(self.schema, self.field, parts)

    def _right_options(self, options: Sequence[Option], label: Label) -> list[int]:
        """Returns the indices of the options that say the value, or nearly. Those at its place go before the rest."""
        if label.value is None:
            return []
        true = value_of(self.field, label)
        found = [at for at, option in enumerate(options) if may_match(option.value, true)]
        if not found and is_free_text(self.field):
            found = _most_alike(options, true.key, is_placed=bool(label.places))
        return [at for at in found if _overlap(options[at].places, label.places)] or found

    def _row_off_the_page(self, candidates: CandidateSet, label: Label) -> int:
        """Returns the row of features that is right for a label that is none of the options."""
        if label.value is None:
            return ABSENT_ROW
        keys = [self._key(value) for value in candidates.recalled]
        wanted = self._key(label.value)
        return len(candidates.options) + keys.index(wanted) if wanted in keys else MISSED_ROW


def _confidence(suggestion: Suggestion) -> float:
    return float(suggestion.confidence or 0)


def _first_values(ranked: list[Suggestion], count: int) -> tuple[Suggestion, ...]:
    """Returns the first so many values, and absence wherever it ranks."""
    values = [each for each in ranked if each.label.value][:count]
    return tuple(each for each in ranked if each in values or not each.label.value)


def _likeliest(options: Sequence[Option], chances: Floats) -> list[tuple[Option, float]]:
    """Returns the best option of each of the likeliest values, with the chance of all that value's options."""
    best: dict[str, Option] = {}
    summed: dict[str, float] = defaultdict(float)
    for at in np.argsort(-chances[: len(options)], kind="stable"):
        key = options[at].value.key
        best.setdefault(key, options[at])
        summed[key] += chances[at]
    return [(best[key], summed[key]) for key in sorted(summed, key=lambda key: -summed[key])[:_SHOWN]]


def _most_alike(options: Sequence[Option], key: str, *, is_placed: bool) -> list[int]:
    """Returns the indices of the options most like a text, if they are like enough. A short text needs a place."""
    if not options or (len(key) < _SHORTEST_FUZZY and not is_placed):
        return []
    likenesses = [fuzz.ratio(key, option.value.key) for option in options]
    best = max(likenesses)
    if best < ROUGHLY_ALIKE:
        return []
    return [at for at, likeness in enumerate(likenesses) if likeness == best]


def _flanks(option: Option) -> tuple[str, str]:
    """Returns the word just before an option and the word just after it. Either may be empty."""
    if not option.parts:
        return "", ""
    first, last = option.parts[0], option.parts[-1]
    before = first.line.text[: first.start].split()
    after = last.line.text[last.end :].split()
    return "".join(before[-1:]), "".join(after[:1])


def _vocabulary(neighbours: Neighbours) -> Vocabulary:
    return Vocabulary([example.value for example, _ in reversed(neighbours) if example.value])


def _respellings(option: Option, vocabulary: Vocabulary, neighbours: Neighbours) -> list[Respelling]:
    likest_last = reversed(neighbours[: TEMPLATES + 1])
    nearby = {text_key(example.value): likeness for example, likeness in likest_last if example.value}
    words = [word for part in option.parts for word in part.words]
    return vocabulary.spellings(option.value.text, words, nearby)


def _overlap(some: Sequence[Place], others: Sequence[Place]) -> bool:
    return any(
        one.page == other.page and one.box.overlap(other.box) > _SAME_PLACE * min(one.box.area, other.box.area)
        for one, other in product(some, others)
    )
