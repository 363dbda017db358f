"""Readers as voters: which are independent, what one is worth, and what several come to. The audit asks here too."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from schema.runs import Run, Setup

SHARE_IF_ALIKE = 0.35
"""What a vote keeps of its weight after one with the same engine, or the same way of choosing."""


class Voter(NamedTuple):
    name: str
    engine: str
    """What turns the page into text."""
    chooser: str
    """What picks the value from the text."""

    @property
    def make_up(self) -> tuple[str, str]:
        """Voters with the same make-up are one witness."""
        return self.engine, self.chooser

    def is_independent_of(self, other: "Voter") -> bool:
        return self.engine != other.engine and self.chooser != other.chooser


RULES = Voter("our rules", "rapidocr", "rules")
_MAKE_UP = {
    "text": ("text layer", "rules"),
    "ocr": ("rapidocr", "rules"),
    "ocr_prepared": ("rapidocr", "rules"),
    "combined": ("rapidocr", "rules"),
    "ocr-v4": ("rapidocr v4", "rules"),
    "tesseract": ("tesseract", "rules"),
    "learned": ("rapidocr", "learned"),
}
_IN_THE_LEARNER = ("text", "ocr", "ocr_prepared", "learned", "combined")


def adds_to_the_learner(setup: Setup) -> bool:
    """Tells whether a reader knows anything that the learner doesn't, which has our words and our rules."""
    return setup.reader not in _IN_THE_LEARNER or bool(setup.options.get("vision"))


def voter_of(run: Run) -> Voter:
    """Returns a run as a voter. Runs of one model or command are one witness, whatever their prompts and inputs."""
    setup = run.setup
    if setup.reader == "combined" and (vision := setup.options.get("vision")):
        return Voter(run.name, f"vision {vision.get('options', {}).get('model')}", RULES.chooser)
    own = f"{setup.reader} {setup.options.get('model') or setup.options.get('command') or run.name}"
    return Voter(run.name, *_MAKE_UP.get(setup.reader, (own, own)))


def worth(miss_rate: float) -> float:
    """Returns the weight of a vote: a reader that misses one label in ten makes its value ten times likelier."""
    return -math.log(miss_rate)


def strength(votes: Iterable[tuple[float, Voter]]) -> float:
    """Adds up the weights of votes for one value. A witness counts once, and one like a heavier one counts less."""
    total = 0.0
    heard: list[Voter] = []
    for weight, voter in sorted(votes, key=lambda vote: -vote[0]):
        if any(voter.make_up == earlier.make_up for earlier in heard):
            continue
        if any(voter.engine == earlier.engine for earlier in heard):
            weight *= SHARE_IF_ALIKE
        if any(voter.chooser == earlier.chooser for earlier in heard):
            weight *= SHARE_IF_ALIKE
        total += weight
        heard.append(voter)
    return total
