"""Extra fields, each added to one document: their names, their numbers, and how readers are asked for them.

People know them as tests, and a label stores its own as `test`.
"""

from collections.abc import Iterable, Sequence
from itertools import count

from projects.editing import gestures
from schema.errors import Refusal
from schema.fields import KINDS, FieldDef, Kind, Schema
from schema.labels import Changes, ExtraField, Label, Place, Truth
from schema.normalise import AMOUNTS, Value, normalise
from schema.text import clean
from schema.values.stored import NO_VALUE
from schema.words import PageWords

JOINT = " · "
"""Between a row and its columns, or a heading and a label."""
LONGEST_NAME = 300
EXTRA_FIELD_KINDS: tuple[Kind, ...] = tuple(kind for kind in KINDS if kind != "choice")
"""A choice needs its list, which only a schema has."""


def added_fields(schema: Schema, truth: Truth) -> list[FieldDef]:
    """Returns a document's extra fields, in order. Each was added on purpose, so it is required."""
    if not any(label.test for label in truth.fields.values()):
        return []
    return [field.but(required=True) for field in truth.field_defs(schema)[len(schema.fields) :]]


def asked_of(schema: Schema, truth: Truth, *, names_class: bool = False) -> Schema:
    """Returns what a reader is asked for in this document. Of an extra field it gets only the name and the kind.

    That is its class's fields, with nothing that says the class. A reader that is to name it gets every class's,
    as it does where the document has no class, or its class has nothing else to read.
    """
    added = added_fields(schema, truth)
    own = truth.own_schema(schema)
    if truth.class_name(schema) and len(own.names) > 1 and not names_class:
        schema = own.without_classes()
    return schema.but(fields=(*schema.fields, *added)) if added else schema


def name_problem(schema: Schema, truth: Truth, name: str, existing: str | None = None) -> str:
    """Says why an extra field can't have this name, or nothing if it can."""
    key = clean(name).casefold()
    if not key:
        return "Give the extra field a name."
    if len(clean(name)) > LONGEST_NAME:
        return f"A name has at most {LONGEST_NAME} characters. Shorten it."
    if key in (each.casefold() for each in schema.names):
        return "The schema has that name. Label that field, or choose another name."
    if key in (each.casefold() for each in truth.fields if each != existing):
        return "This document has an extra field with that name. Choose another."
    return ""


def free_name(name: str, taken: Iterable[str]) -> str:
    """Returns the name, numbered if it is taken."""
    keys = {each.casefold() for each in taken}
    name = clean(name)[: LONGEST_NAME - 10].strip()
    options = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(option for option in options if option.casefold() not in keys)


def read_as(schema: Schema, kind: Kind, text: str) -> Value:
    return normalise(schema, _field(kind), text)


def meant_by(
    schema: Schema,
    kind: Kind,
    text: str,
    printed: str,
    old: Label | None,
    pages: Sequence[PageWords] = (),
    *,
    edited: bool = False,
) -> Value:
    """Reads the text in an extra field's box, which may be the stored value, what is printed, or what was typed."""
    if old and old.test and old.test.kind != kind and not {old.test.kind, kind} <= set(AMOUNTS):
        old = None  # it was never read as this kind
    if text.strip() == printed and not (old and old.value == printed):
        return read_as(schema, kind, printed)
    return gestures.typed_value(schema, _field(kind), old, text, pages, edited=edited)


def _field(kind: Kind) -> FieldDef:
    return FieldDef(name="test", kind=kind)


def changes_for(
    schema: Schema,
    truth: Truth,
    who: str,
    *,
    name: str,
    kind: Kind,
    text: str | None,
    printed: str = "",
    places: tuple[Place, ...] = (),
    cell: Place | None = None,
    existing: str | None = None,
    value: Value | None = None,
) -> Changes:
    """Returns the changes that add a checked extra field, or change the `existing` one. No `text` means left empty.

    `value` is what the text means, where the caller knows more than `meant_by` does, such as a chosen reading.
    """
    if problem := name_problem(schema, truth, name, existing):
        raise Refusal(problem)
    old = truth.fields.get(existing or "")
    extra = ExtraField(number=_number_for(truth, old), kind=kind, cell=cell)
    value = NO_VALUE if text is None else _settled(value or meant_by(schema, kind, text, printed, old))
    if old and _has_value(old, value):
        # Another name or kind asks another question, so other people's checks no longer answer it.
        is_same_question = old.test == extra and existing == clean(name)
        label = old if is_same_question else old.but(test=extra, checks=())
    else:
        label = _new_label(schema, kind, text, value, printed, places).but(test=extra)
    removed: Changes = {existing: None} if existing else {}
    return {**removed, clean(name): label.checked_by(who)}


def _number_for(truth: Truth, old: Label | None) -> int:
    """Returns an extra field's own number, or the next free one."""
    if old and old.test:
        return old.test.number
    return max((label.test.number for label in truth.fields.values() if label.test), default=0) + 1


def _settled(value: Value) -> Value:
    """Returns the value, or refuses one that is empty or reads two ways."""
    if not value.text:
        raise Refusal("Type the value, or tick Left empty.")
    if value.ambiguous:
        raise Refusal(f"{value.note} Choose one.")
    return value


def _has_value(label: Label, value: Value) -> bool:
    return (label.value or "") == value.text and not label.two_ways


def _new_label(
    schema: Schema, kind: Kind, text: str | None, value: Value, printed: str, places: tuple[Place, ...]
) -> Label:
    if text is None:
        return Label.absent().but(places=places)
    label = gestures.typed(schema, _field(kind), None, text, places, value, printed)
    return label.but(origin="picked" if label.printed == printed else "typed")
