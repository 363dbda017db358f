"""Whether a prediction's box fits a label's."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from typing import Protocol

from schema.geometry import Box
from schema.labels import Place
from schema.words import PageWords

Centre = tuple[float, float]
"""Its y, then its x."""


class FitRule(Protocol):
    def fits(self, predicted: Place, true: Place) -> bool: ...

    def difference(self, predicted: Place, true: Place) -> str:
        """Says how two boxes differ that meet and don't fit."""


def meet(a: Place, b: Place) -> bool:
    """Whether the boxes meet. Touching at an edge or a corner counts."""
    p, q = a.box, b.box
    return a.page == b.page and p.left <= q.right and q.left <= p.right and p.top <= q.bottom and q.top <= p.bottom


class Overlap:
    """The boxes share at least half of the area that they cover."""

    LEAST = 0.5

    def fits(self, predicted: Place, true: Place) -> bool:
        return predicted.page == true.page and predicted.box.iou(true.box) >= self.LEAST - 1e-12

    def difference(self, predicted: Place, true: Place) -> str:
        return f"The boxes have an IoU of {int(predicted.box.iou(true.box) * 100) / 100}, below {self.LEAST}."


class Centres:
    """The official rule: both boxes cover the same characters' centres."""

    def __init__(self, pages: Mapping[int, PageWords]) -> None:
        self._centres = {number: _centres(page) for number, page in pages.items()}
        self._covered: dict[tuple[int, Box], frozenset[Centre]] = {}

    def fits(self, predicted: Place, true: Place) -> bool:
        return meet(predicted, true) and self._under(predicted) == self._under(true)

    def difference(self, predicted: Place, true: Place) -> str:
        given, wanted = self._under(predicted), self._under(true)
        lost, extra = len(wanted - given), len(given - wanted)
        parts = []
        if lost:
            parts.append(f"leaves out {lost} of the label's {len(wanted)} characters")
        if extra:
            parts.append(f"takes in {extra} {'character' if extra == 1 else 'characters'} too many")
        return f"The box {' and '.join(parts)}."

    def _under(self, place: Place) -> frozenset[Centre]:
        box = place.box
        if (key := (place.page, box)) not in self._covered:
            centres = self._centres.get(place.page, [])
            band = centres[bisect_left(centres, (box.top, box.left)) : bisect_right(centres, (box.bottom, box.right))]
            self._covered[key] = frozenset(centre for centre in band if box.left <= centre[1] <= box.right)
        return self._covered[key]


def _centres(page: PageWords) -> list[Centre]:
    """Returns the centres of the page's characters, sorted.

    The order of operations is the official one, since a centre may land exactly on an edge.
    """
    found = set()
    for text, (left, top, right, bottom), *_ in page.upright.words:
        for index in range(len(text)):
            x, y = left + (index + 0.5) * ((right - left) / len(text)), (top + bottom) / 2
            if page.turn:
                x, y = Box(x, y, x, y).turned(-page.turn)[:2]
            found.add((y, x))
    return sorted(found)
