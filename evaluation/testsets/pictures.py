"""The pages' pictures for a set's own page, and where their badges go. This runs in a worker."""

from collections.abc import Callable, Iterator, Sequence
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from projects.pages.source import Source
from schema.geometry import Box
from schema.labels import Place
from schema.page.badges import Spot, best_spot, level_with

if TYPE_CHECKING:
    from PIL.Image import Image

WIDTH = 1000
"""Boxes and badges are measured on a page of this width, whatever its picture's size."""
MARGIN = 66
BADGE = 28
GAP = 3
_DIGIT = 11
_LARGEST = (1100, 4000)
_PIXELS_PER_POINT = 4
_QUALITY = 70
_EDGE = 60
"""The least contrast that is taken for print."""
_INK_COST = 60


class NumberedPlace(NamedTuple):
    number: int
    place: Place
    badged: bool
    """A value that wraps over several boxes has one badge."""


def draw_pages(
    source: Source, turns: Sequence[int], places: Sequence[NumberedPlace], stem: Path
) -> list[dict[str, Any]]:
    """Saves each page's picture under this stem, and returns for each what the set's page draws on it."""
    pages = []
    for number, turn in zip(source.page_numbers, turns, strict=True):
        path = stem.with_name(f"{stem.name}-{number}.jpg")
        image, height = _picture(source, number, turn)
        image.save(path, "JPEG", quality=_QUALITY)
        marks = _marks([each for each in places if each.place.page == number], turn, image, height)
        pages.append({"picture": f"{path.parent.name}/{path.name}", "height": round(height), "marks": marks})
    return pages


def _picture(source: Source, number: int, turn: int) -> tuple["Image", float]:
    """Returns the page's upright picture, and the page's height where its width is `WIDTH`."""
    from projects.pages.render import clip_image, turned

    shape = source.page(number)
    width, height = (shape.height, shape.width) if turn % 180 else shape[:2]
    scale = min(_PIXELS_PER_POINT if source.is_pdf else 1, _LARGEST[0] / width, _LARGEST[1] / height)
    size = max(1, round(shape.width * scale)), max(1, round(shape.height * scale))
    return turned(clip_image(source, number, size), turn), WIDTH * height / width


def _marks(places: Sequence[NumberedPlace], turn: int, image: "Image", height: float) -> list[list[Any]]:
    """Returns each place's number, its box, and its badge's box if it has one."""
    zoom = image.width / WIDTH

    def ink(spot: Box) -> float:
        return _ink(image, *_rounded(_scaled(spot, zoom, zoom)))

    boxes = [_scaled(each.place.box.turned(turn), WIDTH, height).padded(GAP, GAP) for each in places]
    badges = place_badges(boxes, [each.number if each.badged else None for each in places], height, ink)
    return [
        [each.number, _rounded(box), badge and _rounded(badge)]
        for each, box, badge in zip(places, boxes, badges, strict=True)
    ]


def _ink(image: "Image", left: int, top: int, right: int, bottom: int) -> float:
    """Returns the share of these pixels that are on an edge of print. Beyond the picture there is none."""
    from PIL import ImageFilter

    # The filter looks at each pixel's neighbours. On the whole page it took longer than drawing that.
    x, y = max(0, left - 1), max(0, top - 1)
    around = x, y, max(x, min(image.width, right + 1)), max(y, min(image.height, bottom + 1))
    edges = image.crop(around).convert("L").filter(ImageFilter.FIND_EDGES)
    counts = edges.crop((left - x, top - y, right - x, bottom - y)).histogram()
    return sum(counts[_EDGE + 1 :]) / (sum(counts) or 1)


def place_badges(
    boxes: Sequence[Box], numbers: Sequence[int | None], height: float, ink: Callable[[Box], float]
) -> list[Box | None]:
    """Puts each badge at the nearest spot that covers no box and no badge, and as little print as it can."""
    taken = list(boxes)

    def placed(box: Box, width: float) -> Box:
        def at(left: float, top: float) -> Box:
            return Box(left, top, left + width, top + BADGE)

        def hiding(left: float, top: float) -> float:
            spot = at(left, top)
            bottom = spot.bottom
            level = (each for each in taken if each.top < bottom and each.bottom > top)
            return inf if any(map(spot.overlap, level)) else _INK_COST * ink(spot)

        badge = at(*best_spot(_spots(box, width, height), hiding))
        taken.append(badge.padded(1, 1))
        return badge

    return [
        placed(box, BADGE + _DIGIT * (len(str(number)) - 1)) if number else None
        for box, number in zip(boxes, numbers, strict=True)
    ]


def _spots(box: Box, width: float, height: float) -> Iterator[Spot]:
    """Yields the nearest spots first. They end in the margins, which go on below the page, so one is always free."""
    level = level_with(box.top, box.height, BADGE)
    for distance, x, y in _near_spots(box, width, level):
        if -MARGIN <= x <= WIDTH + MARGIN - width and -BADGE <= y <= height:
            yield distance, x, y
    y = max(level, 0)
    while True:
        for x in (-MARGIN, WIDTH + MARGIN - width):
            yield WIDTH / BADGE + 2 + (y - level) / BADGE, x, y
        y += BADGE / 2


def _near_spots(box: Box, width: float, level: float) -> Iterator[Spot]:
    yield 0.0, box.left - width - 1, level
    yield 0.4, box.right + 1, level
    yield 0.8, box.left, box.top - BADGE - 1
    yield 0.9, box.left, box.bottom + 1
    for step in range(1, 2 * WIDTH // BADGE):
        away = step * BADGE / 2
        yield 1 + step / 2, box.left - width - 1 - away, level
        yield 1.1 + step / 2, box.right + 1 + away, level


def _scaled(box: Box, across: float, down: float) -> Box:
    return Box(box.left * across, box.top * down, box.right * across, box.bottom * down)


def _rounded(box: Box) -> list[int]:
    return [round(edge) for edge in box]
