"""Shows one page, sharp at any zoom."""

import math
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from labeler.window.pages import Pictures, Size
from labeler.window.theme import is_dark
from schema.documents import Document, Page
from schema.geometry import WHOLE_PAGE, Box

MARGIN = 26
"""Room for badges beside the page."""
NARROWEST_FIT = 380
"""A long till roll is scrolled rather than shrunk below this width."""
READING_PIXELS = 19
OVERVIEW_PIXELS = 4_000_000
WIDEST_ZOOM = 24_000


def rect_of(box: Box) -> QRectF:
    return QRectF(box.left, box.top, box.width, box.height)


def box_of(rect: QRectF) -> Box:
    return Box(rect.left(), rect.top(), rect.right(), rect.bottom())


def page_transform(width: float, height: float, turn: int) -> QTransform:
    """From 0..1 of a page to pixels of the turned page, which measures `width` by `height`."""
    turning = QTransform().translate(0.5, 0.5).rotate(turn).translate(-0.5, -0.5)
    return turning * QTransform.fromScale(width, height)


def turned_size(page: Page) -> tuple[float, float]:
    return (page.height, page.width) if page.turn % 180 else (page.width, page.height)


class PageView(QAbstractScrollArea):
    """An overview of the whole page shows at once; the visible part follows at the screen's own resolution."""

    zoomed = Signal()
    drawn = Signal()

    def __init__(self, pictures: Pictures) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.document: Document | None = None
        self.page = 1
        self.scale = 1.0
        self.fit_width = False
        self._pictures = pictures
        self._fitted = True
        self._overview: QImage | None = None
        self._detail: tuple[Box, QImage] | None = None
        self._problem = ""
        self._requests: dict[str, Future[Any] | None] = {}
        self._settled = QTimer(self, singleShot=True, interval=50)
        self._settled.timeout.connect(self._sharpen)
        for bar in (self.horizontalScrollBar(), self.verticalScrollBar()):
            bar.setSingleStep(40)

    @property
    def shape(self) -> Page:
        return self.document.pages[self.page - 1] if self.document else Page(1, 1)

    @property
    def painted(self) -> bool:
        return self._overview is not None

    def show_page(self, document: Document | None, page: int = 1) -> None:
        before = (self.document and self.document.id, self.page, self.shape)
        self.document, self.page = document, page
        if before == (document and document.id, page, self.shape):
            return
        self._overview, self._detail, self._problem = None, None, ""
        self.fit()
        if document:
            self._request("overview", self._overview_size(self.shape), WHOLE_PAGE)

    def prepare(self, document: Document, page: int = 1) -> Future[Any] | None:
        """Fetches a page that is likely to be shown next."""
        return self._pictures.request(document, page, self._overview_size(document.pages[page - 1]))

    def _fit_scale(self, page: Page) -> float:
        room, (width, height) = self.maximumViewportSize(), turned_size(page)
        across = max(50, room.width() - 2 * MARGIN - self.verticalScrollBar().sizeHint().width()) / width
        down = max(50, room.height() - 2 * MARGIN) / height
        return across if self.fit_width else min(across, max(down, NARROWEST_FIT / width))

    def _overview_size(self, page: Page) -> Size:
        scale = self._fit_scale(page) * self.devicePixelRatioF()
        scale = min(scale, math.sqrt(OVERVIEW_PIXELS / (page.width * page.height)), 30_000 / max(page[:2]))
        return max(1, round(page.width * scale)), max(1, round(page.height * scale))

    def fit(self) -> None:
        self._set_scale(self._fit_scale(self.shape))
        self._fitted = True
        self.verticalScrollBar().setValue(0)

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        about = about or QRectF(self.viewport().rect()).center()
        anchor = self.to_page(about)
        fitted, width = self._fit_scale(self.shape), turned_size(self.shape)[0]
        self._set_scale(min(max(self.scale * factor, fitted / 4), max(fitted, WIDEST_ZOOM / width)))
        self._fitted = False
        self.scroll_by(self.transform.map(anchor) - about)

    def zoom_to(self, boxes: Sequence[Box]) -> None:
        """Shows the boxes at reading size. If that can't hold them all, the first one wins."""
        first, view = self.transform.mapRect(rect_of(boxes[0])), self.viewport().rect()
        readable = READING_PIXELS / max(min(first.width(), first.height()), 1)
        for box in (Box.union(boxes), boxes[0]):
            rect = self.transform.mapRect(rect_of(box))
            holding = min(0.8 * view.width() / max(rect.width(), 1), 0.85 * view.height() / max(rect.height(), 1))
            if holding > 0.4 * readable:
                break
        self.zoom(min(readable, holding))
        self.scroll_by(self.transform.mapRect(rect_of(box)).center() - QRectF(self.viewport().rect()).center())

    def reveal(self, box: Box) -> None:
        rect, view = self.transform.mapRect(rect_of(box)), QRectF(self.viewport().rect())
        if not view.adjusted(8, 8, -8, -8).contains(rect):
            self.scroll_by(rect.center() - view.center())

    def scroll_by(self, delta: QPointF) -> None:
        for bar, step in ((self.horizontalScrollBar(), delta.x()), (self.verticalScrollBar(), delta.y())):
            bar.setValue(bar.value() + round(step))

    def _set_scale(self, scale: float) -> None:
        self.scale = scale
        self._update_bars()
        self._moved()
        self.zoomed.emit()

    def _update_bars(self) -> None:
        view = self.viewport().size()
        bars = ((self.horizontalScrollBar(), view.width()), (self.verticalScrollBar(), view.height()))
        for (bar, room), length in zip(bars, self.page_size, strict=True):
            bar.setRange(0, max(0, round(length + 2 * MARGIN - room)))
            bar.setPageStep(room)

    @property
    def page_size(self) -> tuple[float, float]:
        """On the screen, in whole device pixels, so that the overview is drawn without resampling."""
        ratio = self.devicePixelRatioF()
        width, height = (max(1, round(side * self.scale * ratio)) / ratio for side in turned_size(self.shape))
        return width, height

    @property
    def origin(self) -> QPointF:
        (width, height), view, ratio = self.page_size, self.viewport().size(), self.devicePixelRatioF()
        x = max(MARGIN, (view.width() - width) / 2) - self.horizontalScrollBar().value()
        y = max(MARGIN, (view.height() - height) / 2) - self.verticalScrollBar().value()
        return QPointF(round(x * ratio) / ratio, round(y * ratio) / ratio)

    @property
    def transform(self) -> QTransform:
        """From the coordinates of places to the viewport's."""
        origin = self.origin
        return page_transform(*self.page_size, self.shape.turn) * QTransform.fromTranslate(origin.x(), origin.y())

    @property
    def in_view(self) -> Box:
        """The part of the page that the viewport shows."""
        visible = QRectF(self.viewport().rect()).intersected(self.transform.mapRect(rect_of(WHOLE_PAGE)))
        return box_of(self.transform.inverted()[0].mapRect(visible)).clamped()

    def to_page(self, point: QPointF) -> QPointF:
        return self.transform.inverted()[0].map(point)

    def _moved(self) -> None:
        self.viewport().update()
        self._settled.start()

    def _sharpen(self) -> None:
        if not self.document or not self.isVisible():
            return
        full = [side * self.scale * self.devicePixelRatioF() for side in self.shape[:2]]
        if self._overview is not None and abs(self._overview.width() - full[0]) < 1:
            self._detail = None
            return
        clip = self.in_view
        size = round(clip.width * full[0]), round(clip.height * full[1])
        if min(size) > 0:
            self._request("detail", size, clip)

    def _request(self, purpose: str, size: Size, clip: Box) -> None:
        assert self.document
        shown = (self.document.id, self.page)

        def arrived(picture: QImage | Exception) -> None:
            if shown != (self.document and self.document.id, self.page):
                return
            if isinstance(picture, Exception):
                self._problem = f"This page can't be shown. {picture}"
            elif purpose == "overview":
                self._overview = picture
            else:
                self._detail = (clip, picture)
            self.viewport().update()

        if earlier := self._requests.get(purpose):
            earlier.cancel()
        self._requests[purpose] = self._pictures.request(self.document, self.page, size, clip, arrived)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor("#141517" if is_dark() else "#d9dce1"))
            if not self.document:
                return
            paper = self.transform.mapRect(rect_of(WHOLE_PAGE))
            painter.fillRect(paper, QColor("white"))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setTransform(self.transform)
            if self._overview is not None:
                painter.drawImage(rect_of(WHOLE_PAGE), self._overview)
            if self._detail:
                painter.drawImage(rect_of(self._detail[0]), self._detail[1])
            painter.resetTransform()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._problem and self._overview is None:
                painter.setPen(QColor("black"))
                room = paper.intersected(QRectF(self.viewport().rect())).adjusted(12, 12, -12, -12)
                painter.drawText(room, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._problem)
            self.paint_over(painter)
        self.drawn.emit()

    def paint_over(self, painter: QPainter) -> None:
        """For what a subclass draws on the page, in the viewport's coordinates."""

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._moved()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_scale(self._fit_scale(self.shape) if self._fitted else self.scale)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(1.0015 ** event.angleDelta().y(), event.position())
        else:
            super().wheelEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom(1 + event.value(), event.position())
            return True
        return super().viewportEvent(event)
