"""A model's text as a reading. What stands around the JSON is forgiven, but broken JSON is never mended."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from evaluation.readers.vision.asking import asked_trees
from evaluation.readers.vision.respelling import Respelling, members_meant
from evaluation.readers.vision.thinking import without_thinking
from projects.formats.answers_json import DECODER
from projects.formats.shaped_answers import ClassShapes, shaped_reading
from schema.answers import PageText, Reading
from schema.errors import Refusal
from schema.fields import Schema
from schema.nesting.tree import ListNode, ObjectNode

_OBJECT_START = re.compile(r"""\{\s*(["']|\w+\s*:|//)""")
_BRACE_OR_STRING = re.compile(r'[{}]|"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_FENCED = re.compile(r"```\w*\n(.*?)\n?```", re.DOTALL)
_PAGE_MARK = re.compile(r"^[ \t#*]*=+ *page +(\d{1,4}) *=+[ \t*]*$", re.IGNORECASE | re.MULTILINE)
_WRAPPERS = 2
_ARGUMENTS = ("arguments", "parameters")


def parse_answers(text: str, schema: Schema, respelling: Respelling) -> Reading:
    """Returns the reading in the one object of the reply that answers what was asked."""
    answered = _answering_objects(without_thinking(text), schema)
    if not answered:
        raise Refusal("The reply answers none of the fields that were asked for.")
    shapes = ClassShapes(schema)
    reading, *others = (_reading(shapes, given, respelling) for given in answered)
    if any(other != reading for other in others):
        raise Refusal("The reply is unparsable: it holds several JSON objects that answer differently.")
    return reading


def _answering_objects(text: str, schema: Schema) -> list[dict[str, Any]]:
    trees = list(asked_trees(schema).values())
    any_class = ObjectNode(trees[0].group, {key: node for tree in trees for key, node in tree.members.items()})
    records = _bare_list(text, any_class) or _objects(text)
    return list(filter(None, (_asked(_called(record, any_class), any_class) for record in records)))


def _reading(shapes: ClassShapes, given: dict[str, Any], respelling: Respelling) -> Reading:
    # The class may be named under a key that is spelt otherwise.
    shared = respelling.of(shapes.of_class(None).tree, given) if shapes.schema.classes else given
    own, tree = shapes.chosen(None, shared)
    return shaped_reading(own, respelling.of(tree, given))


def _bare_list(text: str, tree: ObjectNode) -> list[dict[str, Any]]:
    """Returns a reply that is a list of the schema's only table as an object, or else nothing."""
    if len(tree.members) == 1 and isinstance(next(iter(tree.members.values())), ListNode):
        with suppress(ValueError, Refusal):
            rows = DECODER.decode(_unfenced(text))
            if isinstance(rows, list) and not any(isinstance(row, dict) and members_meant(tree, row) for row in rows):
                return [dict.fromkeys(tree.members, rows)]
    return []


def _called(record: dict[str, Any], tree: ObjectNode) -> dict[str, Any]:
    """Returns the arguments of a tool call that came as text, whose `name` is the tool's, or else the object itself."""
    key = next((key for key in _ARGUMENTS if key in record and key not in tree.members), None)
    if key is None or not record.keys() <= {key, "name", "type", "id"}:
        return record
    arguments = _objects(record[key])[:1] if isinstance(record[key], str) else [record[key]]
    return next((each for each in arguments if isinstance(each, dict)), record)


def parse_transcript(text: str, pages: int) -> Reading:
    before, *marked = _PAGE_MARK.split(_unfenced(without_thinking(text)))
    texts = {1: before} if before.strip() else {}
    for number, part in zip(marked[::2], marked[1::2], strict=True):
        texts[int(number)] = texts.get(int(number), "") + part
    if not texts:
        raise Refusal("The reply is empty.")
    if sorted(texts) != list(range(1, pages + 1)):
        raise Refusal(f"The reply is unparsable: it marks {len(texts)} pages, not those from 1 to {pages}.")
    return Reading(pages=tuple(PageText(page=page, text=_unfenced(texts[page])) for page in sorted(texts)))


def _unfenced(text: str) -> str:
    fenced = _FENCED.fullmatch(text.strip())
    return fenced[1] if fenced and "```" not in fenced[1] else text.strip()


def _objects(text: str) -> list[Any]:
    """Returns the outermost JSON objects. A row inside a broken object must not pass for the document's answers."""
    try:
        found = [DECODER.decode(piece) for piece in _braced(text)]
    except (json.JSONDecodeError, Refusal) as error:
        raise Refusal(f"The reply is unparsable: its JSON is broken ({error}).") from None
    if not found and "{}" not in text:
        raise Refusal("The reply is unparsable: it holds no JSON object.")
    return found


def _braced(text: str) -> Iterator[str]:
    end = 0
    while start := _OBJECT_START.search(text, end):
        depth, end = 0, len(text)
        for mark in _BRACE_OR_STRING.finditer(text, start.start()):
            depth += {"{": 1, "}": -1}.get(mark[0], 0)
            if not depth:
                end = mark.end()
                break
        yield text[start.start() : end]


def _asked(record: dict[str, Any], tree: ObjectNode, depth: int = _WRAPPERS) -> dict[str, Any]:
    """Returns the members that answer the schema, also from inside wrappers such as "fields" or "receipt"."""
    if members_meant(tree, record):
        return _with_sections(record, tree)
    inner = [_asked(each, tree, depth - 1) for each in record.values() if depth and isinstance(each, dict)]
    paths = [path for each in inner for path, _ in members_meant(tree, each).values()]
    if len(set(paths)) < len(paths):
        raise Refusal("The reply is unparsable: it answers a field more than once.")
    return {key: value for each in inner for key, value in each.items()}


def _with_sections(record: dict[str, Any], tree: ObjectNode) -> dict[str, Any]:
    """Returns an object's members, with those under "fields" and "tables" in place of these two."""
    sections = [key for key in ("fields", "tables") if key not in tree.members and isinstance(record.get(key), dict)]
    inside = {name: value for key in sections for name, value in record[key].items()}
    return inside | {key: value for key, value in record.items() if key not in sections}
