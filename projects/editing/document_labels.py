"""One document's labels and suggestions, as a person walks through them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from uuid import uuid4

from projects.editing.suggestions import Suggestion, Suggestions
from projects.editing.table_labels import NewItem, TableLabels
from schema.fields import FieldDef, Schema
from schema.labels import Changes, Entry, Label, Slot, TableLabel, Truth, pages_of
from schema.normalise import Value
from schema.per_row import per_row
from schema.values.readings import ReadingChoices


@dataclass(frozen=True)
class DocumentLabels:
    schema: Schema
    """That of the document's class."""
    truth: Truth
    """With the labels of other classes, which have no slot."""
    suggestions: Suggestions = field(default_factory=Suggestions)
    choices: Mapping[str, int] = field(default_factory=dict)
    """Which of a field's suggestions the person has turned to."""
    dismissed: frozenset[str] = frozenset()
    """The ids of proposed rows that the person doesn't want, and the names of tables for which they want none."""
    turns: tuple[int, ...] = ()
    """Each page's, since rows are ordered down the upright page."""
    salt: str = field(default_factory=lambda: uuid4().hex[:8])
    """Begins the ids of the rows that are added here."""
    new_item: NewItem | None = None

    @cached_property
    def fields(self) -> dict[str, FieldDef]:
        return {each.name: each for each in self.truth.field_defs(self.schema)}

    @cached_property
    def tables(self) -> dict[str, TableLabels]:
        stored = self.truth.tables
        proposed, weighed = self.suggestions.tables, self.suggestions.weighed
        shared = (self.dismissed, self.turns, self.salt, self.new_item)
        return {
            table.name: TableLabels(
                table, stored.get(table.name), proposed.get(table.name), *shared, weighed.get(table.name)
            )
            for table in self.schema.tables
        }

    @cached_property
    def lines(self) -> list[Slot]:
        """What has a number: the schema's fields and tables, then the document's extra fields."""
        return [Slot(name) for name in dict.fromkeys([*self.schema.names, *self.fields])]

    @cached_property
    def slots(self) -> list[Slot]:
        """Every field, cell and table, as they are listed. A table follows its rows: it says that they are all."""
        slots = [Slot(name) for name in self.fields]
        for name, table in self.tables.items():
            slots += _cells(table)
            slots.append(Slot(name))
        return slots

    @cached_property
    def labelled_pages(self) -> set[int]:
        pages = {place.page for label in self.truth.fields.values() for place in label.places}
        return pages.union(*(own for table in self.truth.tables.values() for own in pages_of(table.rows)))

    def number(self, slot: Slot) -> int:
        """Returns a slot's number. A schema's field has one in all documents, and an extra field keeps its own."""
        label = self.truth.fields.get(slot.name)
        if label and label.test and not self.schema.field(slot.name):
            return len(self.schema.names) + label.test.number
        return self._numbers[slot.name]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {slot.name: number for number, slot in enumerate(self.lines, 1)}

    def is_table(self, slot: Slot) -> bool:
        return slot.name in self.tables and not slot.row

    def field(self, slot: Slot) -> FieldDef | None:
        table = self.tables.get(slot.name)
        return table.definition.column(slot.column) if table else self.fields.get(slot.name)

    def label(self, slot: Slot) -> Label | None:
        if table := self.tables.get(slot.name):
            return table.stored[slot.row].cells.get(slot.column) if slot.row in table.stored else None
        return self.truth.fields.get(slot.name)

    def suggestion(self, slot: Slot) -> Suggestion | None:
        """Returns what Enter would accept. A label hides it, unless the person asks to see the suggestions."""
        if table := self.tables.get(slot.name):
            cell = table.proposed[slot.row].cells.get(slot.column) if slot.row in table.proposed else None
            if cell and (ranked := self.ranked(slot)) and ranked[0].label == cell:
                return ranked[0]
            return Suggestion.model_construct(label=cell, confidence=None, from_memory=False) if cell else None
        options = self.suggestions.fields.get(slot.name)
        if options and slot.name in self.choices:
            return options[self.choices[slot.name] % len(options)]
        return None if slot.name in self.truth.fields else self.suggestions.first(slot.name)

    def ranked(self, slot: Slot) -> tuple[Suggestion, ...]:
        """Returns a field's suggestions, or the values that runs give for a proposed cell."""
        if weighed := self.suggestions.weighed.get(slot.name):
            return weighed.cells.get(slot.row, {}).get(slot.column, ())
        return self.suggestions.fields.get(slot.name, ())

    def shown(self, slot: Slot) -> Label | None:
        suggestion = self.suggestion(slot)
        return suggestion.label if suggestion else self.label(slot)

    @cached_property
    def readings(self) -> ReadingChoices:
        return ReadingChoices(self.schema, self.truth)

    def to_choose(self, slot: Slot) -> tuple[Value, ...]:
        """Returns both readings of what is shown, if nothing may check it until a person has chosen one."""
        field = self.field(slot)
        return self.readings.to_choose(field, self.shown(slot)) if field else ()

    def unchosen(self, slot: Slot) -> Slot | None:
        """Returns this field, or the cell of this row, that waits for a choice and so keeps Enter from checking."""
        rows = self.tables[slot.name].checked_together(slot.row) if slot.row else []
        cells = [cell for row in rows for cell in self._in_row(slot._replace(row=row.id))]
        return next(filter(self.to_choose, [slot, *cells]), None)

    def put(self, slot: Slot, label: Label | None) -> Changes:
        """Returns the changes that put a label in a slot, or that clear the slot."""
        if table := self.tables.get(slot.name):
            return {slot.name: table.with_cell(slot.row, slot.column, label) if slot.row else None}
        old = self.label(slot)
        if label and old and not label.test:
            label = label.but(test=old.test)
        return {slot.name: label}

    def is_open(self, slot: Slot) -> bool:
        """Whether it still needs a person. A cell is open while its row is unchecked, or it is unlabelled."""
        if table := self.tables.get(slot.name):
            return table.cell_is_open(slot.row, slot.column) if slot.row else table.is_open
        label = self.label(slot)
        if slot == self.missing_class:
            return True
        return label is None or not label.settled or bool(self.to_choose(slot))

    @cached_property
    def missing_class(self) -> Slot | None:
        """The class's slot, while the document has no class."""
        name = self.schema.class_field
        return Slot(name) if name and not self.truth.class_name(self.schema) else None

    def after(self, slot: Slot | None) -> list[Slot]:
        """Returns every other slot, going round from this one."""
        return _going_round(self.slots, slot)

    def next_open(self, slot: Slot | None) -> Slot | None:
        """Returns the next slot that needs a person. The class is first, then the fields that readers differ on."""
        slots = self.slots
        if disputed := [Slot(name) for name in self.fields if any(each.disputed for each in self.ranked(Slot(name)))]:
            slots = list(dict.fromkeys([*disputed, *slots]))
        return (None if slot else self.missing_class) or self.first_open(_going_round(slots, slot))

    def first_open(self, slots: Iterable[Slot]) -> Slot | None:
        return next(filter(self.is_open, self._in_open_rows(slots)), None)

    def _in_open_rows(self, slots: Iterable[Slot]) -> Iterable[Slot]:
        """Leaves out the cells of checked rows, which is a quick way past most of a long table."""
        rows = {""}.union(*(table.open_rows for table in self.tables.values()))
        return (slot for slot in slots if slot.row in rows)

    def beside(self, slot: Slot | None, by: int) -> Slot | None:
        """Returns the next slot or, with -1, the one before, passing over cells that are not at their row's level."""
        others = self.after(slot)[::by]
        return next((each for each in others if not each.row or self._is_own(each)), None)

    def _is_own(self, slot: Slot) -> bool:
        return self.tables[slot.name].is_own(slot.row, slot.column)

    def in_next_row(self, slot: Slot | None, by: int) -> Slot | None:
        """Returns the next line or row, or the one before. It stays in the column if that row's level has it."""
        here = slot[:2] if slot else None
        other = next((each for each in self.after(slot)[::by] if each[:2] != here), None)
        return self._own_cell(other, slot) if other and other.row else other

    def _own_cell(self, slot: Slot, like: Slot | None) -> Slot:
        """Returns the cell of this slot's row that is in the other's column, or else its first own one."""
        own = [cell for cell in self._in_row(slot) if self._is_own(cell)] or [slot]
        return next((cell for cell in own if like and (cell.name, cell.column) == (like.name, like.column)), own[0])

    def next_to_fill(self, slot: Slot) -> Slot | None:
        """Returns the next field that has no label, or the row's next empty cell. A plain list waits for more."""
        if not slot.row:
            return next(filter(self._waits_for_value, self.after(slot)), None)
        table = self.tables[slot.name]
        if table.is_plain:
            return Slot(slot.name)
        cells = self._in_row(slot)
        later = cells[cells.index(slot) + 1 :] if slot in cells else []
        return next((other for other in later if self.label(other) is None and self._is_own(other)), None)

    def _waits_for_value(self, slot: Slot) -> bool:
        if table := self.tables.get(slot.name):
            return not slot.row and table.is_plain and table.label is None
        return not self.label(slot)

    def first_cell(self, name: str) -> Slot:
        """Returns where a new row of this table begins."""
        table = self.tables[name]
        return Slot(name, table.blank.id, table.own_columns(table.blank.id)[0].name)

    def _in_row(self, slot: Slot) -> list[Slot]:
        return [slot._replace(column=column.name) for column in self.tables[slot.name].columns]

    def unfinished(self) -> Slot | None:
        """Returns the first slot that keeps the document from being checked. An optional table must be begun."""
        left_out = {name for name, table in self.tables.items() if table.is_left_out}
        first = self.first_open(slot for slot in self.slots if slot.name not in left_out)
        cells = self._in_row(first) if first and first.row else []
        return next((slot for slot in cells if self.label(slot) and self.is_open(slot)), first)

    def first_difference(self, name: str, before: Entry | None, after: Entry | None) -> Slot:
        """Returns where to look for a change: in a table, the first cell that differs, if its row is still there."""
        old, new = _cells_by_row(before), _cells_by_row(after)
        for row in self.tables[name].rows if name in self.tables else ():
            if old.get(row.id) is new.get(row.id):
                continue
            for slot in self._in_row(Slot(name, row.id)):
                if old.get(row.id, {}).get(slot.column) != new.get(row.id, {}).get(slot.column):
                    return slot
        return Slot(name)

    def all_checked_by(self, who: str, seen: Callable[[Label], bool] = lambda _: True) -> Changes:
        """Checks the labels that were seen and read one way. Suggestions stay so, and the rest stays unlabelled."""
        unchosen = {id(self.label(slot)) for slot in self._in_open_rows(self.slots) if self.to_choose(slot)}

        def is_ready(label: Label) -> bool:
            return seen(label) and id(label) not in unchosen

        fields = {
            name: label.checked_by(who)
            for name, label in self.truth.fields.items()
            if name in self.fields and not label.settled and is_ready(label) and not self.suggestion(Slot(name))
        }
        tables = {name: table.all_checked_by(who, is_ready) for name, table in self.tables.items() if table.label}
        return {**fields, **tables}


def _going_round(slots: list[Slot], slot: Slot | None) -> list[Slot]:
    start = slots.index(slot) if slot in slots else -1
    return slots[start + 1 :] + slots[: max(start, 0)]


def _cells_by_row(entry: Entry | None) -> dict[str, Mapping[str, Label]]:
    return {row.id: row.cells for row in entry.rows} if isinstance(entry, TableLabel) else {}


def _cells(table: TableLabels) -> Iterable[Slot]:
    name, columns = table.definition.name, table.columns
    return chain(
        *per_row(table.rows, lambda row: [Slot(name, row.id, each.name) for each in columns], table.definition)
    )
