"""JSON text a piece at a time, so that a big result is never in memory twice."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

_AT_ONCE = 200
_text = json.JSONEncoder(ensure_ascii=False).encode


def json_pieces(value: Any) -> Iterator[str]:
    """Yields pieces that add up to what `json.dumps` gives.

    An iterator is written as a list, and each item is let go before the next is made. It may be a member of a small
    dict, or an item of another iterator.
    """
    if isinstance(value, Iterator):
        yield from _between("[", map(json_pieces, value), "]")
    elif isinstance(value, list):
        batches = (value[start : start + _AT_ONCE] for start in range(0, len(value), _AT_ONCE))
        yield from _between("[", map(_inside, batches), "]")
    elif not isinstance(value, dict):
        yield _text(value)
    elif len(value) > _AT_ONCE:
        members = iter(value.items())
        yield from _between("{", map(_inside, iter(lambda: dict(islice(members, _AT_ONCE)), {})), "}")
    else:
        yield from _between("{", map(_member, value.items()), "}")


def _between(opening: str, parts: Iterator[Iterator[str]], closing: str) -> Iterator[str]:
    yield opening
    separator = ""
    for part in parts:
        yield separator
        yield from part
        separator = ", "
    yield closing


def _inside(batch: list[Any] | dict[Any, Any]) -> Iterator[str]:
    yield _text(batch)[1:-1]


def _member(member: tuple[Any, Any]) -> Iterator[str]:
    key, value = member
    yield _text({key: None}).removeprefix("{").removesuffix("null}")
    yield from json_pieces(value)
