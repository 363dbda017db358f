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
    from PIL import ImageFilter

    zoom = image.width / WIDTH
    edges = image.convert("L").filter(ImageFilter.FIND_EDGES).point(lambda level: 255 if level > _EDGE else 0)

    def ink(spot: Box) -> float:
        left, top, right, bottom = _rounded(_scaled(spot, zoom, zoom))
        counts = edges.crop((left, top, right, bottom)).histogram()
        return counts[255] / (sum(counts) or 1) if counts else 0

    boxes = [_scaled(each.place.box.turned(turn), WIDTH, height).padded(GAP, GAP) for each in places]
    badges = place_badges(boxes, [each.number if each.badged else None for each in places], height, ink)
    return [
        [each.number, _rounded(box), badge and _rounded(badge)]
        for each, box, badge in zip(places, boxes, badges, strict=True)
    ]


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
            return inf if any(map(spot.overlap, taken)) else _INK_COST * ink(spot)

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
    near = [(0.0, box.left - width - 1, level), (0.4, box.right + 1, level)]
    near += [(0.8, box.left, box.top - BADGE - 1), (0.9, box.left, box.bottom + 1)]
    for step in range(1, 2 * WIDTH // BADGE):
        away = step * BADGE / 2
        near += [(1 + step / 2, box.left - width - 1 - away, level), (1.1 + step / 2, box.right + 1 + away, level)]
    for distance, x, y in near:
        if -MARGIN <= x <= WIDTH + MARGIN - width and -BADGE <= y <= height:
            yield distance, x, y
    y = max(level, 0)
    while True:
        for x in (-MARGIN, WIDTH + MARGIN - width):
            yield WIDTH / BADGE + 2 + (y - level) / BADGE, x, y
        y += BADGE / 2


def _scaled(box: Box, across: float, down: float) -> Box:
    return Box(box.left * across, box.top * down, box.right * across, box.bottom * down)


def _rounded(box: Box) -> list[int]:
    return [round(edge) for edge in box]
