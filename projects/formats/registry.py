"""The formats that Truthdesk reads and writes. A format is a module under this folder and a line here.

- In `IMPORTS`, it has `read_set(path, monitor) -> LabelledSet`. With a keyword `project`, that also gets the project
  to look at, or None if there is none yet. It serves previews too, so a module that writes a file does that in
  `before_import(labelled, options)`. One with `read_columns` has its columns mapped by the option `columns`.
- In `EXPORTS`, it has `write_set(export)`, and `is_export(folder)` if it writes a folder.
- In `RUN_FORMATS`, a cloud service has `recognises`, `is_part` and `read`, and a line in `answers.saved.SERVICES`.
  A format in `LISTS_OF_BOXES` has `recognises` and `read_readings`.

A module with settings has `Options`, a Model whose members have titles and descriptions. `read_set` gets them as a
third argument, and `write_set` as `export.options`. Each module is loaded when it is first used.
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
from schema.wording import plural, some

if TYPE_CHECKING:  # listing the formats, as `--help` does, shouldn't load what adds documents
    from projects.formats.sets import LabelledSet

SetSource = str | Path | Mapping[str, Any]
"""A file or a folder; or, for the format `json`, dicts and pydantic models by document name."""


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
    nests: bool = False
    """An export tells which item each row of an inner list belongs to."""
    about: str = ""
    """What it is, and when to choose it."""
    everything_adds: str = ""
    """What an export of everything holds beyond the checked labels, if anything."""

    @property
    def is_folder(self) -> bool:
        return not self.suffix

    @property
    def left_out(self) -> str:
        return left_out_line(self.cannot_carry)

    def parts(self, everything: bool) -> Disclosures:
        """Returns what an export takes out of the project, with or without the unchecked labels."""
        return with_unchecked(self.holds) if everything and self.takes_unchecked else self.holds

    def load(self) -> ModuleType:
        is_whole_name = self.module.startswith(("projects.", "evaluation."))
        return import_module(self.module if is_whole_name else f"projects.formats.{self.module}")

    def options_model(self) -> type[Model] | None:
        return getattr(self.load(), "Options", None)

    def options(self, given: Mapping[str, Any] | None) -> Model | None:
        """Returns the settings in their own types, or None if the format has none."""
        model = self.options_model()
        known = model.model_fields if model else {}
        if unknown := [key for key in given or {} if key not in known]:
            offered = f"Its settings are: {', '.join(known)}." if known else "It has none."
            raise Refusal(f"The format {self.title} has no setting named {unknown[0]}. {offered}")
        try:
            return model.model_validate(given or {}) if model else None
        except ValidationError as error:
            raise Refusal(f"The settings of {self.title} can't be used: {explain(error)}.") from None


def left_out_line(cannot_carry: str) -> str:
    return f"Not included: {cannot_carry}." if cannot_carry else ""


_VALUES = (Disclosure.NAMES, Disclosure.CHECKED)
_PAGES = (Disclosure.NAMES, Disclosure.FILES, Disclosure.CHECKED)
_ALL_OF_IT = (*_PAGES, Disclosure.TAGS, Disclosure.CHECKERS, Disclosure.HISTORY)
_NATIVE = Format(
    "Truthdesk set",
    "native.sets",
    cannot_carry="runs (the readers' answers)",
    holds=_ALL_OF_IT,
    takes_unchecked=True,
    nests=True,
    everything_adds="unchecked labels, notes and guidelines",
    about="A folder with the documents and all their labels, line items and boxes, for moving them between projects.",
)
_AZURE_LACKS = "absent and inferred values, values with no place, further printings, tags, checks, history"
_AZURE_IN = Format("Azure labels", "tools.azure_import", cannot_carry="absent values, Azure's own OCR")
_AZURE_OUT = Format("Azure labels", "tools.azure_export", cannot_carry=_AZURE_LACKS, holds=(*_PAGES, Disclosure.WORDS))

_SHEET_LACKS = "places (they are looked for on the page), reasons for absence, checks"
_TRUTH_TABLE_LACKS = (
    "the documents, extra fields, places, text as printed and its units, reasons for absence, tags, checks, history"
)
_GOLD_LACKS = "places (they are looked for on the page), reasons for absence, checks"
_GOLD_OUT_LACKS = (
    "the documents, extra fields, places, text as printed, other accepted values, reasons for absence, tags, checks, "
    "history"
)
_SHEET_IN = "A row for each document, with a column for its name and one for each field."
_CSV_OUT = (
    "A row for each document, with line items in a second file. A value such as 0107 is written '0107, so that a "
    "spreadsheet keeps its zero. An Excel workbook needs no such apostrophe."
)
_XLSX_OUT = "A row for each document, and a further sheet for the line items."
_GOLD_IN = "A JSON file of true values for each document."
_GOLD_OUT = "A folder with a JSON file for each document, line items included, and their JSON Schema."
_DONUT = Format(
    "Donut",
    "datasets.donut",
    cannot_carry="unchecked labels and places, reasons for absence, table grids, other tags, checks, history",
    holds=_PAGES,
    about="Pictures of the pages with their values, for training a model that reads whole pages.",
)

IMPORTS = {
    "native": _NATIVE,
    "csv": Format("Spreadsheet (CSV)", "tabular.importing", ".csv", _SHEET_LACKS, about=_SHEET_IN),
    "xlsx": Format("Excel workbook (XLSX)", "tabular.importing", ".xlsx", _SHEET_LACKS, about=_SHEET_IN),
    "json": Format("Gold JSON", "gold.importing", cannot_carry=_GOLD_LACKS, zips=True, about=_GOLD_IN),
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
    "csv": Format(
        "Spreadsheet (CSV)", "tabular.csv_export", ".csv", _TRUTH_TABLE_LACKS, holds=_VALUES, nests=True, about=_CSV_OUT
    ),
    "xlsx": Format(
        "Excel workbook (XLSX)",
        "tabular.xlsx_export",
        ".xlsx",
        _TRUTH_TABLE_LACKS,
        holds=_VALUES,
        nests=True,
        about=_XLSX_OUT,
    ),
    "json": Format(
        "Gold JSON", "gold.exporting", cannot_carry=_GOLD_OUT_LACKS, holds=_VALUES, nests=True, about=_GOLD_OUT
    ),
    "tagged": Format(
        "Tagged words (BIO)",
        "datasets.tagged",
        ".jsonl",
        "the documents, values, absent values, checks, history",
        holds=(*_VALUES, Disclosure.WORDS),
        everything_adds="unfinished documents, without tags",
        about="Every word with its box and its field, for training a model that tags words.",
    ),
    "label-studio": Format(
        "Label Studio",
        "tools.studio_export",
        "",
        "table grids, page turns, tags, checks, history",
        holds=_PAGES,
        takes_unchecked=True,
        everything_adds="labels that nobody has checked",
    ),
    "azure": _AZURE_OUT,
    "fott": _AZURE_OUT._replace(title="FOTT labels"),
    "docile": Format(
        "DocILE, with OCR",
        "docile.exporting",
        cannot_carry="unchecked labels and places, table grids, page turns, checks, history",
        holds=(*_PAGES, Disclosure.WORDS, Disclosure.TAGS),
        everything_adds="unfinished documents",
    ),
    "donut": _DONUT,
    "imagefolder": _DONUT._replace(title="Hugging Face imagefolder"),
}
RUN_FORMATS = {
    "jsonl": Format(
        "Answers (JSON Lines)",
        "answers.answer_lines",
        ".jsonl",
        about="One file, with a line of JSON for each document.",
    ),
    "csv": Format("Answers (CSV or XLSX)", "answers.answers_csv", ".csv", "places, confidences"),
    "json": Format(
        "Answers (JSON in the schema's shape)",
        "answers.json_runs",
        about="A folder with a JSON file for each document, or a folder of such folders, one for each system.",
    ),
    "azure": Format("Azure Document Intelligence", "answers.azure"),
    "textract": Format("AWS Textract (AnalyzeExpense)", "answers.textract"),
    "google": Format("Google Document AI", "answers.google"),
    "docile": Format("DocILE predictions", "docile.predictions"),
    "tagged": Format("Tagged words (BIO)", "datasets.tagged_answers", ".jsonl"),
}
LISTS_OF_BOXES = ("docile", "tagged")
"""The run formats that list boxes under the schema's own names."""


