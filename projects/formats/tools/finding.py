"""Finding the files that another tool's labels refer to. Nothing is fetched, and only the folders given are read."""

import filecmp
import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from PIL import ExifTags

from projects.adding import NewFile
from projects.formats.set_files import link_left_out, set_files
from projects.limits import MAX_FOLDER_DEPTH, check_pixels
from projects.pages import images
from projects.paths import holds
from projects.progress import Monitor
from projects.project import Project
from schema.documents import Document
from schema.errors import Refusal
from schema.geometry import Box
from schema.text import clean, storable

UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}(?:(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})?-(?=.)")
IMAGES_HELP = "Where else to look for the documents, if they don't lie beside the labels."


def parts_of(reference: str) -> list[str]:
    """No file that can be found lies deeper than the limit, so more parts than that say nothing."""
    return [part for part in re.split(r"[/\\]", reference) if part][-2 * MAX_FOLDER_DEPTH :]


def _key(name: str) -> str:
    """As an upload spells it: a server makes underscores of spaces, and drops brackets and the like."""
    return re.sub(r"[^-\w.]", "", unicodedata.normalize("NFC", name).casefold().replace(" ", "_"))


def of_project(project: Project, document: Document) -> NewFile:
    return NewFile(project.source(document).path, document.name, (document.password,) if document.password else ())


class Finder:
    def __init__(self, beside: Path, folder: Path | None, project: Project | None, monitor: Monitor) -> None:
        if folder is not None and not (folder := folder.expanduser()).is_dir():
            raise Refusal(f"{folder} is not a folder. Give the folder that holds the documents.")
        self.roots = [root.resolve() for root in (folder, beside) if root]
        self.by_name: list[str] = []
        """The project's documents that were taken for their name alone."""
        self._project = project
        self._left_out: list[tuple[Path, str]] = []
        self._files: dict[str, dict[Path, None]] = defaultdict(dict)
        for root in self.roots:
            for file in set_files(root, self._left_out):
                monitor.stop_if_cancelled()
                self._files[_key(file.name)][file] = None

    def holds(self, path: Path) -> bool:
        """A link that leads out of the folders is not followed."""
        return any(holds(root, path) for root in self.roots)

    def find(self, references: Iterable[str], only_files: Container[str] = ()) -> dict[str, NewFile | str]:
        """Each reference's file, or the reason why it has none. A file goes to the reference that fits it best."""
        found: dict[str, NewFile | str] = {}
        claims: dict[NewFile, dict[str, tuple[int, ...]]] = defaultdict(dict)
        for reference in dict.fromkeys(references):
            try:
                file, fit = self._best(parts_of(reference) or [""], reference not in only_files)
                claims[file][reference] = fit
            except Refusal as refusal:
                found[reference] = str(refusal)
        for file, fits in claims.items():
            best = [reference for reference, fit in fits.items() if fit == max(fits.values())]
            taken = f"{file.name} fits another entry too, so it may be another document. Keep the files' own paths."
            found |= {reference: file if best == [reference] else taken for reference in fits}
        return found

    def _best(self, parts: list[str], in_project: bool) -> tuple[NewFile, tuple[int, ...]]:
        names = list(dict.fromkeys((parts[-1], UPLOAD_PREFIX.sub("", parts[-1]))))
        for rank, name in enumerate(names):
            files = list(self._files.get(_key(name), ()))
            fits = {file: (-rank, _shared_folders(file, parts), file.name == name) for file in files}
            if not fits:
                continue
            first, *others = (file for file in files if fits[file] == max(fits.values()))
            if any(not filecmp.cmp(first, other, shallow=False) for other in others):
                raise Refusal(f"Both {first} and {others[0]} have its name. Give the right folder (--set images=).")
            stem = first.stem if "upload" not in parts else UPLOAD_PREFIX.sub("", first.stem)
            return NewFile(first, clean(stem) or None), fits[first]
        for name in names if in_project else ():
            if self._project and (document := self._project.documents.named(storable(PurePosixPath(name).stem))):
                self.by_name.append(document.name)
                return of_project(self._project, document), (0,)
        raise Refusal(
            f"No document matches {parts[-1]}. Put it beside the labels, or give its folder (--set images=FOLDER)."
            + link_left_out(self._left_out)
        )


def _shared_folders(file: Path, parts: Sequence[str]) -> int:
    pairs = zip(reversed(file.parent.parts), reversed(parts[:-1]), strict=False)
    return [*(own.casefold() == other.casefold() for own, other in pairs), False].index(False)


class Picture(NamedTuple):
    """An image as a viewer shows it."""

    width: float
    height: float
    undo: int = 1
    """The EXIF orientation that a tool ignored, if it did."""

    @classmethod
    def of(cls, path: Path, stated: tuple[float, float] | None = None) -> "Picture":
        """With the size that the labels state, so that they also fit a scaled copy."""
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
