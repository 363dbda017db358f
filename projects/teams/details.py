"""Merging a document's type, tags, locale, turns and the choice of its pages' words.

A type, locale or turn that both sides changed stays as the project has it, with a note.
"""

from projects.store.detail_log import Details
from projects.store.documents import Documents
from projects.teams.incoming import IncomingDocument
from projects.teams.labels import MergeRecord
from projects.teams.packages.copies import Age
from schema.documents import Document, WordsFrom


def merge_details(incoming: IncomingDocument, record: MergeRecord, age: Age) -> MergeRecord:
    """Brings the package's edits to the details, and returns the new record."""
    record = _merge_unlogged(incoming, record, age)
    new = [edit for edit in incoming.work.edits if edit.uid not in record.edits]
    if not new:
        return record
    _merge(incoming, new[0].before, Details.of(incoming.work.document))
    return record.but(edits=(*record.edits, *(edit.uid for edit in new)))


def _merge_unlogged(incoming: IncomingDocument, record: MergeRecord, age: Age) -> MergeRecord:
    """Brings what was changed with an earlier Truthdesk, which kept no log."""
    package, work = incoming.package, incoming.work
    if age == "older" or any(edit.uid in record.edits for edit in work.edits):
        return record
    before_log = work.edits[0].before if work.edits else Details.of(work.document)
    given = package.origin.details.get(work.document.hash)
    if given is None:
        given = Details(type=incoming.project.documents.get(incoming.id).type)
    last_merged = record.details.get(package.id, given)
    if before_log == last_merged:
        return record
    # Which of two diverged copies changed a detail can't be told, so both count from the split.
    _merge(incoming, last_merged if age == "later" else given, before_log)
    return record.but(details=record.details | {package.id: before_log})


def _merge(incoming: IncomingDocument, base: Details, theirs: Details) -> None:
    """Makes in the project the changes that lead from `base` to `theirs`."""
    documents = incoming.project.documents
    document = documents.get(incoming.id)
    notes = incoming.counts.notes
    _merge_tags(documents, document, base, theirs)
    _merge_type(documents, document, base, theirs, notes)
    _merge_locale(documents, document, base, theirs, notes)
    _merge_turns(documents, document, base, theirs, notes)
    _merge_words_from(documents, document, base, theirs)


def _merge_tags(documents: Documents, document: Document, base: Details, theirs: Details) -> None:
    own = frozenset(document.tags)
    added, removed = theirs.tags - base.tags, base.tags - theirs.tags
    tags = (own | added) - removed
    if tags != own:
        documents.set_tags(document.id, tags)


def _merge_type(documents: Documents, document: Document, base: Details, theirs: Details, notes: list[str]) -> None:
    if theirs.type in (base.type, document.type):
        return
    if document.type == base.type:
        documents.set_type(document.id, theirs.type)
    else:
        notes.append(f"{document.name} is {theirs.type} in the package and stays {document.type} here.")


def _merge_locale(documents: Documents, document: Document, base: Details, theirs: Details, notes: list[str]) -> None:
    if theirs.locale in (base.locale, document.locale):
        return
    if document.locale == base.locale:
        documents.set_locale([document.id], theirs.locale)
    else:
        there = theirs.locale or "from the page"
        here = document.locale or "from the page"
        notes.append(f"The locale of {document.name} is {there} in the package and stays {here} here.")


def _merge_turns(documents: Documents, document: Document, base: Details, theirs: Details, notes: list[str]) -> None:
    upright = [0] * len(document.pages)
    turns = zip(base.turns or upright, document.pages, theirs.turns, strict=False)
    for number, (was, page, there) in enumerate(turns, 1):
        if there in (was, page.turn):
            continue
        if page.turn == was:
            documents.set_turn(document.id, number, there)
        else:
            notes.append(f"Page {number} of {document.name} was turned on both sides, and stays as it is here.")


def _merge_words_from(documents: Documents, document: Document, base: Details, theirs: Details) -> None:
    """Takes over where each page's words come from. That is no part of the truth, so a clash gets no note."""
    unset: list[WordsFrom] = [""] * len(document.pages)
    choices = zip(base.words_from or unset, document.pages, theirs.words_from or unset, strict=False)
    for number, (was, page, there) in enumerate(choices, 1):
        if page.words_from == was != there:
            documents.set_words_from([document.id], there, number)
