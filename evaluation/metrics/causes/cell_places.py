"""Where to look for a cell that neither the truth nor the reader has boxed."""

from collections.abc import Sequence

from evaluation.metrics.causes.difference import LONGEST_COMPARED
from evaluation.scoring.cases import InRow, Pointer, shortened
from schema.fields import Schema
from schema.labels import Place, Row
from schema.normalise import normalise
from schema.page.locate import locate
from schema.words import PageWords

_Places = tuple[Place, ...]
_MOST_CLUES = 3
"""Of a row's other values. Each takes a search of the pages."""
_MOST_LINES_APART = 1.5


def has_no_box(cell: InRow) -> bool:
    scored = cell.pair.cells[cell.column]
    return not (scored.answer.places or (scored.label and scored.label.places))


def find_cell(schema: Schema, cell: InRow, pages: Sequence[PageWords]) -> tuple[Pointer, ...]:
    """Points at the read value or, if there is none, at the true one. Failing that, at another value of its row."""
    pair = cell.pair
    row = (tuple(pair.true.places) if pair.true else ()) or pair.read_places
    if row:
        pages = [page for page in pages if any(place.page == page.page for place in row)]
    printings = _printings(schema, cell, cell.column, pages)
    clue = None if row or len(printings) == 1 else _clue(schema, cell, pages)
    row = clue.places if clue else row
    if row:
        turns = {page.page: page.turn for page in pages}
        apart = {places: _lines_apart(places[0], row, turns[places[0].page]) for places in printings}
        printings = sorted((each for each in apart if apart[each] <= _MOST_LINES_APART), key=apart.__getitem__)
    if not printings:
        return (clue,) if clue else ()
    scored = pair.cells[cell.column]
    read = scored.answer.value
    is_wrong = bool(read) and scored.verdict not in ("match", "undecided")
    text = f"read: {shortened(read)}" if read else "the true value"
    whose = "our box" if row or len(printings) == 1 else f"our guess, of {len(printings):,} places"
    return (Pointer(f"{text} ({whose})", printings[0], bad=is_wrong, ours=True),)


def nearest_boxed(rows: Sequence[Row], number: int) -> _Places:
    """Returns the places of the row with this number, from 1, or else of the nearest row that has any."""
    by_distance = sorted(range(len(rows)), key=lambda at: abs(at + 1 - number))
    return next((tuple(rows[at].places) for at in by_distance if rows[at].places), ())


def _value(cell: InRow, column: str) -> str:
    scored = cell.pair.cells[column]
    return scored.answer.value or (scored.label and scored.label.value) or ""


def _printings(schema: Schema, cell: InRow, column: str, pages: Sequence[PageWords]) -> list[_Places]:
    field, text = cell.table.column(column), _value(cell, column)
    if field is None or field.kind == "checkbox" or not 0 < len(text) <= LONGEST_COMPARED:
        return []
    value = normalise(schema, field, text, number=cell.pair.cells[column].answer.number)
    return [found.places for found in locate(schema, field, pages, value, text) if found.places]


def _clue(schema: Schema, cell: InRow, pages: Sequence[PageWords]) -> Pointer | None:
    """Points at another value of the row that is printed only once."""
    others = [column for column in cell.pair.cells if column != cell.column]
    others.sort(key=lambda column: -len(_value(cell, column)))
    for column in others[:_MOST_CLUES]:
        printings = _printings(schema, cell, column, pages)
        if len(printings) == 1:
            text = f"in the same row: {shortened(_value(cell, column))} (our box)"
            return Pointer(text, printings[0], bad=False, ours=True)
    return None


def _lines_apart(place: Place, row: _Places, turn: int) -> float:
    box = place.box.turned(turn)
    levels = [each.box.turned(turn).centre[1] for each in row if each.page == place.page]
    return min((abs(level - box.centre[1]) / max(box.height, 1e-6) for level in levels), default=float("inf"))
