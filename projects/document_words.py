"""Documents' words: from the cache, or read in workers."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from projects.pages.source import Source
from projects.pages.words import cached_words, page_words
from projects.system.progress import Monitor
from projects.system.workers import TASK_FAILURES, Workers
from projects.truth_and_answers import TruthAndAnswers
from schema.documents import Document
from schema.words import PageWords

_PAGE_SECONDS = 120


def known_words(project: TruthAndAnswers, document: Document) -> list[PageWords] | None:
    """Returns the cached words of all pages, or None if one is unread: a value may be on just that one."""
    source = project.source(document)
    pages = []
    for number in source.page_numbers:
        page = cached_words(source, number)
        if page is None:
            return None
        pages.append(page)
    return pages


def cached_pages(source: Source, numbers: Iterable[int] | None = None) -> list[PageWords]:
    """Returns the words of those pages that have been read: of these pages, or of all."""
    wanted = source.page_numbers if numbers is None else numbers
    pages = (cached_words(source, number) for number in wanted)
    return [page for page in pages if page]


def all_words(source: Source, monitor: Monitor) -> list[PageWords]:
    """Returns the words of every page. Those that the cache lacks are read in workers."""
    pages = {page.page: page for page in cached_pages(source)}
    unread = [(source, number) for number in source.page_numbers if number not in pages]
    with Workers() as workers:
        for (_, number), task in workers.map(page_words, unread, monitor, "Reading pages", arguments=tuple):
            pages[number] = task.result()
    return [pages[number] for number in source.page_numbers]


def read_words(
    project: TruthAndAnswers, documents: Sequence[Document], monitor: Monitor, first: int | None = None
) -> None:
    """Fills the cache, with all pages or the `first` few. A page that can't be read stays unknown."""
    unread = []
    for source in map(project.source, documents):
        unread += [(source, number) for number in source.page_numbers[:first] if cached_words(source, number) is None]
    with Workers(background=True) as workers:
        doing = "Reading the pages' words"
        for _, task in workers.map(_fill_cache, unread, monitor, doing, arguments=tuple, timeout=_PAGE_SECONDS):
            with suppress(*TASK_FAILURES):
                task.result()


def _fill_cache(source: Source, page: int) -> None:
    """Reads a page in a worker, without sending its words back."""
    page_words(source, page)
