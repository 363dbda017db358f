"""The form for one setup."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from evaluation.readers.reader import Reader
from evaluation.readers.registry import READERS
from labeler.window.kit.member_form import MemberForm, one_of
from labeler.window.kit.widgets import Text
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
    "page": "A page",
    "currency": "Currency",
}
_FIRST = ("base_url", "model", "prompt", "key_variable")


class SetupEditor(MemberForm):
    reader_changed = Signal()
    """The form no longer fits, and must be made again."""

    def __init__(self, session: Session, drafts: SetupDrafts, draft: SetupDraft) -> None:
        super().__init__()
        self._session, self._drafts, self._draft = session, drafts, draft
        name = QLineEdit(draft.name)
        name.textChanged.connect(self._rename)
        self.add("name", "Name", name)
        readers = {reader_caption(each): each.name for each in READERS.values()}
        self.add("reader", "Reader", one_of(readers, draft.reader, self._choose_reader))
        reader = READERS.get(draft.reader)
        if reader is None:
            self.add_note(Text(f"⚠ This version of Truthdesk has no reader named {draft.reader}.", "warning"))
            return
        self.add_note(Text(reader.description, "muted", wrap=True))
        if missing := reader.missing():
            self.add_note(Text(f"⚠ {missing}", "warning", wrap=True))
        self._add_options(reader)
        self.add_heading("Input and requests")
        inputs = {INPUTS[each]: each if at else None for at, each in enumerate(reader.inputs)}
        given = draft.values["input"] if draft.values["input"] in inputs.values() else None
        self.add("input", "Input", one_of(inputs, given, partial(self.set, draft.values, "input")))
        for member, (caption, tip) in _REQUESTS.items():
            self.add_member(member, Setup.model_fields[member], draft.values, caption, tip)
        self.add_heading("Prices, for the cost of a run")
        for member, caption in _PRICES.items():
            self.add_member(f"prices.{member}", Prices.model_fields[member], draft.prices, caption)

    def _add_options(self, reader: Reader) -> None:
        members, options = reader.Options.model_fields, self._draft.options
        for name in (name for name in {**dict.fromkeys(_FIRST), **members} if name in members):
            member, key = members[name], f"options.{name}"
            if name == "prompt":
                choice = PromptChoice(self._session, self._drafts, self._draft, member.default)
                choice.edited.connect(self.edited)
                self.add(key, "Prompt", choice)
            elif name == "vision":
                self._add_vision_choice(member.description or "")
            else:
                self.add_member(key, member, options)
            if name == "key_variable":
                row = KeyRow(options)
                self.edited.connect(row.look_soon)
                self.add("key", "Key", row)

    def _add_vision_choice(self, tip: str) -> None:
        draft = self._draft
        choices: dict[str, Any] = {"none": None}
        held = draft.origin.options.get("vision") if draft.vision is None and draft.options.get("vision") else None
        if held:
            choices["the one that it was saved with"] = held
        choices |= {each.name: each for each in self._drafts.all if each.reader == "vision"}
        self.add("options.vision", "Vision setup", one_of(choices, draft.vision or held, self._choose_vision), tip)
        self.add_note(
            Text(tip if len(choices) > 1 else f"{tip} Make a vision setup to choose it here.", "muted", wrap=True)
        )

    def _choose_vision(self, chosen: Any) -> None:
        self._draft.vision = chosen if isinstance(chosen, SetupDraft) else None
        self.set(self._draft.options, "vision", None if self._draft.vision else chosen)

    def _rename(self, name: str) -> None:
        self._draft.name = name
        self.edited.emit()

    def _choose_reader(self, name: str) -> None:
        self._draft.values.update(reader=name, input=None)
        self.reader_changed.emit()


def reader_caption(reader: Reader) -> str:
    return f"{reader.name} (not installed)" if reader.missing() else reader.name
