"""Holding a model for each of many documents in little memory."""

import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Generic, TypeVar

from schema.model import Model

M = TypeVar("M", bound=Model)
K = TypeVar("K")
V = TypeVar("V")


class Packed(Generic[M]):
    """A model as compressed JSON. An invoice's labels take 2 kB so, and 130 kB parsed."""

    __slots__ = ("_bytes", "_type")

    def __init__(self, model: M) -> None:
        self._type = type(model)
        self._bytes = zlib.compress(model.to_json().encode(), 1)

    def unpacked(self) -> M:
        return self._type.model_validate_json(zlib.decompress(self._bytes))


class Fetched(Mapping[K, V]):
    """A mapping that makes a value each time that it is asked for, and keeps none."""

    def __init__(self, keys: Collection[K], fetch: Callable[[K], V]) -> None:
        self._keys = keys
        self._fetch = fetch

    def __getitem__(self, key: K) -> V:
        if key not in self._keys:
            raise KeyError(key)
        return self._fetch(key)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[K]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)
