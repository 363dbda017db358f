"""The Text view's figures, each with the findings that it counts."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from evaluation.metrics.text.diagnostics import Diagnostics
from evaluation.metrics.text.judge import HIGHEST, Judged
from evaluation.metrics.text.values_read import PROGRAM, ValuesRead
from evaluation.scoring.cases import Case, Selection
from evaluation.scoring.figures import Figure
from schema.values.verdicts import Outcome


class TextFigure(NamedTuple):
    figure: Figure
    findings: Callable[[], list[Case]]


def _counted(
    title: str,
    text: str,
    caption: str,
    findings: Callable[[], list[Case]],
    outcome: Outcome | None = None,
    share: float | None = None,
) -> TextFigure:
    # The selection only tells the figures apart.
    return TextFigure(Figure(text, caption, Selection(field=title), title, outcome, share), findings)


def values_read(read: ValuesRead) -> list[TextFigure]:
    counts = read.counts

    def only(*verdicts: str) -> Callable[[], list[Case]]:
        return lambda: [each for each in read.findings if each.verdict in verdicts]

    share, graded = counts["correct"] / read.tests if read.tests else None, only("correct", "wrong", "missing")
    figures = [_counted("Values read", f"{counts['correct']:,}/{read.tests:,}", "values read", graded, share=share)]
    failures: tuple[Literal["wrong", "missing", "error"], ...] = ("wrong", "missing", "error")
    for verdict in failures:
        number, caption = counts[verdict], "errors" if verdict == "error" else verdict
        outcome = verdict if number else None
        figures.append(_counted(f"Values read: {caption}", f"{number:,}", caption, only(verdict), outcome))
    if read.grader != PROGRAM:
        changed = f"{len(read.changed):,}/{read.regraded:,}"
        figures.append(_counted("Verdicts that changed", changed, "changed on regrading", lambda: read.changed))
        figures.append(_counted("Values not graded", f"{counts['ungraded']:,}", "not graded", only("ungraded")))
    return figures


def diagnostics(found: Diagnostics) -> list[TextFigure]:
    f1, recall = (("none" if each is None else f"{each:.3f}") for each in (found.page_f1, found.numeric_recall))
    figures = [
        _counted("Page F1 (diagnostic)", f1, "page F1 (diagnostic)", lambda: found.findings),
        _counted("Numeric recall (diagnostic)", recall, "numeric recall (diagnostic)", lambda: found.number_findings),
    ]
    if failed := [page.finding for page in found.pages if page.error is not None]:
        figures.append(_counted("Failed pages", f"{len(failed):,}", "scored as empty", lambda: failed, "error"))
    return figures


def opinions(judged: Judged) -> list[TextFigure]:
    mean = "none" if judged.mean is None else f"{judged.mean:.2f}/{HIGHEST}"
    caption = f"judge, {len(judged.scores):,} of {len(judged.opinions):,} (advisory)"
    return [_counted("The judge's scores (advisory)", mean, caption, lambda: judged.findings)]
