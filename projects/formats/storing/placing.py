"""Finding where the values of a set that has no boxes are printed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from heapq import nlargest
from typing import NamedTuple

from projects.document_words import cached_pages
from projects.formats.reports import listing
from projects.formats.sets import WordsOf
from projects.formats.storing.documents import ImportedDocument, ImportedDocuments
from projects.pages.source import Source
from projects.pages.words import page_words
from projects.project import Project
from projects.system.parking import ParkedList
from projects.system.progress import Monitor
from projects.system.workers import WorkerError, Workers
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Entry, Label, Row, TableLabel, Truth
from schema.locale.localising import as_the_page_has_it, for_document
from schema.page.habits import Habits, Printings
from schema.page.printings import Printing, printings_of
from schema.page.row_places import row_places
from schema.values.compare import labels_match
from schema.wording import plural
from schema.words import PageWords

PLACING_SECONDS = 300
_EXAMPLES = 200
"""Of a project's own documents, this many show where its fields stand."""


class _Found(NamedTuple):
    labels: dict[str, Label]
    """The new values, as the page has them."""
    printings: Printings
    tables: dict[str, TableLabel]
    """The new tables, with their cells' places."""


def placed(
    project: Project, documents: ImportedDocuments, notes: list[str], monitor: Monitor
) -> Iterator[ImportedDocument]:
    """Yields the documents in order, their new values given the places where they are printed.

    From the first with a value that is printed several times, they wait until all have shown where each field stands.
    """
    placer = _Placer(project.schema)
    examples = _examples(project)  # before this import's labels are among them
    waiting: ParkedList[tuple[ImportedDocument, _Found]] = ParkedList()
    with Workers() as workers:
        for done, (imported, found) in enumerate(_searched(project, documents, workers, notes, monitor), 1):
            placer.habits.learn(found.printings)
            if waiting or any(len(each) > 1 for each in found.printings.values()):
                waiting.append((imported, found))
                monitor.report(done, len(documents), "Looking for the values on their pages")
            else:
                placer.place(imported, found)
                yield imported
        if waiting:
            placer.learn_from(examples, workers, monitor)
    for imported, found in waiting:
        placer.place(imported, found)
        yield imported
    notes += placer.notes()


class _Placer:
    """Chooses among each value's printings by where its field usually stands."""

    def __init__(self, schema: Schema) -> None:
        self.habits = Habits()
        self._schema = schema
        self._lost: list[str] = []
        self._unsure: list[str] = []
        self._reread: list[str] = []
        self._lost_cells: Counter[str] = Counter()

    def learn_from(self, examples: list[tuple[Source, dict[str, Label]]], workers: Workers, monitor: Monitor) -> None:
        known = partial(_known, self._schema)
        for _, task in workers.map(known, examples, monitor.silent(), "", arguments=tuple, timeout=PLACING_SECONDS):
            with suppress(Refusal, WorkerError):  # it is only an example
                self.habits.learn(task.result())

    def place(self, imported: ImportedDocument, found: _Found) -> None:
        chosen = self.habits.choose(self._schema, found.printings)
        for name, label in found.labels.items():
            where = f"{imported.document.name} {name}"
            if label != imported.entries[name]:
                self._reread.append(f"{where} ({label.printed} is {label.value})")
                imported.entries[name] = label
            if name in chosen:
                imported.entries[name] = label.but(places=chosen[name].places)
            elif found.printings.get(name):
                self._unsure.append(where)
            else:
                self._lost.append(where)
        imported.entries.update(found.tables)
        for slot, cell in Truth(tables=found.tables).walk():
            if cell.value and not cell.places:
                self._lost_cells[f"{imported.document.name} {slot.name}"] += 1

    def notes(self) -> list[str]:
        reread, lost, unsure = (plural(len(each), "value") for each in (self._reread, self._lost, self._unsure))
        tables = [f"{where} ({count:,})" for where, count in self._lost_cells.most_common()]
        return [
            *listing(f"The page gave {reread} another reading than the sheet", self._reread),
            *listing(f"No place was found for {lost}", self._lost),
            *listing(f"No place was found for {plural(self._lost_cells.total(), 'cell')}", tables),
            *listing(
                f"No place was chosen for {unsure} printed more than once, as nothing tells which printing is meant",
                self._unsure,
            ),
        ]


