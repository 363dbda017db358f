"""What the two values alone say of a failure."""

from collections.abc import Iterator
from datetime import date
from difflib import SequenceMatcher

from evaluation.metrics.causes.cause import Diagnosis, Failure, quoted
from evaluation.metrics.causes.difference import LONGEST_COMPARED
from schema.labels import Label
from schema.normalise import units
from schema.normalise.text_keys import text_key
from schema.text import clean, code_key, is_word_edge, keyed
from schema.values.compare import matches
from schema.values.stored import value_of
from schema.wording import plural

_SHORTEST_PIECE = 4
"""Fewer characters in common are chance, and fewer lost or gained are a misreading."""
_MOST_MISREAD = 0.34
"""The share of its characters in which a misreading differs."""


def slip(failure: Failure) -> Diagnosis | None:
    """The true value, taken in the wrong way."""
    if failure.label.value is None or failure.field.kind in ("choice", "checkbox"):
        return None
    if failure.field.kind == "text":
        return _cut_text(failure)
    return _other_unit(failure) or _swapped(failure) or _decimal_or_sign(failure) or _cut_value(failure)


def characters_off(failure: Failure) -> int | None:
    """How many characters differ, if few enough for a misreading."""
    from rapidfuzz.distance import Levenshtein

    if failure.label.value is None:
        return None
    if failure.field.kind == "checkbox":
        return None
    edits, length = min((Levenshtein.distance(true, read), len(true)) for true, read in _spellings(failure))
    is_number = failure.field.kind in ("money", "number", "date")  # any two of these have much in common
    most = min(1 + (length > 7), length - 1) if is_number else max(length > 2, _MOST_MISREAD * length)
    return edits if edits <= most else None


def misreading(edits: int) -> str:
    return f"{plural(edits, 'character')} {'differs' if edits == 1 else 'differ'}." if edits else ""


def other_labels(failure: Failure) -> Iterator[tuple[str, Label]]:
    """The document's other checked values, each with its name."""
    for name, label in failure.truth.fields.items():
        if name != failure.field.name and label.value and label.checked:
            yield name, label
    for name, table in failure.truth.tables.items():
        for number, row in enumerate(table.rows, 1):
            for column, label in row.cells.items():
                if label.value and label.checked:
                    yield f"{column} in row {number} of {name}", label


def twins(failure: Failure) -> list[tuple[str, Label]]:
    """The other labels whose true value is this answer."""
    if failure.field.kind == "checkbox":
        return []
    return [each for each in other_labels(failure) if matches(value_of(failure.field, each[1]), failure.given)]


def _spellings(failure: Failure) -> list[tuple[str, str]]:
    """The true value and the answer, normalised and as written."""
    pairs = [(failure.true.text, failure.given.text)]
    pairs += [
        (written, failure.answer.value or "") for written in (failure.label.printed, failure.label.value) if written
    ]
    key = text_key if failure.field.kind in ("text", "choice") else code_key
    return [(key(true[:LONGEST_COMPARED]), key(read[:LONGEST_COMPARED])) for true, read in pairs]


def _other_unit(failure: Failure) -> Diagnosis | None:
    true, given = failure.true, failure.given
    if units.agree(true.unit, given.unit) or not matches(true, given._replace(unit=true.unit)):
        return None
    return Diagnosis("unit", f"The number is right, but it has {quoted(given.unit)} for {quoted(true.unit)}.")


def _swapped(failure: Failure) -> Diagnosis | None:
    if not (failure.field.kind == "date" and failure.true.fits and failure.given.fits):
        return None
    try:
        true, read = date.fromisoformat(failure.true.text), date.fromisoformat(failure.given.text)
    except ValueError:  # an alias
        return None
    if (read.year, read.day, read.month) == (true.year, true.month, true.day):
        return Diagnosis(
            "swapped", f"It has day {read.day} of month {read.month} for day {true.day} of month {true.month}."
        )
    if sorted((read.year % 100, read.month, read.day)) == sorted((true.year % 100, true.month, true.day)):
        return Diagnosis("swapped", "It has the same three numbers, with the year among those swapped.")
    return None


def _decimal_or_sign(failure: Failure) -> Diagnosis | None:
    if not (failure.field.kind in ("money", "number") and failure.true.fits and failure.given.fits):
        return None
    true, read = failure.true.number, failure.given.number
    if not (true and read) or true.normalize().as_tuple().digits != read.normalize().as_tuple().digits:
        return None
    shift = read.adjusted() - true.adjusted()
    faults = ["has the wrong sign"] if (true < 0) != (read < 0) else []
    if shift:
        faults.append(f"is {10 ** min(abs(shift), 30):,} times too {'large' if shift > 0 else 'small'}")
    return Diagnosis("decimal_or_sign", f"The digits are right, but it {' and '.join(faults)}.") if faults else None


def _cut_value(failure: Failure) -> Diagnosis | None:
    for true, read in _spellings(failure):
        short, long = sorted((true, read), key=len)
        if len(short) >= 3 and short != long and (at := long.find(short)) >= 0:
            pieces = [piece for piece in (long[:at], long[at + len(short) :]) if piece]
            if any(map(str.isalnum, "".join(pieces))):
                return _cut(pieces, []) if long == true else _cut([], pieces)
    return None


def _cut_text(failure: Failure) -> Diagnosis | None:
    """Whole pieces lost or gained, while the rest is alike."""
    texts = [clean(text or "")[:LONGEST_COMPARED] for text in (failure.label.value, failure.answer.value)]
    true, read = (keyed(text)[0] for text in texts)
    least = min(_SHORTEST_PIECE, len(true), len(read))
    blocks = [
        each for each in SequenceMatcher(None, true, read, False).get_matching_blocks() if each.size >= max(2, least)
    ]
    if not blocks or sum(each.size for each in blocks) < 0.5 * min(len(true), len(read)):
        return None
    lost, gained = [], []
    a = b = 0
    for next_a, next_b, size in [*blocks, (len(true), len(read), 0)]:
        gaps = true[a:next_a], read[b:next_b]
        pieces = _piece(texts[0], a, next_a), _piece(texts[1], b, next_b)
        at_end = size == 0 or (a, b) == (0, 0)
        surplus = len(gaps[0]) - len(gaps[1])
        whole_word = at_end and not all(gaps) and abs(surplus) > 1 and any(whole for _, whole in pieces)
        if abs(surplus) >= _SHORTEST_PIECE or whole_word:
            lost += [pieces[0][0]] * (surplus > 0 or len(gaps[0]) > 2 * _SHORTEST_PIECE)
            gained += [pieces[1][0]] * (surplus < 0 or len(gaps[1]) > 2 * _SHORTEST_PIECE)
        a, b = next_a + size, next_b + size
    return _cut(lost, gained) if lost or gained else None


def _piece(text: str, start: int, end: int) -> tuple[str, bool]:
    """The text behind a stretch of its key, and whether that is whole words."""
    if start == end:
        return "", False
    _, starts, ends = keyed(text)
    first, last = starts[start], ends[end - 1]
    return text[first:last], is_word_edge(text, first) and is_word_edge(text, last)


def _cut(lost: list[str], gained: list[str]) -> Diagnosis:
    parts = [
        f"{what} {' and '.join(map(quoted, pieces[:2]))}."
        for what, pieces in (("Cut short: it lacks", lost), ("Run on: it adds", gained))
        if pieces
    ]
    return Diagnosis("cut_or_run_on", " ".join(parts))
