"""Choosing a built-in schema or a TOML file."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QComboBox, QFrame, QPlainTextEdit

from labeler.window.kit.forms import FormDialog, PathBox
from schema.errors import Refusal
from schema.fields import Schema
from schema.schema_file import built_in_names, load_schema

_USUAL = "receipt"
_BLANK = "blank"


class SchemaChoice:
    """Adds its rows to a dialog, with a preview of the chosen schema."""

    def __init__(self, dialog: FormDialog, *, offers_own: bool = False) -> None:
        self._dialog = dialog
        self.names = QComboBox()
        if offers_own:
            self.names.addItem("My own fields…", _BLANK)
        for name in built_in_names():
            if name != _BLANK:
                self.names.addItem(name, name)
        self.names.addItem("From a TOML file")
        self.names.setCurrentText(_USUAL)
        self.file = PathBox("File…", files="Schemas (*.toml)")
        self.preview = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.preview.setFrameShape(QFrame.Shape.NoFrame)
        self.preview.viewport().setBackgroundRole(QPalette.ColorRole.Window)
        self.preview.viewport().setCursor(Qt.CursorShape.ArrowCursor)
        dialog.add("Schema", self.names)
        dialog.add("Schema file", self.file)
        dialog.add("Fields", self.preview)
        self.names.currentIndexChanged.connect(lambda: self._show())
        self.file.changed.connect(lambda: self._show())
        self._show()

    @property
    def is_own(self) -> bool:
        return bool(self.names.currentData() == _BLANK)

    def load(self) -> Schema:
        source = self.names.currentData() or self.file.path
        if source is None:
            raise Refusal("Choose a schema file.")
        return load_schema(source)

    def _show(self) -> None:
        self._dialog.rows.setRowVisible(self.file, self.names.currentData() is None)
        try:
            self.preview.setPlainText(_outline(self.load()))
        except Refusal as refusal:
            self.preview.setPlainText(str(refusal))


def _outline(schema: Schema) -> str:
    lines = [f"{field.name}: {field.kind}{', required' if field.required else ''}" for field in schema.fields]
    lines += [f"{table.name}: table of {', '.join(column.name for column in table.columns)}" for table in schema.tables]
    return "\n".join(lines) or "None yet. You name your fields in the next step."
