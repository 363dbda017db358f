"""A model's text as a reading. What stands around the JSON is forgiven, but broken JSON is never mended."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from evaluation.readers.vision.boxes import box_of
from evaluation.readers.vision.options import Convention
from evaluation.readers.vision.prompts import keys
from evaluation.readers.vision.request import Sent
from projects.formats.answers_json import DECODER, JsonNumber
from schema.answers import Answer, PageText, Reading
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.labels import Place
from schema.text import storable

_THOUGHT_START = re.compile(r"\s*<(think|thinking|thought|reasoning)>", re.IGNORECASE)
_THOUGHT_END = re.compile(r"</(think|thinking|thought|reasoning)>", re.IGNORECASE)
_OBJECT_START = re.compile(r"""\{\s*(["']|\w+\s*:|//)""")
_BRACE_OR_STRING = re.compile(r'[{}]|"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_FENCED = re.compile(r"```\w*\n(.*?)\n?```", re.DOTALL)
_PAGE_MARK = re.compile(r"^[ \t#*]*=+ *page +(\d{1,4}) *=+[ \t*]*$", re.IGNORECASE | re.MULTILINE)
_BOX_KEYS = ("box_2d", "bbox_2d", "box", "bbox")
_WRAPPERS = 2


def parse_answers(text: str, schema: Schema, convention: Convention, sent: Sequence[Sent]) -> Reading:
    members = _answered_object(text, schema)

    def answers(fields: Sequence[FieldDef], given: dict[str, Any]) -> dict[str, Answer]:
        return {each.name: _answer(each, given[each.name], convention, sent) for each in fields if each.name in given}

    tables = {}
    for table in (table for table in schema.tables if table.name in members):
        names = [column.name for column in table.columns]
        rows = (answers(table.columns, _cells(row, names)) for row in _rows(members[table.name], names))
        tables[table.name] = tuple(row for row in rows if any(cell.value for cell in row.values()))
    return Reading(fields=answers(schema.fields, members), tables=tables)


def _answered_object(text: str, schema: Schema) -> dict[str, Any]:
    """Returns the members of the one object in the reply that answers what was asked."""
    objects = _objects(text if text.lstrip().startswith("{") else _after_thinking(text))
    answered = list(filter(None, (_asked(record, schema) for record in objects)))
    if not answered:
        raise Refusal("The reply answers none of the fields that were asked for.")
    members, *others = answered
    if any(other != members for other in others):
        raise Refusal("The reply is unparsable: it holds several JSON objects that answer differently.")
    return members


def parse_transcript(text: str, pages: int) -> Reading:
    before, *marked = _PAGE_MARK.split(_unfenced(_after_thinking(text)))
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


def _after_thinking(text: str) -> str:
    # Some chat templates write the opening tag themselves, so only the closing one arrives.
    if end := _THOUGHT_END.search(text):
        return text[end.end() :]
    if _THOUGHT_START.match(text):
        raise Refusal("The reply was cut off while the model was still thinking.")
    return text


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


def _asked(record: dict[str, Any], schema: Schema, depth: int = _WRAPPERS) -> dict[str, Any]:
    """Returns the members that have the schema's names, also from inside wrappers such as "fields" or "receipt"."""
    found = _named(record, schema.names)
    if depth and not found:
        inner = [_asked(each, schema, depth - 1) for each in record.values() if isinstance(each, dict)]
        found = {name: value for each in inner for name, value in each.items()}
        if len(found) < sum(map(len, inner)):
            raise Refusal("The reply is unparsable: it answers a field more than once.")
    elif depth:
        for key in {"fields", "tables"} - set(schema.names):
            if isinstance(record.get(key), dict):
                found = _named(record[key], schema.names) | found
    return found


def _named(record: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """Returns the members by the names that their keys mean.

    A key may differ in case, spaces and punctuation, so long as it can mean only one name.
    """
    found = {name: record[key] for name, key in keys(names).items() if key in record}
    found |= {name: record[name] for name in names if name in record and name not in found}
    by_fold: dict[str, list[str]] = {}
    for name in names:
        by_fold.setdefault(_folded(name), []).append(name)
    for key, value in record.items():
        if len(meant := by_fold.get(_folded(key), [])) == 1:
            found.setdefault(meant[0], value)
    return found


def _folded(name: str) -> str:
    return re.sub(r"[\s_.:-]", "", name.casefold())


def _rows(given: Any, names: Sequence[str]) -> list[Any]:
    if isinstance(given, dict) and not _named(given, names):
        given = given.get("rows", given.get("value", given))
    if given is None:
        return []
    return given if isinstance(given, list) else [given]


def _cells(row: Any, names: Sequence[str]) -> dict[str, Any]:
    if isinstance(row, dict):
        return _named(row, names)
    return dict(zip(names, row if isinstance(row, list) else [row], strict=False))


def _answer(field: FieldDef, given: Any, convention: Convention, sent: Sequence[Sent]) -> Answer:
    members = {key.lower(): each for key, each in given.items()} if isinstance(given, dict) else {}
    value = members.get("value") if members.keys() & {"value", "reason"} else given
    if value is None or value in ("", [], {}):
        reason = members.get("reason")
        return Answer(reason=reason if isinstance(reason, str) and reason else None)
    return Answer(
        value=storable(_as_text(field, value)),
        number=isinstance(value, JsonNumber),
        places=_places(members, convention, sent),
    )


def _as_text(field: FieldDef, value: Any) -> str:
    if isinstance(value, list) and field.kind == "text" and all(isinstance(line, str) for line in value):
        return " ".join(value)
    return str(value) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _places(members: dict[str, Any], convention: Convention, sent: Sequence[Sent]) -> tuple[Place, ...]:
    """Returns an answer's place, if it gives one. A box that makes no sense is left out, and the value stands."""
    page = 1 if len(sent) == 1 else 0
    with suppress(ValueError):
        page = page or int(str(members.get("page")))
    if convention == "none" or not 1 <= page <= len(sent):
        return ()
    size, turn = sent[page - 1]
    box = box_of(next((members[key] for key in _BOX_KEYS if members.get(key)), None), convention, size)
    return (Place(page=page, box=box.turned(-turn)),) if box else ()
