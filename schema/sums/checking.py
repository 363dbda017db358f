"""Whether a document's amounts add up as its schema says. It works on plain values: labels, or a reader's answers."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache
from itertools import combinations
from typing import NamedTuple

from schema.fields import ADDENDS, FieldDef, Schema, SumDef, Term
from schema.labels import Label, Row, Truth
from schema.normalise import own_rules
from schema.per_row import per_row
from schema.sums.balance import Balance, TermAmount
from schema.sums.printed_amounts import ExtraAmount, PrintedAmounts
from schema.values.stored import stored_value
from schema.words import PageWords

Values = Mapping[str, str | None]
"""In the form that labels are stored in. None is not printed. Text that is no amount leaves a sum without a result."""
Tables = Mapping[str, Sequence[Values]]

UNKNOWN = "?"
_Cell = Decimal | str | None
"""An amount, `UNKNOWN`, or None where none is printed."""
_MOST_EXTRAS, _MOST_TO_CHOOSE_FROM = 3, 12
"""With a wider choice of the page's amounts, some would add up to anything."""
_CENT = Decimal("0.01")
_LARGE = 1000
"""In an unknown currency, whole amounts with a total this large are taken to have no cents."""


class SumResult(NamedTuple):
    rule: SumDef
    holds: bool
    nearest: Balance
    """The first way that holds, or else the one that misses by least."""
    tried: tuple[Balance, ...]
    """In the schema's order. A sum that is broken has every way here that the document allows."""

    @property
    def figures(self) -> list[TermAmount]:
        """Those that it vouches for, or blames. A part that is far out makes a way without it the nearest."""
        ways = [self.nearest] if self.holds else [self.tried[0], self.nearest]
        return list({figure.term.title: figure for way in ways for figure in way.figures}.values())

    def __str__(self) -> str:
        return str(self.nearest)


def add_up_values(schema: Schema, fields: Values, tables: Tables, pages: Iterable[PageWords] = ()) -> list[SumResult]:
    """Returns the result of each sum that has one.

    A field or table that isn't given is unknown; a cell that isn't is empty.
    """

    def column(term: Term) -> list[_Cell]:
        return [_read(term.field, row.get(term.field.name)) for row in tables.get(term.table, ())]

    return _Document(schema, fields, column, PrintedAmounts(schema, pages)).results()


def add_up_truth(schema: Schema, truth: Truth, pages: Iterable[PageWords] = ()) -> list[SumResult]:
    """Returns the result of each sum that a document's labels give one."""

    @cache
    def read_rows(name: str) -> list[dict[str, _Cell]]:
        table = schema.table(name)
        columns = [column for column in table.columns if column.kind in ADDENDS] if table else []

        def cells(row: Row) -> dict[str, _Cell]:
            values = _row_values(row)
            return {column.name: _read(column, values.get(column.name)) for column in columns}

        return per_row(truth.rows(name), cells, columns)

    def column(term: Term) -> list[_Cell]:
        return [cells[term.field.name] for cells in read_rows(term.table)]

    return _Document(schema, _values(truth.fields), column, PrintedAmounts(schema, pages)).results()


def values_in_sums(schema: Schema, truth: Truth) -> tuple[Values, Tables]:
    """Returns as much of a document's labels as `add_up_values` needs to give what `add_up_truth` does."""
    terms = schema.terms(name for rule in schema.sums for name in rule.names)
    names = {term.field.name for term in terms}

    def wanted(values: Values) -> Values:
        return {name: value for name, value in values.items() if name in names}

    tables = {term.table for term in terms if term.table}
    rows = {table: [wanted(_row_values(row)) for row in truth.rows(table)] for table in tables}
    return wanted(_values(truth.fields)), rows


def amount_of(field: FieldDef, stored: str) -> Decimal | None:
    """Returns a stored value as sums and their audit read it. None if it is no amount, or reads two ways."""
    value = stored_value(own_rules(field), stored)
    return None if value.ambiguous else value.number


def _read(field: FieldDef, stored: str | None) -> _Cell:
    if stored is None:
        return None
    amount = amount_of(field, stored)
    return UNKNOWN if amount is None else amount


def _values(labels: Mapping[str, Label]) -> Values:
    return {name: _value(label) for name, label in labels.items()}


def _row_values(row: Row) -> Values:
    return {**_values(row.cells), **dict.fromkeys(row.unlabelled, UNKNOWN)}


def _value(label: Label) -> str | None:
    if label.reason == "not_printed":
        return None
    return label.value if label.value and not label.two_ways else UNKNOWN


