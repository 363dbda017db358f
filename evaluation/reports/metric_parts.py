"""The metrics' parts of a report: scoreboards, diagnostics and the judge's opinions. Nothing is sent to a model."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evaluation.comparing import Standing
from evaluation.metrics.boxes import metric
from evaluation.metrics.boxes.grading import GRADES
from evaluation.metrics.text import diagnostics, judge, values_read
from evaluation.metrics.text.grade import VERDICTS
from evaluation.metrics.text.models import model_setups
from evaluation.reports.casebook import Casebook
from evaluation.reports.scoreboard import Scoreboard, ScoreboardLine
from evaluation.scoring.cases import Case, Selection
from evaluation.scoring.figures import Figure
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.errors import Refusal
from schema.wording import plural

PROGRAM = "a program, from the reading's text"


class Aside(NamedTuple):
    """A run's figures that are not accuracy."""

    run: str
    figures: list[Figure]
    note: str


def values_read_scoreboards(
    project: TruthAndAnswers, standings: Sequence[Standing], test_set: str, monitor: Monitor
) -> list[Scoreboard]:
    """Returns the program's scoreboard, and then one for each model that has graded any of these runs."""
    scoreboards = {PROGRAM: _read_scoreboard(PROGRAM, test_set)}
    for standing in standings:
        try:
            result = values_read.measure(project, standing.run, values_read.Options(), monitor)
        except Refusal as refusal:
            scoreboards[PROGRAM].absent[standing.name] = str(refusal)
            continue
        if not result.counts:
            scoreboards[PROGRAM].absent[standing.name] = scoreboards[PROGRAM].why_ungraded = result.text()
            continue
        scoreboards[PROGRAM].lines.append(_read_line(standing, result))
        for result in _stored_grades(project, standing, monitor):
            scoreboard = scoreboards.setdefault(result.grader, _read_scoreboard(f"the model {result.grader}", test_set))
            scoreboard.lines.append(_read_line(standing, result, by_model=True))
            changed = f"{len(result.changed):,} of {plural(result.regraded, 'verdict')}"
            scoreboard.notes.append(f"{standing.name}: {changed} changed when graded twice.")
    return list(scoreboards.values())


def _read_scoreboard(grader: str, test_set: str) -> Scoreboard:
    return Scoreboard("Values read", grader, test_set, "correct", timed=True)


def _stored_grades(project: TruthAndAnswers, standing: Standing, monitor: Monitor) -> Iterator[values_read.ValuesRead]:
    seen = set()
    for name in model_setups(project):
        try:
            result = values_read.measure(project, standing.run, values_read.Options(grader=name, ask=False), monitor)
        except Refusal:
            continue
        # A page without text is graded missing with no model's help.
        was_asked = result.regraded or result.counts["correct"] or result.counts["wrong"]
        if was_asked and result.grader not in seen:
            seen.add(result.grader)
            yield result


def _read_line(standing: Standing, result: values_read.ValuesRead, *, by_model: bool = False) -> ScoreboardLine:
    def cases(*verdicts: str) -> Sequence[Case]:
        """A text's pointers are the labels' places, and no boxes of the reader."""
        return result.select(Selection(verdicts=verdicts)).but(pointers=())

    titles = {"wrong": "wrong", "missing": "missing", "errors": "error"}
    titles |= {"not graded": "ungraded"} if by_model else {}
    columns = {title: cases(verdict) for title, verdict in titles.items()}
    return ScoreboardLine(standing, cases(*VERDICTS), columns, result.by_document(), result.failures_by_field())


def values_boxed_scoreboard(
    standings: Sequence[Standing], results: Mapping[str, metric.BoxScores], test_set: str
) -> Scoreboard:
    scoreboard = Scoreboard("Values boxed", metric.GRADER, test_set, GRADES["own"].name)
    for standing in standings:
        result = results[standing.name]
        if result.why_empty:
            scoreboard.absent[standing.name] = result.why_empty
            if result.gives_boxes:
                scoreboard.why_ungraded = result.why_empty
        else:
            scoreboard.lines.append(_boxed_line(standing, result))
            scoreboard.notes += [f"{standing.name}: {warning}" for warning in result.warnings]
    return scoreboard


def _boxed_line(standing: Standing, result: metric.BoxScores) -> ScoreboardLine:
    failing = {
        words.name: result.select(Selection(verdicts=(grade,))) for grade, words in GRADES.items() if grade != "own"
    }
    columns = {**failing, "errors": result.errors}
    return ScoreboardLine(
        standing, result.select(Selection()), columns, result.by_document(), result.failures_by_field()
    )


def text_diagnostics(
    project: TruthAndAnswers, lines: Sequence[ScoreboardLine], book: Casebook, monitor: Monitor
) -> Iterator[Aside]:
    for line in lines:
        result = diagnostics.measure(project, line.standing.run, diagnostics.Options(), monitor)
        f1 = "-" if result.page_f1 is None else f"{result.page_f1:.3f}"
        # A page's F1 is about no one field, and one below 1 is no failure.
        pages = [each._replace(slot=None, failed=False) for each in result.cases]
        numbers = result.number_cases.but(failed=False)
        figures = [
            _aside(book, line.name, f1, "page F1 (diagnostic)", pages),
            _aside(book, line.name, f"{result.matched:,}/{result.labelled:,}", "numeric recall (diagnostic)", numbers),
        ]
        failed = f", {result.failed_pages:,} scored as empty as the request failed" if result.failed_pages else ""
        yield Aside(line.name, figures, plural(len(result.pages), "page") + failed)


def opinions(
    project: TruthAndAnswers, lines: Sequence[ScoreboardLine], book: Casebook, monitor: Monitor
) -> Iterator[Aside]:
    """Yields each judge's mean for each run, from the opinions that are stored for the project's rubric."""
    for line in lines:
        seen = set()
        for name in model_setups(project):
            try:
                result = judge.measure(project, line.standing.run, judge.Options(judge=name, ask=False), monitor)
            except Refusal:
                continue
            if result.mean is not None and result.judge not in seen:
                seen.add(result.judge)
                cases = [each._replace(failed=False) for each in result.cases]
                mean = _aside(book, line.name, f"{result.mean:.2f} of {judge.HIGHEST}", "judge (advisory)", cases)
                judged = f"{len(result.scores):,} of {plural(len(result.opinions), 'reading')}"
                yield Aside(line.name, [mean], f"{judged}, by {result.judge}")


def _aside(book: Casebook, run: str, text: str, what: str, cases: Sequence[Case]) -> Figure:
    return book.link(Figure(text, what, title=what), run, what, cases)
