"""What a table's columns are for, and where they lie on a page."""

from collections.abc import Sequence
from typing import NamedTuple

from projects.suggest.items.tokens import Token, TokenLine
from projects.suggest.rules.captions import Hit, hits
from schema.fields import FieldDef, Schema, TableDef
from schema.page.captions import captions_of
from schema.page.lines import LinePart

Cells = dict[str, list[Token]]
"""One row's tokens by column."""


class Roles(NamedTuple):
    """The columns that a row's words, and its count x price = amount, go to when nothing on the page says."""

    text: FieldDef | None
    count_: FieldDef | None
    price: FieldDef | None
    amount: FieldDef | None


class Band(NamedTuple):
    """The stretch across the page that a header's caption or a labelled cell takes."""

    column: FieldDef | None
    """None under a caption that is no column's."""
    left: float
    right: float

    def overlap(self, tokens: Sequence[Token]) -> float:
        """Negative, it is the gap."""
        left, right = extent(tokens)
        return min(right, self.right) - max(left, self.left)


def extent(tokens: Sequence[Token]) -> tuple[float, float]:
    return min(token.span[0] for token in tokens), max(token.span[1] for token in tokens)


def roles_of(schema: Schema, table: TableDef, given: Sequence[Cells] = ()) -> Roles:
    """The amount is the column that the schema adds up, or else the second of money, as a price comes first."""
    money = [column for column in table.columns if column.kind == "money"]
    terms = [term for rule in schema.sums for way in rule.ways for term in schema.terms(way)]
    summed = [term.field for term in terms if term.table == table.name and term.field in money]
    amount = next(iter(summed or money[1:] or money), None)
    for cells in given:
        shown = [column for column in money if column.name in cells]
        last = [column for column in shown if cells[column.name][-1] in cells[column.name][-1].line.numbers[-1:]]
        if len(shown) > 1 and len(last) == 1 and len({cells[column.name][0].line for column in shown}) == 1:
            amount = last[0]

    def first(kind: str) -> FieldDef | None:
        return next((column for column in table.columns if column.kind == kind and column is not amount), None)

    return Roles(first("text"), first("number"), first("money"), amount)


def fits(column: FieldDef, token: Token) -> bool:
    if column.kind in ("money", "number"):
        return token.number is not None or (column.kind == "number" and token.part.text[0].isdecimal())
    return column.kind != "date" or token.shape == "date" or (token.key.isdecimal() and len(token.key) in (6, 8))


def header_bands(table: TableDef, roles: Roles, line: TokenLine) -> list[Band]:
    """Empty unless the line is a header: no amounts, set out in columns, with the captions of two of ours."""
    if any(token.shape in ("amount", "date") for token in line.tokens):
        return []
    found = [(hit, column) for column in table.columns for hit in hits(line.printed, captions_of(column))]
    found = [
        (hit, column)
        for hit, column in found
        if not any(other.part != hit.part and other.covers(hit) for other, _ in found)
    ]
    chosen: list[tuple[Hit, FieldDef]] = []
    for hit, column in sorted(found, key=lambda pair: _preference(pair[0], pair[1], roles)):
        if all(column is not taken and hit.part != other.part for other, taken in chosen):
            chosen.append((hit, column))
    is_prose = len(line.segments) == 1 and len(line.tokens) > 2 * len(chosen) + 1
    if len(chosen) < min(2, len(table.columns)) or is_prose or line.printed.text.count(":") > 1:
        return []
    bands = []
    for segment in line.segments:
        inside = [(tokens, column) for hit, column in chosen if (tokens := _covered(segment, hit.part))]
        if len(inside) > 1:
            bands += [Band(column, *extent(tokens)) for tokens, column in inside]
        else:
            bands.append(Band(inside[0][1] if inside else None, *extent(segment)))
    return bands


def given_bands(table: TableDef, given: Sequence[Cells]) -> list[Band]:
    return [
        Band(column, *extent(cells[column.name])) for cells in given for column in table.columns if column.name in cells
    ]


def _preference(hit: Hit, column: FieldDef, roles: Roles) -> tuple[bool, float, int]:
    """Of two like captions, the amount's is the later."""
    return not hit.exact, hit.rank, -hit.part.start if column is roles.amount else hit.part.start


def _covered(tokens: Sequence[Token], part: LinePart) -> list[Token]:
    return [token for token in tokens if token.part.start < part.end and part.start < token.part.end]
