"""Learning one field: first which words are its value, then how they are really spelt."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from projects.editing.suggestions import Suggestion, absence
from projects.suggest.learning.candidate_set import (
    ABSENT_ROW,
    TEMPLATES,
    CandidateSet,
    candidate_set_of,
    located,
)
from projects.suggest.learning.context import caption_of
from projects.suggest.learning.document_text import DocumentText
from projects.suggest.learning.options import Option, is_free_text, parts_at, worded
from projects.suggest.learning.right_rows import at_the_rules_place, key_of, right_rows
from projects.suggest.learning.spelling import Respelling, Vocabulary
from projects.suggest.ranking import confidence, corrections
from projects.suggest.ranking.example import Foresight, Neighbours, TrainingExample
from projects.suggest.ranking.features import matrix
from projects.suggest.ranking.ranker import Ranker, RankerExample
from projects.suggest.ranking.starting_weights import family_of, starting_weights
from projects.suggest.rules.candidate import most_confidence
from projects.suggest.rules.inferring import with_likelier_reading
from projects.suggest.softmax import Floats, softmax
from schema.fields import FieldDef, Schema
from schema.labels import Label
from schema.normalise import normalise
from schema.normalise.text_keys import text_key
from schema.page.lines import LinePart
from schema.values.compare import labels_match
from schema.values.meanings import means
from schema.values.stored import label_of, value_of

_SHOWN = 6
_REQUIRED_YET_ABSENT = 0.25
"""Where a required field seems absent, its caption was more likely misread."""
_MOST_ANCHORS = 4
_LEGIBLE = 0.9

Nearest = Sequence[tuple[int, float]]
"""Taught documents' ids with the likeness of their layouts, likest first."""
_Spellings = list[tuple[str, float]]
"""Texts, each with the chance that it is the true spelling."""


class Weighing(NamedTuple):
    """A field's suggestions for one document, and what they were made from."""

    ranked: tuple[Suggestion, ...]
    candidates: CandidateSet
    signs: dict[str, float]
    """What bears on whether the first is right."""
    foresight: Foresight


