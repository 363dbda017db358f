"""Storing a labelled set in a project, whatever its format."""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from projects.adding import NewFile, add_new_files
from projects.formats.registry import IMPORTS, SetSource, format_named, read_set
from projects.formats.reports import ImportReport
from projects.formats.sets import Item, LabelledSet
from projects.formats.storing.documents import ImportedDocument, ImportedDocuments, content_of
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
from schema.labels import Entry, Label, Slot, TableLabel, last_page
from schema.normalise import units
from schema.text import storable
from schema.values.splices import row_texts
from schema.values.stored import value_of
from schema.wording import plural, some

IMPORT = "import"
"""The history's word for it, and its `who` when nobody is named."""
BATCH_DOCUMENTS = 25
_AMOUNT = FieldDef(name="amount", kind="number")


class MergeRules(NamedTuple):
    """The rules by which a set's label meets the project's, for an import and its preview alike."""

    has_places: bool

    def agree(self, own: Entry, new: Entry) -> bool:
        is_alike = content_of(own, places=self.has_places) == content_of(new, places=self.has_places)
        return is_alike and units.agree(_unit(own), _unit(new))

    def is_free(self, own: Entry, events: list[Event]) -> bool:
        """Whether it is an earlier import's label that nobody has touched."""
        return own.origin == "imported" and not own.checks and all(event.action == IMPORT for event in events)


def import_set(
    folder_or_project: str | Path | Project,
    path: SetSource,
    format: str,
    *,
    checked_by: str | None = None,
    overwrite: bool = False,
    options: Mapping[str, Any] | None = None,
    monitor: Monitor | None = None,
) -> ImportReport:
    """Adds a labelled set, making the project if there is none. A person's labels stay, unless `overwrite`."""
    monitor = monitor or Monitor()
    if checked_by is not None:
        checked_by = checked_by.strip()
        if not checked_by:
            raise Refusal("Name the person who checked these labels.")
    labelled = read_set(folder_or_project, path, format, options=options, monitor=monitor)
    with labelled.scratch:
        chosen = format_named(IMPORTS, format)
        if before_import := getattr(chosen.load(), "before_import", None):
            before_import(labelled, chosen.options(options))
        if isinstance(folder_or_project, Project):
            return store_set(folder_or_project.whole, labelled, checked_by, overwrite, monitor)
        with _open_or_create(folder_or_project, labelled.schema) as project:
            return store_set(project, labelled, checked_by, overwrite, monitor)


def _open_or_create(folder: str | Path, schema: Schema) -> Project:
    return Project.open(folder) if Project.exists(folder) else Project.create(folder, schema)


def own_document(project: Project, file: NewFile) -> Document | None:
    """Returns the document whose stored copy this file is, which needs no copying or hashing."""
    document = project.documents.with_hash(storable(file.path.stem))
    return document if document and project.file(document.hash, document.suffix) == file.path else None


def store_set(
    project: Project, labelled: LabelledSet, checked_by: str | None, overwrite: bool, monitor: Monitor
) -> ImportReport:
    """Stores a set that was read. Each document's labels go in whole, so running it again finishes a stopped one."""
    report = ImportReport(failed=list(labelled.failed), unmatched=labelled.unmatched, notes=list(labelled.notes))
    report.named_by = labelled.named_by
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
    by_path = _add_documents(project, labelled.items, report, monitor)
    if not by_path:
        return
    merge = _extend_schema(project, labelled.schema, checked_by or IMPORT, report)
    _store_guidelines(project, labelled, merge, overwrite, report)
    documents = _imported_documents(labelled.items, by_path, merge, report)
    ready = documents if labelled.has_places else placed(project, documents, report.notes, monitor)
    writer = _Writer(project, merge, labelled.has_places, checked_by, overwrite, report)
    try:
        for done, imported in enumerate(ready, 1):
            writer.add(imported)
            monitor.report(done, len(documents), "Importing labels")
    finally:
        writer.flush()


