"""Turning a model's chances into confidences that hold on documents that it has not seen."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit, logit

from projects.editing.suggestions import DOUBT_BELOW, Suggestion
from projects.suggest.ranking.example import Foresight, Neighbours
from projects.suggest.ranking.starting_weights import fitted
from schema.fields import FieldDef
from schema.page.lines import LinePart
from schema.values.stored import value_of

_LEAST, _MOST = 0.002, 0.998
_REMEMBERED = 200
"""The newest checks, which make up a field's record."""
_RECORD_SPREAD = 1.0
"""How far one field's log-odds are expected to lie from those of all the sets."""
_ALIKE_ODDS = 2.0
"""The log-odds within which one suggestion's fate says much about another."""
_MISUNDERSTOOD = 0.04
"""The chance that a project means something else by a field than the rules do. Only checks can rule that out."""
_BLIND = 0.07
"""What that gains for a field with only a name to go by, and for absence, which may be an unknown caption."""
_PLAUSIBLE = 0.02
"""A runner-up needs this share of the chance that the better ones leave."""


def signs_of(field: FieldDef, first: Suggestion, parts: Sequence[LinePart], neighbours: Neighbours) -> dict[str, float]:
    """Returns what bears on whether a first suggestion is right. Its confidence is still the model's own chance."""
    odds = _log_odds(first.confidence or 0)
    few = 1 / math.sqrt(1 + len(neighbours))
    legibility = min((part.legibility for part in parts), default=1.0)
    return {
        "always": 1.0,
        "odds": odds,
        "odds, with few taught": odds * few,
        "few taught": few,
        "few taught, and no captions stated": few * (not (field.captions or field.position)),
        "absent": first.label.value is None,
        "text": field.kind == "text" and first.label.value is not None,
        "illegible": min(1.0, 5 * (1 - legibility)),
        "inferred": first.label.state == "inferred",
    }


def expected(signs: dict[str, float]) -> float:
    """Returns how often a suggestion with these signs was right on the public sets."""
    weights = fitted()["confidence"]
    return float(expit(sum(weights[name] * value for name, value in signs.items())))


def by_record(confidence: float, record: Sequence[Foresight]) -> float:
    """Returns the confidence, moved by how this field's suggestions of about that confidence have fared.

    Its log-odds move by the mean of all shifts, each weighed by how well it fits the record.
    """
    if not record:
        return confidence
    own = _log_odds(confidence)
    odds = np.array([_log_odds(each.expected) for each in record[-_REMEMBERED:]])
    right = np.array([each.right for each in record[-_REMEMBERED:]])
    bearing = np.exp(-(((odds - own) / _ALIKE_ODDS) ** 2) / 2)
    shifts = np.linspace(-6, 6, 121)
    chances = expit(odds + shifts[:, None])
    fits = np.log(np.where(right, chances, 1 - chances)) @ bearing - (shifts / _RECORD_SPREAD) ** 2 / 2
    return float(expit(own + np.average(shifts, weights=np.exp(fits - fits.max()))))


def tempered(confidence: float, signs: Mapping[str, float]) -> float:
    """Returns the confidence, less the doubt that stays while few documents are taught."""
    blind = max(signs["few taught, and no captions stated"], signs["few taught"] * signs["absent"])
    doubt = _MISUNDERSTOOD * signs["few taught"] + _BLIND * blind
    return confidence * (1 - doubt)


def must_not_rise(field: FieldDef, first: Suggestion, parts: Sequence[LinePart]) -> bool:
    """Returns whether a suggestion has a doubt of its own, which no record of other documents can lift."""
    if first.label.value is None:
        return False
    is_illegible = field.kind == "money" and any(part.legibility < DOUBT_BELOW for part in parts)
    value = value_of(field, first.label)
    return bool(first.why) or is_illegible or value.ambiguous or not value.fits


def led_with(ranked: Sequence[Suggestion], confidence: float) -> tuple[Suggestion, ...]:
    """Returns the first suggestion with this confidence, and the plausible others with their shares of the rest."""
    chances = [each.confidence or 0 for each in ranked]
    left = rest = max(1 - chances[0], sum(chances[1:]), 1e-9)
    kept = [ranked[0].but(confidence=round(confidence, 3))] if _is_plausible(ranked[0], chances[0]) else []
    for each, chance in zip(ranked[1:], chances[1:], strict=True):
        if _is_plausible(each, chance / max(left, 1e-9)):
            kept.append(each.but(confidence=round(min(confidence, (1 - confidence) * chance / rest), 3)))
        left -= chance
    return tuple(kept)


def _is_plausible(suggestion: Suggestion, share: float) -> bool:
    return share >= _PLAUSIBLE or suggestion.label.value is None


def _log_odds(chance: float) -> float:
    return float(logit(min(max(chance, _LEAST), _MOST)))
