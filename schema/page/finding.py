"""Finding a known value in a text: by its shape, as for a date, and by its spelling.

Finding is generous and scoring is strict, so each caller names its `Strictness`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import Generic, NamedTuple, TypeVar

import regex

from schema.fields import FieldDef, Schema
from schema.normalise import AMOUNTS, BY_CONVENTION, Span, Value, find_spans, normalise, own_rules, read, units
from schema.normalise.text_keys import text_key
from schema.page.misread import misread_codes, similar_stretches
from schema.text import KeyedText, clean, code_key, find_phrase, is_whole_words, is_word_edge, keyed, plain
from schema.values.compare import Comparator, LocaleSource, matches, may_match, no_locale

_SHORTEST_LOOSE = 6
"""A shorter text is like too much else to be found inside other words, or misread."""
_MOST_CHARACTERS_TO_LOCATE, _MOST_CHARACTERS_TO_GRADE = 100, 300
_EXACT, _NEARLY, _LOOKALIKE, _BY_CHARACTERS = 1.0, 0.9, 0.85, 0.8
"""Similarities."""

_AS_TEXT = own_rules(FieldDef(name="text"))
_LEADS_IN = regex.compile(r"(?:\d[.,:/-]|(?<![\p{L}.-])(?:-?\.|[-+−]))$")
_RUNS_ON = regex.compile(r"[.,:/-]\d| ?[%‰]|[-+#'\"]+(?![\p{L}\d])")
_UNIT_BEFORE = regex.compile(r"(?r)([\p{L}\p{Sc}]+) ?\Z")
_UNIT_AFTER = regex.compile(r" ?([\p{L}\p{Sc}%]+)")


class Strictness(Enum):
    """What a text may differ in, and still hold a value. Letter case and spaces never count."""

    GENEROUS = auto()
    """To show where a value is printed. Any reading and any unit will do, and OCR may have misread or joined words."""
    TRANSCRIPT = auto()
    """To grade a page's transcription. It must mean the value, and may only have lost a space beside a digit."""
    BOX = auto()
    """To grade a transcription's box. It must mean the value, in whole words. An amount or a date needs its shape."""


class WantedValue(NamedTuple):
    schema: Schema
    field: FieldDef
    value: Value
    spellings: tuple[str, ...]
    """The ways in which it may be written, the likeliest first."""
    printed: str | None = None
    shown_locale: LocaleSource = no_locale

    def is_copied_as(self, text: str, value: Value) -> bool:
        """Returns whether a text that reads as `value` is a faithful copy. 05/12/2019 needn't say which day it is."""
        if self.field.kind == "iban":  # `value` may have been mended
            return matches(normalise(self.schema, self.field, text), self.value)
        if self.field.kind not in BY_CONVENTION or not units.agree(value.unit, self.value.unit):
            return matches(value, self.value)
        if self.value.ambiguous and may_match(value, self.value):
            return True
        comparator = Comparator(self.schema, self.field)
        match, _ = comparator.compare(self.value, self.printed, text, False, self.shown_locale)
        return match != "different"


class RunningText:
    """A text in which values are looked for."""

    def __init__(self, text: str) -> None:
        self.text = text

    @property
    def keyed(self) -> KeyedText:
        return keyed(self.text)

    def spans(self, schema: Schema, field: FieldDef) -> list[Span]:
        """Returns everything that has the shape of the field's values, line by line."""
        spans = []
        offset = 0
        for line in self.text.split("\n"):
            for start, end, value in find_spans(schema, field, line):
                spans.append(Span(offset + start, offset + end, value))
            offset += len(line) + 1
        return spans

    def candidates(self, wanted: WantedValue) -> Iterable[Span]:
        """Returns the spans that are worth comparing with a value."""
        return self.spans(wanted.schema, wanted.field)


T = TypeVar("T", bound=RunningText)


