"""The commands that run readers and move their answers in and out."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from labeler.cli.exchange import FORMATS
from labeler.cli.setups import approve_option, require_reader, setup_options, typed_setup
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
from projects.system.progress import Cancelled, Monitor
from projects.system.text_table import text_table

if TYPE_CHECKING:
    from projects.project import Project
    from schema.runs import Run

SHOWN_ERRORS = 10
repeat_option = click.option("--repeat", metavar="N", type=click.IntRange(1), default=1, help="Which of its repeats.")


def _levels(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[int, ...]:
    try:
        return () if text is None else tuple(int(level) for level in text.replace(",", " ").split() or [text])
    except ValueError:
        raise click.BadParameter("give concurrency levels such as 1,4.") from None


@click.command()
@project_argument
@setup_options
@click.option("--name", metavar="RUN", help="The run's name. Defaults to R, or to 'command'.")
@click.option("--all", "all_documents", is_flag=True, help="Also read documents that have no checked label.")
@click.option("--repeats", metavar="N", type=int, help="Read each document up to 5 times, and compare the answers.")
@click.option("--concurrency", metavar="N", type=int, help="How many documents are read at once.")
@click.option(
    "--measure",
    metavar="[1,4]",
    is_flag=False,
    flag_value="1,4",
    callback=_levels,
    help="Warm up, then time a sweep at each of these concurrency levels.",
)
@click.option("--force", is_flag=True, help="Replace a run of the same name.")
@click.option("--resume", is_flag=True, help="Finish the run of this name, with the settings that it began with.")
@click.option("--failed", is_flag=True, help="Read again only this run's documents that had an error.")
@approve_option
def run(
    folder: Path,
    name: str | None,
    all_documents: bool,
    repeats: int | None,
    concurrency: int | None,
    measure: tuple[int, ...],
    force: bool,
    resume: bool,
    failed: bool,
    approve: bool,
    **given: Any,
) -> None:
    """Run a reader over the documents that have checked labels."""
    goes_on = resume or failed
    if not (goes_on and name is not None and given["reader"] is None):
        require_reader(given)
    if goes_on:
        _refuse_settings(given, force, all_documents, repeats, concurrency, measure)
    from evaluation.runs.running import run_reader

    project = opened(folder)
    if name is None:
        name = _usual_name(project, given["reader"])
    try:
        with progress() as monitor:
            if goes_on:
                _confirm(project, project.runs.get(name), given["reader"], given["command"], approve)
                finished = _go_on(project, name, monitor, resume=resume, failed=failed)
            else:
                finished = run_reader(
                    project,
                    typed_setup(project, given, approve=approve),
                    name,
                    all_documents=all_documents,
                    replace=force,
                    repeats=1 if repeats is None else repeats,
                    concurrency=concurrency,
                    measure=measure,
                    monitor=monitor,
                )
    except Cancelled:
        tell(f"The run {name} was stopped. Go on with: --name {name} {'--failed' if failed else '--resume'}")
        raise
    _report_run(project, finished)


def _refuse_settings(given: dict[str, Any], *options: object) -> None:
    settings = [value for key, value in given.items() if key not in ("reader", "command")]
    if any((*options, *settings)):
        raise click.UsageError("--resume and --failed keep the run's settings. Give only the run's --name or --reader.")


def _usual_name(project: "Project", reader: str | None) -> str:
    name = reader or "command"
    return name if name in project.setups.all() else name.lower()


def _go_on(project: "Project", name: str, monitor: Monitor, *, resume: bool, failed: bool) -> "Run":
    from evaluation.runs.running import resume_run

    finished = resume_run(project, name, monitor, failed=failed)
    if resume and failed:
        finished = resume_run(project, name, monitor)
    return finished


def _confirm(project: "Project", run: "Run", reader: str | None, command: str | None, approve: bool) -> None:
    """Refuses a reader or a command that is not the run's own."""
    from evaluation.runs import approval
    from evaluation.runs.setups import setup_named

    began = run.setup
    other_reader = reader is not None and setup_named(project, reader).reader != began.reader
    if other_reader or (command is not None and (began.reader, began.options.get("command")) != ("command", command)):
        raise click.ClickException(
            f"{run.name} began with another reader: {began.options.get('command', began.reader)}"
        )
    if approve or command is not None:
        approval.approve(began)


def _report_run(project: "Project", run: "Run") -> None:
    from evaluation.runs.run_summary import summarise
    from projects.formats.answers.storing import IMPORTED
    from schema.wording import plural

    summary, errors = summarise(project, run.name), project.runs.errors(run.id)
    for document in project.documents.many(list(errors)[:SHOWN_ERRORS]):
        tell(f"{document.name}: {errors[document.id]}")
    if run.errors > SHOWN_ERRORS:
        tell("The answers command lists the other errors.")
    later = f", and {run.later_errors:,} in later repeats or sweeps" if run.later_errors else ""
    click.echo(f"Run {run.name}: {plural(run.finished, 'document')} read, {plural(run.errors, 'error')}{later}.")
    if rounds := summary.rounds_text():
        click.echo(rounds)
    tell("\n".join(summary.notes))
    if run.state != "complete" and not (run.measure and run.errors):
        tell(f"The run is incomplete. Finish it with: --name {run.name} --resume")
    elif run.errors and run.setup.reader != IMPORTED:
        tell(f"Read those again with: --name {run.name} --failed")
    click.get_current_context().exit(int(bool(run.errors or run.later_errors)))


