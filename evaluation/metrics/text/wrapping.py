"""Finding a value that wraps in its column, in a text that runs across the columns."""

from collections.abc import Callable, Iterator

from rapidfuzz.distance import Prefix

from evaluation.metrics.text.structure import CellStretch, Structure, TextCell
from schema.text import is_word_edge, keyed, letters

_REACH = 2
"""Rows to the next piece. Figures that are centred on a cell's lines make a row of their own."""
_MOST_TRIES = 2000

MayBreak = Callable[[CellStretch, CellStretch], bool]
"""Whether a value may run on from one piece to the next, given what stands between them."""


def wrapped(page: Structure, text: str, may_break: MayBreak) -> Iterator[CellStretch]:
    """Yields each way in which pieces of successive rows spell all of the text's letters, in order."""
    wanted = letters(text)
    for cell in page.cells:
        for first in _beginnings(cell, wanted):
            if rest := _run_on(page, first, wanted, may_break):
                yield first._replace(rest=rest)
                break


def _run_on(page: Structure, first: CellStretch, wanted: str, may_break: MayBreak) -> tuple[CellStretch, ...]:
    ways: list[tuple[tuple[CellStretch, ...], str]] = [((first,), wanted[len(letters(page.read(first))) :])]
    for _ in range(_MOST_TRIES):
        if not ways:
            break
        pieces, left = ways.pop()
        if not left:
            return pieces[1:]
        below = pieces[-1].cell.rows.stop
        following = [
            piece for row in page.rows[below : below + _REACH] for cell in row for piece in _beginnings(cell, left)
        ]
        for piece in reversed(following):
            if _is_in_column(page, pieces[-1].cell, piece.cell) and may_break(pieces[-1], piece):
                ways.append(((*pieces, piece), left[len(letters(page.read(piece))) :]))
    return ()


def _beginnings(cell: TextCell, wanted: str) -> Iterator[CellStretch]:
    """Yields each longest run of the cell's whole words that begins what is wanted."""
    key, starts, ends = keyed(cell.text)
    at = key.find(wanted[0])
    while at >= 0:
        if is_word_edge(cell.text, starts[at]):
            size = Prefix.similarity(key[at : at + len(wanted)], wanted)
            while size and not is_word_edge(cell.text, ends[at + size - 1]):
                size -= 1
            if size:
                yield CellStretch(cell, cell.start + starts[at], cell.start + ends[at + size - 1])
        at = key.find(wanted[0], at + 1)


def _is_in_column(page: Structure, upper: TextCell, lower: TextCell) -> bool:
    """Returns whether one cell may be over the other. Only a table's rows with as many cells rule that out."""
    is_grid = upper.table is lower.table and len(page.rows[upper.rows.start]) == len(page.rows[lower.rows.start])
    return upper.over(lower) or not is_grid
