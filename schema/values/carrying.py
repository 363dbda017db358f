"""Carrying labels from one schema to another, so that each means there just what it meant before."""

from collections.abc import Callable, Container

from schema.fields import FieldDef, Kind, Schema, TableDef
from schema.labels import Entry, Label, Row, TableLabel
from schema.nesting.tidying import renamed_lists
from schema.normalise import AMOUNTS, BY_CONVENTION, Rules, normalise, own_rules, read
from schema.text import unmistakable
from schema.values.stored import is_in_stored_form, value_of, with_reading

Definition = FieldDef | TableDef


def carried(entry: Entry, old: Definition | None, new: Definition | None) -> Entry:
    """Returns an entry that was made under `old`, as it stands under `new`. All three use the same names for columns.

    None stands for an extra field, which has its kind in its label.
    """
    if isinstance(entry, Label):
        was = old.kind if isinstance(old, FieldDef) else entry.test and entry.test.kind
        return with_kind(entry, was, new) if was and isinstance(new, FieldDef) else entry
    if not (isinstance(old, TableDef) and isinstance(new, TableDef)):
        return entry

    def cell(column: FieldDef, label: Label) -> Label:
        return with_kind(label, before.kind, column) if (before := old.column(column.name)) else label

    if lists := renamed_lists(old, new, {}):
        entry = entry.but(rows=tuple(row.with_lists_named(lists) for row in entry.rows))
    added = [column.name for column in new.columns if not old.column(column.name)]
    return _with_cells(entry, new, cell).with_new_columns(added)


def is_read_alike(old: Definition, new: Definition) -> bool:
    """Returns whether `carried` would leave every entry as it is."""
    if isinstance(old, TableDef) and isinstance(new, TableDef):
        pairs = ((old.column(column.name), column) for column in new.columns)
        has_same_lists = not renamed_lists(old, new, {})
        return has_same_lists and all(before and is_read_alike(before, column) for before, column in pairs)
    return isinstance(old, FieldDef) and isinstance(new, FieldDef) and _family(old.kind) == _family(new.kind)


def with_kind(label: Label, old: Kind, field: FieldDef) -> Label:
    """Returns a label whose field was of the kind `old`.

    What was only ever text, such as 1.459, may now read two ways.
    """
    if _family(old) == _family(field.kind):
        return label
    label = _value_with_kind(label, old, field)
    return label.but(also=tuple(_accepted_with_kind(text, old, field.kind) for text in label.also))


def _value_with_kind(label: Label, old: Kind, field: FieldDef) -> Label:
    if label.value is None or label.two_ways:
        return label
    if old in AMOUNTS and unmistakable(label.value) != label.value:
        return label.but(was_amount=True)
    if field.kind in AMOUNTS and label.was_amount:
        return label.but(was_amount=False)
    if field.kind in BY_CONVENTION and read(own_rules(field), label.value).ambiguous:
        return label.but(two_ways=True)
    return label


def _accepted_with_kind(text: str, old: Kind, new: Kind) -> str:
    """Returns an accepted value, spelt so that it needs none of a label's marks.

    The amount 1.459 becomes 1.4590. The text 1.459 becomes 1,459, which still reads two ways as an amount.
    """
    if old in AMOUNTS:
        return unmistakable(text)
    return text.replace(".", ",") if new in AMOUNTS and unmistakable(text) != text else text


def canonical(schema: Schema, name: str, entry: Entry, was_text: Container[str] = ()) -> Entry:
    """Returns an entry of format 1 or 2, in which no value needs the schema's date order or decimal mark any more.

    Those formats could hold a value as printed, such as 03/04/2026, and read it by the schema each time. What that
    settled stays so, and the rest is marked as reading two ways. `was_text` has the fields and columns that were text
    once, where even 12.345 may be as printed.
    """

    def label(field: FieldDef, old: Label) -> Label:
        if old.value is None or old.two_ways or field.kind not in BY_CONVENTION:
            return old
        is_ours = is_in_stored_form(Rules(field.kind, None, (), (), False), old.value) and field.name not in was_text
        if is_ours or (field.kind in AMOUNTS and not read(own_rules(field), old.value).ambiguous):
            return old
        meant = normalise(schema, field, old.value)
        if meant.ambiguous:
            return old.but(two_ways=True)
        today = value_of(field, old)
        return with_reading(old, meant) if meant.fits and (today.ambiguous or today.key != meant.key) else old

    if isinstance(entry, TableLabel):
        return _with_cells(entry, table, label) if (table := schema.table(name)) else entry
    field = schema.field(name) or (entry.test and FieldDef(name=name, kind=entry.test.kind))
    return label(field, entry) if field else entry


def _family(kind: Kind) -> str:
    """Returns a name that is equal for kinds which store a value in the same form."""
    if kind in AMOUNTS:
        return "amount"
    return "date" if kind == "date" else "text"


def _with_cells(entry: TableLabel, table: TableDef, change: Callable[[FieldDef, Label], Label]) -> TableLabel:
    def changed(row: Row) -> Row:
        cells = dict(row.cells)
        for column in table.columns:
            if column.name in cells:
                cells[column.name] = change(column, cells[column.name])
        return row.but(cells=cells)

    return entry.but(rows=tuple(map(changed, entry.rows)))
