"""Adding files and folders to a project."""

import os
import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, get_args
from uuid import uuid4

from projects import limits, sub_folders
from projects.outputs import is_kept_by_project
from projects.pages import document_files
from projects.pages.copy_mark import document_hash
from projects.pages.source import NeedsPassword
from projects.project import Project
from projects.store.database import setting_keys
from projects.store.queries import splits
from projects.sub_folders import FoldersAs, FoundFile
from projects.system.paths import is_litter
from projects.system.progress import Monitor
from projects.system.workers import TASK_FAILURES, Workers
from schema.documents import Document, DocumentType
from schema.errors import Refusal
from schema.labels import Truth
from schema.locales import locale_named
from schema.text import clean, storable
from schema.values.class_labels import with_class
from schema.wording import plural, some

if TYPE_CHECKING:
    from projects.pages.probe import Probe

BATCH_ROWS = 200
BATCH_SECONDS = 0.5
PROBE_SECONDS = 120
WHOEVER = "whoever added it"
_WAS_SPLIT = "It was split, and its parts are in the project. Undo the split to have it whole again."


class GivenClass(NamedTuple):
    """A person's word that the documents which they add are of one class. That checks it."""

    name: str
    who: str = WHOEVER


@dataclass
class AddReport:
    added: list[Document] = field(default_factory=list)
    duplicates: list[tuple[Path, Document]] = field(default_factory=list)
    mended: list[Document] = field(default_factory=list)
    """The duplicates whose copy in the project was missing or had changed, and is whole again."""
    failed: list[tuple[Path, str]] = field(default_factory=list)
    locked_files: list["NewFile"] = field(default_factory=list)
    """The failed files that a password would open."""
    split: list[Path] = field(default_factory=list)
    """The files that were skipped because their parts are in the project."""
    documents: dict[Path, Document] = field(default_factory=dict)
    """The document of every file that was added or is a duplicate."""
    passed_over: list[Path] = field(default_factory=list)
    new_classes: list[str] = field(default_factory=list)
    of_other_class: list[Document] = field(default_factory=list)
    """The duplicates that had another class than the one given, and keep it."""

    @property
    def locked(self) -> list[Path]:
        return [file.path for file in self.locked_files]

    def pass_over(self, is_no_document: Callable[[Path], bool]) -> None:
        """Stops counting as failures the files that nobody meant as documents."""
        self.passed_over += [path for path, _ in self.failed if is_no_document(path)]
        self.failed = [(path, reason) for path, reason in self.failed if not is_no_document(path)]

    def summary(self) -> str:
        parts = [f"Added {plural(len(self.added), 'document')}."]
        if self.mended:
            parts.append(f"Restored {plural(len(self.mended), 'missing or changed file')}.")
        if skipped := len(self.duplicates) - len(self.mended):
            parts.append(f"Skipped {plural(skipped, 'duplicate')}.")
        if self.split:
            parts.append(f"Skipped {plural(len(self.split), 'file')} whose parts are here already.")
        if self.passed_over:
            parts.append(f"Left out, as no PDF or picture: {some([path.name for path in self.passed_over], 2)}.")
        if self.new_classes:
            parts.append(f"New classes: {some(self.new_classes)}.")
        if self.of_other_class:
            parts.append(f"Kept the class that {plural(len(self.of_other_class), 'duplicate')} had already.")
        if self.failed:
            parts.append(f"{plural(len(self.failed), 'file')} could not be added.")
        return " ".join(parts)

    def details(self) -> str:
        failures = [f"{path}: {reason}" for path, reason in self.failed]
        twins = [f"{path}: the same file as {twin.name}." for path, twin in self.duplicates]
        twins += [f"{path}: {_WAS_SPLIT}" for path in self.split]
        twins += [f"{each.name} stays in the class {each.class_name}." for each in self.of_other_class]
        return "\n".join(failures + twins + [f"The file of {each.name} is whole again." for each in self.mended])


class NewFile(NamedTuple):
    path: Path
    name: str | None = None
    passwords: Sequence[str] = ()
    tags: Sequence[str] = ()
    type: DocumentType | None = None
    hash: str | None = None
    """What the file must hash to, where a set says so."""
    locale: str | None = None
    given_class: GivenClass | None = None
    folder_tags: Sequence[str] = ()
    """Unlike `tags`, a duplicate gets them too, since one file may lie in several folders."""


class _Copy(NamedTuple):
    """A file that now lies in `documents/`. It `was_needed` unless a sound copy lay there already."""

    digest: str
    probe: "Probe"
    password: str | None
    was_needed: bool


