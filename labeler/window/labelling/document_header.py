"""Above the page: the document's name, type, tags and locale."""

from collections.abc import Callable

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QSizePolicy, QVBoxLayout, QWidget

from labeler.window.kit.widgets import DropDown, Text
from labeler.window.labelling.locale_line import LocaleLine
from labeler.window.session.session import Session
from projects.project import Project
from schema.documents import DOCUMENT_TYPES, Document


class DocumentHeader(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._document: Document | None = None
        self.name, self.type, self.tags = (
            Text(bold=True),
            DropDown("Document type"),
            QLineEdit(placeholderText="Tags, with commas"),
        )
        self.name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.type.addItems(DOCUMENT_TYPES)
        self.type.activated.connect(self._save_type)
        self.tags.setAccessibleName("Tags")
        self.tags.editingFinished.connect(self.save_tags)
        self.locale_line = LocaleLine()
        row, column = QHBoxLayout(), QVBoxLayout(self)
        column.setContentsMargins(10, 6, 6, 3)
        column.setSpacing(2)
        column.addLayout(row)
        column.addWidget(self.locale_line)
        row.setSpacing(6)
        row.addWidget(self.name, 3)
        row.addWidget(self.type)
        row.addWidget(self.tags, 2)

    def show_document(self, document: Document | None) -> None:
        if not (document and self._document and document.id == self._document.id):
            self.save_tags()
        self._document = document
        self.setVisible(document is not None)
        if document:
            self.name.say(document.name)
            self.type.setCurrentText(document.type)
            if not self.tags.isModified():
                self.tags.setText(", ".join(document.tags))

    def _save_type(self, index: int) -> None:
        if document := self._document:
            self._write(lambda project: project.documents.set_type(document.id, DOCUMENT_TYPES[index]))

    def save_tags(self) -> None:
        if (document := self._document) and self.tags.isModified():
            self.tags.setModified(False)
            tags = self.tags.text().split(",")
            self._write(lambda project: project.documents.set_tags(document.id, tags))

    def _write(self, change: Callable[[Project], object]) -> None:
        self._session.write(change)
        self.show_document(self._document)  # what was refused must not look saved
