"""DocILE: PDFs, their annotations and their OCR, with lists of document ids as splits."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from pydantic import TypeAdapter

from projects.adding import NewFile
from projects.editing.extra_fields import EXTRA_FIELD_KINDS, name_problem
from projects.formats.docile.boxes import Meant, are_boxes_of, as_imported, column_type, meanings
from projects.formats.docile.files import (
    ROW_PREFIX,
    SCHEMA,
    TABLE,
    DocileAnnotation,
    DocileFiles,
    DocileOcr,
    DocileWord,
    Extraction,
    parsed,
)
from projects.formats.printed import SetLocales, as_document_writes
from projects.formats.reports import listing
from projects.formats.sets import Item, LabelledSet
from projects.formats.tools.writing import MANIFEST
from projects.limits import check_field_count
from projects.project import Project
from projects.store.set_words import GivenWords
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.geometry import Box
from schema.labels import Entry, Label, Row, TableLabel, Truth
from schema.normalise import normalise
from schema.schema_file import built_in_schema, parse_schema
from schema.text import clean
from schema.values.stored import label_of
from schema.words import PageWords, Word

SOURCE = "docile"
NO_TEXT = "(no text)"
_WITHHELD = {"test", "unlabeled"}
"""Splits whose labels are not published: an empty annotation there doesn't mean that nothing is printed."""
_UNSAFE = re.compile(r"[/\\:\x00]|^\.|^\s*$")
_IDS = TypeAdapter(list[str])
_ANNOTATION = TypeAdapter(DocileAnnotation)
_OCR = TypeAdapter(DocileOcr)


def read_set(path: Path, monitor: Monitor, project: Project | None = None) -> LabelledSet:
    labelled = LabelledSet(built_in_schema("docile"))
    split = path.name if path.is_file() and path.suffix.lower() == ".json" else None
    with ExitStack() as held:
        files = DocileFiles(path.parent if split else path, held)
        if SCHEMA in files.names:
            labelled.schema = parse_schema(files.text(SCHEMA), SCHEMA)
        reader = _Reader(labelled, files, SetLocales(project))
        splits = _splits(files, split, labelled)
        for done, (name, tags) in enumerate(splits.items()):
            monitor.report(done, len(splits), "Reading the set")
            try:
                labelled.items.append(reader.item(name, tags))
            except Refusal as refusal:
                labelled.failed.append((Path(f"{files.path}/{name!r}" if _UNSAFE.search(name) else name), str(refusal)))
        if not labelled.items:
            cause = "".join(f" {why}" for _, why in labelled.failed[:1])
            raise Refusal(f"{path} holds no DocILE document that can be read.{cause}")
        reader.finish()
        labelled.scratch = held.pop_all()
    return labelled


def _splits(files: DocileFiles, only: str | None, labelled: LabelledSet) -> dict[str, list[str]]:
    """Returns the splits that each document is in. A set that lists none gives all its PDFs."""
    if only:
        return {document: [Path(only).stem] for document in _ids(files, only)}
    splits: dict[str, list[str]] = defaultdict(list)
    for name in sorted(files.names):
        if not re.fullmatch(r"[^/]+\.json", name) or name == MANIFEST:
            continue
        try:
            for document in _ids(files, name):
                splits[document].append(Path(name).stem)
        except Refusal as refusal:
            labelled.notes.append(f"Not taken for a split: {refusal}")
    return splits or {document: [] for document in _pdf_ids(files)}


def _ids(files: DocileFiles, split: str) -> list[str]:
    return list(dict.fromkeys(parsed(_IDS, files.text(split), split, "a list of document ids")))


def _pdf_ids(files: DocileFiles) -> list[str]:
    matches = (re.fullmatch(r"pdfs/([^/]+)\.pdf", name) for name in sorted(files.names))
    return [match[1] for match in matches if match]


