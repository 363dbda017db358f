"""Reading and editing the project's guidelines."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QWidget

from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.layouts import column, row
from labeler.window.kit.widgets import Text, confirm
from labeler.window.look.icons import icon
from labeler.window.look.sizes import GAP, ICON, WIDE
from labeler.window.notes.wording import subject
from labeler.window.session.session import Session
from projects.store.notes.guidelines import GENERAL
from projects.teams.packages.travelling import is_package
from schema.fields import Schema
from schema.labels import Slot

_FOR_PEOPLE = "People see these beside the field, in work packages too. Readers are told only the schema's help."
_IN_A_PACKAGE = "These come from the project that made this package. To have one changed, ask a question with Q."


def _subjects(schema: Schema) -> list[Slot]:
    subjects = [GENERAL, *(Slot(field.name) for field in schema.fields)]
    for table in schema.tables:
        subjects += [Slot(table.name), *(Slot(table.name, "", each.name) for each in table.columns if not table.plain)]
    return subjects


def _title(about: Slot) -> str:
    return subject(about) if about.name else "General"


class GuidelinesDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget, at: Slot = GENERAL) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session = session
        self._saved = session.project.guidelines.all()
        self._texts = dict(self._saved)
        self._subjects = _subjects(session.schema)
        is_fixed = is_package(session.project)
        self.list, self.text, self._heading = QListWidget(), QPlainTextEdit(), Text(bold=True, wrap=True)
        self.list.setAccessibleName("What the guideline is about")
        self.list.setFixedWidth(230)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setIconSize(QSize(ICON, ICON))
        self.list.addItems([_title(about) for about in self._subjects])
        self.text.setAccessibleName("Guideline")
        self.text.setTabChangesFocus(True)
        self.text.setReadOnly(is_fixed)
        buttons = Buttons(self, "" if is_fixed else "Save", self._save)
        writing = column(self._heading, self.text, stretch=self.text, spacing=GAP)
        sides = row(self.list, writing, stretch=writing, spacing=WIDE)
        self.lay_out("Guidelines", _IN_A_PACKAGE if is_fixed else _FOR_PEOPLE, sides, buttons, stretch=sides)
        for number in range(len(self._subjects)):
            self._mark(number)
        self.list.currentRowChanged.connect(self._show)
        self.text.textChanged.connect(self._typed)
        self.list.setCurrentRow(self._subjects.index(at) if at in self._subjects else 0)
        self.text.setFocus()
        self.resize(760, 520)

    def _mark(self, number: int) -> None:
        has_text = self._texts.get(self._subjects[number], "").strip()
        self.list.item(number).setIcon(icon("book-open") if has_text else icon("minus", "muted"))

    def _show(self, number: int) -> None:
        about = self._subjects[number]
        self._heading.setText(_title(about))
        if self.text.isReadOnly():
            self.text.setPlaceholderText("There is no guideline for this.")
        elif about.name:
            self.text.setPlaceholderText("How should it be labelled? Its first lines are shown beside the field.")
        else:
            self.text.setPlaceholderText("What holds for every document, such as: Label what is printed, typos too.")
        self.text.setPlainText(self._texts.get(about, ""))
        self.text.moveCursor(self.text.textCursor().MoveOperation.End)

    def _typed(self) -> None:
        self._texts[self._subjects[self.list.currentRow()]] = self.text.toPlainText()
        self._mark(self.list.currentRow())

    def _changes(self) -> dict[Slot, str]:
        return {about: text for about, text in self._texts.items() if text != self._saved.get(about, "")}

    def _save(self) -> None:
        if self._session.write(lambda project: project.guidelines.save(self._changes())):
            self.accept()

    def reject(self) -> None:
        if not self._changes() or confirm(self, "Discard your changes to the guidelines?", "Discard"):
            super().reject()
