"""Choosing one of a registry's formats."""

from collections.abc import Mapping

from PySide6.QtWidgets import QComboBox

from labeler.window.kit.forms import FormDialog
from projects.formats.registry import Format


class FormatChoice(QComboBox):
    """Adds itself to a dialog, above a note on what the format is for, and what it leaves out."""

    def __init__(self, dialog: FormDialog, formats: Mapping[str, Format]) -> None:
        super().__init__()
        self._formats, self._rows = formats, dialog.rows
        for name, format in formats.items():
            self.addItem(format.title, name)
        self.setMaxVisibleItems(len(formats))
        dialog.add("Format", self)
        self.note = dialog.explain()
        self.currentIndexChanged.connect(self._explain)
        self._explain()

    @property
    def chosen(self) -> Format:
        return self._formats[self.currentData()]

    def _explain(self) -> None:
        text = "\n".join(filter(None, [self.chosen.about, self.chosen.left_out]))
        self.note.setText(text)
        self._rows.setRowVisible(self.note, bool(text))

    def choose(self, name: str) -> None:
        if name in self._formats:
            self.setCurrentIndex(self.findData(name))
