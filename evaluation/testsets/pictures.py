"""The pages' pictures for a set's own page, and where their badges go. This runs in a worker."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from projects.pages.source import Source
from schema.geometry import Box
from schema.labels import Place

WIDTH = 1000
"""Boxes and badges are measured on a page of this width, whatever its picture's size."""
MARGIN, BADGE, GAP = 66, 28, 3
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
    source: Source, turns: Sequence[int], marks: Sequence[NumberedPlace], stem: Path
) -> list[dict[str, Any]]:
    from PIL import ImageFilter

    from projects.pages.render import clip_image, turned

    pages = []
    for number, turn in zip(source.page_numbers, turns, strict=True):
        shape = source.page(number)
        width, height = (shape.height, shape.width) if turn % 180 else shape[:2]
        scale = min(_PIXELS_PER_POINT if source.is_pdf else 1, _LARGEST[0] / width, _LARGEST[1] / height)
        size = max(1, round(shape.width * scale)), max(1, round(shape.height * scale))
        image, path = turned(clip_image(source, number, size), turn), stem.with_name(f"{stem.name}-{number}.jpg")
        image.save(path, "JPEG", quality=_QUALITY)
        tall, zoom = WIDTH * height / width, image.width / WIDTH
        own = [each for each in marks if each.place.page == number]
        boxes = [_scaled(each.place.box.turned(turn), WIDTH, tall).padded(GAP, GAP) for each in own]
        edges = image.convert("L").filter(ImageFilter.FIND_EDGES).point(lambda level: 255 * (level > _EDGE))

        def ink(spot: Box, edges: Any = edges, zoom: float = zoom) -> float:
            counts = edges.crop(tuple(map(round, _scaled(spot, zoom, zoom)))).histogram()
            return counts[255] / (sum(counts) or 1) if counts else 0

        badges = place_badges(boxes, [each.number if each.badged else None for each in own], tall, ink)
        drawn = [
            [each.number, _rounded(box), badge and _rounded(badge)]
            for each, box, badge in zip(own, boxes, badges, strict=True)
        ]
        pages.append({"picture": f"{path.parent.name}/{path.name}", "height": round(tall), "marks": drawn})
    return pages


def place_badges(
    boxes: Sequence[Box], numbers: Sequence[int | None], height: float, ink: Callable[[Box], float]
) -> list[Box | None]:
    """Each goes to the nearest spot that covers no box and no badge, and as little print as it can."""
    taken, badges = list(boxes), list[Box | None]()
    for box, number in zip(boxes, numbers, strict=True):
        best, least = None, float("inf")
        for distance, spot in _spots(box, BADGE + _DIGIT * (len(str(number)) - 1), height) if number else ():
            if distance >= least:
                break
            if not any(map(spot.overlap, taken)) and (cost := distance + _INK_COST * ink(spot)) < least:
                best, least = spot, cost
        badges.append(best)
        taken += [best.padded(1, 1)] if best else []
    return badges


def _spots(box: Box, width: float, height: float) -> Iterator[tuple[float, Box]]:
    """The nearest first. They end in the margins, which go on below the page, so one is always free."""
    level = box.top + (min(box.height, 2 * BADGE) - BADGE) / 2
    near = [(0.0, box.left - width - 1, level), (0.4, box.right + 1, level)]
    near += [(0.8, box.left, box.top - BADGE - 1), (0.9, box.left, box.bottom + 1)]
    for step in range(1, 2 * WIDTH // BADGE):
        away = step * BADGE / 2
        near += [(1 + step / 2, box.left - width - 1 - away, level), (1.1 + step / 2, box.right + 1 + away, level)]
    for distance, x, y in near:
        if -MARGIN <= x <= WIDTH + MARGIN - width and -BADGE <= y <= height:
            yield distance, Box(x, y, x + width, y + BADGE)
    y = max(level, 0)
    while True:
        for x in (-MARGIN, WIDTH + MARGIN - width):
            yield WIDTH / BADGE + 2 + (y - level) / BADGE, Box(x, y, x + width, y + BADGE)
        y += BADGE / 2


def _scaled(box: Box, across: float, down: float) -> Box:
    return Box(box.left * across, box.top * down, box.right * across, box.bottom * down)


def _rounded(box: Box) -> list[int]:
    return [round(edge) for edge in box]
