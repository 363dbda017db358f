"""Works the Evaluate tab by what it shows."""

from PySide6.QtTest import QTest

from tests.labeler.window.dialog_driver import click
from tests.labeler.window.person import LEFT, PLAIN


def row_titles(matrix):
    return [matrix.cells.row_heading(at) for at in range(matrix.cells.rowCount())]


def cell_at(matrix, row, column):
    return matrix.cells.index(row_titles(matrix).index(row), matrix.cells.headings.index(column))


def click_cell(matrix, row, column, part=0):
    rect = matrix.figure_rects(cell_at(matrix, row, column))[part]
    QTest.mouseClick(matrix.viewport(), LEFT, PLAIN, rect.center().toPoint())


def pick(menu, caption):
    owner = menu.parentWidget()
    menu.popup(owner.mapToGlobal(owner.rect().center()))
    entry = next(each for each in menu.actions() if each.text().partition("\t")[0] == caption)
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(entry).center())
    owner.activateWindow()


def running(reader):
    """Returns an answer to the dialog that runs a reader."""

    def step(dialog):
        dialog.readers.setCurrentIndex(dialog.readers.findData(reader))
        click(dialog, "Run")

    return step
