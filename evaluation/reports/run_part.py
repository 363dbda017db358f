"""One run's part of a report: its matrix, its failures by cause, and its tables and boxes."""

from collections.abc import Sequence
from functools import lru_cache, partial

from evaluation.comparing import Comparison, Standing
from evaluation.metrics.causes.diagnosis import diagnose, failure_of
from evaluation.metrics.causes.groups import (
    Causes,
    Explained,
    Group,
    Words,
    explain_document,
    marks,
)
from evaluation.metrics.causes.metric import read_failures_pages, words_of
from evaluation.metrics.values.confidence import Confidences
from evaluation.reports.casebook import Casebook, Entry
from evaluation.reports.field_index import FieldIndex
from evaluation.scoring import matrix
from evaluation.scoring.cases import CaseKey, Selection
from evaluation.scoring.field_cases import case
from evaluation.scoring.figures import Counted, Figure
from evaluation.scoring.outcomes import FAILURES
from evaluation.scoring.scores import Scores
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers

MOST_PATTERNS = 10


def run_parts(
    project: TruthAndAnswers, comparison: Comparison, book: Casebook, read_pages: bool, monitor: Monitor
) -> dict[str, "RunPart"]:
    """Returns each run's part by its name, the best first."""
    runs = {each.name: comparison.scores_of(each.name) for each in comparison.standings}
    if read_pages:
        read_failures_pages(project, runs.values(), monitor)
    # The runs take turns at each document, so that its pages are laid out once for all of them.
    words = lru_cache(1)(partial(words_of, project))
    explained: dict[str, dict[int, Explained]] = {name: {} for name in runs}
    keys = dict.fromkeys(key for scores in runs.values() for key in scores.documents)
    for done, key in enumerate(keys):
        monitor.report(done, len(keys), "Finding causes")
        for name, scores in runs.items():
            if document := scores.documents.get(key):
                explained[name][key] = explain_document(scores.schema, document, words)
    return {
        each.name: RunPart(each, runs[each.name], Causes(each.schema, explained[each.name]), words, book)
        for each in comparison.standings
    }


class RunPart:
    def __init__(self, standing: Standing, scores: Scores, causes: Causes, words: Words, book: Casebook) -> None:
        self.name = standing.name
        self.standing = standing
        self.scores = scores
        self.causes = causes
        self.index = FieldIndex(scores)
        self._words = words
        self._book = book
        failures = Figure("", "failures", title="all failures")
        self.failures = self.link_keys(failures, self.index.select(Selection(verdicts=FAILURES)), in_full=True)
        self.headline = [self.link(figure) for figure in matrix.headline(scores)]
        self.left_out = [self.link(figure) for figure in matrix.left_out(scores)]
        self.by_type = matrix.by_type(scores).map(self.link)
        classes = scores.by_class()
        self.by_class = matrix.by_class(classes, scores.tables()).map(self.link) if classes else None
        self.by_outcome = matrix.by_outcome(scores).map(self.link)
        self.by_cause = [(self._group_figure(group, in_full=True), group) for group in self.causes.by_cause]
        patterns = self.causes.by_pattern
        self.by_pattern = [(self._group_figure(group), group) for group in patterns[:MOST_PATTERNS]]
        self.more_patterns = len(patterns[MOST_PATTERNS:])

    def link(self, figure: Figure) -> Figure:
        """Returns a figure of the run's matrix with a link to the cases that it selects."""
        if figure.selection is None or figure.text == "0":
            return figure
        return self.link_keys(figure, self.index.select(figure.selection))

    def link_keys(self, figure: Figure, keys: Sequence[CaseKey], *, in_full: bool = False) -> Figure:
        """Returns the figure with a link to these of the run's cases."""
        return self._book.link_keys(figure, self.name, keys, self._entry, in_full=in_full)

    def _group_figure(self, group: Group, *, in_full: bool = False) -> Figure:
        figure = Figure(f"{len(group.cases):,}", group.title, title=group.title)
        return self.link_keys(figure, group.cases, in_full=in_full)

    def _entry(self, key: CaseKey) -> Entry:
        shown = case(self.scores, key)
        places = shown.label.places if shown.label else ()
        schema, document = self.scores.schema, self.scores.documents[key.document]
        marked = marks(schema, document, shown.field)
        failure = failure_of(schema, document, shown.field)
        if failure is None:
            return Entry(shown._replace(why="") if shown.exact else shown, places, marks=marked)
        diagnosis = diagnose(failure, self._words(key.document))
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
