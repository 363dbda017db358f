"""A field's suggestions, from the learner's and from what the runs say."""

from collections.abc import Iterator, Sequence

from projects.editing.suggestions import FLOOR, Suggestion
from projects.suggest.weighing.ballot import Side, Vote, as_suggestions, cast, miss_rate, side_for, weigh
from projects.suggest.weighing.hearing import Heard, label_from
from projects.suggest.weighing.placing import ReadPages
from projects.suggest.weighing.record import MissRates
from schema.fields import FieldDef, Schema
from schema.labels import Label

_MOST_OF_THE_LEARNER = 3
"""Runners-up that no run gives."""


def weighed_field(
    document: ReadPages,
    field: FieldDef,
    runs: Sequence[Heard],
    rates: MissRates,
    learned: tuple[Suggestion, ...],
    trust: float,
) -> tuple[Suggestion, ...]:
    """Returns the likeliest value, then the others that runs give, then the learner's.

    The learner's confidences count for the share `trust`.
    """
    sides: list[Side] = []
    for vote in _votes(document.schema, field, runs, rates):
        cast(field, vote, sides)
    if not sides:
        return learned
    for suggestion in learned:
        _hear_learner(side_for(field, suggestion.label, sides), suggestion, trust, is_first=suggestion is learned[0])
    for side in sides:
        document.place(field, side)
    weigh(sides, rates, (field.name, ""))
    return as_suggestions(_ranked(sides))


def _hear_learner(side: Side, suggestion: Suggestion, trust: float, *, is_first: bool) -> None:
    side.learned = side.learned or suggestion
    if suggestion.label.value is None and suggestion.label.source == "rules":
        return  # that the rules found nothing says little against a reader that did
    confidence = suggestion.confidence or 0
    side.learned_chance += trust * confidence
    side.is_learners_first |= is_first and confidence >= FLOOR


def _votes(schema: Schema, field: FieldDef, runs: Sequence[Heard], rates: MissRates) -> Iterator[Vote]:
    for heard in runs:
        if said := heard.on(schema, field):
            say, answer = said
            label = label_from(schema, field, answer)
            if _is_allowed(schema, field, label):
                yield Vote(heard.voter, label, miss_rate(rates, heard.voter, say, (field.name, ""), answer))


def _is_allowed(schema: Schema, field: FieldDef, label: Label) -> bool:
    if field.name == schema.class_field:
        return label.value in schema.classes
    return label.value is not None or "not_printed" in field.absent


def _ranked(sides: Sequence[Side]) -> list[Side]:
    best, *others = sorted(sides, key=lambda side: -side.chance)
    given = [side for side in others if side.votes or side.is_credible]
    rest = [side for side in others if not (side.votes or side.is_credible)]
    return [best, *given, *rest[:_MOST_OF_THE_LEARNER]]
