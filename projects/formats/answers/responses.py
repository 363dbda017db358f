"""What another system said of a document, under its own names and before any mapping."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from projects.formats.answers_json import BOX_SLACK, JsonNumber
from schema.answers import PageText, Reply, TextBox
from schema.errors import Refusal
from schema.geometry import Box
from schema.labels import Place
from schema.text import clean


class ServiceValue(NamedTuple):
    """One value. A name may have several in a document."""

    name: str
    printed: str
    parsed: str = ""
    """The service's own reading of a date, an amount, a tick or a currency. A number is a `JsonNumber`."""
    places: tuple[Place, ...] = ()
    confidence: float | None = None
    table: str = ""
    row: int = 0
    line: int = 0
    """In a CSV file."""


@dataclass
class Response:
    document: str
    candidates: list[ServiceValue] = field(default_factory=list)
    pages: tuple[PageText, ...] = ()
    error: str | None = None
    reply: Reply | None = None
    lost_boxes: bool = False
    """Some lay on the service's own image of a page, with no way back to the page."""


class Node:
    """A part of a JSON response. Keys match in any case, with or without underscores; a missing one is empty."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __bool__(self) -> bool:
        return self.value is not None

    def __getitem__(self, key: str) -> "Node":
        if not isinstance(self.value, dict):
            return Node(None)
        return Node(self.value[key] if key in self.value else self._loose.get(key.lower()))

    def first(self, *keys: str) -> "Node":
        """Returns the first of these members that is there, since versions of a service name them differently."""
        return next(filter(None, map(self.__getitem__, keys)), Node(None))

    @cached_property
    def _loose(self) -> dict[str, Any]:
        return {key.replace("_", "").lower(): value for key, value in self.value.items()}

    def __iter__(self) -> Iterator["Node"]:
        return map(Node, self.value if isinstance(self.value, list) else ())

    def members(self) -> list[tuple[str, "Node"]]:
        return [(key, Node(value)) for key, value in self.value.items()] if isinstance(self.value, dict) else []

    @property
    def text(self) -> str:
        if isinstance(self.value, bool):
            return str(self.value).lower()
        return self.value if isinstance(self.value, str) else ""

    @property
    def number(self) -> float | None:
        if not self:
            return None
        with suppress(ValueError):
            number = float(self.text)
            if math.isfinite(number):
                return number
        raise Refusal(f"{str(self.value)[:40]!r} stands where a number belongs")

    @property
    def integer(self) -> int:
        return int(self.number or 0)

    @property
    def as_number(self) -> str:
        return JsonNumber(self.text) if self.text else ""


def caption(printed: str) -> str:
    """Returns the name that a value goes by if the service knows only what is printed beside it."""
    return clean(printed).rstrip(":： ")


def with_pairs(fields: list[ServiceValue], pairs: Iterable[ServiceValue]) -> list[ServiceValue]:
    """Returns a model's fields, and a form's captioned values. Beside fields, those answer only if they are mapped."""
    prefix = "FORM:" if fields else ""
    return fields + [pair._replace(name=prefix + pair.name) for pair in pairs if pair.name]


def least_confidence(nodes: Iterable[Node], scale: float = 1) -> float | None:
    """Returns the confidence in an answer that is right only if all of its parts are, such as its name and its text."""
    each = (confidence(node["confidence"], scale) for node in nodes)
    return min((sure for sure in each if sure is not None), default=None)


def confidence(node: Node, scale: float = 1) -> float | None:
    """Returns a confidence in 0..1, from one in 0..`scale`."""
    number = node.number
    return None if number is None else round(min(1.0, max(0.0, number / scale)), 6)


def box_of(polygon: Node, width: float | None = 1, height: float | None = 1) -> Box | None:
    """Returns the box round a polygon, or None if it isn't on a page of that size."""
    corners = corners_of(polygon)
    if len(corners) < 2 or not width or not height:
        return None
    return on_page(Box.around((x / width, y / height) for x, y in corners))


def corners_of(polygon: Node) -> list[tuple[float, float]]:
    numbers = [coordinate.number or 0 for corner in polygon for coordinate in _coordinates(corner)]
    return list(zip(numbers[::2], numbers[1::2], strict=False))


def _coordinates(corner: Node) -> list[Node]:
    """Returns the numbers in a polygon's member: a point whose zeros may be left out, a pair, or one number."""
    if isinstance(corner.value, dict):
        return [corner["x"], corner["y"]]
    return list(corner) or [corner]


def on_page(box: Box) -> Box | None:
    """Returns the box cut to the page, or None if it is so far off that it must be in another unit."""
    fits = box.width >= 0 and box.height >= 0 and all(-BOX_SLACK <= edge <= 1 + BOX_SLACK for edge in box)
    return box.clamped() if fits else None


def places(boxes: Iterable[tuple[int, Box | None]]) -> tuple[Place, ...]:
    return tuple(Place(page=page, box=box) for page, box in boxes if box)


def page_text(page: int, text: str, boxes: Iterable[tuple[str, Box | None]]) -> PageText:
    kept = tuple(TextBox(text=word.strip(), box=box) for word, box in boxes if box and word.strip())
    return PageText(page=page, text=text.strip("\n"), boxes=kept)


def failure(response: Node) -> str:
    """Returns the message of a saved error, in any of the services' shapes, or nothing."""
    error = response["error"] or next(iter(response["analyzeResult"]["errors"]), Node(None))
    if not error and "__type" in dict(response.members()):
        return f"{response['__type'].text}: {response['message'].text}"
    return error.text or ": ".join(filter(None, (error["code"].text, error["message"].text)))
