"""Putting amounts back beside their words on a curled or tilted photo, where they drift by up to a line."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from projects.suggest.items.lines.tokens import Token, TokenLine

_REACH = 1.4
"""How far an amount may have drifted, in text heights."""
_ALIGNED = 2.0
"""How far the ends of the amounts may differ, in text heights."""
_FEWEST = 3

# What a seating costs. The drift changes slowly down a page, so neighbours have much the same.
_ALONE = 1.0
_PER_CHANGE, _PER_FIRST_DRIFT, _PER_DRIFT = 1.5, 0.3, 0.03


class _Seating(NamedTuple):
    cost: float
    seats: tuple[TokenLine | None, ...] = ()
    """For each amount so far, the line that it joins."""
    last: int = -1
    """The index of the last line that was joined."""
    drift: float | None = None


def reseat_amounts(lines: Sequence[TokenLine]) -> None:
    """Moves a page's last column of amounts to the lines at a steady distance, if that leaves fewer on their own."""
    amounts = _last_column(lines)
    alone = sum(len(token.line.tokens) == 1 for token in amounts if token.shape == "amount")
    if len(amounts) < _FEWEST or not alone:
        return
    seats = _best_seating(amounts, _other_ends(lines, set(amounts))).seats
    if seats.count(None) < alone:
        _move({token: seat or token.line for token, seat in zip(amounts, seats, strict=True)})


def _other_ends(lines: Sequence[TokenLine], amounts: set[Token]) -> dict[TokenLine, Token]:
    return {line: rest[-1] for line in lines if (rest := [token for token in line.tokens if token not in amounts])}


def _move(seats: dict[Token, TokenLine]) -> None:
    """Puts each token at the end of its line, unless two would share one."""
    if len(set(seats.values())) < len(seats):
        return
    for token in seats:
        token.line.take(token.line.tokens[:-1])
    for token, seat in seats.items():
        token.segment = seat.tokens[-1].segment + 1 if seat.tokens else 0
        seat.take([*seat.tokens, token])


def _last_column(lines: Sequence[TokenLine]) -> list[Token]:
    """Returns the numbers that OCR read at the ends of lines, apart from the rest and one over the other."""
    apart = [line.tokens[-1] for line in lines if line.printed.by_ocr and line.segments[-1] == line.numbers[-1:]]
    edges = [token.span[1] for token in apart if token.shape == "amount"]
    if not edges:
        return []
    edge = median(edges)
    return [token for token in apart if abs(token.span[1] - edge) < _ALIGNED * token.line.height]


def _best_seating(amounts: Sequence[Token], ends: dict[TokenLine, Token]) -> _Seating:
    """Returns the cheapest way to give the amounts to lines in order. `ends` has each line's last other token."""
    seatings = [_Seating(0.0)]
    for token in amounts:
        drifts = {line: (token.level - end.level) / token.line.height for line, end in ends.items()}
        longer = [each._replace(cost=each.cost + _ALONE, seats=(*each.seats, None)) for each in seatings]
        for line, drift in drifts.items():
            if abs(drift) < _REACH and ends[line].span[1] < token.span[0]:
                longer += [_seated(each, line, drift) for each in seatings if each.last < line.index]
        cheapest = {each.last: each for each in sorted(longer, key=lambda each: -each.cost)}
        seatings = sorted(cheapest.values(), key=lambda each: each.cost)[: _FEWEST + 1]
    return seatings[0]


def _seated(before: _Seating, line: TokenLine, drift: float) -> _Seating:
    change = _PER_FIRST_DRIFT * abs(drift) if before.drift is None else _PER_CHANGE * abs(drift - before.drift)
    return _Seating(before.cost + change + _PER_DRIFT * abs(drift), (*before.seats, line), line.index, drift)
