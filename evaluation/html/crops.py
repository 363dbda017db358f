"""Small pictures of places on pages, made in workers. Boxes are drawn over them by the page, so runs share them."""

import io
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from evaluation.html.page import data_uri
from projects.pages.source import Source
from projects.pages.words import cached_words
from projects.system.progress import Monitor
from projects.system.workers import TASK_FAILURES, Workers
from projects.truth_and_answers import TruthAndAnswers
from schema.documents import Document
from schema.geometry import WHOLE_PAGE, Box
from schema.labels import Place
from schema.page.at_place import caption_boxes

_LARGEST = (640, 800)
_PIXELS_PER_POINT = 2
_LEAST_WIDTH = 0.7
_TALLEST_SHARED = 0.5
"""In page widths, as are the margins. Places further apart get a crop each."""
_MARGINS = (0.12, 0.035)
_STEPS = 50
"""Edges snap to this many steps, so that nearly equal crops are one."""
_QUALITY = 60
_DOCUMENT_SECONDS = 120


class PageCrop(NamedTuple):
    document_id: int
    page: int
    turn: int
    clip: Box
    """Of the upright page, as is `size`."""
    size: tuple[int, int]

    def pixels(self, place: Place) -> list[int]:
        """Returns a place's left, top, width and height in the picture."""
        box = place.box.turned(self.turn)
        across, down = self.size[0] / self.clip.width, self.size[1] / self.clip.height
        left, top = (box.left - self.clip.left) * across, (box.top - self.clip.top) * down
        return [round(left), round(top), max(1, round(box.width * across)), max(1, round(box.height * down))]

    def shows(self, place: Place) -> bool:
        return place.page == self.page and self.clip.contains(*place.box.turned(self.turn).centre)


class Framer:
    """Chooses the crops of one document."""

    def __init__(self, project: TruthAndAnswers, document: Document) -> None:
        self._document = document
        self._source = project.source(document)
        self._turns: dict[int, int] = {}
        self._words = lru_cache(2)(partial(cached_words, self._source))

    def whole_page(self, page: int = 1) -> PageCrop:
        return self._crop(page, WHOLE_PAGE)

    def around(self, groups: Iterable[Sequence[Place]]) -> list[PageCrop]:
        """Returns a crop for each group's first page, or one for groups that lie close together."""
        spans: list[tuple[int, Box]] = []
        for group in groups:
            page = next((each.page for each in group if each.page in self._source.page_numbers), None)
            if page is not None:
                boxes = [each.box for each in group if each.page == page]
                box = Box.union([*boxes, *self._caption(page, boxes)])
                self._add_span(spans, page, box.turned(self._turn(page)))
        return [self._crop(page, self._with_surroundings(page, box)) for page, box in spans]

    def _caption(self, page: int, boxes: Sequence[Box]) -> list[Box]:
        words = self._words(page)
        return caption_boxes(words, boxes, self._turn(page))[:1] if words else []

    def _add_span(self, spans: list[tuple[int, Box]], page: int, box: Box) -> None:
        """Joins the box to the first span that is close to it, or else adds it as a span of its own."""
        width, height = self._shape(page)
        for at, (its_page, other) in enumerate(spans):
            both = Box.union([box, other])
            if its_page == page and (box.overlap(other) or both.height * height <= _TALLEST_SHARED * width):
                spans[at] = page, both
                return
        spans.append((page, box))

    def _with_surroundings(self, page: int, box: Box) -> Box:
        width, height = self._shape(page)
        box = box.padded(_MARGINS[0], _MARGINS[1] * width / height)
        # Where the words are not known, a value's caption is mostly to its left.
        left = max(0.0, min(box.left, min(box.right, 1) - _LEAST_WIDTH))
        right = max(box.right, left + _LEAST_WIDTH)
        down = _STEPS * math.ceil(height / width)
        return Box(
            math.floor(left * _STEPS) / _STEPS,
            math.floor(box.top * down) / down,
            math.ceil(right * _STEPS) / _STEPS,
            math.ceil(box.bottom * down) / down,
        ).clamped()

    def _crop(self, page: int, clip: Box) -> PageCrop:
        width, height = self._shape(page)
        width, height = width * clip.width, height * clip.height
        scale = min(_PIXELS_PER_POINT if self._source.is_pdf else 1, _LARGEST[0] / width, _LARGEST[1] / height)
        size = max(1, round(width * scale)), max(1, round(height * scale))
        return PageCrop(self._document.id, page, self._turn(page), clip, size)

    def _shape(self, page: int) -> tuple[float, float]:
        width, height = self._source.page(page)[:2]
        return (height, width) if self._turn(page) % 180 else (width, height)

    def _turn(self, page: int) -> int:
        if page not in self._turns:
            words = self._words(page)
            self._turns[page] = words.turn if words else self._source.page(page).turn
        return self._turns[page]


class CropPictures(NamedTuple):
    made: dict[PageCrop, str]
    """As data URIs."""
    failed: dict[str, str]
    """The reason, by the document's name."""


def make_pictures(project: TruthAndAnswers, crops: Iterable[PageCrop], monitor: Monitor) -> CropPictures:
    """Draws the crops. A document that can't be drawn costs only its own."""
    wanted: defaultdict[int, list[PageCrop]] = defaultdict(list)
    for crop in sorted(set(crops)):
        wanted[crop.document_id].append(crop)
    pictures = CropPictures({}, {})
    with Workers(background=True) as workers:
        for document, task in workers.map(
            _draw,
            project.documents.many(list(wanted)),
            monitor,
            "Cropping pages",
            arguments=lambda document: (project.source(document), wanted[document.id]),
            timeout=_DOCUMENT_SECONDS,
        ):
            try:
                pictures.made.update(zip(wanted[document.id], task.result(), strict=True))
            except TASK_FAILURES as error:
                # The page is for passing on, so it names no path of this machine.
                folder = project.source(document).path.parents[1]
                pictures.failed[document.name] = str(error).replace(str(folder), project.name)
    return pictures


def _draw(source: Source, crops: Sequence[PageCrop]) -> list[str]:
    from projects.pages.render import clip_image, turned

    pictures = []
    for crop in crops:
        size = crop.size[::-1] if crop.turn % 180 else crop.size
        file = io.BytesIO()
        image = clip_image(source, crop.page, size, crop.clip.turned(-crop.turn).clamped())
        turned(image, crop.turn).save(file, "JPEG", quality=_QUALITY, optimize=True)
        pictures.append(data_uri(file.getvalue(), "image/jpeg"))
    return pictures
