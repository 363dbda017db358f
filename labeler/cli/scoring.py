"""The commands that score runs and compare them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from labeler.cli.file_options import FILES_USAGE, FileOptions, answers_format_option, file_options
from labeler.cli.frozen import measured_project
from labeler.cli.runs import repeat_option
from labeler.cli.setups import approve_option, typed_settings
from labeler.cli.terminal import PATH, json_option, opened, progress, show_json, show_pieces, tell, tell_of_lost_work
from projects.system.progress import Monitor

if TYPE_CHECKING:
    from evaluation.comparing.gates.thresholds import Gate, Thresholds
    from projects.truth_and_answers import TruthAndAnswers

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


def _run_arguments(command: Callable[..., None]) -> Callable[..., None]:
    folder = click.argument("folder", metavar="[PROJECT", type=PATH, required=False)
    return folder(click.argument("name", metavar="RUN]", required=False)(command))


@click.command()
@_run_arguments
@answers_format_option
@file_options
@click.option("--metric", metavar="NAME", help="Another measure than the matrix, such as causes or tables.")
@click.option("--set", "settings", metavar="KEY=VALUE", multiple=True, help="A metric's setting. @FILE reads it.")
@click.option("--by", metavar="WHAT", help="Slice the matrix. Short for --metric slices --set by=WHAT.")
@approve_option
@_threshold_options
@repeat_option
@json_option
def score(
    folder: Path | None,
    name: str | None,
    files: FileOptions,
    metric: str | None,
    settings: tuple[str, ...],
    by: str | None,
    approve: bool,
    repeat: int,
    as_json: bool,
    **limits: Any,
) -> None:
    """Print the matrix of a run, or of answers in files. Exits 1 if a threshold is missed."""
    from evaluation.comparing.gates.gated_score import gated_score
    from evaluation.metrics.registry import NeedsPages

    thresholds = _thresholds(limits)
    options = typed_settings(settings)
    if (options or approve) and metric is None and by is None:
        raise click.UsageError("--set and --approve go with --metric.")
    with progress() as monitor:
        project, name = files.one_run(folder, name, monitor)
        try:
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
        except NeedsPages as refusal:
            raise click.UsageError(str(refusal)) from None
    _show(project, result.to_json() if as_json else result.text())
    _end_at(result.gate)


def _show(project: "TruthAndAnswers", result: dict[str, Any] | str) -> None:
    """Prints a result's JSON or its text."""
    from evaluation.testsets.against import citation_of, cited_json, cited_text

    if isinstance(result, dict):
        shown = cited_json(project, result)
        show_json(shown)
        tell("\n".join(shown.get("warnings", ())))
    elif citation_of(project):
        click.echo(cited_text(project, result))
    else:
        click.echo(result)
        _tell_warnings(project)


def _tell_warnings(project: "TruthAndAnswers", *more: str) -> None:
    from evaluation.testsets.against import source_warnings
    from schema.text import clean

    tell("\n".join(f"Warning: {clean(each)}" for each in (*more, *source_warnings(project))))


@click.command()
@_run_arguments
@click.option(
    "--format", type=click.Choice(["csv", "jsonl"], case_sensitive=False), default="csv", help="csv unless given."
)
@file_options
@repeat_option
def outcomes(folder: Path | None, name: str | None, format: str, files: FileOptions, repeat: int) -> None:
    """Print a row for every value and cell of a run, or of answers in files, with its outcome."""
    from evaluation.comparing.gates.checks import unfinished
    from evaluation.metrics.values.outcome_rows import outcome_texts
    from evaluation.scoring.loading import scorer_for

    with progress() as monitor:
        project, name = files.one_run(folder, name, monitor)
        scorer = scorer_for(project, name, repeat, monitor)
    show_pieces(outcome_texts(scorer.scores, format))
    _tell_warnings(project, *(check.text for check in unfinished(scorer.run)), *scorer.scores.warnings)


@click.command()
@click.argument("arguments", metavar="[PROJECT] [A B...]", nargs=-1)
@click.option("--no-regression", is_flag=True, help="Exit 1 if a later run is worse than A on any field or table.")
@click.option(
    "--max-broken", metavar="N", type=click.IntRange(0), help="Exit 1 if more values and cells than this broke."
)
@answers_format_option
@file_options
@json_option
def compare(
    arguments: tuple[str, ...], no_regression: bool, max_broken: int | None, files: FileOptions, as_json: bool
) -> None:
    """Rank runs, and show what each fixed and broke against A. With no names, every run.

    Without a project, give --answers for each, the earlier one first. After --truth, A B... may be their paths.
    """
    from evaluation.comparing import compare_runs
    from evaluation.comparing.gates.regression import regression_gate

    gated = no_regression or max_broken is not None
    with progress() as monitor:
        opening = _compared_files if files.are_given else _compared_runs
        project, names = opening(arguments, files, gated, monitor)
        comparison = compare_runs(project, names, monitor)
    gate = regression_gate(comparison, no_regression=no_regression, max_broken=max_broken) if gated else None
    of_gate = {"gate": gate.to_json()} if gate else {}
    _show(project, comparison.lazy_json() | of_gate if as_json else comparison.text())
    _end_at(gate)


_Compared = tuple["TruthAndAnswers", Sequence[str]]


def _compared_runs(arguments: tuple[str, ...], files: FileOptions, gated: bool, monitor: Monitor) -> _Compared:
    if not arguments:
        raise click.UsageError(f"Give PROJECT, or {FILES_USAGE}.")
    folder, names = Path(arguments[0]), arguments[1:]
    if len(names) == 1 or (gated and not names):
        raise click.UsageError("Name at least two runs, the earlier one first.")
    tell_of_lost_work(folder)
    return measured_project(opened(folder), files.against, files.split, names, monitor), names


def _compared_files(arguments: tuple[str, ...], files: FileOptions, gated: bool, monitor: Monitor) -> _Compared:
    from evaluation.files.view import compared_view, named_answers

    if not files.name_one_truth or (arguments and files.against):
        raise click.UsageError(f"Give PROJECT, or {FILES_USAGE}.")
    paths = [*files.answers, *map(Path, arguments)]
    truth = files.given_truth(monitor)
    answers = named_answers(truth, paths)
    if len(paths if gated else answers) < 2:
        raise click.UsageError("Name at least two sets of answers, the earlier one first.")
    return compared_view(truth, answers, files.answers_format, files.root, monitor), list(answers)
