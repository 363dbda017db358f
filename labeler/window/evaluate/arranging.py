"""The matrix as the window lays it out: totals first, the worst next, and no column twice."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from evaluation.metrics.slices import ALL_DOCUMENTS, Sliced
from evaluation.scoring import line_items, matrix
from evaluation.scoring.cases import Selection
from evaluation.scoring.figures import MARKS, Figure, Matrix, MatrixCell, MatrixRow
from evaluation.scoring.line_items import CELLS, LINE_ITEMS, Part
from evaluation.scoring.scores import Scores
from evaluation.scoring.tables import TableScores

FOLD = "fold"
"""The `note` of a row that stands for hidden ones."""
_LEAST_SHOWN = 2
Ranks = dict[tuple[str, str], int]


class Arranged(NamedTuple):
    matrix: Matrix
    """Each summary row heads the rows that it sums. The first column is the one for all documents."""
    only: tuple[str, ...] = ()
    """The slices that have no column, since every document is in them."""
    judged_by: int = 0
    """The column whose shares tell the worst rows."""


def scored_tables(scores: Scores) -> TableScores | None:
    tables = scores.tables() if scores.schema.tables else None
    return tables if tables and tables.is_scored else None


def headline(scores: Scores) -> list[Figure]:
    """Returns the fields' figures, with errors only if there are any, and then line items and documents."""
    correct, *counts, errors, complete = matrix.headline(scores)
    tables = scored_tables(scores)
    cells = line_items.total(tables) if tables else None
    return [correct, *counts, *([errors] if errors.outcome else []), *([cells] if cells else []), complete]


def by_type(scores: Scores) -> Arranged:
    tables = scored_tables(scores)
    parts = [Part(tables, Selection(CELLS, slice=each), each) for each in scores.slices]
    return _across(matrix.by_type(scores), len(parts), tables, parts)


def by_outcome(scores: Scores) -> Arranged:
    whole, tables = totals_first(matrix.by_outcome(scores)), scored_tables(scores)
    rows = [*whole.rows, *(line_items.by_outcome(tables) if tables else ())]
    return Arranged(whole._replace(rows=rows), judged_by=len(whole.columns) - 1)


def by_slice(sliced: Sliced) -> Arranged:
    if sliced.by == "reason":
        return _across(sliced.matrix, len(sliced.parts), None, [])
    if sliced.goes_down:
        return _classes_down(sliced)
    parts = [Part(scored_tables(part), _cells_in(name, part)) for name, part in sliced.parts.items()]
    return _across(sliced.matrix, len(parts), scored_tables(sliced.whole), parts)


def _cells_in(name: str, part: Scores) -> Selection:
    return Selection(CELLS, slice=name, among=part.documents.keys())


def totals_first(whole: Matrix) -> Matrix:
    totals = [row for row in reversed(whole.rows) if row.summary]
    return whole._replace(rows=[*totals, *(row for row in whole.rows if not row.summary)])


def _across(whole: Matrix, slices: int, tables: TableScores | None, parts: Sequence[Part]) -> Arranged:
    """Arranges a matrix whose first columns are so many slices, and whose next is for all of them."""
    rows = [_without_errors(row) for row in totals_first(whole).rows]
    if tables:
        rest: list[MatrixCell] = [()] * (len(whole.columns) - slices - 1)
        lines = line_items.by_part(tables, [*parts, Part(tables)])
        rows += [row._replace(cells=[*row.cells, *rest]) for row in lines]
    rows = [row for row in rows if any(row.cells) or not row.summary]
    repeating = [at for at in range(slices + 2) if at != slices and _repeats(rows, at, slices)]
    kept = [slices, *(at for at in range(len(whole.columns)) if at != slices and at not in repeating)]
    only = tuple(whole.columns[at] for at in repeating if at < slices and any(row.cells[at] for row in rows))
    shown = with_columns(whole._replace(rows=rows), kept)
    return Arranged(shown if any(at < slices for at in kept) else _spread(shown), only)


def _repeats(rows: Sequence[MatrixRow], column: int, other: int) -> bool:
    pairs = ((row.cells[column], row.cells[other]) for row in rows if column < len(row.cells))
    return all(theirs and own[0].text == theirs[0].text for own, theirs in pairs if own)


