"""The command that lists suspect labels."""

from pathlib import Path

import click

from labeler.cli.terminal import json_option, opened, progress, project_argument, show_json, tell


@click.command()
@project_argument
@json_option
@click.option("--limit", metavar="N", type=click.IntRange(min=1), help="List only the first N.")
@click.option("--all", "everything", is_flag=True, help="Rank every label, even those kept or not suspect.")
def audit(folder: Path, as_json: bool, limit: int | None, everything: bool) -> None:
    """List the labels that are most likely to be wrong, with the reasons. It changes no label."""
    from projects.review.audit.ranking import Auditor
    from schema.text import clean

    with progress() as monitor:
        result = Auditor(opened(folder)).audit(monitor)
    if as_json:
        show_json(result.to_json(limit, everything=everything))
    else:
        for each in (result.ranked if everything else result.suspects())[:limit]:
            lines = [*each.reasons, *([f"Proposed: {each.proposed.value}"] if each.proposed else [])]
            click.echo(clean(f"{each.score:.1f} {each.document.name}, {each.title}: {each.label.value or 'absent'}"))
            for line in lines:
                click.echo(f"    {clean(line)}")
        tell(f"Suspect labels: {len(result.suspects()):,} of {len(result.ranked):,}.")
    for name, cause in result.unread.items():
        tell(f"{name} was judged without its pages: {cause}")
    click.get_current_context().exit(int(bool(result.unread)))
