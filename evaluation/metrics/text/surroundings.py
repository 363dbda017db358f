"""The words among which a page prints a value. A text that has it among the same ones is faithful."""

from collections.abc import Sequence
from typing import NamedTuple

import regex
from rapidfuzz import fuzz

from schema.fields import FieldDef, Schema
from schema.labels import Label
from schema.normalise.units import is_currency
from schema.page.at_place import touch
from schema.page.finding import ValueMatch
from schema.page.flows import Flow, flow_of
from schema.page.locate import locate_matches
from schema.page.picking import words_in
from schema.text import letters
from schema.values.stored import value_of
from schema.words import PageWords

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_LEAST_ALIKE = 75
"""Our OCR and the reader may spell a neighbouring word a little differently."""
_CAPTION_WORDS = 3


class Surroundings(NamedTuple):
    """The words round one printing of a value."""

    before: str
    after: str
    above: str
    between: str
    """The other words on its lines, if it wraps."""
    is_own: bool
    """It is the label's place, or the only printing."""

    @property
    def caption(self) -> str:
        return " ".join(_last_column(self.before)[-_CAPTION_WORDS:])

    def has_caption(self, before: str, above: str) -> bool:
        """Returns whether a text with these words before the value and over it has the page's caption."""
        caption, ours = _last_column(self.before), _last_column(before)
        if not caption:
            return not ours and all_among(words_of(self.above), words_of(above))
        count = min(max(len(caption), len(ours)), _CAPTION_WORDS)
        printed, read = words_of(self.before)[-count:], words_of(before)[-count:]
        return len(printed) == len(read) and all(map(_are_alike, printed, read))


def surroundings_of(
    schema: Schema, field: FieldDef, label: Label, pages: Sequence[PageWords]
) -> tuple[Surroundings, ...]:
    """Returns the words round the label's places or, with none, round each printing of its value."""
    found = locate_matches(schema, field, pages, value_of(field, label), label.printed)
    if not label.places:
        return tuple(_surroundings(match, is_own=len(found) == 1) for _, match in found)
    at_home = [match for each, match in found if touch(each.places, label.places)]
    return tuple(_surroundings(match, is_own=True) for match in at_home or _boxed(label, pages))


def words_of(text: str) -> list[str]:
    """Returns the text's folded words, without figures and currencies."""
    return [letters(word) for word in _WORD.findall(text) if not is_currency(word)]


def all_among(words: Sequence[str], others: Sequence[str]) -> bool:
    return all(any(_are_alike(word, other) for other in others) for word in words)


def _are_alike(one: str, other: str) -> bool:
    return fuzz.ratio(one, other) >= _LEAST_ALIKE


def _last_column(text: str) -> list[str]:
    return next(filter(None, map(words_of, reversed(text.split("\t")))), [])


def _boxed(label: Label, pages: Sequence[PageWords]) -> list[ValueMatch[Flow]]:
    """Returns the words that stand in the label's places, for a value that our OCR misreads."""
    boxes = ((page, [place.box for place in label.places if place.page == page.page]) for page in pages)
    flows = (flow_of(page, [index for box in own for index in words_in(page, box)]) for page, own in boxes)
    return [ValueMatch(0.0, flow, 0, len(flow.text)) for flow in flows if flow.text]


def _surroundings(match: ValueMatch[Flow], *, is_own: bool) -> Surroundings:
    flow, start, end = match.flow, match.start, match.end
    breaks = [at for at in range(start, end) if flow.text[at] == "\n"]
    between = [flow.after(at) + " " + flow.before(at + 1) for at in breaks]
    return Surroundings(flow.before(start), flow.after(end), flow.above(start), " ".join(between), is_own)
