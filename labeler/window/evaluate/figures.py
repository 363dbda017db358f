"""What stands around a matrix: figures as buttons, for the headline and for what was left out, and the warnings."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import QAbstractButton, QHBoxLayout, QSizePolicy, QWidget

from evaluation.scoring.cases import Selection
from evaluation.scoring.figures import Figure
from labeler.window.evaluate import looks
from labeler.window.kit.widgets import Text, tooltip
from labeler.window.look import painting
from labeler.window.look.theme import colour
from schema.text import clean

_PAD = 10
_LONGEST_WARNING = 300


class FigureButton(QAbstractButton):
    """A figure with its caption, as a link."""

    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self.figure = figure
        self.listed = False
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def show_figure(self, figure: Figure, listed: bool) -> None:
        self.figure = figure
        self.listed = listed
        self.setText(f"{figure.text} {figure.caption}")
        self.setAccessibleName(figure.in_full)
        self.setToolTip(tooltip(figure.in_full) if figure.interval else "")
        self.updateGeometry()
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def sizeHint(self) -> QSize:
        return self.fontMetrics().size(0, self.text()) + QSize(6, 4)

    def paintEvent(self, event: QEvent) -> None:
        painter = QPainter(self)
        font = self.font()
        font.setUnderline(self.underMouse() or self.hasFocus() or self.listed)
        painter.setFont(font)
        painter.setPen(colour("open"))
        painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.text())


class FigureTile(FigureButton):
    """A large number over its caption, with its share and the share's interval beside it."""

    def _share(self) -> str:
        # Rounded down, so that 100% means all.
        return "" if self.figure.share is None else f"  {int(self.figure.share * 1000 + 1e-9) / 10:g}%"

    def _interval(self) -> str:
        return f"  {self.figure.interval.interval_text}{self.figure.small_mark}" if self.figure.interval else ""

    def _share_font(self) -> QFont:
        return looks.sized(self.font(), 0.85) if self.figure.interval else self.font()

    def _caption(self) -> str:
        if self.figure.outcome:
            return f"{looks.sign(self.figure.outcome)} {self.figure.caption}"
        return self.figure.caption

    def sizeHint(self) -> QSize:
        large, small = QFontMetrics(looks.sized(self.font(), 1.6, bold=True)), self.fontMetrics()
        beside = map(QFontMetrics(self._share_font()).horizontalAdvance, (self._share(), self._interval()))
        top = large.horizontalAdvance(self.figure.text) + max(beside)
        width = max(top, small.horizontalAdvance(self._caption()))
        return QSize(width + 2 * _PAD + 2, large.height() + small.height() + 12)

    def paintEvent(self, event: QEvent) -> None:
        painter = QPainter(self)
        palette = self.palette()
        figure = self.figure
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        card = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        painting.fill(painter, card, palette.base().color(), 6)
        if self.listed or self.underMouse() or self.hasFocus():
            painting.ring(painter, card, colour("open"), 2 if self.listed else 1, 6, dotted=self.hasFocus())
        else:
            painting.ring(painter, card, palette.mid().color(), 0.7, 6)
        inside = card.adjusted(_PAD, 4, 0, -5)
        painter.setFont(looks.sized(self.font(), 1.6, bold=True))
        plain = colour("muted") if figure.share is None else palette.text().color()
        painter.setPen(colour(looks.tone(figure.outcome)) if figure.outcome else plain)
        baseline = inside.top() + painter.fontMetrics().ascent()
        after = inside.left() + painter.fontMetrics().horizontalAdvance(figure.text)
        painter.drawText(int(inside.left()), int(baseline), figure.text)
        painter.setFont(self._share_font())
        painter.setPen(colour("muted"))
        if figure.interval:
            painter.drawText(int(after), int(baseline + 1 - painter.fontMetrics().ascent()), self._share())
            painter.drawText(int(after), int(baseline + 2), self._interval())
        else:
            painter.drawText(int(after), int(baseline), self._share())
        painter.setFont(self.font())
        painter.drawText(inside, Qt.AlignmentFlag.AlignBottom, self._caption())


class FigureRow(QWidget):
    """Figures side by side. It keeps its buttons as their numbers change, so that the focus stays where it is."""

    chosen = Signal(object)

    def __init__(self, kind: type[FigureButton]) -> None:
        super().__init__()
        self._kind = kind
        self.buttons: list[FigureButton] = []
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(5)

    def show_figures(self, figures: list[Figure], listed: Selection | None) -> None:
        for figure in figures[len(self.buttons) :]:
            added = self._kind(figure)
            added.clicked.connect(lambda _=False, added=added: self.chosen.emit(added.figure))
            self._row.addWidget(added)
            self.buttons.append(added)
        for index, button in enumerate(self.buttons):
            button.setVisible(index < len(figures))
            if index < len(figures):
                button.show_figure(figures[index], figures[index].selection == listed)


class WarningLines(Text):
    """A line for each warning. It is hidden while there is none."""

    def __init__(self) -> None:
        super().__init__("", "warning", wrap=True)

    def show_warnings(self, warnings: Iterable[str]) -> None:
        self.setText("\n".join(f"⚠ {clean(warning)[:_LONGEST_WARNING]}" for warning in warnings))
        self.setVisible(bool(self.text()))
