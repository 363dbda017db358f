"""What a JSON Schema says that is not followed, for its author to read."""

from schema.wording import some

_MOST_PATHS = 12


class NotCarried(Exception):
    """A member that no field or table can stand for. The message completes "Left out, as ..."."""


class SchemaNotes:
    """Gathers paths under what is said of them, so that a long schema has few notes."""

    def __init__(self) -> None:
        self._paths: dict[str, dict[str, None]] = {}

    def add(self, said: str, path: str) -> None:
        self._paths.setdefault(said, {})[path or "the document"] = None

    def lines(self) -> tuple[str, ...]:
        return tuple(f"{said}: {some(list(paths), _MOST_PATHS)}." for said, paths in self._paths.items())
