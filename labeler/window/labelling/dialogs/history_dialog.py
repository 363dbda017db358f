"""Who changed which of a document's labels, when, and from what. An earlier label can be restored."""

from datetime import datetime

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.looks import value_text
from labeler.window.kit.dialog import Dialog
from labeler.window.kit.widgets import Text, button
from projects.editing.editor import restored
from projects.store.labels import Event
from schema.labels import Entry, Slot, TableLabel
from schema.wording import plural


class HistoryDialog(Dialog):
    def __init__(self, editor: LabelEditor, parent: QWidget) -> None:
        super().__init__(parent)
        assert editor.document
        self.setWindowTitle(f"History of {editor.document.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(900, 440)
        self._editor = editor
        self._events = events = editor.session.project.labels.history(editor.document.id)[::-1]
        self._name = editor.slot.name if editor.slot else ""
        self.events = QTreeWidget()
        self.events.setRootIsDecorated(False)
        self.events.setAccessibleName("History")
        self.events.setHeaderLabels(["When", "Who", "Field", "Action", "Before", "After", "Came from"])
        for event in events:
            when = datetime.fromisoformat(event.at).astimezone().strftime("%Y-%m-%d %H:%M:%S")
            origin = " ".join(filter(None, (event.after.origin, event.after.source))) if event.after else ""
            texts = [when, event.who, event.name, event.action, _text(event.before), _text(event.after), origin]
            self.events.addTopLevelItem(QTreeWidgetItem(texts))
        for column in range(self.events.columnCount()):
            self.events.resizeColumnToContents(column)
            self.events.setColumnWidth(column, min(self.events.columnWidth(column) + 8, 200))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.restore = button("&Restore", self._restore, "Makes the label what it was after this change.")
        buttons.addButton(self.restore, QDialogButtonBox.ButtonRole.ActionRole)
        self.only_current = QCheckBox(f"&Only {self._name[:60].replace('&', '&&')}")
        self.only_current.toggled.connect(self._filter)
        self.events.currentItemChanged.connect(self._offer_restore)
        self._offer_restore()
        layout = QVBoxLayout(self)
        layout.addWidget(self.events if events else Text("Nothing has been labelled here yet.", "muted"))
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
            editor.session.said.emit(f"Restored {event.name}. Enter checks it, and Ctrl+Z takes it back.")
            self.accept()


def _text(entry: Entry | None) -> str:
    text = plural(len(entry.rows), "row") if isinstance(entry, TableLabel) else value_text(entry)
    return f"✓ {text}" if entry and entry.checked else text
