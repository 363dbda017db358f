"""The printings of a known value, each with what tells it from the others: its caption and where it stands."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import regex

from schema.fields import FieldDef, Schema
from schema.labels import Label, Place
from schema.locales import language_data
from schema.normalise.units import is_currency
from schema.page.captions import find_captions, stated_captions
from schema.page.finding import ValueMatch
from schema.page.flows import Flow
from schema.page.locate import PageIndex, locate_matches, stands_alone
from schema.page.passages import is_passage, passage_places
from schema.text import clean, find_phrase, letters
from schema.values.stored import value_of
from schema.words import PageWords

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_FIGURE = regex.compile(r"\d[\d.,:/-]*+(?! ?%)")
"""It ends an earlier caption's value. A rate, as in VAT 19%, is part of a caption."""
_CAPTION_WORDS = 4
_ECHO_REACH = 150
_STEM = 5


class CaptionMeaning(IntEnum):
    """What a caption says of one field."""

    RULES_OUT = -3
    ANOTHER_FIELD = -1
    NOTHING = 0
    IN_PART = 1
    WHOLLY = 2


class Printing(NamedTuple):
    places: tuple[Place, ...]
    caption: str
    """The key of the words before it or, with none, over it. A + says that a figure comes first, as in a range."""
    naming: CaptionMeaning
    clarity: tuple[float, bool]
    """How surely the words are the value, and whether they stand apart from others."""
    spot: tuple[int, float, float]
    """Its page, and its middle on the upright page."""
    echoes: int = 0
    """For a field with no captions: how many words of its name and help stand just before it."""
    text: str = ""


def printings_of(schema: Schema, field: FieldDef, pages: Sequence[PageWords], label: Label) -> list[Printing]:
    """Returns a label's printings in `locate`'s order.

    Words that are only like the value count where none are the value.
    """
    value = value_of(field, label)
    if is_passage(value.text):
        return _passage(pages, value.text)
    found = locate_matches(schema, field, _pages_for(schema, field, pages, label), value, label.printed)
    best = max((match.similarity for _, match in found), default=0.0)
    slack = 0.1 if field.kind == "money" else 0.0  # a bare 20 is less clear than 20.00, but as much the value
    close = [_printing(schema, field, each.places, match) for each, match in found if match.similarity + slack >= best]
    # Any page has a no or an x, so only its own caption makes one a checkbox's.
    return [each for each in close if field.kind != "checkbox" or each.naming > CaptionMeaning.NOTHING]


def _pages_for(schema: Schema, field: FieldDef, pages: Sequence[PageWords], label: Label) -> Sequence[PageWords]:
    """Returns the pages to search. A text that stands on one as it is needn't be sought as misread on the others."""
    is_plain_text = field.kind == "text" and not label.printed
    return PageIndex(schema, pages).likely(field, value_of(field, label)) if is_plain_text else pages


def _passage(pages: Sequence[PageWords], text: str) -> list[Printing]:
    places = passage_places(pages, text)
    spots = [(place.page, *place.box.centre) for place in places[:1]]
    return [Printing(places, "", CaptionMeaning.NOTHING, (1, True), spot) for spot in spots]


def _printing(schema: Schema, field: FieldDef, places: tuple[Place, ...], match: ValueMatch[Flow]) -> Printing:
    before = match.flow.before(match.start)
    beside, over = _caption_in(before), _caption_in(match.flow.above(match.start), whole=True)
    naming = _naming(schema, field, beside or over)
    if beside and not naming and before.endswith("\t"):  # those words may be another column's
        naming = min(_naming(schema, field, over), CaptionMeaning.IN_PART)
    page = match.flow.page
    spot = (page.page, *places[0].box.turned(page.turn).centre)
    clarity = (match.similarity, field.kind != "text" or stands_alone(match))
    is_second = bool(beside) and _FIGURE.search(before.rpartition(beside.split()[-1])[2]) is not None
    caption = letters(beside or over) + ("+" if is_second else "")
    echoes = 0 if field.captions else _echoes(field, match)
    return Printing(places, caption, naming, clarity, spot, echoes, clean(match.flow.text[match.start : match.end]))


def _echoes(field: FieldDef, match: ValueMatch[Flow]) -> int:
    before = match.flow.text[max(0, match.start - _ECHO_REACH) : match.start]
    return len(
        _stems(f"{stated_captions(field)[0]} {field.help}") & _stems(f"{before} {match.flow.above(match.start)}")
    )


def _stems(text: str) -> set[str]:
    """Returns how its longer words start, by which governs is governed."""
    return {letters(word)[:_STEM] for word in _WORD.findall(text) if len(word) >= _STEM}


def _caption_in(text: str, *, whole: bool = False) -> str:
    """Returns the last few words of a row's text, without figures and currencies.

    If `whole`, none unless they end it.
    """
    pieces = [piece for segment in text.split("\t") for piece in _FIGURE.split(segment)]
    for piece in reversed(pieces[-1:] if whole else pieces):
        if words := [word for word in _WORD.findall(piece) if not is_currency(word)]:
            return " ".join(words[-_CAPTION_WORDS:])
    return ""


def _naming(schema: Schema, field: FieldDef, caption: str) -> CaptionMeaning:
    """Returns what a caption says of a field.

    The field whose own caption covers most of the words has them: Due date is not also Date.
    """
    if not caption:
        return CaptionMeaning.NOTHING
    own = _cover(caption, _names(field))
    if own == len(letters(caption)):
        return CaptionMeaning.WHOLLY
    if _cover(caption, _ruling_out(field)):
        return CaptionMeaning.RULES_OUT
    if _is_another_fields(schema, field, caption, own):
        return CaptionMeaning.ANOTHER_FIELD
    return CaptionMeaning.IN_PART if own or _shares_most_words(field, caption) else CaptionMeaning.NOTHING


def _ruling_out(field: FieldDef) -> tuple[str, ...]:
    """Returns the field's `not_captions`, and the words for when a copy was printed, unless the field has them."""
    names = " ".join(_names(field))
    stamps = [word for word in language_data("stamps")["printing"] if not find_phrase(names, word)]
    return (*field.not_captions, *stamps)


def _is_another_fields(schema: Schema, field: FieldDef, caption: str, own_cover: int) -> bool:
    other = max((_cover(caption, _names(each)) for each in schema.fields if each.name != field.name), default=0)
    return other > own_cover and (own_cover > 0 or other == len(letters(caption)))


def _shares_most_words(field: FieldDef, caption: str) -> bool:
    """Returns whether a caption is much like the field's name, as Gross amount is like amount_total_gross."""
    shared = sum(len(word) for word in _WORD.findall(field.name) if find_phrase(caption, word))
    return 2 * shared >= max(len(letters(field.name)), len(letters(caption)))


def _names(field: FieldDef) -> tuple[str, ...]:
    return (*field.captions, field.name)


def _cover(caption: str, phrases: Sequence[str]) -> int:
    """Returns how many letters the longest of the phrases in the caption has."""
    return max((len(letters(phrases[match.rank])) for match in find_captions(caption, phrases)), default=0)
