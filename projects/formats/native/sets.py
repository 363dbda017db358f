"""Truthdesk's own set: a folder with the documents, the schema, and labels and history as JSON Lines."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import ValidationError

from projects.adding import NewFile
from projects.editing.extra_fields import EXTRA_FIELD_KINDS, name_problem
from projects.formats.files import read_lines, read_text
from projects.formats.native.notes import GUIDELINES, NOTES, GuidelineLine, NoteLine, note_lines, write_notes
from projects.formats.native.rows import TableReader, TableWriter
from projects.formats.sets import Export, Item, LabelledSet, file_stem
from projects.privacy.copies import write_clean_copy
from projects.store.labels import Event
from projects.store.set_words import GivenWords
from projects.system.document_tasks import in_workers
from projects.system.parking import ParkedList
from projects.system.paths import inside, is_litter
from projects.system.progress import Monitor
from schema.documents import Document, DocumentType, WordsFrom
from schema.errors import Refusal, explain
from schema.fields import Name, Schema
from schema.labels import Entry, ExtraField, Label, TableLabel, Truth
from schema.locales import locale_named
from schema.model import Model
from schema.opinions import Opinion
from schema.schema_file import parse_schema, schema_toml

M = TypeVar("M", bound=Model)

VERSION = 2
"""Only a set whose history has stretches of rows says so, since any Truthdesk reads the others."""
MANIFEST = "truthdesk-set.json"
SCHEMA = "schema.toml"
LABELS = "labels.jsonl"
HISTORY = "history.jsonl"
DOCUMENTS = "documents"
OPINIONS = "opinions.jsonl"


class _Record(Truth):
    """A line of labels.jsonl."""

    document: Name
    file: str
    type: DocumentType
    hash: str | None = None
    tags: tuple[str, ...] = ()
    locale: str | None = None
    turns: tuple[Literal[0, 90, 180, 270], ...] = ()
    words_from: tuple[WordsFrom, ...] = ()
    password: str | None = None
    """Only older sets have it, and a locked file."""
    words: GivenWords | None = None


class _Change(Model):
    """A line of history.jsonl. `before` and `after` are labels of a field or of a table, as the schema says."""

    document: Name
    name: str
    who: str
    at: str
    action: str
    before: dict | None = None
    after: dict | None = None


class _OpinionLine(Opinion):
    """A line of opinions.jsonl."""

    document: Name
    document_id: int = 0


def write_set(export: Export) -> None:
    folder = export.path
    project = export.project
    report = export.report
    (folder / DOCUMENTS).mkdir()
    (folder / SCHEMA).write_text(schema_toml(project.schema), encoding="utf-8", newline="\n")
    taken: set[str] = set()
    copies = []
    opinions: list[str] = []
    notes: list[NoteLine] = []
    tables = TableWriter()
    with (
        (folder / LABELS).open("w", encoding="utf-8", newline="\n") as labels,
        (folder / HISTORY).open("w", encoding="utf-8", newline="\n") as history,
    ):
        for document, truth in export.documents(partial_tables=True):
            file = file_name(document, taken)
            copies.append((document.name, (project.source(document), folder / file)))
            print(_line(document, file, truth, project.set_words.get(document.id)), file=labels)
            for event in export.history(document):
                if export.everything or event.name in truth.entries:
                    print(_change(document, event, tables).to_json(), file=history)
            opinions += _opinion_lines(export, document, truth)
            if export.everything:
                notes += note_lines(project, document)
            report.documents += 1
            report.labels += len(truth.entries)
    in_workers(write_clean_copy, copies, export.monitor)
    if opinions:
        (folder / OPINIONS).write_text("".join(opinions), encoding="utf-8", newline="\n")
    if export.everything:
        write_notes(project, notes, folder)
    manifest = {"format": "truthdesk", "version": VERSION if tables.has_stretches else 1, "documents": report.documents}
    (folder / MANIFEST).write_text(json.dumps(manifest) + "\n", encoding="utf-8", newline="\n")
    if report.unchecked:
        report.notes.append("To take the unchecked labels along, export all labels (--all).")


def _opinion_lines(export: Export, document: Document, truth: Truth) -> Iterator[str]:
    for opinion in export.opinions(document):
        if export.everything or (opinion.name in truth.entries and not opinion.is_draft):
            line = _OpinionLine.model_validate(dict(opinion) | {"document_id": 0, "document": document.name})
            yield line.to_json() + "\n"


def file_name(document: Document, taken: set[str]) -> str:
    return f"{DOCUMENTS}/{file_stem(document, taken)}{document.suffix}"


def _line(document: Document, file: str, truth: Truth, words: GivenWords | None) -> str:
    turns = [page.turn for page in document.pages]
    choices = [page.words_from for page in document.pages]
    about = {
        "document": document.name,
        "file": file,
        "type": document.type,
        "hash": document.hash,
        "tags": sorted(document.tags),
        "locale": document.locale,
        "turns": turns if any(turns) else None,
        "words_from": choices if any(choices) else None,
        "words": words and words.model_dump(mode="json", exclude_defaults=True),
    }
    labels = truth.model_dump(mode="json", exclude_defaults=True)
    in_order = {member: dict(sorted(entries.items())) for member, entries in labels.items()}
    return json.dumps({key: value for key, value in about.items() if value} | in_order, ensure_ascii=False)


def _change(document: Document, event: Event, tables: TableWriter) -> _Change:
    def body(entry: Entry | None) -> dict | None:
        if isinstance(entry, TableLabel):
            return tables.body((document.name, event.name), entry)
        return entry.model_dump(mode="json", exclude_defaults=True) if entry else None

    before, after = body(event.before), body(event.after)
    return _Change.model_validate(event._asdict() | {"document": document.name, "before": before, "after": after})


def is_export(folder: Path) -> bool:
    """Whether an export wrote everything in the folder."""
    try:
        own = {folder / record.file for _, record in _records(folder / LABELS, _Record)}
    except Refusal:
        return False
    own |= {folder / name for name in (MANIFEST, SCHEMA, LABELS, HISTORY, OPINIONS, NOTES, GUIDELINES, DOCUMENTS)}
    return (folder / MANIFEST).is_file() and all(path in own or is_litter(path) for path in folder.rglob("*"))


def read_set(path: Path, monitor: Monitor) -> LabelledSet:
    folder = (path.parent if path.name in (MANIFEST, LABELS) else path).resolve()
    expected = _read_manifest(folder)
    schema = parse_schema(read_text(inside(folder, SCHEMA)), SCHEMA)
    labelled = LabelledSet(schema, has_checks=True)
    history = _read_history(folder, schema)
    opinions = _read_opinions(folder, schema)
    notes = defaultdict(list)
    for note in _optional_records(folder, NOTES, NoteLine):
        notes[note.document].append(note)
    labelled.guidelines = {line.about: line.text for line in _optional_records(folder, GUIDELINES, GuidelineLine)}
    names: set[str] = set()
    for where, record in _records(inside(folder, LABELS), _Record):
        monitor.report(len(names), expected, "Reading the set")
        if record.document in names:
            raise Refusal(f"{where}: {record.document} is listed twice. Keep one of the two.")
        names.add(record.document)
        truth = Truth.model_construct(**{member: getattr(record, member) for member in Truth.model_fields})
        _refuse_unknown_names(truth, schema, where)
        passwords = () if record.password is None else (record.password,)
        file = NewFile(inside(folder, record.file), record.document, passwords, record.tags, record.type, record.hash)
        file = file._replace(locale=_known_locale(record, where))
        item = Item(file, truth, record.turns, history[record.document], given_words=record.words)
        item.opinions = opinions[record.document]
        item.notes = notes[record.document]
        item.words_from = record.words_from
        labelled.items.append(item)
    if len(names) < expected:
        labelled.failed.append((folder / LABELS, f"It lists {len(names)} of the {expected} documents exported."))
    return labelled


def _known_locale(record: _Record, where: str) -> str | None:
    """Returns the tag as it is written, which a frozen set's hash covers."""
    try:
        if record.locale is not None:
            locale_named(record.locale)
    except Refusal as refusal:
        raise Refusal(f"{where}: {refusal}") from None
    return record.locale


