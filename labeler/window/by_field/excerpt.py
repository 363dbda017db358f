"""A crop that can also show a whole page, and that knows whether it has been on the screen."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QTransform

from labeler.window.canvas.crop import Crop
from labeler.window.canvas.fitting import turned_size
from labeler.window.canvas.marks import Mark, paint_marks
from labeler.window.canvas.page_view import page_transform, rect_of
from labeler.window.editor.looks import LabelLook
from labeler.window.look.theme import colour, surface
from labeler.window.session.session import Session
from schema.documents import Document
from schema.geometry import WHOLE_PAGE
from schema.labels import Place


class Excerpt(Crop):
    def __init__(self, session: Session) -> None:
        super().__init__(session.pictures, session.words)
        self._marks: list[Mark] = []
        self._whole = False
        self._drawn: object = None

    @property
    def seen(self) -> bool:
        return self.picture is not None and self._drawn is self.picture

    def show_page(
        self, document: Document, page: int, places: Sequence[Place], look: LabelLook, *, whole: bool
    ) -> None:
        marks = [Mark(place.box, look.tone, look.line, current=whole) for place in places if place.page == page]
        if [mark.box for mark in marks] != [mark.box for mark in self._marks]:
            self._drawn = None
        self._marks, self._whole = marks, whole
        self.show_places(document, [Place(page=page, box=WHOLE_PAGE)] if whole else places, look.tone)

    def framing(self, document: Document) -> QTransform:
        if not self._whole:
            return super().framing(document)
        shape = document.pages[self.places[0].page - 1]
        width, height = turned_size(shape)
        scale = min(self.width() / width, self.height() / height)
        width, height = width * scale, height * scale
        centred = QTransform.fromTranslate((self.width() - width) / 2, (self.height() - height) / 2)
        return page_transform(width, height, shape.turn) * centred

    def paint_places(self, painter: QPainter, transform: QTransform) -> None:
        painter.fillRect(self.rect(), surface("stripe"))
        if not self.picture:
            painter.setPen(colour("muted"))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "No picture yet")
            return
        painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
        painter.setTransform(transform)
        painter.drawImage(rect_of(self.picture[0]), self.picture[1])
        painter.resetTransform()
        paint_marks(painter, ((mark, transform.mapRect(rect_of(mark.box))) for mark in self._marks), self.picture)
        self._drawn = self.picture
