"""Checked labels as Azure Document Intelligence's training files."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from projects.formats.printed import as_document_writes, definition, plain_text
from projects.formats.sets import Export, labels_of
from projects.formats.tools import writing
from projects.formats.tools.marks import Omissions
from projects.formats.tools.writing import is_export, write_json
from projects.formats.words import words_of
from projects.pages.source import Source
from projects.privacy.copies import write_clean_copy
from projects.system.document_tasks import in_workers
from projects.system.paths import free_stem
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Label, Place, Truth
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
    project, report, schema, tally = export.project, export.report, export.project.schema, Omissions()
    chosen: list[tuple[Document, Truth]] = []
    for document, whole in export.documents():
        truth = whole.only_checked(schema.checks_needed)
        report.unchecked += len(whole.entries) - len(truth.entries)
        if _count_losses(document, truth, tally):
            chosen.append((document, truth))
    if not chosen:
        raise Refusal("No checked value has a place, and Azure's labels are boxes. Box and check some values first.")
    schema = _as_declared(schema, [truth for _, truth in chosen])
    taken: set[str] = set()
    calls = [
        (each.name, (project.source(each), export.path / (free_stem(each.name, taken, each.hash) + each.suffix)))
        for each, _ in chosen
    ]
    files = in_workers(_write_document, calls, export.monitor)
    words = words_of(project, ((each, range(1, len(each.pages) + 1)) for each, _ in chosen), export.monitor)
    fields = {field.name.casefold(): field for field in schema.fields}
    for (document, truth), (file, converted), found in zip(chosen, files, words, strict=True):
        export.monitor.report(report.documents, len(chosen), "Exporting words")
        if converted:
            tally.add("document", "converted or turned upright for Azure", document.name)
        for field in truth.field_defs(schema):
            fields.setdefault(field.name.casefold(), field)
        labels = _Labels(schema, document.locale, fields, truth, found.pages)
        content = {"$schema": f"{SCHEMAS}/labels.json", "document": file.name, "labels": labels.written}
        write_json(file.with_name(f"{file.name}.labels.json"), content)
        write_json(file.with_name(f"{file.name}.ocr.json"), _layout(document, labels.pages(), labels.marks))
        for name in labels.regions:
            tally.add("value", "that the page's words don't spell, written as a region", f"{document.name} {name}")
        report.documents += 1
        report.labels += len({table or name for table, _, name, label in labels_of(truth) if _is_boxed(label)})
    write_json(export.path / "fields.json", _fields(schema, list(fields.values())))
    writing.write_manifest(export.path)
    report.notes += tally.notes()


def _as_declared(schema: Schema, truths: list[Truth]) -> Schema:
    """With only the conventions that fields.json states: none for money, and none that would settle a two-way label."""
    unsettled = {
        (table, name)
        for truth in truths
        for table, _, name, label in labels_of(truth)
        if value_of(definition(schema, table, name, label), label).ambiguous
    }

    def declared(table: str, field: FieldDef) -> FieldDef:
        if field.kind == "money" or (table, field.name) in unsettled:
            return field.but(date_order=None, decimal_mark=None)
        rules = rules_of(schema, field)
        return field.but(date_order=rules.order, decimal_mark=rules.mark)

    fields = tuple(declared("", field) for field in schema.fields)
    tables = tuple(
        table.but(columns=tuple(declared(table.name, column) for column in table.columns)) for table in schema.tables
    )
    return schema.but(date_order=None, decimal_mark=None, fields=fields, tables=tables)


def _is_boxed(label: Label) -> bool:
    return label.state == "found" and bool(label.places)


def _count_losses(document: Document, truth: Truth, tally: Omissions) -> bool:
    """Whether anything is left to write."""
    for table, _, name, label in labels_of(truth):
        where = f"{document.name} {table or name}"
        if label.state != "found":
            tally.add(f"{label.state} value", "left out", where)
        elif not label.places:
            tally.add("value", "with no place, left out", where)
        else:
            if len({place.printing for place in label.places}) > 1:
                tally.add("value", "printed more than once, written at its first place only", where)
            if not label.place_checked:
                tally.add("value", "written with a place that nobody checked", where)
    if not any(_is_boxed(label) for *_, label in labels_of(truth)):
        tally.add("document", "with no checked, boxed value, left out", document.name)
        return False
    if document.progress.status != "checked":
        tally.add("document", "not fully checked, whose other fields Azure takes for absent", document.name)
    return True


def _write_document(source: Source, target: Path) -> tuple[Path, bool]:
    """Runs in a worker. Gives the file, and whether it was converted."""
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
    def __init__(
        self, schema: Schema, locale: str | None, fields: dict[str, FieldDef], truth: Truth, pages: dict[int, PageWords]
    ) -> None:
        texts = [
            (definition(schema, table, name, each), each.printed or "") for table, _, name, each in labels_of(truth)
        ]
        shown = (as_document_writes(schema, texts, tag, list(pages.values())) for tag in {None, locale})
        self._schemas = schema, *shown
        self._pages = pages
        self.written: list[Json] = []
        self.marks: list[tuple[Place, str]] = []
        self.regions: list[str] = []
        self._fitted: dict[tuple[int, int], Word] = {}
        rows: dict[str, dict[int | None, int]] = {}
        for table, row, name, label in labels_of(truth):
            defined = schema.table(table)
            field = defined.column(name) if defined else fields.get(name.casefold())
            if field and _is_boxed(label):
                numbers = rows.setdefault(table, {})
                path = (table, str(numbers.setdefault(row, len(numbers))), name) if table else (field.name,)
                self.written.append({"label": "/".join(map(_escaped, path)), **self._value(field, label)})

    def pages(self) -> dict[int, PageWords]:
        """With labelled words at their labels' boxes, by which Azure matches the two."""
        return {
            number: replace(
                page, words=tuple(self._fitted.get((number, at), word) for at, word in enumerate(page.words))
            )
            for number, page in self._pages.items()
        }

    def _words(self, place: Place) -> Iterator[tuple[int, Word]]:
        """The words in a place, stretched to fill it, so that the box that a person checked is kept."""
        page, box = self._pages.get(place.page), place.box
        words = {index: page.words[index] for index in words_in(page, box)} if page else {}
        if not words or not (whole := Box.union(word.box for word in words.values())).area:
            return
        across, down = box.width / whole.width, box.height / whole.height
        for index, word in words.items():
            corners = (word.box[:2], word.box[2:])
            moved = ((box.left + (x - whole.left) * across, box.top + (y - whole.top) * down) for x, y in corners)
            yield index, word._replace(box=Box.around(moved))

    def _value(self, field: FieldDef, label: Label) -> Json:
        places = [place for place in label.places if place.printing == label.places[0].printing]
        value = plain_text(field, label)
        if field.kind == "checkbox" and value in ("yes", "no"):
            state = "selected" if value == "yes" else "unselected"
            self.marks.append((places[0], state))
            return (
                {"value": [_entry(places[0].page, state, places[0].box)]}
                if len(places) == 1
                else _region(state, places)
            )
        # A value that a person corrected, or that needs our conventions to be read, must not revert to the print.
        printed = label.printed or value
        text = printed if self._says(field, printed, label) else value
        words = [(place.page, index, word) for place in places for index, word in self._words(place)]
        spelt = " ".join(word.text for *_, word in words)
        if code_key(spelt) == code_key(text) and self._says(field, spelt, label):
            self._fitted |= {(page, index): word for page, index, word in words}
            return {"value": [_entry(page, word.text, word.box) for page, _, word in words]}
        self.regions.append(field.name)
        return _region(text, places)

    def _says(self, field: FieldDef, text: str, label: Label) -> bool:
        """Whether it is the label's value both by fields.json alone and in the document's locale."""
        return all(says(schema, field, text, label) for schema in self._schemas)