def _read_manifest(folder: Path) -> int:
    """Returns the number of documents that were exported."""
    if not (folder / MANIFEST).is_file():
        raise Refusal(f"{folder} is not a Truthdesk set: it has no {MANIFEST}. Choose a folder that export wrote.")
    try:
        manifest = json.loads(read_text(inside(folder, MANIFEST)))
        version = int(manifest["version"])
        documents = int(manifest["documents"])
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise Refusal(f"{folder / MANIFEST} is damaged. Export the set again.") from None
    if version > VERSION:
        raise Refusal(f"{folder} was exported by a newer Truthdesk. Upgrade to import it.")
    return documents


def _records(path: Path, model: type[M]) -> Iterator[tuple[str, M]]:
    for number, line in enumerate(read_lines(path), 1):
        where = f"{path.name}, line {number}"
        try:
            if line.strip():
                yield where, model.model_validate_json(line)
        except ValidationError as error:
            raise Refusal(f"{where}: {explain(error)}.") from None


def _optional_records(folder: Path, name: str, model: type[M]) -> list[M]:
    path = inside(folder, name)
    return [record for _, record in _records(path, model)] if path.exists() else []


def _read_history(folder: Path, schema: Schema) -> dict[str, ParkedList[Event]]:
    history: dict[str, ParkedList[Event]] = defaultdict(ParkedList)
    path = inside(folder, HISTORY)
    if path.exists():
        for document, events in groupby(_events(path, schema), key=lambda each: each[0]):
            history[document].extend(event for _, event in events)
    return history


