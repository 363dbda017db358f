"""A note or a guideline in a few lines, which opens the whole of it."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QTextLayout, QTextOption
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QVBoxLayout, QWidget

from labeler.window.kit.widgets import tooltip
from labeler.window.look.icons import paint_icon
from labeler.window.look.painting import fill
from labeler.window.look.sizes import GAP, ICON, TIGHT, font
from labeler.window.look.theme import Tone, colour, surface

_INDENT = GAP + ICON + GAP
_LONGEST_TIP = 1500


class NoteLine(QAbstractButton):
    def __init__(self, icon: str, tone: Tone, text: str, most_lines: int, run: Callable[[], object]) -> None:
        super().__init__()
        self._icon, self._most_lines = icon, most_lines
        self._tone: Tone = tone
        self._paragraphs = [each.strip() for each in text[:_LONGEST_TIP].splitlines() if each.strip()]
        self.lines: list[str] = []
        """As they are drawn."""
        self.setFont(font("small"))
        self.setAccessibleName(" ".join(self._paragraphs))
        self.setToolTip(tooltip(*self._paragraphs))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: run())
        self._wrap()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._wrap()

    def _wrap(self) -> None:
        width = max(self.width() - _INDENT - GAP, 50)
        # Each paragraph keeps a line, so that a long question doesn't push out its answer.
        paragraphs = self._paragraphs[: self._most_lines]
        if len(paragraphs) < len(self._paragraphs):
            paragraphs[-1] += " …"
        self.lines = []
        for done, paragraph in enumerate(paragraphs, 1):
            room = self._most_lines - len(self.lines) - (len(paragraphs) - done)
            self.lines += self._broken(paragraph, width, room)
        self.setFixedHeight(max(len(self.lines) * self.fontMetrics().height(), ICON) + 2 * TIGHT)

    def _broken(self, text: str, width: int, most: int) -> list[str]:
        layout, option = QTextLayout(text, self.font()), QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        layout.beginLayout()
        starts: list[int] = []
        while len(starts) < most and (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            starts.append(2 * line.textStart())  # Qt counts in UTF-16
        layout.endLayout()
        units = text.encode("utf-16-le")
        lines = [units[start:end].decode("utf-16-le") for start, end in zip(starts, [*starts[1:], None], strict=True)]
        return [*lines[:-1], self.fontMetrics().elidedText(lines[-1], Qt.TextElideMode.ElideRight, width)]

    def paintEvent(self, event: QPaintEvent) -> None:
        height = self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            fill(painter, QRectF(self.rect()), colour(self._tone, 44 if self.underMouse() else 22))
            top = TIGHT + max(ICON - height, 0) // 2
            corner = QRect(GAP, TIGHT + max(height - ICON, 0) // 2, ICON, ICON)
            paint_icon(painter, corner, self._icon, colour(self._tone))
            painter.setPen(surface("text"))
            for number, line in enumerate(self.lines):
                rect = QRect(_INDENT, top + number * height, self.width() - _INDENT, height)
                painter.drawText(rect, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter, line)


class Lines(QWidget):
    """A stack of lines, which takes no height while it has none."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: list[NoteLine] = []
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(TIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.hide()

    def show_lines(self, lines: list[NoteLine]) -> None:
        for old in self.shown:
            self._column.removeWidget(old)
            old.hide()
            old.deleteLater()
        self.shown = lines
        for line in lines:
            self._column.addWidget(line)
        if self.parentWidget() or not lines:  # or it would become a window
            self.setVisible(bool(lines))
