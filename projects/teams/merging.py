"""Merging work packages back into their project."""

import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from projects import document_files
from projects.progress import Monitor
from projects.project import DATABASE_NAME, Project
from projects.scratch import temporary_folder
from projects.teams.labels import LabelMerge, Ledger
from projects.teams.package import Details, Package, Work, packages_in, read_package
from projects.teams.reconciling import Translation, reconcile
from projects.teams.report import Conflict, MergeReport, Tally
from projects.teams.versions import Judge
from schema.documents import Document, WordsFrom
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
    packages = [read_package(folder, project, monitor) for folder in folders]
    with ExitStack() as stack:
        folder = project.folder
        if dry_run:
            folder = stack.enter_context(temporary_folder())
            project.database.execute("VACUUM INTO ?", [str(folder / DATABASE_NAME)])
        # Opened anew, so that the caller's project never holds a schema that a refusal took back.
        target = stack.enter_context(Project.open(folder))
        with target.database.transaction():
            tallies = [Tally(package.name, schema=reconcile(target, package)) for package in packages]
        aside = None if dry_run else stack.enter_context(document_files.drafts(folder))
        for package, tally in zip(packages, tallies, strict=True):
            _merge_package(target, package, tally, aside, monitor)
        return MergeReport(tallies, _conflicts(target), dry_run)


def _merge_package(project: Project, package: Package, tally: Tally, aside: Path | None, monitor: Monitor) -> None:
    """Files are copied by way of `aside`. A dry run has none."""
    names, gone = Translation(project, package), []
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
            _merge_document(project, package, work, names, tally)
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


def _merge_document(project: Project, package: Package, work: Work, names: Translation, tally: Tally) -> None:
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
    ledger, details = Ledger.of(project, document.id), Details.of(theirs)
    base = ledger.details.get(package.id) or package.origin.details.get(theirs.hash) or Details(type=theirs.type)
    changed = _merge_details(project, document, base, details, tally)
    merged = Ledger(
        outcomes=LabelMerge(project, document.id, package, work, names, tally).run(ledger.outcomes),
        details=ledger.details if details == base else ledger.details | {package.id: details},
    )
    if merged != ledger:
        merged.save(project, document.id)
    tally.documents += changed or before != (tally.added, tally.history, tally.opinions)


def _merge_details(project: Project, document: Document, base: Details, theirs: Details, tally: Tally) -> bool:
    """Whether anything changed. A type, locale or turn that both sides changed stays as the project has it."""
    own, documents = Details.of(document), project.documents
    if (tags := (own.tags | (theirs.tags - base.tags)) - (base.tags - theirs.tags)) != own.tags:
        documents.set_tags(document.id, tags)
    if theirs.type not in (base.type, own.type):
        if own.type == base.type:
            documents.set_type(document.id, theirs.type)
        else:
            tally.notes.append(f"{document.name} is {theirs.type} in the package and stays {own.type} here.")
    if theirs.locale not in (base.locale, own.locale):
        if own.locale == base.locale:
            documents.set_locale([document.id], theirs.locale)
        else:
            their_tag, own_tag = (each.locale or "from the page" for each in (theirs, own))
            tally.notes.append(f"The locale of {document.name} is {their_tag} in the package and stays {own_tag} here.")
    turns = zip(base.turns or [0] * len(own.turns), own.turns, theirs.turns, strict=False)
    for page, (was, here, there) in enumerate(turns, 1):
        if there not in (was, here):
            if here == was:
                documents.set_turn(document.id, page, there)
            else:
                tally.notes.append(f"Page {page} of {document.name} was turned on both sides, and stays as it is here.")
    _merge_words_from(project, document, base, theirs)
    return Details.of(documents.get(document.id)) != own


def _merge_words_from(project: Project, document: Document, base: Details, theirs: Details) -> None:
    """It is no part of the truth, so a page that both sides switched stays as it is without a note."""
    unset: list[WordsFrom] = [""] * len(document.pages)
    choices = zip(base.words_from or unset, document.pages, theirs.words_from or unset, strict=False)
    for number, (was, page, there) in enumerate(choices, 1):
        if page.words_from == was != there:
            project.documents.set_words_from([document.id], there, number)


def _conflicts(project: Project) -> list[Conflict]:
    def is_mended(opinion: Opinion) -> bool:
        label = project.labels.get(opinion.document_id).entries.get(opinion.name)
        judge = Judge(project.schema, opinion.name)
        return judge.agree(label, opinion.entry) and not judge.agree(label, opinion.against)

    opinions = [each for each in project.opinions.open() if each.kind == "conflict" and not is_mended(each)]
    names = {each.id: each.name for each in project.documents.many([opinion.document_id for opinion in opinions])}
    found = (Conflict(names[each.document_id], each.name, each.against, each.entry, each.who) for each in opinions)
    return sorted(found, key=lambda each: (each.document, each.field))
