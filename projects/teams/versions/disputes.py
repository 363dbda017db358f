"""What a conflict over a table is about, and settling just that in the table as it stands by then.

Both sides of such a conflict are the merged table, and differ only in the cells and rows that are in dispute.
"""

from collections.abc import Container, Iterator
from typing import NamedTuple, Self

from projects.teams.versions.labels import content, joined_checks
from projects.teams.versions.pairing import paired
from schema.fields import TableDef
from schema.labels import Check, Entry, Label, Row, TableLabel
from schema.model import now
from schema.nesting.numbering import row_numbers
from schema.opinions import Opinion


class DisputedCell(NamedTuple):
    """A cell or, with no column, a whole row."""

    row: str
    column: str = ""

    def covers(self, column: str) -> bool:
        return self.column in ("", column)


ALL_ROWS = DisputedCell("")
"""Stands for the word that these are all the rows."""


def differences(one: TableLabel, other: TableLabel) -> list[DisputedCell]:
    """Returns the cells and rows in which two tables differ, going by the rows' ids."""
    ours, theirs = _by_id(one), _by_id(other)
    found = []
    for key in ours | theirs:
        if key not in ours or key not in theirs or set(ours[key].starts) != set(theirs[key].starts):
            found.append(DisputedCell(key))
        elif ours[key].cells != theirs[key].cells:
            found += [DisputedCell(key, column) for column in _differing_columns(ours[key], theirs[key])]
    return found


def _differing_columns(one: Row, other: Row) -> list[str]:
    return [name for name in one.cells | other.cells if content(one.cells.get(name)) != content(other.cells.get(name))]


def named(slots: list[DisputedCell], definition: TableDef | None, one: TableLabel, other: TableLabel) -> list[str]:
    """Returns a name for each slot, such as "row 3, price". A row has its number in `one`, if that has it."""
    numbers: dict[str, str] = {}
    for table in (other, one):
        numbers.update(zip((row.id for row in table.rows), row_numbers(definition, table.rows), strict=True))
    return [f"row {numbers[row]}, {column}" if column else f"row {numbers[row]}" for row, column in slots]


def held_back(table: TableLabel, slots: list[DisputedCell]) -> TableLabel:
    """Returns the table without the checks of what is in dispute."""
    rows = _by_id(table)
    for slot in slots:
        if row := rows.get(slot.row):
            cells = {name: cell.but(checks=()) for name, cell in row.cells.items() if slot.covers(name)}
            rows[slot.row] = row.but(cells=row.cells | cells)
    return table.but(rows=tuple(rows.values()), checks=() if _reopens(table, slots) else table.checks)


def _reopens(table: TableLabel, slots: list[DisputedCell]) -> bool:
    """Whether the table itself must lose its checks.

    A row or an empty cell has no check to lose, and the table must not count meanwhile.
    """
    rows = _by_id(table)
    return any(slot.row not in rows or slot.column not in rows[slot.row].cells for slot in slots)


