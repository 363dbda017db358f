"""Learning one field: first which words are its value, then how they are really spelt."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz import fuzz

from projects.editing.suggestions import Suggestion
from projects.suggest.learning.candidate_set import NEIGHBOURS, candidate_set_of, located
from projects.suggest.learning.example import Near, TrainingExample
from projects.suggest.learning.features import matrix
from projects.suggest.learning.options import Option, is_free_text, parts_at, worded
from projects.suggest.learning.printed import DocumentText
from projects.suggest.learning.ranker import Example, Floats, Ranker, softmax
from projects.suggest.learning.spelling import ALIKE, Respelling, Vocabulary
from projects.suggest.learning.stored import absence
from schema.fields import FieldDef, Schema
from schema.labels import Label, Place
from schema.normalise import normalise, own_rules
from schema.normalise.text_keys import text_key
from schema.values.compare import may_match
from schema.values.stored import label_of, stored_value, value_of

_SHOWN = 6
_REQUIRED_YET_ABSENT = 0.25
"""Where a required field seems absent, its caption was more likely misread."""
_CAUTION = 1.3
"""A model is surer of a new document than it should be, having fitted all that it saw."""
_SHORTEST_FUZZY = 6


class FieldModel:
    def __init__(self, schema: Schema, field: FieldDef) -> None:
        self.schema, self.field = schema, field
        self.examples: dict[int, TrainingExample] = {}
        self._chooser, self._speller = Ranker(), Ranker()

    def add(self, key: int, example: TrainingExample) -> None:
        self.forget(key)
        self.examples[key] = example
        self._chooser.add(key, example.choosing)
        if example.spelling:
            self._speller.add(key, example.spelling)

    def forget(self, key: int, *, still_true: bool = False) -> None:
        self.examples.pop(key, None)
        for ranker in (self._chooser, self._speller):
            (ranker.retire if still_true else ranker.remove)(key)

    def fit(self) -> None:
        self._chooser.fit()
        self._speller.fit()

    def study(
        self, key: int, printed: DocumentText, label: Label, nearest: Sequence[tuple[int, float]]
    ) -> TrainingExample:
        """The document is described as it would have been for a suggestion, from the other documents alone."""
        near = self._near(key, nearest)
        candidate_set = candidate_set_of(
            self.schema.in_locale(printed.locale), self.field, printed, near, list(self._labelled(printed, label))
        )
        found = self._right_options(candidate_set.options, label)
        right = np.zeros(candidate_set.features.shape[0], bool)
        right[found] = True
        if label.value is None:
            right[-2] = True
        elif not found:
            keys = [self._key(value) for value in candidate_set.recalled]
            wanted = self._key(label.value)
            right[len(candidate_set.options) + keys.index(wanted) if wanted in keys else -1] = True
        choosing, anchors = (
            self._chooser.example(candidate_set.features, right),
            candidate_set.described[np.array(found[:4], int)],
        )
        if not found:
            return TrainingExample(label.value, (), ("", ""), anchors, choosing, None)
        option, spelling, flanks = candidate_set.options[found[0]], None, ("", "")
        if option.parts:
            first, last = option.parts[0], option.parts[-1]
            before, after = first.line.text[: first.start].split(), last.line.text[last.end :].split()
            flanks = "".join(before[-1:]), "".join(after[:1])
        if self._may_be_misread(option):
            offers = self._spellings(printed, option, _vocabulary(near), near)
            is_right = np.array([bool(each.text) and self._key(each.text) == self._key(label.value) for each in offers])
            is_right[-1] = not is_right.any()
            spelling = Example(matrix([each.features for each in offers]), is_right)
        return TrainingExample(label.value, option.places, flanks, anchors, choosing, spelling)

    def suggest(self, key: int, printed: DocumentText, nearest: Sequence[tuple[int, float]]) -> tuple[Suggestion, ...]:
        near = self._near(key, nearest)
        candidate_set = candidate_set_of(self.schema.in_locale(printed.locale), self.field, printed, near)
        chances = softmax(self._chooser.scores(candidate_set.features, without=key) / (_CAUTION if near else 1))
        source = "learned" if near else "rules"
        offers = list(self._from_page(key, printed, candidate_set.options, chances, near, source))
        for value, chance in zip(candidate_set.recalled, chances[len(candidate_set.options) :], strict=False):
            label = Label(state="inferred", value=value, origin="accepted", source=source)
            offers.append(Suggestion(label=label, confidence=chance, from_memory=True))
        nothing = absence(self.field, source)
        if nothing:
            chance = chances[-2] * (_REQUIRED_YET_ABSENT if self.field.required and near else 1)
            offers.append(Suggestion(label=nothing, confidence=chance))
        same: dict[str | None, list[Suggestion]] = defaultdict(list)
        for offer in sorted(offers, key=_doubt):
            same[offer.label.value and value_of(self.field, offer.label).key].append(offer)
        pooled = [each[0].but(confidence=round(-sum(map(_doubt, each)), 3)) for each in same.values()]
        ranked = sorted(pooled, key=_doubt)
        values = [each for each in ranked if each.label.value][: _SHOWN - bool(nothing)]
        return tuple(each for each in ranked if each in values or not each.label.value)

    def _from_page(
        self, key: int, printed: DocumentText, options: Sequence[Option], chances: Floats, near: Near, source: str
    ) -> Iterator[Suggestion]:
        best: dict[str, Option] = {}
        summed: dict[str, float] = defaultdict(float)
        for at in np.argsort(-chances[: len(options)], kind="stable"):
            best.setdefault(options[at].value.key, options[at])
            summed[options[at].value.key] += chances[at]
        chosen = [best[each] for each in sorted(summed, key=lambda each: -summed[each])[:_SHOWN]]
        doubted = [option for option in chosen if near and self._may_be_misread(option)]
        spellings = {}
        if doubted:
            vocabulary = _vocabulary(near)
            offers = [self._spellings(printed, option, vocabulary, near) for option in doubted]
            scores = self._speller.scores(matrix([each.features for group in offers for each in group]), without=key)
            groups = np.split(scores, np.cumsum([len(group) for group in offers])[:-1])
            for option, group, scored in zip(doubted, offers, groups, strict=True):
                spellings[option.value.key] = list(zip([each.text for each in group], softmax(scored), strict=True))
        for option in chosen:
            label = label_of(
                option.value,
                printed=option.printed or None,
                places=option.places,
                origin="accepted",
                source=source,
            )
            if option.value.key not in spellings:
                confidence = min(summed[option.value.key], self._legibility(option, options))
                yield Suggestion(label=label, confidence=confidence)
            for text, chance in spellings.get(option.value.key, ()):
                if text:
                    value = normalise(self.schema, self.field, text)
                    yield Suggestion(
                        label=label.but(value=value.text),
                        confidence=summed[option.value.key] * chance,
                        from_memory=value.key != option.value.key,
                    )

    def _legibility(self, chosen: Option, options: Sequence[Option]) -> float:
        """However sure its place is, an amount is no surer than OCR was of its clearest printing."""
        if self.field.kind != "money":
            return 1.0
        return max(option.parts[0].legibility for option in options if option.value.key == chosen.value.key)

    def _key(self, value: str | None) -> str:
        return stored_value(own_rules(self.field), value or "").key

    def _near(self, key: int, nearest: Sequence[tuple[int, float]]) -> Near:
        return [
            (self.examples[other], likeness) for other, likeness in nearest if other != key and other in self.examples
        ]

    def _may_be_misread(self, option: Option) -> bool:
        is_named = option.value.text in (*self.field.aliases, *self.field.choices)
        return is_free_text(self.field) and not is_named and option.parts[0].line.by_ocr

    def _spellings(self, printed: DocumentText, option: Option, vocabulary: Vocabulary, near: Near) -> list[Respelling]:
        nearby = {text_key(example.value): likeness for example, likeness in near[NEIGHBOURS::-1] if example.value}
        words = [word for part in option.parts for word in printed.words(part)]
        return vocabulary.spellings(option.value.text, words, nearby)

    def _labelled(self, printed: DocumentText, label: Label) -> Iterator[Option]:
        """The label's own words, which may be no run that is otherwise on offer."""
        if label.value and (is_free_text(self.field) or self.field.kind == "code"):
            yield from located(self.schema, self.field, printed, label.value)
            if parts := parts_at(printed, [place for place in label.places if not place.printing]):
                yield worded(self.schema, self.field, parts)

    def _right_options(self, options: Sequence[Option], label: Label) -> list[int]:
        """Those that say the value, or nearly; and of these, the ones at its place if any is."""
        if label.value is None:
            return []
        true = value_of(self.field, label)
        wanted = true.key
        found = [at for at, option in enumerate(options) if may_match(option.value, true)]
        if not found and is_free_text(self.field) and options:
            likeness = [fuzz.ratio(wanted, option.value.key) for option in options]
            if (best := max(likeness)) >= ALIKE - 10 and (len(wanted) >= _SHORTEST_FUZZY or label.places):
                found = [at for at, each in enumerate(likeness) if each == best]
        return [at for at in found if _overlap(options[at].places, label.places)] or found


def _doubt(suggestion: Suggestion) -> float:
    return -float(suggestion.confidence or 0)


def _vocabulary(near: Near) -> Vocabulary:
    return Vocabulary([example.value for example, _ in reversed(near) if example.value])


def _overlap(some: Sequence[Place], others: Sequence[Place]) -> bool:
    return any(
        a.page == b.page and a.box.overlap(b.box) > 0.3 * min(a.box.area, b.box.area) for a in some for b in others
    )
