"""A database whose queries can't see some documents' labels, whatever they ask."""

import re
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from projects.store.database.connections import Database, Fetched

_BY_DOCUMENT = """
SELECT each.name FROM sqlite_master AS each, pragma_table_info(each.name) AS part
WHERE each.type IN ('table', 'view') AND part.name = 'document_id'
"""
_HARMLESS = {"changes", "origins", "set_words", "tags"}
"""Any other table with a `document_id` is covered, so a new one is safe before anyone thinks of it."""
# A run's times and costs stay true, since only the reply goes.
_REQUESTS = """
SELECT id, run_id, document_id,
       CASE WHEN document_id IN ({ids}) THEN json_remove(body, '$.reply.raw', '$.reply.stderr') ELSE body END AS body
FROM main.requests
"""
_OTHERS = "SELECT * FROM main.{table} WHERE +document_id NOT IN ({ids})"
_QUERY = re.compile(r"\s*(?:(WITH(?:\s+RECURSIVE)?)\b|(?=SELECT\b))", re.IGNORECASE)


class CoveredDatabase(Database):
    """Shares the connections of `whole`. In a query, a table's name stands for its rows of the other documents.

    A transaction sees everything, so no write can miss a covered label. So does a query that says `main.labels`.
    """

    def __init__(self, whole: Database) -> None:
        self.whole = whole
        self.covered = frozenset[int]()
        self._stand_ins: dict[str, str] = {}
        self._thread = threading.local()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.whole, name)

    def cover(self, document_ids: Iterable[int]) -> None:
        self.covered = frozenset(document_ids)
        stand_ins = {}
        if self.covered:
            ids = ",".join(map(str, self.covered))
            for table in set(self.whole.column(_BY_DOCUMENT)) - _HARMLESS:
                template = _REQUESTS if table == "requests" else _OTHERS
                stand_ins[table] = f"{table} AS NOT MATERIALIZED ({template.format(table=table, ids=ids)})"
        self._stand_ins = stand_ins

    def execute(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> Fetched:
        stand_ins = ", ".join(each for table, each in self._stand_ins.items() if table in sql)
        if stand_ins and not getattr(self._thread, "depth", 0):
            sql = _with_stand_ins(sql, stand_ins)
        return self.whole.execute(sql, parameters)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._thread.depth = getattr(self._thread, "depth", 0) + 1
        try:
            with self.whole.transaction():
                yield
        finally:
            self._thread.depth -= 1

    @property
    def is_replaced(self) -> bool:
        return self.whole.is_replaced

    def close(self) -> None:
        self.whole.close()


def _with_stand_ins(sql: str, stand_ins: str) -> str:
    """Puts the stand-ins first in a query's WITH clause. Any other statement stays as it is."""
    start = _QUERY.match(sql)
    if start is None:
        return sql
    if keyword := start[1]:
        return f"{keyword} {stand_ins}, {sql[start.end() :]}"
    return f"WITH {stand_ins} {sql}"


def covered_in(database: Database) -> frozenset[int]:
    return database.covered if isinstance(database, CoveredDatabase) else frozenset()
