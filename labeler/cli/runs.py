"""The commands that run readers, move their answers in and out, and score them."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from labeler.cli.exchange import FORMATS
from labeler.cli.terminal import (
    PATH,
    ChoiceFrom,
    finish,
    json_option,
    opened,
    progress,
    project_argument,
    show_json,
    tell,
)
from projects.progress import Cancelled

if TYPE_CHECKING:
    from projects.project import Project
    from schema.runs import Run

SHOWN_ERRORS = 10


@click.command()
@project_argument
@click.option("--reader", type=ChoiceFrom("evaluation.readers.registry", "READERS"), help="A built-in reader.")
@click.option("--command", metavar="'PROG {}'", help="Your program. {} is the document's path; no shell is used.")
@click.option("--name", metavar="RUN", help="The run's name. Defaults to the reader's, or to 'command'.")
@click.option("--all", "all_documents", is_flag=True, help="Also read documents that have no checked label.")
@click.option("--timeout", metavar="S", type=click.FloatRange(0, min_open=True), help="Seconds for one document.")
@click.option("--force", is_flag=True, help="Replace a run of the same name.")
@click.option("--resume", is_flag=True, help="Finish the run of this name, with the settings that it began with.")
def run(
    folder: Path,
    reader: str | None,
    command: str | None,
    name: str | None,
    all_documents: bool,
    timeout: float | None,
    force: bool,
    resume: bool,
) -> None:
    """Run a reader over the documents that have checked labels."""
    if (reader is None) == (command is None):
        raise click.UsageError("Give either --reader or --command.")
    if resume and (force or all_documents or timeout):
        raise click.UsageError("--resume keeps the run's settings, so it takes no --force, --all or --timeout.")
    from evaluation.running import DEFAULT_TIMEOUT, resume_run, run_reader
    from schema.runs import Setup

    project = opened(folder)
    setup = Setup(reader=reader) if reader else Setup(reader="command", options={"command": command})
    name = setup.reader if name is None else name
    if resume:
        # A stored command may have come with someone else's project, so it runs only if typed again.
        began = project.runs.get(name).setup
        if (began.reader, began.options.get("command")) != (setup.reader, command):
            raise click.ClickException(
                f"{name} began with another reader: {began.options.get('command', began.reader)}"
            )
    try:
        with progress() as monitor:
            if resume:
                finished = resume_run(project, name, monitor)
            else:
                finished = run_reader(
                    project,
                    setup,
                    name,
                    all_documents=all_documents,
                    replace=force,
                    timeout=timeout or DEFAULT_TIMEOUT,
                    monitor=monitor,
                )
    except Cancelled:
        tell(f"The run {name} is incomplete. Finish it with --resume.")
        raise
    _report_run(project, finished)


def _report_run(project: "Project", run: "Run") -> None:
    from projects.formats.files import counted

    if run.errors:
        errors = {key: reading.error for key, reading in project.runs.readings(run.id).items() if reading.error}
        for document in project.documents.many(list(errors)[:SHOWN_ERRORS]):
            tell(f"{document.name}: {errors[document.id]}")
        if run.errors > SHOWN_ERRORS:
            tell("The answers command lists the other errors.")
    click.echo(f"Run {run.name}: {counted(run.finished, 'document')} read, {counted(run.errors, 'error')}.")
    click.get_current_context().exit(int(run.errors > 0))


@click.command()
@project_argument
@click.argument("name", metavar="RUN")
@click.option("--format", type=click.Choice(["jsonl"], case_sensitive=False), default="jsonl", expose_value=False)
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
def answers(folder: Path, name: str) -> None:
    """Print a run's answers, one line a document."""
    from projects.formats.answers import answers_line

    project = opened(folder)
    run = project.runs.get(name)
    readings = project.runs.readings(run.id)
    for document in project.documents.many(list(readings)):
        click.echo(answers_line(document.name, readings[document.id]))
    if run.state != "complete":
        tell(f"The run is incomplete: {run.finished:,} of {run.planned:,} documents were read.")


@click.command("import-run")
@project_argument
@click.argument("file", type=PATH)
@click.option("--name", metavar="RUN", required=True, help="The run's name.")
@click.option("--format", type=ChoiceFrom(FORMATS, "RUN_FORMATS"), default="jsonl")
@click.option("--partial", is_flag=True, help="Leave out checked documents that FILE omits, rather than count errors.")
@click.option("--force", is_flag=True, help="Replace a run of the same name.")
def import_answers(folder: Path, file: Path, name: str, format: str, partial: bool, force: bool) -> None:
    """Store answers that were made elsewhere."""
    from projects.formats.registry import import_run

    report = import_run(opened(folder), file, name, format=format, replace=force, partial=partial)
    finish(report, partly_failed=bool(report.unknown_documents))


@click.command()
@click.argument("folder", metavar="[PROJECT", type=PATH, required=False)
@click.argument("name", metavar="RUN]", required=False)
@click.option("--schema", metavar="FILE", help="Without a project: a schema file, or a built-in schema's name.")
@click.option("--truth", metavar="FILE", type=PATH, help="Without a project: a truth table (CSV).")
@click.option("--answers", metavar="FILE", type=PATH, help="Without a project: answers (JSON Lines).")
@json_option
def score(
    folder: Path | None, name: str | None, schema: str | None, truth: Path | None, answers: Path | None, as_json: bool
) -> None:
    """Print the matrix of a run, or of answers against a truth table."""
    from evaluation.matrix import matrix_text
    from evaluation.scoring import score_files, score_run
    from schema.schema_file import load_schema

    if folder and name is not None and not (schema or truth or answers):
        scores = score_run(opened(folder), name)
    elif schema and truth and answers and not folder:
        scores = score_files(load_schema(schema), truth, answers)
    else:
        raise click.UsageError("Give PROJECT and RUN, or all of --schema, --truth and --answers.")
    if as_json:
        show_json(scores.to_json())
        tell("\n".join(scores.warnings))
    else:
        click.echo(matrix_text(scores))
