"""Adding files and folders to a project."""

import os
import re
import shutil
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from uuid import uuid4

from projects import limits
from projects.pages import document_files
from projects.pages.copy_mark import document_hash
from projects.pages.source import NeedsPassword
from projects.project import Project
from projects.system.portable import is_litter
from projects.system.progress import Monitor
from projects.system.workers import Task, WorkerError, Workers
from schema.documents import Document, DocumentType
from schema.errors import Refusal
from schema.locales import locale_named
from schema.text import clean
from schema.wording import plural

if TYPE_CHECKING:
    from projects.pages.probe import Probe

BATCH_ROWS = 200
BATCH_SECONDS = 0.5
PROBE_SECONDS = 120


@dataclass
class AddReport:
    added: list[Document] = field(default_factory=list)
    duplicates: list[tuple[Path, Document]] = field(default_factory=list)
    mended: list[Document] = field(default_factory=list)
    """The duplicates whose copy in the project was missing or had changed, and is whole again."""
    failed: list[tuple[Path, str]] = field(default_factory=list)
    locked: list[Path] = field(default_factory=list)
    """The failed files that a password would open."""
    documents: dict[Path, Document] = field(default_factory=dict)
    """The document of every file that was added or is a duplicate."""

    def summary(self) -> str:
        parts = [f"Added {plural(len(self.added), 'document')}."]
        if self.mended:
            parts.append(f"Restored {plural(len(self.mended), 'missing or changed file')}.")
        if skipped := len(self.duplicates) - len(self.mended):
            parts.append(f"Skipped {plural(skipped, 'duplicate')}.")
        if self.failed:
            parts.append(f"{plural(len(self.failed), 'file')} could not be added.")
        return " ".join(parts)

    def details(self) -> str:
        failures = [f"{path}: {reason}" for path, reason in self.failed]
        twins = [f"{path}: the same file as {twin.name}." for path, twin in self.duplicates]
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


class _Copy(NamedTuple):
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
    monitor: Monitor | None = None,
) -> AddReport:
    """A file that can't be added is reported, and the rest go in. Cancelling keeps what was added."""
    monitor = monitor or Monitor()
    if locale is not None:
        locale = locale_named(locale).tag  # refuses before anything is added
    unreadable: list[tuple[Path, str]] = []
    files: list[NewFile] = []
    for path in map(Path, paths):
        before = len(files) + len(unreadable)
        for found in files_under(path, unreadable):
            monitor.stop_if_cancelled()
            files.append(NewFile(found, None, passwords, tags, type, locale=locale))
        if len(files) + len(unreadable) == before:
            unreadable.append((path, "The folder holds no files to add."))
    report = add_new_files(project, files, monitor)
    report.failed[:0] = unreadable
    return report


def natural_order(name: str) -> tuple[list[str | int], str]:
    """So that scan2 comes before scan10."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", name.casefold()))], name


def files_under(
    path: Path, unreadable: list[tuple[Path, str]], seen: set[Path] | None = None, depth: int = 0
) -> Iterator[Path]:
    """In natural order, without hidden files or anything that a project keeps."""
    if not os.path.isdir(path):  # noqa: PTH112 (never raises)
        yield path
        return
    seen = set() if seen is None else seen
    if (real := path.resolve()) in seen:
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
        own = is_project and (entry.name in ("documents", "cache") or entry.name.startswith("project.db"))
        if not (own or entry.name.startswith(".") or entry.name.lower() == "__macosx" or is_litter(entry)):
            yield from files_under(entry, unreadable, seen, depth + 1)


def add_new_files(project: Project, files: Sequence[NewFile], monitor: Monitor) -> AddReport:
    report, met = AddReport(), set[str]()
    batch: list[tuple[NewFile, _Copy]] = []
    with document_files.drafts(project.folder) as aside, Workers() as workers:
        due = time.monotonic()
        try:
            for done, (file, task) in enumerate(_submitted(workers, files, aside)):
                monitor.report(done, len(files), f"Adding {file.path.name}")
                while not wait([task], timeout=0.1).done:
                    monitor.stop_if_cancelled()
                try:
                    batch.append((file, task.result()))
                except (Refusal, WorkerError, OSError) as error:
                    report.failed.append((file.path, str(error)))
                    if isinstance(error, NeedsPassword):
                        report.locked.append(file.path)
                if len(batch) >= BATCH_ROWS or time.monotonic() > due:
                    full, batch = batch, []
                    _record(project, full, report, met)
                    due = time.monotonic() + BATCH_SECONDS
        finally:
            _record(project, batch, report, met)
    return report


def _submitted(workers: Workers, files: Sequence[NewFile], aside: Path) -> Iterator[tuple[NewFile, Task[_Copy]]]:
    """In order, with only a few tasks ahead of the one awaited."""
    ahead: deque[tuple[NewFile, Task[_Copy]]] = deque()
    for file in files:
        ahead.append((file, workers.submit(_copy_in, file, aside, timeout=PROBE_SECONDS)))
        if len(ahead) > 8 * workers.count:
            yield ahead.popleft()
    yield from ahead


def _record(project: Project, batch: list[tuple[NewFile, _Copy]], report: AddReport, met: set[str]) -> None:
    if not batch:
        return
    document_files.sync_names(project.folder)
    with project.database.transaction():
        for file, (digest, probe, password, was_needed) in batch:
            if document := project.documents.with_hash(digest):
                report.duplicates.append((file.path, document))
                if file.locale and not document.locale:
                    project.documents.set_locale([document.id], file.locale)
                # Two workers may both have put a new file in place, if it was given twice.
                if was_needed and digest not in met:
                    report.mended.append(document)
            else:
                name = file.name or clean(file.path.stem.encode(errors="replace").decode()) or "document"
                type = file.type or probe.type
                document = project.documents.insert(name, digest, probe.suffix, type, probe.pages, password)
                if file.tags:
                    project.documents.set_tags(document.id, (*document.tags, *file.tags))
                if file.locale:
                    project.documents.set_locale([document.id], file.locale)
                document = project.documents.get(document.id)
                report.added.append(document)
            if was_needed and password not in (None, document.password):  # in the place of an unlocked copy
                project.documents.set_password(document.id, password)
            if file.hash is None:  # one of our own sets holds a renamed copy, whose path says nothing
                project.documents.add_origin(document.id, file.path)
            report.documents[file.path] = document
            met.add(digest)


def _copy_in(file: NewFile, aside: Path) -> _Copy:
    """Runs in a worker. It is the copy that is hashed and probed, so an original that changes can't mislead."""
    draft = aside / uuid4().hex
    try:
        if not file.path.is_file():
            raise Refusal("It is not a regular file." if file.path.exists() else "There is no such file or folder.")
        limits.check_file_size(file.path.stat().st_size)
        shutil.copyfile(file.path, draft)
        digest = document_hash(draft)
        if file.hash not in (None, digest):
            raise Refusal("The file has changed since it was labelled: its hash differs.")
        probe, password = _probe(draft, file.passwords)
        was_needed = document_files.put_in_place(draft, aside.parent / f"{digest}{probe.suffix}")
        return _Copy(digest, probe, password, was_needed)
    except OSError as error:
        raise Refusal(f"The file can't be copied: {error.strerror or error}.") from None
    finally:
        draft.unlink(missing_ok=True)


def _probe(path: Path, passwords: Sequence[str]) -> tuple["Probe", str | None]:
    from projects.pages.probe import probe

    *earlier, last = (None, *passwords)
    for password in earlier:
        try:
            return probe(path, password), password
        except NeedsPassword:
            continue
    return probe(path, last), last
