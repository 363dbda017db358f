"""The command that says how far the labels can be trusted."""

from pathlib import Path

import click

from labeler.cli.terminal import json_option, opened, project_argument, show_json


@click.command()
@project_argument
@json_option
def agreement(folder: Path, as_json: bool) -> None:
    """Show agreement with the blind sample, and the label error rate."""
    from evaluation.comparing.agreement import agreement as measure

    result = measure(opened(folder))
    if as_json:
        show_json(result.to_json())
    else:
        click.echo(result.text())
