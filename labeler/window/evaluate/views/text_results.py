"""What the Text view shows: the results of the three text metrics, their figures, and the cases behind those."""

from collections.abc import Sequence
from typing import Literal

from evaluation.metrics.text.diagnostics import Diagnostics
from evaluation.metrics.text.judge import HIGHEST, Judged
from evaluation.metrics.text.values_read import PROGRAM, ValuesRead
from evaluation.scoring.cases import Case, Selection
from evaluation.scoring.figures import Figure

_FAILURES: dict[Literal["wrong", "missing", "error"], str] = {"wrong": "wrong", "missing": "missing", "error": "errors"}


class TextResults:
    """Filled in a thread. A result stays None where it was not asked for, or could not be had."""

    def __init__(self) -> None:
        self.read: ValuesRead | None = None
        self.diagnostics: Diagnostics | None = None
        self.judged: Judged | None = None
        self.accuracy: list[Figure] = []
        self.others: list[Figure] = []
        """The figures that are not accuracy."""
        self.problem = ""

    def add_diagnostics(self, diagnostics: Diagnostics) -> None:
        self.diagnostics = diagnostics
        self.others += _diagnostic_figures(diagnostics)

    def add_values_read(self, read: ValuesRead) -> None:
        self.read = read
        self.accuracy = _values_read_figures(read)
        if not read.counts:
            self.problem = read.text()

    def add_opinions(self, judged: Judged) -> None:
        self.judged = judged
        self.others.append(_judge_figure(judged))

    def has_figure(self, selection: Selection) -> bool:
        return any(figure.selection == selection for figure in (*self.accuracy, *self.others))

    def select(self, selection: Selection) -> Sequence[Case]:
        match selection.what:
            case "values" if self.read:
                return self.read.select(selection)
            case "changed" if self.read:
                return self.read.changed
            case "pages" if self.diagnostics:
                return self.diagnostics.cases
            case "numbers" if self.diagnostics:
                return self.diagnostics.number_cases
            case "failed pages" if self.diagnostics:
                return _failed_pages(self.diagnostics)
            case "opinions" if self.judged:
                return self.judged.cases
        return []


def _values_read_figures(read: ValuesRead) -> list[Figure]:
    counts = read.counts
    share = counts["correct"] / read.tests if read.tests else None
    graded = Selection(verdicts=("correct", "wrong", "missing"))
    ratio = f"{counts['correct']:,}/{read.tests:,}"
    figures = [Figure(ratio, "graded values correct", graded, "Graded values", share=share)]
    for verdict, caption in _FAILURES.items():
        outcome = verdict if counts[verdict] else None
        selection = Selection(verdicts=(verdict,))
        figures.append(Figure(f"{counts[verdict]:,}", caption, selection, f"Graded values: {caption}", outcome))
    if read.grader != PROGRAM:
        changed = f"{len(read.changed):,}/{read.regraded:,}"
        ungraded = Selection(verdicts=("ungraded",))
        figures.append(Figure(changed, "changed on regrading", Selection("changed"), "Verdicts that changed"))
        figures.append(Figure(f"{counts['ungraded']:,}", "not graded", ungraded, "Values not graded"))
    return figures


def _diagnostic_figures(found: Diagnostics) -> list[Figure]:
    f1, recall = _decimal(found.page_f1), _decimal(found.numeric_recall)
    figures = [
        Figure(f1, "page F1 (diagnostic)", Selection("pages"), "Page F1 (diagnostic)"),
        Figure(recall, "numeric recall (diagnostic)", Selection("numbers"), "Numeric recall (diagnostic)"),
    ]
    if failed := _failed_pages(found):
        figures.append(
            Figure(f"{len(failed):,}", "scored as empty", Selection("failed pages"), "Failed pages", "error")
        )
    return figures


def _failed_pages(found: Diagnostics) -> list[Case]:
    return [page.case for page in found.pages if page.error is not None]


def _decimal(share: float | None) -> str:
    return "none" if share is None else f"{share:.3f}"


def _judge_figure(judged: Judged) -> Figure:
    mean = "none" if judged.mean is None else f"{judged.mean:.2f}/{HIGHEST}"
    caption = f"judge, {len(judged.scores):,} of {len(judged.opinions):,} (advisory)"
    return Figure(mean, caption, Selection("opinions"), "The judge's scores (advisory)")
