"""DocILE: PDFs, their annotations and their OCR, with lists of document ids as splits."""

import re
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

from pydantic import TypeAdapter

from projects.adding import NewFile
from projects.editing.extra_fields import EXTRA_FIELD_KINDS, name_problem
from projects.formats.docile.boxes import Meant, are_boxes_of, as_imported, column_type, meanings
from projects.formats.docile.files import ROW_PREFIX, SCHEMA, TABLE, DocileAnnotation, Extraction, Ocr, SetFiles, parsed
from projects.formats.printed import SetLocales, as_document_writes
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
from schema.wording import some
from schema.words import PageWords, Word

SOURCE = "docile"
NO_TEXT = "(no text)"
_WITHHELD = {"test", "unlabeled"}
"""Splits whose labels are not published: an empty annotation there doesn't mean that nothing is printed."""
_UNSAFE = re.compile(r"[/\\:\x00]|^\.|^\s*$")
_IDS, _ANNOTATION, _OCR = TypeAdapter(list[str]), TypeAdapter(DocileAnnotation), TypeAdapter(Ocr)


def read_set(path: Path, monitor: Monitor, project: Project | None = None) -> LabelledSet:
    labelled = LabelledSet(built_in_schema("docile"))
    split = path.name if path.is_file() and path.suffix.lower() == ".json" else None
    with ExitStack() as held:
        files = SetFiles(path.parent if split else path, held)
        if SCHEMA in files.names:
            labelled.schema = parse_schema(files.text(SCHEMA), SCHEMA)
        reader, splits = _Reader(labelled, files, SetLocales(project)), _splits(files, split, labelled)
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


def _splits(files: SetFiles, only: str | None, labelled: LabelledSet) -> dict[str, list[str]]:
    """The splits that each document is in. A set that lists none gives all its PDFs."""
    splits: dict[str, list[str]] = defaultdict(list)
    lists = sorted(name for name in files.names if re.fullmatch(r"[^/]+\.json", name) and name != MANIFEST)
    for name in [only] if only else lists:
        try:
            for document in dict.fromkeys(parsed(_IDS, files.text(name), name, "a list of document ids")):
                splits[document].append(Path(name).stem)
        except Refusal as refusal:
            if only:
                raise
            labelled.notes.append(f"Not taken for a split: {refusal}")
    if splits or only:
        return splits
    return {found[1]: [] for name in sorted(files.names) if (found := re.fullmatch(r"pdfs/([^/]+)\.pdf", name))}


