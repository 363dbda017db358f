"""The report as CSV or Markdown: each run's matrices, with no cases. Whatever people named things stays text."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evaluation.comparing import Comparison, Standing, compare_runs
from evaluation.comparing.cells import CELLS, ROWS, WHOLE_ROWS, Tables
from evaluation.metrics.boxes import metric
from evaluation.metrics.values import confidence
from evaluation.reports.set_name import test_set_name
from evaluation.scoring import matrix
from evaluation.scoring.figures import MARKS, Figure, Matrix, MatrixRow, cell_text
from evaluation.scoring.intervals import SMALL
from evaluation.scoring.scores import Scores
from evaluation.scoring.tables import TableScores
from evaluation.testsets.against import VersionView
from projects.formats.tabular.spreadsheets import guarded
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.text import clean
from schema.wording import plural

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$:@#]|(?<=www)\.", re.IGNORECASE)


class Drafted(NamedTuple):
    text: str
    notes: list[str]
    """What doesn't fit into the text."""


def csv_report(project: TruthAndAnswers, names: Sequence[str], monitor: Monitor) -> Drafted:
    """Returns one table, with the run and the matrix in its first columns. Warnings don't fit, so they are notes."""
    comparison = compare_runs(project, names, monitor)
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    is_cited = isinstance(project, VersionView) or project.covered
    cited = {"test set": guarded(test_set_name(project, monitor))} if is_cited else {}
    for standing in comparison.standings:
        for title, counted in _matrices(project, standing, comparison.scores_of(standing.name), monitor):
            header, *rows = csv.reader(io.StringIO(matrix_csv(counted)))
            if not out.tell():
                writer.writerow(["run", "matrix", *header, *cited])
            writer.writerows([guarded(clean(standing.name)), title, *row, *cited.values()] for row in rows)
    notes = [clean(f"{each.name} is {each.trade_off}.") for each in comparison.standings if each.trade_off]
    return Drafted(out.getvalue(), [*notes, *(f"Warning: {clean(each)}" for each in comparison.warnings)])


def markdown_report(project: TruthAndAnswers, names: Sequence[str], monitor: Monitor) -> Drafted:
    comparison = compare_runs(project, names, monitor)
    test_set = test_set_name(project, monitor)
    parts = [f"# {markdown_text(project.name)}", markdown_text(f"Test set: {test_set}."), "## Ranking"]
    if comparison.shared:
        parts += _ranking(comparison)
    verdicts = [comparison.summary, *(each.verdict for each in comparison.pairs)]
    parts += map(markdown_text, [*filter(None, verdicts), *(f"Warning: {each}" for each in comparison.warnings)])
    marks = ", ".join(f"{mark} {outcome}" for outcome, mark in MARKS.items())
    parts.append(f"Cells by type hold correct/printed, {marks}.")
    for standing in comparison.standings:
        scores = comparison.scores_of(standing.name)
        left_out = ", ".join(f"{each.text} {each.caption}" for each in matrix.left_out(scores))
        parts += [f"## Run {markdown_text(standing.name)}", f"Left out: {left_out or 'nothing'}."]
        for title, counted in _matrices(project, standing, scores, monitor):
            parts += [f"### {title.capitalize()}", matrix_markdown(counted).rstrip()]
    return Drafted("\n\n".join(parts) + "\n", [])


def _ranking(comparison: Comparison) -> list[str]:
    header, *ranks = comparison.ranking_rows()
    rows = [header, ["---"] * len(header), *ranks]
    return [
        "\n".join(f"| {' | '.join(map(markdown_text, row))} |" for row in rows),
        f"On {plural(comparison.shared, 'document')}, {comparison.order}. "
        f"Brackets hold 95% intervals, and \\* marks fewer than {SMALL} documents.",
    ]


def _matrices(
    project: TruthAndAnswers, standing: Standing, scores: Scores, monitor: Monitor
) -> Iterator[tuple[str, Matrix]]:
    yield "by type", matrix.by_type(scores)
    if classes := scores.by_class():
        yield "by class", matrix.by_class(classes, scores.tables())
    yield "by outcome", matrix.by_outcome(scores)
    if scores.schema.tables:
        cells = TableScores(scores.schema, scores.documents)
        if not cells.why_empty:
            yield "table cells", cells.matrix()
            yield "table totals", _table_totals(scores)
    rated = confidence.Confidences(scores, confidence.Options().threshold, Monitor())
    if not rated.why_empty:
        yield "confidence", rated.matrix()
        yield "calibration", rated.bins()
    boxed = metric.BoxScores(project, standing.run, metric.Options(), monitor, brief=True)
    if not boxed.why_empty:
        yield "values boxed", boxed.matrix()


def _table_totals(scores: Scores) -> Matrix:
    """Returns the counts of cells and rows. Those of the documents that failed are among the true ones."""
    total = Tables(scores.documents.values())
    rows = []
    for scope, right in ((CELLS, "match"), (ROWS, "found"), (WHOLE_ROWS, "all right")):
        count = total.count(scope)
        texts = {right: f"{count.right}/{count.true}", "extra": str(count.extra), "in errors": str(count.errors)}
        rows.append(MatrixRow.of(scope.title, [Figure(text, what) for what, text in texts.items()]))
    return Matrix(["right", "extra", "in errors"], rows)


def matrix_csv(matrix: Matrix) -> str:
    """Returns a line for each figure. A ratio is two numbers, since a spreadsheet would take 3/4 for a date."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(("row", "column", "figure", "count", "of", "low", "high", "small"))
    for row in matrix.rows:
        for column, cell in zip(matrix.columns, row.cells, strict=True):
            for figure in cell:
                names = (guarded(clean(name)) for name in (row.title, column, figure.caption))
                writer.writerow((*names, *_numbers(figure)))
    return out.getvalue()


def _numbers(figure: Figure) -> tuple[str, ...]:
    ratio = re.fullmatch(r"(\d+)(?:/(\d+))?", "0/0" if figure.text == "-" else figure.text.replace(",", ""))
    counts = ratio.groups("") if ratio else (guarded(figure.text), "")
    share = figure.interval
    if share is None:
        return (*counts, "", "", "")
    return (*counts, f"{share.low:.4f}", f"{share.high:.4f}", "yes" if share.small else "no")


def matrix_markdown(matrix: Matrix) -> str:
    """Returns a table with the cells as the terminal shows them."""
    lines = [["", *map(markdown_text, matrix.columns)], ["---"] * (len(matrix.columns) + 1)]
    for row in matrix.rows:
        title = f"**{markdown_text(row.title)}**" if row.summary else markdown_text(row.title)
        lines.append([title, *(markdown_text(cell_text(cell)) for cell in row.cells)])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def markdown_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", clean(text))
