"""Ground truth: labels, their places and their checks."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from schema.fields import FieldDef, Kind, Reason, Schema, applies
from schema.geometry import Box, Grid
from schema.model import Model, now
from schema.per_row import Remembering, per_row
from schema.text import unmistakable

_OF_VALUE, _CHECKED = attrgetter("value"), attrgetter("checked")

State = Literal["found", "inferred", "absent"]
Origin = Literal["typed", "picked", "accepted", "imported", "generated"]


class Place(Model):
    page: int = Field(ge=1)
    exact: bool = False
    """The box keeps every digit that it was given with, since a set's metric may turn on the last one."""
    box: Box
    printing: int = Field(default=0, ge=0)
    """Boxes that one value wraps over share this number; a value printed again has the next."""
    text: str | None = None
    """What is printed here, where a set repeats a field with another text."""

    @field_validator("box")
    @classmethod
    def _inside_page(cls, box: Box, info: ValidationInfo) -> Box:
        left, top, right, bottom = box
        if not (left <= right and top <= bottom):
            raise ValueError("a box is [left, top, right, bottom]")
        if box.is_clamped():  # as all stored ones are: labels and answers are parsed in 60% of the time
            return box
        return box if info.data.get("exact") and min(box) >= 0 and max(box) <= 1 else box.clamped()


def printings(places: Iterable[Place]) -> list[list[Place]]:
    """Groups a value's places by the printing that they belong to, in the order in which they come."""
    grouped: dict[int, list[Place]] = {}
    for place in places:
        grouped.setdefault(place.printing, []).append(place)
    return list(grouped.values())


def first_printing(places: Sequence[Place], *, one_page: bool = False) -> list[Place]:
    """Returns the places of the first printing, and with `one_page` only those on the page where it starts."""
    own = [place for place in places if place.printing == places[0].printing]
    if one_page:
        return [place for place in own if place.page == own[0].page]
    return own


class Check(Model):
    """A named person's word that a label's value, its place, or both are right."""

    by: str = Field(min_length=1)
    at: str
    value: bool = True
    place: bool = False


def person(name: str) -> str:
    """Returns a key that is equal for names which differ only in letter case or spaces."""
    return " ".join(name.split()).casefold()


def checkers(checks: Iterable[Check]) -> set[str]:
    """Returns the people who have checked a value."""
    return {person(check.by) for check in checks if check.value}


class ExtraField(Model):
    """Defines a field that a person added to one document, outside the schema."""

    number: int = Field(ge=1)
    """Among the document's extra fields, which are numbered on from the schema's fields."""
    kind: Kind = "text"
    cell: Place | None = None
    """The table cell or form field that the value sits in."""


