"""What stands around a matrix: its headline and what was left out as buttons, its legend, and the warnings."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QHBoxLayout, QSizePolicy, QWidget

from evaluation.metrics import titles
from evaluation.scoring.cases import Selection
from evaluation.scoring.figures import MARKS, Figure, Matrix
from labeler.window.evaluate import looks
from labeler.window.kit.layouts import fill, row
from labeler.window.kit.widgets import Text, tooltip
from labeler.window.look import painting
from labeler.window.look.sizes import GAP, TIGHT, WIDE, font
from labeler.window.look.theme import colour, surface
from schema.text import clean

_LONGEST_WARNING = 300


class FigureButton(QAbstractButton):
    """A figure with its caption, as a link."""

    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self.figure = figure
        self.listed = False
        self.meaning = ""
        self.setFont(font("small"))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def show_figure(self, figure: Figure, listed: bool) -> None:
        self.figure = figure
        self.listed = listed
        self.setText(f"{figure.text} {figure.caption}")
        self.setAccessibleName(figure.in_full)
        self.setToolTip(tooltip(figure.in_full, *filter(None, [self.meaning]), "Click to list the cases."))
        self.updateGeometry()
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def sizeHint(self) -> QSize:
        return self.fontMetrics().size(0, self.text()) + QSize(TIGHT, 0)

    def paintEvent(self, event: QEvent) -> None:
        painter = QPainter(self)
        own = self.font()
        own.setUnderline(self.underMouse() or self.hasFocus() or self.listed)
        painter.setFont(own)
        painter.setPen(colour("open"))
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)


class FigureTile(FigureButton):
    """A large number over its caption. A ratio shows as its share, with the counts and the interval beside it."""

    def _large(self) -> str:
        if self.figure.share is None or "/" not in self.figure.text:
            return self.figure.text
        share = int(self.figure.share * 1000 + 1e-9) / 10  # rounded down, so that 100% means all
        return f"{share:.1f}%" if 0 < share < 100 else f"{share:g}%"

    def _beside(self) -> list[str]:
        figure = self.figure
        lines = [] if self._large() == figure.text else [figure.text]
        return [*lines, figure.interval.interval_text] if figure.interval else lines

    def _caption(self) -> str:
        caption = titles.in_own_words(self.figure.caption)
        return f"{looks.sign(self.figure.outcome)} {caption}" if self.figure.outcome else caption

    def sizeHint(self) -> QSize:
        large, small = QFontMetrics(font("title", bold=True)), QFontMetrics(font("small"))
        beside = max((small.horizontalAdvance(line) + GAP for line in self._beside()), default=0)
        width = max(large.horizontalAdvance(self._large()) + beside, small.horizontalAdvance(self._caption()))
        return QSize(width + 2 * GAP + 2, large.height() + small.height() + GAP)

    def minimumSizeHint(self) -> QSize:
        """Holds the number. What stands beside it is left out where it would be cut."""
        width = QFontMetrics(font("title", bold=True)).horizontalAdvance(self._large())
        return QSize(width + 2 * GAP, self.sizeHint().height())

    def paintEvent(self, event: QEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        card = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        painting.fill(painter, card, surface("hover" if self.underMouse() else "ground"))
        if self.listed or self.hasFocus():
            painting.ring(painter, card, colour("open"), 2 if self.listed else 1, dotted=self.hasFocus())
        inside = card.adjusted(GAP, 2, 0, -TIGHT)
        painter.setFont(font("title", bold=True))
        plain = colour("muted") if self.figure.text == "0" else surface("text")
        painter.setPen(colour(looks.tone(self.figure.outcome)) if self.figure.outcome else plain)
        large = painter.drawText(inside, Qt.AlignmentFlag.AlignTop, self._large())
        painter.setFont(font("small"))
        painter.setPen(colour("muted"))
        metrics = painter.fontMetrics()
        room = self.width() - large.right() - GAP
        lines = [line for line in self._beside() if metrics.horizontalAdvance(line) <= room]
        step = metrics.ascent()
        for above, line in enumerate(reversed(lines)):
            rise = above * step if len(lines) > 1 else TIGHT
            painter.drawText(QPointF(large.right() + GAP - 2, large.bottom() - TIGHT - rise), line)
        caption = metrics.elidedText(self._caption(), Qt.TextElideMode.ElideRight, int(inside.width()))
        painter.drawText(inside, Qt.AlignmentFlag.AlignBottom, caption)


class FigureRow(QWidget):
    """Figures side by side. It keeps its buttons as their numbers change, so that the focus stays where it is."""

    chosen = Signal(object)

    def __init__(self, kind: type[FigureButton]) -> None:
        super().__init__()
        self._kind = kind
        self.buttons: list[FigureButton] = []
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(TIGHT)

    def show_figures(self, figures: list[Figure], listed: Selection | None, *, last_means: str = "") -> None:
        for figure in figures[len(self.buttons) :]:
            added = self._kind(figure)
            added.clicked.connect(lambda _=False, added=added: self.chosen.emit(added.figure))
            self._row.addWidget(added)
            self.buttons.append(added)
        for index, button in enumerate(self.buttons):
            button.setVisible(index < len(figures))
            if index < len(figures):
                button.meaning = last_means if index == len(figures) - 1 else ""
                button.show_figure(figures[index], figures[index].selection == listed)


class WarningLines(Text):
    """The warnings, folded to one line until they are clicked. It is hidden while there is none."""

    def __init__(self) -> None:
        super().__init__("", "warning", size="small")
        self._is_open = False
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_warnings(self, warnings: Iterable[str]) -> None:
        self.setText("\n".join(f"⚠ {clean(warning)[:_LONGEST_WARNING]}" for warning in warnings))
        self.setToolTip(tooltip(*self.text().splitlines()))
        self.setVisible(bool(self.text()))

    def toggle(self) -> None:
        self._is_open = not self._is_open
        self.setWordWrap(self._is_open)
        self.updateGeometry()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.toggle()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.toggle()
        else:
            super().keyPressEvent(event)

    def sizeHint(self) -> QSize:
        return super().sizeHint() if self._is_open else QSize(0, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._is_open:
            super().paintEvent(event)
            return
        first, *others = self.text().split("\n")
        metrics = self.fontMetrics()
        link = ""
        if others or metrics.horizontalAdvance(first) > self.width():
            link = f"Show all {len(others) + 1}" if others else "Show all"
            room = self.width() - metrics.horizontalAdvance(link) - GAP
            first = metrics.elidedText(first, Qt.TextElideMode.ElideRight, room)
        painter = QPainter(self)
        underlined = self.font()
        underlined.setUnderline(self.hasFocus())
        painter.setFont(underlined)
        painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, first)
        painter.setPen(colour("open"))
        painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, link)


class _Tints(QWidget):
    """Samples of the matrix's tints."""

    def __init__(self, *shares: float) -> None:
        super().__init__()
        self._shares = shares
        self.setFixedSize(WIDE * len(shares), WIDE)

    def paintEvent(self, event: QEvent) -> None:
        painter = QPainter(self)
        for at, share in enumerate(self._shares):
            painter.fillRect(at * WIDE, 0, WIDE, WIDE, looks.heat(share))


