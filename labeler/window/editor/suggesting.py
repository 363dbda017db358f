"""Keeps the open document's suggestions fresh, and has the next document's ready."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.typing import Typing
from labeler.window.session.suggester import SuggestionRequest
from projects.editing.suggestions import Suggestions, keeping_shown
from projects.editing.table_labels import TableLabels
from projects.suggest.learning.service import OFF
from schema.documents import Document
from schema.labels import Place, Row, Slot
from schema.locale.evidence import FIRST_PAGES
from schema.per_row import per_row

_LONG_PAGES = 12
"""A longer document gets suggestions at a glance first: 0.3 s for 300 pages, where reading them all takes 13."""


def _is_long(document: Document) -> bool:
    return len(document.pages) > _LONG_PAGES


_Shape = frozenset[tuple[str, tuple[Place, ...] | None]]
"""A row's columns with their boxes. A typed cell has None, which stands for any."""


def _shapes(rows: Iterable[Row]) -> set[_Shape]:
    def shape(row: Row) -> _Shape:
        return frozenset((name, None if cell.origin == "typed" else cell.places) for name, cell in row.cells.items())

    return set(per_row(rows, shape))


def _is_among(shape: _Shape, others: Iterable[_Shape]) -> bool:
    boxed = {cell for cell in shape if cell[1] is not None}
    return any(boxed <= other and dict(other).keys() == dict(shape).keys() for other in others)


