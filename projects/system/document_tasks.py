"""Writing something for each of many documents, in workers."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from projects.system.progress import Monitor
from projects.system.workers import WorkerError, Workers
from schema.errors import Refusal

T = TypeVar("T")

DOCUMENT_SECONDS = 1800


def in_workers(function: Callable[..., T], calls: Sequence[tuple[str, tuple[Any, ...]]], monitor: Monitor) -> list[T]:
    """Returns the results, or refuses at the first failure. A call is a document's name and the arguments."""
    results = []
    with Workers() as workers:
        doing = "Writing the documents"
        tasks = workers.map(function, calls, monitor, doing, arguments=lambda call: call[1], timeout=DOCUMENT_SECONDS)
        for (name, _), task in tasks:
            try:
                results.append(task.result())
            except (Refusal, WorkerError) as error:
                raise Refusal(f"{name} can't be exported: {error}") from None
    return results
