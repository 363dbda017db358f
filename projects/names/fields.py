"""Which field, column or other known name a typed name means."""

from collections.abc import Iterable

from schema.text import code_key, letters


class Names:
    """Finds a known name however it was typed: `Order Number` is `order_number`, unless two names would fit."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = dict.fromkeys(names)
        self._loose: dict[str, list[str]] = {}
        for name in self._names:
            self._loose.setdefault(letters(name), []).append(name)

    def find(self, typed: str) -> str | None:
        """Returns the only known name that fits, or None."""
        if typed in self._names:
            return typed
        alike = self._loose.get(letters(typed), [])
        if len(alike) > 1 or not letters(typed):
            alike = [name for name in alike if code_key(name) == code_key(typed)]
        return alike[0] if len(alike) == 1 else None
