"""From the JSON that a model wrote to the schema's own keys, with each value as an answers file would have it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from evaluation.readers.vision.asking import NO_REASON
from evaluation.readers.vision.boxes import box_of
from evaluation.readers.vision.options import Convention
from evaluation.readers.vision.request import Sent
from evaluation.readers.vision.strict import keys
from projects.formats.answers_json import JsonNumber
from schema.fields import FieldDef
from schema.json_schema.kinds import json_types
from schema.nesting.tree import ListNode, Node, ObjectNode, definition_of
from schema.normalise.amounts import parse_json_number

_BOX_KEYS = ("box_2d", "bbox_2d", "box", "bbox")

_Path = tuple[str, ...]


class Respelling(NamedTuple):
    """What was asked for and sent, as far as a reply's values are read by it."""

    convention: Convention
    sent: Sequence[Sent]
    confidence: bool = False
    numbers_as_text: bool = False

    def of(self, node: Node, given: Any, *, in_list: bool = False) -> Any:
        """Returns what was given for a node. What has no shape that can be meant stays as it is."""
        if isinstance(node, FieldDef):
            return self._value(node, given, in_list)
        if isinstance(node, ListNode):
            return [self.of(node.item, _item(node.item, each), in_list=True) for each in _items(node, given)]
        return self._object(node, given, in_list) if isinstance(given, dict) else given

    def _object(self, node: ObjectNode, given: dict[str, Any], in_list: bool) -> dict[str, Any]:
        meant = members_meant(node, given)
        found = {key: value for key, value in given.items() if key not in meant}
        for written, (path, member) in sorted(meant.items(), key=lambda each: len(each[1][0])):
            _put(found, path, self.of(member, given[written], in_list=in_list))
        return found

    def _value(self, field: FieldDef, given: Any, in_list: bool) -> Any:
        members = {key.lower(): each for key, each in given.items()} if isinstance(given, dict) else {}
        value = members.get("value") if members.keys() & {"value", "reason"} else given
        sure = self._confidence(members)
        if value is None or value in ("", [], {}):
            reason = members.get("reason")
            reason = reason if isinstance(reason, str) and reason not in ("", NO_REASON) else None
            return None if in_list else {"value": None, "reason": reason, "confidence": sure}
        value = self._typed(field, value)
        if isinstance(value, list | dict):
            return value
        return {"value": value, "confidence": sure, **self._place(members)}

    def _typed(self, field: FieldDef, value: Any) -> Any:
        if isinstance(value, list) and field.kind == "text" and all(isinstance(line, str) for line in value):
            return " ".join(value)
        was_number = self.numbers_as_text and not {"number", "integer"}.isdisjoint(json_types(field))
        if was_number and isinstance(value, str) and parse_json_number(value) is not None:
            return JsonNumber(value)
        return value

    def _confidence(self, members: dict[str, Any]) -> float | None:
        with suppress(ValueError):
            if self.confidence and 0 <= (sure := float(str(members.get("confidence")))) <= 1:
                return sure
        return None

    def _place(self, members: dict[str, Any]) -> dict[str, Any]:
        """Returns a value's page and box. A box that makes no sense is left out, and the value stands."""
        page = 1 if len(self.sent) == 1 else 0
        with suppress(ValueError):
            page = page or int(str(members.get("page")))
        if self.convention == "none" or not 1 <= page <= len(self.sent):
            return {}
        size, turn = self.sent[page - 1]
        box = box_of(next((members[key] for key in _BOX_KEYS if members.get(key)), None), self.convention, size)
        return {"page": page, "box": list(box.turned(-turn))} if box else {}


def members_meant(node: ObjectNode, given: dict[str, Any]) -> dict[str, tuple[_Path, Node]]:
    """Returns the path and the member that each known key means: by its own key, or by its whole name in the schema."""
    known = {definition_of(member).name: (path, member) for path, member in _values(node)}
    known |= {key: ((key,), member) for key, member in node.members.items()}
    return {written: known[name] for name, written in _written_keys(given, known).items()}


def _values(node: ObjectNode, path: _Path = ()) -> Iterator[tuple[_Path, Node]]:
    for key, member in node.members.items():
        if isinstance(member, ObjectNode):
            yield from _values(member, (*path, key))
        else:
            yield (*path, key), member


def _written_keys(given: dict[str, Any], names: Iterable[str]) -> dict[str, str]:
    """Returns each name's key. It may differ in case, spaces and punctuation, so long as it can mean only one name."""
    asked = keys(names)
    found = {name: name for name in asked if name in given} | {name: key for name, key in asked.items() if key in given}
    by_fold: dict[str, list[str]] = {}
    for name in asked:
        by_fold.setdefault(_folded(name), []).append(name)
    for key in given:
        if len(meant := by_fold.get(_folded(key), [])) == 1:
            found.setdefault(meant[0], key)
    return found


def _folded(name: str) -> str:
    return re.sub(r"[\s_.:-]", "", name.casefold())


def _put(found: dict[str, Any], path: _Path, value: Any) -> None:
    """Sets a member inside its groups, unless it was given there too."""
    for key in path[:-1]:
        if found.get(key) is None:
            found[key] = {}
        if not isinstance(found[key], dict):
            return
        found = found[key]
    found.setdefault(path[-1], value)


def _items(node: ListNode, given: Any) -> list[Any]:
    if isinstance(given, dict) and not (isinstance(node.item, ObjectNode) and members_meant(node.item, given)):
        inner = given.get("rows", given.get("value", given))
        given = inner if inner is None or isinstance(inner, list) else given
    if given is None:
        return []
    return given if isinstance(given, list) else [given]


def _item(node: Node, given: Any) -> Any:
    """Returns a row that is a list of cells as an object, and the one cell of a plain list's row as its value."""
    if isinstance(node, ObjectNode) and isinstance(given, list):
        return dict(zip(node.members, given, strict=False))
    if isinstance(node, FieldDef) and isinstance(given, dict) and list(given) == [node.name]:
        return given[node.name]
    return given
