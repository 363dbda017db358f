"""A reader's answers for one document, in the shape of the user's JSON Schema."""

from typing import Any, NamedTuple

from pydantic import ValidationError

from projects.formats.answers_json import answer_from, json_text, leaf_members
from schema.answers import Answer, Reading
from schema.errors import Refusal
from schema.fields import Schema
from schema.nesting.flattening import Flat, FlatRow, WrongShape, flatten
from schema.nesting.tree import ObjectNode, tree_of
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

    def known_members(self, labelled: str | None, given: dict[str, Any]) -> int:
        """Returns how many of the object's values and lists the schema has."""
        return _fit(flatten(self.chosen(labelled, given).tree, given))[0]

    def _named(self, given: dict[str, Any]) -> str | None:
        shared = flatten(self.of_class(None).tree, given).fields
        said = _answer(shared.get(self.schema.class_field or ""), set()).value
        return next((name for name in self.schema.classes if said and letters(name) == letters(said)), None)


def _fit(flat: Flat) -> tuple[int, int]:
    """Returns the members that were understood, and minus those that weren't. The greater fits better."""
    return len(flat.fields) + len(flat.tables), -len(flat.unknown)


def shaped_reading(schema: Schema, given: dict[str, Any]) -> Reading:
    """Returns the reading in an object from `answers_json.DECODER`. The schema is that of the document's class."""
    return flat_reading(flatten(tree_of(schema), given))


def flat_reading(flat: Flat) -> Reading:
    """Returns the values as answers. Members that the schema lacks are kept under their paths, so scores name them."""
    notices: set[str] = set()
    fields = {name: _answer(value, set()).but(wrong_shape=False) for name, value in flat.unknown.items()}
    fields |= {name: _answer(value, notices) for name, value in flat.fields.items()}
    tables = {name: tuple(_row(row, notices) for row in rows or ()) for name, rows in flat.tables.items()}
    return Reading(fields=fields, tables=tables, notices=tuple(notices))


def _row(row: FlatRow, notices: set[str]) -> dict[str, Answer]:
    cells = {name: _answer(value, notices) for name, value in row.cells.items()}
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
