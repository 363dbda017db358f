"""The matrix's rows and headings as Qt asks for them, with what each means."""

from typing import Any

from PySide6.QtCore import (
    QObject,
    QRect,
    Qt,
)
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
)

from evaluation.metrics import titles
from evaluation.scoring.figures import Matrix, MatrixCell, MatrixRow
from labeler.window.evaluate import arranging
from labeler.window.kit.list_model import Index, ListModel, Role
from labeler.window.kit.widgets import tooltip
from labeler.window.look.sizes import GAP, TIGHT, font
from labeler.window.look.theme import colour, surface

_MEANINGS = {
    "exact": "Correct, and also written just as in the label.",
    "loose": "Correct only by a tolerance, a looser rule or an accepted value.",
    "complete": "Every field and table that the schema requires is right, and no field is invented.",
    "missing": "There is a value, but the reader gave none.",
    "wrong": "The reader gave another value.",
    "invented": "There is no value, but the reader gave one.",
    "error": "The reader failed on the whole document.",
    "precision": "The share of the reader's values that are correct.",
    "recall": "The share of the true values that the reader has right.",
}


class MatrixModel(ListModel[MatrixRow]):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, [])
        self.matrix = Matrix([], [])

    def show_matrix(self, matrix: Matrix) -> None:
        """Shows the matrix. If it has the same rows and columns as the last, the current cell stays."""
        has_same_titles = _titles(matrix) == _titles(self.matrix)
        self.matrix = matrix
        if has_same_titles and matrix.rows:
            self.items = matrix.rows
            self.dataChanged.emit(self.index(0, 0), self.index(len(matrix.rows) - 1, len(matrix.columns) - 1))
        else:
            self.replace(matrix.rows, [titles.heading(each) for each in matrix.columns])

    def figures(self, index: Index) -> MatrixCell:
        return self.items[index.row()].cells[index.column()] if index.isValid() else ()

    def cell(self, item: MatrixRow, column: int, role: int) -> Any:
        cell = item.cells[column]
        if role == Role.AccessibleTextRole and item.note == arranging.FOLD:
            return item.title
        if role not in (Role.AccessibleTextRole, Role.ToolTipRole) or not cell:
            return None
        title = titles.list_title(cell[0].title)
        words = ", ".join(figure.in_full for figure in cell if figure.text != "-") or "no printed values"
        return tooltip(title, words) if role == Role.ToolTipRole else f"{title}: {words}"

    def row_heading(self, row: int) -> str:
        return titles.heading(self.items[row].title)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        count = self.columnCount() if orientation == Qt.Orientation.Horizontal else self.rowCount()
        if section >= count:  # a header can ask while the matrix is being replaced
            return None
        if role == Role.ToolTipRole:
            is_column = orientation == Qt.Orientation.Horizontal
            name = self.matrix.columns[section] if is_column else self.items[section].title
            return tooltip(super().headerData(section, orientation), _MEANINGS.get(name, ""))
        return super().headerData(section, orientation, role)


def _titles(matrix: Matrix) -> tuple[list[str], list[str]]:
    return matrix.columns, [row.title for row in matrix.rows]


class MatrixHeader(QHeaderView):
    """A flat header, so that the colour is in the cells."""

    def __init__(self, orientation: Qt.Orientation, cells: MatrixModel) -> None:
        super().__init__(orientation)
        self._cells = cells
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setMinimumSectionSize(10)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        painter.fillRect(rect, surface("panel"))
        title = self._cells.headerData(section, self.orientation())
        alignment = Qt.AlignmentFlag.AlignCenter
        if self.orientation() == Qt.Orientation.Horizontal:
            painter.setFont(font("small"))
            painter.setPen(colour("muted"))
        else:
            row = self._cells.matrix.rows[section]
            painter.setFont(font(bold=row.summary))
            painter.setPen(colour("open") if row.note == arranging.FOLD else surface("text"))
            rect = rect.adjusted(0 if row.summary else GAP, 0, -TIGHT, 0)
            alignment = Qt.AlignmentFlag.AlignVCenter
        painter.drawText(rect, alignment, _shortened(title, painter.fontMetrics(), rect.width()))


def _shortened(title: str, metrics: QFontMetrics, width: int) -> str:
    """The end of a nested name says the most, so the names around it give way first."""
    outer, sign, own = title.rpartition(" › ")
    left = width - metrics.horizontalAdvance(sign + own) - 1
    if sign and (start := metrics.elidedText(outer, Qt.TextElideMode.ElideRight, left)):
        return start + sign + own
    return metrics.elidedText(own, Qt.TextElideMode.ElideMiddle, width)
