"""The commands that check a project, back it up and restore it."""

from pathlib import Path

import click

from labeler.cli.terminal import PATH, json_option, progress, project_argument, show_json, tell, tell_of_lost_work
from projects.system.text_table import text_table

_any_project = click.argument("folder", metavar="PROJECT", type=PATH)


@click.command()
@project_argument
@click.option("--repair", is_flag=True, help="Work out again what follows from the labels and their history.")
@json_option
def doctor(folder: Path, repair: bool, as_json: bool) -> None:
    """Check a project, and say how to mend what is wrong."""
    from projects.safety.doctor import examine

    with progress() as monitor:
        examination = examine(folder, repair=repair, monitor=monitor)
    if as_json:
        show_json(examination.to_json())
    else:
        click.echo(f"{examination.details()}\n\n{examination.summary()}")
    click.get_current_context().exit(int(not examination.is_sound))


@click.command("backups")
@_any_project
@click.option("--now", is_flag=True, help="Make one first.")
@json_option
def list_backups(folder: Path, now: bool, as_json: bool) -> None:
    """List a project's backups, the newest first."""
    from projects.store.database import backups
    from schema.wording import plural

    folder = backups.folder_of(folder)
    tell_of_lost_work(folder)
    if now:
        with progress() as monitor:
            backups.back_up(folder, monitor)
    found = [backup.to_json() for backup in backups.listed(folder)]
    if as_json:
        show_json(found)
        return
    if not found:
        tell("There are no backups yet. Make one with --now.")
        return
    nouns = {"documents": "document", "labels": "label", "runs": "run"}
    rows = []
    for each in found:
        counts = (plural(each[key], noun) for key, noun in nouns.items())
        rows.append((each["name"], ", ".join(counts) if each["readable"] else "unreadable"))
    click.echo(text_table(rows, widths=[41]))


@click.command()
@_any_project
@click.argument("name", metavar="BACKUP")
@json_option
def restore(folder: Path, name: str, as_json: bool) -> None:
    """Put a project back as it was in a backup.

    BACKUP is a name that `truthdesk backups` lists, or `latest`. What the project holds now is kept as a backup.
    """
    from projects.safety import restoring
    from projects.store.database import backups

    folder = backups.folder_of(folder)
    with progress() as monitor:
        restored = restoring.restore(folder, restoring.find(folder, name), monitor)
    if as_json:
        show_json(restored.to_json())
    else:
        click.echo(restored.summary())
