"""Where the rows of a table are printed, given only their values.

Each row is anchored at the printing of one of its cells that has most of the others near it. Its other cells take the
printings nearest to that, and no two rows get the same anchor.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import inf
from statistics import median
from typing import NamedTuple

from schema.fields import FieldDef, Schema, TableDef
from schema.geometry import Box
from schema.labels import Label, Place, Row
from schema.nesting.outline import lists_above, lists_of_row
from schema.page.locate import PageIndex, locate_matches
from schema.page.passages import is_passage, passage_places
from schema.text import letters
from schema.values.stored import value_of
from schema.words import PageWords

_SAME_LINE, _NEXT_LINES, _BLOCK = 0.6, 3.0, 16.0
"""Distances between two printings, in text heights."""
_FAR = 1000.0
_IN_ONE_COLUMN = 4.0
"""The distance that stands for any between two printings one over the other, as where rows run down the page."""
_TIE = 0.02
_ANCHORING_CELLS = 3
_FEW_PRINTINGS = 12
"""Trying every printing of a common value for every row would cost a long table the square of its rows."""
_NEIGHBOURS = 3
_SHORTEST_TELLING = 3
"""A shorter value, such as a count, is printed all over a page."""


class _Spot(NamedTuple):
    """One printing of a value. Spots sort in the document's order."""

    page: int
    middle: float
    box: Box
    """Of its first line, on the upright page."""
    places: tuple[Place, ...]
    quality: float

    @property
    def position(self) -> float:
        return self.page + self.middle

    @property
    def ground(self) -> tuple[int, Box]:
        """Equal for two values' printings in the same words."""
        return self.page, self.box

    def lines_from(self, other: "_Spot") -> float:
        if self.page != other.page:
            return _FAR
        return abs(self.middle - other.middle) / max(self.box.height, other.box.height, 1e-4)

    def distance(self, other: "_Spot") -> float:
        lines = self.lines_from(other)
        if lines <= _SAME_LINE:
            return 0
        is_in_column = lines < _FAR and self.box.left < other.box.right and other.box.left < self.box.right
        return min(lines, _IN_ONE_COLUMN + lines / 10) if is_in_column else lines


class _Cell(NamedTuple):
    column: str
    spots: list[_Spot]
    by_page: dict[int, list[_Spot]]
    is_telling: bool


_AnchoredCell = tuple[int, _Cell, _Spot]
"""With its row's index and anchor."""


def row_places(schema: Schema, table: TableDef, pages: Sequence[PageWords], rows: Sequence[Row]) -> tuple[Row, ...]:
    """Returns the rows, with places for the cells that were found. The schema is in the document's locale."""
    cells = _cells(schema, table, pages, rows)
    depths = [min((len(lists_above(table, name)) for name in lists_of_row(table, row)), default=0) for row in rows]
    anchors = _Anchoring(cells, depths).anchors
    chosen = _Filling(cells, anchors).chosen
    return tuple(
        row.but(cells=row.cells | {name: row.cells[name].but(places=spot.places) for name, spot in spots.items()})
        for row, spots in zip(rows, chosen, strict=True)
    )


def _cells(schema: Schema, table: TableDef, pages: Sequence[PageWords], rows: Sequence[Row]) -> list[list[_Cell]]:
    """Returns each row's cells that are printed anywhere, unless only its short ones are."""
    index = PageIndex(schema, pages)
    known: dict[tuple[str, str], _Cell] = {}

    def cell(column: FieldDef, label: Label, text: str) -> _Cell:
        if (column.name, text) not in known:
            spots = sorted(_spots(schema, column, index, label), key=lambda spot: spot[:3])
            by_page = defaultdict(list)
            for spot in spots:
                by_page[spot.page].append(spot)
            is_telling = column.kind != "checkbox" and len(letters(text).strip("0")) >= _SHORTEST_TELLING
            known[column.name, text] = _Cell(column.name, spots, dict(by_page), is_telling)
        return known[column.name, text]

    def of_row(row: Row) -> list[_Cell]:
        labels = ((column, row.cells.get(column.name)) for column in table.columns)
        own = [cell(column, label, label.value) for column, label in labels if label and label.value]
        telling = [each for each in own if each.is_telling] or own
        return [each for each in own if each.spots] if any(each.spots for each in telling) else []

    return list(map(of_row, rows))


