"""What a JSON Schema says that is not followed, for its author to read."""

from schema.wording import some

_MOST_PATHS = 8


class NotCarried(Exception):
    """A member that no field or table can stand for. The message completes "Left out, as ..."."""


class SchemaNotes:
    """Gathers paths under what is said of them, so that a long schema has few notes."""

    def __init__(self) -> None:
        self._left_out: dict[str, list[str]] = {}
        self._others: dict[str, dict[str, None]] = {}

    def leave_out(self, cause: NotCarried, path: str) -> None:
        self._left_out.setdefault(f"Left out, as {cause}", []).append(path)

    def add(self, said: str, path: str) -> None:
        self._others.setdefault(said, {})[path or "the document"] = None

    def lines(self) -> tuple[str, ...]:
        """Returns what is left out, with every path, and then the rest in short."""
        left_out = [f"{said}: {', '.join(paths)}." for said, paths in self._left_out.items()]
        return *left_out, *(f"{said}: {some(list(paths), _MOST_PATHS)}." for said, paths in self._others.items())
