"""Merging work packages back into their project."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from projects.pages import document_files
from projects.project import Project
from projects.safety.steps import backed_up
from projects.store.database.files import make_fleeting
from projects.store.detail_log import Details
from projects.store.queries import splits
from projects.system.progress import Monitor
from projects.teams.details import merge_details
from projects.teams.gaps import signs_of_missing_work
from projects.teams.incoming import IncomingDocument
from projects.teams.labels import MergeRecord, merge_labels
from projects.teams.news import hashes_with_news
from projects.teams.packages import copies
from projects.teams.packages.copies import Age
from projects.teams.packages.package import Package, Work
from projects.teams.packages.reading import distrusting, open_packages, packages_in, verify
from projects.teams.reconciling import reconcile
from projects.teams.report import Conflict, MergeReport, PackageCounts
from projects.teams.versions.disputes import Dispute
from projects.teams.versions.labels import VersionComparer
from projects.teams.versions.translation import Translation
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Entry
from schema.opinions import Opinion
from schema.text import clean
from schema.wording import some


def merge(
    project: Project, paths: Iterable[str | Path], *, dry_run: bool = False, monitor: Monitor | None = None
) -> MergeReport:
    """Merges the packages at these paths into the project.

    Whatever is refused is refused before anything is written. Running it again finishes a stopped merge.
    """
    monitor = monitor or Monitor()
    notes: list[str] = []
    with ExitStack() as stack:
        packages = _open_all(paths, project, monitor, stack)
        target = stack.enter_context(_rehearsal(project, monitor) if dry_run else _reopened(project))
        packages = _with_changed(packages, target)  # 10,000 untouched invoices take 2 s, not 117 s
        for package in packages:
            verify(package, monitor)
        if not dry_run and _bring_something(packages, target):  # backing those up takes 3 s more
            stack.enter_context(backed_up(project, "before-merge", monitor, notes.append))
        with target.database.transaction():
            all_counts = [PackageCounts(package.name, schema=reconcile(target, package)) for package in packages]
        for package, counts in zip(packages, all_counts, strict=True):
            counts.notes += signs_of_missing_work(package)
        aside = None if dry_run else stack.enter_context(document_files.drafts(project.folder))
        for package, counts in zip(packages, all_counts, strict=True):
            _merge_package(target, package, counts, aside, monitor)
        return MergeReport(all_counts, _open_conflicts(target), dry_run, notes)


def _reopened(project: Project) -> Project:
    """Opens it anew, so that the caller's project never holds a schema that a refusal took back."""
    project.database.require_writable()
    return Project.open(project.folder)


@contextmanager
def _rehearsal(project: Project, monitor: Monitor) -> Iterator[Project]:
    """Yields a copy of the project for a dry run to merge into."""
    with project.passing_copy(monitor) as copy:
        make_fleeting(copy.database.connection)  # commits were 2.4 s of 7.9 s, for 100 changed invoices
        yield copy


def _open_all(paths: Iterable[str | Path], project: Project, monitor: Monitor, stack: ExitStack) -> list[Package]:
    """Opens each package once, and returns them in the order in which to merge."""
    found: list[Path] = []
    for path in paths:
        found += [each.resolve() for each in packages_in(Path(path))]
    if not found:
        raise Refusal("Name at least one package.")
    packages = []
    for path in dict.fromkeys(found):
        packages += open_packages(path, project, monitor, stack)
    return copies.oldest_first(packages)


def _with_changed(packages: list[Package], project: Project) -> list[Package]:
    """Returns the packages, each knowing which of its documents to merge."""
    files = {path.name for path in (project.folder / "documents").glob("*")}
    hashes: set[str] = set()
    for package in packages:
        with distrusting(package):
            hashes |= hashes_with_news(project, package, files)
    # For all alike: once one package has changed a document, what another has on it may be news after all.
    return [
        replace(package, changed=tuple(each for each in package.documents if each.hash in hashes))
        for package in packages
    ]


def _bring_something(packages: list[Package], project: Project) -> bool:
    """Whether any has a changed document or a changed schema."""
    return any(each.changed or each.schema != copies.shared_schema(project, each).body for each in packages)


