"""Turning a row's tokens into labels."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, groupby

import regex

from projects.suggest.items.lines.tokens import Token
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Label, Place, Row
from schema.normalise import AMOUNTS, normalise
from schema.page.lines import LinePart
from schema.text import clean
from schema.values.stored import label_of

_ELL = regex.compile(r"(?<=\p{L}\p{Ll})[1I](?=\p{Ll})|(?<=\p{Ll}l|\b\p{Lu}l)1\b")
_OH = regex.compile(r"(?<=\p{L}{2})0(?=\p{L})|(?<=\b\p{L})0(?=\p{L}{2})")


def cell_label(schema: Schema, column: FieldDef, tokens: Sequence[Token], source: str) -> Label | None:
    """Returns the label of these tokens, given in reading order, or None if their value doesn't fit the column."""
    runs = [list(run) for _, run in groupby(tokens, key=lambda token: token.line)]
    parts = [LinePart(run[0].part.line, run[0].part.start, run[-1].part.end) for run in runs]
    printed = clean(" ".join(part.text for part in parts))
    is_misread = column.kind == "text" and tokens[0].part.line.by_ocr
    said = _mend_letters(printed) if is_misread else printed
    value = normalise(schema, column, _figure(column, tokens[0]) if column.kind in AMOUNTS else said)
    if not (value.text and value.fits):
        return None
    places = tuple(part.place for part in parts)
    return label_of(value, printed=printed, places=places, origin="accepted", source=source)


def _figure(column: FieldDef, token: Token) -> str:
    return token.reading.strip("()% ") if token.shape == "percent" and column.kind != "money" else token.reading


def _mend_letters(text: str) -> str:
    """Returns the text with a digit that stands amid a word's letters read as the letter that it looks like."""
    text = _ELL.sub("l", text)
    return _OH.sub(lambda zero: "O" if text[zero.start() - 1].isupper() else "o", text)


def apart_from(rows: Sequence[Row], given: Sequence[Row]) -> tuple[Row, ...]:
    """Returns the rows that have cells, none of which lies mostly on a given one."""
    taken: dict[int, list[Box]] = defaultdict(list)
    for place in chain.from_iterable(map(_places, given)):
        taken[place.page].append(place.box)

    def is_taken(place: Place) -> bool:
        return any(place.box.overlap(box) > min(place.box.area, box.area) / 2 for box in taken[place.page])

    return tuple(row for row in rows if row.cells and not any(map(is_taken, _places(row))))


def _places(row: Row) -> list[Place]:
    return [place for cell in row.cells.values() for place in cell.places]
