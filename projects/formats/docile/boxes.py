"""Labels as DocILE's typed boxes, and what rides along so that Truthdesk can read them back whole."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from projects.formats.docile.files import ROW_PREFIX, Extraction
from projects.formats.printed import definition, printed_text
from projects.formats.tools.marks import with_labels_changed
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Entry, Label, Place, Row, TableLabel, Truth

Meant = dict[tuple[str, str], Label]
"""Labels by their field or column, and the text that they were exported with."""


def column_type(schema: Schema, table: str, column: str) -> str:
    return f"{table}.{column}" if len(schema.tables) > 1 else column


def item_numbers(rows: Sequence[Row]) -> list[int]:
    """The set's own numbers, while the rows are the set's."""
    own = [row.id.removeprefix(ROW_PREFIX) for row in rows if row.id.startswith(ROW_PREFIX)]
    numbers = [int(text) for text in own if text.removeprefix("-").isdecimal()]
    return numbers if len(set(numbers)) == len(rows) else list(range(len(rows)))


def printing_boxes(places: Iterable[Place]) -> Iterator[Place]:
    """One box for each, round all the lines that it wraps over on a page."""
    grouped: dict[tuple[int, int], list[Place]] = defaultdict(list)
    for place in places:
        grouped[place.printing, place.page].append(place)
    return (own[0].but(box=Box.union(place.box for place in own)) if own[1:] else own[0] for own in grouped.values())


def meanings(schema: Schema, name: str, entry: Entry) -> Meant:
    """What each exported text of an entry stood for, so that moving its box doesn't read it anew."""
    if isinstance(entry, Label):
        table, labels = "", [(name, entry.but(test=None))]
    else:
        table, labels = name, [cell for row in entry.rows for cell in row.cells.items()]
    return {
        (key, printed_text(definition(schema, table, key, label), label)): label for key, label in labels if label.value
    }


def extractions(type: str, field: FieldDef, label: Label, item: int | None = None) -> Iterator[Extraction]:
    for place in printing_boxes(label.places) if label.value is not None else ():
        text = printed_text(field, label) if place.text is None else place.text
        yield Extraction.model_construct(
            fieldtype=type, page=place.page - 1, bbox=tuple(place.box), text=text, line_item_id=item
        )


def line_items(schema: Schema, tables: dict[str, TableLabel]) -> Iterator[Extraction]:
    rows = [(table.name, row) for table in schema.tables if table.name in tables for row in tables[table.name].rows]
    for item, (table, row) in zip(item_numbers([row for _, row in rows]), rows, strict=True):
        for column, cell in row.cells.items():
            yield from extractions(
                column_type(schema, table, column), definition(schema, table, column, cell), cell, item
            )


def are_boxes_of(schema: Schema, name: str, entry: Entry, given: Iterable[Extraction]) -> bool:
    """Whether a file still has the boxes that the label was exported as."""
    if isinstance(entry, Label):
        own = extractions(name, definition(schema, "", name, entry), entry)
    else:
        own = line_items(schema, {name: entry})
    return _by_item(own) == _by_item(given)


def _by_item(boxes: Iterable[Extraction]) -> list[list[object]]:
    items: dict[int | None, list[object]] = defaultdict(list)
    for each in boxes:
        items[each.line_item_id].append((each.fieldtype, each.page, each.bbox, each.text))
    return list(items.values())


def as_exported(truth: Truth) -> Truth:
    """As an import will have it: without checks, and so without the places that nobody has checked."""
    return as_imported(
        with_labels_changed(truth, lambda _table, _name, label: label if label.place_checked else label.but(places=()))
    )


def as_imported(truth: Truth) -> Truth:
    anew = {"origin": "imported", "source": "docile", "checks": ()}
    truth = with_labels_changed(truth, lambda _table, _name, label: label.but(**anew))
    return truth.changed({name: table.but(grids=(), **anew) for name, table in truth.tables.items()})
