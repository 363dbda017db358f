"""Where text that a person is typing is printed, and the whole values that it could be completed to."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from schema.fields import FieldDef, Schema
from schema.labels import Place
from schema.normalise import AMOUNTS, Span, Value, normalise, own_rules, read
from schema.page.finding import with_punctuation
from schema.page.flows import Flow, flows, page_flow
from schema.page.layout import per_page
from schema.page.picking import Found, after_captions, bare_code, found_in, has_shape, with_unit
from schema.text import clean, code_key, is_whole_words, is_word_edge, keyed
from schema.values.compare import may_match
from schema.words import PageWords

_LIKELIEST_PAGES = 10
"""Further pages are searched only until the text is found in full."""
_WORDS_AT_ONCE = 500
"""About 10 ms. All of 300 dense pages take 3.5 s for the first key, and 0.15 s for each later one."""

_WHOLE, _PREFIX, _WORD_START, _INSIDE = 0.9, 0.65, 0.4, 0.15
_BUT_FOR_A_SIGN = 0.87
"""An amount with one digit too many before it, since OCR takes currency signs for digits."""
_IN_ANOTHER_LOCALE = 0.65
"""The person may know better than the document's locale."""
_FURTHER_COMPLETION = 0.04
"""Enough to rank a place's second completion just after its first."""
_CAPTION_WEIGHT = 0.1
"""Small enough that a caption never lifts one kind of match over a better kind."""

_SPACE = regex.compile(r"\s")
_WITH_CENTS = regex.compile(r"\d[\d.]*\.\d\d")
_BREAK = regex.compile(r"[\t\n]")
_DIGITS = regex.compile(r"\d+")
_MARKED_NUMBER = regex.compile(r"\d[.,]\d")
_ACCENTED = regex.compile(r"(?![a-z])[\p{Latin}\p{Greek}]")


class TypedMatch(NamedTuple):
    printed: str
    """Just the part of the page's text that was typed."""
    places: tuple[Place, ...]
    """Of that part."""
    in_full: bool
    """It is whole words, or a whole value."""
    completion: Found
    """The value or the line that it is part of."""


class _Hit(NamedTuple):
    quality: float
    flow: Flow
    start: int
    end: int
    part: tuple[int, int]
    """The stretch that was typed."""
    in_full: bool
    value: Value | None = None


def search(
    schema: Schema, field: FieldDef, pages: Sequence[PageWords], typed: str, limit: int = 30, shown: int = 1
) -> list[TypedMatch]:
    """Returns where what is typed so far is printed. Printings in full come first, led by the best-captioned."""
    under_way = PageSearch(schema, field, pages, typed, shown)
    while not under_way.is_done:
        under_way.go_on()
    return under_way.matches(limit)


def find_text(page: PageWords, typed: str) -> list[tuple[Place, ...]]:
    """Returns each place where a text is printed, in reading order, whatever its case, accents and punctuation."""
    found: dict[tuple[int, ...], tuple[int, tuple[Place, ...]]] = {}
    order = {index: position for position, index in enumerate(page_flow(page).indices)}
    for flow in flows(page):
        for start, end in _stretches_with(flow, typed):
            first_word = flow.indices[flow.position(start)]
            found[flow.identity(start, end)] = order[first_word], flow.places(start, end)
    return [places for _, places in sorted(found.values(), key=lambda each: each[0])]


def _stretches_with(flow: Flow, typed: str) -> Iterator[tuple[int, int]]:
    key = _unaccented(_loose_key(typed))
    if not key:  # only signs, such as % or #
        yield from (match.span() for match in regex.finditer(regex.escape(typed), flow.text) if typed.strip())
        return
    for start, end in flow.keyed._replace(key=_unaccented(flow.keyed.key)).find(key, overlapped=False):
        if not _is_coincidence(flow.text, start, end, typed) and _has_its_marks(flow.text[start:end], typed):
            yield with_punctuation(flow.text, start, end, typed)


def _unaccented(key: str) -> str:
    """Returns a key of the same length, so that its offsets still hold."""
    return key if key.isascii() else _ACCENTED.sub(lambda letter: unicodedata.normalize("NFD", letter[0])[0], key)


def _has_its_marks(printed: str, typed: str) -> bool:
    """Returns whether a typed amount's last mark is printed in the same place: 9.00 finds 9,00, and not 900."""
    if not _MARKED_NUMBER.search(typed):
        return True
    return [len(digits) for digits in _DIGITS.findall(printed)[-1:]] == [len(_DIGITS.findall(typed)[-1])]


