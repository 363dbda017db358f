"""Which documents would teach most."""

import time
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from projects.document_words import cached_pages
from projects.project import Project
from projects.store.documents import Filter
from projects.suggest.learning.document_text import layout_of
from projects.suggest.learning.layouts import Layouts
from projects.suggest.learning.trainer import Trainer

_MOST_COMPARED = 1000
_LAYOUT_SECONDS, _DOUBT_SECONDS = 1.5, 1.5
_MOST_DOUBTED = 20
_SAME_LAYOUT = 0.5
_LEAST_DOUBT = 0.2
"""Even a document whose suggestions are sure teaches something."""
_HEAD_START = 5
"""The higher this is, the less a document's rank by layout counts against its doubt."""


def by_what_they_teach(project: Project, trainer: Trainer, ids: Sequence[int]) -> list[int]:
    """Returns the ids, with one of each layout unlike those taught first: the commonest, and the most doubtful.

    Those whose words are not known yet, or that there was no time for, follow as given. Checked ones come last.
    """
    checked = set(project.documents.ids(Filter(statuses=("checked",))))
    layouts = _layouts(project, [each for each in ids if each not in checked])
    likenesses = _likenesses(layouts)
    worth = {each: float((likenesses[each] >= _SAME_LAYOUT).sum()) ** 0.5 for each in layouts}
    known = {each: float(trainer.learner.layouts.likeness(layout).max(initial=0)) for each, layout in layouts.items()}
    order = _least_known_first(known, worth, likenesses)
    doubts = _doubts(project, trainer, order[:_MOST_DOUBTED])

    def use_of_teaching(document_id: int) -> float:
        return worth[document_id] * (_LEAST_DOUBT + doubts[document_id]) / (_HEAD_START + order.index(document_id))

    order[: len(doubts)] = sorted(doubts, key=use_of_teaching, reverse=True)
    rest = [each for each in ids if each not in layouts]
    return order + sorted(rest, key=lambda each: each in checked)


def _likenesses(layouts: dict[int, frozenset[str]]) -> dict[int, NDArray[np.float32]]:
    """Returns each document's likeness to them all, in the order given."""
    among = Layouts()
    for document_id, layout in layouts.items():
        among.add(document_id, layout)
    return {document_id: among.likeness(layout) for document_id, layout in layouts.items()}


def _least_known_first(
    known: dict[int, float], worth: dict[int, float], likenesses: dict[int, NDArray[np.float32]]
) -> list[int]:
    """Orders documents by their worth and by how unlike they are to those taught and those before them."""
    left = dict(known)
    order = []
    while left:
        chosen = max(left, key=lambda each: worth[each] * (1 - left[each]) ** 3)
        order.append(chosen)
        del left[chosen]
        for document_id, likeness in zip(likenesses, likenesses[chosen].tolist(), strict=True):
            if document_id in left and likeness > left[document_id]:
                left[document_id] = likeness
    return order


def _layouts(project: Project, ids: Sequence[int]) -> dict[int, frozenset[str]]:
    """Returns the layouts of as many documents with cached words as there is time for."""
    deadline = time.monotonic() + _LAYOUT_SECONDS
    layouts = {}
    for document in project.documents.many(ids[: 5 * _MOST_COMPARED]):
        if layout := layout_of(cached_pages(project.source(document), [1])):
            layouts[document.id] = layout
        if len(layouts) == _MOST_COMPARED or time.monotonic() > deadline:
            break
    return layouts


def _doubts(project: Project, trainer: Trainer, ids: Sequence[int]) -> dict[int, float]:
    """Returns how unsure the first suggestions are, from 0 to 1, for as many documents as there is time for."""
    deadline = time.monotonic() + _DOUBT_SECONDS
    doubts = {}
    for document in project.documents.many(ids):
        fields = trainer.learner.suggest(
            document.id, trainer.text_of(project.source(document), (), document.class_name)
        )
        confidences = [(ranked[0].confidence or 0) if ranked else 0 for ranked in fields.values()]
        doubts[document.id] = 1 - fmean(confidences or [1])
        if time.monotonic() > deadline:
            break
    return doubts
