"""Beside the page: the current field, all the fields, a table's rows, and finishing."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.typing import Typing
from labeler.window.kit.actions import bound_action
from labeler.window.kit.layouts import Pane, Rule, fill
from labeler.window.kit.widgets import Text, set_primary
from labeler.window.labelling.side.field_card import FieldCard
from labeler.window.labelling.side.field_list import FieldList
from labeler.window.labelling.side.finish_bar import FinishBar
from labeler.window.labelling.side.table_panel import TablePanel
from labeler.window.look.sizes import WIDE
from labeler.window.notes.strip import NotesStrip

_UNLIMITED = 2**24 - 1
_FIELDS_KEPT = 3
_NO_FIELDS = "Nothing to label yet. Press T and click a value to add an extra field, or Ctrl+E to define the fields."


class SidePane(Pane):
    def __init__(self, editor: LabelEditor, typing: Typing, view: QWidget, *, compact: bool) -> None:
        """`view` has the actions."""
        super().__init__()
        action = partial(bound_action, view)
        self._editor = editor
        self.notes = None if compact else NotesStrip(editor, view)
        self.card = FieldCard(editor, typing, action, self.notes)
        self.fields = FieldList(editor)
        self.rows = None if compact else TablePanel(editor, view)
        self.finish = None if compact else FinishBar(editor, action)
        self._no_fields = Text(_NO_FIELDS, "muted", wrap=True, keys=True)
        self._no_fields.setMargin(WIDE)
        below = (self.fields,) if compact else (Rule(), self.fields, self.rows, Rule(), self.finish)
        self.column = fill(self, self._no_fields, self.card, *below)
        self.column.setSpacing(0)
        if self.rows:
            self.column.setStretchFactor(self.fields, 9)
            self.column.setStretchFactor(self.rows, 1)
        if notes := self.notes:
            notes.noted_changed.connect(lambda: self.fields.mark_noted(notes.noted))
        if compact:
            self.fields.hide()
            self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def refresh(self) -> None:
        editor = self._editor
        self._no_fields.setVisible(editor.document is not None and not editor.labels.slots)
        self.card.refresh()
        if self.rows and self.finish:  # a compact pane shows only the card
            for part in (self.fields, self.rows, self.finish):
                part.refresh()
        set_primary(self.card.buttons["accept"], bool(self.finish and not self.finish.is_next_step))
        self._share_room()

    def hold_rows(self) -> None:
        """Takes the rows back from under the page."""
        if self.rows and self.rows.parentWidget() is not self:
            self.column.insertWidget(self.column.indexOf(self.fields) + 1, self.rows, 1)

    def _share_room(self) -> None:
        """Gives the fields the room that they need, unless the person is in a table, whose rows then get most of it."""
        if self.rows is None:
            return
        if not self.rows.table_name or self.rows.parentWidget() is not self:
            self.fields.setMaximumHeight(_UNLIMITED)
            return
        for_fields = self.fields.full_height
        if self._editor.table:
            self.column.activate()
            left_by_rows = self.fields.height() + self.rows.height() - self.rows.full_height
            for_fields = min(for_fields, max(left_by_rows, _FIELDS_KEPT * self.fields.row_height))
        self.fields.setMaximumHeight(for_fields)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_room()
