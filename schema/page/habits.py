"""Choosing among a value's printings, by their captions and by where its field stands in other documents."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import product

from schema.fields import Schema
from schema.page.printings import CaptionMeaning, Printing

Printings = Mapping[str, Sequence[Printing]]
"""One document's, by field."""

_ACROSS, _DOWN = 20, 60
"""Cells of a page. A spot is near those in its own cell and the ones round it."""
_CLEAR_LEAD = 4
"""How many times as often one caption or spot must have been seen as another, to rule that out."""


class Habits:
    """Beside which words, and where, each field is known to be printed."""

    def __init__(self) -> None:
        self._captions: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._cells: Counter[tuple[str, int, int, int]] = Counter()
        self._seen: Counter[str] = Counter()

    def learn(self, document: Printings) -> None:
        """From the values that have one printing."""
        for name, found in document.items():
            if len(found) == 1 and found[0].naming != CaptionMeaning.RULES_OUT:
                self._seen[name] += 1
                self._cells[name, *_cell(found[0])] += 1
                if found[0].caption:
                    self._captions[found[0].caption][name] += 1

    def choose(self, schema: Schema, document: Printings) -> dict[str, Printing]:
        """The printing of each field for which something decides. The surest goes first, and no other takes its."""
        chosen = {name: found[0] for name, found in document.items() if len(found) == 1}
        while True:
            taken = [each.places for each in chosen.values()]
            decided = {}
            for name, found in document.items():
                free = [each for each in found if each.places not in taken] or found
                if name not in chosen and (best := self._best(schema, name, free)):
                    decided[name] = best
            if not decided:
                return chosen
            name = max(decided, key=lambda each: decided[each][0])
            chosen[name] = decided[name][1]

    def _best(self, schema: Schema, name: str, found: Sequence[Printing]) -> tuple[int, Printing] | None:
        """With the weight of what speaks for it."""
        usual = max((self._times(name, each) for each in found), default=0)
        weights = [each.naming + self._learnt(name, each, usual) for each in found]
        if (most := max(weights, default=-1)) < 0:
            return None
        tied = [each for each, weight in zip(found, weights, strict=True) if weight == most]
        tied.sort(key=lambda each: -self._times(name, each))
        if len(tied) > 1 and (at_home := self._at_usual_spot(name, tied)):
            return most, at_home
        # Each of these is the field: it is named twice, or repeated with its caption, as on every page.
        if most >= CaptionMeaning.WHOLLY or (tied[0].caption and len({each.caption for each in tied}) == 1 and most):
            return most, tied[0]
        clearest = max(each.clarity for each in tied)
        tied = [each for each in tied if each.clarity == clearest]
        field = schema.field(name)
        if len(tied) == 1 or _is_repeated_on_pages(tied):
            return most, tied[0]
        if field and field.position in ("top", "bottom"):
            in_order = sorted(tied, key=lambda each: (each.spot[0], each.spot[2]))
            return most, in_order[0 if field.position == "top" else -1]
        return None

    def _times(self, name: str, printing: Printing) -> int:
        return self._captions[printing.caption][name] if printing.caption in self._captions else 0

    def _learnt(self, name: str, printing: Printing, usual: int) -> int:
        """What other documents make of its caption, on the scale of `CaptionMeaning`."""
        own = self._times(name, printing)
        others = max(
            (count for other, count in self._captions.get(printing.caption, {}).items() if other != name), default=0
        )
        if own > others and _CLEAR_LEAD * own > usual:
            return CaptionMeaning.WHOLLY
        return CaptionMeaning.ANOTHER_FIELD if others > own else CaptionMeaning.NOTHING

    def _at_usual_spot(self, name: str, found: Sequence[Printing]) -> Printing | None:
        counts = [self._near(name, each) for each in found]
        first, second = sorted(counts, reverse=True)[:2]
        is_clear = first > _CLEAR_LEAD * second and _CLEAR_LEAD * first >= self._seen[name]
        return found[counts.index(first)] if is_clear else None

    def _near(self, name: str, printing: Printing) -> int:
        page, column, row = _cell(printing)
        return sum(self._cells[name, page, column + x, row + y] for x, y in product((-1, 0, 1), repeat=2))


def _cell(printing: Printing) -> tuple[int, int, int]:
    page, x, y = printing.spot
    return page, int(x * _ACROSS), int(y * _DOWN)


def _is_repeated_on_pages(found: Sequence[Printing]) -> bool:
    """Whether they are one heading, which each page has beside the same words."""
    return len({each.spot[0] for each in found}) == len(found) and len({each.caption for each in found}) == 1
