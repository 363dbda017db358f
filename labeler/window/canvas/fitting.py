"""How large a page is shown when it opens."""

from typing import NamedTuple

from PySide6.QtCore import QSizeF

from schema.documents import Document, Page
from schema.geometry import Box
from schema.page.layout import per_page
from schema.words import PageWords

NARROWEST_FIT = 380
"""A long till roll is scrolled rather than shrunk below this width."""
TINY_PIXELS = 10
COMFORTABLE_PIXELS = 14
"""Heights of a line of print on the screen."""
_WORTH_ZOOMING = 1.25
_WORTH_SCROLLING = 1.08
_FEWEST_WORDS = 10


class PageFit(NamedTuple):
    scale: float
    centre: Box | None = None
    """What is scrolled into the middle, if not the top of the page."""


def turned_size(page: Page) -> tuple[float, float]:
    return (page.height, page.width) if page.turn % 180 else (page.width, page.height)


def fit_width(page: Page, room: QSizeF) -> PageFit:
    return PageFit(room.width() / turned_size(page)[0])


def fit_whole(page: Page, room: QSizeF) -> PageFit:
    return PageFit(min(fit_width(page, room).scale, room.height() / turned_size(page)[1]))


def fit_for_reading(page: Page, room: QSizeF, words: PageWords | None) -> PageFit:
    """Fits the whole page, unless it is a long roll, or has tiny print amid empty paper, as on a flatbed."""
    width, height = turned_size(page)
    scale = fit_whole(page, room).scale
    if NARROWEST_FIT / width > _WORTH_SCROLLING * scale:
        scale = min(room.width(), NARROWEST_FIT) / width
    if words is None or len(words.words) < _FEWEST_WORDS:
        return PageFit(scale)
    printed, line = _print(words)
    upright = printed.turned(page.turn)
    line *= page.width if words.turn % 180 else page.height
    holding = min(room.width() / (upright.width * width), room.height() / (upright.height * height))
    larger = min(holding, COMFORTABLE_PIXELS / max(line, 1))
    widest = fit_width(page, room).scale
    if widest < larger < _WORTH_SCROLLING * widest:
        larger = widest
    if line * scale < TINY_PIXELS and larger > _WORTH_ZOOMING * scale:
        return PageFit(larger, printed)
    return PageFit(scale)


def usual_height(page: PageWords) -> float:
    """Returns a word's, as a share of the upright page."""
    return _print(page)[1]


@per_page
def _print(page: PageWords) -> tuple[Box, float]:
    """Returns what the words cover, and the usual height of one as a share of the upright page."""
    covered = Box.union(word.box for word in page.words).padded(0.01, 0.01).clamped()
    return covered, sorted(word.box.height for word in page.upright.words)[len(page.words) // 2]


def shown_upright(document: Document, words: PageWords | None) -> Document:
    """Returns a copy with these words' page turned so that they can be read, unless a person has turned that page."""
    if words is None or not words.turn or words.page > len(document.pages) or document.pages[words.page - 1].turn:
        return document
    pages = list(document.pages)
    pages[words.page - 1] = pages[words.page - 1]._replace(turn=words.turn)
    return document.but(pages=tuple(pages))
