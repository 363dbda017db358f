"""The member of a pipeline's output that holds the document's values."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from projects.formats.answers_json import decoded
from projects.formats.shaped_answers import ClassShapes
from schema.errors import Refusal

WHOLE = "."
"""As a root: the values are the object's own members, however little that seems so."""

_DEEPEST = 6
_MOST_LOOKED_AT = 200
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


class Rooted(NamedTuple):
    found: bool
    values: Any
    around: list[tuple[str, dict[str, Any]]]
    """The objects on the way there, without the member that leads on, each after its path and a dot."""


def at_root(given: Any, root: str) -> Rooted:
    """Follows a dotted path, in which a number picks an item of a list. A key may itself hold a dot."""
    around = []
    rest = root
    while rest:
        members = _steps(given)
        key = _leading_key(members, rest)
        if isinstance(given, dict):
            around.append((root.removesuffix(rest), {name: given[name] for name in given if name != key}))
        if key is None:
            return Rooted(False, None, around)
        given, rest = members[key], rest[len(key) + 1 :]
    return Rooted(True, given, around)


def opened(given: Any) -> Any:
    """Returns the JSON that a text holds, as a model's reply does, or else what was given."""
    if not isinstance(given, str):
        return given
    fenced = _FENCED.fullmatch(given.strip())
    return decoded(fenced[1] if fenced else given)


def _is_a_row(shapes: ClassShapes, labelled: str | None, given: Any, path: str) -> bool:
    """Returns whether the path leads to a list's item, and the answer has values outside that the item lacks."""
    item = at_root(given, path).values
    if not (path.rpartition(".")[2].isdecimal() and isinstance(given, dict) and isinstance(item, dict)):
        return False
    return shapes.known_members(labelled, given | item) > shapes.known_members(labelled, item)


def likely_root(shapes: ClassShapes, labelled: str | None, given: Any) -> str | None:
    """Returns the member under which the values plainly sit, or None if they are the object's own or nowhere."""
    own = shapes.known_members(labelled, given)
    inner = {path: shapes.known_members(labelled, value) for path, value in islice(_objects(given), _MOST_LOOKED_AT)}
    best = max(inner, key=inner.__getitem__, default=None)
    return best if best and inner[best] > 2 * own and not _is_a_row(shapes, labelled, given, best) else None


def _objects(given: Any) -> Iterator[tuple[str, Any]]:
    """Yields the objects and lists inside, the outer ones first. Of a list, it looks into only the first few items."""
    level = [("", given)]
    for _ in range(_DEEPEST):
        level = [
            (f"{path}.{key}" if path else key, _if_json(value))
            for path, holder in level[:_MOST_LOOKED_AT]
            for key, value in _steps(holder[:3] if isinstance(holder, list) else holder).items()
        ]
        level = [(path, value) for path, value in level if isinstance(value, dict | list)]
        yield from level


def _if_json(given: Any) -> Any:
    if isinstance(given, str) and given.lstrip().startswith(("{", "[", "```")):
        with suppress(Refusal):
            return opened(given)
    return given


def _steps(given: Any) -> dict[str, Any]:
    if isinstance(given, list):
        return {str(number): item for number, item in enumerate(given)}
    given = _if_json(given)
    return given if isinstance(given, dict) else {}


def _leading_key(members: dict[str, Any], path: str) -> str | None:
    """Returns the longest key that the path starts with. One in another letter case is the last choice."""
    exact = [key for key in members if f"{path}.".startswith(f"{key}.")]
    alike = [key for key in members if f"{path}.".lower().startswith(f"{key}.".lower())]
    return max(exact or alike, key=len, default=None)
