"""The words that DocILE's metric and a token classifier see: the set's own if it came with any, or else ours."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import wait
from typing import Literal, NamedTuple

from projects.pages.words import cached_words, page_words
from projects.system.progress import Monitor
from projects.system.workers import Task, WorkerError, Workers
from projects.truth_and_answers import TruthAndAnswers
from schema.documents import Document
from schema.errors import Refusal
from schema.words import PageWords

WordsOrigin = Literal["set", "unsnapped", "own"]
PAGE_SECONDS = 300


class DocumentWords(NamedTuple):
    pages: dict[int, PageWords]
    whose: WordsOrigin


def words_of(
    project: TruthAndAnswers, wanted: Iterable[tuple[Document, Iterable[int]]], monitor: Monitor
) -> Iterator[DocumentWords]:
    """For each document, the pages asked for. Those not yet read are read in workers, a few documents ahead."""
    ahead: deque[tuple[Document, DocumentWords, dict[int, Task[PageWords]]]] = deque()
    with Workers() as workers:
        for document, numbers in wanted:
            source = project.source(document)
            pages = [number for number in numbers if number in source.page_numbers]
            found = _known(project, document, pages)
            unread = (number for number in pages if number not in found.pages)
            tasks = {number: workers.submit(page_words, source, number, timeout=PAGE_SECONDS) for number in unread}
            ahead.append((document, found, tasks))
            if len(ahead) > 2 * workers.count:
                yield _awaited(*ahead.popleft(), monitor)
        while ahead:
            yield _awaited(*ahead.popleft(), monitor)


def _known(project: TruthAndAnswers, document: Document, numbers: list[int]) -> DocumentWords:
    if (given := project.set_words.get(document.id)) is None:
        source = project.source(document)
        return DocumentWords({number: page for number in numbers if (page := cached_words(source, number))}, "own")
    pages = {}
    for number in numbers:
        words, shape = given.pages[number - 1] if number <= len(given.pages) else (), document.pages[number - 1]
        pages[number] = PageWords(number, words, shape.width / shape.height, source="ocr")
    return DocumentWords(pages, "set" if given.snapped else "unsnapped")


def _awaited(
    document: Document, found: DocumentWords, tasks: dict[int, Task[PageWords]], monitor: Monitor
) -> DocumentWords:
    for number, task in tasks.items():
        while not wait([task], timeout=0.1).done:
            monitor.stop_if_cancelled()
        try:
            found.pages[number] = task.result()
        except (Refusal, WorkerError) as error:
            raise Refusal(f"The words of {document.name}, page {number}, can't be read: {error}") from None
    return found
