"""The features of a set's studied half, as the learner meets them with none, a few and many documents taught."""

import math
import pickle
import random
import tempfile
from pathlib import Path
from typing import NamedTuple

from projects.suggest.learning.learner import Learner
from projects.suggest.learning.right_rows import right_rows
from projects.suggest.learning.trainer import Trainer
from projects.suggest.ranking.ranker import RankerExample
from projects.suggest.ranking.starting_weights import family_of
from schema.values.compare import labels_match
from tests.benchmarks.support.labelled_sets import is_held_out, unlabelled_copy

TAUGHT = (0, 5, 25)
_FEWEST_ASKED, _MOST_ASKED = 5, 30


class Asked(NamedTuple):
    """One field of one document that was not taught."""

    choosing: RankerExample
    signs: dict[str, float]
    right: bool
    confidence: float


class Episode(NamedTuple):
    """One field of a set, after some documents were taught."""

    set_name: str
    stage: int
    """Which of `TAUGHT` was wanted. A small set teaches fewer."""
    field: str
    family: str
    taught: list[RankerExample]
    asked: list[Asked]


def episodes_of(work, kept, name, orders):
    """Returns the set's episodes. They are extracted only if the folder `kept` doesn't have them."""
    path = kept / f"{name}.pickle"
    if not path.exists():
        with tempfile.TemporaryDirectory() as scratch, unlabelled_copy(work, name, Path(scratch)) as (project, truths):
            trainer = Trainer(project, Path(scratch) / "unused.db")
            studied = [
                (document.id, trainer.text_of(project.source(document)), truth.fields)
                for document, truth in truths
                if not is_held_out(document)
            ]
            found = [each for seed in range(orders) for each in _replayed(name, project.schema, studied, seed)]
        path.write_bytes(pickle.dumps(found))
    return pickle.loads(path.read_bytes())


def _replayed(name, schema, studied, seed):
    order = random.Random(seed).sample(studied, len(studied))
    learner, done = Learner(schema), 0
    for stage in TAUGHT:
        count = max(0, min(stage, len(order) - _FEWEST_ASKED))
        if count == done and (stage or seed):
            continue
        for document in order[done:count]:
            learner.teach(*document)
        done = count
        asked = order[count : count + _MOST_ASKED] if count else order
        for field, model in learner.models.items():
            cases = [_asked(learner, model, *document) for document in asked if field in document[2]]
            taught = [example.choosing for example in model.examples.values()]
            if cases:
                yield Episode(name, stage, field, family_of(model.field), taught, cases)


def _asked(learner, model, document_id, text, labels):
    label = labels[model.field.name]
    ranked, candidates, signs, _ = model.weigh(document_id, text, learner.layouts.nearest(text.layout))
    choosing = model.chooser.example(candidates.features, right_rows(model.field, candidates, label))
    is_right = bool(ranked) and labels_match(model.field, ranked[0].label, label)
    return Asked(choosing, signs, is_right, ranked[0].confidence if ranked else math.nan)
