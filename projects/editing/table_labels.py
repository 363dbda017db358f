"""One table's labelled rows together with the proposed ones, and what edits make of them."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha1
from itertools import accumulate, compress, count
from typing import NamedTuple

from projects.editing import levels, outline_rows, whole_proposals
from projects.editing.suggestions import WeighedTable
from schema.fields import FieldDef, TableDef
from schema.geometry import Box
from schema.labels import Check, Label, Place, Row, TableLabel, pages_of
from schema.model import now
from schema.nesting.headings import columns_by_level
from schema.nesting.numbering import NumberedItem, NumberedRows, holds_values, lists_from
from schema.nesting.tidying import still_starting, tidied
from schema.per_row import per_row

_NOWHERE = (0, 0.0)


class NewItem(NamedTuple):
    """Where the person has asked for the blank row, and the list in which it starts an item."""

    table: str
    row: str
    """The blank row's id. Once that row is stored, the next blank one is last again."""
    after: str
    list_name: str


@dataclass(frozen=True)
class TableLabels:
    definition: TableDef
    label: TableLabel | None
    proposal: Sequence[Row] | None
    dismissed: frozenset[str]
    turns: tuple[int, ...]
    salt: str
    new_item: NewItem | None = None
    weighed: WeighedTable | None = None

    @property
    def is_plain(self) -> bool:
        """Whether it is a list of bare values, which the window shows as a field with several values."""
        return holds_values(self.definition, "")

    @cached_property
    def columns(self) -> list[FieldDef]:
        return columns_by_level(self.definition)

    @cached_property
    def stored(self) -> dict[str, Row]:
        return {row.id: row for row in self.label.rows} if self.label else {}

    @cached_property
    def proposed(self) -> dict[str, Row]:
        """The proposed rows by id. An id follows from where the row lies, so a row proposed again is the same."""
        if self.label and self.label.checks:
            return {}
        if not self.proposal or self.definition.name in self.dismissed:
            return {}
        if self.weighed:
            return whole_proposals.without(self.proposal, {*self.dismissed, *self._stored_as})
        rows = _with_ids(self._offered[1])
        new = [row for row in rows if row.id not in self.dismissed and row.id not in self.stored]
        taken = self._lying_on_stored(new)
        return {row.id: row for row in new if row.id not in taken}

    @cached_property
    def _stored_as(self) -> dict[str, str]:
        return whole_proposals.stored_as(self.proposal or (), self.stored)

    @cached_property
    def _offered(self) -> tuple[str, Sequence[Row]]:
        """The list in which proposed rows start their items, and those rows."""
        proposal = self.proposal or ()
        return levels.at_one_level(self.definition, proposal) if self.definition.lists else ("", proposal)

    def _lying_on_stored(self, rows: Sequence[Row]) -> set[str]:
        """Returns the ids of those that lie on a stored row. Only pages that have both are looked at."""
        stored = list(self.stored.values())
        shared = set().union(*pages_of(rows)) & set().union(*pages_of(stored))
        by_band: dict[tuple[int, int], list[Place]] = {}
        for row in _on_pages(stored, shared):
            for place in row.places:
                for band in self._bands(place):
                    by_band.setdefault(band, []).append(place)

        def is_taken(place: Place) -> bool:
            near = (other for band in self._bands(place) for other in by_band.get(band, ()))
            return any(whole_proposals.covers(other, place) for other in near)

        return {row.id for row in _on_pages(rows, shared) if any(map(is_taken, row.places))}

    def _bands(self, place: Place) -> list[tuple[int, int]]:
        return whole_proposals.bands_of(place.page, self.upright(place))

    def upright(self, place: Place) -> Box:
        turn = self.turns[place.page - 1] if place.page <= len(self.turns) else 0
        return place.box.turned(turn) if turn else place.box

    @cached_property
    def _blank_id(self) -> str:
        ids = (f"{self.salt}{number:04}" for number in count())
        return next(row_id for row_id in ids if row_id not in self.stored)

    @property
    def _asked(self) -> NewItem | None:
        asked = self.new_item
        return asked if asked and (asked.table, asked.row) == (self.definition.name, self._blank_id) else None

    @cached_property
    def blank(self) -> Row:
        """The empty row in which a new one begins. It is last, unless the person has asked for it elsewhere."""
        if not self.definition.lists:
            return Row(id=self._blank_id)
        name = self._asked.list_name if self._asked else levels.list_to_go_on_in(self.stored_outline)
        return Row(id=self._blank_id, starts=(name,))

    @cached_property
    def rows(self) -> list[Row]:
        """The stored rows with the proposed ones and the blank one among them."""
        rows = list(self.stored.values())
        if self.weighed and self.proposed:
            rows = whole_proposals.among(self.definition, rows, self.proposal or (), self.proposed, self._stored_as)
        else:
            self._insert_by_position(rows)
        rows.insert(self._place_for_blank(rows), self.blank)
        return rows

    def _insert_by_position(self, rows: list[Row]) -> None:
        reached = self._reached(rows) if self.proposed else []
        for row, own in zip(self.proposed.values(), self._positions(self.proposed.values()), strict=True):
            at = bisect_right(reached, own) if own else len(rows)
            if self.definition.lists:
                at = outline_rows.place_after(self.definition, rows, at, self._offered[0])
            rows.insert(at, row)
            reached.insert(at, max(own, reached[at - 1] if at else own) if own else max(reached, default=_NOWHERE))

    def _place_for_blank(self, rows: list[Row]) -> int:
        if not (asked := self._asked):
            return len(rows)
        below = next((at for at, row in enumerate(rows, 1) if row.id == asked.after), len(rows))
        return outline_rows.place_after(self.definition, rows, below, asked.list_name)

    @cached_property
    def indices(self) -> dict[str, int]:
        """Where each row is in `rows`, by its id."""
        return {row.id: at for at, row in enumerate(self.rows)}

    @cached_property
    def outline(self) -> NumberedRows:
        return NumberedRows(self.definition, self.rows)

    @cached_property
    def stored_outline(self) -> NumberedRows:
        return NumberedRows(self.definition, list(self.stored.values()))

    def number(self, row_id: str) -> str:
        """Returns what a row is called: 3, or in an outline 2.3."""
        at = self.indices[self.row(row_id).id]
        return self.outline.number(at) if self.definition.lists else str(at + 1)

    def stored_item(self, row_id: str, column: str) -> NumberedItem | None:
        """Returns the item that a stored row's cell belongs to or, if the row has none there, the row's own."""
        if row_id not in self.stored:
            return None
        at, field = list(self.stored).index(row_id), self.definition.column(column)
        own = (item for item in self.stored_outline.started[at] if field and item.list_name == field.within)
        return next(own, None) or self.stored_outline.main_item(at)

    def own_columns(self, row_id: str) -> list[FieldDef]:
        """Returns the columns at the row's own level. A blank row also has those of the lists inside its item."""
        table, row = self.definition, self.row(row_id)
        if not table.lists:
            return self.columns
        started = [item.list_name for item in self.outline.started[self.indices[row.id]]]
        names = levels.beside(table, started) if row.cells else lists_from(table, row.starts[0])
        return [column for column in self.columns if column.within in names or column.name in row.cells]

    def is_own(self, row_id: str, column: str) -> bool:
        return not self.definition.lists or any(each.name == column for each in self.own_columns(row_id))

    def checked_together(self, row_id: str) -> list[Row]:
        """Returns the rows that one Enter checks: an item's own, and those with more of its bare values."""
        row = self.row(row_id)
        item = self.outline.main_item(self.indices[row.id]) if self.definition.lists else None
        if item is None:
            return [row]
        owner = item.parent if item.parent and holds_values(self.definition, item.list_name) else item
        values = [child for child in owner.children if holds_values(self.definition, child.list_name)]
        return [self.rows[at] for at in sorted({each.row for each in (owner, *values)})]

    def keeping(self, row: Row) -> tuple[Row, ...]:
        """Returns the proposal with this row in place of whatever it has there."""
        if self.weighed:
            return whole_proposals.keeping(self.proposal or (), row)
        places = row.places
        others = [other for other in self.proposal or () if other.cells != row.cells and not _lies_on(other, places)]
        return (row, *others)

    def row(self, row_id: str) -> Row:
        return self.stored.get(row_id) or self.proposed.get(row_id) or self.blank

    def _place_for(self, row: Row, rows: Sequence[Row]) -> int:
        """Returns where a new row goes: where it was shown if the order matters, or else where it is printed."""
        if (
            self.definition.keeps_order
            or (self.weighed and row.id in self.proposed)
            or (self._asked and row.id == self._blank_id)
        ):
            present = {each.id for each in rows}
            return sum(each.id in present for each in self.rows[: self.indices[row.id]])
        own = self._position(row)
        return bisect_right(self._reached(rows), own) if own else len(rows)

    def _reached(self, rows: Sequence[Row]) -> list[tuple[int, float]]:
        """Returns how far down the document the rows have got, after each.

        A new row goes before the first that is below it.
        """
        return list(accumulate((each or _NOWHERE for each in self._positions(rows)), max))

    def _positions(self, rows: Iterable[Row]) -> list[tuple[int, float] | None]:
        return per_row(rows, lambda row: self._position(row), self.turns)

    def _position(self, row: Row) -> tuple[int, float] | None:
        return min(((place.page, self.upright(place).top) for place in row.places), default=None)

    @property
    def is_left_out(self) -> bool:
        """Whether it is optional and nobody has begun it."""
        return self.label is None and not self.definition.needs_label

    @property
    def suggests_no_rows(self) -> bool:
        """Whether nothing was proposed for an optional table. Of any other, that says too little."""
        return self.is_left_out and self.proposal is not None and not self.proposal

    @property
    def is_open(self) -> bool:
        """Whether nobody has said yet that these are all the rows. An optional table may be left out."""
        if self.label:
            return not self.label.checks
        return self.definition.needs_label or bool(self.proposed) or self.suggests_no_rows

    def row_is_open(self, row_id: str) -> bool:
        return row_id in self.open_rows

    def cell_is_open(self, row_id: str, column: str) -> bool:
        """Whether a cell needs a person: the row's own do until it is checked, and then those of a newer column."""
        return (self._needs_check(row_id) and self.is_own(row_id, column)) or column in self.row(row_id).unlabelled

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
        return _on_pages(self.rows, {page})

    def with_cell(self, row_id: str, column: str, label: Label | None) -> TableLabel | None:
        """Returns the table with one cell changed. With no label, the cell is empty."""
        old = self.row(row_id)
        cells = {name: cell for name, cell in {**old.cells, column: label}.items() if cell}
        row = old.but(cells=cells).with_unlabelled(set(old.unlabelled) - {column})
        return self.with_row(still_starting(self.definition, old, row))

    def with_row_checked(self, row_id: str, who: str) -> TableLabel | None:
        """Adds this person's word that the row's cells are right, and that its other columns are empty."""
        rows = [row.checked_by(who).with_unlabelled(()) for row in self.checked_together(row_id) if row.cells]
        return self.with_row(*rows)

    def with_row(self, *changed: Row) -> TableLabel | None:
        """Returns the table with rows changed or added. A row without cells goes."""
        by_id = {row.id: row for row in changed}
        rows = [by_id.get(row_id, row) for row_id, row in self.stored.items()]
        for row in changed:
            if row.id not in self.stored:
                rows.insert(self._place_for(row, rows), row)
        if self.definition.lists:
            return self.with_rows(tidied(self.definition, rows))
        return self.with_rows([row for row in rows if row.cells or row.id not in by_id])

    def with_rows(self, rows: Sequence[Row]) -> TableLabel | None:
        """Returns the table with these rows. When the last one goes, the table is unlabelled again, not empty."""
        if not rows:
            return None if self.stored else self.label
        label = self.label or TableLabel(origin="picked")
        is_same = [row.id for row in rows] == list(self.stored)
        if is_same and self.definition.lists and label.checks:
            is_same = NumberedRows(self.definition, rows).parents() == self.stored_outline.parents()
        return label.but(rows=tuple(rows), checks=label.checks if is_same else ())

    def closed_by(self, who: str) -> TableLabel:
        """Adds this person's word that the labelled rows, if any, are all."""
        label = self.label or TableLabel()
        if self.suggests_no_rows:
            source, *backers = (self.weighed and self.weighed.none_by) or ("learned",)
            label = TableLabel(origin="accepted", source=source, backers=tuple(backers))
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


def _on_pages(rows: Sequence[Row], pages: set[int]) -> list[Row]:
    return [row for row, own in zip(rows, pages_of(rows), strict=True) if not pages.isdisjoint(own)]


def _with_ids(rows: Sequence[Row]) -> list[Row]:
    """Returns the rows that have cells, each with the id that its first place gives it, or else its number."""

    def by_place(row: Row) -> Row | None:
        first = min(((place.page, place.box) for place in row.places), default=None)
        return row.but(id=_id_of(first)) if first else None

    pairs = enumerate(zip(rows, per_row(rows, by_place), strict=True))
    return [placed or row.but(id=_id_of(number)) for number, (row, placed) in pairs if row.cells]


def _id_of(where: object) -> str:
    return sha1(repr(where).encode()).hexdigest()[:12]


def _lies_on(row: Row, places: Sequence[Place]) -> bool:
    return any(whole_proposals.covers(other, own) for own in row.places for other in places)
