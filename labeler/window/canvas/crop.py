"""An enlarged view of a label's places, with what is printed round them."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

import shiboken6
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QImage,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QShowEvent,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from labeler.window.canvas.fitting import shown_upright
from labeler.window.canvas.framing import Framing, frame
from labeler.window.canvas.marks import Mark, paint_marks
from labeler.window.canvas.page_view import PAPER, box_of, rect_of
from labeler.window.look.painting import ring
from labeler.window.look.sizes import GAP, RADIUS
from labeler.window.look.theme import Tone, colour, surface
from labeler.window.session.pictures import Pictures, Size
from labeler.window.session.words import Words
from schema.documents import Document
from schema.geometry import WHOLE_PAGE, Box
from schema.labels import Place, first_printing
from schema.words import PageWords

_TOOTH = 3


def first_page(places: Sequence[Place]) -> int:
    """Returns the page to show for these places, which is 1 if there are none."""
    return places[0].page if places else 1


class Crop(QWidget):
    def __init__(self, pictures: Pictures, words: Words | None = None) -> None:
        """With `words`, it finds the value's caption and shows that too."""
        super().__init__()
        self.setAccessibleName("Enlarged view of the value")
        self._pictures, self._words = pictures, words
        self._page_words: PageWords | None = None
        self._framed: tuple[object, Framing] | None = None
        self._stored: Document | None = None
        self._document: Document | None = None
        """As it is shown, with the page upright."""
        self.places: Sequence[Place] = ()
        self._current: Sequence[Place] = ()
        self._tone: Tone = "open"
        self._empty = ""
        self.picture: tuple[Box, QImage] | None = None
        self._request: Future[Any] | None = None
        self._wanted: object = None

    @property
    def painted(self) -> bool:
        return self.picture is not None

    def show_places(
        self,
        document: Document | None,
        places: Sequence[Place],
        tone: Tone,
        empty: str = "",
        current: Sequence[Place] = (),
    ) -> None:
        """Shows the value's first printing, or the text `empty` if it has no place.

        Of a row's places, the `current` ones stand out.
        """
        self._current = current
        places = first_printing(places, one_page=True)
        if (document, places) != (self._stored, self.places):
            self._page_words = self.picture = self._wanted = None
        self._stored = self._document = document
        self.places, self._tone, self._empty = places, tone, empty
        self._fetch()

    def prepare(self, document: Document, places: Sequence[Place]) -> Future[Any] | None:
        """Fetches the picture of places that are likely to be shown next."""
        if not places or (page := places[0].page) > len(document.pages):
            return None
        words = self._words_of(document, page)
        document = shown_upright(document, words)
        framing = self._frame(document, first_printing(places, one_page=True), words)
        return self._pictures.request(document, page, *self._cutting(document, page, framing))

    def clear(self, text: str = "") -> None:
        if self._request:
            self._request.cancel()
        self.show_places(None, (), "muted", text)

    def framing(self, document: Document) -> QTransform:
        """Returns the transform from the page to this widget. A subclass may frame the places otherwise."""
        return self._own_framing(document).transform

    def _own_framing(self, document: Document) -> Framing:
        words = self._page_words
        if self._framed is None or self._framed[0] != (document, self.places, self.size(), id(words)):
            self._framed = (document, self.places, self.size(), id(words)), self._frame(document, self.places, words)
        return self._framed[1]

    def _frame(self, document: Document, places: Sequence[Place], words: PageWords | None) -> Framing:
        return frame([place.box for place in places], document.pages[places[0].page - 1], words, self.size())

    def shown_framing(self, document: Document) -> Framing:
        """Returns `framing` with its folds. One of a subclass's has none."""
        own, transform = self._own_framing(document), self.framing(document)
        return own if transform == own.transform else Framing(transform)

    def _words_of(self, document: Document, page: int) -> PageWords | None:
        return self._words.if_read(document, page) if self._words else None

    def _cutting(self, document: Document, page: int, framed: Framing) -> tuple[Size, Box]:
        framing, hidden = framed.transform, sum(fold.hidden for fold in framed.folds)
        rect = QRectF(self.rect()).adjusted(0, 0, hidden, 0).intersected(framing.mapRect(rect_of(WHOLE_PAGE)))
        clip = box_of(framing.inverted()[0].mapRect(rect)).clamped()
        width, height = (max(1, round(side * self.devicePixelRatioF())) for side in (rect.width(), rect.height()))
        return (height, width) if document.pages[page - 1].turn % 180 else (width, height), clip

    def _fetch(self) -> None:
        self.update()
        document = self._stored
        if not (document and self.places and self.isVisible()) or self.places[0].page > len(document.pages):
            self.picture = self._wanted = None
            return
        page = self.places[0].page
        self._page_words = self._page_words or self._words_of(document, page)
        self._document = document = shown_upright(document, self._page_words)
        size, clip = self._cutting(document, page, self.shown_framing(document))
        if (wanted := (document.id, page, size, clip)) == self._wanted:
            return

        def arrived(picture: QImage | Exception) -> None:
            if shiboken6.isValid(self) and wanted == self._wanted and isinstance(picture, QImage):
                self.picture = (clip, picture)
                self.update()

        if self._request:
            self._request.cancel()
        self._wanted = wanted
        self._request = self._pictures.request(document, page, size, clip, arrived)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fetch()

    def showEvent(self, event: QShowEvent) -> None:
        self._fetch()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._document and self._wanted:
                self._paint_folded(painter, self.shown_framing(self._document))
            else:
                painter.fillRect(self.rect(), surface("stripe"))
                painter.setPen(colour("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(GAP, 0, -GAP, 0), flags, self._empty)
            self._paint_frame(painter)

    def _paint_folded(self, painter: QPainter, framing: Framing) -> None:
        self.paint_places(painter, transform := framing.transform)
        for fold in framing.folds:
            transform = transform * QTransform.fromTranslate(-fold.hidden, 0)
            painter.setClipRect(self.rect().adjusted(round(fold.at), 0, 0, 0))
            self.paint_places(painter, transform)
            painter.setClipping(False)
            _paint_tear(painter, round(fold.at), self.height())

    def _paint_frame(self, painter: QPainter) -> None:
        """Rounds the corners, in the colour of the panel that a crop stands on."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        inner, corners = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), QPainterPath()
        corners.addRect(self.rect())
        corners.addRoundedRect(inner, RADIUS, RADIUS)
        painter.fillPath(corners, surface("panel"))
        ring(painter, inner, surface("line"), 1)

    def paint_places(self, painter: QPainter, transform: QTransform) -> None:
        painter.fillRect(self.rect(), surface("desk"))
        painter.fillRect(transform.mapRect(rect_of(WHOLE_PAGE)), PAPER)
        painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
        if self.picture:
            painter.setTransform(transform)
            painter.drawImage(rect_of(self.picture[0]), self.picture[1])
            painter.resetTransform()
        marks = (Mark(place.box, self._tone, current=place in self._current) for place in self.places)
        paint_marks(painter, ((mark, transform.mapRect(rect_of(mark.box))) for mark in marks), self.picture)


def _paint_tear(painter: QPainter, x: int, height: int) -> None:
    """Paints the zigzag that says that paper is left out here."""
    points = [QPointF(x + (-1) ** step * _TOOTH / 2, step * 2 * _TOOTH) for step in range(height // (2 * _TOOTH) + 2)]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for shade, width in ((colour("muted", 110, on_paper=True), 6), (PAPER, 4)):
        painter.setPen(QPen(shade, width))
        painter.drawPolyline(points)
