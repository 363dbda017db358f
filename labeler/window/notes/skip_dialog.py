"""Asking why a document is skipped."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QRadioButton, QWidget

from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.session.session import Session
from projects.store.notes.note import LONGEST_NOTE
from schema.documents import Document

REASONS = (
    "Too poor to read",
    "Not the right kind of document",
    "A duplicate",
    "Pages are missing",
    "In a language that I can't read",
    "I need help with it",
)
_MEANING = "Say why, and it goes to the reviewer instead. Its labels stay, and the checked ones still count."


class SkipDialog(Dialog):
    def __init__(self, session: Session, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._document = session, document
        self.reasons = [QRadioButton(reason) for reason in REASONS]
        self.other = QRadioButton("Another reason")
        self.details = QLineEdit(placeholderText="Say more, if it helps", maxLength=LONGEST_NOTE // 2)
        self.details.setAccessibleName("More about the reason")
        buttons = Buttons(self, "Skip", self._skip)
        self.skip = buttons.primary
        self.lay_out("Skip the document", _MEANING, *self.reasons, self.other, self.details, buttons)
        self.reasons[0].setChecked(True)
        self.reasons[0].setFocus()
        self.other.toggled.connect(self._show_needs)
        self.other.clicked.connect(lambda: self.details.setFocus())
        self.details.textChanged.connect(self._show_needs)
        self.setMinimumWidth(460)

    @property
    def reason(self) -> str:
        chosen = next((each.text() for each in self.reasons if each.isChecked()), "")
        return ": ".join(filter(None, (chosen, self.details.text().strip())))

    def _show_needs(self) -> None:
        self.details.setPlaceholderText("Say why" if self.other.isChecked() else "Say more, if it helps")
        self.skip.setEnabled(bool(self.reason))

    def _skip(self) -> None:
        notes = self._session.project.notes
        if self._session.act(lambda who: notes.skip(self._document.id, self.reason, who)):
            self.accept()
