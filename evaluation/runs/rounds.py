"""Reading a run's repeats and sweeps, and storing each request before the next one is made."""

import copy
import queue
import shutil
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress

from evaluation.readers.reader import Reader
from evaluation.runs.request_worker import TIMEOUT, Attempt, RequestWorker
from projects.editing.extra_fields import asked_of
from projects.pairing.names import match_names
from projects.project import Project
from projects.system.api_keys import hide
from projects.system.progress import Monitor
from projects.system.workers import Workers
from projects.system.writing import clear_abandoned
from schema.answers import Answer, Reading, Spent
from schema.documents import Document
from schema.fields import Schema
from schema.runs import FIRST, Request, Round, Run

LONGEST_PAUSE = 600
"""A reply that asks for a longer wait stays an error."""
_CANCEL_POLL_SECONDS = 0.05
Events = queue.SimpleQueue[int | BaseException | None]
"""What a thread tells: the id of a document that it finished, what it raised, or None as it ends."""


class Runner:
    def __init__(self, project: Project, run: Run, reader: Reader, monitor: Monitor) -> None:
        self._project, self._run, self._reader, self._monitor = project, run, reader, monitor
        self._schema = project.schema
        self._request_workers: list[RequestWorker] = []
        self._stopped = threading.Event()
        self._done = self._total = 0

    def finish(self) -> None:
        runs, run = self._project.runs, self._run
        work = {each: runs.unfinished(run.id, each) for each in run.rounds}
        self._read(work, runs.get(run.name).planned * len(work))

    def read_one(self, document_id: int) -> None:
        self._read({FIRST: [document_id]}, 1)

    def retry_failed(self) -> None:
        """Reads again the documents that had an error. A sweep's errors are part of what it measured, so they stay."""
        runs, run = self._project.runs, self._run
        work = {each: list(runs.errors(run.id, each)) for each in run.rounds if not each.sweep}
        self._read(work, sum(map(len, work.values())))

    def _read(self, work: dict[Round, list[int]], total: int) -> None:
        self._done, self._total = total - sum(map(len, work.values())), total
        clear_abandoned(self._project.cache / "handover")
        try:
            for each, ids in work.items():
                if each.sweep and self._project.runs.errors(self._run.id, FIRST):
                    return
                self._report(each)
                if ids:
                    with self._with_cache() as project:
                        with Workers(background=True) as workers:
                            self._reader.begin(project, workers, self._monitor)
                        self._round(project, each, deque(ids))
        finally:
            self._stop()

    def _stop(self) -> None:
        self._stopped.set()
        for request_worker in self._request_workers:
            request_worker.close()

    @contextmanager
    def _with_cache(self) -> Iterator[Project]:
        """Gives each repeat and sweep an empty cache, or it would compare and time the cache."""
        if len(self._run.rounds) == 1:
            yield self._project
            return
        project = copy.copy(self._project)
        project.cache = self._project.cache / "runs" / str(self._run.id)
        shutil.rmtree(project.cache, ignore_errors=True)
        try:
            yield project
        finally:
            shutil.rmtree(project.cache, ignore_errors=True)

    def _round(self, project: Project, round: Round, waiting: deque[int]) -> None:
        run = self._run
        count = min(len(waiting), round.sweep or run.concurrency or self._reader.at_once(run.setup))
        while len(self._request_workers) < count:
            self._request_workers.append(RequestWorker(self._reader, run.setup, background=not run.measure))
        # A sweep starts once every worker has loaded its engine.
        start = threading.Barrier(count if round.sweep else 1)
        events: Events = queue.SimpleQueue()
        threads = [
            threading.Thread(
                target=self._serve, args=(request_worker, project, round, waiting, start, events), daemon=True
            )
            for request_worker in self._request_workers[:count]
        ]
        for thread in threads:
            thread.start()
        try:
            self._follow(round, events, count)
        except BaseException:
            self._stop()
            start.abort()
            raise
        finally:
            for thread in threads:
                thread.join()

    def _follow(self, round: Round, events: Events, threads: int) -> None:
        """Reports progress until every thread has ended, and raises what any of them raised."""
        while threads:
            with suppress(queue.Empty):
                event = events.get(timeout=_CANCEL_POLL_SECONDS)
                if isinstance(event, BaseException):
                    raise event
                if event is None:
                    threads -= 1
                else:
                    self._done += 1
                    self._report(round)
            self._monitor.stop_if_cancelled()

    def _serve(
        self,
        request_worker: RequestWorker,
        project: Project,
        round: Round,
        waiting: deque[int],
        start: threading.Barrier,
        events: Events,
    ) -> None:
        def when_loaded() -> None:
            with suppress(threading.BrokenBarrierError):
                start.wait()
            start.abort()  # it holds only the first requests back

        try:
            while (document_id := _next(waiting)) is not None:
                for document in project.documents.many([document_id]):  # none, if it was removed meanwhile
                    self._read_document(request_worker, project, round, document, when_loaded)
                events.put(document_id)
        except CancelledError:
            pass
        except BaseException as error:
            events.put(error)
        finally:
            start.abort()
            project.database.close()
            events.put(None)

    def _read_document(
        self,
        request_worker: RequestWorker,
        project: Project,
        round: Round,
        document: Document,
        when_loaded: Callable[[], None],
    ) -> None:
        run = self._run
        asked = asked_of(self._schema, project.labels.get(document.id), names_class=run.setup.name_class)
        earlier = sum(each.round == round for each in project.runs.requests(run.id, document.id, raw=False))
        for retry in range(run.setup.retries + 1):
            attempt = request_worker.attempt(project.source(document), document.name, asked, when_loaded)
            request = self._request(attempt, document, round, earlier + retry + 1)
            pause = _pause(attempt.reading, retry) if retry < run.setup.retries else None
            answers = attempt.reading.but(reply=None, spent=None, recognisers=(), notices=(), error=request.error)
            answers = self._with_class(answers, asked)
            project.runs.store_request(run.id, request, answers if pause is None else None)
            if pause is None:
                return
            if self._stopped.wait(pause):
                raise CancelledError

    def _with_class(self, reading: Reading, asked: Schema) -> Reading:
        """Notes that the reader had just one class's fields, or that it was to name the class and did not."""
        name = self._schema.class_field
        if name is None or reading.error is not None:
            return reading
        if asked.class_field is None:
            return reading.but(asked=tuple(asked.names))
        if self._run.setup.name_class and not match_names([name], reading.fields).spellings:
            return reading.but(fields={name: Answer(reason="It named no class."), **reading.fields})
        return reading

    def _request(self, attempt: Attempt, document: Document, round: Round, number: int) -> Request:
        reply, error, prices = attempt.reading.reply, attempt.reading.error, self._run.setup.prices
        spent = attempt.reading.spent or Spent()
        return Request(
            document_id=document.id,
            repeat=round.repeat,
            sweep=round.sweep,
            attempt=number,
            started=attempt.started.isoformat(timespec="microseconds"),
            seconds=attempt.seconds,
            cached=attempt.cached,
            pages=len(document.pages),
            file_hash=document.hash,
            error=error and _storable(error),
            reply=reply and reply.but(raw=_storable(reply.raw), stderr=reply.stderr and _storable(reply.stderr)),
            cost=prices.of(len(document.pages), reply, failed=error is not None) if prices else spent.cost,
            currency=prices.currency if prices else spent.currency,
            recognisers=attempt.reading.recognisers,
            notices=attempt.reading.notices,
        )

    def _report(self, round: Round) -> None:
        run = self._run
        doing = f"Reading with {run.setup.reader}"
        if round.sweep:
            doing = f"Measuring {round.sweep} at once"
        elif run.measure and round == FIRST:
            doing = f"Warming {run.setup.reader} up"
        elif run.repeats > 1:
            doing += f", repeat {round.repeat} of {run.repeats}"
        self._monitor.report(self._done, self._total, doing)


def _next(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def _pause(reading: Reading, retry: int) -> float | None:
    """Returns the seconds until the next try, or None if no other try could help."""
    if reading.error is None:
        return None
    asked = reading.reply.retry_after if reading.reply else None
    if asked is None:
        return 0 if reading.error == TIMEOUT else None
    return max(asked, 2**retry - 1) if asked <= LONGEST_PAUSE else None


def _storable(text: str) -> str:
    return hide(text).encode(errors="replace").decode()
