"""The report as CSV or Markdown: each run's matrices, with no cases."""

import csv
import io
from collections.abc import Iterator, Sequence

from evaluation.comparing import Comparison, Standing, compare_runs
from evaluation.comparing.cells import CELLS, ROWS, WHOLE_ROWS, Tables
from evaluation.html.page import Drafted
from evaluation.metrics.boxes import metric
from evaluation.reports.matrix_export import markdown_text, matrix_csv, matrix_markdown
from evaluation.reports.set_name import test_set_name
from evaluation.scoring import matrix, tables
from evaluation.scoring.cases import Selection
from evaluation.scoring.figures import MARKS, Figure, Matrix, MatrixRow
from evaluation.scoring.intervals import SMALL
from evaluation.scoring.scores import Scores
from evaluation.testsets.against import VersionView
from projects.formats.tabular.spreadsheets import guarded
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.text import clean
from schema.wording import plural


def csv_report(project: TruthAndAnswers, names: Sequence[str], monitor: Monitor) -> Drafted:
    """One table, with the run and the matrix in its first columns. Warnings have no place in it, so they are notes."""
    comparison, out = compare_runs(project, names, monitor), io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    is_cited = isinstance(project, VersionView) or project.covered
    cited = {"test set": guarded(test_set_name(project))} if is_cited else {}
    for standing in comparison.standings:
        for title, counted in _matrices(project, standing, _scores(comparison, standing), monitor):
            header, *rows = csv.reader(io.StringIO(matrix_csv(counted)))
            if not out.tell():
                writer.writerow(["run", "matrix", *header, *cited])
            writer.writerows([guarded(clean(standing.name)), title, *row, *cited.values()] for row in rows)
    notes = [clean(f"{each.name} is {each.trade_off}.") for each in comparison.standings if each.trade_off]
    return Drafted(out.getvalue(), [*notes, *(f"Warning: {clean(each)}" for each in comparison.warnings)])


def markdown_report(project: TruthAndAnswers, names: Sequence[str], monitor: Monitor) -> Drafted:
    comparison = compare_runs(project, names, monitor)
    parts = [f"# {markdown_text(project.name)}", markdown_text(f"Test set: {test_set_name(project)}."), "## Ranking"]
    if comparison.shared:
        parts += _ranking(comparison)
    verdicts = [comparison.summary, *(each.verdict for each in comparison.pairs)]
    parts += map(markdown_text, [*filter(None, verdicts), *(f"Warning: {each}" for each in comparison.warnings)])
    marks = ", ".join(f"{mark} {outcome}" for outcome, mark in MARKS.items())
    parts.append(f"Cells by type hold correct/printed, {marks}.")
    for standing in comparison.standings:
        scores = _scores(comparison, standing)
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


def _scores(comparison: Comparison, standing: Standing) -> Scores:
    return Scores(standing.schema, comparison.scores[standing.name].values())


def _matrices(
    project: TruthAndAnswers, standing: Standing, scores: Scores, monitor: Monitor
) -> Iterator[tuple[str, Matrix]]:
    yield "by type", matrix.by_type(scores)
    yield "by outcome", matrix.by_outcome(scores)
    if (
        scores.schema.tables
        and not (cells := tables.measure(project, standing.run, tables.Options(), monitor)).why_empty
    ):
        yield "table cells", cells.matrix()
        yield "table totals", _table_totals(scores)
    if not (boxed := metric.measure(project, standing.run, metric.Options(), monitor)).why_empty:
        yield "values boxed", boxed.matrix()


def _table_totals(scores: Scores) -> Matrix:
    """Cells and rows, with those of the documents that failed among the true ones."""
    total = Tables.total(Tables.of(scores.schema, each) for each in scores.documents.values())
    rows = []
    for part, right in ((CELLS, "match"), (ROWS, "found"), (WHOLE_ROWS, "all right")):
        count = total.count(part)
        texts = {right: f"{count.right}/{count.true}", "extra": str(count.extra), "in errors": str(count.errors)}
        rows.append(MatrixRow(part.title, [(Figure(text, what, Selection(), what),) for what, text in texts.items()]))
    return Matrix(["right", "extra", "in errors"], rows)
