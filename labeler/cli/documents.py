"""The commands that make a project, add documents and look at them."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from labeler.cli.terminal import PATH, ChoiceFrom, finish, json_option, opened, progress, project_argument, show_json

if TYPE_CHECKING:
    from schema.documents import DocumentType


@click.command()
@project_argument
@click.option("--schema", metavar="NAME_OR_FILE", required=True, help="receipt, invoice, blank, sroie or a TOML file.")
def init(folder: Path, schema: str) -> None:
    """Make a project."""
    from projects.project import Project
    from schema.schema_file import load_schema

    with Project.create(folder, load_schema(schema)) as project:
        click.echo(f"Made the project {project.folder} with the schema {project.schema.name}.")


@click.command()
@project_argument
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@click.option("--password", "passwords", multiple=True, help="Tried on locked PDFs. Can be repeated.")
@click.option("--tag", "tags", multiple=True, help="Given to each new document. Can be repeated.")
@click.option("--type", type=ChoiceFrom("schema.documents", "DOCUMENT_TYPES"), help="In place of the type detected.")
def add(
    folder: Path,
    paths: tuple[Path, ...],
    passwords: tuple[str, ...],
    tags: tuple[str, ...],
    type: "DocumentType | None",
) -> None:
    """Add files and folders."""
    from projects.adding import add_files

    with progress() as monitor:
        report = add_files(opened(folder), paths, passwords=passwords, tags=tags, type=type, monitor=monitor)
    if report.locked:
        click.echo("Give the passwords of locked PDFs with --password.", err=True)
    finish(report, partly_failed=bool(report.failed))


@click.command()
@project_argument
@json_option
def status(folder: Path, as_json: bool) -> None:
    """Count documents, pages and runs."""
    from projects.formats.files import counted

    project = opened(folder)
    counts, pages, runs = project.documents.counts(), project.documents.page_count(), list(project.runs)
    if as_json:
        listed = [{"name": run.name, "state": run.state} for run in runs]
        show_json({"documents": counts.documents, "pages": pages, "checked_documents": counts.checked, "runs": listed})
        return
    click.echo(f"{counted(counts.documents, 'document')}, {counted(pages, 'page')}, {counts.checked:,} fully checked")
    for run in runs:
        read = f"{run.finished:,} of {run.planned:,} read, {counted(run.errors, 'error')}"
        click.echo(f"Run {run.name}: {run.state}, {read}")


@click.command()
@project_argument
@click.argument("name", metavar="DOCUMENT")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
def words(folder: Path, name: str) -> None:
    """Print a document's words and their boxes as JSON."""
    from concurrent.futures import wait

    from projects.pages.words import cached_words, page_words
    from projects.workers import Workers

    project = opened(folder)
    document = project.documents.named(name) or project.documents.named(Path(name).stem)
    if document is None:
        raise click.ClickException(f"The project has no document named {name}. A name is the file's stem.")
    source = project.source(document)
    pages = {number: found for number in source.page_numbers if (found := cached_words(source, number))}
    with progress() as monitor, Workers() as workers:
        tasks = {
            number: workers.submit(page_words, source, number) for number in source.page_numbers if number not in pages
        }
        for number, task in tasks.items():
            while not wait([task], timeout=0.1).done:
                monitor.report(len(pages), len(source.pages), "Reading pages")
            pages[number] = task.result()
    listed = [
        {"page": number, "words": [{"text": word.text, "box": word.box} for word in page.words]}
        for number, page in sorted(pages.items())
    ]
    show_json({"pages": listed})
