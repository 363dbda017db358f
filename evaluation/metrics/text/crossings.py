"""The cells of a transcribed table that a name such as "North · 2019" points to, by its row and its columns."""

from evaluation.metrics.text.search import Transcript
from evaluation.metrics.text.structure import CellStretch, TextCell, TextTable


def cells_of_parts(page: Transcript, table: TextTable, parts: list[list[CellStretch]]) -> list[list[TextCell]]:
    """Returns the cells that hold each part of a name which the table has. Cells with nothing else are preferred."""
    named = []
    for stretches in parts:
        here = [each for each in stretches if each.cell.table is table]
        if here:
            named.append([each.cell for each in list(filter(page.fills, here)) or here])
    return named


def crossings(page: Transcript, table: TextTable, named: list[list[TextCell]], *, is_complete: bool) -> list[TextCell]:
    """Returns the cells that have every part of a name beside or over them.

    The name `is_complete` if the text has all its parts. One that it lacks contradicts nothing, unless the cell's row
    or column has some other name.
    """
    return [cell for cell in table.cells if _is_crossing(page, table, cell, named, is_complete)]


def _is_crossing(
    page: Transcript, table: TextTable, cell: TextCell, named: list[list[TextCell]], is_complete: bool
) -> bool:
    is_in_named_row = is_in_named_column = False
    for part in named:
        is_beside, is_over = _is_beside(part, cell), _is_over(page, part, cell)
        if cell in part or not (is_beside or is_over):
            return False
        is_in_named_row |= is_beside
        is_in_named_column |= is_over
    if not is_in_named_row and page.row_name(cell):
        return False
    return is_complete or is_in_named_column or not table.headings(cell)


def _is_beside(part: list[TextCell], cell: TextCell) -> bool:
    return any(each.level_with(cell) and each.columns.start < cell.columns.start for each in part)


def _is_over(page: Transcript, part: list[TextCell], cell: TextCell) -> bool:
    return any(each.over(cell) or _is_section_title(page, each, cell) for each in part)


def _is_section_title(page: Transcript, title: TextCell, cell: TextCell) -> bool:
    """Returns whether the title is the last cell above this one that has a row to itself."""
    if title.rows.stop > cell.rows.start or title.columns.start:
        return False
    rows = page.rows[title.rows.start : cell.rows.start]
    alone = [sum(bool(each.text) for each in row) == 1 for row in rows]
    return alone[0] and not any(alone[1:])
