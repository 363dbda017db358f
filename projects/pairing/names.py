"""Matching the names that a reader wrote with the schema's."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from schema.fields import FieldDef, TableDef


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


def match_parts(
    own: Sequence[FieldDef | TableDef], written: Collection[str], of_any_class: Iterable[FieldDef | TableDef]
) -> MatchedNames:
    """Matches names with one class's fields or tables. Those of other classes are neither matched nor unknown.

    A part such as `currency (train)` is also answered under its name in the user's JSON.
    """
    spellings, unknown = match_names((part.name for part in own), written)
    if not unknown:
        return MatchedNames(spellings, unknown)
    by_path = {".".join(part.form.path): part.name for part in own if part.form.path and part.name not in spellings}
    in_json = match_names(by_path, unknown)
    spellings |= {by_path[path]: spelling for path, spelling in in_json.spellings.items()}
    names = {part.name for part in own}
    others = (part.name for part in of_any_class if part.name not in names)
    return MatchedNames(spellings, match_names(others, in_json.unknown).unknown)
