"""The metric `confidence`: how well a reader's confidences are calibrated, and what would pass at a threshold."""

import math
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import nan
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from evaluation.metrics.ledger import Finding, Ledger
from evaluation.metrics.values.given import GivenValue, given_values
from evaluation.scoring.cases import Case, Selection
from evaluation.scoring.figures import (
    Figure,
    Matrix,
    MatrixCell,
    MatrixRow,
    count_figure,
    counted_text,
    noun_for,
    ratio_figure,
    table_text,
)
from evaluation.scoring.loading import score_run
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.scores import Scores
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.fields import Schema
from schema.model import Model, Shape
from schema.runs import Run
from schema.wording import plural

ALL_VALUES = "all values"
WRONG_PASSING = Selection("passed", verdicts=("wrong", "invented"))
_EDGES = [step / 10 for step in range(11)]
_LEFT_OUT = {"without": "without a confidence", "outside": "with a confidence outside 0 to 1"}


class Options(Model):
    threshold: float = Field(default=0.9, ge=0, le=1)
    """A value passes at this confidence or above."""
    repeat: int = 1


class BinJson(Shape):
    bin: int
    low: float
    high: float
    values: int
    correct: int
    mean_confidence: float


class _OfField(Shape):
    field: str


class CalibrationJson(Shape):
    values: int
    correct: int
    mean_confidence: float | None
    calibration_error: float | None
    passed: int | None
    passed_wrong: int | None
    """Like `passed`, None where no value has a confidence, so that no gate is met by that."""
    clean_threshold: float | None
    bins: list[BinJson]


class FieldCalibrationJson(CalibrationJson, _OfField):
    pass


class ConfidenceJson(CalibrationJson):
    threshold: float
    fields: list[FieldCalibrationJson]
    left_out: dict[str, int]
    warnings: list[str]


class _Kind(NamedTuple):
    title: str
    is_cell: bool
    outcome: str
    left_out: str
    """The reason, or nothing if it has a confidence from 0 to 1."""

    @classmethod
    def of(cls, value: GivenValue) -> "_Kind":
        if value.confidence is None:
            return cls(value.title, value.is_cell, value.outcome, "without")
        return cls(value.title, value.is_cell, value.outcome, "" if 0 <= value.confidence <= 1 else "outside")


class _Rated(NamedTuple):
    """Values that the reader gave with a confidence."""

    confidences: NDArray[np.float64]
    correct: NDArray[np.bool_]

    def only(self, taken: NDArray[np.bool_]) -> "_Rated":
        return _Rated(self.confidences[taken], self.correct[taken])

    @property
    def bins(self) -> NDArray[np.integer]:
        """Each one's, from 1 to 10. The last takes in a confidence of 1."""
        return np.searchsorted(_EDGES[:-1], self.confidences, side="right")


def _bins(rated: _Rated) -> list[BinJson]:
    numbers = rated.bins
    by_bin = {number: rated.only(numbers == number) for number in np.unique(numbers).tolist()}
    return [
        BinJson(
            bin=number,
            low=_EDGES[number - 1],
            high=_EDGES[number],
            values=len(own.correct),
            correct=int(own.correct.sum()),
            mean_confidence=fmean(own.confidences),
        )
        for number, own in by_bin.items()
    ]


def _clean_threshold(rated: _Rated) -> float | None:
    """Returns the lowest confidence at which only correct values pass."""
    surest_wrong = rated.confidences[~rated.correct].max(initial=-1)
    above = rated.confidences[rated.confidences > surest_wrong]
    return float(above.min()) if len(above) else None


def _calibration(rated: _Rated, threshold: float) -> CalibrationJson:
    bins, values = _bins(rated), len(rated.correct)
    passed = rated.correct[rated.confidences >= threshold]
    gaps = sum(abs(each.correct - each.mean_confidence * each.values) for each in bins)
    return CalibrationJson(
        values=values,
        correct=sum(each.correct for each in bins),
        mean_confidence=fmean(rated.confidences) if values else None,
        calibration_error=gaps / values if values else None,
        passed=len(passed) if values else None,
        passed_wrong=int((~passed).sum()) if values else None,
        clean_threshold=_clean_threshold(rated),
        bins=bins,
    )


