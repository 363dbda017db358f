"""Which of a transcription's own boxes hold a value."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from evaluation.metrics.boxes.geometry import CheckedPlace, on_the_value
from schema.answers import Answer, PageText
from schema.fields import FieldDef, Schema
from schema.labels import Place, printings
from schema.page.finding import RunningText, Strictness, WantedValue, find_value
from schema.text import clean
from schema.values.compare import LocaleSource, no_locale
from schema.values.stored import value_of
from schema.values.verdicts import NO_ANSWER


def answer(
    schema: Schema, field: FieldDef, target: CheckedPlace, pages: Sequence[PageText], shown: LocaleSource = no_locale
) -> tuple[Answer, bool]:
    """Returns the value with the finest box that holds it, and whether it was read. A checked place comes first."""
    label = target.label
    spellings = (clean(label.printed or ""), clean(label.value or ""))
    wanted = WantedValue(schema, field, value_of(field, label), spellings, label.printed, shown)
    found = _holders(wanted, pages)
    if places := _best(found, target):
        return Answer.model_construct(value=label.value, places=places), True
    if not found and any(_stretches(wanted, clean(page.text)) for page in pages):
        return Answer.model_construct(value=label.value), True
    return NO_ANSWER, False


def _best(found: list[tuple[Place, ...]], target: CheckedPlace) -> tuple[Place, ...] | None:
    """Returns the first that is at one of the value's places, or else the first that is at no other value's."""
    for places in found:
        if any(on_the_value(true, places) for true in printings(target.label.places)):
            return places
    # A transcription claims nothing of fields: the 1 of another row is not this row's 1 in the wrong place.
    for places in found:
        if not any(on_the_value([other], places) for other in target.others):
            return places
    return None


def _holders(wanted: WantedValue, pages: Sequence[PageText]) -> list[tuple[Place, ...]]:
    """Returns each box whose text holds the value, and each run of boxes that holds it together, the finest first."""
    found: dict[tuple[Place, ...], None] = {}
    for page in pages:
        for first, last in _runs_holding(wanted, [clean(each.text) for each in page.boxes]):
            boxes = page.boxes[first : last + 1]
            found[tuple(Place.model_construct(page=page.page, box=each.box) for each in boxes)] = None
    return sorted(found, key=lambda places: sum(place.box.area for place in places))


def _runs_holding(wanted: WantedValue, texts: list[str]) -> list[tuple[int, int]]:
    """Returns the first and last index of each run of the texts that holds the value."""
    runs = [(at, at) for at, text in enumerate(texts) if _stretches(wanted, text)]
    starts = [0, *accumulate(len(text) + 1 for text in texts)]
    for start, end in _stretches(wanted, " ".join(texts)):
        runs.append((bisect_right(starts, start) - 1, bisect_right(starts, end - 1) - 1))
    return runs


def _stretches(wanted: WantedValue, text: str) -> list[tuple[int, int]]:
    return [(match.start, match.end) for match in find_value([RunningText(text)], wanted, Strictness.BOX)]
