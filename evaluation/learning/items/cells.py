"""Turning a row's tokens into labels."""

from collections.abc import Sequence
from itertools import groupby

from evaluation.learning.items.tokens import Token
from evaluation.rules.lines import Part
from schema.fields import FieldDef, Schema
from schema.labels import Label, Row
from schema.normalise import normalise
from schema.text import clean


def cell_label(schema: Schema, column: FieldDef, tokens: Sequence[Token], source: str) -> Label | None:
    """The tokens come in reading order. A value that doesn't fit its column is not proposed."""
    runs = [list(run) for _, run in groupby(tokens, key=lambda token: token.line)]
    parts = [Part(run[0].part.line, run[0].part.start, run[-1].part.end) for run in runs]
    printed = clean(" ".join(part.text for part in parts))
    value = normalise(schema, column, tokens[0].reading if column.kind in ("money", "number") else printed)
    if not (value.text and value.fits):
        return None
    places = tuple(part.place for part in parts)
    return Label(value=value.text, printed=printed, places=places, origin="accepted", source=source)


def overlaps(row: Row, given: Sequence[Row]) -> bool:
    """Whether a cell of the row lies mostly on a given one."""
    own = [place for cell in row.cells.values() for place in cell.places]
    return any(
        mine.page == place.page and mine.box.overlap(place.box) > min(mine.box.area, place.box.area) / 2
        for other in given
        for cell in other.cells.values()
        for place in cell.places
        for mine in own
    )
