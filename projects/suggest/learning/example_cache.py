"""Training examples kept in the project's cache, so that reopening it doesn't read every checked document again."""

import json
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from projects.store.database.example_rows import ExampleRow, ExampleRows
from projects.suggest.ranking.example import Foresight, TrainingExample
from projects.suggest.ranking.features import SIZE
from projects.suggest.ranking.ranker import RankerExample
from schema.labels import Place

VERSION = 9
"""Raise it whenever the same label would give another example."""


class ExampleCache:
    """Examples by document and field. A cache that is missing, damaged or read-only costs time and nothing else."""

    def __init__(self, path: Path) -> None:
        self._rows = ExampleRows(path)

    def documents(self) -> list[int]:
        """Returns the ids of the documents that have examples. Those written last come last."""
        return self._rows.documents()

    def read(self, document_id: int, digests: Mapping[str, str]) -> tuple[frozenset[str], dict[str, TrainingExample]]:
        """Returns the document's layout, and the examples whose digests still hold."""
        layout: frozenset[str] = frozenset()
        examples = {}
        with suppress(ValueError, zlib.error):
            for row in self._rows.read(document_id):
                if digests.get(row.field) == row.digest:
                    layout, examples[row.field] = _unpacked(row.head, row.body)
        return layout, examples

    def write(
        self,
        document_id: int,
        digests: Mapping[str, str],
        layout: frozenset[str],
        examples: Mapping[str, TrainingExample],
    ) -> None:
        rows = [ExampleRow(name, digests[name], *_packed(layout, example)) for name, example in examples.items()]
        self._rows.write(document_id, rows)

    def erase(self, document_id: int) -> None:
        self._rows.erase(document_id)


def _packed(layout: frozenset[str], example: TrainingExample) -> tuple[str, bytes]:
    """Returns an example as JSON, and its matrices' columns and values as compressed bytes."""
    for_rankers = [each for each in (example.choosing, example.spelling) if each]
    matrices = [example.anchors, *(each.options for each in for_rankers)]
    head = {
        "layout": sorted(layout),
        "value": example.value,
        "places": [(place.page, place.box) for place in example.places],
        "flanks": example.flanks,
        "printed": example.printed,
        "caption": example.caption,
        "foresight": example.foresight,
        "counts": [each.counts.tolist() for each in for_rankers],
        "right": [each.right.astype(int).tolist() for each in for_rankers],
        "starts": [each.indptr.tolist() for each in matrices],
    }
    body = b"".join(each.indices.astype("<i4").tobytes() + each.data.astype("<f4").tobytes() for each in matrices)
    return json.dumps(head), zlib.compress(body, 1)


def _unpacked(head: str, body: bytes) -> tuple[frozenset[str], TrainingExample]:
    stored = json.loads(head)
    anchors, *options = _matrices(zlib.decompress(body), stored["starts"])
    for_rankers = [
        RankerExample(each, np.array(right, bool), np.array(counts, int))
        for each, right, counts in zip(options, stored["right"], stored["counts"], strict=True)
    ]
    places = tuple(Place(page=page, box=box) for page, box in stored["places"])
    spelling = for_rankers[1] if len(for_rankers) > 1 else None
    flanks, foresight = tuple(stored["flanks"]), Foresight(*stored["foresight"])
    example = TrainingExample(
        stored["value"],
        places,
        flanks,
        anchors,
        for_rankers[0],
        spelling,
        stored["printed"],
        stored["caption"],
        foresight,
    )
    return frozenset(map(sys.intern, stored["layout"])), example


def _matrices(body: bytes, row_starts: list[list[int]]) -> Iterator[csr_array]:
    offset = 0
    for starts in row_starts:
        count = starts[-1]
        columns = np.frombuffer(body, "<i4", count, offset)
        values = np.frombuffer(body, "<f4", count, offset + columns.nbytes)
        if count and not 0 <= columns.min() <= columns.max() < SIZE:
            raise ValueError("a damaged example")
        yield csr_array((values, columns, np.array(starts, np.int32)), shape=(len(starts) - 1, SIZE))
        offset += columns.nbytes + values.nbytes
