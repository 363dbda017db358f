"""Which prediction takes which label, within one document."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from evaluation.metrics.docile.boxes import Boxed, Lists, Task
from evaluation.metrics.docile.fitting import FitRule, meet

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
    labels, predictions = lists
    alike: dict[str, list[int]] = defaultdict(list)
    for index, label in enumerate(labels):
        alike[label.type].append(index)
    fitting = [
        [
            index
            for index in alike[each.type]
            if each.place and (true := labels[index].place) and rule.fits(each.place, true)
        ]
        for each in predictions
    ]
    order = sorted(range(len(predictions)), key=lambda at: (predictions[at].ap_only, -predictions[at].score, at))
    pairs = _greedy((at, fitting[at]) for at in order) if task == "kile" else _by_item(lists, fitting, order)
    taken = set(pairs.values())
    misses = {
        at: _miss(each, labels, alike[each.type], fitting[at], taken, rule)
        for at, each in enumerate(predictions)
        if at not in pairs
    }
    return pairs, misses


def _greedy(choices: Iterable[tuple[int, list[int]]]) -> Pairs:
    """Each prediction in turn takes the first free label that it fits, not the best one."""
    holders: dict[int, int] = {}
    for at, fitting in choices:
        if (free := next((index for index in fitting if index not in holders), None)) is not None:
            holders[free] = at
    return {at: index for index, at in holders.items()}


def _by_item(lists: Lists, fitting: list[list[int]], order: list[int]) -> Pairs:
    labels, predictions = lists
    choices: dict[tuple[int, int], dict[int, list[int]]] = defaultdict(dict)
    for at in order:
        for index in fitting[at]:
            choices[predictions[at].item, labels[index].item].setdefault(at, []).append(index)
    if not choices:
        return {}
    from scipy.optimize import linear_sum_assignment

    within = {items: _greedy(own.items()) for items, own in choices.items()}
    weights = {items: sum(not predictions[at].ap_only for at in pairs) for items, pairs in within.items()}
    rows, columns = _official_order(lists)
    chosen = linear_sum_assignment([[-weights.get((row, column), 0) for column in columns] for row in rows])
    return {
        at: index
        for row, column in zip(*chosen, strict=True)
        for at, index in within.get((rows[row], columns[column]), {}).items()
    }


def _official_order(lists: Lists) -> tuple[list[int], list[int]]:
    """Equally good pairings are settled by the order in which Python walks these very sets in the official scorer."""
    predicted = list(dict.fromkeys((0, each.item) for each in lists.predictions))
    true = list(dict.fromkeys((1, each.item) for each in lists.labels))
    rows = set(predicted)
    return [item for _, item in rows], [item for _, item in set(predicted + true) - rows]


def _miss(
    prediction: Boxed, labels: list[Boxed], alike: list[int], fitting: list[int], taken: set[int], rule: FitRule
) -> Miss:
    if (place := prediction.place) is None:
        return Miss("The reader gave no box.", alike[0] if len(alike) == 1 else None)
    if free := [index for index in fitting if index not in taken]:
        return Miss("The box is right, but it is in another line item than its label.", free[0])
    if fitting:
        return Miss("Another prediction has taken this label.", fitting[0])
    met = [(index, true) for index in alike if (true := labels[index].place) and meet(place, true)]
    if met:
        index, true = max(met, key=lambda each: place.box.iou(each[1].box))
        return Miss(rule.difference(place, true), index)
    if not alike:
        return Miss(f"The document has no {prediction.type}.")
    return Miss(f"No {prediction.type} is labelled here.", alike[0] if len(alike) == 1 else None)
