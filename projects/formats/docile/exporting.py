"""A project as a DocILE set: PDFs, annotations, OCR and splits."""

import io
import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from projects.formats.docile.boxes import as_exported, field_extractions, line_items
from projects.formats.docile.files import SCHEMA, Extraction
from projects.formats.reports import listing
from projects.formats.sets import Export, file_stem
from projects.formats.splits import CheckedLabels, WithTables, split_notes, split_of, tagged_splits, unplaced_values
from projects.formats.tools import writing
from projects.formats.words import all_words_of
from projects.pages.render import POINTS_PER_INCH, page_image
from projects.pages.source import Source
from projects.privacy.copies import clean_copy, write_clean_copy
from projects.system.document_tasks import in_workers
from projects.system.parking import ParkedMember
from projects.system.paths import portable
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema
from schema.geometry import Box
from schema.labels import Truth
from schema.model import Model
from schema.schema_file import schema_toml
from schema.wording import plural, some
from schema.words import PageWords, Word

DPI = 200
PARTIAL = "partial"
UNLABELLED = "unlabeled"
_NO_TAGS = {PARTIAL, UNLABELLED, "trainval", Path(writing.MANIFEST).stem}
_SPLIT_NAME = re.compile(r"\w[\w-]{0,49}")

is_export = writing.is_export


class Options(Model):
    tables: WithTables = True


@dataclass
class _Chosen:
    id: str
    document: Document
    splits: list[str]
    truth: ParkedMember[Truth] = ParkedMember()


def write_set(export: Export) -> None:
    project = export.project
    folder = export.path
    report = export.report
    chosen = _choose(export)
    documents = [each.document for each in chosen]
    for part in ("pdfs", "annotations", "ocr"):
        (folder / part).mkdir()
    calls = [(each.document.name, (project.source(each.document), folder / f"pdfs/{each.id}.pdf")) for each in chosen]
    in_workers(_write_pdf, calls, export.monitor)

    unsnapped = 0
    wordless: list[str] = []
    for each, found in zip(chosen, all_words_of(project, documents, export.monitor), strict=True):
        export.monitor.report(report.documents, len(chosen), "Exporting words")
        truth = each.truth
        writing.write_json(folder / f"ocr/{each.id}.json", _ocr(each.document, found.pages))
        writing.write_json(folder / f"annotations/{each.id}.json", annotation(project.schema, each.document, truth))
        unsnapped += found.whose != "set"
        wordless += [f"{each.id} page {number}" for number in _boxed_without_words(truth, found.pages)]
        report.documents += 1
        report.labels += len(truth.entries)

    _write_splits(export, chosen)
    writing.write_text(folder / SCHEMA, schema_toml(project.schema))
    writing.write_manifest(folder)
    report.notes += split_notes(documents)
    if unsnapped:
        report.notes.append(f"The word boxes of {plural(unsnapped, 'document')} are not snapped to the ink.")
    report.notes += listing("Boxes but no words, which the official scorer can't take", wordless)


def _boxed_without_words(truth: Truth, pages: dict[int, PageWords]) -> list[int]:
    boxed = {place.page for _, label in truth.walk() for place in label.places}
    return [number for number, page in pages.items() if number in boxed and not page.words]


def _write_splits(export: Export, chosen: list[_Chosen]) -> None:
    splits: dict[str, list[str]] = defaultdict(list)
    for each in chosen:
        for split in each.splits:
            splits[split].append(each.id)
    for split, ids in splits.items():
        writing.write_json(export.path / f"{split}.json", ids)
    export.report.notes.append(f"Splits: {some([f'{split} ({len(ids):,})' for split, ids in splits.items()], 20)}.")


def _choose(export: Export) -> list[_Chosen]:
    """Returns the documents to write, each with its splits, and notes those that are left out or partial."""
    checked = CheckedLabels(export, export.options.tables)
    chosen: list[_Chosen] = []
    taken: set[str] = set()
    noted: dict[str, list[str]] = defaultdict(list)
    for document, truth in checked.documents:
        if truth.entries:
            splits = _labelled_splits(document, truth, checked, noted)
        elif export.everything:
            splits = [UNLABELLED]
        else:
            noted["Left out, with no checked label (--all puts them in the split unlabeled)"].append(document.name)
            continue
        chosen.append(_Chosen(file_stem(document, taken), document, splits, as_exported(truth)))
    if not chosen:
        raise Refusal("No document has a checked label. Check some, or export the PDFs and their words alone (--all).")
    for what, names in noted.items():
        export.report.notes += listing(what, names)
    return chosen


