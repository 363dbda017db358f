"""Text with no caption, found by where it stands: a name, or a block of lines such as the address under it."""

from collections.abc import Iterator, Set
from itertools import chain
from statistics import median

import regex

from projects.suggest.rules import captions, weights
from projects.suggest.rules.candidate import Candidate
from schema.fields import FieldDef, Schema
from schema.locales import language_data
from schema.normalise import dates, normalise
from schema.page.lines import Line, LinePart
from schema.text import digit_count, has_digit

_DEPTH = 12
"""How many lines from the edge of the document a letterhead reaches."""
_MOST_NAME_WORDS = 9
_LARGER_TYPE = 1.6
"""A line that is this many times as high as the one above starts something else."""
_FORMS = "|".join(language_data("rules")["legal_forms"])
_LEGAL_FORM = regex.compile(rf"(?i)(?<!\p{{L}})(?:{_FORMS})\W*$")
_ONLY_FORM = regex.compile(rf"(?i)(?:\W*(?:{_FORMS}|\(\p{{L}}+\)))+\W*")
_REGISTRATION = regex.compile(r"\s*\((?=(?:[^)]*\d){4})[^)]*\)?\W*$|\s+\p{L}{0,3}\d{5,}(?:-?\p{L})?\W*$")
_POSTCODE = regex.compile(r"(?<![\d-])\d{4,6}(?![\d-])|\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]\b")
_PRICED = regex.compile(r" \p{Sc}?\d+[.,]\d\d$")
_LONG_NUMBER = regex.compile(r"\d{7}|\d{6}-\p{L}\b|(?<![\d-])\(?\d{2,4}\)?[ .-]{1,3}\d{3,4}[ .-]?\d{4}|@|\.com\b")


def letterhead(schema: Schema, field: FieldDef, lines: list[Line], taken: Set[LinePart]) -> Iterator[Candidate]:
    """Yields the names or blocks at the field's position. `taken` holds other fields' captions and texts."""
    near = lines[:_DEPTH] if field.position == "top" else lines[::-1][:_DEPTH]
    found = _names(field, near) if field.lines == 1 else _blocks(field, near)
    for parts, score in found:
        first = parts[0]
        if not any(part.line is first.line and first.start <= part.start < first.end for part in taken):
            value = normalise(schema, field, " ".join(part.text for part in parts))
            yield Candidate(value, tuple(parts), score)


def _names(field: FieldDef, lines: list[Line]) -> Iterator[tuple[list[LinePart], float]]:
    """Yields what could be a name, with its score. One that comes early and is set large scores best."""
    usual_height = median(word.box.height for word in lines[0].page.upright.words) or 1e-9
    earlier_names = 0
    for segment in chain.from_iterable(line.segments for line in lines):
        name = _name_in(segment)
        if not _could_be_name(field, name) or _ONLY_FORM.fullmatch(name.text):
            continue
        parts, under = _with_second_line(field, name, segment.under())
        size = max(-1.0, min(1.0, name.height / usual_height - 1))
        score = weights.NAME + weights.PER_EARLIER_NAME * earlier_names + weights.LARGE_TYPE * size
        score += _weight_of_form_and_print(parts)
        if under and _starts_address(under):
            score += weights.OVER_ADDRESS
        if name != segment or (under and _is_number(under)):
            score += weights.WITH_REGISTRATION
        yield parts, score + _weight_of_wording(parts, segment)
        earlier_names += 1


def _with_second_line(
    field: FieldDef, name: LinePart, under: LinePart | None
) -> tuple[list[LinePart], LinePart | None]:
    """Returns a name's one or two lines, and the segment under the last of them."""
    if under:
        rest = _without_registration(under)
        if _continues(name, rest) and _could_be_name(field, rest):
            return [name, rest], under.under()
    return [name], under


def _weight_of_form_and_print(parts: list[LinePart]) -> float:
    """Returns the gain for a legal form, less the loss for a name that OCR could hardly read."""
    gain = weights.LEGAL_FORM if _LEGAL_FORM.search(parts[-1].text) else 0.0
    return gain + weights.ILLEGIBLE * (1 - parts[0].legibility)


