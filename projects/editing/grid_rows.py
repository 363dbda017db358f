"""The rows that grids give, and how they join the rows that a table already has."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Literal, NamedTuple

import regex

from projects.editing import grid_outline
from projects.editing.grid_edits import column_names
from schema.fields import FieldDef, Schema, TableDef
from schema.geometry import Grid
from schema.labels import Label, Place, Row, TableLabel
from schema.nesting.numbering import holds_values
from schema.normalise import BY_CONVENTION, normalise
from schema.page.flows import flow_of
from schema.page.grid_cells import cell_words, extent
from schema.text import clean, letters
from schema.values.compare import labels_match
from schema.values.stored import label_of
from schema.words import PageWords

_LEADER = regex.compile(r"(?:[.·…] ?){4,}")

_Parts = dict[str, list[list[int]]]
"""The words of each cell that goes into a row, by the table's column."""
Pages = Mapping[int, PageWords]
Standing = Literal["drawn", "kept", "differs", "outside"]
"""A person's row is `kept` where the grid says the same, and `differs` where it doesn't."""


class DrawnRow(NamedTuple):
    """A row as a grid gives it."""

    page: int
    number: int
    """Among its grid's rows."""
    top: float
    cells: dict[str, Label]


class GridLine(NamedTuple):
    row: Row
    standing: Standing
    drawn: DrawnRow | None


_Placed = tuple[tuple[int, float], GridLine]
"""A line after its page and its top."""


class GridResult(NamedTuple):
    label: TableLabel
    lines: list[GridLine]
    """One for each of the label's rows."""
    own_rows: int
    """How many rows a person had made, changed, checked or removed."""
    left_out: int
    """Rows that a person removed earlier, and that stay removed."""


def drawn_rows(schema: Schema, table: TableDef, grids: Sequence[Grid], pages: Pages) -> list[DrawnRow]:
    """Returns the grids' rows, page by page and top down, without headers and empty rows."""
    ordered = sorted(grids, key=lambda grid: (grid.page, grid.ys[0]))
    rows = [row for grid in ordered for row in _rows_of(schema, table, grid, pages[grid.page])]
    if not table.lists:
        return rows
    left = grid_outline.without_repeated_parents(table, [(row.page, row.cells) for row in rows])
    return [row._replace(cells=cells) for row, cells in zip(rows, left, strict=True) if cells]


def _rows_of(schema: Schema, table: TableDef, grid: Grid, page: PageWords) -> list[DrawnRow]:
    parts = _words_by_row(grid, page)
    headings = grid_outline.heading_cells(schema, table, grid, page)
    result = []
    for row in sorted(parts.keys() | headings.keys()):
        given = [headings[row]] if row in headings else _cells_of(schema, table, page, parts[row])
        result += [DrawnRow(grid.page, row, grid.ys[row], cells) for cells in given if cells]
    return result


def _words_by_row(grid: Grid, page: PageWords) -> dict[int, _Parts]:
    """Returns the words of the rows that have some of their own, and that are no headers."""
    names = column_names(grid)
    parts: dict[int, _Parts] = {}
    begun = set()
    for (row, column), words in sorted(cell_words(grid, page).items(), key=lambda cell: cell[0][::-1]):
        merge = extent(grid, row, column)
        name = next(filter(None, names[column : column + merge.columns]), None)
        if name and row not in grid.header_rows:
            begun.add(row)
            for spanned in range(row, row + merge.rows):
                parts.setdefault(spanned, {}).setdefault(name, []).append(words)
    return {row: parts[row] for row in begun}


def _cells_of(schema: Schema, table: TableDef, page: PageWords, parts: _Parts) -> list[dict[str, Label]]:
    """Returns a row's cells, and after them a row for each further value of its plain inner lists."""
    own: dict[str, Label] = {}
    further = []
    for field in table.columns:
        cells = parts.get(field.name, [])
        if field.within and holds_values(table, field.within):
            labels = grid_outline.listed_values(schema, field, [flow_of(page, words) for words in cells])
        else:
            labels = list(filter(None, [_label(schema, field, page, cells)]))
        if labels:
            own[field.name] = labels[0]
        further += [{field.name: label} for label in labels[1:]]
    return [own, *further]


