"""One version of a label to look at: its crop, and its value or its rows."""

from collections.abc import Collection

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QSizePolicy, QTableWidget, QTableWidgetItem, QVBoxLayout, QWidget

from labeler.window.canvas.crop import Crop
from labeler.window.editor.looks import printed_note, provenance, value_text
from labeler.window.kit.widgets import Text
from labeler.window.look.theme import Tone, colour
from labeler.window.session.session import Session
from schema.documents import Document
from schema.fields import FieldDef
from schema.labels import Entry, Label, Place, TableLabel
from schema.nesting.headings import column_headings, columns_by_level
from schema.nesting.numbering import row_numbers
from schema.values.readings import in_words
from schema.values.stored import value_of
from schema.wording import plural


def places_of(entry: Entry | None) -> tuple[Place, ...]:
    if isinstance(entry, TableLabel):
        return tuple(place for row in entry.rows for place in row.places)
    return entry.places if entry else ()


def _entry_text(field: FieldDef | None, label: Label | None) -> str:
    """Returns the value with its unit, or with both readings if nobody has chosen one."""
    if field and (value := value_of(field, label)).ambiguous:
        return f"⚠ {in_words(value)}"
    return value_text(label, field)


class EntryPane(QWidget):
    row_chosen = Signal(object)
    """With its places."""

    def __init__(self, session: Session, tone: Tone) -> None:
        super().__init__()
        self._session, self._tone = session, tone
        self._document: Document | None = None
        self._entry: Entry | None = None
        self.title = Text(bold=True)
        self.value = Text(wrap=True)
        self.note = Text(wrap=True)
        font = self.value.font()
        font.setPointSizeF(font.pointSizeF() * 1.35)
        self.value.setFont(font)
        self.crop = Crop(session.pictures)
        self.crop.setFixedHeight(140)
        self.rows = QTableWidget()
        self.rows.setAccessibleName("Rows")
        self.rows.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.rows.setTabKeyNavigation(False)
        self.rows.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.rows.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.rows.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.rows.currentCellChanged.connect(self._show_row)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        for widget in (self.title, self.crop, self.value, self.note):
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, widget.sizePolicy().verticalPolicy())
            column.addWidget(widget)
        column.addWidget(self.rows, 100)
        column.addStretch(1)

    def show_entry(
        self, title: str, document: Document, name: str, entry: Entry | None, marked: Collection[tuple[str, str]] = ()
    ) -> None:
        """Shows a label or a table. `marked` are the cells to highlight, by their row's id and their column."""
        self._document, self._entry = document, entry
        self.title.say(title, self._tone)
        self.crop.show_places(document, places_of(entry), self._tone, "No box. Look at the page." if entry else "")
        self.rows.setVisible(isinstance(entry, TableLabel))
        if isinstance(entry, Label):
            field = self._session.schema.field(name)
            if field is None and entry.test:
                field = FieldDef(name=name, kind=entry.test.kind)
            self.value.say(_entry_text(field, entry)[:400])
            self.note.say(printed_note(entry)[:200] + provenance(entry), "muted")
        elif entry:
            names = ", ".join(check.by for check in entry.checks)
            self.value.say(plural(len(entry.rows), "row"))
            self.note.say(f"Checked by {names}." if names else "Not checked.", "muted")
            self._fill_rows(name, entry, marked)
        else:
            self.value.say("No label", "muted")
            self.note.say("")

    def show_comment(self, title: str, comment: str) -> None:
        self._entry = None
        self.title.say(title, self._tone)
        self.crop.clear("No other label was given. Open it to mend it.")
        self.rows.hide()
        self.value.say(comment[:400])
        self.note.say("")

    def _fill_rows(self, name: str, table: TableLabel, marked: Collection[tuple[str, str]]) -> None:
        definition = self._session.schema.table(name)
        fields = columns_by_level(definition) if definition else []
        columns = [field.name for field in fields]
        self.rows.clear()
        self.rows.setColumnCount(len(columns))
        self.rows.setRowCount(len(table.rows))
        if definition:
            headings = column_headings(definition)
            self.rows.setHorizontalHeaderLabels([headings[column] for column in columns])
            self.rows.setVerticalHeaderLabels(row_numbers(definition, table.rows))
        for number, row in enumerate(table.rows):
            for at, column in enumerate(columns):
                item = QTableWidgetItem(_entry_text(fields[at], row.cells.get(column)))
                if (row.id, column) in marked:
                    item.setText(f"≠ {item.text()}")
                    item.setBackground(colour(self._tone, 50))
                self.rows.setItem(number, at, item)
        self.rows.resizeColumnsToContents()
        differing = {row_id for row_id, _ in marked}
        if differing:
            self.rows.setCurrentCell(next(at for at, row in enumerate(table.rows) if row.id in differing), 0)

    def step_row(self, by: int) -> None:
        if isinstance(self._entry, TableLabel) and self._entry.rows:
            self.rows.setCurrentCell(min(max(self.rows.currentRow() + by, 0), len(self._entry.rows) - 1), 0)

    def _show_row(self, row: int) -> None:
        if isinstance(self._entry, TableLabel) and 0 <= row < len(self._entry.rows):
            places = self._entry.rows[row].places
            self.crop.show_places(self._document, places, self._tone, "No box. Look at the page.")
            self.row_chosen.emit(places)
