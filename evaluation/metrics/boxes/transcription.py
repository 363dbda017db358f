"""Which of a transcription's own boxes hold a value."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain

from evaluation.metrics.boxes.geometry import CheckedPlace, on_the_value, printings
from schema.answers import Answer, PageText
from schema.fields import FieldDef, Schema
from schema.labels import Label, Place
from schema.normalise import find_spans, normalise
from schema.page.copied import Shown, is_copy, is_spelt, other_unit
from schema.text import clean, code_key, find_phrase
from schema.values.compare import no_locale
from schema.values.stored import value_of
from schema.values.verdicts import NO_ANSWER


def answer(
    schema: Schema, field: FieldDef, target: CheckedPlace, pages: Sequence[PageText], shown: Shown = no_locale
) -> tuple[Answer, bool]:
    """The value with the finest box that holds it, at a checked place if there is one, and whether it was read."""
    label = target.label
    found = holders(schema, field, label, pages, shown)
    own = [each for each in found if any(on_the_value(true, each) for true in printings(label.places))]
    # A transcription claims nothing of fields: the 1 of another row is not this row's 1 in the wrong place.
    stray = (each for each in found if not any(on_the_value([other], each) for other in target.others))
    if places := next(chain(own, stray), None):
        return Answer.model_construct(value=label.value, places=places), True
    if not found and any(holds(schema, field, label, clean(page.text), shown) for page in pages):
        return Answer.model_construct(value=label.value), True
    return NO_ANSWER, False


def holders(
    schema: Schema, field: FieldDef, label: Label, pages: Sequence[PageText], shown: Shown
) -> list[tuple[Place, ...]]:
    """Each box whose text holds the value, and each run of boxes that holds it together. The finest come first."""
    found: dict[tuple[Place, ...], None] = {}
    for page in pages:
        texts = [clean(each.text) for each in page.boxes]
        starts = [0, *accumulate(len(text) + 1 for text in texts)]
        runs = [(at, at) for at, text in enumerate(texts) if holds(schema, field, label, text, shown)]
        for start, end in _spans(schema, field, label, " ".join(texts), shown):
            runs.append((bisect_right(starts, start) - 1, bisect_right(starts, end - 1) - 1))
        for first, last in runs:
            boxes = page.boxes[first : last + 1]
            found[tuple(Place.model_construct(page=page.page, box=each.box) for each in boxes)] = None
    return sorted(found, key=lambda places: sum(place.box.area for place in places))


def holds(schema: Schema, field: FieldDef, label: Label, text: str, shown: Shown) -> bool:
    return next(_spans(schema, field, label, text, shown), None) is not None


def _spans(schema: Schema, field: FieldDef, label: Label, text: str, shown: Shown) -> Iterator[tuple[int, int]]:
    true = value_of(field, label)
    for start, end, value in find_spans(schema, field, text):
        if is_copy(schema, field, label, text[start:end], value, shown) and not other_unit(true, text, start, end):
            yield start, end
    is_short = 0 < len(text) <= 2 * len(label.printed or true.text)
    if is_short and is_copy(schema, field, label, text, normalise(schema, field, text), shown):
        yield 0, len(text)
    if true.fits and field.kind in ("money", "number", "date"):
        return  # as a phrase, 1.50 would be found in 15.0
    for spelling in {clean(label.value or ""), clean(label.printed or "")}:
        for start, end in find_phrase(text, spelling):
            is_code = field.kind == "code"
            if code_key(text[start:end]) in code_key(spelling) if is_code else is_spelt(spelling, text, start, end):
                yield start, end
