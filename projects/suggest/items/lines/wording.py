"""Captions among a line's tokens, and what they say of the line: that it is a sum, a discount or a payment."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate, chain
from typing import Literal, NamedTuple

from projects.suggest.items.lines.tokens import Token, TokenLine, factors
from schema.fields import FieldDef
from schema.locales import language_data
from schema.page.captions import captions_of, find_captions
from schema.values.meanings import meaning_named, meaning_of

SummaryKind = Literal["sum", "carried", "discount", "closing"]
"""A closing line, such as a tax or a payment, comes only after the last row."""

_KINDS: dict[SummaryKind, tuple[str, ...]] = {
    "carried": ("carried",),
    "discount": ("discount",),
    "sum": ("subtotal", "total", "amount_due", "sum"),
    "closing": ("tax", "cash", "change", "rounding", "tip", "service", "amount_paid", "payment"),
}
_KINDS_OF_MEANINGS = {name: kind for kind, names in _KINDS.items() for name in names}
_SHARE, _LEADING_SHARE, _SURE_SHARE = 0.45, 1 / 3, 0.8
"""How much of its segment's letters a summary's caption has at least: anywhere, at the start, and beyond doubt."""


class Caption(NamedTuple):
    """A caption where it is printed."""

    tokens: tuple[Token, ...]
    letters: int
    rank: float
    """From 0 for the first in its list towards 1 for the last."""
    exact: bool


class Summary(NamedTuple):
    """What a line's caption makes of it."""

    kind: SummaryKind
    is_sure: bool
    """The line says little else, so the caption is hardly a word in a product's name."""


def captions_among(tokens: Sequence[Token], captions: tuple[str, ...]) -> list[Caption]:
    """Returns where any of the captions stands among the tokens. Slips are forgiven only in words from OCR."""
    text = " ".join(token.part.text for token in tokens)
    starts = list(accumulate((len(token.part.text) + 1 for token in tokens), initial=0))
    found = []
    for match in find_captions(text, captions, "slips" if tokens[0].part.line.by_ocr else "lookalikes"):
        own = (token for at, token in enumerate(tokens) if starts[at] < match.end and match.start < starts[at + 1] - 1)
        letters = sum(map(str.isalpha, text[match.start : match.end]))
        found.append(Caption(tuple(own), letters, match.rank / len(captions), match.exact))
    return found


def letter_count(tokens: Sequence[Token]) -> int:
    return sum(sum(map(str.isalpha, token.part.text)) for token in tokens if token.is_wordy)


@cache
def captions_named(*names: str) -> tuple[str, ...]:
    """Returns the captions of these meanings, or lists of lines in `tables.toml`."""
    lists = language_data("tables")["lines"]
    return tuple(chain.from_iterable(lists.get(name) or meaning_named(name).captions for name in names))


def summary_captions(fields: Sequence[FieldDef]) -> dict[SummaryKind, tuple[str, ...]]:
    """Returns the captions of each kind of summary: those known everywhere, and those of the schema's amounts."""
    captions = {kind: captions_named(*names) for kind, names in _KINDS.items()}
    for field in fields:
        meaning = meaning_of(field)
        if field.kind == "money" or (meaning and meaning.kind == "money"):
            kind = _KINDS_OF_MEANINGS.get(meaning.name if meaning else "", "closing")
            captions[kind] = _joined(captions[kind], captions_of(field))
    return captions


def summary_of(line: TokenLine, captions: dict[SummaryKind, tuple[str, ...]]) -> Summary | None:
    """Returns what kind of summary a line is, if it has such a caption and not merely in a product's name."""
    if len(line.numbers) > 2 and factors(line.tokens, line.numbers[-1]):
        return None
    for segment in line.segments:
        if found := _longest_captions(segment, captions):
            kind = max(found, key=lambda kind: found[kind].letters)
            share = _share_of_captions(segment, list(found.values()))
            leads = any(caption.tokens[0] is segment[0] for caption in found.values())
            if share >= _least_share(kind, segment, leads=leads) and not _is_rate_of_sale(segment):
                return Summary(_mixed_kind(kind, found), share >= _SURE_SHARE and found[kind].exact)
    return None


def _least_share(kind: SummaryKind, segment: list[Token], *, leads: bool) -> float:
    """Returns how much of a segment its captions must be. A count speaks for a product, and a rate for a tax."""
    line = segment[0].line
    if line.tokens[0].shape == "integer" and len(line.numbers) > 1:
        return 1
    if kind == "closing" and any(token.shape == "percent" for token in segment):
        return 0
    if leads:
        return _LEADING_SHARE
    return _SURE_SHARE if kind == "discount" and not any(map(_takes_off, line.tokens)) else _SHARE


def _is_rate_of_sale(segment: list[Token]) -> bool:
    """Returns whether a segment is a tax's rate in a row, after the name of a thing and its count or price."""
    tokens = segment[0].line.tokens
    before = tokens[: tokens.index(segment[0])]
    has_sale = any(token.is_long_word for token in before) and any(token.number for token in before)
    return has_sale and any(token.shape == "percent" for token in segment)


def _takes_off(token: Token) -> bool:
    return token.shape == "percent" or (token.number or 0) < 0


@lru_cache(maxsize=256)
def _joined(some: tuple[str, ...], others: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(some + others))


def _longest_captions(segment: list[Token], captions: dict[SummaryKind, tuple[str, ...]]) -> dict[SummaryKind, Caption]:
    if not letter_count(segment):
        return {}
    found = {kind: captions_among(segment, own) for kind, own in captions.items()}
    return {kind: max(own, key=lambda caption: caption.letters) for kind, own in found.items() if own}


def _share_of_captions(segment: list[Token], found: list[Caption]) -> float:
    """Returns how much of a segment's letters the captions have. Of those that overlap, the longest counts."""
    counted: list[Caption] = []
    for caption in sorted(found, key=lambda caption: -caption.letters):
        if all(set(caption.tokens).isdisjoint(other.tokens) for other in counted):
            counted.append(caption)
    return sum(caption.letters for caption in counted) / letter_count(segment)


def _mixed_kind(longest: SummaryKind, found: dict[SummaryKind, Caption]) -> SummaryKind:
    """Returns the kind of a line by all its captions. A total of discounts is no row's discount."""
    return "closing" if "discount" in found and "sum" in found and found["sum"].exact else longest
