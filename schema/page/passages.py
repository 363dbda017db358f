"""Where a long text is printed. It may run over pages, and leave words out."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from schema.labels import Place
from schema.page.flows import page_flow
from schema.text import letters
from schema.words import PageWords

_SHORTEST = 200
"""In letters. Looking for a misreading of a longer text takes seconds a page."""
_PIECE = 16
_MOST_PRINTINGS = 20
"""Of one piece."""
_LONGEST_GAP = 1500
"""Letters that may stand between two pieces, such as a footer or a clause that was left out."""
_SLIP = 8
_LEAST_SHARE = 0.5


class _Link(NamedTuple):
    """A piece of the passage where it is printed, and the best chain of earlier pieces that leads to it."""

    length: int
    in_passage: int
    in_document: int
    before: "_Link | None"


def is_passage(text: str) -> bool:
    return len(letters(text)) >= _SHORTEST


def passage_places(pages: Sequence[PageWords], text: str) -> tuple[Place, ...]:
    """Returns the lines that hold the text, if at least half of it is printed in order."""
    key = letters(text)
    flows = [page_flow(page) for page in pages]
    offsets = [0, *accumulate(len(flow.keyed.key) for flow in flows)]
    starts = [*range(0, len(key) - _PIECE, _PIECE), len(key) - _PIECE]
    last = _longest_chain("".join(flow.keyed.key for flow in flows), key, starts)
    if last is None or last.length < _LEAST_SHARE * len(starts):
        return ()
    places: list[Place] = []
    for start, end in _stretches(last):
        for at in range(bisect_right(offsets, start) - 1, bisect_right(offsets, end - 1)):
            first, stop = max(start, offsets[at]) - offsets[at], min(end, offsets[at + 1]) - offsets[at]
            if first < stop:
                places += flows[at].places(*flows[at].whole_words(*flows[at].keyed.stretch(first, stop)))
    return tuple(places)


def _longest_chain(document: str, key: str, starts: list[int]) -> _Link | None:
    links: list[_Link] = []
    for start in starts:
        recent = links[-20 * _MOST_PRINTINGS :]
        for at in islice(_printings(document, key[start : start + _PIECE]), _MOST_PRINTINGS):
            reaching = (link for link in recent if 0 < at - link.in_document <= _LONGEST_GAP)
            before = max(reaching, key=lambda link: (link.length, link.in_document), default=None)
            links.append(_Link(before.length + 1 if before else 1, start, at, before))
    return max(links, key=lambda link: link.length, default=None)


def _printings(document: str, piece: str) -> Iterator[int]:
    at = document.find(piece)
    while at >= 0:
        yield at
        at = document.find(piece, at + 1)


def _stretches(last: _Link) -> list[tuple[int, int]]:
    """Returns the chain's stretches of the document. It is parted where the page has more than the passage."""
    stretches = []
    link, end = last, last.in_document + _PIECE
    while before := link.before:
        if link.in_document - before.in_document > link.in_passage - before.in_passage + _SLIP:
            stretches.append((link.in_document, end))
            end = before.in_document + _PIECE
        link = before
    return [(link.in_document, end), *stretches[::-1]]
