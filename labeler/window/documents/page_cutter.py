"""A document's pages side by side, where a click between two of them cuts."""

from concurrent.futures import Future
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QLineF, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem
from shiboken6 import isValid

from labeler.window.kit.actions import Action, bind, context_menu
from labeler.window.kit.list_model import Index, ListModel, Role
from labeler.window.look.icons import paint_icon
from labeler.window.look.painting import chip, fill, ring
from labeler.window.look.sizes import APART, GAP, ICON, TIGHT, font
from labeler.window.look.theme import colour, surface
from labeler.window.session.pictures import Pictures
from projects.splitting.parts import Pages, parts_at
from schema.documents import Document

SIDES = (72, 120, 230, 370)
"""The widths that a page can be shown at."""
_TALL = 1.3
_GUTTER = APART + GAP
_CAPTION = APART + TIGHT

_ACTIONS = (
    Action("cut", "Cut or join before this page", "", lambda view: view.toggle_cut(view.page), ("Space",)),
    Action("leave_out", "Leave out or keep this page", "", lambda view: view.toggle_page(), ("Del", "Backspace")),
    Action("larger", "Larger pages", "", lambda view: view.zoom(1), ("+", "=", "Ctrl++"), icon="zoom-in"),
    Action("smaller", "Smaller pages", "", lambda view: view.zoom(-1), ("-", "Ctrl+-"), icon="zoom-out"),
)


class PageCutter(QListView):
    """Draws only the pages in view, so their number costs nothing."""

    changed = Signal()

    def __init__(self, pictures: Pictures, document: Document) -> None:
        super().__init__()
        self.document = document
        self.cuts: set[int] = set()
        """The pages that have a cut before them."""
        self.left_out: set[int] = set()
        self.part_of: dict[int, int] = {}
        self.starts: set[int] = set()
        self.hovered_cut = 0
        self.side = SIDES[1]
        self._pictures = pictures
        self._asked: dict[int, Future[Any] | None] = {}
        self._failed: set[int] = set()
        self.setAccessibleName("Pages")
        self.setModel(_Pages(self))
        self.setItemDelegate(_PagePainter(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMouseTracking(True)
        self.verticalScrollBar().valueChanged.connect(self._forget_unseen)
        bind(_ACTIONS, self)
        self._follow()

    @property
    def parts(self) -> list[Pages]:
        return parts_at(len(self.document.pages), self.cuts, self.left_out)

    @property
    def page(self) -> int:
        return self.currentIndex().row() + 1

    def go_to(self, page: int) -> None:
        self.setCurrentIndex(self.model().index(page - 1, 0))

    def set_cuts(self, cuts: set[int]) -> None:
        self.cuts = cuts
        self._follow()

    def toggle_cut(self, page: int) -> None:
        if page > 1:
            self.set_cuts(self.cuts ^ {page})

    def toggle_page(self) -> None:
        self.left_out ^= {self.page}
        self._follow()

    def zoom(self, by: int) -> None:
        self.side = SIDES[min(max(SIDES.index(self.side) + by, 0), len(SIDES) - 1)]
        self.stop_fetching()
        self.doItemsLayout()
        self.scrollTo(self.currentIndex())

    def _follow(self) -> None:
        parts = self.parts
        self.part_of = {page: number for number, pages in enumerate(parts, 1) for page in pages}
        self.starts = {pages[0] for pages in parts}
        if (index := self.currentIndex()).isValid():
            self.model().dataChanged.emit(index, index)  # for a screen reader
        self.viewport().update()
        self.changed.emit()

    def cell(self, page: int) -> QRect:
        return self.visualRect(self.model().index(page - 1, 0))

    def _cut_at(self, point: QPoint) -> int:
        """Returns the page that a cut at this point would come before, or 0. The end of a line of pages counts too."""
        if not (index := self.indexAt(point)).isValid():
            index = self.indexAt(point - QPoint(_GUTTER, 0))
            page = index.row() + 2 if index.isValid() else 0
        elif point.x() - self.visualRect(index).left() < _GUTTER + GAP:
            page = index.row() + 1
        else:
            page = index.row() + 2 if self.visualRect(index).right() - point.x() < GAP else 0
        return page if 1 < page <= len(self.document.pages) else 0

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (page := self._cut_at(event.position().toPoint())):
            self.toggle_cut(page)
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self._cut_at(event.position().toPoint()))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(0)

    def _hover(self, page: int) -> None:
        if page != self.hovered_cut:
            self.hovered_cut = page
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if page else Qt.CursorShape.ArrowCursor)
            self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
        if event.key() in steps:  # Qt's own stop at the end of a line
            self.go_to(min(max(self.page + steps[event.key()], 1), len(self.document.pages)))
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        context_menu(self, event.globalPos(), self.actions()[:2], self.actions()[2:])

    def paper(self, page: int) -> QSize:
        """Returns the size at which a page is shown, turned as the person has it."""
        shape = self.document.pages[page - 1]
        aspect = 1 / shape.aspect if shape.turn % 180 else shape.aspect
        width = min(self.side, self.side * _TALL * aspect)
        return QSize(max(1, round(width)), max(1, round(width / aspect)))

    def picture(self, page: int) -> QImage | None:
        """Returns the page's picture, unturned, or else asks for it."""
        paper = self.paper(page) * self.devicePixelRatioF()
        if self.document.pages[page - 1].turn % 180:
            paper.transpose()
        size = (paper.width(), paper.height())
        kept = self._pictures.kept(self.document, page, size)
        if kept is None and page not in self._asked and page not in self._failed:
            self._asked[page] = self._pictures.request(self.document, page, size, then=partial(self._arrived, page))
        return kept

    def _arrived(self, page: int, picture: QImage | Exception) -> None:
        if isValid(self):
            self._asked.pop(page, None)
            if isinstance(picture, Exception):
                self._failed.add(page)
            self.viewport().update()

    def _forget_unseen(self) -> None:
        for page in [page for page in self._asked if not self.cell(page).intersects(self.viewport().rect())]:
            self._cancel(page)

    def stop_fetching(self) -> None:
        for page in list(self._asked):
            self._cancel(page)

    def _cancel(self, page: int) -> None:
        if future := self._asked.pop(page):
            future.cancel()


