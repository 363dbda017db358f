"""The commands for frozen test sets."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from labeler.cli.terminal import (
    PATH,
    finish,
    json_option,
    opened,
    progress,
    project_argument,
    show_json,
    tell,
    tell_what_leaves,
)
from projects.system.progress import Monitor

if TYPE_CHECKING:
    from projects.project import Project
    from projects.truth_and_answers import TruthAndAnswers


def against_options(command: Callable[..., None]) -> Callable[..., None]:
    split = click.option("--split", metavar="NAME", help="With --against: only this split of the test set.")
    help = "Take the truth from a frozen test set: its folder, or the name of a version of the project."
    return click.option("--against", metavar="SET", help=help)(split(command))


def measured_project(
    project: "Project", against: str | None, split: str | None, runs: tuple[str, ...], monitor: Monitor
) -> "TruthAndAnswers":
    """Returns the project, or a version's truth with the project's answers, until the command ends."""
    from evaluation.testsets.against import truth_of

    if split is not None and against is None:
        raise click.UsageError("--split goes with --against.")
    return click.get_current_context().with_resource(truth_of(project, against, split, runs, monitor))


@click.command()
@project_argument
@click.argument("out", metavar="OUT", type=PATH)
@click.option("--name", metavar="V", required=True, help="The version's name, such as v1.")
@click.option("--split", metavar="SHARES", help="Split the documents, as in train=0.8,test=0.2.")
@click.option("--seed", metavar="S", type=int, help="For the splits. 0 unless set.")
@click.option("--group-by", metavar="FIELD", help="Keep documents with one value of it, such as vendor, on one side.")
@click.option("--description", metavar="TEXT", default="", help="For the data card.")
@click.option("--licence", "--license", metavar="TEXT", default="", help="For the data card.")
@click.option(
    "--checkers",
    type=click.Choice(["names", "initials", "numbers"], case_sensitive=False),
    default="names",
    help="How the people who checked are given. By their names unless set.",
)
@click.option("--history", is_flag=True, help="Also every earlier value, and review comments.")
@click.option("--force", is_flag=True, help="Replace OUT if it is a frozen set.")
@json_option
def freeze(folder: Path, out: Path, name: str, as_json: bool, **settings: Any) -> None:
    """Write the checked labels, their documents and the schema as a hashed test set, with a page to browse it."""
    from evaluation.testsets import freezing

    if settings["split"] is None and (settings["seed"], settings["group_by"]) != (None, None):
        raise click.UsageError("--seed and --group-by go with --split.")
    project = opened(folder)
    tell_what_leaves(project, freezing.parts(settings["checkers"], settings["history"]))
    with progress() as monitor:
        frozen = freezing.freeze(project, out, name, monitor=monitor, **settings)
    if as_json:
        tell(frozen.details())
        show_json(frozen.to_json())
    else:
        finish(frozen)


@click.command()
@click.argument("out", metavar="OUT", type=PATH)
@click.option("--hash", "expected", metavar="HASH", help="Also require this hash, or its first 12 characters or more.")
@json_option
def verify(out: Path, expected: str | None, as_json: bool) -> None:
    """Check a frozen test set against its manifest. Exits 1, naming each file that changed, is missing or was added."""
    from evaluation.testsets import verifying

    with progress() as monitor:
        result = verifying.verify(out, expected, monitor)
    if as_json:
        show_json(result.to_json())
    else:
        click.echo("\n".join(filter(None, (result.details(), result.summary()))))
    click.get_current_context().exit(int(not result.intact))


@click.command()
@click.argument("before", metavar="A")
@click.argument("after", metavar="B")
@click.option("--project", "folder", metavar="PROJECT", type=PATH, help="Lets A and B be names of its versions.")
@json_option
def diff(before: str, after: str, folder: Path | None, as_json: bool) -> None:
    """Show the documents, labels, places and schema that were added, removed or changed between two frozen sets."""
    from evaluation.testsets.difference import difference
    from evaluation.testsets.versions import find_set

    project = opened(folder) if folder else None
    with progress() as monitor:
        result = difference(find_set(project, before, monitor), find_set(project, after, monitor))
    if as_json:
        show_json(result.to_json())
    else:
        click.echo("\n".join(filter(None, (result.summary(), result.details()))))


@click.command("versions")
@project_argument
@json_option
def list_versions(folder: Path, as_json: bool) -> None:
    """List the test sets that were frozen from a project."""
    from evaluation.testsets.versions import versions

    project = opened(folder)
    if as_json:
        show_json([each.listed(project) for each in versions(project)])
    elif not versions(project):
        tell("No version has been frozen. Make one with truthdesk freeze.")
    else:
        for each in versions(project):
            click.echo(f"{each.name}\t{each.hash}\t{each.frozen[:10]}\t{each.folder(project)}")
