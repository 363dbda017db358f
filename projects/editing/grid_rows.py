"""The rows that grids give, and how they join the rows that a table already has."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import regex

from projects.editing.grid_edits import column_names
from schema.fields import FieldDef, Schema, TableDef
from schema.grid import Grid
from schema.labels import Label, Place, Row, TableLabel
from schema.normalise import normalise
from schema.page.flows import flow_of
from schema.page.grid_cells import cell_words, extent
from schema.text import clean, letters
from schema.values.compare import labels_match
from schema.values.stored import label_of
from schema.words import PageWords

_LEADER = regex.compile(r"(?:[.·…] ?){4,}")

Pages = Mapping[int, PageWords]
Standing = Literal["drawn", "kept", "differs", "outside"]
"""A person's row is `kept` where the grid says the same, and `differs` where it doesn't."""


class Drawn(NamedTuple):
    page: int
    number: int
    """Among its grid's rows."""
    top: float
    cells: dict[str, Label]


class GridLine(NamedTuple):
    row: Row
    standing: Standing
    drawn: Drawn | None


class GridResult(NamedTuple):
    label: TableLabel
    lines: list[GridLine]
    """One for each of the label's rows."""
    own_rows: int
    """How many rows a person had made, changed, checked or removed."""
    left_out: int
    """Rows that a person removed earlier, and that stay removed."""


def drawn_rows(schema: Schema, table: TableDef, grids: Sequence[Grid], pages: Pages) -> list[Drawn]:
    """Page by page, top down, without headers and empty rows."""
    ordered = sorted(grids, key=lambda grid: (grid.page, grid.ys[0]))
    return [row for grid in ordered for row in _rows_of(schema, table, grid, pages[grid.page])]


def _rows_of(schema: Schema, table: TableDef, grid: Grid, page: PageWords) -> list[Drawn]:
    names = column_names(grid)
    parts: dict[int, dict[str, list[list[int]]]] = {}
    begun = set()
    for (row, column), words in sorted(cell_words(grid, page).items(), key=lambda cell: cell[0][::-1]):
        merge = extent(grid, row, column)
        name = next(filter(None, names[column : column + merge.columns]), None)
        if name and row not in grid.header_rows:
            begun.add(row)
            for spanned in range(row, row + merge.rows):
                parts.setdefault(spanned, {}).setdefault(name, []).append(words)
    result = []
    for row in sorted(begun):
        labels = ((field.name, _label(schema, field, page, parts[row].get(field.name, []))) for field in table.columns)
        if cells := {name: label for name, label in labels if label}:
            result.append(Drawn(grid.page, row, grid.ys[row], cells))
    return result


def _label(schema: Schema, field: FieldDef, page: PageWords, cells: list[list[int]]) -> Label | None:
    flows = [flow_of(page, words) for words in cells]
    printed = clean(_LEADER.sub(" ", " ".join(flow.text for flow in flows)))
    is_figure = field.kind in ("money", "number", "date")
    if not printed or (is_figure and not letters(printed)):  # a dash stands for no figure
        return None
    value = normalise(schema, field, printed)
    places = tuple(place for flow in flows for place in flow.places(0, len(flow.text)))
    return label_of(value, printed=printed, places=places, origin="picked")