class _Reader:
    """Grows the schema by any field type that it lacks."""

    def __init__(self, labelled: LabelledSet, files: SetFiles, locales: SetLocales) -> None:
        self._labelled, self._files, self._locales = labelled, files, locales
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
        annotation, file = DocileAnnotation(), f"annotations/{name}.json"
        if file in self._files.names:
            annotation = parsed(_ANNOTATION, self._files.text(file), file, "a DocILE annotation")
        fields, cells = annotation.field_extractions, annotation.line_item_extractions
        if any(cell.line_item_id is None for cell in cells or ()):
            raise Refusal(f"{file} has a line item's field without a line_item_id.")
        tables = {table.casefold() for table in self._columns if cells or self._columns[table]}
        for clash in tables & {field.fieldtype.casefold() for field in fields or ()}:
            raise Refusal(f"{file} has a field type named {clash}, which is a table's name. Rename it.")
        words = self._words(name)
        item = Item(NewFile(self._files.on_disk(f"pdfs/{name}.pdf"), name, tags=splits), Truth(), given_words=words)
        self._reading, self._meant = self._conventions(item, fields or [], cells or []), {}
        if SCHEMA in self._files.names and annotation.metadata and (own := annotation.metadata.truthdesk):
            item.truth = self._exported(own, fields or [], cells or [], name)
            return item
        if not (fields or cells) and (fields is None or _WITHHELD & set(splits)):
            self._noted["Added without labels: {}."].append(name)
            return item
        if fields is not None:
            item.truth = Truth(fields=self._labels(fields, self._fields, name))
            self._annotated.append(item)
        if cells is not None:
            item.truth = item.truth.changed(
                {
                    table: self._table(table, own, name)
                    for table, own in self._by_table(cells).items()
                    if own or self._columns[table]
                }
            )
        return item

    def _conventions(self, item: Item, fields: list[Extraction], cells: list[Extraction]) -> Schema:
        columns = {type: column for known in self._columns.values() for type, column in known.items()}
        texts = [
            (field, each.text)
            for given, known in ((fields, self._fields), (cells, columns))
            for each in given
            if each.text and (field := known.get(each.fieldtype.casefold()))
        ]
        pages = [PageWords(*page) for page in enumerate(item.given_words.pages if item.given_words else (), 1)]
        return as_document_writes(self._labelled.schema, texts, self._locales.of(item.file), pages)

    def finish(self) -> None:
        """The set labels all that is printed, so what a document lacks is absent."""
        labelled, absent = self._labelled, Label.absent(origin="imported", source=SOURCE)
        tables = tuple(
            (labelled.schema.table(name) or TableDef(name=name, column=columns)).but(columns=columns)
            for name, known in self._columns.items()
            if (columns := tuple(known.values()))
        )
        labelled.schema = labelled.schema.but(fields=tuple(self._fields.values()), tables=tables)
        for item in self._annotated:
            lacking = (field.name for field in self._fields.values() if field.name not in item.truth.fields)
            item.truth = item.truth.changed(dict.fromkeys(lacking, absent))
        labelled.notes += [note.format(some(names, 10)) for note, names in self._noted.items()]

    def _exported(self, own: Truth, fields: list[Extraction], cells: list[Extraction], document: str) -> Truth:
        """The labels that rode along, except where the boxes were changed since: then those count."""
        schema, kept = self._labelled.schema, as_imported(own).entries
        boxes: dict[str, list[Extraction]] = defaultdict(list, self._by_table(cells) if cells else {})
        for each in fields:
            known = self._fields.get(each.fieldtype.casefold())
            boxes[known.name if known else each.fieldtype].append(each)
        labels: dict[str, Entry] = {}
        for name in dict.fromkeys([*kept, *(name for name, given in boxes.items() if given)]):
            if name in kept and _fits(schema, name, kept[name]) and are_boxes_of(schema, name, kept[name], boxes[name]):
                labels[name] = kept[name]
                continue
            self._noted["Changed since the export, so read from the boxes alone: {}."].append(f"{document} {name}")
            self._meant = meanings(schema, name, kept[name]) if name in kept else {}
            if self._columns.get(name) or (cells and name in self._columns):
                labels[name] = self._table(name, boxes[name], document)
            elif boxes[name]:
                labels |= self._labels(boxes[name], self._fields, document)
            elif schema.field(name):
                labels[name] = Label.absent(origin="imported", source=SOURCE)
        return Truth().changed(labels)

    def _by_table(self, cells: list[Extraction]) -> dict[str, list[Extraction]]:
        """A type that no table has goes to the first."""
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
            if (key := each.fieldtype.casefold()) not in known:
                check_field_count(len(known) + 1)
                known[key] = FieldDef(name=each.fieldtype)
            by_type[key].append(each)
        return {known[key].name: self._label(known[key], own, document) for key, own in by_type.items()}

    def _label(self, field: FieldDef, given: list[Extraction], document: str) -> Label:
        """The first text is the value. Each occurrence is a printing, with its own text if that differs."""
        texts = [each.text or "" for each in given]
        printed = next(filter(clean, texts), "")
        if not printed:
            self._noted[f"Boxed but not transcribed, so given the value {NO_TEXT}: {{}}."].append(
                f"{document} {field.name}"
            )
        places = tuple(
            each.place.but(printing=printing, text=text if text != printed or not printed else None)
            for printing, (each, text) in enumerate(zip(given, texts, strict=True))
        )
        if old := self._meant.get((field.name, printed)):
            return old.but(places=places)
        value = normalise(self._reading, field, clean(printed) or NO_TEXT)
        return label_of(value, printed=printed or None, places=places, origin="imported", source=SOURCE)

    def _words(self, name: str) -> GivenWords | None:
        if (file := f"ocr/{name}.json") not in self._files.names:
            self._noted["No OCR file, so KILE and LIR will use Truthdesk's own words: {}."].append(name)
            return None
        pages, snapped = [], True
        for page in parsed(_OCR, self._files.text(file), file, "a DocILE OCR file").pages:
            words = []
            for number, line in enumerate(line for block in page.blocks for line in block.lines):
                for word in line.words:
                    start, end = word.snapped_geometry or word.geometry
                    snapped &= word.snapped_geometry is not None or not word.value
                    words.append(Word(word.value, Box(*start, *end), number, round(word.confidence or 1.0, 3)))
            pages.append(tuple(words))
        if not snapped:
            self._noted["Words lack snapped_geometry, so scores may differ from the official ones: {}."].append(name)
        return GivenWords(pages=tuple(pages), snapped=snapped)


def _fits(schema: Schema, name: str, entry: Entry) -> bool:
    if isinstance(entry, TableLabel):
        table = schema.table(name)
        return table is not None and all(table.column(column) for row in entry.rows for column in row.cells)
    is_test = (
        entry.test is not None
        and entry.test.kind in EXTRA_FIELD_KINDS
        and not name_problem(schema, Truth(), name, name)
    )
    return is_test or schema.field(name) is not None
