"""The workers that a window's first page waits for. Starting one takes as long as the window, so all go at once."""

from collections.abc import Callable
from importlib import import_module

from projects.pages.ocr_words import warm_up
from projects.pages.words import cached_words
from projects.project import Project
from projects.system.workers import Workers


class EarlyWorker:
    def __init__(self, get_ready: Callable[[], object]) -> None:
        self._get_ready = get_ready
        self._started: Workers | None = None

    def start(self) -> None:
        self._started = Workers(1)
        self._started.submit(self._get_ready)

    def take(self) -> Workers:
        """Returns the worker that was started early, or else a new one. The caller closes it."""
        started, self._started = self._started, None
        return started or Workers(1)


def _import_what_draws() -> None:
    for module in ("projects.pages.render", "projects.pages.pdf"):
        import_module(module)


DRAWING = EarlyWorker(_import_what_draws)
READING = EarlyWorker(warm_up)


def start_for(project: Project) -> None:
    """Starts those that the project is likely to need. People work down the list, so its end is read last."""
    if project.documents.has_pdfs():
        DRAWING.start()
    if listed := project.documents.listing():
        last = project.documents.get(listed[len(listed) - 1])
        if last.type != "digital_pdf" and not cached_words(project.source(last), 1):
            READING.start()
