"""The exported values that don't fit their field, such as a choice that is not on its list."""

from collections.abc import Iterator

from projects.formats.reports import listing
from schema.fields import Schema
from schema.labels import Truth
from schema.values.stored import value_of
from schema.wording import plural

_LONGEST_QUOTE = 40


def misfits(schema: Schema, document: str, truth: Truth) -> Iterator[str]:
    """Yields each in words, such as: d01 payment_method “Gift card”."""
    labels = [(field.name, field, truth.fields.get(field.name)) for field in truth.field_defs(schema)]
    for table in schema.tables:
        for number, row in enumerate(truth.rows(table.name), 1):
            labels += [
                (f"{table.name} row {number} {each.name}", each, row.cells.get(each.name)) for each in table.columns
            ]
    for where, field, label in labels:
        if label and label.value and not value_of(field, label).fits:
            yield f"{document} {where} “{label.value[:_LONGEST_QUOTE]}”"


def misfit_notes(found: list[str]) -> list[str]:
    what = f"Exported as typed, though not of the field's kind or not among its choices ({plural(len(found), 'value')})"
    return listing(what, found)
