"""Reading users' text files, and matching the names in them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from schema.errors import Refusal
from schema.text import code_key, letters


def read_text(path: str | Path) -> str:
    path = Path(path)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise Refusal(f"{path} can't be read: {error.strerror}.") from None


class Names:
    """Finds a known name however it was typed: `Order Number` is `order_number`, unless two names would fit."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = dict.fromkeys(names)
        self._loose: dict[str, list[str]] = {}
        for name in self._names:
            self._loose.setdefault(letters(name), []).append(name)

    def find(self, typed: str) -> str | None:
        if typed in self._names:
            return typed
        alike = self._loose.get(letters(typed), [])
        if len(alike) > 1 or not letters(typed):
            alike = [name for name in alike if code_key(name) == code_key(typed)]
        return alike[0] if len(alike) == 1 else None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
