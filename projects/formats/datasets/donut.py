"""Donut's training sets, which Hugging Face loads as an imagefolder: images and a metadata.jsonl for each split."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal, NamedTuple

from PIL import Image
from pydantic import Field

from projects.formats.datasets import cord
from projects.formats.datasets.donut_parse import ParseBuilder
from projects.formats.printed import definition, plain_text
from projects.formats.reports import listing
from projects.formats.sets import Export, file_stem, row_positions
from projects.formats.splits import CheckedLabels, WithTables, split_notes, split_of, unplaced_values
from projects.formats.tools import writing
from projects.limits import check_pixels
from projects.pages.render import page_image
from projects.pages.source import Source
from projects.system.document_tasks import in_workers
from projects.system.parking import ParkedList
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema
from schema.geometry import Box
from schema.labels import Truth
from schema.model import Model
from schema.wording import plural, some

METADATA = "metadata.jsonl"
MAX_STACK_WIDTH = 2500

is_export = writing.is_export


class Options(Model):
    text: Literal["printed", "normalised"] = Field(
        "printed", title="Values", description="As printed, or normalised, such as 2026-07-08 and 1200.00."
    )
    names: Literal["auto", "cord", "schema"] = Field(
        "auto", title="Names", description="CORD's names and nesting, or the schema's. Auto suits the project."
    )
    tables: WithTables = True
    max_pages: int = Field(
        4, ge=1, le=20, title="Most pages", description="Pages are stacked in one image. Longer documents are left out."
    )
    dpi: int = Field(150, ge=50, le=600, title="Resolution", description="Dots per inch, for the pages of PDFs.")


class _Picture(NamedTuple):
    name: str
    edges: list[float]
    """Where each page begins, and where the last one ends, in 0..1 of the image's height."""


def write_set(export: Export) -> None:
    schema = export.project.schema
    report = export.report
    options = export.options
    chosen = _choose(export)
    documents = [document for document, _ in chosen]
    pictures = _write_pictures(export, documents)
    as_cord = options.names == "cord" or (options.names == "auto" and schema.name == cord.SOURCE)
    builder = ParseBuilder(schema, printed=options.text == "printed", as_cord=as_cord)
    sizes: Counter[str] = Counter()
    unplaced = 0
    for (document, truth), picture in zip(chosen, pictures, strict=True):
        meta = {"document": document.name, "sha256": document.hash, "turns": [page.turn for page in document.pages]}
        content = {"gt_parse": builder.parse(truth), "meta": meta, "boxes": list(_boxes(schema, truth, picture.edges))}
        line = {"file_name": picture.name, "ground_truth": json.dumps(content, ensure_ascii=False)}
        split = split_of(document)
        with (export.path / split / METADATA).open("a", encoding="utf-8", newline="\n") as file:
            print(json.dumps(line), file=file)
        sizes[split] += 1
        unplaced += len(unplaced_values(truth))
        report.documents += 1
        report.labels += len(truth.entries)
    writing.write_manifest(export.path)
    report.notes.append(f"Splits: {', '.join(f'{split} ({size:,})' for split, size in sizes.items())}.")
    report.notes += _notes(documents, unplaced)


def _notes(documents: list[Document], unplaced: int) -> list[str]:
    notes = split_notes(documents)
    notes += listing("Pages stacked in one image", [each.name for each in documents if len(each.pages) > 1])
    if unplaced:
        notes.append(f"Without a checked place, so in gt_parse with no box: {plural(unplaced, 'value')}.")
    return notes


def _choose(export: Export) -> ParkedList[tuple[Document, Truth]]:
    """Returns the documents that are fully checked and not too long, and notes the others."""
    checked = CheckedLabels(export, export.options.tables)
    most = export.options.max_pages
    chosen: ParkedList[tuple[Document, Truth]] = ParkedList()
    unfinished = []
    long = []
    for document, truth in checked.documents:
        lacking = checked.lacking(document, truth)
        if lacking or not truth.entries:
            unfinished.append(f"{document.name} ({some(lacking, 2) or 'no label'})")
        elif len(document.pages) > most:
            long.append(document.name)
        else:
            chosen.append((document, truth))
    notes = []
    if unfinished:
        count = plural(len(unfinished), "document")
        notes.append(f"Left out {count} not fully checked, since a missing key reads as absent: {some(unfinished)}.")
    if long:
        notes.append(f"Left out for having more than {plural(most, 'page')} (max_pages): {some(long, 10)}.")
    if not chosen:
        raise Refusal(" ".join(["No document can be exported. Check every field of at least one.", *notes]))
    export.report.notes += notes
    return chosen


def _boxes(schema: Schema, truth: Truth, edges: list[float]) -> Iterator[dict[str, Any]]:
    """Yields each checked place of a value, in 0..1 of the image in which the pages are stacked."""
    numbers = row_positions(truth)
    for slot, label in truth.walk():
        if not (label.place_checked and label.value):
            continue
        where: dict[str, Any] = {"field": slot.name}
        if slot.column:
            where = {"table": slot.name, "row": numbers[slot.name, slot.row] - 1, "field": slot.column}
        value = plain_text(definition(schema, slot, label), label)
        for place in label.places:
            if place.page < len(edges):
                box = _between(place.box, edges[place.page - 1], edges[place.page])
                yield where | {"value": value, "page": place.page, "box": box}


def _between(box: Box, top: float, bottom: float) -> Box:
    height = bottom - top
    return Box(box.left, top + box.top * height, box.right, top + box.bottom * height).clamped()


def _write_pictures(export: Export, documents: list[Document]) -> list[_Picture]:
    taken: set[str] = set()
    calls = []
    for document in documents:
        folder = export.path / split_of(document)
        folder.mkdir(exist_ok=True)
        stem = folder / file_stem(document, taken)
        calls.append((document.name, (export.project.source(document), stem, export.options.dpi)))
    return in_workers(_write_picture, calls, export.monitor)


def _write_picture(source: Source, stem: Path, dpi: int) -> _Picture:
    """Writes a document's pages as one image. It runs in a worker."""
    if len(source.pages) == 1:
        return _Picture(writing.write_page(source, 1, stem, dpi).name, [0, 1])
    pages: list[Image.Image] = []
    for number in source.page_numbers:
        page = page_image(source, number, dpi, upright=False)
        width = pages[0].width if pages else min(page.width, MAX_STACK_WIDTH)
        height = round(page.height * width / page.width)
        check_pixels(width, sum(each.height for each in pages) + height)
        pages.append(page.resize((width, max(1, height))))
    tops = [0, *accumulate(page.height for page in pages)]
    stack = Image.new("RGB", (pages[0].width, tops[-1]))
    for page, top in zip(pages, tops, strict=False):
        stack.paste(page, (0, top))
    target = stem.with_name(f"{stem.name}.png")
    stack.save(target)
    return _Picture(target.name, [top / stack.height for top in tops])
