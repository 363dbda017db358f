"""Matching the names that a reader wrote with the schema's."""

from collections.abc import Collection, Iterable
from typing import NamedTuple


class MatchedNames(NamedTuple):
    spellings: dict[str, str]
    """The reader's spelling, by the schema's name."""
    unknown: tuple[str, ...]


def match_names(names: Iterable[str], written: Collection[str]) -> MatchedNames:
    """Matches names whatever their case. Of two spellings of one name, the exact one counts, or else the first."""
    by_folded = {name.casefold(): name for name in names}
    spellings, unknown = {}, []
    for spelling in written:
        name = by_folded.get(spelling.strip().casefold())
        if name is None or name in spellings or (name != spelling and name in written):
            unknown.append(spelling)
        else:
            spellings[name] = spelling
    return MatchedNames(spellings, tuple(unknown))
