"""PPOCRLabel's Label.txt: a line an image, with its boxes, their texts and, in KIE mode, their classes."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from projects.formats.files import read_text
from projects.formats.set_files import link_left_out, set_files
from projects.formats.sets import LabelledSet
from projects.formats.tools.assembling import Assembly
from projects.formats.tools.finding import IMAGES_HELP, FileFinder, Picture
from projects.formats.tools.marks import Omissions, ToolDocument, ToolShape
from projects.names.spelling import parts_of
from projects.project import Project
from projects.system.paths import inside
from projects.system.progress import Monitor
from schema.errors import Refusal, explain
from schema.labels import Place
from schema.model import Model
from schema.text import clean

LABELS, CACHE, STATES = "label.txt", "cache.cach", "filestate.txt"
NO_TEXT = ("", "TEMPORARY", "待识别", "###")
"""What the tool writes into a box that nobody has read, and PaddleOCR's sign for one that can't be."""


class Options(Model):
    images: Path | None = Field(default=None, title="Documents' folder", description=IMAGES_HELP)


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
        return "" if title.casefold() in (("none",) if self.key_cls else ("none", "other", "ignore")) else title


class _Line(NamedTuple):
    origin: Path
    reference: str
    boxes: list[_Box]
    confirmed: bool


_BOXES = TypeAdapter(list[_Box])


def read_set(path: Path, monitor: Monitor, options: Options, *, project: Project | None = None) -> LabelledSet:
    assembly, path = Assembly("ppocrlabel", project, monitor), path.resolve()
    failed = assembly.labelled.failed
    files = [file for file in set_files(path, failed) if file == path or file.name.lower() in (LABELS, CACHE)]
    if not files:
        raise Refusal(
            f"{path} holds no Label.txt. In PPOCRLabel choose File > Export Label, then choose that folder."
            + link_left_out(failed)
        )
    finder = FileFinder(path if path.is_dir() else path.parent, options.images, project, monitor)
    lines: dict[str, _Line] = {}
    disputed: set[str] = set()
    for file in sorted(files, key=lambda file: file.name.lower() == CACHE):
        for line in _lines(file, finder, failed):
            if lines.setdefault(line.reference, line) is not line and lines[line.reference].origin == file:
                assembly.tally.add("line", "for an image that an earlier line has, left out", line.reference)
                if line.boxes != lines[line.reference].boxes:
                    disputed.add(line.reference)
    found = finder.find(lines)
    for done, line in enumerate(lines.values()):
        monitor.report(done, len(lines), "Reading the set")
        try:
            if isinstance(image := found[line.reference], str):
                raise Refusal(image)
            sheet = ToolDocument(line.origin, image, guess=not line.confirmed)
            sheet.lines = [box.transcription or "" for box in line.boxes]
            sheet.marks = list(_marks(line.boxes, Picture.of(image.path), sheet.name, assembly.tally))
        except Refusal as refusal:
            failed.append((line.origin, f"{parts_of(line.reference)[-1]}: {refusal}"))
            continue
        if sheet.guess and sheet.marks:
            assembly.tally.add("image", "that nobody confirmed in PPOCRLabel, left unchecked", sheet.name)
        elif line.reference in disputed:
            sheet.guess = True
            assembly.tally.add("image", "with several lines that differ, left unchecked", sheet.name)
        assembly.sheets.append(sheet)
    return assembly.finish(finder)


def _lines(file: Path, finder: FileFinder, failed: list[tuple[Path, str]]) -> Iterator[_Line]:
    confirmed = _confirmed(file)
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if not line.strip():
            continue
        key, tab, body = line.partition("\t")
        try:
            if not (tab and (parts := parts_of(key.strip()))):
                raise Refusal("a line is an image's name, a tab, and a JSON list of boxes")
            boxes = _BOXES.validate_json(body)
        except (ValidationError, Refusal) as error:
            failed.append((file, f"Line {number}: {explain(error) if isinstance(error, ValidationError) else error}."))
            continue
        # The key begins with the name that the folder had then.
        tries = (file.parent.joinpath(*parts[skip:]) for skip in range(len(parts)))
        reference = next(filter(finder.holds, tries), file.parent.joinpath(*parts))
        yield _Line(file, str(reference), boxes, confirmed is None or parts[-1].casefold() in confirmed)


def _confirmed(file: Path) -> set[str] | None:
    """None stands for all: the tool saves only confirmed images to Label.txt."""
    if file.name.lower() == CACHE:
        return set()
    states = next((each for each in file.parent.iterdir() if each.name.lower() == STATES), None)
    if states is None:
        return None
    pairs = (line.rpartition("\t") for line in read_text(inside(file.parent.resolve(), states.name)).split("\n"))
    return {name.casefold() for key, _, state in pairs if state.strip() == "1" for name in parts_of(key)[-1:]}


def _marks(boxes: list[_Box], picture: Picture, document: str, tally: Omissions) -> Iterator[ToolShape]:
    for box in boxes:
        if not box.title:
            tally.add("text", "with no class (given in KIE mode, --kie), left out", document)
            continue
        text, place = clean(box.transcription or ""), Place(page=1, box=picture.box(box.points))
        if box.difficult:
            tally.add("value", "marked as difficult, left unchecked", f"{document} {box.title}")
        yield ToolShape(box.title, None if text in NO_TEXT else text, (place,), guess=box.difficult)
