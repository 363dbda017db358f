"""Choosing a built-in schema, a JSON Schema, a TOML file, or a folder with one for each class."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QPlainTextEdit

from labeler.window.kit.forms import FormDialog, PathBox
from projects.formats.schema_sources import ReadSchema, read_schema
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.nesting.titles import title_of
from schema.schema_file import built_in_names
from schema.wording import plural, some

_USUAL = {
    "receipt": "Receipts",
    "full-receipt": "Receipts, with the seller's details, tips and tax rates",
    "invoice": "Invoices",
    "full-invoice": "Invoices, with both parties' details, IBAN and tax rates",
}
_OF_DATA_SETS = {"docile": "DocILE"}
_BLANK = "blank"
_FROM_FILE = "From a JSON Schema or TOML file"
_NOTE_LINES = 4


class SchemaChoice(QObject):
    """Adds its rows to a dialog, with a preview of the chosen schema."""

    changed = Signal()

    def __init__(self, dialog: FormDialog, *, offers_own: bool = False) -> None:
        super().__init__(dialog)
        self._dialog = dialog
        self._is_offered = True
        self.shown: Schema | None = None
        """The chosen schema, if it can be read."""
        self.names = _names(offers_own)
        self.file = PathBox(
            "File…", "Folder…", hint="A file, or a folder with one for each class", files="Schemas (*.json *.toml)"
        )
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notes.setFixedHeight(_NOTE_LINES * self.notes.fontMetrics().lineSpacing())
        dialog.add("Fields", self.names)
        dialog.add("Schema file", self.file)
        self.preview = dialog.explain()
        self.needs_rows = QCheckBox("A document is finished only with its line items")
        self.needs_rows.setChecked(True)
        self._asks_for_rows = offers_own
        dialog.add("Line items", self.needs_rows)
        dialog.add("Notes", self.notes)
        self.names.currentIndexChanged.connect(self._show)
        self.file.changed.connect(self._show)
        self._show()

    @property
    def is_own(self) -> bool:
        return bool(self.names.currentData() == _BLANK)

    def take_file(self, path: Path) -> None:
        self.file.line.setText(str(path))
        self.names.setCurrentText(_FROM_FILE)

    def offer(self, is_offered: bool) -> None:
        """Shows or hides all its rows."""
        self._is_offered = is_offered
        self._show_rows()

    def load(self) -> Schema:
        schema = self._read().schema
        if self._offers_rows and self.needs_rows.isChecked():
            return schema.but(tables=tuple(table.but(needs_label=True) for table in schema.tables))
        return schema

    @property
    def _offers_rows(self) -> bool:
        """Whether it asks about line items. A schema of the person's own says that itself."""
        return self._asks_for_rows and self.names.currentData() in _USUAL

    def _read(self) -> ReadSchema:
        source = self.names.currentData() or self.file.path
        if source is None:
            raise Refusal("Choose a schema file.")
        return read_schema(source)

    def _show(self) -> None:
        try:
            self.shown, notes = self._read()
            self.preview.say(_outline(self.shown), "muted")
        except Refusal as refusal:
            self.shown, notes = None, ()
            self.preview.say(str(refusal), "bad" if self.file.path else "muted")
        self.notes.setPlainText("\n".join(notes))
        self._show_rows()
        self.changed.emit()

    def _show_rows(self) -> None:
        rows = self._dialog.rows
        rows.setRowVisible(self.names, self._is_offered)
        rows.setRowVisible(self.preview, self._is_offered)
        rows.setRowVisible(self.needs_rows, self._is_offered and self._offers_rows)
        rows.setRowVisible(self.file, self._is_offered and self.names.currentData() is None)
        rows.setRowVisible(self.notes, self._is_offered and bool(self.notes.toPlainText()))


def _names(offers_own: bool) -> QComboBox:
    box = QComboBox(maxVisibleItems=20)
    for name, title in _USUAL.items():
        box.addItem(title, name)
    if offers_own:
        box.addItem("My own fields…", _BLANK)
    box.addItem(_FROM_FILE)
    for name in built_in_names():
        if name not in (*_USUAL, _BLANK):
            box.addItem(f"As in the {_OF_DATA_SETS.get(name, name.upper())} data set", name)
    return box


def _outline(schema: Schema) -> str:
    """Returns a few lines, however large the schema is."""
    lines = []
    if len(schema.classes) > 1:
        lines.append(f"{len(schema.classes):,} classes: {some([title_of(name) for name in schema.classes], 6)}")
    if fields := [field for field in schema.fields if field.name != schema.class_field]:
        lines.append(f"{plural(len(fields), 'field')}: {_titles(fields, 20)}")
    if len(schema.tables) > 2:
        lines.append(f"{plural(len(schema.tables), 'table')}: {_titles(schema.tables, 8)}")
    else:
        lines += map(_table_line, schema.tables)
    return "\n".join(lines) or "None yet. You name your fields in the next step."


def _table_line(table: TableDef) -> str:
    if table.plain and not table.lists:
        return f"{title_of(table.name)}: a list of values"
    return f"{title_of(table.name)}, in rows: {_titles(table.columns, 10)}"


def _titles(parts: Iterable[FieldDef | TableDef], most: int) -> str:
    return some([title_of(part.name) for part in parts], most)
