"""Typing over what a machine read: when the typed text wins, and when the old box stays."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from schema.fields import FieldDef, Schema
from schema.labels import Label, Place
from schema.picking import Found
from schema.stored import value_of
from schema.text import letters

_ALIKE = 0.75
_FEWEST_LETTERS = 3


def keeps_its_place(schema: Schema, field: FieldDef, label: Label) -> bool:
    """Whether its box is evidence for whatever is typed: for an inferred value, or `Visa` picked for a choice."""
    return label.state == "inferred" or (field.kind == "choice" and not value_of(field, label).fits)


def is_correction(typed: str, label: Label) -> bool:
    """Whether text that is nowhere on the page is, as far as it goes, this label's with a misreading mended."""
    key = letters(typed)
    olds = (letters(text) for text in (label.value, label.printed) if text)
    return len(key) >= _FEWEST_LETTERS and any(
        SequenceMatcher(None, key, old[: len(key)], autojunk=False).ratio() >= _ALIKE for old in olds
    )


def as_meant(field: FieldDef, matches: Sequence[Found], typed: str) -> list[Found]:
    """Someone who types several words, marks and all, means those words, spaced as they typed them and not as OCR did.

    They come before a line that they stand in the middle of and, if even the capitals are the page's, before one that
    they begin.
    """
    words, key = typed.split(), letters(typed)
    if field.kind != "text" or field.pattern or len(words) < 2:
        return list(matches)
    found = [_respaced(each, words) for each in matches]
    begins_a_line = any(letters(each.printed).startswith(key) and letters(each.printed) != key for each in found)

    def is_meant(each: Found) -> bool:
        return each.printed.split() == words or (letters(each.printed) == key and not begins_a_line)

    return sorted(found, key=is_meant, reverse=True)


def place_of(typed: str, matches: Sequence[Found]) -> tuple[Place, ...]:
    """Where just that text is printed, if it is."""
    return next((found.places for found in matches if letters(found.printed) == letters(typed)), ())


def _respaced(found: Found, words: list[str]) -> Found:
    printed = "".join(found.printed.split())
    if found.value != found.printed or list(map(str.lower, printed)) != list(map(str.lower, "".join(words))):
        return found
    characters = iter(printed)
    text = " ".join("".join(next(characters) for _ in word) for word in words)
    return found._replace(value=text, printed=text)
