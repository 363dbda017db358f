"""What a table's columns are for, and where they lie on a page."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from projects.suggest.items.tokens import Token, TokenLine
from projects.suggest.rules.captions import Hit, hits
from schema.fields import FieldDef, Schema, TableDef
from schema.normalise import AMOUNTS
from schema.page.captions import captions_of

ONE_TOKEN_KINDS = ("money", "number", "date")
"""The kinds of column whose cell is a single token."""

Cells = dict[str, list[Token]]
"""One row's tokens by column."""


class Roles(NamedTuple):
    """The columns that a row's words, and its count x price = amount, go to when nothing on the page says."""

    text: FieldDef | None
    quantity: FieldDef | None
    price: FieldDef | None
    amount: FieldDef | None


class Band(NamedTuple):
    """The stretch across the page that a header's caption or a labelled cell takes."""

    column: FieldDef | None
    """None under a caption that is no column's."""
    left: float
    right: float

    def overlap(self, tokens: Sequence[Token]) -> float:
        """Returns the width that it shares with the tokens. A gap between them is negative."""
        left, right = extent(tokens)
        return min(right, self.right) - max(left, self.left)


def extent(tokens: Sequence[Token]) -> tuple[float, float]:
    return min(token.span[0] for token in tokens), max(token.span[1] for token in tokens)


def roles_of(schema: Schema, table: TableDef, given: Sequence[Cells] = ()) -> Roles:
    """Returns the table's roles. Each but the amount goes to the first other column of its kind."""
    amount = _amount_by_schema(schema, table)
    for cells in given:
        amount = _amount_shown(table, cells) or amount

    def first(kind: str) -> FieldDef | None:
        return next((column for column in table.columns if column.kind == kind and column is not amount), None)

    worded = (column for column in table.columns if column.kind == "text" and not holds_figures(column, given))

    return Roles(next(worded, first("text")), first("number"), first("money"), amount)


def holds_figures(column: FieldDef, given: Sequence[Cells]) -> bool:
    """Returns whether a text column's labelled cells are mostly bare numbers, as ranks and times often are."""
    shown = [cells[column.name] for cells in given if column.name in cells]
    return 2 * sum(map(is_figure, shown)) > len(shown)


def is_figure(tokens: Sequence[Token]) -> bool:
    return len(tokens) == 1 and tokens[0].number is not None


def _amount_by_schema(schema: Schema, table: TableDef) -> FieldDef | None:
    """Returns the column that the schema adds up, or else the second of money, as a price comes first."""
    money = [column for column in table.columns if column.kind == "money"]
    for way in chain.from_iterable(rule.ways for rule in schema.sums):
        for term in schema.terms(way):
            if term.table == table.name and term.field in money:
                return term.field
    return next(iter(money[1:] or money), None)


def _amount_shown(table: TableDef, cells: Cells) -> FieldDef | None:
    """Returns the column of a labelled row's last number, where it has several cells of money on one line."""
    shown = [column for column in table.columns if column.kind == "money" and column.name in cells]
    if len(shown) < 2 or len({cells[column.name][0].line for column in shown}) > 1:
        return None
    last = [column for column in shown if _is_last_number(cells[column.name][-1])]
    return last[0] if len(last) == 1 else None


def _is_last_number(token: Token) -> bool:
    return token in token.line.numbers[-1:]


def fits(column: FieldDef, token: Token) -> bool:
    """Returns whether a token can be a value of the column's kind."""
    if column.kind in AMOUNTS:
        return token.number is not None or (column.kind == "number" and token.part.text[0].isdecimal())
    return column.kind != "date" or token.shape == "date" or (token.key.isdecimal() and len(token.key) in (6, 8))


def header_bands(table: TableDef, roles: Roles, line: TokenLine) -> list[Band]:
    """Returns a header's bands, or none if the line is no header.

    A header has no amounts, is set out in columns, and has the captions of two of the table's.
    """
    if any(token.shape in ("amount", "date") for token in line.tokens):
        return []
    captions = _column_captions(table, roles, line)
    is_prose = len(line.segments) == 1 and len(line.tokens) > 2 * len(captions) + 1
    if len(captions) < min(2, len(table.columns)) or is_prose or line.printed.text.count(":") > 1:
        return []
    return [band for segment in line.segments for band in _segment_bands(segment, captions)]


def _column_captions(table: TableDef, roles: Roles, line: TokenLine) -> list[tuple[Hit, FieldDef]]:
    """Returns the best caption on the line of each column that has one. No words serve two columns."""
    found = [(hit, column) for column in table.columns for hit in hits(line.printed, captions_of(column, column=True))]
    chosen: list[tuple[Hit, FieldDef]] = []
    for hit, column in sorted(found, key=lambda pair: _preference(pair[0], pair[1], roles)):
        is_inside_another = any(other.part != hit.part and other.covers(hit) for other, _ in found)
        is_taken = any(column is taken or hit.part == other.part for other, taken in chosen)
        if not (is_inside_another or is_taken):
            chosen.append((hit, column))
    return chosen


def _segment_bands(segment: list[Token], captions: list[tuple[Hit, FieldDef]]) -> list[Band]:
    """Returns a band for each caption in a header's segment if it has several, and otherwise one for all of it."""
    bands = []
    for hit, column in captions:
        if tokens := [token for token in segment if token.part.overlaps(hit.part)]:
            bands.append(Band(column, *extent(tokens)))
    if len(bands) > 1:
        return bands
    return [Band(bands[0].column if bands else None, *extent(segment))]


def given_bands(table: TableDef, given: Sequence[Cells]) -> list[Band]:
    return [
        Band(column, *extent(cells[column.name])) for cells in given for column in table.columns if column.name in cells
    ]


def _preference(hit: Hit, column: FieldDef, roles: Roles) -> tuple[bool, float, int]:
    """Returns a key that sorts the best caption first. Of two like captions, the amount's is the later."""
    return not hit.exact, hit.rank, -hit.part.start if column is roles.amount else hit.part.start
