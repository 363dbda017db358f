"""Lessons kept in the project's cache, so that reopening it doesn't read every checked document again."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from projects.suggest.learning.example import TrainingExample
from projects.suggest.learning.features import SIZE
from projects.suggest.learning.ranker import Example
from schema.labels import Place

VERSION = 5
"""Raise it whenever the same label would give another lesson."""
_TABLE = "CREATE TABLE IF NOT EXISTS lessons (document, field, digest, head, body, PRIMARY KEY (document, field))"


class ExampleCache:
    """One that is missing, damaged or read-only costs time and nothing else."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def documents(self) -> list[int]:
        """Those written last come last."""
        with self._opened() as database:
            return [row[0] for row in database.execute("SELECT document FROM lessons GROUP BY 1 ORDER BY max(rowid)")]
        return []

    def read(self, document: int, digests: Mapping[str, str]) -> tuple[frozenset[str], dict[str, TrainingExample]]:
        """The document's layout, and the lessons whose digests still hold."""
        layout, examples = frozenset[str](), {}
        with self._opened() as database:
            rows = database.execute("SELECT field, digest, head, body FROM lessons WHERE document = ?", [document])
            for field, digest, head, body in rows:
                if digests.get(field) == digest:
                    layout, examples[field] = _unpacked(head, body)
        return layout, examples

    def write(
        self, document: int, digests: Mapping[str, str], layout: frozenset[str], examples: Mapping[str, TrainingExample]
    ) -> None:
        rows = [(document, name, digests[name], *_packed(layout, example)) for name, example in examples.items()]
        with self._opened() as database:
            database.executemany("INSERT OR REPLACE INTO lessons VALUES (?, ?, ?, ?, ?)", rows)

    def erase(self, document: int) -> None:
        with self._opened() as database:
            database.execute("DELETE FROM lessons WHERE document = ?", [document])

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            database = self._connect(self._path)
        except (OSError, sqlite3.Error) as error:
            if type(error) is sqlite3.DatabaseError:  # damaged, rather than busy or read-only
                with suppress(OSError):
                    self._path.unlink()
            database = self._connect(None)
        with suppress(sqlite3.Error, ValueError, zlib.error), closing(database), database:
            yield database

    @staticmethod
    def _connect(path: Path | None) -> sqlite3.Connection:
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(path or ":memory:", timeout=1)
        try:
            database.execute("PRAGMA synchronous = OFF")
            database.execute(_TABLE)
        except sqlite3.Error:
            database.close()
            raise
        return database


def _packed(layout: frozenset[str], example: TrainingExample) -> tuple[str, bytes]:
    examples = [example for example in (example.choosing, example.spelling) if example]
    matrices = [example.anchors, *(example.options for example in examples)]
    head = {
        "layout": sorted(layout),
        "value": example.value,
        "places": [(place.page, place.box) for place in example.places],
        "flanks": example.flanks,
        "right": [example.right.astype(int).tolist() for example in examples],
        "starts": [each.indptr.tolist() for each in matrices],
    }
    body = b"".join(each.indices.astype("<i4").tobytes() + each.data.astype("<f4").tobytes() for each in matrices)
    return json.dumps(head), zlib.compress(body, 1)


def _unpacked(head: str, packed: bytes) -> tuple[frozenset[str], TrainingExample]:
    stored, body, offset = json.loads(head), zlib.decompress(packed), 0
    matrices = []
    for starts in stored["starts"]:
        count = starts[-1]
        columns = np.frombuffer(body, "<i4", count, offset)
        values = np.frombuffer(body, "<f4", count, offset + 4 * count)
        if count and not 0 <= columns.min() <= columns.max() < SIZE:
            raise ValueError("a damaged lesson")
        matrices.append(csr_array((values, columns, np.array(starts, np.int32)), shape=(len(starts) - 1, SIZE)))
        offset += 8 * count
    examples = [Example(each, np.array(right, bool)) for each, right in zip(matrices[1:], stored["right"], strict=True)]
    places = tuple(Place(page=page, box=box) for page, box in stored["places"])
    spelling = examples[1] if len(examples) > 1 else None
    example = TrainingExample(stored["value"], places, tuple(stored["flanks"]), matrices[0], examples[0], spelling)
    return frozenset(stored["layout"]), example
