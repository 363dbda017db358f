"""Every field of the open document, with its number, value and state."""

from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QResizeEvent

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.looks import slot_look, slot_text
from labeler.window.kit.list_model import Index
from labeler.window.kit.rows import RowList
from labeler.window.look.theme import colour
from schema.fields import FieldDef, TableDef
from schema.nesting.headings import group_and_name

_NAME_SHARE = 0.38
"""Of the width. A longer name gets a line of its own, above the value."""
_INDENT = 12


class _Name(NamedTuple):
    own: str
    indent: int
    heading: str
    """The group's name, over its first member."""


class FieldList(RowList):
    def __init__(self, editor: LabelEditor) -> None:
        super().__init__("Fields")
        self._editor = editor
        self._name_width = 0
        self.names: list[_Name] = []
        self.clicked.connect(self._clicked)

    def _clicked(self, index: Index) -> None:
        self._editor.select(self._editor.labels.lines[index.row()])

    def refresh(self) -> None:
        editor = self._editor
        names = [slot.name for slot in editor.labels.lines] if editor.document else []
        current = editor.slot.name if editor.slot else None
        self.show_rows(len(names), names.index(current) if current and current in names else None)
        self._fit_names()

    def _names(self) -> list[_Name]:
        labels = self._editor.labels
        parts: list[FieldDef | TableDef] = [*labels.schema.fields, *labels.schema.tables]
        grouped = {part.name: group_and_name(part) for part in parts}
        names, above = [], ""
        for slot in labels.lines[: self.count]:
            group, own = grouped.get(slot.name, ("", slot.name))
            names.append(_Name(own, _INDENT if group else 0, group if group != above else ""))
            above = group
        return names

    def _fit_names(self) -> None:
        metrics, line = self.fontMetrics(), self.verticalHeader().defaultSectionSize()
        self.names = self._names()
        widths = [metrics.horizontalAdvance(name.own) + name.indent + 10 for name in self.names]
        self._name_width = max((width for width in widths if width <= self.width() * _NAME_SHARE), default=0)
        for row, (name, width) in enumerate(zip(self.names, widths, strict=True)):
            height = line + metrics.height() if width > self._name_width else line
            self.setRowHeight(row, height + self._heading_height(name))

    def _heading_height(self, name: _Name) -> int:
        return self.fontMetrics().height() + 5 if name.heading else 0

    def _paint_heading(self, painter: QPainter, rect: QRect, heading: str) -> None:
        painter.fillRect(rect, self.palette().base())
        painter.save()
        font = painter.font()
        font.setBold(True)
        painter.setFont(font)
        self.draw_text(painter, rect.adjusted(8, 2, -30, 0), heading, "muted", ends=True)
        painter.restore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_names()
        if self.current is not None:
            self.scrollTo(self.model().index(self.current, 0))

    def _warning(self, name: str) -> str:
        return " ".join(text for slot, text in self._editor.warnings.items() if slot.name == name)

    def describe(self, row: int) -> str:
        labels = self._editor.labels
        slot = labels.lines[row]
        state = slot_look(labels, slot).state
        return f"{labels.number(slot)} {slot.name}: {slot_text(labels, slot)} ({state}) {self._warning(slot.name)}"

    def paint_row(self, painter: QPainter, rect: QRect, row: int) -> None:
        labels = self._editor.labels
        slot = labels.lines[row]
        style, label = slot_look(labels, slot), labels.shown(slot)
        line = self.verticalHeader().defaultSectionSize()
        name = self.names[row]
        if above := self._heading_height(name):
            self._paint_heading(painter, QRect(rect.left(), rect.top(), rect.width(), above), name.heading)
        rect = rect.adjusted(name.indent, above, 0, 0)
        name_width = self._name_width - name.indent
        two_lines = rect.height() > line
        badge = QRectF(rect.left() + 8, rect.center().y() - 8.5, 23, 19)
        filled = style.line == Qt.PenStyle.SolidLine
        painter.setPen(QPen(colour(style.tone), 1.2))
        painter.setBrush(colour(style.tone) if filled else Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(badge, 9.5, 9.5)
        painter.setPen(self.palette().base().color() if filled else colour(style.tone))
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, str(labels.number(slot)))
        state_width = self.fontMetrics().horizontalAdvance(style.state) + 14
        name_rect = QRect(rect.left() + 36, rect.top(), rect.width() - 44 if two_lines else name_width, line)
        self.draw_text(painter, name_rect, name.own, "muted", ends=True)
        rect = rect.adjusted(0, rect.height() - line, 0, 0)
        self.draw_text(painter, rect.adjusted(0, 0, -8, 0), style.state, style.tone, right=True)
        value_rect = rect.adjusted(36 if two_lines else 40 + name_width, 0, -state_width, 0)
        text = slot_text(labels, slot)
        if self._warning(slot.name):
            self.draw_text(painter, value_rect, f"⚠ {text}", "warning")
        elif style.line == Qt.PenStyle.DotLine:
            self.draw_text(painter, value_rect, text, style.tone)
        else:
            self.draw_text(painter, value_rect, text, "muted" if label and label.reason else None)
