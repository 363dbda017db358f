"""Under the fields: how much of the document is done, and the button that finishes it."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.kit.widgets import Line, set_primary, tool_button
from labeler.window.look.sizes import GAP, TIGHT, WIDE
from schema.labels import Entry, TableLabel


def _counts(entry: Entry | None) -> bool:
    return entry is not None and entry.checked and not (isinstance(entry, TableLabel) and entry.unlabelled)


class FinishBar(QWidget):
    def __init__(self, editor: LabelEditor, action: Callable[[str], QAction]) -> None:
        super().__init__()
        self._editor = editor
        self.progress = Line()
        self.button = tool_button(f"{editor.finish_verb.capitalize()} document", action("finish"))
        self.skip: QToolButton | None = None
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(WIDE, GAP - 2, WIDE, GAP - 2)
        self.row.setSpacing(TIGHT)
        self.row.addWidget(self.progress, 1)
        self.row.addWidget(self.button)

    def offer_skipping(self, action: QAction) -> None:
        self.skip = tool_button("Skip…", action, flat=True)
        self.row.insertWidget(1, self.skip)

    def refresh(self) -> None:
        labels = self._editor.labels
        self.setVisible(self._editor.document is not None and bool(labels.lines))
        if self.skip and (document := self._editor.document):
            self.skip.setVisible(document.progress.status != "checked")
            self.skip.setText("Unskip" if document.progress.status == "skipped" else "Skip…")
        left_out = {name for name, table in labels.tables.items() if table.is_left_out}
        needed = [slot for slot in labels.lines if slot.name not in left_out]
        to_do = {slot.name for slot in needed if labels.is_open(slot)}
        to_do |= {name for name, table in labels.tables.items() if table.open_rows and name not in left_out}
        unaccepted = any(labels.tables[name].proposed for name in left_out)
        if to_do and all(_counts(labels.truth.entries.get(name)) for name in to_do):
            self.progress.say("Some boxes are unchecked", "muted")
        elif to_do:
            self.progress.say(f"{len(needed) - len(to_do)} of {len(needed)} checked", "muted")
        elif unaccepted:
            self.progress.say("Suggested rows are waiting", "suggested")
        else:
            self.progress.say("✓ All checked", "good")
        set_primary(self.button, not to_do and not unaccepted)

    @property
    def is_next_step(self) -> bool:
        return bool(self.button.property("primary"))
