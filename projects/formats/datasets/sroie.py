"""The ICDAR 2019 SROIE receipts: an image, a key file with four values, and a box file of text lines."""

import filecmp
import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from projects.adding import NewFile, natural_order
from projects.formats.answers_json import DECODER
from projects.formats.datasets.pairing import nearest
from projects.formats.files import read_annotation
from projects.formats.printed import SetLocales, as_document_writes, page_of
from projects.formats.reports import listing
from projects.formats.set_files import is_image, link_left_out, set_files
from projects.formats.sets import Item, LabelledSet
from projects.formats.tools.finding import ShownImage
from projects.limits import check_field_count
from projects.names.fields import Names
from projects.pages.source import Source
from projects.project import Project
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Label, Truth
from schema.limits import MAX_NAME_CHARACTERS
from schema.normalise import normalise
from schema.schema_file import built_in_schema
from schema.text import clean
from schema.values.stored import label_of
from schema.wording import plural
from schema.words import PageWords, Word

TEXTS = (".txt", ".json", ".csv")

_COPY_MARK = re.compile(r"(\s*\(\d+\))+$")
_TEXT_LINE = re.compile(r"^[ \t]*((?:-?[0-9]+(?:\.[0-9]+)?[ \t]*,[ \t]*){8})(.*)$", re.MULTILINE)


@dataclass
class _Receipt:
    images: list[Path]
    """Identical copies: the official download has one for each task, and more that end in (1)."""
    keys: list[Path] = field(default_factory=list)
    boxes: list[Path] = field(default_factory=list)


def read_set(path: Path, monitor: Monitor, project: Project | None = None) -> LabelledSet:
    labelled = LabelledSet(built_in_schema("sroie"), has_places=False)
    receipts = _receipts(path, labelled, monitor)
    if not any(receipt.keys for receipt in receipts):
        raise Refusal(
            f"{path} is not a SROIE set: it has no image with a key file of the same name. "
            "Choose the folder that holds both, such as the one above img and key." + link_left_out(labelled.failed)
        )
    reader = _Reader(labelled, SetLocales(project))
    labelled.items += map(reader.item, receipts)
    labelled.notes += listing("Empty or missing in the set, so left unlabelled", reader.unlabelled)
    labelled.notes += listing("Not of their field's kind, so kept as text", reader.misfits)
    if copies := sum(len(receipt.images) - 1 for receipt in receipts):
        labelled.notes.append(f"Skipped {plural(copies, 'identical image')} of the same name.")
    return labelled


class _Reader:
    def __init__(self, labelled: LabelledSet, locales: SetLocales) -> None:
        self.unlabelled: list[str] = []
        self.misfits: list[str] = []
        self._labelled = labelled
        self._locales = locales

    def item(self, receipt: _Receipt) -> Item:
        image = receipt.images[0]
        file = NewFile(image, clean(_COPY_MARK.sub("", image.stem)) or image.stem)
        labels = self._labels(receipt, file)
        if labels:
            self.unlabelled += [f"{file.name} {name}" for name in self._labelled.schema.names if name not in labels]
        else:
            self.unlabelled.append(f"{file.name}")
        words = partial(_words, receipt.boxes[0]) if receipt.boxes else None
        return Item(file, Truth(fields=labels), words=words)

    def _labels(self, receipt: _Receipt, file: NewFile) -> dict[str, Label]:
        try:
            values = _values(receipt.keys)
        except Refusal as refusal:
            self._labelled.failed.append((receipt.keys[0], str(refusal)))
            return {}
        texts = [(_field(self._labelled, key), printed) for key, printed in values.items()]
        schema = as_document_writes(self._labelled.schema, texts, self._locales.of(file), _pages(receipt, texts))
        labels = {}
        for definition, printed in texts:
            value = normalise(schema, definition, printed)
            if not value.text:
                continue
            labels[definition.name] = label_of(value, printed=printed, origin="imported", source="sroie")
            if not value.fits:
                self.misfits.append(f"{file.name} {definition.name} ({value.text})")
        return labels


def _pages(receipt: _Receipt, texts: list[tuple[FieldDef, str]]) -> list[PageWords]:
    """Returns the box file's text to tell the locale from, if any value needs that."""
    if receipt.boxes and any(normalise(Schema(), definition, printed).ambiguous for definition, printed in texts):
        return [page_of(text for _, text in _text_lines(receipt.boxes[0]))]
    return []


