"""What a table becomes when several people have each made a version of it.

Every two versions are compared with the last that they shared. In each cell and row, one that is still as it was then
gives way to one that is not. Those that remain agree, or are in dispute. So the order of arrival plays no part.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Literal, NamedTuple, TypeVar

from projects.teams.versions.disputes import ALL_ROWS, DisputedCell, content, differences, held_back
from projects.teams.versions.labels import joined_checks, labels_agree
from projects.teams.versions.ordering import with_moves
from projects.teams.versions.pairing import is_recognisable, paired
from schema.fields import TableDef
from schema.grid import Grid
from schema.labels import Check, Label, Row, TableLabel

Cell = Label | Literal["unlabelled"] | None
T = TypeVar("T")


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


class Merged(NamedTuple):
    label: TableLabel | None
    """Without the checks of what is in dispute."""
    shown: TableLabel | None
    """With them."""
    others: dict[str, TableLabel | None]
    """The table with the other side of a dispute, by the uid of the draft that speaks for it."""


class _Choice(NamedTuple):
    drafts: list[int]
    holds: Cell | bool
    """For a row, whether it stays."""


def merged(definition: TableDef, drafts: Sequence[EditedTable], base_of: Callable[[str, str], Base]) -> Merged:
    """Of the sides of a dispute, the earliest draft's is shown. `base_of` takes two uids."""

    def gives_way(one: EditedTable, other: EditedTable) -> bool:
        is_removal = (one.table is None) != (other.table is None)
        return is_removal and one.table == base_of(one.uid, other.uid).table

    standing = _remaining(drafts, gives_way)
    tables = [each for each in standing if each.table]
    if len(tables) > 1:
        result = _Merge(definition, tables, base_of).run()
    else:
        result = Merged(table := tables[0].table if tables else None, table, {})
    removal = next((each for each in standing if each.table is None), None)
    if removal and result.label:
        return Merged(result.label.but(checks=()), result.shown, result.others | {removal.uid: None})
    return result


def _remaining(sides: Sequence[T], gives_way: Callable[[T, T], bool]) -> list[T]:
    left = [one for one in sides if not any(gives_way(one, other) for other in sides if other is not one)]
    return left or list(sides)