def _add_documents(project: Project, items: list[Item], report: ImportReport, monitor: Monitor) -> dict[Path, Document]:
    """Adds the files that the project lacks, and returns the document of each file that could be read."""
    own = {}
    for item in items:
        if document := own_document(project, item.file):
            own[item.file.path] = document
    added = add_new_files(project, [item.file for item in items if item.file.path not in own], monitor)
    report.added = len(added.added)
    report.failed += added.failed
    return added.documents | own


def _imported_documents(
    items: list[Item], by_path: dict[Path, Document], merge: SchemaMerge, report: ImportReport
) -> ImportedDocuments:
    """Returns each document once, with those of its labels that lie on its pages."""

    def read(document: Document, item: Item) -> ImportedDocument:
        imported = ImportedDocument.of(merge, document, item)
        for name, entry in list(imported.entries.items()):
            if last_page(entry) > len(document.pages):
                del imported.entries[name]
                report.failed.append((item.file.path, f"{name} lies on a page that the file lacks, and was left out."))
        return imported

    documents = ImportedDocuments(read)
    for item in items:
        document = by_path.get(item.file.path)
        if document is None:
            continue
        if note := documents.add(document, item):
            report.notes.append(note)
        elif item.file.name and document.name != item.file.name:
            report.notes.append(f"{item.file.name} is named {document.name} in this project.")
    return documents


def _extend_schema(project: Project, schema: Schema, who: str, report: ImportReport) -> SchemaMerge:
    with project.database.transaction():
        merge = SchemaMerge(project.schema, schema)
        if merge.added:
            project.schemas.change(merge.schema, who)
            report.notes.append(f"Added to the schema: {some(merge.added, 20)}.")
    report.notes += merge.notes
    return merge


def _store_guidelines(
    project: Project, labelled: LabelledSet, merge: SchemaMerge, overwrite: bool, report: ImportReport
) -> None:
    """Takes the set's guidelines where the project has none of its own."""
    own, names = project.guidelines.all(), {"", *project.schema.names}
    theirs = {_own_slot(merge, about): text for about, text in labelled.guidelines.items()}
    new = {about: text for about, text in theirs.items() if about.name in names and own.get(about) != text}
    kept = set() if overwrite else new.keys() & own.keys()
    if taken := {about: text for about, text in new.items() if about not in kept}:
        project.guidelines.save(taken)
    if kept:
        report.notes.append(f"The project keeps its own text for {plural(len(kept), 'guideline')} of the set.")


def _own_slot(merge: SchemaMerge, slot: Slot) -> Slot:
    """Returns a slot of the set in the project's spelling."""
    name = merge.name(slot.name)
    is_of_table = slot.name in merge.names and merge.schema.table(name)
    return Slot(name, slot.row, merge.column(slot.name, slot.column) if is_of_table else "")


def _unit(entry: Entry) -> str:
    """Returns an amount's unit, which only its print holds: 5 kg and 5 g are both stored as 5."""
    return value_of(_AMOUNT, entry).unit if isinstance(entry, Label) else ""


