"""Fits `resources/starting_weights.toml` on the studied half of every set of real documents. See docs/benchmarks.md.

python -m tests.benchmarks.starting_weights [--work FOLDER] [--features FOLDER] [--orders N] [--write]
"""

import argparse
import json
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, vstack
from scipy.special import expit

from projects.suggest.ranking.confidence import tempered
from projects.suggest.ranking.features import GUESSED_WEIGHTS
from projects.suggest.ranking.ranker import Choices, Ranker
from projects.suggest.ranking.starting_weights import weights_of
from tests.benchmarks.support.episodes import TAUGHT, episodes_of
from tests.benchmarks.support.labelled_sets import SETS

FILE = Path(__file__).resolve().parents[2] / "resources" / "starting_weights.toml"
HEAD = "# Made by `python -m tests.benchmarks.starting_weights --write`. See docs/methods.md.\n"
REAL_SETS = [name for name in SETS if name != "generated"]
NAMES = list(GUESSED_WEIGHTS)
GUESSES = np.array(list(GUESSED_WEIGHTS.values()))
LEVEL = NAMES.index("on the page")
IS_FITTED = ~np.isin(NAMES, ["on the page", "off the page", "absent", "absent, though required", "missed"])
FAMILIES = ("text", "code", "date", "amount", "other")
HAND_SET = {}
PULL, FAMILY_PULL, CONFIDENCE_PULL = 25.0, 50.0, 0.5
"""How strongly shared weights are drawn to the guessed ones, a family's to the shared ones, and confidence's to 0."""
MOST_CASES = 100
"""A set counts as at most so many values at each stage, so that the large ones don't decide alone."""
SURE = 0.95


class Family(NamedTuple):
    """The rows of like fields. How often a value is absent is each project's own, so the fit leaves that alone."""

    rows: np.ndarray
    features: csr_array
    of_right: np.ndarray
    """The mean features of the right options."""

    @classmethod
    def of(cls, named, typical, rows):
        features = named[rows]
        summed = (typical[rows] * features[:, [LEVEL]].toarray().ravel()) @ features
        return cls(rows, features, summed / (summed[LEVEL] or 1))

    def weights(self, changes):
        """Returns the guesses with these changes, and with the level at which a right option scores as it did."""
        changes = changes * IS_FITTED
        changes[LEVEL] = -self.of_right @ changes
        return GUESSES + changes

    def table(self, changes):
        """Returns the weights by name, but for features that these fields never have."""
        weights = self.weights(changes)
        return {NAMES[at]: weights[at] for at in np.flatnonzero(abs(self.features).sum(axis=0))}

    def slope(self, by_score):
        by_weight = by_score[self.rows] @ self.features
        return (by_weight - by_weight[LEVEL] * self.of_right) * IS_FITTED


def learnt_scores(episode, tables):
    """Returns the asked options' features with a starting weight, and what teaching adds to their scores."""
    ranker = Ranker(weights_of(tables.get(episode.family, {})))
    for key, example in enumerate(episode.taught):
        ranker.add(key, example)
    options = vstack([each.choosing.options for each in episode.asked], format="csr")
    return options[:, : len(NAMES)], ranker.cautious_scores(options) - options @ ranker.start


def shares(episodes):
    """Returns how much each asked value counts."""
    sizes = Counter((each.set_name, each.stage) for each in episodes for _ in each.asked)
    return np.array([min(1, MOST_CASES / sizes[each.set_name, each.stage]) for each in episodes for _ in each.asked])


def fit_weights(episodes, scored):
    """Returns the tables under which the right options are likeliest, with what each episode was taught."""
    learnt = np.concatenate([scores for _, scores in scored])
    cases = [each.choosing for episode in episodes for each in episode.asked]
    choices, counts = Choices(cases), shares(episodes)
    row_counts = np.repeat(counts, choices.sizes)
    named = vstack([features for features, _ in scored], format="csr").astype(float)
    typical = np.concatenate([each.right / each.right.sum() for each in cases]) * row_counts
    of_rows = np.repeat([each.family for each in episodes], [len(scores) for _, scores in scored])
    families = [Family.of(named, typical, np.flatnonzero(of_rows == name)) for name in FAMILIES]

    def loss(trial):
        shared, *own = trial.reshape(-1, len(NAMES))
        scores = learnt.copy()
        for family, changes in zip(families, own, strict=True):
            scores[family.rows] += family.features @ family.weights(shared + changes)
        surprises, slopes = choices.surprise(scores)
        slopes *= row_counts
        of_own = np.array([family.slope(slopes) for family in families])
        slope = [of_own.sum(axis=0) + PULL * shared, *(of_own + FAMILY_PULL * np.array(own))]
        drawn = PULL * np.square(shared).sum() + FAMILY_PULL * np.square(own).sum()
        return surprises @ counts + drawn / 2, np.concatenate(slope)

    start = np.zeros((1 + len(FAMILIES)) * len(NAMES))
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 60, "ftol": 1e-4}).x
    shared, *own = best.reshape(-1, len(NAMES))
    return {name: each.table(shared + changes) for name, each, changes in zip(FAMILIES, families, own, strict=True)}


