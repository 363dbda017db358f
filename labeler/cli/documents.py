"""The commands that make a project, add documents and look at them."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from labeler.cli.terminal import (
    PATH,
    ChoiceFrom,
    finish,
    json_option,
    noted_schema,
    opened,
    progress,
    project_argument,
    show_json,
)

if TYPE_CHECKING:
    from projects.sub_folders import FoldersAs
    from schema.documents import DocumentType


@click.command()
@project_argument
@click.option(
    "--schema",
    "schemas",
    metavar="NAME_OR_FILE",
    required=True,
    multiple=True,
    help="receipt, invoice, full-receipt, full-invoice, blank, sroie, a TOML file or a JSON Schema. "
    "Several, or a folder of them, are classes.",
)
def init(folder: Path, schemas: tuple[str, ...]) -> None:
    """Make a project."""
    from projects.project import Project

    with Project.create(folder, noted_schema(schemas)) as project:
        click.echo(f"Made the project {project.folder} with the schema {project.schema.name}.")


@click.command("schema")
@project_argument
@click.option("--format", "form", type=click.Choice(["json", "toml"]), default="json", show_default=True)
@click.option("--class", "class_name", metavar="NAME", help="The JSON Schema of just this class.")
def show_schema(folder: Path, form: str, class_name: str | None) -> None:
    """Print the project's schema, as a JSON Schema or as TOML."""
    from schema.json_schema.writing import json_schema_text
    from schema.schema_file import schema_toml

    if form == "toml" and class_name:
        raise click.UsageError("--class is for a JSON Schema. The TOML has every class.")
    schema = opened(folder).schema
    class_name = class_name and schema.class_named(class_name)
    click.echo(schema_toml(schema) if form == "toml" else json_schema_text(schema, class_name), nl=False)


@click.command()
@project_argument
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@click.option("--password", "passwords", multiple=True, help="Tried on locked PDFs. Can be repeated.")
@click.option("--tag", "tags", multiple=True, help="Given to each new document. Can be repeated.")
@click.option("--type", type=ChoiceFrom("schema.documents", "DOCUMENT_TYPES"), help="In place of the type detected.")
@click.option("--locale", metavar="TAG", help="How each new document writes dates and amounts, such as de-DE.")
@click.option("--class", "class_name", metavar="NAME", help="The class of each new document.")
@click.option(
    "--folders-as",
    type=click.Choice(["tags", "classes"]),
    help="What sub-folders become. Classes are the outermost ones, and are made if the schema lacks them.",
)
def add(
    folder: Path,
    paths: tuple[Path, ...],
    passwords: tuple[str, ...],
    tags: tuple[str, ...],
    type: "DocumentType | None",
    locale: str | None,
    class_name: str | None,
    folders_as: "FoldersAs | None",
) -> None:
    """Add files and folders."""
    from projects.adding import GivenClass, add_files

    given = None if class_name is None else GivenClass(class_name)
    with progress() as monitor:
        project = opened(folder)
        report = add_files(
            project,
            paths,
            passwords=passwords,
            tags=tags,
            type=type,
            locale=locale,
            given_class=given,
            folders_as=folders_as,
            monitor=monitor,
        )
    if report.locked:
        click.echo("Give the passwords of locked PDFs with --password.", err=True)
    finish(report, partly_failed=bool(report.failed))


@click.command("split-document")
@project_argument
@click.argument("name", metavar="DOCUMENT")
@click.option("--pages", metavar="RANGES", help="The parts, such as 1-2,3,5-. A page in none is left out.")
@click.option("--every", metavar="N", type=click.IntRange(1), help="Make a part of every N pages.")
@click.option("--undo", is_flag=True, help="Bring back the document that this one was split from.")
def split_document(folder: Path, name: str, pages: str | None, every: int | None, undo: bool) -> None:
    """Split a PDF or TIFF that holds several documents, keeping its labels."""
    from projects.names.answered import document_named
    from projects.splitting import splitting
    from projects.splitting.parts import parts_asked

    if [pages is not None, every is not None, undo].count(True) != 1:
        raise click.UsageError("Give one of --pages, --every and --undo.")
    project = opened(folder)
    document = document_named(project, name)
    if undo:
        click.echo(f"{splitting.join_again(project, document).name} is whole again, and its parts are removed.")
        click.echo("What was labelled in a part comes back if you split at the same pages again.")
        return
    with progress() as monitor:
        parts = parts_asked(len(document.pages), pages, every)
        report = splitting.split_document(project, document, parts, splitting.WHOEVER, monitor)
    finish(report)


@click.command()
@project_argument
@json_option
def status(folder: Path, as_json: bool) -> None:
    """Count documents, pages and runs."""
    from projects.overview import status_json, status_lines

    project = opened(folder)
    if as_json:
        show_json(status_json(project))
    else:
        click.echo("\n".join(status_lines(project)))


@click.command()
@project_argument
@click.argument("name", metavar="DOCUMENT")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
def words(folder: Path, name: str) -> None:
    """Print a document's words and their boxes as JSON."""
    from projects.names.answered import document_named
    from projects.overview import words_json

    project = opened(folder)
    document = document_named(project, name)
    with progress() as monitor:
        found = words_json(project.source(document), monitor)
    show_json(found)
