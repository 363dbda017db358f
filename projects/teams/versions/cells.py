"""What a table becomes when several people have each made a version of it.

Every two versions are compared with the last that they shared. In each cell and row, one that is still as it was then
gives way to one that is not. Those that remain agree, or are in dispute. So the order of arrival plays no part.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from projects.teams.versions.disputes import ALL_ROWS, DisputedCell, differences, held_back, with_cell, with_id
from projects.teams.versions.labels import joined_checks
from projects.teams.versions.nesting import is_arranged_alike
from projects.teams.versions.one_cell import Cell, CellMerge, MergeSide, cell_of, is_row_unchanged, remaining, upheld
from projects.teams.versions.ordering import with_moves
from projects.teams.versions.pairing import is_recognisable, paired
from schema.fields import TableDef
from schema.geometry import Grid
from schema.labels import Check, Label, Row, TableLabel


class EditedTable(NamedTuple):
    """One side's version."""

    uid: str
    table: TableLabel | None
    undecided: frozenset[DisputedCell] = frozenset()
    """Where it only has what a merge showed of an open conflict."""


class Base(NamedTuple):
    """The last version that two sides shared."""

    uid: str = ""
    table: TableLabel | None = None
    depth: int = 0
    """How far on it is in the first side's history."""
    forgotten: frozenset[str] = frozenset()
    """Columns that a package has removed since, which is no word on any of their cells."""


class MergedTable(NamedTuple):
    label: TableLabel | None
    """Without the checks of what is in dispute."""
    shown: TableLabel | None
    """With them."""
    others: dict[str, TableLabel | None]
    """The table with the other side of a dispute, by the uid of the version that stands for that side."""


def merged(definition: TableDef, versions: Sequence[EditedTable], base_of: Callable[[str, str], Base]) -> MergedTable:
    """Merges the versions. Of the sides of a dispute, the earliest version's is shown. `base_of` takes two uids."""

    def gives_way(one: EditedTable, other: EditedTable) -> bool:
        is_removal = (one.table is None) != (other.table is None)
        return is_removal and one.table == base_of(one.uid, other.uid).table

    standing = remaining(versions, gives_way)
    tables = [each for each in standing if each.table]
    if len(tables) > 1:
        result = _Merge(definition, tables, base_of).run()
    else:
        only = tables[0].table if tables else None
        result = MergedTable(only, only, {})
    removal = next((each for each in standing if each.table is None), None)
    if removal and result.label:
        return MergedTable(result.label.but(checks=()), result.shown, result.others | {removal.uid: None})
    return result


class _RowKeys:
    """Gives each row a key that it has in every version, whatever its id there."""

    def __init__(self) -> None:
        self.rows_of: dict[str, dict[str, Row]] = {"": {}}
        """Each version's rows by their keys, under the version's uid."""
        self.known: dict[str, Row] = {}
        """The row that was last seen under each key."""
        self._by_id: dict[str, str] = {}

    def key_of(self, row_id: str) -> str:
        return self._by_id.get(row_id, row_id)

    def follow(self, history: Iterable[tuple[str, TableLabel | None]]) -> None:
        """Takes in tables with their uids, oldest first, so that each is paired with the one nearest to it."""
        parent: dict[str, Row] = {}
        for uid, table in history:
            if uid not in self.rows_of:
                self.rows_of[uid] = self._with_keys(table, parent) if table else {}
            parent = self.rows_of[uid]

    def _with_keys(self, table: TableLabel, parent: dict[str, Row]) -> dict[str, Row]:
        old = parent or self.known
        rows = [with_id(row, self.key_of(row.id)) for row in table.rows]
        others = [row for key, row in self.known.items() if key not in old]
        # Two tables from nothing have their rows in common, mistakes aside, only if they are complete.
        pairs = paired(list(old.values()), rows, others, loosely=bool(parent or table.checks))
        keyed = {}
        for at, row in enumerate(table.rows):
            key = pairs[at].id if at in pairs else self._new_key(row.id)
            self._by_id.setdefault(row.id, key)
            keyed[key] = self.known[key] = with_id(row, key)
        return keyed

    def _new_key(self, key: str) -> str:
        while key in self.known:
            key += "+"
        return key


