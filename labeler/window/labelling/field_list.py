"""Every field of the open document, with its number, value and state."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from labeler.window.labelling.desk import Desk
from labeler.window.labelling.looks import look, value_text
from labeler.window.rows import RowList
from labeler.window.theme import colour


class FieldList(RowList):
    def __init__(self, desk: Desk) -> None:
        super().__init__("Fields")
        self._desk = desk
        self.clicked.connect(self._clicked)

    def _clicked(self, index: QModelIndex | QPersistentModelIndex) -> None:
        self._desk.select(self._desk.sheet.slots[index.row()])

    def refresh(self) -> None:
        slots = self._desk.sheet.slots if self._desk.document else []
        self.show_rows(len(slots), slots.index(self._desk.slot) if self._desk.slot in slots else None)

    def describe(self, row: int) -> str:
        sheet = self._desk.sheet
        label = sheet.label(slot := sheet.slots[row])
        return f"{sheet.number(slot)} {slot.name}: {value_text(label)} ({look(label).state})"

    def paint_row(self, painter: QPainter, rect: QRect, row: int) -> None:
        sheet = self._desk.sheet
        label = sheet.label(slot := sheet.slots[row])
        style, metrics = look(label), self.fontMetrics()
        badge = QRectF(rect.left() + 9, rect.center().y() - 8.5, 21, 19)
        filled = style.line == Qt.PenStyle.SolidLine
        painter.setPen(QPen(colour(style.tone), 1.2))
        painter.setBrush(colour(style.tone) if filled else Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(badge, 9.5, 9.5)
        painter.setPen(self.palette().base().color() if filled else colour(style.tone))
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, str(sheet.number(slot)))
        state_width = metrics.horizontalAdvance(style.state) + 14
        longest = max(metrics.horizontalAdvance(other.name) for other in sheet.slots[:60])
        name_width = min(longest + 10, int(rect.width() * 0.38))
        self.draw_text(painter, rect.adjusted(36, 0, 36 + name_width - rect.width(), 0), slot.name, "muted")
        value_tone = "muted" if label and label.reason else None
        self.draw_text(painter, rect.adjusted(40 + name_width, 0, -state_width, 0), value_text(label), value_tone)
        self.draw_text(painter, rect.adjusted(0, 0, -8, 0), style.state, style.tone, right=True)
