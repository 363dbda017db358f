"""Where a table's rows end, and which lines on the way are a section's sum or a sum carried forward."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from projects.suggest.items.layout import TableLayout
from projects.suggest.items.lines.tokens import Token, TokenLine, factors
from projects.suggest.items.lines.wording import Summary

_SUM_REACH = 7
"""Among how many amounts after the rows their sum is looked for."""

# What speaks for taking one more line as a row.
_BOUGHT, _PLAIN = 1.0, 0.2
_PLAIN_AFTER_SUM, _LIKE_A_SUM = -0.4, -0.8
_FIRST_DISCOUNT, _LATER_DISCOUNT = -0.1, 0.3
_CAPTIONED, _SURELY_CAPTIONED = -1.5, -4.5
_WRONG_SUM = -1.5
_SECTION_ADDS_UP = 1.5

# What speaks for ending after it.
_SUMMARY_FOLLOWS = 1.0
_ADDS_UP, _ONE_ROW_ADDS_UP = 3.0, 1.0
_SUM_IS_CAPTIONED = 0.5
_PER_STEP_TO_SUM = -0.1


class Ending(NamedTuple):
    score: float
    rows: list[Token]
    length: int
    """How many anchors it takes, with the sums between its rows."""
    adds_up: bool


def find_end(layout: TableLayout, anchors: Sequence[Token]) -> Ending:
    """Returns the likeliest rows among anchors that begin with the first.

    A row may happen to equal the sum of those above, or be named like a summary, so they are read both ways.
    """
    walks = (_Walk(layout, anchors, has_sections=has_sections).best() for has_sections in (False, True))
    return max(walks, key=lambda ending: ending.score)


class _Walk:
    """Goes down the anchors, adding them up, and weighs ending after each."""

    def __init__(self, layout: TableLayout, anchors: Sequence[Token], *, has_sections: bool) -> None:
        self._layout = layout
        self._anchors = anchors
        self._has_sections = has_sections
        self._rows: list[Token] = []
        self._endings = [Ending(float("-inf"), [], 0, False)]
        self._score = 0.0
        self._total = self._discounts = Decimal(0)
        self._section_sum, self._section_has_rows = Decimal(0), False
        self._doubt = 0.0
        """What the section's rows have cost so far, which its own sum gives back."""
        self._is_after_sum = self._has_heading = False

    def best(self) -> Ending:
        for at, anchor in enumerate(self._anchors):
            summary = self._layout.summary(anchor.line)
            if self._rows and self._has_sections and self._is_sum(anchor, summary):
                self._pass_sum(at, summary)
            elif self._rows and self._is_past_the_end(anchor, summary):
                break
            else:
                self._add_row(anchor, summary)
                self._weigh_ending(at + 1, summary)
        return max(self._endings, key=lambda ending: ending.score)

    def _weigh_ending(self, length: int, summary: Summary | None) -> None:
        if summary is None or summary.kind == "discount" or not summary.is_sure:
            following = self._anchors[length : length + _SUM_REACH]
            for_sum = self._worth_of_sum(following)
            score = self._score + for_sum + _SUMMARY_FOLLOWS * self._begins_with_summary(following)
            self._endings.append(Ending(score, list(self._rows), length, for_sum > 0))

    def _number(self, anchor: Token) -> Decimal:
        return (anchor.number if self._layout.roles.amount else None) or Decimal(0)

    def _is_sum(self, anchor: Token, summary: Summary | None) -> bool:
        """Returns whether a line is called a sum, or is that of the rows above and has no count."""
        if summary:
            return summary.kind in ("sum", "carried")
        is_right = self._number(anchor) in {self._section_sum, self._total} - {0}
        return is_right and not anchor.looks_bought and (len(self._rows) > 1 or self._rows[0].looks_bought)

    def _pass_sum(self, at: int, summary: Summary | None) -> None:
        """Steps over a sum, which ends a section unless it is carried to the next page."""
        number, own = self._number(self._anchors[at]), self._section_sum
        is_at_break = len({anchor.line.page for anchor in self._anchors[at - 1 : at + 2]}) > 1
        if (summary and summary.kind == "carried") or (is_at_break and number == self._total):
            return
        if number not in (own, self._total):
            self._score += _WRONG_SUM
        elif own and number == own and self._is_own_section():
            gain = _SECTION_ADDS_UP - self._doubt
            self._score += gain
            self._endings[-1] = self._endings[-1]._replace(score=self._endings[-1].score + gain)
        self._section_sum, self._section_has_rows = Decimal(0), False
        self._doubt, self._is_after_sum = 0.0, True
        self._has_heading = self._is_heading_after(self._anchors[at].line)

    def _is_heading_after(self, line: TokenLine) -> bool:
        """Returns whether a line of words alone follows, as it does where a further section begins."""
        below = self._layout.lines[line.index + 1 : line.index + 2]
        return any(
            each.has_text and each not in self._layout.amounts and not self._layout.summary(each) for each in below
        )

    def _is_past_the_end(self, anchor: Token, summary: Summary | None) -> bool:
        """Returns whether no row can follow: after a sum comes a tax or a payment, or a copy of the document."""
        is_next_after_sum = self._is_after_sum and not self._section_has_rows
        if is_next_after_sum and anchor.line.printed.text == self._rows[0].line.printed.text:
            return True
        if summary is None or summary.kind == "discount":
            return False
        is_right = self._number(anchor) == self._total and len(self._rows) > 1
        return self._is_after_sum or is_right

    def _add_row(self, anchor: Token, summary: Summary | None) -> None:
        number = self._number(anchor)
        worth = self._worth(anchor, summary)
        if summary and summary.kind == "discount":
            number = -abs(number)
            self._discounts += number
        self._score += worth
        self._doubt += min(worth, 0)
        self._total += number
        self._section_sum += number
        self._section_has_rows = True
        self._rows.append(anchor)

    def _worth(self, anchor: Token, summary: Summary | None) -> float:
        if summary:
            return self._worth_of_captioned(summary)
        if anchor.looks_bought:
            return _BOUGHT
        if self._total and self._number(anchor) == self._total:
            return _LIKE_A_SUM
        return _PLAIN_AFTER_SUM if self._is_after_sum and not self._has_heading else _PLAIN

    def _worth_of_captioned(self, summary: Summary) -> float:
        if summary.kind != "discount":
            return _SURELY_CAPTIONED if summary.is_sure else _CAPTIONED
        if self._is_after_sum:
            return _PLAIN_AFTER_SUM
        return _LATER_DISCOUNT if self._discounts else _FIRST_DISCOUNT

    def _sums(self) -> set[Decimal]:
        """Returns what the rows may add up to. A discount may be left out, or be a product that is named like one."""
        sums = {self._total, self._total - self._discounts, self._total - 2 * self._discounts}
        if self._is_own_section():
            sums.add(self._section_sum)
        return sums - {Decimal(0)}

    def _is_own_section(self) -> bool:
        """Returns whether the rows after a sum may be a further section. Payments would add up to that sum again."""
        return self._is_after_sum and 2 * self._section_sum != self._total

    def _begins_with_summary(self, following: Sequence[Token]) -> bool:
        if not following:
            return True
        summary = self._layout.summary(following[0].line)
        return summary is not None and summary.kind != "discount"

    def _worth_of_sum(self, following: Sequence[Token]) -> float:
        """Returns what it counts that the rows' sum is among these anchors, before any further sale, or is labelled."""
        are_several, sums = len(self._rows) > 1, self._sums()
        worth = _ADDS_UP if are_several else _ONE_ROW_ADDS_UP
        for at, anchor in enumerate(following):
            summary = self._layout.summary(anchor.line)
            if summary is None and anchor.looks_bought and not self._is_count_of_rows(anchor):
                break
            if self._number(anchor) in sums:
                is_captioned = summary is not None and summary.kind == "sum"
                return worth + at * _PER_STEP_TO_SUM + is_captioned * _SUM_IS_CAPTIONED
        is_known = are_several and not sums.isdisjoint(self._layout.known_sums)
        return is_known * (worth + _SUM_REACH * _PER_STEP_TO_SUM)

    def _is_count_of_rows(self, anchor: Token) -> bool:
        """Returns whether a line that looks like a sale may be the rows' sum, after how many things they are."""
        return len(self._rows) > 1 and self._number(anchor) == self._total and not factors(anchor.line.tokens, anchor)
