"""One run's part of a report: its matrix, its failures by cause, and its tables and boxes."""

from collections.abc import Sequence

from evaluation.comparing import Standing
from evaluation.metrics.causes.groups import Group, explain, has_failure, marks
from evaluation.metrics.causes.metric import words_of
from evaluation.metrics.values.confidence import Confidences
from evaluation.reports.casebook import Casebook, Entry
from evaluation.scoring import matrix
from evaluation.scoring.cases import CaseKey, Selection
from evaluation.scoring.field_cases import case, select
from evaluation.scoring.figures import Counted, Figure
from evaluation.scoring.outcomes import FAILURES
from evaluation.scoring.scores import Scores
from projects.document_words import read_words
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers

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
        self.name = standing.name
        self.standing = standing
        self.scores = scores
        self._book = book
        documents = list(scores.documents.values())
        if read_pages:
            failed = [each.subject.key for each in documents if has_failure(each)]
            read_words(project, project.documents.many(failed), monitor)
        self._monitor = monitor
        self.causes = explain(scores.schema, documents, lambda key: words_of(project, key), self.name, monitor=monitor)
        self.failures = self.link(Figure("", "failures", Selection(verdicts=FAILURES), "all failures"))
        self.headline = [self.link(figure) for figure in matrix.headline(scores)]
        self.left_out = [self.link(figure) for figure in matrix.left_out(scores)]
        self.by_type = matrix.by_type(scores).map(self.link)
        classes = scores.by_class()
        self.by_class = matrix.by_class(classes, scores.tables()).map(self.link) if classes else None
        self.by_outcome = matrix.by_outcome(scores).map(self.link)
        self.by_cause = [(self._group_figure(group), group) for group in self.causes.by_cause]
        patterns = self.causes.by_pattern
        self.by_pattern = [(self._group_figure(group), group) for group in patterns[:MOST_PATTERNS]]
        self.more_patterns = len(patterns[MOST_PATTERNS:])

    def link(self, figure: Figure) -> Figure:
        """Returns a figure of the run's matrix with a link to the cases that it selects."""
        if figure.selection is None or figure.text == "0":
            return figure
        return self.link_keys(figure, select(self.scores, figure.selection))

    def link_keys(self, figure: Figure, keys: Sequence[CaseKey]) -> Figure:
        """Returns the figure with a link to these of the run's cases."""
        self._monitor.stop_if_cancelled()
        return self._book.link_keys(figure, self.name, "fields", keys, self._entry)

    def _group_figure(self, group: Group) -> Figure:
        return self.link_keys(Figure(f"{len(group.cases):,}", group.title, title=group.title), group.cases)

    def _entry(self, key: CaseKey) -> Entry:
        shown = case(self.scores, key)
        places = shown.label.places if shown.label else ()
        marked = marks(self.scores.schema, self.scores.documents[key.document], shown.field)
        diagnosis = self.causes.documents[key.document].diagnoses.get(shown.field)
        if diagnosis is None:
            return Entry(shown._replace(why="") if shown.exact else shown, places, marks=marked)
        why = shown.why if key.field is None else diagnosis.why
        pointers = diagnosis.pointers(self.name, shown.answer.value)
        return Entry(shown._replace(why=why, pointers=pointers), places, diagnosis.title, marked)


class CountedPart:
    """A run's table cells, its confidences, or the grades of its boxes."""

    def __init__(self, run: str, topic: str, counted: Counted, book: Casebook) -> None:
        def link(figure: Figure) -> Figure:
            cases = counted.select(figure.selection) if figure.selection and figure.text != "0" else []
            return book.link(figure._replace(title=f"{topic} · {figure.title}"), run, topic, cases)

        self.why_empty = counted.why_empty
        self.warnings = counted.warnings
        if not self.why_empty:
            self.headline = [link(figure) for figure in counted.headline()]
            self.left_out = [link(figure) for figure in counted.left_out_figures()]
            self.matrix = counted.matrix().map(link)
            self.bins = counted.bins().map(link) if isinstance(counted, Confidences) else None
