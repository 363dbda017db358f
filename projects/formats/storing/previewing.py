"""What an import would do, worked out without writing anything."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from projects.covered import HIDDEN
from projects.formats.registry import IMPORTS, SetSource, existing_project, format_named, left_out_line, read_set
from projects.formats.reports import listing
from projects.formats.sets import Item, LabelledSet
from projects.formats.storing.documents import ImportedDocument, ImportedDocuments
from projects.formats.storing.importing import MergeRules, own_document
from projects.formats.storing.schema_merge import SchemaMerge
from projects.limits import check_file_size
from projects.pages.copy_mark import document_hash
from projects.project import Project
from projects.system.progress import Monitor
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Entry, Label
from schema.model import Shape
from schema.wording import plural

FIRST_ROWS = 5
FIRST_COLUMNS = 12
LISTED = 20


class DocumentForecastJson(Shape):
    new: int
    known: int


class LabelForecastJson(Shape):
    new: int
    unchanged: int
    updated: int


class ImportConflictJson(Shape):
    document: str
    field: str
    project: str
    set: str


class ImportForecastJson(Shape):
    documents: DocumentForecastJson
    labels: LabelForecastJson
    unmatched: list[str]
    conflicts: list[ImportConflictJson]
    added_fields: list[str]
    rows: dict[str, dict[str, str]]
    """The first documents' values, by document and field."""
    failed: dict[str, str]
    """The reason for each path."""
    cannot_carry: str
    notes: list[str]


