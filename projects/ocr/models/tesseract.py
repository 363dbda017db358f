"""The Tesseract program, where it is installed."""

import io
import os
import re
import shutil
import subprocess
import time
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from projects.system.worker_loan import clear_after_loan
from projects.system.writing import temporary_folder
from schema.errors import Refusal
from schema.geometry import Box
from schema.words import Word

if TYPE_CHECKING:
    from PIL import Image

HOW_TO_GET = (
    "The program tesseract isn't installed. Install it (Debian and Ubuntu: apt install tesseract-ocr; "
    "macOS: brew install tesseract; Windows: winget install UB-Mannheim.TesseractOCR) and put it on the PATH."
)
_WORD_LEVEL = "5"
_ONE_LINE = "7"
_AS_TYPED = {"\u200e": "", "\u200f": "", "\u0e4d\u0e32": "\u0e33", "\u0ecd\u0eb2": "\u0eb3", "\u00b5": "\u03bc"}
"""It adds marks of direction, gives a Thai and a Lao vowel in two pieces, and the micro sign for a Greek mu."""
_ASKING_SECONDS = 20
_READING_SECONDS = 120
_LISTING_LASTS_SECONDS = 10


class TesseractTimeout(Refusal):
    """The program ran past its time limit."""


def program() -> str | None:
    return shutil.which("tesseract")


@cache
def version() -> str:
    return _run(["--version"]).split()[1]


clear_after_loan(version.cache_clear)  # the next borrower may have another PATH


def languages() -> list[str]:
    return _run(["--list-langs"]).splitlines()[1:]


def packs() -> dict[str, int]:
    """Returns the installed languages, with their files' sizes. The program is asked only once, for their folder."""
    folder = packs_folder()
    if folder is None:  # before version 5 it doesn't say, and is asked again now and then
        _, listed = _listing(program(), os.environ.get("TESSDATA_PREFIX"), time.monotonic() // _LISTING_LASTS_SECONDS)
        return dict.fromkeys(listed, 0)
    found = {}
    for file in folder.glob("*.traineddata"):
        with suppress(OSError):
            found[file.stem] = file.stat().st_size
    return found


def packs_folder() -> Path | None:
    return _listing(program(), os.environ.get("TESSDATA_PREFIX"))[0]


@lru_cache(maxsize=8)
def _listing(*surroundings: object) -> tuple[Path | None, list[str]]:
    """Asks the program for its languages' folder and names. The arguments only say when to ask again."""
    try:
        heading, _, names = _run(["--list-langs"]).partition("\n")
    except (Refusal, OSError):  # a broken program has no languages, and the rest of OCR goes on
        return None, []
    folder = re.search('"(.+)"', heading)
    return Path(folder[1]) if folder else None, names.split()


def debian_package(pack: str) -> str:
    return f"tesseract-ocr-{pack.replace('_', '-').lower()}"


def recognise(image: "Image.Image", language: str, psm: int, dpi: int | None, timeout: float) -> list[Word]:
    """Returns the words of an upright picture, with boxes in 0..1 of it. With no `dpi`, the program estimates one."""
    picture = io.BytesIO()
    image.save(picture, "PPM")
    resolution = ["--dpi", str(dpi)] if dpi else []
    settings = ["-l", language, "--psm", str(psm), *resolution, "-c", "tessedit_create_tsv=1"]
    return words_of(_run(["stdin", "stdout", *settings], picture.getvalue(), timeout), image.size)


def recognise_lines(lines: list["Image.Image"], language: str, *, right_to_left: bool) -> list[list[Word]]:
    """Returns the words of each picture of one line, with boxes in 0..1 of it.

    All are read in one go, since starting the program takes longest.
    """
    pictures = io.BytesIO()
    lines[0].save(pictures, "TIFF", save_all=True, append_images=lines[1:])
    switches = ("preserve_interword_spaces=1", "tessedit_create_tsv=1", "tessedit_create_txt=1", "tessedit_do_invert=0")
    settings = ["-l", language, "--psm", _ONE_LINE, *(part for switch in switches for part in ("-c", switch))]
    with temporary_folder() as folder:
        _run(["stdin", str(folder / "read"), *settings], pictures.getvalue(), _READING_SECONDS + len(lines))
        table, text = ((folder / name).read_text("utf-8", "replace") for name in ("read.tsv", "read.txt"))
    rows: list[list[str]] = [[] for _ in lines]
    for row in table.split("\n"):
        if row.startswith(_WORD_LEVEL):
            rows[int(row.split("\t")[1]) - 1].append(row)
    spelt = iter([] if right_to_left else text.split())  # from right to left, it is the plain text that loses spaces
    return [_as_spelt(words_of("\n".join(own), line.size), spelt) for own, line in zip(rows, lines, strict=True)]


def _as_spelt(pieces: list[Word], spelt: Iterator[str]) -> list[Word]:
    """Joins the letters into which the program's table cuts Thai and Korean. Only its plain text has the spaces."""
    words: list[Word] = []
    wanted = 0
    for piece in pieces:
        if words and len(words[-1].text) < wanted:
            last = words[-1]
            text = last.text + piece.text
            confidence = (last.confidence * len(last.text) + piece.confidence * len(piece.text)) / len(text)
            words[-1] = Word(text, Box.union([last.box, piece.box]), last.line, confidence)
        else:
            words.append(piece)
            wanted = len(next(spelt, ""))
    typed = [word._replace(text=_as_typed(word.text)) for word in words]
    return [word for word in typed if word.text]


def _as_typed(text: str) -> str:
    for given, typed in _AS_TYPED.items():
        text = text.replace(given, typed)
    return unicodedata.normalize("NFC", text).strip("|")  # a table's rule


def words_of(tsv: str, size: tuple[int, int]) -> list[Word]:
    """Returns the words in the program's table, with boxes in 0..1 of a picture of that size."""
    words = []
    lines: dict[tuple[str, ...], int] = {}
    for cells in (row.split("\t", 11) for row in tsv.split("\n")):  # quotes in the text are not escaped
        if cells[0] == _WORD_LEVEL and cells[11].strip():
            left, top, width, height = map(int, cells[6:10])
            box = Box(left / size[0], top / size[1], (left + width) / size[0], (top + height) / size[1])
            line = lines.setdefault(tuple(cells[1:5]), len(lines))
            words.append(Word(cells[11].strip(), box.clamped(), line, round(max(0.0, float(cells[10])) / 100, 4)))
    return words


def _run(arguments: list[str], given: bytes = b"", timeout: float = _ASKING_SECONDS) -> str:
    path = program()
    if path is None:
        raise Refusal(HOW_TO_GET)
    one_thread = {**os.environ, "OMP_THREAD_LIMIT": "1"}  # there is a worker for each core
    try:
        done = subprocess.run([path, *arguments], input=given, capture_output=True, timeout=timeout, env=one_thread)
    except subprocess.TimeoutExpired:
        raise TesseractTimeout("timeout") from None
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())
        raise Refusal(f"Tesseract failed: {said or f'exit status {done.returncode}'}")
    return done.stdout.decode(errors="replace")
