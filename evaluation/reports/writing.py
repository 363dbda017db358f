"""Writing a report aside, so that its file is either whole or as it was."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from evaluation.reports import SUFFIXES, format_of
from evaluation.reports.csv_and_markdown import csv_report, markdown_report
from evaluation.reports.html_report import html_report
from projects.outputs import refuse_protected
from projects.privacy.contents import Disclosure, Disclosures
from projects.system.progress import Monitor
from projects.system.writing import written_aside
from projects.truth_and_answers import TruthAndAnswers
from schema.errors import Refusal
from schema.wording import plural


class WrittenReport(NamedTuple):
    path: Path
    format: str
    runs: list[str]
    notes: list[str]

    def summary(self) -> str:
        return f"Wrote the report on {plural(len(self.runs), 'run')} to {self.path}."

    def details(self) -> str:
        return "\n".join(self.notes)


def report_parts(format: str | None) -> Disclosures:
    """Returns what a report takes out of the project."""
    if format != "html":
        return (Disclosure.SCORES,)
    return (
        Disclosure.SCORES,
        Disclosure.NAMES,
        Disclosure.TAGS,
        Disclosure.CHECKED,
        Disclosure.ANSWERS,
        Disclosure.CROPS,
    )


def write_report(
    project: TruthAndAnswers,
    runs: Sequence[str],
    out: str | Path,
    format: str | None = None,
    *,
    force: bool = False,
    read_pages: bool = False,
    monitor: Monitor | None = None,
) -> WrittenReport:
    """Writes a report on these runs, or on all. `read_pages` reads the failures' pages that aren't in the cache."""
    out = Path(out)
    monitor = monitor or Monitor()
    format = _chosen_format(out, format)
    target = out.resolve()
    names = list(dict.fromkeys(project.runs.get(name).name for name in runs)) or project.runs.names()
    if not names:
        raise Refusal("There are no runs to report on. Run a reader, or import answers, first.")
    try:
        _refuse_to_replace(target, force)
        with written_aside(target, monitor) as draft:
            if format == "html":
                notes = html_report(project, names, draft, monitor, read_pages=read_pages)
            else:
                text, notes = (csv_report if format == "csv" else markdown_report)(project, names, monitor)
                draft.write_bytes(text.encode(errors="replace"))
            _refuse_to_replace(target, force)  # again, as a file may have appeared meanwhile
    except OSError as error:
        raise Refusal(f"{out} can't be written: {error.strerror or error}.") from None
    return WrittenReport(out, format, names, notes)


def _chosen_format(out: Path, format: str | None) -> str:
    if format is None:
        format = format_of(out)
        if format is None:
            raise Refusal(f"The name {out.name} shows no format. End it in .html, .csv or .md, or give --format.")
    elif format.lower() not in SUFFIXES:
        raise Refusal(f"There is no report format named {format}. The formats are: {', '.join(SUFFIXES)}.")
    return format.lower()


def _refuse_to_replace(out: Path, force: bool) -> None:
    refuse_protected(out)
    if out.exists() and not out.is_file():
        raise Refusal(f"{out} exists and is not a file. Choose another name.")
    if out.exists() and not force:
        raise Refusal(f"{out} exists. Choose another name, or replace it (--force).")
