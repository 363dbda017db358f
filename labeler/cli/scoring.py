"""The commands that score runs and compare them."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from labeler.cli.frozen import against_options, measured_project
from labeler.cli.runs import repeat_option
from labeler.cli.setups import approve_option, typed_settings
from labeler.cli.terminal import PATH, json_option, noted_schema, opened, progress, project_argument, show_json, tell

if TYPE_CHECKING:
    from evaluation.comparing.gates.gated_score import GatedScore
    from evaluation.comparing.gates.thresholds import Gate, Thresholds
    from evaluation.scoring.scores import Scores
    from evaluation.testsets.against import Citation

_THRESHOLDS = (
    click.option(
        "--min-correct", metavar="N", help="Values correct, and cells. N is a share (95% or 0.95) or a count."
    ),
    click.option("--min-complete", metavar="N", help="Complete documents, as a share or a count."),
    click.option("--max-invented", metavar="N", help="Invented values, and extra cells, as a count or a share."),
    click.option("--max-wrong", metavar="N", help="Wrong values, and wrong cells, as a count or a share."),
    click.option("--max-errors", metavar="N", help="Documents with an error, as a count or a share."),
    click.option("--min", metavar="FIGURE=N", multiple=True, help="Any figure of the JSON, as in kile.f1=0.8."),
    click.option("--max", metavar="FIGURE=N", multiple=True, help="The same from above, as in fields.total.wrong=0."),
)


def _threshold_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_THRESHOLDS):
        command = option(command)
    return command


def _thresholds(given: dict[str, Any]) -> "Thresholds":
    from evaluation.comparing.gates.thresholds import Thresholds
    from schema.errors import Refusal

    if not all("=" in pair for pair in (*given["min"], *given["max"])):
        raise click.UsageError("--min and --max take FIGURE=N, as in --min kile.f1=0.8.")
    figures = {key: dict(pair.rsplit("=", 1) for pair in given[key]) for key in ("min", "max")}
    if any(len(figures[key]) < len(given[key]) for key in figures):
        raise click.UsageError("--min or --max names one figure twice. Keep one of them.")
    try:
        return Thresholds(given | figures)
    except Refusal as error:
        raise click.UsageError(str(error)) from None


def _end_at(gate: "Gate | None") -> None:
    if gate:
        tell(gate.text())
        click.get_current_context().exit(int(not gate.passed))


@click.command()
@click.argument("folder", metavar="[PROJECT", type=PATH, required=False)
@click.argument("name", metavar="RUN]", required=False)
@click.option("--schema", metavar="FILE", help="Without a project: a schema file, or a built-in schema's name.")
@click.option("--truth", metavar="FILE", type=PATH, help="Without a project: a truth table (CSV or XLSX).")
@click.option("--answers", metavar="FILE", type=PATH, help="Without a project: answers (JSON Lines).")
@click.option("--metric", metavar="NAME", help="Another measure than the matrix, such as causes or tables.")
@click.option("--set", "settings", metavar="KEY=VALUE", multiple=True, help="A metric's setting. @FILE reads it.")
@click.option("--by", metavar="WHAT", help="Slice the matrix. Short for --metric slices --set by=WHAT.")
@against_options
@approve_option
@_threshold_options
@repeat_option
@json_option
def score(
    folder: Path | None,
    name: str | None,
    schema: str | None,
    truth: Path | None,
    answers: Path | None,
    metric: str | None,
    settings: tuple[str, ...],
    by: str | None,
    against: str | None,
    split: str | None,
    approve: bool,
    repeat: int,
    as_json: bool,
    **limits: Any,
) -> None:
    """Print the matrix of a run, or of answers against a truth table. Exits 1 if a threshold is missed."""
    from evaluation.comparing.gates.gated_score import gated_file_score, gated_score
    from evaluation.testsets.against import citation_of

    thresholds = _thresholds(limits)
    options = typed_settings(settings)
    if (options or approve) and metric is None and by is None:
        raise click.UsageError("--set and --approve go with --metric.")
    if folder and name is not None and not any((schema, truth, answers)):
        with progress() as monitor:
            project = measured_project(opened(folder), against, split, (name,), monitor)
            citation = citation_of(project)
            result = gated_score(
                project,
                name,
                thresholds,
                repeat=repeat,
                metric=metric,
                options=options,
                by=by,
                approve=approve,
                monitor=monitor,
            )
    elif answers and not folder and repeat == 1 and _names_one_truth(schema, truth, against, split):
        _refuse_project_metrics(metric, by, options)
        scores, citation = _score_file(answers, schema, truth, against, split)
        result = gated_file_score(scores, thresholds, metric)
    else:
        raise click.UsageError(
            "Give PROJECT and RUN, or all of --schema, --truth and --answers, or --against and --answers."
        )
    _show_score(result, citation, as_json)
    _end_at(result.gate)


def _names_one_truth(schema: str | None, truth: Path | None, against: str | None, split: str | None) -> bool:
    """Tells whether the options name just a test set, or just a truth table with its schema."""
    if against:
        return not (schema or truth)
    return bool(schema and truth and not split)


def _refuse_project_metrics(metric: str | None, by: str | None, options: dict[str, Any]) -> None:
    if by or options or (metric or "causes").lower() != "causes":
        raise click.UsageError(
            "--by, --set and every --metric but causes need PROJECT and RUN. Store the answers with import-run."
        )


def _score_file(
    answers: Path, schema: str | None, truth: Path | None, against: str | None, split: str | None
) -> tuple["Scores", "Citation | None"]:
    from evaluation.scoring.loading import score_files
    from evaluation.testsets.against import score_answers
    from evaluation.testsets.versions import find_set

    if schema and truth:
        return score_files(noted_schema(schema), truth, answers), None
    with progress() as monitor:
        return score_answers(find_set(None, str(against), monitor), answers, split)


def _show_score(result: "GatedScore", citation: "Citation | None", as_json: bool) -> None:
    if as_json:
        shown = citation.on_json(result.to_json()) if citation else result.to_json()
        show_json(shown)
        tell("\n".join(shown.get("warnings", ())))
    else:
        click.echo(citation.on_text(result.text()) if citation else result.text())


@click.command()
@project_argument
@click.argument("names", metavar="[A B...]", nargs=-1)
@click.option("--no-regression", is_flag=True, help="Exit 1 if a later run is worse than A on any field or table.")
@click.option(
    "--max-broken", metavar="N", type=click.IntRange(0), help="Exit 1 if more values and cells than this broke."
)
@against_options
@json_option
def compare(
    folder: Path,
    names: tuple[str, ...],
    no_regression: bool,
    max_broken: int | None,
    against: str | None,
    split: str | None,
    as_json: bool,
) -> None:
    """Rank runs, and show what each fixed and broke against A. With no names, every run."""
    from evaluation.comparing import compare_runs
    from evaluation.comparing.gates.regression import regression_gate
    from evaluation.testsets.against import cited_json, cited_text

    gated = no_regression or max_broken is not None
    if len(names) == 1 or (gated and not names):
        raise click.UsageError("Name at least two runs, the earlier one first.")
    with progress() as monitor:
        project = measured_project(opened(folder), against, split, names, monitor)
        comparison = compare_runs(project, names, monitor)
    gate = regression_gate(comparison, no_regression=no_regression, max_broken=max_broken) if gated else None
    if as_json:
        gate_json = {"gate": gate.to_json()} if gate else {}
        shown = cited_json(project, comparison.to_json() | gate_json)
        show_json(shown)
        tell("\n".join(shown["warnings"]))
    else:
        click.echo(cited_text(project, comparison.text()))
    _end_at(gate)
