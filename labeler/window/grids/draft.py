"""A table's grids while a person draws them, with undo and redo. Nothing here is saved."""

from collections.abc import Mapping
from itertools import count
from typing import NamedTuple

from projects.editing import grid_carry, grid_edits
from projects.editing.grid_columns import guess_columns, new_names, printed_columns
from projects.editing.grid_edits import column_names
from projects.editing.grid_rows import GridResult, redrawn
from schema.fields import FieldDef, Kind, Schema, TableDef
from schema.geometry import Grid
from schema.labels import TableLabel
from schema.values.kinds import printed_column_kind
from schema.words import PageWords


class _State(NamedTuple):
    grids: Mapping[int, Grid]
    """By page."""
    named_pages: frozenset[int]
    """Pages whose columns are no longer guessed afresh after each edit."""
    kinds: Mapping[str, Kind]
    """What the person chose for a new table's columns."""


class GridDraft:
    def __init__(self, schema: Schema, table: TableDef | None, stored: TableLabel | None) -> None:
        """Starts from the stored table's grids. With no table, the grids define a new one."""
        self.schema, self.stored = schema, stored
        self.known_table = table
        self.new_name = next(filter(self.is_free, (f"table_{number}" for number in count(1))))
        self.pages: dict[int, PageWords] = {}
        self.replaces = False
        grids = {grid.page: self._within_table(grid) for grid in stored.grids} if stored else {}
        self._first = self._state = _State(grids, frozenset(grids), {})
        self._done: list[_State] = []
        self._undone: list[_State] = []

    def _within_table(self, grid: Grid) -> Grid:
        """Returns the grid without any column that the schema has lost since it was drawn."""
        table = self.known_table
        return grid.but(columns=tuple(name if table and table.column(name or "") else None for name in grid.columns))

    def is_free(self, name: str) -> bool:
        return name.casefold() not in map(str.casefold, self.schema.names)

    @property
    def grids(self) -> Mapping[int, Grid]:
        return self._state.grids

    @property
    def changed(self) -> bool:
        return self.grids != self._first.grids or self.replaces

    @property
    def unread(self) -> list[int]:
        """The pages whose words are needed before the rows can be told."""
        return sorted({*self.grids, *self._first.grids} - self.pages.keys())

    @property
    def table(self) -> TableDef | None:
        """The table that the grids fill, or None while a new table has no column."""
        if self.known_table:
            return self.known_table
        cells: dict[str, list[str]] = {}
        for page, grid in sorted(self.grids.items()):
            for name, column in zip(column_names(grid), printed_columns(grid, self.pages[page]), strict=True):
                if name:
                    cells.setdefault(name, []).extend(column.cells)
        columns = tuple(
            FieldDef(name=name, kind=self._state.kinds.get(name) or printed_column_kind(self.schema, own))
            for name, own in cells.items()
        )
        return TableDef(name=self.new_name.strip() or "table", column=columns) if columns else None

    def outcome(self) -> GridResult | None:
        if self.unread or not (table := self.table):
            return None
        return redrawn(self.schema, table, self.stored, list(self.grids.values()), self.pages, self.replaces)

    def draw(self, grid: Grid) -> None:
        """Sets a new grid for its page. It goes on from the nearest other one if it has as many columns."""
        named_pages = self._state.named_pages - {grid.page}
        others = [other for page, other in self.grids.items() if page != grid.page and page in self.pages]
        if other := min(others, key=lambda other: abs(other.page - grid.page), default=None):
            if len(other.xs) == len(grid.xs):
                grid = grid.but(columns=other.columns)
                named_pages |= {grid.page}
            if other.page < grid.page:
                grid = grid.but(header_rows=())
            grid = grid_carry.repeated_headers(grid, self.pages[grid.page], other, self.pages[other.page])
        if self.known_table and self.known_table.lists:  # each parent may have a small table of its own
            grid = grid_carry.repeated_headers(grid, self.pages[grid.page], grid, self.pages[grid.page])
        grid = grid if grid.page in named_pages else self._guessed(grid)
        self._step(self._state._replace(grids={**self.grids, grid.page: grid}, named_pages=named_pages))

    def carry(self, page: int, proposed: Grid) -> None:
        grid = grid_carry.carried(self.grids[page], self.pages[page], proposed, self.pages[proposed.page])
        state = self._state
        self._step(state._replace(grids={**self.grids, grid.page: grid}, named_pages=state.named_pages | {grid.page}))

    def adopt(self, other: "GridDraft") -> None:
        """Takes over what was drawn for another table, if this one has no grid yet."""
        self.pages = other.pages
        if other.changed and not self.grids:
            for _, grid in sorted(other.grids.items()):
                if grid.page in self.pages:
                    self.draw(grid)

    def edit(self, grid: Grid) -> None:
        self._step(self._with(grid if grid.page in self._state.named_pages else self._guessed(grid)))

    def remove(self, page: int) -> None:
        self._step(self._state._replace(grids={other: grid for other, grid in self.grids.items() if other != page}))

    def name_column(self, page: int, column: int, name: str | None) -> None:
        if name and not self.known_table:
            name = self._as_already_spelt(name)
        state = self._with(grid_edits.with_column(self.grids[page], column, name))
        kinds, before = dict(state.kinds), column_names(self.grids[page])[column]
        if name and before in kinds:
            kinds.setdefault(name, kinds[before])
        if state.grids != self.grids:
            self._step(state._replace(named_pages=state.named_pages | {page}, kinds=kinds))

    def _as_already_spelt(self, name: str) -> str:
        """Returns the column in use whose name differs only in case, or else the name itself."""
        for grid in self.grids.values():
            for other in grid.columns:
                if other and other.casefold() == name.casefold():
                    return other
        return name

    def choose_kind(self, name: str, kind: Kind) -> None:
        self._step(self._state._replace(kinds={**self._state.kinds, name: kind}))

    def _guessed(self, grid: Grid) -> Grid:
        columns, table = printed_columns(grid, self.pages[grid.page]), self.known_table
        return grid.but(columns=guess_columns(self.schema, table, columns) if table else new_names(columns))

    def _with(self, grid: Grid) -> _State:
        """Returns the state with this grid. The table's other pages follow its choice of columns, and its header."""
        before = self.grids[grid.page]
        grids = {**self.grids, grid.page: grid}
        for page, other in self.grids.items():
            if page == grid.page:
                continue
            if other.columns == before.columns and len(grid.xs) == len(other.xs):
                other = other.but(columns=grid.columns)
            if len(grid.header_rows) > len(before.header_rows) and {page, grid.page} <= self.pages.keys():
                other = grid_carry.repeated_headers(other, self.pages[page], grid, self.pages[grid.page])
            grids[page] = other
        return self._state._replace(grids=grids)

    def _step(self, state: _State) -> None:
        if state != self._state:
            self._done.append(self._state)
            self._undone.clear()
            self._state = state

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def undo(self) -> int | None:
        """Returns the first page that it changed."""
        return self._replay(self._done, self._undone)

    def redo(self) -> int | None:
        return self._replay(self._undone, self._done)

    def _replay(self, stack: list[_State], other: list[_State]) -> int | None:
        before = self.grids
        other.append(self._state)
        self._state = stack.pop()
        return min((page for page in {*before, *self.grids} if before.get(page) != self.grids.get(page)), default=None)
