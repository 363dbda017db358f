"""Checked labels as Azure Document Intelligence's training files."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from projects.formats.printed import as_document_writes, definition, plain_text
from projects.formats.sets import Export, file_stem
from projects.formats.tools import writing
from projects.formats.tools.drawn import Omissions
from projects.formats.tools.writing import is_export, write_json
from projects.formats.words import all_words_of
from projects.pages.source import Source
from projects.privacy.copies import write_clean_copy
from projects.system.document_tasks import in_workers
from projects.system.parking import ParkedList
from schema.documents import Document, Page
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Label, Place, Slot, Truth, first_printing, printings
from schema.normalise import rules_of
from schema.page.picking import words_in
from schema.text import code_key
from schema.values.compare import says
from schema.values.stored import value_of
from schema.words import PageWords, Word

__all__ = ["is_export", "write_set"]

SCHEMAS = "https://schema.cognitiveservices.azure.com/formrecognizer/2021-03-01"
POINTS_PER_INCH = 72
Json = dict[str, Any]


def write_set(export: Export) -> None:
    project = export.project
    report = export.report
    omissions = Omissions()
    chosen = _choose(export, omissions)
    documents = [document for document, _ in chosen]
    schema = _as_declared(project.schema, (truth for _, truth in chosen))
    files = _write_documents(export, documents)
    words = all_words_of(project, documents, export.monitor)
    fields = {field.name.casefold(): field for field in schema.fields}
    for (document, truth), (file, converted), found in zip(chosen, files, words, strict=True):
        export.monitor.report(report.documents, len(documents), "Exporting words")
        if converted:
            omissions.add("document", "converted or turned upright for Azure", document.name)
        for field in truth.field_defs(schema):
            fields.setdefault(field.name.casefold(), field)
        labels = _Labels(schema, document.locale, fields, truth, found.pages)
        content = {"$schema": f"{SCHEMAS}/labels.json", "document": file.name, "labels": labels.written}
        write_json(file.with_name(f"{file.name}.labels.json"), content)
        write_json(file.with_name(f"{file.name}.ocr.json"), _layout(document, labels.pages(), labels.ticks))
        for name in labels.regions:
            omissions.add("value", "that the page's words don't spell, written as a region", f"{document.name} {name}")
        report.documents += 1
        report.labels += len({slot.name for slot, label in truth.walk() if _is_boxed(label)})
    write_json(export.path / "fields.json", _fields(schema, list(fields.values())))
    writing.write_manifest(export.path)
    report.notes += omissions.notes()


def _choose(export: Export, omissions: Omissions) -> ParkedList[tuple[Document, Truth]]:
    """Returns the documents that have a checked value with a box, and their checked labels."""
    chosen: ParkedList[tuple[Document, Truth]] = ParkedList()
    for document, whole in export.documents():
        truth = whole.only_checked(export.project.schema.checks_needed)
        export.report.unchecked += len(whole.entries) - len(truth.entries)
        for slot, label in truth.walk():
            _count_losses(label, f"{document.name} {slot.name}", omissions)
        if not any(_is_boxed(label) for _, label in truth.walk()):
            omissions.add("document", "with no checked, boxed value, left out", document.name)
            continue
        if document.progress.status != "checked":
            omissions.add("document", "not fully checked, whose other fields Azure takes for absent", document.name)
        chosen.append((document, truth))
    if not chosen:
        raise Refusal("No checked value has a place, and Azure's labels are boxes. Box and check some values first.")
    return chosen


def _as_declared(schema: Schema, truths: Iterable[Truth]) -> Schema:
    """Returns the schema with the conventions that fields.json states: none for money, or to settle a two-way label."""
    unsettled = set()
    for truth in truths:
        for slot, label in truth.walk():
            if value_of(definition(schema, slot, label), label).ambiguous:
                unsettled.add((slot.name, slot.column))

    def declared(field: FieldDef, key: tuple[str, str]) -> FieldDef:
        if field.kind == "money" or key in unsettled:
            return field.but(date_order=None, decimal_mark=None)
        rules = rules_of(schema, field)
        return field.but(date_order=rules.order, decimal_mark=rules.mark)

    fields = tuple(declared(field, (field.name, "")) for field in schema.fields)
    tables = tuple(
        table.but(columns=tuple(declared(column, (table.name, column.name)) for column in table.columns))
        for table in schema.tables
    )
    return schema.but(date_order=None, decimal_mark=None, fields=fields, tables=tables)


def _is_boxed(label: Label) -> bool:
    return label.state == "found" and bool(label.places)


def _count_losses(label: Label, where: str, omissions: Omissions) -> None:
    if label.state != "found":
        omissions.add(f"{label.state} value", "left out", where)
    elif not label.places:
        omissions.add("value", "with no place, left out", where)
    else:
        if len(printings(label.places)) > 1:
            omissions.add("value", "printed more than once, written at its first place only", where)
        if not label.place_checked:
            omissions.add("value", "written with a place that nobody checked", where)


def _write_documents(export: Export, documents: list[Document]) -> list[tuple[Path, bool]]:
    taken: set[str] = set()
    calls = []
    for document in documents:
        target = export.path / (file_stem(document, taken) + document.suffix)
        calls.append((document.name, (export.project.source(document), target)))
    return in_workers(_write_document, calls, export.monitor)


def _write_document(source: Source, target: Path) -> tuple[Path, bool]:
    """Writes a file that Azure can read, in a worker. Returns it, and whether it was converted."""
    source.require_file()
    if source.path.suffix in (".pdf", ".tiff") or writing.is_plain_picture(source):
        return write_clean_copy(source, target), False
    return writing.write_page(source, 1, target.with_suffix("")), True


def _escaped(name: str) -> str:
    return name.replace("~", "~0").replace("/", "~1")


def _corners(box: Box, width: float = 1, height: float = 1) -> list[float]:
    left, top, right, bottom = box.left * width, box.top * height, box.right * width, box.bottom * height
    return [round(number, 6) for number in (left, top, right, top, right, bottom, left, bottom)]


class _Labels:
    """One document's labels as Azure has them, and its words fitted to them."""

    def __init__(
        self, schema: Schema, locale: str | None, fields: dict[str, FieldDef], truth: Truth, pages: dict[int, PageWords]
    ) -> None:
        texts = [(definition(schema, slot, label), label.printed or "") for slot, label in truth.walk()]
        in_locales = [as_document_writes(schema, texts, tag, list(pages.values())) for tag in {None, locale}]
        self._schemas = [schema, *in_locales]
        self._pages = pages
        self.written: list[Json] = []
        self.ticks: list[tuple[Place, str]] = []
        self.regions: list[str] = []
        self._fitted: dict[tuple[int, int], Word] = {}
        self._rows: dict[str, dict[str, int]] = {}
        for slot, label in truth.walk():
            table = schema.table(slot.name) if slot.column else None
            field = table.column(slot.column) if table else fields.get(slot.name.casefold())
            if field and _is_boxed(label):
                self.written.append({"label": self._path(slot, field), **self._value(field, label)})

    def _path(self, slot: Slot, field: FieldDef) -> str:
        """Returns Azure's name for a label. Only the rows that have a box are numbered."""
        if not slot.column:
            return _escaped(field.name)
        numbers = self._rows.setdefault(slot.name, {})
        number = numbers.setdefault(slot.row, len(numbers))
        return f"{_escaped(slot.name)}/{number}/{_escaped(slot.column)}"

    def pages(self) -> dict[int, PageWords]:
        """Returns the pages with labelled words at their labels' boxes, by which Azure matches the two."""
        return {
            number: replace(
                page, words=tuple(self._fitted.get((number, at), word) for at, word in enumerate(page.words))
            )
            for number, page in self._pages.items()
        }

    def _words(self, place: Place) -> Iterator[tuple[int, Word]]:
        """Yields the words in a place, stretched to fill it, so that the box that a person checked is kept."""
        page = self._pages.get(place.page)
        box = place.box
        words = {index: page.words[index] for index in words_in(page, box)} if page else {}
        if not words:
            return
        whole = Box.union(word.box for word in words.values())
        if not whole.area:
            return
        across, down = box.width / whole.width, box.height / whole.height
        for index, word in words.items():
            corners = (word.box[:2], word.box[2:])
            moved = ((box.left + (x - whole.left) * across, box.top + (y - whole.top) * down) for x, y in corners)
            yield index, word._replace(box=Box.around(moved))

    def _value(self, field: FieldDef, label: Label) -> Json:
        places = first_printing(label.places)
        value = plain_text(field, label)
        if field.kind == "checkbox" and value in ("yes", "no"):
            return self._tick("selected" if value == "yes" else "unselected", places)
        # A value that a person corrected, or that needs our conventions to be read, must not revert to the print.
        printed = label.printed or value
        text = printed if self._says(field, printed, label) else value
        if as_words := self._as_words(field, label, text, places):
            return as_words
        self.regions.append(field.name)
        return _region(text, places)

    def _tick(self, state: str, places: list[Place]) -> Json:
        self.ticks.append((places[0], state))
        if len(places) > 1:
            return _region(state, places)
        return {"value": [_entry(places[0].page, state, places[0].box)]}

    def _as_words(self, field: FieldDef, label: Label, text: str, places: list[Place]) -> Json | None:
        """Returns the value as the page's words, if those in its places spell it."""
        words = [(place.page, index, word) for place in places for index, word in self._words(place)]
        spelt = " ".join(word.text for *_, word in words)
        if code_key(spelt) != code_key(text) or not self._says(field, spelt, label):
            return None
        self._fitted |= {(page, index): word for page, index, word in words}
        return {"value": [_entry(page, word.text, word.box) for page, _, word in words]}

    def _says(self, field: FieldDef, text: str, label: Label) -> bool:
        """Whether it is the label's value both by fields.json alone and in the document's locale."""
        return all(says(schema, field, text, label) for schema in self._schemas)


