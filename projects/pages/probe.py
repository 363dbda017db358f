"""What a file is, judged by its content. Run it in a worker."""

import math
from collections import defaultdict
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from PIL import ExifTags, Image, ImageFilter

from projects import limits
from projects.pages import images
from projects.pages.source import NeedsPassword
from schema.documents import DocumentType, Page
from schema.errors import Refusal

__all__ = ["NeedsPassword", "Probe", "probe"]

SAMPLED_PAGES = 8
CAMERA_TAGS = (ExifTags.Base.ExposureTime, ExifTags.Base.FNumber, ExifTags.Base.FocalLength)


class Probe(NamedTuple):
    suffix: str
    type: DocumentType
    pages: tuple[Page, ...]


def probe(path: Path, password: str | None = None, known_type: DocumentType | None = None) -> Probe:
    """Returns a file's format, type and pages, or refuses an empty, broken, unsupported or oversized one.

    The reason doesn't repeat the file's name.
    """
    try:
        limits.check_file_size(path.stat().st_size)
        with path.open("rb") as file:
            head = file.read(1024)
    except OSError as error:
        raise Refusal(f"The file can't be read: {error.strerror}.") from None
    if not head:
        raise Refusal("The file is empty.")
    # A header may follow stray bytes, but an archive that holds a PDF is not one.
    if b"%PDF-" in head and not head.startswith((b"PK", b"\xff\xd8", b"\x89PNG")):
        return _probe_pdf(path, password, known_type)
    found = _probe_image(path)
    return found._replace(type=known_type or found.type)


def _probe_pdf(path: Path, password: str | None, known_type: DocumentType | None) -> Probe:
    from projects.pages import pdf

    with pdf.open_pdf(path, password) as document, pdf.refusing_damage():
        if document.is_repaired and not _has_end_mark(path):
            raise Refusal("The PDF is cut short. Get a new copy of it.")
        if not document.page_count:
            raise Refusal("The PDF is damaged or has no pages.")
        limits.check_page_count(document.page_count)
        pages = []
        alike = defaultdict(list)
        for page in document:
            pages.append(Page(page.rect.width, page.rect.height))
            pictures = page.get_images()
            largest = max((width * height for _, _, width, height, *_ in pictures), default=0)
            limits.check_pdf_page(page.number + 1, page.rect.width, page.rect.height, largest)
            if not known_type:
                alike[bool(page.get_fonts()), largest.bit_length() // 2].append(page.number)
        type = known_type or _pdf_type(document, list(alike.values()))  # which takes nine tenths of the time
        return Probe(".pdf", type, tuple(pages))


def _has_end_mark(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2048))
        return b"%%EOF" in file.read()


def _pdf_type(document: Any, groups: list[list[int]]) -> DocumentType:
    """Tells a scan from a digital PDF by a few of each group of pages with like resources.

    That finds one scan among hundreds of other pages.
    """
    from projects.pages.layer.page import PdfPage
    from projects.pages.layer.scans import is_scan

    scanned = digital = False
    for numbers in groups:
        for number in numbers[:: math.ceil(len(numbers) / SAMPLED_PAGES)]:
            page = PdfPage(document[number])
            if is_scan(page):
                scanned = True
            elif page.contents.spans:
                digital = True
    if scanned:
        return "mixed_pdf" if digital else "scan_pdf"
    return "digital_pdf"


def _probe_image(path: Path) -> Probe:
    with images.open_image(path) as image:
        limits.check_pixels(*image.size)  # first, since a PNG is decoded to look for its EXIF
        images.require_whole(path)
        if image.format == "TIFF":
            _check_frames(image)
        suffix = images.SUFFIXES[image.format or ""]
        exposure = image.getexif().get_ifd(ExifTags.IFD.Exif)
        photo = suffix == ".heic" or any(tag in exposure for tag in CAMERA_TAGS)
        pages = []
        for _ in images.page_frames(image):
            shape = images.pixel_shape(image)
            shown, size = images.decode(image, shrink=8)  # only decoding shows that a file is cut short
            size = images.true_size(size, shape)
            limits.check_pixels(*size)
            pages.append(Page(*size))
            if len(pages) == 1:
                photo = photo or not _is_evenly_white(shown)
    return Probe(suffix, "photo" if photo and len(pages) == 1 else "scan_image", tuple(pages))


def _check_frames(image: Image.Image) -> None:
    """Holds a TIFF's frames to the limits by their headers, before any is decoded.

    It avoids `n_frames`, which walks them all, however many.
    """
    pixels = 0
    with suppress(EOFError):
        for frame in count():
            image.seek(frame)
            limits.check_page_count(frame + 1)
            limits.check_pixels(*image.size)
            pixels += image.width * image.height
            limits.check_file_pixels(pixels)
    image.seek(0)


def _is_evenly_white(image: Image.Image) -> bool:
    """Whether the paper is lit as a scanner lights it. A photo has shade, and a table around the paper."""
    paper = image.resize((96, 96), Image.Resampling.BOX).convert("L").filter(ImageFilter.MaxFilter(5))
    levels = sorted(paper.tobytes())
    dim, bright = levels[len(levels) // 6], levels[len(levels) * 9 // 10]
    return bright >= 200 and bright - dim <= 20