class FieldModel:
    def __init__(self, schema: Schema, field: FieldDef) -> None:
        self.schema = schema
        self.field = field
        self.examples: dict[int, TrainingExample] = {}
        self.chooser = Ranker(starting_weights(family_of(field)))
        self._speller = Ranker(starting_weights())

    def add(self, document_id: int, example: TrainingExample) -> None:
        self.forget(document_id)
        self.examples[document_id] = example
        self.chooser.add(document_id, example.choosing)
        if example.spelling:
            self._speller.add(document_id, example.spelling)

    def forget(self, document_id: int, *, still_true: bool = False) -> None:
        """Drops a document's example. One that is `still_true` may leave its trace in the weights."""
        self.examples.pop(document_id, None)
        for ranker in (self.chooser, self._speller):
            if still_true:
                ranker.retire(document_id)
            else:
                ranker.remove(document_id)

    def fit(self) -> None:
        self.chooser.fit()
        self._speller.fit()

    def example_from(self, document_id: int, document: DocumentText, label: Label, nearest: Nearest) -> TrainingExample:
        """Returns what a label teaches. Its document is described as for a suggestion, from the others alone."""
        neighbours = self._neighbours(document_id, nearest)
        ranked, candidates, _, foresight = self.weigh(document_id, document, nearest, in_haste=True)
        foresight = foresight._replace(right=bool(ranked) and labels_match(self.field, ranked[0].label, label))
        known = {option.parts for option in candidates.options}
        more = list(self._labelled(document, label))
        if any(not neighbours or option.parts not in known for option in more):
            candidates = candidate_set_of(self._schema_for(document), self.field, document, neighbours, more)
        right = right_rows(self.field, candidates, label)
        if not label.place_checked:
            right = at_the_rules_place(candidates, right)
        choosing = self.chooser.example(candidates.features, right)
        found = np.flatnonzero(right[: len(candidates.options)])
        scores = self.chooser.scores(candidates.features[found], in_haste=True)
        found = found[np.argsort(-scores, kind="stable")]
        anchors = candidates.described[found[:_MOST_ANCHORS]]
        example = TrainingExample(label.value, (), ("", ""), anchors, choosing, None, foresight=foresight)
        if not len(found):
            return example
        option = candidates.options[found[0]]
        return example._replace(
            places=option.places,
            flanks=_flanks(option),
            spelling=self._spelling_example(option, label, neighbours) if self._may_be_misread(option) else None,
            printed=option.printed,
            caption=_caption(option.parts),
        )

    def weigh(self, document_id: int, document: DocumentText, nearest: Nearest, *, in_haste: bool = False) -> Weighing:
        """Returns the likeliest values, and absence if the schema allows it, the likeliest first."""
        neighbours = self._neighbours(document_id, nearest)
        candidates = candidate_set_of(self._schema_for(document), self.field, document, neighbours)
        ranked = self._ranked(document_id, candidates, neighbours, in_haste)
        if not ranked:
            return Weighing((), candidates, {}, Foresight())
        alike = self._of_one_source(document_id, nearest)
        if corrections.is_a_name(self.field):
            ranked = corrections.corrected_name(ranked, alike)
        else:
            ranked = corrections.corrected_caption(ranked, alike, partial(_caption_at, document))
        parts = parts_at(document, ranked[0].label.places)
        must_not_rise = confidence.must_not_rise(self.field, ranked[0], parts)
        ranked = [with_likelier_reading(self.field, each, document.pages, document.locale) for each in ranked]
        first = ranked[0]
        signs = confidence.signs_of(self.field, first, parts, neighbours)
        foresight = Foresight(first.label.value, _caption(parts), confidence.expected(signs))
        record = [example.foresight for other, example in self.examples.items() if other != document_id]
        sure = confidence.tempered(confidence.by_record(foresight.expected, record), signs)
        if must_not_rise:
            sure = min(sure, _confidence(first))
        if corrections.was_overruled(self.field, foresight, alike):
            sure = min(sure, corrections.MOST_ONCE_OVERRULED)
        return Weighing(confidence.led_with(ranked, sure), candidates, signs, foresight)

    def _ranked(
        self, document_id: int, candidates: CandidateSet, neighbours: Neighbours, in_haste: bool
    ) -> list[Suggestion]:
        """Returns the suggestions with the chances that the model itself gives them."""
        chances = softmax(self.chooser.cautious_scores(candidates.features, document_id, in_haste=in_haste))
        source = _source(neighbours)
        offers = list(self._from_page(document_id, candidates.options, chances, neighbours, in_haste))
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

    def _of_one_source(self, document_id: int, nearest: Nearest) -> list[TrainingExample]:
        """Returns the examples of the documents that seem to come from this one's source, newest first."""
        alike = {other for other, likeness in nearest if likeness >= corrections.SAME_SOURCE} - {document_id}
        return [example for other, example in reversed(self.examples.items()) if other in alike]

    def _schema_for(self, document: DocumentText) -> Schema:
        return self.schema.of_class(document.class_name).in_locale(document.locale)

    def _pooled(self, offers: list[Suggestion]) -> list[Suggestion]:
        """Returns each value's best offer with the confidence of all its offers, the likeliest first."""
        by_value: dict[str | None, list[Suggestion]] = defaultdict(list)
        for offer in sorted(offers, key=_confidence, reverse=True):
            key = value_of(self.field, offer.label).key if offer.label.value else None
            by_value[key].append(offer)
        pooled = [same[0].but(confidence=min(1.0, sum(map(_confidence, same)))) for same in by_value.values()]
        return sorted(pooled, key=_confidence, reverse=True)

    def _from_page(
        self, document_id: int, options: Sequence[Option], chances: Floats, neighbours: Neighbours, in_haste: bool
    ) -> Iterator[Suggestion]:
        """Yields the likeliest options, each in every spelling that it may really have."""
        source = _source(neighbours)
        chosen = _likeliest(options, chances)
        doubted = [option for option, _ in chosen if neighbours and self._may_be_misread(option)]
        spellings = self._weigh_spellings(document_id, doubted, neighbours, in_haste)
        for option, chance in chosen:
            label = label_of(
                option.value, printed=option.printed or None, places=option.places, origin="accepted", source=source
            )
            if option.why:
                label = label.but(state="inferred", printed=None)
            if option.value.key not in spellings:
                capped = min(chance, self._legibility(option, options))
                yield Suggestion(label=label, confidence=capped, why=option.why)
                continue
            for text, share in spellings[option.value.key]:
                value = normalise(self.schema, self.field, text)
                is_respelt = value.key != option.value.key
                yield Suggestion(label=label.but(value=value.text), confidence=chance * share, from_memory=is_respelt)

    def _weigh_spellings(
        self, document_id: int, options: Sequence[Option], neighbours: Neighbours, in_haste: bool
    ) -> dict[str, _Spellings]:
        """Returns each option's spellings, by its value's key."""
        if not options:
            return {}
        vocabulary = _vocabulary(neighbours)
        groups = [_respellings(option, vocabulary, neighbours) for option in options]
        features = matrix([each.features for each in chain.from_iterable(groups)])
        scores = self._speller.scores(features, without=document_id, in_haste=in_haste)
        scores_by_group = np.split(scores, np.cumsum([len(group) for group in groups])[:-1])
        spellings = {}
        for option, group, scored in zip(options, groups, scores_by_group, strict=True):
            weighed = zip(group, softmax(scored), strict=True)
            spellings[option.value.key] = [(each.text, chance) for each, chance in weighed if each.text]
        return spellings

    def _spelling_example(self, option: Option, label: Label, neighbours: Neighbours) -> RankerExample:
        offers = _respellings(option, _vocabulary(neighbours), neighbours)
        wanted = key_of(self.field, label.value)
        right = np.array([bool(each.text) and key_of(self.field, each.text) == wanted for each in offers])
        right[-1] = not right.any()  # the last stands for every other spelling
        return RankerExample(matrix([each.features for each in offers]), right, np.ones(len(right), int))

    def _legibility(self, chosen: Option, options: Sequence[Option]) -> float:
        """Returns the most confidence that an option may have: for an amount, OCR's in its clearest printing."""
        if self.field.kind != "money":
            return most_confidence(chosen.value)
        return max(option.parts[0].legibility for option in options if option.value.key == chosen.value.key)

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


