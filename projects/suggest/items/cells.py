"""Turning a row's tokens into labels."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, groupby

from projects.suggest.items.tokens import Token
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Label, Place, Row
from schema.normalise import AMOUNTS, normalise
from schema.page.lines import LinePart
from schema.text import clean
from schema.values.stored import label_of


def cell_label(schema: Schema, column: FieldDef, tokens: Sequence[Token], source: str) -> Label | None:
    """Returns the label of these tokens, given in reading order, or None if their value doesn't fit the column."""
    runs = [list(run) for _, run in groupby(tokens, key=lambda token: token.line)]
    parts = [LinePart(run[0].part.line, run[0].part.start, run[-1].part.end) for run in runs]
    printed = clean(" ".join(part.text for part in parts))
    value = normalise(schema, column, tokens[0].reading if column.kind in AMOUNTS else printed)
    if not (value.text and value.fits):
        return None
    places = tuple(part.place for part in parts)
    return label_of(value, printed=printed, places=places, origin="accepted", source=source)


def apart_from(rows: Sequence[Row], given: Sequence[Row]) -> tuple[Row, ...]:
    """Returns the rows of which no cell lies mostly on a given one."""
    taken: dict[int, list[Box]] = defaultdict(list)
    for place in chain.from_iterable(map(_places, given)):
        taken[place.page].append(place.box)

    def is_taken(place: Place) -> bool:
        return any(place.box.overlap(box) > min(place.box.area, box.area) / 2 for box in taken[place.page])

    return tuple(row for row in rows if not any(map(is_taken, _places(row))))


def _places(row: Row) -> list[Place]:
    return [place for cell in row.cells.values() for place in cell.places]
