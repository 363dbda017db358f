"""Words of pages for the window, which never waits for them."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from itertools import islice
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from labeler.window.kit.jobs import Relay
from labeler.window.session.pictures import PAGE_SECONDS
from projects import early_workers
from projects.pages.ocr_words import warm_up
from projects.pages.words import cached_words, page_words
from projects.project import Project
from projects.system.workers import MAX_DEFAULT_WORKERS, Task, Workers, usable_cores
from schema.documents import Document, Page
from schema.geometry import Box
from schema.locale.evidence import FIRST_PAGES, document_locale
from schema.locales import Locale
from schema.words import PageWords

PAGES_OF_WORDS = 400
PAGES_OF_A_DOCUMENT = 300
PAGES_AHEAD = 40
NEAR_PAGES = 10

_WordsKey = tuple[int, int, Page, str | None]


class Words(QObject):
    """Reads the shown page at once. Then come those near it, the documents ahead, and the open document's others."""

    read = Signal(int, int)
    """Comes before `arrived`, for a page that the project's cache didn't have."""
    arrived = Signal(int, int)
    """With the document's id and the page. Also when reading failed."""
    forgotten = Signal()

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project
        self._relay = Relay(self)
        self.workers = early_workers.READING.take()
        """For what the person is waiting for, which so never queues behind a page ahead."""
        self._background = Workers(max(1, min(usable_cores(), MAX_DEFAULT_WORKERS) - 1), background=True)
        self._kept: OrderedDict[_WordsKey, PageWords] = OrderedDict()
        self._locales: OrderedDict[tuple[str | None, tuple[_WordsKey, ...]], Locale] = OrderedDict()
        self._failures: dict[_WordsKey, str] = {}
        self._tasks: dict[_WordsKey, Task[PageWords]] = {}
        self._wanted: list[tuple[Document, int]] = []
        self._shown: dict[int, _WordsKey] = {}
        self._between_keys = QTimer(self, singleShot=True, interval=1)
        self._between_keys.timeout.connect(self._ask_for_more)
        self._is_warm = self._closed = False

    def of_page(self, document: Document, page: int) -> PageWords | None:
        return self._kept.get(_key(document, page))

    def of_document(self, document: Document) -> list[PageWords]:
        """Returns the pages that have been read so far."""
        pages = (self.of_page(document, page) for page in range(1, len(document.pages) + 1))
        return [page for page in pages if page]

    def locale(self, document: Document) -> Locale:
        """Returns the document's locale, from those of its first pages that have been read so far."""
        pages = {}
        for page in _first_pages(document):
            if self._load_cached(document, page) and (words := self.of_page(document, page)):
                pages[_key(document, page)] = words
        key = (document.locale, tuple(pages))
        if key not in self._locales:
            self._locales[key] = document_locale(list(pages.values()), document.locale)
            if len(self._locales) > PAGES_OF_WORDS:
                self._locales.popitem(last=False)
        return self._locales[key]

    def failure(self, document: Document, page: int) -> str | None:
        return self._failures.get(_key(document, page))

    def is_reading(self, document: Document) -> bool:
        """Returns whether more of the document's pages are going to arrive."""
        return any(each.id == document.id for _, each, _ in self._unread())

    def need(self, document: Document) -> bool:
        """Returns whether the document's first pages have been read. If not, they are asked for."""
        pages = _first_pages(document)
        for page in pages:
            if not self._load_cached(document, page) and not self.failure(document, page):
                self._ask(self._background, document, page, page)
        return all(self.of_page(document, page) or self.failure(document, page) for page in pages)

    def if_read(self, document: Document, page: int) -> PageWords | None:
        """Returns a page's words from memory or the project's cache. It keeps none, so it may go through any number."""
        return self.of_page(document, page) or cached_words(self._project.source(document), page)

    def ask_for(self, document: Document, pages: Sequence[int]) -> None:
        """Queues the first few of these pages, behind all that is wanted. `want` may take them back."""
        for page in () if self._closed else pages[: 2 * self._background.count + 1]:
            if _key(document, page) not in self._tasks:
                self._ask(self._background, document, page, len(self._wanted) + 1)

    def _load_cached(self, document: Document, page: int) -> bool:
        key = _key(document, page)
        if key not in self._kept and (words := cached_words(self._project.source(document), page)):
            self._keep(key, words)
        return key in self._kept

    def want(self, view: object, document: Document, page: int, ahead: Sequence[Document] = ()) -> None:
        """Replaces whatever was wanted before, but for the pages that other views show."""
        if self._closed:
            return
        shown, left = _key(document, page), self._shown.get(id(view))
        self._shown[id(view)] = shown
        self._wanted = _reading_order(document, page, ahead)
        keys = {*self._shown.values(), *(_key(*each) for each in self._wanted)}
        stale = self._tasks.keys() - keys
        if shown != left:  # each now belongs in the other queue
            stale.update(key for key in self._tasks if key in (shown, left))
        for key in stale:
            if self._tasks[key].cancel():
                del self._tasks[key]
        for key in keys & self._kept.keys():
            self._kept.move_to_end(key)
        if not self._load_cached(document, page):
            self._ask(self.workers, document, page, 0)
        self._between_keys.start()

    def _ask_for_more(self) -> None:
        """Takes one wanted page from the cache, or queues a few. All of a long document's would hold up a key."""
        for priority, document, page in islice(self._unread(), 2 * self._background.count + 1):
            if _key(document, page) not in self._tasks and self._load_cached(document, page):
                self._between_keys.start()
                self.arrived.emit(document.id, page)
                return
            self._ask(self._background, document, page, priority)

    def _unread(self) -> Iterator[tuple[int, Document, int]]:
        """Yields the wanted pages that are still to be read, each after its priority."""
        for priority, (document, page) in enumerate(self._wanted, 1):
            key = _key(document, page)
            if key not in self._kept and key not in self._failures:
                yield priority, document, page

    def _ask(self, workers: Workers, document: Document, page: int, priority: int) -> None:
        key = _key(document, page)
        if key in self._tasks:
            self._tasks[key].prioritise(priority)
        else:
            source = self._project.source(document)
            self._tasks[key] = workers.submit(page_words, source, page, priority=priority, timeout=PAGE_SECONDS)
            self._relay.when_done(self._tasks[key], lambda done: self._arrived(key, done))

    def _arrived(self, key: _WordsKey, future: Future[PageWords]) -> None:
        if self._closed or self._tasks.get(key) is not future:
            return
        del self._tasks[key]
        try:
            self._keep(key, future.result())
        except Exception as error:
            self._failures[key] = str(error)
        else:
            self._warm_up_after(future.result())
            self.read.emit(key[0], key[1])
        self._between_keys.start()
        self.arrived.emit(key[0], key[1])

    def _warm_up_after(self, words: PageWords) -> None:
        """Has OCR loaded for the shown page once any page has needed it, so that a jump to an unread one is quick."""
        if words.source == "ocr" and not self._is_warm:
            self._is_warm = True
            self.workers.submit(warm_up, priority=1)

    def _keep(self, key: _WordsKey, words: PageWords) -> None:
        self._kept[key] = words
        self._failures.pop(key, None)
        if len(self._kept) > PAGES_OF_WORDS:
            del self._kept[next(oldest for oldest in self._kept if oldest not in self._shown.values())]

    def forget(self) -> None:
        """Drops all words, for when other scripts can be read. The project's cache still serves unaffected pages."""
        for task in self._tasks.values():
            task.cancel()
        for known in (self._tasks, self._kept, self._failures, self._locales):
            known.clear()
        self.forgotten.emit()

    def look_at(
        self, reader: Callable[..., Any], document: Document, page: int, box: Box, then: Callable[[Any], object]
    ) -> None:
        """Runs `reader(source, page, box)` before all else. `then` gets None if the region can't be read."""

        def arrived(future: Future[Any]) -> None:
            if not self._closed:
                then(None if future.exception() else future.result())

        source = self._project.source(document)
        self._relay.when_done(self.workers.submit(reader, source, page, box, priority=-1, timeout=60), arrived)

    def close(self) -> None:
        self._closed = True
        self._between_keys.stop()
        self.workers.close()
        self._background.close()


def _first_pages(document: Document) -> range:
    return range(1, min(len(document.pages), FIRST_PAGES) + 1)


def _reading_order(document: Document, page: int, ahead: Sequence[Document]) -> list[tuple[Document, int]]:
    nearest_first = sorted(range(1, len(document.pages) + 1), key=lambda other: abs(other - page))
    own = [(document, number) for number in nearest_first[:PAGES_OF_A_DOCUMENT]]
    later = [(other, number) for other in ahead for number in _first_pages(other)]
    return own[:NEAR_PAGES] + later[:PAGES_AHEAD] + own[NEAR_PAGES:]


def _key(document: Document, page: int) -> _WordsKey:
    return document.id, page, document.pages[page - 1], document.locale
