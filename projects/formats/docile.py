"""DocILE: PDFs, their annotations and their OCR, with lists of document ids as splits."""

import re
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

from pydantic import TypeAdapter

from projects.adding import NewFile
from projects.formats.docile_files import TABLE, Annotation, Extraction, Ocr, SetFiles, parsed
from projects.formats.files import some
from projects.formats.sets import Item, LabelledSet
from projects.progress import Monitor
from projects.store.set_words import GivenWords
from schema.errors import Refusal
from schema.fields import FieldDef
from schema.geometry import Box
from schema.labels import Label, Row, TableLabel, Truth
from schema.normalise import normalise
from schema.schema_file import built_in_schema
from schema.text import clean
from schema.words import Word

SOURCE = "docile"
ROW_PREFIX = "item-"
"""A row's id keeps the set's number for it, on which the official scorer's ties depend."""
NO_TEXT = "(no text)"
_WITHHELD = {"test", "unlabeled"}
"""Splits whose labels are not published: an empty annotation there doesn't mean that nothing is printed."""
_UNSAFE = re.compile(r"[/\\:\x00]|^\.|^\s*$")
_IDS, _ANNOTATION, _OCR = TypeAdapter(list[str]), TypeAdapter(Annotation), TypeAdapter(Ocr)


def read_set(path: Path, monitor: Monitor) -> LabelledSet:
    labelled = LabelledSet(built_in_schema("docile"))
    split = path.name if path.is_file() and path.suffix.lower() == ".json" else None
    with ExitStack() as held:
        files = SetFiles(path.parent if split else path, held)
        reader, splits = _Reader(labelled, files), _splits(files, split, labelled)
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
    for name in [only] if only else sorted(name for name in files.names if re.fullmatch(r"[^/]+\.json", name)):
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
    """Grows the schema by any field type that is not among the 55."""

    def __init__(self, labelled: LabelledSet, files: SetFiles) -> None:
        self._labelled, self._files = labelled, files
        self._fields = {field.name.casefold(): field for field in labelled.schema.fields}
        self._columns = {column.name.casefold(): column for column in labelled.schema.tables[0].columns}
        self._annotated: list[Item] = []
        self._noted: dict[str, list[str]] = defaultdict(list)

    def item(self, name: str, splits: list[str]) -> Item:
        if _UNSAFE.search(name):
            raise Refusal("A document id is a file's name, with no folder in it.")
        annotation, file = Annotation(), f"annotations/{name}.json"
        if file in self._files.names:
            annotation = parsed(_ANNOTATION, self._files.text(file), file, "a DocILE annotation")
        fields, cells = annotation.field_extractions, annotation.line_item_extractions
        if any(cell.line_item_id is None for cell in cells or ()):
            raise Refusal(f"{file} has a line item's field without a line_item_id.")
        if any(field.fieldtype.casefold() == TABLE for field in fields or ()):
            raise Refusal(f"{file} has a field type named {TABLE}, which is the table's name. Rename it.")
        words = self._words(name)
        item = Item(NewFile(self._files.on_disk(f"pdfs/{name}.pdf"), name, tags=splits), Truth(), given_words=words)
        if not (fields or cells) and (fields is None or _WITHHELD & set(splits)):
            self._noted["Added without labels: {}."].append(name)
            return item
        if fields is not None:
            item.truth = Truth(fields=self._labels(fields, self._fields, name))
            self._annotated.append(item)
        if cells is not None:
            item.truth = item.truth.changed({TABLE: self._table(cells, name)})
        return item

    def finish(self) -> None:
        """The set labels all that is printed, so what a document lacks is absent."""
        labelled, absent = self._labelled, Label.absent(origin="imported", source=SOURCE)
        table = labelled.schema.tables[0].but(columns=tuple(self._columns.values()))
        labelled.schema = labelled.schema.but(fields=tuple(self._fields.values()), tables=(table,))
        for item in self._annotated:
            lacking = (field.name for field in self._fields.values() if field.name not in item.truth.fields)
            item.truth = item.truth.changed(dict.fromkeys(lacking, absent))
        labelled.notes += [note.format(some(names, 10)) for note, names in self._noted.items()]

    def _table(self, cells: list[Extraction], document: str) -> TableLabel:
        items: dict[int | None, list[Extraction]] = defaultdict(list)
        for cell in cells:
            items[cell.line_item_id].append(cell)
        rows = (
            Row(id=f"{ROW_PREFIX}{number}", cells=self._labels(own, self._columns, document))
            for number, own in items.items()
        )
        return TableLabel(rows=tuple(rows), origin="imported", source=SOURCE)

    def _labels(self, given: list[Extraction], known: dict[str, FieldDef], document: str) -> dict[str, Label]:
        by_type: dict[str, list[Extraction]] = defaultdict(list)
        for each in given:
            if (key := each.fieldtype.casefold()) not in known:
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
        read = normalise(self._labelled.schema, field, printed)
        # The set doesn't say which of day and month comes first, and a guess must not become truth.
        value = (not read.ambiguous and read.text) or clean(printed) or NO_TEXT
        return Label(value=value, printed=printed or None, places=places, origin="imported", source=SOURCE)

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
