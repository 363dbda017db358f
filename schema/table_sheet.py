"""One table's labelled rows together with the proposed ones, and what edits make of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha1
from itertools import count

from schema.fields import TableDef
from schema.labels import Check, Label, Place, Row, TableLabel
from schema.model import now


@dataclass(frozen=True)
class TableSheet:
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
        """Their ids follow from where they lie, so a row proposed again is the same row."""
        if self.label and self.label.checks:
            return {}
        taken = [place for row in self.stored.values() for place in row.places]
        rows = (row.but(id=_id_of(row, number)) for number, row in enumerate(self.proposal or ()) if row.cells)
        return {
            row.id: row
            for row in rows
            if row.id not in self.dismissed and row.id not in self.stored and not _lies_on(row, taken)
        }

    @cached_property
    def blank(self) -> Row:
        """The empty last row, in which a new one begins."""
        return Row(id=next(id for number in count() if (id := f"{self.salt}{number:04}") not in self.stored))

    @cached_property
    def rows(self) -> list[Row]:
        rows = list(self.stored.values())
        for row in self.proposed.values():
            rows.insert(self._place_for(row, rows), row)
        return [*rows, self.blank]

    def keeping(self, row: Row) -> tuple[Row, ...]:
        """The proposal with this row in place of whatever it has there."""
        return (
            row,
            *(other for other in self.proposal or () if other.cells != row.cells and not _lies_on(other, row.places)),
        )

    def row(self, row_id: str) -> Row:
        return self.stored.get(row_id) or self.proposed.get(row_id) or self.blank

    def _place_for(self, row: Row, rows: Sequence[Row]) -> int:
        own = self._position(row)
        below = (at for at, other in enumerate(rows) if own and (position := self._position(other)) and position > own)
        return next(below, len(rows))

    def _position(self, row: Row) -> tuple[int, float] | None:
        turns = dict(enumerate(self.turns, 1))
        return min(((place.page, place.box.turned(turns.get(place.page, 0)).top) for place in row.places), default=None)

    @property
    def suggests_no_rows(self) -> bool:
        return self.label is None and self.proposal is not None and not self.proposal

    @property
    def is_open(self) -> bool:
        """Whether nobody has said yet that these are all the rows. Without rows or a proposal, nobody has to."""
        return not self.label.checks if self.label else bool(self.proposed) or self.suggests_no_rows

    def row_is_open(self, row_id: str) -> bool:
        return row_id in self.proposed or not all(cell.settled for cell in self.row(row_id).cells.values())

    def with_cell(self, row_id: str, column: str, label: Label | None) -> TableLabel | None:
        row = self.row(row_id)
        cells = {**row.cells, column: label}
        return self.with_row(row.but(cells={name: cell for name, cell in cells.items() if cell}))

    def with_row(self, row: Row) -> TableLabel | None:
        """A row without cells goes. When the last one does, the table is unlabelled again, not empty."""
        label, rows = self.label or TableLabel(origin="picked"), list(self.stored.values())
        if row.id in self.stored and row.cells:
            return label.but(rows=tuple(row if other.id == row.id else other for other in rows))
        if row.cells:
            rows.insert(self._place_for(row, rows), row)
        elif row.id in self.stored:
            rows.remove(self.stored[row.id])
        else:
            return self.label
        return label.but(rows=tuple(rows), checks=()) if rows else None

    def closed_by(self, who: str) -> TableLabel:
        """With this person's word that the labelled rows, if any, are all."""
        label = self.label or (
            TableLabel(origin="accepted", source="learned") if self.suggests_no_rows else TableLabel()
        )
        if any(check.by == who for check in label.checks):
            return label
        return label.but(checks=(*label.checks, Check(by=who, at=now())))

    def all_checked_by(self, who: str) -> TableLabel:
        """While rows are still proposed, the table stays open: they may be real."""
        label = self.closed_by(who) if self.is_open and not self.proposed else self.label
        assert label
        return label.but(rows=tuple(row.checked_by(who) if self.row_is_open(row.id) else row for row in label.rows))


def _id_of(row: Row, number: int) -> str:
    return sha1(repr(min(((p.page, p.box) for p in row.places), default=number)).encode()).hexdigest()[:12]


def _lies_on(row: Row, places: Sequence[Place]) -> bool:
    return any(a.page == b.page and a.box.overlap(b.box) > a.box.area / 2 for a in row.places for b in places)
