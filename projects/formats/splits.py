"""What the exports for training share: which split a document is in, and whether its labels are complete."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field

from projects.formats.reports import listing
from projects.formats.sets import Export
from projects.system.parking import ParkedList
from schema.documents import Document
from schema.fields import Schema
from schema.labels import Slot, Truth
from schema.wording import plural, some

Split = Literal["train", "validation", "test"]
WithTables = Annotated[
    bool, Field(title="Tables", description="Without them, a document is complete once its fields are checked.")
]
_TAGS: dict[Split, set[str]] = {"test": {"test"}, "validation": {"validation", "val", "dev"}, "train": {"train"}}


def tagged_splits(tags: Iterable[str]) -> list[Split]:
    """Returns the splits that the tags name, the most guarded first, so that no test document is trained on."""
    folded = {tag.casefold() for tag in tags}
    return [split for split, names in _TAGS.items() if folded & names]


def split_of(document: Document) -> Split:
    return next(iter(tagged_splits(document.tags)), "train")


def split_notes(documents: Iterable[Document]) -> list[str]:
    torn = [document.name for document in documents if len(tagged_splits(document.tags)) > 1]
    return listing("Tagged for several splits, so put in test, or else in validation", torn)


def unplaced_values(truth: Truth) -> list[Slot]:
    """Returns where the truth has a printed value whose place nobody has checked."""
    return [slot for slot, label in truth.walk() if label.state == "found" and not label.place_checked]


class CheckedLabels:
    """Every document's checked labels. These formats can't mark a label as unchecked, so `everything` adds none."""

    def __init__(self, export: Export, with_tables: bool) -> None:
        project = export.project
        self.schema: Schema = project.schema
        self.documents: ParkedList[tuple[Document, Truth]] = ParkedList()
        self._tables: set[str] = set()
        """A table that is checked nowhere is no part of the export, and no document lacks it."""
        for document in project.documents:
            export.monitor.stop_if_cancelled()
            stored = project.labels.get(document.id, in_class=True)
            if not with_tables:
                stored = Truth(fields=stored.fields)
            truth = stored.only_checked(self.schema.checks_needed)
            export.report.unchecked += len(stored.entries) - len(truth.entries)
            self.documents.append((document, truth))
            self._tables.update(truth.tables)
        if unused := [table.name for table in self.schema.tables if table.name not in self._tables]:
            why = "checked in no document" if with_tables else "as asked"
            export.report.notes.append(f"Left out {plural(len(unused), 'table')}, {why}: {some(unused)}.")
        self._project = project

    def lacking(self, document: Document, truth: Truth) -> list[str]:
        """Returns the fields, extra fields and tables that would wrongly read as absent."""
        own = self.schema.of_class(truth.class_name(self.schema))
        begun = self._project.labels.get(document.id, in_class=True).field_defs(own)
        tables = sorted(self._tables.intersection(own.names))
        return [name for name in (*(field.name for field in begun), *tables) if name not in truth.entries]
