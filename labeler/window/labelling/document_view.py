"""One document's page beside its fields. The Label tab and the evaluation panel both hold one."""

import time
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QInputDialog, QSizePolicy, QSplitter, QVBoxLayout, QWidget

from labeler.window.actions import bind
from labeler.window.canvas.canvas import Canvas
from labeler.window.canvas.marks import Mark
from labeler.window.labelling.desk import Desk
from labeler.window.labelling.document_actions import DOCUMENT_ACTIONS
from labeler.window.labelling.field_card import FieldCard
from labeler.window.labelling.field_list import FieldList
from labeler.window.labelling.page_bar import PageBar
from labeler.window.labelling.page_marks import page_marks
from labeler.window.labelling.typing import Typing
from labeler.window.session import Remark, Session
from labeler.window.widgets import Text
from schema.fields import Reason
from schema.geometry import Box
from schema.sheet import Slot

SECOND_DIGIT_SECONDS = 0.8


def _column(*widgets: QWidget) -> QWidget:
    holder = QWidget()
    column = QVBoxLayout(holder)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(0)
    for widget in widgets:
        column.addWidget(widget)
    return holder


class DocumentView(QWidget):
    hints_changed = Signal()

    def __init__(self, session: Session, *, compact: bool = False, header: QWidget | None = None) -> None:
        """A compact view shows only the current field, under the page, and stays on it."""
        super().__init__()
        self.desk = desk = Desk(session, self, moves_on=not compact)
        self.typing = Typing(desk)
        bind(DOCUMENT_ACTIONS, self)
        self.canvas = Canvas(session.pictures)
        self.card = FieldCard(desk, self.typing, self.action, compact=compact)
        self.fields = FieldList(desk)
        self._page_bar = PageBar(desk, self.action)
        self._no_fields = Text("The schema has no fields yet. Add some with File > Edit schema.", "muted", wrap=True)
        self._no_fields.setMargin(12)
        self._digits = ("", 0.0)
        self._header = header
        page = _column(*filter(None, (header, self.canvas, self._page_bar)))
        side = _column(self._no_fields, self.card, self.fields)
        self.fields.setVisible(not compact)
        if compact:
            side.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.splitter = QSplitter(Qt.Orientation.Vertical if compact else Qt.Orientation.Horizontal)
        self.splitter.setChildrenCollapsible(False)
        self.splitter.addWidget(page)
        self.splitter.addWidget(side)
        self.splitter.setStretchFactor(0, 1)
        self.splitter.setSizes([700, 1 if compact else 390])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.splitter)
        self.setFocusProxy(self.canvas)
        self._connect()
        self._refresh()

    def _connect(self) -> None:
        desk, canvas = self.desk, self.canvas
        desk.changed.connect(self._refresh)
        desk.revealed.connect(canvas.reveal)
        desk.typing_wanted.connect(self.start_typing)
        self.typing.changed.connect(self._refresh)
        self.typing.ended.connect(self._typing_ended)
        self.fields.doubleClicked.connect(self.start_typing)
        self.fields.clicked.connect(lambda: canvas.setFocus())
        self.card.value.focus_changed.connect(self.hints_changed)
        # A pick overrules whatever was being typed.
        for gesture in (canvas.clicked, canvas.dragged):
            gesture.connect(self.typing.cancel)
        canvas.clicked.connect(desk.click)
        canvas.dragged.connect(desk.drag)
        canvas.mark_clicked.connect(lambda mark: desk.select(mark.key))
        canvas.mark_moved.connect(self._mark_moved)

    def action(self, name: str) -> QAction:
        return next(action for action in self.actions() if action.objectName() == name)

    def open(self, document_id: int, field: str = "", remarks: Sequence[Remark] = (), zoom: bool = False) -> None:
        self.desk.open(self.desk.session.project.documents.get(document_id), field, remarks)
        if zoom:
            self.zoom_to_field()

    def clear(self) -> None:
        self.desk.open(None)

    def _refresh(self) -> None:
        desk = self.desk
        self.canvas.show_page(desk.document, desk.page)
        self.canvas.show_marks(page_marks(desk, self.typing), desk.words)
        self._no_fields.setVisible(desk.document is not None and not desk.sheet.slots)
        for part in (self.card, self.fields, self._page_bar):
            part.refresh()
        self.hints_changed.emit()

    @property
    def key_hints(self) -> str:
        desk = self.desk
        if self.card.value.hasFocus():
            return (
                "Enter: take it     ↑ ↓: other matches     Shift+Enter: as typed     Alt+Enter: inferred     Esc: stop"
            )
        if desk.box_only:
            return "Drag a box for this value     Shift+drag: one more box     Esc: never mind"
        if (
            desk.document
            and desk.document.progress.status == "checked"
            and not any(map(desk.sheet.is_open, desk.sheet.slots))
        ):
            return "All checked     Enter: next document to do     A, D: previous, next     ?: keys"
        return "Click or drag: pick     E: type     Enter: check     N: not printed     Ctrl+Enter: finish     ?: keys"

    def _mark_moved(self, mark: Mark, box: Box) -> None:
        if isinstance(mark.key, Slot):
            self.desk.move_box(mark.key, mark.index, box)

    def start_typing(self) -> None:
        self.card.value.setFocus()
        self.card.value.selectAll()

    def _typing_ended(self) -> None:
        if self.card.value.hasFocus():
            self.canvas.setFocus()

    def stop(self) -> None:
        self.typing.cancel()
        self.desk.select(self.desk.slot)
        self.canvas.setFocus()

    def accept(self) -> None:
        if self._header and self._header.isAncestorOf(self.focusWidget()):
            self.canvas.setFocus()  # Enter in the tags ends their edit, and checks nothing
        elif self.typing.text is None:
            self._typing_ended()
            self.desk.accept()
        else:
            self.typing.take()

    def finish(self) -> None:
        if self.typing.text is None or self.typing.take():
            self.desk.finish()

    def mark_absent(self, reason: Reason) -> None:
        self.typing.cancel()
        self.desk.mark_absent(reason)

    def mark_inferred(self) -> None:
        if self.typing.text is not None:
            self.typing.take(as_typed=True, inferred=True)
        elif self.desk.label and self.desk.label.value:
            self.desk.toggle_inferred()
        else:
            self.start_typing()
            self.typing.infers = True

    def tab(self, by: int) -> None:
        if by < 0 or not self.typing.take():
            self.desk.step(by)

    def arrow(self, by: int) -> None:
        if self.card.value.hasFocus():
            self.typing.cycle(by)
        else:
            self.desk.step(by)

    def fit(self, *, width: bool) -> None:
        self.canvas.fit_width = width
        self.canvas.fit()

    def zoom_to_field(self) -> None:
        desk = self.desk
        places = [*(desk.label.places if desk.label else ()), *(p for each in desk.remarks for p in each.places)]
        if places:
            desk.show_page(places[0].page)
            self.canvas.zoom_to([place.box for place in places if place.page == places[0].page])
        else:
            self.canvas.fit()

    def ask_page(self) -> None:
        if document := self.desk.document:
            page, chosen = QInputDialog.getInt(self, "Go to page", "Page:", self.desk.page, 1, len(document.pages))
            if chosen:
                self.desk.show_page(page)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Digits go to the field with that number. Two in quick succession make one number."""
        if not event.text().isdecimal():
            super().keyPressEvent(event)
            return
        sheet, (earlier, when) = self.desk.sheet, self._digits
        by_number = {str(sheet.number(slot)): slot for slot in sheet.slots}
        digits = earlier + event.text()
        if time.monotonic() - when > SECOND_DIGIT_SECONDS or digits not in by_number:
            digits = event.text()
        self._digits = (digits, time.monotonic())
        if digits in by_number:
            self.desk.select(by_number[digits])
