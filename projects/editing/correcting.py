"""Typing over what a machine read: when the old box stays."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from schema.fields import FieldDef, Schema
from schema.labels import Label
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


def is_correction(typed: str, label: Label) -> bool:
    """Whether text that is nowhere on the page is, as far as it goes, this label's with a misreading mended."""
    key = letters(typed)
    olds = (letters(text) for text in (label.value, label.printed) if text)
    return len(key) >= _FEWEST_LETTERS and any(
        SequenceMatcher(None, key, old[: len(key)], autojunk=False).ratio() >= _ALIKE for old in olds
    )
