"""The commands that list readers and keep setups, and the options that describe a setup."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from labeler.cli.terminal import json_option, opened, project_argument, show_json, tell
from projects.system.text_table import text_table

if TYPE_CHECKING:
    from projects.project import Project
    from schema.runs import Setup

_OPTIONS = (
    click.option("--reader", metavar="R", help="A reader or a saved setup. See: truthdesk readers."),
    click.option("--command", metavar="'PROG {}'", help="Your program. {} is the document's path; no shell is used."),
    click.option("--set", "settings", metavar="KEY=VALUE", multiple=True, help="A reader's setting. @FILE reads it."),
    click.option("--input", type=click.Choice(["pdf", "images"], case_sensitive=False), help="What the reader gets."),
    click.option("--dpi", metavar="N", type=int, help="Of page images made from PDFs (150)."),
    click.option("--timeout", metavar="S", type=click.FloatRange(0, min_open=True), help="For one request (120)."),
    click.option("--retries", metavar="N", type=int, help="Further tries after a fault that may pass (0)."),
    click.option("--name-class", is_flag=True, default=None, help="Ask for every class's fields, and for the class."),
    click.option("--price-in", metavar="AMOUNT", help="For a million input tokens."),
    click.option("--price-out", metavar="AMOUNT", help="For a million output tokens."),
    click.option("--price-cached", metavar="AMOUNT", help="For a million cached input tokens, if they cost less."),
    click.option("--price-page", metavar="AMOUNT", help="For a page."),
    click.option("--currency", metavar="CODE", help="Of the prices (USD)."),
)
approve_option = click.option(
    "--approve", is_flag=True, help="Allow a stored command or endpoint, once you've read it."
)


def setup_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def require_reader(given: dict[str, Any]) -> None:
    if (given["reader"] is None) == (given["command"] is None):
        raise click.UsageError("Give either --reader or --command.")


def typed_setup(project: "Project", given: dict[str, Any], *, approve: bool = False) -> "Setup":
    """Makes a setup from the values of `setup_options`."""
    from evaluation.runs.setups import compose

    names = {"input_tokens": "price_in", "output_tokens": "price_out", "cached_tokens": "price_cached"}
    names |= {"page": "price_page", "currency": "currency"}
    prices = {member: given[option] for member, option in names.items() if given[option] is not None}
    if list(prices) == ["currency"]:
        raise click.UsageError("--currency goes with --price-in, --price-out or --price-page.")
    changes = {key: given[key] for key in ("input", "dpi", "timeout", "retries", "name_class")}
    changes |= {"options": typed_settings(given["settings"]), "prices": prices or None}
    return compose(project, given["reader"], given["command"], changes, approve=approve)


def typed_settings(pairs: tuple[str, ...]) -> dict[str, Any]:
    from projects.formats.files import read_text

    settings = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals or not key.strip():
            raise click.UsageError("--set takes KEY=VALUE, as in --set language=deu.")
        text = read_text(Path(value[1:])) if value.startswith("@") else value
        settings[key.strip().lower().replace("-", "_")] = text
    return settings


@click.command()
@json_option
def readers(as_json: bool) -> None:
    """List the readers and their settings."""
    from evaluation.runs.setups import described_readers

    described = described_readers()
    if as_json:
        show_json(described)
        return
    rows = []
    for reader in described:
        rows.append((reader["name"], reader["description"]))
        if reader["missing"]:
            rows.append(("", f"Not installed. {reader['missing']}"))
        for name, setting in reader["settings"].items():
            default = "" if setting["default"] in (None, "") else setting["default"]
            rows.append(("", f"  --set {name}={default}  {setting['description'] or ''}"))
    click.echo(text_table(rows))


@click.group()
def setup() -> None:
    """Keep readers with their settings in a project."""


@setup.command("list")
@project_argument
@json_option
def list_setups(folder: Path, as_json: bool) -> None:
    """List the project's setups."""
    setups = opened(folder).setups.all()
    if as_json:
        show_json({name: each.model_dump(mode="json") for name, each in setups.items()})
    elif not setups:
        tell("There are no setups. Make one with: truthdesk setup save PROJECT NAME --reader R")
    else:
        click.echo("\n".join(f"{name}  ({each.reader})" for name, each in setups.items()))


@setup.command()
@project_argument
@click.argument("name")
@setup_options
@click.option("--force", is_flag=True, help="Replace a setup of the same name.")
def save(folder: Path, name: str, force: bool, **given: Any) -> None:
    """Save a reader, or another setup, with these settings."""
    require_reader(given)
    project = opened(folder)
    if name.strip() in project.setups.all() and not force:
        raise click.ClickException(f"A setup named {name} exists. Choose another name, or replace it (--force).")
    project.setups.save(name, typed_setup(project, given))
    click.echo(f"Saved the setup {name}.")


@setup.command()
@project_argument
@click.argument("name")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
def show(folder: Path, name: str) -> None:
    """Print a setup as JSON."""
    from evaluation.runs.approval import pending

    stored = _stored(opened(folder), name)
    click.echo(json.dumps(stored.model_dump(mode="json"), indent=2))
    if reach := pending(stored):
        tell(f"Not approved yet:\n{reach}")


@setup.command()
@project_argument
@click.argument("name")
def delete(folder: Path, name: str) -> None:
    """Delete a setup. Its runs stay."""
    project = opened(folder)
    _stored(project, name)
    project.setups.delete(name)
    click.echo(f"Deleted the setup {name}.")


def _stored(project: "Project", name: str) -> "Setup":
    setups = project.setups.all()
    if name not in setups:
        there = f"The setups are: {', '.join(setups)}." if setups else "There are none."
        raise click.ClickException(f"There is no setup named {name}. {there}")
    return setups[name]
