"""Choosing one of a registry's formats."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from labeler.window.kit.forms import FormDialog
from labeler.window.kit.widgets import Text
from projects.formats.registry import Format


class FormatChoice(QComboBox):
    """Adds itself to a dialog, above a line on what the format can't carry."""

    def __init__(self, dialog: FormDialog, formats: Mapping[str, Format]) -> None:
        super().__init__()
        self._formats, self._rows = formats, dialog.rows
        self.note = Text(wrap=True)
        self.note.setMinimumHeight(3 * self.fontMetrics().lineSpacing())  # a form row doesn't grow as its text wraps
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        for name, format in formats.items():
            self.addItem(format.title, name)
        dialog.add("Format", self)
        dialog.rows.addRow("", self.note)
        self.currentIndexChanged.connect(self._explain)
        self._explain()

    @property
    def chosen(self) -> Format:
        return self._formats[self.currentData()]

    def _explain(self) -> None:
        lacks = self.chosen.cannot_carry
        self.note.say(f"It can't carry {lacks}." if lacks else "", "muted")
        self._rows.setRowVisible(self.note, bool(lacks))
