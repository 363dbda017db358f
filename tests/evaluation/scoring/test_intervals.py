import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from evaluation.scoring.intervals import clustered_share, percent, share

counts = st.integers(1, 200).flatmap(lambda total: st.tuples(st.integers(0, total), st.just(total)))


@given(counts)
def test_a_share_has_wilsons_interval(count):
    found, peer = share(*count), binomtest(*count).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx((peer.low, peer.high), abs=1e-9)
    assert found.small == (count[1] < 30)


def test_nothing_has_no_share():
    assert share(0, 0) == clustered_share([(0, 0)]) == (None, 0, 1, True)


@given(st.lists(counts, min_size=1, max_size=40))
def test_clustered_values_are_never_surer_than_independent_ones(documents):
    found, plain = clustered_share(documents), share(*map(sum, zip(*documents, strict=True)))
    assert 0 <= found.low <= plain.low + 1e-9
    assert plain.high - 1e-9 <= found.high <= 1


def test_values_that_fail_together_count_as_one():
    assert clustered_share([(8, 8)] * 30 + [(0, 8)] * 10) == pytest.approx(share(30, 40))


def test_the_clustered_interval_holds_the_true_share_as_often_as_it_says():
    dice, held = random.Random(1), 0
    for _ in range(500):
        chances = [dice.betavariate(2, 0.5) for _ in range(40)]
        found = clustered_share((sum(dice.random() < chance for _ in range(8)), 8) for chance in chances)
        held += found.low <= 0.8 <= found.high
    assert held / 500 > 0.92


def test_only_all_is_a_hundred_per_cent():
    assert list(map(percent, (0, 0.001, 0.5, 0.999, 1))) == ["0%", "<1%", "50%", ">99%", "100%"]