def _spots(schema: Schema, column: FieldDef, index: PageIndex, label: Label) -> list[_Spot]:
    value = value_of(column, label)
    if is_passage(value.text):
        found = [(passage_places(index.pages, value.text), 1.0)]
    else:
        matches = locate_matches(schema, column, index.likely(column, value), value, label.printed)
        found = [(each.places, match.similarity) for each, match in matches]
    turns = {page.page: page.turn for page in index.pages}
    spots = []
    for places, quality in found:
        if places:
            box = places[0].box.turned(turns[places[0].page])
            spots.append(_Spot(places[0].page, box.centre[1], box, places, quality))
    return spots


class _Anchoring:
    """Gives each row its anchor: first the rows that fit one place best, then the others by their neighbours."""

    def __init__(self, rows: list[list[_Cell]], depths: list[int]) -> None:
        self.anchors: list[_Spot | None] = [None] * len(rows)
        self._rows = rows
        self._depths = depths
        self._taken: set[tuple[int, Box]] = set()
        self._fits = _fits_of_all(rows)
        for at in sorted(range(len(rows)), key=lambda at: -max((fit for fit, _ in self._fits[at]), default=0)):
            best = self._best_free(at)
            if best and all(spot.lines_from(best[0]) <= _SAME_LINE for spot in best):
                self._take(at, best[0])
        for at in sorted(range(len(rows)), key=lambda at: -depths[at]):  # a heading goes by the rows under it
            if self.anchors[at] is None and (best := self._best_free(at)):
                self._take(at, self._by_neighbours(at, best))

    def _best_free(self, at: int) -> list[_Spot]:
        free = [(fit, spot) for fit, spot in self._fits[at] if spot.ground not in self._taken]
        most = max((fit for fit, _ in free), default=0)
        return sorted((spot for fit, spot in free if fit >= most - _TIE), key=lambda spot: spot[:3])

    def _take(self, at: int, anchor: _Spot) -> None:
        self.anchors[at] = anchor
        self._taken.add(anchor.ground)
        for cell in self._rows[at]:  # or an equal row would be anchored at another cell of the same line
            on_line = [spot for spot in cell.by_page.get(anchor.page, ()) if not spot.distance(anchor)]
            if on_line:
                self._taken.add(min(on_line, key=lambda spot: abs(spot.box.left - anchor.box.left)).ground)

    def _by_neighbours(self, at: int, tied: list[_Spot]) -> _Spot:
        """Returns the printing that keeps the rows in order, or else the nearest to a neighbour."""
        before = next(filter(None, reversed(self.anchors[:at])), None)
        after = next(filter(None, self.anchors[at + 1 :]), None)
        if before is None or self._depths[at + 1 : at + 2] > [self._depths[at]]:
            return self._leading_up_to(at, tied, after) if after else _following(tied, before, None)
        return _following(tied, before, after)

    def _leading_up_to(self, at: int, tied: list[_Spot], after: _Spot) -> _Spot:
        """Returns a printing over the next row that has one, leaving room for the equal rows in between."""
        above = [spot for spot in tied if spot.position <= after.position] or tied[:1]
        alike = self._rows[at : self.anchors.index(after, at)].count(self._rows[at])
        return above[max(0, len(above) - alike)]


def _following(tied: list[_Spot], before: _Spot | None, after: _Spot | None) -> _Spot:
    low, high = before.position if before else 0, after.position if after else inf
    between = [spot for spot in tied if low <= spot.position <= high]
    return min(between or tied, key=lambda spot: abs(spot.position - low))


