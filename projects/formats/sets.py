"""What a format's module gives to an import, and gets from an export."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from projects.adding import NewFile
from projects.formats.misfits import misfits
from projects.formats.reports import ExportReport
from projects.pages.source import Source
from projects.project import Project
from projects.store.labels import Event
from projects.store.notes.note import Note
from projects.store.set_words import GivenWords
from projects.system.parking import ParkedMember
from projects.system.paths import free_stem
from projects.system.progress import Monitor
from schema.documents import Document, WordsFrom
from schema.fields import Schema
from schema.labels import Slot, Truth
from schema.opinions import Opinion
from schema.words import PageWords

WordsOf = Callable[[Source], list[PageWords]]


class _ParkedTruth(ParkedMember[Truth]):
    """An item's labels. Those that read two ways are noted first, which spares parsing all for the report."""

    def __set__(self, item: Any, truth: Truth) -> None:
        item.two_ways = [f"{slot.name} ({label.value})" for slot, label in truth.walk() if label.two_ways]
        super().__set__(item, truth)


@dataclass
class Item:
    """One document of a set. What is big is parked, so that a set of any size fits in memory."""

    file: NewFile
    truth: _ParkedTruth = _ParkedTruth()
    turns: Sequence[int] = ()
    history: Iterable[Event] = ()
    words: WordsOf | None = None
    """The set's own words, in which places are looked for. It is called in a worker, so it must pickle."""
    given_words: ParkedMember[GivenWords | None] = ParkedMember(None)
    """Words that the project keeps, because the set's metric is defined on them."""
    guesses: set[str] = field(default_factory=set)
    """Names of labels that no person stands behind. They stay unchecked, whoever is said to have checked the set."""
    opinions: Iterable[Opinion] = ()
    notes: Sequence[Note] = ()
    inferred: set[str] = field(default_factory=set)
    """Names of labels whose text reads two ways, and was not read by the page, which may overrule that."""
    words_from: Sequence[WordsFrom] = ()
    two_ways: list[str] = field(init=False)
    """The names and values of the labels that nothing has settled."""


@dataclass
class LabelledSet:
    """A set's documents and labels, read whole before the project is touched."""

    schema: Schema
    items: list[Item] = field(default_factory=list)
    has_places: bool = True
    """If not, each value is looked for on the page, and offered as an unchecked place."""
    has_checks: bool = False
    failed: list[tuple[Path, str]] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    """Rows that name no document, each with the reason."""
    named_by: str = "row"
    """What the set has for each document, as a report calls it."""
    notes: list[str] = field(default_factory=list)
    guidelines: dict[Slot, str] = field(default_factory=dict)
    scratch: ExitStack = field(default_factory=ExitStack)
    """Holds files unpacked from an archive until the import ends."""

    def scratch_folder(self) -> Path:
        """Returns a new folder that lasts until the import ends."""
        return Path(self.scratch.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))


@dataclass
class Export:
    """What a format's `write_set` works from, and reports to."""

    project: Project
    path: Path
    """The file to write, or an empty folder to fill. It takes the output's place once it is whole."""
    everything: bool
    report: ExportReport
    monitor: Monitor
    options: Any = None
    """The module's `Options`, if it has any."""
    beside: Callable[[Path], Path] = Path
    """Takes a further file that is to lie beside the output, and returns the path at which to write it."""

    def documents(self, *, partial_tables: bool = False) -> Iterator[tuple[Document, Truth]]:
        """Yields every document with the labels that are to be written, reporting progress.

        `partial_tables` is for a format that can say that a cell is unlabelled.
        """
        needed = self.project.schema.checks_needed
        documents = list(self.project.documents)
        for done, document in enumerate(documents):
            self.monitor.report(done, len(documents), "Exporting")
            truth = self.project.labels.get(document.id, in_class=not self.everything)
            wanted = truth if self.everything else truth.only_checked(needed, partial_tables=True)
            if not partial_tables:
                wanted = wanted.without_partial_tables()
            self.report.unchecked += len(truth.entries) - len(wanted.entries)
            self.report.misfits += misfits(self.project.schema, document.name, wanted)
            yield document, wanted

    def history(self, document: Document) -> Sequence[Event]:
        return self.project.labels.history(document.id)

    def opinions(self, document: Document) -> Sequence[Opinion]:
        return self.project.opinions.of(document.id)


def file_stem(document: Document, taken: set[str]) -> str:
    """Returns a stem for the document's file in an export, and adds it to those that are taken."""
    return free_stem(document.name, taken, document.hash)


def row_positions(truth: Truth) -> dict[tuple[str, str], int]:
    """Returns each row's number in its table, from 1, by the table's name and the row's id."""
    numbers: dict[tuple[str, str], int] = {}
    for name, table in truth.tables.items():
        numbers |= {(name, row.id): number for number, row in enumerate(table.rows, 1)}
    return numbers
