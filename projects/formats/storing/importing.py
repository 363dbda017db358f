"""Storing a labelled set in a project, whatever its format."""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from projects.adding import NewFile, add_new_files
from projects.formats.registry import IMPORTS, format_named, read_set
from projects.formats.reports import ImportReport
from projects.formats.sets import Item, LabelledSet
from projects.formats.storing.placing import placed
from projects.formats.storing.schema_merge import SchemaMerge
from projects.project import Project
from projects.safety.steps import backed_up
from projects.store.labels import Event
from projects.store.table_rows import head, rows_of
from projects.system.progress import Monitor
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.labels import Entry, Label, last_page
from schema.normalise import units
from schema.text import storable
from schema.values.splices import row_texts
from schema.values.stored import value_of
from schema.wording import some

IMPORT = "import"
"""The history's word for it, and its `who` when nobody is named."""
BATCH_DOCUMENTS = 25
_AMOUNT = FieldDef(name="amount", kind="number")


class ImportedDocument(NamedTuple):
    document: Document
    item: Item
    entries: dict[str, Entry]
    guesses: set[str]

    @classmethod
    def of(cls, document: Document, item: Item, merge: SchemaMerge) -> "ImportedDocument":
        entries = {merge.name(name): merge.entry(name, entry) for name, entry in item.truth.entries.items()}
        return cls(document, item, entries, set(map(merge.name, item.guesses)))


class MergeRules(NamedTuple):
    """The rules by which a set's label meets the project's, for an import and its preview alike."""

    has_places: bool

    def agree(self, own: Entry, new: Entry) -> bool:
        is_alike = _content(own, places=self.has_places) == _content(new, places=self.has_places)
        return is_alike and units.agree(_unit(own), _unit(new))

    def is_free(self, own: Entry, events: list[Event]) -> bool:
        """An earlier import's label that nobody has touched."""
        return own.origin == "imported" and not own.checks and all(event.action == IMPORT for event in events)


def own_document(project: Project, file: NewFile) -> Document | None:
    """The document whose stored copy this is, which needs no copying or hashing."""
    document = project.documents.with_hash(storable(file.path.stem))
    return document if document and project.file(document.hash, document.suffix) == file.path else None


def store_set(
    project: Project, labelled: LabelledSet, checked_by: str | None, overwrite: bool, monitor: Monitor
) -> ImportReport:
    """Each document's labels go in whole, so an import that was stopped is finished by running it again."""
    report = ImportReport(failed=list(labelled.failed), unmatched=labelled.unmatched, notes=list(labelled.notes))
    may_overwrite = overwrite and project.whole.labels.has_any()
    with backed_up(project, "before-import", monitor, report.notes.append) if may_overwrite else nullcontext():
        _store(project, labelled, checked_by, overwrite, report, monitor)
    return report


def _store(
    project: Project,
    labelled: LabelledSet,
    checked_by: str | None,
    overwrite: bool,
    report: ImportReport,
    monitor: Monitor,
) -> None:
    if checked_by and labelled.has_checks:
        report.notes.append(f"This format keeps its own checks, so none was added for {checked_by}.")
        checked_by = None
    SchemaMerge(project.schema, labelled.schema)  # refuses before anything is added
    own = {item.file.path: known for item in labelled.items if (known := own_document(project, item.file))}
    added = add_new_files(project, [item.file for item in labelled.items if item.file.path not in own], monitor)
    added.documents.update(own)
    report.added = len(added.added)
    report.failed += added.failed
    if not added.documents:
        return
    merge = _extend_schema(project, labelled.schema, checked_by or IMPORT, report)

    documents: dict[int, ImportedDocument] = {}
    for item in labelled.items:
        if document := added.documents.get(item.file.path):
            imported = ImportedDocument.of(document, item, merge)
            for name in [name for name, entry in imported.entries.items() if last_page(entry) > len(document.pages)]:
                del imported.entries[name]
                report.failed.append((item.file.path, f"{name} lies on a page that the file lacks, and was left out."))
            if (first := documents.setdefault(document.id, imported)) is not imported:
                report.notes.append(join_twin(first, imported))
            elif item.file.name and document.name != item.file.name:
                report.notes.append(f"{item.file.name} is named {document.name} in this project.")

    writer = _Writer(project, merge, labelled.has_places, checked_by, overwrite, report)
    waiting = list(documents.values())
    ready = iter(waiting) if labelled.has_places else placed(project, waiting, report.notes, monitor)
    batch: list[ImportedDocument] = []
    try:
        for done, imported in enumerate(ready, 1):
            batch.append(imported)
            if len(batch) == BATCH_DOCUMENTS:
                full, batch = batch, []
                writer.store(full)
            monitor.report(done, len(documents), "Importing labels")
    finally:
        writer.store(batch)