def with_columns(whole: Matrix, kept: Sequence[int]) -> Matrix:
    rows = [row._replace(cells=[row.cells[at] for at in kept]) for row in whole.rows]
    return Matrix([whole.columns[at] for at in kept], rows)


def _without_errors(row: MatrixRow) -> MatrixRow:
    """A document's error would be marked in every field's row, so it is left to the totals."""
    if row.summary:
        return row
    cells = [tuple(each for each in cell if each.outcome != "error" or cell[0].share is None) for cell in row.cells]
    return row._replace(cells=cells)


def _spread(whole: Matrix) -> Matrix:
    """Gives each kind of failure a column, as there are no slices to take the room."""
    rows = [row for row in whole.rows if not (row.summary and row.title == matrix.COMPLETE)]  # the headline has it
    kinds = [each for each in MARKS if any(mark.outcome == each for row in rows for mark in row.cells[0][1:])]
    spread = []
    for row in rows:
        first, *rest = row.cells
        marks = [tuple(mark for mark in first[1:] if mark.outcome == each) for each in kinds]
        spread.append(row._replace(cells=[first[:1], *marks, *rest]))
    return Matrix(["correct", *kinds, *whole.columns[1:]], spread)


def _classes_down(sliced: Sliced) -> Arranged:
    whole = sliced.matrix
    total = MatrixRow(ALL_DOCUMENTS, matrix.totals(sliced.whole), summary=True)
    rows, columns = [total, *whole.rows], whole.columns
    if tables := scored_tables(sliced.whole):
        parts = [Part(scored_tables(part), _cells_in(name, part)) for name, part in sliced.parts.items()]
        cells = [part.cell() for part in (Part(tables), *parts)]
        rows = [row._replace(cells=[*row.cells, cell]) for row, cell in zip(rows, cells, strict=True)]
        columns = [*columns, LINE_ITEMS]
    kept = [at for at in range(len(columns)) if at != 1 or not _repeats(rows, 1, 0)]
    return Arranged(with_columns(Matrix(columns, rows), kept))


def sections(rows: Sequence[MatrixRow]) -> list[list[MatrixRow]]:
    """Returns each summary row with the rows under it."""
    found: list[list[MatrixRow]] = []
    for row in rows:
        if row.summary or not found:
            found.append([])
        found[-1].append(row)
    return found


def worst_first(arranged: Arranged, ranks: Ranks) -> Matrix:
    """Sorts each section. A row keeps the rank that it has in `ranks`, so that none moves while a label is mended."""

    def badness(row: MatrixRow) -> tuple[float, int]:
        cell = row.cells[arranged.judged_by]
        if not cell or cell[0].share is None:
            return 2, 0
        failures = (each for figures in row.cells for each in figures if each.outcome in MARKS)
        return cell[0].share, -sum(int(each.text.replace(",", "")) for each in failures)

    rows = []
    for head, *under in sections(arranged.matrix.rows):
        for row in sorted(under, key=badness):
            ranks.setdefault((head.title, row.title), len(ranks))
        rows += [head, *sorted(under, key=lambda row: ranks[head.title, row.title])]
    return arranged.matrix._replace(rows=rows)


def folded(whole: Matrix, room: int, unfolded: Collection[str]) -> Matrix:
    """Cuts the sections so that all begin within so many rows. Those named in `unfolded` stay whole."""
    parts = sections(whole.rows)
    lines = [len(each) - 1 for each in parts]
    while sum(lines) + len(parts) > room:
        # Fields get about twice the room of the line items under them.
        longest = max(range(len(parts)), key=lambda at: lines[at] * (2 if parts[at][0].title == LINE_ITEMS else 1))
        if lines[longest] <= _LEAST_SHOWN + 1:
            longest = lines.index(max(lines))
        if lines[longest] <= _LEAST_SHOWN + 1:
            break
        lines[longest] -= 1
    rows = []
    for (head, *under), most in zip(parts, lines, strict=True):
        if len(under) <= most:
            rows += [head, *under]
            continue
        shown = under if head.title in unfolded else under[: most - 1]
        title = "Show fewer" if shown is under else f"Show {len(under) - len(shown):,} more"
        rows += [head, *shown, MatrixRow(title, [()] * len(whole.columns), note=FOLD)]
    return whole._replace(rows=rows)
