"""Keys drawn as keycaps, and the line of hints that uses them."""

import re

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from labeler.window.kit.widgets import Text
from labeler.window.look.painting import fill, ring
from labeler.window.look.sizes import GAP, TIGHT, WIDE, font
from labeler.window.look.theme import colour, surface

_BETWEEN_HINTS = re.compile(r" {3,}")
_MOUSE_WORD = re.compile(r"(^| )([a-z]{2,}|Click|Drag)\b")
_CENTRED = Qt.AlignmentFlag.AlignCenter


def caps_of(keys: str) -> list[str]:
    """Returns each key in "J, K" or "↑ ↓", or none if the text is words, as "Click or drag" is."""
    return [] if _MOUSE_WORD.search(keys) else re.split(r",? ", keys)


def _cap_width(cap: str) -> int:
    metrics = QFontMetrics(font("small"))
    return max(metrics.horizontalAdvance(cap) + GAP + 2, metrics.height() + TIGHT)


def keys_width(keys: str) -> int:
    if caps := caps_of(keys):
        return sum(map(_cap_width, caps)) + 2 * (len(caps) - 1)
    return QFontMetrics(font()).horizontalAdvance(keys)


def paint_keys(painter: QPainter, left: float, height: float, keys: str) -> None:
    """Paints the keys from `left`, in the middle of a line of this height."""
    if not (caps := caps_of(keys)):
        painter.setFont(font())
        painter.setPen(surface("text"))
        painter.drawText(QRectF(left, 0, keys_width(keys) + 1, height), _CENTRED, keys)
        return
    painter.setFont(font("small"))
    side = painter.fontMetrics().height() + 3
    for cap in caps:
        rect = QRectF(left + 0.5, (height - side) // 2 + 0.5, _cap_width(cap) - 1, side)
        fill(painter, rect, surface("ground"), TIGHT)
        ring(painter, rect, surface("edge"), 1, TIGHT)
        painter.setPen(surface("text"))
        painter.drawText(rect, _CENTRED, cap)
        left += _cap_width(cap) + 2


class Keycaps(QWidget):
    def __init__(self, keys: str) -> None:
        super().__init__()
        self._keys = keys
        self.setAccessibleName(keys)
        self.setFixedSize(QSize(keys_width(keys) + 1, self.fontMetrics().height() + TIGHT))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_keys(painter, 0, self.height(), self._keys)


class HintLine(Text):
    """Shows a message, or hints such as "Enter: accept     ?: keys" with their keys as keycaps."""

    def __init__(self) -> None:
        super().__init__(keys=True)
        self._is_message = False
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setMinimumHeight(self.fontMetrics().height() + 10)

    def show_text(self, text: str, *, is_message: bool) -> None:
        self._is_message = is_message
        self.setText(text)
        self.explain_on_hover() if is_message else self.setToolTip("")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._is_message:
                self._paint_message(painter)
            elif self.text():
                self._paint_hints(painter)

    def _paint_message(self, painter: QPainter) -> None:
        metrics = self.fontMetrics()
        text = metrics.elidedText(" ".join(self.text().split()), Qt.TextElideMode.ElideRight, self.width() - 3 * WIDE)
        rect = QRectF(TIGHT, 1, metrics.horizontalAdvance(text) + 2 * WIDE, self.height() - 2)
        fill(painter, rect, surface("text"))
        painter.setPen(surface("panel"))
        painter.drawText(rect, _CENTRED, text)

    def _paint_hints(self, painter: QPainter) -> None:
        hints = list(map(_keys_and_words, _BETWEEN_HINTS.split(self.text())))
        while len(hints) > 2 and GAP + sum(self._width(*hint) for hint in hints) > self.width():
            del hints[-2]  # the last one leads to all the keys
        left = GAP
        for keys, words in hints:
            if keys:
                paint_keys(painter, left, self.height(), keys)
            painter.setFont(font())
            painter.setPen(colour("muted") if keys else surface("text"))
            rect = QRectF(left + _indent(keys), 0, self.width(), self.height())
            painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter, words)
            left += self._width(keys, words)

    def _width(self, keys: str, words: str) -> int:
        return _indent(keys) + self.fontMetrics().horizontalAdvance(words) + WIDE + GAP


def _keys_and_words(hint: str) -> tuple[str, str]:
    keys, _, words = hint.partition(": ")
    if not words:
        return "", hint
    return (keys if caps_of(keys) else f"{keys}:"), words


def _indent(keys: str) -> int:
    return keys_width(keys) + TIGHT + 2 if keys else 0
