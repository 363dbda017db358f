"""labelme: a JSON file an image, with named shapes."""

import base64
import binascii
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Literal

from pydantic import BaseModel, Field, FiniteFloat, PositiveInt, ValidationError

from projects.adding import NewFile
from projects.formats.files import read_annotation
from projects.formats.set_files import link_left_out, set_files
from projects.formats.sets import LabelledSet
from projects.formats.tools.assembling import Assembly
from projects.formats.tools.finding import IMAGES_HELP, FileFinder, Picture
from projects.formats.tools.marks import Omissions, ToolDocument, ToolShape
from projects.limits import MAX_PAGE_PIXELS
from projects.names.spelling import parts_of
from projects.project import Project
from projects.system.progress import Monitor
from schema.errors import Refusal, explain
from schema.labels import Place
from schema.model import Model
from schema.text import clean


class Options(Model):
    text: Literal["description", "label", "both", "page"] = Field(
        default="description",
        title="The text is in",
        description="description: the label names the field. label: the description does. "
        "both: the label is name:text or name=text. page: every box is read from the page.",
    )
    images: Path | None = Field(default=None, title="Documents' folder", description=IMAGES_HELP)


class _Shape(BaseModel):
    label: str = Field(coerce_numbers_to_str=True)
    points: list[tuple[FiniteFloat, FiniteFloat]]
    shape_type: str | None = None
    group_id: int | None = None
    description: str | None = Field(default=None, coerce_numbers_to_str=True)

    def outline(self) -> list[tuple[float, float]]:
        if self.shape_type != "circle" or len(self.points) != 2:
            return self.points
        (x, y), radius = self.points[0], math.dist(*self.points)
        return [(x - radius, y - radius), (x + radius, y + radius)]

    def title_and_text(self, where: str) -> tuple[str, str]:
        label, description = clean(self.label), clean(self.description or "")
        if where == "both":
            title, *text = re.split("[:=：]", label, maxsplit=1)
            return title.strip(), "".join(text).strip()
        return (description, label) if where == "label" else (label, description if where == "description" else "")


class _File(BaseModel):
    shapes: list[_Shape]
    path: str = Field(default="", alias="imagePath")
    data: str | None = Field(default=None, alias="imageData")
    width: PositiveInt | None = Field(default=None, le=MAX_PAGE_PIXELS, alias="imageWidth")
    height: PositiveInt | None = Field(default=None, le=MAX_PAGE_PIXELS, alias="imageHeight")
    flags: dict[str, object] | None = None


def read_set(path: Path, monitor: Monitor, options: Options, *, project: Project | None = None) -> LabelledSet:
    assembly, path = Assembly("labelme", project, monitor), path.resolve()
    labelled = assembly.labelled
    files = [file for file in set_files(path, labelled.failed) if file.suffix.lower() == ".json"]
    if not files:
        raise Refusal(
            f"{path} holds no JSON files. Choose the folder that labelme saved into." + link_left_out(labelled.failed)
        )
    finder = FileFinder(path if path.is_dir() else path.parent, options.images, project, monitor)
    scratch = Path(labelled.scratch.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
    read: list[tuple[Path, _File, str, NewFile | None]] = []
    for done, file in enumerate(files):
        monitor.report(done, len(files), "Reading the set")
        try:
            content = _File.model_validate_json(read_annotation(file))
            embedded = _embedded(content, file, scratch / str(done))
            read.append((file, content.model_copy(update={"data": None}), _reference(file, content, finder), embedded))
        except ValidationError as error:
            labelled.failed.append((file, f"It is no labelme file: {explain(error)}."))
        except Refusal as refusal:
            labelled.failed.append((file, str(refusal)))
    # A copy of the picture is surer than a document of the project that merely has its name.
    with_copies = {reference for _, _, reference, embedded in read if embedded}
    found = finder.find((reference for _, _, reference, _ in read), with_copies)
    for file, content, reference, embedded in read:
        monitor.stop_if_cancelled()
        try:
            image, picture = _image(content, found[reference], embedded)
        except Refusal as refusal:
            labelled.failed.append((file, str(refusal)))
            continue
        sheet = ToolDocument(file, image)
        sheet.marks = list(_marks(content, picture, options, sheet.name, assembly.tally))
        assembly.sheets.append(sheet)
    return assembly.finish(finder)


def _reference(file: Path, content: _File, finder: FileFinder) -> str:
    parts = parts_of(content.path) or [f"{file.stem}.jpg"]
    stated = Path(os.path.normpath(file.parent.joinpath(*parts)))
    return str(stated if finder.holds(stated) or not finder.holds(file.parent / parts[-1]) else file.parent / parts[-1])


def _embedded(content: _File, file: Path, target: Path) -> NewFile | None:
    if not content.data:
        return None
    try:
        target.write_bytes(base64.b64decode(content.data))
    except (binascii.Error, ValueError):
        raise Refusal("Its imageData is damaged. Save it again in labelme.") from None
    return NewFile(target, clean(PurePosixPath(content.path.replace("\\", "/")).stem) or file.stem)


def _image(content: _File, found: NewFile | str, embedded: NewFile | None) -> tuple[NewFile, Picture]:
    """The file is preferred, since labelme encodes its copy anew, and the project knows documents by hash."""
    size = (content.width, content.height) if content.width and content.height else None
    try:
        if isinstance(found, str):
            raise Refusal(found)
        return found, Picture.of(found.path, size)
    except Refusal:
        if embedded is None:
            raise
        return embedded, Picture.of(embedded.path, size)


def _marks(content: _File, picture: Picture, options: Options, document: str, tally: Omissions) -> Iterator[ToolShape]:
    if any((content.flags or {}).values()):
        tally.add("image", "with flags, which were left out", document)
    for shape in content.shapes:
        title, text = shape.title_and_text(options.text)
        if not title:
            tally.add("shape", "with no field's name, left out (see --set text=)", document)
        elif len(shape.points) < 2 or not (box := picture.box(shape.outline()).clamped()).area:
            tally.add("shape", "with no area on the page, left out", f"{document} {title}")
        else:
            yield ToolShape(title, text or None, (Place(page=1, box=box),), shape.group_id)
