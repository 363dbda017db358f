"""Postal addresses on a page, each with the name that it belongs to: as a block of lines, or on one line."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from projects.suggest.rules.captions import hits, is_all_caption
from projects.suggest.rules.firm_names import has_legal_form, is_only_legal_form
from schema.locales import language_data
from schema.page import layout
from schema.page.lines import Line, LinePart
from schema.text import digit_count, has_digit
from schema.values.meanings import meaning_named

_WORDS = {name: tuple(words) for name, words in language_data("letters").items()}
_SALUTATIONS = _WORDS["titles_of_people"] + _WORDS["salutations"]
_TOWN = (
    r"(?:(?<![\w.,/-])(?:[A-Z]{1,2}[- ]{1,3})?(?:\d{4,5}|\d\d[ -]\d{3})(?: ?[A-Z]{2})?"
    r" +\p{Lu}\p{L}[\p{L}'’./() -]*\d{0,2}"
    r"|\p{L}[\p{L}. ]+,? [A-Z]{2},? \d{5}(?:-\d{4})?|\p{L}[\p{L}., ]+ [A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d])"
)
_TOWN_LINE = regex.compile(rf"(?:^|[,|·•–-] ){_TOWN}(?:, ?[\p{{L}} ]+)?$")
_POSTCODE = regex.compile(r"\d{3}|\d[A-Z][A-Z\d]")
_ANY_TOWN = regex.compile(_TOWN)
_SEPARATOR = regex.compile(r" ?[·•|∙●▪] ?| [-–—/*] |, ")
_HOUSE_NUMBER = regex.compile(r"^\d+,? | \d{1,3} ?\p{L}?$")
_WORD_END = regex.compile(r"(?<=\S)(?= |$)")
_AMOUNT_OR_CONTACT = regex.compile(r"\d[.,]\d\d|@|www\.|://")
_MOST_LINES = 6
_MOST_NAME_WORDS = 9
_BLOCK_GAP, _HEADING_GAP = 2.6, 4.5
"""The most space between an address's lines, and under what heads it, in text heights."""
_WIDER_STEP = 1.6
_WIDE_SPACE = 2.5
_IN_LINE = 0.015
"""How far apart the edges of an address's lines may be, as a share of the page."""
ROLES = ("seller", "buyer", "delivery_address")
"""The meanings whose captions say whose an address is."""


class Address(NamedTuple):
    name: tuple[LinePart, ...]
    rest: tuple[LinePart, ...]
    """From the street to the town."""
    over: LinePart | None = None
    """What is printed over a block, such as a heading or a return address."""

    @property
    def top(self) -> float:
        return self.name[0].box.top


def blocks(lines: list[Line]) -> Iterator[Address]:
    """Yields each name that has an address beneath it, found upwards from the postcode."""
    for line in lines:
        for segment in line.segments if _POSTCODE.search(line.text) else ():
            town = _with_next_segments(segment) if segment.text.isdecimal() else segment
            if _TOWN_LINE.search(town.text) and not one_liner(town):
                parts, over = _upwards(town)
                if address := _named(parts, over):
                    yield address


def one_liner(segment: LinePart) -> Address | None:
    """Returns the name and address that a segment runs together, as a return address does."""
    town = _ANY_TOWN.search(segment.text)
    name = leading_name(segment)
    if not town or not name or name.end == segment.end:
        return None
    rest = LinePart(segment.line, name.end, segment.start + town.end()).trimmed(" ·•|∙●▪-–—/*,")
    has_street = has_digit(rest.text[: segment.start + town.start() - rest.start]) and not has_digit(name.text)
    return Address((name,), (rest,)) if has_street or has_legal_form(name.text) else None


def leading_name(segment: LinePart) -> LinePart | None:
    """Returns the name that a line of small print starts with: up to a separator, or the end of its legal form."""
    ends = [mark.start() for mark in _SEPARATOR.finditer(segment.text)]
    ends += [hit.part.start - segment.start for hit in hits(segment.line, _WORDS["after_name"])]
    text = segment.text[: min((end for end in ends if end > 0), default=None)].rstrip()
    name = segment._replace(end=segment.start + len(_up_to_legal_form(text)))
    return name if could_be_name(name) else None


def _up_to_legal_form(text: str) -> str:
    """Returns the longest start of a text that has no digit and ends in a legal form, or else all of it."""
    starts = [text[: end.start()] for end in _WORD_END.finditer(text)]
    return next((start for start in reversed(starts) if not has_digit(start) and has_legal_form(start)), text)


