"""Above the page: the document's name, type, tags and locale."""

from collections.abc import Callable

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QSizePolicy, QVBoxLayout, QWidget

from labeler.window.kit.actions import in_own_keys
from labeler.window.kit.widgets import ClickableLine, DropDown, Text
from labeler.window.labelling.dialogs.locale_choices import locale_title
from labeler.window.session.session import Session
from projects.project import Project
from schema.documents import DOCUMENT_TYPES, Document
from schema.fields import Schema


class DocumentHeader(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._document: Document | None = None
        self.name = Text(bold=True)
        self.type = DropDown("Document type")
        self.tags = QLineEdit(placeholderText="Tags, with commas")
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


_DATES = {"DMY": "31/12/2026", "MDY": "12/31/2026", "YMD": "2026/12/31"}


_AMOUNTS = {".": "1,234.50", ",": "1.234,50"}


class LocaleLine(ClickableLine):
    def show_locale(self, schema: Schema, tag: str | None) -> None:
        """Shows the locale that the schema is in. `tag` is what a person has set."""
        locale = schema.locale
        parts = (
            locale_title(locale.tag) if locale.tag else "",
            _example(_DATES, locale.date_order, schema.date_order) or "date order not settled",
            _example(_AMOUNTS, locale.decimal_mark, schema.decimal_mark) or "decimal mark not settled",
            locale.currency,
        )
        source = "Locale set" if tag else "Locale from the page"
        self.say(f"{source}: {' · '.join(filter(None, parts))}", "muted")
        self.explain_on_hover(*locale.evidence, in_own_keys("Click, or press Ctrl+L, to set the locale."))


def _example(examples: dict[str, str], own: str | None, of_schema: str | None) -> str:
    if own:
        return examples[own]
    return f"{examples[of_schema]} by the schema" if of_schema else ""
