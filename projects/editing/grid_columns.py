"""What a grid's columns are: which of a table's, or what a new table should call them."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from schema.fields import ADDENDS, FieldDef, Kind, Schema, TableDef
from schema.geometry import Grid
from schema.nesting.numbering import heads_objects
from schema.nesting.tree import keys_of
from schema.page.grid_cells import cell_words, extent, shape
from schema.page.layout import text_of
from schema.text import clean, find_phrase, fold, letters
from schema.values.kinds import MOST_PRINTED_CELLS, printed_column_kind, share_fitting
from schema.words import PageWords

_LONGEST_NAME = 60


class GridColumn(NamedTuple):
    """One of a grid's columns."""

    header: str
    cells: list[str]


def printed_columns(grid: Grid, page: PageWords) -> list[GridColumn]:
    """Returns each column's header and cells. A merged header heads each of its columns, unless it spans all."""
    width = shape(grid)[1]
    headers: list[list[str]] = [[] for _ in range(width)]
    cells: list[list[str]] = [[] for _ in range(width)]
    for (row, column), indices in sorted(cell_words(grid, page).items()):
        text = clean(text_of(page, indices))
        across = extent(grid, row, column).columns
        if row not in grid.header_rows:
            if across == 1:
                cells[column].append(text)
        elif across < width or width == 1:
            for headed in headers[column : column + across]:
                headed.append(text)
    return [GridColumn(" ".join(header), own) for header, own in zip(headers, cells, strict=True)]


def new_names(columns: Sequence[GridColumn]) -> tuple[str, ...]:
    """Makes a distinct name of each header."""
    names: list[str] = []
    for number, column in enumerate(columns, 1):
        words = regex.findall(r"[\p{L}\p{M}\p{N}%]+", fold(column.header))
        name = stem = "_".join(words)[:_LONGEST_NAME].strip("_") or f"column_{number}"
        repeat = 1
        while name in names:
            repeat += 1
            name = f"{stem}_{repeat}"
        names.append(name)
    return tuple(names)


def guess_columns(schema: Schema, table: TableDef, columns: Sequence[GridColumn]) -> tuple[str | None, ...]:
    """Says which of the table's columns each printed one is: by the headers first, and then by the cells."""
    names = _by_headers(schema, table, columns)
    kinds = [printed_column_kind(schema, column.cells) if column.cells else None for column in columns]
    for field in reversed(_in_every_row(table)):
        suited = [at for at in _free(names) if _suits(schema, field, columns[at], kinds[at])]
        if suited and field.name not in names:
            names[_best_suited(table, field, columns, suited)] = field.name
    _place_plain_amounts(table, columns, kinds, names)
    return tuple(names)


def _in_every_row(table: TableDef) -> list[FieldDef]:
    """Returns the columns that cells alone may speak for. A parent's values are mostly printed as headings."""
    return [column for column in table.columns if not heads_objects(table, column.within)]


def _by_headers(schema: Schema, table: TableDef, columns: Sequence[GridColumn]) -> list[str | None]:
    pairs = []
    for at, column in enumerate(columns):
        for field in table.columns:
            if named := _named(field, column.header):
                score = named * (0.5 + share_fitting(schema, field, column.cells)) * _wordiness(field, column)
                pairs.append((score, at, field.name))
    names: list[str | None] = [None] * len(columns)
    # Of two columns that are headed alike, such as net and gross amounts, the later one is the result.
    for _, at, name in sorted(pairs, reverse=True):
        if names[at] is None and name not in names:
            names[at] = name
    return names


def _free(names: list[str | None]) -> list[int]:
    return [at for at, name in enumerate(names) if name is None]


def _best_suited(table: TableDef, field: FieldDef, columns: Sequence[GridColumn], suited: list[int]) -> int:
    """Picks the column with the most text for a table's only text field, and otherwise the last."""
    if field.kind == "text" and sum(other.kind == "text" for other in table.columns) == 1:
        return max(suited, key=lambda at: len("".join(columns[at].cells)))
    return suited[-1]


def _place_plain_amounts(
    table: TableDef, columns: Sequence[GridColumn], kinds: list[Kind | None], names: list[str | None]
) -> None:
    """Gives the amounts still missing a column of figures with no header: without cents, they look like any number."""
    for field in reversed(_in_every_row(table)):
        free = [at for at in _free(names) if kinds[at] in ADDENDS]
        if free and field.kind in ADDENDS and field.name not in names and not columns[free[-1]].header:
            names[free[-1]] = field.name


def _named(field: FieldDef, header: str) -> float:
    """Scores a header from 1, for the column's name or best caption, to 0, for one that has nothing of them."""
    from rapidfuzz.fuzz import ratio

    key = letters(header)
    if not key or any(find_phrase(header, caption) for caption in field.not_captions):
        return 0.0
    best = 0.0
    for rank, caption in enumerate(dict.fromkeys((field.name, *field.captions, keys_of(field)[-1]))):
        wanted = letters(caption)
        alike = ratio(wanted, key, score_cutoff=80) / 100
        within = 0.5 + 0.4 * len(wanted) / len(key) if find_phrase(header, caption) else 0.0
        best = max(best, max(alike, within) * (1 - 0.002 * rank))
    return best


def _wordiness(field: FieldDef, column: GridColumn) -> float:
    """Halves the score of a text field whose cells have no words: `Item` may head only a number."""
    worded = any(regex.search(r"\p{L}{3}", cell) for cell in column.cells)
    return 0.5 if field.kind == "text" and column.cells and not worded else 1.0


def _suits(schema: Schema, field: FieldDef, column: GridColumn, kind: Kind | None) -> bool:
    if field.kind in ("choice", "checkbox", "currency") or field.pattern:
        return share_fitting(schema, field, column.cells) >= MOST_PRINTED_CELLS
    return field.kind == kind
