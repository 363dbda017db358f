"""Text with no caption, found by where it stands: a name, or a block of lines such as the address under it."""

from collections.abc import Iterator, Set
from statistics import median

import regex

from projects.suggest.rules import captions
from projects.suggest.rules.candidate import Candidate
from projects.suggest.rules.lines import Line, LinePart
from schema.fields import FieldDef, Schema
from schema.normalise import dates, normalise

_DEPTH = 12
"""How many lines from the edge of the document a letterhead reaches."""
_FORMS = (
    r"ltd|limited|llc|llp|plc|inc|corp|corporation|co|company|pty|pte|pvt|sdn\W*bhd|bhd|berhad|gmbh|ag|kg|ohg|sarl|sas|"
    r"s\.a|s\.l|s\.?r\.?l|s\.p\.a|b\.?v|n\.v|ltda|lda|oy|aps|a/s|s\.r\.o|kft"
)
_LEGAL_FORM = regex.compile(rf"(?i)(?<!\p{{L}})(?:{_FORMS})\W*$")
_ONLY_FORM = regex.compile(rf"(?i)(?:\W*(?:{_FORMS}|\(\p{{L}}+\)))+\W*")
_REGISTRATION = regex.compile(r"\s*\((?=(?:[^)]*\d){4})[^)]*\)?\W*$|\s+\p{L}{0,3}\d{5,}(?:-?\p{L})?\W*$")
_POSTCODE = regex.compile(r"(?<![\d-])\d{4,6}(?![\d-])|\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]\b")
_PRICED = regex.compile(r" \p{Sc}?\d+[.,]\d\d$")
_LONG_NUMBER = regex.compile(r"\d{7}|\d{6}-\p{L}\b|(?<![\d-])\(?\d{2,4}\)?[ .-]{1,3}\d{3,4}[ .-]?\d{4}|@|\.com\b")


def letterhead(schema: Schema, field: FieldDef, lines: list[Line], taken: Set[LinePart]) -> Iterator[Candidate]:
    """`taken` holds the captions and captioned texts of other fields."""
    near = lines[:_DEPTH] if field.position == "top" else lines[: -_DEPTH - 1 : -1]
    found = _names(field, near) if field.lines == 1 else _blocks(field, near)
    for parts, score in found:
        if any(part.line is parts[0].line and parts[0].start <= part.start < parts[0].end for part in taken):
            continue
        value = normalise(schema, field, " ".join(part.text for part in parts))
        yield Candidate(value, tuple(parts), score, f"it stands at the {field.position}")


def _names(field: FieldDef, lines: list[Line]) -> Iterator[tuple[list[LinePart], float]]:
    """A name comes early, is set large, ends in a legal form or has an address under it; the more the better."""
    usual = median(word.box.height for word in lines[0].page.upright.words) or 1e-9
    passed = 0
    for line in lines:
        for segment in line.segments:
            name = _name_in(segment)
            if not _could_be_name(field, name) or _ONLY_FORM.fullmatch(name.text):
                continue
            parts, under = [name], segment.under()
            if under and _continues(name, rest := _without_registration(under)) and _could_be_name(field, rest):
                parts.append(rest)
                under = under.under()
            below = [under] if under else []
            score = 0.58 - 0.05 * passed + 0.15 * max(-1.0, min(1.0, name.height / usual - 1))
            is_firm = _LEGAL_FORM.search(parts[-1].text) or (name != segment and not _POSTCODE.search(segment.text))
            score += 0.3 * bool(_LEGAL_FORM.search(parts[-1].text)) - 0.5 * (1 - name.legibility)
            score += 0.12 * any(_starts_address(part) for part in below)
            score += 0.12 * bool(name != segment or (below and _is_number(below[0]) and not _starts_address(below[0])))
            score -= 0.3 * (_starts_address(name) and not is_firm) + 0.2 * name.text.islower()
            yield parts, score
            passed += 1


def _name_in(segment: LinePart) -> LinePart:
    """A sender's line goes on after the name: with a dash or a dot, and then the address."""
    for mark in regex.finditer(r" [-–|·•] |, ", segment.text):
        if _LEGAL_FORM.search(segment.text[: mark.start()]):
            return segment._replace(end=segment.start + mark.start())
    return _without_registration(segment)


def _without_registration(part: LinePart) -> LinePart:
    number = _REGISTRATION.search(part.text)
    return part._replace(end=part.start + number.start()) if number and number.start() else part


def _could_be_name(field: FieldDef, part: LinePart) -> bool:
    letters = sum(map(str.isalpha, part.text))
    if letters < 2 or letters < 2 * sum(map(str.isdecimal, part.text)) or len(part.text.split()) > 9:
        return False
    return ":" not in part.text and not captions.is_ruled_out(field, part) and not _LONG_NUMBER.search(part.text)


def _continues(name: LinePart, rest: LinePart) -> bool:
    if _LEGAL_FORM.search(name.text) and not _ONLY_FORM.fullmatch(rest.text):
        return False
    return bool(_ONLY_FORM.fullmatch(rest.text)) or name.text.endswith("&") or rest.text.startswith("&")


def _is_number(part: LinePart) -> bool:
    """A registration, tax or phone number, with or without its caption."""
    digits = sum(map(str.isdecimal, part.text))
    return bool(_LONG_NUMBER.search(part.text)) or (digits > 4 and not regex.search(r"\p{L}{3}", part.text))


def _starts_address(part: LinePart) -> bool:
    text = part.text
    if _is_number(part) or dates.find(text, None, certain=True) or not regex.search(r"\p{L}{3}", text):
        return False
    return (any(map(str.isdecimal, text)) or "," in text) and not _PRICED.search(text)


def _blocks(field: FieldDef, lines: list[Line]) -> Iterator[tuple[list[LinePart], float]]:
    """From a line with a house number, down to a gap, a caption, or the end of what follows the postcode."""
    taken: set[Line] = set()
    for at, line in enumerate(lines):
        first = max(line.segments, key=lambda segment: len(segment.text))
        if line in taken or not _starts_address(first) or captions.is_ruled_out(field, first):
            continue
        name = _without_registration(first)
        if _LEGAL_FORM.search(name.text) or (name != first and "(" in first.text):
            continue
        parts = [first]
        for part in first.downwards(field.lines)[1:]:
            last = parts[-1]
            if _is_number(part) or ":" in part.text or captions.is_ruled_out(field, part):
                break
            if dates.find(part.text, None, certain=True) or not any(map(str.isalnum, part.text)):
                break
            if part.box.top - last.box.bottom > last.height or part.height > 1.6 * last.height:
                break
            is_past_postcode = any(_POSTCODE.search(each.text) for each in parts[1:])
            if is_past_postcode and (last.text.endswith(".") or any(map(str.isdecimal, part.text))):
                break
            parts.append(part)
        has_postcode = any(_POSTCODE.search(part.text) for part in parts)
        yield parts, 0.45 + 0.2 * has_postcode + 0.1 * (len(parts) > 1) - 0.01 * at - 0.1 * bool(taken)
        taken.update(part.line for part in parts)
