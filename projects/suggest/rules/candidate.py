"""A value that a field may have, with the evidence for it."""

from typing import NamedTuple

from schema.answers import Answer
from schema.fields import FieldDef
from schema.labels import Place
from schema.normalise import Value
from schema.page.lines import LinePart
from schema.values.stored import answer_of, label_of

_MOST_CONFIDENCE = 0.99
_AMBIGUOUS = 0.6
"""How much confidence is left to a value that reads two ways."""
_MISFIT = 0.3


def most_confidence(value: Value) -> float:
    """Returns the most confidence that a value may be offered with, which is little if it doesn't fit its field."""
    return 1.0 if value.fits else _MISFIT


class Candidate(NamedTuple):
    value: Value
    parts: tuple[LinePart, ...]
    score: float
    """Orders candidates. It is no probability."""
    beside: str = ""
    """The caption, as printed, if the value follows it on its line."""
    why: str = ""
    """For a person: how the value follows from its parts, if it is inferred rather than printed there."""

    @property
    def printed(self) -> str:
        return " ".join(part.text for part in self.parts)

    @property
    def places(self) -> tuple[Place, ...]:
        return tuple(part.place for part in self.parts)

    @property
    def confidence(self) -> float:
        legibility = min(part.legibility for part in self.parts)
        confidence = max(0.0, min(_MOST_CONFIDENCE, self.score)) * legibility
        if self.value.ambiguous:
            confidence *= _AMBIGUOUS
        return round(min(confidence, most_confidence(self.value)), 3)

    def answer(self, field: FieldDef) -> Answer:
        return answer_of(field, label_of(self.value, places=self.places), confidence=self.confidence)

    def plus(self, evidence: float) -> "Candidate":
        return Candidate(self.value, self.parts, self.score + evidence, self.beside, self.why)
