"""The formats that Truthdesk reads and writes. A format is one module in this folder and one line here.

An import module has `read_set(path, monitor) -> LabelledSet`. An export module has `write_set(export)`, and
`is_export(folder)` if it writes a folder. A cloud service's module has `recognises`, `is_part` and `read`, and a line
in `answers.saved.SERVICES`. Each is loaded when first used.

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

from projects.privacy.contents import Disclosure, Disclosures, with_unchecked
from projects.project import Project
from projects.system.progress import Monitor
from schema.errors import Refusal, explain
from schema.model import Model
from schema.text import storable

if TYPE_CHECKING:
    from projects.formats.sets import LabelledSet


class Format(NamedTuple):
    title: str
    module: str
    """Its name within `projects.formats`, or its whole name."""
    suffix: str = ""
    """Of its file. A format without one is a folder."""
    cannot_carry: str = ""
    zips: bool = False
    """It can also be read from one file, such as a zip."""
    holds: Disclosures = ()
    """What an export takes out of the project."""
    takes_unchecked: bool = False

    @property
    def is_folder(self) -> bool:
        return not self.suffix

    def parts(self, everything: bool) -> Disclosures:
        return with_unchecked(self.holds) if everything and self.takes_unchecked else self.holds

    def load(self) -> ModuleType:
        is_whole_name = self.module.startswith(("projects.", "evaluation."))
        return import_module(self.module if is_whole_name else f"projects.formats.{self.module}")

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


_VALUES = (Disclosure.NAMES, Disclosure.CHECKED)
_PAGES = (Disclosure.NAMES, Disclosure.FILES, Disclosure.CHECKED)
_ALL_OF_IT = (*_PAGES, Disclosure.TAGS, Disclosure.CHECKERS, Disclosure.HISTORY)
_NATIVE = Format("Truthdesk set", "native.sets", cannot_carry="runs", holds=_ALL_OF_IT, takes_unchecked=True)
_AZURE_LACKS = "absent and inferred values, values with no place, further printings, tags, checks, history"
_AZURE_IN = Format("Azure labels", "tools.azure_import", cannot_carry="absent values, Azure's own OCR")
_AZURE_OUT = Format("Azure labels", "tools.azure_export", cannot_carry=_AZURE_LACKS, holds=(*_PAGES, Disclosure.WORDS))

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
    "csv": Format("Table of values (CSV)", "tabular.importing", ".csv", _SHEET_LACKS),
    "xlsx": Format("Table of values (XLSX)", "tabular.importing", ".xlsx", _SHEET_LACKS),
    "sroie": Format(
        "SROIE receipts", "datasets.sroie", cannot_carry="places (they are looked for on the page), absent values"
    ),
    "cord": Format("CORD receipts (folder or Parquet)", "datasets.cord", cannot_carry="captions, outlines", zips=True),
    "funsd": Format(
        "FUNSD forms", "datasets.funsd", cannot_carry="headers and other text, questions that nobody answered"
    ),
    "docile": Format(
        "DocILE (folder, zip or split)",
        "docile.importing",
        cannot_carry="column headings, table grids, metadata",
        zips=True,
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
    "csv": Format("Truth table (CSV)", "tabular.csv_export", ".csv", _TRUTH_TABLE_LACKS, holds=_VALUES),
    "xlsx": Format("Truth table (XLSX)", "tabular.xlsx_export", ".xlsx", _TRUTH_TABLE_LACKS, holds=_VALUES),
    "tagged": Format(
        "Tagged words (BIO)",
        "datasets.tagged",
        ".jsonl",
        "the documents, values, absent values, checks, history",
        holds=(*_VALUES, Disclosure.WORDS),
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
        "docile.exporting",
        cannot_carry="unchecked labels and places, table grids, page turns, checks, history",
        holds=(*_PAGES, Disclosure.WORDS, Disclosure.TAGS),
    ),
    "donut": _DONUT,
    "imagefolder": _DONUT._replace(title="Hugging Face imagefolder"),
}
RUN_FORMATS = {
    "jsonl": Format("Answers (JSON Lines)", "answers_json", ".jsonl"),
    "csv": Format("Answers (CSV)", "answers.answers_csv", ".csv", "tables, places, confidences"),
    "azure": Format("Azure Document Intelligence", "answers.azure"),
    "textract": Format("AWS Textract (AnalyzeExpense)", "answers.textract"),
    "google": Format("Google Document AI", "answers.google"),
    "docile": Format("DocILE predictions", "docile.predictions"),
    "tagged": Format("Tagged words (BIO)", "datasets.tagged_answers", ".jsonl"),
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

    chosen = format_named(IMPORTS, format)
    read, settings = chosen.load().read_set, chosen.options(options)
    if not Path(path).exists():
        raise Refusal(f"{path} does not exist.")
    with ExitStack() as stack:
        wants_project = "project" in signature(read).parameters
        project = existing_project(folder_or_project, stack) if wants_project else None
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


def existing_project(folder: str | Path | Project, stack: ExitStack) -> Project | None:
    if isinstance(folder, Project):
        return folder
    return stack.enter_context(Project.open(folder)) if Project.exists(folder) else None


def run_format(path: Path | None, format: str | None) -> str:
    """The format that was named, or else the one that the file's ending shows."""
    if format is None:
        return "csv" if path and path.suffix.lower() in (".csv", ".tsv") else "jsonl"
    format_named(RUN_FORMATS, format)
    return format.lower()


def format_named(formats: dict[str, Format], name: str) -> Format:
    if name.lower() not in formats:
        raise Refusal(f"There is no format named {name} for this. The formats are: {', '.join(formats)}.")
    return formats[name.lower()]
