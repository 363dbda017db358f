"""What a grid's rows mean in a table with lists inside its rows: headings are parents, and a cell may hold a list."""

from collections.abc import Iterator, Mapping, Sequence

import regex

from projects.editing.grid_edits import column_names, is_heading
from schema.fields import FieldDef, Schema, TableDef
from schema.geometry import Grid
from schema.labels import Label
from schema.nesting.numbering import heads_objects, holds_values, lists_from
from schema.nesting.outline import lists_above
from schema.nesting.tree import keys_of
from schema.normalise import normalise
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
    found = {}
    for (row, _), words in cell_words(whole_rows, page).items():
        flow = flow_of(page, words)
        spans = {column.name: _after_caption(column, flow.text) for column in columns}
        if not any(spans.values()) and is_heading(grid, row):
            spans[columns[0].name] = (0, len(flow.text))
        labels = {each.name: _label(schema, each, flow, *span) for each in columns if (span := spans[each.name])}
        if cells := {name: label for name, label in labels.items() if label}:
            found[row] = cells
    return found


def names_a_parent(table: TableDef, grid: Grid, text: str) -> bool:
    """Returns whether a line has a parent's value after its caption."""
    return any(_after_caption(column, text) for column in _parent_columns(table, grid))


def _parent_columns(table: TableDef, grid: Grid) -> list[FieldDef]:
    """Returns the columns that the grid lacks, of the lists above those that it has. The nearest list is first."""
    given = [column for column in table.columns if column.name in column_names(grid)]
    inner = {column.within for column in given if column.within and not holds_values(table, column.within)}
    above = {name for own in inner for name in ("", *lists_above(table, own)[:-1])}
    columns = (column for name in lists_from(table)[::-1] if name in above for column in table.columns_within(name))
    return [column for column in columns if column not in given]


def _after_caption(column: FieldDef, text: str) -> tuple[int, int] | None:
    captions = captions_of(column.but(name=keys_of(column)[-1]))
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
    if column.kind in ("money", "number", "date"):
        pattern = _LISTED_FIGURE
    elif column.choices and all(map(_LISTED_WORD.fullmatch, column.choices)):
        pattern = _LISTED_WORD
    labels = (_label(schema, column, flow, *part.span()) for flow in flows for part in pattern.finditer(flow.text))
    return list(filter(None, labels))


def without_repeated_parents(table: TableDef, rows: Sequence[tuple[int, Cells]]) -> Iterator[Cells]:
    """Yields each row's cells without a parent that only goes on. The rows come with their pages.

    That is one printed beside each of its children, or as a heading again at the top of the next page.
    """
    levels = [name for name in lists_from(table) if heads_objects(table, name)]
    latest: dict[str, Mapping[str, str | None]] = {}
    last_page = 0
    for page, cells in rows:
        left = dict(cells)
        for name in levels:
            own = {each.name: cells[each.name].value for each in table.columns_within(name) if each.name in cells}
            may_repeat = page != last_page or len(own) < len(cells)
            if own and own == latest.get(name) and may_repeat:
                left = {column: cell for column, cell in left.items() if column not in own}
            elif own:
                latest = {other: values for other, values in latest.items() if other not in lists_from(table, name)}
                latest[name] = own
        last_page = page if left else last_page
        yield left
