"""Tables' cells as rows of the fields' matrix, so that one look takes in both."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from evaluation.scoring.cases import Case, Selection
from evaluation.scoring.figures import Figure, MatrixCell, MatrixRow, count_figure
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.precision import Hits
from evaluation.scoring.table_selection import select_in_tables
from evaluation.scoring.tables import LOOKS, VERDICTS, TableScores
from projects.pairing.row_pairing import CellVerdict
from schema.fields import Schema

LINE_ITEMS = "line items"
CELLS = "cells"
"""The `what` of a selection that takes tables' cells, where fields can be selected too."""
_MARKED: tuple[CellVerdict, ...] = ("missing", "wrong", "extra")


class Part(NamedTuple):
    """The documents of one column of the matrix."""

    tables: TableScores | None
    selection: Selection = Selection(CELLS)
    type: str | None = None

    def cell(self, line: str | None = None, table: str | None = None, column: str | None = None) -> MatrixCell:
        """Returns the cell for one line of `TableScores.lines`, or for all."""
        if self.tables is None:
            return ()
        return _cell(self.tables.cells(table, column, self.type), replace(self.selection, field=line))


def total(tables: TableScores) -> Figure | None:
    cell = Part(tables).cell()
    if not cell:
        return None
    share = tables.match_share()
    return cell[0]._replace(
        caption="line item cells correct", share=share.value, interval=None if share.value is None else share
    )


def by_part(tables: TableScores, parts: Sequence[Part]) -> list[MatrixRow]:
    """Returns a row for all cells and one for each table's column, with the parts across."""
    rows = []
    for title, line, table, column in _lines(tables):
        cells = [part.cell(line, table, column) for part in parts]
        rows.append(MatrixRow(title, cells, summary=line is None))
    return rows


def by_outcome(tables: TableScores) -> list[MatrixRow]:
    """Returns the same rows under the columns of `matrix.by_outcome`."""
    rows = []
    for title, line, table, column in _lines(tables):
        counts, selection = tables.cells(table, column), Selection(CELLS, line)
        match, wrong, missing, extra = ((_count(counts, verdict, selection),) for verdict in LOOKS)
        hits = Hits(*(counts[verdict] for verdict in LOOKS))
        shares = hits.cells(selection, _title(selection), VERDICTS)
        rows.append(MatrixRow(title, [match, missing, wrong, (), extra, (), *shares], line is None))
    return rows


def _lines(tables: TableScores) -> Iterator[tuple[str, str | None, str | None, str | None]]:
    """Yields each row's title, line, table and column. A title names its table only if there are several."""
    yield LINE_ITEMS, None, None, None
    lines = tables.lines()
    several = len({table for table, _ in lines.values()}) > 1
    for line, (table, column) in lines.items():
        yield line if several else column, line, table, column


def _cell(counts: Mapping[str, int], selection: Selection) -> MatrixCell:
    tried = counts["true"] + counts["extra"]
    if not tried:
        return ()
    text = f"{counts['match']}/{counts['true']}" if counts["true"] else "-"
    main = Figure(text, "cells correct", selection, _title(selection), share=counts["match"] / tried)
    return main, *(_count(counts, each, selection) for each in _MARKED if counts[each])


def _count(counts: Mapping[str, int], verdict: CellVerdict, selection: Selection) -> Figure:
    outcome = LOOKS[verdict]
    figure = count_figure(counts[verdict], outcome, replace(selection, verdicts=(verdict,)), outcome)
    return figure._replace(title=f"{_title(selection)} · {outcome}")


def _title(selection: Selection) -> str:
    return " · ".join(filter(None, (LINE_ITEMS, selection.field, selection.slice)))


def select_cells(schema: Schema, documents: Iterable[DocumentScore], selection: Selection) -> Sequence[Case]:
    own = [each for each in documents if each.tables and selection.takes_document(each.subject)]
    return select_in_tables(schema, own, replace(selection, what="values"))
