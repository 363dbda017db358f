"""The checked values that each page prints, beside what a run read of that page."""

from collections.abc import Iterator
from typing import NamedTuple

from evaluation.metrics.text.surroundings import Surroundings
from evaluation.scoring.cases import Case, Pointer
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.answers import Reading
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Label, Place, Slot, Truth
from schema.nesting.numbering import row_numbers
from schema.nesting.titles import title_of
from schema.runs import Run

WHOLE = 0
"""In place of a page's number: all of a document's pages together."""


class PrintedValue(NamedTuple):
    """A field, an extra field or a table's cell."""

    slot: Slot
    name: str
    field: FieldDef
    label: Label
    surroundings: tuple[Surroundings, ...] = ()
    """The page's own words round it, once they have been looked up."""

    @property
    def text(self) -> str:
        return self.label.printed or self.label.value or ""

    def places(self, page: int) -> list[Place]:
        return [place for place in self.label.places if page in (WHOLE, place.page)]


class ReadDocument(NamedTuple):
    document: Document
    values: list[PrintedValue]
    texts: dict[int, str]
    """By page, or under `WHOLE` alone where the reader gave several pages as one text."""
    error: str | None
    raw: str
    """What a failed request sent back."""

    def text(self, page: int) -> str:
        return "\n\n".join(self.texts.values()) if page == WHOLE else self.texts.get(page, "")

    def pages_of(self, value: PrintedValue) -> list[int]:
        if len(self.texts) == 1:
            return list(self.texts)
        return list(dict.fromkeys(place.page for place in value.label.places)) or [WHOLE]

    def by_page(self) -> dict[int, list[PrintedValue]]:
        """Returns each value once, on the page of its first place."""
        pages: dict[int, list[PrintedValue]] = {}
        for value in self.values:
            pages.setdefault(self.pages_of(value)[0], []).append(value)
        return pages

    def case(self, value: PrintedValue, verdict: str, read: str, why: str) -> Case:
        failed = verdict != "correct"
        title = title_of(value.slot.column or value.slot.name)
        pointers = (Pointer(title, value.label.places, failed),) if value.label.places else ()
        why = f"{value.name}: {why}" if value.slot.row else why
        document = self.document
        return Case(document.id, document.name, value.slot, verdict, failed, value.text, read, why, pointers)


def printed_values(schema: Schema, truth: Truth) -> list[PrintedValue]:
    """Returns the checked values that the document prints, in the schema's order."""
    values = [
        PrintedValue(Slot(field.name), field.name, field, truth.fields[field.name])
        for field in truth.field_defs(schema)
        if field.name in truth.fields and field.name != schema.class_field
    ]
    for table in schema.tables:
        values += _cells(table, truth)
    return [value for value in values if value.label.checked and value.label.state == "found"]


def _cells(table: TableDef, truth: Truth) -> Iterator[PrintedValue]:
    rows = truth.rows(table.name)
    for number, row in zip(row_numbers(table, rows), rows, strict=True):
        for column in table.columns:
            if cell := row.cells.get(column.name):
                name = f"{table.name}, row {number}, {column.name}"
                yield PrintedValue(Slot(table.name, row.id, column.name), name, column, cell)


class ReadDocuments:
    """The documents that the run's first repeat has read, or failed on. Each is fetched when it is reached."""

    def __init__(self, project: TruthAndAnswers, run: Run) -> None:
        self._project, self._run = project, run
        self._schema = project.schema
        if not any(self._readings()):
            raise Refusal(f"The run {run.name} has read no document yet. Finish the run first.")
        if not self._has_text() and any(reading.error is None for _, reading in self._readings()):
            raise Refusal(
                f"The run {run.name} holds no text, so there is nothing to measure. Choose a run of the text or ocr "
                "reader, or of a vision setup with the prompt transcribe."
            )

    def _readings(self) -> Iterator[tuple[Document, Reading]]:
        for document in self._project.documents:
            if reading := self._project.runs.reading(self._run.id, document.id):
                yield document, reading

    def _has_text(self) -> bool:
        return any(reading.pages for _, reading in self._readings())

    def each(self, monitor: Monitor, doing: str = "Reading the text") -> Iterator[ReadDocument]:
        total = self._run.planned
        for done, (document, reading) in enumerate(self._readings()):
            monitor.report(min(done, total), total, doing)
            yield self._read(document, reading)

    def get(self, key: int) -> ReadDocument | None:
        """Returns None if the document or its reading has gone."""
        documents, reading = self._project.documents.many([key]), self._project.runs.reading(self._run.id, key)
        return self._read(documents[0], reading) if documents and reading else None

    def _read(self, document: Document, reading: Reading) -> ReadDocument:
        values = printed_values(self._schema, self._project.labels.counted(document.id))
        raw = "" if reading.error is None else _raw(self._project, self._run, document.id, reading)
        return ReadDocument(document, values, _texts(document, reading), reading.error, raw)


def shown_text(project: TruthAndAnswers, run: Run, document_id: int) -> str:
    """Returns what the reader returned for one document, untouched."""
    reading = project.runs.reading(run.id, document_id)
    if reading is None:
        return ""
    if reading.error is not None:
        return f"The request failed: {reading.error}\n\n{_raw(project, run, document_id, reading)}".strip()
    if len(reading.pages) == 1:
        return reading.pages[0].text
    return "\n\n".join(f"=== Page {page.page} ===\n{page.text}" for page in reading.pages)


def _texts(document: Document, reading: Reading) -> dict[int, str]:
    pages = () if reading.error is not None else reading.pages
    if len(document.pages) > 1 and [page.page for page in pages] == [1]:
        return {WHOLE: pages[0].text}
    numbers = range(1, len(document.pages) + 1)
    return {number: "\n".join(page.text for page in pages if page.page == number) for number in numbers}


def _raw(project: TruthAndAnswers, run: Run, document_id: int, reading: Reading) -> str:
    requests = [each for each in project.runs.requests(run.id, document_id) if each.round == (1, 0)]
    reply = requests[-1].reply if requests else reading.reply
    return (reply.raw if reply else "") or "\n".join(page.text for page in reading.pages)