class _Merge:
    """Merges two or more versions that have a table. Versions go by their numbers, and rows by their keys."""

    def __init__(
        self, definition: TableDef, versions: Sequence[EditedTable], base_of: Callable[[str, str], Base]
    ) -> None:
        self._definition = definition
        self._all = range(len(versions))
        self._tables = [each.table or TableLabel() for each in versions]
        self._uids = [each.uid for each in versions]
        self._base = cache(lambda one, other: base_of(self._uids[one], self._uids[other]))
        self._keys = _RowKeys()
        for number in self._all:
            self._keys.follow(self._history(number))
        self._rows = [self._keys.rows_of[uid] for uid in self._uids]
        self._undecided = [
            {DisputedCell(self._keys.key_of(slot.row), slot.column) for slot in each.undecided} for each in versions
        ]
        self._disputes: dict[DisputedCell, list[MergeSide]] = {}

    def _history(self, number: int) -> list[tuple[str, TableLabel | None]]:
        """Returns the tables that a version shared with the others, oldest first, and then its own."""
        bases = [self._base(number, other) for other in self._all if other != number]
        bases.sort(key=lambda base: base.depth)
        return [*((base.uid, base.table) for base in bases), (self._uids[number], self._tables[number])]

    def run(self) -> MergedTable:
        rows = {}
        for key in self._order():
            if row := self._merge_row(key):
                rows[key] = self._with_forgotten_cells(row)
        shown = self._built(rows, {})
        others = self._other_sides(rows, shown)
        if not self._keeps_arrangement([shown, *filter(None, others.values())]):
            return self._disputed_whole()
        label = held_back(shown, list(self._disputes)) if others else shown
        return MergedTable(label, shown, others)

    def _keeps_arrangement(self, tables: list[TableLabel]) -> bool:
        def shared(one: int, other: int) -> list[Row]:
            return list(self._keys.rows_of[self._base(one, other).uid].values())

        versions = [list(rows.values()) for rows in self._rows]
        return is_arranged_alike(self._definition, [table.rows for table in tables], versions, shared)

    def _disputed_whole(self) -> MergedTable:
        """Shows the first version and offers each other one as it is, since mixing them would misplace rows."""
        shown, *rest = (self._tables[each].but(rows=tuple(self._rows[each].values())) for each in self._all)
        others: dict[str, TableLabel | None] = {}
        for uid, table in zip(self._uids[1:], rest, strict=True):
            if table not in (shown, *others.values()):
                others[uid] = table
        disputed = [slot for table in rest for slot in differences(shown, table)]
        return MergedTable(held_back(shown, disputed).but(checks=()), shown, others)

    def _other_sides(self, rows: dict[str, Row], shown: TableLabel) -> dict[str, TableLabel | None]:
        """Returns each different table that a version's choices would give, by that version's uid."""
        others: dict[str, TableLabel | None] = {}
        offered: list[dict[DisputedCell, MergeSide]] = [{}]
        for number in self._all:
            choices = self._choices_not_shown(number)
            if choices in offered:
                continue
            table = self._built(rows, choices)
            if differences(shown, table):
                offered.append(choices)
                others[self._uids[number]] = table
        return others

    def _choices_not_shown(self, number: int) -> dict[DisputedCell, MergeSide]:
        choices = {}
        for slot, sides in self._disputes.items():
            for choice in sides[1:]:
                if number in choice.versions:
                    choices[slot] = choice
        return choices

    def _order(self) -> list[str]:
        order = list(self._rows[0])
        for number in self._all[1:]:
            base = max((self._base(number, other) for other in range(number)), key=lambda each: each.depth)
            order = with_moves(order, list(self._keys.rows_of[base.uid]), list(self._rows[number]), self._keys.known)
        return order

    def _deciding(self, versions: Sequence[int], *slots: DisputedCell) -> Sequence[int]:
        """Returns the versions that have left none of these slots undecided, or all if none has a say."""
        return [each for each in versions if self._undecided[each].isdisjoint(slots)] or versions

    def _holders(self, key: str) -> list[int]:
        """Returns the versions that have the row."""
        return [each for each in self._all if key in self._rows[each]]

    def _merge_row(self, key: str) -> Row | None:
        """Returns the row as it is shown, or None if it goes undisputed. Its disputes are noted."""
        holders = self._holders(key)
        if len(holders) < len(self._all) and not self._weigh_removal(key, holders):
            return None
        first = self._rows[holders[0]][key]
        if all(self._rows[each][key] == first for each in holders[1:]):
            return first
        return self._merge_cells(key, holders)

    def _weigh_removal(self, key: str, holders: list[int]) -> bool:
        """Returns whether anyone still wants a row that some versions lack. If not all do, that is a dispute."""
        left = remaining(self._deciding(self._all, DisputedCell(key)), partial(self._row_gives_way, key))
        keeping = [each for each in left if each in holders]
        removing = [each for each in left if each not in holders]
        if keeping and removing:
            self._disputes[DisputedCell(key)] = sorted([MergeSide(keeping, True), MergeSide(removing, False)])
        return bool(keeping)

    def _merge_cells(self, key: str, holders: list[int]) -> Row:
        cells = {}
        unlabelled = []
        for column in self._definition.columns:
            slot = DisputedCell(key, column.name)
            deciding = self._deciding(holders, slot, DisputedCell(key))
            rows = {each: self._rows[each][key] for each in deciding}
            sides = CellMerge(column, rows, partial(self._shared_cell, slot)).sides()
            if len(sides) > 1:
                self._disputes[slot] = sides
            shown = sides[0].holds
            if isinstance(shown, Label):
                cells[column.name] = shown
            elif shown == "unlabelled":
                unlabelled.append(column.name)
        starts = self._merged_names(key, holders, lambda row: row.starts)
        null_lists = self._merged_names(key, holders, lambda row: row.null_lists)
        return Row(id=key, cells=cells, unlabelled=tuple(sorted(unlabelled)), starts=starts, null_lists=null_lists)

    def _merged_names(self, key: str, holders: list[int], part: Callable[[Row], tuple[str, ...]]) -> tuple[str, ...]:
        """Returns the lists that a row names in the versions that have changed them, or else in all."""

        def gives_way(one: int, other: int) -> bool:
            was = self._keys.rows_of[self._base(one, other).uid].get(key)
            return was is not None and part(self._rows[one][key]) == part(was) != part(self._rows[other][key])

        left = remaining(holders, gives_way)
        return tuple(dict.fromkeys(name for each in left for name in part(self._rows[each][key])))

    def _shared_cell(self, slot: DisputedCell, one: int, other: int) -> Cell:
        """Returns the cell as it was in the last version that the two shared."""
        base = self._base(one, other)
        row = self._keys.rows_of[base.uid].get(slot.row)
        if row is None or slot.column in base.forgotten:
            return "unlabelled"
        return cell_of(row, slot.column)

    def _with_forgotten_cells(self, row: Row) -> Row:
        """Gives a row the cells that went with a package's column, where those who kept the column deleted the row."""
        if not row.unlabelled:
            return row
        cells = dict(row.cells)
        for base in self._bases_with_removers(row.id):
            if was := self._keys.rows_of[base.uid].get(row.id):
                forgotten = base.forgotten & was.cells.keys()
                cells |= {name: was.cells[name] for name in row.unlabelled if name in forgotten}
        return row if cells == row.cells else row.but(cells=cells).with_unlabelled(row.unlabelled)

    def _bases_with_removers(self, key: str) -> list[Base]:
        """Returns what each version with the row last shared with each one without it, oldest first."""
        holders = self._holders(key)
        removers = [each for each in self._all if each not in holders]
        return sorted((self._base(*pair) for pair in product(holders, removers)), key=lambda base: base.depth)

    def _row_gives_way(self, key: str, one: int, other: int) -> bool:
        """Whether `one` must accept that the other has added or removed the row."""
        own = self._rows[one].get(key)
        if (own is not None) == (key in self._rows[other]):
            return False
        base = self._base(one, other)
        was = self._keys.rows_of[base.uid].get(key)
        if was is None or (was.cells and was.cells.keys() <= base.forgotten):
            denies_it = base.table is None and bool(self._tables[one].checks)  # it says that it has all the rows
            return own is None and not denies_it
        return own is not None and is_row_unchanged(was, own)

    def _built(self, rows: dict[str, Row], choices: dict[DisputedCell, MergeSide]) -> TableLabel:
        """Returns the table with these choices, and with the first side of every other dispute."""
        chosen = self._with_choices(rows, choices)
        kept = {key: row for key, row in chosen.items() if row.cells or not self._keys.known[key].cells}
        origin_gives_way = partial(self._part_gives_way, lambda table: (table.origin, table.source, table.null))
        origin = remaining(self._all, origin_gives_way)[0]
        return self._tables[origin].but(rows=tuple(kept.values()), grids=self._grids(), checks=self._table_checks(kept))

    def _with_choices(self, rows: dict[str, Row], choices: dict[DisputedCell, MergeSide]) -> dict[str, Row]:
        rows = dict(rows)
        for slot, sides in self._disputes.items():
            holds = choices.get(slot, sides[0]).holds
            if holds is False:
                del rows[slot.row]
            elif slot.column and slot.row in rows:
                rows[slot.row] = with_cell(rows[slot.row], slot.column, holds if isinstance(holds, Label) else None)
        return rows

    def _part_gives_way(self, part: Callable[[TableLabel], object], one: int, other: int) -> bool:
        """Whether only the other has changed this part of the table."""
        was = part(self._base(one, other).table or TableLabel())
        return part(self._tables[one]) == was != part(self._tables[other])

    def _grids(self) -> tuple[Grid, ...]:
        pages = sorted({grid.page for table in self._tables for grid in table.grids})
        return tuple(grid for page in pages for grid in self._grids_on(page))

    def _grids_on(self, page: int) -> list[Grid]:
        """Returns a page's grids. They are no part of the truth, so of several drawn anew the first one's stay."""

        def grids_of(table: TableLabel) -> list[Grid]:
            return [grid for grid in table.grids if grid.page == page]

        def gives_way(one: int, other: int) -> bool:
            return self._part_gives_way(grids_of, one, other) and not self._base(one, other).forgotten

        for number in remaining(self._all, gives_way):
            if grids := grids_of(self._tables[number]):
                return grids
        return []

    def _table_checks(self, rows: dict[str, Row]) -> tuple[Check, ...]:
        """Returns the checks that these are all the rows, from the versions that had just these."""

        def has_them(own: dict[str, Row]) -> bool:
            return own.keys() == rows.keys() and all(is_recognisable(own[key], row) for key, row in rows.items())

        deciding = self._deciding([each for each in self._all if has_them(self._rows[each])], ALL_ROWS)
        checks: list[Check] = []
        for one in deciding:
            others = []
            for other in deciding:
                if other != one and (was := self._base(one, other).table):
                    others.append((was.checks, self._tables[other].checks))
            checks += upheld(self._tables[one].checks, others)
        return joined_checks(checks)
