"""Token counts in a `usage` object, as model vendors and the libraries over them spell it."""

import re
from typing import Any

from schema.answers import Reply
from schema.text import letters

# Keys are compared by their letters, so `promptTokenCount` is also `prompt_token_count`.
_WHOLE_INPUT = ("prompttokens", "prompttokencount", "promptevalcount", "requesttokens", "tokensin")
_OUTPUT = ("completiontokens", "outputtokens", "candidatestokencount", "evalcount", "responsetokens", "tokensout")
_TOTAL = ("totaltokens", "totaltokencount")
_CACHE_BESIDE_INPUT = ("cachereadinputtokens", "cachecreationinputtokens", "cachewriteinputtokens")
_CACHED = ("cachedtokens", "cachereadinputtokens", "cachedcontenttokencount", "promptcachehittokens", "cacheread")
_INPUT_DETAILS = ("prompttokensdetails", "inputtokensdetails", "inputtokendetails")


def with_usage(reply: Reply, usage: Any) -> Reply:
    """Returns the reply with the counts in a usage object. Input includes the cached tokens, and output the thinking.

    Some endpoints bill thinking but count it only in the total, so all of the total that isn't input is output.
    """
    counts = _counts(usage)
    sent = _input(counts)
    received = _first(counts, _OUTPUT)
    if thoughts := counts.get("thoughtstokencount"):
        received = (received or 0) + thoughts
    total = _first(counts, _TOTAL)
    if sent is not None and total is not None and total - sent > (received or 0):
        received = total - sent
    return reply.but(input_tokens=sent, output_tokens=received, cached_tokens=_first(counts, _CACHED))


def _counts(usage: Any) -> dict[str, int]:
    """Returns the whole numbers in the object, and those that its details of the input give of the cache."""
    counts: dict[str, int] = {}
    for written, value in usage.items() if isinstance(usage, dict) else ():
        key = letters(str(written))
        if key in _INPUT_DETAILS:
            counts |= {name: count for name, count in _counts(value).items() if name in _CACHED}
        elif isinstance(value, int | float | str) and (whole := re.fullmatch(r"([0-9]{1,12})(\.0+)?", str(value))):
            counts[key] = int(whole[1])
    return counts


def _input(counts: dict[str, int]) -> int | None:
    if (whole := _first(counts, _WHOLE_INPUT)) is not None:
        return whole + counts.get("tooluseprompttokencount", 0)
    sent = counts.get("inputtokens")
    if sent is None:
        return None
    # Anthropic counts the cache beside `input_tokens`. A total with no room for it shows that it is inside.
    with_cache = sent + sum(counts.get(key, 0) for key in _CACHE_BESIDE_INPUT)
    total = _first(counts, _TOTAL)
    return sent if total is not None and total < with_cache + (_first(counts, _OUTPUT) or 0) else with_cache


def _first(counts: dict[str, int], keys: tuple[str, ...]) -> int | None:
    return next((counts[key] for key in keys if key in counts), None)
