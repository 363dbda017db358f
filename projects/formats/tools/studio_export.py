"""A folder for Label Studio: tasks, their page pictures, and the labelling configuration that fits them."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from PIL import Image
from pydantic import Field

from projects.formats.native.sets import DOCUMENTS, file_name
from projects.formats.sets import Export, row_positions
from projects.formats.tools import writing
from projects.formats.tools.drawn import Omissions
from projects.formats.tools.studio_tasks import (
    CONFIG,
    ROW,
    SCHEMA,
    TASKS,
    UNPLACED,
    ExportedDocument,
    ExportedLabel,
    escaped_title,
    unplaced_prefix,
)
from projects.formats.tools.writing import is_export
from projects.pages.source import Source
from projects.privacy.copies import write_clean_copy
from projects.system.document_tasks import in_workers
from projects.system.parking import ParkedList
from schema.documents import Document
from schema.fields import REASONS, Schema
from schema.labels import Place, Truth
from schema.model import Model
from schema.schema_file import schema_toml

__all__ = ["Options", "is_export", "write_set"]

PAGES = "pages"
HOW_TO = f"""To label these documents in Label Studio:

1. Start it with LABEL_STUDIO_LOCAL_FILES_SERVING_ENABLED=true, and with
   LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT set to this folder.
2. Create a project. Under Labeling Setup, choose Custom template and paste {CONFIG}.
3. Under Settings > Cloud Storage, add Local files with the path of the folder {PAGES}. Don't sync it.
4. Import {TASKS}.

To bring the labels back, export them as JSON (not JSON-MIN) and run:

    truthdesk import PROJECT EXPORT.json --format label-studio --set images=THIS_FOLDER
"""
Json = dict[str, Any]
_Page = tuple[str, tuple[int, int]]


class Options(Model):
    url: str = Field(
        default="/data/local-files/?d=",
        title="Pages' address",
        description="What stands before pages/NAME in the tasks. Change it if a web server or a bucket holds them.",
    )
    dpi: int = Field(default=150, ge=36, le=600, title="DPI", description="Of the pictures made from PDF pages.")


def write_set(export: Export) -> None:
    folder = export.path
    project = export.project
    report = export.report
    (folder / PAGES).mkdir()
    (folder / DOCUMENTS).mkdir()
    taken: set[str] = set()
    documents: ParkedList[tuple[Document, Truth, str]] = ParkedList()
    calls = []
    for document, truth in export.documents():
        file = file_name(document, taken)
        documents.append((document, truth, file))
        calls.append((document.name, (project.source(document), folder, file, export.options.dpi)))
        report.documents += 1
        report.labels += len(truth.entries)
    pictures = in_workers(_write_files, calls, export.monitor)
    writer = _TaskWriter(export, has_pages=any(len(pages) > 1 for pages in pictures))
    tasks = (writer.task(*each, pages) for each, pages in zip(documents, pictures, strict=True))
    writing.write_json_list(folder / TASKS, tasks)
    writing.write_text(folder / CONFIG, _config(project.schema, writer.extra_fields, writer.has_pages))
    writing.write_text(folder / SCHEMA, schema_toml(project.schema))
    writing.write_text(folder / "README.txt", HOW_TO)
    writing.write_manifest(folder)
    report.notes += [*writer.omissions.notes(), "README.txt says how to load the folder into Label Studio."]


class _TaskWriter:
    def __init__(self, export: Export, *, has_pages: bool) -> None:
        self.has_pages = has_pages
        """Whether any document has several pages. All tasks then list theirs, to fit one configuration."""
        self.extra_fields: list[str] = []
        self.omissions = Omissions()
        self._url = export.options.url
        self._checks_needed = export.project.schema.checks_needed

    def task(self, document: Document, truth: Truth, file: str, pages: list[_Page]) -> Json:
        urls = [self._url + quote(path) for path, _ in pages]
        pictures = {PAGES: urls} if self.has_pages else {"ocr": urls[0]}
        ours = ExportedDocument(name=document.name, hash=document.hash, file=file, labels=_exported_labels(truth))
        task: Json = {
            "data": {"document": document.name, **pictures},
            "meta": {"truthdesk": ours.model_dump(mode="json", exclude_defaults=True)},
        }
        checked = truth.only_checked(self._checks_needed)
        if checked.entries:
            task["annotations"] = [{"result": _results(checked, pages, self.has_pages)}]
        if len(checked.entries) < len(truth.entries):
            task["predictions"] = [{"model_version": "truthdesk", "result": _results(truth, pages, self.has_pages)}]
            self.omissions.add("document", "with unchecked labels, which are written as predictions", document.name)
        if any(table.grids for table in truth.tables.values()):
            self.omissions.add("document", "with a table's grid, of which only the cells are written", document.name)
        self.extra_fields += [name for name, label in truth.fields.items() if label.test]
        return task


def _write_files(source: Source, folder: Path, file: str, dpi: int) -> list[_Page]:
    """Writes the pages' pictures, and the document itself for the labels to come back onto. It runs in a worker."""
    write_clean_copy(source, folder / file)
    pages = []
    for number in source.page_numbers:
        path = writing.write_page(source, number, folder / PAGES / f"{PurePosixPath(file).stem}-p{number}", dpi)
        with Image.open(path) as image:
            pages.append((f"{PAGES}/{path.name}", image.size))
    return pages


