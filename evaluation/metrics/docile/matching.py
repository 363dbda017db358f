"""Which prediction takes which label, within one document."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from evaluation.metrics.docile.boxes import Boxed, Lists, Task
from evaluation.metrics.docile.fitting import FitRule, meet
from schema.labels import Place

Pairs = dict[int, int]
"""A label's index by its prediction's."""


class Miss(NamedTuple):
    why: str
    near: int | None = None
    """The label that the prediction came closest to."""


class Matched(NamedTuple):
    document_id: int
    document: str
    labels: list[Boxed]
    predictions: list[Boxed]
    pairs: Pairs
    misses: dict[int, Miss]
    """For each prediction that took no label."""
    error: str | None = None


def match(task: Task, lists: Lists, rule: FitRule) -> tuple[Pairs, dict[int, Miss]]:
    """Returns the pairs, and why each other prediction took no label."""
    labels, predictions = lists
    alike: dict[str, list[int]] = defaultdict(list)
    for index, label in enumerate(labels):
        alike[label.type].append(index)
    fitting = [_fitting(each, labels, alike[each.type], rule.fits) for each in predictions]
    order = sorted(range(len(predictions)), key=lambda at: (predictions[at].ap_only, -predictions[at].score, at))
    pairs = _greedy((at, fitting[at]) for at in order) if task == "kile" else _by_item(lists, fitting, order)
    taken = set(pairs.values())
    misses = {
        at: _miss(each, labels, alike[each.type], fitting[at], taken, rule)
        for at, each in enumerate(predictions)
        if at not in pairs
    }
    return pairs, misses


def _fitting(
    prediction: Boxed, labels: list[Boxed], among: list[int], fits: Callable[[Place, Place], bool]
) -> list[int]:
    """Returns the indices, from `among`, of the labels whose box the prediction's fits."""
    if prediction.place is None:
        return []
    places = ((index, labels[index].place) for index in among)
    return [index for index, true in places if true and fits(prediction.place, true)]


def _greedy(choices: Iterable[tuple[int, list[int]]]) -> Pairs:
    """Gives each prediction in turn the first free label that it fits, not the best one."""
    holders: dict[int, int] = {}
    for at, fitting in choices:
        if (free := next((index for index in fitting if index not in holders), None)) is not None:
            holders[free] = at
    return {at: index for index, at in holders.items()}


def _by_item(lists: Lists, fitting: list[list[int]], order: list[int]) -> Pairs:
    """Pairs whole line items so that most predictions match, and then the predictions within each pair."""
    within = _within_items(lists, fitting, order)
    if not within:
        return {}
    from scipy.optimize import linear_sum_assignment

    weights = {items: sum(not lists.predictions[at].ap_only for at in pairs) for items, pairs in within.items()}
    rows, columns = _official_order(lists)
    chosen = linear_sum_assignment([[-weights.get((row, column), 0) for column in columns] for row in rows])
    pairs: Pairs = {}
    for row, column in zip(*chosen, strict=True):
        pairs |= within.get((rows[row], columns[column]), {})
    return pairs


def _within_items(lists: Lists, fitting: list[list[int]], order: list[int]) -> dict[tuple[int, int], Pairs]:
    """Returns the pairs that each predicted line item would make with each true one."""
    choices: dict[tuple[int, int], dict[int, list[int]]] = defaultdict(dict)
    for at in order:
        for index in fitting[at]:
            choices[lists.predictions[at].item, lists.labels[index].item].setdefault(at, []).append(index)
    return {items: _greedy(own.items()) for items, own in choices.items()}


def _official_order(lists: Lists) -> tuple[list[int], list[int]]:
    """Returns the predicted and the true line items in the order that settles equally good pairings.

    That is the order in which Python walks these very sets in the official scorer.
    """
    predicted = list(dict.fromkeys((0, each.item) for each in lists.predictions))
    true = list(dict.fromkeys((1, each.item) for each in lists.labels))
    rows = set(predicted)
    return [item for _, item in rows], [item for _, item in set(predicted + true) - rows]


def _miss(
    prediction: Boxed, labels: list[Boxed], alike: list[int], fitting: list[int], taken: set[int], rule: FitRule
) -> Miss:
    """Says why a prediction took no label. `alike` has the labels of its type."""
    only = alike[0] if len(alike) == 1 else None
    if prediction.place is None:
        return Miss("The reader gave no box.", only)
    if free := [index for index in fitting if index not in taken]:
        return Miss("The box is right, but it is in another line item than its label.", free[0])
    if fitting:
        return Miss("Another prediction has taken this label.", fitting[0])
    if not alike:
        return Miss(f"The document has no {prediction.type}.")
    return _near_miss(prediction.place, labels, alike, rule) or Miss(f"No {prediction.type} is labelled here.", only)


def _near_miss(place: Place, labels: list[Boxed], alike: list[int], rule: FitRule) -> Miss | None:
    """Says how the box differs from the label that it overlaps most, if it meets any."""
    places = ((index, labels[index].place) for index in alike)
    met = {index: true for index, true in places if true and meet(place, true)}
    if not met:
        return None
    nearest = max(met, key=lambda index: place.box.iou(met[index].box))
    return Miss(rule.difference(place, met[nearest]), nearest)
