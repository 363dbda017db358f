"""Which other value to propose for a label. One is proposed only if it would be right nine times in ten."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from projects.review.audit.evidence import weights
from projects.review.audit.evidence.clues import Clue, Doubt, Rival, by_value
from projects.review.audit.evidence.page import PageEvidence
from schema.labels import Place
from schema.values.compare import matches

_MISREADINGS = (Doubt.OTHER_DIGIT, Doubt.OTHER_WORDS, Doubt.WEAK_SLIP)


class BackedRival(NamedTuple):
    rival: Rival
    clues: list[Clue]

    @property
    def weight(self) -> float:
        return sum(clue.weight for clue in self.clues)

    @property
    def may_be_misread(self) -> bool:
        """Whether OCR could have made it of the label's value. However many clues name it, they then are one."""
        is_near = any(clue.doubt in _MISREADINGS for clue in self.clues)
        return is_near and not any(clue.is_second_look for clue in self.clues)


def backed_rivals(clues: Sequence[Clue]) -> list[BackedRival]:
    """Returns each rival that no clue rules out, with all that speaks for it, the heaviest first."""
    pooled = []
    for same in by_value(_unrefuted(clues), lambda each: each[0].read):
        first = same[0][0]
        placed = next((rival for rival, _ in same if rival.places), first)
        rival = first._replace(places=placed.places, is_inferred=placed.is_inferred)
        pooled.append(BackedRival(rival, [clue for _, clue in same]))
    return sorted(pooled, key=lambda each: -each.weight)


def _unrefuted(clues: Sequence[Clue]) -> Iterator[tuple[Rival, Clue]]:
    refuted = [clue.rival.read for clue in clues if clue.rival and clue.weight < 0]
    for clue in clues:
        if clue.rival and clue.weight > 0 and not any(matches(clue.rival.read, each) for each in refuted):
            yield clue.rival, clue


def first_places(rivals: Sequence[BackedRival]) -> tuple[Place, ...]:
    return next((each.rival.places for each in rivals if each.rival.places), ())


def proposal(rivals: Sequence[BackedRival], score: float, page: PageEvidence) -> Rival | None:
    """Returns the heaviest rival, if the label is very likely wrong, no other rival is near, and it reads one way."""
    enough = weights.TO_PROPOSE_AGAINST_PRINTED if page.is_printed else weights.TO_PROPOSE
    if not rivals or score < enough:
        return None
    best, *others = rivals
    if best.rival.read.ambiguous or (best.may_be_misread and not page.from_text):
        return None
    lead = best.weight - max((each.weight for each in others), default=0)
    return best.rival if lead >= weights.LEAD_TO_PROPOSE else None
