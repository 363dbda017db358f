"""Where a box's badge goes on a test set's page: the nearest spot that hides least. The window shares `level_with`."""

from collections.abc import Callable, Iterable
from math import inf

Spot = tuple[float, float, float]
"""How far a spot counts as being from its box, then the left and top of a badge there."""


def level_with(top: float, height: float, badge_height: float) -> float:
    """Returns the top of a badge that stands beside a box: at its middle, or by the first line of a tall one."""
    return top + (min(height, 2 * badge_height) - badge_height) / 2


def best_spot(spots: Iterable[Spot], hiding: Callable[[float, float], float]) -> tuple[float, float]:
    """Returns the left and top of the spot whose distance and cost of `hiding` things add up to least.

    The spots come nearest first, and may go on without end, as long as one of them has a finite cost.
    """
    best, least = (0.0, 0.0), inf
    for distance, left, top in spots:
        if distance >= least:
            break
        cost = distance + hiding(left, top)
        if cost < least:
            best, least = (left, top), cost
    return best
