"""One document's page beside its fields. The Label tab and the evaluation panel both hold one."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QSplitter, QWidget

from labeler.window.canvas.canvas import Canvas
from labeler.window.canvas.marks import Mark
from labeler.window.editor import choosing, row_edits
from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.picker import Picker
from labeler.window.editor.seen import SeenTracker
from labeler.window.editor.suggesting import Suggesting
from labeler.window.editor.typing import Typing
from labeler.window.kit.actions import Action, below, bind, bound_action, on_right_click
from labeler.window.kit.dialog import Question
from labeler.window.kit.layouts import fill
from labeler.window.labelling.context_menus import open_menu
from labeler.window.labelling.dialogs.scopes import Scope, only
from labeler.window.labelling.hints import key_hints
from labeler.window.labelling.page_bar import PageBar
from labeler.window.labelling.page_marks import page_marks
from labeler.window.labelling.side.pane import SidePane
from labeler.window.pages.pane import PagePane
from labeler.window.session.session import Remark, Session
from schema.documents import Document
from schema.fields import Reason
from schema.geometry import Box
from schema.labels import Place, Slot
from schema.wording import plural

SECOND_DIGIT_SECONDS = 0.8
_SIDE_WIDTH = 440
_ROWS_HEIGHT = 170
_COLUMNS_BESIDE = 5


def _may_repeat(action: Action) -> bool:
    """Returns whether its key may be held down. That looks at nothing, so it may move about but never edit."""
    return action.menu == "Go" or action.id in ("zoom_in", "zoom_out", "next_cell", "previous_cell")


class DocumentView(QWidget):
    hints_changed = Signal()

    def __init__(
        self,
        session: Session,
        actions: Sequence[Action],
        parent: QWidget | None = None,
        *,
        compact: bool = False,
        header: QWidget | None = None,
        label_editor: LabelEditor | None = None,
        scopes: Callable[[Document], list[Scope]] = only,
    ) -> None:
        """`actions` is one of the sets in `document_actions`.

        A compact view shows only the current field, under the page, and stays on it. A view that is given its editor
        makes no suggestions.
        """
        super().__init__(parent)
        suggests = not compact and label_editor is None
        self.label_editor: LabelEditor = label_editor or LabelEditor(session, self, moves_on=not compact)
        editor = self.label_editor
        self.typing: Typing = Typing(editor)
        self.picker = Picker(editor, self.typing)
        self.suggesting = Suggesting(editor, self.typing) if suggests else None
        bind(actions, self)
        for action in self.actions():
            action.setAutoRepeat(_may_repeat(action.data()))
        self.canvas: Canvas = Canvas(session.pictures)
        self.pages = PagePane(editor, self.canvas, self)
        self.side = side = SidePane(editor, self.typing, self, compact=compact)
        self.card, self.fields, self.rows = side.card, side.fields, side.rows
        self.seen: SeenTracker = SeenTracker(editor, self.canvas, self.card.crop)
        self.page_bar = PageBar(editor, self.action)
        self._digits = ("", 0.0)
        """The digits that were last typed, and when."""
        self._header, self._scopes = header, scopes
        self._page_only = False
        self._lay_out(compact)
        self.setFocusProxy(self.canvas)
        self._connect()
        self._refresh()

    def _lay_out(self, compact: bool) -> None:
        self._over_rows = QSplitter(Qt.Orientation.Vertical, self)
        self.splitter = QSplitter(Qt.Orientation.Vertical if compact else Qt.Orientation.Horizontal, self._over_rows)
        parts = filter(None, (self._header, self.pages, self.page_bar))
        fill(QWidget(self.splitter), *parts, stretch=self.pages).setSpacing(0)
        self.splitter.addWidget(self.side)
        self.splitter.setSizes([700, 1 if compact else _SIDE_WIDTH])
        for splitter in (self.splitter, self._over_rows):
            splitter.setChildrenCollapsible(False)
            splitter.setStretchFactor(0, 1)
        fill(self, self._over_rows)

    def _connect(self) -> None:
        editor, canvas = self.label_editor, self.canvas
        editor.changed.connect(self._refresh)
        editor.revealed.connect(canvas.reveal)
        editor.typing_wanted.connect(self.start_typing)
        self.typing.changed.connect(self._refresh)
        self.typing.ended.connect(self._typing_ended)
        self.fields.doubleClicked.connect(self.start_typing)
        self.fields.clicked.connect(lambda: canvas.setFocus())
        on_right_click(self.fields, self.fields.select_at, self.open_menu)
        self.card.more.clicked.connect(lambda: self.open_menu(below(self.card.more)))
        self.card.readings.chosen.connect(self.choose_reading)
        self.card.value.focus_changed.connect(self.hints_changed)
        # A pick overrules whatever was being typed.
        for gesture in (canvas.clicked, canvas.dragged, canvas.dragged_with_alt):
            gesture.connect(self.typing.cancel)
        canvas.clicked.connect(self.picker.click)
        canvas.dragged.connect(self.picker.drag)
        canvas.dragged_with_alt.connect(self.picker.drag_afresh)
        self.picker.extra_field_wanted.connect(self._add_extra_field)
        if self.rows:
            self.rows.grid.clicked.connect(lambda: canvas.setFocus())
            self.rows.grid.doubleClicked.connect(self.start_typing)
            on_right_click(self.rows.grid, self.rows.select_at, self.open_menu)
        canvas.mark_clicked.connect(lambda mark: editor.select(mark.key))
        canvas.menu_wanted.connect(self._open_page_menu)
        canvas.mark_moved.connect(self._mark_moved)

    def action(self, name: str) -> QAction:
        return bound_action(self, name)

    def open(
        self, document_id: int, field: str | Slot = "", remarks: Sequence[Remark] = (), zoom: bool = False
    ) -> None:
        document = self.label_editor.session.project.documents.get(document_id)
        with self._page_first():
            self.label_editor.open(document, field, remarks)
        if zoom:
            self.zoom_to_field()

    @contextmanager
    def _page_first(self) -> Iterator[None]:
        """Paints the page before the fields are laid out, since the eye goes to the page."""
        self._page_only = self.label_editor.document is not None
        try:
            yield
            if self._page_only and self.canvas.painted and not self.label_editor.remarks:
                self.canvas.viewport().repaint()
        finally:
            self._page_only = False
            self._refresh()

    def clear(self) -> None:
        self.label_editor.open(None)

    def _refresh(self) -> None:
        editor = self.label_editor
        self.canvas.show_page(editor.document, editor.page, editor.words)
        self.canvas.show_marks(page_marks(editor, self.typing), editor.words)
        if self._page_only:
            return
        self.canvas.selects = editor.mode == "pick"
        self._place_rows()
        self.side.refresh()
        self.page_bar.refresh()
        self.hints_changed.emit()

    def _place_rows(self) -> None:
        """Puts a table that is too wide for the side across the window, since Enter checks a whole row."""
        tables = self.label_editor.labels.schema.tables
        if not any(len(table.columns) > _COLUMNS_BESIDE for table in tables):
            self.side.hold_rows()
        elif self.rows and self.rows.parentWidget() is not self._over_rows:
            self._over_rows.addWidget(self.rows)
            self._over_rows.setSizes([500, _ROWS_HEIGHT])

    def _open_page_menu(self, at: QPoint, mark: Mark | None) -> None:
        slot = mark.key if mark and isinstance(mark.key, Slot) else None
        if slot and self.label_editor.moves_on:
            self.label_editor.select(slot)
        self.open_menu(at, of_page=slot is None or slot != self.label_editor.slot)

    def open_menu(self, at: QPoint, *, of_page: bool = False) -> None:
        """Opens the current field's context menu, or the page's."""
        editor = self.label_editor
        open_menu(self, at, None if of_page else editor.slot, is_table=editor.table is not None)

    @property
    def key_hints(self) -> str:
        return key_hints(self.label_editor, typing=self.card.value.hasFocus())

    def _mark_moved(self, mark: Mark, box: Box) -> None:
        if isinstance(mark.key, Slot):
            self.picker.move_box(mark.key, mark.index, box)

    def start_typing(self) -> None:
        editor = self.label_editor
        if editor.slot and editor.table and not editor.slot.row:
            editor.select(editor.labels.first_cell(editor.slot.name))
        if editor.is_at_class:
            self.choose_class()
        if editor.field is None or editor.is_at_class:
            return
        self.card.value.setFocus()
        self.card.value.selectAll()

    def _typing_ended(self) -> None:
        if self.card.value.hasFocus():
            self.canvas.setFocus()

    def stop(self) -> None:
        self.typing.cancel()
        self.label_editor.select(self.label_editor.slot)
        self.canvas.setFocus()

    def accept(self) -> None:
        if self._header and self._header.isAncestorOf(self.focusWidget()):
            self.canvas.setFocus()  # Enter in the tags ends their edit, and checks nothing
        elif not self.seen.allows_check():
            return
        elif self.typing.text is None:
            self._typing_ended()
            if self.label_editor.asks_for_choice():
                return
            if self.label_editor.table:
                row_edits.accept(self.label_editor, self.seen.has_seen)
            else:
                self.label_editor.accept()
        else:
            self.typing.take()

    def choose_reading(self, index: int) -> None:
        if self.typing.text is None and self.seen.allows_check():
            self._typing_ended()
            choosing.choose(self.label_editor, index)

    def check_value(self) -> None:
        editor = self.label_editor
        if not self.seen.allows_check():
            return
        if editor.to_choose:
            editor.asks_for_choice()
        else:
            editor.change(lambda label, who: label.checked_by(who, place=False), "check value")

    def finish(self) -> None:
        if self.seen.allows_check() and (self.typing.text is None or self.typing.take()):
            self.label_editor.finish(self.seen.has_seen)

    def mark_absent(self, reason: Reason) -> None:
        self.typing.cancel()
        if self.label_editor.is_at_class:
            self.label_editor.session.said.emit("Every document has a class. Press K to choose it.")
        elif self.label_editor.table and reason == "not_printed":
            row_edits.mark_none(self.label_editor)
        else:
            self.label_editor.mark_absent(reason)

    def mark_inferred(self) -> None:
        if self.typing.text is not None:
            self.typing.take(even_unfinished=True, inferred=True)
        elif self.label_editor.shown and self.label_editor.shown.value:
            self.label_editor.toggle_inferred()
        else:
            self.start_typing()
            self.typing.infers = True

    def tab(self, by: int) -> None:
        if by > 0 and self.typing.is_unfinished:
            self.typing.take()  # which says how to finish it
        elif by < 0 or not self.typing.take():
            self.label_editor.step(by)

    def next_cell(self, by: int) -> None:
        """Goes sideways. Unlike Tab, it also reaches the cells that are not at the row's level."""
        editor = self.label_editor
        editor.select(editor.labels.after(editor.slot)[::by][0])

    def arrow(self, by: int) -> None:
        if self.card.value.hasFocus():
            self.typing.cycle(by)
        else:
            self.label_editor.step(by, by_row=True)

    def fit(self, *, width: bool) -> None:
        """Fits the width or the whole page. Fitting the whole page twice goes back to the size that it opened at."""
        canvas = self.canvas
        whole = not (width or canvas.shows_whole)
        canvas.fit_width = width
        canvas.fit(whole=whole)

    def turn_page(self, degrees: int) -> None:
        """Turns the page from how it is shown, which in Evaluate may be upright although nobody has turned it."""
        editor = self.label_editor
        if document := editor.document:
            turn = self.canvas.shape.turn + degrees
            editor.session.write(lambda project: project.documents.set_turn(document.id, editor.page, turn))

    def zoom_to_field(self) -> None:
        editor = self.label_editor
        places = list(editor.shown_places)
        for remark in editor.remarks:
            places += remark.places
        if not places and (slot := editor.slot):  # a cell with no box lies near the rest of its row
            places = [
                place for row in editor.labels.truth.rows(slot.name) if row.id == slot.row for place in row.places
            ]
        if places:
            editor.show_page(places[0].page)
            self.canvas.zoom_to([place.box for place in places if place.page == places[0].page])
        else:
            self.canvas.fit()

    def _add_extra_field(self, places: tuple[Place, ...], printed: str) -> None:
        from labeler.window.extra_fields.dialog import ExtraFieldDialog

        ExtraFieldDialog(self.label_editor, self, places=tuple(places), printed=printed).open()

    def edit_extra_field(self) -> None:
        from labeler.window.extra_fields.dialog import ExtraFieldDialog

        if slot := self.label_editor.slot:
            ExtraFieldDialog(self.label_editor, self, existing=slot.name).open()

    def draw_grid(self) -> None:
        from labeler.window.grids.dialog import GridDialog

        table = self.rows.table_name if self.rows else ""
        GridDialog(self.label_editor, table or None, self).open()

    def choose_locale(self) -> None:
        from labeler.window.labelling.dialogs.locale_dialog import LocaleDialog

        if document := self.label_editor.document:
            LocaleDialog(self.label_editor.session, document.locale, self._scopes(document), self).open()

    def choose_class(self) -> None:
        from labeler.window.labelling.dialogs.class_dialog import ClassDialog

        if document := self.label_editor.document:
            ClassDialog(self.label_editor, self._scopes(document), self).open()

    def choose_words(self) -> None:
        from labeler.window.labelling.dialogs.words_dialog import WordsDialog

        if document := self.label_editor.document:
            WordsDialog(self.label_editor, self._scopes(document), self).open()

    def show_scripts(self) -> None:
        from labeler.window.labelling.dialogs.scripts_dialog import ScriptsDialog

        dialog = ScriptsDialog(self)
        dialog.changed.connect(self.label_editor.session.words.forget)
        dialog.open()

    def ask_page(self) -> None:
        if document := self.label_editor.document:
            about = f"This document has {plural(len(document.pages), 'page')}."
            page = Question(self, "Go to page", about, "Go", str(self.label_editor.page)).answer()
            if page and page.isdecimal():
                self.label_editor.show_page(int(page[:9]))
            elif page:
                self.label_editor.session.said.emit(f"“{page}” is no page's number.")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Goes to the field whose number is typed. Two digits in quick succession make one number."""
        if not event.text().isdecimal():
            super().keyPressEvent(event)
            return
        labels = self.label_editor.labels
        earlier, when = self._digits
        by_number = {str(labels.number(slot)): slot for slot in labels.lines}
        digits = earlier + event.text()
        goes_on = time.monotonic() - when <= SECOND_DIGIT_SECONDS and by_number.get(earlier) == self.label_editor.slot
        if not (goes_on and digits in by_number):
            digits = event.text()
        self._digits = (digits, time.monotonic())
        if digits in by_number:
            self.label_editor.select(by_number[digits])
