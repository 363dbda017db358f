"""Thumbnails of the open document's pages, marked where its values are. Only those in view cost anything."""

from collections.abc import Collection, Iterator
from concurrent.futures import Future
from functools import partial
from typing import Any

import shiboken6
from PySide6.QtCore import QItemSelectionModel, QRect, QRectF, QSize, QSizeF, Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QFrame, QListView, QScrollBar, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from labeler.window.canvas.fitting import turned_size
from labeler.window.canvas.page_view import PAPER, page_transform, rect_of
from labeler.window.editor.open_document import OpenDocument
from labeler.window.kit.list_model import Index, ListModel
from labeler.window.look.painting import chip, fill, ring
from labeler.window.look.sizes import GAP, TIGHT, font
from labeler.window.look.theme import Tone, colour, surface
from labeler.window.pages.finder import Finder
from labeler.window.pages.values import pages_with_values, values_on_page
from schema.documents import Document, Page
from schema.geometry import WHOLE_PAGE, Box
from schema.wording import plural

WIDTH = 96
_PICTURE = QSizeF(66, 88)
_CAPTION = 18
_SMALLEST_MARK = QSizeF(5, 3)
_PAUSE_MS = 250
_MOST_PICTURES = 400
_URGENCY: tuple[Tone, ...] = ("open", "suggested", "good")
"""A page's count takes the first of these that any of its values has."""


class PageStrip(QListView):
    def __init__(self, editor: OpenDocument, finder: Finder) -> None:
        super().__init__()
        self.setAccessibleName("Pages")
        self.setFixedWidth(WIDTH)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBar(_TickedBar(self))
        self.editor, self.finder = editor, finder
        self.document: Document | None = None
        self.pictures: dict[int, QImage] = {}
        """By page. One that can't be drawn is null."""
        self._request: Future[Any] | None = None
        self._labels = editor.labels
        self._values: dict[int, list[tuple[Tone, list[Box]]]] = {}
        self._valued_pages: set[int] | None = None
        self._pages = _Pages(self)
        self.setModel(self._pages)
        self.setItemDelegate(_Thumbnail(self))
        self.pressed.connect(lambda index: editor.show_page(index.row() + 1))
        finder.changed.connect(self._repaint)
        # Marking pages of long tables is slow, so it waits for a pause between edits.
        self._settling = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._settling.timeout.connect(self._repaint)

    def refresh(self) -> None:
        editor = self.editor
        if editor.document != self.document:
            self._show_document(editor.document)
        if editor.labels is not self._labels:
            self._labels, self._values, self._valued_pages = editor.labels, {}, None
            self._settling.start()
        if self.currentIndex().row() != editor.page - 1:
            shown = self._pages.index(editor.page - 1, 0)
            self.selectionModel().setCurrentIndex(shown, QItemSelectionModel.SelectionFlag.ClearAndSelect)
            self.scrollTo(shown)

    def _show_document(self, document: Document | None) -> None:
        if self._request:
            self._request.cancel()
        if not (document and self.document and document.hash == self.document.hash):
            self.pictures = {}
        self.document, self._request = document, None
        self._pages.replace(range(1, len(document.pages) + 1) if document else ())

    def _repaint(self) -> None:
        self.viewport().update()
        self.verticalScrollBar().update()

    def values(self, page: int) -> list[tuple[Tone, list[Box]]]:
        if page not in self._values:
            self._values[page] = [
                (look.tone, [place.box for place in label.places if place.page == page])
                for _, label, look in values_on_page(self._labels, page)
            ]
        return self._values[page]

    def ticked_pages(self) -> Collection[int]:
        """Returns the pages that the scroll bar points out: those with hits while finding, else those with values."""
        if self.finder.text:
            return self.finder.hits.keys()
        if self._valued_pages is None:
            self._valued_pages = pages_with_values(self._labels)
        return self._valued_pages

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self._fetch_one()

    def _pages_in_view(self) -> Iterator[int]:
        first = max(0, self.indexAt(self.viewport().rect().topLeft()).row())
        for row in range(first, self._pages.rowCount()):
            if self.visualRect(self._pages.index(row, 0)).top() > self.viewport().height():
                return
            yield row + 1

    def _fetch_one(self) -> None:
        """Asks for one picture at a time, so that the shown page never queues behind a row of them."""
        document = self.document
        page = next((page for page in self._pages_in_view() if page not in self.pictures), None)
        if document and page and self._request is None:
            shape = document.pages[page - 1]
            scale = _scale(shape) * self.devicePixelRatioF()
            size = max(1, round(shape.width * scale)), max(1, round(shape.height * scale))
            arrived = partial(self._arrived, document, page)
            self._request = self.editor.session.pictures.request(document, page, size, then=arrived, can_wait=True)

    def _arrived(self, document: Document, page: int, picture: QImage | Exception) -> None:
        if shiboken6.isValid(self) and document == self.document:
            if len(self.pictures) >= _MOST_PICTURES:
                del self.pictures[next(iter(self.pictures))]
            self.pictures[page] = picture if isinstance(picture, QImage) else QImage()
            self._request = None
            self.viewport().update()


