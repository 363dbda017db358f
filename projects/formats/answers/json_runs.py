"""Storing a pipeline's JSON answers as a run, or several systems' as a run each."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from projects.formats.answers.json_answers import AnswersSource, JsonAnswers
from projects.formats.answers.json_files import systems_in
from projects.formats.answers.storing import NewRun, labelled_classes, store_run
from projects.formats.reports import RunReport
from projects.names.answered import answered_documents
from projects.names.known import Catalogue
from projects.project import Project
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.text import storable
from schema.wording import plural, some

_SHOWN_ERRORS = 10


class JsonRun(NamedTuple):
    """One system's answers, and the run that they are to be."""

    source: AnswersSource
    name: str
    root: str | None = None


class SeenAnswers(NamedTuple):
    """What a first look at one system's answers finds."""

    path: Path
    documents: int
    """Those of the project that it answers."""
    unknown: int
    root: str | None


def usual_name(path: Path) -> str:
    """Returns the name of a run that was given none."""
    return storable(path.resolve().name if path.is_dir() else path.stem).strip()


def json_runs(project: Project, path: Path, name: str | None, root: str | None) -> list[JsonRun]:
    """Returns the run of a file or a folder, or one for each of the systems whose folders lie in it."""
    systems = systems_in(path, Catalogue.of(project))
    if not systems:
        return [JsonRun(path, usual_name(path) if name is None else name, root)]
    return [JsonRun(each, system_name(each, name), root) for each in systems]


def system_name(folder: Path, start: str | None) -> str:
    return f"{start}-{usual_name(folder)}" if start else usual_name(folder)


def look_at(project: Project, path: Path, monitor: Monitor) -> list[SeenAnswers]:
    """Returns what each system's answers hold, and stores nothing."""
    catalogue = Catalogue.of(project)
    seen = []
    for each in systems_in(path, catalogue) or [path]:
        answers = JsonAnswers(each, catalogue, monitor)
        named = answered_documents(answers.names, catalogue, each)
        root = answers.likely_root(project.schema, labelled_classes(project, named))
        seen.append(SeenAnswers(each, len(named.documents), len(answers.names) - len(named.documents), root))
    return seen


def import_json_runs(
    project: Project,
    runs: Sequence[JsonRun],
    *,
    replace: bool = False,
    partial: bool = False,
    monitor: Monitor | None = None,
) -> list[RunReport]:
    """Stores all the runs, or none if one is refused."""
    monitor = monitor or Monitor()
    catalogue = Catalogue.of(project)
    ready = []
    for run in runs:
        _refuse_several(run.source, catalogue)
        answers = JsonAnswers(run.source, catalogue, monitor)
        named = answered_documents(answers.names, catalogue, answers.path)
        read = answers.read(project.schema, labelled_classes(project, named), run.root, monitor)
        ready.append((run, NewRun(run.name, answers.path.name, replace, partial, is_shaped=True), named, read))
    monitor.stop_if_cancelled()
    reports = []
    with project.database.transaction():
        for run, new, named, read in ready:
            options = {"format": "json"} | ({"root": run.root} if run.root else {})
            report = store_run(project, new, read.readings.items(), named, options)
            errors = [f"{name}: {error}" for name in named.documents if (error := read.errors.get(name))]
            report.notes += read.warnings + read.notes + errors[:_SHOWN_ERRORS]
            if len(errors) > _SHOWN_ERRORS:
                report.notes.append(f"The run's record lists {plural(len(errors) - _SHOWN_ERRORS, 'more error')}.")
            reports.append(report)
    return reports


def _refuse_several(source: AnswersSource, catalogue: Catalogue) -> None:
    if not isinstance(source, Mapping) and (systems := systems_in(Path(source), catalogue)):
        names = some([each.name for each in systems])
        raise Refusal(f"{Path(source).name} holds several systems' answers: {names}. Import each of those folders.")
