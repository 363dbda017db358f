"""Boxes and grids in 0..1 of a page, and quarter turns of that page."""

from collections.abc import Iterable
from typing import NamedTuple

from pydantic import Field, FiniteFloat

from schema.model import Model


class Box(NamedTuple):
    left: FiniteFloat
    top: FiniteFloat
    right: FiniteFloat
    bottom: FiniteFloat

    @classmethod
    def around(cls, points: Iterable[tuple[float, float]]) -> "Box":
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @classmethod
    def union(cls, boxes: Iterable[tuple[float, ...]]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def contains(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def shared_width(self, other: "Box") -> float:
        """Returns how far the boxes overlap from left to right. A gap between them is negative."""
        return min(self.right, other.right) - max(self.left, other.left)

    def shared_height(self, other: "Box") -> float:
        """Returns how far the boxes overlap from top to bottom. A gap between them is negative."""
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def overlap(self, other: "Box") -> float:
        """Returns the area that both boxes cover."""
        width, height = self.shared_width(other), self.shared_height(other)
        return width * height if width > 0 and height > 0 else 0.0

    def iou(self, other: "Box") -> float:
        shared = self.overlap(other)
        return shared / (self.area + other.area - shared) if shared else 0.0

    def padded(self, dx: float, dy: float) -> "Box":
        return Box(self.left - dx, self.top - dy, self.right + dx, self.bottom + dy)

    def clamped(self) -> "Box":
        """Returns the box inside the page, rounded far below a pixel so that no screen changes what is stored."""
        return Box(*(round(min(1.0, max(0.0, float(edge))), 6) for edge in self))

    def is_clamped(self) -> bool:
        """Returns whether `clamped` would surely change nothing. An edge at 0 may be -0, which it would."""
        for edge in self:  # noqa: SIM110 (twice as quick as `all`)
            if not (0 < edge <= 1 and round(edge * 1e6) / 1e6 == edge):
                return False
        return True

    def turned(self, degrees: int) -> "Box":
        """Returns where this box lies once its page is turned clockwise by a multiple of 90 degrees.

        Negative undoes it.
        """
        box = self
        for _ in range(degrees // 90 % 4):
            box = Box(1 - box.bottom, box.left, 1 - box.top, box.right)
        return box


WHOLE_PAGE = Box(0.0, 0.0, 1.0, 1.0)


def gathered(boxes: Iterable[Box]) -> list[Box]:
    """Returns the boxes, with one around any that overlap."""
    apart: list[Box] = []
    for box in boxes:
        while touched := [other for other in apart if box.overlap(other)]:
            apart = [other for other in apart if other not in touched]
            box = Box.union([box, *touched])
        apart.append(box)
    return apart


class Merge(NamedTuple):
    """Cells that are one. Rows and columns count from 0."""

    row: int
    column: int
    rows: int
    columns: int


class Grid(Model):
    """A table's dividers. They are in 0..1 of the upright page, ascending, with the outer edges included."""

    page: int = Field(ge=1)
    xs: tuple[FiniteFloat, ...] = Field(min_length=2)
    ys: tuple[FiniteFloat, ...] = Field(min_length=2)
    turn: int = 0
    """`box.turned(-turn)` leads from the upright page to the coordinates of places."""
    header_rows: tuple[int, ...] = ()
    """Rows that hold no data."""
    merges: tuple[Merge, ...] = ()
    columns: tuple[str | None, ...] = ()
    """The schema's column for each of the grid's, or None for one that is left out."""
