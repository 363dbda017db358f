"""Which box a typed value gets, and when the old one stays."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from schema.fields import FieldDef, Schema
from schema.labels import Label, Place, Row, pages_of
from schema.page.searching import TypedMatch
from schema.text import letters
from schema.values.stored import value_of

_ALIKE = 0.75
_FEWEST_LETTERS = 3


def keeps_its_place(schema: Schema, field: FieldDef, label: Label) -> bool:
    """Whether its box is evidence for whatever is typed: if it is inferred, or a misfit such as `Visa` or `$`."""
    return label.state == "inferred" or (field.kind in ("choice", "currency") and not value_of(field, label).fits)


def match_within(label: Label, matches: Sequence[TypedMatch]) -> TypedMatch | None:
    """Returns the printing in full that lies in a label's own box, as when its value is cut down to a part."""

    def is_within(match: TypedMatch) -> bool:
        return all(
            any(old.page == place.page and old.box.contains(*place.box.centre) for old in label.places)
            for place in match.places
        )

    return next((match for match in matches if match.in_full and is_within(match)), None)


def match_for_row(row: Row, rows: Sequence[Row], matches: Sequence[TypedMatch], turns: Sequence[int]) -> int | None:
    """Returns the index of the printing nearest to a row's other cells, or else of the first that no row has."""
    pages = {match.places[0].page for match in matches}
    others = (other for other, own in zip(rows, pages_of(rows), strict=True) if other is not row and pages & set(own))
    taken = [place for other in others for place in other.places]

    def is_free(match: TypedMatch) -> bool:
        place = match.places[0]
        return not any(each.page == place.page and each.box.contains(*place.box.centre) for each in taken)

    def level(place: Place) -> float:
        turn = turns[place.page - 1] if place.page <= len(turns) else 0
        return place.page + place.box.turned(turn).centre[1]

    def distance(index: int) -> float:
        return min((abs(level(matches[index].places[0]) - level(place)) for place in row.places), default=0)

    free = (index for index, match in enumerate(matches) if is_free(match))
    return min(free, key=lambda index: (not matches[index].in_full, distance(index)), default=None)


def is_correction(typed: str, label: Label) -> bool:
    """Whether text that is nowhere on the page is, as far as it goes, this label's with a misreading mended."""
    key = letters(typed)
    olds = (letters(text) for text in (label.value, label.printed) if text)
    return len(key) >= _FEWEST_LETTERS and any(
        SequenceMatcher(None, key, old[: len(key)], autojunk=False).ratio() >= _ALIKE for old in olds
    )


def mends_misreading(typed: str, field: FieldDef, label: Label) -> bool:
    """Whether the text is what OCR should have read in the label's box, even if it is printed elsewhere too.

    Two amounts or dates are often alike, so they count only if the last digit was gained or lost.
    """
    new, old = letters(typed), letters(label.printed or label.value or "")
    if new == old or min(len(new), len(old)) < _FEWEST_LETTERS:
        return False
    if field.base_kind in ("text", "code"):
        return SequenceMatcher(None, new, old, autojunk=False).ratio() >= _ALIKE
    return new == old[:-1] or old == new[:-1]
