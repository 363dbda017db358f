"""What a change of schema would cost, and the chance to say that something was renamed instead."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.layouts import Scrolling
from labeler.window.kit.widgets import Text, set_primary
from labeler.window.schema_editor.draft import RemovedPart, SchemaDraft
from labeler.window.schema_editor.parts import SchemaPart
from projects.store.schemas import Loss
from schema.nesting.titles import title_of
from schema.wording import plural


def cost(loss: Loss) -> str:
    return f"{plural(loss.labels, 'label')} ({loss.checked:,} checked)"


class LossDialog(Dialog):
    def __init__(self, parent: QWidget, draft: SchemaDraft, losses: Sequence[Loss]) -> None:
        super().__init__(parent)
        self.resize(560, min(170 + 34 * len(losses), 560))
        self._draft = draft
        gone = {each.title: each for each in draft.gone()}
        self._rows: list[tuple[Loss, RemovedPart | None, QComboBox]] = []
        holder = QWidget()
        form = QFormLayout(holder)
        form.setContentsMargins(0, 4, 0, 4)
        for loss in losses:
            box = QComboBox()
            box.setAccessibleName(f"What became of {loss.name}")
            box.addItem("Remove its labels")
            if each := gone.get(loss.name):
                box.addItems([f"Renamed to {part.name}" for part in each.successors])
            box.currentIndexChanged.connect(self._chosen)
            form.addRow(Text(f"{title_of(loss.name)}: {cost(loss)}"), box)
            self._rows.append((loss, each, box))
        scroll = Scrolling(holder)
        self._note = Text(wrap=True)
        buttons = Buttons(self, "Keep labels", risky=True)
        self._agree = buttons.primary
        about = "These have labels, and are not in the new schema."
        self.lay_out("Renamed or removed?", about, scroll, self._note, buttons, stretch=scroll)
        self._chosen()

    @property
    def given_up(self) -> list[Loss]:
        return [loss for loss, _, box in self._rows if not box.currentIndex()]

    def _renamed(self) -> list[tuple[RemovedPart, SchemaPart]]:
        return [
            (gone, gone.successors[box.currentIndex() - 1])
            for _, gone, box in self._rows
            if gone and box.currentIndex()
        ]

    def _chosen(self) -> None:
        successors = [part for _, part in self._renamed()]
        clash = len(set(successors)) < len(successors)
        lost = sum(loss.labels for loss in self.given_up)
        self._agree.setEnabled(not clash)
        self._agree.setText("Remove labels" if lost else "Keep labels")
        set_primary(self._agree, not lost)  # losing labels is never the step that is expected
        if clash:
            self._note.say("Two of them can't be renamed to the same name.", "bad")
        elif lost:
            self._note.say(f"⚠ Labels to be removed: {lost:,}. They stay only in the project's history.", "warning")
        else:
            self._note.say("Every label is kept.")

    def accept(self) -> None:
        for gone, part in self._renamed():
            self._draft.rename_to(gone, part)
        super().accept()
