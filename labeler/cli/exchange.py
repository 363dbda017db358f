"""The commands that import and export labelled sets."""

from pathlib import Path

import click

from labeler.cli.setups import typed_settings
from labeler.cli.terminal import PATH, ChoiceFrom, finish, opened, progress, project_argument

FORMATS = "projects.formats.registry"
set_option = click.option("--set", "settings", metavar="KEY=VALUE", multiple=True, help="A setting of the format.")


@click.command("import")
@project_argument
@click.argument("path", type=PATH)
@click.option("--format", required=True, type=ChoiceFrom(FORMATS, "IMPORTS"))
@click.option("--checked-by", metavar="WHO", help="Who checked these labels. Without it they arrive unchecked.")
@click.option(
    "--force", "--overwrite", "overwrite", is_flag=True, help="Replace the project's labels where they differ."
)
@set_option
def import_labels(
    folder: Path, path: Path, format: str, checked_by: str | None, overwrite: bool, settings: tuple[str, ...]
) -> None:
    """Add a labelled set, making the project if there is none."""
    from projects.formats.registry import import_set

    with progress() as monitor:
        report = import_set(
            folder,
            path,
            format,
            checked_by=checked_by,
            overwrite=overwrite,
            options=typed_settings(settings),
            monitor=monitor,
        )
    finish(report, partly_failed=bool(report.failed))


@click.command("export")
@project_argument
@click.argument("out", type=PATH)
@click.option("--format", required=True, type=ChoiceFrom(FORMATS, "EXPORTS"))
@click.option("--all", "everything", is_flag=True, help="Also unchecked labels (native) or documents (tagged).")
@click.option("--force", is_flag=True, help="Replace an earlier export.")
@set_option
def export_labels(
    folder: Path, out: Path, format: str, everything: bool, force: bool, settings: tuple[str, ...]
) -> None:
    """Write the checked labels."""
    from projects.formats.registry import export_set

    with progress() as monitor:
        report = export_set(
            opened(folder),
            out,
            format,
            force=force,
            everything=everything,
            options=typed_settings(settings),
            monitor=monitor,
        )
    finish(report)
