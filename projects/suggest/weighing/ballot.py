"""From the votes on one field or cell to the chance of each value. docs/methods.md has the reasoning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from projects.editing.suggestions import DOUBT_BELOW, Suggestion
from projects.suggest.weighing.hearing import Say
from projects.suggest.weighing.marks import TOGETHER, Subject
from projects.suggest.weighing.record import MissRates
from projects.suggest.weighing.voters import RULES, SHARE_IF_ALIKE, Voter, strength, worth
from schema.answers import Answer
from schema.fields import FieldDef
from schema.labels import Label, Place
from schema.normalise import Value
from schema.values.compare import may_match
from schema.values.stored import value_of

IF_UNSEEN = 0.3
"""What a value keeps of its odds if the page doesn't bear it out."""
_WRONG_VALUES = 4
"""About how many wrong values readers choose among. It says how much it means that the learner has the same."""
_CREDIBLE = 0.5
"""Only a reader that is more likely right than this puts another's value in doubt."""
_IF_DISPUTED = DOUBT_BELOW - 0.01
_MOST = 0.99


class Vote(NamedTuple):
    voter: Voter
    label: Label
    miss_rate: float


@dataclass
class Side:
    """One value, or absence, with those who give it."""

    label: Label
    value: Value
    votes: list[Vote] = field(default_factory=list)
    learned: Suggestion | None = None
    """The learner's suggestion of it."""
    learned_chance: float = 0
    is_learners_first: bool = False
    is_unseen: bool = False
    """It was looked for on the page and is not there, or doesn't fit its field."""
    why: str = ""
    chance: float = 0

    @property
    def is_credible(self) -> bool:
        return self.learned_chance > _CREDIBLE or any(1 - vote.miss_rate > _CREDIBLE for vote in self.votes)

    @property
    def given_places(self) -> tuple[Place, ...]:
        return next((vote.label.places for vote in self.votes if vote.label.places), ())

    @property
    def readers(self) -> list[str]:
        """Who gives it, the most trusted first. A runner-up of the learner's is its own only if no run gives it."""
        names = [vote.voter.name for vote in sorted(self.votes, key=lambda vote: vote.miss_rate)]
        if self.learned and (self.is_learners_first or not names):
            names += self.learned.label.sources
        return list(dict.fromkeys(names))

    @property
    def odds(self) -> float:
        """By the runs alone, against a value that none of them gives. One run's chance is thus its own record."""
        weights = []
        for vote in self.votes:
            is_echo = self.is_learners_first and not vote.voter.is_independent_of(RULES)
            weights.append((worth(vote.miss_rate) * (SHARE_IF_ALIKE if is_echo else 1), vote.voter))
        return math.expm1(strength(weights)) * (IF_UNSEEN if self.is_unseen else 1)


def miss_rate(rates: MissRates, voter: Voter, say: Say, subject: Subject, answer: Answer) -> float:
    """Returns a vote's chance of being wrong. A reader's own confidence can only raise that."""
    rate = rates.of(voter.name, say, subject)
    if answer.confidence is not None and 0 <= answer.confidence <= 1:
        return max(rate, (rate + 1 - answer.confidence) / 2)
    return rate


def cast(definition: FieldDef, vote: Vote, sides: list[Side]) -> None:
    """Adds a vote to its value's side, which spells that as the most trusted does among those that read one way."""
    side = side_for(definition, vote.label, sides)
    side.votes.append(vote)
    if len(side.votes) > 1 and vote is min(side.votes, key=lambda each: (each.label.two_ways, each.miss_rate)):
        side.label, side.value = vote.label, value_of(definition, vote.label)


def side_for(definition: FieldDef, label: Label, sides: list[Side]) -> Side:
    """Returns the side that has a label's value, and adds it if there is none."""
    value = value_of(definition, label)
    for side in sides:
        if bool(side.value.text) == bool(value.text) and may_match(side.value, value):
            return side
    sides.append(Side(label, value, is_unseen=bool(value.text) and not value.fits))
    return sides[-1]


def weigh(sides: Sequence[Side], rates: MissRates, subject: Subject) -> None:
    """Gives each side its chance: the learner's chances are the prior, and the runs' the evidence."""
    by_runs = _chances_by_runs(sides, rates, subject)
    runs_miss = 1 - sum(by_runs)
    learner_misses = max(0, 1 - sum(side.learned_chance for side in sides))
    odds = []
    for side, chance in zip(sides, by_runs, strict=True):
        coincidence = _WRONG_VALUES if side.value.text else 1
        backing = (side.learned_chance * coincidence + learner_misses) * chance / runs_miss
        odds.append(side.learned_chance + backing)
    for side, own in zip(sides, odds, strict=True):
        side.chance = own / (sum(odds) + learner_misses)


def _chances_by_runs(sides: Sequence[Side], rates: MissRates, subject: Subject) -> list[float]:
    """Returns each side's chance by the runs alone. However many agree, they can all be wrong together."""
    odds = [side.odds for side in sides]
    chances = [own / (1 + sum(odds)) for own in odds]
    if len({vote.voter.make_up for side in sides for vote in side.votes}) < 2:
        return chances
    best = sides[odds.index(max(odds))]
    together = rates.of(TOGETHER, "value" if best.value.text else "none", subject)
    holding = (1 - together) / together * (IF_UNSEEN if best.is_unseen else 1)
    return [chance * holding / (1 + holding) for chance in chances]


def as_suggestions(ranked: Sequence[Side]) -> tuple[Suggestion, ...]:
    """Returns the sides in this order. Where credible readers differ, none is more than doubtful."""
    is_disputed = any(side.is_credible for side in ranked[1:])
    suggestions = []
    for side in ranked:
        source, *backers = side.readers
        label = side.label.but(origin="accepted", source=source, backers=tuple(backers))
        confidence = round(min(side.chance, _IF_DISPUTED if is_disputed else _MOST), 3)
        own = side.learned if side.learned and not side.votes else Suggestion(label=label)
        is_party = is_disputed and (side.is_credible or side is ranked[0])
        suggestions.append(own.but(label=label, confidence=confidence, why=own.why or side.why, disputed=is_party))
    return tuple(suggestions)
