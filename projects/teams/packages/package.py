"""Reading a work package. It comes from someone else's machine, so nothing in it is trusted, and nothing is changed."""

import hashlib
import math
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from projects import limits
from projects.pages.copy_mark import document_hash
from projects.project import DATABASE_NAME, Project
from projects.store.database import setting_keys
from projects.store.detail_log import DetailEdit, DetailLog, Details
from projects.store.labels import HistoryRow
from projects.store.queries import packages as queries
from projects.store.set_words import GivenWords
from projects.system.paths import inside
from projects.system.progress import Monitor
from projects.system.writing import temporary_folder
from projects.teams.packages.archive import holds_packages, is_archive, unpack
from schema.documents import Document
from schema.errors import Refusal, explain
from schema.fields import Schema
from schema.labels import Entry, TableLabel, last_page
from schema.locales import locale_named
from schema.model import Model
from schema.opinions import Opinion
from schema.wording import some

_FILE_NAME = re.compile(r"[0-9a-f]{64}\.[a-z]{3,4}")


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


@dataclass(frozen=True)
class Package:
    folder: Path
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
    works: list[Work]
    removed: list[str]
    """The hashes of the documents that were removed from it."""

    @property
    def name(self) -> str:
        return self.folder.name

    def file(self, document: Document) -> Path:
        return _inside(self.folder, f"documents/{document.hash}{document.suffix}")

    def own_history(self) -> Iterator[HistoryRow]:
        """Yields the rows of all documents' history that were made in the package."""
        for work in self.works:
            yield from (row for row in work.history if row.uid in self.own_events)


def field_ids(project: Project) -> dict[str, int]:
    """Returns the id of each field, table and extra field, by its name."""
    return {name: field_id for field_id, name in project.labels.current_names().items()}


def derived_uid(*parts: str) -> str:
    """Returns a uid that is the same wherever it is made from the same parts."""
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:24]


def read_package(path: str | Path, into: Project, monitor: Monitor) -> Package:
    """Reads and verifies the package in a folder, or refuses it."""
    folder = Path(path).resolve()
    if folder.name == DATABASE_NAME and folder.is_file():
        folder = folder.parent
    if not Project.exists(folder):
        raise Refusal(f"{folder} is not a work package: it has no {DATABASE_NAME}. Choose one that split wrote.")
    if folder.samefile(into.folder):
        raise Refusal(f"{folder} is the project itself. Choose one of its work packages.")
    # Even to read a database, SQLite writes beside it, and opening an older one would migrate it.
    with temporary_folder() as aside:
        for name in (DATABASE_NAME, f"{DATABASE_NAME}-journal", f"{DATABASE_NAME}-wal"):
            file = _inside(folder, name)
            if file.is_file():
                limits.check_package_size(file.stat().st_size, folder.name)
                shutil.copyfile(file, aside / name)
        try:
            _refuse_views(aside / DATABASE_NAME, into)
            with Project.open(aside) as copy:
                package = _read(folder, copy, into, monitor)
        except Refusal as refusal:
            raise Refusal(str(refusal).replace(str(aside.resolve()), str(folder))) from None
        except ValidationError as error:
            raise _damaged(folder, explain(error)) from None
        except (sqlite3.DatabaseError, ValueError, TypeError) as error:
            raise _damaged(folder, str(error)) from None
    _verify_files(package, monitor)
    return package


def packages_in(path: Path) -> list[Path]:
    """Returns the packages that a path stands for, each a folder or a zip file.

    A folder of packages, as split writes it, stands for all of them.
    """
    if Project.exists(path) or not path.is_dir():
        return [path]
    return sorted(filter(is_package_path, path.iterdir())) or [path]


def is_package_path(path: Path) -> bool:
    return Project.exists(path) or (is_archive(path) and holds_packages(path))


def read_packages(path: Path, into: Project, monitor: Monitor, stack: ExitStack) -> list[Package]:
    """Reads the package in a folder, or those in a zip file, which stay unpacked until the stack closes."""
    if not is_archive(path):
        return [read_package(path, into, monitor)]
    packages = []
    for folder in unpack(path, stack.enter_context(temporary_folder()), monitor):
        try:
            packages.append(read_package(folder, into, monitor))
        except Refusal as refusal:
            raise Refusal(str(refusal).replace(str(folder.resolve()), str(path))) from None
    return packages


def _damaged(folder: Path, cause: str) -> Refusal:
    return Refusal(f"The package {folder.name} is damaged: {cause}. Get a new copy of it. Nothing was merged.")


def _inside(folder: Path, name: str) -> Path:
    try:
        return inside(folder, name)
    except Refusal as refusal:
        raise Refusal(f"In the package {folder.name}, {refusal} Nothing was merged.") from None


