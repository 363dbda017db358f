"""Importing a run in any format, and showing the mapping that an import would use."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from projects.formats.answers.answer_lines import AnswerLines
from projects.formats.answers.json_answers import AnswersSource
from projects.formats.answers.json_runs import JsonRun, import_json_runs, json_runs, usual_name
from projects.formats.answers.mapping import Pairs, mapping_toml, read_mapping, remember, remembered, resolve
from projects.formats.answers.saved import service_at
from projects.formats.answers.storing import NewRun, labelled_classes, store_run
from projects.formats.answers.survey import Survey
from projects.formats.registry import LISTS_OF_BOXES, RUN_FORMATS, run_format
from projects.formats.reports import RunReport
from projects.formats.set_files import is_json
from projects.names.answered import answered_documents
from projects.names.known import Catalogue
from projects.project import Project
from projects.system.paths import holds
from projects.system.progress import Monitor
from schema.errors import Refusal

_NO_MAPPING = "These answers use the schema's own names. A mapping is for --format csv, azure, textract or google."


def import_runs(
    project: Project, path: Path, name: str | None, *, format: str | None = None, **settings: Any
) -> list[RunReport]:
    """Stores a run, or one for each system whose JSON answers lie in the folder. The settings are `import_run`'s."""
    if _format_of(path, format) != "json":
        return [import_run(project, path, usual_name(path) if name is None else name, format=format, **settings)]
    _refuse_mapping(settings.pop("mapping", None))
    _refuse_misplaced("json", settings.pop("margin", None), None)
    return import_json_runs(project, json_runs(project, path, name, settings.pop("root", None)), **settings)


def import_run(
    project: Project,
    source: AnswersSource,
    name: str,
    *,
    format: str | None = None,
    mapping: str | Path | dict[str, str] | None = None,
    replace: bool = False,
    partial: bool = False,
    margin: float | None = None,
    root: str | None = None,
    monitor: Monitor | None = None,
) -> RunReport:
    """Stores answers made elsewhere. A document with checked labels that they omit is an error, unless `partial`.

    `mapping` is a TOML file or its pairs. The project remembers it for the next import of that format.
    `margin` is how near tagged words must lie to be one field, in text heights.
    `root` is the member of a JSON answer that holds the values.
    """
    format = _format_of(source, format)
    _refuse_misplaced(format, margin, root)
    if isinstance(source, Mapping) or format == "json":
        _refuse_mapping(mapping)
        runs = [JsonRun(source, name, root)]
        return import_json_runs(project, runs, replace=replace, partial=partial, monitor=monitor)[0]
    path = Path(source)
    run = NewRun(name, path.name, replace, partial)
    if is_mapped(format):
        return _import_mapped(project, path, run, format, mapping, monitor or Monitor())
    if format in LISTS_OF_BOXES:
        _refuse_mapping(mapping)
        return _import_boxes(project, path, run, format, margin, monitor or Monitor())
    lines = _json_lines(path)
    _refuse_mapping(mapping)
    named = answered_documents(lines.names, Catalogue.of(project), path)
    return store_run(project, run, lines.readings(project.schema, labelled_classes(project, named)), named)


def _format_of(source: AnswersSource, format: str | None) -> str:
    if isinstance(source, Mapping):
        if run_format(None, format or "json") != "json":
            raise Refusal("Answers that are given as a dict are in the json format.")
        return "json"
    path = Path(source)
    chosen = run_format(path, format)
    if not path.exists():
        raise Refusal(f"{path} does not exist.")
    return "json" if format is None and path.is_dir() and format_at(path) == "json" else chosen


def _refuse_misplaced(format: str, margin: float | None, root: str | None) -> None:
    if margin is not None and format != "tagged":
        raise Refusal("A margin is for tagged words (--format tagged).")
    if root and format != "json":
        raise Refusal("A root is for answers in the schema's shape (--format json).")


def _refuse_mapping(mapping: object) -> None:
    if mapping:
        raise Refusal(_NO_MAPPING)


def _import_boxes(
    project: Project, path: Path, run: NewRun, format: str, margin: float | None, monitor: Monitor
) -> RunReport:
    settings = {} if margin is None else {"margin": margin}
    readings, notes = RUN_FORMATS[format].load().read_readings(project, path, monitor, **settings)
    named = answered_documents(readings, Catalogue.of(project), path)
    report = store_run(project, run, readings.items(), named, {"format": format, **settings})
    report.notes += notes
    return report


def _import_mapped(
    project: Project, path: Path, run: NewRun, format: str, mapping: str | Path | Pairs | None, monitor: Monitor
) -> RunReport:
    chosen = _chosen(project, format, mapping)
    survey = Survey(project, path, format, monitor)
    pairs = survey.pairs(chosen)
    readings, notes = survey.readings(pairs)
    monitor.stop_if_cancelled()
    used = {field.name: pairs[field.name] for field in survey.fields if pairs[field.name]}
    with project.database.transaction():
        report = store_run(project, run, readings.items(), survey.named, {"format": format, "mapping": used})
        remember(project, format, chosen)
    if chosen and mapping is None:
        notes.insert(0, f"Used the mapping that this project remembers for {format}.")
    report.notes += notes + [f"{document}: {error}" for document, error in survey.errors[:10]]
    return report


def mapping_text(project: Project, format: str, path: Path | None = None) -> str:
    """Returns the mapping that an import would use, as TOML to edit. With `path`, it lists every name there."""
    if not is_mapped(format):
        raise Refusal(_NO_MAPPING)
    chosen = remembered(project, format)
    if path is None:
        names = {field.name: "" for field in project.schema.fields} if format == "csv" else {}
        return mapping_toml(resolve(project.schema, format, names, chosen))
    return mapping_toml(Survey(project, path, format).pairs(chosen))


def is_mapped(format: str) -> bool:
    return format not in ("jsonl", "json", *LISTS_OF_BOXES)


def format_at(path: Path) -> str | None:
    """Returns the format that a file, or a folder's first files, can be recognised as."""
    starts = list(_starts(path))
    for name in LISTS_OF_BOXES:
        if any(map(RUN_FORMATS[name].load().recognises, starts)):
            return name
    has_own_lines = any('"document"' in start.lower() for start in starts)
    is_a_pipelines = path.is_dir() or (is_json(path) and not has_own_lines)
    return service_at(path) or ("json" if is_a_pipelines else None)


def _starts(path: Path) -> Iterator[str]:
    files = [path]
    if path.is_dir():
        folder = path.resolve()
        files = [file for file in sorted(folder.glob("*.json"))[:2] if holds(folder, file)]
    for file in filter(Path.is_file, files):
        with suppress(OSError), file.open(encoding="utf-8-sig", errors="replace") as opened:
            yield opened.read(100_000)


def _chosen(project: Project, format: str, mapping: str | Path | Pairs | None) -> Pairs:
    if mapping is None:
        return remembered(project, format)
    return mapping if isinstance(mapping, dict) else read_mapping(Path(mapping), project.schema)


def _json_lines(path: Path) -> AnswerLines:
    try:
        return AnswerLines(path)
    except Refusal:
        if service := format_at(path):
            raise Refusal(f"{path.name} is in the {service} format. Choose that one (--format {service}).") from None
        raise