def _extend_schema(project: Project, schema: Schema, who: str, report: ImportReport) -> SchemaMerge:
    with project.database.transaction():
        merge = SchemaMerge(project.schema, schema)
        if merge.added:
            project.schemas.change(merge.schema, who)
            report.notes.append(f"Added to the schema: {some(merge.added, 20)}.")
    report.notes += merge.notes
    return merge


def join_twin(first: ImportedDocument, twin: ImportedDocument) -> str:
    first.guesses.update(twin.guesses - first.entries.keys())
    differing = [
        name
        for name, entry in twin.entries.items()
        if _content(first.entries.setdefault(name, entry)) != _content(entry)
    ]
    first.guesses.update(differing)
    note = f"{twin.item.file.path.name} is the same file as {first.item.file.path.name}, so they are one document."
    return note + (
        f" Their labels differ in {some(differing)}; the first one's were taken, unchecked." if differing else ""
    )


def _content(entry: Entry, *, places: bool = False) -> object:
    """What a label says, apart from who made and checked it."""
    if isinstance(entry, Label):
        where = (entry.printed, entry.places, entry.test) if places else None
        return entry.state, entry.value, entry.two_ways, entry.reason, where
    cells = [{name: _content(cell, places=places) for name, cell in row.cells.items()} for row in entry.rows]
    return cells, [set(row.unlabelled) for row in entry.rows]


def _unit(entry: Entry) -> str:
    """That of an amount, which only its print holds: 5 kg and 5 g are both stored as 5."""
    return value_of(_AMOUNT, entry).unit if isinstance(entry, Label) else ""