class Confidences:
    """The values and cells that a reader gave, by how sure it was of them."""

    def __init__(self, scores: Scores, threshold: float, monitor: Monitor) -> None:
        self.threshold = threshold
        schema, documents = scores.schema, dict(scores.documents)
        self._ledger = ledger = Ledger(lambda key: _findings(schema, documents[key]))
        confidences = array("d")
        for done, (key, document) in enumerate(documents.items()):
            monitor.report(done, len(documents), "Reading confidences")
            given = list(given_values(schema, document))
            ledger.add(key, [_Kind.of(each) for each in given])
            confidences.extend(nan if each.confidence is None else each.confidence for each in given)
        everything = _Rated(np.asarray(confidences), ledger.mask(lambda kind: kind.outcome == "correct"))
        order = np.lexsort((-everything.confidences, everything.correct))
        self._order = order[ledger.mask(lambda kind: not kind.left_out)[order]]
        """The positions in the ledger of the rated values: failures first, and then the surest."""
        self._rated = _Rated(everything.confidences[self._order], everything.correct[self._order])
        self._left_out = {reason: ledger.count(partial(_is_left_out, reason)) for reason in _LEFT_OUT}
        self._whole = _calibration(self._rated, threshold)
        kinds = sorted((kind for kind in ledger.counts if not kind.left_out), key=lambda kind: kind.is_cell)
        self._fields = {
            title: _calibration(self._rated.only(self._taken(Selection(field=title))), threshold)
            for title in dict.fromkeys(kind.title for kind in kinds)
        }

    @property
    def why_empty(self) -> str:
        return "" if self._whole.values else "No scored value of this run has a confidence from 0 to 1."

    @property
    def warnings(self) -> list[str]:
        if outside := self._left_out["outside"]:
            return [f"Left out {plural(outside, 'value')} with a confidence outside 0 to 1. Give 95% as 0.95."]
        return []

    def select(self, selection: Selection) -> Sequence[Case]:
        """Returns the cases, failures first and then the surest. Of a `bin`, `cutoff` is its number."""
        if selection.what in _LEFT_OUT:
            return self._ledger.select([partial(_is_left_out, selection.what)])
        if selection.what == "bin":
            return self._ledger.cases(self._order[self._rated.bins == selection.cutoff])
        least = self.threshold if selection.what == "passed" else selection.cutoff
        return self._ledger.cases(self._order[self._taken(selection) & (self._rated.confidences >= least)])

    def _taken(self, selection: Selection) -> NDArray[np.bool_]:
        """Returns for each rated value whether the selection takes its field and its outcome."""
        return self._ledger.mask(lambda kind: selection.takes(kind.title, kind.outcome))[self._order]

    def headline(self) -> list[Figure]:
        correct, passed, wrong, error = self._figures(None, self._whole)
        return [correct, error, passed, wrong]

    def matrix(self) -> Matrix:
        """Returns fields and columns down, and across what passes and how well each is calibrated."""
        rows = []
        for title, counted in [*self._fields.items(), (None, self._whole)]:
            cells: list[MatrixCell] = [(figure,) for figure in self._figures(title, counted)]
            cells.append(_clean_cell(title, counted.clean_threshold))
            rows.append(MatrixRow(title or ALL_VALUES, cells, summary=title is None))
        return Matrix(["correct", "pass", "wrong, pass", "calibration error", "clean from"], rows)

    def _figures(self, title: str | None, counted: CalibrationJson) -> list[Figure]:
        rated = Selection(field=title)
        wrong = counted.passed_wrong or 0
        return [
            ratio_figure(counted.correct, counted.values, "with a confidence correct", rated, ALL_VALUES),
            count_figure(counted.passed or 0, f"pass at {self.threshold:g}", Selection("passed", title)),
            count_figure(wrong, "of them wrong", replace(WRONG_PASSING, field=title), "wrong"),
            Figure(
                f"{counted.calibration_error:.3f}", "calibration error", Selection("all", title), title or ALL_VALUES
            ),
        ]

    def bins(self) -> Matrix:
        """Returns the bins that hold a value, each with its mean confidence beside its share of correct values."""
        rows = []
        for each in self._whole.bins:
            title = f"{each.low:g} to {each.high:g}"
            selection = Selection("bin", cutoff=each.bin)
            correct = ratio_figure(each.correct, each.values, "correct", selection, f"confidence {title}")
            share = Figure(f"{each.correct / each.values:.2f}", "share correct")
            rows.append(MatrixRow.of(title, [correct, share, Figure(f"{each.mean_confidence:.2f}", "mean confidence")]))
        return Matrix(["correct", "share", "claimed"], rows, "confidence")

    def left_out_figures(self) -> list[Figure]:
        return [
            count_figure(number, f"{noun_for(number, 'value')} {_LEFT_OUT[reason]}", Selection(reason))
            for reason, number in self._left_out.items()
            if number
        ]

    def to_json(self) -> dict[str, Any]:
        return ConfidenceJson(
            **dict(self._whole),
            threshold=self.threshold,
            fields=[FieldCalibrationJson(field=title, **dict(each)) for title, each in self._fields.items()],
            left_out=self._left_out,
            warnings=self.warnings,
        ).as_json()

    def text(self) -> str:
        return counted_text(self) if self.why_empty else counted_text(self, table_text(self.bins()))


def with_short_threshold(figure: Figure) -> Figure:
    """Returns the figure as the window shows it. A threshold is rounded up, so that it lets no more pass."""
    if figure.selection is None or figure.selection.what != "clean":
        return figure
    return figure._replace(text=f"{math.ceil(round(figure.selection.cutoff * 1000, 6)) / 1000:g}")


def _clean_cell(title: str | None, threshold: float | None) -> MatrixCell:
    if threshold is None:
        return ()
    selection = Selection("clean", title, cutoff=threshold)
    return (Figure(f"{threshold:g}", "passes only correct values", selection, f"{title or ALL_VALUES} · clean"),)


def _is_left_out(reason: str, kind: _Kind) -> bool:
    return kind.left_out == reason


def _findings(schema: Schema, document: DocumentScore) -> Iterator[Finding[_Kind]]:
    for value in given_values(schema, document):
        kind = _Kind.of(value)
        yield kind, value.case if kind.left_out else partial(_rated_case, value)


def _rated_case(value: GivenValue) -> Case:
    case = value.case()
    return case._replace(why=f"Confidence {value.confidence:g}. {case.why}")


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> Confidences:
    return Confidences(score_run(project, run.name, options.repeat), options.threshold, monitor)
