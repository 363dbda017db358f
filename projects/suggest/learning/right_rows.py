"""Which of a field's candidates a checked label bears out."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from projects.suggest.learning.candidate_set import ABSENT_ROW, MISSED_ROW, CandidateSet
from projects.suggest.learning.options import Option, is_free_text
from projects.suggest.learning.spelling import ROUGHLY_ALIKE
from projects.suggest.ranking.features import column
from projects.suggest.rules.weights import ENOUGH
from schema.fields import FieldDef
from schema.labels import Label, Place
from schema.normalise import own_rules
from schema.values.compare import may_match
from schema.values.stored import stored_value, value_of

_SHORTEST_FUZZY = 6
_SAME_PLACE = 0.3
"""The share of the smaller box that two boxes at one place have in common."""


def right_rows(field: FieldDef, candidates: CandidateSet, label: Label) -> NDArray[np.bool_]:
    """Returns which rows of the candidates' features are right."""
    right = np.zeros(candidates.features.shape[0], bool)
    right[_right_options(field, candidates.options, label) or _row_off_the_page(field, candidates, label)] = True
    return right


def at_the_rules_place(candidates: CandidateSet, right: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Returns just the printing that the rules answer with, if that is right. A table may repeat a value by chance."""
    is_answer = candidates.features[:, [column("rules' place")]].toarray().ravel() >= ENOUGH
    return right & is_answer if (right & is_answer).any() else right


def key_of(field: FieldDef, value: str | None) -> str:
    return stored_value(own_rules(field), value or "").key


def _right_options(field: FieldDef, options: Sequence[Option], label: Label) -> list[int]:
    """Returns the indices of the options that say the value, or nearly. Those at its place go before the rest."""
    if label.value is None:
        return []
    true = value_of(field, label)
    found = [at for at, option in enumerate(options) if may_match(option.value, true)]
    if not found and is_free_text(field):
        found = _most_alike(options, true.key, is_placed=bool(label.places))
    if not label.place_checked:  # an import takes any printing
        return found
    return [at for at in found if _overlap(options[at].places, label.places)] or found


def _row_off_the_page(field: FieldDef, candidates: CandidateSet, label: Label) -> int:
    """Returns the row of features that is right for a label that is none of the options."""
    if label.value is None:
        return ABSENT_ROW
    keys = [key_of(field, value) for value in candidates.recalled]
    wanted = key_of(field, label.value)
    return len(candidates.options) + keys.index(wanted) if wanted in keys else MISSED_ROW


def _most_alike(options: Sequence[Option], key: str, *, is_placed: bool) -> list[int]:
    """Returns the indices of the options most like a text, if they are like enough. A short text needs a place."""
    if not options or (len(key) < _SHORTEST_FUZZY and not is_placed):
        return []
    likenesses = [fuzz.ratio(key, option.value.key) for option in options]
    best = max(likenesses)
    if best < ROUGHLY_ALIKE:
        return []
    return [at for at, likeness in enumerate(likenesses) if likeness == best]


def _overlap(some: Sequence[Place], others: Sequence[Place]) -> bool:
    return any(
        one.page == other.page and one.box.overlap(other.box) > _SAME_PLACE * min(one.box.area, other.box.area)
        for one, other in product(some, others)
    )
