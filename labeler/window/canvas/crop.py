"""An enlarged view of a label's places, with what is printed round them."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

import shiboken6
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPalette, QResizeEvent, QShowEvent, QTransform
from PySide6.QtWidgets import QWidget

from labeler.window.canvas.fitting import turned_size
from labeler.window.canvas.marks import Mark, paint_marks
from labeler.window.canvas.page_view import box_of, page_transform, rect_of
from labeler.window.look.theme import Tone, colour
from labeler.window.session.pictures import Pictures, Size
from schema.documents import Document
from schema.geometry import WHOLE_PAGE, Box
from schema.labels import Place, first_printing

LINE_PIXELS = 18
_PADDING = 8


def first_page(places: Sequence[Place]) -> int:
    """Returns the page to show for these places, which is 1 if there are none."""
    return places[0].page if places else 1


class Crop(QWidget):
    def __init__(self, pictures: Pictures) -> None:
        super().__init__()
        self.setAccessibleName("Enlarged view of the value")
        self._pictures = pictures
        self._document: Document | None = None
        self.places: Sequence[Place] = ()
        self._tone: Tone = "open"
        self._empty = ""
        self.picture: tuple[Box, QImage] | None = None
        self._request: Future[Any] | None = None
        self._wanted: object = None

    @property
    def painted(self) -> bool:
        return self.picture is not None

    def show_places(self, document: Document | None, places: Sequence[Place], tone: Tone, empty: str = "") -> None:
        """Shows the value's first printing, or the text `empty` if it has no place."""
        self._document, self._tone, self._empty = document, tone, empty
        self.places = first_printing(places, one_page=True)
        self._fetch()

    def prepare(self, document: Document, places: Sequence[Place]) -> Future[Any] | None:
        """Fetches the picture of places that are likely to be shown next."""
        if not places or (page := places[0].page) > len(document.pages):
            return None
        framing = self._framed(document, first_printing(places, one_page=True))
        return self._pictures.request(document, page, *self._cutting(document, page, framing))

    def clear(self, text: str = "") -> None:
        if self._request:
            self._request.cancel()
        self.show_places(None, (), "muted", text)

    def framing(self, document: Document) -> QTransform:
        """Returns the transform from the page to this widget. A subclass may frame the places otherwise."""
        return self._framed(document, self.places)

    def _framed(self, document: Document, places: Sequence[Place]) -> QTransform:
        shape = document.pages[places[0].page - 1]
        width, height = turned_size(shape)
        boxes = [place.box.turned(shape.turn) for place in places]
        whole, line = Box.union(boxes), min(box.height for box in boxes) * height
        scale = min(
            LINE_PIXELS / max(line, 1) if line * len(boxes) < 0.1 * width else float("inf"),
            (self.width() - 2 * _PADDING) / max(whole.width * width, 1),
            (self.height() - 2 * _PADDING) / max(whole.height * height, 1),
        )
        width, height = width * scale, height * scale
        # Captions are usually to the left, so most of the spare room goes there.
        x = min(0.8 * (self.width() - whole.width * width) - whole.left * width, _PADDING)
        y = self.height() / 2 - whole.centre[1] * height
        return page_transform(width, height, shape.turn) * QTransform.fromTranslate(x, y)

    def _cutting(self, document: Document, page: int, framing: QTransform) -> tuple[Size, Box]:
        rect = QRectF(self.rect()).intersected(framing.mapRect(rect_of(WHOLE_PAGE)))
        clip = box_of(framing.inverted()[0].mapRect(rect)).clamped()
        width, height = (max(1, round(side * self.devicePixelRatioF())) for side in (rect.width(), rect.height()))
        return (height, width) if document.pages[page - 1].turn % 180 else (width, height), clip

    def _fetch(self) -> None:
        self.update()
        document = self._document
        if not (document and self.places and self.isVisible()) or self.places[0].page > len(document.pages):
            self.picture = self._wanted = None
            return
        page = self.places[0].page
        size, clip = self._cutting(document, page, self.framing(document))
        if (wanted := (document.id, page, size, clip)) == self._wanted:
            return

        def arrived(picture: QImage | Exception) -> None:
            if shiboken6.isValid(self) and wanted == self._wanted and isinstance(picture, QImage):
                self.picture = (clip, picture)
                self.update()

        if self._request:
            self._request.cancel()
        self.picture = None
        self._wanted = wanted
        self._request = self._pictures.request(document, page, size, clip, arrived)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fetch()

    def showEvent(self, event: QShowEvent) -> None:
        self._fetch()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._document and self._wanted:
                self.paint_places(painter, self.framing(self._document))
            else:
                painter.fillRect(self.rect(), self.palette().alternateBase())
                painter.setPen(colour("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(8, 2, -8, -2), flags, self._empty)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.setPen(self.palette().color(QPalette.ColorRole.Mid))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    def paint_places(self, painter: QPainter, transform: QTransform) -> None:
        painter.fillRect(self.rect(), self.palette().alternateBase())
        painter.fillRect(transform.mapRect(rect_of(WHOLE_PAGE)), QColor("white"))
        painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
        if self.picture:
            painter.setTransform(transform)
            painter.drawImage(rect_of(self.picture[0]), self.picture[1])
            painter.resetTransform()
        boxes = (place.box for place in self.places)
        paint_marks(painter, ((Mark(box, self._tone), transform.mapRect(rect_of(box))) for box in boxes))