def add_files(
    project: Project,
    paths: Iterable[str | Path],
    *,
    passwords: Sequence[str] = (),
    tags: Sequence[str] = (),
    type: DocumentType | None = None,
    locale: str | None = None,
    given_class: GivenClass | None = None,
    folders_as: FoldersAs | None = None,
    who: str = WHOEVER,
    monitor: Monitor | None = None,
) -> AddReport:
    """Adds files, and all that folders hold. One that can't be added is reported, and the rest go in.

    Sub-folders can become tags, or classes on the word of `who`. `given_class` is then for the files in none.
    """
    monitor = monitor or Monitor()
    if folders_as not in (None, *get_args(FoldersAs)):
        raise Refusal(f"Sub-folders can become tags or classes, not {folders_as}.")
    if locale is not None:
        locale = locale_named(locale).tag  # refuses before anything is added
    if given_class:
        given_class = given_class._replace(name=project.schema.class_named(given_class.name))
    unreadable: list[tuple[Path, str]] = []
    found = find_files(paths, unreadable, monitor)
    folder_tags = sub_folders.tags_by_folder(found, project.documents.tags()) if folders_as == "tags" else {}
    classes = sub_folders.classes_by_folder(found, project.schema) if folders_as == "classes" else {}
    new_classes = _make_classes(project, classes.values(), who)
    files = []
    for path, folders in found:
        own_class = GivenClass(classes[folders[0]], who) if folders and folders[0] in classes else given_class
        own_tags = [folder_tags[folder] for folder in folders if folder in folder_tags]
        files.append(NewFile(path, None, passwords, tags, type, None, locale, own_class, own_tags))
    report = add_new_files(project, files, monitor)
    skipped = set(report.split)  # which is a failure only for an import, whose labels then have no document
    report.failed = unreadable + [failure for failure in report.failed if failure[0] not in skipped]
    report.new_classes = new_classes
    return report


def find_files(paths: Iterable[str | Path], unreadable: list[tuple[Path, str]], monitor: Monitor) -> list[FoundFile]:
    """Returns the files at these paths, with the sub-folders that each lies in."""
    roots = [Path(path) for path in paths]
    found = []
    for root in roots:
        files, failures = [], len(unreadable)
        for file in files_under(root, unreadable):
            monitor.stop_if_cancelled()
            files.append(file)
        if not files and len(unreadable) == failures:
            unreadable.append((root, "The folder holds no files to add."))
        found += sub_folders.with_folders(root, files, is_one_of_several=len(roots) > 1)
    return found


def _make_classes(project: Project, names: Iterable[str], who: str) -> list[str]:
    """Adds the classes that the schema lacks, and returns them."""
    new = [name for name in dict.fromkeys(names) if name not in project.schema.classes]
    if new:
        if project.database.setting(setting_keys.PACKAGE):
            raise Refusal(f"A work package can't get new classes: {some(new)}. Make tags of the sub-folders instead.")
        with project.database.transaction():
            project.schemas.change(sub_folders.with_classes(project.schema, new), who)
    return new


