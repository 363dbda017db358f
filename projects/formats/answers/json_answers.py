"""A pipeline's answers in the shape of the user's JSON Schema. Reading them needs no project."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from projects.formats.answers.json_files import GivenObject, given_objects
from projects.formats.answers.objects.one_answer import OneAnswer
from projects.formats.answers.objects.own_shape import is_own_shape
from projects.formats.answers.objects.roots import WHOLE, at_root, likely_root, opened
from projects.formats.answers_json import as_decoded, json_text
from projects.formats.reports import listing
from projects.formats.shaped_answers import ClassShapes
from projects.names.known import Catalogue
from projects.system.parking import ParkedDict
from projects.system.progress import Monitor
from schema.answers import Reading, Reply
from schema.errors import Refusal
from schema.fields import Schema
from schema.wording import some

AnswersSource = str | Path | Mapping[str, Any]
"""A folder, a file, or dicts and pydantic models by document name."""

_SAMPLED = 20


class ReadAnswers(NamedTuple):
    readings: Mapping[str, Reading]
    """Each has its tokens and model in `reply`, and its time and cost in `spent`."""
    warnings: list[str]
    """Such as which values have the wrong shape."""
    notes: list[str]
    """Which members gave the time and the cost."""
    errors: dict[str, str]
    """Those of the readings."""


class JsonAnswers:
    """The objects by the names that they give their documents. They are read once those documents are known."""

    def __init__(self, source: AnswersSource, catalogue: Catalogue, monitor: Monitor | None = None) -> None:
        if isinstance(source, Mapping):
            self.path = Path("answers")
            self._objects = ParkedDict((str(name), _from_python(str(name), value)) for name, value in source.items())
        else:
            self.path = Path(source)
            self._objects = given_objects(self.path, catalogue, monitor or Monitor())

    @property
    def names(self) -> list[str]:
        return list(self._objects)

    def likely_root(self, schema: Schema, classes: Mapping[str, str | None]) -> str | None:
        """Returns the member under which most of the first few objects plainly have their values."""
        shapes = ClassShapes(schema)
        votes: Counter[str | None] = Counter()
        for name, given in islice(self._readable(classes), _SAMPLED):
            labelled = classes.get(name)
            if is_own_shape(shapes, labelled, given):
                votes[None] += 1
            elif root := likely_root(shapes, labelled, given):
                votes[root] += 1
            elif not OneAnswer(shapes, labelled, given).envelope.failure():
                votes[None] += bool(shapes.known_members(labelled, given))
        return next((root for root, count in votes.most_common(1) if count), None)

    def read(
        self, schema: Schema, classes: Mapping[str, str | None], root: str | None, monitor: Monitor | None = None
    ) -> ReadAnswers:
        """Returns the readings. `classes` has the objects that mean a document, each with its labelled class."""
        self._refuse_unreadable(classes)
        self._refuse_wrong_root(schema, classes, root)
        monitor = monitor or Monitor()
        shapes = ClassShapes(schema)
        readings: ParkedDict[str, Reading] = ParkedDict()
        errors = {}
        findings = _Findings()
        for done, (name, given) in enumerate(self._objects.items()):
            monitor.report(done, len(self._objects), f"Reading {given.title}")
            answer = OneAnswer(shapes, classes.get(name), given.value, root)
            reading = readings[name] = _reading(answer, given)
            if reading.error:
                errors[name] = reading.error
            if name in classes:
                findings.add(name, reading, answer.envelope.sources)
        warnings = [*self._all_missing(schema, classes, findings.members), *findings.warnings()]
        return ReadAnswers(readings, warnings, findings.notes(), errors)

    def _all_missing(self, schema: Schema, classes: Mapping[str, str | None], given: set[str]) -> Iterator[str]:
        """Yields a warning if the answers have members, and the schema has none of them."""
        if given and given.isdisjoint(schema.names):
            likely = self.likely_root(schema, classes)
            fix = f"The values are under {likely} (--root {likely})." if likely else "Are they for another schema?"
            yield f"No member of the answers is in the schema, so every value counts as missing. {fix}"

    def _readable(self, classes: Mapping[str, str | None]) -> Iterator[tuple[str, Any]]:
        """Yields the documents' objects by name or, where none means a document, all."""
        for name in [name for name in self._objects if name in classes] or self.names:
            given = self._objects[name]
            if not given.problem:
                yield name, given.value

    def _refuse_unreadable(self, classes: Mapping[str, str | None]) -> None:
        if self._objects and not any(self._readable(classes)):
            first = self._objects[next(iter(classes or self._objects))]
            raise Refusal(f"No answer in {self.path.name} can be read. {first.title}: {first.problem}.")

    def _refuse_wrong_root(self, schema: Schema, classes: Mapping[str, str | None], root: str | None) -> None:
        if root == WHOLE or (root and any(at_root(given, root).found for _, given in self._readable(classes))):
            return
        likely = self.likely_root(schema, classes)
        if root:
            fix = f"The values are under {likely} (--root {likely})." if likely else "Leave the root out (--root)."
            raise Refusal(f"No answer in {self.path.name} has a member {root}. {fix}")
        if likely:
            raise Refusal(
                f"In {self.path.name} the values are under {likely}. Give that as the root (--root {likely}), "
                f"or {WHOLE} to read each object as it is."
            )


class _Findings:
    """What there is to say of the documents' readings."""

    def __init__(self) -> None:
        self.members: set[str] = set()
        self._misshapen: list[str] = []
        self._noticed: dict[str, list[str]] = defaultdict(list)
        self._sources: dict[str, str] = {}

    def add(self, name: str, reading: Reading, sources: dict[str, str]) -> None:
        self.members.update(reading.fields, reading.tables)
        self._misshapen += [f"{value} in {name}" for value in _of_wrong_shape(reading)]
        for notice in reading.notices:
            self._noticed[notice].append(name)
        self._sources = sources | self._sources

    def warnings(self) -> Iterator[str]:
        yield from listing("Of the wrong shape, so never correct", self._misshapen)
        for notice, names in self._noticed.items():
            yield f"In {some(names)}: {notice}"

    def notes(self) -> list[str]:
        return [f"The {what} is taken from {path}." for what, path in self._sources.items()]


def _of_wrong_shape(reading: Reading) -> list[str]:
    cells = (
        (f"{table}.{name}", cell)
        for table, rows in reading.tables.items()
        for row in rows
        for name, cell in row.items()
    )
    return list(dict.fromkeys(name for name, answer in chain(reading.fields.items(), cells) if answer.wrong_shape))


def _reading(answer: OneAnswer, given: GivenObject) -> Reading:
    reply = Reply(raw=given.raw)
    if given.problem:
        return Reading(error=f"The answer can't be read. {given.title}: {given.problem}.", reply=reply)
    try:
        reading = answer.reading(reply)
    except Refusal as refusal:
        return answer.with_figures(Reading(error=f"The answer can't be used. {given.title}: {refusal}."), reply)
    return reading.but(error=f"The answer reports a failure: {reading.error}") if reading.error else reading


def _from_python(name: str, value: Any) -> GivenObject:
    """Returns a dict or a model as if from a file. An exception, as `asyncio.gather` returns them, is a failure."""
    if isinstance(value, BaseException):
        value = {"fields": {}, "error": f"{type(value).__name__}: {value}"}
    try:
        given = opened(as_decoded(value))
    except Refusal as refusal:
        return GivenObject(name, problem=f"not valid JSON ({refusal})")
    return GivenObject(name, given, json_text(given))
