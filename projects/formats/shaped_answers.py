"""A reader's answers for one document, in the shape of the user's JSON Schema."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from pydantic import ValidationError

from projects.formats.answers_json import JSON_NUMBER, JsonNumber, answer_from, json_text, leaf_members
from schema.answers import Answer, Reading
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.json_schema.kinds import is_decimal
from schema.nesting.flattening import Flat, FlatRow, WrongShape, as_object, flatten
from schema.nesting.tree import ObjectNode, root_list, tree_of
from schema.text import letters

_LEFT_OUT = "Some boxes or confidences were left out. A box is four numbers in 0..1, and a confidence is a number."


class ClassShape(NamedTuple):
    """The schema of one class, and its JSON's shape."""

    schema: Schema
    tree: ObjectNode


class ClassShapes:
    """Tells which class's shape an answer is read in. Each is worked out once, for a whole run."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._shapes: dict[str | None, ClassShape] = {}

    def of_class(self, name: str | None) -> ClassShape:
        if name not in self._shapes:
            own = self.schema.of_class(name)
            self._shapes[name] = ClassShape(own, tree_of(own))
        return self._shapes[name]

    def chosen(self, labelled: str | None, given: dict[str, Any]) -> ClassShape:
        """Returns the shape of the document's labelled class, else of the one that it names, else the best fit."""
        classes = self.schema.classes
        if not classes or labelled in classes:
            return self.of_class(labelled if classes else None)
        if named := self._named(given):
            return self.of_class(named)
        return max(map(self.of_class, classes), key=lambda shape: _fit(flatten(shape.tree, given)))

    def as_object(self, labelled: str | None, given: Any) -> Any:
        """Returns a bare list as an object that holds it, if the document's JSON is a list. All else stays as it is."""
        if not isinstance(given, list):
            return given
        classes = [labelled] if labelled in self.schema.classes else self.schema.classes or [None]
        for shape in map(self.of_class, classes):
            if root_list(shape.tree):
                return as_object(shape.tree, given)
        return given

    def known_members(self, labelled: str | None, given: Any) -> int:
        """Returns how many of the values and lists in it the schema has."""
        given = self.as_object(labelled, given)
        return _fit(flatten(self.chosen(labelled, given).tree, given))[0] if isinstance(given, dict) else 0

    def _named(self, given: dict[str, Any]) -> str | None:
        shared = flatten(self.of_class(None).tree, given).fields
        said = _answer(shared.get(self.schema.class_field or ""), set()).value
        return next((name for name in self.schema.classes if said and letters(name) == letters(said)), None)


def _fit(flat: Flat) -> tuple[int, int]:
    """Returns the members that were understood, and minus those that weren't. The greater fits better."""
    return len(flat.fields) + len(flat.tables), -len(flat.unknown)


def shaped_reading(schema: Schema, given: dict[str, Any]) -> Reading:
    """Returns the reading in an object from `answers_json.DECODER`. The schema is that of the document's class."""
    return flat_reading(schema, flatten(tree_of(schema), given))


def flat_reading(schema: Schema, flat: Flat) -> Reading:
    """Returns the values as answers. Members that the schema lacks are kept under their paths, so scores name them."""
    notices: set[str] = set()
    fields = {name: _answer(value, set()).but(wrong_shape=False) for name, value in flat.unknown.items()}
    fields |= _answers(schema.fields, flat.fields, notices)
    columns = {table.name: table.columns for table in schema.tables}
    tables = {
        name: tuple(_row(columns[name], row, notices) for row in rows or ()) for name, rows in flat.tables.items()
    }
    return Reading(fields=fields, tables=tables, notices=tuple(notices))


def is_number_for(field: FieldDef, given: Any) -> bool:
    """Returns whether a value is a JSON number, or a decimal that its schema writes as text."""
    is_text = isinstance(given, str)
    return isinstance(given, JsonNumber) or bool(is_text and is_decimal(field) and JSON_NUMBER.fullmatch(given))


def _answers(fields: Iterable[FieldDef], values: dict[str, Any], notices: set[str]) -> dict[str, Answer]:
    return with_decimals(fields, {name: _answer(value, notices) for name, value in values.items()})


def with_decimals(fields: Iterable[FieldDef], answers: dict[str, Answer]) -> dict[str, Answer]:
    """Marks as numbers the decimals that their schema writes as text."""
    for field in fields:
        if (answer := answers.get(field.name)) and is_number_for(field, answer.value):
            answers[field.name] = answer.but(number=True)
    return answers


def _row(columns: Iterable[FieldDef], row: FlatRow, notices: set[str]) -> dict[str, Answer]:
    cells = _answers(columns, row.cells, notices)
    if row.starts:
        first = next(iter(cells))
        cells[first] = cells[first].but(starts=tuple(row.starts))
    return cells


def _answer(given: Any, notices: set[str]) -> Answer:
    if isinstance(given, WrongShape):
        return Answer(value=json_text(given.given), wrong_shape=True)
    if given in ([], {}):
        return Answer()
    # A box in pixels, or a confidence in words, doesn't make the value wrong.
    members = leaf_members(given)
    unplaced = {key: members[key] for key in ("value", "confidence") if key in members}
    bare = {key: members[key] for key in ("value",) if key in members}
    for attempt in (members, unplaced, bare):
        try:
            answer = answer_from(attempt)
        except (Refusal, ValidationError):
            continue
        if attempt is not members:
            notices.add(_LEFT_OUT)
        return answer
    return Answer(value=json_text(given), wrong_shape=True)