def _weight_of_wording(parts: list[LinePart], segment: LinePart) -> float:
    """Returns the loss for a name that reads like an address, or has no capitals."""
    name = parts[0]
    is_firm = _LEGAL_FORM.search(parts[-1].text) or (name != segment and not _POSTCODE.search(segment.text))
    loss = 0.0
    if _starts_address(name) and not is_firm:
        loss += weights.LIKE_ADDRESS
    if name.text.islower():
        loss += weights.LOWER_CASE
    return loss


def _name_in(segment: LinePart) -> LinePart:
    """Returns the segment without a registration number, or the address that follows a dash, dot or comma."""
    for mark in regex.finditer(r" [-–|·•] |, ", segment.text):
        if _LEGAL_FORM.search(segment.text[: mark.start()]):
            return segment._replace(end=segment.start + mark.start())
    return _without_registration(segment)


def _without_registration(part: LinePart) -> LinePart:
    number = _REGISTRATION.search(part.text)
    return part._replace(end=part.start + number.start()) if number and number.start() else part


def _could_be_name(field: FieldDef, part: LinePart) -> bool:
    letters = sum(map(str.isalpha, part.text))
    if letters < 2 or letters < 2 * digit_count(part.text) or len(part.text.split()) > _MOST_NAME_WORDS:
        return False
    return ":" not in part.text and not captions.is_ruled_out(field, part) and not _LONG_NUMBER.search(part.text)


def _continues(name: LinePart, rest: LinePart) -> bool:
    if _LEGAL_FORM.search(name.text) and not _ONLY_FORM.fullmatch(rest.text):
        return False
    return bool(_ONLY_FORM.fullmatch(rest.text)) or name.text.endswith("&") or rest.text.startswith("&")


def _is_number(part: LinePart) -> bool:
    """Returns whether it is a registration, tax or phone number, with or without its caption."""
    if _LONG_NUMBER.search(part.text):
        return True
    return digit_count(part.text) > 4 and not regex.search(r"\p{L}{3}", part.text)


def _starts_address(part: LinePart) -> bool:
    text = part.text
    if _is_number(part) or dates.find(text, None, certain=True) or not regex.search(r"\p{L}{3}", text):
        return False
    return (has_digit(text) or "," in text) and not _PRICED.search(text)


def _blocks(field: FieldDef, lines: list[Line]) -> Iterator[tuple[list[LinePart], float]]:
    """Yields what could be an address, with its score."""
    taken: set[Line] = set()
    for at, line in enumerate(lines):
        first = max(line.segments, key=lambda segment: len(segment.text))
        if line in taken or not _starts_block(field, first):
            continue
        parts = _block_from(field, first)
        score = weights.BLOCK
        if _has_postcode(parts):
            score += weights.WITH_POSTCODE
        if len(parts) > 1:
            score += weights.SEVERAL_LINES
        score += weights.PER_LINE_FROM_EDGE * at
        if taken:
            score += weights.LATER_BLOCK
        yield parts, score
        taken.update(part.line for part in parts)


def _starts_block(field: FieldDef, part: LinePart) -> bool:
    """Returns whether a part starts an address, and is no firm's name with a number."""
    if not _starts_address(part) or captions.is_ruled_out(field, part):
        return False
    name = _without_registration(part)
    return not (_LEGAL_FORM.search(name.text) or (name != part and "(" in part.text))


def _block_from(field: FieldDef, first: LinePart) -> list[LinePart]:
    """Returns an address's lines, down to a gap, a caption, or the end of what follows the postcode."""
    parts = [first]
    for part in first.downwards(field.lines)[1:]:
        last = parts[-1]
        is_apart = part.box.top - last.box.bottom > last.height or part.height > _LARGER_TYPE * last.height
        if is_apart or not _could_be_address(field, part):
            break
        if _has_postcode(parts[1:]) and (last.text.endswith(".") or has_digit(part.text)):
            break
        parts.append(part)
    return parts


def _could_be_address(field: FieldDef, part: LinePart) -> bool:
    if _is_number(part) or ":" in part.text or captions.is_ruled_out(field, part):
        return False
    return any(map(str.isalnum, part.text)) and not dates.find(part.text, None, certain=True)


def _has_postcode(parts: list[LinePart]) -> bool:
    return any(_POSTCODE.search(part.text) for part in parts)