class Legend(QWidget):
    """Explains what a matrix draws, and nothing that it doesn't."""

    def __init__(self) -> None:
        super().__init__()
        self.ratio = Text("", "muted", size="small")
        self.marks = Text("", "bad", size="small")
        all_right = row(_Tints(1), Text("all right", "muted", size="small"), spacing=TIGHT)
        failed = row(_Tints(0.9, 0.5, 0), Text("more failed", "muted", size="small"), spacing=TIGHT)
        self._tints = row(all_right, failed, spacing=WIDE)
        self.remark = Text("", "muted", size="small")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        fill(self, row(self.ratio, self.marks, self._tints, None, self.remark, spacing=WIDE))

    def explain(self, matrix: Matrix, ratio: str = "") -> None:
        """A count that has a column of its own is explained by its heading."""
        cells = [cell for line in matrix.rows for cell in line.cells if cell]
        marked = {mark.outcome for cell in cells for mark in cell[1:]}
        drawn = [outcome for outcome in MARKS if outcome in marked]
        has_dash = any(cell[0].text == "-" for cell in cells)
        self.ratio.setText(f"{ratio} (– none)" if ratio and has_dash else ratio)
        self.marks.setText("   ".join(f"{looks.sign(each)} {each}" for each in drawn))
        for text in (self.ratio, self.marks):
            text.setVisible(bool(text.text()))
        self._tints.setVisible(any(cell[0].share is not None for cell in cells))