def _region(text: str, places: list[Place]) -> Json:
    entries = [_entry(place.page, "" if at else text, place.box) for at, place in enumerate(places)]
    return {"labelType": "region", "value": entries}


def _entry(page: int, text: str, box: Box) -> Json:
    return {"page": page, "text": text, "boundingBoxes": [_corners(box)]}


def _definition(field: FieldDef) -> Json:
    order = field.date_order
    mark = field.decimal_mark
    decimal = {".": "decimal", ",": "decimal-comma-separated", None: None}[mark]
    type, format = {
        "code": ("string", "no-whitespaces"),
        "date": ("date", order and order.lower()),
        "money": ("number", "currency"),
        "number": ("number", decimal),
        "checkbox": ("selectionMark", None),
    }.get(field.base_kind, ("string", None))
    return _field(field.name, type, format)


def _field(key: str, type: str, format: str | None = None) -> Json:
    return {"fieldKey": key, "fieldType": type, "fieldFormat": format or "not-specified"}


def _fields(schema: Schema, fields: list[FieldDef]) -> Json:
    tables = {f"{table.name}_object": table for table in schema.tables}
    return {
        "$schema": f"{SCHEMAS}/fields.json",
        "fields": [_definition(field) for field in fields]
        + [_field(table.name, "array") | {"itemType": key} for key, table in tables.items()],
        "definitions": {
            key: _field(key, "object") | {"fields": [_definition(column) for column in table.columns]}
            for key, table in tables.items()
        },
    }


