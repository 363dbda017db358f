"""Finding the files that another tool's labels refer to. Nothing is fetched, and only the folders given are read."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Annotated, NamedTuple

from PIL import ExifTags
from pydantic import Field

from projects.adding import NewFile
from projects.formats.set_files import link_left_out, set_files
from projects.limits import check_pixels
from projects.names.answered import document_of
from projects.names.beside import Beside
from projects.names.known import Catalogue
from projects.names.matching import NameMatch, match_names
from projects.names.spelling import last_part, parts_of
from projects.pages import images
from projects.project import Project
from projects.system.progress import Monitor
from schema.documents import Document
from schema.errors import Refusal
from schema.geometry import Box
from schema.text import clean

UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}(?:(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})?-(?=.)")
ImagesFolder = Annotated[
    Path | None,
    Field(
        title="Documents' folder",
        description="Where else to look for the documents, if they don't lie beside the labels.",
        json_schema_extra={"folder": True},
    ),
]
"""The type of the option `images`."""


def _key(name: str) -> str:
    """Returns the name as an upload spells it, with underscores for spaces and without brackets and the like."""
    return re.sub(r"[^-\w.]", "", unicodedata.normalize("NFC", name).casefold().replace(" ", "_"))


def of_project(project: Project, document: Document) -> NewFile:
    """Returns the project's own copy of a document, as a file to import."""
    return NewFile(project.source(document).path, document.name, (document.password,) if document.password else ())


def folder_of(path: Path) -> Path:
    return path if path.is_dir() else path.parent


def found_file(found: NewFile | str) -> NewFile:
    """Returns a file that `FileFinder.find` gave, or refuses with the reason that it gave instead."""
    if isinstance(found, str):
        raise Refusal(found)
    return found


class FileFinder(Beside):
    """Finds documents at any depth in the labels' folder and the one that was given, and else in the project."""

    is_a_set = True

    def __init__(self, beside: Path, folder: Path | None, project: Project | None, monitor: Monitor) -> None:
        folder = folder and folder.expanduser()
        if folder and not folder.is_dir():
            raise Refusal(f"{folder} is not a folder. Give the folder that holds the documents.")
        super().__init__(*filter(None, (folder, beside)))
        self.by_name: list[str] = []
        """The project's documents that were taken for their name alone."""
        self._project = project
        left_out: list[tuple[Path, str]] = []
        self._files: dict[str, dict[Path, None]] = defaultdict(dict)
        for root in self.folders:
            for file in set_files(root, left_out):
                monitor.stop_if_cancelled()
                self._files[_key(file.name)][file] = None
        self.hindrance = link_left_out(left_out)

    def called(self, written: str) -> list[Path]:
        return list(self._files.get(_key(last_part(written)), ()))

    def find(self, references: Iterable[str], only_files: Container[str] = ()) -> dict[str, NewFile | str]:
        """Returns each reference's file, or the reason why it has none. A file goes to the one that fits it best."""
        catalogue = Catalogue.of(self._project)
        names = {reference: self._before_upload(reference, catalogue) for reference in references}
        matches = match_names(names.values(), catalogue, self)
        uses = Counter(names.values())
        found: dict[str, NewFile | str] = {}
        for reference, name in names.items():
            match = matches[name]
            if uses[name] > 1 and name != reference and (match.file or match.document):
                match = NameMatch(reason=f"{parts_of(name)[-1]} fits another entry too, so it may be another document")
            found[reference] = self._file(reference, match, in_project=reference not in only_files)
        return found

    def _before_upload(self, reference: str, catalogue: Catalogue) -> str:
        """Returns the reference without the prefix that a server gave it, unless something is called so."""
        last = last_part(reference)
        plain = reference.removesuffix(last) + UPLOAD_PREFIX.sub("", last)
        if self.called(reference) or (catalogue.has(reference) and not self.called(plain)):
            return reference
        return plain

    def _file(self, reference: str, match: NameMatch, *, in_project: bool) -> NewFile | str:
        parts = parts_of(reference) or [""]
        if file := match.file:
            stem = UPLOAD_PREFIX.sub("", file.stem) if "upload" in parts else file.stem
            return NewFile(file, clean(stem) or None)
        if self._project and match.document and in_project:
            self.by_name.append(match.document.name)
            return of_project(self._project, document_of(self._project, match.document))
        if match.reason:
            return f"{parts[-1]}: {match.reason}. Keep the files' own paths, or give their folder (--set images=)."
        return (
            f"No document matches {parts[-1]}. Put it beside the labels, or give its folder (--set images=FOLDER)."
            + self.hindrance
        )


class ShownImage(NamedTuple):
    """An image as a viewer shows it."""

    width: float
    height: float
    undo: int = 1
    """The EXIF orientation that a tool ignored, if it did."""

    @classmethod
    def of(cls, path: Path, stated: tuple[float, float] | None = None) -> "ShownImage":
        """Measures an image, in the size that the labels state if they do, so that they also fit a scaled copy."""
        with images.open_image(path) as image:
            check_pixels(*image.size)  # first, since a PNG is decoded to look for its EXIF
            orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
            width, height = images.decode(image, shrink=8)[1]
        if stated is None:
            return cls(width, height)
        if _alike(stated, (width, height)):
            return cls(*stated)
        if orientation in (5, 6, 7, 8) and _alike(stated, (height, width)):
            return cls(*stated, orientation)
        raise Refusal(
            f"It was labelled on {stated[0]:g} by {stated[1]:g} pixels, but {path.name} has {width} by {height}. "
            "Use the picture that was labelled."
        )

    def box(self, pixels: Iterable[tuple[float, float]]) -> Box:
        box = Box.around((x / self.width, y / self.height) for x, y in pixels)
        if self.undo in (5, 7):
            box = Box(1 - box.right, box.top, 1 - box.left, box.bottom)
        return box.turned({5: 270, 6: 90, 7: 90, 8: 270}.get(self.undo, 0))


def _alike(a: tuple[float, float], b: tuple[float, float]) -> bool:
    return abs(a[0] * b[1] - a[1] * b[0]) < 0.02 * a[1] * b[0]
