"""Truth and answers that are not a project's own: a frozen test set's, or those of files."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from projects.pages.source import Source
from projects.project import Project
from projects.store.runs import no_such_run
from projects.store.set_words import GivenWords
from schema.answers import Reading
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Accepted, Truth
from schema.runs import Request, Run
from schema.values.unasked import ALL_ASKED, Unasked

_NEEDS_A_PROJECT = "This needs a project and a run. Store the answers with import-run."


class DocumentsInMemory:
    def __init__(self, documents: Iterable[Document]) -> None:
        self._by_id = {document.id: document for document in documents}

    def __iter__(self) -> Iterator[Document]:
        return iter(self._by_id.values())

    def many(self, ids: Sequence[int]) -> list[Document]:
        return [self._by_id[key] for key in ids if key in self._by_id]

    def by_tag(self) -> dict[str, list[int]]:
        ids = defaultdict(list)
        for document in self:
            for tag in document.tags:
                ids[tag].append(document.id)
        return dict(sorted(ids.items()))

    def by_page_count(self) -> dict[int, list[int]]:
        ids = defaultdict(list)
        for document in self:
            ids[len(document.pages)].append(document.id)
        return dict(sorted(ids.items()))


class LabelsInMemory:
    """Holds each document's truth as it counts. It has no history."""

    def __init__(self, truths: Mapping[int, Truth]) -> None:
        self._truths = truths

    def get(self, document_id: int) -> Truth:
        return self._truths.get(document_id) or Truth()

    def counted(self, document_id: int) -> Truth:
        return self.get(document_id)

    def all_counted(self) -> Iterator[tuple[int, Truth]]:
        return ((key, truth) for key, truth in self._truths.items() if truth.entries)

    def accepted(self) -> list[Accepted]:
        return [each for key, truth in self._truths.items() for each in truth.accepted(key)]

    def changed_between(self, start: str, end: str) -> list[int]:
        return []


class RepeatInMemory(NamedTuple):
    """One repeat of one run, by document id."""

    readings: Mapping[int, Reading]
    unasked: Mapping[int, Unasked] = {}


class RunsInMemory:
    def __init__(self, owner: Project | None = None) -> None:
        """The requests of the runs stay in the `owner`, and are fetched when someone asks."""
        self._owner = owner
        self._by_name: dict[str, Run] = {}
        self._repeats: dict[tuple[int, int], RepeatInMemory] = {}
        self._requests: dict[int, Sequence[Request]] = {}

    def add(self, run: Run, repeats: Sequence[RepeatInMemory], requests: Sequence[Request] = ()) -> None:
        """Adds a run. `requests` are for one that has no owner."""
        self._requests[run.id] = requests
        self._by_name[run.name] = run
        for number, repeat in enumerate(repeats, 1):
            self._repeats[run.id, number] = repeat

    def __iter__(self) -> Iterator[Run]:
        return iter(sorted(self._by_name.values(), key=lambda run: run.id))

    def names(self) -> list[str]:
        return [run.name for run in self]

    def get(self, name: str) -> Run:
        if name not in self._by_name:
            raise no_such_run(name, self.names())
        return self._by_name[name]

    def reading(self, run_id: int, document_id: int, repeat: int = 1) -> Reading | None:
        return self.readings(run_id, repeat).get(document_id)

    def readings(self, run_id: int, repeat: int = 1, most: int = -1) -> Mapping[int, Reading]:
        readings = self._repeat(run_id, repeat).readings
        return readings if most < 0 else dict(islice(readings.items(), most))

    def requests(self, run_id: int, document_id: int | None = None, *, raw: bool = True) -> list[Request]:
        if self._owner is None:
            return [each for each in self._requests[run_id] if document_id in (None, each.document_id)]
        read = self.readings(run_id)
        return [each for each in self._owner.runs.requests(run_id, document_id, raw=raw) if each.document_id in read]

    def unasked(self, run_id: int, repeat: int = 1) -> Callable[[int, Reading | None], Unasked]:
        unasked = self._repeat(run_id, repeat).unasked
        return lambda document_id, reading: unasked.get(document_id, ALL_ASKED)

    def _repeat(self, run_id: int, repeat: int) -> RepeatInMemory:
        return self._repeats.get((run_id, repeat), RepeatInMemory({}))


@dataclass(kw_only=True)
class InMemory:
    """A `TruthAndAnswers` that never changes. Without a `project`, its documents have no pages."""

    name: str
    schema: Schema
    documents: DocumentsInMemory
    labels: LabelsInMemory
    runs: RunsInMemory
    set_words: Mapping[int, GivenWords] = field(default_factory=dict)
    sources: Mapping[int, Source] = field(default_factory=dict)
    covered: frozenset[int] = frozenset()
    project: Project | None = None
    warnings: list[str] = field(default_factory=list)
    """What there is to say of the files that it was read from."""
    unknown_documents: dict[str, list[str]] = field(default_factory=dict)
    """By run, the names in its answers that the truth lacks."""

    @property
    def owner(self) -> Project:
        if self.project is None:
            raise Refusal(_NEEDS_A_PROJECT)
        return self.project

    def source(self, document: Document) -> Source:
        if document.id not in self.sources:
            raise Refusal(_NEEDS_A_PROJECT)
        return self.sources[document.id]
