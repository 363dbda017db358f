"""The commands that split a project into work packages and merge them back."""

from pathlib import Path

import click

from labeler.cli.terminal import (
    PATH,
    finish,
    json_option,
    opened,
    progress,
    project_argument,
    show_json,
    tell_what_leaves,
)


def _share(context: click.Context, option: click.Parameter, typed: str) -> float:
    try:
        share = float(typed.removesuffix("%")) / (100 if typed.endswith("%") else 1)
        if 0 <= share <= 1:
            return share
    except ValueError:
        pass
    raise click.BadParameter("give a share from 0 to 1, such as 0.1 or 10%.")


@click.command()
@project_argument
@click.argument("out", type=PATH)
@click.argument("more_names", metavar="", nargs=-1)
@click.option("--packages", "count", metavar="N", type=click.IntRange(min=1), help="How many packages to make.")
@click.option("--for", "names", metavar="NAME...", multiple=True, help="Or one package for each of these people.")
@click.option("--overlap", metavar="SHARE", default="0", callback=_share, help="The share that two people get.")
@click.option("--seed", default=0, help="Another number deals the documents differently.")
@click.option("--all", "everything", is_flag=True, help="Also the documents that are checked already.")
@click.option("--blind", is_flag=True, help="Leave out the existing labels, and turn suggestions off.")
@click.option("--zip", "zipped", is_flag=True, help="Write each package as one file.")
@json_option
def split(
    folder: Path,
    out: Path,
    more_names: tuple[str, ...],
    count: int | None,
    names: tuple[str, ...],
    overlap: float,
    seed: int,
    everything: bool,
    blind: bool,
    zipped: bool,
    as_json: bool,
) -> None:
    """Deal the documents into work packages, each an ordinary project."""
    from projects.teams.packages import splitting

    if bool(count) == bool(names) or (count and more_names):
        raise click.UsageError("Give either --packages N or --for NAME...")
    project = opened(folder)
    tell_what_leaves(project, splitting.parts(blind))
    with progress() as monitor:
        report = splitting.split(
            project,
            out,
            count or (*names, *more_names),
            overlap=overlap,
            seed=seed,
            everything=everything,
            blind=blind,
            zipped=zipped,
            monitor=monitor,
        )
    if as_json:
        show_json(report.to_json())
    else:
        finish(report)


@click.command()
@project_argument
@click.argument("out", metavar="FILE", type=PATH)
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def pack(folder: Path, out: Path, force: bool) -> None:
    """Write a work package as one zip file, to send back."""
    from projects.teams.packages import splitting, travelling

    project = opened(folder)
    tell_what_leaves(project, splitting.parts())
    with progress() as monitor:
        report = travelling.pack(project, out, force=force, monitor=monitor)
    finish(report)


@click.command()
@project_argument
@click.argument("packages", metavar="PACKAGE...", type=PATH, nargs=-1, required=True)
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
@json_option
def merge(folder: Path, packages: tuple[Path, ...], dry_run: bool, as_json: bool) -> None:
    """Bring back the work in packages. Conflicts go to the Review tab."""
    from projects.teams import merging

    with progress() as monitor:
        report = merging.merge(opened(folder), packages, dry_run=dry_run, monitor=monitor)
    if as_json:
        show_json(report.to_json())
    else:
        finish(report)