def _exported_labels(truth: Truth) -> tuple[ExportedLabel, ...]:
    numbers = row_positions(truth)
    starts = {(name, row.id): row.starts for name, table in truth.tables.items() for row in table.rows}
    return tuple(
        ExportedLabel(
            title=f"{slot.name}.{slot.column}" if slot.column else slot.name,
            row=numbers.get((slot.name, slot.row)),
            starts=starts.get((slot.name, slot.row), ()),
            label=label.but(checks=(), origin="typed", source=None, backers=()),
        )
        for slot, label in truth.walk()
    )


def _result(id: str, tag: str, type: str, value: Json) -> Json:
    return {"id": id, "type": type, "from_name": tag, "to_name": "image", "value": value}


def _results(truth: Truth, pages: list[_Page], has_pages: bool) -> list[Json]:
    labels = _exported_labels(truth)
    results: list[Json] = []
    for number, exported in enumerate(labels):
        for at, (place, text) in enumerate(exported.regions()):
            about = _about_page(place, pages, has_pages) | _meta(exported, text)
            results += [part | about for part in _region(f"r{number}-{at}", exported, place, text)]
    return [*results, *_unplaced(labels), *_absences(truth)]


def _about_page(place: Place, pages: list[_Page], has_pages: bool) -> Json:
    _, (width, height) = pages[place.page - 1]
    about: Json = {"original_width": width, "original_height": height, "image_rotation": 0}
    if has_pages:
        about["item_index"] = place.page - 1
    return about


def _meta(exported: ExportedLabel, text: str) -> Json:
    """Returns a region's remark with the value, if its text is another."""
    value = exported.label.value
    return {"meta": {"text": [f"Value: {value}"]}} if text and value != text else {}


def _region(id: str, exported: ExportedLabel, place: Place, text: str) -> Iterator[Json]:
    """Yields the results that make one region: its box, its name, its text and its row."""
    sides = {"x": place.box.left, "y": place.box.top, "width": place.box.width, "height": place.box.height}
    box = {key: round(100 * side, 6) for key, side in sides.items()} | {"rotation": 0}
    yield _result(id, "bbox", "rectangle", box)
    yield _result(id, "label", "labels", {**box, "labels": [escaped_title(exported.title)]})
    if text:
        yield _result(id, "transcription", "textarea", {**box, "text": [text]})
    if exported.row is not None:
        yield _result(id, ROW, "number", {**box, "number": exported.row})


def _unplaced(labels: tuple[ExportedLabel, ...]) -> Iterator[Json]:
    unplaced = (each for each in labels if each.label.value and not each.label.places)
    if lines := [f"{unplaced_prefix(each.title, each.row)} {each.text}" for each in unplaced]:
        yield _result(UNPLACED, UNPLACED, "textarea", {"text": lines})


def _absences(truth: Truth) -> Iterator[Json]:
    for reason in REASONS:
        names = [name for name, label in truth.fields.items() if label.reason == reason]
        if reason == "not_printed":
            names += [name for name, table in truth.tables.items() if not table.rows]
        if names:
            yield _result(reason, reason, "choices", {"choices": list(map(escaped_title, names))})


def _config(schema: Schema, extra_fields: list[str], has_pages: bool) -> str:
    view = ElementTree.Element("View")

    def tag(kind: str, name: str, values: list[str] | None = None, **settings: str) -> None:
        element = ElementTree.SubElement(view, kind, {"name": name, "toName": "image", **settings})
        for value in dict.fromkeys(values or ()):
            ElementTree.SubElement(element, kind.removesuffix("s"), value=escaped_title(value))

    fields = [*(field.name for field in schema.fields), *extra_fields]
    columns = [f"{table.name}.{column.name}" for table in schema.tables for column in table.columns]
    tag("Labels", "label", fields + columns)
    pictures = {"valueList": "$pages"} if has_pages else {"value": "$ocr"}
    ElementTree.SubElement(view, "Image", {"name": "image", **pictures})
    tag("Rectangle", "bbox")
    tag("TextArea", "transcription", perRegion="true", editable="true", maxSubmissions="1", placeholder="As printed")
    if columns:
        ElementTree.SubElement(view, "Header", value="The selected cell's row")
        tag("Number", ROW, perRegion="true", min="1")
    ElementTree.SubElement(view, "Header", value="Values with no box")
    tag("TextArea", UNPLACED, editable="true", placeholder="name = value")
    for reason in REASONS:
        if names := fields + [table.name for table in schema.tables if reason == "not_printed"]:
            ElementTree.SubElement(view, "Header", value=reason.replace("_", " ").capitalize())
            tag("Choices", reason, names, choice="multiple", showInline="true")
    ElementTree.indent(view)
    return ElementTree.tostring(view, encoding="unicode") + "\n"