def _refuse_views(database: Path, into: Project) -> None:
    """Refuses a view in a table's place. It is someone else's query, which may never end."""
    if views := queries.tables_that_are_views(database, into.database):
        raise ValueError(f"its table {views[0]} has been replaced by a view")


def _read(folder: Path, copy: Project, into: Project, monitor: Monitor) -> Package:
    """Reads the package from a copy of its database. A ValueError says how it is damaged."""
    if not queries.passes_quick_check(copy.database):
        raise _damaged(folder, f"{DATABASE_NAME} fails SQLite's check")
    origin = _origin(folder, copy, into)
    documents = list(copy.documents)
    works = []
    for done, document in enumerate(documents):
        monitor.report(done, len(documents), f"Reading {folder.name}")
        works.append(_work(copy, Document.model_validate(dict(document))))
    names = copy.labels.current_names()
    if missing := set(copy.schema.names) - set(names.values()):
        raise ValueError(f"its database lacks the field {min(missing)}")
    package_id = str(copy.database.project_id)
    records = copy.schemas.records()
    return Package(
        folder=folder,
        id=package_id,
        origin=origin,
        schema=copy.schema,
        schemas={derived_uid(package_id, each.at, each.body): each.parsed() for each in reversed(records)},
        first_schema=min(each.id for each in records),
        revision=int(copy.database.revision),
        names=names,
        own_events=queries.events_after(copy.database, origin.last_event),
        works=works,
        removed=copy.documents.removed_hashes(),
    )


def _origin(folder: Path, copy: Project, into: Project) -> PackageOrigin:
    """Returns where the package came from, and refuses it unless that is this project."""
    stored = copy.database.setting(setting_keys.PACKAGE)
    if stored is None:
        raise Refusal(f"{folder} is a project, but no work package. To take its labels, export and import them.")
    origin = PackageOrigin.model_validate_json(stored)
    if origin.project != into.database.project_id:
        raise Refusal(f"{folder.name} was split from another project, named {origin.project_name}. Merge it there.")
    if not into.schemas.was_saved_at(origin.schema_saved):
        raise Refusal(f"{folder.name} was split from a later copy of this project. Merge it into that copy.")
    return origin


def _work(copy: Project, document: Document) -> Work:
    _check_document(document)
    entries = copy.labels.get(document.id).entries
    history = copy.labels.history_with_uids(document.id)
    _check_labels(copy.schema, document, entries, history)
    opinions = [opinion for opinion in copy.opinions.of(document.id) if not opinion.is_draft]
    edits = DetailLog.of(copy.database, document.id).edits
    return Work(document, entries, history, opinions, copy.set_words.get(document.id), edits)


def _check_document(document: Document) -> None:
    if not _FILE_NAME.fullmatch(document.hash + document.suffix) or len(document.hash) != 64:
        raise ValueError(f"the file of {document.name} is not named by its hash")
    has_sizes = all(0 < page.width < math.inf and 0 < page.height < math.inf for page in document.pages)
    if not (document.pages and has_sizes):
        raise ValueError(f"{document.name} has no pages of any size")
    Details.of(document)  # validates the turns
    if document.locale is not None:
        try:
            locale_named(document.locale)
        except Refusal:
            raise ValueError(f"{document.name} has the unknown locale {document.locale[:40]!r}") from None


def _check_labels(schema: Schema, document: Document, entries: dict[str, Entry], history: list[HistoryRow]) -> None:
    with_history = {row.event.name for row in history}
    for name, entry in entries.items():
        if name not in with_history:
            raise ValueError(f"the label {name} of {document.name} has no history")
        definition = schema.table(name) if isinstance(entry, TableLabel) else schema.field(name) or entry.test
        if not definition:
            raise ValueError(f"{document.name} has a label {name}, which its schema lacks")
        if last_page(entry) > len(document.pages):
            raise ValueError(f"the label {name} lies on a page that {document.name} doesn't have")


def _verify_files(package: Package, monitor: Monitor) -> None:
    missing, changed = [], []
    for done, work in enumerate(package.works):
        monitor.report(done, len(package.works), f"Verifying {package.name}")
        path = package.file(work.document)
        if not path.is_file():
            missing.append(work.document.name)
            continue
        limits.check_file_size(path.stat().st_size)
        if document_hash(path) != work.document.hash:
            changed.append(work.document.name)
    if missing:
        raise _damaged(package.folder, f"documents/ lacks the file of {some(missing)}")
    if changed:
        raise _damaged(package.folder, f"the file of {some(changed)} doesn't match its hash")
