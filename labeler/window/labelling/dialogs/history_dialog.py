"""Who changed which of a document's labels, when, and from what. An earlier label can be restored."""

from datetime import datetime

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QCheckBox, QTreeWidget, QTreeWidgetItem, QWidget

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.looks import provenance, value_text
from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.layouts import row
from labeler.window.kit.widgets import Hint, tooltip
from projects.editing.editor import restored
from projects.store.labels import Event
from schema.labels import Entry, Row, Slot, TableLabel
from schema.nesting.titles import title_of
from schema.wording import plural

_ABOUT = "Every change to its labels, the latest first. Choose one to make the label what it was after that change."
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
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1040, 520)
        self._editor = editor
        self._events = events = editor.session.project.labels.history(editor.document.id)[::-1]
        self._name = editor.slot.name if editor.slot else ""
        self.events = QTreeWidget()
        self.events.setRootIsDecorated(False)
        self.events.setAlternatingRowColors(True)
        self.events.setAccessibleName("History")
        self.events.setHeaderLabels(["When", "Who", "Field", "Action", "Before", "After", "Came from"])
        for event in events:
            when = datetime.fromisoformat(event.at).astimezone().strftime("%Y-%m-%d %H:%M:%S")
            action = _ACTIONS.get(event.action, event.action).capitalize()
            change = _row_change(event) or [_text(event.before), _text(event.after), _origin(event.after)]
            texts = [when, event.who, title_of(event.name), action, *change]
            item = QTreeWidgetItem(self.events, texts)
            for column, text in enumerate(texts):
                item.setToolTip(column, tooltip(text))
        for column in range(self.events.columnCount()):
            self.events.resizeColumnToContents(column)
            self.events.setColumnWidth(column, min(self.events.columnWidth(column) + 8, 240))
        buttons = Buttons(self, "&Restore", self._restore, risky=True)
        buttons.cancel.setText("Close")
        self.restore = buttons.primary
        self.only_current = QCheckBox(f"&Only {title_of(self._name)[:60].replace('&', '&&')}")
        self.only_current.toggled.connect(self._filter)
        self.events.currentItemChanged.connect(self._offer_restore)
        self._offer_restore()
        listing = self.events if events else Hint("No history yet", "Nothing has been labelled here.", icon="history")
        foot = row(self.only_current, None, buttons) if events and self._name else buttons
        self.lay_out(f"History of {editor.document.name}", _ABOUT, listing, foot, stretch=listing)
        listing.setFocus()

    def _filter(self, only_current: bool) -> None:
        for at, event in enumerate(self._events):
            self.events.setRowHidden(at, QModelIndex(), only_current and event.name != self._name)
        self._offer_restore()

    def _chosen(self) -> Event | None:
        at = self.events.currentIndex().row()
        return self._events[at] if at >= 0 and not self.events.isRowHidden(at, QModelIndex()) else None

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


def _row_change(event: Event) -> list[str]:
    """Returns a table's one changed row before and after, and where its change came from. Nothing for other events."""
    old, new = _rows(event.before), _rows(event.after)
    changed = [key for key in old.keys() | new.keys() if old.get(key) != new.get(key)]
    if len(changed) != 1:
        return []
    before, after = old.get(changed[0]), new.get(changed[0])
    cells = after.cells.items() if after else ()
    edited = [cell for name, cell in cells if not before or before.cells.get(name) != cell]
    return [_row_text(before), _row_text(after), provenance(edited[0]) if edited else ""]


def _rows(entry: Entry | None) -> dict[str, Row]:
    return {each.id: each for each in entry.rows} if isinstance(entry, TableLabel) else {}


def _row_text(shown: Row | None) -> str:
    text = " · ".join(map(value_text, shown.cells.values())) if shown else "no such row"
    return f"✓ {text}" if shown and shown.checked else text


def _origin(entry: Entry | None) -> str:
    if isinstance(entry, TableLabel):
        return entry.origin.capitalize()
    return provenance(entry) if entry else ""


def _text(entry: Entry | None) -> str:
    text = plural(len(entry.rows), "row") if isinstance(entry, TableLabel) else value_text(entry)
    return f"✓ {text}" if entry and entry.checked else text
