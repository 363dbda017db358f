"""What the audit worked out, in `cache/audit/`. Each file starts with a hash of all that it follows from."""

import io
import pickle
import sys
import zlib
from contextlib import suppress
from enum import Enum
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from schema.errors import Refusal
from schema.fields import FieldDef
from schema.limits import STORED
from schema.model import Model

_OUR_RECORDS = ("schema.", "projects.review.audit.", "projects.copies", "projects.suggest.weighing.voters")


class AuditCache:
    """Holds packed results by name. One that is missing, damaged or can't be written costs time and nothing else."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / "audit"

    def get(self, name: str, key: bytes) -> bytes | None:
        try:
            stored = (self._folder / name).read_bytes()
        except OSError:
            return None
        seal, content = stored[: len(key)], stored[len(key) :]
        return content if seal == _seal(key, content) else None

    def put(self, name: str, key: bytes, content: bytes) -> None:
        path = self._folder / name
        with suppress(OSError):  # a file that is half written has no seal that holds, so it needn't be written aside
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_seal(key, content) + content)


def key_of(*facts: object) -> bytes:
    return sha256(ascii(facts).encode()).digest()


def _seal(key: bytes, content: bytes) -> bytes:
    return sha256(key + content).digest()


def packed(result: object) -> bytes:
    file = io.BytesIO()
    pickler = pickle.Pickler(file, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {FieldDef: lambda field: (_field, (field.to_json(),))}
    pickler.dump(result)
    return zlib.compress(file.getvalue(), 1)


def unpacked(content: bytes) -> Any:
    return _RecordsOnly(io.BytesIO(zlib.decompress(content))).load()


@lru_cache(maxsize=1024)
def _field(written: str) -> FieldDef:
    """Returns a field that all documents share."""
    return FieldDef.model_validate_json(written, context=STORED)


class _RecordsOnly(pickle.Unpickler):
    """Builds our own records and runs nothing else, since a project may come from anyone, with its cache."""

    def find_class(self, module: str, name: str) -> Any:
        return _record_class(module, name)


@cache
def _record_class(module: str, name: str) -> Any:
    found = getattr(sys.modules.get(module), name, None) if module.startswith(_OUR_RECORDS) else None
    if found is _field or (isinstance(found, type) and issubclass(found, tuple | Enum | Model)):
        return found
    raise Refusal("The project's cache/audit holds something that Truthdesk didn't write. Delete that folder.")
