"""The command that prints what the window would suggest."""

from pathlib import Path

import click

from labeler.cli.terminal import opened, progress, project_argument, tell


@click.command()
@project_argument
@click.argument("names", metavar="[DOCUMENT]...", nargs=-1)
def suggest(folder: Path, names: tuple[str, ...]) -> None:
    """Print the first suggestions as an answers file: for these documents, or for all that have no checked label."""
    from projects.formats.answers_json import answers_line
    from projects.suggest.learning.offering import first_suggestions

    errors = []
    with progress() as monitor:
        for name, reading in first_suggestions(opened(folder), names, monitor):
            click.echo(answers_line(name, reading))
            errors.append(reading.error is not None)
    if not errors:
        tell("No document is without a checked label. Name one to see its suggestions all the same.")
    click.get_current_context().exit(int(any(errors)))
