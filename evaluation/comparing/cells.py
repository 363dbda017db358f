"""A document's cells and rows as comparisons and gates count them. Those of a failed reading stay in, as errors."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from evaluation.comparing.shapes import CellCountsJson, ItemAnswerJson, ItemChangeJson, RowCountsJson, TableTotalsJson
from evaluation.scoring.cases import Case, Selection
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.table_cases import Compared, compared_tables
from projects.pairing import row_pairing
from schema.fields import Schema
from schema.labels import TableLabel

Unit = Literal["cells", "rows", "whole rows"]
_UNITS: dict[str, Unit] = {"cells": "cells", "rows": "rows", "whole rows": "whole rows"}


class TableScope(NamedTuple):
    """Some of the cells or rows. None stands for every table, or every column."""

    unit: Unit
    table: str | None = None
    column: str | None = None

    @classmethod
    def of(cls, selection: Selection) -> "TableScope | None":
        """Returns the cells or rows that a selection is about, or None if it is about something else."""
        unit = _UNITS.get(selection.what)
        return cls(unit, selection.table, selection.field) if unit else None

    def selection(self, run: str, *verdicts: str, before: str = "", document: int | None = None) -> Selection:
        return Selection(self.unit, self.column, verdicts, table=self.table, document=document, run=run, before=before)

    @property
    def has_extras(self) -> bool:
        """Whether extra ones are counted here. Those of whole rows would repeat those of rows."""
        return self.unit != "whole rows"

    @property
    def title(self) -> str:
        if self.column:
            return f"{self.table}.{self.column}"
        return f"{self.table} {self.unit}" if self.table else self.unit

    def holds(self, table: str, column: str | None) -> bool:
        """Returns whether a cell, or with no column a row, is in the scope."""
        is_same_unit = (column is not None) == (self.unit == "cells")
        return is_same_unit and self.table in (None, table) and self.column in (None, column)

    def is_right(self, verdict: str) -> bool:
        """Returns whether a cell matches, a row is found, or a whole row matches in every cell."""
        return verdict in ("match", "whole") or (verdict == "found" and self.unit == "rows")


CELLS = TableScope("cells")
ROWS = TableScope("rows")
WHOLE_ROWS = TableScope("whole rows")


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
    def scope(self) -> TableScope:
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
    def case(self) -> Case:
        compared = self.compared
        pair = self.pair
        found = compared.cell_case(pair, self.column) if self.column else compared.row_case(pair)
        return found if self.error is None else found._replace(verdict="error", why=self.error)


class ScopeCounts(NamedTuple):
    """How many cells or rows of one `TableScope` fared each way."""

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
        errors = [each.error for each in document.tables if each.error is not None]
        compared = compared_tables(document)
        if not (compared or errors):
            return NO_TABLES
        items = list(_items(compared))
        undecided = sum(each.verdict == "undecided" for each in items)
        if errors:
            items += _items(compared_tables(document, failed=True), errors[-1])
        kinds = Counter(_Kind(each.table, each.column, each.verdict, each.is_true) for each in items)
        return cls(items, kinds, 1, int(bool(errors)), undecided)

    @classmethod
    def total(cls, parts: Iterable["Tables"]) -> "Tables":
        counted = [each for each in parts if each.documents]
        items: list[TableItem] = []
        kinds = Counter[_Kind]()
        for each in counted:
            items += each.items
            kinds.update(each.kinds)
        return cls(
            items,
            kinds,
            documents=sum(each.documents for each in counted),
            errors=sum(each.errors for each in counted),
            undecided=sum(each.undecided for each in counted),
        )

    def count(self, scope: TableScope) -> ScopeCounts:
        true = Counter[str]()
        extra = 0
        for kind, number in self.kinds.items():
            if scope.holds(kind.table, kind.column):
                if kind.is_true:
                    true[kind.verdict] += number
                else:
                    extra += number
        right = sum(number for verdict, number in true.items() if scope.is_right(verdict))
        return ScopeCounts(true.total(), right, true["wrong"], extra, true["error"])

    def within(self, scope: TableScope) -> list[TableItem]:
        return [each for each in self.items if scope.holds(each.table, each.column)]

    def shape(self) -> TableTotalsJson:
        cells, rows, whole = map(self.count, (CELLS, ROWS, WHOLE_ROWS))
        return TableTotalsJson(
            cells=CellCountsJson(true=cells.true, match=cells.right, wrong=cells.wrong, extra=cells.extra),
            rows=RowCountsJson(true=rows.true, found=rows.right, whole=whole.right, extra=rows.extra),
        )


NO_TABLES = Tables()


def unasked_titles(document: DocumentScore) -> set[str]:
    """Returns the checked fields, tables and columns (as table.column) that its reader was not asked for."""
    titles = set(document.unasked)
    unasked = document.inputs.unasked
    if not unasked:
        return titles
    for name, table in document.truth.tables.items():
        if table.checked and name in unasked.names:
            titles.add(name)
        elif table.checked:
            labelled = (column for column in unasked.columns_of(name) if _is_labelled(table, column))
            titles.update(f"{name}.{column}" for column in labelled)
    return titles


def _is_labelled(table: TableLabel, column: str) -> bool:
    return any(column not in row.unlabelled for row in table.rows)


class ItemChange(NamedTuple):
    """A cell or row that one run has right and the other not. A side is None where that run rightly has nothing."""

    before: TableItem | None
    after: TableItem | None

    @property
    def item(self) -> TableItem:
        item = self.after or self.before
        assert item
        return item

    def shape(self) -> ItemChangeJson:
        item = self.item
        return ItemChangeJson(
            document=item.compared.subject.name,
            table=item.table,
            row=item.pair.true_number,
            column=item.column,
            true=item.case.true or None,
            before=_answer_shape(self.before),
            after=_answer_shape(self.after),
        )


def _answer_shape(item: TableItem | None) -> ItemAnswerJson | None:
    return ItemAnswerJson(verdict=item.verdict, value=item.case.read or None) if item else None


def lost(earlier: Tables, later: Tables, scope: TableScope) -> Iterator[ItemChange]:
    """Yields what only the earlier run has right in one document.

    Extra cells and rows have no counterpart in another run, so those of a column count by how many more there are.
    """
    right = {_place(each): each for each in earlier.within(scope) if each.is_true and scope.is_right(each.verdict)}
    for item in later.within(scope):
        if item.is_true and not scope.is_right(item.verdict) and _place(item) in right:
            yield ItemChange(right[_place(item)], item)
    if not earlier.errors:
        yield from _more_extras(earlier, later, scope)


def _more_extras(earlier: Tables, later: Tables, scope: TableScope) -> Iterator[ItemChange]:
    allowed = _extras(earlier, scope)
    for key, extras in _extras(later, scope).items():
        yield from (ItemChange(None, each) for each in extras[len(allowed[key]) :])


def _place(item: TableItem) -> tuple[str, str, int | None, str | None]:
    return item.table, item.pair.within, item.pair.true_number, item.column


def _extras(tables: Tables, scope: TableScope) -> defaultdict[TableScope, list[TableItem]]:
    extras = defaultdict(list)
    for item in tables.within(scope):
        if not item.is_true:
            extras[item.scope].append(item)
    return extras


def _items(tables: Iterable[Compared], error: str | None = None) -> Iterator[TableItem]:
    """Yields each row of the tables, followed by its cells."""
    for compared in tables:
        for pair in compared.pairs:
            yield from (TableItem(compared, pair, column, error) for column in (None, *pair.cells))