class _Document(NamedTuple):
    schema: Schema
    fields: Values
    column: Callable[[Term], Sequence[_Cell]]
    printed: PrintedAmounts

    def results(self) -> list[SumResult]:
        return list(filter(None, map(self._result, self.schema.sums)))

    def _result(self, rule: SumDef) -> SumResult | None:
        """Returns whether a sum holds, or None if no way applies, or if none holds and one still might."""
        total = self._figure(*self.schema.terms([rule.total]))
        if not (total and total.printed):
            return None
        ways, is_known = self._ways(rule, total)
        tried = []
        for balance in self._readings(rule, ways):
            is_close = self._is_close(rule, balance)
            if is_close and self._wrongly_leaves_out(rule, balance, ways):
                continue
            tried.append(balance)
            if is_close:
                return SumResult(rule, True, balance, tuple(tried))
        if not (tried and is_known):
            return None
        return SumResult(rule, False, min(tried, key=lambda each: abs(each.difference)), tuple(tried))

    def _is_close(self, rule: SumDef, balance: Balance) -> bool:
        return abs(balance.difference) <= rule.tolerance or (rule.rounding and self._is_rounded(balance))

    def _ways(self, rule: SumDef, total: TermAmount) -> tuple[list[Balance], bool]:
        """Returns the ways that apply to this document, and whether that is all of them."""
        needed = {term.title for term in self.schema.terms(rule.needs)}
        ways, is_known = [], True
        for way in rule.ways:
            figures = [self._figure(term) for term in self.schema.terms(way)]
            parts = tuple(filter(None, figures))
            if any(_is_lacking(part, needed) for part in parts):
                continue
            if len(parts) < len(figures):
                is_known = False
            elif any(part.printed for part in parts):
                ways.append(Balance(total, parts))
        return ways, is_known

    def _figure(self, term: Term) -> TermAmount | None:
        """Returns the amounts of a field or column, or None if any is unknown."""
        cells = self.column(term) if term.table else [_read(term.field, self.fields.get(term.field.name, UNKNOWN))]
        printed = tuple([cell for cell in cells if isinstance(cell, Decimal)])
        return None if any(isinstance(cell, str) for cell in cells) else TermAmount(term, printed)

    def _readings(self, rule: SumDef, ways: Sequence[Balance]) -> Iterator[Balance]:
        """Yields each way as it stands, and then with each choice of the page's extras."""
        yield from ways
        if ways and rule.extras:
            for extras in _choices(self.printed.extras(ways[0].total.term.field, rule.extras)):
                yield from (way._replace(extras=extras) for way in ways)

    def _is_rounded(self, balance: Balance) -> bool:
        """Returns whether rounding explains the difference better than a mistyped last digit does.

        Each amount may be off by half a coin. With extras, or an amount that the page lacks, one coin passes in all.
        """
        coins = abs(balance.difference) / self._smallest_coin(balance)
        if 2 * coins > balance.amount_count:
            return False
        unseen = [
            (figure, own)
            for figure in balance.figures
            for own in figure.printed
            if own and not self.printed.has(figure.term.field, own)
        ]
        if any(self.printed.has(figure.term.field, balance.needed(figure, own)) for figure, own in unseen):
            return False
        return coins <= 1 or not (unseen or balance.extras)

    def _smallest_coin(self, balance: Balance) -> Decimal:
        decimals = self.schema.locale.decimals
        is_whole = all(amount == amount.to_integral_value() for each in balance.figures for amount in each.printed)
        if is_whole and (decimals == 0 or (decimals is None and abs(balance.total.amount) >= _LARGE)):
            return Decimal(1)
        return Decimal(1).scaleb(-decimals) if decimals else _CENT

    def _wrongly_leaves_out(self, rule: SumDef, balance: Balance, ways: Sequence[Balance]) -> bool:
        """Returns whether an earlier way has the same parts and more, and the document shows that they aren't included.

        Otherwise a subtotal that is labelled as the total would pass for prices that include their tax.
        """
        position = [way.parts for way in ways].index(balance.parts)
        for fuller in ways[:position]:
            left_out = _left_out(balance, fuller)
            if any(part.signed >= abs(balance._replace(extras=()).added) for part in left_out):
                return True
            if left_out and self._has_printed_total(rule, fuller):
                return True
        return False

    def _has_printed_total(self, rule: SumDef, way: Balance) -> bool:
        """Returns whether the pages print what a way adds up to, other than as one of its own figures."""
        totals = {each.added for each in self._readings(rule, [way])}
        labelled = {amount for figure in way.figures for amount in figure.printed}
        return any(self.printed.has(way.total.term.field, total) for total in totals - labelled)


def _is_lacking(part: TermAmount, needed: set[str]) -> bool:
    """Returns whether a part isn't printed, and can't be taken as zero."""
    return not part.printed and (bool(part.term.table) or part.term.title in needed)


def _left_out(balance: Balance, fuller: Balance) -> list[TermAmount]:
    """Returns the further parts, other than zeros, of a way that has all of this one's."""
    own = {part.term.title for part in balance.parts}
    if not own < {part.term.title for part in fuller.parts}:
        return []
    return [part for part in fuller.parts if part.term.title not in own and part.amount]


def _choices(extras: Sequence[ExtraAmount]) -> Iterator[tuple[ExtraAmount, ...]]:
    """Yields the sets of extra amounts that are worth trying.

    First come a few of the last ones, at most one from a line, and then all of one sort, such as each item's discount.
    """
    for count in range(1, _MOST_EXTRAS + 1):
        for chosen in combinations(extras[-_MOST_TO_CHOOSE_FROM:], count):
            if len({extra.line for extra in chosen}) == count:
                yield chosen
    for sort in dict.fromkeys(extra.listed_as for extra in extras):
        last_on_line = {extra.line: extra for extra in extras if extra.listed_as == sort}
        if len(last_on_line) > 1:
            yield tuple(last_on_line.values())
