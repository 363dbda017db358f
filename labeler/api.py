"""Truthdesk from Python. This is the one public module: the names here are kept, and everything else may change.

Functions take a project's folder and return plain data, in the shapes that the command line prints.
Input that can't be used raises `Refusal`, whose message names the cause and the fix.
"""

import json
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from evaluation.comparing import compare_runs
from evaluation.comparing.agreement import agreement as measure_agreement
from evaluation.comparing.gates.gated_score import gated_score
from evaluation.comparing.gates.regression import regression_gate
from evaluation.comparing.gates.thresholds import Thresholds
from evaluation.files.truths import TruthSource, truth_of_files, truth_of_set
from evaluation.files.view import ANSWERS, compared_view, named_answers, scored_view
from evaluation.metrics.values.outcome_rows import outcome_rows
from evaluation.readers.function import FunctionReader
from evaluation.runs import approval, run_summary, running, setups
from evaluation.scoring import loading
from evaluation.testsets import freezing, verifying
from evaluation.testsets import versions as frozen_versions
from evaluation.testsets.against import cited_json, truth_of
from evaluation.testsets.difference import difference
from labeler.shapes import AddedJson, ExportedJson, ImportedJson, ImportedRunJson
from projects import adding
from projects.formats import exporting
from projects.formats.answers.json_answers import AnswersSource
from projects.formats.answers_json import answers_line
from projects.formats.gold.checked_values import flat_values, nested_values
from projects.formats.registry import SetSource
from projects.formats.schema_sources import SchemaSources, read_schema
from projects.formats.storing import importing
from projects.formats.storing.previewing import preview_set
from projects.names.answered import document_named
from projects.project import Project
from projects.review.audit.ranking import audit_listing
from projects.review.audit.suspects import Suspect
from projects.safety import replacement, restoring
from projects.safety.doctor import examine
from projects.splitting import splitting as cutting_up
from projects.splitting.parts import parts_asked
from projects.store.database import backups as backing
from projects.sub_folders import FoldersAs
from projects.suggest.learning.offering import first_suggestions
from projects.system.progress import Monitor
from projects.teams import merging
from projects.teams.packages import splitting, travelling
from projects.truth_and_answers import TruthAndAnswers
from schema.errors import Refusal
from schema.json_schema.writing import json_schema_of

__all__ = [
    "Refusal",
    "add",
    "agreement",
    "answers",
    "audit",
    "back_up",
    "backups",
    "compare",
    "compare_files",
    "diff",
    "doctor",
    "export_set",
    "freeze",
    "import_run",
    "import_set",
    "init",
    "json_schema",
    "labels",
    "merge",
    "outcomes",
    "outcomes_files",
    "preview_import",
    "report",
    "requests",
    "restore",
    "resume",
    "run",
    "runs",
    "score",
    "score_against",
    "score_files",
    "split",
    "split_document",
    "suggest",
    "summary",
    "verify",
    "versions",
]

StrPath = str | Path


def init(project: StrPath, schema: SchemaSources) -> list[str]:
    """Makes a project, and returns notes on what its schema leaves out of a JSON Schema.

    The schema is a built-in name, a file, a dict or a pydantic model. A list or a folder of them gives classes.
    """
    read = read_schema(schema)
    Project.create(project, read.schema).close()
    return list(read.notes)


def json_schema(project: StrPath, class_name: str | None = None) -> dict[str, Any]:
    """Returns what `truthdesk schema PROJECT` prints: the JSON Schema of all documents, or of one class."""
    with Project.open(project) as opened:
        return json_schema_of(opened.schema, class_name and opened.schema.class_named(class_name))


def add(
    project: StrPath,
    *paths: StrPath,
    passwords: Sequence[str] = (),
    tags: Sequence[str] = (),
    locale: str | None = None,
    class_name: str | None = None,
    folders_as: FoldersAs | None = None,
) -> dict[str, Any]:
    """Adds files and folders. Gives `added` (names), `duplicates` (path to name) and `failed` (path to reason)."""
    given = None if class_name is None else adding.GivenClass(class_name)
    with _changing(project) as opened:
        report = adding.add_files(
            opened,
            paths,
            passwords=_listed(passwords),
            tags=_listed(tags),
            locale=locale,
            given_class=given,
            folders_as=folders_as,
        )
    return AddedJson(
        added=[document.name for document in report.added],
        duplicates={str(path): document.name for path, document in report.duplicates},
        failed=_reasons(report.failed),
    ).as_json()


