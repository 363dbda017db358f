"""One label in the grid: its crop, its value, its document, its state and any warning."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from labeler.window.by_field.excerpt import Excerpt
from labeler.window.by_field.items import TileItem
from labeler.window.editor.looks import TO_CHOOSE, LabelLook, look, suggestion_look, value_text, written_text
from labeler.window.editor.reading_buttons import choice_hints
from labeler.window.kit.cards import Card
from labeler.window.look.painting import fill, ring
from labeler.window.look.sizes import GAP, font
from labeler.window.look.theme import Tone, colour, surface
from labeler.window.session.session import Session
from schema.nesting.titles import title_of

_INSET = GAP
_LEGIBLE_PAGE = 400
_WRAPPED = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap


def item_look(item: TileItem) -> LabelLook:
    if item.to_choose:
        return TO_CHOOSE
    if item.suggestion is None:
        return LabelLook("suggesting…", "muted") if item.waiting else look(item.stored)
    return suggestion_look(item.suggestion)


def item_text(item: TileItem) -> str:
    return written_text(item.label) if item.to_choose else value_text(item.label, item.field)


def item_title(item: TileItem) -> str:
    if item.is_extra:
        return f"{item.document.name} · {title_of(item.target.name)}"
    return f"{item.document.name} · row {item.row_number}" if item.row else item.document.name


def notes(item: TileItem, page: int) -> list[tuple[str, Tone]]:
    found: list[tuple[str, Tone]] = [(f"⚠ {warning}", "warning") for warning in item.warnings]
    if item.to_choose:
        found.insert(0, ("   ".join(choice_hints(item.to_choose)), "open"))
    if item.suggestion and item.suggestion.from_memory:
        found.append(("Remembered from similar documents, not read on this page.", "suggested"))
    if item.suggestion and item.suggestion.why:
        found.append((item.suggestion.why, "suggested"))
    if item.label is None and not item.waiting:
        found.append(("Nothing is suggested. E types the value.", "muted"))
    if note := _box_note(item, page):
        found.append((note, "muted"))
    return found


def _box_note(item: TileItem, page: int) -> str:
    if item.places:
        return "" if item.shows_every_place else "It is printed in more places. O shows them."
    pages = len(item.document.pages)
    if pages > 1:
        return f"Page {page} of {pages}. [ and ] turn the pages."
    return "It has no box on the page." if item.label and item.label.value else ""


class Tile(Card):
    def __init__(self, session: Session, value_lines: int, parent: QWidget) -> None:
        super().__init__(parent)
        self.item: TileItem | None = None
        self.page = 1
        self.excerpt = Excerpt(session)
        self.excerpt.setParent(self)
        self._value_lines = value_lines
        self._current = False
        self._drawn: TileItem | None = None

    @property
    def shown(self) -> bool:
        """Whether this value has been on the screen beside its picture, and still is."""
        if not (self.item and self._drawn and self.excerpt.seen) or self.visibleRegion().isEmpty():
            return False
        return self._drawn.label == self.item.label

    @property
    def tells_all(self) -> bool:
        """Whether the tile is enough to check by: the whole value, and its box or else a legible, only page."""
        if not (item := self.item) or not self._fits(item_text(item)):
            return False
        return bool(item.places) or (len(item.document.pages) == 1 and self.excerpt.height() >= _LEGIBLE_PAGE)

    def show_item(self, item: TileItem | None, current: bool) -> None:
        if item is self.item and item and current == self._current:
            return
        self.item, self._current = item, current
        self.turn_to(self.page)
        if item:
            self.setAccessibleName(f"{item_title(item)}: {item_text(item)}, {item_look(item).state}")
            self.setAccessibleDescription(" ".join(text for text, _ in notes(item, self.page)))

    def turn_to(self, page: int) -> None:
        """Shows that page of a label without a box. One with a box stays on its own page."""
        self.update()
        if (item := self.item) is None:
            self.excerpt.clear("Removed from the project")
            return
        self.page = item.places[0].page if item.places else min(max(page, 1), len(item.document.pages))
        self.excerpt.show_page(item.document, self.page, item.places, item_look(item), whole=not item.places)

    @property
    def _value_font(self) -> QFont:
        return font("large" if self._value_lines == 1 else "body", bold=not (self.item and self.item.suggestion))

    def _line(self, top: int, height: int) -> QRect:
        return QRect(_INSET, top, self.width() - 2 * _INSET, height)

    @property
    def value_rect(self) -> QRect:
        height = QFontMetrics(self._value_font).size(0, "\n".join("X" * self._value_lines)).height() + 2
        return self._line(self.height() - _INSET - self.fontMetrics().height() - height, height)

    def _fits(self, text: str) -> bool:
        room = self.value_rect
        needed = QFontMetrics(self._value_font).boundingRect(room, _WRAPPED, text)
        return needed.width() <= room.width() and needed.height() <= room.height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        top = _INSET + self.fontMetrics().height() + 1
        self.excerpt.setGeometry(self._line(top, self.value_rect.top() - 3 - top))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            rect = QRectF(self.rect()).adjusted(1, 1, -1, -1)
            fill(painter, rect, surface("panel"))
            ring(painter, rect, colour("open") if self._current else surface("line"), 2 if self._current else 1)
            if self.item:
                self._paint_words(painter, self.item)
        self._drawn = self.item

    def _paint_words(self, painter: QPainter, item: TileItem) -> None:
        metrics, state = self.fontMetrics(), item_look(item)
        head = self._line(_INSET - 2, metrics.height())
        painter.setPen(colour(state.tone))
        painter.drawText(head, Qt.AlignmentFlag.AlignRight, state.state)
        painter.setPen(colour("muted"))
        room = head.width() - metrics.horizontalAdvance(state.state) - 8
        painter.drawText(head, 0, metrics.elidedText(item_title(item), Qt.TextElideMode.ElideMiddle, room))
        value = item_text(item)
        while not self._fits(value) and len(value) > 2:
            value = value[: min(len(value) * 9 // 10, len(value) - 2)] + "…"
        painter.setFont(self._value_font)
        painter.setPen(colour(state.tone) if item.suggestion else self.palette().text().color())
        written = painter.drawText(self.value_rect, _WRAPPED, value)
        self._paint_notes(painter, item, max(written.bottom(), self.value_rect.top()) + 1)

    def _paint_notes(self, painter: QPainter, item: TileItem, top: int) -> None:
        """Writes as many whole notes as fit under the value. If not even the first does, it is cut short."""
        if not (said := notes(item, self.page)):
            return
        metrics, room = self.fontMetrics(), self._line(top, self.height() - _INSET - top + 2)
        painter.setFont(self.font())
        painter.setPen(colour(said[0][1]))
        for count in range(1 if item.to_choose else len(said), 0, -1):
            text = " ".join(text for text, _ in said[:count])
            needed = metrics.boundingRect(room, _WRAPPED, text)
            if needed.height() <= room.height() and needed.width() <= room.width():
                painter.drawText(room, _WRAPPED, text)
                return
        painter.drawText(room, 0, metrics.elidedText(said[0][0], Qt.TextElideMode.ElideRight, room.width()))