def format_named(formats: dict[str, Format], name: str) -> Format:
    if name.lower() not in formats:
        raise Refusal(f"There is no format named {name} for this. The formats are: {', '.join(formats)}.")
    return formats[name.lower()]


def run_format(path: Path | None, format: str | None) -> str:
    """Returns the format that was named, or else the one that the file's ending shows."""
    if format is None:
        return "csv" if path and path.suffix.lower() in (".csv", ".tsv", ".xlsx") else "jsonl"
    format_named(RUN_FORMATS, format)
    return format.lower()


def existing_project(folder: str | Path | Project, stack: ExitStack) -> Project | None:
    """Returns the project, which the stack closes if it is opened here, or None if there is none yet."""
    if isinstance(folder, Project):
        return folder
    return stack.enter_context(Project.open(folder)) if Project.exists(folder) else None


def read_set(
    folder_or_project: str | Path | Project,
    path: SetSource,
    format: str,
    *,
    options: Mapping[str, Any] | None = None,
    monitor: Monitor | None = None,
) -> "LabelledSet":
    """Returns what an import would store, without changing the project. The caller closes the result's `scratch`."""
    chosen = format_named(IMPORTS, format)
    settings = chosen.options(options)
    source = _existing(path, format)
    try:
        labelled = _call_read_set(chosen.load(), folder_or_project, source, settings, monitor or Monitor())
    except ValidationError as error:  # the format allows it, but it makes no field, label or place
        title = source.name if isinstance(source, Path) else "The dict"
        raise Refusal(f"{title} holds something that can't be imported: {explain(error)}.") from None
    for item in labelled.items:
        if item.file.name and not item.file.name.isascii():
            item.file = item.file._replace(name=storable(item.file.name))
    labelled.notes += _two_ways_notes(labelled)
    return labelled


