"""labelme: a JSON file an image, with named shapes."""

import base64
import binascii
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field, FiniteFloat, PositiveInt, ValidationError

from projects.adding import NewFile
from projects.formats.files import read_annotation
from projects.formats.set_files import is_json, link_left_out, set_files
from projects.formats.sets import LabelledSet
from projects.formats.tools.assembling import Assembly
from projects.formats.tools.drawn import Omissions, ToolDocument, ToolShape
from projects.formats.tools.finding import FileFinder, ImagesFolder, ShownImage, folder_of, found_file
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
    images: ImagesFolder = None


class _GivenShape(BaseModel):
    label: str = Field(coerce_numbers_to_str=True)
    points: list[tuple[FiniteFloat, FiniteFloat]]
    shape_type: str | None = None
    group_id: int | None = None
    description: str | None = Field(default=None, coerce_numbers_to_str=True)

    def outline(self) -> list[tuple[float, float]]:
        if self.shape_type != "circle" or len(self.points) != 2:
            return self.points
        x, y = self.points[0]
        radius = math.dist(*self.points)
        return [(x - radius, y - radius), (x + radius, y + radius)]

    def title_and_text(self, where: str) -> tuple[str, str]:
        label = clean(self.label)
        description = clean(self.description or "")
        match where:
            case "both":
                title, *text = re.split("[:=：]", label, maxsplit=1)
                return title.strip(), "".join(text).strip()
            case "label":
                return description, label
            case "description":
                return label, description
        return label, ""


class _File(BaseModel):
    shapes: list[_GivenShape]
    path: str = Field(default="", alias="imagePath")
    data: str | None = Field(default=None, alias="imageData")
    width: PositiveInt | None = Field(default=None, le=MAX_PAGE_PIXELS, alias="imageWidth")
    height: PositiveInt | None = Field(default=None, le=MAX_PAGE_PIXELS, alias="imageHeight")
    flags: dict[str, object] | None = None


class _Loaded(NamedTuple):
    file: Path
    content: _File
    reference: str
    """The path of its image."""
    embedded: NewFile | None
    """The copy of the image that it holds."""


def read_set(path: Path, monitor: Monitor, options: Options, *, project: Project | None = None) -> LabelledSet:
    assembly = Assembly("labelme", project, monitor)
    labelled = assembly.labelled
    path = path.resolve()
    files = list(filter(is_json, set_files(path, labelled.failed)))
    if not files:
        raise Refusal(
            f"{path} holds no JSON files. Choose the folder that labelme saved into." + link_left_out(labelled.failed)
        )
    finder = FileFinder(folder_of(path), options.images, project, monitor)
    loaded = list(_load(files, finder, labelled, monitor))
    # A copy of the picture is surer than a document of the project that merely has its name.
    with_copies = {each.reference for each in loaded if each.embedded}
    found = finder.find((each.reference for each in loaded), with_copies)
    for file, content, reference, embedded in loaded:
        monitor.stop_if_cancelled()
        try:
            image, picture = _image(content, found[reference], embedded)
        except Refusal as refusal:
            labelled.failed.append((file, str(refusal)))
            continue
        document = ToolDocument(file, image)
        document.shapes = list(_shapes(content, picture, options, document.name, assembly.omissions))
        assembly.documents.append(document)
    return assembly.finish(finder)


def _load(files: list[Path], finder: FileFinder, labelled: LabelledSet, monitor: Monitor) -> Iterator[_Loaded]:
    scratch = labelled.scratch_folder()
    for done, file in enumerate(files):
        monitor.report(done, len(files), "Reading the set")
        try:
            content = _File.model_validate_json(read_annotation(file))
            embedded = _embedded(content, file, scratch / str(done))
            yield _Loaded(file, content.model_copy(update={"data": None}), _reference(file, content, finder), embedded)
        except ValidationError as error:
            labelled.failed.append((file, f"It is no labelme file: {explain(error)}."))
        except Refusal as refusal:
            labelled.failed.append((file, str(refusal)))


def _reference(file: Path, content: _File, finder: FileFinder) -> str:
    parts = parts_of(content.path) or [f"{file.stem}.jpg"]
    stated = Path(os.path.normpath(file.parent.joinpath(*parts)))
    beside = file.parent / parts[-1]
    return str(beside if not finder.holds(stated) and finder.holds(beside) else stated)


def _embedded(content: _File, file: Path, target: Path) -> NewFile | None:
    if not content.data:
        return None
    try:
        target.write_bytes(base64.b64decode(content.data))
    except (binascii.Error, ValueError):
        raise Refusal("Its imageData is damaged. Save it again in labelme.") from None
    return NewFile(target, clean(PurePosixPath(content.path.replace("\\", "/")).stem) or file.stem)


def _image(content: _File, found: NewFile | str, embedded: NewFile | None) -> tuple[NewFile, ShownImage]:
    """Returns the file and its size, or else the embedded copy, which labelme encodes anew and so has another hash."""
    size = (content.width, content.height) if content.width and content.height else None
    try:
        file = found_file(found)
        return file, ShownImage.of(file.path, size)
    except Refusal:
        if embedded is None:
            raise
        return embedded, ShownImage.of(embedded.path, size)


def _shapes(
    content: _File, picture: ShownImage, options: Options, document_name: str, omissions: Omissions
) -> Iterator[ToolShape]:
    if any((content.flags or {}).values()):
        omissions.add("image", "with flags, which were left out", document_name)
    for given in content.shapes:
        title, text = given.title_and_text(options.text)
        box = picture.box(given.outline()).clamped() if title and len(given.points) > 1 else None
        if not title:
            omissions.add("shape", "with no field's name, left out (see --set text=)", document_name)
        elif not box or not box.area:
            omissions.add("shape", "with no area on the page, left out", f"{document_name} {title}")
        else:
            yield ToolShape(title, text or None, (Place(page=1, box=box),), given.group_id)