class _Merge:
    """Drafts go by their numbers, and rows by a key that they have in every version."""

    def __init__(
        self, definition: TableDef, drafts: Sequence[EditedTable], base_of: Callable[[str, str], Base]
    ) -> None:
        self._definition, self._all = definition, range(len(drafts))
        self._tables = [each.table or TableLabel() for each in drafts]
        self._uids = [each.uid for each in drafts]
        self._base = cache(lambda one, other: base_of(self._uids[one], self._uids[other]))
        self._keyed: dict[str, dict[str, Row]] = {"": {}}
        self._known: dict[str, Row] = {}
        self._keys: dict[str, str] = {}
        for number in self._all:
            self._give_keys(number)
        self._rows = [self._keyed[uid] for uid in self._uids]
        self._undecided = [
            {DisputedCell(self._keys.get(slot.row, slot.row), slot.column) for slot in each.undecided}
            for each in drafts
        ]
        self._disputes: dict[DisputedCell, list[_Choice]] = {}

    def _give_keys(self, number: int) -> None:
        """Along its history, so that each version is paired with the one nearest to it."""
        bases = sorted((self._base(number, other) for other in self._all if other != number), key=lambda e: e.depth)
        steps = [(each.uid, each.table) for each in bases] + [(self._uids[number], self._tables[number])]
        parent: dict[str, Row] = {}
        for uid, table in steps:
            if uid not in self._keyed:
                self._keyed[uid] = self._with_keys(table, parent) if table else {}
            parent = self._keyed[uid]

    def _with_keys(self, table: TableLabel, parent: dict[str, Row]) -> dict[str, Row]:
        # Two tables from nothing have their rows in common, mistakes aside, only if they are complete.
        loosely, old = bool(parent or table.checks), parent or self._known
        rows = [_with_id(row, self._keys.get(row.id, row.id)) for row in table.rows]
        others = [row for key, row in self._known.items() if key not in old]
        pairs = paired(list(old.values()), rows, others, loosely=loosely)
        keyed = {}
        for at, row in enumerate(table.rows):
            key = pairs[at].id if at in pairs else row.id
            while at not in pairs and key in self._known:
                key += "+"
            self._keys.setdefault(row.id, key)
            keyed[key] = self._known[key] = _with_id(row, key)
        return keyed

    def run(self) -> Merged:
        rows = {key: (row := self._row(key)) and self._with_forgotten_cells(row) for key in self._order()}
        shown = self._built(rows, {})
        others: dict[str, TableLabel | None] = {}
        made: list[dict[DisputedCell, _Choice]] = [{}]
        for number in self._all:
            own = {slot: each for slot, sides in self._disputes.items() for each in sides[1:] if number in each.drafts}
            if own not in made and differences(shown, table := self._built(rows, own)):
                made.append(own)
                others[self._uids[number]] = table
        return Merged(held_back(shown, list(self._disputes)) if others else shown, shown, others)

    def _order(self) -> list[str]:
        order = list(self._rows[0])
        for number in self._all[1:]:
            base = max((self._base(number, other) for other in range(number)), key=lambda each: each.depth)
            order = with_moves(order, list(self._keyed[base.uid]), list(self._rows[number]), self._known)
        return order

    def _speaking(self, drafts: Sequence[int], *slots: DisputedCell) -> Sequence[int]:
        return [each for each in drafts if self._undecided[each].isdisjoint(slots)] or drafts

    def _row(self, key: str) -> Row | None:
        """None if it goes, undisputed."""
        holders = [each for each in self._all if key in self._rows[each]]
        first = self._rows[holders[0]][key]
        if len(holders) < len(self._all):
            left = _remaining(
                self._speaking(self._all, DisputedCell(key)), lambda *pair: self._row_gives_way(key, *pair)
            )
            sides = [_Choice([each for each in left if (each in holders) == has], has) for has in (True, False)]
            if not sides[0].drafts:
                return None
            if sides[1].drafts:
                self._disputes[DisputedCell(key)] = sorted(sides)
        if all(self._rows[each][key] == first for each in holders[1:]):
            return first
        cells = {}
        for column in self._definition.columns:
            sides = self._cell(DisputedCell(key, column.name), holders)
            cells[column.name] = sides[0].holds
            if len(sides) > 1:
                self._disputes[DisputedCell(key, column.name)] = sides
        return Row(
            id=key,
            cells={name: cell for name, cell in cells.items() if isinstance(cell, Label)},
            unlabelled=tuple(sorted(name for name, cell in cells.items() if cell == "unlabelled")),
        )

    def _with_forgotten_cells(self, row: Row) -> Row:
        """Gives a row the cells that went with a package's column, where those who kept the column deleted the row."""
        if not row.unlabelled:
            return row
        holders = [each for each in self._all if row.id in self._rows[each]]
        bases = (self._base(one, other) for one in holders for other in self._all if other not in holders)
        cells = dict(row.cells)
        for base in sorted(bases, key=lambda each: each.depth):
            if was := self._keyed[base.uid].get(row.id):
                cells |= {name: was.cells[name] for name in row.unlabelled if name in base.forgotten & was.cells.keys()}
        return row if cells == row.cells else row.but(cells=cells).with_unlabelled(row.unlabelled)

    def _row_gives_way(self, key: str, one: int, other: int) -> bool:
        own, base = self._rows[one].get(key), self._base(one, other)
        if (own is None) == (key not in self._rows[other]):
            return False
        was = self._keyed[base.uid].get(key)
        if was is None or (was.cells and was.cells.keys() <= base.forgotten):
            denies_it = base.table is None and bool(self._tables[one].checks)
            return own is None and not denies_it
        columns = (own.cells.keys() | was.cells.keys()) - set(own.unlabelled) if own else ()
        return own is not None and all(_is_unchanged(was.cells.get(each), own.cells.get(each)) for each in columns)

    def _was(self, slot: DisputedCell, one: int, other: int) -> Cell:
        base = self._base(one, other)
        row = self._keyed[base.uid].get(slot.row)
        return "unlabelled" if row is None or slot.column in base.forgotten else _cell_of(row, slot.column)

    def _cell(self, slot: DisputedCell, holders: list[int]) -> list[_Choice]:
        speaking = self._speaking(holders, slot, DisputedCell(slot.row))
        cells = {each: _cell_of(self._rows[each][slot.row], slot.column) for each in speaking}

        def gives_way(one: int, other: int) -> bool:
            was, own, theirs = self._was(slot, one, other), cells[one], cells[other]
            if theirs == "unlabelled":  # the project has removed the column, and added it again
                return isinstance(was, Label) and own == was
            if was == "unlabelled" and own is None:
                return theirs is not None and not self._rows[one][slot.row].checked
            return _is_unchanged(was, own) and not _is_unchanged(was, theirs)

        def checks(one: int) -> Iterable[Check]:
            others = (each for each in speaking if each != one and cells[each] != "unlabelled")
            return _upheld(_checks(cells[one]), ((_checks(self._was(slot, one, e)), _checks(cells[e])) for e in others))

        def agree(one: int, other: int) -> bool:
            own, theirs = cells[one], cells[other]
            if isinstance(own, Label) and isinstance(theirs, Label) and content(own) != content(theirs):
                return labels_agree(self._definition.column(slot.column), own, theirs)
            return _is_unchanged(own, theirs)

        left = [each for each in _remaining(speaking, gives_way) if cells[each] != "unlabelled"]
        groups: list[list[int]] = []
        # One without a place agrees with any place, so it must not be the one that others are compared with.
        for number in sorted(left, key=lambda each: not getattr(cells[each], "places", ())):
            if group := next((each for each in groups if all(agree(member, number) for member in each)), None):
                group.append(number)
            else:
                groups.append([number])
        sides = []
        for group in sorted(groups, key=min):
            if isinstance(cell := cells[group[0]], Label):
                alike = (each for each in speaking if each in group or (each not in left and agree(group[0], each)))
                given = (check for each in alike for check in checks(each))
                cell = cell.but(checks=joined_checks(e if cell.places else e.but(place=False) for e in given))
            sides.append(_Choice(group, cell))
        return sides or [_Choice([], "unlabelled")]

    def _built(self, rows: dict[str, Row | None], choices: dict[DisputedCell, _Choice]) -> TableLabel:
        """With these choices, and the first side of every other dispute."""
        rows = dict(rows)
        for (key, column), sides in self._disputes.items():
            holds, row = choices.get(DisputedCell(key, column), sides[0]).holds, rows[key]
            if holds is False:
                rows[key] = None
            elif row and column:
                cells = {**row.cells, column: holds}
                rows[key] = row.but(cells={name: cell for name, cell in cells.items() if isinstance(cell, Label)})
        kept = {key: row for key, row in rows.items() if row and (row.cells or not self._known[key].cells)}
        origin = _remaining(self._all, lambda *pair: self._part_gives_way(lambda e: (e.origin, e.source), *pair))[0]
        return self._tables[origin].but(rows=tuple(kept.values()), grids=self._grids(), checks=self._closing(kept))

    def _part_gives_way(self, part: Callable[[TableLabel], object], one: int, other: int) -> bool:
        was = part(self._base(one, other).table or TableLabel())
        return part(self._tables[one]) == was != part(self._tables[other])

    def _grids(self) -> tuple[Grid, ...]:
        """They are no part of the truth, so a page that several have drawn anew gets the first one's."""

        def on(page: int) -> list[Grid]:
            def part(table: TableLabel) -> list[Grid]:
                return [grid for grid in table.grids if grid.page == page]

            def gives_way(one: int, other: int) -> bool:
                return self._part_gives_way(part, one, other) and not self._base(one, other).forgotten

            return next(filter(None, (part(self._tables[each]) for each in _remaining(self._all, gives_way))), [])

        pages = sorted({grid.page for table in self._tables for grid in table.grids})
        return tuple(grid for page in pages for grid in on(page))

    def _closing(self, rows: dict[str, Row]) -> tuple[Check, ...]:
        """The word that these are all the rows, from those who had just these."""

        def has_them(own: dict[str, Row]) -> bool:
            return own.keys() == rows.keys() and all(is_recognisable(own[key], row) for key, row in rows.items())

        speaking = self._speaking([each for each in self._all if has_them(self._rows[each])], ALL_ROWS)
        checks: list[Check] = []
        for one in speaking:
            bases = ((self._base(one, each).table, self._tables[each]) for each in speaking if each != one)
            checks += _upheld(self._tables[one].checks, ((was.checks, table.checks) for was, table in bases if was))
        return joined_checks(checks)


def _upheld(checks: Sequence[Check], others: Iterable[tuple[Sequence[Check], Sequence[Check]]]) -> list[Check]:
    """Without those that another side took back. `others` has the checks that each began with, and has now."""
    withdrawn = {check for before, after in others for check in before if check not in after}
    return [check for check in checks if check not in withdrawn]


def _checks(cell: Cell) -> tuple[Check, ...]:
    return cell.checks if isinstance(cell, Label) else ()


def _cell_of(row: Row, column: str) -> Cell:
    return "unlabelled" if column in row.unlabelled else row.cells.get(column)


def _is_unchanged(was: Cell, cell: Cell) -> bool:
    """A check changes nothing, and nor does a column's new kind, by which a value may read two ways."""
    if isinstance(was, Label) and isinstance(cell, Label):
        return content(cell) == content(was) or (cell.two_ways and content(cell) == content(was.but(two_ways=True)))
    return cell == was


def _with_id(row: Row, key: str) -> Row:
    return row if row.id == key else row.but(id=key)