def _label(schema: Schema, field: FieldDef, page: PageWords, cells: list[list[int]]) -> Label | None:
    flows = [flow_of(page, words) for words in cells]
    printed = clean(_LEADER.sub(" ", " ".join(flow.text for flow in flows)))
    is_figure = field.kind in BY_CONVENTION
    if not printed or (is_figure and not letters(printed)):  # a dash stands for no figure
        return None
    value = normalise(schema, field, printed)
    places = tuple(place for flow in flows for place in flow.places(0, len(flow.text)))
    return label_of(value, printed=printed, places=places, origin="picked")


def redrawn(
    schema: Schema, table: TableDef, old: TableLabel | None, grids: Sequence[Grid], pages: Pages, replace: bool = False
) -> GridResult:
    """Returns the table as new grids make it.

    Only rows that are just as the old grids gave them make way, unless the person asks to `replace` their own too.
    """
    old = old or TableLabel(origin="picked")
    own, removed = _own_work(table, old, drawn_rows(schema, table, old.grids, pages))
    staying, unwanted = ([], []) if replace else (own, removed)
    now = drawn_rows(schema, table, grids, pages)
    claims = _claims(table, staying, now)
    unclaimed = _unclaimed(now, claims)
    fresh = [drawn for drawn in unclaimed if drawn.cells not in unwanted]
    placed = _fresh_lines(fresh, old, staying) + _staying_lines(table, staying, claims, now, pages)
    lines = _in_order(table, placed, old.rows)
    rows = tuple(line.row for line in lines)
    label = old.but(rows=rows, grids=tuple(sorted(grids, key=lambda grid: grid.page)))
    if rows != old.rows:
        label = label.but(checks=(), origin="picked", source=None, backers=())
    return GridResult(label, lines, len(own) + len(removed), len(unclaimed) - len(fresh))


def _own_work(table: TableDef, old: TableLabel, before: list[DrawnRow]) -> tuple[list[Row], list[dict[str, Label]]]:
    """Returns the rows that aren't as the old grids gave them, and the cells of the rows that a person removed."""
    given = [drawn.cells for drawn in before]
    own = [row for row in old.rows if row.starts or row.cells not in given]
    return own, [drawn.cells for drawn in _unclaimed(before, _claims(table, old.rows, before))]


def _unclaimed(drawn: Sequence[DrawnRow], claims: list[list[int]]) -> list[DrawnRow]:
    taken = set(chain.from_iterable(claims))
    return [each for at, each in enumerate(drawn) if at not in taken]


def _staying_lines(
    table: TableDef, rows: Sequence[Row], claims: list[list[int]], now: list[DrawnRow], pages: Pages
) -> list[_Placed]:
    """Places a person's rows: at the drawn row that each stands for, or else by its places or after the row before."""
    turns = {number: page.turn for number, page in pages.items()}
    placed = []
    position = (0, 0.0)
    for row, claim in zip(rows, claims, strict=True):
        if claim:
            drawn = now[claim[0]]
            agrees = len(claim) == 1 and _agreeing(table, row, drawn) == len({*row.cells, *drawn.cells})
            position = (drawn.page, drawn.top)
            line = GridLine(row, "kept" if agrees else "differs", drawn)
        else:
            tops = ((place.page, place.box.turned(turns.get(place.page, 0)).top) for place in _places(row.cells))
            position = min(tops, default=position)
            line = GridLine(row, "outside", None)
        placed.append((position, line))
    return placed