def _scale(page: Page) -> float:
    width, height = turned_size(page)
    return min(_PICTURE.width() / width, _PICTURE.height() / height)


class _Pages(ListModel[int]):
    def __init__(self, strip: PageStrip) -> None:
        super().__init__(strip, ["Page"])
        self._strip = strip

    def text(self, item: int, column: int) -> str:
        values, hits = len(self._strip.values(item)), len(self._strip.finder.hits.get(item, ()))
        parts = (f"Page {item}", values and plural(values, "value"), hits and f"found {plural(hits, 'time')}")
        return ", ".join(part for part in parts if part)


class _Thumbnail(QStyledItemDelegate):
    def __init__(self, strip: PageStrip) -> None:
        super().__init__(strip)
        self._strip = strip

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(round(_PICTURE.width()) + 2 * GAP, round(_PICTURE.height()) + _CAPTION + GAP + TIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        strip, page = self._strip, index.row() + 1
        if strip.document is None:
            return
        shape, cell = strip.document.pages[page - 1], QRectF(option.rect)
        is_shown = page == strip.editor.page
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if is_shown or option.state & QStyle.StateFlag.State_MouseOver:
            fill(painter, cell.adjusted(2, 2, -2, -1), surface("current" if is_shown else "hover"))
        width, height = (max(1, round(side * _scale(shape))) for side in turned_size(shape))
        left, top = cell.center().x() - width / 2, cell.top() + GAP + (_PICTURE.height() - height) / 2
        transform = page_transform(width, height, shape.turn) * QTransform.fromTranslate(round(left), round(top))
        self._paint_page(painter, page, transform)
        paper = transform.mapRect(rect_of(WHOLE_PAGE)).adjusted(-0.5, -0.5, 0.5, 0.5)
        ring(painter, paper, colour("open") if is_shown else surface("edge"), 1, radius=1)
        caption = QRectF(0, cell.top() + GAP + _PICTURE.height() + 1, _PICTURE.width(), _CAPTION)
        caption.moveLeft(cell.center().x() - caption.width() / 2)
        self._paint_caption(painter, page, caption, is_shown)
        painter.restore()

    def _paint_page(self, painter: QPainter, page: int, transform: QTransform) -> None:
        strip = self._strip
        painter.fillRect(transform.mapRect(rect_of(WHOLE_PAGE)), PAPER)
        if picture := strip.pictures.get(page):
            painter.save()
            painter.setTransform(transform, combine=True)
            painter.drawImage(rect_of(WHOLE_PAGE), picture)
            painter.restore()
        for tone, boxes in self._marked(page):
            ink = colour(tone, 170, on_paper=True)
            for box in boxes:
                rect = transform.mapRect(rect_of(box))
                mark = QRectF(rect.topLeft(), rect.size().expandedTo(_SMALLEST_MARK))
                mark.moveCenter(rect.center())
                painter.fillRect(mark, ink)

    def _marked(self, page: int) -> list[tuple[Tone, list[Box]]]:
        finder = self._strip.finder
        if finder.text:
            return [("open", [place.box for place in hit]) for hit in finder.hits.get(page, ())]
        return self._strip.values(page)

    def _paint_caption(self, painter: QPainter, page: int, rect: QRectF, is_shown: bool) -> None:
        """Paints the page's number and, at the right, how many marks it has."""
        tones = [tone for tone, _ in self._marked(page)]
        painter.setFont(font("small", bold=is_shown))
        painter.setPen(surface("text") if is_shown else colour("muted"))
        painter.drawText(rect, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter, str(page))
        if tones:
            painter.setFont(font("small"))
            text = str(len(tones))
            width = painter.fontMetrics().horizontalAdvance(text) + GAP + TIGHT
            tone = next((tone for tone in _URGENCY if tone in tones), tones[0])
            chip(painter, rect.adjusted(rect.width() - width, 2, 0, -2), text, tone)


class _TickedBar(QScrollBar):
    """Shows where in a long document the marked pages are, since only a few thumbnails are in view."""

    def __init__(self, strip: PageStrip) -> None:
        super().__init__(strip)
        self._strip = strip

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if document := self._strip.document:
            with QPainter(self) as painter:
                for page in self._strip.ticked_pages():
                    middle = round((page - 0.5) / len(document.pages) * (self.height() - 2))
                    painter.fillRect(QRect(2, middle, self.width() - 4, 2), colour("open"))
