"""Merging a document's type, tags, locale, turns and the choice of its pages' words."""

from projects.project import Project
from projects.store.detail_log import Details
from projects.teams.labels import Ledger
from projects.teams.packages.copies import Age
from projects.teams.packages.package import Package, Work
from projects.teams.report import PackageCounts
from schema.documents import Document, WordsFrom


def merge_details(
    project: Project, document: Document, package: Package, work: Work, age: Age, ledger: Ledger, tally: PackageCounts
) -> Ledger:
    """First what a version that kept no log changed, then the logged edits that no other copy has brought."""
    current = Details.of(work.document)
    unlogged = work.edits[0].before if work.edits else current
    given = package.origin.details.get(work.document.hash) or Details(type=document.type)
    last = ledger.details.get(package.id, given)
    if unlogged != last and age != "older" and not any(edit.uid in ledger.edits for edit in work.edits):
        # Which of two diverged copies changed a detail can't be told, so both count from the split.
        _merge(project, document, last if age == "later" else given, unlogged, tally)
        ledger = ledger.but(details=ledger.details | {package.id: unlogged})
    if new := [edit for edit in work.edits if edit.uid not in ledger.edits]:
        _merge(project, project.documents.get(document.id), new[0].before, current, tally)
        ledger = ledger.but(edits=(*ledger.edits, *(edit.uid for edit in new)))
    return ledger


def _merge(project: Project, document: Document, base: Details, theirs: Details, tally: PackageCounts) -> None:
    """A type, locale or turn that both sides changed stays as the project has it."""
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


def _merge_words_from(project: Project, document: Document, base: Details, theirs: Details) -> None:
    """It is no part of the truth, so a page that both sides switched stays as it is without a note."""
    unset: list[WordsFrom] = [""] * len(document.pages)
    choices = zip(base.words_from or unset, document.pages, theirs.words_from or unset, strict=False)
    for number, (was, page, there) in enumerate(choices, 1):
        if page.words_from == was != there:
            project.documents.set_words_from([document.id], there, number)
