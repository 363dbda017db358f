"""One table's labelled rows together with the proposed ones, and what edits make of them."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha1
from itertools import accumulate, compress, count

from schema.fields import TableDef
from schema.geometry import Box
from schema.labels import Check, Label, Place, Row, TableLabel, pages_of
from schema.model import now
from schema.per_row import per_row

_BANDS = 100
_NOWHERE = (0, 0.0)


@dataclass(frozen=True)
class TableLabels:
    definition: TableDef
    label: TableLabel | None
    proposal: Sequence[Row] | None
    dismissed: frozenset[str]
    turns: tuple[int, ...]
    salt: str

    @cached_property
    def stored(self) -> dict[str, Row]:
        return {row.id: row for row in self.label.rows} if self.label else {}

    @cached_property
    def proposed(self) -> dict[str, Row]:
        """The proposed rows by id. An id follows from where the row lies, so a row proposed again is the same."""
        if self.label and self.label.checks:
            return {}
        if not self.proposal:
            return {}
        rows = (row.but(id=_id_of(row, number)) for number, row in enumerate(self.proposal) if row.cells)
        return {row.id: row for row in rows if self._is_new(row)}

    def _is_new(self, row: Row) -> bool:
        """Whether a proposed row is neither dismissed, nor stored, nor lying on a stored one."""
        return row.id not in self.dismissed and row.id not in self.stored and not any(map(self._is_taken, row.places))

    def _is_taken(self, place: Place) -> bool:
        return any(_covers(other, place) for band in self._bands(place) for other in self._taken.get(band, ()))

    @cached_property
    def _taken(self) -> dict[tuple[int, int], list[Place]]:
        """The stored rows' places, by band."""
        taken: dict[tuple[int, int], list[Place]] = {}
        for row in self.stored.values():
            for place in row.places:
                for band in self._bands(place):
                    taken.setdefault(band, []).append(place)
        return taken

    def _bands(self, place: Place) -> list[tuple[int, int]]:
        """Returns the strips across the upright page that a place touches, so that only neighbours are compared."""
        box = self._upright(place)
        return [(place.page, band) for band in range(int(box.top * _BANDS), int(box.bottom * _BANDS) + 1)]

    def _upright(self, place: Place) -> Box:
        turn = self.turns[place.page - 1] if place.page <= len(self.turns) else 0
        return place.box.turned(turn) if turn else place.box

    @cached_property
    def blank(self) -> Row:
        """The empty last row, in which a new one begins."""
        ids = (f"{self.salt}{number:04}" for number in count())
        return Row(id=next(row_id for row_id in ids if row_id not in self.stored))

    @cached_property
    def rows(self) -> list[Row]:
        """The stored rows with the proposed ones among them, and then the blank one."""
        rows = list(self.stored.values())
        reached = self._reached(rows) if self.proposed else []
        for row in self.proposed.values():
            own = self._position(row)
            at = bisect_right(reached, own) if own else len(rows)
            rows.insert(at, row)
            reached.insert(at, own or max(reached, default=_NOWHERE))
        return [*rows, self.blank]

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Each row's number, from 1, by its id."""
        return {row.id: number for number, row in enumerate(self.rows, 1)}

    def keeping(self, row: Row) -> tuple[Row, ...]:
        """Returns the proposal with this row in place of whatever it has there."""
        places = row.places
        others = [other for other in self.proposal or () if other.cells != row.cells and not _lies_on(other, places)]
        return (row, *others)

    def row(self, row_id: str) -> Row:
        return self.stored.get(row_id) or self.proposed.get(row_id) or self.blank

    def _place_for(self, row: Row, rows: Sequence[Row]) -> int:
        own = self._position(row)
        return bisect_right(self._reached(rows), own) if own else len(rows)

    def _reached(self, rows: Sequence[Row]) -> list[tuple[int, float]]:
        """Returns how far down the document the rows have got, after each.

        A new row goes before the first that is below it.
        """
        return list(accumulate(per_row(rows, lambda row: self._position(row) or _NOWHERE, self.turns), max))

    def _position(self, row: Row) -> tuple[int, float] | None:
        return min(((place.page, self._upright(place).top) for place in row.places), default=None)

    @property
    def suggests_no_rows(self) -> bool:
        return self.label is None and self.proposal is not None and not self.proposal

    @property
    def is_open(self) -> bool:
        """Whether nobody has said yet that these are all the rows. Without rows or a proposal, nobody has to."""
        if self.label:
            return not self.label.checks
        return bool(self.proposed) or self.suggests_no_rows

    def row_is_open(self, row_id: str) -> bool:
        return row_id in self.open_rows

    def cell_is_open(self, row_id: str, column: str) -> bool:
        """Whether a cell needs a person: all do until the row is checked, and then only those of a newer column."""
        return self._needs_check(row_id) or column in self.row(row_id).unlabelled

    def _needs_check(self, row_id: str) -> bool:
        return row_id in self.proposed or row_id in self._unsettled

    @cached_property
    def _unsettled(self) -> set[str]:
        is_open = per_row(self.stored.values(), lambda row: not all(cell.settled for cell in row.cells.values()))
        return set(compress(self.stored, is_open))

    @cached_property
    def open_rows(self) -> set[str]:
        """The ids of the rows that have an open cell."""
        partial = compress(self.stored, per_row(self.stored.values(), lambda row: bool(row.unlabelled)))
        return {*self.proposed, *self._unsettled, *partial}

    def on_page(self, page: int) -> list[Row]:
        return [row for row, pages in zip(self.rows, pages_of(self.rows), strict=True) if page in pages]

    def with_cell(self, row_id: str, column: str, label: Label | None) -> TableLabel | None:
        """Returns the table with one cell changed. With no label, the cell is empty."""
        row = self.row(row_id)
        row = row.with_unlabelled(set(row.unlabelled) - {column})
        cells = {**row.cells, column: label}
        return self.with_row(row.but(cells={name: cell for name, cell in cells.items() if cell}))

    def with_row_checked(self, row_id: str, who: str) -> TableLabel | None:
        """Adds this person's word that the row's cells are right, and that its other columns are empty."""
        return self.with_row(self.row(row_id).checked_by(who).with_unlabelled(()))

    def with_row(self, row: Row) -> TableLabel | None:
        """Returns the table with a row changed or added. A row without cells goes."""
        if not row.cells:
            return self._without_row(row.id)
        label = self.label or TableLabel(origin="picked")
        if row.id in self.stored:
            return label.but(rows=tuple({**self.stored, row.id: row}.values()))
        rows = list(self.stored.values())
        rows.insert(self._place_for(row, rows), row)
        return label.but(rows=tuple(rows), checks=())

    def _without_row(self, row_id: str) -> TableLabel | None:
        """Returns the table without a row. When the last one goes, the table is unlabelled again, not empty."""
        if self.label is None or row_id not in self.stored:
            return self.label
        rows = tuple(row for row in self.stored.values() if row.id != row_id)
        return self.label.but(rows=rows, checks=()) if rows else None

    def closed_by(self, who: str) -> TableLabel:
        """Adds this person's word that the labelled rows, if any, are all."""
        label = self.label or TableLabel()
        if self.suggests_no_rows:
            label = TableLabel(origin="accepted", source="learned")
        if any(check.by == who for check in label.checks):
            return label
        return label.but(checks=(*label.checks, Check(by=who, at=now())))

    def all_checked_by(self, who: str, seen: Callable[[Label], bool]) -> TableLabel:
        """Checks the rows that were seen, and closes the table unless some are still proposed or unseen.

        Unlabelled cells stay unlabelled.
        """
        ready = {row.id: all(map(seen, row.cells.values())) for row in self.stored.values() if self.row_is_open(row.id)}
        label = self.closed_by(who) if self.is_open and not self.proposed and all(ready.values()) else self.label
        assert label
        return label.but(rows=tuple(row.checked_by(who) if ready.get(row.id) else row for row in label.rows))


def _id_of(row: Row, number: int) -> str:
    first = min(((place.page, place.box) for place in row.places), default=number)
    return sha1(repr(first).encode()).hexdigest()[:12]


def _lies_on(row: Row, places: Sequence[Place]) -> bool:
    return any(_covers(other, own) for own in row.places for other in places)


def _covers(place: Place, other: Place) -> bool:
    return place.page == other.page and other.box.overlap(place.box) > other.box.area / 2
