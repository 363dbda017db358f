"""Tests that were added to one document: their names, their numbers, and how readers are asked for them."""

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
    """A document's tests, in order. Each was added on purpose, so it is required."""
    if not any(label.test for label in truth.fields.values()):
        return []
    return [field.but(required=True) for field in truth.field_defs(schema)[len(schema.fields) :]]


def asked_of(schema: Schema, truth: Truth) -> Schema:
    """What a reader is asked for in this document: of each test its name and kind, never its value or place."""
    added = added_fields(schema, truth)
    return schema.model_copy(update={"fields": (*schema.fields, *added)}) if added else schema


def name_problem(schema: Schema, truth: Truth, name: str, existing: str | None = None) -> str:
    """Why a test can't have this name, or nothing."""
    key = clean(name).casefold()
    if not key:
        return "Give the test a name."
    if len(clean(name)) > LONGEST_NAME:
        return f"A name has at most {LONGEST_NAME} characters. Shorten it."
    if key in (each.casefold() for each in schema.names):
        return "The schema has that name. Label that field, or choose another name."
    if key in (each.casefold() for each in truth.fields if each != existing):
        return "This document has a test with that name. Choose another."
    return ""


def free_name(name: str, taken: Iterable[str]) -> str:
    """The name, numbered if it is taken."""
    keys, name = {each.casefold() for each in taken}, clean(name)[: LONGEST_NAME - 10].strip()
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
    """What the text in a test's box says. It may be the stored value, what is printed, or what a person typed."""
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
    """Adds a checked test, or changes the `existing` one. With no `text`, it was left empty on the page.

    `value` is what the text means, where the caller knows more than `meant_by` does, such as a chosen reading.
    """
    if problem := name_problem(schema, truth, name, existing):
        raise Refusal(problem)
    old = truth.fields.get(existing or "")
    numbers = [label.test.number for label in truth.fields.values() if label.test]
    number = old.test.number if old and old.test else max(numbers, default=0) + 1
    test = ExtraField(number=number, kind=kind, cell=cell)
    value = NO_VALUE if text is None else value or meant_by(schema, kind, text, printed, old)
    if text is not None and not value.text:
        raise Refusal("Type the value, or tick Left empty.")
    if value.ambiguous:
        raise Refusal(f"{value.note} Choose one.")
    if old and (old.value or "") == value.text and not old.two_ways:
        # Another name or kind asks another question, so other people's checks no longer answer it.
        label = old if (old.test, existing) == (test, clean(name)) else old.but(test=test, checks=())
    elif text is None:
        label = Label.absent().but(places=places, test=test)
    else:
        label = gestures.typed(schema, _field(kind), None, text, places, value, printed)
        label = label.but(origin="picked" if label.printed == printed else "typed", test=test)
    removed: Changes = {existing: None} if existing else {}
    return {**removed, clean(name): label.checked_by(who)}