def _field(labelled: LabelledSet, key: str) -> FieldDef:
    """Returns a key's field. One beyond the usual four is added as a text field."""
    schema = labelled.schema
    if known := schema.field(Names(schema.names).find(key) or key):
        return known
    check_field_count(len(schema.fields) + 1)
    labelled.schema = Schema.model_validate(dict(schema) | {"fields": (*schema.fields, FieldDef(name=key))})
    return labelled.schema.fields[-1]


def _receipts(folder: Path, labelled: LabelledSet, monitor: Monitor) -> list[_Receipt]:
    """Groups the files by receipt. They are told apart by content, since layouts differ in folders and suffixes."""
    by_stem: dict[str, list[Path]] = defaultdict(list)
    for path in set_files(folder, labelled.failed):
        if (is_image(path) or path.suffix.lower() in TEXTS) and path.is_file():
            by_stem[_COPY_MARK.sub("", path.stem).casefold()].append(path)
    receipts: list[_Receipt] = []
    for done, stem in enumerate(sorted(by_stem, key=natural_order)):
        monitor.report(done, len(by_stem), "Reading the set")
        namesakes: list[_Receipt] = []
        for path in sorted(by_stem[stem], key=lambda path: (path.suffix.lower() in TEXTS, len(path.stem))):
            take = _take_image if is_image(path) else _take_text
            try:
                take(path, namesakes)
            except OSError as error:
                labelled.failed.append((path, f"The file can't be read: {error.strerror}."))
            except Refusal as refusal:
                labelled.failed.append((path, str(refusal)))
        receipts += namesakes
    return receipts


def _take_image(path: Path, namesakes: list[_Receipt]) -> None:
    if same := next((each for each in namesakes if filecmp.cmp(each.images[0], path, shallow=False)), None):
        same.images.append(path)
    else:
        namesakes.append(_Receipt([path]))


def _take_text(path: Path, namesakes: list[_Receipt]) -> None:
    """Gives a key or box file to the nearest image of its name: train and test may number theirs alike."""
    text = read_annotation(path, "replace")
    is_key = text.lstrip().startswith("{")
    if not namesakes:
        if is_key and '"total"' in text.lower():
            raise Refusal("There is no image of the same name.")
        return
    owner = nearest(path, namesakes, lambda receipt: receipt.images)
    if is_key:
        owner.keys.append(path)
    elif _TEXT_LINE.search(text):
        owner.boxes.append(path)
    elif text.strip():
        raise Refusal("It is neither a key file (a JSON object in UTF-8) nor a box file (eight numbers and a text).")


def _values(paths: list[Path]) -> dict[str, str]:
    versions = []
    for path in paths:
        try:
            values = DECODER.decode(read_annotation(path))
        except json.JSONDecodeError as error:
            raise Refusal(f"It is not valid JSON: {error}.") from None
        check_field_count(len(values))
        for key, value in values.items():
            if not (0 < len(key.strip()) <= MAX_NAME_CHARACTERS and isinstance(value, str | None)):
                raise Refusal(f"{key[:40]!r} must be a field's name with a text as its value.")
        versions.append({key.strip(): str(value or "") for key, value in values.items()})
        if versions[-1] != versions[0]:
            raise Refusal(f"It differs from {path}. Remove the wrong one.")
    return versions[0] if versions else {}


def _text_lines(path: Path) -> list[tuple[str, str]]:
    """Returns a box file's corners and texts. No label takes its text from them, so a bad byte may pass."""
    return _TEXT_LINE.findall(read_annotation(path, "replace"))


def _words(path: Path, source: Source) -> list[PageWords]:
    """Returns a box file's words. A line's box is shared out among them by their length."""
    width, height, _ = ShownImage.of(source.path)
    words = []
    for number, (corners, text) in enumerate(_text_lines(path)):
        edges = [float(edge) for edge in corners.split(",")[:8]]
        text = text.strip()
        line = Box.around((x / width, y / height) for x, y in zip(edges[::2], edges[1::2], strict=True))
        for word in re.finditer(r"\S+", text):
            left, right = (line.left + line.width * at / len(text) for at in word.span())
            words.append(Word(word[0], Box(left, line.top, right, line.bottom).clamped(), number))
    return [PageWords(1, tuple(words), source.page(1).aspect)] if words else []