def _merge_package(
    project: Project, package: Package, counts: PackageCounts, aside: Path | None, monitor: Monitor
) -> None:
    """Merges each document in a transaction of its own. Files are copied by way of `aside`, which a dry run lacks."""
    translation = Translation(project, package)
    age = copies.MergedCopies.of(project, package).age_of(package)
    removed_here = set(project.documents.removed_hashes())
    for done, work in enumerate(package.works()):
        monitor.report(done, len(package.changed), f"Merging {package.name}")
        if work.document.hash in removed_here:
            continue
        if aside:
            _copy_file(package.file(work.document), project, work.document, aside)
        with project.database.transaction():
            if project.schema != translation.schema:
                raise Refusal("The schema was changed during the merge. Merge again to finish it.")
            _merge_document(project, package, work, translation, age, counts)
    copies.record_merged(project, package)
    _note_removed_documents(project, package, removed_here, counts)


def _note_removed_documents(project: Project, package: Package, removed_here: set[str], counts: PackageCounts) -> None:
    by_reason = defaultdict(list)
    for document in package.documents:
        if document.hash in removed_here:
            by_reason[_why_removed(project, document)].append(document.name)
    counts.notes += [f"Not merged, as {why}: {some(names)}. {remedy}" for (why, remedy), names in by_reason.items()]
    removed_there = map(project.documents.with_hash, package.removed)
    if kept := [document.name for document in removed_there if document]:
        counts.notes.append(f"Removed from the package, and left as they are here: {some(kept)}.")


def _why_removed(project: Project, document: Document) -> tuple[str, str]:
    """Returns why a package's document is not in the project, and how to get the work on it."""
    if splits.parts_of_file(project.database, document.hash):
        return "split since", "Undo the split, merge again, and split again."
    if splits.original_of_file(project.database, document.hash):
        return "the split was undone since", "Split at the same pages again, then merge again."
    return "removed from the project", "Add them again, then merge again."


def _copy_file(source: Path, project: Project, document: Document, aside: Path) -> None:
    known = project.documents.with_hash(document.hash)
    target = project.file(document.hash, (known or document).suffix)
    try:
        if not document_files.is_intact(target):
            document_files.put_in_place(shutil.copyfile(source, aside / target.name), target)
        if not known:
            document_files.sync_names(project.folder)
    except OSError as error:
        cause = f"The file of {document.name} can't be copied: {error.strerror or error}."
        raise Refusal(f"{cause} Merge again to finish the merge.") from None


def _merge_document(
    project: Project, package: Package, work: Work, translation: Translation, age: Age, counts: PackageCounts
) -> None:
    counted_before = (counts.added, counts.history, counts.opinions, counts.comments)
    document = project.documents.with_hash(work.document.hash) or _add_document(project, work.document, counts)
    if work.words and not project.set_words.get(document.id):
        project.set_words.save(document.id, work.words)
    incoming = IncomingDocument(project, document.id, package, work, translation, counts)
    earlier = MergeRecord.of(project, document.id)
    record = merge_details(incoming, earlier, age)
    record = merge_labels(incoming, record, age)
    if record != earlier:
        record.save(project, document.id)
    for note in work.notes:
        counts.comments += project.notes.add(translation.note(note).but(document_id=document.id))
    has_new_details = Details.of(project.documents.get(document.id)) != Details.of(document)
    if has_new_details or counted_before != (counts.added, counts.history, counts.opinions, counts.comments):
        counts.documents += 1


def _add_document(project: Project, theirs: Document, counts: PackageCounts) -> Document:
    name = clean(theirs.name) or "document"
    document = project.documents.insert(name, theirs.hash, theirs.suffix, theirs.type, theirs.pages, theirs.password)
    counts.added += 1
    if document.name != theirs.name:
        counts.notes.append(f"{theirs.name} is named {document.name} in this project.")
    return document


def _open_conflicts(project: Project) -> list[Conflict]:
    schema = project.schema
    ids = set(project.opinions.document_ids("conflict", only_open=True).values())
    found = []
    for document in project.documents.many(list(ids)):
        entries = project.labels.get(document.id).entries
        for opinion in project.opinions.of(document.id):
            is_open_conflict = opinion.kind == "conflict" and opinion.is_open
            if is_open_conflict and not _is_mended(schema, opinion, entries.get(opinion.name)):
                found.append(Conflict.of(document.name, opinion, schema.table(opinion.name)))
    return sorted(found, key=lambda each: (each.document, each.field))


def _is_mended(schema: Schema, conflict: Opinion, label: Entry | None) -> bool:
    """Whether the label has come to say what the conflict's other side said."""
    if dispute := Dispute.of(conflict, label):
        return not dispute.slots
    comparer = VersionComparer(schema, conflict.name)
    return comparer.agree(label, conflict.entry) and not comparer.agree(label, conflict.against)
