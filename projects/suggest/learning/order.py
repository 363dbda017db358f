"""Which documents would teach most."""

import time
from collections.abc import Sequence
from statistics import fmean

from projects.project import Project
from projects.store.documents import Filter
from projects.suggest.learning.layouts import Layouts
from projects.suggest.learning.printed import layout_of
from projects.suggest.learning.trainer import Trainer, cached_pages

_MOST_COMPARED = 1000
_LAYOUT_SECONDS, _DOUBT_SECONDS = 1.5, 1.5
_MOST_DOUBTED = 20
_SAME_LAYOUT = 0.5


def by_what_they_teach(project: Project, trainer: Trainer, ids: Sequence[int]) -> list[int]:
    """One of each layout that is unlike those taught comes first: the commonest, and the most doubtful.

    Those whose words are not known yet, or that there was no time for, follow as given. Checked ones come last.
    """
    checked = set(project.documents.ids(Filter(statuses=("checked",))))
    open_ids = [key for key in ids if key not in checked]
    layouts = _layouts(project, open_ids)
    among = Layouts()
    for key, layout in layouts.items():
        among.add(key, layout)
    covered = {key: float(trainer.learner.layouts.likeness(layout).max(initial=0)) for key, layout in layouts.items()}
    alike = {key: among.likeness(layout) for key, layout in layouts.items()}
    worth = {key: float((alike[key] >= _SAME_LAYOUT).sum()) ** 0.5 for key in layouts}

    order = []
    while covered:
        chosen = max(covered, key=lambda key: worth[key] * (1 - covered[key]) ** 3)
        order.append(chosen)
        del covered[chosen]
        for key, likeness in zip(layouts, alike[chosen].tolist(), strict=True):
            if key in covered and likeness > covered[key]:
                covered[key] = likeness
    doubts = _doubts(project, trainer, order[:_MOST_DOUBTED])
    order[: len(doubts)] = sorted(doubts, key=lambda key: -worth[key] * (0.2 + doubts[key]) / (5 + order.index(key)))
    return [*order, *(key for key in open_ids if key not in layouts), *(key for key in ids if key in checked)]


def _layouts(project: Project, ids: Sequence[int]) -> dict[int, frozenset[str]]:
    deadline, layouts = time.monotonic() + _LAYOUT_SECONDS, {}
    for document in project.documents.many(ids[: 5 * _MOST_COMPARED]):
        if layout := layout_of(cached_pages(project.source(document), [1])):
            layouts[document.id] = layout
        if len(layouts) == _MOST_COMPARED or time.monotonic() > deadline:
            break
    return layouts


def _doubts(project: Project, trainer: Trainer, ids: Sequence[int]) -> dict[int, float]:
    deadline, doubts = time.monotonic() + _DOUBT_SECONDS, {}
    for document in project.documents.many(ids):
        fields = trainer.learner.suggest(document.id, trainer.printed(project.source(document)))
        doubts[document.id] = 1 - fmean(
            [ranked[0].confidence or 0 if ranked else 0 for ranked in fields.values()] or [1]
        )
        if time.monotonic() > deadline:
            break
    return doubts
