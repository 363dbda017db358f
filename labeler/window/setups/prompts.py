"""Choosing a setup's prompt, and editing the project's named prompts."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QWidget,
)

from evaluation.readers.vision.options import VisionOptions
from evaluation.readers.vision.prompts import BUILT_IN, PLACEHOLDERS, render
from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.layouts import row
from labeler.window.kit.widgets import Text, button, confirm
from labeler.window.look.sizes import TIGHT, WIDE
from labeler.window.session.session import Session
from labeler.window.setups.draft import SetupDraft, SetupDrafts, free_name
from projects.system.api_keys import refuse_keys
from schema.errors import Refusal

_OWN = "a text of its own"
_MARKS = "Filled in from the schema: " + ", ".join(f"{{{{{name}}}}}" for name in PLACEHOLDERS) + "."


class PromptChoice(QWidget):
    """Chooses a setup's prompt. The setup holds a built-in one's name or a whole text, so its record stands alone."""

    edited = Signal()

    def __init__(self, session: Session, drafts: SetupDrafts, draft: SetupDraft, default: str) -> None:
        super().__init__()
        self._session, self._drafts, self._draft, self._default = session, drafts, draft, default
        self.box = QComboBox()
        self.box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.box.activated.connect(lambda: self._choose(self.box.currentData()))
        self.setFocusProxy(self.box)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.box, 1)
        row.addWidget(button("Prompts…", self.edit, "Read, copy and edit prompts"))
        self._fill()

    def _fill(self) -> None:
        prompt = self._draft.options.get("prompt", self._default)
        choices = {name: name for name in BUILT_IN} | self._drafts.prompts
        if prompt not in choices.values():
            choices[_OWN] = prompt
        self.box.clear()
        for name, held in choices.items():
            self.box.addItem(name, held)
        self.box.setCurrentIndex(self.box.findData(prompt))

    def _choose(self, prompt: str) -> None:
        self._draft.options["prompt"] = prompt
        self.edited.emit()

    def edit(self) -> None:
        prompts, name = dict(self._drafts.prompts), self.box.currentText()
        if name not in (*BUILT_IN, *prompts):
            name = free_name(self._draft.name, (*BUILT_IN, *prompts))
            prompts[name] = self.box.currentData()
        options = VisionOptions.model_construct(**self._draft.options)  # the preview needs only its boxes
        dialog = PromptsDialog(self, self._session, prompts, name, options)
        dialog.accepted.connect(lambda: self._take(dialog))
        dialog.open()

    def _take(self, dialog: "PromptsDialog") -> None:
        own = [each for each in dialog.prompts if not each.built_in]
        self._drafts.set_prompts(
            {each.name.strip(): each.text for each in own}, {each.was: each.text for each in own if each.was}
        )
        self._choose(dialog.prompt.name if dialog.prompt.built_in else dialog.prompt.text)
        self._fill()


class Prompt:
    def __init__(self, name: str, text: str, *, built_in: bool = False, new: bool = False) -> None:
        self.name, self.text, self.built_in = name, text, built_in
        self.was = "" if new else text


class PromptsDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, own: dict[str, str], chosen: str, options: VisionOptions
    ) -> None:
        super().__init__(parent)
        self.resize(1100, 640)
        self._schema, self._given, self._options = session.schema, own, options
        self.prompts = [Prompt(name, text, built_in=True) for name, text in BUILT_IN.items()]
        self.prompts += [Prompt(name, text) for name, text in own.items()]
        self.list, self.name = QListWidget(), QLineEdit()
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.preview = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.message, self._note = Text("", "bad", wrap=True), Text("", "muted", wrap=True)
        self._note.setToolTip("\n".join(f"{{{{{name}}}}}: {meaning}" for name, meaning in PLACEHOLDERS.items()))
        self._delete = button("Delete", self.delete, icon="trash-2")
        names = {"Prompts": self.list, "Name": self.name, "Prompt": self.text, "Preview": self.preview}
        for caption, widget in names.items():
            widget.setAccessibleName(caption)
        new = button("New", lambda: self._add("my-prompt", ""), icon="plus")
        tools = row(new, button("Copy", self.copy, icon="copy"), self._delete, spacing=TIGHT)
        sides = QWidget()
        grid = QGridLayout(sides)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(WIDE)
        grid.addWidget(self.list, 0, 0, 2, 1)
        grid.addWidget(tools, 2, 0)
        grid.addWidget(self.name, 0, 1)
        grid.addWidget(self.text, 1, 1)
        grid.addWidget(self._note, 2, 1, 1, 2)
        grid.addWidget(Text("As the model gets it, for this schema", bold=True), 0, 2)
        grid.addWidget(self.preview, 1, 2)
        foot = row(self.message, Buttons(self, "Use this prompt", self._use), stretch=self.message)
        self.lay_out("Prompts", "What a vision model is told with each document.", sides, foot, stretch=sides)
        for column in (1, 2):
            grid.setColumnStretch(column, 1)
        self.list.addItems([_caption(each) for each in self.prompts])
        self.list.currentRowChanged.connect(self._show_prompt)
        self.name.textEdited.connect(self._rename)
        self.text.textChanged.connect(self._retext)
        self.list.setCurrentRow(next(at for at, each in enumerate(self.prompts) if each.name == chosen))
        self.finished.connect(self.deleteLater)

    @property
    def prompt(self) -> Prompt:
        return self.prompts[self.list.currentRow()]

    def _show_prompt(self) -> None:
        prompt = self.prompt
        self.name.setText(prompt.name)
        self.text.setPlainText(prompt.text)
        self.name.setReadOnly(prompt.built_in)
        self.text.setReadOnly(prompt.built_in)
        self._delete.setEnabled(not prompt.built_in)
        about = "Built in: press Copy to make one that you can change. " if prompt.built_in else ""
        self._note.setText(about + _MARKS)

    def _rename(self, name: str) -> None:
        self.prompt.name = name
        self.list.currentItem().setText(_caption(self.prompt))

    def _retext(self) -> None:
        if not self.prompt.built_in:
            self.prompt.text = self.text.toPlainText()
        try:
            self.preview.setPlainText(
                render(self.prompt.text, self._schema, self._options) if self.prompt.text.strip() else ""
            )
            self.message.setText("")
        except Refusal as refusal:
            self.preview.clear()
            self.message.setText(f"⚠ {refusal}")

    def copy(self) -> None:
        self._add(f"my-{self.prompt.name}" if self.prompt.built_in else self.prompt.name, self.prompt.text)

    def _add(self, name: str, text: str) -> None:
        self.prompts.append(Prompt(free_name(name, (each.name for each in self.prompts)), text, new=True))
        self.list.addItem(_caption(self.prompts[-1]))
        self.list.setCurrentRow(len(self.prompts) - 1)
        self.text.setFocus()

    def delete(self) -> None:
        row = self.list.currentRow()
        self.list.setCurrentRow(row - 1)  # the built-in ones come first, so there is one
        self.list.takeItem(row)
        del self.prompts[row]

    def _problem(self, prompt: Prompt) -> str | None:
        if not prompt.name.strip():
            return "A prompt needs a name."
        if sum(each.name.strip() == prompt.name.strip() for each in self.prompts) > 1:
            return f"Another prompt is named {prompt.name}."
        if not prompt.text.strip():
            return "Write the prompt, or delete it."
        try:
            render(prompt.text, self._schema)
            refuse_keys(prompt.text, "The prompt")
        except Refusal as refusal:
            return str(refusal)
        return None

    def _use(self) -> None:
        for at, prompt in enumerate(self.prompts):
            if not prompt.built_in and (problem := self._problem(prompt)):
                self.list.setCurrentRow(at)
                self.message.setText(f"⚠ {problem}")
                return
        self.accept()

    def reject(self) -> None:
        own = {each.name: each.text for each in self.prompts if not each.built_in}
        if own == self._given or confirm(self, "Discard the changes to the prompts?", "Discard"):
            super().reject()


def _caption(prompt: Prompt) -> str:
    return f"{prompt.name} (built in)" if prompt.built_in else prompt.name
