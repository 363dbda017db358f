"""What a table's columns are for, and where they lie on a page."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

import regex

from projects.suggest.items.lines.tokens import Token
from schema.fields import FieldDef, Kind, Schema, TableDef
from schema.locales import language_data
from schema.normalise import AMOUNTS
from schema.page.captions import captions_of, find_captions
from schema.values.meanings import meaning_named, meaning_of, words_of_name

ONE_TOKEN_KINDS = (*AMOUNTS, "date")
"""The kinds of column whose cell is a single token."""
_QUOTED = regex.compile(r"""\(([^()]+)\)|(?<!\w)['"“]([^'"“”]+)['"”]""")
_TITLE = regex.compile(r"\p{Lu}[\p{L}.-]*(?: [\p{L}.-]+){0,2}")
_KINDS_OF_MEANINGS: dict[str, Kind] = {
    "money": "money",
    "number": "number",
    "percent": "number",
    "date": "date",
    "code": "code",
}

Cells = dict[str, list[Token]]
"""One row's tokens by column."""


class Roles(NamedTuple):
    """The columns that a row's words, and its count x price = amount, go to when nothing on the page says."""

    text: FieldDef | None
    quantity: FieldDef | None
    price: FieldDef | None
    amount: FieldDef | None
    discount: FieldDef | None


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


def as_printed(table: TableDef) -> TableDef:
    """Returns the table with the kinds that its columns have on a page. A JSON Schema knows only texts and numbers."""
    return table.but(columns=tuple(column.but(kind=_printed_kind(column)) for column in table.columns))


def purpose_of(column: FieldDef) -> str:
    """Returns the name of a column's meaning, or of its title in `tables.toml`, or else nothing."""
    name = " ".join(words_of_name(column.name.rpartition(".")[2]))
    for purpose, title in language_data("tables")["titles"].items():
        if name in title["names"]:
            return str(purpose)
    meaning = meaning_of(column, column=True)
    return meaning.name if meaning else ""


@cache
def titles_for(purpose: str) -> tuple[str, ...]:
    """Returns what a header calls a column with this purpose. One of tax rates is often headed by the tax's name."""
    if title := language_data("tables")["titles"].get(purpose):
        return tuple(title["captions"])
    taxes = meaning_named("tax").captions if purpose == "tax_rate" else ()
    return (*meaning_named(purpose).captions, *(name for name in taxes if " " not in name))


def titles_of(column: FieldDef) -> tuple[str, ...]:
    """Returns what a header may call a column: its captions, their plural, and what its help quotes."""
    purpose = purpose_of(column)
    return _titles(captions_of(column, column=True), column.help, purpose)


def quoted_in(help_text: str) -> tuple[str, ...]:
    """Returns the short, capitalised phrases that a help text has in quotes or brackets."""
    parts = (part for match in _QUOTED.finditer(help_text) for part in (match[1] or match[2]).split(","))
    return tuple(part.strip() for part in parts if _TITLE.fullmatch(part.strip()))


def roles_of(schema: Schema, table: TableDef, given: Sequence[Cells] = ()) -> Roles:
    """Returns the table's roles. Each goes to the column that means it, or else the first free one of its kind."""
    amount = _amount_by_schema(schema, table)
    for cells in given:
        amount = _amount_shown(table, cells) or amount
    others = [column for column in table.columns if column is not amount]
    worded = [column for column in others if not holds_figures(column, given)]
    return Roles(
        _column_for("description", "text", worded) or _column_for("description", "text", others),
        _column_for("quantity", "number", others),
        _column_for("unit_price", "money", others),
        amount,
        next(filter(_is_discount, others), None),
    )


def holds_figures(column: FieldDef, given: Sequence[Cells]) -> bool:
    """Returns whether a text column's labelled cells are mostly bare numbers, as ranks and times often are."""
    shown = [cells[column.name] for cells in given if column.name in cells]
    return column.kind == "text" and 2 * sum(map(is_figure, shown)) > len(shown)


def is_figure(tokens: Sequence[Token]) -> bool:
    return len(tokens) == 1 and tokens[0].number is not None


def fits(column: FieldDef, token: Token) -> bool:
    """Returns whether a token can be a value of the column's kind."""
    if column.kind in AMOUNTS:
        return token.number is not None or (column.kind != "money" and token.part.text[0].isdecimal())
    return column.kind != "date" or token.shape == "date" or (token.key.isdecimal() and len(token.key) in (6, 8))


def given_bands(table: TableDef, given: Sequence[Cells]) -> list[Band]:
    return [
        Band(column, *extent(cells[column.name])) for cells in given for column in table.columns if column.name in cells
    ]


def _printed_kind(column: FieldDef) -> Kind:
    meaning = meaning_of(column, column=True)
    if column.kind not in ("text", "number") or (column.kind == "number" and meaning and meaning.kind != "money"):
        return column.kind
    if meaning:
        return _KINDS_OF_MEANINGS.get(meaning.kind, column.kind)
    said = " ".join(words_of_name(column.name)) + " " + regex.split(r"[.,;:(]", column.help)[0]
    is_money = column.kind == "number" and find_captions(said, language_data("tables")["money"])
    return "money" if is_money else column.kind


@lru_cache(maxsize=1024)
def _titles(captions: tuple[str, ...], help_text: str, purpose: str) -> tuple[str, ...]:
    known = titles_for(purpose) if purpose else ()
    return tuple(dict.fromkeys((*quoted_in(help_text), *captions, captions[0] + "s", *known)))


def _is_discount(column: FieldDef) -> bool:
    return column.kind == "money" and purpose_of(column) == "discount"


def _column_for(purpose: str, kind: Kind, columns: Sequence[FieldDef]) -> FieldDef | None:
    purposes = [(purpose_of(column), column) for column in columns if column.kind == kind]
    return next((column for wanted in (purpose, "") for own, column in purposes if own == wanted), None)


def _amount_by_schema(schema: Schema, table: TableDef) -> FieldDef | None:
    """Returns the column that the schema adds up, or else the likeliest one of money."""
    money = {column.name: column for column in table.columns if column.kind == "money"}
    for way in chain.from_iterable(rule.ways for rule in schema.sums):
        for term in schema.terms(way):
            if term.table == table.name and term.field.name in money:
                return money[term.field.name]
    return _likeliest_amount(list(money.values()))


def _likeliest_amount(money: list[FieldDef]) -> FieldDef | None:
    """Returns the column that means a line's total, or else the second, as a price comes first."""
    if totals := [column for column in money if purpose_of(column) == "line_total"]:
        return totals[0]
    open_to = [column for column in money if purpose_of(column) in ("", "unit_price")] or money
    open_to.sort(key=lambda column: purpose_of(column) != "unit_price")
    return next(iter(open_to[1:] or open_to), None)


def _amount_shown(table: TableDef, cells: Cells) -> FieldDef | None:
    """Returns the column of a labelled row's last number, where it has several cells of money on one line."""
    shown = [column for column in table.columns if column.kind == "money" and column.name in cells]
    if len(shown) < 2 or len({cells[column.name][0].line for column in shown}) > 1:
        return None
    last = [column for column in shown if _is_last_number(cells[column.name][-1])]
    return last[0] if len(last) == 1 else None


def _is_last_number(token: Token) -> bool:
    return token in token.line.numbers[-1:]
