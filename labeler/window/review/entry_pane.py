"""One version of a label to look at: its crop, and its value or its rows."""

from collections.abc import Collection

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from labeler.window.canvas.crop import Crop
from labeler.window.editor.looks import printed_note, provenance, value_text
from labeler.window.kit.details import Details, breakable
from labeler.window.kit.layouts import fill, row
from labeler.window.kit.widgets import Text
from labeler.window.look.sizes import GAP
from labeler.window.review.rows_table import RowsTable
from labeler.window.session.session import Session
from schema.documents import Document
from schema.fields import FieldDef
from schema.labels import Entry, Label, Place, Row, TableLabel
from schema.nesting.headings import column_headings, columns_by_level
from schema.nesting.numbering import row_numbers
from schema.nesting.titles import title_of
from schema.values.readings import in_words
from schema.values.stored import value_of
from schema.wording import listed, plural

_NO_BOX = "It has no box. Look for it on the page."


def places_of(entry: Entry | None) -> tuple[Place, ...]:
    if isinstance(entry, TableLabel):
        return tuple(place for each in entry.rows for place in each.places)
    return entry.places if entry else ()


def entry_text(field: FieldDef | None, label: Label | None) -> str:
    """Returns the value with its unit, or with both readings if nobody has chosen one."""
    if field and (value := value_of(field, label)).ambiguous:
        return f"? {in_words(value)}"
    return value_text(label, field)


def _why_no_box(entry: Entry | None) -> str:
    if isinstance(entry, Label) and entry.reason:
        return "It is marked absent. Look at the whole page to be sure."
    return _NO_BOX if entry else ""


class EntryPane(QWidget):
    row_chosen = Signal(object)
    """With its places."""
    row_shown = Signal(str, object)
    """With the table's name and a row that is on the screen whole."""

    def __init__(self, session: Session, *beside_title: QWidget, crop_height: int) -> None:
        super().__init__()
        self._session = session
        self._document: Document | None = None
        self._entry: Entry | None = None
        self.name = ""
        self.title = Text(bold=True, wrap=True)
        self.value = Text(wrap=True, size="large")
        self.note = Text(tone="muted", wrap=True)
        self.help = Text(tone="muted", wrap=True, size="small")
        self.help.hide()
        self.crop = Crop(session.pictures, session.words)
        self.crop.setFixedHeight(crop_height)
        self.crops_rows = True
        """Whether a table has a crop of its current row, which takes room from the rows."""
        self.rows = RowsTable()
        self.rows.hide()
        self.rows.currentCellChanged.connect(self._show_row)
        self.rows.drawn.connect(self._tell_of_rows)
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        layout = fill(
            self,
            row(self.title, *beside_title, stretch=self.title),
            self.crop,
            Details(self.value, self.note, self.help),
        )
        layout.setSpacing(GAP)
        layout.addWidget(self.rows, 100)
        layout.addStretch(1)

    def show_entry(
        self, title: str, document: Document, name: str, entry: Entry | None, marked: Collection[tuple[str, str]] = ()
    ) -> None:
        """Shows a label or a table. `marked` are the cells to highlight, by their row's id and their column."""
        self._document, self.name, self._entry = document, name, entry
        self.title.setText(title)
        is_table = isinstance(entry, TableLabel)
        self.crop.setVisible(self.crops_rows or not is_table)
        self.value.setVisible(not is_table)
        self.crop.show_places(document, places_of(entry), "open", _why_no_box(entry))
        self.rows.setVisible(isinstance(entry, TableLabel) and bool(entry.rows))
        if isinstance(entry, Label):
            field = self._session.schema.field(name)
            if field is None and entry.test:
                field = FieldDef(name=name, kind=entry.test.kind)
            self.value.say(breakable(entry_text(field, entry)))
            self.note.setText(breakable(printed_note(entry)) + provenance(entry))
        elif entry:
            names = listed([check.by for check in entry.checks])
            checked = f"Checked by {names}." if names else "Not checked yet."
            self.note.setText(f"{plural(len(entry.rows), 'row')}. {checked}")
            self._fill_rows(name, entry, marked)
        else:
            self.value.say("No label", "muted")
            self.note.setText("")

    def show_help(self) -> None:
        """Adds the schema's words on what the field or table should hold."""
        schema = self._session.schema
        definition = schema.field(self.name) or schema.table(self.name)
        self.help.setText(breakable(definition.help) if definition else "")
        self.help.setVisible(bool(self.help.text()))

    def show_comment(self, title: str, comment: str) -> None:
        self._entry = None
        self.title.setText(title)
        self.crop.clear()
        self.crop.hide()
        self.value.show()
        self.rows.hide()
        self.value.say(breakable(f"“{comment}”"))
        self.note.setText("The label doesn't count until it is corrected or kept.")

    def _fill_rows(self, name: str, table: TableLabel, marked: Collection[tuple[str, str]]) -> None:
        definition = self._session.schema.table(name)
        fields = columns_by_level(definition) if definition else []
        headings = column_headings(definition) if definition else {}
        cells = [
            [(entry_text(field, each.cells.get(field.name)), (each.id, field.name) in marked) for field in fields]
            for each in table.rows
        ]
        titles = [title_of(headings[field.name]) for field in fields]
        self.rows.show_rows(titles, row_numbers(definition, table.rows), cells)
        differing = {row_id for row_id, _ in marked}
        self.rows.setCurrentCell(next((at for at, each in enumerate(table.rows) if each.id in differing), 0), 0)

    def _tell_of_rows(self) -> None:
        rows: tuple[Row, ...] = self._entry.rows if isinstance(self._entry, TableLabel) else ()
        for number in self.rows.whole_rows():
            if number < len(rows):
                self.row_shown.emit(self.name, rows[number])

    def lead_with_row(self, number: int) -> None:
        self.rows.setCurrentCell(number, 0)
        self.rows.scrollTo(self.rows.currentIndex(), RowsTable.ScrollHint.PositionAtTop)

    def step_row(self, by: int) -> None:
        if isinstance(self._entry, TableLabel) and self._entry.rows:
            self.rows.setCurrentCell(min(max(self.rows.currentRow() + by, 0), len(self._entry.rows) - 1), 0)

    def _show_row(self, number: int) -> None:
        if isinstance(self._entry, TableLabel) and 0 <= number < len(self._entry.rows):
            places = self._entry.rows[number].places
            self.crop.show_places(self._document, places, "open", _NO_BOX)
            self.row_chosen.emit(places)
