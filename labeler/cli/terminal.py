"""What the commands share. Results go to standard output; progress and messages go to standard error."""

import io
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import click

from projects.system.json_pieces import json_pieces
from projects.system.progress import Monitor

if TYPE_CHECKING:
    from projects.formats.schema_sources import SchemaSources
    from projects.privacy.contents import Disclosures
    from projects.project import Project
    from schema.fields import Schema

PATH = click.Path(path_type=Path, readable=False)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def tell_of_lost_work(folder: Path) -> None:
    from projects.safety.replacement import news

    for line in news(folder):
        tell(line)


def _back_up_afterwards(context: click.Context, _: object, folder: Path) -> Path:
    """Backs the project up if the command has written to it, even one that then failed in part."""
    from projects.store.database import files

    path = folder if folder.name == files.DATABASE_NAME else folder / files.DATABASE_NAME
    tell_of_lost_work(path.resolve().parent)
    before = files.state(path)

    def back_up() -> None:
        if files.state(path) != before:
            from projects.store.database.backups import back_up_or_warn

            back_up_or_warn(path.resolve().parent, tell)

    context.call_on_close(back_up)
    return folder


project_argument = click.argument("folder", metavar="PROJECT", type=PATH, callback=_back_up_afterwards)


class Report(Protocol):
    def summary(self) -> str: ...
    def details(self) -> str: ...


class ChoiceFrom(click.Choice):
    """The keys of a table in a module that is imported only when the option is used or explained."""

    def __init__(self, module: str, table: str) -> None:
        self._module, self._table = module, table
        self.case_sensitive = False

    @property
    def choices(self) -> tuple[str, ...]:  # type: ignore[override]
        from importlib import import_module

        return tuple(getattr(import_module(self._module), self._table))


def use_utf8() -> None:
    """Makes piped output UTF-8, whatever the system's code page."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def opened(folder: Path) -> "Project":
    """Opens the project, and closes it when the command ends."""
    from projects.project import Project

    return click.get_current_context().with_resource(Project.open(folder))


def tell(message: str) -> None:
    if message:
        click.echo(message, err=True)


def tell_what_leaves(project: "Project", parts: "Disclosures") -> None:
    from projects.privacy.contents import leaving

    tell(leaving(project, parts))


def show_json(result: Any) -> None:
    show_pieces(chain(json_pieces(result), "\n"))


def show_pieces(pieces: Iterable[str]) -> None:
    """Prints a long text as it is made."""
    for piece in pieces:
        click.echo(piece, nl=False)


def finish(report: Report, *, partly_failed: bool = False) -> None:
    tell(report.details())
    click.echo(report.summary())
    click.get_current_context().exit(int(partly_failed))


@contextmanager
def progress() -> Iterator[Monitor]:
    """Draws a bar if standard error is a terminal. Ctrl+C stops at the next safe point; a second one, at once."""
    with _bar() as monitor:
        if threading.current_thread() is not threading.main_thread():
            yield monitor
            return

        def stop(*_: object) -> None:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            monitor.cancel()

        earlier = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield monitor
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)


@contextmanager
def _bar() -> Iterator[Monitor]:
    if not sys.stderr.isatty():
        yield Monitor()
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (bars.BarColumn(), bars.MofNCompleteColumn(), bars.TextColumn("{task.description}", markup=False))
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield Monitor(lambda done, total, doing: bar.update(task, completed=done, total=total, description=doing))


def noted_schema(sources: "SchemaSources") -> "Schema":
    """Returns the schema, after printing what it leaves out of its source."""
    from projects.formats.schema_sources import read_schema

    schema, notes = read_schema(sources)
    for note in notes:
        click.echo(note, err=True)
    return schema
