"""Writing something for each of many documents, in workers."""

from collections.abc import Callable, Sequence
from concurrent.futures import wait
from typing import Any, TypeVar

from projects.system.progress import Monitor
from projects.system.workers import WorkerError, Workers
from schema.errors import Refusal

T = TypeVar("T")

DOCUMENT_SECONDS = 1800


def in_workers(function: Callable[..., T], calls: Sequence[tuple[str, tuple[Any, ...]]], monitor: Monitor) -> list[T]:
    """Each call is a document's name and the arguments."""
    with Workers() as workers:
        tasks = [workers.submit(function, *arguments, timeout=DOCUMENT_SECONDS) for _, arguments in calls]
        for done, ((name, _), task) in enumerate(zip(calls, tasks, strict=True)):
            monitor.report(done, len(calls), "Writing the documents")
            while not wait([task], timeout=0.1).done:
                monitor.stop_if_cancelled()
            try:
                task.result()
            except (Refusal, WorkerError) as error:
                raise Refusal(f"{name} can't be exported: {error}") from None
        return [task.result() for task in tasks]
