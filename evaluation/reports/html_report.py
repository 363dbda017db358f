"""The report as one page."""

from collections.abc import Sequence
from typing import Any

from evaluation.comparing import compare_runs
from evaluation.html.page import Drafted, render_page
from evaluation.metrics.boxes import metric
from evaluation.metrics.text import diagnostics, judge
from evaluation.reports import boards, ranking
from evaluation.reports.casebook import Casebook
from evaluation.reports.run_part import CountedPart, RunPart
from evaluation.reports.set_name import test_set_name
from evaluation.scoring import tables
from evaluation.scoring.figures import MARKS
from evaluation.scoring.intervals import SMALL
from evaluation.scoring.scores import Scores
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.wording import plural


def html_report(
    project: TruthAndAnswers, names: Sequence[str], monitor: Monitor, *, read_pages: bool = False
) -> Drafted:
    """Also brings the scoreboards' logs up to date."""
    comparison = compare_runs(project, names, monitor)
    standings, book, test_set = comparison.standings, Casebook(project), test_set_name(project)
    parts, cells, boxed = {}, {}, {}
    for standing in standings:
        name, run = standing.name, standing.run
        scores = Scores(standing.schema, comparison.scores[name].values())
        parts[name] = RunPart(project, standing, scores, book, read_pages, monitor)
        boxed[name] = metric.measure(project, run, metric.Options(), monitor)
        if standing.schema.tables:
            cells[name] = CountedPart(name, "tables", tables.measure(project, run, tables.Options(), monitor), book)
    scoreboards = boards.values_read_boards(project, standings, test_set, monitor)
    with_text = scoreboards[0].lines
    scoreboards.append(boards.values_boxed_board(standings, boxed, test_set))
    for board in scoreboards:
        board.list_cases(book)
    sections: dict[str, Any] = {
        "ranks": ranking.ranks(comparison, parts, book),
        "pairs": ranking.pairs(comparison, parts, book),
        "boxed": {name: CountedPart(name, "values boxed", each, book) for name, each in boxed.items()},
        "diagnostics": list(boards.text_diagnostics(project, with_text, book, monitor)),
        "opinions": list(boards.opinions(project, with_text, book, monitor)),
    }
    illustrated = book.illustrate(monitor)
    notes = illustrated.left_out
    if wordless := {key for part in parts.values() for key in part.causes.without_words}:
        notes.append(
            f"For {plural(len(wordless), 'document')}, the pages' words are not known, so causes rest on values and "
            "boxes alone." + ("" if read_pages else " Have the report read those pages (--read-pages).")
        )
    for board in scoreboards:
        board.keep_log(project)
    if any(board.unsaved for board in scoreboards):
        notes.append("The project can't be written to, so the scoreboards' newest log entries are not saved in it.")
    page = render_page(
        "report.html",
        styles=["report.css"],
        scripts=["report.js"],
        project=project.name,
        test_set=test_set,
        comparison=comparison,
        parts=list(parts.values()),
        cells=cells,
        scoreboards=scoreboards,
        illustrated=illustrated,
        notes=notes,
        marks=MARKS,
        small=SMALL,
        caveats={"diagnostics": diagnostics.CAVEAT, "opinions": judge.CAVEAT},
        **sections,
    )
    return Drafted(page, notes)
