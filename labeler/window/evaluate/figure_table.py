"""A matrix with one figure in each cell, as a table of links. Words wrap to fit its width, and no number is cut."""

import re
from typing import Literal

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QPainter, QResizeEvent, QTextLayout, QTextOption
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QScrollArea,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from evaluation.scoring.cases import Selection
from evaluation.scoring.figures import Figure, Matrix, MatrixRow
from evaluation.scoring.intervals import percent
from labeler.window.evaluate import looks
from labeler.window.kit.list_model import Index
from labeler.window.kit.widgets import tooltip
from labeler.window.look import painting
from labeler.window.look.sizes import GAP, TIGHT, font
from labeler.window.look.theme import colour, surface
from schema.text import clean

PAD = 6
_LONGEST = 500
_MOST_TITLE_LINES = 3
_NARROWEST_TITLE = 110
_NARROWEST_WORDS = 64
_ROOMY_COLUMN = 130
_TITLE_SHARE = 0.36
_WORD_END = re.compile(r"(?<=[\s_-])")
_ALIGN = Qt.AlignmentFlag
_LEFT = _ALIGN.AlignLeft | _ALIGN.AlignVCenter
_RIGHT = _ALIGN.AlignRight | _ALIGN.AlignVCenter

ColumnLayout = Literal["even", "numbers", "words"]
"""Numbers in columns that are equally wide, or each as wide as it needs; or texts that share the width."""


