"""A value that a field may have, with the evidence for it."""

from typing import NamedTuple

from projects.suggest.rules.lines import LinePart
from schema.answers import Answer
from schema.fields import FieldDef
from schema.labels import Place
from schema.normalise import Value
from schema.values.stored import answer_of, label_of

ENOUGH = 0.5
"""A candidate that scores less is worth showing to a person, but is no answer."""


class Candidate(NamedTuple):
    value: Value
    parts: tuple[LinePart, ...]
    score: float
    """Orders candidates. It is no probability."""
    why: str

    @property
    def printed(self) -> str:
        return " ".join(part.text for part in self.parts)

    @property
    def places(self) -> tuple[Place, ...]:
        return tuple(part.place for part in self.parts)

    @property
    def confidence(self) -> float:
        legibility = min(part.legibility for part in self.parts)
        return round(max(0.0, min(0.99, self.score)) * legibility * (0.6 if self.value.ambiguous else 1), 3)

    def answer(self, field: FieldDef) -> Answer:
        return answer_of(field, label_of(self.value, places=self.places), confidence=self.confidence)

    def plus(self, evidence: float) -> "Candidate":
        return self._replace(score=self.score + evidence)
