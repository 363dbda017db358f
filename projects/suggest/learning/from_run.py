"""A stored run's answers as suggestions."""

from collections.abc import Sequence

from projects.editing.suggestions import Suggestion, Suggestions
from schema.answers import Answer, Reading
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Label, Row
from schema.normalise import normalise
from schema.page.locate import locate
from schema.values.class_labels import class_label
from schema.values.compare import is_no_answer
from schema.values.stored import label_of, value_of
from schema.words import PageWords

_UNSURE = 0.5
"""The confidence of an answer that the page doesn't bear out, and of having none."""


def absence(field: FieldDef, source: str) -> Label | None:
    """Returns the label that says that the field is not there, unless the schema forbids that."""
    return Label.absent("not_printed", "accepted", source) if "not_printed" in field.absent else None


def from_reading(schema: Schema, reading: Reading, pages: Sequence[PageWords], source: str) -> Suggestions:
    if reading.error:
        return Suggestions()
    fields = {
        field.name: _suggestions(schema, field, reading.fields.get(field.name, Answer()), pages, source)
        for field in schema.fields
    }
    tables = {
        table.name: _rows(schema, table, reading.tables[table.name], pages, source)
        for table in schema.tables
        if table.name in reading.tables
    }
    return Suggestions(fields=fields, tables=tables)


def _suggestions(
    schema: Schema, field: FieldDef, answer: Answer, pages: Sequence[PageWords], source: str
) -> tuple[Suggestion, ...]:
    """Returns the answer, if it is one, and then absence."""
    if field.name == schema.class_field:
        name = normalise(schema, field, answer.value or "").text
        if name not in schema.classes:
            return ()
        return (Suggestion(label=class_label(name, "accepted", source), confidence=answer.confidence),)
    ranked = []
    if label := _label(schema, field, answer, pages, source):
        is_sound = label.places and value_of(field, label).fits
        confidence = answer.confidence if is_sound else min(_UNSURE, answer.confidence or _UNSURE)
        ranked.append(Suggestion(label=label, confidence=confidence))
    if absent := absence(field, source):
        ranked.append(Suggestion(label=absent, confidence=_UNSURE))
    return tuple(ranked)


def _rows(
    schema: Schema, table: TableDef, rows: Sequence[dict[str, Answer]], pages: Sequence[PageWords], source: str
) -> tuple[Row, ...]:
    proposed = []
    for row in rows:
        cells: dict[str, Label] = {}
        # Words first: they say which row of the page this is, and so which printing of an amount is meant.
        for column in sorted(table.columns, key=lambda column: column.kind != "text"):
            beside = next((cell for cell in cells.values() if cell.places), None)
            if label := _label(schema, column, row.get(column.name, Answer()), pages, source, beside):
                cells[column.name] = label
        if cells:
            proposed.append(Row(cells=cells))
    return tuple(proposed)


def _label(
    schema: Schema,
    field: FieldDef,
    answer: Answer,
    pages: Sequence[PageWords],
    source: str,
    beside: Label | None = None,
) -> Label | None:
    """Returns an answer as a label. One without places gets those of its best printing, or the one nearest `beside`."""
    value = normalise(schema, field, answer.value or "", number=answer.number)
    if is_no_answer(schema, field, answer.value):
        return None
    label = label_of(value, places=answer.places, origin="accepted", source=source)
    if answer.places or field.kind == "checkbox":
        return label
    found = locate(schema, field, pages, value, answer.value)
    if beside:
        page = beside.places[0].page
        level = beside.places[0].box.top
        found.sort(key=lambda each: (each.places[0].page != page, abs(each.places[0].box.top - level)))
    return label.but(places=found[0].places, printed=found[0].printed) if found else label
