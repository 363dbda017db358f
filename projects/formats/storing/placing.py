"""Finding where the values of a set that has no boxes are printed."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import replace
from heapq import nlargest
from typing import NamedTuple, Protocol, TypeVar

from projects.formats.sets import Item, WordsOf
from projects.pages.source import Source
from projects.pages.words import cached_words, page_words
from projects.project import Project
from projects.system.progress import Monitor
from projects.system.workers import Task, WorkerError, Workers
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Entry, Label
from schema.locale.localising import as_the_page_has_it, for_document
from schema.page.habits import Habits, Printings
from schema.page.printings import Printing, printings_of
from schema.values.compare import labels_match
from schema.wording import plural, some
from schema.words import PageWords

PLACING_SECONDS = 300
_EXAMPLES = 200
"""Of a project's own documents, this many show where its fields stand."""


class UnplacedDocument(Protocol):
    @property
    def document(self) -> Document: ...
    @property
    def item(self) -> Item: ...
    @property
    def entries(self) -> dict[str, Entry]: ...


class _Found(NamedTuple):
    labels: dict[str, Label]
    """The new values, as the page has them."""
    printings: Printings


A = TypeVar("A", bound=UnplacedDocument)
T = TypeVar("T")


def placed(project: Project, documents: Sequence[A], notes: list[str], monitor: Monitor) -> Iterator[A]:
    """The arrivals in order, their new values given the places where they are printed.

    From the first with a value that is printed several times, they wait until all have shown where each field stands.
    """
    schema, habits = project.schema, Habits()
    examples = _examples(project)  # before this import's labels are among them
    waiting: list[tuple[A, dict[str, Label], Printings]] = []
    lost: list[str] = []
    unsure: list[str] = []
    reread: list[str] = []

    def finished(imported: A, new: dict[str, Label], found: Printings) -> A:
        chosen = habits.choose(schema, found)
        for name, label in new.items():
            if label != imported.entries[name]:
                reread.append(f"{imported.document.name} {name} ({label.printed} is {label.value})")
                imported.entries[name] = label
            if name in chosen:
                imported.entries[name] = label.but(places=chosen[name].places)
            else:
                (unsure if found.get(name) else lost).append(f"{imported.document.name} {name}")
        return imported

    with Workers() as workers:
        for done, (imported, new, found) in enumerate(_searched(project, documents, workers, notes, monitor), 1):
            habits.learn(found)
            if waiting or any(len(each) > 1 for each in found.values()):
                waiting.append((imported, new, found))
                monitor.report(done, len(documents), "Looking for the values on their pages")
            else:
                yield finished(imported, new, found)
        tasks = [workers.submit(_known, schema, *each, timeout=PLACING_SECONDS) for each in examples if waiting]
        for task in tasks:
            with suppress(Refusal, WorkerError):  # it is only an example
                habits.learn(_result(task, monitor))
    yield from (finished(*each) for each in waiting)
    if reread:
        notes.append(
            f"The page gave {plural(len(reread), 'value')} another reading than the sheet: {some(reread, 10)}."
        )
    if lost:
        notes.append(f"No place was found for {plural(len(lost), 'value')}: {some(lost, 10)}.")
    if unsure:
        notes.append(
            f"No place was chosen for {plural(len(unsure), 'value')} printed more than once, as nothing tells which "
            f"printing is meant: {some(unsure, 10)}."
        )


def _searched(
    project: Project, documents: Sequence[A], workers: Workers, notes: list[str], monitor: Monitor
) -> Iterator[tuple[A, dict[str, Label], Printings]]:
    """Each arrival in order, with its new values and their printings."""
    schema, waiting = project.schema, deque(documents)
    ahead: deque[tuple[A, dict[str, Label], Task[_Found] | None]] = deque()
    while waiting or ahead:
        while waiting and len(ahead) < 4 * workers.count:
            imported = waiting.popleft()
            new, source = _new_values(project, schema, imported), project.source(imported.document)
            source = replace(source, locale=source.locale or imported.item.file.locale)
            call = (schema, source, new, imported.item.inferred, imported.item.words)
            ahead.append((imported, new, workers.submit(_find, *call, timeout=PLACING_SECONDS) if new else None))
        imported, new, task = ahead.popleft()
        try:
            new, found = _result(task, monitor) if task else _Found(new, {})
        except (Refusal, WorkerError) as error:
            found = {}
            notes.append(f"{imported.document.name} was not searched for places: {error}")
        yield imported, new, found


def _result(task: Task[T], monitor: Monitor) -> T:
    while not wait([task], timeout=0.1).done:
        monitor.stop_if_cancelled()
    return task.result()


def _new_values(project: Project, schema: Schema, imported: UnplacedDocument) -> dict[str, Label]:
    stored = project.labels.get(imported.document.id).fields

    def is_stored(name: str, label: Label) -> bool:
        own, field = stored.get(name), schema.field(name)
        return own is not None and own.value == label.value and (field is None or labels_match(field, own, label))

    return {
        name: label
        for name, label in imported.entries.items()
        if isinstance(label, Label) and label.value and not is_stored(name, label)
    }


def _examples(project: Project) -> list[tuple[Source, dict[str, Label]]]:
    """The project's documents that have places, those with the most checked ones first."""
    with_places = (
        (document_id, labels)
        for document_id, truth in project.labels.all()
        if (labels := {name: label for name, label in truth.fields.items() if label.value and label.places})
    )
    best = nlargest(_EXAMPLES, with_places, key=lambda each: sum(label.place_checked for label in each[1].values()))
    return [(project.source(project.documents.get(document_id)), labels) for document_id, labels in best]


def _find(
    schema: Schema, source: Source, labels: dict[str, Label], inferred: set[str], words_of: WordsOf | None
) -> _Found:
    """Runs in a worker."""
    pages = (words_of and words_of(source)) or [page_words(source, number) for number in source.page_numbers]
    schema, labels = for_document(schema, pages, source.locale), dict(labels)
    for name in inferred & labels.keys():
        if field := schema.field(name):
            labels[name] = as_the_page_has_it(schema, field, labels[name], pages)
    return _Found(labels, _printings(schema, pages, labels))


def _known(schema: Schema, source: Source, labels: dict[str, Label]) -> Printings:
    """A labelled document's printings: of a checked place, only that one. Runs in a worker, and reads no page."""
    pages = [page for number in source.page_numbers if (page := cached_words(source, number))]
    return {
        name: [each for each in found if not labels[name].place_checked or _is_at(each, labels[name])]
        for name, found in _printings(for_document(schema, pages, source.locale), pages, labels).items()
    }


def _is_at(printing: Printing, label: Label) -> bool:
    first = printing.places[0]
    return any(place.page == first.page and place.box.contains(*first.box.centre) for place in label.places)


def _printings(schema: Schema, pages: Sequence[PageWords], labels: dict[str, Label]) -> Printings:
    return {
        name: printings_of(schema, field, pages, label)
        for name, label in labels.items()
        if (field := schema.field(name))
    }
