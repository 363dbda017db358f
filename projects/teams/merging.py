"""Merging work packages back into their project."""

import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from projects.pages import document_files
from projects.project import DATABASE_NAME, Project
from projects.safety.steps import backed_up
from projects.store.detail_log import Details
from projects.system.progress import Monitor
from projects.system.writing import temporary_folder
from projects.teams.details import merge_details
from projects.teams.gaps import gaps
from projects.teams.labels import LabelMerge, Ledger
from projects.teams.packages import copies
from projects.teams.packages.copies import Age
from projects.teams.packages.package import Package, Work, packages_in, read_packages
from projects.teams.reconciling import reconcile
from projects.teams.report import Conflict, MergeReport, PackageCounts
from projects.teams.versions.disputes import Dispute
from projects.teams.versions.labels import VersionComparer
from projects.teams.versions.translation import Translation
from schema.documents import Document
from schema.errors import Refusal
from schema.opinions import Opinion
from schema.text import clean
from schema.wording import some


def merge(
    project: Project, paths: Iterable[str | Path], *, dry_run: bool = False, monitor: Monitor | None = None
) -> MergeReport:
    """Whatever is refused is refused before anything is written. Running it again finishes a stopped merge."""
    monitor = monitor or Monitor()
    folders = dict.fromkeys(folder.resolve() for path in paths for folder in packages_in(Path(path)))
    if not folders:
        raise Refusal("Name at least one package.")
    notes: list[str] = []
    with ExitStack() as stack:
        packages = [each for path in folders for each in read_packages(path, project, monitor, stack)]
        packages = copies.oldest_first(packages)
        folder = project.folder
        if dry_run:
            folder = stack.enter_context(temporary_folder())
            project.database.copy_to(folder / DATABASE_NAME, monitor)
        else:
            stack.enter_context(backed_up(project, "before-merge", monitor, notes.append))
        # Opened anew, so that the caller's project never holds a schema that a refusal took back.
        target = stack.enter_context(Project.open(folder))
        with target.database.transaction():
            tallies = [PackageCounts(package.name, schema=reconcile(target, package)) for package in packages]
        for package, tally in zip(packages, tallies, strict=True):
            tally.notes += gaps(package)
        aside = None if dry_run else stack.enter_context(document_files.drafts(folder))
        for package, tally in zip(packages, tallies, strict=True):
            _merge_package(target, package, tally, aside, monitor)
        return MergeReport(tallies, _conflicts(target), dry_run, notes)


def _merge_package(
    project: Project, package: Package, tally: PackageCounts, aside: Path | None, monitor: Monitor
) -> None:
    """Files are copied by way of `aside`. A dry run has none."""
    names, gone = Translation(project, package), []
    age = copies.Met.of(project, package).age_of(package)
    removed = set(project.database.column("SELECT hash FROM documents WHERE status = 'removed'"))
    for done, work in enumerate(package.works):
        monitor.report(done, len(package.works), f"Merging {package.name}")
        if work.document.hash in removed:
            gone.append(work.document.name)
            continue
        if aside:
            _copy_file(package.file(work.document), project, work.document, aside)
        with project.database.transaction():
            if project.schema != names.schema:
                raise Refusal("The schema was changed during the merge. Merge again to finish it.")
            _merge_document(project, package, work, names, age, tally)
    copies.record(project, package)
    if gone:
        tally.notes.append(f"Not merged, as removed from the project: {some(gone)}. Add them again, then merge again.")
    if kept := [document.name for digest in package.removed if (document := project.documents.with_hash(digest))]:
        tally.notes.append(f"Removed from the package, and left as they are here: {some(kept)}.")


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
    project: Project, package: Package, work: Work, names: Translation, age: Age, tally: PackageCounts
) -> None:
    theirs, before = work.document, (tally.added, tally.history, tally.opinions)
    if (document := project.documents.with_hash(theirs.hash)) is None:
        name = clean(theirs.name) or "document"
        document = project.documents.insert(
            name, theirs.hash, theirs.suffix, theirs.type, theirs.pages, theirs.password
        )
        tally.added += 1
        if document.name != theirs.name:
            tally.notes.append(f"{theirs.name} is named {document.name} in this project.")
    if work.words and not project.set_words.get(document.id):
        project.set_words.save(document.id, work.words)
    ledger = Ledger.of(project, document.id)
    merged = merge_details(project, document, package, work, age, ledger, tally)
    merged = LabelMerge(project, document.id, package, work, names, tally).run(merged, age)
    if merged != ledger:
        merged.save(project, document.id)
    changed = Details.of(project.documents.get(document.id)) != Details.of(document)
    tally.documents += changed or before != (tally.added, tally.history, tally.opinions)


def _conflicts(project: Project) -> list[Conflict]:
    def is_mended(opinion: Opinion) -> bool:
        label = project.labels.get(opinion.document_id).entries.get(opinion.name)
        if dispute := Dispute.of(opinion, label):
            return not dispute.slots
        judge = VersionComparer(project.schema, opinion.name)
        return judge.agree(label, opinion.entry) and not judge.agree(label, opinion.against)

    opinions = [each for each in project.opinions.open() if each.kind == "conflict" and not is_mended(each)]
    names = {each.id: each.name for each in project.documents.many([opinion.document_id for opinion in opinions])}
    found = (Conflict(names[each.document_id], each.name, each.against, each.entry, each.who) for each in opinions)
    return sorted(found, key=lambda each: (each.document, each.field))