class ValueMatch(NamedTuple, Generic[T]):
    similarity: float
    """1 where the words are the value."""
    flow: T
    start: int
    end: int
    rest: tuple[tuple[int, int], ...] = ()
    """Its further lines, where other text stands between them."""

    def overlaps(self, other: "ValueMatch[T]") -> bool:
        ours, theirs = [(self.start, self.end), *self.rest], [(other.start, other.end), *other.rest]
        return any(start < other_end and other_start < end for start, end in ours for other_start, other_end in theirs)


FindWrapped = Callable[[str, bool], Iterable[ValueMatch[T]]]
"""Finds a spelling over several lines. It is told whether that was found in one piece."""


def find_value(
    flows: Sequence[T], wanted: WantedValue, strictness: Strictness, find_wrapped: FindWrapped[T] | None = None
) -> list[ValueMatch[T]]:
    """Returns the stretches of the texts that are the value: first those with its shape, then those spelt like it.

    They may overlap, except in a transcript, where each stretch counts once.
    """
    found = [match for flow in flows for match in _by_shape(flow, wanted, strictness)]
    spelt: list[ValueMatch[T]] = []
    if _is_found_by_spelling(wanted, strictness, has_shape=bool(found)):
        for spelling in dict.fromkeys(wanted.spellings):
            spelt += _by_spelling(flows, wanted, spelling, strictness, find_wrapped)
    if strictness is not Strictness.TRANSCRIPT:
        return found + spelt
    for match in spelt:
        if not any(map(match.overlaps, found)):
            found.append(match)
    return [match for match in found if not other_unit(wanted.value, match.flow.text, match.start, match.end)]


def _by_shape(flow: T, wanted: WantedValue, strictness: Strictness) -> Iterator[ValueMatch[T]]:
    for span in flow.candidates(wanted):
        if similarity := _similarity_of_shape(flow.text, span, wanted, strictness):
            yield ValueMatch(similarity, flow, span.start, span.end)
    if strictness is Strictness.BOX and _is_only_the_value(flow.text, wanted):
        yield ValueMatch(_EXACT, flow, 0, len(flow.text))


def _similarity_of_shape(text: str, span: Span, wanted: WantedValue, strictness: Strictness) -> float | None:
    """Returns how surely a span of the text is the value, or None if it isn't."""
    printed = text[span.start : span.end]
    if strictness is Strictness.GENEROUS:
        if not may_match(span.value, wanted.value):
            return None
        is_bare = wanted.field.kind in ("money", "percent") and printed.isdecimal()  # as likely a count
        return _NEARLY if is_bare else _EXACT
    if not wanted.is_copied_as(" ".join(printed.split()), span.value):
        return None
    # In a transcript, `find_value` drops these last, so that no spelling takes their place.
    if strictness is Strictness.BOX and other_unit(wanted.value, text, span.start, span.end):
        return None
    return _EXACT


def _is_only_the_value(text: str, wanted: WantedValue) -> bool:
    is_short = 0 < len(text) <= 2 * len(wanted.printed or wanted.value.text)
    return is_short and wanted.is_copied_as(text, normalise(wanted.schema, wanted.field, text))


def _is_found_by_spelling(wanted: WantedValue, strictness: Strictness, *, has_shape: bool) -> bool:
    """Returns whether to look for the spellings too. `has_shape` says that the value was found by its shape."""
    kind = wanted.field.kind
    if strictness is Strictness.GENEROUS:
        return kind in ("text", "code", "choice") or not has_shape
    if strictness is Strictness.TRANSCRIPT:
        return kind != "checkbox"
    return not (wanted.value.fits and kind in BY_CONVENTION)  # as words, 1.50 would be found in 15.0


def _is_found_as_words(field: FieldDef, spelling: str, strictness: Strictness) -> bool:
    """Returns whether a spelling is looked for by its letters and digits alone, rather than by every character."""
    if strictness is Strictness.GENEROUS:
        return field.base_kind in ("text", "code", "choice") and bool(keyed(spelling).key)
    if strictness is Strictness.TRANSCRIPT:
        return field.kind in ("text", "choice") and any(map(str.isalpha, spelling))
    return True