def _layout(document: Document, pages: dict[int, PageWords], ticks: list[tuple[Place, str]]) -> Json:
    """Returns our words as a layout result."""
    layout = _Layout(in_inches=document.suffix == ".pdf")
    written = []
    for number, page in enumerate(document.pages, 1):
        own_ticks = [(place.box, state) for place, state in ticks if place.page == number]
        written.append(layout.page(number, page, pages[number], own_ticks))
    about = {"apiVersion": "2024-11-30", "modelId": "prebuilt-layout", "stringIndexType": "unicodeCodePoint"}
    return {"status": "succeeded", "analyzeResult": about | {"content": layout.content, "pages": written}}


class _Layout:
    """Writes the pages of a layout result, and gathers the text that their spans count code points in."""

    def __init__(self, *, in_inches: bool) -> None:
        self.content = ""
        self._unit = "inch" if in_inches else "pixel"
        self._scale = POINTS_PER_INCH if in_inches else 1

    def page(self, number: int, page: Page, found: PageWords, ticks: list[tuple[Box, str]]) -> Json:
        size = (page.width / self._scale, page.height / self._scale)
        start = len(self.content)
        words = []
        lines = []
        for _, run in groupby(found.words, key=lambda word: word.line):
            line = list(run)
            line_start = len(self.content)
            words += [self._word(word, size) for word in line]
            lines.append(self._end_line(line, line_start, size))
        marks = [self._tick(box, state, size) for box, state in ticks]
        return {
            "pageNumber": number,
            "angle": (180 - found.turn) % 360 - 180,
            "unit": self._unit,
            "width": size[0],
            "height": size[1],
            "words": words,
            "lines": lines,
            "selectionMarks": marks,
            "spans": [{"offset": start, "length": len(self.content) - start}],
        }

    def _word(self, word: Word, size: tuple[float, float]) -> Json:
        span = self._add(word.text, " ")
        return {"content": word.text, "polygon": _corners(word.box, *size), "confidence": word.confidence, "span": span}

    def _end_line(self, line: list[Word], start: int, size: tuple[float, float]) -> Json:
        text = self.content[start:-1]
        self.content = f"{self.content[:-1]}\n"
        polygon = _corners(Box.union(word.box for word in line), *size)
        return {"content": text, "polygon": polygon, "spans": [{"offset": start, "length": len(text)}]}

    def _tick(self, box: Box, state: str, size: tuple[float, float]) -> Json:
        span = self._add(f":{state}:", "\n")
        return {"state": state, "polygon": _corners(box, *size), "confidence": 1, "span": span}

    def _add(self, text: str, after: str) -> Json:
        """Adds to the content, and returns the text's span."""
        span = {"offset": len(self.content), "length": len(text)}
        self.content += text + after
        return span