class Dispute:
    """A conflict over some cells or rows, applied to the table as it stands now."""

    def __init__(self, shown: TableLabel, other: TableLabel, label: TableLabel) -> None:
        earlier = _by_id(shown)
        pairs = paired(shown.rows, label.rows, [row for row in other.rows if row.id not in earlier])
        ids = {row.id: label.rows[at].id for at, row in pairs.items()}
        self._shown = _with_ids(shown, ids)
        self._other = _with_ids(other, ids)
        self._slots = differences(self._shown, self._other)
        self.label = label
        self.offered = self._with_theirs()
        """The label, with the other side's cells and rows."""
        self.slots = differences(label, self.offered)
        """What is still in dispute."""

    @classmethod
    def of(cls, opinion: Opinion, label: Entry | None) -> Self | None:
        """Returns the opinion's dispute, or None for what can only be settled whole."""
        shown, other = opinion.against, opinion.entry
        if not (isinstance(shown, TableLabel) and isinstance(other, TableLabel) and isinstance(label, TableLabel)):
            return None
        ours, theirs = _by_id(shown), _by_id(other)
        is_reordered = [key for key in ours if key in theirs] != [key for key in theirs if key in ours]
        return cls(shown, other, label) if opinion.kind == "conflict" and not is_reordered else None

    def _with_theirs(self) -> TableLabel:
        """Returns the label with the other side's version of each disputed cell and row."""
        rows = _by_id(self.label)
        theirs = _by_id(self._other)
        order = list(rows)
        for key, column in self._slots:
            if key not in theirs:
                rows.pop(key, None)
            elif not column:
                if key not in rows:
                    order.insert(_position_for(key, list(theirs), order, rows), key)
                rows[key] = theirs[key]
            elif key in rows:
                row = with_cell(rows[key], column, theirs[key].cells.get(column))
                rows[key] = row.with_unlabelled(set(row.unlabelled) - {column})
        kept = tuple(rows[key] for key in order if key in rows and rows[key].cells)
        has_same_rows = _by_id(self.label).keys() == rows.keys()
        return self.label.but(rows=kept, checks=self.label.checks if has_same_rows else ())

    def undecided(self) -> Iterator[DisputedCell]:
        """Yields the slots where the label is still as the merge left it, which is nobody's word."""
        rows, shown = _by_id(self.label), _by_id(self._shown)
        for slot in self._slots:
            present = _cells(rows.get(slot.row), slot)
            is_same = _contents(present) == _contents(_cells(shown.get(slot.row), slot))
            if is_same and not any(cell.checks for cell in present.values()):
                yield slot
        if _reopens(self._shown, self._slots) and not self.label.checks:
            yield ALL_ROWS

    def part_of(self, table: TableLabel) -> TableLabel:
        """Returns only the cells of `table` that are in dispute."""
        rows = _by_id(table)
        disputed: dict[str, dict[str, Label]] = {}
        for slot in self.slots:
            if cells := _cells(rows.get(slot.row), slot):
                disputed.setdefault(slot.row, {}).update(cells)
        return TableLabel(rows=tuple(Row(id=key, cells=cells) for key, cells in disputed.items()))

    def cells_in(self, table: TableLabel) -> set[tuple[str, str]]:
        """Returns the row's id and the column of each cell of `table` that is in dispute, even an empty one."""
        rows = _by_id(table)
        found: set[tuple[str, str]] = set()
        for key, column in self.slots:
            if key in rows:
                columns = [column] if column else rows[key].cells
                found.update((key, name) for name in columns)
        return found

    def settled(self, who: str, *, theirs: bool) -> TableLabel:
        """Returns the table with one side chosen.

        What was in dispute gets its checks back, and this person's. They were asked about nothing else.
        """
        table = self.offered if theirs else self.label
        side = self._other if theirs else self._shown
        rows, earlier = _by_id(table), _by_id(side)
        for slot in self._slots:
            was = _cells(earlier.get(slot.row), slot)
            for name, cell in _cells(rows.get(slot.row), slot).items():
                if content(cell) == content(was.get(name)):
                    cell = cell.but(checks=joined_checks((*was[name].checks, *cell.checks)))
                rows[slot.row] = with_cell(rows[slot.row], name, cell.checked_by(who))
        checks = list(table.checks)
        if rows.keys() == earlier.keys():
            checks += side.checks
        if checks and not all(slot.column for slot in self._slots):
            checks.append(Check(by=who, at=now()))
        return table.but(rows=tuple(rows.values()), checks=joined_checks(checks))


def _by_id(table: TableLabel) -> dict[str, Row]:
    return {row.id: row for row in table.rows}


def _with_ids(table: TableLabel, ids: dict[str, str]) -> TableLabel:
    """Gives the rows the ids that they have now. A row that is gone must not pass for another that has its id now."""
    taken = set(ids.values())
    rows = []
    for row in table.rows:
        own = f"{row.id}+" if row.id in taken else row.id
        rows.append(with_id(row, ids.get(row.id) or own))
    return table.but(rows=tuple(rows))


def with_id(row: Row, key: str) -> Row:
    return row if row.id == key else row.but(id=key)


def with_cell(row: Row, column: str, cell: Label | None) -> Row:
    """Returns the row with this cell in the column, or with none there."""
    cells = dict(row.cells)
    if cell is None:
        cells.pop(column, None)
    else:
        cells[column] = cell
    return row.but(cells=cells)


def _position_for(key: str, their_order: list[str], order: list[str], present: Container[str]) -> int:
    """Returns where in `order` one of their rows goes: below the nearest row above it that is present."""
    for above in reversed(their_order[: their_order.index(key)]):
        if above in present:
            return order.index(above) + 1
    return 0


def _cells(row: Row | None, slot: DisputedCell) -> dict[str, Label]:
    """Returns the row's cells that the slot covers."""
    if row is None:
        return {}
    return {name: cell for name, cell in row.cells.items() if slot.covers(name)}


def _contents(cells: dict[str, Label]) -> dict[str, object]:
    return {name: content(cell) for name, cell in cells.items()}
