"""The report as one page."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from evaluation.comparing import compare_runs
from evaluation.html.page import save_page
from evaluation.metrics.boxes import metric
from evaluation.metrics.completeness import what_complete_means
from evaluation.metrics.text import diagnostics, judge
from evaluation.metrics.titles import heading, in_own_words
from evaluation.metrics.values import confidence
from evaluation.reports import metric_parts, ranking
from evaluation.reports.casebook import Casebook, most_listed
from evaluation.reports.run_part import CountedPart, RunPart, run_parts
from evaluation.reports.scoreboard import Scoreboard
from evaluation.reports.set_name import test_set_name
from evaluation.scoring.figures import MARKS, failure_shade
from evaluation.scoring.intervals import percent
from evaluation.scoring.tables import TableScores
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.wording import plural

_SHADE_STEP = 3


def html_report(
    project: TruthAndAnswers, names: Sequence[str], path: Path, monitor: Monitor, *, read_pages: bool = False
) -> list[str]:
    """Writes the page, brings the scoreboards' logs up to date, and returns what was left out or not saved."""
    comparison = compare_runs(project, names, monitor)
    standings = comparison.standings
    book = Casebook(project, most_listed(standings), monitor)
    test_set = test_set_name(project, monitor)
    parts = run_parts(project, comparison, book, read_pages, monitor)
    cells = {}
    boxed = {}
    for standing in standings:
        name = standing.name
        run = standing.run
        boxed[name] = metric.BoxScores(project, run, metric.Options(), monitor, brief=True)
        if standing.schema.tables:
            cells[name] = CountedPart(name, "tables", TableScores(standing.schema, parts[name].scores.documents), book)
    scoreboards = metric_parts.values_read_scoreboards(project, standings, test_set, monitor)
    with_text = scoreboards[0].lines
    scoreboards.append(metric_parts.values_boxed_scoreboard(standings, boxed, test_set))
    for scoreboard in scoreboards:
        scoreboard.list_cases(book)
    sections: dict[str, Any] = {
        "opening": ranking.opening(comparison, parts, book),
        "pairs": ranking.pairs(comparison, parts, book),
        "boxed": {name: CountedPart(name, "values boxed", each, book) for name, each in boxed.items()},
        "confidences": {name: _confidence_part(part, book) for name, part in parts.items()},
        "diagnostics": list(metric_parts.text_diagnostics(project, with_text, book, monitor)),
        "opinions": list(metric_parts.opinions(project, with_text, book, monitor)),
    }
    illustrated = book.illustrate()
    for scoreboard in scoreboards:
        scoreboard.keep_log(project)
    notes = [*illustrated.left_out, *_notes(parts.values(), scoreboards, read_pages)]
    save_page(
        path,
        "report.html",
        styles=["report.css"],
        scripts=["report.js"],
        filters={
            "heading": heading,
            "own_words": in_own_words,
            "shade": _shade,
            "percent": percent,
            "what_complete_means": what_complete_means,
        },
        project=project.name,
        test_set=test_set,
        comparison=comparison,
        parts=list(parts.values()),
        cells=cells,
        scoreboards=[each for each in scoreboards if each.has_grades],
        ungraded=[each for each in scoreboards if each.why_ungraded and not each.has_grades],
        illustrated=illustrated,
        notes=notes,
        marks=MARKS | {"missing": "−", "wrong": "×"},
        caveats={"diagnostics": diagnostics.CAVEAT, "opinions": judge.CAVEAT},
        **sections,
    )
    return notes


def _shade(share: float) -> str:
    """Returns the class with the window's tint. The page's policy allows no style of an element's own."""
    return "all" if share >= 1 else f"failed-{round(failure_shade(share) * 100 / _SHADE_STEP) * _SHADE_STEP}"


def _confidence_part(part: RunPart, book: Casebook) -> CountedPart:
    counted = confidence.Confidences(part.scores, confidence.Options().threshold, Monitor())
    return CountedPart(part.name, "confidence", counted, book)


def _notes(parts: Iterable[RunPart], scoreboards: Sequence[Scoreboard], read_pages: bool) -> Iterator[str]:
    """Yields what the causes lack, and what could not be saved."""
    wordless = set(chain.from_iterable(part.causes.without_words for part in parts))
    if wordless:
        remedy = "" if read_pages else " Have the report read those pages (--read-pages)."
        yield (
            f"For {plural(len(wordless), 'document')}, the pages' words are not known, so causes rest on values and "
            f"boxes alone.{remedy}"
        )
    if any(scoreboard.unsaved for scoreboard in scoreboards):
        yield "The project can't be written to, so the scoreboards' newest log entries are not saved in it."