def _region(text: str, places: list[Place]) -> Json:
    entries = [_entry(place.page, "" if at else text, place.box) for at, place in enumerate(places)]
    return {"labelType": "region", "value": entries}


def _entry(page: int, text: str, box: Box) -> Json:
    return {"page": page, "text": text, "boundingBoxes": [_corners(box)]}


def _definition(field: FieldDef) -> Json:
    order, mark = field.date_order, field.decimal_mark
    decimal = {".": "decimal", ",": "decimal-comma-separated", None: None}[mark]
    type, format = {
        "code": ("string", "no-whitespaces"),
        "date": ("date", order and order.lower()),
        "money": ("number", "currency"),
        "number": ("number", decimal),
        "checkbox": ("selectionMark", None),
    }.get(field.kind, ("string", None))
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


def _layout(document: Document, pages: dict[int, PageWords], marks: list[tuple[Place, str]]) -> Json:
    """Our words in the shape of a layout result. Spans count code points."""
    unit, scale = ("inch", POINTS_PER_INCH) if document.suffix == ".pdf" else ("pixel", 1)
    content, written = "", []
    for number, shape in enumerate(document.pages, 1):
        size, start = (shape.width / scale, shape.height / scale), len(content)
        words, lines, ticks = [], [], []
        for _, run in groupby(pages[number].words, key=lambda word: word.line):
            line, line_start = list(run), len(content)
            for word in line:
                span, polygon = {"offset": len(content), "length": len(word.text)}, _corners(word.box, *size)
                words.append({"content": word.text, "polygon": polygon, "confidence": word.confidence, "span": span})
                content += f"{word.text} "
            text, polygon = content[line_start:-1], _corners(Box.union(word.box for word in line), *size)
            lines.append({"content": text, "polygon": polygon, "spans": [{"offset": line_start, "length": len(text)}]})
            content = f"{content[:-1]}\n"
        for place, state in marks:
            if place.page == number:
                span = {"offset": len(content), "length": len(state) + 2}
                ticks.append({"state": state, "polygon": _corners(place.box, *size), "confidence": 1, "span": span})
                content += f":{state}:\n"
        written.append(
            {"pageNumber": number, "angle": (180 - pages[number].turn) % 360 - 180, "unit": unit}
            | {"width": size[0], "height": size[1], "words": words, "lines": lines, "selectionMarks": ticks}
            | {"spans": [{"offset": start, "length": len(content) - start}]}
        )
    about = {"apiVersion": "2024-11-30", "modelId": "prebuilt-layout", "stringIndexType": "unicodeCodePoint"}
    return {"status": "succeeded", "analyzeResult": about | {"content": content, "pages": written}}