@click.command("runs")
@project_argument
@click.argument("name", metavar="[RUN]", required=False)
@json_option
def list_runs(folder: Path, name: str | None, as_json: bool) -> None:
    """List the runs, or print one run's record: setup, versions, errors, time and cost."""
    from evaluation.runs.run_summary import listed, summarise, timing
    from schema.wording import plural

    project = opened(folder)
    if name is not None:
        summary = summarise(project, name)
        if as_json:
            show_json(summary.to_json())
        else:
            click.echo(summary.text())
    elif as_json:
        show_json([listed(each) for each in project.runs])
    elif runs := list(project.runs):
        rows = []
        for each in runs:
            read = f"{each.finished:,} of {each.planned:,} read, {plural(each.errors, 'error')}"
            rows.append((each.name, each.state, f"{read}; {timing(project, each.name).time_text}"))
        click.echo(text_table(rows, widths=[0, 10]))
    else:
        tell("There are no runs. Make one with: truthdesk run PROJECT --reader R")


@click.command()
@project_argument
@click.argument("name", metavar="RUN")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
def requests(folder: Path, name: str) -> None:
    """Print a run's requests with their raw replies, one line each."""
    from evaluation.runs.run_summary import export_requests

    click.echo(export_requests(opened(folder), name), nl=False)


@click.command()
@project_argument
@click.argument("name", metavar="RUN")
@click.option("--format", type=click.Choice(["jsonl", "csv"], case_sensitive=False), default="jsonl")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
@repeat_option
def answers(folder: Path, name: str, format: str, repeat: int) -> None:
    """Print a run's answers, one line a document."""
    from projects.formats.answers.answers_csv import answers_csv
    from projects.formats.answers_json import answers_line

    project = opened(folder)
    run = project.runs.get(name)
    run.require_repeat(repeat)
    readings = project.runs.readings(run.id, repeat)
    named = ((document.name, readings[document.id]) for document in project.documents.many(list(readings)))
    if format == "csv":
        click.echo(answers_csv(project.schema, named), nl=False)
        if any(reading.tables for reading in readings.values()):
            tell("CSV leaves out the run's tables. JSON Lines keeps them.")
    else:
        for document_name, reading in named:
            click.echo(answers_line(document_name, reading))
    if run.state != "complete":
        tell(f"The run is incomplete: {len(readings):,} of {run.planned:,} documents were read.")


@click.command("import-run")
@project_argument
@click.argument("file", type=PATH)
@click.option("--name", metavar="RUN", help="The run's name. Defaults to FILE's.")
@click.option("--format", type=ChoiceFrom(FORMATS, "RUN_FORMATS"), help="Chosen from FILE unless given.")
@click.option("--root", metavar="KEY", help="The member of each JSON answer that holds the values, such as data.")
@click.option("--mapping", metavar="FILE", type=PATH, help="Says which of FILE's fields is which of the schema's.")
@click.option(
    "--margin", type=float, help="How near tagged words merge into a field, in text heights.  [default: 0.25]"
)
@click.option("--partial", is_flag=True, help="Leave out checked documents that FILE omits, rather than count errors.")
@click.option("--force", is_flag=True, help="Replace a run of the same name.")
def import_answers(
    folder: Path,
    file: Path,
    name: str | None,
    format: str | None,
    root: str | None,
    mapping: Path | None,
    margin: float | None,
    partial: bool,
    force: bool,
) -> None:
    """Store answers that were made elsewhere.

    FILE may be a folder. If it holds a folder of JSON answers for each of several systems, each becomes a run.
    """
    from evaluation.runs.running import scored_ahead
    from projects.formats.answers.importing import import_runs
    from projects.formats.reports import RunReports

    project = opened(folder)
    with progress() as monitor:
        reports = import_runs(
            project,
            file,
            name,
            format=format,
            root=root,
            mapping=mapping,
            replace=force,
            partial=partial,
            margin=margin,
            monitor=monitor,
        )
        scored_ahead(project, reports)
    finish(RunReports(reports), partly_failed=any(report.unknown_documents for report in reports))


@click.command("mapping")
@project_argument
@click.argument("file", type=PATH, required=False)
@click.option("--format", type=ChoiceFrom(FORMATS, "RUN_FORMATS"), help="Needed unless FILE is a CSV file.")
def show_mapping(folder: Path, file: Path | None, format: str | None) -> None:
    """Print the field mapping that import-run would use, to edit. With FILE, it lists every name in it."""
    from projects.formats.answers.importing import mapping_text
    from projects.formats.registry import run_format

    click.echo(mapping_text(opened(folder), run_format(file, format), file), nl=False)
