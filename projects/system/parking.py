"""Keeping what is known of each of many documents packed, so that only the one at hand is held as objects.

An invoice's labels take 170 kB as objects, and 2 kB parked. What comes back is a copy, so changing it changes nothing
that is parked. The bytes never leave the program.
"""

import io
import pickle
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, MutableMapping
from dataclasses import MISSING
from typing import Any, Generic, TypeVar

from schema.answers import Reading
from schema.labels import Label, Row, Truth
from schema.model import Model

K = TypeVar("K")
T = TypeVar("T")


def _as_json(model: Model) -> tuple[Any, ...]:
    return type(model).model_validate_json, (model.to_json(),)


class _Pickler(pickle.Pickler):
    # Three times as quick as pickling each part. A table alone is not among them, so that its versions share rows.
    dispatch_table = dict.fromkeys((Truth, Label, Row, Reading), _as_json)


class Parked(Generic[T]):
    """One value."""

    def __init__(self, value: T) -> None:
        pickled = io.BytesIO()
        _Pickler(pickled).dump(value)
        self._packed = zlib.compress(pickled.getbuffer(), 1)

    def get(self) -> T:
        return pickle.loads(zlib.decompress(self._packed))


class ParkedList(Generic[T]):
    """Values to go through in order, as often as need be."""

    def __init__(self) -> None:
        self._parts: list[Parked[list[T]]] = []

    def append(self, value: T) -> None:
        self.extend([value])

    def extend(self, values: Iterable[T]) -> None:
        """Adds values that are parked, and come back, together."""
        if part := list(values):
            self._parts.append(Parked(part))

    def __iter__(self) -> Iterator[T]:
        for part in self._parts:
            yield from part.get()

    def __bool__(self) -> bool:
        return bool(self._parts)


class ParkedDict(MutableMapping[K, T]):
    """Values by key, each parked by itself."""

    def __init__(self, items: Iterable[tuple[K, T]] = ()) -> None:
        self._parked = {key: Parked(value) for key, value in items}

    def __getitem__(self, key: K) -> T:
        return self._parked[key].get()

    def __setitem__(self, key: K, value: T) -> None:
        self._parked[key] = Parked(value)

    def __delitem__(self, key: K) -> None:
        del self._parked[key]

    def __contains__(self, key: object) -> bool:
        return key in self._parked

    def __iter__(self) -> Iterator[K]:
        return iter(self._parked)

    def __len__(self) -> int:
        return len(self._parked)


class Fetched(Mapping[K, T]):
    """A mapping that makes a value each time that it is asked for, and keeps none."""

    def __init__(self, keys: Collection[K], fetch: Callable[[K], T]) -> None:
        self._keys = keys
        self._fetch = fetch

    def __getitem__(self, key: K) -> T:
        if key not in self._keys:
            raise KeyError(key)
        return self._fetch(key)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[K]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


class ParkedMember(Generic[T]):
    """A dataclass's member that is parked whenever it is set. Ask for it once, and keep it while it is needed."""

    def __init__(self, default: Any = MISSING) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> T:
        return self._default if instance is None else vars(instance)[self._name].get()

    def __set__(self, instance: object, value: T) -> None:
        vars(instance)[self._name] = Parked(value)