def _searched(
    project: Project, documents: ImportedDocuments, workers: Workers, notes: list[str], monitor: Monitor
) -> Iterator[tuple[ImportedDocument, _Found]]:
    """Yields each document in order, with its new values and their printings."""
    schema = project.schema

    def arguments(search: tuple[ImportedDocument, Truth]) -> tuple[object, ...]:
        imported, new = search
        source = project.source(imported.document)
        source = replace(source, locale=source.locale or imported.item.file.locale)
        own = schema.of_class(Truth().changed(imported.entries).class_name(schema))
        return own, source, new, imported.item.inferred, imported.item.words

    searches = ((imported, _new_values(project, schema, imported)) for imported in documents)
    tasks = workers.map(_find, searches, monitor.silent(), "", arguments=arguments, timeout=PLACING_SECONDS)
    for (imported, new), task in tasks:
        try:
            found = task.result()
        except (Refusal, WorkerError) as error:
            found = _Found(new.fields, {}, new.tables)
            notes.append(f"{imported.document.name} was not searched for places: {error}")
        yield imported, found


def _new_values(project: Project, schema: Schema, imported: ImportedDocument) -> Truth:
    """Returns the values and tables that the project lacks. A class that only sorts documents isn't printed."""
    stored = project.labels.get(imported.document.id)

    def is_new(name: str, entry: Entry) -> bool:
        if isinstance(entry, TableLabel):
            return bool(entry.rows) and _values(entry.rows) != _values(stored.rows(name))
        own = stored.fields.get(name)
        field = schema.field(name)
        if not entry.value or (field and field.form.hidden and name == schema.class_field):
            return False
        return own is None or own.value != entry.value or not (field is None or labels_match(field, own, entry))

    return Truth().changed({name: entry for name, entry in imported.entries.items() if is_new(name, entry)})


def _values(rows: Sequence[Row]) -> list[object]:
    return [({name: cell.value for name, cell in row.cells.items()}, row.starts, row.unlabelled) for row in rows]


def _examples(project: Project) -> list[tuple[Source, dict[str, Label]]]:
    """Returns the project's documents that have places, those with the most checked ones first."""
    placed_labels = ((document_id, _with_places(truth)) for document_id, truth in project.labels.all())
    usable = ((document_id, labels) for document_id, labels in placed_labels if labels)
    best = nlargest(_EXAMPLES, usable, key=lambda each: sum(label.place_checked for label in each[1].values()))
    return [(project.source(project.documents.get(document_id)), labels) for document_id, labels in best]


def _with_places(truth: Truth) -> dict[str, Label]:
    return {name: label for name, label in truth.fields.items() if label.value and label.places}


def _find(schema: Schema, source: Source, new: Truth, inferred: set[str], words_of: WordsOf | None) -> _Found:
    """Looks for a document's new values on its pages. It runs in a worker."""
    if not new.entries:
        return _Found({}, {}, {})
    pages = (words_of and words_of(source)) or [page_words(source, number) for number in source.page_numbers]
    schema = for_document(schema, pages, source.locale)
    labels = dict(new.fields)
    for name in inferred & labels.keys():
        if field := schema.field(name):
            labels[name] = as_the_page_has_it(schema, field, labels[name], pages)
    tables = {
        name: label.but(rows=row_places(schema, table, pages, label.rows))
        for name, label in new.tables.items()
        if (table := schema.table(name))
    }
    return _Found(labels, _printings(schema, pages, labels), tables)


def _known(schema: Schema, source: Source, labels: dict[str, Label]) -> Printings:
    """Returns a labelled document's printings, of a checked place only that one. It runs in a worker, without OCR."""
    pages = cached_pages(source)
    return {
        name: [each for each in found if not labels[name].place_checked or _is_at(each, labels[name])]
        for name, found in _printings(for_document(schema, pages, source.locale), pages, labels).items()
    }


def _is_at(printing: Printing, label: Label) -> bool:
    first = printing.places[0]
    return any(place.page == first.page and place.box.contains(*first.box.centre) for place in label.places)


def _printings(schema: Schema, pages: Sequence[PageWords], labels: dict[str, Label]) -> Printings:
    found = {}
    for name, label in labels.items():
        if field := schema.field(name):
            found[name] = printings_of(schema, field, pages, label)
    return found