class _Reader:
    """Reads documents, and grows the schema by any field type that it lacks."""

    def __init__(self, labelled: LabelledSet, files: DocileFiles, locales: SetLocales) -> None:
        self._labelled = labelled
        self._files = files
        self._locales = locales
        schema = labelled.schema
        self._reading = schema
        """In the conventions of the document at hand."""
        self._meant: Meant = {}
        self._fields = {field.name.casefold(): field for field in schema.fields}
        self._columns = {
            table.name: {column_type(schema, table.name, each.name).casefold(): each for each in table.columns}
            for table in schema.tables
        } or {TABLE: {}}
        self._annotated: list[Item] = []
        self._noted: dict[str, list[str]] = defaultdict(list)

    def item(self, name: str, splits: list[str]) -> Item:
        if _UNSAFE.search(name):
            raise Refusal("A document id is a file's name, with no folder in it.")
        annotation = self._annotation(name)
        words = self._words(name)
        item = Item(NewFile(self._files.on_disk(f"pdfs/{name}.pdf"), name, tags=splits), Truth(), given_words=words)
        fields = annotation.fields
        cells = annotation.cells
        self._reading = self._conventions(item.file, words, fields, cells)
        self._meant = {}
        exported = annotation.metadata.truthdesk if annotation.metadata else None
        if exported and SCHEMA in self._files.names:
            item.truth = self._exported(exported, fields, cells, name)
        elif _is_unlabelled(annotation, splits):
            self._noted["Added without labels"].append(name)
        else:
            self._label_item(item, annotation, name)
        return item

    def _annotation(self, name: str) -> DocileAnnotation:
        file = f"annotations/{name}.json"
        if file not in self._files.names:
            return DocileAnnotation()
        annotation = parsed(_ANNOTATION, self._files.text(file), file, "a DocILE annotation")
        if any(cell.line_item_id is None for cell in annotation.cells):
            raise Refusal(f"{file} has a line item's field without a line_item_id.")
        tables = {table.casefold() for table, columns in self._columns.items() if annotation.cells or columns}
        if clashes := tables & {field.fieldtype.casefold() for field in annotation.fields}:
            raise Refusal(f"{file} has a field type named {min(clashes)}, which is a table's name. Rename it.")
        return annotation

    def _label_item(self, item: Item, annotation: DocileAnnotation, name: str) -> None:
        """Labels the fields and the tables, each only if the annotation has a list for them."""
        if annotation.field_extractions is not None:
            item.truth = Truth(fields=self._labels(annotation.fields, self._fields, name))
            self._annotated.append(item)
        if annotation.line_item_extractions is not None:
            for table, cells in self._by_table(annotation.cells).items():
                if cells or self._columns[table]:
                    item.truth = item.truth.changed({table: self._table(table, cells, name)})

    def _conventions(
        self, file: NewFile, words: GivenWords | None, fields: list[Extraction], cells: list[Extraction]
    ) -> Schema:
        columns = {type: column for known in self._columns.values() for type, column in known.items()}
        texts = _texts(fields, self._fields) + _texts(cells, columns)
        pages = [PageWords(number, page) for number, page in enumerate(words.pages if words else (), 1)]
        return as_document_writes(self._labelled.schema, texts, self._locales.of(file), pages)

    def finish(self) -> None:
        """Sets the grown schema, and labels as absent what a document lacks: the set labels all that is printed."""
        labelled = self._labelled
        tables = []
        for name, known in self._columns.items():
            if columns := tuple(known.values()):
                table = labelled.schema.table(name)
                tables.append(table.but(columns=columns) if table else TableDef(name=name, column=columns))
        labelled.schema = labelled.schema.but(fields=tuple(self._fields.values()), tables=tuple(tables))
        absent = Label.absent(origin="imported", source=SOURCE)
        for item in self._annotated:
            truth = item.truth
            lacking = (field.name for field in self._fields.values() if field.name not in truth.fields)
            item.truth = truth.changed(dict.fromkeys(lacking, absent))
        for what, names in self._noted.items():
            labelled.notes += listing(what, names)

    def _exported(self, own: Truth, fields: list[Extraction], cells: list[Extraction], document: str) -> Truth:
        """Returns the labels that rode along, except where the boxes were changed since: then those count."""
        schema = self._labelled.schema
        kept = as_imported(own).entries
        boxes = self._by_entry(fields, cells)
        labels: dict[str, Entry] = {}
        for name in dict.fromkeys([*kept, *boxes]):
            entry = kept.get(name)
            given = boxes.get(name, [])
            if entry and _fits(schema, name, entry) and are_boxes_of(schema, name, entry, given):
                labels[name] = entry
                continue
            self._noted["Changed since the export, so read from the boxes alone"].append(f"{document} {name}")
            self._meant = meanings(schema, name, entry) if entry else {}
            labels |= self._from_boxes(name, given, document, has_cells=bool(cells))
        return Truth().changed(labels)

    def _by_entry(self, fields: list[Extraction], cells: list[Extraction]) -> dict[str, list[Extraction]]:
        """Returns the boxes by the name of their table or field."""
        boxes = self._by_table(cells) if cells else {}
        for each in fields:
            known = self._fields.get(each.fieldtype.casefold())
            boxes.setdefault(known.name if known else each.fieldtype, []).append(each)
        return {name: given for name, given in boxes.items() if given}

    def _from_boxes(self, name: str, given: list[Extraction], document: str, *, has_cells: bool) -> Mapping[str, Entry]:
        if self._columns.get(name) or (has_cells and name in self._columns):
            return {name: self._table(name, given, document)}
        if given:
            return self._labels(given, self._fields, document)
        if self._labelled.schema.field(name):
            return {name: Label.absent(origin="imported", source=SOURCE)}
        return {}

    def _by_table(self, cells: list[Extraction]) -> dict[str, list[Extraction]]:
        """Returns the cells of each table. A type that no table has goes to the first."""
        tables: dict[str, list[Extraction]] = {name: [] for name in self._columns}
        for cell in cells:
            homes = (name for name, known in self._columns.items() if cell.fieldtype.casefold() in known)
            tables[next(homes, next(iter(tables)))].append(cell)
        return tables

    def _table(self, name: str, cells: list[Extraction], document: str) -> TableLabel:
        items: dict[int | None, list[Extraction]] = defaultdict(list)
        for cell in cells:
            items[cell.line_item_id].append(cell)
        rows = (
            Row(id=f"{ROW_PREFIX}{number}", cells=self._labels(own, self._columns[name], document))
            for number, own in items.items()
        )
        return TableLabel(rows=tuple(rows), origin="imported", source=SOURCE)

    def _labels(self, given: list[Extraction], known: dict[str, FieldDef], document: str) -> dict[str, Label]:
        by_type: dict[str, list[Extraction]] = defaultdict(list)
        for each in given:
            key = each.fieldtype.casefold()
            if key not in known:
                check_field_count(len(known) + 1)
                known[key] = FieldDef(name=each.fieldtype)
            by_type[key].append(each)
        return {known[key].name: self._label(known[key], own, document) for key, own in by_type.items()}

    def _label(self, field: FieldDef, given: list[Extraction], document: str) -> Label:
        """Returns the label whose value is the first text. Each box is a printing, with its text if that differs."""
        texts = [each.text or "" for each in given]
        printed = next(filter(clean, texts), "")
        if not printed:
            self._noted[f"Boxed but not transcribed, so given the value {NO_TEXT}"].append(f"{document} {field.name}")
        places = tuple(
            each.place.but(printing=printing, text=text if text != printed or not printed else None)
            for printing, (each, text) in enumerate(zip(given, texts, strict=True))
        )
        if old := self._meant.get((field.name, printed)):
            return old.but(places=places)
        value = normalise(self._reading, field, clean(printed) or NO_TEXT)
        return label_of(value, printed=printed or None, places=places, origin="imported", source=SOURCE)

    def _words(self, name: str) -> GivenWords | None:
        file = f"ocr/{name}.json"
        if file not in self._files.names:
            self._noted["No OCR file, so KILE and LIR will use Truthdesk's own words"].append(name)
            return None
        pages = []
        snapped = True
        for page in parsed(_OCR, self._files.text(file), file, "a DocILE OCR file").pages:
            words = page.numbered_words()
            pages.append(tuple(_word(word, line) for line, word in words))
            snapped &= all(word.snapped_geometry or not word.value for _, word in words)
        if not snapped:
            self._noted["Words lack snapped_geometry, so scores may differ from the official ones"].append(name)
        return GivenWords(pages=tuple(pages), snapped=snapped)


def _is_unlabelled(annotation: DocileAnnotation, splits: list[str]) -> bool:
    if annotation.fields or annotation.cells:
        return False
    return annotation.field_extractions is None or not _WITHHELD.isdisjoint(splits)


def _texts(given: list[Extraction], known: dict[str, FieldDef]) -> list[tuple[FieldDef, str]]:
    """Returns the texts of the boxes whose type is known, each with its definition."""
    return [
        (known[each.fieldtype.casefold()], each.text)
        for each in given
        if each.text and each.fieldtype.casefold() in known
    ]


def _word(word: DocileWord, line: int) -> Word:
    start, end = word.snapped_geometry or word.geometry
    return Word(word.value, Box(*start, *end), line, round(word.confidence or 1.0, 3))


def _fits(schema: Schema, name: str, entry: Entry) -> bool:
    """Whether the schema has room for an entry that rode along, or it is a valid extra field."""
    if isinstance(entry, TableLabel):
        table = schema.table(name)
        return table is not None and all(table.column(column) for row in entry.rows for column in row.cells)
    if schema.field(name):
        return True
    return bool(entry.test and entry.test.kind in EXTRA_FIELD_KINDS and not name_problem(schema, Truth(), name, name))
