"""The command that lists suspect labels."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from labeler.cli.terminal import json_option, opened, progress, project_argument, show_json, tell

if TYPE_CHECKING:
    from projects.review.audit.suspects import Suspect


@click.command()
@project_argument
@json_option
@click.option("--limit", metavar="N", type=click.IntRange(min=1), help="List only the first N.")
@click.option("--all", "everything", is_flag=True, help="Rank every label, even those kept or not suspect.")
def audit(folder: Path, as_json: bool, limit: int | None, everything: bool) -> None:
    """List the labels that are most likely to be wrong, with the reasons. It changes no label."""
    from projects.review.audit.ranking import audit_listing
    from projects.review.audit.suspects import Suspect

    written = Suspect.as_json_text if as_json else _lines
    with ExitStack() as stack:
        with progress() as monitor:
            listing = audit_listing(opened(folder), monitor, written, limit, everything=everything)
            totals, listed = stack.enter_context(listing)
        if as_json:
            show_json(totals.as_json() | {"suspects": map(json.loads, listed)})
        else:
            for each in listed:
                click.echo(each)
            tell(f"Suspect labels: {totals.suspect:,} of {totals.labels:,}.")
    for name, cause in totals.unread.items():
        tell(f"{name} was judged without its pages: {cause}")
    click.get_current_context().exit(int(bool(totals.unread)))


def _lines(suspect: "Suspect") -> str:
    from schema.text import clean

    head = f"{suspect.score:.1f} {suspect.document.name}, {suspect.title}: {suspect.label.value or 'absent'}"
    proposal = [f"Proposed: {suspect.proposed.value}"] if suspect.proposed else []
    return "\n    ".join(map(clean, [head, *suspect.reasons, *proposal]))