def _labelled_splits(
    document: Document, truth: Truth, checked: CheckedLabels, noted: dict[str, list[str]]
) -> list[str]:
    """Returns the splits that a document's tags name, or only `partial` if a value or a place is not checked."""
    unplaced = list(dict.fromkeys(slot.name for slot in unplaced_values(truth)))
    unfinished = checked.lacking(document, truth) + unplaced
    if not unfinished:
        return _splits(document)
    note = "Only in the split partial, since a scorer would take what isn't checked for absent"
    noted[note].append(f"{document.name} ({some(unfinished, 2)})")
    noted["Checked values without a checked place have no box"] += [f"{document.name} {name}" for name in unplaced]
    return [PARTIAL]


def _splits(document: Document) -> list[str]:
    main = {"train": ["train", "trainval"], "validation": ["val", "trainval"], "test": ["test"]}[split_of(document)]
    tags = {tag.casefold() for tag in document.tags} - _NO_TAGS
    names = (tag for tag in sorted(tags) if _SPLIT_NAME.fullmatch(tag) and portable(tag) == tag)
    others = (tag for tag in names if tag == "dev" or not tagged_splits([tag]))
    return [*main, *others]


def annotation(schema: Schema, document: Document, truth: Truth) -> dict[str, Any]:
    """Returns a document's annotation file, with its whole labels riding along in the metadata."""
    fields: list[Extraction] = []
    for name, label in truth.fields.items():
        fields += field_extractions(schema, name, label)
    return {
        "field_extractions": _listed(fields),
        "line_item_extractions": _listed(line_items(schema, truth.tables)),
        "line_item_headers": [],
        "metadata": {
            "page_count": len(document.pages),
            "page_sizes_at_200dpi": _sizes(document),
            "cluster_id": document.id,
            "document_type": "other",
            "currency": "other",
            "language": "other",
            "source": "truthdesk",
            "original_filename": document.name,
            "page_to_table_grid": {},
            "truthdesk": truth.model_dump(mode="json", exclude_defaults=True),
        },
    }


def _listed(boxes: Iterable[Extraction]) -> list[dict[str, Any]]:
    return [each.model_dump(mode="json", exclude_defaults=True) for each in boxes]


def _sizes(document: Document) -> list[tuple[int, int]]:
    """Returns the pages' sizes in pixels, rounded up as Poppler does. An image keeps its own."""
    dpi = DPI if document.suffix == ".pdf" else POINTS_PER_INCH
    return [
        (math.ceil(page.width * dpi / POINTS_PER_INCH), math.ceil(page.height * dpi / POINTS_PER_INCH))
        for page in document.pages
    ]


def _ocr(document: Document, pages: dict[int, PageWords]) -> dict[str, Any]:
    return {"pages": [_ocr_page(at, size, pages[at + 1].words) for at, size in enumerate(_sizes(document))]}


def _ocr_page(index: int, size: tuple[int, int], words: Iterable[Word]) -> dict[str, Any]:
    blocks = []
    for _, run in groupby(words, lambda word: word.line):
        line = list(run)
        around = _corners(Box.union(word.box for word in line))
        listed = [
            {"value": word.text, "confidence": word.confidence}
            | dict.fromkeys(("geometry", "snapped_geometry"), _corners(word.box))
            for word in line
        ]
        blocks.append({"geometry": around, "artefacts": [], "lines": [{"geometry": around, "words": listed}]})
    unknown = dict.fromkeys(("orientation", "language"), dict.fromkeys(("value", "confidence")))
    return {"page_idx": index, "dimensions": size[::-1], **unknown, "blocks": blocks}


def _corners(box: Box) -> Any:
    return [box[:2], box[2:]]


def _write_pdf(source: Source, target: Path) -> None:
    """Writes the document as a PDF. It runs in a worker."""
    if source.is_pdf:
        write_clean_copy(source, target)
        return
    import pymupdf

    source.require_file()
    with pymupdf.open() as pdf:
        for number, shape in enumerate(source.pages, 1):
            # A hair under its size, so that rounding up at 200 dpi gives the image's own pixels.
            width, height = ((side - 0.01) * POINTS_PER_INCH / DPI for side in shape[:2])
            page = pdf.new_page(width=width, height=height)
            page.insert_image(page.rect, stream=_picture(source, number), keep_proportion=False)
        pdf.save(target, deflate=True, no_new_id=True)


def _picture(source: Source, number: int) -> bytes:
    if source.path.suffix == ".jpg" and writing.is_plain_picture(source):
        return clean_copy(source)
    image = page_image(source, number, upright=False)
    encoded = io.BytesIO()
    is_photo = source.path.suffix in (".jpg", ".heic")
    image.save(encoded, "JPEG" if is_photo else "PNG", quality=writing.JPEG_QUALITY, compress_level=1)
    return encoded.getvalue()
