from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, binomtest, bootstrap

from evaluation.comparing.paired import difference


@given(st.integers(1, 400), st.integers(0, 400))
def test_on_complete_documents_the_test_is_mcnemars(up, down):
    assert difference([1] * up + [-1] * down + [0] * 9).p == pytest.approx(binomtest(up, up + down).pvalue, abs=1e-9)


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=9))
def test_the_chance_is_that_of_every_swap(steps):
    sums = [abs(sum(each)) for each in product(*((step, -step) for step in steps))]
    assert difference(steps).p == pytest.approx(sum(each >= abs(sum(steps)) for each in sums) / len(sums))


@given(st.lists(st.integers(-4, 4), max_size=60).filter(sum))
def test_swapping_the_runs_mirrors_the_interval_and_order_does_not_matter(steps):
    found, swapped = difference(steps), difference(-step for step in reversed(steps))
    assert (found.low, found.net, found.high) == (-swapped.high, -swapped.net, -swapped.low)
    assert found.low <= found.net <= found.high


@pytest.mark.parametrize("level", [0, 5, 1000])
@pytest.mark.parametrize("step", [1, 20])
def test_five_documents_never_tell(step, level):
    assert not difference([step] * 5 + [0] * level).clear


def test_equal_runs_are_not_certainly_equal():
    found = difference([0] * 100)
    assert found.low < 0 < found.high


def test_with_many_documents_it_is_the_plain_bootstrap():
    steps = np.random.default_rng(3).choice([-2, -1, 0, 1, 3], 500)
    peer = bootstrap(
        [steps.astype(float)], np.sum, method="percentile", n_resamples=4000, random_state=1
    ).confidence_interval
    found = difference(steps.tolist())
    assert (found.low, found.high) == pytest.approx((peer.low, peer.high), abs=6)


@pytest.mark.parametrize("differing", [4, 9, 17, 40])
def test_equal_readers_are_told_apart_at_most_once_in_twenty(differing):
    told = [up for up in range(differing + 1) if difference([1] * up + [-1] * (differing - up) + [0] * 50).clear]
    assert binom.pmf(told, differing, 0.5).sum() <= 0.05
    assert (differing in told) == (differing > 5)
