"""The command that says which scripts OCR can read, and installs models for more."""

from pathlib import Path

import click

from labeler.cli.terminal import PATH, json_option, progress, show_json
from projects.system.text_table import text_table


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def scripts(context: click.Context, as_json: bool) -> None:
    """List the scripts that OCR can read, and what to install for the others."""
    if context.invoked_subcommand:
        return
    from projects.ocr.models.installed import described
    from projects.ocr.models.rapid import models_folder
    from projects.ocr.models.scripts import BUNDLED

    if as_json:
        rows = [row._asdict() for row in described()]
        show_json({"folder": str(models_folder()), "bundled": BUNDLED, "scripts": rows})
        return
    lines = [(name, "The bundled model") for name in BUNDLED]
    for row in described():
        lines.append((row.script, row.read_by or f"Not read: {row.advice}."))
        if row.model_state == "damaged":
            lines.append(("", f"{row.model}.onnx is not used: it is not the published file. Download it again."))
    click.echo(text_table(lines, widths=[10]))
    click.echo(f"RapidOCR's models are looked for in {models_folder()}")


@scripts.command()
@click.argument("path", metavar="[FOLDER]", type=PATH, required=False)
@click.option("--default", is_flag=True, help="Go back to the folder among your settings.")
def folder(path: Path | None, default: bool) -> None:
    """Print or choose the folder that holds RapidOCR's models."""
    from projects.ocr.models.rapid import choose_models_folder, models_folder

    if path and default:
        raise click.UsageError("Give either a folder or --default.")
    if path or default:
        choose_models_folder(path)
    click.echo(models_folder())


@scripts.command()
@click.argument("names", metavar="SCRIPT...", nargs=-1, required=True)
@click.option("--from", "mirror", metavar="ADDRESS", help="A web folder that holds the same files, such as a mirror.")
def download(names: tuple[str, ...], mirror: str | None) -> None:
    """Download RapidOCR's model for each script, and check its hash."""
    from projects.ocr.models import download as downloading
    from projects.ocr.models.scripts import script_named

    for script in [script_named(name) for name in names]:
        with progress() as monitor:
            path = downloading.download(script, monitor, mirror)
        click.echo(f"{script.name} is read by {path}")
