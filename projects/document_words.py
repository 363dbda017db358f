"""Documents' words: from the cache, or read in workers."""

from collections.abc import Sequence

from projects.pages.source import Source
from projects.pages.words import cached_words, page_words
from projects.project import Project
from projects.system.progress import Monitor
from projects.system.workers import WorkerError, Workers
from schema.documents import Document
from schema.errors import Refusal
from schema.words import PageWords

_PAGE_SECONDS = 120
_WAKE_SECONDS = 0.2


def known_words(project: Project, document: Document) -> list[PageWords] | None:
    """None unless every page has been read, as a value may be on the one that hasn't."""
    source, pages = project.source(document), []
    for number in source.page_numbers:
        if (page := cached_words(source, number)) is None:
            return None
        pages.append(page)
    return pages


def read_words(project: Project, documents: Sequence[Document], monitor: Monitor, first: int | None = None) -> None:
    """Fills the cache, with all pages or the `first` few. A page that can't be read stays unknown."""
    sources = map(project.source, documents)
    pages = ((each, page) for each in sources for page in each.page_numbers[:first])
    wanted = [(each, page) for each, page in pages if cached_words(each, page) is None]
    with Workers(background=True) as workers:
        tasks = [workers.submit(_read, source, page, timeout=_PAGE_SECONDS) for source, page in wanted]
        for done, task in enumerate(tasks):
            while True:
                monitor.report(done, len(tasks), "Reading the pages' words")
                try:
                    task.result(_WAKE_SECONDS)
                except TimeoutError:
                    continue
                except (Refusal, WorkerError):
                    pass
                break


def _read(source: Source, page: int) -> None:
    page_words(source, page)