class _Writer:
    """Stores documents' settings and labels, a batch in each transaction."""

    def __init__(
        self,
        project: Project,
        merge: SchemaMerge,
        has_places: bool,
        checked_by: str | None,
        overwrite: bool,
        report: ImportReport,
    ) -> None:
        self._project = project
        self._merge = merge
        self._rules = MergeRules(has_places)
        self._checked_by = checked_by
        self._overwrite = overwrite
        self._report = report
        self._batch: list[ImportedDocument] = []

    def add(self, imported: ImportedDocument) -> None:
        self._batch.append(imported)
        if len(self._batch) == BATCH_DOCUMENTS:
            self.flush()

    def flush(self) -> None:
        batch = self._batch
        self._batch = []  # first, so that a batch that fails is not tried again
        if not batch:
            return
        with self._project.database.transaction():
            for imported in batch:
                document = self._project.documents.get(imported.document.id)
                self._store_settings(document, imported.item)
                self._store_page_settings(document, imported.item)
                self._store_labels(imported)
                self._store_opinions(document, imported.item)
                self._store_notes(document, imported.item)

    def _store_settings(self, document: Document, item: Item) -> None:
        documents = self._project.documents
        if not set(item.file.tags) <= set(document.tags):
            documents.set_tags(document.id, (*document.tags, *item.file.tags))
        if item.file.locale not in (None, document.locale):
            if self._overwrite or not document.locale:
                documents.set_locale([document.id], item.file.locale)
            else:
                self._report.notes.append(
                    f"{document.name} is {item.file.locale} in the set and stays {document.locale} here."
                )
        if (words := item.given_words) and (self._overwrite or not self._project.set_words.get(document.id)):
            self._project.set_words.save(document.id, words)

    def _store_page_settings(self, document: Document, item: Item) -> None:
        for number, (page, turn) in enumerate(zip(document.pages, item.turns, strict=False), 1):
            if turn and not page.turn:
                self._project.documents.set_turn(document.id, number, turn)
        for number, (page, choice) in enumerate(zip(document.pages, item.words_from, strict=False), 1):
            if choice and not page.words_from:
                self._project.documents.set_words_from([document.id], choice, number)

    def _store_labels(self, imported: ImportedDocument) -> None:
        labels = self._project.labels
        document_id = imported.document.id
        stored = labels.get(document_id).entries
        history = labels.history(document_id)
        changes = self._changes(imported, stored, history)
        known = set(map(_event_key, history))
        for event in imported.item.history:
            event = event._replace(name=self._merge.name(event.name))
            if (event.name in changes or event.name not in stored) and not (known and _event_key(event) in known):
                labels.append_history(document_id, event)
        if changes:
            labels.save(document_id, changes, self._checked_by or IMPORT, IMPORT)
        self._report.labels += len(changes)
        self._report.checked += sum(entry.checked for entry in changes.values())

    def _changes(self, imported: ImportedDocument, stored: dict[str, Entry], history: list[Event]) -> dict[str, Entry]:
        """Returns the labels to save, and counts the others in the report."""
        changes = {}
        for name, entry in imported.entries.items():
            events = [event for event in history if event.name == name]
            merged = self._merged(stored.get(name), entry, events, name in imported.guesses)
            if merged is None:
                self._report.kept.append((imported.document.name, name))
            elif merged == stored.get(name):
                self._report.unchanged += 1
            else:
                changes[name] = merged
        return changes

    def _merged(self, own: Entry | None, new: Entry, events: list[Event], is_guess: bool) -> Entry | None:
        """Returns the label to have, or None where a person's label stands in the way."""
        if own is not None:
            if self._rules.agree(own, new):
                new = _with_checks(own, new)
            elif not (self._overwrite or self._rules.is_free(own, events)):
                return None
        if self._checked_by and not is_guess:
            return new.checked_by(self._checked_by, place=self._rules.has_places)
        return new

    def _store_opinions(self, document: Document, item: Item) -> None:
        merge = self._merge
        for opinion in item.opinions:
            entry = opinion.entry and merge.entry(opinion.name, opinion.entry)
            against = opinion.against and merge.entry(opinion.name, opinion.against)
            name = merge.name(opinion.name)
            self._project.opinions.add(opinion.but(document_id=document.id, name=name, entry=entry, against=against))

    def _store_notes(self, document: Document, item: Item) -> None:
        for note in item.notes:
            self._project.notes.add(note.but(document_id=document.id, **_own_slot(self._merge, note.slot)._asdict()))


def _event_key(event: Event) -> tuple[object, ...]:
    after = event.after and (head(event.after), *row_texts(rows_of(event.after)))
    return event.name, event.who, event.at, event.action, after


def _with_checks(own: Entry, new: Entry) -> Entry:
    """Returns the project's entry with the checks of a new one that says the same, and how that stood in its JSON."""
    checkers = {check.by for check in own.checks}
    own = own.but(checks=own.checks + tuple(check for check in new.checks if check.by not in checkers))
    if isinstance(own, Label) and isinstance(new, Label):
        return own.but(given=new.given or own.given)
    assert isinstance(own, TableLabel) and isinstance(new, TableLabel)
    rows = (
        row.but(
            cells={name: _with_checks(cell, other.cells[name]) for name, cell in row.cells.items()},
            null_lists=other.null_lists,
        )
        for row, other in zip(own.rows, new.rows, strict=True)
    )
    return own.but(rows=tuple(rows), null=new.null)
