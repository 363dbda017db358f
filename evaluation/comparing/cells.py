"""A document's cells and rows as comparisons and gates count them. Those of a failed reading stay in, as errors."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from evaluation.comparing.counted import has_read_table
from evaluation.scoring import row_pairing
from evaluation.scoring.cases import Case
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.picks import Read
from evaluation.scoring.scores import Scores
from evaluation.scoring.tables import Compared, TableScores
from schema.answers import Reading
from schema.fields import Schema
from schema.labels import TableLabel

Unit = Literal["cells", "rows", "whole rows"]


class TableScope(NamedTuple):
    """Some of the cells or rows. None stands for every table, or every column."""

    unit: Unit
    table: str | None = None
    column: str | None = None

    @property
    def title(self) -> str:
        if self.column:
            return f"{self.table}.{self.column}"
        return f"{self.table} {self.unit}" if self.table else self.unit

    def holds(self, table: str, column: str | None) -> bool:
        """`column` is None for a row."""
        is_same_unit = (column is not None) == (self.unit == "cells")
        return is_same_unit and self.table in (None, table) and self.column in (None, column)

    def is_right(self, verdict: str) -> bool:
        """A cell has to match, a row to be found, and a whole row to match in every cell."""
        return verdict in ("match", "whole") or (verdict == "found" and self.unit == "rows")


CELLS, ROWS, WHOLE_ROWS = TableScope("cells"), TableScope("rows"), TableScope("whole rows")


class TableItem(NamedTuple):
    """A cell or, with no column, a row."""

    compared: Compared
    pair: row_pairing.RowPair
    column: str | None
    error: str | None = None

    @property
    def table(self) -> str:
        return self.compared.table.name

    @property
    def part(self) -> TableScope:
        return TableScope("cells" if self.column else "rows", self.table, self.column)

    @property
    def verdict(self) -> str:
        if self.error is not None:
            return "error"
        return self.pair.cells[self.column].verdict if self.column else self.pair.verdict

    @property
    def is_true(self) -> bool:
        """Whether the truth has it."""
        if self.column is None:
            return self.pair.true is not None
        label = self.pair.cells[self.column].label
        return label is not None and label.value is not None

    @property
    def finding(self) -> Case:
        compared, pair = self.compared, self.pair
        found = compared.cell_case(pair, self.column) if self.column else compared.row_case(pair)
        return found if self.error is None else found._replace(verdict="error", why=self.error)


class Count(NamedTuple):
    """Of one `TableScope`."""

    true: int
    right: int
    wrong: int
    extra: int
    errors: int
    """The true ones in readings that failed."""


class _Kind(NamedTuple):
    table: str
    column: str | None
    verdict: str
    is_true: bool


@dataclass(frozen=True)
class Tables:
    """The checked tables of one document or many, as one run read them."""

    items: list[TableItem] = field(default_factory=list)
    kinds: Counter[_Kind] = field(default_factory=Counter)
    documents: int = 0
    errors: int = 0
    """The documents in which a table could not be scored."""
    undecided: int = 0

    @classmethod
    def of(cls, schema: Schema, document: DocumentScore) -> "Tables":
        scores = Scores(schema, [document]).tables() if has_read_table(document) else None
        if scores is None or not (scores.compared or scores.errors):
            return NO_TABLES
        items = [item for compared in scores.compared for item in _items(compared)]
        if scores.errors:
            scored = {each.table.name for each in scores.compared}
            unanswered = TableScores(
                schema, [Read(document.subject, document.truth, Reading(), document.inputs.unasked)]
            )
            lost = [each for each in unanswered.compared if each.table.name not in scored]
            items += [item for compared in lost for item in _items(compared, scores.errors[0].why)]
        kinds = Counter(_Kind(each.table, each.column, each.verdict, each.is_true) for each in items)
        return cls(items, kinds, 1, len(scores.errors), scores.undecided)

    @classmethod
    def total(cls, parts: Iterable["Tables"]) -> "Tables":
        counted, kinds = [each for each in parts if each.documents], Counter[_Kind]()
        for each in counted:
            kinds.update(each.kinds)
        items = [item for each in counted for item in each.items]
        errors, undecided = sum(each.errors for each in counted), sum(each.undecided for each in counted)
        return cls(items, kinds, sum(each.documents for each in counted), errors, undecided)

    def count(self, part: TableScope) -> Count:
        true, extra = Counter[str](), 0
        for kind, number in self.kinds.items():
            if part.holds(kind.table, kind.column):
                if kind.is_true:
                    true[kind.verdict] += number
                else:
                    extra += number
        right = sum(number for verdict, number in true.items() if part.is_right(verdict))
        return Count(true.total(), right, true["wrong"], extra, true["error"])

    def within(self, part: TableScope) -> list[TableItem]:
        return [each for each in self.items if part.holds(each.table, each.column)]

    def to_json(self, table: str | None = None) -> dict[str, Any]:
        cells, rows = self.count(TableScope("cells", table)), self.count(TableScope("rows", table))
        whole = self.count(TableScope("whole rows", table)).right
        return {
            "cells": {"true": cells.true, "match": cells.right, "wrong": cells.wrong, "extra": cells.extra},
            "rows": {"true": rows.true, "found": rows.right, "whole": whole, "extra": rows.extra},
        }


NO_TABLES = Tables()


def unasked_titles(document: DocumentScore) -> set[str]:
    """The checked fields, tests, tables and columns (as table.column) that its reader was not asked for."""
    titles, unasked = set(document.unasked), document.inputs.unasked
    for name, table in document.truth.tables.items() if unasked else ():
        if table.checked and name in unasked.names:
            titles.add(name)
        elif table.checked:
            labelled = (column for column in unasked.columns_of(name) if _is_labelled(table, column))
            titles.update(f"{name}.{column}" for column in labelled)
    return titles


def _is_labelled(table: TableLabel, column: str) -> bool:
    return any(column not in row.unlabelled for row in table.rows)


class ItemChange(NamedTuple):
    """A side is None where that run rightly has nothing."""

    before: TableItem | None
    after: TableItem | None

    @property
    def item(self) -> TableItem:
        item = self.after or self.before
        assert item
        return item

    def to_json(self) -> dict[str, Any]:
        item = self.item
        sides = {
            side: {"verdict": each.verdict, "value": each.finding.read or None} if each else None
            for side, each in (("before", self.before), ("after", self.after))
        }
        where = {"document": item.compared.subject.name, "table": item.table, "row": item.pair.true_number}
        return {**where, "column": item.column, "true": item.finding.true or None, **sides}


def lost(earlier: Tables, later: Tables, part: TableScope) -> Iterator[ItemChange]:
    """What only the earlier run has right in one document.

    Extra cells and rows have no counterpart in another run, so those of a column count by how many more there are.
    """
    right = {_place(each): each for each in earlier.within(part) if each.is_true and part.is_right(each.verdict)}
    for item in later.within(part):
        if item.is_true and not part.is_right(item.verdict) and _place(item) in right:
            yield ItemChange(right[_place(item)], item)
    if not earlier.errors:
        allowed = _extras(earlier, part)
        for key, extras in _extras(later, part).items():
            yield from (ItemChange(None, each) for each in extras[len(allowed[key]) :])


def _place(item: TableItem) -> tuple[str, int | None, str | None]:
    return item.table, item.pair.true_number, item.column


def _extras(tables: Tables, part: TableScope) -> defaultdict[TableScope, list[TableItem]]:
    extras = defaultdict(list)
    for item in tables.within(part):
        if not item.is_true:
            extras[item.part].append(item)
    return extras


def _items(compared: Compared, error: str | None = None) -> Iterator[TableItem]:
    for pair in compared.pairs:
        yield from (TableItem(compared, pair, column, error) for column in (None, *pair.cells))
