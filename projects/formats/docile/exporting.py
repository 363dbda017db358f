"""A project as a DocILE set: PDFs, annotations, OCR and splits."""

import io
import math
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from projects.formats.docile.boxes import as_exported, extractions, line_items
from projects.formats.docile.files import SCHEMA, Extraction
from projects.formats.printed import definition
from projects.formats.sets import Export
from projects.formats.splits import Checked, WithTables, file_stem, labels_in, split_notes, split_of, tagged_splits
from projects.formats.tools import writing
from projects.formats.words import words_of
from projects.pages.render import POINTS_PER_INCH, page_image
from projects.pages.source import Source
from projects.privacy.copies import clean_copy, write_clean_copy
from projects.system.document_tasks import in_workers
from projects.system.paths import portable
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema
from schema.geometry import Box
from schema.labels import Truth
from schema.model import Model
from schema.schema_file import schema_toml
from schema.wording import plural, some
from schema.words import Word

DPI = 200
PARTIAL, UNLABELLED = "partial", "unlabeled"
_NO_TAGS = {PARTIAL, UNLABELLED, "trainval", Path(writing.MANIFEST).stem}
_SPLIT_NAME = re.compile(r"\w[\w-]{0,49}")

is_export = writing.is_export


class Options(Model):
    tables: WithTables = True


class _Chosen(NamedTuple):
    id: str
    document: Document
    truth: Truth
    splits: list[str]


def write_set(export: Export) -> None:
    project, folder, report = export.project, export.path, export.report
    chosen, schema = _choose(export), project.schema
    for part in ("pdfs", "annotations", "ocr"):
        (folder / part).mkdir()
    calls = [(each.document.name, (project.source(each.document), folder / f"pdfs/{each.id}.pdf")) for each in chosen]
    in_workers(_write_pdf, calls, export.monitor)

    splits: dict[str, list[str]] = defaultdict(list)
    own_words, wordless = 0, []
    wanted = ((each.document, range(1, len(each.document.pages) + 1)) for each in chosen)
    for each, found in zip(chosen, words_of(project, wanted, export.monitor), strict=True):
        export.monitor.report(report.documents, len(chosen), "Exporting words")
        sizes = _sizes(each.document)
        pages = [_ocr_page(at, size, found.pages[at + 1].words) for at, size in enumerate(sizes)]
        writing.write_json(folder / f"ocr/{each.id}.json", {"pages": pages})
        writing.write_json(folder / f"annotations/{each.id}.json", annotation(schema, each.document, each.truth))
        for split in each.splits:
            splits[split].append(each.id)
        own_words += found.whose != "set"
        boxed = {
            place.page for entry in each.truth.entries.values() for cell in labels_in(entry) for place in cell.places
        }
        wordless += [f"{each.id} page {at}" for at, page in found.pages.items() if at in boxed and not page.words]
        report.documents += 1
        report.labels += len(each.truth.entries)

    for split, ids in splits.items():
        writing.write_json(folder / f"{split}.json", ids)
    (folder / SCHEMA).write_text(schema_toml(schema), encoding="utf-8", newline="\n")
    writing.write_manifest(folder)
    report.notes.append(f"Splits: {some([f'{split} ({len(ids):,})' for split, ids in splits.items()], 20)}.")
    report.notes += split_notes(each.document for each in chosen)
    if own_words:
        report.notes.append(f"The word boxes of {plural(own_words, 'document')} are not snapped to the ink.")
    if wordless:
        report.notes.append(f"Boxes but no words, which the official scorer can't take: {some(wordless, 10)}.")


def _choose(export: Export) -> list[_Chosen]:
    checked = Checked(export, export.options.tables)
    chosen: list[_Chosen] = []
    taken: set[str] = set()
    noted: dict[str, list[str]] = defaultdict(list)
    for document, truth in checked.documents:
        lacking = checked.lacking(document, truth)
        unplaced = [
            name
            for name, entry in truth.entries.items()
            if any(label.state == "found" and not label.place_checked for label in labels_in(entry))
        ]
        if not truth.entries and not export.everything:
            noted["Left out, with no checked label (--all puts them in the split unlabeled): {}."].append(document.name)
            continue
        if not truth.entries:
            splits = [UNLABELLED]
        elif lacking or unplaced:
            splits = [PARTIAL]
            note = "Only in the split partial, since a scorer would take what isn't checked for absent: {}."
            noted[note].append(f"{document.name} ({some(lacking + unplaced, 2)})")
            noted["Checked values without a checked place have no box: {}."] += (
                f"{document.name} {name}" for name in unplaced
            )
        else:
            splits = _splits(document)
        chosen.append(_Chosen(file_stem(document, taken), document, as_exported(truth), splits))
    if not chosen:
        raise Refusal("No document has a checked label. Check some, or export the PDFs and their words alone (--all).")
    export.report.notes += [note.format(some(names, 10)) for note, names in noted.items() if names]
    return chosen


def _splits(document: Document) -> list[str]:
    main = {"train": ["train", "trainval"], "validation": ["val", "trainval"], "test": ["test"]}[split_of(document)]
    tags = {tag.casefold() for tag in document.tags} - _NO_TAGS
    names = (tag for tag in sorted(tags) if _SPLIT_NAME.fullmatch(tag) and portable(tag) == tag)
    others = (tag for tag in names if tag == "dev" or not tagged_splits([tag]))
    return [*main, *others]


def annotation(schema: Schema, document: Document, truth: Truth) -> dict[str, Any]:
    fields = (
        each
        for name, label in truth.fields.items()
        for each in extractions(name, definition(schema, "", name, label), label)
    )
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
    """In pixels, rounded up as Poppler does. An image keeps its own."""
    dpi = DPI if document.suffix == ".pdf" else POINTS_PER_INCH
    return [
        (math.ceil(page.width * dpi / POINTS_PER_INCH), math.ceil(page.height * dpi / POINTS_PER_INCH))
        for page in document.pages
    ]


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
    """Runs in a worker."""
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
    image, encoded = page_image(source, number, upright=False), io.BytesIO()
    is_photo = source.path.suffix in (".jpg", ".heic")
    image.save(encoded, "JPEG" if is_photo else "PNG", quality=writing.JPEG_QUALITY, compress_level=1)
    return encoded.getvalue()