def redrawn(
    schema: Schema, table: TableDef, old: TableLabel | None, grids: Sequence[Grid], pages: Pages, replace: bool = False
) -> GridResult:
    """Only rows that are just as the old grids gave them make way, unless the person asks to replace their own too."""
    old = old or TableLabel(origin="picked")
    before, now = drawn_rows(schema, table, old.grids, pages), drawn_rows(schema, table, grids, pages)
    given = [drawn.cells for drawn in before]
    own = [row for row in old.rows if row.cells not in given]
    present = {at for claim in _claims(schema, table, old.rows, before) for at in claim}
    removed = [drawn.cells for at, drawn in enumerate(before) if at not in present]
    staying = [] if replace else own
    claims = _claims(schema, table, staying, now)
    taken = {at for claim in claims for at in claim}
    fresh = [drawn for at, drawn in enumerate(now) if at not in taken and (replace or drawn.cells not in removed)]

    placed = [((line.drawn.page, line.drawn.top), line) for line in _fresh_lines(fresh, old, staying) if line.drawn]
    position = (0, 0.0)
    for row, claim in zip(staying, claims, strict=True):
        if claim:
            drawn = now[claim[0]]
            agrees = len(claim) == 1 and _agreeing(schema, table, row, drawn) == len({*row.cells, *drawn.cells})
            position, line = (drawn.page, drawn.top), GridLine(row, "kept" if agrees else "differs", drawn)
        else:
            turns = {number: page.turn for number, page in pages.items()}
            tops = ((place.page, place.box.turned(turns.get(place.page, 0)).top) for place in _places(row.cells))
            position, line = min(tops, default=position), GridLine(row, "outside", None)
        placed.append((position, line))
    lines = [line for _, line in sorted(placed, key=lambda each: each[0])]
    if {line.row.id for line in lines} == {row.id for row in old.rows}:  # the person's order stands
        order = {row.id: at for at, row in enumerate(old.rows)}
        lines.sort(key=lambda line: order[line.row.id])
    rows = tuple(line.row for line in lines)
    label = old.but(rows=rows, grids=tuple(sorted(grids, key=lambda grid: grid.page)))
    if rows != old.rows:
        label = label.but(checks=(), origin="picked", source=None)
    return GridResult(label, lines, len(own) + len(removed), len(now) - len(taken) - len(fresh))


def _fresh_lines(fresh: Sequence[Drawn], old: TableLabel, staying: Sequence[Row]) -> list[GridLine]:
    """A cell that comes out as it was keeps its checks, and a row that does keeps its id."""
    stays = {row.id for row in staying}
    spare = [row for row in old.rows if row.id not in stays]
    by_cells = {tuple(sorted(_identity(*cell) for cell in row.cells.items())): row for row in spare}
    known = {_identity(name, cell): cell for row in spare for name, cell in row.cells.items()}
    lines = []
    for drawn in fresh:
        row = by_cells.pop(tuple(sorted(_identity(*cell) for cell in drawn.cells.items())), None)
        cells = {name: known.get(_identity(name, cell), cell) for name, cell in drawn.cells.items()}
        lines.append(GridLine(row or Row(cells=cells), "drawn", drawn))
    return lines


def _identity(name: str, cell: Label) -> tuple[str, str | None, tuple[Place, ...]]:
    return name, cell.value, cell.places


def _places(cells: Mapping[str, Label]) -> list[Place]:
    return [place for cell in cells.values() for place in cell.places]


def _agreeing(schema: Schema, table: TableDef, row: Row, drawn: Drawn) -> int:
    pairs = ((field, row.cells.get(field.name), drawn.cells.get(field.name)) for field in table.columns)
    return sum(labels_match(field, a, b) for field, a, b in pairs if a and b)


def _claims(schema: Schema, table: TableDef, rows: Sequence[Row], drawn: Sequence[Drawn]) -> list[list[int]]:
    """For each row, the drawn ones that it stands for: by its places or, if it has none, by most of its values."""
    uses = Counter(place for each in drawn for place in _places(each.cells))
    by_page: dict[int, list[tuple[int, Place]]] = {}
    for at, each in enumerate(drawn):
        # A cell that is merged down several rows tells none of them apart.
        by_page.setdefault(each.page, []).extend((at, place) for place in _places(each.cells) if uses[place] == 1)
    by_place = {place: at for pairs in by_page.values() for at, place in pairs}

    def under(place: Place) -> list[int]:
        if place in uses:
            return [by_place[place]] if place in by_place else []
        near = by_page.get(place.page, [])
        return [at for at, other in near if place.box.overlap(other.box) > min(place.box.area, other.box.area) / 2]

    claims = [sorted({at for place in _places(row.cells) for at in under(place)}) for row in rows]
    taken = {at for claim in claims for at in claim}
    for row, claim in zip(rows, claims, strict=True):
        if not _places(row.cells):
            free = ((_agreeing(schema, table, row, each), -at) for at, each in enumerate(drawn) if at not in taken)
            agreeing, earliest = max(free, default=(0, 0))
            if 2 * agreeing > len(row.cells):
                claim.append(-earliest)
                taken.add(-earliest)
    return claims
