"""The options with which a command takes its truth and answers from files, in place of a project."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from labeler.cli.frozen import against_options, measured_project
from labeler.cli.terminal import PATH, opened
from projects.system.progress import Monitor

if TYPE_CHECKING:
    from evaluation.files.truths import GivenTruth
    from projects.truth_and_answers import TruthAndAnswers

_OPTIONS = (
    click.option(
        "--schema",
        metavar="FILE",
        multiple=True,
        help="Without a project: a schema file, a folder with one for each class, or a built-in schema's name.",
    ),
    click.option(
        "--truth", metavar="PATH", type=PATH, help="Without a project: gold JSON (a file or folder), or CSV or XLSX."
    ),
    click.option(
        "--answers",
        metavar="PATH",
        type=PATH,
        multiple=True,
        help="Without a project: answers as JSON (a file or folder), or JSON Lines.",
    ),
    click.option("--root", metavar="KEY", help="The member of each JSON answer that holds its values."),
    click.option("--locale", metavar="TAG", help="With --truth: how the documents write dates and amounts, as de-DE."),
    against_options,
)
answers_format_option = click.option(
    "--format",
    "answers_format",
    type=click.Choice(["json", "jsonl"], case_sensitive=False),
    help="Of --answers: json is in the schema's shape. Chosen from the paths unless given.",
)
FILES_USAGE = "all of --schema, --truth and --answers, or --against and --answers"


@dataclass(frozen=True)
class FileOptions:
    schema: tuple[str, ...]
    truth: Path | None
    answers: tuple[Path, ...]
    root: str | None
    locale: str | None
    against: str | None
    split: str | None
    answers_format: str | None

    @property
    def are_given(self) -> bool:
        return any((self.schema, self.truth, self.answers, self.root, self.locale, self.answers_format))

    @property
    def name_one_truth(self) -> bool:
        """Whether they name just a test set, or just a truth with its schema."""
        if self.against:
            return not (self.schema or self.truth or self.locale)
        return bool(self.schema and self.truth and not self.split)

    def given_truth(self, monitor: Monitor) -> "GivenTruth":
        from evaluation.files.truths import truth_of_files, truth_of_set
        from evaluation.testsets.versions import find_set

        if self.truth:
            return truth_of_files(self.schema, self.truth, self.locale)
        return truth_of_set(find_set(None, str(self.against), monitor), self.split)

    def one_run(self, folder: Path | None, name: str | None, monitor: Monitor) -> tuple["TruthAndAnswers", str]:
        """Returns what to measure, and the run's name in it: from PROJECT and RUN, or else from the files."""
        if folder and name is not None and not self.are_given:
            return measured_project(opened(folder), self.against, self.split, (name,), monitor), name
        if len(self.answers) > 1:
            raise click.UsageError("Give --answers once. truthdesk compare takes several.")
        if folder or not (self.answers and self.name_one_truth):
            raise click.UsageError(f"Give PROJECT and RUN, or {FILES_USAGE}.")
        from evaluation.files.view import ANSWERS, scored_view

        return scored_view(self.given_truth(monitor), self.answers[0], self.answers_format, self.root), ANSWERS


def file_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, which the command gets as `files`."""

    @wraps(command)
    def gathered(**given: Any) -> None:
        own = {each.name: given.pop(each.name, None) for each in fields(FileOptions)}
        command(files=FileOptions(**own), **given)

    decorated: Callable[..., None] = gathered
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
