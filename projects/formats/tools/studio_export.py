"""A folder for Label Studio: tasks, their page pictures, and the labelling configuration that fits them."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from PIL import Image
from pydantic import Field

from projects.formats.native.sets import DOCUMENTS
from projects.formats.sets import Export, labels_of
from projects.formats.tools import writing
from projects.formats.tools.marks import Omissions
from projects.formats.tools.studio_tasks import (
    CONFIG,
    ROW,
    SCHEMA,
    TASKS,
    UNPLACED,
    ExportedLabel,
    Ours,
    shown,
    unplaced_prefix,
)
from projects.formats.tools.writing import is_export
from projects.pages.source import Source
from projects.privacy.copies import write_clean_copy
from projects.system.document_tasks import in_workers
from projects.system.paths import free_stem
from schema.fields import REASONS, Schema
from schema.labels import Truth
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
    folder, project, report, options = export.path, export.project, export.report, export.options
    (folder / PAGES).mkdir()
    (folder / DOCUMENTS).mkdir()
    taken: set[str] = set()
    documents = [
        (each, truth, f"{DOCUMENTS}/{free_stem(each.name, taken, each.hash)}{each.suffix}")
        for each, truth in export.documents()
    ]
    calls = [(each.name, (project.source(each), folder, file, options.dpi)) for each, _, file in documents]
    pictures = in_workers(_write_files, calls, export.monitor)
    has_pages, tasks, tally = any(len(pages) > 1 for pages in pictures), [], Omissions()
    for (document, truth, file), pages in zip(documents, pictures, strict=True):
        urls = [options.url + quote(path) for path, _ in pages]
        ours = Ours(name=document.name, hash=document.hash, file=file, labels=_kept(truth))
        task: Json = {
            "data": {"document": document.name} | ({PAGES: urls} if has_pages else {"ocr": urls[0]}),
            "meta": {"truthdesk": ours.model_dump(mode="json", exclude_defaults=True)},
        }
        if (checked := truth.only_checked(project.schema.checks_needed)).entries:
            task["annotations"] = [{"result": list(_results(checked, pages, has_pages))}]
        if len(checked.entries) < len(truth.entries):
            task["predictions"] = [{"model_version": "truthdesk", "result": list(_results(truth, pages, has_pages))}]
            tally.add("document", "with unchecked labels, which are written as predictions", document.name)
        if any(table.grids for table in truth.tables.values()):
            tally.add("document", "with a table's grid, of which only the cells are written", document.name)
        tasks.append(task)
        report.documents += 1
        report.labels += len(truth.entries)
    tests = [name for _, truth, _ in documents for name, label in truth.fields.items() if label.test]
    writing.write_json(folder / TASKS, tasks)
    texts = {CONFIG: _config(project.schema, tests, has_pages), SCHEMA: schema_toml(project.schema)}
    for name, text in (texts | {"README.txt": HOW_TO}).items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
    writing.write_manifest(folder)
    report.notes += [*tally.notes(), "README.txt says how to load the folder into Label Studio."]


def _write_files(source: Source, folder: Path, file: str, dpi: int) -> list[_Page]:
    """Runs in a worker. The document goes along, so that the labels come back onto it and not onto its pictures."""
    write_clean_copy(source, folder / file)
    pages = []
    for number in source.page_numbers:
        path = writing.write_page(source, number, folder / PAGES / f"{PurePosixPath(file).stem}-p{number}", dpi)
        with Image.open(path) as image:
            pages.append((f"{PAGES}/{path.name}", image.size))
    return pages


def _kept(truth: Truth) -> tuple[ExportedLabel, ...]:
    return tuple(
        ExportedLabel(
            title=f"{table}.{name}" if table else name, row=row, label=label.but(checks=(), origin="typed", source=None)
        )
        for table, row, name, label in labels_of(truth)
    )


def _result(id: str, tag: str, type: str, value: Json) -> Json:
    return {"id": id, "type": type, "from_name": tag, "to_name": "image", "value": value}


def _results(truth: Truth, pages: list[_Page], has_pages: bool) -> Iterator[Json]:
    labels = _kept(truth)
    for number, kept in enumerate(labels):
        for at, (place, text) in enumerate(kept.regions()):
            width, height = pages[place.page - 1][1]
            about: Json = {"original_width": width, "original_height": height, "image_rotation": 0}
            if has_pages:
                about["item_index"] = place.page - 1
            if text and kept.label.value != text:
                about["meta"] = {"text": [f"Value: {kept.label.value}"]}
            sides = {"x": place.box.left, "y": place.box.top, "width": place.box.width, "height": place.box.height}
            shape = {key: round(100 * side, 6) for key, side in sides.items()} | {"rotation": 0}
            parts: list[tuple[str, str, Json]] = [
                ("bbox", "rectangle", {}),
                ("label", "labels", {"labels": [shown(kept.title)]}),
            ]
            if text:
                parts.append(("transcription", "textarea", {"text": [text]}))
            if kept.row is not None:
                parts.append((ROW, "number", {"number": kept.row}))
            yield from (_result(f"r{number}-{at}", tag, type, shape | value) | about for tag, type, value in parts)
    unplaced = (kept for kept in labels if kept.label.value and not kept.label.places)
    if lines := [f"{unplaced_prefix(kept.title, kept.row)} {kept.text}" for kept in unplaced]:
        yield _result(UNPLACED, UNPLACED, "textarea", {"text": lines})
    for reason in REASONS:
        names = [name for name, label in truth.fields.items() if label.reason == reason]
        names += [name for name, table in truth.tables.items() if reason == "not_printed" and not table.rows]
        if names:
            yield _result(reason, reason, "choices", {"choices": list(map(shown, names))})


def _config(schema: Schema, tests: list[str], has_pages: bool) -> str:
    view = ElementTree.Element("View")

    def tag(kind: str, name: str, values: list[str] | None = None, **settings: str) -> None:
        element = ElementTree.SubElement(view, kind, {"name": name, "toName": "image", **settings})
        for value in dict.fromkeys(values or ()):
            ElementTree.SubElement(element, kind.removesuffix("s"), value=shown(value))

    fields = [*(field.name for field in schema.fields), *tests]
    columns = [f"{table.name}.{column.name}" for table in schema.tables for column in table.columns]
    tag("Labels", "label", fields + columns)
    ElementTree.SubElement(
        view, "Image", {"name": "image"} | ({"valueList": "$pages"} if has_pages else {"value": "$ocr"})
    )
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