def _source(neighbours: Neighbours) -> str:
    return "learned" if neighbours else "rules"


def _confidence(suggestion: Suggestion) -> float:
    return float(suggestion.confidence or 0)


def _first_values(ranked: list[Suggestion], count: int) -> list[Suggestion]:
    """Returns the first so many values, and absence wherever it ranks."""
    values = [each for each in ranked if each.label.value][:count]
    return [each for each in ranked if each in values or not each.label.value]


def _likeliest(options: Sequence[Option], chances: Floats) -> list[tuple[Option, float]]:
    """Returns the best option of each of the likeliest values, with the chance of all that value's options."""
    best: dict[str, Option] = {}
    summed: dict[str, float] = defaultdict(float)
    for at in np.argsort(-chances[: len(options)], kind="stable"):
        key = options[at].value.key
        best.setdefault(key, options[at])
        summed[key] += chances[at]
    return [(best[key], summed[key]) for key in sorted(summed, key=lambda key: -summed[key])[:_SHOWN]]


def _caption(parts: Sequence[LinePart]) -> str:
    """Returns the words before a value that is legible. Correcting a misread value says nothing against its caption."""
    return caption_of(parts[0]) if parts and parts[0].legibility >= _LEGIBLE else ""


def _caption_at(document: DocumentText, suggestion: Suggestion) -> str:
    return _caption(parts_at(document, suggestion.label.places))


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