def _fits_of_all(rows: list[list[_Cell]]) -> list[list[tuple[float, _Spot]]]:
    keys = [tuple(map(id, cells)) for cells in rows]  # equal rows have the very same cells
    fits = {key: _fits(cells) for key, cells in dict(zip(keys, rows, strict=True)).items()}
    return [fits[key] for key in keys]


def _fits(cells: list[_Cell]) -> list[tuple[float, _Spot]]:
    """Returns each printing of a row's rarest cells, with how much of the row stands near it."""
    rarest = sorted(cells, key=lambda cell: (not cell.is_telling, len(cell.spots)))[:_ANCHORING_CELLS]
    anchoring = rarest[:1] + [cell for cell in rarest[1:] if len(cell.spots) <= _FEW_PRINTINGS]
    return [(sum(_nearness(cell, spot) for cell in cells), spot) for anchor in anchoring for spot in anchor.spots]


def _nearness(cell: _Cell, anchor: _Spot) -> float:
    on_page = cell.by_page.get(anchor.page, [])
    at = bisect_left(on_page, anchor.middle, key=lambda spot: spot.middle)
    around = on_page[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]
    nearest = max((spot.quality / (1 + spot.distance(anchor)) for spot in around), default=0)
    return nearest * (1 if cell.is_telling else 0.4) * (1 + 1 / len(cell.spots))


class _Filling:
    """Gives each cell a printing: first those on their rows' lines, which show where each column stands."""

    def __init__(self, rows: list[list[_Cell]], anchors: list[_Spot | None]) -> None:
        self.chosen: list[dict[str, _Spot]] = [{} for _ in rows]
        self._taken: set[tuple[int, Box]] = set()
        cells = [(at, cell, anchor) for at, anchor in enumerate(anchors) if anchor for cell in rows[at]]
        self._columns = _column_middles(cells)
        cells.sort(key=lambda each: each[1].column not in self._columns)
        for reach in (0, _NEXT_LINES, _BLOCK):
            for at, cell, anchor in self._open(cells, only_telling=reach == _BLOCK):
                self._choose(at, cell, anchor, _within(cell, anchor, reach))
        for at, cell, anchor in self._open(cells, only_telling=True):
            self._share(at, cell, anchor)

    def _open(self, cells: list[_AnchoredCell], *, only_telling: bool) -> list[_AnchoredCell]:
        wanted = (each for each in cells if each[1].is_telling or not only_telling)
        return [(at, cell, anchor) for at, cell, anchor in wanted if cell.column not in self.chosen[at]]

    def _choose(self, at: int, cell: _Cell, anchor: _Spot, spots: Iterable[_Spot]) -> None:
        usual = self._columns.get(cell.column, 0)

        def rank(spot: _Spot) -> tuple[float, float]:
            return round(spot.distance(anchor)), abs(spot.box.centre[0] - usual) + (1 - spot.quality) / 2

        if free := [spot for spot in spots if spot.ground not in self._taken]:
            self.chosen[at][cell.column] = min(free, key=rank)
            self._taken.add(self.chosen[at][cell.column].ground)

    def _share(self, at: int, cell: _Cell, anchor: _Spot) -> None:
        """Places a value that is printed once for several cells, as a currency in a heading or a day over its rows."""
        exact = [spot for spot in cell.spots if spot.quality == 1]
        above = [spot for spot in exact if spot.page == anchor.page and spot.middle <= anchor.box.bottom]
        if shared := above or (exact if len(exact) == 1 else []):
            self.chosen[at][cell.column] = shared[-1]


def _column_middles(cells: list[_AnchoredCell]) -> dict[str, float]:
    """Returns where each column stands, by the cells that have one printing on their row's line."""
    middles = defaultdict(list)
    for _, cell, anchor in cells:
        if len(on_line := _within(cell, anchor, 0)) == 1:
            middles[cell.column].append(on_line[0].box.centre[0])
    return {column: median(each) for column, each in middles.items()}


def _within(cell: _Cell, anchor: _Spot, reach: float) -> list[_Spot]:
    return [spot for spot in cell.by_page.get(anchor.page, ()) if spot.distance(anchor) <= reach]
