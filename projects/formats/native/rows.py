"""A long table's versions in a native set's history, each written as its difference from the one before.

In place of rows, `[start, stop]` stands for those of the version that was written last, counted from 0 and without
`stop`. Otherwise a statement whose rows were checked one by one would take gigabytes.
"""

from typing import Any

from projects.system.parking import ParkedDict
from schema.errors import Refusal
from schema.labels import Row, TableLabel
from schema.values.splices import Splice, row_texts, splices

_SHORTEST_STRETCH = 50
"""Shorter ones are written out, so that a receipt's lines can each be read alone."""

TableKey = tuple[str, str]
"""A document's name and a table's."""


class TableWriter:
    def __init__(self) -> None:
        self._last: dict[str, list[bytes]] = {}
        """By the table's name, for one document."""
        self._document = ""
        self.has_stretches = False

    def body(self, key: TableKey, table: TableLabel) -> dict[str, Any]:
        """Returns a version of a table as JSON, with stretches in place of the rows that its last one had."""
        document, name = key
        if document != self._document:
            self._document = document
            self._last = {}
        old, new = self._last.get(name, []), row_texts(table.rows)
        self._last[name] = new
        rows: list[object] = []
        old_at = new_at = 0
        for splice in (*splices(old, new), Splice(range(len(old), len(old)), range(len(new), len(new)))):
            if splice.old.start - old_at >= _SHORTEST_STRETCH:
                rows.append([old_at, splice.old.start])
                new_at = splice.new.start
                self.has_stretches = True
            rows += (row.model_dump(mode="json", exclude_defaults=True) for row in table.rows[new_at : splice.new.stop])
            old_at, new_at = splice.old.stop, splice.new.stop
        head = table.but(rows=()).model_dump(mode="json", exclude_defaults=True)
        return {"rows": rows, **head} if rows else head


class TableReader:
    def __init__(self) -> None:
        self._last: dict[TableKey, tuple[Row, ...]] = {}
        """For one document."""
        self._earlier: ParkedDict[TableKey, tuple[Row, ...]] = ParkedDict()
        """The same for the others, which come again if the lines have been sorted."""

    def table(self, key: TableKey, body: dict[str, Any], where: str) -> TableLabel:
        """Returns the version of a table that `TableWriter.body` wrote."""
        if any(document != key[0] for document, _ in self._last):
            self._earlier.update(self._last)
            self._last = {}
        parts = body.get("rows")
        if isinstance(parts, list) and any(isinstance(part, list) for part in parts):
            last = self._last[key] if key in self._last else self._earlier.get(key, ())
            rows = _rows(parts, last, where)
            table = TableLabel.model_validate(body | {"rows": rows})
        else:
            table = TableLabel.model_validate(body)
        self._last[key] = table.rows
        return table


def _rows(parts: list[Any], last: tuple[Row, ...], where: str) -> list[Any]:
    rows: list[Any] = []
    reached = 0
    for part in parts:
        match part:
            case [int(start), int(stop)] if reached <= start < stop <= len(last):
                rows += last[start:stop]
                reached = stop
            case list():
                raise Refusal(f"{where}: it refers to rows that the lines before it don't have. Export the set again.")
            case _:
                rows.append(part)
    return rows
