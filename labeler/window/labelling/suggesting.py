"""Keeps the open document's suggestions fresh, and has the next document's ready."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from labeler.window.labelling.desk import Desk
from labeler.window.labelling.typing import Typing
from labeler.window.session import Session
from labeler.window.suggester import LEARNED, OFF, RUN_PREFIX, Request
from labeler.window.widgets import DropDown, Text
from schema.documents import Document
from schema.suggestions import Suggestions
from schema.wording import plural


class Suggesting(QObject):
    def __init__(self, desk: Desk, typing: Typing) -> None:
        super().__init__(desk)
        self._desk, self._typing = desk, typing
        self._request: Request | None = None
        self._early = False
        """The suggestions shown were made before the document was opened, and fresh ones are on their way."""
        self._next: Document | None = None
        self._next_request: Request | None = None
        self._prepared: tuple[Document, Suggestions] | None = None
        session = desk.session
        for signal in (session.schema_changed, session.suggester.source_changed):
            signal.connect(self._forget_prepared)
        for signal in (desk.opened, desk.read_anew, session.schema_changed, session.suggester.source_changed):
            signal.connect(self._start_over)
        session.suggester.caught_up.connect(self._ask)
        session.words.arrived.connect(self._words_arrived)
        desk.edited.connect(self._edited)
        desk.changed.connect(self._ask_in_table)

    def _start_over(self) -> None:
        desk = self._desk
        if desk.sheet.suggestions != Suggestions():
            desk.show_sheet(replace(desk.sheet, suggestions=Suggestions()))
        prepared = self._prepared
        self._forget_prepared()
        self._ask()
        self._early = False
        if prepared and prepared[0] == desk.document and desk.awaits_suggestions:
            self._show(prepared[1])
            self._early = True

    def prepare(self, document: Document | None) -> None:
        """Has suggestions ready for the document that is likely to be opened next, once this one has its own."""
        if document != self._next:
            self._forget_prepared()
        self._next, suggester = document, self._desk.session.suggester
        is_busy = self._next_request or self._desk.awaits_suggestions
        if document and document != self._desk.document and not (is_busy or suggester.source == OFF):
            self._next_request = suggester.request(document, partial(self._keep, document), urgent=False)

    def _keep(self, document: Document, suggestions: Suggestions) -> None:
        self._prepared = (document, suggestions)

    def _forget_prepared(self) -> None:
        if self._next_request:
            self._next_request.cancel()
        self._next_request = self._prepared = None

    def _words_arrived(self, document_id: int, page: int) -> None:
        desk = self._desk
        if desk.document and desk.document.id == document_id and not desk.awaits_suggestions:
            self._ask()

    def _edited(self, names: list[str]) -> None:
        if not self._desk.sheet.tables.keys().isdisjoint(names):
            self._ask(even_if_checked=True)

    def _ask_in_table(self) -> None:
        """A checked document gets no suggestions, until someone comes back for its rows."""
        desk = self._desk
        if self._request is None and desk.table and not desk.table.label and desk.session.suggester.source != OFF:
            self._ask(even_if_checked=True)

    def _ask(self, *, even_if_checked: bool = False) -> None:
        desk = self._desk
        if self._request:
            self._request.cancel()
        document, suggester = desk.document, desk.session.suggester
        wanted = even_if_checked or (document is not None and document.progress.status != "checked")
        desk.awaits_suggestions = wanted and suggester.source != OFF
        self._request = suggester.request(document, self._arrived) if document and desk.awaits_suggestions else None

    def _arrived(self, new: Suggestions) -> None:
        self._desk.awaits_suggestions = False
        self._show(new)
        self._early = False
        self.prepare(self._next)

    def _show(self, new: Suggestions) -> None:
        desk = self._desk
        slot, old, before = desk.slot, desk.sheet.suggestions, self._at_stake()
        # An early suggestion doesn't know the last document's checks yet, so it gives way unless the person is at it.
        gives_way = self._early and not (desk.sheet.choices or desk.table or self._typing.text is not None)
        seen = desk.sheet.suggestion(slot) if slot and not gives_way else None
        if slot and seen and slot.name in old.fields:
            new = new.but(fields={**new.fields, slot.name: old.fields[slot.name]})
        sheet = replace(desk.sheet, suggestions=new)
        if slot and seen and desk.table:
            rows = sheet.tables[slot.name].keeping(desk.table.row(slot.row))
            sheet = replace(sheet, suggestions=new.but(tables={**new.tables, slot.name: rows}))
        desk.show_sheet(sheet)
        if before != self._at_stake() and self._typing.text is None:
            desk.surprised.emit()
            desk.show_places(desk.shown.places if desk.shown else ())

    def _at_stake(self) -> object:
        """What Enter would check."""
        desk = self._desk
        shown = desk.shown and (desk.shown.value, desk.shown.reason, desk.shown.places)
        on_table = desk.table and desk.slot and not desk.slot.row and (desk.table.is_open, bool(desk.table.proposed))
        return desk.slot, shown, on_table

    def cycle(self, by: int) -> None:
        desk = self._desk
        sheet, slot = desk.sheet, desk.slot
        if slot is None or not sheet.suggestions.fields.get(slot.name):
            if not (sheet.suggestions.fields or desk.awaits_suggestions):
                self._ask(even_if_checked=True)
            waiting = "The suggestions are on their way." if desk.awaits_suggestions else "Nothing is suggested here."
            desk.session.said.emit(waiting)
            return
        choice = sheet.choices.get(slot.name, 0) + by if sheet.suggestion(slot) else 0
        desk.sheet = replace(sheet, choices={slot.name: choice})
        desk.show_places(desk.shown.places if desk.shown else ())


class SourceBar(QWidget):
    """Chooses where suggestions come from."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.sources = DropDown("Source of suggestions")
        self.sources.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.sources.activated.connect(self._choose)
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 3, 8, 3)
        row.addWidget(Text("Suggestions", "muted"))
        row.addWidget(self.sources, 1)
        for signal in (session.runs_changed, session.suggester.taught_changed, session.suggester.source_changed):
            signal.connect(self._fill)
        self._fill()

    def _choose(self, index: int) -> None:
        source = self.sources.itemData(index)
        self._session.write(lambda _: self._session.suggester.choose_source(source))

    def _fill(self) -> None:
        if self.sources.view().isVisible():
            return
        suggester = self._session.suggester
        learned = f"Learned from {plural(suggester.taught, 'document')}"
        learned = learned if suggester.taught else "Rules, until documents are checked"
        learned = "Learning…" if suggester.starting else learned
        self.sources.clear()
        self.sources.addItem(f"Learning, {suggester.untaught:,} to go" if suggester.untaught else learned, LEARNED)
        for name in self._session.project.runs.names():
            self.sources.addItem(f"From the run {name}", RUN_PREFIX + name)
        self.sources.addItem("None", OFF)
        self.sources.setCurrentIndex(self.sources.findData(suggester.source))
