"""The metric `confidence`: how well a reader's confidences are calibrated, and what would pass at a threshold."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

from pydantic import Field

from evaluation.metrics.values.listing import ScoredValue, scored_values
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
from evaluation.scoring.precision import GIVEN
from evaluation.scoring.scores import Scores
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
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


class _Rated(NamedTuple):
    """A value that the reader gave, with its confidence."""

    confidence: float
    value: ScoredValue

    @property
    def is_correct(self) -> bool:
        return self.value.verdict.outcome == "correct"

    @property
    def bin(self) -> int:
        """From 1 to 10. The last takes in a confidence of 1."""
        return bisect_right(_EDGES[:-1], self.confidence)


def _bins(rated: Sequence[_Rated]) -> list[BinJson]:
    by_bin: defaultdict[int, list[_Rated]] = defaultdict(list)
    for each in rated:
        by_bin[each.bin].append(each)
    return [
        BinJson(
            bin=number,
            low=_EDGES[number - 1],
            high=_EDGES[number],
            values=len(own),
            correct=sum(each.is_correct for each in own),
            mean_confidence=fmean(each.confidence for each in own),
        )
        for number, own in sorted(by_bin.items())
    ]


def _clean_threshold(rated: Sequence[_Rated]) -> float | None:
    """Returns the lowest confidence at which only correct values pass."""
    surest_wrong = max((each.confidence for each in rated if not each.is_correct), default=-1)
    return min((each.confidence for each in rated if each.confidence > surest_wrong), default=None)


def _calibration(rated: Sequence[_Rated], threshold: float) -> CalibrationJson:
    bins = _bins(rated)
    passed = [each.is_correct for each in rated if each.confidence >= threshold]
    gaps = sum(abs(each.correct - each.mean_confidence * each.values) for each in bins)
    return CalibrationJson(
        values=len(rated),
        correct=sum(each.correct for each in bins),
        mean_confidence=fmean(each.confidence for each in rated) if rated else None,
        calibration_error=gaps / len(rated) if rated else None,
        passed=len(passed) if rated else None,
        passed_wrong=passed.count(False) if rated else None,
        clean_threshold=_clean_threshold(rated),
        bins=bins,
    )


class Confidences:
    """The values and cells that a reader gave, by how sure it was of them."""

    def __init__(self, scores: Scores, threshold: float) -> None:
        self.threshold = threshold
        self._rated: list[_Rated] = []
        self._left_out: dict[str, list[ScoredValue]] = {reason: [] for reason in _LEFT_OUT}
        by_field: defaultdict[str, list[_Rated]] = defaultdict(list)
        for value in scored_values(scores):
            confidence = value.answer.confidence
            if value.verdict.outcome not in GIVEN:
                continue
            if confidence is None or not 0 <= confidence <= 1:
                self._left_out["without" if confidence is None else "outside"].append(value)
            else:
                self._rated.append(_Rated(confidence, value))
                by_field[value.title].append(self._rated[-1])
        self._whole = _calibration(self._rated, threshold)
        in_order = sorted(by_field, key=lambda title: by_field[title][0].value.table is not None)
        self._fields = {title: _calibration(by_field[title], threshold) for title in in_order}

    @property
    def why_empty(self) -> str:
        return "" if self._rated else "No scored value of this run has a confidence from 0 to 1."

    @property
    def warnings(self) -> list[str]:
        if outside := len(self._left_out["outside"]):
            return [f"Left out {plural(outside, 'value')} with a confidence outside 0 to 1. Give 95% as 0.95."]
        return []

    def select(self, selection: Selection) -> list[Case]:
        """Returns the cases, failures first and then the surest. Of a `bin`, `cutoff` is its number."""
        if selection.what in _LEFT_OUT:
            return [each.case() for each in self._left_out[selection.what]]
        taken = [each for each in self._rated if self._takes(selection, each)]
        return [_case(each) for each in sorted(taken, key=lambda each: (each.is_correct, -each.confidence))]

    def _takes(self, selection: Selection, rated: _Rated) -> bool:
        if selection.what == "bin":
            return rated.bin == selection.cutoff
        least = self.threshold if selection.what == "passed" else selection.cutoff
        return rated.confidence >= least and selection.takes(rated.value.title, rated.value.verdict.outcome)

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
            count_figure(len(values), f"{noun_for(len(values), 'value')} {_LEFT_OUT[reason]}", Selection(reason))
            for reason, values in self._left_out.items()
            if values
        ]

    def to_json(self) -> dict[str, Any]:
        return ConfidenceJson(
            **dict(self._whole),
            threshold=self.threshold,
            fields=[FieldCalibrationJson(field=title, **dict(each)) for title, each in self._fields.items()],
            left_out={reason: len(values) for reason, values in self._left_out.items()},
            warnings=self.warnings,
        ).as_json()

    def text(self) -> str:
        return counted_text(self) if self.why_empty else counted_text(self, table_text(self.bins()))


def _clean_cell(title: str | None, threshold: float | None) -> MatrixCell:
    if threshold is None:
        return ()
    selection = Selection("clean", title, cutoff=threshold)
    return (Figure(f"{threshold:g}", "passes only correct values", selection, f"{title or ALL_VALUES} · clean"),)


def _case(rated: _Rated) -> Case:
    case = rated.value.case()
    return case._replace(why=f"Confidence {rated.confidence:g}. {case.why}")


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> Confidences:
    return Confidences(score_run(project, run.name, options.repeat), options.threshold)
