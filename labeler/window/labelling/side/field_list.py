"""Every field of the open document, with its number, value and state."""

from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QResizeEvent

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.looks import CHECKED, SUGGESTED, LabelLook, slot_look, slot_text, slot_title
from labeler.window.kit.list_model import Index
from labeler.window.kit.rows import RowList
from labeler.window.look.icons import paint_icon
from labeler.window.look.painting import chip
from labeler.window.look.sizes import GAP, ICON, TIGHT, WIDE, font
from labeler.window.look.theme import Tone, colour, surface
from schema.fields import FieldDef, TableDef
from schema.labels import Slot
from schema.nesting.headings import group_and_name
from schema.nesting.titles import title_of

_NAME_SHARE = 0.38
"""Of the width. A longer name gets a line of its own, above the value."""
_NAME_LEFT = 42
_BADGE = QRectF(WIDE, 0, 24, 18)
_MOST_LINES = 8
_ICONS = {CHECKED: "check", SUGGESTED: "sparkles"}
"""The usual states need no word, so that the others stand out."""
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop


class _Line(NamedTuple):
    """A field as it is shown, laid out in a row whose top left is at the origin."""

    name: str
    heading: str
    """The group's name, over its first member."""
    look: LabelLook
    value: str
    tone: Tone | None
    name_rect: QRect
    value_rect: QRect