class Label(Model):
    """One field's truth in one document, or one cell's in a table."""

    state: State = "found"
    value: str | None = None
    two_ways: bool = False
    """The value is still as printed, such as 1.459, since nobody has chosen which of its readings is meant."""
    was_amount: bool = False
    """The value, such as 1.459, was stored as an amount before its field took another kind. Its point is decimal."""
    printed: str | None = None
    also: tuple[str, ...] = ()
    """Other values that a reader may give instead, each stored as `value` is."""
    given: str | None = None
    """The JSON that it came as, where its value is written otherwise. It goes out so while that means its value."""
    reason: Reason | None = None
    places: tuple[Place, ...] = ()
    origin: Origin = "typed"
    source: str | None = None
    """The reader that it was accepted from, or the set that it was imported from."""
    backers: tuple[str, ...] = ()
    """The other readers that gave the value which was accepted."""
    checks: tuple[Check, ...] = ()
    test: ExtraField | None = None
    """Set if it is the label of an extra field. Projects store it under this name."""

    @model_validator(mode="after")
    def _fits_its_state(self) -> Self:
        if self.state == "absent":
            if self.value is not None or self.reason is None:
                raise ValueError("an absent label has a reason and no value")
        elif not (self.value and self.value.strip()) or self.reason is not None:
            raise ValueError(f"a label that is {self.state} has a value and no reason for absence")
        return self

    @classmethod
    def absent(cls, reason: Reason = "not_printed", origin: Origin = "typed", source: str | None = None) -> Self:
        return cls(state="absent", reason=reason, origin=origin, source=source)

    def but(self, **changes: Any) -> Self:
        """Returns a changed copy. With another value, it forgets the JSON that the old one came as."""
        if changes.get("value", self.value) != self.value:
            changes.setdefault("given", None)
        return super().but(**changes)

    @property
    def checked(self) -> bool:
        """Whether anyone has checked its value. A project may need more before it counts: see `counts`."""
        return any(map(_OF_VALUE, self.checks))

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.source, *self.backers) if self.source else ()

    @property
    def looks_settled(self) -> bool:
        """Whether it reads two ways although its value, such as 1.459, is written like a stored amount."""
        return self.two_ways and unmistakable(self.value or "") != self.value

    @property
    def place_checked(self) -> bool:
        return any(check.place for check in self.checks)

    @property
    def settled(self) -> bool:
        """Whether neither its value nor its place still needs a person."""
        return self.checked and (self.place_checked or not self.places)

    def checked_by(self, who: str, *, value: bool = True, place: bool = True) -> Self:
        """Returns it with this person's check added to any earlier one of theirs.

        Only a place that exists can be checked.
        """
        place = place and bool(self.places)
        if own := self._check_by(who):
            value, place = value or own.value, place or own.place
            if (own.value, own.place) == (value, place):
                return self
        others = tuple(check for check in self.checks if check.by != who)
        return self.but(checks=(*others, Check(by=who, at=now(), value=value, place=place)))

    def _check_by(self, who: str) -> Check | None:
        return next((check for check in self.checks if check.by == who), None)

    def moved(self, places: tuple[Place, ...]) -> Self:
        """Returns it at other places. Changing a label clears its checks."""
        return self if places == self.places else self.but(places=places, checks=())


class Row(Remembering):
    """A table's row. A column without a cell is empty in this row, unless it is `unlabelled`."""

    id: str = Field(default_factory=lambda: os.urandom(6).hex())
    cells: dict[str, Label] = {}
    unlabelled: tuple[str, ...] = ()
    """The columns that came after the row, sorted. Nobody has said yet what they hold, or that they are empty."""
    starts: tuple[str, ...] = ()
    """The lists in which it starts an item although it has no cell of theirs. The table's own has an empty name."""
    null_lists: tuple[str, ...] = ()
    """The inner lists of its items that came as null or not at all. While they are empty, they go out that way."""

    @property
    def places(self) -> tuple[Place, ...]:
        return tuple(place for cell in self.cells.values() for place in cell.places)

    @property
    def checked(self) -> bool:
        return bool(self.cells) and all(map(_CHECKED, self.cells.values()))

    def checked_by(self, who: str, *, place: bool = True) -> Self:
        return self.but(cells={name: cell.checked_by(who, place=place) for name, cell in self.cells.items()})

    def with_columns_named(self, names: Mapping[str, str]) -> Self:
        """Returns it with just the columns in `names`, each under its new name."""
        if not self.unlabelled and all(names.get(name) == name for name in self.cells):
            return self
        cells = {names[name]: cell for name, cell in self.cells.items() if name in names}
        return self.but(cells=cells).with_unlabelled(names[name] for name in self.unlabelled if name in names)

    def with_lists_named(self, names: Mapping[str, str]) -> Self:
        """Returns it with its table's inner lists under their new names. Any other keeps its own."""
        starts = tuple(names.get(name, name) for name in self.starts)
        null_lists = tuple(names.get(name, name) for name in self.null_lists)
        return self.but(starts=starts, null_lists=null_lists) if starts or null_lists else self

    def with_unlabelled(self, columns: Iterable[str]) -> Self:
        """Returns it with just these columns unlabelled, where it has no cell in them."""
        return self.but(unlabelled=tuple(sorted(set(columns) - self.cells.keys())))


