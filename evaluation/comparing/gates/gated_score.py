"""A score as `score` gives it: the matrix or a metric, with its warnings, held to the thresholds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

from pydantic import TypeAdapter

from evaluation.comparing.cautions import self_scoring_warning
from evaluation.comparing.gates.thresholds import Gate, Thresholds
from evaluation.metrics.registry import Measured, measure, metric_named
from evaluation.scoring.loading import score_run
from evaluation.scoring.matrix import matrix_text
from evaluation.scoring.scores import Scores
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.errors import Refusal
from schema.runs import Run
from schema.text import clean


@dataclass(frozen=True)
class GatedScore:
    get_scores: Callable[[], Scores]
    thresholds: Thresholds
    run: Run
    measured: Measured | None = None
    self_scoring: str | None = None
    metric: str | None = None

    @property
    def scores(self) -> Scores:
        return self.get_scores()

    @cached_property
    def _result(self) -> dict[str, Any]:
        result = (self.measured or self.scores).to_json()
        if self.self_scoring:
            return {**result, "warnings": [*result.get("warnings", ()), self.self_scoring]}
        return result

    @property
    def warnings(self) -> list[str]:
        return list(self._result.get("warnings", ()))

    @cached_property
    def gate(self) -> Gate | None:
        return self.thresholds.gate(self.scores, self._result, self.run, self.metric) if self.thresholds else None

    def to_json(self) -> dict[str, Any]:
        """Returns the JSON of the scores or of the metric, with the `gate` if there are thresholds."""
        return {**self._result, "gate": self.gate.to_json()} if self.gate else self._result

    def text(self) -> str:
        text = self.measured.text() if self.measured else matrix_text(self.scores)
        return f"{text}\nWarning: {clean(self.self_scoring)}" if self.self_scoring else text


def gated_score(
    project: TruthAndAnswers,
    name: str,
    thresholds: Thresholds,
    *,
    repeat: int = 1,
    metric: str | None = None,
    options: Mapping[str, Any] | None = None,
    by: str | None = None,
    approve: bool = False,
    monitor: Monitor | None = None,
) -> GatedScore:
    """Scores a run, or measures it by a metric, and holds it to the thresholds. `by` asks for slices."""
    options = dict(options or {})
    if by is not None:
        metric = metric or "slices"
        options["by"] = by
    metric = _checked_metric(metric, options, repeat)
    thresholds.require_fit(metric)  # before a grader is paid
    run = project.runs.get(name)
    measured = None if metric is None else measure(project, name, metric, options, monitor, approve=approve)
    repeat = TypeAdapter(int).validate_python(options.get("repeat", repeat))
    get_scores = cache(partial(score_run, project, run.name, repeat))
    # A metric alone needs no matrix, unless labels that were accepted from the run call for a warning.
    needs_scores = measured is None or thresholds or project.labels.accepted()
    warning = self_scoring_warning(run, get_scores(), project) if needs_scores else None
    return GatedScore(get_scores, thresholds, run, measured, warning, metric)


def _checked_metric(metric: str | None, options: Mapping[str, Any], repeat: int) -> str | None:
    """Returns the metric's own name, and refuses settings or a repeat that don't go with the choice."""
    if metric is None:
        if options:
            raise Refusal("Settings belong to a metric. Name one (--metric).")
        return None
    if repeat != 1:
        raise Refusal("--repeat is for the matrix. The metrics tables and boxes take --set repeat=N.")
    return metric_named(metric)
