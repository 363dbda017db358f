"""The largest documents that Truthdesk takes."""

from schema.errors import Refusal

MAX_FILE_BYTES = 1_000_000_000
MAX_PAGE_PIXELS = 250_000_000
MAX_PAGES = 5_000


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Refusal(f"The file has {size / 1e6:,.0f} MB; the limit is {MAX_FILE_BYTES / 1e6:,.0f} MB. Split it.")


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PAGE_PIXELS:
        raise Refusal(
            f"The page has {width} x {height} pixels; the limit is {MAX_PAGE_PIXELS / 1e6:.0f} megapixels. "
            "Save it at a lower resolution."
        )


def check_page_count(count: int) -> None:
    if count > MAX_PAGES:
        raise Refusal(f"The file has more than {MAX_PAGES:,} pages, which is the limit. Split it.")