def _in_order(table: TableDef, placed: list[_Placed], old_rows: Sequence[Row]) -> list[GridLine]:
    """Orders lines down the document. The person's order stands if it matters, or if the rows are the old ones."""
    lines = [line for _, line in sorted(placed, key=lambda each: each[0])]
    order = {row.id: at for at, row in enumerate(old_rows)}
    if not table.keeps_order and {line.row.id for line in lines} != order.keys():
        return lines
    keys = []
    above = -1
    for at, line in enumerate(lines):  # a new line follows the old one that is printed above it
        above = order.get(line.row.id, above)
        keys.append((above, at))
    return [lines[at] for _, at in sorted(keys)]


def _fresh_lines(fresh: Sequence[DrawnRow], old: TableLabel, staying: Sequence[Row]) -> list[_Placed]:
    """Makes rows of drawn ones. A cell that comes out as it was keeps its checks, and a row that does keeps its id."""
    stays = {row.id for row in staying}
    old_rows: dict[frozenset[object], Row] = {}
    old_cells = {}
    for row in old.rows:
        if row.id not in stays:
            old_rows[_identities(row.cells)] = row
            old_cells.update({_identity(name, cell): cell for name, cell in row.cells.items()})
    placed = []
    for drawn in fresh:
        cells = {name: old_cells.get(_identity(name, cell), cell) for name, cell in drawn.cells.items()}
        same = old_rows.pop(_identities(drawn.cells), None)
        row = same or Row(cells=cells)
        placed.append(((drawn.page, drawn.top), GridLine(row, "drawn", drawn)))
    return placed


def _identities(cells: Mapping[str, Label]) -> frozenset[object]:
    return frozenset(_identity(name, cell) for name, cell in cells.items())


def _identity(name: str, cell: Label) -> tuple[str, str | None, tuple[Place, ...]]:
    return name, cell.value, cell.places


def _places(cells: Mapping[str, Label]) -> list[Place]:
    return [place for cell in cells.values() for place in cell.places]


def _agreeing(table: TableDef, row: Row, drawn: DrawnRow) -> int:
    """Counts the cells in which two rows agree."""
    pairs = ((field, row.cells.get(field.name), drawn.cells.get(field.name)) for field in table.columns)
    return sum(labels_match(field, a, b) for field, a, b in pairs if a and b)


def _claims(table: TableDef, rows: Sequence[Row], drawn: Sequence[DrawnRow]) -> list[list[int]]:
    """Finds for each row the drawn ones that it stands for: by its places or, if it has none, by most of its values."""
    by_place = _DrawnPlaces(drawn)
    claims = [by_place.rows_under(row) for row in rows]
    taken = set(chain.from_iterable(claims))
    for row, claim in zip(rows, claims, strict=True):
        if _places(row.cells):
            continue
        agreeing = {at: _agreeing(table, row, each) for at, each in enumerate(drawn) if at not in taken}
        best = max(agreeing, key=agreeing.__getitem__, default=None)
        if best is not None and 2 * agreeing[best] > len(row.cells):
            claim.append(best)
            taken.add(best)
    return claims


class _DrawnPlaces:
    """Which drawn row each place is in. A cell that is merged down several rows tells none of them apart."""

    def __init__(self, drawn: Sequence[DrawnRow]) -> None:
        self._uses = Counter(place for each in drawn for place in _places(each.cells))
        self._by_page: dict[int, dict[Place, int]] = defaultdict(dict)
        for at, each in enumerate(drawn):
            for place in _places(each.cells):
                if self._uses[place] == 1:
                    self._by_page[each.page][place] = at

    def rows_under(self, row: Row) -> list[int]:
        return sorted({at for place in _places(row.cells) for at in self._under(place)})

    def _under(self, place: Place) -> list[int]:
        on_page = self._by_page[place.page]
        if place in self._uses:
            return [on_page[place]] if place in on_page else []
        box = place.box
        return [at for other, at in on_page.items() if box.overlap(other.box) > min(box.area, other.box.area) / 2]