class _Writer:
    def __init__(
        self,
        project: Project,
        merge: SchemaMerge,
        has_places: bool,
        checked_by: str | None,
        overwrite: bool,
        report: ImportReport,
    ) -> None:
        self.project, self.report = project, report
        self._name, self._entry, self._has_places = merge.name, merge.entry, has_places
        self._checked_by, self._overwrite = checked_by, overwrite
        self._merger = MergeRules(has_places)

    def store(self, batch: list[ImportedDocument]) -> None:
        if batch:
            with self.project.database.transaction():
                for imported in batch:
                    self._store_settings(imported)
                    self._store_labels(imported)

    def _store_settings(self, imported: ImportedDocument) -> None:
        document, item = self.project.documents.get(imported.document.id), imported.item
        if not set(item.file.tags) <= set(document.tags):
            self.project.documents.set_tags(document.id, (*document.tags, *item.file.tags))
        if item.file.locale not in (None, document.locale):
            if self._overwrite or not document.locale:
                self.project.documents.set_locale([document.id], item.file.locale)
            else:
                self.report.notes.append(
                    f"{document.name} is {item.file.locale} in the set and stays {document.locale} here."
                )
        if item.given_words and (self._overwrite or not self.project.set_words.get(document.id)):
            self.project.set_words.save(document.id, item.given_words)
        for number, (page, turn) in enumerate(zip(document.pages, item.turns, strict=False), 1):
            if turn and not page.turn:
                self.project.documents.set_turn(document.id, number, turn)
        for number, (page, choice) in enumerate(zip(document.pages, item.words_from, strict=False), 1):
            if choice and not page.words_from:
                self.project.documents.set_words_from([document.id], choice, number)

    def _store_labels(self, imported: ImportedDocument) -> None:
        document, labels = imported.document, self.project.labels
        stored, history = labels.get(document.id).entries, labels.history(document.id)
        changes = {}
        for name, entry in imported.entries.items():
            events = [event for event in history if event.name == name]
            merged = self._merged(stored.get(name), entry, events, name in imported.guesses)
            if merged is None:
                self.report.kept.append((document.name, name))
            elif merged == stored.get(name):
                self.report.unchanged += 1
            else:
                changes[name] = merged
        known = set(map(_event_key, history))
        for event in imported.item.history:
            event = event._replace(name=self._name(event.name))
            if (event.name in changes or event.name not in stored) and _event_key(event) not in known:
                labels.append_history(document.id, event)
        if changes:
            labels.save(document.id, changes, self._checked_by or IMPORT, IMPORT)
        for opinion in imported.item.opinions:
            said, against = (each and self._entry(opinion.name, each) for each in (opinion.entry, opinion.against))
            here = {"document_id": document.id, "name": self._name(opinion.name), "entry": said, "against": against}
            self.project.opinions.add(opinion.but(**here))
        self.report.labels += len(changes)
        self.report.checked += sum(entry.checked for entry in changes.values())

    def _merged(self, own: Entry | None, new: Entry, events: list[Event], is_guess: bool) -> Entry | None:
        """The label to have, or None where a person's label stands in the way."""
        if own is not None:
            if self._merger.agree(own, new):
                new = _with_checks(own, new)
            elif not (self._overwrite or self._merger.is_free(own, events)):
                return None
        return new.checked_by(self._checked_by, place=self._has_places) if self._checked_by and not is_guess else new


def _event_key(event: Event) -> tuple[object, ...]:
    after = event.after and (head(event.after), *row_texts(rows_of(event.after)))
    return event.name, event.who, event.at, event.action, after


def _with_checks(own: Entry, new: Entry) -> Entry:
    """Two entries that say the same, as one with the checks of both."""
    checkers = {check.by for check in own.checks}
    own = own.but(checks=own.checks + tuple(check for check in new.checks if check.by not in checkers))
    if isinstance(own, Label) or isinstance(new, Label):
        return own
    rows = (
        row.but(cells={name: _with_checks(cell, other.cells[name]) for name, cell in row.cells.items()})
        for row, other in zip(own.rows, new.rows, strict=True)
    )
    return own.but(rows=tuple(rows))


def import_set(
    folder_or_project: str | Path | Project,
    path: str | Path,
    format: str,
    *,
    checked_by: str | None = None,
    overwrite: bool = False,
    options: Mapping[str, Any] | None = None,
    monitor: Monitor | None = None,
) -> ImportReport:
    """Adds a labelled set, making the project if there is none. A person's labels stay, unless `overwrite`."""
    monitor = monitor or Monitor()
    if checked_by is not None and not (checked_by := checked_by.strip()):
        raise Refusal("Name the person who checked these labels.")
    labelled = read_set(folder_or_project, path, format, options=options, monitor=monitor)
    with labelled.scratch:
        if hasattr(module := (chosen := format_named(IMPORTS, format)).load(), "before_import"):
            module.before_import(labelled, chosen.options(options))
        if isinstance(folder := folder_or_project, Project):
            return store_set(folder.whole, labelled, checked_by, overwrite, monitor)
        with Project.open(folder) if Project.exists(folder) else Project.create(folder, labelled.schema) as project:
            return store_set(project, labelled, checked_by, overwrite, monitor)
