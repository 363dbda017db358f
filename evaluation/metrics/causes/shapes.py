"""The JSON of the metric `causes`."""

from evaluation.metrics.causes.cause import Cause
from schema.model import Shape
from schema.values.verdicts import Outcome


class CauseJson(Shape):
    cause: str
    title: str
    count: int
    fields: dict[str, int]


class SpellingPatternJson(Shape):
    field: str
    title: str
    count: int
    documents: list[str]


class CausePlaceJson(Shape):
    page: int
    box: list[float]


class StretchJson(Shape):
    text: str
    changed: bool


class TextDifferenceJson(Shape):
    true: list[StretchJson]
    read: list[StretchJson]


class FailureJson(Shape):
    document: str
    field: str
    outcome: Outcome
    true: str | None
    read: str | None
    cause: Cause
    why: str
    places: list[CausePlaceJson]
    places_are_ours: bool
    difference: TextDifferenceJson | None


class CausesJson(Shape):
    failures: int
    documents_without_words: int
    causes: list[CauseJson]
    patterns: list[SpellingPatternJson]
    cases: list[FailureJson]
