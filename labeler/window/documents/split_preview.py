"""The parts that a split would give, each with the labels that it would get."""

from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHeaderView

from labeler.window.kit.list_model import ListModel, Role
from labeler.window.kit.table import ListTable
from labeler.window.kit.widgets import tooltip
from labeler.window.look.icons import icon
from labeler.window.look.sizes import GAP, font
from labeler.window.look.theme import colour, surface
from projects.splitting.dealing import Deal, DealtPart
from projects.splitting.parts import pages_text
from schema.labels import Entry, TableLabel
from schema.nesting.titles import title_of
from schema.wording import plural


class PreviewLine(NamedTuple):
    page: int
    title: str
    value: str
    entry: Entry | None = None
    """None in a part's heading."""
    doubt: str = ""


def preview_lines(deal: Deal) -> list[PreviewLine]:
    lines = []
    for number, part in enumerate(deal.parts, 1):
        heading = pages_text(part.pages) + ("" if part.entries else " · no labels")
        lines.append(PreviewLine(part.pages[0], f"Part {number}", heading))
        lines += [_label_line(part, name, entry) for name, entry in part.entries.items()]
    return lines


def _label_line(part: DealtPart, name: str, entry: Entry) -> PreviewLine:
    if isinstance(entry, TableLabel):
        value, places = plural(len(entry.rows), "row"), entry.rows[0].places if entry.rows else ()
    else:
        value, places = entry.value or "absent", entry.places
    page = part.pages[places[0].page - 1 if places else 0]
    return PreviewLine(page, title_of(name), value, entry, part.doubts.get(name, ""))


class SplitPreview(ListTable):
    page_wanted = Signal(int)

    def __init__(self) -> None:
        super().__init__("The parts and their labels")
        self.lines = _Lines(self, ["Field", "Value"])
        self.setModel(self.lines)
        self.setAlternatingRowColors(False)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + GAP)
        self.selectionModel().currentRowChanged.connect(lambda index, _: self._moved(index.row()))

    def _moved(self, row: int) -> None:
        if row >= 0:
            self.page_wanted.emit(self.lines.items[row].page)

    def show_part_at(self, page: int) -> None:
        headings = [row for row, line in enumerate(self.lines.items) if line.entry is None and line.page <= page]
        if headings and not self.hasFocus():
            self.scrollTo(self.lines.index(headings[-1], 0))


class _Lines(ListModel[PreviewLine]):
    def text(self, item: PreviewLine, column: int) -> str:
        return item.value if column else item.title

    def cell(self, item: PreviewLine, column: int, role: int) -> object:
        if item.entry is None:
            if role == Role.BackgroundRole:
                return surface("hover")
            if role == Role.FontRole:
                return font(bold=not column)
        elif role == Role.DecorationRole and not column:
            if item.doubt:
                return icon("triangle-alert", "warning")
            return icon("check", "good") if item.entry.checked else icon("circle", "open")
        elif role in (Role.ToolTipRole, Role.AccessibleDescriptionRole):
            state = "It stays checked." if item.entry.checked else "It is not checked yet."
            state = f"It needs a check after the split: {item.doubt}." if item.doubt else state
            return tooltip(f"{item.title}: {item.value}", state) if role == Role.ToolTipRole else state
        if role == Role.ForegroundRole and column and item.entry is None:
            return colour("muted")
        return super().cell(item, column, role)
