"""Telling a row's count from its other small numbers."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import regex

from projects.suggest.items.columns import Cells, Roles
from projects.suggest.items.lines.tokens import LONGEST_COUNT, Token, TokenLine
from schema.fields import FieldDef

_COUNTED_SHARE = 1 / 3
"""Of the rows, at least, have a count where one that lacks it is taken to have lost it."""
_WHOLE = regex.compile(r"[1-9]\d?[.,]00?")


class CountColumn:
    """Where a table's rows have their counts."""

    def __init__(self, anchors: Sequence[Token]) -> None:
        self.positions = _positions(anchors)
        """The rows' own numbers, which are no counts."""
        clear = [token for anchor in anchors for token in clear_counts(anchor.line, anchor)]
        trailing = [token for anchor in anchors if (token := _count_after_name(anchor))]
        usual = trailing if 2 * len(trailing) > len(anchors) else []
        self._edges = {token.span for token in clear + usual if token not in self.positions}

    def is_aligned(self, token: Token) -> bool:
        return any(left < token.span[1] and token.span[0] < right for left, right in self._edges)


def missed_count(roles: Roles, cells: Cells, rows: Sequence[Cells]) -> int | None:
    """Returns the count that OCR missed: amount / price if that is whole, or 1 if other rows have a count there."""
    text, price, amount = (_first(cells, column) for column in (roles.text, roles.price, roles.amount))
    if not (amount and amount.number and amount.number > 0 and amount.part.line.by_ocr):
        return None
    if price and price.number:
        count = amount.number / price.number
        return int(count) if count in range(1, 10**LONGEST_COUNT) else None
    return 1 if _lacks_usual_count(roles, text, rows) else None


def _first(cells: Cells, column: FieldDef | None) -> Token | None:
    return cells[column.name][0] if column and column.name in cells else None


def _lacks_usual_count(roles: Roles, start: Token | None, rows: Sequence[Cells]) -> bool:
    """Returns whether a name starts where those do that have a count on their line. An add-on's is indented."""
    pairs = [(_first(row, roles.text), _first(row, roles.quantity)) for row in rows]
    counted = [name for name, count in pairs if name and count and name.line is count.line]
    if start is None or len(counted) < _COUNTED_SHARE * len(rows):
        return False
    return any(abs(other.span[0] - start.span[0]) < other.line.height / 2 for other in counted)


def _positions(anchors: Sequence[Token]) -> set[Token]:
    firsts = [anchor.line.tokens[0] for anchor in anchors]
    is_numbered = len(firsts) > 3 and all(token.number == at for at, token in enumerate(firsts, 1))
    return set(firsts) if is_numbered else set()


def _count_after_name(anchor: Token) -> Token | None:
    """Returns the number of one or two digits between a name and its amounts, in the name's segment."""
    line = anchor.line
    after = line.tokens[line.tokens.index(line.name[-1]) + 1 :] if line.has_text else []
    is_count = len(after) > 1 and is_small_count(after[0]) and len(after[0].reading) < LONGEST_COUNT
    return after[0] if is_count and after[0] is not anchor else None


def clear_counts(line: TokenLine, anchor: Token) -> Iterator[Token]:
    """Yields the small whole numbers that begin the anchor's line, stand apart or have a times sign.

    A digit after the amount is a tax mark.
    """
    for token in takewhile(lambda token: token is not anchor, line.numbers):
        starts_row = token is anchor.line.tokens[0]
        is_whole = is_small_count(token) or _is_count_with_decimals(token, anchor, starts_row)
        if is_whole and (token.has_times_sign or starts_row or _stands_apart(token)):
            yield token


def is_small_count(token: Token) -> bool:
    return token.shape == "integer" and len(token.reading) <= LONGEST_COUNT and bool(token.number)


def _is_count_with_decimals(token: Token, anchor: Token, starts_row: bool) -> bool:
    """Returns whether a number such as 2.00 can be no price: by its place, or beside an amount so much larger."""
    is_tiny = bool(token.number and anchor.number and token.number * 10**LONGEST_COUNT <= anchor.number)
    return bool(_WHOLE.fullmatch(token.reading)) and (starts_row or token.has_times_sign or is_tiny)


def _stands_apart(token: Token) -> bool:
    """Returns whether a token starts its segment, and no more than a unit follows."""
    segment = token.segment_tokens
    return segment[0] is token and not any(each.is_long_word for each in segment)