class TableLabel(Model):
    """One table's truth in one document. With no rows, it says that the document has none."""

    rows: tuple[Row, ...] = ()
    grids: tuple[Grid, ...] = ()
    """What the rows were read from, if a person drew the table."""
    origin: Origin = "typed"
    source: str | None = None
    backers: tuple[str, ...] = ()
    """Like `source`, as in a `Label`."""
    checks: tuple[Check, ...] = ()
    """People's word that these are all the rows."""
    null: bool = False
    """It came as null or not at all, rather than as an empty list. While it has no rows, it goes out that way."""

    @property
    def checked(self) -> bool:
        """Whether all that it holds is checked. Its `unlabelled` columns are left out of that."""
        return bool(self.checks) and all(per_row(self.rows, lambda row: row.checked))

    @property
    def unlabelled(self) -> set[str]:
        """The columns that are unlabelled in some row."""
        return {column for row in self.rows for column in row.unlabelled}

    def with_new_columns(self, columns: Collection[str]) -> Self:
        """Returns it with these columns unlabelled in every row that has no cell in them."""
        return self.but(rows=tuple(row.with_unlabelled((*row.unlabelled, *columns)) for row in self.rows))

    def with_columns_named(self, names: Mapping[str, str]) -> Self:
        """Returns it with just the columns in `names`, each under its new name. A row goes with its last cell."""
        kept = (row for row in self.rows if not row.cells or not names.keys().isdisjoint(row.cells))
        rows = (row.with_columns_named(names) for row in kept)
        grids = (grid.but(columns=tuple(names.get(name or "") for name in grid.columns)) for grid in self.grids)
        return self.but(rows=tuple(rows), grids=tuple(grids))

    def renamed_columns(self, later: "TableLabel") -> dict[str, str]:
        """Returns the new names of the columns whose cells `later` has under another name."""
        later_cells = {row.id: row.cells for row in later.rows}
        names: dict[str, str] = {}
        for row in self.rows:
            names |= _renamed_cells(row.cells, later_cells.get(row.id, {}))
        return names

    def checked_by(self, who: str, *, place: bool = True) -> Self:
        checks = self.checks
        if not any(check.by == who for check in checks):
            checks = (*checks, Check(by=who, at=now()))
        return self.but(rows=tuple(row.checked_by(who, place=place) for row in self.rows), checks=checks)


def _renamed_cells(old: Mapping[str, Label], new: Mapping[str, Label]) -> dict[str, str]:
    gone = {name: cell for name, cell in old.items() if new.get(name) != cell}
    came = {name: cell for name, cell in new.items() if old.get(name) != cell}
    names = {}
    for name, cell in gone.items():
        if found := next((key for key, each in came.items() if each == cell), None):
            names[name] = found
            del came[found]
    return names


Entry = Label | TableLabel
Changes = Mapping[str, Entry | None]
"""New labels by the name of their field or table; None removes one."""


def pages_of(rows: Iterable[Row]) -> list[frozenset[int]]:
    """Returns the pages on which each row has places."""
    return per_row(rows, lambda row: frozenset(place.page for place in row.places))


def counts(entry: Entry, checks_needed: int) -> bool:
    """Returns whether a label counts as truth: the one rule for progress, scores, runs and exports."""
    if checks_needed == 1:
        return entry.checked

    def has_enough(part: Entry) -> bool:
        return len(checkers(part.checks)) >= checks_needed

    if not (entry.checked and has_enough(entry)):
        return False
    rows = entry.rows if isinstance(entry, TableLabel) else ()
    return all(per_row(rows, lambda row: all(map(has_enough, row.cells.values())), checks_needed))


def last_page(entry: Entry) -> int:
    """Returns the highest page that it has a place or a grid on, or 0."""
    if isinstance(entry, Label):
        return max((place.page for place in entry.places), default=0)
    return max([0, *(grid.page for grid in entry.grids), *(place.page for row in entry.rows for place in row.places)])


def unchecked(entry: Entry) -> Entry:
    if isinstance(entry, Label):
        return entry.but(checks=())
    rows = (row.but(cells={name: unchecked(cell) for name, cell in row.cells.items()}) for row in entry.rows)
    return entry.but(rows=tuple(rows), checks=())


class Slot(NamedTuple):
    """A field; a table as a whole; or, with a row's id and a column, one of its cells."""

    name: str
    row: str = ""
    column: str = ""


