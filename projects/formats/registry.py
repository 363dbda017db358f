"""The formats that Truthdesk reads and writes. A format is one module in this folder and one line here.

An import module has `read_set(path, monitor) -> LabelledSet`. An export module has `write_set(export)`, and
`is_export(folder)` if it writes a folder. A cloud service's module has `recognises`, `is_part` and `read`, and a line
in `runs.saved.SERVICES`. Each is loaded when first used.
"""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from projects.formats.reports import ExportReport, ImportReport, RunReport
from projects.progress import Monitor
from projects.project import Project
from schema.errors import Refusal


class Format(NamedTuple):
    title: str
    module: str
    suffix: str = ""
    """Of its file. A format without one is a folder."""
    cannot_carry: str = ""
    zips: bool = False
    """Its folder can also be read from a zip."""

    @property
    def is_folder(self) -> bool:
        return not self.suffix

    def load(self) -> ModuleType:
        return import_module(f"projects.formats.{self.module}")


_NATIVE = Format("Truthdesk set", "native", cannot_carry="runs")

IMPORTS = {
    "native": _NATIVE,
    "sroie": Format("SROIE receipts", "sroie", cannot_carry="places (they are looked for on the page), absent values"),
    "cord": Format("CORD receipts", "cord", cannot_carry="captions, the link from an add-on to its item"),
    "funsd": Format("FUNSD forms", "funsd", cannot_carry="headers and other text, questions that nobody answered"),
    "docile": Format(
        "DocILE (folder, zip or split)", "docile", cannot_carry="column headings, table grids, metadata", zips=True
    ),
}
EXPORTS = {
    "native": _NATIVE,
    "csv": Format(
        "Truth table (CSV)",
        "csv_table",
        ".csv",
        "the documents, tables, added tests, places, text as printed, reasons for absence, tags, checks, history",
    ),
    "tagged": Format("Tagged words (BIO)", "tagged", ".jsonl", "the documents, values, absent values, checks, history"),
}
RUN_FORMATS = {
    "jsonl": Format("Answers (JSON Lines)", "answers", ".jsonl"),
    "csv": Format("Answers (CSV)", "runs.answers_csv", ".csv", "tables, places, confidences"),
    "azure": Format("Azure Document Intelligence", "runs.azure"),
    "textract": Format("AWS Textract (AnalyzeExpense)", "runs.textract"),
    "google": Format("Google Document AI", "runs.google"),
    "docile": Format("DocILE predictions", "runs.docile"),
    "tagged": Format("Tagged words (BIO)", "runs.tagged", ".jsonl"),
}
LISTS_OF_BOXES = ("docile", "tagged")
"""Run formats whose module has `recognises` and `read_readings`. They use the schema's own names."""


def import_set(
    folder_or_project: str | Path | Project,
    path: str | Path,
    format: str,
    *,
    checked_by: str | None = None,
    overwrite: bool = False,
    monitor: Monitor | None = None,
) -> ImportReport:
    """Adds a labelled set, making the project if there is none. A person's labels stay, unless `overwrite`."""
    from projects.formats.importing import store_set

    module, monitor = _named(IMPORTS, format).load(), monitor or Monitor()
    if checked_by is not None and not (checked_by := checked_by.strip()):
        raise Refusal("Name the person who checked these labels.")
    if not Path(path).exists():
        raise Refusal(f"{path} does not exist.")
    labelled = module.read_set(Path(path), monitor)
    with labelled.scratch:
        if isinstance(folder := folder_or_project, Project):
            return store_set(folder, labelled, checked_by, overwrite, monitor)
        with Project.open(folder) if Project.exists(folder) else Project.create(folder, labelled.schema) as project:
            return store_set(project, labelled, checked_by, overwrite, monitor)


def export_set(
    project: Project,
    out: str | Path,
    format: str,
    *,
    force: bool = False,
    everything: bool = False,
    monitor: Monitor | None = None,
) -> ExportReport:
    """Writes the checked labels; with `everything`, also the unchecked ones, where the format can tell them apart."""
    from projects.formats.exporting import write_aside

    return write_aside(project, Path(out), _named(EXPORTS, format), force, everything, monitor or Monitor())


def import_run(
    project: Project,
    path: str | Path,
    name: str,
    *,
    format: str | None = None,
    mapping: str | Path | dict[str, str] | None = None,
    replace: bool = False,
    partial: bool = False,
    margin: float | None = None,
    monitor: Monitor | None = None,
) -> RunReport:
    """Stores answers made elsewhere. A document with checked labels that they omit is an error, unless `partial`.

    `mapping` is a TOML file or its pairs. The project remembers it for the next import of that format.
    `margin` is how near tagged words must lie to be one field, in text heights.
    """
    from projects.formats.runs.importing import import_answers

    format = run_format(Path(path), format)
    return import_answers(project, Path(path), name, format, mapping, replace, partial, monitor or Monitor(), margin)


def run_format(path: Path | None, format: str | None) -> str:
    """The format that was named, or else the one that the file's ending shows."""
    if format is None:
        return "csv" if path and path.suffix.lower() in (".csv", ".tsv") else "jsonl"
    _named(RUN_FORMATS, format)
    return format.lower()


def _named(formats: dict[str, Format], name: str) -> Format:
    if name.lower() not in formats:
        raise Refusal(f"There is no format named {name} for this. The formats are: {', '.join(formats)}.")
    return formats[name.lower()]
