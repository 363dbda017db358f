"""What a conflict over a table is about, and settling just that in the table as it stands by then.

Both sides of such a conflict are the merged table, and differ only in the cells and rows that are in dispute.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

from projects.teams.versions.labels import joined_checks
from projects.teams.versions.pairing import paired
from schema.labels import Check, Entry, Label, Row, TableLabel
from schema.model import now
from schema.opinions import Opinion


class DisputedCell(NamedTuple):
    """A cell or, with no column, a whole row."""

    row: str
    column: str = ""

    def covers(self, column: str) -> bool:
        return self.column in ("", column)


ALL_ROWS = DisputedCell("")
"""Stands for the word that these are all the rows."""


def content(cell: Label | None) -> tuple[object, ...] | None:
    """Without who made or checked it."""
    return (cell.state, cell.value, cell.two_ways, cell.printed, cell.reason, cell.places) if cell else None


def differences(one: TableLabel, other: TableLabel) -> list[DisputedCell]:
    """By the rows' ids."""
    ours, theirs = _by_id(one), _by_id(other)
    found = []
    for key in ours | theirs:
        if key not in ours or key not in theirs:
            found.append(DisputedCell(key))
        elif (own := ours[key].cells) != (others := theirs[key].cells):
            found += [
                DisputedCell(key, name) for name in own | others if content(own.get(name)) != content(others.get(name))
            ]
    return found


def named(slots: list[DisputedCell], one: TableLabel, other: TableLabel) -> list[str]:
    """Such as "row 3, price". A row has its number in `one`, if that has it."""
    numbers = {row.id: number for table in (other, one) for number, row in enumerate(table.rows, 1)}
    return [f"row {numbers[row]}" + (f", {column}" if column else "") for row, column in slots]


def held_back(table: TableLabel, slots: list[DisputedCell]) -> TableLabel:
    """Without the checks of what is in dispute."""
    rows = _by_id(table)
    for slot in slots:
        if row := rows.get(slot.row):
            cells = {name: cell.but(checks=()) for name, cell in row.cells.items() if slot.covers(name)}
            rows[slot.row] = row.but(cells=row.cells | cells)
    return table.but(rows=tuple(rows.values()), checks=() if _reopens(table, slots) else table.checks)


def _reopens(table: TableLabel, slots: list[DisputedCell]) -> bool:
    """A row or an empty cell has no check to lose, and the table must not count meanwhile."""
    rows = _by_id(table)
    return any(slot.row not in rows or slot.column not in rows[slot.row].cells for slot in slots)


