"""The labels that the grid lists, and the items of those in view."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from labeler.window.by_field.items import EXTRA_FIELDS, TileItem, targets
from labeler.window.session.session import Session
from labeler.window.session.suggester import SuggestionRequest
from projects.editing.suggestions import Suggestions
from projects.pages.words import cached_words
from projects.review.disagreements import rejection_text, rejections
from projects.store.queries import by_field
from projects.store.queries.by_field import FieldOrColumn, Show, Spot, extra_field_spots
from schema.fields import FieldDef
from schema.words import PageWords

STRETCH = 500
"""Documents looked through between two turns of the event loop."""


class LabelListing(QObject):
    """Lists one field's labels. One stays listed once it is checked, so that no tile moves under the person's eyes."""

    grew = Signal()
    changed = Signal()
    """An item in view did."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.target: FieldOrColumn | None = None
        self.spots: list[Spot] = []
        self.reached = 0
        """The id up to which documents have been looked through."""
        self.complete = True
        self._show: Show = "open"
        self._items: dict[Spot, TileItem | None] = {}
        self._requests: dict[int, SuggestionRequest] = {}
        self._suggested: dict[int, Suggestions] = {}
        self._words: dict[tuple[int, int], PageWords | None] = {}
        self._compare = QTimer(self, singleShot=True, interval=0)
        self._compare.timeout.connect(self._compare_next)
        self._more = QTimer(self, singleShot=True, interval=0)
        self._more.timeout.connect(self._list_more)
        session.labels_changed.connect(self._labels_changed)
        session.documents_changed.connect(self._documents_changed)
        session.words.arrived.connect(self._words_arrived)

    @property
    def field(self) -> FieldDef | None:
        return targets(self._session.schema).get(self.target) if self.target else None

    def start(self, target: FieldOrColumn | None, show: Show = "open") -> None:
        self.target, self._show = target, show
        self.spots = []
        self.reached = 0
        self.keep([])
        self._list_more()

    def stop(self) -> None:
        self.target = None
        self.spots = []
        self._more.stop()
        self.keep([])

    def _list_more(self) -> None:
        database = self._session.project.database
        last = by_field.last_document_id(database)
        until = min(self.reached + STRETCH, last)
        if self.target:
            stretch = self._show, self.reached, until
            is_extra = self.target == EXTRA_FIELDS
            found = (
                extra_field_spots(database, *stretch) if is_extra else by_field.spots(database, self.target, *stretch)
            )
            self.spots += found
        self.reached = until
        self.complete = until == last or not self.target
        if not self.complete:
            self._more.start()
        self.grew.emit()

    def index_near(self, spot: Spot) -> int:
        """Returns the index of that spot, or else of the first from its document on."""
        first = bisect_left(self.spots, spot[0], key=lambda each: each[0])
        last = bisect_left(self.spots, spot[0] + 1, key=lambda each: each[0])
        return self.spots.index(spot, first) if spot in self.spots[first:last] else first

    def keep(self, spots: Sequence[Spot]) -> None:
        """Forgets every other item, and stops waiting for its suggestion."""
        documents = {document_id for document_id, _ in spots}
        self._items = {spot: item for spot, item in self._items.items() if spot in spots}
        self._words = {key: words for key, words in self._words.items() if key[0] in documents}
        self._suggested = {key: each for key, each in self._suggested.items() if key in documents}
        for document_id in self._requests.keys() - documents:
            self._requests.pop(document_id).cancel()

    def item(self, spot: Spot) -> TileItem | None:
        """Returns the spot's item, or None if its document or row has been removed."""
        if spot not in self._items:
            self._items[spot] = self._load(*spot)
        return self._items[spot]

    def _load(self, document_id: int, row: str) -> TileItem | None:
        if (item := self._stored_item(document_id, row)) is None or item.is_gone:
            return None
        if not (item.stored or row):
            item = self._with_suggestion(item)
        pages = [words for (owner, _), words in self._words.items() if words and owner == document_id]
        self._compare.start()
        rejected = [
            rejection_text(each)
            for each in rejections(self._session.project, item.document.id, item.truth)
            if each.name == item.target.name
        ]
        found = item.find_warnings(pages)
        return replace(item, warnings=(*rejected, *found), rejected=bool(rejected))

    def _stored_item(self, document_id: int, row: str) -> TileItem | None:
        project = self._session.project
        if not (self.target and (documents := project.documents.many([document_id]))):
            return None
        truth = project.labels.get(document_id)
        schema = self._session.schema_for(documents[0], truth)
        if self.target == EXTRA_FIELDS:
            extra = next((each for each in truth.field_defs(schema) if each.name == row), None)
            return TileItem(schema, documents[0], truth, FieldOrColumn(row), extra, is_extra=True) if extra else None
        field = self.field if self.target.name in schema.names else None  # its class may just have changed
        return TileItem(schema, documents[0], truth, self.target, field, row) if field else None

    def _with_suggestion(self, item: TileItem) -> TileItem:
        document = item.document
        if (asked := self._requests.get(document.id)) and asked.document.locale != document.locale:
            self._requests.pop(document.id).cancel()
            self._suggested.pop(document.id, None)
        if document.id not in self._requests:
            self._requests[document.id] = self._session.suggester.request(document, partial(self._arrived, document.id))
        if (suggestions := self._suggested.get(document.id)) is None:
            return replace(item, waiting=True)
        return replace(item, suggestion=suggestions.first(item.target.name))

    def _arrived(self, document_id: int, suggestions: Suggestions) -> None:
        # The first stays: a value must not change between the person's glance and their key.
        self._suggested.setdefault(document_id, suggestions)
        self._labels_changed([document_id])

    def _compare_next(self) -> None:
        """Fetches one more page's words, for the warnings. Only known words do: OCR would take longer than checking."""
        session = self._session
        for item in filter(None, self._items.values()):
            if item.places and (key := (item.document.id, item.places[0].page)) not in self._words:
                words = session.words.of_page(item.document, key[1])
                self._words[key] = words or cached_words(session.project.source(item.document), key[1])
                self._labels_changed([item.document.id])
                self._compare.start()
                return

    def _words_arrived(self, document_id: int, page: int) -> None:
        self._words.pop((document_id, page), None)
        self._labels_changed([document_id])  # they may tell its locale
        self._compare.start()

    def _labels_changed(self, document_ids: list[int]) -> None:
        changed = set(document_ids)
        if stale := [spot for spot in self._items if spot[0] in changed]:
            for spot in stale:
                del self._items[spot]
            self.changed.emit()

    def _documents_changed(self) -> None:
        if self.target:
            self._labels_changed([document_id for document_id, _ in self._items])
            self._more.start()