class PageSearch:
    """Does what `search` does, a page or a few short ones at a time, so that a long document holds up no key."""

    def __init__(self, schema: Schema, field: FieldDef, pages: Sequence[PageWords], typed: str, shown: int) -> None:
        self._schema, self._field, self._typed = schema, field, typed
        wanted = _bare(typed)
        self._pages = sorted(pages, key=lambda page: (wanted not in _bare_text(page), abs(page.page - shown)))
        self._searched = 0 if clean(typed) else len(pages)
        self._shaped: list[_Hit] = []
        self._in_text: list[_Hit] = []
        self._has_one_in_full = False

    @property
    def likeliest_pages(self) -> list[PageWords]:
        """Those that print the text as it was typed, and then the nearest to the one that is shown."""
        return self._pages[:_LIKELIEST_PAGES]

    @property
    def is_past_likeliest(self) -> bool:
        return self._searched >= _LIKELIEST_PAGES

    @property
    def is_done(self) -> bool:
        """Whether no page is left, or the likeliest ones are through and the text has been found in full."""
        return self._searched == len(self._pages) or (self.is_past_likeliest and self._has_one_in_full)

    def go_on(self) -> None:
        words = 0
        while words < _WORDS_AT_ONCE and not self.is_done:
            page = self._pages[self._searched]
            self._add(self._shaped, _shaped_hits(self._schema, self._field, page, self._typed))
            if self._looks_in_text:
                self._add(
                    self._in_text, (hit for flow in flows(page) for hit in _text_hits(self._field, flow, self._typed))
                )
            self._searched += 1
            words += len(page.words)

    @property
    def _looks_in_text(self) -> bool:
        return not has_shape(self._field) or (self._field.kind in ("text", "code") and not self._shaped)

    def _add(self, hits: list[_Hit], new: Iterable[_Hit]) -> None:
        takes_parts = not (self.is_past_likeliest and hits)
        for hit in new:
            if hit.in_full or takes_parts:
                hits.append(hit)
                self._has_one_in_full |= hit.in_full

    def matches(self, limit: int = 30) -> list[TypedMatch]:
        """Returns the best of what has been found so far."""
        hits = _by_page(self._shaped) + (_by_page(self._in_text) if self._looks_in_text else [])
        ranked = sorted(_distinct(hits, limit), key=lambda hit: _rank(self._field, hit), reverse=True)
        matches: list[TypedMatch] = []
        for hit in ranked[:limit]:
            match = _match(self._schema, self._field, hit)
            adds_nothing = _loose_key(match.completion.printed) == _loose_key(self._typed)
            if not (adds_nothing and any(other.places == match.places for other in matches)):
                matches.append(match)
        return matches


def _bare(text: str) -> bytes:
    """Returns a rough key, which only orders the pages. Unlike `letters`, it is quick for any script."""
    return text.casefold().encode(errors="ignore").translate(None, b" .,'-/")


@per_page
def _bare_text(page: PageWords) -> bytes:
    return _bare("".join([word.text for word in page.words]))


def _by_page(hits: list[_Hit]) -> list[_Hit]:
    return sorted(hits, key=lambda hit: hit.flow.page.page)


def _distinct(hits: list[_Hit], limit: int) -> list[_Hit]:
    distinct: dict[tuple[int, ...], _Hit] = {}
    floor = 0.0
    for hit in sorted(hits, key=lambda hit: (hit.in_full, hit.quality), reverse=True):
        if hit.quality >= floor:
            distinct.setdefault(hit.flow.identity(hit.start, hit.end), hit)
        if len(distinct) == limit:  # no caption can lift a much worse match into the list
            floor = max(floor, hit.quality - 2 * _CAPTION_WEIGHT)
    return list(distinct.values())


def _rank(field: FieldDef, hit: _Hit) -> tuple[bool, float, float]:
    """Returns a key by which better hits are greater.

    How much of its line was typed only tells apart printings in full whose captions are as good.
    """
    quality = _WHOLE if hit.in_full and hit.value is None else hit.quality
    return hit.in_full, quality + _CAPTION_WEIGHT * hit.flow.captioned(field, hit.start), hit.quality


def _match(schema: Schema, field: FieldDef, hit: _Hit) -> TypedMatch:
    flow, (start, end) = hit.flow, hit.part
    value = hit.value or normalise(schema, field, flow.text[hit.start : hit.end])
    completion = found_in(flow, hit.start, hit.end, value)
    return TypedMatch(clean(flow.text[start:end]), flow.places(start, end), hit.in_full, completion)


