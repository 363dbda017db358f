"""Truthdesk from Python. This is the one public module: the names here are kept, and everything else may change.

Functions take a project's folder and return plain data, in the shapes that the command line prints.
Input that can't be used raises `Refusal`, whose message names the cause and the fix.
"""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from evaluation import running, scoring
from projects import adding
from projects.formats import registry
from projects.formats.answers import answers_line
from projects.project import Project
from schema.errors import Refusal
from schema.runs import Setup
from schema.schema_file import load_schema

__all__ = [
    "Refusal",
    "add",
    "answers",
    "export_set",
    "import_run",
    "import_set",
    "init",
    "labels",
    "run",
    "score",
    "score_files",
]

StrPath = str | Path


def init(project: StrPath, schema: StrPath) -> None:
    """Makes a project with a built-in schema or a schema file."""
    Project.create(project, load_schema(schema)).close()


def add(project: StrPath, *paths: StrPath, passwords: Sequence[str] = (), tags: Sequence[str] = ()) -> dict[str, Any]:
    """Adds files and folders. Gives `added` (names), `duplicates` (path to name) and `failed` (path to reason)."""
    with Project.open(project) as opened:
        report = adding.add_files(opened, paths, passwords=_listed(passwords), tags=_listed(tags))
    return {
        "added": [document.name for document in report.added],
        "duplicates": {str(path): document.name for path, document in report.duplicates},
        "failed": _reasons(report.failed),
    }


def import_set(
    project: StrPath, path: StrPath, format: str, *, checked_by: str | None = None, force: bool = False
) -> dict[str, Any]:
    """Adds a labelled set. Gives the counts `documents`, `labels` and `kept`, and `failed` (path to reason)."""
    report = registry.import_set(project, path, format, checked_by=checked_by, overwrite=force)
    counts = {"documents": report.added, "labels": report.labels, "kept": len(report.kept)}
    return {**counts, "failed": _reasons(report.failed)}


def export_set(
    project: StrPath, out: StrPath, format: str, *, force: bool = False, everything: bool = False
) -> dict[str, Any]:
    """Writes the checked labels. Gives the counts `documents`, `labels` and `unchecked` (left out)."""
    with Project.open(project) as opened:
        report = registry.export_set(opened, out, format, force=force, everything=everything)
    return {"documents": report.documents, "labels": report.labels, "unchecked": report.unchecked}


def labels(project: StrPath) -> dict[str, dict[str, str | None]]:
    """The checked values by document and field. None is absent; a field with no checked label is left out."""
    with Project.open(project) as opened:
        truths = dict(opened.labels.all(checked_only=True))
        return {
            document.name: {name: label.value for name, label in truths[document.id].fields.items()}
            for document in opened.documents.many(list(truths))
        }


def run(
    project: StrPath,
    reader: str | None = None,
    *,
    command: str | None = None,
    name: str | None = None,
    all_documents: bool = False,
    timeout: float = running.DEFAULT_TIMEOUT,
    force: bool = False,
) -> str:
    """Runs a built-in reader, or a command such as `myreader {}`. Gives the run's name."""
    if (reader is None) == (command is None):
        raise Refusal("Give either a reader or a command.")
    setup = Setup(reader=reader) if reader else Setup(reader="command", options={"command": command})
    with Project.open(project) as opened:
        return running.run_reader(
            opened, setup, name or setup.reader, all_documents=all_documents, replace=force, timeout=timeout
        ).name


def import_run(
    project: StrPath, path: StrPath, name: str, *, format: str = "jsonl", partial: bool = False, force: bool = False
) -> dict[str, Any]:
    """Stores answers made elsewhere. Gives the lists `unknown_documents`, `unknown_fields` and `omitted`."""
    with Project.open(project) as opened:
        report = registry.import_run(opened, path, name, format=format, replace=force, partial=partial)
    return {key: getattr(report, key) for key in ("unknown_documents", "unknown_fields", "omitted")}


def answers(project: StrPath, run: str) -> list[dict[str, Any]]:
    """A run's answers objects. A value that came as a JSON number is given as the text that it was written as."""
    with Project.open(project) as opened:
        readings = opened.runs.readings(opened.runs.get(run).id)
        documents = opened.documents.many(list(readings))
    return [json.loads(answers_line(each.name, readings[each.id], numbers=False)) for each in documents]


def score(project: StrPath, run: str) -> dict[str, Any]:
    """What `truthdesk score PROJECT RUN --json` prints."""
    with Project.open(project) as opened:
        return scoring.score_run(opened, run).to_json()


def score_files(schema: StrPath, truth: StrPath, answers: StrPath) -> dict[str, Any]:
    """The same from a schema, a truth table and an answers file, with no project."""
    return scoring.score_files(load_schema(schema), truth, answers).to_json()


def _listed(texts: Sequence[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def _reasons(failed: Iterable[tuple[Path, str]]) -> dict[str, str]:
    return {str(path): reason for path, reason in failed}
