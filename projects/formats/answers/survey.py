"""Another system's responses, held against a project: what they name, and the readings that a mapping makes."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from projects.formats.answers import answers_csv, saved
from projects.formats.answers.mapping import Pairs, resolve, targets
from projects.formats.answers.responses import Response, ServiceValue
from projects.formats.answers_json import JsonNumber
from projects.formats.reports import listing
from projects.names.answered import answered_documents
from projects.names.known import Catalogue
from projects.project import Project
from projects.system.parking import ParkedDict
from projects.system.progress import Monitor
from schema.answers import Answer, Reading
from schema.fields import FieldDef
from schema.normalise import Value, normalise
from schema.text import clean
from schema.values.compare import may_match
from schema.wording import plural, some


class TheirField(NamedTuple):
    name: str
    table: str
    example: str
    documents: int
    """How many have a value for it."""


class Survey:
    """Reads the responses once, so that a person can try several mappings on them."""

    def __init__(self, project: Project, path: Path, format: str, monitor: Monitor | None = None) -> None:
        self.format = format
        self.schema = project.schema
        self._title = path.name
        if format == "csv":
            self._responses = answers_csv.read_responses(project, path)
            self.named = answered_documents(self._responses, Catalogue.of(project), path)
        else:
            self._responses, self.named = saved.read_responses(project, path, format, monitor or Monitor())
        self.unknown = [name for name in self._responses if name not in self.named.documents]
        self.fields = _their_fields(self._responses.values())
        self.errors: list[tuple[str, str]] = []
        """Each after its document's name."""
        self._only_text: list[str] = []
        self._lost_boxes: list[str] = []
        for response in self._responses.values():
            self._note_shortfalls(response)
        self._targets = targets(self.schema)
        self._disputed: Counter[str] = Counter()

    def _note_shortfalls(self, response: Response) -> None:
        if response.error:
            self.errors.append((response.document, response.error))
        if response.pages and not response.candidates:
            self._only_text.append(response.document)
        if response.lost_boxes:
            self._lost_boxes.append(response.document)

    def pairs(self, chosen: Pairs) -> Pairs:
        return resolve(self.schema, self.format, {field.name: field.table for field in self.fields}, chosen)

    def options(self, field: TheirField) -> list[str]:
        """Returns what one of their fields can be mapped to: only a cell can fill a column."""
        return [title for title, term in self._targets.items() if field.table or not term.table]

    def unanswered(self, pairs: Pairs) -> list[str]:
        """Returns our fields and columns that nothing in these files maps to."""
        reached = {pairs.get(field.name) for field in self.fields}
        return [title for title in self._targets if title not in reached]

    def left_out(self, pairs: Pairs) -> list[str]:
        return [field.name for field in self.fields if field.documents and not pairs.get(field.name)]

    def matches(self) -> str:
        """Says how many of the documents the project has, and how many responses are errors."""
        total = len(self._responses)
        errors = [error for _, error in self.errors]
        parts = [f"{total - len(self.unknown):,} of {plural(total, 'document')} found in the project."]
        if self.unknown:
            parts.append(f"Not found: {some(self.unknown, 3)}.")
        if errors:
            parts.append(f"{plural(len(errors), 'error')}, such as: {errors[0][:160]}")
        return " ".join(parts)

    def readings(self, pairs: Pairs) -> tuple[Mapping[str, Reading], list[str]]:
        """Returns the readings by document, and notes on how they were made."""
        self._disputed.clear()
        responses: Iterable[Response] = self._responses.values()
        if self.format == "csv":
            fields = {name: self._targets[target].field for name, target in pairs.items() if target}
            responses = answers_csv.mapped_cells(responses, fields, self._title)
        ranks = {name: rank for rank, name in enumerate(pairs)}
        readings = ParkedDict((response.document, self._reading(response, pairs, ranks)) for response in responses)
        disputed = [f"{name} ({count:,})" for name, count in self._disputed.most_common()]
        notes = []
        if unanswered := self.unanswered(pairs):
            notes.append(
                f"Nothing in these files maps to {some(unanswered, 20)}: where printed, they score as missing."
            )
        notes += listing("Not mapped, so left out", self.left_out(pairs), 20)
        notes += listing("Given more than once with different values, so the most confident was taken", disputed, 20)
        notes += listing("With the pages' text, but no values", self._only_text, 5)
        notes += listing("Without boxes, as the service's straightening of a page can't be undone", self._lost_boxes, 5)
        return readings, notes

    def _reading(self, response: Response, pairs: Pairs, ranks: dict[str, int]) -> Reading:
        if response.error:
            return Reading(error=response.error, reply=response.reply)
        fields: dict[str, list[ServiceValue]] = {}
        tables: dict[str, dict[tuple[str, int], dict[str, list[ServiceValue]]]] = {}
        for each in response.candidates:
            target = pairs.get(each.name)
            if not target:
                continue
            if table := self._targets[target].table:
                row = tables.setdefault(table, {}).setdefault((each.table, each.row), {})
                row.setdefault(target, []).append(each)
            else:
                fields.setdefault(target, []).append(each)

        def answers(given: dict[str, list[ServiceValue]]) -> dict[str, Answer]:
            found = ((self._targets[target].field, candidates) for target, candidates in given.items())
            return {field.name: self._answer(field, candidates, ranks) for field, candidates in found}

        rows = {
            table: tuple(row for row in map(answers, given.values()) if any(cell.value for cell in row.values()))
            for table, given in tables.items()
        }
        return Reading(fields=answers(fields), tables=rows, pages=response.pages, reply=response.reply)

    def _answer(self, field: FieldDef, candidates: list[ServiceValue], ranks: dict[str, int]) -> Answer:
        """Picks, blind to the truth, by the first name in the mapping, then by confidence, then the earliest."""
        filled = [each for each in candidates if _value(field, each).strip()]
        if not filled:
            return Answer()
        best = min(filled, key=lambda each: (ranks[each.name], -(each.confidence or 0)))
        first, *others = (self._read(field, each) for each in filled if each.name == best.name)
        if not all(may_match(first, other) for other in others):
            self._disputed[best.name] += 1
        value = _value(field, best)
        return Answer(
            value=str(value), number=isinstance(value, JsonNumber), places=best.places, confidence=best.confidence
        )

    def _read(self, field: FieldDef, candidate: ServiceValue) -> Value:
        text = _value(field, candidate)
        return normalise(self.schema, field, text, number=isinstance(text, JsonNumber))


def _value(field: FieldDef, candidate: ServiceValue) -> str:
    """Returns the printed or the parsed text.

    A code such as 007 keeps its print even if it was taken for a number, and so does 19%, which may be parsed as 0.19.
    """
    is_number = isinstance(candidate.parsed, JsonNumber)
    as_printed = field.kind in ("text", "percent") or (field.kind == "code" and is_number)
    return (candidate.printed or candidate.parsed) if as_printed else (candidate.parsed or candidate.printed)


def _their_fields(responses: Iterable[Response]) -> list[TheirField]:
    tables: dict[str, str] = {}
    examples: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for response in responses:
        filled = set()
        for each in response.candidates:
            tables[each.name] = tables.get(each.name) or each.table
            if text := clean(each.printed or each.parsed):
                examples.setdefault(each.name, text)
                filled.add(each.name)
        counts.update(filled)
    return [TheirField(name, table, examples.get(name, ""), counts[name]) for name, table in tables.items()]