def role_of(heading: LinePart) -> str | None:
    """Returns whose address a heading such as "Bill to:" announces."""
    if has_digit(heading.text) or has_legal_form(heading.text):
        return None
    for role in ROLES:
        own = meaning_named(role).captions
        is_named = any(hit.part.overlaps(heading) for hit in hits(heading.line, own))
        if is_named and is_all_caption(heading, own + _WORDS["around_headings"]):
            return role
    return None


def could_be_name(part: LinePart) -> bool:
    text = part.text
    letters = sum(map(str.isalpha, text))
    if letters < 2 or letters < 2 * digit_count(text) or len(text.split()) > _MOST_NAME_WORDS:
        return False
    if ":" in text or _AMOUNT_OR_CONTACT.search(text) or is_only_legal_form(text) or role_of(part):
        return False
    return not any(is_all_caption(part, words) for words in (_SALUTATIONS, meaning_named("invoice_number").captions))


def without_salutation(part: LinePart) -> LinePart:
    ends = (hit.part.end for hit in hits(part.line, _WORDS["titles_of_people"]) if hit.part.start == part.start)
    rest = part._replace(start=max(ends, default=part.start))
    return rest._replace(start=rest.end - len(rest.text.lstrip(" ."))) if rest.text.startswith((" ", ". ")) else part


def above(part: LinePart, most_gap: float) -> LinePart | None:
    nearby = part.line.segments_towards(layout.ABOVE)
    gap = most_gap * part.height
    return layout.neighbour(part.box, layout.ABOVE, nearby, lambda each: each.box, max_gap=lambda _: gap)


def _upwards(town: LinePart) -> tuple[list[LinePart], LinePart | None]:
    """Returns the lines of the block that ends with this one, and what is printed over them."""
    parts = [town]
    while len(parts) < _MOST_LINES and (part := above(parts[0], _BLOCK_GAP)):
        if not _continues_upwards(parts, part) or _heads_a_block(_with_next_segments(part)):
            break
        parts.insert(0, part)
    over = above(parts[0], _HEADING_GAP)
    return parts, over and _with_next_segments(over)


def _heads_a_block(part: LinePart) -> bool:
    """Returns whether a part is a heading, a return address or the end of another address."""
    return any((role_of(part), _TOWN_LINE.search(part.text), one_liner(part)))


def _with_next_segments(part: LinePart) -> LinePart:
    """Extends a part over the segments close after it. A wide space may follow a postcode, or part a return address."""
    for segment in part.line.segments:
        if segment.start > part.end:
            gap = (segment.box.left - part.box.right) * part.line.page.upright.aspect
            if gap > _WIDE_SPACE * part.height:
                break
            part = part._replace(end=segment.end)
    return part


def _continues_upwards(block: list[LinePart], part: LinePart) -> bool:
    """Returns whether a part is in line with the block under it, and no further off than its lines are apart."""
    upper, lower = part.box, block[0].box
    if block[1:] and lower.top - upper.top > _WIDER_STEP * (block[1].box.top - lower.top):
        return False
    apart = (upper.left - lower.left, upper.right - lower.right, upper.centre[0] - lower.centre[0])
    return min(map(abs, apart)) < _IN_LINE


def _named(parts: list[LinePart], over: LinePart | None) -> Address | None:
    """Splits a block into its name and the rest. Of a person and a firm, the firm has the address."""
    street, *town = _SEPARATOR.split(parts[-1].text)
    street_lines = 1 if town and has_digit(street) else 2
    names = [at for at, part in enumerate(parts[:-street_lines]) if could_be_name(part) and not _is_street(part)]
    if not names:
        return None
    first = max(names, key=lambda at: has_legal_form(parts[at].text))
    count = 2 if _runs_on(parts[first].text, parts[first + 1].text) else 1
    name = (without_salutation(parts[first]), *parts[first + 1 : first + count])
    return Address(name, tuple(parts[first + count :]), over)


def _runs_on(name: str, next_line: str) -> bool:
    return is_only_legal_form(next_line) or next_line.startswith("&") or name.endswith(("&", "-"))


def _is_street(part: LinePart) -> bool:
    return bool(_HOUSE_NUMBER.search(part.text)) and not has_legal_form(part.text)
