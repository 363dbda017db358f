"""An enlarged view of a value and the cell that it sits in."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPen, QTransform

from labeler.window.canvas.crop import Crop
from labeler.window.canvas.fitting import turned_size
from labeler.window.canvas.page_view import page_transform, rect_of
from labeler.window.look.theme import colour
from labeler.window.session.pictures import Pictures
from schema.documents import Document
from schema.geometry import Box
from schema.labels import Place

_SHOWN_WIDTH = 0.55
"""Of the page, at least, so that a label or a row's heading is in view."""


class CellCrop(Crop):
    def __init__(self, pictures: Pictures) -> None:
        super().__init__(pictures)
        self.setMinimumHeight(130)
        self.cell: Place | None = None

    def show_spot(self, document: Document | None, places: Sequence[Place], cell: Place | None) -> None:
        self.cell = cell if cell and places and cell.page == places[0].page else None
        self.show_places(document, places, "open", "This extra field has no box on the page.")

    def framing(self, document: Document) -> QTransform:
        shape = document.pages[self.places[0].page - 1]
        width, height = turned_size(shape)
        whole = Box.union(place.box.turned(shape.turn) for place in (*self.places, self.cell) if place)
        shown = 1 if height > 2 * width else _SHOWN_WIDTH  # a till prints its captions at the far left
        scale = min(
            self.width() / (max(1.1 * whole.width, shown) * width),
            self.height() / max(1.2 * whole.height * height, 1),
        )
        width, height = width * scale, height * scale
        x = min(0.75 * (self.width() - whole.width * width) - whole.left * width, 0)
        y = 0.6 * (self.height() - whole.height * height) - whole.top * height
        return page_transform(width, height, shape.turn) * QTransform.fromTranslate(x, y)

    def paint_places(self, painter: QPainter, transform: QTransform) -> None:
        super().paint_places(painter, transform)
        if self.cell:
            painter.setPen(QPen(colour("suggested", on_paper=True), 2, Qt.PenStyle.DotLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(transform.mapRect(rect_of(self.cell.box)))
