"""Opening and drawing PDFs. PyMuPDF is not thread-safe, so this runs in workers."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import pymupdf
from PIL import Image

from projects.pages.source import NeedsPassword, Source
from projects.system.worker_loan import clear_after_loan
from schema.errors import Refusal
from schema.geometry import Box

pymupdf.TOOLS.mupdf_display_errors(False)


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError, IndexError, pymupdf.mupdf.FzErrorBase):
        raise Refusal("The PDF is damaged or cut short. Get a new copy of it.") from None


def open_pdf(path: Path, password: str | None) -> Any:
    with refusing_damage():
        document = pymupdf.open(path, filetype="pdf")
    # Never `needs_pass`: reading it after authenticating breaks decryption.
    if document.is_encrypted and not (password and document.authenticate(password)):
        document.close()
        raise NeedsPassword("The password is wrong." if password else "The PDF is locked. Give its password.")
    return document


_kept_open = lru_cache(maxsize=4)(open_pdf)


def pdf_page(source: Source, page: int) -> Any:
    return _kept_open(source.path, source.password)[page - 1]


@contextmanager
def reading(source: Source, page: int) -> Iterator[Any]:
    """Yields the open page. Whatever goes wrong while it is read becomes a refusal."""
    source.page(page)
    source.require_file()
    with refusing_damage():
        yield pdf_page(source, page)


@lru_cache(maxsize=4)
def _drawing(path: Path, password: str | None, page: int) -> Any:
    return _kept_open(path, password)[page - 1].get_displaylist()


clear_after_loan(_drawing.cache_clear)
clear_after_loan(_kept_open.cache_clear)
clear_after_loan(lambda: pymupdf.TOOLS.store_shrink(100))  # MuPDF's own cache of fonts and images


def draw(source: Source, page: int, size: tuple[int, int], clip: Box) -> Image.Image:
    with refusing_damage():
        drawing = _drawing(source.path, source.password, page)
        whole = pymupdf.Rect(drawing.rect)
        part = pymupdf.Rect(clip) * pymupdf.Matrix(whole.width, 0, 0, whole.height, whole.x0, whole.y0)
        shift = pymupdf.Matrix(1, 0, 0, 1, -part.x0, -part.y0)
        matrix = shift * pymupdf.Matrix(size[0] / part.width, size[1] / part.height)
        pixmap = drawing.get_pixmap(matrix=matrix, colorspace=pymupdf.csRGB, alpha=False, clip=part)
    drawn = Image.frombytes("RGB", (pixmap.width, pixmap.height), pixmap.samples_mv)
    if drawn.size == size:
        return drawn
    exact = Image.new("RGB", size, "white")  # MuPDF rounds outwards
    exact.paste(drawn, (pixmap.x, pixmap.y))
    return exact
