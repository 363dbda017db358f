"""Writing a note or a question on a field, a cell or a document, and answering one."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QRadioButton, QWidget

from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.layouts import row
from labeler.window.kit.widgets import button
from labeler.window.notes.conversation import Conversation, NoteBox
from labeler.window.notes.wording import subject
from labeler.window.session.session import Session
from projects.store.notes.note import WHOLE_DOCUMENT, Thread, Topic
from projects.teams.packages.travelling import is_package
from schema.labels import Place, Slot


class NoteDialog(Dialog):
    """Shows what was said about the slot. The text answers its open thread, or else starts one."""

    def __init__(
        self, session: Session, document_id: int, slot: Slot, parent: QWidget, place: Place | None = None
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._document_id, self._slot, self._place = session, document_id, slot, place
        self._open: Thread | None = None
        self.conversation, self.box = Conversation(session), NoteBox("What you want to say")
        self.question, self.note = QRadioButton("Question"), QRadioButton("Note")
        self.question.setChecked(True)
        self.whole = QCheckBox("About the whole document")
        self._kinds = row(self.question, self.note, None, self.whole if slot.name else None)
        self.resolve = button("Resolve", self._resolve, "Nothing more needs saying", icon="check")
        buttons = Buttons(self, "Ask", self._send)
        buttons.add(self.resolve)
        self.send = buttons.primary
        self.send.setToolTip("Enter. Shift+Enter starts a new line.")
        title = f"Note or question: {subject(slot, session.project.labels.get(document_id))}"
        where = "once this package is merged" if is_package(session.project) else "under Review > Questions"
        about = f"The reviewer sees it {where}. It changes no label."
        self.lay_out(title, about, self.conversation, self.box, self._kinds, buttons, stretch=self.conversation)
        self.box.sent.connect(self._send)
        self.box.textChanged.connect(self._show_buttons)
        self.question.toggled.connect(self._show_buttons)
        session.documents_changed.connect(self._load)
        self._load()
        self.resize(500, 340 if self.conversation.isVisibleTo(self) else 0)
        self.box.setFocus()

    def _load(self) -> None:
        threads = [each for each in self._session.project.notes.of(self._document_id) if each.slot == self._slot]
        self._open = next((each for each in reversed(threads) if each.is_open), None)
        self.conversation.show_threads(sorted(threads, key=lambda each: each is self._open))
        self.conversation.setVisible(bool(threads))
        self._kinds.setVisible(self._open is None)
        self.resolve.setVisible(self._open is not None)
        self.box.setPlaceholderText("Write a reply" if self._open else "What is unclear, or worth knowing?")
        self._show_buttons()

    def _show_buttons(self) -> None:
        self.send.setText("Reply" if self._open else "Ask" if self.question.isChecked() else "Leave the note")
        self.send.setEnabled(bool(self.box.text))

    def _send(self) -> None:
        if self.box.text and self._session.act(self._write):
            self._session.said.emit("Saved. It is listed under Review > Questions.")
            self.accept()

    def _write(self, who: str) -> None:
        notes = self._session.project.notes
        kind: Topic = "question" if self.question.isChecked() else "note"
        if self._open:
            notes.reply(self._open, self.box.text, who)
        elif self.whole.isChecked():
            notes.start(self._document_id, kind, self.box.text, who, WHOLE_DOCUMENT)
        else:
            notes.start(self._document_id, kind, self.box.text, who, self._slot, self._place)

    def _resolve(self) -> None:
        thread, notes = self._open, self._session.project.notes
        if thread and self._session.act(lambda who: notes.resolve(thread, who, self.box.text)):
            self.accept()
