"""Choosing among a value's printings, by their captions and by where its field stands in other documents."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import product

from schema.fields import Position, Schema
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
        """Notes the caption and the spot of each value that has one printing."""
        for name, found in document.items():
            if len(found) == 1 and found[0].naming != CaptionMeaning.RULES_OUT:
                self._seen[name] += 1
                self._cells[name, *_cell(found[0])] += 1
                if found[0].caption:
                    self._captions[found[0].caption][name] += 1

    def choose(self, schema: Schema, document: Printings) -> dict[str, Printing]:
        """Returns the printing of each field for which something decides. The surest goes first, and keeps its own."""
        chosen = {name: found[0] for name, found in document.items() if len(found) == 1}
        while decided := self._decided(schema, document, chosen):
            name = max(decided, key=lambda each: decided[each][0])
            chosen[name] = decided[name][1]
        return chosen

    def _decided(
        self, schema: Schema, document: Printings, chosen: Mapping[str, Printing]
    ) -> dict[str, tuple[int, Printing]]:
        """Returns the best printing, with its weight, of each further field that has one among those left."""
        taken = [each.places for each in chosen.values()]
        decided = {}
        for name, found in document.items():
            free = [each for each in found if each.places not in taken] or found
            if name not in chosen and (best := self._best(schema, name, free)):
                decided[name] = best
        return decided

    def _best(self, schema: Schema, name: str, found: Sequence[Printing]) -> tuple[int, Printing] | None:
        """Returns the weight of what speaks for the best printing, and that printing, if anything decides."""
        usual = max((self._times(name, each) for each in found), default=0)
        weights = [each.naming + self._learnt(name, each, usual) for each in found]
        most = max(weights, default=-1)
        if most < 0:
            return None
        tied = [each for each, weight in zip(found, weights, strict=True) if weight == most]
        best = self._break_tie(schema, name, tied, most)
        return (most, best) if best else None

    def _break_tie(self, schema: Schema, name: str, tied: list[Printing], weight: int) -> Printing | None:
        tied = sorted(tied, key=lambda each: -self._times(name, each))
        if len(tied) > 1 and (at_home := self._at_usual_spot(name, tied)):
            return at_home
        # Each of these is the field: it is named twice, or repeated with its caption, as on every page.
        if weight >= CaptionMeaning.WHOLLY or (weight and tied[0].caption and _share_caption(tied)):
            return tied[0]
        field = schema.field(name)
        return _clearest(tied, field.position if field else None) or _most_echoed(tied)

    def _times(self, name: str, printing: Printing) -> int:
        return self._captions[printing.caption][name] if printing.caption in self._captions else 0

    def _learnt(self, name: str, printing: Printing, usual: int) -> int:
        """Returns what other documents make of its caption, on the scale of `CaptionMeaning`."""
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


def _clearest(found: Sequence[Printing], position: Position | None) -> Printing | None:
    """Returns the clearest printing. Among equals, only a field's position on the document decides."""
    most = max(each.clarity for each in found)
    clearest = [each for each in found if each.clarity == most]
    if len(clearest) == 1 or _is_repeated_on_pages(clearest):
        return clearest[0]
    if position is None:
        return None
    in_order = sorted(clearest, key=lambda each: (each.spot[0], each.spot[2]))
    return in_order[0 if position == "top" else -1]


def _most_echoed(found: Sequence[Printing]) -> Printing | None:
    """Returns the one printing that follows most of the words which describe its field."""
    most = max(each.echoes for each in found)
    best = [each for each in found if each.echoes == most]
    return best[0] if len(best) == 1 else None


def _share_caption(found: Sequence[Printing]) -> bool:
    return len({each.caption for each in found}) == 1


def _is_repeated_on_pages(found: Sequence[Printing]) -> bool:
    """Returns whether they are one heading, which each page has beside the same words."""
    return len({each.spot[0] for each in found}) == len(found) and _share_caption(found)
