"""PPOCRLabel's Label.txt: a line an image, with its boxes, their texts and, in KIE mode, their classes."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from projects.adding import NewFile
from projects.formats.files import read_text
from projects.formats.set_files import link_left_out, set_files
from projects.formats.sets import LabelledSet
from projects.formats.tools.assembling import Assembly
from projects.formats.tools.drawn import Omissions, ToolDocument, ToolShape
from projects.formats.tools.finding import FileFinder, ImagesFolder, ShownImage, folder_of, found_file
from projects.names.spelling import last_part, parts_of
from projects.project import Project
from projects.system.paths import inside
from projects.system.progress import Monitor
from schema.errors import Refusal, explain
from schema.labels import Place
from schema.model import Model
from schema.text import clean

LABELS = "label.txt"
CACHE = "cache.cach"
STATES = "filestate.txt"
NO_TEXT = ("", "TEMPORARY", "待识别", "###")
"""What the tool writes into a box that nobody has read, and PaddleOCR's sign for one that can't be."""


class Options(Model):
    images: ImagesFolder = None


class _Box(BaseModel):
    transcription: str | None = Field(default=None, coerce_numbers_to_str=True)
    points: list[tuple[FiniteFloat, FiniteFloat]] = Field(min_length=2)
    difficult: bool = False
    key_cls: str | None = None
    label: str | None = None
    """PaddleOCR's training files have this in place of `key_cls`."""

    @property
    def title(self) -> str:
        title = clean(self.key_cls or self.label or "")
        no_class = ("none",) if self.key_cls else ("none", "other", "ignore")
        return "" if title.casefold() in no_class else title


class _Line(NamedTuple):
    origin: Path
    reference: str
    boxes: list[_Box]
    confirmed: bool


_BOXES = TypeAdapter(list[_Box])


def read_set(path: Path, monitor: Monitor, options: Options, *, project: Project | None = None) -> LabelledSet:
    assembly = Assembly("ppocrlabel", project, monitor)
    failed = assembly.labelled.failed
    path = path.resolve()
    files = [file for file in set_files(path, failed) if file == path or file.name.lower() in (LABELS, CACHE)]
    if not files:
        raise Refusal(
            f"{path} holds no Label.txt. In PPOCRLabel choose File > Export Label, then choose that folder."
            + link_left_out(failed)
        )
    finder = FileFinder(folder_of(path), options.images, project, monitor)
    lines, disputed = _first_lines(files, finder, assembly)
    found = finder.find(lines)
    for done, line in enumerate(lines.values()):
        monitor.report(done, len(lines), "Reading the set")
        try:
            image = found_file(found[line.reference])
            assembly.documents.append(_document(line, image, line.reference in disputed, assembly.omissions))
        except Refusal as refusal:
            failed.append((line.origin, f"{last_part(line.reference)}: {refusal}"))
    return assembly.finish(finder)


def _first_lines(files: list[Path], finder: FileFinder, assembly: Assembly) -> tuple[dict[str, _Line], set[str]]:
    """Returns each image's first line, and the images for which the same file has a line that differs."""
    lines: dict[str, _Line] = {}
    disputed: set[str] = set()
    for file in sorted(files, key=lambda file: file.name.lower() == CACHE):
        for line in _lines(file, finder, assembly.labelled.failed):
            first = lines.setdefault(line.reference, line)
            if first is not line and first.origin == file:
                assembly.omissions.add("line", "for an image that an earlier line has, left out", line.reference)
                if line.boxes != first.boxes:
                    disputed.add(line.reference)
    return lines, disputed


def _document(line: _Line, image: NewFile, is_disputed: bool, omissions: Omissions) -> ToolDocument:
    document = ToolDocument(line.origin, image, guess=is_disputed or not line.confirmed)
    document.lines = [box.transcription or "" for box in line.boxes]
    document.shapes = list(_shapes(line.boxes, ShownImage.of(image.path), document.name, omissions))
    if not line.confirmed and document.shapes:
        omissions.add("image", "that nobody confirmed in PPOCRLabel, left unchecked", document.name)
    elif is_disputed:
        omissions.add("image", "with several lines that differ, left unchecked", document.name)
    return document


def _lines(file: Path, finder: FileFinder, failed: list[tuple[Path, str]]) -> Iterator[_Line]:
    confirmed = _confirmed(file)
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if not line.strip():
            continue
        key, tab, body = line.partition("\t")
        parts = parts_of(key.strip())
        if not (tab and parts):
            failed.append((file, f"Line {number}: a line is an image's name, a tab, and a JSON list of boxes."))
            continue
        try:
            boxes = _BOXES.validate_json(body)
        except ValidationError as error:
            failed.append((file, f"Line {number}: {explain(error)}."))
            continue
        # The key begins with the name that the folder had then.
        tries = (file.parent.joinpath(*parts[skip:]) for skip in range(len(parts)))
        reference = next(filter(finder.holds, tries), file.parent.joinpath(*parts))
        yield _Line(file, str(reference), boxes, confirmed is None or parts[-1].casefold() in confirmed)


def _confirmed(file: Path) -> set[str] | None:
    """Returns the names of the confirmed images, or None for all: the tool saves only those to Label.txt."""
    if file.name.lower() == CACHE:
        return set()
    states = next((each for each in file.parent.iterdir() if each.name.lower() == STATES), None)
    if states is None:
        return None
    pairs = (line.rpartition("\t") for line in read_text(inside(file.parent.resolve(), states.name)).split("\n"))
    return {last_part(key).casefold() for key, _, state in pairs if state.strip() == "1"}


def _shapes(boxes: list[_Box], picture: ShownImage, document_name: str, omissions: Omissions) -> Iterator[ToolShape]:
    for box in boxes:
        if not box.title:
            omissions.add("text", "with no class (given in KIE mode, --kie), left out", document_name)
            continue
        text = clean(box.transcription or "")
        place = Place(page=1, box=picture.box(box.points))
        if box.difficult:
            omissions.add("value", "marked as difficult, left unchecked", f"{document_name} {box.title}")
        yield ToolShape(box.title, None if text in NO_TEXT else text, (place,), guess=box.difficult)
