"""The largest documents, sets and archives that Truthdesk takes. Limits on schemas are in `schema.limits`."""

from schema.errors import Refusal
from schema.limits import in_bytes
from schema.text_files import check_size

MAX_FILE_BYTES = 1_000_000_000
MAX_PAGE_PIXELS = 250_000_000
MAX_PAGES = 5_000
MAX_FILE_PIXELS = 50_000_000_000
"""Of all a TIFF's pages together."""
MAX_PDF_POINTS = 100_000
MAX_PDF_PICTURE_PIXELS = 1_000_000_000
"""More than a page's, since a picture in a PDF is reduced as it is decoded."""

MAX_TEXT_BYTES = 4_000_000_000
"""A file of labels or answers for a whole set."""
MAX_ANNOTATION_BYTES = 200_000_000
"""A file of one document's labels."""
MAX_PACKAGE_BYTES = 50_000_000_000
MAX_FOLDER_DEPTH = 100
MAX_SET_FIELDS = 2_000

MAX_SHEET_ROWS = 1_048_576
MAX_SHEET_COLUMNS = 16_384
MAX_SHEET_CELLS = 50_000_000

MAX_ARCHIVE_MEMBERS = 1_000_000
MAX_ARCHIVE_BYTES = 500_000_000_000
MAX_WORKBOOK_BYTES = 1_000_000_000
MAX_PACKING_RATIO = 100
SMALL_ARCHIVE_BYTES = 100_000_000
SMALL_WORKBOOK_BYTES = 5_000_000
"""What unpacks to no more than this may be packed at any ratio."""


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Refusal(f"The file has {size / 1e6:,.0f} MB; the limit is {MAX_FILE_BYTES / 1e6:,.0f} MB. Split it.")


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PAGE_PIXELS:
        raise Refusal(
            f"The page has {width} x {height} pixels; the limit is {MAX_PAGE_PIXELS / 1e6:.0f} megapixels. "
            "Save it at a lower resolution."
        )


def check_file_pixels(pixels: int) -> None:
    if pixels > MAX_FILE_PIXELS:
        raise Refusal(f"Its pages together are over the limit of {MAX_FILE_PIXELS / 1e6:,.0f} megapixels. Split it.")


def check_pdf_page(number: int, width: float, height: float, picture_pixels: int) -> None:
    if not (width <= MAX_PDF_POINTS and height <= MAX_PDF_POINTS):
        raise Refusal(
            f"Page {number} measures {width:,.0f} x {height:,.0f} points; the limit is {MAX_PDF_POINTS:,} points "
            "a side. Print it to a PDF of a usual paper size."
        )
    if picture_pixels > MAX_PDF_PICTURE_PIXELS:
        raise Refusal(
            f"Page {number} holds a picture over the limit of {MAX_PDF_PICTURE_PIXELS / 1e6:,.0f} megapixels. "
            "Save it at a lower resolution."
        )


def check_page_count(count: int) -> None:
    if count > MAX_PAGES:
        raise Refusal(f"The file has more than {MAX_PAGES:,} pages, which is the limit. Split it.")


def check_text_size(size: int, title: str, most: int = MAX_TEXT_BYTES) -> None:
    check_size(size, most, title, "See that it is the right file, or split it.")


def check_package_size(size: int, title: str) -> None:
    check_size(size, MAX_PACKAGE_BYTES, f"The database of {title}", "Hand out smaller packages.")


def check_folder_depth(depth: int, title: str) -> None:
    if depth > MAX_FOLDER_DEPTH:
        raise Refusal(f"{title} has folders nested deeper than the limit of {MAX_FOLDER_DEPTH}. Move the files up.")


def check_field_count(count: int) -> None:
    """Refuses too many fields, for a schema or a table that a set's names are growing."""
    if count > MAX_SET_FIELDS:
        raise Refusal(
            f"The set names more fields than the limit of {MAX_SET_FIELDS:,}. "
            "See that its values don't stand where the fields' names belong."
        )


def check_sheet(rows: int, columns: int, title: str, cells_before: int = 0) -> None:
    for count, most, noun in (
        (rows, MAX_SHEET_ROWS, "rows"),
        (columns, MAX_SHEET_COLUMNS, "columns"),
        (cells_before + rows * columns, MAX_SHEET_CELLS, "cells"),
    ):
        if count > most:
            raise Refusal(f"{title} spans over the limit of {most:,} {noun}. Clear the cells far from the table.")


def check_member_count(count: int, title: str) -> None:
    if count > MAX_ARCHIVE_MEMBERS:
        raise Refusal(f"{title} holds more entries than the limit of {MAX_ARCHIVE_MEMBERS:,}. Split it.")


def check_unpacked(unpacked: int, packed: int, title: str, fix: str, *, workbook: bool = False) -> None:
    small, most = (SMALL_WORKBOOK_BYTES, MAX_WORKBOOK_BYTES) if workbook else (SMALL_ARCHIVE_BYTES, MAX_ARCHIVE_BYTES)
    limit = min(most, max(small, MAX_PACKING_RATIO * packed))
    if unpacked > limit:
        raise Refusal(
            f"{title} unpacks to {in_bytes(unpacked)}; the limit for a file of its size is {in_bytes(limit)}. {fix}"
        )
