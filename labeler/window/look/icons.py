"""Lucide's icons from `resources/icons`, in the colours of whichever theme is on."""

from functools import cache
from pathlib import Path

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

import resources
from labeler.window.look.theme import Tone, colour, surface

_FOLDER = Path(resources.__file__).parent / "icons"


@cache
def icon(name: str, tone: Tone | None = None, *, on_accent: bool = False) -> QIcon:
    """Returns the icon in a tone, or else in the text's colour."""
    return QIcon(_Engine(name, tone, on_accent))


def paint_icon(painter: QPainter, rect: QRect, name: str, shade: QColor) -> None:
    side = round(min(rect.width(), rect.height()) * painter.device().devicePixelRatioF())
    painter.drawPixmap(rect, _picture(name, shade.name(), side))


@cache
def _picture(name: str, shade: str, side: int) -> QPixmap:
    drawing = (_FOLDER / f"{name}.svg").read_bytes().replace(b"currentColor", shade.encode())
    picture = QPixmap(side, side)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        QSvgRenderer(drawing).render(painter)
    return picture


class _Engine(QIconEngine):
    """Chooses the colour as it paints, so that no widget needs a new icon when the theme changes."""

    def __init__(self, name: str, tone: Tone | None, on_accent: bool) -> None:
        super().__init__()
        self._name, self._on_accent = name, on_accent
        self._tone: Tone | None = tone

    def _shade(self, mode: QIcon.Mode) -> QColor:
        if mode == QIcon.Mode.Disabled:
            return surface("edge")
        if self._on_accent:
            return QColor("white")
        return colour(self._tone) if self._tone else surface("text")

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        paint_icon(painter, rect, self._name, self._shade(mode))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        """Returns the icon at the left of a picture of this size, whose rest is the gap before a caption."""
        picture = QPixmap(size)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.drawPixmap(0, 0, _picture(self._name, self._shade(mode).name(), min(size.width(), size.height())))
        return picture

    def clone(self) -> QIconEngine:
        return _Engine(self._name, self._tone, self._on_accent)
