"""A set's items as a project's documents, each once."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from projects.formats.sets import Item
from projects.formats.storing.schema_merge import SchemaMerge
from projects.system.parking import ParkedDict
from schema.documents import Document
from schema.labels import Entry, Label
from schema.wording import some


class ImportedDocument(NamedTuple):
    """A set's item with its document, and its labels as the project's schema has them."""

    document: Document
    item: Item
    entries: dict[str, Entry]
    guesses: set[str]

    @classmethod
    def of(cls, merge: SchemaMerge, document: Document, item: Item) -> "ImportedDocument":
        entries = {merge.name(name): merge.entry(name, entry) for name, entry in item.truth.entries.items()}
        return cls(document, item, entries, set(map(merge.name, item.guesses)))


class ImportedDocuments:
    """Joins the items that are the same file. Any other's labels are left parked until its turn comes."""

    def __init__(self, read: Callable[[Document, Item], ImportedDocument]) -> None:
        self._read = read
        self._first: dict[str, tuple[Document, Item]] = {}
        self._joined: ParkedDict[str, ImportedDocument] = ParkedDict()

    def add(self, document: Document, item: Item) -> str | None:
        """Adds an item. If an earlier one is the same file, it returns a note that says so."""
        if document.hash not in self._first:
            self._first[document.hash] = document, item
            return None
        first = self._with_hash(document.hash)
        note = _join_twin(first, self._read(document, item))
        self._joined[document.hash] = first
        return note

    def _with_hash(self, digest: str) -> ImportedDocument:
        return self._joined.get(digest) or self._read(*self._first[digest])

    def __iter__(self) -> Iterator[ImportedDocument]:
        return map(self._with_hash, self._first)

    def __len__(self) -> int:
        return len(self._first)


def _join_twin(first: ImportedDocument, twin: ImportedDocument) -> str:
    """Gives `first` the labels that only a second item of the same file has, and returns a note that says so."""
    differing = []
    first.guesses.update(twin.guesses - first.entries.keys())
    for name, entry in twin.entries.items():
        if name not in first.entries:
            first.entries[name] = entry
        elif content_of(first.entries[name]) != content_of(entry):
            differing.append(name)
    first.guesses.update(differing)
    note = f"{twin.item.file.path.name} is the same file as {first.item.file.path.name}, so they are one document."
    if differing:
        note += f" Their labels differ in {some(differing)}; the first one's were taken, unchecked."
    return note


def content_of(entry: Entry, *, places: bool = False) -> object:
    """Returns what a label says, apart from who made and checked it."""
    if isinstance(entry, Label):
        where = (entry.printed, entry.places, entry.test, entry.also) if places else None
        return entry.state, entry.value, entry.two_ways, entry.reason, where
    cells = [{name: content_of(cell, places=places) for name, cell in row.cells.items()} for row in entry.rows]
    return cells, [(set(row.unlabelled), set(row.starts)) for row in entry.rows]
