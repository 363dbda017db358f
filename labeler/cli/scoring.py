"""The commands that score runs and compare them."""

from pathlib import Path

import click

from labeler.cli.runs import repeat_option
from labeler.cli.setups import approve_option, typed_settings
from labeler.cli.terminal import PATH, json_option, opened, progress, show_json, tell


@click.command()
@click.argument("folder", metavar="[PROJECT", type=PATH, required=False)
@click.argument("name", metavar="RUN]", required=False)
@click.option("--schema", metavar="FILE", help="Without a project: a schema file, or a built-in schema's name.")
@click.option("--truth", metavar="FILE", type=PATH, help="Without a project: a truth table (CSV).")
@click.option("--answers", metavar="FILE", type=PATH, help="Without a project: answers (JSON Lines).")
@click.option("--metric", metavar="NAME", help="Another measure than the matrix, such as causes or tables.")
@click.option("--set", "settings", metavar="KEY=VALUE", multiple=True, help="A metric's setting. @FILE reads it.")
@click.option("--by", metavar="WHAT", help="Slice the matrix. Short for --metric slices --set by=WHAT.")
@approve_option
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
    approve: bool,
    repeat: int,
    as_json: bool,
) -> None:
    """Print the matrix of a run, or of answers against a truth table."""
    from evaluation.matrix import matrix_text
    from evaluation.metrics.registry import measure
    from evaluation.runs.repeats import score_repeat
    from evaluation.scoring import score_files, score_run
    from schema.schema_file import load_schema

    options = typed_settings(settings)
    if by is not None:
        metric, options = metric or "slices", {**options, "by": by}
    if metric is None and (options or approve):
        raise click.UsageError("--set and --approve go with --metric.")
    if folder and name is not None and not (schema or truth or answers):
        project = opened(folder)
        if metric is not None:
            if repeat != 1:
                raise click.UsageError("--metric and --by score a run's first repeat. Leave out --repeat.")
            with progress() as monitor:
                measured = measure(project, name, metric, options, monitor, approve=approve)
            show_json(measured.to_json()) if as_json else click.echo(measured.text())
            return
        scores = score_run(project, name) if repeat == 1 else score_repeat(project, project.runs.get(name), repeat)
    elif schema and truth and answers and not folder and repeat == 1:
        if metric is not None:
            raise click.UsageError("--metric and --by need PROJECT and RUN. Store the answers with import-run.")
        scores = score_files(load_schema(schema), truth, answers)
    else:
        raise click.UsageError("Give PROJECT and RUN, or all of --schema, --truth and --answers.")
    if as_json:
        show_json(scores.to_json())
        tell("\n".join(scores.warnings))
    else:
        click.echo(matrix_text(scores))
