"""What a grid's columns are: which of a table's, or what a new table should call them."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from schema.fields import FieldDef, Kind, Schema, TableDef
from schema.grid import Grid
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
    """A header that is merged across columns heads each of them, unless it is a title over them all."""
    width = shape(grid)[1]
    headers: list[list[str]] = [[] for _ in range(width)]
    cells: list[list[str]] = [[] for _ in range(width)]
    for (row, column), indices in sorted(cell_words(grid, page).items()):
        text, across = clean(text_of(page, indices)), extent(grid, row, column).columns
        if row not in grid.header_rows:
            cells[column] += [text] if across == 1 else []
        elif across < width or width == 1:
            for headed in headers[column : column + across]:
                headed.append(text)
    return [GridColumn(" ".join(header), own) for header, own in zip(headers, cells, strict=True)]


def new_names(columns: Sequence[GridColumn]) -> tuple[str, ...]:
    """Distinct names from the headers."""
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
    """By the headers first. Then a column that is still missing takes the printed one whose cells suit it best."""
    names: list[str | None] = [None] * len(columns)
    pairs = [
        (named * (0.5 + share_fitting(schema, field, column.cells)) * _wordiness(field, column), at, field.name)
        for at, column in enumerate(columns)
        for field in table.columns
        if (named := _named(field, column.header))
    ]
    # Of two columns that are headed alike, such as net and gross amounts, the later one is the result.
    for _, at, name in sorted(pairs, reverse=True):
        if names[at] is None and name not in names:
            names[at] = name
    kinds = [printed_column_kind(schema, column.cells) if column.cells else None for column in columns]
    for field in reversed(table.columns):
        free = [at for at, name in enumerate(names) if name is None and _suits(schema, field, columns[at], kinds[at])]
        if free and field.name not in names:
            only_text = field.kind == "text" and sum(other.kind == "text" for other in table.columns) == 1
            names[max(free, key=lambda at: len("".join(columns[at].cells))) if only_text else free[-1]] = field.name
    # Amounts without cents look like any number, so they are placed last.
    for field in reversed(table.columns):
        free = [at for at, name in enumerate(names) if name is None and kinds[at] in ("money", "number")]
        if free and field.kind in ("money", "number") and field.name not in names and not columns[free[-1]].header:
            names[free[-1]] = field.name
    return tuple(names)


def _named(field: FieldDef, header: str) -> float:
    """From 1 for a header that is the column's name or best caption, to 0 for one that has nothing of them."""
    from rapidfuzz.fuzz import ratio

    key = letters(header)
    if not key or any(find_phrase(header, caption) for caption in field.not_captions):
        return 0.0
    best = 0.0
    for rank, caption in enumerate((field.name, *field.captions)):
        wanted = letters(caption)
        alike = ratio(wanted, key, score_cutoff=80) / 100
        within = 0.5 + 0.4 * len(wanted) / len(key) if find_phrase(header, caption) else 0.0
        best = max(best, max(alike, within) * (1 - 0.002 * rank))
    return best


def _wordiness(field: FieldDef, column: GridColumn) -> float:
    """`Item` may head a description, or only its number."""
    worded = any(regex.search(r"\p{L}{3}", cell) for cell in column.cells)
    return 0.5 if field.kind == "text" and column.cells and not worded else 1.0


def _suits(schema: Schema, field: FieldDef, column: GridColumn, kind: Kind | None) -> bool:
    if field.kind in ("choice", "checkbox") or field.pattern:
        return share_fitting(schema, field, column.cells) >= MOST_PRINTED_CELLS
    return field.kind == kind and not (kind == "number" and any("%" in cell for cell in column.cells))
