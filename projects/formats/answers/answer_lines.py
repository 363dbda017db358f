"""A run as JSON Lines: one answers object a document, which names it."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from projects.formats.answers.objects.envelope import Envelope
from projects.formats.answers.objects.own_shape import own_reading
from projects.formats.answers_json import DECODER, members_of
from projects.formats.files import read_text
from projects.formats.shaped_answers import ClassShapes
from projects.system.parking import ParkedDict
from schema.answers import Reading, Reply
from schema.errors import Refusal
from schema.fields import Schema

_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
_ANSWERING = {"document", "fields", "tables", "pages", "text", "boxes", "error"}


class JsonLine(NamedTuple):
    number: int
    record: Any
    text: str


def json_lines(text: str, title: str) -> Iterator[JsonLine]:
    """Yields a file's objects. They may also be indented, or stand in one list."""
    line = 1
    start = end = 0
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            record, end = DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise Refusal(f"{title}, line {line}: not valid JSON ({error}).") from None
        except Refusal as error:
            raise Refusal(f"{title}, line {line}: {error}.") from None
        yield JsonLine(line, record, text[start:end])


class AnswerLines:
    """A file's objects by the names that it gives their documents. They are read once those documents are known."""

    def __init__(self, path: str | Path) -> None:
        self._title = Path(path).name
        self._lines: ParkedDict[str, tuple[int, str]] = ParkedDict()
        """Each object's line number and text."""
        for line in json_lines(read_text(path), self._title):
            name = self._name(line)
            if name in self._lines:
                earlier, _ = self._lines[name]
                raise self._refusal(line.number, f"{name} was already answered on line {earlier}. Keep one of the two")
            self._lines[name] = line.number, line.text
        if not self._lines:
            raise Refusal(f"{self._title} holds no answers.")

    @property
    def names(self) -> list[str]:
        return list(self._lines)

    def readings(self, schema: Schema, classes: Mapping[str, str | None]) -> Iterator[tuple[str, Reading]]:
        """Yields each name with its reading. `classes` has the labelled class of a document, by that name."""
        shapes = ClassShapes(schema)
        for name, (number, text) in self._lines.items():
            record = DECODER.decode(text)
            try:
                reading = _with_figures(own_reading(shapes, classes.get(name), record), record)
            except Refusal as error:
                raise self._refusal(number, str(error)) from None
            yield name, reading

    def _name(self, line: JsonLine) -> str:
        if not isinstance(line.record, dict):
            raise self._refusal(
                line.number, 'expected an object such as {"document": "D001", "fields": {"total": "9.00"}}'
            )
        name = members_of(line.record).get("document")
        if not isinstance(name, str) or not name.strip():
            raise self._refusal(line.number, '"document" must name the document')
        return name.strip()

    def _refusal(self, number: int, cause: str) -> Refusal:
        return Refusal(f"{self._title}, line {number}: {cause}.")


def _with_figures(reading: Reading, record: dict[str, Any]) -> Reading:
    beside = {key: value for key, value in members_of(record).items() if key not in _ANSWERING}
    if not beside:
        return reading
    envelope = Envelope([("", beside)])
    reply = envelope.on(Reply())
    return reading.but(reply=None if reply == Reply() else reply, spent=envelope.spent)