def split_document(
    project: StrPath, document: str, *, pages: str | None = None, every: int | None = None
) -> dict[str, list[int]]:
    """Splits a PDF or TIFF into `pages` such as "1-2,3", or at `every` so many. Gives each part's pages by its name."""
    with _changing(project) as opened:
        original = document_named(opened, document)
        parts = parts_asked(len(original.pages), pages, every)
        report = cutting_up.split_document(opened, original, parts, cutting_up.WHOEVER, Monitor())
    return {part.name: list(own) for part, own in zip(report.parts, parts, strict=True)}


def import_set(
    project: StrPath,
    path: SetSource,
    format: str = "json",
    *,
    checked_by: str | None = None,
    force: bool = False,
    options: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Adds a labelled set. Gives the counts `documents`, `labels` and `kept`, `unmatched` rows and `failed` files.

    `path` may also be a dict of gold by document name, each a dict or a pydantic model. Any `notes` are given too.
    """
    report = importing.import_set(project, path, format, checked_by=checked_by, overwrite=force, options=options)
    _back_up(backing.folder_of(project))
    return ImportedJson(
        documents=report.added,
        labels=report.labels,
        kept=len(report.kept),
        unmatched=report.unmatched,
        failed=_reasons(report.failed),
    ).as_json() | _notes(report.notes)


def preview_import(
    project: StrPath, path: SetSource, format: str = "json", *, options: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Returns what `import_set` would do, and changes nothing."""
    return preview_set(project, path, format, options=options).to_json()


def export_set(
    project: StrPath,
    out: StrPath,
    format: str,
    *,
    force: bool = False,
    everything: bool = False,
    options: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Writes the checked labels. Gives the counts `documents`, `labels` and `unchecked` (left out)."""
    with Project.open(project) as opened:
        report = exporting.export_set(opened, out, format, force=force, everything=everything, options=options)
    return ExportedJson(documents=report.documents, labels=report.labels, unchecked=report.unchecked).as_json()


def split(
    project: StrPath,
    out: StrPath,
    packages: int | Sequence[str],
    *,
    overlap: float = 0,
    seed: int = 0,
    everything: bool = False,
    blind: bool = False,
    zipped: bool = False,
) -> dict[str, Any]:
    """Returns what `truthdesk split --json` prints. `packages` is a number, or the people's names."""
    packages = packages if isinstance(packages, int) else _listed(packages)
    with Project.open(project) as opened:
        made = splitting.split(
            opened, out, packages, overlap=overlap, seed=seed, everything=everything, blind=blind, zipped=zipped
        )
    return made.to_json()


def pack(project: StrPath, out: StrPath, *, force: bool = False) -> None:
    """Writes a work package as one zip file, which `merge` takes."""
    with Project.open(project) as opened:
        travelling.pack(opened, out, force=force)


def merge(project: StrPath, *packages: StrPath, dry_run: bool = False) -> dict[str, Any]:
    """Returns what `truthdesk merge --json` prints."""
    with Project.open(project) if dry_run else _changing(project) as opened:
        return merging.merge(opened, packages, dry_run=dry_run).to_json()


def labels(project: StrPath, *, tables: bool = False, nested: bool = False) -> dict[str, Any]:
    """Returns the checked values by document and field. None is absent; a field with no checked label is left out.

    So is an amount that still reads two ways, which would look like a number. `tables` adds each table's rows.
    `nested` gives the wholly checked documents in the schema's JSON shape instead, as an export would.
    """
    with Project.open(project) as opened:
        return nested_values(opened, warnings.warn) if nested else flat_values(opened, tables=tables)


def suggest(project: StrPath, *documents: str) -> list[dict[str, Any]]:
    """Returns the answers objects that `truthdesk suggest` prints. Values are text, as in `answers`."""
    with Project.open(project) as opened:
        suggested = first_suggestions(opened, documents, Monitor())
        return [json.loads(answers_line(name, reading, numbers=False)) for name, reading in suggested]


def run(
    project: StrPath,
    reader: str | Callable[..., Any] | None = None,
    *,
    command: str | None = None,
    name: str | None = None,
    all_documents: bool = False,
    options: Mapping[str, Any] | None = None,
    input: str | None = None,
    dpi: int | None = None,
    timeout: float | None = None,
    retries: int | None = None,
    name_class: bool | None = None,
    prices: Mapping[str, Any] | None = None,
    repeats: int = 1,
    concurrency: int | None = None,
    measure: Sequence[int] = (),
    approve: bool = False,
    force: bool = False,
) -> str:
    """Runs a reader, a saved setup, a callable, or a command such as `myreader {}`. Gives the run's name.

    A callable gets the document's `Path` (with `input="images"`, a list of page images) and returns its values as a
    dict or a pydantic model, or an answers object. It may be async, and is then cancelled at the deadline. Python
    can't stop a thread, so a plain one is stored as a timeout and left to end by itself, while the next one starts.

    `prices` has `input_tokens`, `output_tokens` and `cached_tokens` (each for a million), `page` and `currency`.
    """
    if (reader is None) == (command is None):
        raise Refusal("Give either a reader or a command.")
    changes = {"options": options, "input": input, "dpi": dpi, "timeout": timeout, "retries": retries, "prices": prices}
    changes["name_class"] = name_class
    with _changing(project) as opened:
        if callable(reader):
            function = FunctionReader(reader)
            setup, usual_name = setups.changed(function.setup, changes), getattr(reader, "__name__", function.name)
        else:
            function = None
            setup, usual_name = setups.compose(opened, reader, command, changes, approve=approve), reader or "command"
        return running.run_reader(
            opened,
            setup,
            name or usual_name.strip("<>"),
            all_documents=all_documents,
            replace=force,
            repeats=repeats,
            concurrency=concurrency,
            measure=measure,
            reader=function,
        ).name


def resume(
    project: StrPath,
    run: str,
    function: Callable[..., Any] | None = None,
    *,
    failed: bool = False,
    approve: bool = False,
) -> None:
    """Finishes a run or, with `failed`, reads again what had an error. A callable's run needs that callable again."""
    with _changing(project) as opened:
        began, reader = opened.runs.get(run).setup, FunctionReader(function) if function else None
        if reader and began.options != reader.setup.options:
            raise Refusal(f"{run} began with another reader: {began.options.get('function', began.reader)}")
        if approve:
            approval.approve(began)
        running.resume_run(opened, run, failed=failed, reader=reader)


def runs(project: StrPath) -> list[dict[str, Any]]:
    """Returns what `truthdesk runs PROJECT --json` prints."""
    with Project.open(project) as opened:
        return [run_summary.listed(each) for each in opened.runs]


def summary(project: StrPath, run: str) -> dict[str, Any]:
    """Returns what `truthdesk runs PROJECT RUN --json` prints."""
    with Project.open(project) as opened:
        return run_summary.summarise(opened, run).to_json()


def requests(project: StrPath, run: str) -> list[dict[str, Any]]:
    """Returns a run's requests, with their raw replies."""
    with Project.open(project) as opened:
        return [json.loads(line) for line in run_summary.export_requests(opened, run).splitlines()]


def import_run(
    project: StrPath,
    path: AnswersSource,
    name: str,
    *,
    format: str | None = None,
    root: str | None = None,
    mapping: StrPath | None = None,
    margin: float | None = None,
    partial: bool = False,
    force: bool = False,
) -> dict[str, Any]:
    """Stores answers made elsewhere. Gives the lists `unknown_documents`, `unknown_fields` and `omitted`.

    `path` may also be a dict of answers by document name, each a dict or a pydantic model in the schema's shape.
    Any `notes` are given too.
    """
    with _changing(project) as opened:
        report = running.import_run(
            opened,
            path,
            name,
            format=format,
            root=root,
            mapping=Path(mapping) if mapping else None,
            replace=force,
            partial=partial,
            margin=margin,
        )
    return ImportedRunJson(
        unknown_documents=report.unknown_documents, unknown_fields=report.unknown_fields, omitted=report.omitted
    ).as_json() | _notes(report.notes)


def answers(project: StrPath, run: str, *, repeat: int = 1) -> list[dict[str, Any]]:
    """Returns a run's answers objects.

    A value that came as a JSON number is given as the text that it was written as.
    """
    with Project.open(project) as opened:
        (found := opened.runs.get(run)).require_repeat(repeat)
        readings = opened.runs.readings(found.id, repeat)
        documents = opened.documents.many(list(readings))
    return [json.loads(answers_line(each.name, readings[each.id], numbers=False)) for each in documents]


def score(
    project: StrPath,
    run: str,
    *,
    repeat: int = 1,
    metric: str | None = None,
    options: Mapping[str, Any] | None = None,
    by: str | None = None,
    approve: bool = False,
    thresholds: Mapping[str, Any] | None = None,
    against: StrPath | None = None,
    split: str | None = None,
) -> dict[str, Any]:
    """Returns what `truthdesk score PROJECT RUN --json` prints. `options` are the metric's settings.

    With `thresholds`, such as `{"min_correct": "95%", "max_invented": 0, "min": {"kile.f1": 0.8}}`, the result's
    `gate` says whether they were met.
    """
    limits = Thresholds(thresholds)
    with Project.open(project) as opened, truth_of(opened, against, split, [run]) as truth:
        held = gated_score(truth, run, limits, repeat=repeat, metric=metric, options=options, by=by, approve=approve)
        return cited_json(truth, held.to_json())


def score_files(
    schema: SchemaSources,
    truth: TruthSource,
    answers: AnswersSource,
    *,
    format: str | None = None,
    root: str | None = None,
    locale: str | None = None,
    metric: str | None = None,
    options: Mapping[str, Any] | None = None,
    by: str | None = None,
    thresholds: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Returns what `score` does, with no project.

    `truth` and `answers` are files or folders, or dicts and pydantic models by document name.
    """
    view = scored_view(truth_of_files(schema, truth, locale), answers, format, root)
    held = gated_score(view, ANSWERS, Thresholds(thresholds), metric=metric, options=options, by=by)
    return cited_json(view, held.to_json())


def outcomes(
    project: StrPath, run: str, *, repeat: int = 1, against: StrPath | None = None, split: str | None = None
) -> list[dict[str, Any]]:
    """Returns the rows of `truthdesk outcomes`: one for every value and cell, ready for `pandas.DataFrame`."""
    with Project.open(project) as opened, truth_of(opened, against, split, [run]) as truth:
        return list(outcome_rows(loading.score_run(truth, run, repeat)))


def outcomes_files(
    schema: SchemaSources,
    truth: TruthSource,
    answers: AnswersSource,
    *,
    format: str | None = None,
    root: str | None = None,
    locale: str | None = None,
) -> list[dict[str, Any]]:
    """Returns what `outcomes` does, from what `score_files` takes. Its warnings are Python's."""
    view = scored_view(truth_of_files(schema, truth, locale), answers, format, root)
    scores = loading.score_run(view, ANSWERS)
    for line in (*scores.warnings, *view.warnings):
        warnings.warn(line, stacklevel=2)
    return list(outcome_rows(scores))


def compare(
    project: StrPath,
    *runs: str | Sequence[str],
    no_regression: bool = False,
    max_broken: int | None = None,
    against: StrPath | None = None,
    split: str | None = None,
) -> dict[str, Any]:
    """Returns what `truthdesk compare PROJECT A B... --json` prints. With no names, every run."""
    names, gated = [name for each in runs for name in _listed(each)], no_regression or max_broken is not None
    if gated and len(names) < 2:
        raise Refusal("Name at least two runs, the earlier one first.")
    with Project.open(project) as opened, truth_of(opened, against, split, names) as truth:
        return _compared(truth, names, no_regression, max_broken)


def compare_files(
    schema: SchemaSources,
    truth: TruthSource,
    answers: StrPath | Sequence[StrPath] | Mapping[str, AnswersSource],
    *,
    format: str | None = None,
    root: str | None = None,
    locale: str | None = None,
    no_regression: bool = False,
    max_broken: int | None = None,
) -> dict[str, Any]:
    """Returns what `compare` does, with no project. `answers` has the earlier first: paths, or any answers by name."""
    given = truth_of_files(schema, truth, locale)
    if not isinstance(answers, Mapping):
        paths = [answers] if isinstance(answers, str | Path) else answers
        if len(paths) < 2 and (no_regression or max_broken is not None):
            raise Refusal("Name at least two sets of answers, the earlier one first.")
        answers = named_answers(given, paths)
    return _compared(compared_view(given, answers, format, root), list(answers), no_regression, max_broken)


def _compared(truth: TruthAndAnswers, names: list[str], no_regression: bool, max_broken: int | None) -> dict[str, Any]:
    comparison = compare_runs(truth, names)
    result = comparison.to_json()
    if no_regression or max_broken is not None:
        result["gate"] = regression_gate(comparison, no_regression=no_regression, max_broken=max_broken).to_json()
    return cited_json(truth, result)


def report(
    project: StrPath,
    out: StrPath,
    runs: Sequence[str] = (),
    *,
    format: str | None = None,
    read_pages: bool = False,
    force: bool = False,
    against: StrPath | None = None,
    split: str | None = None,
) -> dict[str, Any]:
    """Writes what `truthdesk report` does. Gives `path`, `format`, `runs`, and `notes` on what was left out."""
    from evaluation.reports.writing import write_report  # which loads NumPy

    with Project.open(project) as opened, truth_of(opened, against, split, _listed(runs)) as truth:
        written = write_report(truth, _listed(runs), out, format, force=force, read_pages=read_pages)
    return written._asdict() | {"path": str(written.path)}


def agreement(project: StrPath) -> dict[str, Any]:
    """Returns what `truthdesk agreement PROJECT --json` prints."""
    with Project.open(project) as opened:
        return measure_agreement(opened).to_json()


def audit(project: StrPath, *, limit: int | None = None, everything: bool = False) -> dict[str, Any]:
    """Returns what `truthdesk audit PROJECT --json` prints. `everything` is its `--all`."""
    with (
        Project.open(project) as opened,
        audit_listing(opened, Monitor(), Suspect.as_json_text, limit, everything=everything) as (totals, listed),
    ):
        return totals.as_json() | {"suspects": [json.loads(each) for each in listed]}


def freeze(
    project: StrPath,
    out: StrPath,
    name: str,
    *,
    split: str | Mapping[str, float] | None = None,
    seed: int | None = None,
    group_by: str | None = None,
    description: str = "",
    licence: str = "",
    checkers: str = "names",
    history: bool = False,
    force: bool = False,
) -> dict[str, Any]:
    """Returns what `truthdesk freeze --json` writes and prints. `split` may be `{"train": 0.8, "test": 0.2}`."""
    with Project.open(project) as opened:
        return freezing.freeze(
            opened,
            out,
            name,
            split=split,
            seed=seed,
            group_by=group_by,
            description=description,
            licence=licence,
            checkers=checkers,
            history=history,
            force=force,
        ).to_json()


def verify(test_set: StrPath, *, hash: str | None = None) -> dict[str, Any]:
    """Returns what `truthdesk verify --json` prints. A changed set raises nothing: look at `intact`."""
    return verifying.verify(test_set, hash).to_json()


def diff(before: StrPath, after: StrPath, *, project: StrPath | None = None) -> dict[str, Any]:
    """Returns what `truthdesk diff --json` prints. With `project`, the sets may be names of its versions."""
    with Project.open(project) if project else nullcontext() as opened:
        return difference(*(frozen_versions.find_set(opened, each) for each in (before, after))).to_json()


def versions(project: StrPath) -> list[dict[str, Any]]:
    """Returns what `truthdesk versions PROJECT --json` prints."""
    with Project.open(project) as opened:
        return [each.listed(opened) for each in frozen_versions.versions(opened)]


def score_against(
    test_set: StrPath,
    answers: AnswersSource,
    *,
    split: str | None = None,
    format: str | None = None,
    root: str | None = None,
    thresholds: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Scores answers against a frozen set, with no project."""
    view = scored_view(truth_of_set(verifying.open_set(test_set), split), answers, format, root)
    return cited_json(view, gated_score(view, ANSWERS, Thresholds(thresholds)).to_json())


def doctor(project: StrPath, *, repair: bool = False) -> dict[str, Any]:
    """Returns what `truthdesk doctor PROJECT --json` prints."""
    return examine(project, repair=repair).to_json()


def backups(project: StrPath) -> list[dict[str, Any]]:
    """Returns what `truthdesk backups PROJECT --json` prints."""
    return [backup.to_json() for backup in backing.listed(backing.folder_of(project))]


def back_up(project: StrPath) -> str:
    """Makes a backup now, and gives its name."""
    return backing.back_up(backing.folder_of(project)).name


def restore(project: StrPath, backup: str) -> dict[str, Any]:
    """Restores a backup, by its name or `latest`.

    Gives the names `restored`, and `kept` for what the project held until now.
    """
    folder = backing.folder_of(project)
    return restoring.restore(folder, restoring.find(folder, backup)).to_json()


@contextmanager
def _changing(project: StrPath) -> Iterator[Project]:
    with Project.open(project) as opened:
        yield opened
    _back_up(opened.folder)


def _back_up(folder: Path) -> None:
    for line in replacement.news(folder):
        warnings.warn(line, stacklevel=2)
    backing.back_up_or_warn(folder, warnings.warn)


def _listed(texts: Sequence[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def _notes(notes: list[str]) -> dict[str, list[str]]:
    return {"notes": notes} if notes else {}


def _reasons(failed: Iterable[tuple[Path, str]]) -> dict[str, str]:
    return {str(path): reason for path, reason in failed}
