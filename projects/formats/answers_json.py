"""Answers as JSON: decoding it with its numbers as written, one value's members, and writing a reading."""

import json
import math
import re
from collections.abc import Mapping, Set
from dataclasses import asdict, is_dataclass
from datetime import date, time
from enum import Enum
from numbers import Number
from typing import Any

from pydantic import BaseModel, ValidationError

from projects.formats.files import SURROGATE, JsonDecoder
from schema.answers import Answer, PageText, Reading, TextBox
from schema.errors import Refusal, explain
from schema.labels import Place
from schema.limits import TOO_DEEP

BOX_SLACK = 0.5
"""A box further off the page than this is in another unit, and clamping it would hide that."""

JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?")


class JsonNumber(str):
    """A JSON number as it was written: 189.00 never passes through a float."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise Refusal(f'"{key}" is given twice')
    return found


class _Decoder(JsonDecoder):
    def raw_decode(self, s: str, idx: int = 0) -> tuple[Any, int]:
        value, end = super().raw_decode(s, idx)
        if SURROGATE.search(s, idx, end) and (half := re.search("[\ud800-\udfff]", json_text(value))):
            raise Refusal(f"it holds half of a \\u surrogate pair, {half[0]!a}")
        return value, end


# NaN is how data frames write an empty cell.
DECODER = _Decoder(
    parse_float=JsonNumber,
    parse_int=JsonNumber,
    parse_constant=lambda word: None if word == "NaN" else word,
    object_pairs_hook=_object,
)


def decoded(text: str) -> Any:
    """Returns the value in a JSON text, or refuses with the cause alone."""
    try:
        return DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise Refusal(str(error)) from None


def as_decoded(value: Any) -> Any:
    """Returns Python's values, pydantic models and dataclasses as `decoded` would return their JSON."""
    try:
        return decoded(json_text(_plain(value)))
    except RecursionError:
        raise Refusal(TOO_DEEP) from None


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return _plain(value.model_dump(by_alias=True))
    if is_dataclass(value) and not isinstance(value, type):
        return _plain(asdict(value))
    if isinstance(value, Enum):
        return _plain(value.value)
    if isinstance(value, Mapping):
        return {str(_plain(key)): _plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple | Set):
        return [_plain(item) for item in value]
    return _plain_scalar(value)


def _plain_scalar(value: Any) -> Any:
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, Number):
        text = str(value)
        return JsonNumber(text) if JSON_NUMBER.fullmatch(text) else None if text.lower() == "nan" else text
    return value.isoformat() if isinstance(value, date | time) else str(value)


def answers_line(name: str, reading: Reading, *, numbers: bool = True) -> str:
    """Returns a reading as a line of JSON, without a line end.

    Reading it back gives the same reading, unless `numbers` is off and they are written as text.
    """
    record: dict[str, Any] = {"document": name}
    if reading.error is not None:
        record["error"] = reading.error
    if reading.fields or reading.error is None:
        record["fields"] = _written(reading.fields, numbers)
    if reading.tables:
        record["tables"] = {table: [_written(row, numbers) for row in rows] for table, rows in reading.tables.items()}
    if reading.pages:
        record["pages"] = [
            {"page": page.page, **page.model_dump(mode="json", exclude_defaults=True)} for page in reading.pages
        ]
    return json_text(record)


def members_of(record: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in record.items()}


def _is_list_of_objects(given: Any) -> bool:
    return isinstance(given, list) and all(isinstance(each, dict) for each in given)


def pages_from(members: dict[str, Any]) -> tuple[PageText, ...]:
    """Returns the text from `pages`, or from a `text` whose pages are parted by form feeds."""
    given = members.get("pages")
    text = members.get("text")
    if not isinstance(given, list):  # some tools put a count there
        if not isinstance(text, str):
            return ()
        first, *later = text.removesuffix("\f").split("\f")
        given = [{"text": first, "boxes": members.get("boxes")}, *later]
    try:
        pages = tuple(_page(page, number) for number, page in enumerate(given, 1))
    except ValidationError as error:
        raise Refusal(f"pages: {explain(error)}") from None
    if len({page.page for page in pages}) < len(pages):
        raise Refusal('a page is given twice in "pages"')
    return pages


