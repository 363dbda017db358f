"""What scores, metrics, comparisons and reports read: documents, their truth, and runs' answers.

A `Project` is one. So are a frozen test set with a project's runs, and a truth table with a file of answers.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Protocol

from projects.pages.source import Source
from projects.project import Project
from projects.store.set_words import GivenWords
from schema.answers import Reading
from schema.documents import Document
from schema.fields import Schema
from schema.labels import Accepted, Truth
from schema.runs import Request, Run
from schema.values.unasked import Unasked


class DocumentSource(Protocol):
    def __iter__(self) -> Iterator[Document]: ...

    def many(self, ids: Sequence[int]) -> list[Document]:
        """Returns the documents in the order of `ids`, without those that are not there."""

    def by_tag(self) -> dict[str, list[int]]: ...

    def by_page_count(self) -> dict[int, list[int]]: ...


class LabelSource(Protocol):
    def get(self, document_id: int) -> Truth: ...

    def counted(self, document_id: int) -> Truth:
        """Returns the truth as scores see it: a label that still lacks a check looks unchecked."""

    def all_counted(self) -> Iterator[tuple[int, Truth]]:
        """Yields the id and the counted truth of each document that has a label."""

    def accepted(self) -> list[Accepted]:
        """Returns the checked labels and cells that were accepted from a suggestion."""

    def changed_between(self, start: str, end: str) -> list[int]:
        """Returns the documents in which a label was changed or removed between two times."""


class RunSource(Protocol):
    def __iter__(self) -> Iterator[Run]: ...

    def names(self) -> list[str]: ...

    def get(self, name: str) -> Run: ...

    def reading(self, run_id: int, document_id: int, repeat: int = 1) -> Reading | None: ...

    def readings(self, run_id: int, repeat: int = 1, most: int = -1) -> Mapping[int, Reading]:
        """Returns the finished readings by document id: all, or at `most` the first so many."""

    def requests(self, run_id: int, document_id: int | None = None, *, raw: bool = True) -> list[Request]: ...

    def unasked(self, run_id: int, repeat: int = 1) -> Callable[[int, Reading | None], Unasked]:
        """Returns a function that tells what a document's reading was not asked."""


class GivenWordsSource(Protocol):
    def get(self, document_id: int) -> GivenWords | None: ...


class TruthAndAnswers(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def schema(self) -> Schema: ...

    @property
    def documents(self) -> DocumentSource: ...

    @property
    def labels(self) -> LabelSource: ...

    @property
    def runs(self) -> RunSource: ...

    @property
    def set_words(self) -> GivenWordsSource: ...

    @property
    def covered(self) -> frozenset[int]:
        """The documents that are left out, as the person is to label them blind."""

    @property
    def owner(self) -> Project:
        """The project that has the runs. It keeps their setups, models' grades and the scoreboards' logs."""

    def source(self, document: Document) -> Source:
        """Returns what `page_words` and the drawing of pages take."""
