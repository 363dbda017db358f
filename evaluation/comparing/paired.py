"""Whether a difference between two runs on the same documents is more than chance."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from evaluation.comparing.shapes import PairedDifferenceJson

RESAMPLES = 20_000
LEVEL = 0.05
FEWEST_DIFFERING = 6
"""With fewer, even a clean sweep comes by chance more than once in twenty."""
_SEED = 0


class PairedDifference(NamedTuple):
    """The second run's count less the first's, with its 95% interval on as many documents like these."""

    net: int
    low: int
    high: int
    documents: int
    up: int
    """The documents on which the second run's count is higher."""
    down: int
    p: float
    """The chance of so large a difference either way, if the runs were interchangeable."""

    @property
    def clear(self) -> bool:
        return self.low > 0 or self.high < 0

    def shape(self) -> PairedDifferenceJson:
        return PairedDifferenceJson(**self._asdict(), clear=self.clear)


def difference(by_document: Iterable[int]) -> PairedDifference:
    """Returns the difference that the documents' own add up to. Their order doesn't change its interval."""
    counts = Counter(by_document)
    net = sum(step * number for step, number in counts.items())
    if not counts:
        return PairedDifference(0, 0, 0, 0, 0, 0, 1.0)
    # Resampled with the higher count on one side, so that swapping the runs mirrors the interval exactly.
    mirrored = Counter({-step: number for step, number in counts.items()})
    if (net, sorted(counts.items())) >= (-net, sorted(mirrored.items())):
        low, high = _resampled(counts)
    else:
        high, low = (-end for end in _resampled(mirrored))
    p = _chance(counts, net)
    # Resampling is too sure of a handful of documents, so the exact test has the last word.
    reached = (net, 0) if p >= LEVEL else (net,)
    up = sum(number for step, number in counts.items() if step > 0)
    down = counts.total() - counts[0] - up
    return PairedDifference(net, min(low, *reached), max(high, *reached), counts.total(), up, down, p)


def _resampled(counts: Counter[int]) -> tuple[int, int]:
    """Returns the ends of the net difference's bootstrap interval.

    Drawing documents with replacement is drawing how many there are of each difference, which is far cheaper.
    """
    import numpy as np

    differing = counts.total() - counts[0]
    usual = round(sum(abs(step) * number for step, number in counts.items()) / differing) if differing else 1
    # One more document each way: that none was seen to go one way doesn't show that none would.
    steps, numbers = np.array(sorted((counts + Counter([usual, -usual])).items())).T
    sums = np.random.default_rng(_SEED).multinomial(counts.total(), numbers / numbers.sum(), RESAMPLES) @ steps
    low, high = np.quantile(sums, [LEVEL / 2, 1 - LEVEL / 2], method="nearest")
    return int(low), int(high)


def _chance(counts: Counter[int], net: int) -> float:
    """Returns the chance of so large a net difference, over every way of swapping the two runs within documents.

    For differences of one, it is McNemar's exact test.
    """
    import numpy as np

    if not net:
        return 1.0
    span = sum(abs(step) * number for step, number in counts.items())
    size = 1 << span.bit_length()
    waves = np.exp(-2j * np.pi * np.arange(size // 2 + 1) / size)
    spectrum = np.prod([((1 + waves ** abs(step)) / 2) ** number for step, number in counts.items() if step], axis=0)
    tail = np.fft.irfft(spectrum, size)[: (span - abs(net)) // 2 + 1].sum()
    return float(min(1.0, max(0.0, round(2 * tail, 12))))
