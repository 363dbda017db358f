"""The command that prints what the window would suggest."""

from pathlib import Path

import click

from labeler.cli.terminal import opened, progress, project_argument, tell


@click.command()
@project_argument
@click.argument("names", metavar="[DOCUMENT]...", nargs=-1)
def suggest(folder: Path, names: tuple[str, ...]) -> None:
    """Print the first suggestions as an answers file: for these documents, or for all that have no checked label."""
    from projects.formats.answers_json import answers_line
    from projects.names.answered import document_named
    from projects.suggest.learning.offering import as_reading, offered, unchecked_documents

    project = opened(folder)
    documents = [document_named(project, name) for name in dict.fromkeys(names)] or unchecked_documents(project)
    if not documents:
        tell("Every document has a checked label. Name a document to see its suggestions all the same.")
        return
    with progress() as monitor:
        for document, suggestions in offered(project, documents, monitor):
            click.echo(answers_line(document.name, as_reading(project.schema, suggestions)))
