"""Shows one page, sharp at any zoom."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

import shiboken6
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, QTimer, Signal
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

from labeler.window.canvas.fitting import PageFit, fit_for_reading, fit_whole, fit_width, shown_upright, turned_size
from labeler.window.look.theme import colour, surface
from labeler.window.session.pictures import Pictures, Size
from schema.documents import Document, Page
from schema.geometry import WHOLE_PAGE, Box
from schema.words import PageWords

MARGIN = 30
"""Room for badges beside the page."""
READING_PIXELS = 19
_SMALLEST_WITH_CAPTION = 11
"""Heights of a line of print that is zoomed to."""
_TALLEST_LINE = 2.5
"""In widths of its box, which may hold one narrow letter."""
OVERVIEW_PIXELS = 4_000_000
WIDEST_ZOOM = 24_000
PAPER = QColor(Qt.GlobalColor.white)
"""In either theme."""
_SHADOW = (34, 14, 8, 4, 2)
"""Its opacity at each pixel from the paper."""


def rect_of(box: Box) -> QRectF:
    return QRectF(box.left, box.top, box.width, box.height)


def box_of(rect: QRectF) -> Box:
    return Box(rect.left(), rect.top(), rect.right(), rect.bottom())


def page_transform(width: float, height: float, turn: int) -> QTransform:
    """Returns the transform from 0..1 of a page to pixels of the turned page, which is `width` by `height`."""
    turning = QTransform().translate(0.5, 0.5).rotate(turn).translate(-0.5, -0.5)
    return turning * QTransform.fromScale(width, height)


def _paint_edge(painter: QPainter, paper: QRectF) -> None:
    """Paints a soft shadow, line by line: a blur would cost more than the page."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    shade = QColor(Qt.GlobalColor.black)
    for away, alpha in enumerate(_SHADOW):
        shade.setAlpha(alpha)
        painter.setPen(shade)
        painter.drawRect(paper.adjusted(-away - 1, -min(away, 1) - 1, away, away + (away > 0)))


