"""What the named thresholds count, under each metric."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from evaluation.comparing.cells import CELLS, Tables
from evaluation.comparing.counted import is_counted
from evaluation.comparing.standings import StandingCounts
from evaluation.scoring.scores import Scores


class Ratio(NamedTuple):
    """What a named threshold is held against.

    A minimum is of all that was asked, and a maximum of what was answered, so that an error flatters neither.
    """

    hits: int
    total: int
    words: str


@dataclass(frozen=True)
class Scored:
    """A run's scores, and the JSON result of the metric."""

    scores: Scores
    result: Mapping[str, Any]

    @cached_property
    def counts(self) -> StandingCounts:
        counted = filter(is_counted, self.scores.documents.values())
        return StandingCounts.total(StandingCounts.of(each) for each in counted)

    @cached_property
    def tables(self) -> Tables:
        return Tables(self.scores.documents.values())


Ratios = dict[str, list[Ratio]]
"""By threshold. It has to be met for each of its ratios."""


def _errors(errors: int, documents: int) -> Ratios:
    return {"max_errors": [Ratio(errors, documents, "documents with an error")]}


def _reader_errors(scored: Scored) -> Ratios:
    return _errors(scored.counts.errors, scored.counts.documents)


def _cells(scored: Scored) -> Ratios:
    cells = scored.tables.count(CELLS)
    return {
        "min_correct": [Ratio(cells.right, cells.true, "table cells match")],
        "max_wrong": [Ratio(cells.wrong, cells.true - cells.errors, "table cells wrong")],
        "max_invented": [Ratio(cells.extra, cells.right + cells.wrong + cells.extra, "table cells read are extra")],
        **_errors(scored.tables.errors, scored.tables.documents),
    }


def _fields_and_cells(scored: Scored) -> Ratios:
    counts = scored.counts
    ratios = {
        "min_correct": [Ratio(counts.correct, counts.printed, "printed values correct")],
        "max_wrong": [Ratio(counts.wrong, counts.correct + counts.wrong + counts.missing, "printed values wrong")],
        "max_invented": [Ratio(counts.invented, counts.correct_absent + counts.invented, "absent values invented")],
    }
    if scored.tables.documents:
        cells = _cells(scored)
        for key, fields in ratios.items():
            ratios[key] = [each for each in (*fields, *cells[key]) if each.total] or fields
    complete = Ratio(counts.complete, counts.judged, "fully checked documents complete")
    return {**ratios, "min_complete": [complete], **_reader_errors(scored)}


def _values_read(scored: Scored) -> Ratios:
    result = scored.result
    documents = result["per_document"].values()
    failed = sum(any(value["verdict"] == "error" for value in values.values()) for values in documents)
    asked = result["tests"] + result["errors"] + result["ungraded"]
    return {
        "min_correct": [Ratio(result["correct"], asked, "values read correctly")],
        "max_wrong": [Ratio(result["wrong"], result["tests"], "values read wrongly")],
        **_errors(failed, len(documents)),
    }


def _judge_errors(scored: Scored) -> Ratios:
    return _errors(scored.result["errors"], len(scored.result["per_document"]))


class Gating(NamedTuple):
    """How a metric is held to thresholds."""

    ratios: Callable[[Scored], Ratios] = _reader_errors
    thresholds: tuple[str, ...] = ("max_errors",)
    """The named ones that it has a figure for."""
    by_verdicts: bool = False
    """It rests on the outcomes of values or cells, so that one which is undecided leaves it in doubt."""
    needs_asking: bool = False
    """Though it rests on no outcomes, it can't be held to a threshold on what the run was not asked."""
    only_tables: bool = False
    counts_errors: bool = False
    """Its shares take a failed reading for an empty one."""
    pending: str = ""
    """The figure that counts what a model has yet to grade."""
    on_scale: str = ""
    """The figure that is on the judge's scale."""


_OF_VALUES = ("min_correct", "max_wrong", "max_invented", "max_errors")
_MATRIX = Gating(_fields_and_cells, (*_OF_VALUES, "min_complete"), by_verdicts=True)
_GATINGS = {
    None: _MATRIX,
    "causes": _MATRIX,
    "slices": _MATRIX,
    "tables": Gating(_cells, _OF_VALUES, by_verdicts=True, only_tables=True),
    "confidence": Gating(by_verdicts=True),
    "boxes": Gating(by_verdicts=True),
    "values-read": Gating(_values_read, ("min_correct", "max_wrong", "max_errors"), pending="ungraded"),
    "judge": Gating(_judge_errors, pending="unjudged", on_scale="mean"),
    "text": Gating(counts_errors=True),
    "docile": Gating(needs_asking=True, counts_errors=True),
}


def gating(metric: str | None) -> Gating:
    return _GATINGS.get(metric, Gating())