def judged(episodes, tables):
    """Returns, for each stage, how often the right value gets most of the chance, and the mean surprise."""
    surprises = defaultdict(list)
    for episode in episodes:
        named, learnt = learnt_scores(episode, tables)
        scores = named @ weights_of(tables.get(episode.family, {}))[: len(NAMES)] + learnt
        surprises[episode.stage].extend(Choices([each.choosing for each in episode.asked]).surprise(scores)[0])
    return "; ".join(
        f"{stage}: {np.mean(np.less(each, np.log(2))):.1%}, {np.mean(each):.2f}" for stage, each in surprises.items()
    )


def signs_and_outcomes(episodes):
    cases = [each for episode in episodes for each in episode.asked]
    names = next(list(each.signs) for each in cases if each.signs)
    signs = np.array([[each.signs.get(name, 0) for name in names] for each in cases], float)
    return names, signs, np.array([each.right for each in cases])


def fit_confidence(episodes):
    names, signs, right = signs_and_outcomes(episodes)
    counts = shares(episodes) * signs.any(axis=1)

    def loss(weights):
        odds = signs @ weights
        surprise = counts @ np.logaddexp(0, np.where(right, -odds, odds))
        slope = (counts * (expit(odds) - right)) @ signs
        return surprise + CONFIDENCE_PULL * weights @ weights / 2, slope + CONFIDENCE_PULL * weights

    return dict(zip(names, minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x, strict=True))


def sure_ones(episodes, weights):
    """Returns, for each stage, how many of the sure suggestions are right, before a field's own record counts."""
    found = []
    for stage in TAUGHT:
        if own := [each for each in episodes if each.stage == stage]:
            names, signs, right = signs_and_outcomes(own)
            confidences = expit(signs @ [weights[name] for name in names])
            named = (dict(zip(names, row, strict=True)) for row in signs)
            is_sure = np.array(list(map(tempered, confidences, named))) >= SURE
            found.append(f"{stage}: {right[is_sure].sum()} of {is_sure.sum()}")
    return "; ".join(found)


def leave_each_out(episodes, scored):
    print("By documents taught: how often the right value gets most of the chance, and the surprise (lower is better)")
    for name in dict.fromkeys(each.set_name for each in episodes):
        own = [each for each in episodes if each.set_name == name]
        others = [at for at, each in enumerate(episodes) if each.set_name != name]
        rest = [episodes[at] for at in others]
        print(f"{name}, set by hand       {judged(own, HAND_SET)}")
        print(f"{name}, fitted without it {judged(own, fit_weights(rest, [scored[at] for at in others]))}")
        print(f"{name}, right from {SURE:.0%} sure {sure_ones(own, fit_confidence(rest))}", flush=True)


def as_toml(tables):
    lines = [HEAD]
    for title, weights in tables.items():
        lines += [f"[{title}]", *(f"{json.dumps(name)} = {weight:.2f}" for name, weight in weights.items()), ""]
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--work", type=Path, help="keeps the sets' projects, so that pages are read only once")
    parser.add_argument("--features", type=Path, help="keeps the features; empty it when they or the weights change")
    parser.add_argument("--orders", type=int, default=2, help="how many draws of the taught documents to pool")
    parser.add_argument("--write", action="store_true", help="fit on all the sets, and write the file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work, kept = options.work or Path(scratch) / "work", options.features or Path(scratch)
        kept.mkdir(parents=True, exist_ok=True)
        episodes = [each for name in REAL_SETS for each in episodes_of(work, kept, name, options.orders)]
    scored = [learnt_scores(each, HAND_SET) for each in episodes]
    if options.write:
        tables = fit_weights(episodes, scored) | {"confidence": fit_confidence(episodes)}
        FILE.write_text(as_toml(tables), encoding="utf-8")
    else:
        leave_each_out(episodes, scored)


if __name__ == "__main__":
    main()
