"""Importing a run in any format, and showing the mapping that an import would use."""

from pathlib import Path

from projects.formats.answers import read_answers
from projects.formats.imported_runs import store_run
from projects.formats.reports import RunReport
from projects.formats.runs.mapping import Pairs, mapping_toml, read_mapping, remember, remembered, resolve
from projects.formats.runs.saved import service_at
from projects.formats.runs.survey import Survey
from projects.progress import Monitor
from projects.project import Project
from schema.answers import Reading
from schema.errors import Refusal

_NO_MAPPING = "JSON Lines answers use the schema's own names. A mapping is for --format csv, azure, textract or google."


def import_answers(
    project: Project,
    path: Path,
    name: str,
    format: str,
    mapping: str | Path | Pairs | None,
    replace: bool,
    partial: bool,
    monitor: Monitor,
) -> RunReport:
    if not path.exists():
        raise Refusal(f"{path} does not exist.")
    if format == "jsonl":
        readings = _json_lines(path)
        if mapping:
            raise Refusal(_NO_MAPPING)
        return store_run(project, readings, path.name, name, replace, partial)
    chosen = _chosen(project, format, mapping)
    survey = Survey(project, path, format, monitor)
    pairs = survey.pairs(chosen)
    readings, notes = survey.readings(pairs)
    monitor.stop_if_cancelled()
    used = {field.name: pairs[field.name] for field in survey.fields if pairs[field.name]}
    with project.database.transaction():
        report = store_run(project, readings, path.name, name, replace, partial, {"format": format, "mapping": used})
        remember(project, format, chosen)
    if chosen and mapping is None:
        notes.insert(0, f"Used the mapping that this project remembers for {format}.")
    errors = [f"{document}: {each.error}" for document, each in readings.items() if each.error]
    report.notes += notes + errors[:10]
    return report


def mapping_text(project: Project, format: str, path: Path | None = None) -> str:
    """As TOML to edit. With `path`, it also lists every name in those files."""
    if format == "jsonl":
        raise Refusal(_NO_MAPPING)
    chosen = remembered(project, format)
    if path is None:
        names = {field.name: "" for field in project.schema.fields} if format == "csv" else {}
        return mapping_toml(resolve(project.schema, format, names, chosen))
    return mapping_toml(Survey(project, path, format).pairs(chosen))


def _chosen(project: Project, format: str, mapping: str | Path | Pairs | None) -> Pairs:
    if mapping is None:
        return remembered(project, format)
    return mapping if isinstance(mapping, dict) else read_mapping(Path(mapping), project.schema)


def _json_lines(path: Path) -> dict[str, Reading]:
    try:
        return read_answers(path)
    except Refusal:
        if service := service_at(path):
            raise Refusal(f"{path.name} is in the {service} format. Choose that one (--format {service}).") from None
        raise
