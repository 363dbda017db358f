"""A schema in the words of a prompt."""

import json
from collections.abc import Iterable, Iterator

from evaluation.readers.vision.asking import asked_trees, has_own_shape
from evaluation.readers.vision.strict import keys
from schema.fields import FieldDef, Kind, Schema
from schema.json_schema.kinds import choice_value, json_types
from schema.nesting.tree import ListNode, Node, ObjectNode, definition_of
from schema.normalise import rules_of

_KINDS: dict[Kind, str] = {
    "text": "text, as printed",
    "code": "a code, character for character",
    "date": "a date, as YYYY-MM-DD",
    "money": "an amount, with its digits and separators as printed and no currency",
    "number": "a number, with its digits and separators as printed and no unit",
    "percent": "a percentage, with its digits as printed",
    "currency": "a currency, as its three-letter ISO 4217 code",
    "iban": "an IBAN, character for character",
    "choice": "a choice",
    "checkbox": 'a checkbox, "yes" if it is ticked and "no" if it is empty',
}
_TYPES = {"string": "text", "number": "a JSON number", "integer": "a whole JSON number", "boolean": "true or false"}
_ORDERS = {"DMY": "day", "MDY": "month", "YMD": "year"}
_TOLD = ("title", "format", "pattern", "enum", "examples", "minimum", "maximum", "minLength", "maxLength")
"""The user's keywords that help a model, and that strict modes may refuse."""


class Description:
    """What stands for the placeholders that list a schema's members."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._is_typed = has_own_shape(schema)
        self._trees = asked_trees(schema)

    def names(self) -> str:
        return "; ".join(f"{_in_class(name)}{_names(tree)}".strip() for name, tree in self._trees.items())

    def fields(self) -> str:
        sections = []
        for name, tree in self._trees.items():
            members = [(key, node) for key, node in _members(tree) if not isinstance(node, ListNode)]
            lines = [f"{_in_class(name)}Fields:", *self._lines(members)] if members else []
            sections.append("\n".join([tree.group.help, *lines]).strip())
        return "\n\n".join(sections)

    def tables(self) -> str:
        return "\n\n".join(
            "\n".join([f"{_in_class(name)}{self._heading(key, node)}", *self._lines(_members(node))])
            for name, tree in self._trees.items()
            for key, node in _members(tree)
            if isinstance(node, ListNode)
        )

    def _heading(self, key: str, node: ListNode) -> str:
        if not isinstance(node.item, ObjectNode):
            return f"List {key}: {self._said(node)}"
        return " ".join([f"Table {key}.", *_help(node), *_help(node.item), "Its columns:"])

    def _lines(self, members: Iterable[tuple[str, Node]], indent: str = "") -> Iterator[str]:
        for key, node in members:
            yield f"{indent}- {key}: {self._said(node)}"
            yield from self._lines(_members(node), f"{indent}  ")

    def _said(self, node: Node) -> str:
        if isinstance(node, FieldDef):
            return " ".join([*self._value(node), *_help(node)])
        if isinstance(node, ObjectNode):
            return " ".join(["an object.", *_help(node)])
        return " ".join(["a list.", *_help(node), f"Each item is {self._said(node.item)}"])

    def _value(self, field: FieldDef) -> Iterator[str]:
        types = json_types(field) if self._is_typed else ("string",)
        yield f"{self._kind(field, types)}."
        if field.choices:
            yield f"One of {_quoted(choice_value(choice, types) for choice in field.choices)}."
        if field.kind == "date" and (order := rules_of(self._schema, field).order):
            yield f"The document prints the {_ORDERS[order]} first."
        if field.kind == "percent":
            yield "19% is 19, not 0.19."
        if field.pattern:
            yield f"It matches the regular expression {field.pattern}"
        if field.add_up:
            yield "If there are several, give their sum."

    def _kind(self, field: FieldDef, types: tuple[str, ...]) -> str:
        # A user's description may ask for a text in another form than the printed one.
        if self._is_typed and (field.kind == "text" or types != ("string",)):
            return " or ".join(_TYPES[each] for each in types)
        return _KINDS[field.kind]


def _in_class(name: str) -> str:
    return f"(For the class {_quoted([name])}) " if name else ""


def _quoted(values: Iterable[object]) -> str:
    return ", ".join(json.dumps(value, ensure_ascii=False) for value in values)


def _members(node: Node) -> list[tuple[str, Node]]:
    """Returns the members of an object, or of a list's objects, each after its quoted key."""
    if isinstance(node, ListNode):
        return _members(node.item)
    members = node.members if isinstance(node, ObjectNode) else {}
    return [(_quoted([key]), members[name]) for name, key in keys(members).items()]


def _help(node: Node) -> list[str]:
    part = definition_of(node)
    keywords = json.loads(part.form.keywords or "{}")
    told = {key: keywords[key] for key in _TOLD if key in keywords}
    if told.get("enum") == [""]:
        del told["enum"]
    is_ordered = isinstance(node, ListNode) and node.definition.ordered
    return [*part.help.split(), *(["Its order counts."] if is_ordered else []), *([_quoted([told])] if told else [])]


def _names(node: Node) -> str:
    return ", ".join(key if isinstance(each, FieldDef) else f"{key} ({_shape(each)})" for key, each in _members(node))


def _shape(node: ObjectNode | ListNode) -> str:
    if isinstance(node, ObjectNode):
        return f"an object with {_names(node)}"
    if isinstance(node.item, ObjectNode):
        return f"a list of rows, each with {_names(node.item)}"
    return "a list of values" if isinstance(node.item, FieldDef) else f"a list, each item {_shape(node.item)}"
