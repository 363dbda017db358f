"""Telling which of a package's documents may change the project, without reading a label.

It compares what the two databases hold now, and relies on no note of an earlier merge, so a restore can't mislead it.
"""

from projects.project import Project
from projects.store.detail_log import DetailLog, Details
from projects.store.queries.packages import Inventory, inventories
from projects.teams.labels import MergeRecord
from projects.teams.packages.package import Package
from schema.documents import Document


def hashes_with_news(project: Project, package: Package, files: set[str]) -> set[str]:
    """Returns the documents that merging may change. It would leave every other as it is.

    `files` has the names of the project's files, since a package brings back one that is missing.
    """
    hashes = [document.hash for document in package.documents]
    here = inventories(project.database, hashes, of_removed_fields=True)
    there = inventories(package.copy.database, hashes, of_removed_fields=False)
    unchanged = set()
    for document, own, theirs in zip(package.documents, here, there, strict=True):
        if not (own and theirs) or document.hash + own.suffix not in files:
            continue
        if not (_has_more(own, theirs) or _has_notes(own, theirs) or _has_new_details(package, document, own, theirs)):
            unchanged.add(document.hash)
    return set(hashes) - unchanged


def _has_more(own: Inventory, theirs: Inventory) -> bool:
    """Whether the package has history, words, an opinion or a settlement that the project lacks."""
    if not theirs.events <= own.events or (theirs.has_words and not own.has_words):
        return True
    return any(
        uid not in own.settlements or settlement not in (None, own.settlements[uid])
        for uid, settlement in theirs.settlements.items()
    )


def _has_notes(own: Inventory, theirs: Inventory) -> bool:
    """Whether the package has a note, an erasure or a resolution that the project lacks."""
    for uid, (is_erased, *resolution) in theirs.notes.items():
        if uid not in own.notes:
            return True
        is_erased_here, *own_resolution = own.notes[uid]
        if (is_erased and not is_erased_here) or (any(resolution) and resolution != own_resolution):
            return True
    return False


def _has_new_details(package: Package, document: Document, own: Inventory, theirs: Inventory) -> bool:
    """Whether `merge_details` may find something to do."""
    record = MergeRecord.model_validate_json(own.merge_record or "{}")
    if edits := DetailLog.model_validate_json(theirs.detail_log or "{}").edits:
        return any(edit.uid not in record.edits for edit in edits)
    last_merged = record.details.get(package.id, package.origin.details.get(document.hash))
    return Details.of(document) != last_merged