def _by_spelling(
    flows: Sequence[T], wanted: WantedValue, spelling: str, strictness: Strictness, find_wrapped: FindWrapped[T] | None
) -> list[ValueMatch[T]]:
    field = wanted.field
    as_words = _is_found_as_words(field, spelling, strictness)
    find = _by_words if as_words else _by_characters
    found = [match for flow in flows for match in find(flow, field, spelling, strictness)]
    kept = [match for match in found if _keeps_meaning(match, field, spelling, strictness)]
    if as_words and find_wrapped:
        kept += find_wrapped(spelling, bool(found))
    return kept


def _by_words(flow: T, field: FieldDef, spelling: str, strictness: Strictness) -> Iterable[ValueMatch[T]]:
    if strictness is Strictness.GENEROUS:
        return _by_words_generously(flow, field, spelling)
    stretches = find_phrase(flow.text, spelling)
    if not stretches and strictness is Strictness.TRANSCRIPT:
        stretches = _glued_to_digits(flow, spelling)
    return [ValueMatch(_EXACT, flow, start, end) for start, end in stretches]


def _glued_to_digits(flow: RunningText, spelling: str) -> list[tuple[int, int]]:
    """Returns where a long text stands, having lost a space between a letter and a digit at one of its ends."""

    def may_end_at(at: int) -> bool:
        return is_word_edge(flow.text, at) or flow.text[at - 1].isdecimal() != flow.text[at].isdecimal()

    key = keyed(spelling).key
    if len(key) < _SHORTEST_LOOSE:
        return []
    return [stretch for stretch in flow.keyed.find(key, overlapped=False) if all(map(may_end_at, stretch))]


def _by_words_generously(flow: T, field: FieldDef, spelling: str) -> Iterator[ValueMatch[T]]:
    """Yields where it stands as whole words or inside others. Without whole words, it also yields misreadings."""
    key = keyed(spelling).key
    is_long = len(key) >= _SHORTEST_LOOSE
    stands_whole = False
    for start, end in flow.keyed.find(key):
        is_whole = is_whole_words(flow.text, start, end)
        stands_whole |= is_whole
        if is_whole or (is_long and not _cuts_number(flow.text, start, end)):
            start, end = with_punctuation(flow.text, start, end, spelling)
            is_exact = is_whole and _has_same_marks(field, flow.text[start:end], spelling)
            yield ValueMatch(_EXACT if is_exact else _NEARLY, flow, start, end)
    if is_long and not stands_whole:
        yield from _misread(flow, field, spelling)


def _has_same_marks(field: FieldDef, text: str, spelling: str) -> bool:
    """Returns whether two texts with the same letters agree in the punctuation that counts: 2.5 isn't 25."""
    return field.kind != "text" or text_key(clean(text)) == text_key(spelling)


def _cuts_number(text: str, start: int, end: int) -> bool:
    return any(0 < at < len(text) and text[at - 1 : at + 1].isdecimal() for at in (start, end))


def _misread(flow: T, field: FieldDef, spelling: str) -> Iterator[ValueMatch[T]]:
    key = keyed(spelling).key
    if field.kind == "text":
        for similarity, start, end in similar_stretches(flow.text, flow.keyed, key):
            yield ValueMatch(similarity, flow, *with_punctuation(flow.text, start, end, spelling))
    else:  # a code that differs in a digit is another code
        for start, end in misread_codes(flow.text, flow.keyed, key):
            yield ValueMatch(_LOOKALIKE, flow, start, end)