class _TypedValue:
    """What has been typed for a field whose values have a shape."""

    def __init__(self, schema: Schema, field: FieldDef, typed: str) -> None:
        self._schema, self._field, self._typed = schema, field, typed
        self._in_locale = normalise(schema, field, typed)
        self._in_any_locale = read(own_rules(field), typed)
        if field.kind in AMOUNTS:  # its marks matter: 9.0 doesn't begin 90.00
            self._key_of = _amount_key
            self._key = regex.sub(r"^[^\d.-]+", "", _amount_key(typed))
        else:
            self._key_of = _loose_key
            self._key = _loose_key(typed)

    def hit(self, flow: Flow, span: Span) -> _Hit | None:
        """Returns how a printed value matches what was typed, if it does."""
        text = flow.text[span.start : span.end]
        keys = (self._key_of(text), self._key_of(span.value.text))
        start, end, value = with_unit(self._schema, self._field, flow, span)
        if (self._in_locale.fits and may_match(value, self._in_locale)) or self._key in keys:
            return _Hit(_WHOLE, flow, start, end, (start, end), True, value)
        if self._matches_in_any_locale(flow.text[start:end]):
            return _Hit(_IN_ANOTHER_LOCALE, flow, start, end, (start, end), True, value)
        if self._field.kind == "money" and _is_but_for_a_sign(text, self._key):
            return _Hit(_BUT_FOR_A_SIGN, flow, start, end, (start + 1, end), True, value)
        if quality := self._quality_as_part(keys):
            return _Hit(quality, flow, start, end, _part(flow, span, self._typed), False, value)
        return None

    def _matches_in_any_locale(self, text: str) -> bool:
        return self._in_any_locale.fits and may_match(read(own_rules(self._field), text), self._in_any_locale)

    def _quality_as_part(self, keys: tuple[str, str]) -> float | None:
        if not self._key or not any(self._key in key for key in keys):
            return None
        begins = any(key.lstrip("-(").startswith(self._key) or key.startswith(self._key) for key in keys)
        return _PREFIX if begins else _INSIDE


def _shaped_hits(schema: Schema, field: FieldDef, page: PageWords, typed: str) -> Iterator[_Hit]:
    flow = page_flow(page)
    wanted = _TypedValue(schema, field, typed)
    for span in flow.spans(schema, field):
        if hit := wanted.hit(flow, span):
            yield hit


def _is_but_for_a_sign(text: str, wanted: str) -> bool:
    """Returns whether an amount with cents is the typed one, once its first digit is taken for a currency sign."""
    return bool(_WITH_CENTS.fullmatch(wanted)) and text[0].isdecimal() and _amount_key(text[1:]) == wanted


def _part(flow: Flow, span: Span, typed: str) -> tuple[int, int]:
    """Returns the stretch of a value that was typed, or all of it if it is printed in another form."""
    stretches = keyed(flow.text[span.start : span.end]).find(_loose_key(typed))
    start, end = next(stretches, (0, span.end - span.start))
    return span.start + start, span.start + end


def _amount_key(text: str) -> str:
    return code_key(text).replace(",", ".")


def _loose_key(text: str) -> str:
    return keyed(text).key


def _text_hits(field: FieldDef, flow: Flow, typed: str) -> Iterator[_Hit]:
    """Yields two hits for each place that has the typed letters: with its whole segment, and with its whole words."""
    for start, end in flow.keyed.find(_loose_key(typed)):
        if _is_coincidence(flow.text, start, end, typed):
            continue
        part = with_punctuation(flow.text, start, end, typed)
        in_full = is_whole_words(flow.text, start, end)
        likelier, further = _completions(field, flow, start, end)
        quality = _text_quality(flow.text, start, end, likelier)
        yield _Hit(quality, flow, *likelier, part, in_full)
        yield _Hit(quality - _FURTHER_COMPLETION, flow, *further, part, in_full)


def _is_coincidence(text: str, start: int, end: int, typed: str) -> bool:
    """Returns whether the typed letters only happen to stand here, inside a word or across a gap that wasn't typed."""
    if not is_word_edge(text, start) and (len(_loose_key(typed)) < 3 or _SPACE.search(text, start, end)):
        return True
    return bool(_BREAK.search(text, start, end)) and " " not in clean(typed)


def _completions(field: FieldDef, flow: Flow, start: int, end: int) -> list[tuple[int, int]]:
    """Returns a stretch's whole segments and its whole words without their captions, the likelier value first."""
    around = (flow.whole_segments(start, end), flow.whole_words(start, end))
    segments, words = ((after_captions(flow.text, first, start + 1), last) for first, last in around)
    if field.kind == "code":
        return [bare_code(flow.text, *words), bare_code(flow.text, *segments)]
    return [segments, words]


def _text_quality(text: str, start: int, end: int, completion: tuple[int, int]) -> float:
    first, last = completion
    if _loose_key(text[first:start]):
        return _WORD_START if is_word_edge(text, start) else _INSIDE
    return _PREFIX if _loose_key(text[end:last]) else _WHOLE