@dataclass
class ImportForecast:
    overwrite: bool = False
    cannot_carry: str = ""
    documents: Counter[str] = field(default_factory=Counter)
    """`new` and `known`."""
    labels: Counter[str] = field(default_factory=Counter)
    """`new`, `unchanged`, and `updated`: an earlier import's that nobody has touched."""
    unmatched: list[str] = field(default_factory=list)
    conflicts: list[tuple[str, str, str, str]] = field(default_factory=list)
    """Where a person's work differs: document, field, the project's and the set's."""
    added_fields: list[str] = field(default_factory=list)
    rows: list[tuple[str, dict[str, str]]] = field(default_factory=list)
    failed: list[tuple[Path, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    named_by: str = "row"

    @property
    def names(self) -> list[str]:
        """The columns of `rows`."""
        return list(dict.fromkeys(name for _, cells in self.rows for name in cells))[:FIRST_COLUMNS]

    def summary(self) -> str:
        documents = self.documents
        labels = self.labels
        updated = f", {labels['updated']:,} replacing an earlier import's" if labels["updated"] else ""
        fate = ""
        if self.conflicts:
            fate = " (to be replaced)" if self.overwrite else " (which stays)"
        return (
            f"Documents: {documents['new']:,} new, {documents['known']:,} known, "
            f"{len(self.unmatched) + len(self.failed):,} unmatched or unreadable.\n"
            f"Labels: {labels['new']:,} new, {labels['unchanged']:,} unchanged{updated}, "
            f"{len(self.conflicts):,} in conflict with a person's work{fate}."
        )

    def remarks(self) -> list[str]:
        lines = []
        for document, name, own, new in self.conflicts[:LISTED]:
            theirs = "another form" if own == new != HIDDEN else new
            lines.append(f"Conflict in {document}, {name}: the project has {own}, the set {theirs}.")
        if more := self.conflicts[LISTED:]:
            lines.append(f"And {plural(len(more), 'more conflict')}.")
        lines += listing(f"{self.named_by.capitalize()}s that match no document", self.unmatched, LISTED)
        lines += [f"{path}: {reason}" for path, reason in self.failed] + self.notes
        return lines + listing("Would add to the schema", self.added_fields, LISTED)

    def details(self) -> str:
        rows = [
            f"{document}: " + "; ".join(f"{name} = {cells[name]}" for name in self.names if name in cells)
            for document, cells in self.rows
        ]
        lacks = [left_out_line(self.cannot_carry)] if self.cannot_carry else []
        return "\n".join([*rows, *self.remarks(), *lacks, "Nothing was written."])

    def to_json(self) -> dict[str, Any]:
        labels = self.labels
        return ImportForecastJson(
            documents=DocumentForecastJson(new=self.documents["new"], known=self.documents["known"]),
            labels=LabelForecastJson(new=labels["new"], unchanged=labels["unchanged"], updated=labels["updated"]),
            unmatched=self.unmatched,
            conflicts=[
                ImportConflictJson(document=document, field=name, project=own, set=new)
                for document, name, own, new in self.conflicts
            ],
            added_fields=self.added_fields,
            rows=dict(self.rows),
            failed={str(path): reason for path, reason in self.failed},
            cannot_carry=self.cannot_carry,
            notes=self.notes,
        ).as_json()


def preview_set(
    folder_or_project: str | Path | Project,
    path: SetSource,
    format: str,
    *,
    overwrite: bool = False,
    options: Mapping[str, Any] | None = None,
    monitor: Monitor | None = None,
) -> ImportForecast:
    """Returns what `import_set` would do. Nothing is written, and no project is made."""
    labelled = read_set(folder_or_project, path, format, options=options, monitor=monitor)
    with labelled.scratch as stack:
        result = preview(existing_project(folder_or_project, stack), labelled, overwrite, monitor or Monitor())
    result.cannot_carry = format_named(IMPORTS, format).cannot_carry
    return result


def preview(project: Project | None, labelled: LabelledSet, overwrite: bool, monitor: Monitor) -> ImportForecast:
    """Compares a set with the project. Files are only hashed, so a damaged one shows only in the import itself."""
    merge = SchemaMerge(project.schema if project else Schema(), labelled.schema)
    result = ImportForecast(
        overwrite, unmatched=labelled.unmatched, failed=list(labelled.failed), named_by=labelled.named_by
    )
    result.notes = labelled.notes + merge.notes
    for name in merge.added:
        added = merge.schema.field(name)
        result.added_fields.append(f"{name} ({added.kind})" if added else name)
    documents = ImportedDocuments(partial(ImportedDocument.of, merge))
    for done, item in enumerate(labelled.items):
        monitor.report(done, len(labelled.items), "Comparing with the project")
        try:
            document = _document(project, item)
        except (OSError, Refusal) as error:
            result.failed.append((item.file.path, getattr(error, "strerror", None) or str(error)))
            continue
        if note := documents.add(document, item):
            result.notes.append(note)
    rules = MergeRules(labelled.has_places)
    for imported in documents:
        monitor.stop_if_cancelled()
        if project and imported.document.id:
            _count_known(result, project, imported, rules)
        else:
            result.documents["new"] += 1
            result.labels["new"] += len(imported.entries)
            _add_row(result, imported, is_hidden=False)
    return result


def _document(project: Project | None, item: Item) -> Document:
    """Returns the project's document for an item, or a stand-in with the id 0."""
    if project and (document := own_document(project, item.file)):
        return document
    path = item.file.path
    if not path.is_file():
        raise Refusal("There is no such file.")
    check_file_size(path.stat().st_size)
    digest = document_hash(path)
    if item.file.hash not in (None, digest):
        raise Refusal("The file has changed since it was labelled: its hash differs.")
    known = project.documents.with_hash(digest) if project else None
    return known or Document(id=0, name=item.file.name or path.stem, hash=digest, suffix="", type="photo", pages=())


def _count_known(result: ImportForecast, project: Project, imported: ImportedDocument, rules: MergeRules) -> None:
    document = imported.document
    labels = project.whole.labels
    result.documents["known"] += 1
    stored = labels.get(document.id).entries
    history = cache(partial(labels.history, document.id))
    is_hidden = document.id in project.covered
    for name, entry in imported.entries.items():
        own = stored.get(name)
        if own is None:
            result.labels["new"] += 1
        elif rules.agree(own, entry):
            result.labels["unchanged"] += 1
        elif rules.is_free(own, [event for event in history() if event.name == name]):
            result.labels["updated"] += 1
        else:
            result.conflicts.append((document.name, name, _shown(own, is_hidden), _shown(entry, is_hidden)))
    _add_row(result, imported, is_hidden=is_hidden)


def _add_row(result: ImportForecast, imported: ImportedDocument, *, is_hidden: bool) -> None:
    if len(result.rows) < FIRST_ROWS and imported.entries:
        cells = {name: _shown(entry, is_hidden) for name, entry in imported.entries.items()}
        result.rows.append((imported.document.name, cells))


def _shown(entry: Entry, is_hidden: bool) -> str:
    if is_hidden:
        return HIDDEN
    if isinstance(entry, Label):
        return (entry.value or "(absent)")[:200]
    return f"({plural(len(entry.rows), 'row')})"
