"""Running a reader over a project's documents, in worker processes."""

import math
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice

from evaluation.readers.registry import reader_named
from projects.forms.spot_tests import asked_of
from projects.pages.source import Source
from projects.progress import Monitor
from projects.project import Project
from projects.store.documents import Filter
from projects.workers import Workers, WorkerTimeout
from schema.answers import Reading
from schema.errors import Refusal
from schema.fields import Schema
from schema.runs import Run, Setup

DEFAULT_TIMEOUT = 120.0
_LONGEST_TIMEOUT = 86_400
_IN_FLIGHT_PER_WORKER = 2
_CANCEL_POLL_SECONDS = 0.05

Timed = tuple[Reading, float | None]


def run_reader(
    project: Project,
    setup: Setup,
    name: str,
    *,
    all_documents: bool = False,
    replace: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
    monitor: Monitor | None = None,
) -> Run:
    """Reads the documents that have checked labels, or all. On `Cancelled`, the run keeps what was finished."""
    reader_named(setup.reader).check(setup)
    if math.isnan(timeout) or not 0 < timeout <= _LONGEST_TIMEOUT:
        raise Refusal(f"The timeout must be more than 0 and at most {_LONGEST_TIMEOUT} seconds.")
    ids = project.documents.ids(Filter(with_checked_labels=not all_documents))
    if not ids and project.documents.counts().documents:
        raise Refusal("No document has a checked label yet. Label and check one, or run over all documents (--all).")
    if not ids:
        raise Refusal("The project has no documents. Add some first.")
    if timeout != DEFAULT_TIMEOUT:
        setup = setup.but(options={**setup.options, "timeout": timeout})  # a resumed run keeps its deadline
    return _finish(project, project.runs.start(name, setup, ids, replace=replace), monitor or Monitor())


def resume_run(project: Project, name: str, monitor: Monitor | None = None) -> Run:
    """Reads what the run left unfinished, and the documents that were checked since it started."""
    run = project.runs.get(name)
    reader_named(run.setup.reader).check(run.setup)
    with project.database.transaction():
        for document_id in project.documents.ids(Filter(with_checked_labels=True)):
            project.database.execute(
                "INSERT OR IGNORE INTO readings (run_id, document_id) VALUES (?, ?)", [run.id, document_id]
            )
    return _finish(project, project.runs.get(name), monitor or Monitor())


def _finish(project: Project, run: Run, monitor: Monitor) -> Run:
    schema, timeout = project.schema, run.setup.options.get("timeout", DEFAULT_TIMEOUT)
    # Fetched one by one, so that a document removed meanwhile is passed over.
    waiting = (document for each in project.runs.unfinished(run.id) for document in project.documents.many([each]))
    in_flight: dict[Future[Timed], int] = {}
    done, doing = run.finished, f"Reading with {run.setup.reader}"
    monitor.report(done, run.planned, doing)
    with Workers(background=True) as workers:
        if done < run.planned:
            reader_named(run.setup.reader).begin(project, workers, monitor)
        while True:
            for document in islice(waiting, workers.count * _IN_FLIGHT_PER_WORKER - len(in_flight)):
                asked = asked_of(schema, project.labels.get(document.id))
                task = workers.submit(_read, project.source(document), asked, run.setup, timeout=timeout)
                in_flight[task] = document.id
            if not in_flight:
                return project.runs.get(run.name)
            finished = wait(in_flight, _CANCEL_POLL_SECONDS, FIRST_COMPLETED).done
            for future in finished:
                project.runs.store(run.id, in_flight.pop(future), *_result(future))
            if finished:
                done += len(finished)
                monitor.report(done, run.planned, doing)
            monitor.stop_if_cancelled()


def _read(source: Source, schema: Schema, setup: Setup) -> Timed:
    reader = reader_named(setup.reader)
    is_fresh = reader.prepare(source, setup)
    started = time.perf_counter()
    reading = reader.read(source, schema, setup)
    return reading, time.perf_counter() - started if is_fresh else None


def _result(future: Future[Timed]) -> Timed:
    try:
        return future.result()
    except WorkerTimeout:
        return Reading(error="timeout"), None
    except Refusal as refusal:
        return Reading(error=str(refusal)), None
    except Exception as error:
        return Reading(error=f"{type(error).__name__}: {error}"), None
