"""What one cell becomes when several people have each made a version of its row."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, TypeVar

from projects.teams.versions.labels import content, joined_checks, labels_agree
from schema.fields import FieldDef
from schema.labels import Check, Label, Row

Cell = Label | Literal["unlabelled"] | None


T = TypeVar("T")


class MergeSide(NamedTuple):
    """What some versions, by their numbers, say of a cell or a row."""

    versions: list[int]
    holds: Cell | bool
    """For a row, whether it stays."""


def remaining(sides: Sequence[T], gives_way: Callable[[T, T], bool]) -> list[T]:
    """Returns those that give way to no other, or all if each gives way to one."""
    left = [one for one in sides if not any(gives_way(one, other) for other in sides if other is not one)]
    return left or list(sides)


class CellMerge:
    """Merges one cell of a row."""

    def __init__(self, column: FieldDef, rows: dict[int, Row], shared_cell: Callable[[int, int], Cell]) -> None:
        """Takes the row of each version that has a say, and a function for the cell that two of them last shared."""
        self._column = column
        self._rows = rows
        self._shared_cell = shared_cell
        self._cells = {number: cell_of(row, column.name) for number, row in rows.items()}

    def sides(self) -> list[MergeSide]:
        """Returns what the versions say. More than one side is a dispute, and the first is shown."""
        left = [each for each in remaining(list(self._cells), self._gives_way) if self._cells[each] != "unlabelled"]
        if not left:
            return [MergeSide([], "unlabelled")]
        return [MergeSide(group, self._joined(group, left)) for group in sorted(self._agreeing(left), key=min)]

    def _gives_way(self, one: int, other: int) -> bool:
        was = self._shared_cell(one, other)
        own, theirs = self._cells[one], self._cells[other]
        if theirs == "unlabelled":  # the project has removed the column, and added it again
            return isinstance(was, Label) and own == was
        if was == "unlabelled" and own is None:
            return theirs is not None and not self._rows[one].checked
        return _is_unchanged(was, own) and not _is_unchanged(was, theirs)

    def _agree(self, one: int, other: int) -> bool:
        own, theirs = self._cells[one], self._cells[other]
        if isinstance(own, Label) and isinstance(theirs, Label) and content(own) != content(theirs):
            return labels_agree(self._column, own, theirs)
        return _is_unchanged(own, theirs)

    def _agreeing(self, versions: list[int]) -> list[list[int]]:
        """Groups the versions so that all in a group agree."""
        groups: list[list[int]] = []
        # One without a place agrees with any place, so it must not be the one that others are compared with.
        for number in sorted(versions, key=lambda each: not _has_place(self._cells[each])):
            fitting = (group for group in groups if all(self._agree(member, number) for member in group))
            if group := next(fitting, None):
                group.append(number)
            else:
                groups.append([number])
        return groups

    def _joined(self, group: list[int], left: list[int]) -> Cell:
        """Returns the group's cell, with their checks and those of the versions that gave way but agree."""
        cell = self._cells[group[0]]
        if not isinstance(cell, Label):
            return cell
        checks = []
        for number in self._cells:
            if number in group or (number not in left and self._agree(group[0], number)):
                checks += self._upheld_checks(number)
        if not cell.places:
            checks = [check.but(place=False) for check in checks]
        return cell.but(checks=joined_checks(checks))

    def _upheld_checks(self, one: int) -> list[Check]:
        others = [
            (_checks(self._shared_cell(one, other)), _checks(cell))
            for other, cell in self._cells.items()
            if other != one and cell != "unlabelled"
        ]
        return upheld(_checks(self._cells[one]), others)


def upheld(checks: Sequence[Check], others: Iterable[tuple[Sequence[Check], Sequence[Check]]]) -> list[Check]:
    """Returns the checks that no other side took back. `others` has the checks that each began with, and has now."""
    withdrawn = {check for before, after in others for check in before if check not in after}
    return [check for check in checks if check not in withdrawn]


def _checks(cell: Cell) -> tuple[Check, ...]:
    return cell.checks if isinstance(cell, Label) else ()


def cell_of(row: Row, column: str) -> Cell:
    return "unlabelled" if column in row.unlabelled else row.cells.get(column)


def _is_unchanged(was: Cell, cell: Cell) -> bool:
    """Whether a cell says what it said.

    A check changes nothing, and nor does a column's new kind, by which a value may read two ways.
    """
    if isinstance(was, Label) and isinstance(cell, Label):
        return content(cell) == content(was) or (cell.two_ways and content(cell) == content(was.but(two_ways=True)))
    return cell == was


def is_row_unchanged(was: Row, row: Row) -> bool:
    columns = (row.cells.keys() | was.cells.keys()) - set(row.unlabelled)
    has_same_cells = all(_is_unchanged(was.cells.get(column), row.cells.get(column)) for column in columns)
    return has_same_cells and row.starts == was.starts


def _has_place(cell: Cell) -> bool:
    return isinstance(cell, Label) and bool(cell.places)