def _existing(source: SetSource, format: str) -> Path | Mapping[str, Any]:
    if isinstance(source, Mapping):
        if format.lower() != "json":
            raise Refusal("Truth that is given as a dict is in the json format.")
        return source
    if not Path(source).exists():
        raise Refusal(f"{source} does not exist.")
    return Path(source)


def _call_read_set(
    module: ModuleType,
    folder_or_project: str | Path | Project,
    path: SetSource,
    settings: Model | None,
    monitor: Monitor,
) -> "LabelledSet":
    """Calls the module's `read_set` with the arguments that it takes."""
    arguments = (path, monitor, settings) if settings else (path, monitor)
    with ExitStack() as stack:
        keywords = {}
        if "project" in signature(module.read_set).parameters:
            project = existing_project(folder_or_project, stack)
            keywords["project"] = project.whole if project else None
        labelled: LabelledSet = module.read_set(*arguments, **keywords)
    return labelled


def _two_ways_notes(labelled: "LabelledSet") -> list[str]:
    """Says how many of a set's values nothing has settled, if any."""
    cases = []
    for item in labelled.items:
        document = item.file.name or item.file.path.stem
        cases += [f"{document} {each}" for each in item.two_ways]
    note = f"{plural(len(cases), 'value')} can be read in two ways, and will stay so until a person chooses"
    return [f"{note}: {some(cases, 10)}."] if cases else []