def _by_characters(flow: T, field: FieldDef, spelling: str, strictness: Strictness) -> Iterator[ValueMatch[T]]:
    """Yields where a spelling stands with all its punctuation, though the words around it hide its shape."""
    is_generous = strictness is Strictness.GENEROUS
    characters = code_key(spelling)[: _MOST_CHARACTERS_TO_LOCATE if is_generous else _MOST_CHARACTERS_TO_GRADE]
    if not characters:
        return
    is_amount = not is_generous and field.kind in AMOUNTS
    # A space between two digits of an amount would make two amounts of it.
    pattern = _spaced_pattern(characters, keep_digits_together=is_amount and " " not in spelling, unsigned=is_amount)
    for match in regex.finditer(pattern, flow.text if is_generous else plain(flow.text), flags=regex.IGNORECASE):
        may_touch_words = not match[0].isalnum() if is_generous else is_amount
        if may_touch_words or is_whole_words(flow.text, *match.span()):
            yield ValueMatch(_BY_CHARACTERS, flow, *match.span())


def _spaced_pattern(characters: str, *, keep_digits_together: bool, unsigned: bool) -> str:
    """Returns a pattern for the characters with spaces between them, outside any longer number.

    With `unsigned`, no further minus or bracket may stand beside them.
    """
    body = ""
    for character in characters[:-1]:
        gap = "" if keep_digits_together and character.isdecimal() else " ?"
        body += regex.escape(character) + gap
    body += regex.escape(characters[-1])
    if unsigned:
        body = rf"(?<![-(]\p{{Sc}}?){body}(?!-(?![\w-]))"
    return rf"(?<!\d[.,:/-]?){body}(?![.,:/-]?\d)"


def _keeps_meaning(match: ValueMatch[T], field: FieldDef, spelling: str, strictness: Strictness) -> bool:
    """Returns whether the punctuation in and around a match leaves it the value, where the strictness asks that."""
    text = match.flow.text
    if strictness is Strictness.BOX and field.base_kind == "code":
        return code_key(text[match.start : match.end]) in code_key(spelling)
    if strictness is Strictness.BOX or (strictness is Strictness.TRANSCRIPT and field.kind == "text"):
        return is_spelt(spelling, text, match.start, match.end)
    return True


def is_spelt(spelling: str, text: str, start: int, end: int) -> bool:
    """Returns whether a stretch with the spelling's letters means the same, with the signs and digits that touch it."""
    whole = text[start:end]
    if regex.match(r"\p{Sc}?\d", whole) and (before := _LEADS_IN.search(text[max(0, start - 3) : start])):
        whole = before[0] + whole
    if after := _RUNS_ON.match(text, end):
        starts_another = after[0][-1].isdecimal() and not text[end - 1].isdecimal()  # Ltd,12 is two things
        if not starts_another:
            whole += after[0]
    return matches(read(_AS_TEXT, whole), read(_AS_TEXT, spelling))


def other_unit(true: Value, text: str, start: int, end: int) -> str:
    """Returns the currency or unit by which a number stands in a line, unless one there agrees with the true one."""
    if not true.unit:
        return ""
    is_money = all(map(units.is_currency, true.unit.split()))
    beside = _currencies_beside(text, start, end) if is_money else _measures_after(text, end)
    if not beside or any(units.agree(each, true.unit) for each in beside):
        return ""
    return beside[0]


def _currencies_beside(text: str, start: int, end: int) -> list[str]:
    words = [found[1] for found in (_UNIT_BEFORE.search(text, 0, start), _UNIT_AFTER.match(text, end)) if found]
    return [word for word in words if units.is_currency(word) and not word.islower()]


def _measures_after(text: str, end: int) -> list[str]:
    after = _UNIT_AFTER.match(text, end)
    return [after[1]] if after and units.is_measure(after[1]) else []


def with_punctuation(text: str, start: int, end: int, spelling: str) -> tuple[int, int]:
    """Widens a stretch by the brackets and stops with which the spelling itself begins and ends."""
    _, starts, ends = keyed(spelling)
    opening, closing = spelling[: starts[0]].strip(), spelling[ends[-1] :].strip()
    while start > 0 and text[start - 1] in opening:
        start -= 1
    while end < len(text) and text[end] in closing:
        end += 1
    return start, end