class Dispute:
    def __init__(self, shown: TableLabel, other: TableLabel, label: TableLabel) -> None:
        earlier = _by_id(shown)
        pairs = paired(shown.rows, label.rows, [row for row in other.rows if row.id not in earlier])
        ids = {row.id: label.rows[at].id for at, row in pairs.items()}
        self._shown, self._other = (_with_ids(each, ids) for each in (shown, other))
        self._slots = differences(self._shown, self._other)
        self.label = label
        self.offered = self._with_theirs()
        """The label, with the other side's cells and rows."""
        self.slots = differences(label, self.offered)
        """What is still in dispute."""

    @classmethod
    def of(cls, opinion: Opinion, label: Entry | None) -> Self | None:
        """None for what can only be settled whole."""
        shown, other = opinion.against, opinion.entry
        if not (isinstance(shown, TableLabel) and isinstance(other, TableLabel) and isinstance(label, TableLabel)):
            return None
        is_reordered = list(_by_id(shown)) != list(_by_id(other)) and _by_id(shown).keys() == _by_id(other).keys()
        return cls(shown, other, label) if opinion.kind == "conflict" and not is_reordered else None

    def _with_theirs(self) -> TableLabel:
        rows, theirs = _by_id(self.label), _by_id(self._other)
        order, above = list(rows), list(theirs)
        for key, column in self._slots:
            if key not in theirs:
                rows.pop(key, None)
            elif not column:
                if key not in rows:
                    earlier = next((each for each in above[: above.index(key)][::-1] if each in rows), None)
                    order.insert(0 if earlier is None else order.index(earlier) + 1, key)
                rows[key] = theirs[key]
            elif key in rows:
                cells = {**rows[key].cells, column: theirs[key].cells.get(column)}
                row = rows[key].but(cells={name: cell for name, cell in cells.items() if cell})
                rows[key] = row.with_unlabelled(set(row.unlabelled) - {column})
        kept = tuple(rows[key] for key in order if key in rows and rows[key].cells)
        return self.label.but(rows=kept, checks=self.label.checks if _by_id(self.label).keys() == rows.keys() else ())

    def undecided(self) -> Iterator[DisputedCell]:
        """Where the label is still as the merge left it, which is nobody's word."""
        rows, shown = _by_id(self.label), _by_id(self._shown)
        for slot in self._slots:
            now_there, was_there = _cells(rows.get(slot.row), slot), _cells(shown.get(slot.row), slot)
            is_same = now_there.keys() == was_there.keys() and all(
                content(cell) == content(was_there[name]) for name, cell in now_there.items()
            )
            if is_same and not any(cell.checks for cell in now_there.values()):
                yield slot
        if _reopens(self._shown, self._slots) and not self.label.checks:
            yield ALL_ROWS

    def part_of(self, table: TableLabel) -> TableLabel:
        """Only what is in dispute."""
        rows, part = _by_id(table), dict[str, Row]()
        for slot in self.slots:
            if cells := _cells(rows.get(slot.row), slot):
                part[slot.row] = Row(id=slot.row, cells=(part[slot.row].cells if slot.row in part else {}) | cells)
        return TableLabel(rows=tuple(part.values()))

    def cells_in(self, table: TableLabel) -> set[tuple[str, str]]:
        """Returns the row's id and the column of each cell of `table` that is in dispute, even an empty one."""
        rows = _by_id(table)
        slots = (slot for slot in self.slots if slot.row in rows)
        return {(key, name) for key, column in slots for name in ([column] if column else rows[key].cells)}

    def settled(self, who: str, *, theirs: bool) -> TableLabel:
        """What was in dispute gets its checks back, and this person's. They were asked about nothing else."""
        table, side = (self.offered, self._other) if theirs else (self.label, self._shown)
        rows, earlier = _by_id(table), _by_id(side)
        for slot in self._slots:
            was = _cells(earlier.get(slot.row), slot)
            for name, cell in _cells(rows.get(slot.row), slot).items():
                if content(cell) == content(was.get(name)):
                    cell = cell.but(checks=joined_checks((*was[name].checks, *cell.checks)))
                rows[slot.row] = rows[slot.row].but(cells=rows[slot.row].cells | {name: cell.checked_by(who)})
        checks = [*table.checks, *(side.checks if rows.keys() == earlier.keys() else ())]
        if checks and not all(slot.column for slot in self._slots):
            checks.append(Check(by=who, at=now()))
        return table.but(rows=tuple(rows.values()), checks=joined_checks(checks))


def _by_id(table: TableLabel) -> dict[str, Row]:
    return {row.id: row for row in table.rows}


def _with_ids(table: TableLabel, ids: dict[str, str]) -> TableLabel:
    """A row that is gone must not pass for another that has its id now."""
    taken = set(ids.values())
    keys = (ids.get(row.id) or row.id + "+" * (row.id in taken) for row in table.rows)
    rows = (row if key == row.id else row.but(id=key) for row, key in zip(table.rows, keys, strict=True))
    return table.but(rows=tuple(rows))


def _cells(row: Row | None, slot: DisputedCell) -> dict[str, Label]:
    return {name: cell for name, cell in row.cells.items() if slot.covers(name)} if row else {}
