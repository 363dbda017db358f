"""A table's rows to judge. Cells wrap, and it never scrolls sideways, so that each row is whole."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontMetrics, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from labeler.window.kit.details import breakable
from labeler.window.look.sizes import WIDE, font
from labeler.window.look.theme import colour

Cell = tuple[str, bool]
"""Its text, and whether it differs from the other version's."""


class RowsTable(QTableWidget):
    drawn = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Rows")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setHighlightSections(False)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.verticalScrollBar().valueChanged.connect(self._fit_heights)
        self._headings: Sequence[str] = ()
        self._cells: Sequence[Sequence[Cell]] = ()
        self._least: list[int] = []
        self._wanted: list[int] = []
        self._as_lists = False

    def show_rows(self, headings: Sequence[str], numbers: Sequence[str], cells: Sequence[Sequence[Cell]]) -> None:
        self._headings, self._cells = headings, cells
        self._least, self._wanted = [], []
        for at, heading in enumerate(headings):
            texts = {_shown(row[at]) for row in cells}
            words = {word for text in texts for word in text.replace("\u200b", " ").split()}
            is_bold = any(row[at][1] for row in cells)
            self._least.append(_width_of({heading, *words}, is_bold))
            self._wanted.append(_width_of({heading, *texts}, is_bold))
        self.clear()
        self.setRowCount(len(cells))
        self.setVerticalHeaderLabels(list(numbers))
        self._fill()
        self._fit()

    def _fill(self) -> None:
        """Gives each cell its column or, if there are too many for the width, each row a list of its cells."""
        self._as_lists = sum(self._least) > self.viewport().width()
        self.setColumnCount(1 if self._as_lists else len(self._headings))
        self.setHorizontalHeaderLabels([""] if self._as_lists else list(self._headings))
        self.horizontalHeader().setVisible(not self._as_lists)
        for number, row in enumerate(self._cells):
            shown = [(_shown(cell), cell[1]) for cell in row]
            if self._as_lists:
                lines = (f"{heading}: {text}" for heading, (text, _) in zip(self._headings, shown, strict=True) if text)
                shown = [("\n".join(lines), any(differs for _, differs in row))]
            for at, (text, differs) in enumerate(shown):
                item = QTableWidgetItem(text)
                if differs:
                    item.setForeground(colour("open"))
                    item.setFont(font(bold=True))
                self.setItem(number, at, item)

    def _fit(self) -> None:
        room = self.viewport().width()
        if self._as_lists != (sum(self._least) > room):
            self._fill()
        for at, width in enumerate([room] if self._as_lists else _shared_out(room, self._least, self._wanted)):
            self.setColumnWidth(at, width)
        self._fit_heights()

    def _fit_heights(self) -> None:
        """Measures only the rows in view, as there may be thousands."""
        row = max(self.rowAt(0), 0)
        while row < self.rowCount() and self.rowViewportPosition(row) < self.viewport().height():
            self.resizeRowToContents(row)
            row += 1

    def whole_rows(self) -> list[int]:
        """Returns the rows that are in view from top to bottom. One that is too tall for that counts at its end."""
        room, rows = self.viewport().height(), []
        row = max(self.rowAt(0), 0)
        while row < self.rowCount() and (top := self.rowViewportPosition(row)) + self.rowHeight(row) <= room:
            if top >= 0 or self.rowHeight(row) > room:
                rows.append(row)
            row += 1
        return rows

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.drawn.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()


def _width_of(texts: set[str], is_bold: bool) -> int:
    return max(map(QFontMetrics(font(bold=is_bold)).horizontalAdvance, texts)) + WIDE


def _shown(cell: Cell) -> str:
    text, differs = cell
    return breakable(f"≠ {text}" if differs else text)


def _shared_out(room: int, least: list[int], wanted: list[int]) -> list[int]:
    """Returns the columns' widths. Each gets its longest word, and a share of the rest by how much more it wants."""
    if sum(wanted) <= room:
        return [width * room // sum(wanted) for width in wanted]
    spare, lacking = room - sum(least), sum(wanted) - sum(least)
    return [low + (high - low) * spare // lacking for low, high in zip(least, wanted, strict=True)]
