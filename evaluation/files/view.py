"""Truth and answers from files as a `TruthAndAnswers`, so that scores, gates and comparisons are a project's."""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path

from evaluation.files.answering import GivenAnswers, given_answers
from evaluation.files.truths import GivenTruth
from evaluation.scoring.in_memory import DocumentsInMemory, InMemory, LabelsInMemory, RepeatInMemory, RunsInMemory
from evaluation.testsets.against import VersionView
from projects.formats.answers.json_answers import AnswersSource
from projects.formats.answers.json_files import systems_in
from projects.formats.answers.storing import IMPORTED, imported_request
from projects.system.parking import Fetched
from projects.system.progress import Monitor
from schema.answers import Reading
from schema.errors import Refusal
from schema.runs import Run, Setup
from schema.text import storable
from schema.wording import plural, some

ANSWERS = "answers"
"""The name of the one run that `scored_view` has."""


def scored_view(
    truth: GivenTruth, answers: AnswersSource, format: str | None = None, root: str | None = None
) -> InMemory:
    """Returns the truth with one reader's answers."""
    if isinstance(answers, str | Path) and (systems := systems_in(Path(answers), truth.catalogue)):
        names = some([each.name for each in systems], 8)
        raise Refusal(f"{answers} holds the answers of several readers: {names}. Choose one, or compare them.")
    view = _empty_view(truth)
    _add_run(view, truth, ANSWERS, given_answers(truth, answers, format, root), "")
    return view


def compared_view(
    truth: GivenTruth,
    answers: Mapping[str, AnswersSource],
    format: str | None = None,
    root: str | None = None,
    monitor: Monitor | None = None,
) -> InMemory:
    """Returns the truth with a run for each of the answers, in their order."""
    if len(answers) < 2:
        raise Refusal("Name at least two sets of answers, the earlier one first.")
    view, monitor = _empty_view(truth), monitor or Monitor()
    notes: dict[str, None] = {}
    for done, (name, source) in enumerate(answers.items()):
        monitor.report(done, len(answers), f"Reading {name}")
        given = given_answers(truth, source, format, root)
        _add_run(view, truth, name, given, f"{name}: ")
        notes |= dict.fromkeys(given.notes)
    if not truth.citation and _has_spent(view):
        notes["With no documents to count pages in, each counts as one page."] = None
    if notes:
        view.warnings.append(" ".join(notes))
    return view


def _has_spent(view: InMemory) -> bool:
    return any(request.seconds or request.cost for run in view.runs for request in view.runs.requests(run.id))


def named_answers(truth: GivenTruth, paths: Sequence[str | Path]) -> dict[str, AnswersSource]:
    """Names each path by what tells it from the others. A lone folder stands for the readers' folders in it."""
    files = [Path(each) for each in paths]
    if len(files) == 1:
        files = systems_in(files[0], truth.catalogue) or files
    named: dict[str, AnswersSource] = {}
    for name, file in zip(_telling_parts(files), files, strict=True):
        again = (f"{name} ({number})" for number in count(2))
        named[name if name not in named else next(each for each in again if each not in named)] = file
    return named


def _telling_parts(files: Sequence[Path]) -> list[str]:
    """Returns old and new for old.jsonl and new.jsonl, and for old/a.json and new/a.json."""
    whole = [Path(os.path.abspath(file)) for file in files]  # noqa: PTH100 (a link keeps its own name)
    options = [[file.name if file.is_dir() else file.stem for file in whole]]
    options += map(list, zip(*(reversed(file.parts) for file in whole), strict=False))
    distinct = next((names for names in options if len(set(names)) == len(set(whole))), map(str, files))
    return [storable(name) for name in distinct]


def _empty_view(truth: GivenTruth) -> InMemory:
    names = {document.id: document.name for document in truth.documents}
    view = InMemory(
        name="",
        schema=truth.schema,
        documents=DocumentsInMemory(document.but(pages=()) for document in truth.documents),
        labels=LabelsInMemory(Fetched(names, lambda key: truth.truths[names[key]])),
        runs=RunsInMemory(),
        warnings=list(truth.warnings),
    )
    return VersionView(**vars(view), citation=truth.citation) if truth.citation else view


def _add_run(view: InMemory, truth: GivenTruth, name: str, given: GivenAnswers, prefix: str) -> None:
    readings = _by_id(truth, given)
    size = len(truth.documents)
    answered = [each for each in truth.documents if each.name in given.readings]
    requests, errors = [], {}
    for document in answered:
        reading = readings[document.id]
        requests.append(imported_request(document, reading, ""))
        if reading.error is not None:
            errors[document.name] = reading.error
    run = Run(
        id=len(view.runs.names()) + 1,
        name=name,
        setup=Setup(reader=IMPORTED),
        started="",
        planned=size,
        finished=size,
        errors=len(errors) + size - len(answered),
    )
    view.runs.add(run, [RepeatInMemory(readings)], requests)
    view.unknown_documents[name] = [each for each in given.readings if each not in truth.truths]
    warnings = [*given.warnings, *_lacking_warning(truth, given), *_failed_warning(errors)]
    view.warnings += [prefix + each for each in warnings]


def _by_id(truth: GivenTruth, given: GivenAnswers) -> Mapping[int, Reading]:
    """Returns the readings. A document without one is an error, so that leaving hard ones out never pays."""
    ids = {document.name: document.id for document in truth.documents}
    others = count(max(ids.values(), default=0) + 1)  # a reading of another document only shows the reader's habits
    names = {ids[name] if name in ids else next(others): name for name in given.readings}
    lacking = Reading(error=given.lacking)
    keys = dict.fromkeys([*names, *ids.values()])
    return Fetched(keys, lambda key: given.readings[names[key]] if key in names else lacking)


def _lacking_warning(truth: GivenTruth, given: GivenAnswers) -> Iterator[str]:
    if lacking := [each.name for each in truth.documents if each.name not in given.readings]:
        documents = plural(len(lacking), "document") + (" of the test set" if truth.citation else "")
        yield f"There are no answers for {documents}, and each counts as an error: {some(lacking)}."


def _failed_warning(errors: Mapping[str, str]) -> Iterator[str]:
    if errors:
        first, *others = errors
        more = f" More errors: {some(others)}." if others else ""
        yield f"{first} counts as an error: {errors[first].rstrip('.')}.{more}"