def _page(given: Any, number: int) -> PageText:
    members = members_of(given) if isinstance(given, dict) else {"text": given}
    listed = members.get("boxes") or members.get("words") or []
    if not _is_list_of_objects(listed):
        raise Refusal('"boxes" must be a list of objects with "text" and "box"')
    boxes = tuple(TextBox(text=each.get("text", ""), box=_place(each).box) for each in map(members_of, listed))
    text = members.get("text")
    if text is None:
        text = " ".join(box.text for box in boxes)
    return PageText(page=members.get("page") or number, text=text, boxes=boxes)


def leaf_members(given: Any) -> dict[str, Any]:
    """Returns a bare value, or an object with one, as members. stickler calls them `_value` and `_confidence`."""
    if not isinstance(given, dict):
        return {"value": given}
    members = members_of(given)
    if "_value" not in members:
        return members
    return members | {key[1:]: value for key, value in members.items() if key.startswith("_")}


def answer_from(given: Any) -> Answer:
    """Returns the answer in a bare value, or in an object with a `value` or a `reason`."""
    members = leaf_members(given)
    if "value" not in members and "reason" not in members:
        raise Refusal('an answer that is an object needs a "value"')
    value = members.get("value")
    answer = Answer(
        value=_text(value),
        number=isinstance(value, JsonNumber),
        places=_places(members),
        confidence=members.get("confidence"),
        reason=members.get("reason"),
        located=members.get("located") or False,
        mentions=members.get("mentions") or (),
        wrong_shape=members.get("wrong_shape") or False,
        starts=members.get("starts") or (),
    )
    if not math.isfinite(answer.confidence or 0):
        raise Refusal("a confidence must be a finite number")
    return answer


def _text(value: Any) -> str | None:
    if value is None:
        return None
    if isinstance(value, list | dict):
        raise Refusal("a value is text, a number, true, false or null")
    return json.dumps(value) if isinstance(value, bool) else str(value)


def _places(members: dict[str, Any]) -> tuple[Place, ...]:
    """Returns an answer's `places`, or else the one that its own `page` and `box` give."""
    if places := members.get("places"):
        if not _is_list_of_objects(places):
            raise Refusal('"places" must be a list of objects with "page" and "box"')
        return tuple(map(_place, places))
    return () if members.get("box") is None else (_place(members),)


def _place(given: dict[str, Any]) -> Place:
    box = given.get("box")
    page = given.get("page")
    if not isinstance(box, list) or len(box) != 4 or not all(_is_number(edge) for edge in box):
        raise Refusal("a box is four numbers: [left, top, right, bottom]")
    if not all(-BOX_SLACK <= float(edge) <= 1 + BOX_SLACK for edge in box):
        raise Refusal("a box is in 0..1 of the page. Divide by the page's width and height")
    more = {key: given[key] for key in ("printing", "exact") if key in given}
    return Place.model_validate({"page": page or 1, "box": box, **more})


def _is_number(given: Any) -> bool:
    return isinstance(given, JsonNumber) or bool(JSON_NUMBER.fullmatch(str(given)))


def _written(answers: dict[str, Answer], numbers: bool) -> dict[str, Any]:
    return {name: _written_answer(answer, numbers) for name, answer in answers.items()}


def _written_answer(answer: Answer, numbers: bool) -> Any:
    value = answer.value
    if value is not None and numbers and answer.number and JSON_NUMBER.fullmatch(value):
        value = JsonNumber(value)
    more = answer.model_dump(mode="json", exclude_defaults=True, exclude={"value", "number", "places"})
    places = [place.model_dump(mode="json", exclude_defaults=True) for place in answer.places]
    if places:
        more = places[0] | more
    if len(places) > 1:
        more["places"] = places
    return {"value": value, **more} if more else value


def json_text(value: Any) -> str:
    """Returns JSON on one line, with each number as it was written."""
    if isinstance(value, JsonNumber):
        return str(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json_text(key)}: {json_text(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(json_text, value)) + "]"
    # Some tools end a line at these.
    return re.sub("[\x85\u2028\u2029]", lambda mark: f"\\u{ord(mark[0]):04x}", json.dumps(value, ensure_ascii=False))
