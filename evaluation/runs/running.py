"""Starting, resuming and importing runs."""

import hashlib
import platform
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from evaluation.readers.function import FUNCTION
from evaluation.readers.reader import Reader, versions
from evaluation.readers.registry import reader_named
from evaluation.runs import approval
from evaluation.runs.rounds import Runner
from evaluation.runs.setups import checked
from evaluation.scoring.loading import score_ahead
from projects.formats.answers import importing
from projects.formats.answers.json_answers import AnswersSource
from projects.formats.answers.storing import IMPORTED
from projects.formats.reports import RunReport
from projects.project import Project
from projects.store.documents import Filter
from projects.system.progress import Monitor
from projects.system.workers import usable_cores
from schema.errors import Refusal
from schema.model import now
from schema.runs import MAX_CONCURRENCY, MAX_REPEATS, Request, Run, Setup


def run_reader(
    project: Project,
    setup: Setup,
    name: str,
    *,
    all_documents: bool = False,
    replace: bool = False,
    repeats: int = 1,
    concurrency: int | None = None,
    measure: Sequence[int] = (),
    monitor: Monitor | None = None,
    reader: Reader | None = None,
) -> Run:
    """Reads the documents that have checked labels, or all. On `Cancelled`, the run keeps what was finished.

    `measure` lists the concurrency levels to sweep. `reader` is for one that is not in the registry.
    """
    reader = reader or reader_named(setup.reader)
    setup = ready(setup, reader)
    _check_limits(repeats, concurrency, measure)
    ids = _documents_to_read(project, all_documents)
    with _alone(project, name):
        if not replace and (stopped := project.runs.named(name)) and stopped.finished < stopped.planned:
            raise Refusal(
                f"A run named {name} exists, and stopped after {stopped.finished:,} of {stopped.planned:,} documents."
                " Finish it (--resume), choose another name, or replace it (--force)."
            )
        run = project.runs.start(
            name,
            setup,
            ids,
            replace=replace,
            repeats=repeats,
            measure=sorted(set(measure)),
            concurrency=concurrency or reader.at_once(setup),
            record=_record(project, reader, setup),
        )
        Runner(project, run, reader, monitor or Monitor()).finish()
        return score_ahead(project, project.runs.get(name))


def resume_run(
    project: Project, name: str, monitor: Monitor | None = None, *, failed: bool = False, reader: Reader | None = None
) -> Run:
    """Reads what the run left unfinished and what was checked since or, with `failed`, only what had an error."""
    with _alone(project, name):
        run = project.runs.get(name)
        if run.setup.reader == IMPORTED:
            raise Refusal(f"{name} was imported, so there is no reader to run. Import its answers again.")
        if run.setup.reader == FUNCTION and reader is None:
            raise Refusal(f"{name} was read by a Python callable. Give that callable to labeler.api.resume.")
        reader = reader or reader_named(run.setup.reader)
        ready(run.setup, reader)
        record, resumed = _record(project, reader, run.setup), run.record.get("resumed", [])
        if any(value != (resumed or [run.record])[-1].get(key) for key, value in record.items()):
            project.runs.set_record(run.id, run.record | {"resumed": [*resumed, {"at": now(), **record}]})
        runner = Runner(project, run, reader, monitor or Monitor())
        if failed:
            runner.retry_failed()
        else:
            project.runs.plan(run, project.documents.ids(Filter(with_checked_labels=True)))
            runner.finish()
        return score_ahead(project, project.runs.get(name))


def read_into(project: Project, setup: Setup, name: str, document_id: int, monitor: Monitor) -> list[Request]:
    """Reads one more document into a run, which it starts if need be. Returns the requests that this took."""
    reader = reader_named(setup.reader)
    setup = ready(setup, reader)
    with _alone(project, name):
        record = _record(project, reader, setup)
        run = project.runs.named(name) or project.runs.start(name, setup, [], record=record)
        if run.setup != setup:
            raise Refusal(f"The run {name} has been replaced by one of another setup.")
        project.runs.plan(run, [document_id])
        earlier = len(project.runs.requests(run.id, document_id, raw=False))
        Runner(project, run, reader, monitor).read_one(document_id)
        return project.runs.requests(run.id, document_id, raw=False)[earlier:]


def import_run(project: Project, source: AnswersSource, name: str, **settings: Any) -> RunReport:
    """Stores answers made elsewhere. The settings are those of `projects.formats.answers.importing.import_run`."""
    return scored_ahead(project, [importing.import_run(project, source, name, **settings)])[0]


def scored_ahead(project: Project, reports: list[RunReport]) -> list[RunReport]:
    for report in reports:
        score_ahead(project, report.run)
    return reports


def _check_limits(repeats: int, concurrency: int | None, measure: Sequence[int]) -> None:
    if not 1 <= repeats <= MAX_REPEATS:
        raise Refusal(f"A run has 1 to {MAX_REPEATS} repeats.")
    levels = measure if concurrency is None else (*measure, concurrency)
    if not all(1 <= level <= MAX_CONCURRENCY for level in levels):
        raise Refusal(f"A concurrency level is 1 to {MAX_CONCURRENCY}.")


def _documents_to_read(project: Project, all_documents: bool) -> Sequence[int]:
    if ids := project.documents.ids(Filter(with_checked_labels=not all_documents)):
        return ids
    if project.documents.counts().documents:
        raise Refusal("No document has a checked label yet. Label and check one, or run over all documents (--all).")
    raise Refusal("The project has no documents. Add some first.")


def ready(setup: Setup, reader: Reader | None = None) -> Setup:
    """Returns the setup as a run records it. Refuses one that can't be run, or that is not approved."""
    reader = reader or reader_named(setup.reader)
    setup = checked(setup, reader)
    if how := reader.missing():
        raise Refusal(how)
    approval.require(setup)  # before `check`, which may look at the program or the endpoint
    reader.check(setup)
    return setup.but(prices=reader.prices(setup))


def _record(project: Project, reader: Reader, setup: Setup) -> dict[str, Any]:
    record = reader.record(project.schema, setup)
    packages = {"python": platform.python_version(), **versions("truthdesk"), **record.get("packages", {})}
    machine = f"{platform.system()} {platform.machine()}, {usable_cores()} cores"
    settings = reader.Options.model_validate(setup.options).model_dump(mode="json")  # defaults may change later
    return {**record, "settings": settings, "packages": packages, "machine": machine}


@contextmanager
def _alone(project: Project, name: str) -> Iterator[None]:
    """Holds the run's lock, which the system frees however the process ends. Deleting the cache must not free it."""
    from filelock import FileLock, Timeout

    digest = hashlib.sha256(name.encode(errors="backslashreplace")).hexdigest()[:16]
    lock = FileLock(project.folder / ".locks" / f"run-{digest}", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise Refusal(f"The run {name} is being read elsewhere. Wait for that to end, or stop it.") from None
    except OSError as error:
        raise Refusal(f"A run needs to write in {project.folder}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()
