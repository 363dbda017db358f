"""The commands that import and export labelled sets."""

from pathlib import Path
from typing import Any

import click

from labeler.cli.setups import typed_settings
from labeler.cli.terminal import PATH, ChoiceFrom, finish, opened, progress, project_argument, tell_what_leaves

FORMATS = "projects.formats.registry"
set_option = click.option("--set", "settings", metavar="KEY=VALUE", multiple=True, help="A setting of the format.")
map_option = click.option(
    "--map", "pairs", metavar="THEIR=OURS", multiple=True, help="A sheet's column and its field (csv, xlsx)."
)


def _options(settings: tuple[str, ...], pairs: tuple[str, ...]) -> dict[str, Any]:
    columns = {}
    for pair in pairs:
        their, _, ours = pair.rpartition("=")
        if not their.strip():
            raise click.UsageError('--map takes THEIR=OURS, as in --map "Amount due=total".')
        columns[their.strip()] = ours.strip()
    return typed_settings(settings) | ({"columns": columns} if columns else {})


@click.command("import")
@project_argument
@click.argument("path", type=PATH)
@click.option("--format", required=True, type=ChoiceFrom(FORMATS, "IMPORTS"))
@click.option("--checked-by", metavar="WHO", help="Who checked these labels. Without it they arrive unchecked.")
@click.option(
    "--force", "--overwrite", "overwrite", is_flag=True, help="Replace the project's labels where they differ."
)
@click.option("--dry-run", is_flag=True, help="Show what would be imported, and write nothing.")
@set_option
@map_option
def import_labels(
    folder: Path,
    path: Path,
    format: str,
    checked_by: str | None,
    overwrite: bool,
    dry_run: bool,
    settings: tuple[str, ...],
    pairs: tuple[str, ...],
) -> None:
    """Add a labelled set, making the project if there is none."""
    from projects.formats.storing.importing import import_set
    from projects.formats.storing.previewing import preview_set

    options = _options(settings, pairs)
    if dry_run:
        with progress() as monitor:
            preview = preview_set(folder, path, format, overwrite=overwrite, options=options, monitor=monitor)
        click.echo(f"{preview.summary()}\n{preview.details()}")
        click.get_current_context().exit(int(bool(preview.failed)))
    with progress() as monitor:
        report = import_set(
            folder, path, format, checked_by=checked_by, overwrite=overwrite, options=options, monitor=monitor
        )
    finish(report, partly_failed=bool(report.failed))


@click.command("export")
@project_argument
@click.argument("out", type=PATH)
@click.option("--format", required=True, type=ChoiceFrom(FORMATS, "EXPORTS"))
@click.option("--all", "everything", is_flag=True, help="Also unchecked labels (native) or documents (tagged).")
@click.option("--force", is_flag=True, help="Replace an earlier export.")
@set_option
@map_option
def export_labels(
    folder: Path,
    out: Path,
    format: str,
    everything: bool,
    force: bool,
    settings: tuple[str, ...],
    pairs: tuple[str, ...],
) -> None:
    """Write the checked labels."""
    from projects.formats.exporting import export_set
    from projects.formats.registry import EXPORTS

    project, options = opened(folder), _options(settings, pairs)
    tell_what_leaves(project, EXPORTS[format].parts(everything))
    with progress() as monitor:
        report = export_set(project, out, format, force=force, everything=everything, options=options, monitor=monitor)
    finish(report)
