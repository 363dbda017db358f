"""One way of adding up, with one document's figures."""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from schema.fields import Term
from schema.normalise import amounts
from schema.sums.printed_amounts import ExtraAmount


class TermAmount(NamedTuple):
    term: Term
    printed: tuple[Decimal, ...]
    """A field's amount or a column's. It is empty if none is printed."""

    @property
    def amount(self) -> Decimal:
        return sum(self.printed, Decimal(0))

    @property
    def signed(self) -> Decimal:
        """The amount to add. Documents print a discount as 5.00 or as -5.00, and either way it is taken off."""
        return -abs(self.amount) if self.term.minus else self.amount


class Balance(NamedTuple):
    total: TermAmount
    parts: tuple[TermAmount, ...]
    extras: tuple[ExtraAmount, ...] = ()

    @property
    def figures(self) -> tuple[TermAmount, ...]:
        return self.total, *self.parts

    @property
    def added(self) -> Decimal:
        return sum([part.signed for part in self.parts] + [extra.signed for extra in self.extras], Decimal(0))

    @property
    def difference(self) -> Decimal:
        """How much more the total is than its parts."""
        return self.total.signed - self.added

    @property
    def amount_count(self) -> int:
        """How many amounts other than zero it relates, its total included."""
        return len(self.extras) + sum(bool(amount) for figure in self.figures for amount in figure.printed)

    def needed(self, figure: TermAmount, own: Decimal) -> Decimal:
        """Returns what one of a figure's amounts would have to be for this to add up exactly."""
        if figure.term == self.total.term:
            return own - self.difference
        if figure.term.minus and figure.amount >= 0:
            return own - self.difference
        return own + self.difference

    def __str__(self) -> str:
        return self.worded(str)

    def worded(self, called: Callable[[str], str]) -> str:
        """Returns the sum as a sentence. `called` gives what to call a field or column of that name."""

        def written(amount: Decimal) -> str:
            return amounts.write(amount, money=self.total.term.field.kind == "money")

        steps = []
        for part in self.parts:
            if part.printed and part.term.minus:
                steps.append(f"- {called(part.term.title)} {written(-part.signed)}")
            elif part.printed:
                steps.append(f"+ {called(part.term.title)} {written(part.signed)}")
        for extra in self.extras:
            steps.append(f"{'-' if extra.signed < 0 else '+'} “{extra.caption}” {written(abs(extra.signed))}")
        left = " ".join(steps).removeprefix("+ ")
        if len(steps) > 1:
            left += f" = {written(self.added)}"
        total = f"{called(self.total.term.title)} is {written(self.total.signed)}"
        if not self.difference:
            return f"{left}, and {total}."
        return f"{left}, but {total}: {written(abs(self.difference))} {'more' if self.difference > 0 else 'less'}."