class FigureTable(QTableWidget):
    """Its first column has the rows' titles. `MatrixView` takes the same matrices, with their marks."""

    chosen = Signal(object)
    """With the figure."""
    title_chosen = Signal(int)
    """With the row."""

    def __init__(self, name: str, columns: ColumnLayout = "even", *, whole: bool = False) -> None:
        """A `whole` one is as high as its rows, and leaves scrolling to what it stands in."""
        super().__init__()
        self.column_layout = columns
        self.figures: list[list[Figure]] = []
        """By row and column, with each row's title as its first."""
        self.headings: list[str] = []
        self.listed: Selection | None = None
        self.shows_percent = False
        self.has_title_links = False
        self._is_whole = whole
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setHorizontalHeader(_Heading(self))
        self.setItemDelegate(_Painter(self))
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.setMinimumHeight(3 * _height(1))
        if whole:
            self.setFrameShape(QFrame.Shape.NoFrame)
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.cellClicked.connect(self._choose)
        self.cellEntered.connect(self._point)

    def sizeHint(self) -> QSize:
        """Asks for no room that would make the whole view scroll. It takes what is left."""
        return QSize(200, self.minimumHeight())

    def show_matrix(self, matrix: Matrix) -> None:
        self.figures = [_row_figures(row) for row in matrix.rows]
        self.headings = [clean(each) for each in (matrix.corner, *matrix.columns)] if matrix.columns else []
        self.setRowCount(len(matrix.rows))
        self.setColumnCount(len(self.headings))
        for column, heading in enumerate(self.headings):
            item = QTableWidgetItem(heading)
            item.setToolTip(tooltip(heading))
            self.setHorizontalHeaderItem(column, item)
        for row, figures in enumerate(self.figures):
            for column, figure in enumerate(figures):
                self.setItem(row, column, _item(figure))
        self._fit()

    def mark(self, listed: Selection | None) -> None:
        """Rings the figure whose cases are listed."""
        self.listed = listed
        self.viewport().update()

    def is_link(self, row: int, column: int) -> bool:
        return self.figures[row][column].selection is not None or (column == 0 and self.has_title_links)

    def lines(self, row: int, column: int) -> list[str]:
        """Returns a cell's text as it is painted. Only a title or a text of hundreds of letters is shortened."""
        figure = self.figures[row][column]
        width = self.columnWidth(column) - 2 * PAD
        return _wrapped(_text(figure), font(bold=figure.strong), width, None if column else _MOST_TITLE_LINES)

    def heading_lines(self, column: int) -> list[str]:
        width = self.columnWidth(column) - 2 * PAD
        return _wrapped(self.headings[column], _heading_font(column), width, _MOST_TITLE_LINES)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()

    def _fit(self) -> None:
        if not self.headings:
            return
        widths = self._widths(self.viewport().width())
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        columns = range(len(widths))
        height = _height(max(len(self.heading_lines(column)) for column in columns))
        self.horizontalHeader().setFixedHeight(height)
        for row in range(len(self.figures)):
            self.setRowHeight(row, _height(max(len(self.lines(row, column)) for column in columns)))
            height += self.rowHeight(row)
        if self._is_whole:
            overflows = sum(widths) > self.viewport().width()
            self.setFixedHeight(height + (self.horizontalScrollBar().sizeHint().height() if overflows else 0))
        self.updateGeometries()

    def _widths(self, room: int) -> list[int]:
        """Returns the roomiest columns that fit. Per cents go first, then headings wrap, and then ratios do."""
        columns = range(1, len(self.headings))
        longest = max((_width(each[0].text, font(bold=True)) for each in self.figures), default=0)
        title = min(max(longest, _width(self.headings[0], _heading_font(0))), int(room * _TITLE_SHARE))
        if self.column_layout == "words":
            title = min(title, room // 5)
            return [title, *[max(_NARROWEST_WORDS, (room - title) // len(columns))] * len(columns)]
        numbers = [self._needs(column) for column in columns]
        words = [_widest_word(self.headings[column], _heading_font(column)) for column in columns]
        headed = list(map(max, numbers, words))
        roomy = [max(self._needs(column, with_percent=True), word) for column, word in zip(columns, words, strict=True)]
        tight = [self._needs(column, stacked=True) for column in columns]
        is_even = self.column_layout == "even"
        if is_even:  # whatever its titles, so that tables under each other line up
            title = int(room * _TITLE_SHARE)
        self.shows_percent = not is_even and sum(roomy) + title <= room
        choices = ([max(headed)] * len(columns), headed, numbers) if is_even else (headed, numbers)
        fitting = (each for each in choices if sum(each) + _NARROWEST_TITLE <= room)
        widths = roomy if self.shows_percent else next(fitting, tight)
        spare = max(0, room - title - sum(widths)) // len(columns)
        widths = [max(width, min(width + spare, _ROOMY_COLUMN)) for width in widths]
        return [max(_NARROWEST_TITLE, room - sum(widths)), *widths]

    def _needs(self, column: int, *, with_percent: bool = False, stacked: bool = False) -> int:
        """Returns the width of the column's widest number. Words that are no link may wrap."""
        widths = [2 * PAD]
        for figure in (each[column] for each in self.figures):
            text, own_font = _text(figure), font(bold=figure.strong)
            if stacked:
                widths.append(_widest_word(text.replace("/", "/ ") if "/" in text else text.replace(" ", ""), own_font))
            elif with_percent and figure.interval:
                widths.append(_width(text, own_font) + _percent_width())
            else:
                widths.append(min(_width(text, own_font), max(_widest_word(text, own_font), _ROOMY_COLUMN)))
        return max(widths)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._choose(self.currentRow(), self.currentColumn())
        else:
            super().keyPressEvent(event)
            self._follow_current()

    def _follow_current(self) -> None:
        """Scrolls whatever it stands in to the current cell."""
        cell = self.visualRect(self.currentIndex())
        if (holder := self._holder()) and (inside := holder.widget()):
            middle = self.viewport().mapTo(inside, cell.center())
            holder.ensureVisible(middle.x(), middle.y(), 0, cell.height() + self.horizontalHeader().height())

    def _holder(self) -> QScrollArea | None:
        holder = self.parentWidget()
        while holder and not isinstance(holder, QScrollArea):
            holder = holder.parentWidget()
        return holder if isinstance(holder, QScrollArea) else None

    def keep_heading_in_view(self) -> None:
        """Slides the headings down over the rows, as far as the table has been scrolled out of what it stands in."""
        if self._is_whole and (holder := self._holder()):
            heading = self.horizontalHeader()
            hidden = -self.mapTo(holder.viewport(), QPoint()).y()
            fits = 0 < hidden <= self.height() - heading.height()  # or it would be cut, and goes out of sight instead
            heading.move(heading.x(), hidden if fits else 0)
            heading.raise_()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.keep_heading_in_view()

    def _choose(self, row: int, column: int) -> None:
        figure = self.figures[row][column]
        if figure.selection:
            self.chosen.emit(figure)
        elif column == 0:
            self.title_chosen.emit(row)

    def _point(self, row: int, column: int) -> None:
        is_link = self.is_link(row, column)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_link else Qt.CursorShape.ArrowCursor)


class _Heading(QHeaderView):
    def __init__(self, table: FigureTable) -> None:
        super().__init__(Qt.Orientation.Horizontal, table)
        self._table = table
        self.setMinimumSectionSize(1)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        painter.fillRect(rect, surface("panel"))
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, surface("line"))
        painter.setFont(_heading_font(section))
        painter.setPen(colour("muted") if section else surface("text"))
        is_left = section == 0 or self._table.column_layout == "words"
        alignment = (_ALIGN.AlignLeft if is_left else _ALIGN.AlignRight) | _ALIGN.AlignBottom
        text = "\n".join(self._table.heading_lines(section))
        painter.drawText(rect.adjusted(PAD, 0, -PAD, -TIGHT), alignment | Qt.TextFlag.TextDontClip, text)


class _Painter(QStyledItemDelegate):
    def __init__(self, table: FigureTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, row, column = self._table, index.row(), index.column()
        figure = table.figures[row][column]
        cell = QRectF(option.rect).adjusted(1, 1, -1, -1)
        painter.save()
        if figure.share is None:  # leads the eye across the row
            painter.fillRect(option.rect.left(), option.rect.bottom(), option.rect.width(), 1, surface("hover"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if figure.share is not None:
            painting.fill(painter, cell, looks.heat(figure.share), TIGHT)
        is_pointed_at = option.state & QStyle.StateFlag.State_MouseOver and table.is_link(row, column)
        if figure.selection and figure.selection == table.listed:
            painting.ring(painter, cell, colour("open"), 1.5, TIGHT)
        elif option.state & QStyle.StateFlag.State_HasFocus or is_pointed_at:
            painting.ring(painter, cell, colour("open"), 1, TIGHT, dotted=not is_pointed_at)
        room = QRectF(option.rect).adjusted(PAD, 0, -PAD, 0)
        if column and table.column_layout != "words" and looks.is_cut(room, table.viewport()):
            looks.paint_cut(painter, room, table.viewport())
            painter.restore()
            return
        if table.shows_percent and figure.interval:
            painter.setFont(font("small"))
            painter.setPen(colour("muted") if figure.share is None or figure.share > 0.5 else surface("text"))
            painter.drawText(room, _RIGHT, percent(figure.interval.value or 0))
            room.setRight(room.right() - _percent_width())
        painter.setFont(font(bold=figure.strong))
        painter.setPen(colour(looks.tone(figure.outcome)) if figure.outcome else surface("text"))
        alignment = _LEFT if column == 0 or table.column_layout == "words" else _RIGHT
        painter.drawText(room, alignment | Qt.TextFlag.TextDontClip, "\n".join(table.lines(row, column)))
        painter.restore()


def _heading_font(column: int) -> QFont:
    return font("small") if column else font(bold=True)


def _height(lines: int) -> int:
    return max(1, lines) * QFontMetrics(font()).lineSpacing() + GAP - 2


def _width(text: str, in_font: QFont) -> int:
    return QFontMetrics(in_font).horizontalAdvance(text) + 2 * PAD + 1


def _widest_word(text: str, in_font: QFont) -> int:
    return max(_width(word.strip(), in_font) for word in _WORD_END.split(text))


def _percent_width() -> int:
    return QFontMetrics(font("small")).horizontalAdvance(">99%") + TIGHT


def _wrapped(text: str, in_font: QFont, width: int, most: int | None) -> list[str]:
    """Returns the text in lines. Beyond `most`, the last loses its start, as names often differ at their ends."""
    metrics = QFontMetrics(in_font)
    if metrics.horizontalAdvance(text) <= width:
        return [text]
    breakable = re.sub("([_/])", "\\1\u200b", text)
    layout, option = QTextLayout(breakable, in_font), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.beginLayout()
    units, lines = breakable.encode("utf-16-le", "replace"), []  # Qt counts in these
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        own = units[2 * line.textStart() : 2 * (line.textStart() + line.textLength())]
        lines.append(own.decode("utf-16-le", "replace").replace("\u200b", ""))
    layout.endLayout()
    if most and len(lines) > most:
        lines[most - 1 :] = [metrics.elidedText("".join(lines[most - 1 :]), Qt.TextElideMode.ElideLeft, width)]
    return [line.strip() for line in lines]


def _row_figures(row: MatrixRow) -> list[Figure]:
    return [Figure(row.title, row.note, strong=row.summary), *(cell[0] for cell in row.cells)]


def _item(figure: Figure) -> QTableWidgetItem:
    """Returns what a tooltip and a screen reader tell of the figure. Only they give its interval."""
    item = QTableWidgetItem(_text(figure))
    told = [figure.in_full] if figure.interval else [item.text(), figure.caption[:_LONGEST]]
    item.setToolTip(tooltip(*told))
    item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, told[-1])
    return item


def _text(figure: Figure) -> str:
    text = clean(figure.text[:_LONGEST]) + ("…" if len(figure.text) > _LONGEST else "")
    is_count = figure.selection is not None and figure.selection.document is None  # its heading says of what
    return f"{looks.sign(figure.outcome)} {text}".strip() if figure.outcome and not is_count else text