class Accepted(NamedTuple):
    """Values of a field or table that were accepted from the same readers' suggestions."""

    document_id: int
    name: str
    sources: tuple[str, ...]
    values: int = 1
    """A table's cells. To say that it has no rows counts as one."""


class Truth(Model):
    """Everything labelled in one document. A name that isn't here is unlabelled, which is not absent."""

    fields: dict[str, Label] = {}
    tables: dict[str, TableLabel] = {}

    @property
    def entries(self) -> dict[str, Entry]:
        return {**self.fields, **self.tables}

    def rows(self, table: str) -> tuple[Row, ...]:
        """Returns a table's rows. There are none if the table is unlabelled."""
        return self.tables[table].rows if table in self.tables else ()

    def walk(self) -> Iterator[tuple[Slot, Label]]:
        """Yields every field's label, then every table's cells, row by row."""
        for name, label in self.fields.items():
            yield Slot(name), label
        for name, table in self.tables.items():
            for row in table.rows:
                for column, cell in row.cells.items():
                    yield Slot(name, row.id, column), cell

    def accepted(self, document_id: int) -> Iterator[Accepted]:
        """Yields the checked labels and cells that were accepted from a suggestion."""
        checked = self.only_checked(partial_tables=True)
        for slot, label in checked.walk():
            if label.origin == "accepted":
                yield Accepted(document_id, slot.name, label.sources)
        for name, table in checked.tables.items():
            if table.origin == "accepted" and not table.rows:
                yield Accepted(document_id, name, (table.source or "", *table.backers))

    def changed(self, changes: Changes) -> "Truth":
        entries = {**self.entries, **changes}
        return Truth.model_construct(
            fields={name: entry for name, entry in entries.items() if isinstance(entry, Label)},
            tables={name: entry for name, entry in entries.items() if isinstance(entry, TableLabel)},
        )

    def class_name(self, schema: Schema) -> str | None:
        """Returns the document's class, checked or not."""
        label = self.fields.get(schema.class_field or "")
        return label.value if label and label.value in schema.classes else None

    def own_schema(self, schema: Schema) -> Schema:
        """Returns what applies to the document, by its class."""
        return schema.of_class(self.class_name(schema))

    def has_room_for(self, schema: Schema, name: str) -> bool:
        """Returns whether the document's class has this field or table. Any document may have an extra field."""
        part = schema.class_field and (schema.field(name) or schema.table(name))
        return not part or applies(part, self.class_name(schema))

    def in_its_class(self, schema: Schema) -> "Truth":
        """Returns it without the labels that only other classes have. It is for measuring, never for saving."""
        if not schema.class_field:
            return self
        name = self.class_name(schema)
        others = (self.entries.keys() & schema.names).difference(schema.of_class(name).names)
        return self.changed(dict.fromkeys(others if name else {*others, schema.class_field}))

    def field_defs(self, schema: Schema) -> list[FieldDef]:
        """Returns the schema's fields, then this document's extra fields."""
        extra = sorted(
            (label.test.number, name, label.test.kind)
            for name, label in self.fields.items()
            if label.test and not schema.field(name)
        )
        return [*schema.fields, *(FieldDef(name=name, kind=kind) for _, name, kind in extra)]

    def only_checked(self, checks_needed: int = 1, *, partial_tables: bool = False) -> "Truth":
        """Returns the labels that count as truth.

        Only a caller that tells an unlabelled cell from an empty one may ask for the tables that have some.
        """
        checked = self.changed({name: None for name, entry in self.entries.items() if not counts(entry, checks_needed)})
        return checked if partial_tables else checked.without_partial_tables()

    def without_partial_tables(self) -> "Truth":
        return self.changed({name: None for name, table in self.tables.items() if table.unlabelled})

    def as_counted(self, checks_needed: int) -> "Truth":
        """Returns a copy in which a label that still lacks a check looks unchecked.

        It is for measuring, never for saving.
        """
        if checks_needed == 1:
            return self
        short = (name for name, entry in self.entries.items() if not counts(entry, checks_needed))
        return self.changed({name: unchecked(self.entries[name]) for name in short})
