"""Holding to what a person corrected on a like document, whatever the other checks say."""

from collections.abc import Callable, Sequence

from rapidfuzz import fuzz

from projects.editing.suggestions import Suggestion
from projects.suggest.ranking.example import Foresight, TrainingExample
from schema.fields import FieldDef
from schema.labels import Label
from schema.normalise.text_keys import text_key
from schema.values.meanings import means

SAME_SOURCE = 0.45
"""The likeness from which two documents are taken to come from one source."""
MOST_ONCE_OVERRULED = 0.9
"""The most confidence in what a person overruled on a like document."""
_CORRECTED = 0.7
"""The chance of a value that a correction puts first."""
_WEAK = 0.5
"""A value with less of a chance gives way to one that a like document had without printing it."""
_SAME_TEXT = 90
_LATELY = 10
"""The newest like documents. A caption that was overruled before them has since proved itself."""


def is_a_name(field: FieldDef) -> bool:
    """Returns whether documents from one source may share the field's value, as they don't an amount or a date."""
    return field.kind in ("text", "choice") or means(field, "currency")


def corrected_name(ranked: list[Suggestion], alike: Sequence[TrainingExample]) -> list[Suggestion]:
    """Returns a name's suggestions, led by the newest correction that bears on the first. `alike` is newest first."""
    first = ranked[0]
    for example in alike:
        if example.value and not example.foresight.right and (better := _correction(ranked, example)):
            return _led_by(better, ranked)
        if example.value and _key(first) == text_key(example.value):
            break
    return ranked


def corrected_caption(
    ranked: list[Suggestion], alike: Sequence[TrainingExample], caption_at: Callable[[Suggestion], str]
) -> list[Suggestion]:
    """Returns the suggestions, led by the value after the caption that a person lately preferred to the first one's."""
    own = caption_at(ranked[0])
    for example in _lately_overruled(alike):
        if example.caption == own:
            break
        if example.foresight.caption == own:
            better = next((each for each in ranked if caption_at(each) == example.caption), None)
            return _led_by(better, ranked) if better else ranked
    return ranked


def was_overruled(field: FieldDef, first: Foresight, alike: Sequence[TrainingExample]) -> bool:
    """Returns whether a person overruled this name on a like document, or lately absence or this caption's value."""
    if first.value and is_a_name(field):
        return any(not each.foresight.right and _is_much_like(first.value, each.foresight.value) for each in alike)
    wrong = [each.foresight for each in alike[:_LATELY] if not each.foresight.right]
    return any(each.caption == first.caption and bool(each.value) == bool(first.value) for each in wrong)


def _lately_overruled(alike: Sequence[TrainingExample]) -> list[TrainingExample]:
    """Returns the newest examples where a value after one caption was suggested, and one after another was right."""
    wrong = (each for each in alike[:_LATELY] if not each.foresight.right)
    return [each for each in wrong if each.caption and each.foresight.caption not in ("", each.caption)]


def _correction(ranked: list[Suggestion], example: TrainingExample) -> Suggestion | None:
    """Returns the example's value as a suggestion, if this document repeats what was corrected there."""
    first = ranked[0]
    wanted = text_key(example.value or "")
    on_offer = next((each for each in ranked if _key(each) == wanted), None)
    repeats = _is_much_like(first.label.value, example.foresight.value)
    if not example.places:
        return (on_offer or _from_memory(example, first)) if repeats or _is_weak(first) else None
    if wanted != text_key(example.printed) == text_key(first.label.printed or ""):
        return first.but(label=first.label.but(value=example.value), from_memory=True)
    return on_offer if repeats else None


def _from_memory(example: TrainingExample, first: Suggestion) -> Suggestion:
    label = Label(state="inferred", value=example.value, origin="accepted", source=first.label.source)
    return Suggestion(label=label, from_memory=True)


def _is_weak(suggestion: Suggestion) -> bool:
    return (suggestion.confidence or 0) < _WEAK or suggestion.label.value is None


def _led_by(better: Suggestion, ranked: list[Suggestion]) -> list[Suggestion]:
    if _key(better) == _key(ranked[0]) and (ranked[0].confidence or 0) >= _CORRECTED:
        return ranked
    others = [each for each in ranked if _key(each) != _key(better)]
    shared = [each.but(confidence=(each.confidence or 0) * (1 - _CORRECTED)) for each in others]
    return [better.but(confidence=_CORRECTED), *shared]


def _key(suggestion: Suggestion) -> str:
    return text_key(suggestion.label.value or "")


def _is_much_like(one: str | None, other: str | None) -> bool:
    return bool(one and other and fuzz.ratio(text_key(one), text_key(other)) >= _SAME_TEXT)
