"""What the two values alone say of a failure."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from difflib import SequenceMatcher
from typing import NamedTuple

from evaluation.metrics.causes.cause import Diagnosis, Failure, quoted
from evaluation.metrics.causes.difference import LONGEST_COMPARED
from schema.fields import Kind
from schema.labels import Label
from schema.nesting.numbering import row_numbers
from schema.normalise import AMOUNTS, BY_CONVENTION, units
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
    """Returns the cause if the answer is the true value, taken in the wrong way."""
    if failure.label.value is None or failure.field.kind in ("choice", "checkbox", "currency"):
        return None
    if failure.field.kind == "text":
        return _cut_text(failure)
    return _other_unit(failure) or _swapped(failure) or _decimal_or_sign(failure) or _cut_value(failure)


def characters_off(failure: Failure) -> int | None:
    """Returns how many characters differ, if few enough for a misreading."""
    from rapidfuzz.distance import Levenshtein

    if failure.label.value is None or failure.field.kind == "checkbox":
        return None
    edits, length = min((Levenshtein.distance(true, read), len(true)) for true, read in _spellings(failure))
    return edits if edits <= _most_edits(failure.field.kind, length) else None


def _most_edits(kind: Kind, length: int) -> float:
    if kind in BY_CONVENTION:  # any two of these have much in common
        return min(2 if length > 7 else 1, length - 1)
    return max(1 if length > 2 else 0, _MOST_MISREAD * length)


def misreading(edits: int) -> str:
    if not edits:
        return ""
    return f"{plural(edits, 'character')} {'differs' if edits == 1 else 'differ'}."


def other_labels(failure: Failure) -> Iterator[tuple[str, Label]]:
    """Yields the document's other checked values, each with its name."""
    for name, label in failure.truth.fields.items():
        if name != failure.field.name and label.value and label.checked:
            yield name, label
    for name, table in failure.truth.tables.items():
        for number, row in zip(row_numbers(failure.schema.table(name), table.rows), table.rows, strict=True):
            for column, label in row.cells.items():
                if label.value and label.checked:
                    yield f"{column} in row {number} of {name}", label


def twins(failure: Failure) -> list[tuple[str, Label]]:
    """Returns the other labels whose true value is this answer."""
    if failure.field.kind == "checkbox":
        return []
    return [each for each in other_labels(failure) if matches(value_of(failure.field, each[1]), failure.given)]


def _spellings(failure: Failure) -> list[tuple[str, str]]:
    """Returns the true value paired with the answer, normalised and as written."""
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
    if not (failure.field.kind in AMOUNTS and failure.true.fits and failure.given.fits):
        return None
    true, read = failure.true.number, failure.given.number
    if not (true and read) or true.normalize().as_tuple().digits != read.normalize().as_tuple().digits:
        return None
    faults = _amount_faults(true, read)
    return Diagnosis("decimal_or_sign", f"The digits are right, but it {' and '.join(faults)}.") if faults else None


def _amount_faults(true: Decimal, read: Decimal) -> list[str]:
    faults = []
    if (true < 0) != (read < 0):
        faults.append("has the wrong sign")
    if shift := read.adjusted() - true.adjusted():
        faults.append(f"is {10 ** min(abs(shift), 30):,} times too {'large' if shift > 0 else 'small'}")
    return faults


def _cut_value(failure: Failure) -> Diagnosis | None:
    for true, read in _spellings(failure):
        short, long = sorted((true, read), key=len)
        if len(short) >= 3 and short != long and short in long:
            pieces = [piece for piece in long.split(short, 1) if piece]
            if any(map(str.isalnum, "".join(pieces))):
                return _cut(pieces, []) if long == true else _cut([], pieces)
    return None


class _Piece(NamedTuple):
    """A stretch of one text that the other text lacks."""

    text: str = ""
    length: int = 0
    """Of its key, so without spaces and punctuation."""
    is_whole_words: bool = False


def _cut_text(failure: Failure) -> Diagnosis | None:
    """Returns the cause if whole pieces are lost or gained, while the rest is alike."""
    true, read = (clean(text or "")[:LONGEST_COMPARED] for text in (failure.label.value, failure.answer.value))
    lost, gained = [], []
    for of_true, of_read, is_at_end in _unlike_pieces(true, read):
        if not _is_cut(of_true, of_read, is_at_end):
            continue
        if of_true.length > min(of_read.length, 2 * _SHORTEST_PIECE):
            lost.append(of_true.text)
        if of_read.length > min(of_true.length, 2 * _SHORTEST_PIECE):
            gained.append(of_read.text)
    return _cut(lost, gained) if lost or gained else None


def _unlike_pieces(true: str, read: str) -> Iterator[tuple[_Piece, _Piece, bool]]:
    """Yields what each text has between their common stretches, and whether that is at the start or the end.

    Texts that have less than half in common yield nothing.
    """
    true_key, read_key = keyed(true)[0], keyed(read)[0]
    shorter = min(len(true_key), len(read_key))
    least = max(2, min(_SHORTEST_PIECE, shorter))
    blocks = SequenceMatcher(None, true_key, read_key, autojunk=False).get_matching_blocks()
    common = [each for each in blocks if each.size >= least]
    if not common or sum(each.size for each in common) < shorter / 2:
        return
    in_true = in_read = 0
    for next_in_true, next_in_read, size in [*common, (len(true_key), len(read_key), 0)]:
        is_at_end = size == 0 or (in_true, in_read) == (0, 0)
        yield _piece(true, in_true, next_in_true), _piece(read, in_read, next_in_read), is_at_end
        in_true, in_read = next_in_true + size, next_in_read + size


def _is_cut(one: _Piece, other: _Piece, is_at_end: bool) -> bool:
    """Whether two pieces differ by more than a misreading: by much, or by a whole word at an end."""
    shorter, longer = sorted((one, other), key=lambda piece: piece.length)
    if longer.length - shorter.length >= _SHORTEST_PIECE:
        return True
    return is_at_end and shorter.length == 0 and longer.length > 1 and longer.is_whole_words


def _piece(text: str, start: int, end: int) -> _Piece:
    """Returns the piece of the text behind a stretch of its key."""
    if start == end:
        return _Piece()
    _, starts, ends = keyed(text)
    first, last = starts[start], ends[end - 1]
    return _Piece(text[first:last], end - start, is_word_edge(text, first) and is_word_edge(text, last))


def _cut(lost: list[str], gained: list[str]) -> Diagnosis:
    parts = [
        f"{what} {' and '.join(map(quoted, pieces[:2]))}."
        for what, pieces in (("Cut short: it lacks", lost), ("Run on: it adds", gained))
        if pieces
    ]
    return Diagnosis("cut_or_run_on", " ".join(parts))
