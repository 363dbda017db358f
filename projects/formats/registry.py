"""The formats that Truthdesk reads and writes. A format is one module in this folder and one line here.

An import module has `read_set(path, monitor) -> LabelledSet`. An export module has `write_set(export)`, and
`is_export(folder)` if it writes a folder. A cloud service's module has `recognises`, `is_part` and `read`, and a line
in `runs.saved.SERVICES`. Each is loaded when first used.

A module with settings has `Options`, a Model whose members have titles and descriptions. `read_set` gets them as a
third argument, and `write_set` as `export.options`. A `read_set` with a keyword `project` gets the project to look
at, or None if there is none yet.
A module with `read_columns` has its columns mapped by the option `columns`.
`read_set` also serves previews, so a module that writes a file does that in `before_import(labelled, options)`.
"""

from collections.abc import Mapping
from contextlib import ExitStack
from importlib import import_module
from inspect import signature
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import ValidationError

from projects.formats.reports import ExportReport, ImportReport, RunReport
from projects.privacy.contents import Part, Parts, with_unchecked
from projects.progress import Monitor
from projects.project import Project
from schema.errors import Refusal, explain
from schema.model import Model
from schema.text import storable

if TYPE_CHECKING:
    from projects.formats.previewing import Preview
    from projects.formats.sets import LabelledSet
    from projects.formats.sheets.columns import Column


class Format(NamedTuple):
    title: str
    module: str
    suffix: str = ""
    """Of its file. A format without one is a folder."""
    cannot_carry: str = ""
    zips: bool = False
    """It can also be read from one file, such as a zip."""
    holds: Parts = ()
    """What an export takes out of the project."""
    takes_unchecked: bool = False

    @property
    def is_folder(self) -> bool:
        return not self.suffix

    def parts(self, everything: bool) -> Parts:
        return with_unchecked(self.holds) if everything and self.takes_unchecked else self.holds

    def load(self) -> ModuleType:
        return import_module(f"projects.formats.{self.module}")

    def options_model(self) -> type[Model] | None:
        return getattr(self.load(), "Options", None)

    def options(self, given: Mapping[str, Any] | None) -> Model | None:
        """The settings in their own types; None if the format has none."""
        model = self.options_model()
        known = model.model_fields if model else {}
        if unknown := [key for key in given or {} if key not in known]:
            offered = f"Its settings are: {', '.join(known)}." if known else "It has none."
            raise Refusal(f"The format {self.title} has no setting named {unknown[0]}. {offered}")
        try:
            return model.model_validate(given or {}) if model else None
        except ValidationError as error:
            raise Refusal(f"The settings of {self.title} can't be used: {explain(error)}.") from None


_VALUES = (Part.NAMES, Part.CHECKED)
_PAGES = (Part.NAMES, Part.FILES, Part.CHECKED)
_ALL_OF_IT = (*_PAGES, Part.TAGS, Part.CHECKERS, Part.HISTORY)
_NATIVE = Format("Truthdesk set", "native", cannot_carry="runs", holds=_ALL_OF_IT, takes_unchecked=True)
_AZURE_LACKS = "absent and inferred values, values with no place, further printings, tags, checks, history"
_AZURE_IN = Format("Azure labels", "tools.azure_import", cannot_carry="absent values, Azure's own OCR")
_AZURE_OUT = Format("Azure labels", "tools.azure_export", cannot_carry=_AZURE_LACKS, holds=(*_PAGES, Part.WORDS))

_SHEET_LACKS = "tables, places (they are looked for on the page), reasons for absence, checks"
_TRUTH_TABLE_LACKS = (
    "the documents, tables, added tests, places, text as printed and its units, reasons for absence, tags, checks, "
    "history"
)
_TAGGED_LACKS = "the documents, values, absent values, checks, history"
_STUDIO_LACKS = "table grids, page turns, tags, checks, history"
_DONUT = Format(
    "Donut",
    "datasets.donut",
    cannot_carry="unchecked labels and places, reasons for absence, table grids, other tags, checks, history",
    holds=_PAGES,
)

