"""The form for one setup."""

from functools import partial
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from evaluation.readers.reader import Reader
from evaluation.readers.registry import READERS
from labeler.window.kit.controls import one_of
from labeler.window.kit.layouts import form_layout
from labeler.window.kit.member_rows import MemberRows, default_of, members
from labeler.window.kit.widgets import Text
from labeler.window.look.sizes import GAP, TIGHT, WIDE
from labeler.window.session.session import Session
from labeler.window.setups.draft import SetupDraft, SetupDrafts
from labeler.window.setups.key_row import KeyRow
from labeler.window.setups.prompts import PromptChoice
from schema.runs import Prices, Setup

INPUTS = {"pdf": "the file itself", "images": "page images"}
_REQUESTS = {
    "dpi": ("DPI", "For page images"),
    "timeout": ("Deadline in seconds", "For one request"),
    "retries": ("Retries", "Further tries after a fault that may pass. Each may cost money."),
}
_PRICES = {
    "input_tokens": "A million input tokens",
    "output_tokens": "A million output tokens",
    "cached_tokens": "A million cached input tokens",
    "page": "A page",
    "currency": "Currency",
}
_FIRST = ("base_url", "model", "prompt", "key_variable")


class SetupEditor(QWidget):
    edited = Signal()
    reader_changed = Signal()
    """The form no longer fits, and must be made again."""

    def __init__(self, session: Session, drafts: SetupDrafts, draft: SetupDraft) -> None:
        super().__init__()
        self._session, self._drafts, self._draft = session, drafts, draft
        self._form = form_layout(self)
        self._form.setContentsMargins(0, 0, GAP, 0)
        self._form.setVerticalSpacing(TIGHT)
        self.rows = MemberRows(self._form, with_errors=True)
        name = QLineEdit(draft.name)
        name.textChanged.connect(self._rename)
        self.rows.add("name", "Name", name)
        readers = {reader_caption(each): each.name for each in READERS.values()}
        self.rows.add("reader", "Reader", one_of(readers, draft.reader, self._choose_reader))
        reader = READERS.get(draft.reader)
        if reader is None:
            self._add_note(Text(f"⚠ This version of Truthdesk has no reader named {draft.reader}.", "warning"))
            return
        self._add_note(Text(reader.description, "muted", wrap=True))
        if missing := reader.missing():
            self._add_note(Text(f"⚠ {missing}", "warning", wrap=True))
        self._add_options(reader)
        self._add_requests(reader)
        self._add_heading("Prices, for the cost of a run")
        for member, caption in _PRICES.items():
            self._add_member(f"prices.{member}", Prices.model_fields[member], draft.prices, caption)

    def _add_heading(self, title: str) -> None:
        heading = Text(title, bold=True)
        heading.setContentsMargins(0, WIDE, 0, 0)
        self._form.addRow(heading)

    def _add_note(self, note: Text) -> None:
        self._form.addRow("", note)

    def _add_member(
        self, key: str, member: FieldInfo, values: dict[str, Any], caption: str = "", tip: str = ""
    ) -> None:
        name = key.rpartition(".")[2]
        value = values.get(name, default_of(member))
        self.rows.add_member(key, member, value, partial(self._set, values, name), caption, tip)

    def _set(self, values: dict[str, Any], name: str, value: Any) -> None:
        values[name] = value
        self.edited.emit()

    def _add_options(self, reader: Reader) -> None:
        options, is_basic = self._draft.options, False
        for name, member in members(reader.Options, first=_FIRST).items():
            key = f"options.{name}"
            if is_basic and name not in _FIRST:
                self._add_heading("Fine-tuning: the defaults suit most models")
            is_basic = name in _FIRST
            if name == "prompt":
                choice = PromptChoice(self._session, self._drafts, self._draft, member.default)
                choice.edited.connect(self.edited)
                self.rows.add(key, "Prompt", choice)
            elif name == "vision":
                self._add_vision_choice(member.description or "")
            else:
                self._add_member(key, member, options)
            if name == "key_variable":
                row = KeyRow(options)
                self.edited.connect(row.look_soon)
                self.rows.add("key", "Key", row)

    def _add_requests(self, reader: Reader) -> None:
        values = self._draft.values
        self._add_heading("Input and requests")
        usual, *others = reader.inputs
        inputs = {INPUTS[usual]: None, **{INPUTS[each]: each for each in others}}
        given = values["input"] if values["input"] in others else None
        self.rows.add("input", "Input", one_of(inputs, given, partial(self._set, values, "input")))
        for member, (caption, tip) in _REQUESTS.items():
            self._add_member(member, Setup.model_fields[member], values, caption, tip)
        if self._session.schema.class_field:
            tip = "The reader gets every class's fields, and is scored on the class too."
            self._add_member("name_class", Setup.model_fields["name_class"], values, "Name the class", tip)

    def _add_vision_choice(self, tip: str) -> None:
        draft = self._draft
        choices: dict[str, Any] = {"none": None}
        held = None
        if draft.vision is None and draft.options.get("vision"):
            held = draft.origin.options.get("vision")
        if held:
            choices["the one that it was saved with"] = held
        choices |= {each.name: each for each in self._drafts.all if each.reader == "vision"}
        self.rows.add("options.vision", "Vision setup", one_of(choices, draft.vision or held, self._choose_vision), tip)
        note = tip if len(choices) > 1 else f"{tip} Make a vision setup to choose it here."
        self._add_note(Text(note, "muted", wrap=True))

    def _choose_vision(self, chosen: Any) -> None:
        self._draft.vision = chosen if isinstance(chosen, SetupDraft) else None
        self._set(self._draft.options, "vision", None if self._draft.vision else chosen)

    def _rename(self, name: str) -> None:
        self._draft.name = name
        self.edited.emit()

    def _choose_reader(self, name: str) -> None:
        self._draft.values.update(reader=name, input=None)
        self.reader_changed.emit()


def reader_caption(reader: Reader) -> str:
    return f"{reader.name} (not installed)" if reader.missing() else reader.name
