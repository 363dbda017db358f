"""Finding where the values of a set that has no boxes are printed."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import wait
from typing import Protocol, TypeVar

from projects.formats.sets import Item, WordsOf
from projects.pages.source import Source
from projects.progress import Monitor
from projects.project import Project
from projects.workers import Task, WorkerError, Workers
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Entry, Label, Place
from schema.stored import value_of
from schema.wording import plural, some

PLACING_SECONDS = 300

Places = dict[str, tuple[Place, ...]]


class Arrival(Protocol):
    @property
    def document(self) -> Document: ...
    @property
    def item(self) -> Item: ...
    @property
    def entries(self) -> dict[str, Entry]: ...


A = TypeVar("A", bound=Arrival)


def placed(project: Project, arrivals: Sequence[A], notes: list[str], monitor: Monitor) -> Iterator[A]:
    """The arrivals in order, their new values given the places where they are printed."""
    schema = project.schema
    waiting = deque(arrivals)
    ahead: deque[tuple[A, dict[str, Label], Task[Places] | None]] = deque()
    lost: list[str] = []
    with Workers() as workers:
        while waiting or ahead:
            while waiting and len(ahead) < 4 * workers.count:
                arrival = waiting.popleft()
                new, source = _new_values(project, arrival), project.source(arrival.document)
                call = (schema, source, new, arrival.item.words)
                ahead.append((arrival, new, workers.submit(_find, *call, timeout=PLACING_SECONDS) if new else None))
            arrival, new, task = ahead.popleft()
            while task and not wait([task], timeout=0.1).done:
                monitor.stop_if_cancelled()
            try:
                places = task.result() if task else {}
            except (Refusal, WorkerError) as error:
                places = {}
                notes.append(f"{arrival.document.name} was not searched for places: {error}")
            arrival.entries.update({name: new[name].but(places=found) for name, found in places.items()})
            lost += [f"{arrival.document.name} {name}" for name in new if name not in places]
            yield arrival
    if lost:
        notes.append(f"No place was found for {plural(len(lost), 'value')}: {some(lost, 10)}.")


def _new_values(project: Project, arrival: Arrival) -> dict[str, Label]:
    stored = project.labels.get(arrival.document.id).fields
    return {
        name: label
        for name, label in arrival.entries.items()
        if isinstance(label, Label) and label.value and (name not in stored or stored[name].value != label.value)
    }


def _find(schema: Schema, source: Source, labels: dict[str, Label], words_of: WordsOf | None) -> Places:
    """Runs in a worker."""
    from projects.pages.words import page_words
    from schema.locate import locate

    pages = (words_of and words_of(source)) or [page_words(source, number) for number in source.page_numbers]
    return {
        name: found[0].places
        for name, label in labels.items()
        if (field := schema.field(name))
        and (found := locate(schema, field, pages, value_of(field, label), label.printed))
    }
