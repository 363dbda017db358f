"""Who changed which of a document's labels, when, and from what."""

from datetime import datetime

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from labeler.window.labelling.desk import Desk
from labeler.window.labelling.looks import value_text
from labeler.window.widgets import Text
from schema.labels import Entry, TableLabel


class HistoryDialog(QDialog):
    def __init__(self, desk: Desk, parent: QWidget) -> None:
        super().__init__(parent)
        assert desk.document
        self.setWindowTitle(f"History of {desk.document.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(900, 440)
        events = desk.session.project.labels.history(desk.document.id)[::-1]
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
        layout = QVBoxLayout(self)
        layout.addWidget(self.events if events else Text("Nothing has been labelled here yet.", "muted"))
        layout.addWidget(buttons)


def _text(entry: Entry | None) -> str:
    text = f"{len(entry.rows)} rows" if isinstance(entry, TableLabel) else value_text(entry)
    return f"✓ {text}" if entry and entry.checked else text
