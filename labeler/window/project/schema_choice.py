"""Choosing a built-in schema, a JSON Schema, a TOML file, or a folder with one for each class."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QComboBox, QFrame, QPlainTextEdit

from labeler.window.kit.forms import FormDialog, PathBox
from projects.formats.schema_sources import ReadSchema, read_schema
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.schema_file import built_in_names
from schema.wording import some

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
        self.names.addItem("From a JSON Schema or TOML file")
        self.names.setCurrentText(_USUAL)
        self.file = PathBox(
            "File…", "Folder…", hint="A file, or a folder with one for each class", files="Schemas (*.json *.toml)"
        )
        self.preview, self.notes = _text_box(), _text_box()
        dialog.add("Schema", self.names)
        dialog.add("Schema file", self.file)
        dialog.add("Fields", self.preview)
        dialog.add("Notes", self.notes)
        self.names.currentIndexChanged.connect(lambda: self._show())
        self.file.changed.connect(lambda: self._show())
        self._show()

    @property
    def is_own(self) -> bool:
        return bool(self.names.currentData() == _BLANK)

    def load(self) -> Schema:
        return self._read().schema

    def _read(self) -> ReadSchema:
        source = self.names.currentData() or self.file.path
        if source is None:
            raise Refusal("Choose a schema file.")
        return read_schema(source)

    def _show(self) -> None:
        self._dialog.rows.setRowVisible(self.file, self.names.currentData() is None)
        try:
            schema, notes = self._read()
            shown = _outline(schema)
        except Refusal as refusal:
            shown, notes = str(refusal), ()
        self.preview.setPlainText(shown)
        self.notes.setPlainText("\n".join(notes))
        self._dialog.rows.setRowVisible(self.notes, bool(notes))


def _text_box() -> QPlainTextEdit:
    box = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    box.setMinimumHeight(7 * box.fontMetrics().lineSpacing())
    box.setFrameShape(QFrame.Shape.NoFrame)
    box.viewport().setBackgroundRole(QPalette.ColorRole.Window)
    box.viewport().setCursor(Qt.CursorShape.ArrowCursor)
    return box


def _outline(schema: Schema) -> str:
    lines = [f"{len(schema.classes):,} classes: {some(schema.classes, 8)}"] if len(schema.classes) > 1 else []
    for field in schema.fields:
        lines.append(f"{field.name}: {field.kind}{', required' if field.required else ''}{_only_in(field)}")
    for table in schema.tables:
        columns = ", ".join(column.name for column in table.columns)
        holds = f"list of {table.columns[0].kind}" if table.plain and not table.lists else f"table of {columns}"
        lines.append(f"{table.name}: {holds}{_only_in(table)}")
    return "\n".join(lines) or "None yet. You name your fields in the next step."


def _only_in(part: FieldDef | TableDef) -> str:
    return f" (in {some(part.classes, 3)})" if part.classes else ""
