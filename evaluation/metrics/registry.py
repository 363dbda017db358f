"""The metrics beside the five outcomes. A metric is one module and one line here.

Its module has `Options`, a model of its settings, and `measure(project, run, options, monitor) -> Measured`.
`project` is any `TruthAndAnswers`, so the metric also works against a frozen test set.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, Protocol

from pydantic import ValidationError

from evaluation.scoring.in_memory import InMemory
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.errors import Refusal, explain

METRICS: dict[str, str] = {
    "causes": "evaluation.metrics.causes.metric",
    "slices": "evaluation.metrics.slices",
    "tables": "evaluation.metrics.tables",
    "confidence": "evaluation.metrics.values.confidence",
    "boxes": "evaluation.metrics.boxes.metric",
    "text": "evaluation.metrics.text.diagnostics",
    "values-read": "evaluation.metrics.text.values_read",
    "judge": "evaluation.metrics.text.judge",
    "docile": "evaluation.metrics.docile.scoring",
}
"""Each one's module, by name."""
_WITHOUT_PAGES = ("causes", "slices", "tables", "confidence")


class NeedsPages(Refusal):
    """The metric can't be had from files."""


class Measured(Protocol):
    def to_json(self) -> dict[str, Any]: ...

    def text(self) -> str: ...


def metric_named(name: str) -> str:
    """Returns the metric's key in `METRICS`, whatever the name's case."""
    if name.lower() not in METRICS:
        raise Refusal(f"There is no metric named {name}. The metrics are: {', '.join(METRICS)}.")
    return name.lower()


def measure(
    project: TruthAndAnswers,
    run: str,
    metric: str,
    options: Mapping[str, Any] | None = None,
    monitor: Monitor | None = None,
    *,
    approve: bool = False,
) -> Measured:
    """Measures a run by the named metric.

    `approve` reaches the metrics that have a setting of that name: those whose grader may be an endpoint.
    """
    module = import_module(METRICS[metric_named(metric)])
    if isinstance(project, InMemory) and project.project is None:
        _refuse_pages(metric_named(metric), str((options or {}).get("by")).strip().lower())
    if approve and "approve" in module.Options.model_fields:
        options = {**(options or {}), "approve": True}
    try:
        settings = module.Options.model_validate(options or {})
    except ValidationError as error:
        raise Refusal(f"The metric {metric} can't take these settings: {explain(error)}") from None
    return module.measure(project, project.runs.get(run), settings, monitor or Monitor())


def _refuse_pages(metric: str, by: str) -> None:
    if metric not in _WITHOUT_PAGES or by == "pages":
        what = "Slicing by pages" if by == "pages" else f"The metric {metric}"
        raise NeedsPages(f"{what} needs a project and a run. Store the answers with import-run.")
