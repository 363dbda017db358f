"""A work package as a merge sees it. Its labels are read a document at a time, and never kept."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from projects.project import Project
from projects.store.detail_log import DetailEdit, DetailLog, Details
from projects.store.labels import HistoryRow
from projects.store.notes.note import Note
from projects.store.set_words import GivenWords
from projects.system.paths import inside
from projects.teams.packages.archive import ZippedPackage
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Entry
from schema.model import Model
from schema.opinions import Opinion


class SharedSchema(Model):
    """A package's schema when it last met its project's: at the split, or at a merge."""

    body: Schema
    names: dict[int, str]
    """By the package's ids of its fields, tables and extra fields."""
    links: dict[int, int]
    """The project's id for each of the package's."""


class PackageOrigin(Model):
    """Where a package came from. It is kept among the package's settings."""

    project: str
    project_name: str
    at: str
    schema_saved: str
    """When the project's schema of that time was saved, which an older copy of the project won't know."""
    shared: SharedSchema
    details: dict[str, Details]
    """By the documents' hashes."""
    last_event: int
    """The end of the history that it was given."""


class Work(NamedTuple):
    """All that a package has on one document."""

    document: Document
    entries: dict[str, Entry]
    history: list[HistoryRow]
    opinions: list[Opinion]
    words: GivenWords | None
    edits: tuple[DetailEdit, ...]
    notes: list[Note]


@dataclass(frozen=True)
class Package:
    folder: Path
    zipped: ZippedPackage | None
    """What it came as, unless that was a folder."""
    copy: Project
    """On a copy of its database."""
    id: str
    origin: PackageOrigin
    schema: Schema
    schemas: dict[str, Schema]
    """Each that it has had, newest first, by a key that its copies share."""
    first_schema: int
    """The project's id of the schema that it was given."""
    revision: int
    names: dict[int, str]
    own_events: dict[str, int]
    """The number of each history row made since the split, by its uid."""
    documents: list[Document]
    removed: list[str]
    """The hashes of the documents that were removed from it."""
    changed: tuple[Document, ...] = ()
    """The documents that may change the project. No other's labels are read."""

    @property
    def name(self) -> str:
        return self.folder.name

    def file(self, document: Document) -> Path:
        return file_in(self.folder, member_name(document))

    def works(self) -> Iterator[Work]:
        """Yields the work on each changed document."""
        copy = self.copy
        try:
            for document in self.changed:
                entries = copy.labels.get(document.id).entries
                history = copy.labels.history_with_uids(document.id)
                opinions = [opinion for opinion in copy.opinions.of(document.id) if not opinion.is_draft]
                edits = DetailLog.of(copy.database, document.id).edits
                notes = copy.notes.written_on(document.id)
                yield Work(document, entries, history, opinions, copy.set_words.get(document.id), edits, notes)
        finally:
            copy.close()  # until it is next used, since hundreds of packages may be merged at once


def member_name(document: Document) -> str:
    """Returns the name of a document's file within its package."""
    return f"documents/{document.hash}{document.suffix}"


def file_in(folder: Path, name: str) -> Path:
    """Returns a file of the package in this folder, and refuses one that leads out of it."""
    try:
        return inside(folder, name)
    except Refusal as refusal:
        raise Refusal(f"In the package {folder.name}, {refusal} Nothing was merged.") from None


def file_sizes(folder: Path) -> dict[str, int]:
    """Returns the size of each document's file in a package's folder, by its `member_name`."""
    with suppress(OSError), os.scandir(folder / "documents") as files:
        return {f"documents/{file.name}": file.stat(follow_symlinks=False).st_size for file in files}
    return {}


def field_ids(project: Project) -> dict[str, int]:
    """Returns the id of each field, table and extra field, by its name."""
    return {name: field_id for field_id, name in project.labels.current_names().items()}


def derived_uid(*parts: str) -> str:
    """Returns a uid that is the same wherever it is made from the same parts."""
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:24]
