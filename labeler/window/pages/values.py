"""Which of a document's values lie on which of its pages."""

from collections.abc import Iterator

from labeler.window.editor.looks import LabelLook, cell_looks, slot_look
from projects.editing.document_labels import DocumentLabels
from schema.labels import Label, Slot, pages_of


def values_on_page(labels: DocumentLabels, page: int) -> Iterator[tuple[Slot, Label, LabelLook]]:
    """Yields the labels and suggestions that have a box on the page: first the fields', then the cells'."""
    for slot in map(Slot, labels.fields):
        if (label := labels.shown(slot)) and _lies_on(label, page):
            yield slot, label, slot_look(labels, slot)
    for name, table in labels.tables.items():
        rows = table.on_page(page)
        for row, looks in zip(rows, cell_looks(labels, table.definition, rows), strict=True):
            for column in table.definition.columns:
                if (cell := row.cells.get(column.name)) and _lies_on(cell, page):
                    yield Slot(name, row.id, column.name), cell, looks[column.name]


def pages_with_values(labels: DocumentLabels) -> set[int]:
    shown = filter(None, (labels.shown(Slot(name)) for name in labels.fields))
    pages = {place.page for label in shown for place in label.places}
    return pages.union(*(own for table in labels.tables.values() for own in pages_of(table.rows)))


def _lies_on(label: Label, page: int) -> bool:
    return any(place.page == page for place in label.places)