class _Pages(ListModel[int]):
    def __init__(self, view: PageCutter) -> None:
        super().__init__(view, ["Page"], range(1, len(view.document.pages) + 1))
        self._view = view

    def cell(self, item: int, column: int, role: int) -> str | None:
        if role != Role.AccessibleTextRole:
            return None
        part = self._view.part_of.get(item)
        return f"Page {item}, in part {part}" if part else f"Page {item}, left out"


class _PagePainter(QStyledItemDelegate):
    """Paints a page with the gutter before it. A band runs behind the pages of one part."""

    def __init__(self, view: PageCutter) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        side = self._view.side
        return QSize(_GUTTER + side + 2 * GAP, round(side * _TALL) + _CAPTION + 3 * GAP)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, page = self._view, index.row() + 1
        cell = QRectF(option.rect).adjusted(0, GAP, 0, 0)
        card = cell.adjusted(_GUTTER, 0, 0, 0)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        is_joined = page > 1 and page not in view.cuts
        if is_joined:
            painter.fillRect(QRectF(cell.left(), cell.top(), _GUTTER + GAP, cell.height()), surface("desk"))
        fill(painter, card, surface("desk"))
        if page < len(view.document.pages) and page + 1 not in view.cuts:
            painter.fillRect(card.adjusted(GAP, 0, 0, 0), surface("desk"))
        self._paint_paper(painter, page, card.adjusted(GAP, GAP, -GAP, -_CAPTION))
        self._paint_caption(painter, page, QRectF(card.left(), card.bottom() - _CAPTION, card.width(), _CAPTION))
        if page in view.cuts or page == view.hovered_cut:
            self._paint_cut(painter, QRectF(cell.left(), cell.top(), _GUTTER, cell.height()), page in view.cuts)
        elif is_joined:
            painter.setPen(QPen(surface("edge"), 1, Qt.PenStyle.DashLine))
            middle = cell.left() + _GUTTER / 2
            painter.drawLine(QLineF(middle, cell.top() + APART, middle, cell.bottom() - APART))
        painter.restore()

    def _paint_paper(self, painter: QPainter, page: int, room: QRectF) -> None:
        view = self._view
        paper = QRectF(QPoint(), view.paper(page))
        paper.moveCenter(room.center())
        painter.save()
        painter.setOpacity(0.25 if page in view.left_out else 1)
        if (picture := view.picture(page)) is None:
            painter.fillRect(paper, surface("panel"))
        else:
            turn = view.document.pages[page - 1].turn
            unturned = paper.transposed() if turn % 180 else QRectF(paper)
            unturned.moveCenter(QPoint())
            painter.translate(paper.center())
            painter.rotate(turn)
            painter.drawImage(unturned, picture)
        painter.restore()
        if page == view.page and view.hasFocus():
            ring(painter, paper.adjusted(-2, -2, 2, 2), colour("open"), 2, 2)

    def _paint_caption(self, painter: QPainter, page: int, room: QRectF) -> None:
        view = self._view
        room = room.adjusted(GAP, TIGHT + 1, -GAP, -TIGHT - 1)
        painter.setFont(font("small"))
        painter.setPen(colour("muted"))
        caption = f"{page}, left out" if page in view.left_out else str(page)
        painter.drawText(room, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, caption)
        if page in view.starts:
            painter.setFont(font("small", bold=True))
            text = f"Part {view.part_of[page]}"
            room.setWidth(painter.fontMetrics().horizontalAdvance(text) + 2 * GAP)
            chip(painter, room, text, "open", solid=True)

    def _paint_cut(self, painter: QPainter, gutter: QRectF, is_made: bool) -> None:
        shade = colour("open" if is_made else "muted")
        middle = gutter.center()
        painter.setPen(QPen(shade, 1.5, Qt.PenStyle.DashLine))
        for top, bottom in ((gutter.top(), middle.y() - ICON), (middle.y() + ICON, gutter.bottom())):
            painter.drawLine(round(middle.x()), round(top), round(middle.x()), round(bottom))
        sign = QRect(0, 0, ICON, ICON)
        sign.moveCenter(middle.toPoint())
        paint_icon(painter, sign, "scissors", shade)
