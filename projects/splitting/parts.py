"""Which pages make each part, and how people write that."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from schema.errors import Refusal

Pages = tuple[int, ...]
"""One part's pages in the original, from 1 and ascending."""

_RANGE = re.compile(r"(\d{1,9})(?:([-–])(\d{1,9})?)?")


def parts_at(page_count: int, cuts: Collection[int], left_out: Collection[int] = ()) -> list[Pages]:
    """Returns the parts that come of a cut before each of these pages."""
    bounds = [*sorted({1, *cuts}), page_count + 1]
    parts = (tuple(page for page in range(start, end) if page not in left_out) for start, end in pairwise(bounds))
    return [part for part in parts if part]


def cuts_every(page_count: int, size: int) -> set[int]:
    if size < 1:
        raise Refusal("A part has at least one page.")
    return set(range(1 + size, page_count + 1, size))


def parts_asked(page_count: int, ranges: str | None, every: int | None) -> list[Pages]:
    if ranges is not None and every is None:
        return _parts_written(ranges, page_count)
    if ranges is None and every is not None:
        return parts_at(page_count, cuts_every(page_count, every))
    raise Refusal("Give either the pages of each part, or how many pages every part has.")


def _parts_written(text: str, page_count: int) -> list[Pages]:
    """Reads `1-2,3,5-`: a part for each page or range. One with no end goes to the last page."""
    parts = []
    for written in text.split(","):
        found = _RANGE.fullmatch("".join(written.split()))
        if found is None:
            raise Refusal(f"“{written.strip()}” is no page or range of pages. Write the parts as in 1-2,3,4-6.")
        first = int(found[1])
        last = int(found[3] or page_count) if found[2] else first
        _require_page(first, page_count)
        _require_page(last, page_count)
        if last < first:
            raise Refusal(f"The range {written.strip()} runs backwards.")
        parts.append(tuple(range(first, last + 1)))
    return parts


def require_parts(parts: Sequence[Pages], page_count: int) -> None:
    """Refuses parts that overlap, are out of order, or would change nothing."""
    pages = [page for part in parts for page in part]
    if not parts or not all(parts):
        raise Refusal("Keep at least one page.")
    for page in pages:
        _require_page(page, page_count)
    for earlier, page in pairwise(pages):
        if page <= earlier:
            raise Refusal(f"Page {page} comes after page {earlier}. Give each page once, and in order.")
    if len(parts) == 1 and len(pages) == page_count:
        raise Refusal("There is no cut yet, so the document would stay as it is.")


def _require_page(page: int, page_count: int) -> None:
    if not 1 <= page <= page_count:
        raise Refusal(f"There is no page {page}: the document has {page_count}.")


def pages_text(pages: Sequence[int]) -> str:
    """Returns `page 3`, or `pages 1–2, 4`."""
    runs: list[list[int]] = []
    for page in pages:
        if runs and runs[-1][-1] == page - 1:
            runs[-1].append(page)
        else:
            runs.append([page])
    written = ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}–{run[-1]}" for run in runs)
    return f"{'page' if len(pages) == 1 else 'pages'} {written}"


def part_name(original: str, pages: Pages) -> str:
    return f"{original}-p{pages[0]}" if len(pages) == 1 else f"{original}-p{pages[0]}-{pages[-1]}"
