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


class OcrWord(BaseModel):
    value: str
    confidence: FiniteFloat | None = None
    geometry: _Corners
    snapped_geometry: _Corners | None = None


class _Line(BaseModel):
    words: list[OcrWord]


class _Block(BaseModel):
    lines: list[_Line]


class _Page(BaseModel):
    blocks: list[_Block]


class Ocr(BaseModel):
    pages: list[_Page]


def parsed(shape: TypeAdapter[T], text: str, title: str, what: str) -> T:
    try:
        return shape.validate_json(text)
    except ValidationError as error:
        raise Refusal(f"{title} is not {what}. {first_problem(error)}.") from None


class SetFiles:
    """Only files that were listed can be opened, so no name in the set reaches outside it."""

    def __init__(self, path: Path, held: ExitStack) -> None:
        self.path, self._held = path, held
        self._zip: ZipFile | None = None
        self._unpacked: Path | None = None
        self._taken: set[str] = set()
        if path.is_dir():
            self._folder = path.resolve()
            found = (file for pattern in ("*", "*/*", "*/*/*") for file in self._folder.glob(pattern))
            names = [file.relative_to(self._folder).as_posix() for file in found if file.is_file()]
        elif is_zipfile(path):
            with self._reading(path.name):
                self._zip = held.enter_context(open_zip(held.enter_context(path.open("rb")), path.name, _UNPACK))
            names = self._zip.namelist()
        else:
            raise Refusal(f"{path.name} is not a DocILE set. Choose its folder, its zip, or a split such as val.json.")
        members = [PurePosixPath(name) for name in names if not name.endswith("/")]
        members = [each for each in members if not any(part.startswith((".", "__MACOSX")) for part in each.parts)]
        roots = {each.parent.parent for each in members if each.parent.name in _PARTS}
        roots = roots & {PurePosixPath()} or roots
        if len(roots) != 1:
            raise Refusal(f"{path} is not one DocILE set. Choose the folder or zip that holds pdfs and annotations.")
        root = roots.pop()
        self.names = {str(each.relative_to(root)): str(each) for each in members if each.is_relative_to(root)}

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
