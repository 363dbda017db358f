"""What the window would offer, for many documents at once and with no window."""

from collections.abc import Callable, Iterator, Sequence

from projects.document_words import read_words
from projects.editing.suggestions import Suggestions, WeighedTable
from projects.names.answered import document_named
from projects.project import Project
from projects.suggest.learning import service
from projects.system.progress import Monitor
from projects.system.workers import TASK_FAILURES, Task, Workers
from schema.answers import Answer, Reading
from schema.documents import Document
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Row
from schema.values.stored import answer_of, row_answers


def unchecked_documents(project: Project) -> list[Document]:
    """Returns the documents that have no checked label, but for their class."""
    checked = set()
    for document_id, truth in project.labels.all(checked_only=True):
        if any(entry.checked for name, entry in truth.entries.items() if name != project.schema.class_field):
            checked.add(document_id)
    return [document for document in project.documents if document.id not in checked]


def offered(
    project: Project, documents: Sequence[Document], monitor: Monitor
) -> Iterator[tuple[Document, Suggestions]]:
    """Yields each document with its suggestions, once its pages are read and every check has been learnt from."""
    return ((document, task.result()) for document, task in _suggested(project, documents, monitor))


def first_suggestions(project: Project, names: Sequence[str], monitor: Monitor) -> Iterator[tuple[str, Reading]]:
    """Yields the names and first suggestions of these documents, or else of all that have no checked label."""
    documents = [document_named(project, name) for name in names] or unchecked_documents(project)
    for document, task in _suggested(project, list({each.id: each for each in documents}.values()), monitor):
        try:
            reading = as_reading(project.schema, task.result())
        except TASK_FAILURES as failure:
            reading = Reading(error=str(failure))
        yield document.name, reading


def _suggested(
    project: Project, documents: Sequence[Document], monitor: Monitor
) -> Iterator[tuple[Document, Task[Suggestions]]]:
    if not documents:
        return
    read_words(project, documents, monitor)
    source = service.chosen_source(project)
    if source == service.OFF:  # whoever asks wants some
        source = service.ALL
    with Workers(1) as worker:
        while (state := worker.submit(service.catch_up, project.folder, (), source).result()).waiting:
            monitor.report(state.taught, state.taught + state.waiting, "Learning from the checked documents")
        yield from worker.map(
            service.suggest, documents, monitor, "Suggesting", arguments=lambda each: (project.folder, each.id, source)
        )


def _first_answer(field: FieldDef, suggestions: Suggestions) -> Answer:
    first = suggestions.first(field.name)
    if first is None:
        return Answer(reason="Nothing is suggested.")
    return answer_of(field, first.label, confidence=first.confidence, reason=first.label.reason)


def as_reading(
    schema: Schema, suggestions: Suggestions, answer: Callable[[FieldDef, Suggestions], Answer] = _first_answer
) -> Reading:
    """Returns suggestions as a reader's answers. Unless `answer` chooses otherwise, a field has its first one."""
    fields = {field.name: answer(field, suggestions) for field in schema.fields if field.name in suggestions.fields}
    tables = {
        table.name: tuple(_row(table, row, suggestions) for row in suggestions.tables[table.name])
        for table in schema.tables
        if table.name in suggestions.tables
    }
    return Reading(fields=fields, tables=tables)


def _row(table: TableDef, row: Row, suggestions: Suggestions) -> dict[str, Answer]:
    """Returns a proposed row as answers. Only cells that runs were weighed for have a confidence."""
    answers = row_answers(table, row.cells)
    weighed = suggestions.weighed.get(table.name, WeighedTable()).cells.get(row.id, {})
    for name in answers.keys() & weighed.keys():
        answers[name] = answers[name].but(confidence=next((each.confidence for each in weighed[name]), None))
    for name in list(answers)[:1]:
        answers[name] = answers[name].but(starts=row.starts)
    return answers
