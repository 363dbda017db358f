"""Google's boxes, which lie on its own straightened image of a page, taken back to the page as it was sent."""

import binascii
import math
import struct
from base64 import urlsafe_b64decode
from collections.abc import Sequence

from projects.formats.answers.responses import Node, corners_of, on_page
from schema.documents import Document
from schema.geometry import Box

_Pair = tuple[float, float]
_Matrix = Sequence[Sequence[float]]

_DEPTHS = "BbHhifde"
"""As `struct` writes OpenCV's types 0 to 7."""
_SAME_SHAPE = 0.01
_RESIZED = 1.25


class PageBoxes:
    """Reads the boxes of one page. `document` is the project's own, if it has it."""

    def __init__(self, page: Node, number: int, document: Document | None) -> None:
        size = page["dimension"] or page["image"]
        self._size = (size["width"].number or 0, size["height"].number or 0)
        self._inverses: list[_Matrix] = []
        self._original: _Pair | None = None
        self.is_lost = False
        """Whether the straightening can't be undone, so that the page gives no boxes."""
        try:
            self._inverses = [_inverse(_matrix(each)) for each in reversed(list(page["transforms"]))]
            if self._inverses:
                self._original = self._original_size(number, document)
        except (ValueError, ArithmeticError, struct.error, binascii.Error):
            self.is_lost = True

    def box(self, holder: Node) -> Box | None:
        corners = self._corners(holder["boundingPoly"])
        if self.is_lost or len(corners) < 2:
            return None
        if not self._original:
            return on_page(Box.around(corners))
        if len(corners) == 2:
            corners += [(corners[0][0], corners[1][1]), (corners[1][0], corners[0][1])]
        try:
            points = [self._undone((x * self._size[0], y * self._size[1])) for x, y in corners]
        except ZeroDivisionError:
            return None
        width, height = self._original
        return on_page(Box.around((x / width, y / height) for x, y in points))

    def _corners(self, polygon: Node) -> list[_Pair]:
        """Returns the corners in 0..1 of the service's image."""
        width, height = self._size
        if (corners := corners_of(polygon["normalizedVertices"])) or not (width and height):
            return corners
        return [(x / width, y / height) for x, y in corners_of(polygon["vertices"])]

    def _undone(self, point: _Pair) -> _Pair:
        for inverse in self._inverses:
            x, y, scale = (a * point[0] + b * point[1] + c for a, b, c in inverse)
            point = x / scale, y / scale
        return point

    def _original_size(self, number: int, document: Document | None) -> _Pair:
        """Returns the size, in the service's pixels, of the page before it was straightened. No response states it."""
        if min(self._size) <= 0:
            raise ValueError("the page has no size")
        x, y = self._undone((self._size[0] / 2, self._size[1] / 2))
        centred = (2 * x, 2 * y)  # turning and scaling keep the middle in the middle, but cropping doesn't
        if document is None or not 1 <= number <= len(document.pages):
            return centred
        own = document.pages[number - 1][:2]
        if document.suffix != ".pdf":
            is_resized = _is_alike(centred, own) and not 1 / _RESIZED < centred[0] / own[0] < _RESIZED
            return centred if is_resized else own
        for size in (centred, self._size):
            if _is_alike(size, own):
                return size
        raise ValueError("the page was cropped at an unknown resolution")


def _is_alike(size: _Pair, other: _Pair) -> bool:
    return min(size) > 0 and math.isclose(size[0] * other[1], size[1] * other[0], rel_tol=_SAME_SHAPE)


def _matrix(transform: Node) -> _Matrix:
    """Returns an OpenCV matrix, affine or perspective, with three rows and columns."""
    rows, columns, depth = (transform[key].integer for key in ("rows", "cols", "type"))
    if (rows, columns) not in ((2, 2), (2, 3), (3, 3)) or not 0 <= depth < len(_DEPTHS):
        raise ValueError("it is no transform of a plane")
    numbers = struct.unpack(f"<{rows * columns}{_DEPTHS[depth]}", _bytes(transform["data"]))
    if not all(map(math.isfinite, numbers)):
        raise ValueError("it holds no numbers")
    given = [(*numbers[at : at + columns], 0)[:3] for at in range(0, len(numbers), columns)]
    return [*given, (0, 0, 1)][:3]


def _bytes(data: Node) -> bytes:
    """Returns bytes that are in either kind of base64, or listed, as Node.js saves a buffer."""
    if data.text:
        return urlsafe_b64decode(data.text + "==")
    return bytes(each.integer for each in data["data"] or data)


def _inverse(matrix: _Matrix) -> _Matrix:
    (a, b, c), (d, e, f), (g, h, i) = matrix
    adjugate = (
        (e * i - f * h, c * h - b * i, b * f - c * e),
        (f * g - d * i, a * i - c * g, c * d - a * f),
        (d * h - e * g, b * g - a * h, a * e - b * d),
    )
    determinant = a * adjugate[0][0] + b * adjugate[1][0] + c * adjugate[2][0]
    return [[each / determinant for each in row] for row in adjugate]