class PageView(QAbstractScrollArea):
    """Shows a page: an overview at once, then the visible part at the screen's own resolution."""

    zoomed = Signal()
    drawn = Signal()
    turned_upright = Signal()
    """The shown page's words have come, and have turned it."""

    def __init__(self, pictures: Pictures) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.document: Document | None = None
        self.page = 1
        self.scale = 1.0
        self.fit_width = False
        self.turns_upright = False
        """Whether a page whose words lie turned is shown upright. Nothing is stored."""
        self._pictures = pictures
        self.shows_whole = False
        self.stage = self._stage()
        """The viewport's size beside the vertical scroll bar, so that the page doesn't jump as that comes and goes."""
        self.narrowing: Callable[[Document], int] = lambda _: 0
        """By how many pixels the view will be narrower than now once it shows a document."""
        self._fitted = True
        self._fitted_words: PageWords | None = None
        self._overview: QImage | None = None
        self._detail: tuple[Box, QImage] | None = None
        self._problem = ""
        self._requests: dict[str, Future[Any] | None] = {}
        self._pause = QTimer(self, singleShot=True, interval=50)
        self._pause.timeout.connect(self._sharpen)
        for bar in (self.horizontalScrollBar(), self.verticalScrollBar()):
            bar.setSingleStep(40)

    @property
    def shape(self) -> Page:
        return self.document.pages[self.page - 1] if self.document else Page(1, 1)

    @property
    def lies_sideways(self) -> bool:
        """Whether the lines of print are known to run up or down the screen."""
        return False

    @property
    def painted(self) -> bool:
        return self._overview is not None

    @property
    def is_waiting(self) -> bool:
        """Whether the page's picture is still on its way."""
        return bool(self.document) and self._overview is None and not self._problem

    def show_page(self, document: Document | None, page: int = 1, words: PageWords | None = None) -> None:
        """Shows the page. Words that come after it has opened don't change its size: someone may be about to click."""
        before = (self.document and self.document.id, self.page, self.shape)
        upright = shown_upright(document, words) if document and self.turns_upright else document
        self.document, self.page = upright, page
        if before == (document and document.id, page, self.shape):
            return
        self._overview = self._detail = None
        self._problem = ""
        self._fitted_words = words
        self.fit()
        if document:
            self._request("overview", self._overview_size(self.shape, words), WHOLE_PAGE)
            if upright is not document and before[:2] == (document.id, page):
                self.turned_upright.emit()

    def prepare(self, document: Document, page: int = 1, words: PageWords | None = None) -> Future[Any] | None:
        """Fetches a page that is likely to be shown next."""
        size = self._overview_size(document.pages[page - 1], words, self.narrowing(document))
        return self._pictures.request(document, page, size)

    def _stage(self) -> QSizeF:
        return QSizeF(self.size()) - QSizeF(self.verticalScrollBar().sizeHint().width(), 0)

    def _fit(self, page: Page, words: PageWords | None, *, whole: bool = False, narrower: int = 0) -> PageFit:
        room = QSizeF(max(50, self.stage.width() - narrower - 2 * MARGIN), max(50, self.stage.height() - 2 * MARGIN))
        if whole:
            return fit_whole(page, room)
        return fit_width(page, room) if self.fit_width else fit_for_reading(page, room, words)

    def _overview_size(self, page: Page, words: PageWords | None, narrower: int = 0) -> Size:
        scale = self._fit(page, words, narrower=narrower).scale * self.devicePixelRatioF()
        scale = min(scale, math.sqrt(OVERVIEW_PIXELS / (page.width * page.height)), 30_000 / max(page[:2]))
        return max(1, round(page.width * scale)), max(1, round(page.height * scale))

    def fit(self, *, whole: bool = False) -> None:
        """Sizes the page as when it opens, or with `whole` shows all of it, however small that makes it."""
        self._fitted = True
        self.shows_whole = whole
        self.verticalScrollBar().setValue(0)
        self._refit()

    def _refit(self) -> None:
        scale, centre = self._fit(self.shape, self._fitted_words, whole=self.shows_whole)
        self._set_scale(scale)
        if centre:
            self._centre_on(centre)

    def _centre_on(self, box: Box) -> None:
        self.scroll_by(self.rect_for(box).center() - QRectF(QPointF(), self.stage).center())

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        about = about or QRectF(self.viewport().rect()).center()
        anchor = self.to_page(about)
        fitted, width = self._fit(self.shape, None).scale, turned_size(self.shape)[0]
        self._set_scale(min(max(self.scale * factor, min(fitted / 4, self.scale)), max(fitted, WIDEST_ZOOM / width)))
        self._fitted = self.shows_whole = False
        self.scroll_by(self.transform.map(anchor) - about)

    def zoom_to(self, boxes: Sequence[Box], beside: Sequence[Box] = ()) -> Box:
        """Shows the boxes at reading size, with as many of those `beside` them as leave them readable.

        If that size can't hold all the boxes, the first one wins. Returns what it holds.
        """
        first = self.rect_for(boxes[0])
        line = max(first.width() if self.lies_sideways else first.height(), 1)
        line = min(line, _TALLEST_LINE * max(min(first.width(), first.height()), 1))
        shown = Box.union(boxes)
        if line * self._holding(shown) <= 0.4 * READING_PIXELS:
            shown = boxes[0]
        smallest = min(_SMALLEST_WITH_CAPTION, 0.9 * line * self._holding(shown))
        for other in beside:
            if line * self._holding(both := Box.union([shown, other])) >= smallest:
                shown = both
        self.zoom(min(READING_PIXELS / line, self._holding(shown)))
        self._centre_on(shown)
        return shown

    def _holding(self, box: Box) -> float:
        """Returns the zoom at which the box fills the view, but for room for a badge at each side."""
        rect = self.rect_for(box)
        width = max(self.stage.width() - 2 * MARGIN, self.stage.width() / 2)
        return min(width / max(rect.width(), 1), 0.85 * self.stage.height() / max(rect.height(), 1))

    def reveal(self, box: Box) -> None:
        rect, view = self.rect_for(box), QRectF(self.viewport().rect())
        if not view.adjusted(8, 8, -8, -8).contains(rect):
            self._centre_on(box)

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
        """The page's size on the screen, in whole device pixels, so that the overview is drawn without resampling."""
        ratio = self.devicePixelRatioF()
        width, height = (max(1, round(side * self.scale * ratio)) / ratio for side in turned_size(self.shape))
        return width, height

    @property
    def origin(self) -> QPointF:
        width, height = self.page_size
        view, ratio = self.stage, self.devicePixelRatioF()
        x = max(MARGIN, (view.width() - width) / 2) - self.horizontalScrollBar().value()
        y = max(MARGIN, (view.height() - height) / 2) - self.verticalScrollBar().value()
        return QPointF(round(x * ratio) / ratio, round(y * ratio) / ratio)

    @property
    def transform(self) -> QTransform:
        """The transform from the coordinates of places to the viewport's."""
        origin = self.origin
        return page_transform(*self.page_size, self.shape.turn) * QTransform.fromTranslate(origin.x(), origin.y())

    @property
    def in_view(self) -> Box:
        """The part of the page that the viewport shows."""
        visible = QRectF(self.viewport().rect()).intersected(self.rect_for(WHOLE_PAGE))
        return self.box_for(visible)

    def rect_for(self, box: Box) -> QRectF:
        return self.transform.mapRect(rect_of(box))

    def box_for(self, rect: QRectF) -> Box:
        return box_of(self.transform.inverted()[0].mapRect(rect)).clamped()

    def to_page(self, point: QPointF) -> QPointF:
        return self.transform.inverted()[0].map(point)

    def _moved(self) -> None:
        self.viewport().update()
        self._pause.start()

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
            if not shiboken6.isValid(self) or shown != (self.document and self.document.id, self.page):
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
            painter.fillRect(event.rect(), surface("desk"))
            if not self.document:
                return
            paper = self.rect_for(WHOLE_PAGE)
            _paint_edge(painter, paper)
            if self._overview is None:
                painter.fillRect(paper, PAPER)
            else:
                self._paint_picture(painter, WHOLE_PAGE, self._overview)
            if self._detail:
                self._paint_picture(painter, *self._detail)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._problem and self._overview is None:
                painter.setPen(colour("bad", on_paper=True))
                room = paper.intersected(QRectF(self.viewport().rect())).adjusted(12, 12, -12, -12)
                painter.drawText(room, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._problem)
            self.paint_over(painter)
        self.drawn.emit()

    def _paint_picture(self, painter: QPainter, clip: Box, picture: QImage) -> None:
        target = self.rect_for(clip)
        off = target.size() * self.devicePixelRatioF() - QSizeF(picture.size())
        # Smoothing costs several times a plain copy, which is all that a picture of the right size needs.
        painter.setRenderHint(
            QPainter.RenderHint.SmoothPixmapTransform, max(abs(off.width()), abs(off.height())) > 0.01
        )
        if self.shape.turn:
            painter.setTransform(self.transform)
            painter.drawImage(rect_of(clip), picture)
            painter.resetTransform()
        else:
            painter.drawImage(target, picture)

    def paint_over(self, painter: QPainter) -> None:
        """Lets a subclass draw on the page, in the viewport's coordinates."""

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._moved()

    def resizeEvent(self, event: QResizeEvent) -> None:
        before, self.stage = self.stage, self._stage()
        if self.stage == before:  # only a scroll bar came or went
            self._update_bars()
            self._moved()
        elif self._fitted:
            self._refit()
        else:
            self._set_scale(self.scale)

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
