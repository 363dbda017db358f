"""The files of a DocILE set, in a folder or a zip, and the shapes of its JSON."""

import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Annotated, TypeVar
from zipfile import BadZipFile, ZipFile, is_zipfile

from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError, field_validator

from projects import limits
from projects.formats.set_files import open_zip
from projects.system.paths import free_stem, inside
from schema.errors import Refusal, first_problem
from schema.fields import Name
from schema.geometry import Box
from schema.labels import Place, Truth

T = TypeVar("T")

TABLE = "line_items"
SCHEMA = "truthdesk-schema.toml"
ROW_PREFIX = "item-"
"""A row's id keeps the set's number for it, on which the official scorer's ties depend."""
_UNPACK = "If you trust it, unpack it and choose the folder."
_PARTS = ("annotations", "pdfs")
_Corners = tuple[tuple[FiniteFloat, FiniteFloat], tuple[FiniteFloat, FiniteFloat]]


class Extraction(BaseModel):
    """A label or a prediction."""

    fieldtype: Name
    page: int = Field(ge=0)
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    text: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    line_item_id: int | None = None
    score: FiniteFloat | None = None
    use_only_for_ap: bool = False

    @field_validator("bbox")
    @classmethod
    def _is_a_box(cls, box: tuple[float, ...]) -> tuple[float, ...]:
        if box[0] > box[2] or box[1] > box[3]:
            raise ValueError("a box is [left, top, right, bottom]")
        return box

    @property
    def place(self) -> Place:
        return Place(page=self.page + 1, box=Box(*self.bbox), exact=True)


class _Metadata(BaseModel):
    truthdesk: Truth | None = None
    """The labels that Truthdesk exported, with all that boxes can't say."""


class DocileAnnotation(BaseModel):
    metadata: _Metadata | None = None
    field_extractions: list[Extraction] | None = None
    line_item_extractions: list[Extraction] | None = None

    @property
    def fields(self) -> list[Extraction]:
        return self.field_extractions or []

    @property
    def cells(self) -> list[Extraction]:
        return self.line_item_extractions or []


class DocileWord(BaseModel):
    value: str
    confidence: FiniteFloat | None = None
    geometry: _Corners
    snapped_geometry: _Corners | None = None


class _Line(BaseModel):
    words: list[DocileWord]


class _Block(BaseModel):
    lines: list[_Line]


class _Page(BaseModel):
    blocks: list[_Block]

    def numbered_words(self) -> list[tuple[int, DocileWord]]:
        """Returns each word after the number of its line."""
        lines = [line for block in self.blocks for line in block.lines]
        return [(number, word) for number, line in enumerate(lines) for word in line.words]


class DocileOcr(BaseModel):
    pages: list[_Page]


def parsed(shape: TypeAdapter[T], text: str, title: str, what: str) -> T:
    """Returns the JSON in this shape, or refuses: the file `title` is not `what`."""
    try:
        return shape.validate_json(text)
    except ValidationError as error:
        raise Refusal(f"{title} is not {what}. {first_problem(error)}.") from None


class DocileFiles:
    """A set's files by name. Only listed ones can be opened, so no name in the set reaches outside it."""

    def __init__(self, path: Path, held: ExitStack) -> None:
        self.path = path
        self._held = held
        self._folder = path.resolve()
        self._zip: ZipFile | None = None
        self._unpacked: Path | None = None
        self._taken: set[str] = set()
        members = [PurePosixPath(name) for name in self._list() if _is_content(name)]
        root = _root(members, path)
        self.names = {str(each.relative_to(root)): str(each) for each in members if each.is_relative_to(root)}

    def _list(self) -> list[str]:
        """Returns the names in the folder, or opens the zip and returns those in it."""
        title = self.path.name
        if self.path.is_dir():
            found = (file for pattern in ("*", "*/*", "*/*/*") for file in self._folder.glob(pattern))
            return [file.relative_to(self._folder).as_posix() for file in found if file.is_file()]
        if not is_zipfile(self.path):
            raise Refusal(f"{title} is not a DocILE set. Choose its folder, its zip, or a split such as val.json.")
        with self._reading(title):
            file = self._held.enter_context(self.path.open("rb"))
            self._zip = self._held.enter_context(open_zip(file, title, _UNPACK))
        return self._zip.namelist()

    def text(self, name: str) -> str:
        with self._reading(name), self._open(name) as file:
            size = self._zip.getinfo(self._member(name)).file_size if self._zip else self._inside(name).stat().st_size
            limits.check_text_size(size, name, limits.MAX_ANNOTATION_BYTES)
            return file.read(size).decode("utf-8-sig")

    def on_disk(self, name: str) -> Path:
        if self._zip is None:
            return self._inside(name)
        if self._unpacked is None:
            self._unpacked = Path(self._held.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        limits.check_file_size(self._zip.getinfo(self._member(name)).file_size)
        target = self._unpacked / f"{free_stem(PurePosixPath(name).stem, self._taken, str(len(self._taken)))}.pdf"
        with self._reading(name), self._open(name) as packed, target.open("wb") as file:
            shutil.copyfileobj(packed, file)
        return target

    def _member(self, name: str) -> str:
        if name not in self.names:
            raise Refusal(f"The set has no {name}.")
        return self.names[name]

    def _inside(self, name: str) -> Path:
        return inside(self._folder, self._member(name))

    def _open(self, name: str) -> IO[bytes]:
        return self._zip.open(self._member(name)) if self._zip else self._inside(name).open("rb")

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except UnicodeDecodeError:
            raise Refusal(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
        except (OSError, BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError, LZMAError) as error:
            raise Refusal(f"{name} can't be read: {error}.") from None


def _is_content(name: str) -> bool:
    """Whether it names a file, and none that an operating system left there."""
    return not name.endswith("/") and not any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)


def _root(members: list[PurePosixPath], path: Path) -> PurePosixPath:
    """Returns the folder that holds pdfs and annotations: the top one, or else the only one."""
    roots = {member.parent.parent for member in members if member.parent.name in _PARTS}
    if PurePosixPath() in roots:
        return PurePosixPath()
    if len(roots) != 1:
        raise Refusal(f"{path} is not one DocILE set. Choose the folder or zip that holds pdfs and annotations.")
    return roots.pop()
