"""Labels as DocILE's typed boxes, and what rides along so that Truthdesk can read them back whole."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from projects.formats.docile.files import ROW_PREFIX, Extraction
from projects.formats.printed import definition, printed_text
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Entry, Label, Place, Row, Slot, TableLabel, Truth

Meant = dict[tuple[str, str], Label]
"""Labels by their field or column, and the text that they were exported with."""


def column_type(schema: Schema, table: str, column: str) -> str:
    """Returns a column's field type, which has its table's name only where there are several."""
    return f"{table}.{column}" if len(schema.tables) > 1 else column


def item_numbers(rows: Sequence[Row]) -> list[int]:
    """Returns the set's own numbers while the rows are the set's, or else numbers them from 0."""
    own = [row.id.removeprefix(ROW_PREFIX) for row in rows if row.id.startswith(ROW_PREFIX)]
    numbers = [int(text) for text in own if text.removeprefix("-").isdecimal()]
    return numbers if len(set(numbers)) == len(rows) else list(range(len(rows)))


def printing_boxes(places: Iterable[Place]) -> Iterator[Place]:
    """Yields a box for each printing on each page, round all the lines that it wraps over there."""
    grouped: dict[tuple[int, int], list[Place]] = defaultdict(list)
    for place in places:
        grouped[place.printing, place.page].append(place)
    for first, *others in grouped.values():
        yield first.but(box=Box.union(place.box for place in (first, *others))) if others else first


def meanings(schema: Schema, name: str, entry: Entry) -> Meant:
    """Returns what each exported text of an entry stood for, so that moving its box doesn't read it anew."""
    if isinstance(entry, Label):
        entry = entry.but(test=None)
    return {
        (slot.column or slot.name, printed_text(definition(schema, slot, label), label)): label
        for slot, label in Truth().changed({name: entry}).walk()
        if label.value
    }


def field_extractions(schema: Schema, name: str, label: Label) -> Iterator[Extraction]:
    return _extractions(name, definition(schema, Slot(name), label), label)


def line_items(schema: Schema, tables: dict[str, TableLabel]) -> Iterator[Extraction]:
    names = [table.name for table in schema.tables if table.name in tables]
    rows = [(name, row) for name in names for row in tables[name].rows]
    for item, (table, row) in zip(item_numbers([row for _, row in rows]), rows, strict=True):
        for column, cell in row.cells.items():
            field = definition(schema, Slot(table, row.id, column), cell)
            yield from _extractions(column_type(schema, table, column), field, cell, item)


def _extractions(type: str, field: FieldDef, label: Label, item: int | None = None) -> Iterator[Extraction]:
    if label.value is None:
        return
    for place in printing_boxes(label.places):
        text = printed_text(field, label) if place.text is None else place.text
        yield Extraction.model_construct(
            fieldtype=type, page=place.page - 1, bbox=tuple(place.box), text=text, line_item_id=item
        )


def are_boxes_of(schema: Schema, name: str, entry: Entry, given: Iterable[Extraction]) -> bool:
    """Whether a file still has the boxes that the label was exported as."""
    own = field_extractions(schema, name, entry) if isinstance(entry, Label) else line_items(schema, {name: entry})
    return _by_item(own) == _by_item(given)


def _by_item(boxes: Iterable[Extraction]) -> list[list[object]]:
    items: dict[int | None, list[object]] = defaultdict(list)
    for each in boxes:
        items[each.line_item_id].append((each.fieldtype, each.page, each.bbox, each.text))
    return list(items.values())


def as_exported(truth: Truth) -> Truth:
    """Returns the labels as an import will have them: without checks, and so without the places that had none."""
    return as_imported(_with_each_label(truth, lambda label: label if label.place_checked else label.but(places=())))


def as_imported(truth: Truth) -> Truth:
    """Returns the labels with this format as their source, and without checks and grids."""
    anew = {"origin": "imported", "source": "docile", "checks": ()}
    truth = _with_each_label(truth, lambda label: label.but(**anew))
    return truth.changed({name: table.but(grids=(), **anew) for name, table in truth.tables.items()})


def _with_each_label(truth: Truth, change: Callable[[Label], Label]) -> Truth:
    def changed(row: Row) -> Row:
        return row.but(cells={name: change(cell) for name, cell in row.cells.items()})

    return Truth(
        fields={name: change(label) for name, label in truth.fields.items()},
        tables={name: table.but(rows=tuple(map(changed, table.rows))) for name, table in truth.tables.items()},
    )