def _events(path: Path, schema: Schema) -> Iterator[tuple[str, Event]]:
    """Yields each line of the history with its document's name."""
    tables = TableReader()

    def entry(change: _Change, body: dict | None, where: str) -> Entry | None:
        if body is not None and schema.table(change.name):
            return tables.table((change.document, change.name), body, where)
        return None if body is None else Label.model_validate(body)

    for where, change in _records(path, _Change):
        is_extra_field = any(body.get("test") for body in (change.before, change.after) if body)
        if not (is_extra_field or change.name in schema.names) or (change.before is None and change.after is None):
            raise Refusal(f"{where}: it is no change to a field or table of {SCHEMA}.")
        try:
            before, after = entry(change, change.before, where), entry(change, change.after, where)
        except ValidationError as error:
            raise Refusal(f"{where}: {explain(error)}.") from None
        yield change.document, Event(change.name, change.who, change.at, change.action, before, after)


def _read_opinions(folder: Path, schema: Schema) -> dict[str, ParkedList[Opinion]]:
    opinions: dict[str, ParkedList[Opinion]] = defaultdict(ParkedList)
    path = inside(folder, OPINIONS)
    if path.exists():
        for where, said in _records(path, _OpinionLine):
            entries = [entry for entry in (said.entry, said.against) if entry]
            for entry in entries:
                _refuse_unknown_names(Truth().changed({said.name: entry}), schema, where)
            if entries or said.name in schema.names or any(each.name == said.name for each in opinions[said.document]):
                opinions[said.document].append(said)
    return opinions


def _refuse_unknown_names(truth: Truth, schema: Schema, where: str) -> None:
    unknown = []
    for name, label in truth.fields.items():
        if schema.field(name):
            continue
        if not label.test:
            unknown.append(f"field {name}")
        elif problem := _extra_field_problem(schema, truth, name, label.test):
            raise Refusal(f"{where}: the extra field {name[:60]!r} can't be imported. {problem}")
    for name, table in truth.tables.items():
        unknown += _unknown_in_table(schema, name, table)
    if unknown:
        raise Refusal(f"{where}: {SCHEMA} has no {unknown[0]}.")


def _extra_field_problem(schema: Schema, truth: Truth, name: str, extra_field: ExtraField) -> str:
    if name != name.strip():
        return "Remove the spaces round its name."
    if extra_field.kind not in EXTRA_FIELD_KINDS:
        return f"Its kind must be one of {', '.join(EXTRA_FIELD_KINDS)}."
    return name_problem(schema, truth, name, name)


def _unknown_in_table(schema: Schema, name: str, label: TableLabel) -> list[str]:
    table = schema.table(name)
    if not table:
        return [f"table {name}"]
    columns = (column for row in label.rows for column in row.cells)
    return [f"column {column} in {name}" for column in columns if not table.column(column)]
