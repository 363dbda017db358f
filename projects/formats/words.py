"""The words that DocILE's metric and a token classifier see: the set's own if it came with any, or else ours."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal, NamedTuple

from projects.pages.source import Source
from projects.pages.words import cached_words, page_words
from projects.store.set_words import GivenWords
from projects.system.progress import Monitor
from projects.system.workers import WorkerError, Workers
from projects.truth_and_answers import TruthAndAnswers
from schema.documents import Document
from schema.errors import Refusal
from schema.words import PageWords

WordsOrigin = Literal["set", "unsnapped", "own"]
PAGE_SECONDS = 300
_DOCUMENTS_AHEAD = 32
"""For each worker. Their words are held in memory together."""


class DocumentWords(NamedTuple):
    pages: dict[int, PageWords]
    whose: WordsOrigin


class _Request(NamedTuple):
    name: str
    words: DocumentWords
    """Those that are known so far."""
    unread: list[tuple[Source, int]]


def words_of(
    project: TruthAndAnswers, wanted: Iterable[tuple[Document, Iterable[int]]], monitor: Monitor
) -> Iterator[DocumentWords]:
    """Yields the pages asked for of each document, reading new ones in workers. The caller reports the progress."""
    requests = (_request(project, document, numbers) for document, numbers in wanted)
    with Workers() as workers:
        while batch := list(islice(requests, _DOCUMENTS_AHEAD * workers.count)):
            unread = [page for request in batch for page in request.unread]
            tasks = workers.map(page_words, unread, monitor.silent(), "", arguments=tuple, timeout=PAGE_SECONDS)
            for request in batch:
                for (_, number), task in islice(tasks, len(request.unread)):
                    try:
                        request.words.pages[number] = task.result()
                    except (Refusal, WorkerError) as error:
                        raise Refusal(f"The words of {request.name}, page {number}, can't be read: {error}") from None
                yield request.words


def all_words_of(project: TruthAndAnswers, documents: Iterable[Document], monitor: Monitor) -> Iterator[DocumentWords]:
    """Like `words_of`, for every page."""
    return words_of(project, ((each, range(1, len(each.pages) + 1)) for each in documents), monitor)


def _request(project: TruthAndAnswers, document: Document, wanted: Iterable[int]) -> _Request:
    source = project.source(document)
    numbers = [number for number in wanted if number in source.page_numbers]
    if given := project.set_words.get(document.id):
        return _Request(document.name, _given_pages(document, given, numbers), [])
    cached = {number: cached_words(source, number) for number in numbers}
    pages = {number: page for number, page in cached.items() if page}
    unread = [(source, number) for number in numbers if number not in pages]
    return _Request(document.name, DocumentWords(pages, "own"), unread)


def _given_pages(document: Document, given: GivenWords, numbers: list[int]) -> DocumentWords:
    pages = {}
    for number in numbers:
        words = given.pages[number - 1] if number <= len(given.pages) else ()
        size = document.pages[number - 1]
        pages[number] = PageWords(number, words, size.width / size.height, source="ocr")
    return DocumentWords(pages, "set" if given.snapped else "unsnapped")
