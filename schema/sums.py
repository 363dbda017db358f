"""Whether a document's amounts add up as its schema says. It works on plain values: labels, or a reader's answers."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from schema import amounts
from schema.fields import Schema, SumDef, Term
from schema.labels import Label, Truth
from schema.normalise import normalise

Values = Mapping[str, str | None]
"""None is not printed, which counts as zero. Text that is no amount leaves a sum unjudged."""
Tables = Mapping[str, Sequence[Values]]

_UNKNOWN = "?"


class Figure(NamedTuple):
    term: Term
    amount: Decimal | None
    """None if it is not printed."""

    @property
    def signed(self) -> Decimal:
        """Documents print a discount as 5.00 or as -5.00, and either way it is taken off."""
        amount = self.amount or Decimal(0)
        return -abs(amount) if self.term.minus else amount


class Balance(NamedTuple):
    rule: SumDef
    total: Figure
    parts: tuple[Figure, ...]

    @property
    def added(self) -> Decimal:
        return sum((part.signed for part in self.parts), Decimal(0))

    @property
    def difference(self) -> Decimal:
        """How much more the total is than its parts."""
        return self.total.signed - self.added

    @property
    def holds(self) -> bool:
        return abs(self.difference) <= self.rule.tolerance

    def __str__(self) -> str:
        def written(amount: Decimal) -> str:
            return amounts.write(amount, ".", money=self.total.term.field.kind == "money")

        printed = [part for part in self.parts if part.amount is not None]
        left = " ".join(
            f"- {part.term.title} {written(-part.signed)}"
            if part.term.minus
            else f"+ {part.term.title} {written(part.signed)}"
            for part in printed
        ).removeprefix("+ ")
        if len(printed) > 1:
            left += f" = {written(self.added)}"
        total = f"{self.total.term.title} is {written(self.total.signed)}"
        if not self.difference:
            return f"{left}, and {total}."
        return f"{left}, but {total}: {written(abs(self.difference))} {'more' if self.difference > 0 else 'less'}."


def balances(schema: Schema, fields: Values, tables: Tables) -> list[Balance]:
    """The sums that can be judged. A field or table that isn't given is unknown; a cell that isn't is empty."""
    judged = []
    for rule in schema.sums:
        terms = map(schema.term, (rule.total, *rule.parts))
        figures = [figure for term in terms if term and (figure := _figure(schema, term, fields, tables))]
        if len(figures) > len(rule.parts):
            total, *parts = figures
            if total.amount is not None and any(part.amount is not None for part in parts):
                judged.append(Balance(rule, total, tuple(parts)))
    return judged


def truth_balances(schema: Schema, truth: Truth) -> list[Balance]:
    tables = {name: [_values(row.cells) for row in table.rows] for name, table in truth.tables.items()}
    return balances(schema, _values(truth.fields), tables)


def _values(labels: Mapping[str, Label]) -> Values:
    return {name: None if label.reason == "not_printed" else label.value or _UNKNOWN for name, label in labels.items()}


def _figure(schema: Schema, term: Term, fields: Values, tables: Tables) -> Figure | None:
    name = term.field.name
    raws = [row.get(name) for row in tables.get(term.table, ())] if term.table else [fields.get(name, _UNKNOWN)]
    printed = [raw for raw in raws if raw is not None]
    if not printed:
        return None if term.table else Figure(term, None)
    values = [normalise(schema, term.field, raw) for raw in printed]
    parsed = [amounts.parse_json_number(value.key) if value.fits else None for value in values]
    if None in parsed:
        return None
    return Figure(term, sum(filter(None, parsed), Decimal(0)))
