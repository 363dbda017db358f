"""Names for a JSON Schema's members, whose keys may be empty, long, or alike but for their case."""

from schema.limits import MAX_NAME_CHARACTERS

_ROOM_FOR_A_NUMBER = 10


def usual_name(keys: tuple[str, ...], within: str) -> str:
    """Returns the dotted name. A plain list's values have no keys, and go by the list's name."""
    return ".".join([within, *keys] if within else keys).strip() or ("unnamed" if keys else "value")


class FreeNames:
    """Gives out names that differ in more than their case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self._taken

    def take(self, wanted: str) -> str:
        stem = wanted[: MAX_NAME_CHARACTERS - _ROOM_FOR_A_NUMBER].strip()
        name = wanted if len(wanted) <= MAX_NAME_CHARACTERS else stem
        number = 1
        while name in self:
            number += 1
            name = f"{stem} ({number})"
        self._taken.add(name.casefold())
        return name
