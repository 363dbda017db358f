"""Turning a row's tokens into labels."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from projects.suggest.items.tokens import Token
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Label, Row
from schema.normalise import normalise
from schema.page.lines import LinePart
from schema.text import clean
from schema.values.stored import label_of


def cell_label(schema: Schema, column: FieldDef, tokens: Sequence[Token], source: str) -> Label | None:
    """The tokens come in reading order. A value that doesn't fit its column is not proposed."""
    runs = [list(run) for _, run in groupby(tokens, key=lambda token: token.line)]
    parts = [LinePart(run[0].part.line, run[0].part.start, run[-1].part.end) for run in runs]
    printed = clean(" ".join(part.text for part in parts))
    value = normalise(schema, column, tokens[0].reading if column.kind in ("money", "number") else printed)
    if not (value.text and value.fits):
        return None
    places = tuple(part.place for part in parts)
    return label_of(value, printed=printed, places=places, origin="accepted", source=source)


def apart_from(rows: Sequence[Row], given: Sequence[Row]) -> tuple[Row, ...]:
    """The rows of which no cell lies mostly on a given one."""
    taken: dict[int, list[Box]] = defaultdict(list)
    for place in (place for row in given for cell in row.cells.values() for place in cell.places):
        taken[place.page].append(place.box)
    return tuple(
        row
        for row in rows
        if not any(
            place.box.overlap(box) > min(place.box.area, box.area) / 2
            for cell in row.cells.values()
            for place in cell.places
            for box in taken[place.page]
        )
    )
