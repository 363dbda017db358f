"""Who changed which of a document's labels, when, and from what. An earlier label can be restored."""

from datetime import datetime

from PySide6.QtCore import QModelIndex, QSize, Qt
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.looks import provenance, value_text
from labeler.window.kit.dialog import Dialog
from labeler.window.kit.widgets import Hint, button, tooltip
from labeler.window.look.sizes import GAP
from projects.editing.editor import restored
from projects.store.labels import Event
from schema.labels import Entry, Slot, TableLabel
from schema.nesting.titles import title_of
from schema.wording import plural

_ACTIONS = {
    "add test": "add extra field",
    "change test": "change extra field",
    "adopt test": "extra field joins the schema",
}
"""Stored actions that the window words otherwise."""


class HistoryDialog(Dialog):
    def __init__(self, editor: LabelEditor, parent: QWidget) -> None:
        super().__init__(parent)
        assert editor.document
        self.setWindowTitle(f"History of {editor.document.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1040, 460)
        self._editor = editor
        self._events = events = editor.session.project.labels.history(editor.document.id)[::-1]
        self._name = editor.slot.name if editor.slot else ""
        self.events = QTreeWidget()
        self.events.setRootIsDecorated(False)
        self.events.setAlternatingRowColors(True)
        self.events.setAccessibleName("History")
        self.events.setHeaderLabels(["When", "Who", "Field", "Action", "Before", "After", "Came from"])
        line_height = self.fontMetrics().height() + GAP
        for event in events:
            when = datetime.fromisoformat(event.at).astimezone().strftime("%Y-%m-%d %H:%M:%S")
            action = _ACTIONS.get(event.action, event.action).capitalize()
            change = [_text(event.before), _text(event.after), _origin(event.after)]
            texts = [when, event.who, title_of(event.name), action, *change]
            item = QTreeWidgetItem(self.events, texts)
            item.setSizeHint(1, QSize(self.fontMetrics().horizontalAdvance(event.who) + GAP, line_height))
            for column, text in enumerate(texts):
                item.setToolTip(column, tooltip(text))
        for column in range(self.events.columnCount()):
            self.events.resizeColumnToContents(column)
            self.events.setColumnWidth(column, min(self.events.columnWidth(column) + 8, 200))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.button(QDialogButtonBox.StandardButton.Close).setAutoDefault(False)
        buttons.rejected.connect(self.reject)
        self.restore = button("&Restore", self._restore, "Makes the label what it was after this change.", primary=True)
        buttons.addButton(self.restore, QDialogButtonBox.ButtonRole.ActionRole)
        self.only_current = QCheckBox(f"&Only {title_of(self._name)[:60].replace('&', '&&')}")
        self.only_current.toggled.connect(self._filter)
        self.events.currentItemChanged.connect(self._offer_restore)
        self._offer_restore()
        layout = QVBoxLayout(self)
        layout.addWidget(
            self.events if events else Hint("No history yet", "Every change to this document's labels is listed here.")
        )
        if events and self._name:
            layout.addWidget(self.only_current)
        layout.addWidget(buttons)

    def _filter(self, only_current: bool) -> None:
        for row, event in enumerate(self._events):
            self.events.setRowHidden(row, QModelIndex(), only_current and event.name != self._name)
        self._offer_restore()

    def _chosen(self) -> Event | None:
        row = self.events.currentIndex().row()
        return self._events[row] if row >= 0 and not self.events.isRowHidden(row, QModelIndex()) else None

    def _offer_restore(self) -> None:
        event = self._chosen()
        self.restore.setEnabled(event is not None and event.after != self._editor.labels.truth.entries.get(event.name))

    def _restore(self) -> None:
        if (event := self._chosen()) is None:
            return
        editor = self._editor
        then = editor.session.project.schemas.as_of(event.at)
        if editor.edit(
            lambda _: {event.name: restored(editor.session.schema, event.name, event.after, then)}, "restore"
        ):
            if Slot(event.name) in editor.labels.slots:
                editor.select(Slot(event.name))
            editor.session.said.emit(f"Restored {title_of(event.name)}. Enter checks it, and Ctrl+Z takes it back.")
            self.accept()


def _origin(entry: Entry | None) -> str:
    if isinstance(entry, TableLabel):
        return entry.origin.capitalize()
    return provenance(entry) if entry else ""


def _text(entry: Entry | None) -> str:
    text = plural(len(entry.rows), "row") if isinstance(entry, TableLabel) else value_text(entry)
    return f"✓ {text}" if entry and entry.checked else text
