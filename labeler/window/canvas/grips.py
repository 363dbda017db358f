"""What lies under the pointer, and what dragging it does to a box."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt

from labeler.window.canvas.marks import outline

REACH = 4


class Grip(NamedTuple):
    """The edges that follow the pointer. All four move the box."""

    left: bool
    top: bool
    right: bool
    bottom: bool

    @property
    def cursor(self) -> Qt.CursorShape:
        if all(self):
            return Qt.CursorShape.SizeAllCursor
        if (self.left or self.right) and (self.top or self.bottom):
            return Qt.CursorShape.SizeFDiagCursor if self.left == self.top else Qt.CursorShape.SizeBDiagCursor
        return Qt.CursorShape.SizeHorCursor if self.left or self.right else Qt.CursorShape.SizeVerCursor

    def dragged(self, rect: QRectF, delta: QPointF) -> QRectF:
        dx, dy = delta.x(), delta.y()
        return rect.adjusted(dx * self.left, dy * self.top, dx * self.right, dy * self.bottom).normalized()


def grip_at(rect: QRectF, point: QPointF) -> Grip | None:
    """Returns what a drag from this point holds: the whole box from inside it, or edges from its outline."""
    if rect.contains(point):
        return Grip(True, True, True, True)
    if not outline(rect).adjusted(-REACH, -REACH, REACH, REACH).contains(point):
        return None
    x, y = point.x(), point.y()
    return Grip(x < rect.left(), y < rect.top(), x > rect.right(), y > rect.bottom())
