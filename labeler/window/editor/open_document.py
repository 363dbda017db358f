"""The document that a view has open: its labels, words and warnings, and the current field and page."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from PySide6.QtCore import QObject, Signal

from labeler.window.session.session import Remark, Session
from projects.editing.document_labels import DocumentLabels
from projects.editing.editor import Step
from projects.editing.table_labels import TableLabels
from projects.editing.warnings import warnings
from projects.review.disagreements import rejection_text, rejections
from schema.documents import Document
from schema.fields import FieldDef
from schema.labels import Label, Place, Slot, Truth
from schema.nesting.titles import title_of
from schema.normalise import Value
from schema.wording import some
from schema.words import PageWords

Mode = Literal["pick", "afresh", "box", "extra_field", "cell"]
"""What the next gesture does: fill the field (from words or afresh), set its box, add an extra field, or its cell."""

_PAGES_FOR_SUMS = 12
"""A sum that doesn't hold looks for the missing amounts on this many first pages, and on those with labels."""


class OpenDocument(QObject):
    changed = Signal()
    opened = Signal()
    turned = Signal()
    """Another page may be shown."""
    revealed = Signal(object)
    """With a box on the shown page that should come into view."""
    leaving = Signal()
    """The current field is about to change."""
    dropped = Signal()
    """The current field has gone, with its row, its document or its place in the schema."""
    read_anew = Signal()
    """The open document has another locale, class or source of words, so what was made of those is stale."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.document: Document | None = None
        self.labels = DocumentLabels(session.schema, Truth())
        self.slot: Slot | None = None
        self.page = 1
        self.remarks: Sequence[Remark] = ()
        self.mode: Mode = "pick"
        self.drawn: tuple[Place, ...] = ()
        """A box that waits for a value to be typed."""
        self._warnings: dict[Slot, str] | None = None
        self._unfinished: set[str] = set()
        """The tables whose suggested rows are partly accepted."""
        self._dismissed: dict[int, frozenset[str]] = {}
        """The suggested rows that were deleted in other documents, so that they don't come back."""
        self._ahead: Sequence[Document] = ()
        session.labels_changed.connect(self._labels_changed)
        session.documents_changed.connect(self.reload)
        session.words.arrived.connect(self._words_arrived)
        session.words.forgotten.connect(self._read_again)

    @property
    def field(self) -> FieldDef | None:
        return self.labels.field(self.slot) if self.slot and self.document else None

    @property
    def class_name(self) -> str | None:
        return self.labels.truth.class_name(self.labels.schema)

    @property
    def is_at_class(self) -> bool:
        return self.slot is not None and self.slot.name == self.labels.schema.class_field

    @property
    def table(self) -> TableLabels | None:
        return self.labels.tables.get(self.slot.name) if self.slot and self.document else None

    @property
    def label(self) -> Label | None:
        return self.labels.label(self.slot) if self.slot else None

    @property
    def shown(self) -> Label | None:
        """The current label, or the suggestion that stands in its place."""
        return self.labels.shown(self.slot) if self.slot else None

    @property
    def shown_places(self) -> tuple[Place, ...]:
        shown = self.shown
        return shown.places if shown else ()

    @property
    def to_choose(self) -> tuple[Value, ...]:
        """Both readings of the current value, if it waits for a choice."""
        return self.labels.to_choose(self.slot) if self.slot else ()

    @property
    def warnings(self) -> dict[Slot, str]:
        """The warning of each slot that has one. They are worked out when first asked for, after the page is drawn."""
        tables = self.labels.tables
        unfinished = {name for name, table in tables.items() if table.label and table.is_open and table.proposed}
        if self._warnings is None or unfinished != self._unfinished:
            self._unfinished = unfinished
            self._warnings = self._find_warnings()
        return self._warnings

    @property
    def words(self) -> PageWords | None:
        return self.session.words.of_page(self.document, self.page) if self.document else None

    def is_in_current_row(self, slot: Slot) -> bool:
        current = self.slot
        return bool(slot.row) and current is not None and (slot.name, slot.row) == (current.name, current.row)

    def open(self, document: Document | None, at: str | Slot = "", remarks: Sequence[Remark] = ()) -> None:
        self.leaving.emit()
        if self.document and self.labels.dismissed:
            self._dismissed[self.document.id] = self.labels.dismissed
        dismissed = self._dismissed.pop(document.id, frozenset()) if document else frozenset[str]()
        self.document = document
        self.remarks = remarks
        self.page = 1
        self.slot = None
        self.labels = DocumentLabels(self.session.schema, Truth(), dismissed=dismissed)
        self._load_truth()
        wanted = Slot(at) if isinstance(at, str) else at
        slot = wanted if wanted in self.labels.slots else self.labels.next_open(None)
        self.select(slot or next(iter(self.labels.lines), None))
        self.opened.emit()

    def reload(self) -> None:
        if self.document:
            before, class_before = self.document, self.class_name
            self.document = next(iter(self.session.project.documents.many([self.document.id])), None)
            self._load_truth()
            if self.document is None:
                self.dropped.emit()
            if self.document and (self.document.pages, self.document.locale) != (before.pages, before.locale):
                self._read_again()
            elif self.document and self.class_name != class_before:
                self._read_again()
                self._tell_of_hidden_labels()
            else:
                self.show_labels(self.labels)

    def _tell_of_hidden_labels(self) -> None:
        if hidden := sorted(self.labels.truth.entries.keys() - {slot.name for slot in self.labels.lines}):
            self.session.said.emit(
                f"Not in this class, and kept in case you change it back: {some(list(map(title_of, hidden)))}."
            )

    def _read_again(self) -> None:
        self._want_words()
        self._warnings = None
        self.show_labels(self.labels)
        self.read_anew.emit()

    def show_labels(self, labels: DocumentLabels) -> None:
        """Shows labels with other suggestions. If the current row has gone, its table's next open one follows."""
        self.labels = labels
        if self.slot not in labels.slots:
            self.mode = "pick"
            self.drawn = ()
            near = [slot for slot in labels.slots if self.slot and slot.name == self.slot.name]
            self.slot = labels.first_open(near) or next(iter(near[-1:] or labels.lines), None)
            self.dropped.emit()
        self.changed.emit()

    def _load_truth(self) -> None:
        document = self.document
        truth = self._stored(document) if document else Truth()
        turns = tuple(page.turn for page in document.pages) if document else ()
        self.labels = replace(self.labels, schema=self.session.schema_for(document, truth), truth=truth, turns=turns)
        self._warnings = None

    def _stored(self, document: Document) -> Truth:
        return self.session.project.labels.get(document.id)

    def _rejected(self) -> dict[Slot, str]:
        found = rejections(self.session.project, self.document.id, self.labels.truth) if self.document else []
        return {Slot(each.name): rejection_text(each) for each in found}

    def _find_warnings(self) -> dict[Slot, str]:
        read = self.session.words.of_document(self.document) if self.document else []
        pages = [page for page in read if self._bears_on_warnings(page.page)]
        found = self._rejected()
        for name, row, column, text in warnings(self.labels.schema, self.labels.truth, pages, self._unfinished):
            slot = Slot(name, row, column if row else "")
            found[slot] = f"{found[slot]} {text}" if slot in found else text
        return found

    def _bears_on_warnings(self, page: int) -> bool:
        return page <= _PAGES_FOR_SUMS or page in self.labels.labelled_pages

    def _labels_changed(self, document_ids: list[int]) -> None:
        if self.document and self.document.id in document_ids and self._stored(self.document) != self.labels.truth:
            self.reload()

    def _words_arrived(self, document_id: int, page: int) -> None:
        if self.document and self.document.id == document_id and (page == self.page or self._bears_on_warnings(page)):
            self._follow_locale()
            self._warnings = None
            self.changed.emit()

    def _follow_locale(self) -> None:
        if (schema := self.session.schema_for(self.document, self.labels.truth)).locale != self.labels.schema.locale:
            self.labels = replace(self.labels, schema=schema)
            self._warnings = None

    def _want_words(self) -> None:
        if self.document:
            unread = self.words is None
            self.session.words.want(self, self.document, self.page, self._ahead)
            self._follow_locale()  # words may come from the cache before they are said to have arrived
            if unread and self.words and self._bears_on_warnings(self.page):
                self._warnings = None

    def look_ahead(self, documents: Sequence[Document]) -> None:
        """Names the documents that are likely to be opened next, so that their words are ready by then."""
        self._ahead = documents
        self._want_words()

    def select(self, slot: Slot | None) -> None:
        self.leaving.emit()
        opening = self.slot is None
        if self.labels.choices:
            self.labels = replace(self.labels, choices={})
        if (asked := self.labels.new_item) and (slot is None or (slot.name, slot.row) != (asked.table, asked.row)):
            self.labels = replace(self.labels, new_item=None)
        self.slot = slot
        self.mode = "pick"
        self.drawn = ()
        self.show_places(self.shown_places, opening=opening)

    def select_change(self, step: Step) -> None:
        """Goes to the first field or cell that an undone or redone step has changed."""
        name = next(iter(step.after))
        slot = self.labels.first_difference(name, step.before[name], step.after[name])
        if slot in self.labels.slots:
            self.select(slot)

    def show_places(self, places: Sequence[Place], *, opening: bool = False) -> None:
        here = [] if opening else [place for place in places if place.page == self.page]
        place = next(iter(here or places), None)
        if opening or (place and place.page != self.page):
            self.show_page(place.page if place else 1)
        else:
            self.changed.emit()
        if place:
            self.revealed.emit(place.box)

    def show_page(self, page: int) -> None:
        self.page = min(max(page, 1), len(self.document.pages)) if self.document else 1
        self._want_words()
        self.changed.emit()
        self.turned.emit()

    def step(self, by: int, *, by_row: bool = False) -> None:
        find = self.labels.in_next_row if by_row else self.labels.beside
        if other := find(self.slot, by):
            self.select(other)

    def set_mode(self, mode: Mode) -> None:
        self.mode = "pick" if mode == self.mode else mode
        self.changed.emit()
