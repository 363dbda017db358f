"""The command that writes a report."""

from pathlib import Path

import click

from labeler.cli.frozen import against_options, measured_project
from labeler.cli.terminal import PATH, ChoiceFrom, finish, opened, progress, project_argument, tell_what_leaves


@click.command()
@project_argument
@click.argument("names", metavar="[RUN...]", nargs=-1)
@click.option("--out", "-o", metavar="FILE", type=PATH, help="Where to write. It may also be the last argument.")
@click.option("--format", type=ChoiceFrom("evaluation.reports", "SUFFIXES"), help="By default, from FILE's ending.")
@click.option("--read-pages", is_flag=True, help="Read the failures' unread pages with OCR, for better causes.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@against_options
def report(
    folder: Path,
    names: tuple[str, ...],
    out: Path | None,
    format: str | None,
    read_pages: bool,
    force: bool,
    against: str | None,
    split: str | None,
) -> None:
    """Write a self-contained HTML page on some runs, or their matrices as CSV or Markdown. With no names, every run."""
    from evaluation.reports import format_of
    from evaluation.reports.writing import report_parts, write_report

    project = opened(folder)
    if out is None and names and format_of(names[-1]) and not project.runs.named(names[-1]):
        names, out = names[:-1], Path(names[-1])
    if out is None:
        raise click.UsageError("Say where to write, as in --out report.html.")
    tell_what_leaves(project, report_parts(format or format_of(out)))
    with progress() as monitor:
        measured = measured_project(project, against, split, names, monitor)
        written = write_report(measured, names, out, format, force=force, read_pages=read_pages, monitor=monitor)
    finish(written)
