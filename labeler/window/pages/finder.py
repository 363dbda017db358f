"""Looks for a text on every page of the open document, between keys, and walks through the hits."""

from collections import deque

from PySide6.QtCore import QObject, QTimer, Signal

from labeler.window.editor.open_document import OpenDocument
from schema.labels import Place
from schema.page.searching import find_text
from schema.text import clean

Hit = tuple[Place, ...]
"""One box a line."""

_WORDS_AT_ONCE = 500
_WORDS_A_PAGE = 25
"""What asking the cache for a page costs, so that a run of unread pages holds up no key either."""


class Finder(QObject):
    changed = Signal()

    def __init__(self, editor: OpenDocument, parent: QObject) -> None:
        super().__init__(parent)
        self._editor, self._words = editor, editor.session.words
        self.text = ""
        self.hits: dict[int, list[Hit]] = {}
        """By page, for those that have any."""
        self.unread: list[int] = []
        """The pages whose words are still to come."""
        self.unreadable: set[int] = set()
        """The pages that failed, or that have writing which OCR can't read."""
        self._to_search: deque[int] = deque()
        self._at: tuple[int, int] | None = None
        """The current hit's page, and its index there."""
        self._goes_to_first = False
        self._between_keys = QTimer(self, interval=0)
        self._between_keys.timeout.connect(self._search_on)
        editor.opened.connect(self._start)
        editor.read_anew.connect(self._start)
        editor.turned.connect(self.stay)
        editor.leaving.connect(self.stay)
        editor.turned.connect(self._ask_for_unread)
        self._words.arrived.connect(self._words_arrived)

    @property
    def count(self) -> int:
        return sum(map(len, self.hits.values()))

    @property
    def current(self) -> Hit:
        return self.hits[self._at[0]][self._at[1]] if self._at else ()

    @property
    def number(self) -> int:
        """The current hit's among all, from 1, or 0 if there is none."""
        if self._at is None:
            return 0
        page, index = self._at
        return sum(len(hits) for other, hits in self.hits.items() if other < page) + index + 1

    @property
    def is_searching(self) -> bool:
        return bool(self._to_search)

    def find(self, text: str) -> None:
        """Starts on the shown page, and goes to the first hit that turns up."""
        self.text = clean(text)
        self._goes_to_first = True
        self._start()

    def step(self, by: int) -> None:
        """Goes to the next or the previous hit, counted from the shown page, and round at the ends."""
        if not self.hits:
            return
        page = self._editor.page
        here = self.hits.get(page, [])
        first = 0 if by > 0 else len(here) - 1
        index = self._at[1] + by if self._at and self._at[0] == page else first
        if not 0 <= index < len(here):
            pages = sorted(self.hits)[::by]
            page = next((other for other in pages if (other - page) * by > 0), pages[0])
            index = 0 if by > 0 else len(self.hits[page]) - 1
        self._go_to(page, index)
        self.changed.emit()

    def _go_to(self, page: int, index: int) -> None:
        self._at = page, index
        self.stay()
        self._editor.show_places(self.current)

    def stay(self) -> None:
        """Once the person has moved, a late hit must not take the page from under them."""
        self._goes_to_first = False

    def _start(self) -> None:
        document = self._editor.document
        self.hits, self.unread, self.unreadable, self._at = {}, [], set(), None
        self._to_search = deque(range(1, len(document.pages) + 1) if document and self.text else ())
        self._to_search.rotate(1 - self._editor.page)
        self._search_on()

    def _search_on(self) -> None:
        spent = 0
        while self._to_search and spent < _WORDS_AT_ONCE:
            spent += _WORDS_A_PAGE + self._search(self._to_search.popleft())
        if self._to_search:
            self._between_keys.start()
        else:
            self._between_keys.stop()
        self._ask_for_unread()
        self.changed.emit()

    def _search(self, page: int) -> int:
        """Searches a page if it has been read. Returns how many words it has."""
        document = self._editor.document
        if document is None or page > len(document.pages):
            return 0
        if self._words.failure(document, page):
            self.unreadable.add(page)
            return 0
        if (words := self._words.if_read(document, page)) is None:
            self.unread.append(page)
            return 0
        if words.unread:
            self.unreadable.add(page)
        if hits := find_text(words, self.text):
            self.hits[page] = hits
            if self._goes_to_first:
                self._go_to(page, 0)
        return len(words.words)

    def _ask_for_unread(self) -> None:
        if document := self._editor.document:
            self._words.ask_for(document, [page for page in self.unread if page <= len(document.pages)])

    def _words_arrived(self, document_id: int, page: int) -> None:
        document = self._editor.document
        if document and document.id == document_id and page in self.unread:
            self.unread.remove(page)
            self._to_search.append(page)
            self._between_keys.start()
