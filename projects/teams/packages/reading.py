"""Reading a work package. It comes from someone else's machine, so nothing in it is trusted, and nothing is changed."""

import math
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from projects import limits
from projects.pages.copy_mark import document_hash
from projects.project import DATABASE_NAME, Project
from projects.store.database import setting_keys
from projects.store.detail_log import Details
from projects.store.queries import packages as queries
from projects.system.progress import Monitor
from projects.system.writing import temporary_folder
from projects.teams.packages.archive import ZippedPackage, holds_packages, is_archive, unpack
from projects.teams.packages.package import Package, PackageOrigin, Work, derived_uid, file_in, file_sizes, member_name
from schema.documents import Document
from schema.errors import Refusal, explain
from schema.fields import Schema
from schema.labels import TableLabel, last_page
from schema.locales import locale_named
from schema.wording import some

_FILE_NAME = re.compile(r"[0-9a-f]{64}\.[a-z]{3,4}")


def packages_in(path: Path) -> list[Path]:
    """Returns the packages that a path stands for, each a folder or a zip file.

    A folder of packages, as split writes it, stands for all of them.
    """
    if Project.exists(path) or not path.is_dir():
        return [path]
    return sorted(filter(is_package_path, path.iterdir())) or [path]


def is_package_path(path: Path) -> bool:
    return Project.exists(path) or (is_archive(path) and holds_packages(path))


def open_packages(path: Path, into: Project, monitor: Monitor, stack: ExitStack) -> list[Package]:
    """Opens the package in a folder, or those in a zip file, until the stack closes. No label is read yet."""
    if is_archive(path):
        unpacked = unpack(path, stack.enter_context(temporary_folder()).resolve(), monitor, only_databases=True)
        return [_open(zipped.folder, zipped, into, stack) for zipped in unpacked]
    folder = path.parent if path.name == DATABASE_NAME and path.is_file() else path
    if not Project.exists(folder):
        raise Refusal(f"{folder} is not a work package: it has no {DATABASE_NAME}. Choose one that split wrote.")
    if folder.samefile(into.folder):
        raise Refusal(f"{folder} is the project itself. Choose one of its work packages.")
    return [_open(folder, None, into, stack)]


def _open(folder: Path, zipped: ZippedPackage | None, into: Project, stack: ExitStack) -> Package:
    # Even to read a database, SQLite writes beside it, and opening an older one would migrate it.
    aside = stack.enter_context(temporary_folder()).resolve()
    with _blaming(folder, zipped, aside):
        for name in (DATABASE_NAME, f"{DATABASE_NAME}-journal", f"{DATABASE_NAME}-wal"):
            file = file_in(folder, name)
            if file.is_file():
                limits.check_package_size(file.stat().st_size, folder.name)
                shutil.copyfile(file, aside / name)
        _refuse_views(aside / DATABASE_NAME, into)
        with Project.open(aside) as copy:
            stack.callback(copy.close)
            return _read(folder, zipped, copy, into)


@contextmanager
def distrusting(package: Package) -> Iterator[None]:
    """Refuses the package as damaged if the block can't read it."""
    with _blaming(package.folder, package.zipped, package.copy.folder), package.copy:
        yield


@contextmanager
def _blaming(folder: Path, zipped: ZippedPackage | None, aside: Path) -> Iterator[None]:
    """Turns the block's errors into refusals that name the package as the person did."""
    try:
        yield
    except Refusal as refusal:
        named = str(zipped.path if zipped else folder)
        raise Refusal(str(refusal).replace(str(aside), named).replace(str(folder), named)) from None
    except ValidationError as error:
        raise _damaged(folder, explain(error)) from None
    except (sqlite3.DatabaseError, ValueError, TypeError) as error:
        raise _damaged(folder, str(error)) from None


def _damaged(folder: Path, cause: str) -> Refusal:
    return Refusal(f"The package {folder.name} is damaged: {cause}. Get a new copy of it. Nothing was merged.")


def _refuse_views(database: Path, into: Project) -> None:
    """Refuses a view in a table's place. It is someone else's query, which may never end."""
    if views := queries.tables_that_are_views(database, into.database):
        raise ValueError(f"its table {views[0]} has been replaced by a view")


def _read(folder: Path, zipped: ZippedPackage | None, copy: Project, into: Project) -> Package:
    """Reads the package from a copy of its database. A ValueError says how it is damaged."""
    if not queries.passes_quick_check(copy.database):
        raise _damaged(folder, f"{DATABASE_NAME} fails SQLite's check")
    origin = _origin(folder, copy, into)
    documents = [Document.model_validate(dict(document)) for document in copy.documents]
    for document in documents:
        _check_document(document)
    names = copy.labels.current_names()
    if missing := set(copy.schema.names) - set(names.values()):
        raise ValueError(f"its database lacks the field {min(missing)}")
    package_id = str(copy.database.project_id)
    records = copy.schemas.records()
    return Package(
        folder=folder,
        zipped=zipped,
        copy=copy,
        id=package_id,
        origin=origin,
        schema=copy.schema,
        schemas={derived_uid(package_id, each.at, each.body): each.parsed() for each in reversed(records)},
        first_schema=min(each.id for each in records),
        revision=int(copy.database.revision),
        names=names,
        own_events=queries.events_after(copy.database, origin.last_event),
        documents=documents,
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


def verify(package: Package, monitor: Monitor) -> None:
    """Refuses a package if anything that the merge would take from it is damaged."""
    with distrusting(package):
        for done, work in enumerate(package.works()):
            monitor.report(done, len(package.changed), f"Reading {package.name}")
            _check_labels(package.schema, work)
        doubtful = _documents_to_hash(package)
    if package.zipped:
        package.zipped.unpack([member_name(document) for document in doubtful], monitor)
    _verify_files(package, doubtful, monitor)


def _check_labels(schema: Schema, work: Work) -> None:
    document = work.document
    with_history = {row.event.name for row in work.history}
    for name, entry in work.entries.items():
        if name not in with_history:
            raise ValueError(f"the label {name} of {document.name} has no history")
        definition = schema.table(name) if isinstance(entry, TableLabel) else schema.field(name) or entry.test
        if not definition:
            raise ValueError(f"{document.name} has a label {name}, which its schema lacks")
        if last_page(entry) > len(document.pages):
            raise ValueError(f"the label {name} lies on a page that {document.name} doesn't have")


def _documents_to_hash(package: Package) -> list[Document]:
    """Returns the changed documents, and those whose files are not the size that split gave them."""
    stored = package.copy.database.setting(setting_keys.FILE_SIZES)
    given = TypeAdapter(dict[str, int]).validate_json(stored or "{}")
    if package.zipped:
        present = {name: member.file_size for name, member in package.zipped.members.items()}
    else:
        present = file_sizes(package.folder)
    as_given = {name for name, _ in given.items() & present.items()}
    unused = as_given.difference(map(member_name, package.changed))
    return [document for document in package.documents if member_name(document) not in unused]


def _verify_files(package: Package, documents: list[Document], monitor: Monitor) -> None:
    missing, changed = [], []
    for done, document in enumerate(documents):
        monitor.report(done, len(documents), f"Verifying {package.name}")
        path = package.file(document)
        if not path.is_file():
            missing.append(document.name)
            continue
        limits.check_file_size(path.stat().st_size)
        if document_hash(path) != document.hash:
            changed.append(document.name)
    if missing:
        raise _damaged(package.folder, f"documents/ lacks the file of {some(missing)}")
    if changed:
        raise _damaged(package.folder, f"the file of {some(changed)} doesn't match its hash")
