"""Describing a span by the words round it, for checks to teach."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from projects.suggest.prose.spans import ProseSpan
from projects.suggest.prose.text import Prose, Sentence

_STRONG, _MIDDLING, _WEAK = 2.0, 1.4, 0.9
"""They weigh more than a form's features, since sentences have fewer words in common."""
_WINDOW = 15
_BESIDE = 3


class Wording(NamedTuple):
    """Some words or facts in one role."""

    role: str
    names: Iterable[str]
    weight: float


def whole_sentence(prose: Prose, sentence: Sentence) -> Wording:
    return Wording("sentence", prose.stems_of(sentence.tokens.start, sentence.tokens.stop), _STRONG)


def of_sentence(prose: Prose, sentence: Sentence) -> list[Wording]:
    first = sentence.tokens.start
    return [
        whole_sentence(prose, sentence),
        Wording("sentence starts", prose.stems_of(first, first + 4), _MIDDLING),
        Wording("heading", prose.stems_of(sentence.heading.start, sentence.heading.stop), _MIDDLING),
        _reaches("sentence length", len(sentence.tokens), (8, 20, 40, 80)),
        _reaches("tokens before", first, (60, 150, 400)),
        Wording("quarter", [str(_quarter(prose, first))], _WEAK),
    ]


def of_span(prose: Prose, span: ProseSpan) -> list[Wording]:
    tokens, sentence = prose.tokens(span.start, span.end), prose.sentence_at(span.start).tokens
    before = prose.stems_of(max(sentence.start, tokens.start - _WINDOW), tokens.start)
    after = prose.stems_of(tokens.stop, min(sentence.stop, tokens.stop + _WINDOW))
    printed = prose.text[span.start : span.end]
    return [
        Wording("sort", [span.sort], _STRONG),
        _reaches("spaces", printed.count(" "), (1, 2, 4, 8)),
        Wording("letter case", [f"{printed.isupper()} {printed[0].isdecimal()}"], _WEAK),
        Wording("span holds", prose.stems_of(tokens.start, tokens.stop), _WEAK),
        Wording("led by", [" ".join(before[-count:]) for count in (1, 2, 3)], _STRONG),
        Wording("followed by", [" ".join(after[:count]) for count in (1, 2, 3)], _STRONG),
        Wording("pairs before", [" ".join(pair) for pair in pairwise(before[-10:])], _STRONG),
        Wording("close before", before[-6:], _STRONG),
        Wording("close after", after[:6], _MIDDLING),
        Wording("far before", before, _STRONG),
        Wording("far after", after, _MIDDLING),
    ]


def of_values(prose: Prose, spans: Sequence[ProseSpan]) -> dict[str, list[Wording]]:
    """Describes each value by all its printings: whoever is named at the start often signs at the end."""
    printings = defaultdict(list)
    for span in spans:
        printings[span.value.key].append(prose.tokens(span.start, span.end))
    return {key: _of_printings(prose, all_tokens) for key, all_tokens in printings.items()}


def _of_printings(prose: Prose, printings: Sequence[range]) -> list[Wording]:
    before = [each for tokens in printings for each in prose.stems_of(tokens.start - _BESIDE, tokens.start)]
    after = [each for tokens in printings for each in prose.stems_of(tokens.stop, tokens.stop + _BESIDE)]
    quarters = {_quarter(prose, tokens.start) for tokens in printings}
    return [
        Wording("somewhere after", before, _MIDDLING),
        Wording("somewhere before", after, _MIDDLING),
        Wording("at the ends", [f"{0 in quarters} {3 in quarters}"], _MIDDLING),
        _reaches("times printed", len(printings), (2, 3, 6)),
    ]


def _reaches(role: str, count: int, edges: Sequence[int]) -> Wording:
    return Wording(role, [str(sum(count >= edge for edge in edges))], _WEAK)


def _quarter(prose: Prose, token: int) -> int:
    return 4 * token // len(prose.stems)
