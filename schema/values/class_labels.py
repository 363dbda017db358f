"""The label that says a document's class."""

from schema.fields import Schema
from schema.labels import Changes, Label, Origin, Truth


def class_label(name: str, origin: Origin = "typed", source: str | None = None) -> Label:
    """Returns the label that gives a document this class. It follows from the whole document, so it has no place."""
    return Label(state="inferred", value=name, origin=origin, source=source)


def with_class(schema: Schema, truth: Truth, name: str, who: str) -> Changes:
    """Returns the change by which a person says that a document is of this class. Others' checks of that stay."""
    field = schema.class_field or ""
    label = truth.fields[field] if truth.class_name(schema) == name else class_label(name)
    return {field: label.checked_by(who)}
