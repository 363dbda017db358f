"""What a grid's rows mean in a table with lists inside its rows: headings are parents, and a cell may hold a list."""

from collections.abc import Iterator, Sequence

import regex

from projects.editing.grid_edits import column_names, is_heading
from projects.editing.levels import owner_list
from schema.fields import FieldDef, Schema, TableDef
from schema.geometry import Grid
from schema.labels import Label
from schema.nesting.numbering import heads_objects, lists_from
from schema.nesting.tree import keys_of
from schema.normalise import BY_CONVENTION, normalise
from schema.page.captions import captions_of, find_captions
from schema.page.flows import Flow, flow_of
from schema.page.grid_cells import cell_words
from schema.text import clean, letters
from schema.values.stored import label_of
from schema.words import PageWords

_AFTER_CAPTION = regex.compile(r"(?: ?[:：][ \t]?| )([^\t\n]+)")
_LISTED_TEXT = regex.compile(r"[^,;\t\n]+")
_LISTED_WORD = regex.compile(r"\w+")
_LISTED_FIGURE = regex.compile(r"(?:[^,;\t\n]|,(?=\d))+")

Cells = dict[str, Label]


def heading_cells(schema: Schema, table: TableDef, grid: Grid, page: PageWords) -> dict[int, Cells]:
    """Returns the parents' values that headings give, by the grid's row.

    A heading has a value after its column's caption, or is one cell across the whole grid.
    """
    columns = _parent_columns(table, grid)
    if not columns:
        return {}
    whole_rows = grid.but(xs=(grid.xs[0], grid.xs[-1]), merges=())
    words = {row: indices for (row, _), indices in cell_words(whole_rows, page).items()}
    found = {row: _heading(schema, columns, flow_of(page, own), is_heading(grid, row)) for row, own in words.items()}
    return {row: cells for row, cells in found.items() if cells}


def _heading(schema: Schema, columns: list[FieldDef], flow: Flow, is_marked: bool) -> Cells:
    spans = [(column, span) for column in columns if (span := _after_caption(column, flow.text))]
    if is_marked and not spans:
        spans = [(columns[0], (0, len(flow.text)))]
    return {column.name: label for column, span in spans if (label := _label(schema, column, flow, *span))}


def names_a_parent(table: TableDef, grid: Grid, text: str) -> bool:
    """Returns whether a line has a parent's value after its caption."""
    return any(_after_caption(column, text) for column in _parent_columns(table, grid))


def _parent_columns(table: TableDef, grid: Grid) -> list[FieldDef]:
    """Returns the columns that the grid lacks, of the lists above those that it has. The nearest list is first."""
    names = column_names(grid)
    inner = {owner_list(table, column.within) for column in table.columns if column.name in names}
    above = [name for name in lists_from(table) if not inner.isdisjoint(lists_from(table, name)[1:])]
    return [column for name in reversed(above) for column in table.columns_within(name) if column.name not in names]


def _after_caption(column: FieldDef, text: str) -> tuple[int, int] | None:
    captions = captions_of(column.but(name=keys_of(column)[-1]), column=True)
    for caption in find_captions(text, captions):
        begins_phrase = caption.start == 0 or text[caption.start - 1] in "\t\n"
        if begins_phrase and (value := _AFTER_CAPTION.match(text, caption.end)):
            return value.span(1)
    return None


def _label(schema: Schema, column: FieldDef, flow: Flow, start: int, end: int) -> Label | None:
    text = flow.text[start:end]
    if not letters(text):
        return None
    places = flow.places(end - len(text.lstrip()), start + len(text.rstrip()))
    return label_of(normalise(schema, column, clean(text)), printed=clean(text), places=places, origin="picked")


def listed_values(schema: Schema, column: FieldDef, flows: Sequence[Flow]) -> list[Label]:
    """Returns the values of a plain inner list that one cell prints, such as `WR, CR`."""
    pattern = _LISTED_TEXT
    if column.kind in BY_CONVENTION:
        pattern = _LISTED_FIGURE
    elif column.choices and all(map(_LISTED_WORD.fullmatch, column.choices)):
        pattern = _LISTED_WORD
    labels = (_label(schema, column, flow, *part.span()) for flow in flows for part in pattern.finditer(flow.text))
    return list(filter(None, labels))


def without_repeated_parents(table: TableDef, rows: Sequence[tuple[int, Cells]]) -> Iterator[Cells]:
    """Yields each row's cells without a parent that only goes on. The rows come with their pages.

    That is one printed beside each of its children, or as a heading again at the top of the next page.
    """
    parents = _Parents(table)
    last_page = 0
    for page, cells in rows:
        left = parents.new_in(cells, at_top=page != last_page)
        if left:
            last_page = page
        yield left


class _Parents:
    """The values of the latest item in each of the lists that have objects beneath them."""

    def __init__(self, table: TableDef) -> None:
        self._table = table
        self._lists = [name for name in lists_from(table) if heads_objects(table, name)]
        self._latest: dict[str, dict[str, str | None]] = {}

    def new_in(self, cells: Cells, *, at_top: bool) -> Cells:
        left = dict(cells)
        for name in self._lists:
            own = {each.name: cells[each.name].value for each in self._table.columns_within(name) if each.name in cells}
            if own == self._latest.get(name) and (at_top or len(own) < len(cells)):
                for column in own:
                    del left[column]
            elif own:
                self._start(name, own)
        return left

    def _start(self, list_name: str, values: dict[str, str | None]) -> None:
        for name in lists_from(self._table, list_name):
            self._latest.pop(name, None)
        self._latest[list_name] = values
