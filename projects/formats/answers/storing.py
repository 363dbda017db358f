"""Storing answers that were made elsewhere as a run."""

from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple, TypeVar

from projects.editing.extra_fields import added_fields
from projects.formats.reports import RunReport
from projects.formats.shaped_answers import ClassShapes
from projects.names.answered import AnsweredDocuments, document_of, refuse_answering_twice
from projects.names.fields import Names
from projects.project import Project
from projects.store.documents import Filter
from projects.system.api_keys import hide
from projects.system.parking import ParkedDict
from schema.answers import Reading, Spent
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Truth
from schema.runs import Request, Setup
from schema.text import storable
from schema.wording import some

T = TypeVar("T")

IMPORTED = "imported"
"""The reader of such a run."""
OMITTED = "The answers file has no line for this document."
NO_OBJECT = "There is no answer for this document."


class NewRun(NamedTuple):
    name: str
    file_name: str
    """That of the answers."""
    replace: bool
    partial: bool
    is_shaped: bool = False
    """They were read by the schema's JSON shape, so their names stand, and each document has an object of its own."""


def store_run(
    project: Project,
    new: NewRun,
    readings: Iterable[tuple[str, Reading]],
    named: AnsweredDocuments,
    options: Mapping[str, object] | None = None,
) -> RunReport:
    """Stores the readings of the project's documents as a run. `options` are recorded in its setup."""
    speller = _Speller(project.schema, is_exact=new.is_shaped)
    matched: ParkedDict[int, Reading] = ParkedDict()
    unknown = []
    for given, reading in readings:
        if known := named.documents.get(given):
            document = document_of(project, known)
            matched[document.id] = speller.reading(reading, project.labels.class_and_extra_fields(document.id))
        else:
            unknown.append(given)
    refuse_answering_twice(named.documents, new.file_name)
    _refuse_if_none(named, new, unknown)
    omitted = [] if new.partial else _checked_but_not_in(project, matched)
    matched.update((document.id, Reading(error=NO_OBJECT if new.is_shaped else OMITTED)) for document in omitted)
    _save(project, new, matched, Setup(reader=IMPORTED, options={"file": storable(new.file_name), **(options or {})}))
    omitted_names = [each.name for each in omitted]
    return RunReport(project.runs.get(new.name), unknown, list(speller.unknown), omitted_names, list(named.notes))


def _refuse_if_none(named: AnsweredDocuments, new: NewRun, unknown: list[str]) -> None:
    if not named.documents:
        cause = " ".join(named.notes) or "A name is the file's stem."
        raise Refusal(f"{new.file_name} names no document of this project: {some(unknown)}. {cause}")


def labelled_classes(project: Project, named: AnsweredDocuments) -> dict[str, str | None]:
    """Returns the labelled class of each document, by the answers' name for it."""
    if not project.schema.class_field:
        return dict.fromkeys(named.documents)
    ids = {name: document_of(project, known).id for name, known in named.documents.items()}
    return {name: project.labels.class_and_extra_fields(each).class_name(project.schema) for name, each in ids.items()}


def _checked_but_not_in(project: Project, answered: Container[int]) -> list[Document]:
    checked = project.documents.ids(Filter(with_checked_labels=True))
    return project.documents.many([each for each in checked if each not in answered])


def _save(project: Project, new: NewRun, readings: Mapping[int, Reading], setup: Setup) -> None:
    with project.database.transaction():
        run = project.runs.start(new.name, setup, readings, replace=new.replace)
        for document_id, reading in readings.items():
            reply = reading.reply
            if reading.spent or (reply and (new.is_shaped or reply.input_tokens or reply.output_tokens)):
                request = imported_request(project.documents.get(document_id), reading, run.started)
                answers = reading.but(reply=None, spent=None, notices=(), error=request.error)
                project.runs.store_request(run.id, request, answers)
            else:
                project.runs.store(run.id, document_id, reading)


def imported_request(document: Document, reading: Reading, started: str) -> Request:
    """Returns the record that a run made here would have, from which its time, tokens and cost are worked out."""
    spent = reading.spent or Spent()
    return Request(
        document_id=document.id,
        started=started,
        seconds=spent.seconds,
        pages=len(document.pages) or 1,  # a gold file tells of no pages
        file_hash=document.hash,
        error=reading.error and hide(reading.error),
        reply=reading.reply and reading.reply.but(raw=hide(reading.reply.raw)),
        cost=spent.cost,
        currency=spent.currency,
        notices=reading.notices,
    )


class _Speller:
    """Gives fields, tables and columns the schema's spelling, and notes the names that it lacks."""

    def __init__(self, schema: Schema, *, is_exact: bool) -> None:
        self.unknown: dict[str, None] = {}
        self._is_exact = is_exact
        self._shapes = ClassShapes(schema)
        self._schema = schema
        self._tables = Names(table.name for table in schema.tables)
        self._columns = {table.name: Names(column.name for column in table.columns) for table in schema.tables}

    def reading(self, reading: Reading, truth: Truth) -> Reading:
        class_name = truth.class_name(self._schema)
        own = self._shapes.of_class(class_name).schema if class_name else self._schema
        fields = Names(field.name for field in (*own.fields, *added_fields(self._schema, truth)))
        tables = self._spelt(reading.tables, self._tables)
        for name in tables.keys() & self._columns.keys():
            tables[name] = tuple(self._spelt(row, self._columns[name], f"{name} · ") for row in tables[name])
        return reading.but(fields=self._spelt(reading.fields, fields), tables=tables)

    def _spelt(self, given: dict[str, T], names: Names, prefix: str = "") -> dict[str, T]:
        spelt: dict[str, T] = {}
        for typed, value in given.items():
            name = names.find(typed)
            is_in_a_list = "[]" in typed  # items[].total is not the field items_total
            if name is None or (name != typed and (self._is_exact or is_in_a_list or name in given or name in spelt)):
                name = typed
                self.unknown[prefix + typed] = None
            spelt[name] = value
        return spelt