class Suggesting(QObject):
    def __init__(self, editor: LabelEditor, typing: Typing) -> None:
        super().__init__(editor)
        self._rows_asked_with: dict[str, set[_Shape]] = {}
        self._editor, self._typing = editor, typing
        self._request: SuggestionRequest | None = None
        self._early = False
        """The suggestions shown were made beforehand or at a glance, and better ones are on their way."""
        self._next: Document | None = None
        self._next_request: SuggestionRequest | None = None
        self._prepared: tuple[Document, Suggestions] | None = None
        self._answering: dict[int, list[int]] = {}
        """The runs that had answers for the open and the next document, when their suggestions were asked for."""
        self._has_news = False
        """The suggestions that are on their way know of answers that the shown ones don't."""
        self._is_untouched = False
        """The document has just opened on its first field to do, and has no suggestions yet."""
        self._new_pages = 0
        """How many of the open document's pages have been read since its suggestions were asked for."""
        session = editor.session
        editor.opened.connect(self._opened)
        for event in (editor.leaving, editor.edited):
            event.connect(self._touched)
        session.runs_changed.connect(self._runs_changed)
        for signal in (session.schema_changed, session.suggester.source_changed):
            signal.connect(self._forget_prepared)
        for signal in (editor.opened, editor.read_anew, session.schema_changed, session.suggester.source_changed):
            signal.connect(self._start_over)
        session.suggester.caught_up.connect(self._ask)
        session.words.read.connect(self._page_read)
        session.words.arrived.connect(self._ask_with_new_pages)
        editor.edited.connect(self._edited)
        editor.changed.connect(self._ask_in_table)

    def _opened(self) -> None:
        self._is_untouched = self._editor.slot == self._editor.labels.next_open(None)

    def _touched(self) -> None:
        self._is_untouched = False

    def _request_for(
        self, document: Document, then: Callable[[Suggestions], object], *, urgent: bool, at_a_glance: bool
    ) -> SuggestionRequest:
        session = self._editor.session
        kept = [each.id for each in (self._editor.document, self._next) if each]
        self._answering = {key: runs for key, runs in self._answering.items() if key in kept}
        self._answering[document.id] = session.project.runs.answering(document.id)
        return session.suggester.request(document, then, urgent=urgent, at_a_glance=at_a_glance)

    def _runs_changed(self) -> None:
        if self._next_request and self._has_other_answers(self._next):
            self._forget_prepared()
            self.prepare(self._next)
        if self._request and self._has_other_answers(self._editor.document):
            self._has_news = bool(self._editor.labels.suggestions.fields) and not self._early
            self._ask(even_if_checked=True)

    def _has_other_answers(self, document: Document | None) -> bool:
        runs = self._editor.session.project.runs
        return document is not None and runs.answering(document.id) != self._answering.get(document.id)

    def _start_over(self) -> None:
        editor = self._editor
        if editor.labels.suggestions != Suggestions():
            editor.show_labels(replace(editor.labels, suggestions=Suggestions()))
        prepared = self._prepared
        self._forget_prepared()
        self._ask(is_first=True)
        self._early = self._has_news = False
        if prepared and prepared[0] == editor.document and editor.awaits_suggestions:
            self._show(prepared[1])
            self._early = True

    def prepare(self, document: Document | None) -> None:
        """Has suggestions ready for the document that is likely to be opened next, once this one has its own."""
        if document != self._next:
            self._forget_prepared()
        self._next, suggester = document, self._editor.session.suggester
        is_busy = self._next_request or self._editor.awaits_suggestions
        if document and document != self._editor.document and not (is_busy or suggester.source == OFF):
            keep = partial(self._keep, document)
            self._next_request = self._request_for(document, keep, urgent=False, at_a_glance=_is_long(document))

    def _keep(self, document: Document, suggestions: Suggestions) -> None:
        self._prepared = (document, suggestions)

    def _forget_prepared(self) -> None:
        if self._next_request:
            self._next_request.cancel()
        self._next_request = self._prepared = None

    def _page_read(self, document_id: int, page: int) -> None:
        editor = self._editor
        was_awaited = editor.awaits_suggestions and page <= FIRST_PAGES
        if editor.document and editor.document.id == document_id and not was_awaited:
            self._new_pages += 1

    def _ask_with_new_pages(self) -> None:
        """Asks again once the pages that are read have doubled, or are all. Each time goes through all of them."""
        editor, words = self._editor, self._editor.session.words
        if not (editor.document and self._new_pages) or editor.awaits_suggestions:
            return
        if 2 * self._new_pages >= len(words.of_document(editor.document)) or not words.is_reading(editor.document):
            self._ask()

    def _edited(self, names: list[str]) -> None:
        tables = self._editor.labels.tables
        if any(self._has_learned_from(tables[name]) for name in names if name in tables):
            self._ask(even_if_checked=True)

    def _has_learned_from(self, table: TableLabels) -> bool:
        """Returns whether an edit says something new of the table's layout, as accepting or retyping does not.

        Until one does, the other suggested rows stay as the person has read them.
        """
        if not table.proposed:
            return True
        known = self._rows_asked_with.get(table.definition.name, set())
        stored = _shapes(table.stored.values())
        expected = known | _shapes(table.proposal or ())
        return len(stored) < len(known) or not all(_is_among(shape, expected) for shape in stored - expected)

    def _ask_in_table(self) -> None:
        """Asks for rows once someone enters an unlabelled table, since a checked document gets no suggestions."""
        editor = self._editor
        if self._request is None and editor.table and not editor.table.label and editor.session.suggester.source != OFF:
            self._ask(even_if_checked=True)

    def _ask(self, *, even_if_checked: bool = False, is_first: bool = False) -> None:
        editor = self._editor
        if self._request:
            self._request.cancel()
        document, suggester = editor.document, editor.session.suggester
        wanted = even_if_checked or (document is not None and document.progress.status != "checked")
        editor.awaits_suggestions = wanted and suggester.source != OFF
        self._request, self._new_pages = None, 0
        self._rows_asked_with = {name: _shapes(table.rows) for name, table in editor.labels.truth.tables.items()}
        if not (document and editor.awaits_suggestions):
            return
        if is_first and _is_long(document):
            self._request = self._request_for(document, self._glanced, urgent=True, at_a_glance=True)
        else:
            self._request = self._request_for(document, self._arrived, urgent=not _is_long(document), at_a_glance=False)

    def _glanced(self, new: Suggestions) -> None:
        """Shows them, and has all pages read once the next document's suggestions are ready."""
        self._new_pages = 0
        self._arrived(new)
        self._ask(even_if_checked=True)
        self._early = True

    def _arrived(self, new: Suggestions) -> None:
        self._editor.awaits_suggestions = False
        self._show(new)
        self._early = self._has_news = False
        self.prepare(self._next)
        self._ask_with_new_pages()

    def _show(self, new: Suggestions) -> None:
        editor = self._editor
        before = self._target()
        if editor.slot and editor.labels.suggestion(editor.slot) and not self._gives_way():
            new = self._keeping_current(new, editor.slot)
        table = editor.table
        editor.show_labels(replace(editor.labels, suggestions=new))
        if table and table.stored and table.proposed and editor.table:
            self._tell_of_changed_rows(table, editor.table)
        if self._is_untouched and self._typing.text is None:
            self._go_to_first()
        if before != self._target() and self._typing.text is None:
            editor.target_changed.emit()
            if not self._has_news:  # the person may be searching another page
                editor.show_places(editor.shown_places)

    def _tell_of_changed_rows(self, before: TableLabels, now: TableLabels) -> None:
        if now.proposed and _shapes(before.proposed.values()) != _shapes(now.proposed.values()):
            self._editor.session.said.emit("The other suggested rows have changed to follow yours. Read them again.")

    def _go_to_first(self) -> None:
        """Goes to a field that readers differ on, if there is one. Later suggestions never move the person."""
        editor = self._editor
        self._is_untouched = False
        first = editor.labels.next_open(None)
        if first and first != editor.slot and editor.mode == "pick" and not editor.drawn:
            editor.select(first)

    def _gives_way(self) -> bool:
        """Returns whether the shown suggestion may be replaced.

        An early one doesn't know the last document's checks yet, so it gives way unless the person is at it.
        """
        editor = self._editor
        is_at_it = editor.labels.choices or editor.table or self._typing.text is not None
        return self._early and not is_at_it

    def _keeping_current(self, new: Suggestions, slot: Slot) -> Suggestions:
        """Returns the new suggestions with the field or row that the person is looking at left as it was."""
        labels, table = self._editor.labels, self._editor.table
        if kept := labels.suggestions.fields.get(slot.name):
            if self._has_news and not labels.choices:
                kept = keeping_shown(labels.fields[slot.name], kept, new.fields.get(slot.name, ()))
            new = new.but(fields={**new.fields, slot.name: kept})
        if table:
            rows = replace(labels, suggestions=new).tables[slot.name].keeping(table.row(slot.row))
            new = new.but(tables={**new.tables, slot.name: rows})
        return new

    def _target(self) -> object:
        """Returns a value that changes whenever what Enter would check does."""
        slot, label, table = self._editor.slot, self._editor.shown, self._editor.table
        shown = (label.value, label.reason, label.places) if label else None
        whole_table = None
        if table and slot and not slot.row:
            whole_table = (table.is_open, bool(table.proposed))
        return slot, shown, whole_table

    def cycle(self, by: int) -> None:
        editor = self._editor
        labels, slot = editor.labels, editor.slot
        if slot is None or not labels.suggestions.fields.get(slot.name):
            if not (labels.suggestions.fields or editor.awaits_suggestions):
                self._ask(even_if_checked=True)
            waiting = "The suggestions are on their way." if editor.awaits_suggestions else "Nothing is suggested here."
            editor.session.said.emit(waiting)
            return
        choice = labels.choices.get(slot.name, 0) + by if labels.suggestion(slot) else 0
        editor.labels = replace(labels, choices={slot.name: choice})
        editor.show_places(editor.shown_places)