class FieldList(RowList):
    def __init__(self, editor: LabelEditor) -> None:
        super().__init__("Fields")
        self._editor = editor
        self.lines: list[_Line] = []
        self._noted: frozenset[Slot] = frozenset()
        self._small = font("small")
        self._small_metrics = QFontMetrics(self._small)
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.setVerticalScrollMode(RowList.ScrollMode.ScrollPerPixel)
        self.setMinimumHeight(2 * self.row_height)
        self.clicked.connect(self.select_at)

    def mark_noted(self, slots: frozenset[Slot]) -> None:
        self._noted = slots
        self.refresh()

    def select_at(self, index: Index) -> None:
        self._editor.select(self._editor.labels.lines[index.row()])

    def refresh(self) -> None:
        editor = self._editor
        names = [slot.name for slot in editor.labels.lines] if editor.document else []
        current = editor.slot.name if editor.slot else None
        self.show_rows(len(names), self.current)
        self._lay_out()
        self.move_to(names.index(current) if current and current in names else None)

    def _names(self) -> list[tuple[str, str]]:
        """Returns each field's own title, and its group's."""
        labels = self._editor.labels
        parts: list[FieldDef | TableDef] = [*labels.schema.fields, *labels.schema.tables]
        grouped = {part.name: group_and_name(part) for part in parts}
        names = []
        for slot in labels.lines[: self.count]:
            group, own = grouped.get(slot.name, ("", slot.name))
            names.append((title_of(own), " › ".join(map(title_of, group.split(" › ")))))
        return names

    def _lay_out(self) -> None:
        names = self._names()
        widths = [self.fontMetrics().horizontalAdvance(own) + WIDE for own, _ in names]
        column = max((width for width in widths if width <= self.width() * _NAME_SHARE), default=0)
        self.lines, above = [], ""
        for row, (own, group) in enumerate(names):
            heading = "" if group == above else group or " "  # a gap ends the last group
            line = self._line(self._editor.labels.lines[row], own, heading, column if widths[row] <= column else None)
            self.lines.append(line)
            self.setRowHeight(row, line.value_rect.bottom() + 1 + self._padding)
            above = group

    @property
    def _padding(self) -> int:
        return (self.row_height - self.fontMetrics().height() + 1) // 2

    def _line(self, slot: Slot, name: str, heading: str, name_width: int | None) -> _Line:
        """Lays out a field. Without `name_width`, its name stands above its value."""
        labels, metrics = self._editor.labels, self.fontMetrics()
        look = slot_look(labels, slot)
        value, tone = self._value(slot, look)
        top = self._padding + (metrics.height() + TIGHT if heading.strip() else GAP * len(heading))
        right = self.viewport().width() - WIDE
        name_rect = QRect(_NAME_LEFT, top, name_width or right - _NAME_LEFT, metrics.height())
        left = _NAME_LEFT + (name_width or 0)
        room = max(right - self._state_width(look) - GAP - left - (ICON + GAP) * (slot in self._noted), 40)
        height = metrics.height()
        if metrics.horizontalAdvance(value) > room:
            most = 2 if labels.is_table(slot) else _MOST_LINES  # a list's values are checked in their own rows
            height = min(
                metrics.boundingRect(0, 0, room, 0, _wrapping(metrics, value, room), value).height(), most * height
            )
        value_rect = QRect(left, top if name_width else top + metrics.height(), room, height)
        return _Line(name, heading.strip(), look, value, tone, name_rect, value_rect)

    def _value(self, slot: Slot, look: LabelLook) -> tuple[str, Tone | None]:
        labels = self._editor.labels
        text, label = slot_text(labels, slot), labels.shown(slot)
        if self._warning(slot.name):
            return f"⚠ {text}", "warning"
        if look.line == Qt.PenStyle.DotLine:
            return text, look.tone
        return text, "muted" if label and label.reason else None

    def _state_width(self, look: LabelLook) -> int:
        return ICON if look in _ICONS else self._small_metrics.horizontalAdvance(look.state) + WIDE * look.doubtful

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()
        if self.current is not None:
            self.scrollTo(self.model().index(self.current, 0))

    def _warning(self, name: str) -> str:
        return " ".join(text for slot, text in self._editor.warnings.items() if slot.name == name)

    def describe(self, row: int) -> str:
        labels = self._editor.labels
        slot = labels.lines[row]
        said = f"{slot_text(labels, slot)} ({slot_look(labels, slot).state})"
        noted = ". It has a note." if slot in self._noted else ""
        return f"{labels.number(slot)} {slot_title(slot)}: {said} {self._warning(slot.name)}{noted}"

    def paint_row(self, painter: QPainter, rect: QRect, row: int) -> None:
        labels = self._editor.labels
        if row >= min(len(self.lines), len(labels.lines)):
            return
        line, metrics = self.lines[row], self.fontMetrics()
        painter.translate(rect.topLeft())
        self.draw_text(painter, line.name_rect, line.name, "muted", ends=True)
        painter.setPen(colour(line.tone) if line.tone else surface("text"))
        painter.drawText(line.value_rect, _wrapping(metrics, line.value, line.value_rect.width()), line.value)
        painter.setFont(self._small)
        badge = _BADGE.translated(0, line.name_rect.top() + (metrics.height() - _BADGE.height()) / 2)
        chip(painter, badge, str(labels.number(labels.lines[row])), line.look.tone, solid=row == self.current)
        width = self._state_width(line.look)
        self._paint_state(
            painter, QRect(rect.width() - WIDE - width, line.value_rect.top(), width, metrics.height()), line.look
        )
        if labels.lines[row] in self._noted:
            mark = QRect(line.value_rect.right() + GAP, line.value_rect.top() + 1, ICON, ICON)
            paint_icon(painter, mark, "message-square-text", colour("open"))
        if line.heading:
            above = QRect(0, 0, rect.width(), line.name_rect.top() - self._padding)
            painter.fillRect(above, surface("panel"))
            painter.setFont(font("small", bold=True))
            self.draw_text(painter, above.adjusted(WIDE, TIGHT, -WIDE, 0), line.heading, None, ends=True)

    def _paint_state(self, painter: QPainter, rect: QRect, look: LabelLook) -> None:
        if look in _ICONS:
            paint_icon(
                painter, QRect(rect.left(), rect.center().y() - ICON // 2, ICON, ICON), _ICONS[look], colour(look.tone)
            )
        elif look.doubtful:
            chip(painter, QRectF(rect), look.state, look.tone, solid=True)
        else:
            painter.setPen(colour(look.tone))
            painter.drawText(rect, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, look.state)


def _wrapping(metrics: QFontMetrics, text: str, room: int) -> int:
    """Returns the flags that wrap a text between its words or, where one is too long, anywhere."""
    is_too_long = any(metrics.horizontalAdvance(word) > room for word in text.split() if len(word) > 4)
    return int(Qt.TextFlag.TextWrapAnywhere if is_too_long else _WRAPPED)
