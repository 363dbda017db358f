"""One run's part of a report: its matrix, its failures by cause, and its tables and boxes."""

from collections.abc import Sequence
from typing import NamedTuple

from evaluation.comparing import Standing
from evaluation.metrics.causes.groups import Group, explain, has_failure, marks
from evaluation.metrics.causes.metric import words_of
from evaluation.reports.casebook import Casebook, Entry, ReportFigure
from evaluation.scoring import matrix
from evaluation.scoring.cases import Case, CaseKey, Selection
from evaluation.scoring.field_cases import case, select
from evaluation.scoring.figures import Counted, Figure, Matrix, MatrixRow
from evaluation.scoring.outcomes import FAILURES
from evaluation.scoring.scores import Scores
from projects.document_words import read_words
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.labels import Slot

MOST_PATTERNS = 10


class RunPart:
    def __init__(
        self,
        project: TruthAndAnswers,
        standing: Standing,
        scores: Scores,
        book: Casebook,
        read_pages: bool,
        monitor: Monitor,
    ) -> None:
        self.name, self.standing, self.scores, self._book = standing.name, standing, scores, book
        documents = list(scores.documents.values())
        if read_pages:
            failed = [int(each.subject.key) for each in documents if has_failure(each)]
            read_words(project, project.documents.many(failed), monitor)
        self._monitor = monitor
        self.causes = explain(scores.schema, documents, lambda key: words_of(project, key), self.name, monitor=monitor)
        self.failures = self.show(Figure("", "failures", Selection(verdicts=FAILURES), "all failures"))
        self.headline = [self.show(each) for each in matrix.headline(scores)]
        self.left_out = [self.show(each) for each in matrix.left_out(scores)]
        self.by_type, self.by_outcome = self._grid(matrix.by_type(scores)), self._grid(matrix.by_outcome(scores))
        self.by_cause = [(self._group(each), each) for each in self.causes.by_cause]
        patterns = self.causes.by_pattern
        self.by_pattern = [(self._group(each), each) for each in patterns[:MOST_PATTERNS]]
        self.more_patterns = len(patterns[MOST_PATTERNS:])

    def show(self, figure: Figure, keys: Sequence[CaseKey] | None = None) -> ReportFigure:
        self._monitor.stop_if_cancelled()
        if keys is None:
            keys = [] if figure.text == "0" or figure.selection is None else select(self.scores, figure.selection)
        return self._book.show(figure, self.name, "fields", keys, self._entry)

    def _grid(self, counted: Matrix) -> "ReportGrid":
        rows = [(row, [[self.show(each) for each in cell] for cell in row.cells]) for row in counted.rows]
        return ReportGrid(counted.columns, rows)

    def _group(self, group: Group) -> ReportFigure:
        return self.show(Figure(f"{len(group.cases):,}", group.title, Selection(), group.title), group.cases)

    def _entry(self, key: CaseKey) -> Entry:
        shown, document = case(self.scores, key), self.scores.documents[key.document]
        diagnosis = self.causes.documents[key.document].diagnoses.get(shown.field)
        why = shown.why if key.field is None or not diagnosis else diagnosis.why
        finding = Case(
            int(key.document),
            shown.document,
            Slot(shown.field) if shown.field else None,
            shown.verdict,
            shown.failed,
            shown.true,
            shown.read,
            "" if shown.exact else why,
            diagnosis.pointers(self.name, shown.answer.value) if diagnosis else (),
        )
        places, cause = shown.label.places if shown.label else (), diagnosis.title if diagnosis else ""
        return Entry(shown.field, finding, places, cause, marks(self.scores.schema, document, shown.field))


class ReportGrid(NamedTuple):
    columns: list[str]
    rows: list[tuple[MatrixRow, list[list[ReportFigure]]]]


class CountedPart:
    """A run's table cells, or the grades of its boxes."""

    def __init__(self, run: str, topic: str, counted: Counted, book: Casebook) -> None:
        def show(figure: Figure) -> ReportFigure:
            assert isinstance(figure.selection, Selection)
            findings = [] if figure.text == "0" else counted.select(figure.selection)
            return book.show_findings(figure._replace(title=f"{topic} · {figure.title}"), run, topic, findings)

        self.why_empty, self.warnings = counted.why_empty, counted.warnings
        if not self.why_empty:
            table = counted.matrix()
            self.headline = [show(each) for each in counted.headline()]
            self.left_out = [show(each) for each in counted.left_out_figures()]
            rows = [(row, [[show(each) for each in cell] for cell in row.cells]) for row in table.rows]
            self.grid = ReportGrid(table.columns, rows)