def natural_order(name: str) -> tuple[list[str | int], str]:
    """Returns a sorting key by which scan2 comes before scan10."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", name.casefold()))], name


def files_under(
    path: Path, unreadable: list[tuple[Path, str]], seen: set[Path] | None = None, depth: int = 0
) -> Iterator[Path]:
    """Yields the files at any depth in natural order, without hidden ones or anything that a project keeps."""
    if not os.path.isdir(path):  # noqa: PTH112 (never raises)
        yield path
        return
    seen = set() if seen is None else seen
    real = path.resolve()
    if real in seen:
        return
    seen.add(real)
    limits.check_folder_depth(depth, str(path.parents[depth - 1] if depth else path))
    try:
        entries = sorted(path.iterdir(), key=lambda entry: natural_order(entry.name))
        is_project = Project.exists(path)
    except OSError as error:
        unreadable.append((path, f"The folder can't be read: {error.strerror}."))
        return
    for entry in entries:
        if not _is_passed_over(entry, in_project=is_project):
            yield from files_under(entry, unreadable, seen, depth + 1)


def _is_passed_over(entry: Path, *, in_project: bool) -> bool:
    if in_project and is_kept_by_project(entry.name):
        return True
    return entry.name.startswith(".") or entry.name.lower() == "__macosx" or is_litter(entry)


def add_new_files(project: Project, files: Sequence[NewFile], monitor: Monitor) -> AddReport:
    """Copies the files in workers, and records them in batches. Cancelling keeps what has been copied."""
    report = AddReport()
    recorded: set[str] = set()
    batch: list[tuple[NewFile, _Copy]] = []
    with document_files.drafts(project.folder) as aside, Workers() as workers:
        tasks = workers.map(
            _copy_in,
            files,
            monitor,
            lambda file: f"Adding {file.path.name}",
            arguments=lambda file: (file, aside),
            timeout=PROBE_SECONDS,
        )
        due = time.monotonic()
        try:
            for file, task in tasks:
                try:
                    batch.append((file, task.result()))
                except TASK_FAILURES as error:
                    report.failed.append((file.path, str(error)))
                    if isinstance(error, NeedsPassword):
                        report.locked_files.append(file)
                if len(batch) >= BATCH_ROWS or time.monotonic() > due:
                    full, batch = batch, []  # emptied first, so that `finally` can't record it again
                    _record(project, full, report, recorded)
                    due = time.monotonic() + BATCH_SECONDS
        finally:
            _record(project, batch, report, recorded)
    return report


def _record(project: Project, batch: list[tuple[NewFile, _Copy]], report: AddReport, recorded: set[str]) -> None:
    """Stores a batch in one transaction. `recorded` gathers the hashes of all batches."""
    if not batch:
        return
    document_files.sync_names(project.folder)
    with project.database.transaction():
        for file, copy in batch:
            if document := project.documents.with_hash(copy.digest):
                report.duplicates.append((file.path, document))
                if file.locale and not document.locale:
                    project.documents.set_locale([document.id], file.locale)
                # Two workers may both have put a new file in place, if it was given twice.
                if copy.was_needed and copy.digest not in recorded:
                    report.mended.append(document)
            elif splits.parts_of_file(project.database, copy.digest):
                report.split.append(file.path)
                report.failed.append((file.path, _WAS_SPLIT))
                continue
            else:
                document = _insert(project, file, copy)
                report.added.append(document)
            if not set(file.folder_tags) <= set(document.tags):
                project.documents.set_tags(document.id, (*document.tags, *file.folder_tags))
            _record_source(project, document, file, copy)
            if file.given_class:
                _record_class(project, document, file.given_class, report)
            report.documents[file.path] = document
            recorded.add(copy.digest)


def _insert(project: Project, file: NewFile, copy: _Copy) -> Document:
    name = file.name or clean(storable(file.path.stem)) or "document"
    suffix, type, pages = copy.probe
    document = project.documents.insert(name, copy.digest, suffix, type, pages, copy.password)
    if file.tags:
        project.documents.set_tags(document.id, (*document.tags, *file.tags))
    if file.locale:
        project.documents.set_locale([document.id], file.locale)
    return project.documents.get(document.id)


def _record_class(project: Project, document: Document, given: GivenClass, report: AddReport) -> None:
    if document.class_name is None:
        changes = with_class(project.schema, Truth(), given.name, given.who)
        project.labels.save(document.id, changes, given.who, "set class")
    elif document.class_name != given.name:
        report.of_other_class.append(document)


def _record_source(project: Project, document: Document, file: NewFile, copy: _Copy) -> None:
    """Stores the password that opened the file, and the path that it came from."""
    if copy.was_needed and copy.password not in (None, document.password):  # in the place of an unlocked copy
        project.documents.set_password(document.id, copy.password)
    if file.hash is None:  # one of our own sets holds a renamed copy, whose path says nothing
        project.documents.add_origin(document.id, file.path)


def _copy_in(file: NewFile, aside: Path) -> _Copy:
    """Copies a file into the project, in a worker.

    It is the copy that is hashed and probed, so an original that changes can't mislead.
    """
    draft = aside / uuid4().hex
    try:
        if not file.path.is_file():
            raise Refusal("It is not a regular file." if file.path.exists() else "There is no such file or folder.")
        limits.check_file_size(file.path.stat().st_size)
        shutil.copyfile(file.path, draft)
        digest = document_hash(draft)
        if file.hash not in (None, digest):
            raise Refusal("The file has changed since it was labelled: its hash differs.")
        probe, password = _probe(draft, file.passwords, file.type)
        was_needed = document_files.put_in_place(draft, aside.parent / f"{digest}{probe.suffix}")
        return _Copy(digest, probe, password, was_needed)
    except OSError as error:
        raise Refusal(f"The file can't be copied: {error.strerror or error}.") from None
    finally:
        draft.unlink(missing_ok=True)


def _probe(path: Path, passwords: Sequence[str], known_type: DocumentType | None) -> tuple["Probe", str | None]:
    """Returns what the file holds, and the first password that opens it."""
    from projects.pages.probe import probe

    *earlier, last = (None, *passwords)
    for password in earlier:
        try:
            return probe(path, password, known_type), password
        except NeedsPassword:
            continue
    return probe(path, last, known_type), last
