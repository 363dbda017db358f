"""Finding the stretches of a text that are probably a misreading of another text."""

from collections.abc import Iterator

from schema.page.lookalikes import fold_lookalikes
from schema.text import KeyedText, is_whole_words, is_word_edge, keyed, letters

_LEAST_SIMILAR, _LEAST_ROUGHLY_SIMILAR = 75, 65
"""Of 100: once a stretch is fitted to word edges, and before."""
_MOST_REPEATS = 4
_LEAST_ALIKE = 80
_SHORTEST_ALIKE = 5
"""Anything shorter is like too much else."""
_LONGEST_ALIKE = 300


def misread_codes(text: str, keyed_text: KeyedText, key: str) -> list[tuple[int, int]]:
    """Returns the whole words that have the key, if characters that look alike count as the same."""
    folded = keyed_text._replace(key=fold_lookalikes(keyed_text.key, "codes"))
    stretches = folded.find(fold_lookalikes(key, "codes"), overlapped=False)
    return [(start, end) for start, end in stretches if is_whole_words(text, start, end)]


def similar_stretches(text: str, keyed_text: KeyedText, key: str) -> Iterator[tuple[float, int, int]]:
    """Yields the similarity, start and end of each stretch that reads like the key, at the best word edges."""
    from rapidfuzz import fuzz

    remaining = keyed_text.key
    slack = min(30, 3 + len(key) // 4)
    for _ in range(_MOST_REPEATS):
        near = _nearest(key, remaining, _LEAST_ROUGHLY_SIMILAR)
        if near is None:
            return
        firsts, lasts = _word_edges_near(text, keyed_text, *near, slack)
        ratio, first, last = max((fuzz.ratio(key, remaining[a:b]), a, b) for a in firsts for b in lasts)
        if ratio < _LEAST_SIMILAR:
            return
        yield ratio / 100, *keyed_text.stretch(first, last)
        remaining = remaining[:first] + "\0" * (last - first) + remaining[last:]


def most_alike(text: str, wanted: str) -> tuple[int, int] | None:
    """Returns the whole words of the text that read most like the wanted one, if any read much like it."""
    key, keyed_text = letters(wanted)[:_LONGEST_ALIKE], keyed(text)
    if len(key) < _SHORTEST_ALIKE or 100 * len(keyed_text.key) < _LEAST_ALIKE * len(key):
        return None
    near = _nearest(key, keyed_text.key, _LEAST_ALIKE)
    if near is None:
        return None
    start, end = keyed_text.stretch(*near)
    while not is_word_edge(text, start):
        start -= 1
    while not is_word_edge(text, end):
        end += 1
    return start, end


def _nearest(key: str, within: str, least: int) -> tuple[int, int] | None:
    from rapidfuzz import fuzz

    near = fuzz.partial_ratio_alignment(key, within, score_cutoff=least)
    if near is None or near.dest_start == near.dest_end:
        return None
    return near.dest_start, near.dest_end


def _word_edges_near(
    text: str, keyed_text: KeyedText, first: int, last: int, slack: int
) -> tuple[list[int], list[int]]:
    """Returns the offsets in the key at which words start near `first`, and those at which they end near `last`."""
    length = len(keyed_text.key)
    around_first = range(max(0, first - slack), min(length, first + slack + 1))
    around_last = range(max(1, last - slack), min(length, last + slack) + 1)
    firsts = [at for at in around_first if is_word_edge(text, keyed_text.starts[at])]
    lasts = [at for at in around_last if is_word_edge(text, keyed_text.ends[at - 1])]
    return firsts or [first], lasts or [last]
