"""A document's cells and rows as comparisons and gates count them. Those of a failed reading stay in, as errors."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from evaluation.comparing.shapes import CellCountsJson, RowCountsJson, TableTotalsJson
from evaluation.scoring.cases import Selection
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.table_verdicts import NO_CELL, TableVerdicts
from schema.labels import TableLabel
from schema.nesting.titles import title_of

EXTRA = "+"
Unit = Literal["cells", "rows", "whole rows"]
_UNITS: dict[str, Unit] = {"cells": "cells", "rows": "rows", "whole rows": "whole rows"}
_CAPTIONS: dict[Unit, str] = {"cells": "cells", "rows": "rows found", "whole rows": "rows all correct"}
RIGHT_LETTERS: dict[Unit, str] = {"cells": "=~", "rows": "=x?", "whole rows": "="}
"""Of a cell that matches, a row that is found, and a row that matches in every cell."""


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

    @property
    def caption(self) -> str:
        """The title as the window and reports show it."""
        if self.table and self.column:
            return f"{title_of(self.table)} › {title_of(self.column)}"
        return f"{title_of(self.table)}: {_CAPTIONS[self.unit]}" if self.table else _CAPTIONS[self.unit].capitalize()

    def holds(self, table: str, column: str | None) -> bool:
        """Returns whether a cell, or with no column a row, is in the scope."""
        is_same_unit = (column is not None) == (self.unit == "cells")
        return is_same_unit and self.table in (None, table) and self.column in (None, column)

    def letters(self, verdicts: TableVerdicts) -> str:
        """Returns the letters of those of one table's cells or rows that are in the scope."""
        if self.table not in (None, verdicts.table.name):
            return ""
        if self.unit != "cells":
            return verdicts.rows
        if self.column is None:
            return verdicts.cells
        names = [column.name for column in verdicts.table.columns]
        return verdicts.column(names.index(self.column)) if self.column in names else ""


CELLS = TableScope("cells")
ROWS = TableScope("rows")
WHOLE_ROWS = TableScope("whole rows")


class ScopeCounts(NamedTuple):
    """How many cells or rows of one `TableScope` fared each way."""

    true: int
    right: int
    wrong: int
    extra: int
    errors: int
    """The true ones in readings that failed."""

    @property
    def failing(self) -> int:
        """The true ones that are not right, and the extra ones."""
        return self.true - self.right + self.extra


def counted_tables(document: DocumentScore) -> list[TableVerdicts]:
    """Returns the document's tables that were scored, and then those that have failed."""
    scored = [each for each in document.tables if each.state == "scored"]
    return scored + [each for each in document.tables if each.error is not None]


def count_in(tables: Iterable[TableVerdicts], scope: TableScope) -> ScopeCounts:
    """Counts these tables' cells or rows. A table that is left out has none."""
    true = right = wrong = extra = errors = 0
    for verdicts in tables:
        letters = scope.letters(verdicts)
        extras = letters.count(EXTRA)
        own = len(letters) - letters.count(NO_CELL) - extras
        true += own
        right += sum(map(letters.count, RIGHT_LETTERS[scope.unit]))
        wrong += letters.count("x") if scope.unit == "cells" else 0
        extra += extras
        errors += 0 if verdicts.error is None else own
    return ScopeCounts(true, right, wrong, extra, errors)


class Tables:
    """The checked tables of many documents, as one run read them."""

    def __init__(self, documents: Iterable[DocumentScore]) -> None:
        self.documents = 0
        self.errors = 0
        """The documents in which a table could not be scored."""
        alike: defaultdict[tuple[int, bool], list[TableVerdicts]] = defaultdict(list)
        for tables in filter(None, map(counted_tables, documents)):
            self.documents += 1
            self.errors += tables[-1].error is not None
            for verdicts in tables:
                alike[id(verdicts.table), verdicts.error is None].append(verdicts)
        self._joined = [_joined(each) for each in alike.values()]
        self._counts: dict[TableScope, ScopeCounts] = {}
        self.undecided = sum(each.cells.count("?") for each in self._joined)

    def count(self, scope: TableScope) -> ScopeCounts:
        if scope not in self._counts:
            self._counts[scope] = count_in(self._joined, scope)
        return self._counts[scope]

    def shape(self) -> TableTotalsJson:
        cells, rows, whole = map(self.count, (CELLS, ROWS, WHOLE_ROWS))
        return TableTotalsJson(
            cells=CellCountsJson(true=cells.true, match=cells.right, wrong=cells.wrong, extra=cells.extra),
            rows=RowCountsJson(true=rows.true, found=rows.right, whole=whole.right, extra=rows.extra),
        )


def _joined(alike: Sequence[TableVerdicts]) -> TableVerdicts:
    """Returns one table's letters in many documents, as if they were one long table's."""
    rows, cells = "".join(each.rows for each in alike), "".join(each.cells for each in alike)
    return alike[0]._replace(items=(), rows=rows, cells=cells)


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
