"""Storing answers that were made elsewhere as a run."""

from collections.abc import Container, Mapping
from typing import NamedTuple, TypeVar

from projects.editing.extra_fields import added_fields
from projects.formats.reports import RunReport
from projects.names.answered import AnsweredDocuments, document_of, refuse_answering_twice
from projects.names.fields import Names
from projects.project import Project
from projects.store.documents import Filter
from schema.answers import Reading
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Truth
from schema.runs import Setup
from schema.text import storable
from schema.wording import some

T = TypeVar("T")

IMPORTED = "imported"
"""The reader of such a run."""
OMITTED = "The answers file has no line for this document."


class NewRun(NamedTuple):
    name: str
    file_name: str
    """That of the answers."""
    replace: bool
    partial: bool


def store_run(
    project: Project,
    new: NewRun,
    readings: Mapping[str, Reading],
    named: AnsweredDocuments,
    options: Mapping[str, object] | None = None,
) -> RunReport:
    """Stores the readings of the project's documents as a run. `options` are recorded in its setup."""
    unknown = [given for given in readings if given not in named.documents]
    refuse_answering_twice(named.documents, new.file_name)
    if not named.documents:
        cause = " ".join(named.notes) or "A name is the file's stem."
        raise Refusal(f"{new.file_name} names no document of this project: {some(unknown)}. {cause}")
    speller = _Speller(project.schema)
    matched: dict[int, Reading] = {}
    for given, known in named.documents.items():
        document = document_of(project, known)
        matched[document.id] = speller.reading(readings[given], project.labels.get(document.id))
    omitted = [] if new.partial else _checked_but_not_in(project, matched)
    matched |= {document.id: Reading(error=OMITTED) for document in omitted}
    _save(project, new, matched, Setup(reader=IMPORTED, options={"file": storable(new.file_name), **(options or {})}))
    omitted_names = [each.name for each in omitted]
    return RunReport(project.runs.get(new.name), unknown, list(speller.unknown), omitted_names, list(named.notes))


def _checked_but_not_in(project: Project, answered: Container[int]) -> list[Document]:
    checked = project.documents.ids(Filter(with_checked_labels=True))
    return project.documents.many([each for each in checked if each not in answered])


def _save(project: Project, new: NewRun, readings: dict[int, Reading], setup: Setup) -> None:
    with project.database.transaction():
        run = project.runs.start(new.name, setup, readings, replace=new.replace)
        for document_id, reading in readings.items():
            project.runs.store(run.id, document_id, reading)


class _Speller:
    """Gives fields, tables and columns the schema's spelling, and notes the names that it lacks."""

    def __init__(self, schema: Schema) -> None:
        self.unknown: dict[str, None] = {}
        self._schema = schema
        self._tables = Names(table.name for table in schema.tables)
        self._columns = {table.name: Names(column.name for column in table.columns) for table in schema.tables}

    def reading(self, reading: Reading, truth: Truth) -> Reading:
        fields = Names(field.name for field in (*self._schema.fields, *added_fields(self._schema, truth)))
        tables = self._spelt(reading.tables, self._tables)
        for name in tables.keys() & self._columns.keys():
            tables[name] = tuple(self._spelt(row, self._columns[name], f"{name} · ") for row in tables[name])
        return reading.but(fields=self._spelt(reading.fields, fields), tables=tables)

    def _spelt(self, given: dict[str, T], names: Names, prefix: str = "") -> dict[str, T]:
        spelt: dict[str, T] = {}
        for typed, value in given.items():
            name = names.find(typed)
            if name is None or (name != typed and (name in given or name in spelt)):
                name = typed
                self.unknown[prefix + typed] = None
            spelt[name] = value
        return spelt