IMPORTS = {
    "native": _NATIVE,
    "csv": Format("Table of values (CSV)", "sheets.importing", ".csv", _SHEET_LACKS),
    "xlsx": Format("Table of values (XLSX)", "sheets.importing", ".xlsx", _SHEET_LACKS),
    "sroie": Format("SROIE receipts", "sroie", cannot_carry="places (they are looked for on the page), absent values"),
    "cord": Format("CORD receipts (folder or Parquet)", "cord", cannot_carry="captions, outlines", zips=True),
    "funsd": Format("FUNSD forms", "funsd", cannot_carry="headers and other text, questions that nobody answered"),
    "docile": Format(
        "DocILE (folder, zip or split)", "docile", cannot_carry="column headings, table grids, metadata", zips=True
    ),
    "label-studio": Format(
        "Label Studio (JSON)", "tools.studio_import", ".json", "relations, drafts, brush masks, a region's choices"
    ),
    "azure": _AZURE_IN,
    "fott": _AZURE_IN._replace(title="FOTT labels"),
    "ppocrlabel": Format("PPOCRLabel", "tools.ppocrlabel", cannot_carry="absent values, texts with no class, links"),
    "labelme": Format("labelme", "tools.labelme", cannot_carry="absent values, flags, points, a shape's outline"),
}
EXPORTS = {
    "native": _NATIVE,
    "csv": Format("Truth table (CSV)", "csv_table", ".csv", _TRUTH_TABLE_LACKS, holds=_VALUES),
    "xlsx": Format("Truth table (XLSX)", "sheets.xlsx_export", ".xlsx", _TRUTH_TABLE_LACKS, holds=_VALUES),
    "tagged": Format(
        "Tagged words (BIO)",
        "tagged",
        ".jsonl",
        "the documents, values, absent values, checks, history",
        holds=(*_VALUES, Part.WORDS),
    ),
    "label-studio": Format(
        "Label Studio",
        "tools.studio_export",
        "",
        "table grids, page turns, tags, checks, history",
        holds=_PAGES,
        takes_unchecked=True,
    ),
    "azure": _AZURE_OUT,
    "fott": _AZURE_OUT._replace(title="FOTT labels"),
    "docile": Format(
        "DocILE, with OCR",
        "datasets.docile_export",
        cannot_carry="unchecked labels and places, table grids, page turns, checks, history",
        holds=(*_PAGES, Part.WORDS, Part.TAGS),
    ),
    "donut": _DONUT,
    "imagefolder": _DONUT._replace(title="Hugging Face imagefolder"),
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


def read_set(
    folder_or_project: str | Path | Project,
    path: str | Path,
    format: str,
    *,
    options: Mapping[str, Any] | None = None,
    monitor: Monitor | None = None,
) -> "LabelledSet":
    """What an import would store. The project is not changed. The caller closes the result's `scratch`."""
    from projects.formats.printed import two_ways_note

    chosen = _named(IMPORTS, format)
    read, settings = chosen.load().read_set, chosen.options(options)
    if not Path(path).exists():
        raise Refusal(f"{path} does not exist.")
    with ExitStack() as stack:
        wants_project = "project" in signature(read).parameters
        project = _existing(folder_or_project, stack) if wants_project else None
        target = {"project": project and project.whole} if wants_project else {}
        try:
            labelled: LabelledSet = read(Path(path), monitor or Monitor(), *([settings] if settings else []), **target)
        except ValidationError as error:  # the format allows it, but it makes no field, label or place
            raise Refusal(f"{Path(path).name} holds something that can't be imported: {explain(error)}.") from None
    for item in labelled.items:
        if item.file.name and not item.file.name.isascii():
            item.file = item.file._replace(name=storable(item.file.name))
    labelled.notes += two_ways_note(labelled)
    return labelled


def preview_set(
    folder_or_project: str | Path | Project,
    path: str | Path,
    format: str,
    *,
    overwrite: bool = False,
    options: Mapping[str, Any] | None = None,
    monitor: Monitor | None = None,
) -> "Preview":
    """What `import_set` would do. Nothing is written, and no project is made."""
    from projects.formats.previewing import preview

    labelled = read_set(folder_or_project, path, format, options=options, monitor=monitor)
    with labelled.scratch as stack:
        result = preview(_existing(folder_or_project, stack), labelled, overwrite, monitor or Monitor())
    result.cannot_carry = _named(IMPORTS, format).cannot_carry
    return result


def read_columns(
    folder_or_project: str | Path | Project, path: Path, format: str, options: Mapping[str, Any]
) -> "tuple[list[Column], list[str]]":
    """A sheet's columns, and what they can be mapped to. Other formats have none."""
    chosen = _named(IMPORTS, format)
    if not hasattr(module := chosen.load(), "read_columns"):
        return [], []
    with ExitStack() as stack:
        project = _existing(folder_or_project, stack)
        return module.read_columns(path, chosen.options(options), project), module.targets(project)


def _existing(folder: str | Path | Project, stack: ExitStack) -> Project | None:
    if isinstance(folder, Project):
        return folder
    return stack.enter_context(Project.open(folder)) if Project.exists(folder) else None


def import_set(
    folder_or_project: str | Path | Project,
    path: str | Path,
    format: str,
    *,
    checked_by: str | None = None,
    overwrite: bool = False,
    options: Mapping[str, Any] | None = None,
    monitor: Monitor | None = None,
) -> ImportReport:
    """Adds a labelled set, making the project if there is none. A person's labels stay, unless `overwrite`."""
    from projects.formats.importing import store_set

    monitor = monitor or Monitor()
    if checked_by is not None and not (checked_by := checked_by.strip()):
        raise Refusal("Name the person who checked these labels.")
    labelled = read_set(folder_or_project, path, format, options=options, monitor=monitor)
    with labelled.scratch:
        if hasattr(module := (chosen := _named(IMPORTS, format)).load(), "before_import"):
            module.before_import(labelled, chosen.options(options))
        if isinstance(folder := folder_or_project, Project):
            return store_set(folder.whole, labelled, checked_by, overwrite, monitor)
        with Project.open(folder) if Project.exists(folder) else Project.create(folder, labelled.schema) as project:
            return store_set(project, labelled, checked_by, overwrite, monitor)


def export_set(
    project: Project,
    out: str | Path,
    format: str,
    *,
    force: bool = False,
    everything: bool = False,
    options: Mapping[str, Any] | None = None,
    monitor: Monitor | None = None,
) -> ExportReport:
    """Writes the checked labels; with `everything`, also the unchecked ones, where the format can tell them apart."""
    from projects.formats.exporting import write_aside

    chosen = _named(EXPORTS, format)
    project = project.whole
    return write_aside(project, Path(out), chosen, force, everything, monitor or Monitor(), chosen.options(options))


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
