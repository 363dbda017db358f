"""Tables, counted cell by cell and row by row."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from evaluation.scoring.cases import Case, Selection
from evaluation.scoring.figures import (
    Figure,
    Matrix,
    MatrixRow,
    count_figure,
    counted_text,
    error_figure,
    left_out_counts,
    loose_figure,
    loose_text,
    ratio_figure,
    with_loose_column,
)
from evaluation.scoring.intervals import Share, clustered_share
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.precision import F1_COLUMNS, Hits
from evaluation.scoring.shapes import (
    ColumnJson,
    TableCellsJson,
    TableJson,
    TableRowsJson,
    TableScoresJson,
    TableSummaryJson,
)
from evaluation.scoring.table_cases import Compared, compared_tables
from evaluation.scoring.table_selection import error_case, left_out_of, line_title, select_in_tables
from evaluation.scoring.table_verdicts import CELL_LETTERS, FAILING, LOOSE, ROW_LETTERS, TableVerdicts
from projects.pairing.row_pairing import CellVerdict
from schema.fields import Schema, TableDef
from schema.values.verdicts import Outcome, undecided_warning
from schema.wording import plural, some

LOOKS: dict[CellVerdict, Outcome] = {"match": "correct", "wrong": "wrong", "missing": "missing", "extra": "invented"}
"""The outcome of a field whose sign and colour each verdict takes."""
VERDICTS: dict[str, str] = {outcome: verdict for verdict, outcome in LOOKS.items()}
ALL_CELLS = "all cells"
_TRUE_CELLS = ("match", "wrong", "missing")
_MATCHING = [letter for letter, verdict in CELL_LETTERS.items() if verdict == "match"]
_TRUE = [letter for letter, verdict in CELL_LETTERS.items() if verdict in _TRUE_CELLS]
_TRUE_ROWS = ("whole", "found", "missing")
_LEFT_OUT = {
    "undecided": ("undecided cell", ""),
    "unchecked": ("unchecked table", ""),
    "unlabelled": ("unlabelled table", ""),
    "unread": ("checked table", "not read"),
    "unlabelled_cells": ("unlabelled cell", ""),
    "not_asked": ("checked table", "not asked"),
    "cells_not_asked": ("cell", "not asked"),
}
_GAPS = ("unlabelled_cells", "not_asked", "cells_not_asked")
"""The reasons for which something within the checked tables is left out."""


def _hits(cells: Mapping[str, int]) -> Hits:
    return Hits(cells["match"], cells["wrong"], cells["missing"], cells["extra"])


class TableScores:
    """The counts of many documents' tables. Cases are made from the documents, when they are looked at."""

    def __init__(self, schema: Schema, documents: Mapping[int, DocumentScore], *, only_checked: bool = False) -> None:
        """With `only_checked`, it passes over the documents that have no checked table."""
        self.schema = schema
        self._all = documents
        self._only_checked = only_checked
        self.left_out: Counter[str] = Counter()
        """How many tables or cells, by the reason."""
        self._cells: defaultdict[tuple[str, str], dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        """Letters, by table and column and then by the document's type."""
        self._by_matches: Counter[tuple[int, int]] = Counter()
        """How many documents have so many matches, of so many true cells."""
        self._rows: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._scored: Counter[str] = Counter()
        self._answered: Counter[str] = Counter()
        self._unknown: Counter[str] = Counter()
        self._unasked: Counter[str] = Counter()
        self.failed = 0
        """How many documents have a table that could not be scored."""
        self.size = 0
        """How many documents it counts."""
        for document in self.documents:
            self.count(document, 1)

    @property
    def documents(self) -> Iterator[DocumentScore]:
        return filter(self._takes, self._all.values())

    def _takes(self, document: DocumentScore) -> bool:
        return document.inputs.has_checked_table or not self._only_checked

    def count(self, document: DocumentScore, step: int) -> None:
        """Counts the document in with a step of 1, and out with -1."""
        if not self._takes(document):
            return
        self.size += step
        for name in document.unknown_tables:
            self._unknown[name] += step
        for verdicts in document.tables:
            self._count_table(verdicts, document.subject.type, step)
        if letters := "".join(each.cells for each in document.tables if each.state == "scored"):
            self._by_matches[sum(map(letters.count, _MATCHING)), sum(map(letters.count, _TRUE))] += step
        self.failed += step * any(each.error is not None for each in document.tables)

    def _count_table(self, verdicts: TableVerdicts, type: str, step: int) -> None:
        name = verdicts.table.name
        self._answered[name] += step * verdicts.is_answered
        for reason, number in left_out_of(verdicts).items():
            self.left_out[reason] += step * number
        if verdicts.state == "not_asked":
            self._unasked[name] += step
        if verdicts.state != "error":
            for column in verdicts.cells_not_asked:
                self._unasked[f"{name}.{column}"] += step
        if verdicts.state == "scored":
            self._scored[name] += step
            change = Counter.update if step > 0 else Counter.subtract
            change(self._rows[name], verdicts.rows)
            for at, each in enumerate(verdicts.table.columns):
                change(self._cells[name, each.name][type], verdicts.column(at))

    @property
    def errors(self) -> list[Case]:
        """One for each document in which a table could not be scored."""
        return list(filter(None, map(error_case, self.documents))) if self.failed else []

    @property
    def unasked(self) -> set[str]:
        """The checked tables, and columns as table.column, that the run was not asked for."""
        return set(+self._unasked)

    @property
    def is_scored(self) -> bool:
        """Whether any table's rows were paired."""
        return any(self._scored.values())

    @property
    def gaps(self) -> dict[str, int]:
        """How much of the checked tables is left out, by each reason that applies."""
        return {reason: self.left_out[reason] for reason in _GAPS if self.left_out[reason]}

    @property
    def undecided(self) -> int:
        """The cells whose verdict would rest on a guess. They are in no count, and fail every gate."""
        return self.left_out["undecided"]

    def cells(self, table: str | None = None, column: str | None = None, type: str | None = None) -> dict[str, int]:
        """Counts the cells by verdict. `true` is `match`, `wrong` and `missing` together.

        If only a looser rule allowed some of the matches, `loose` says how many.
        """
        letters = Counter[str]()
        for key in [(table, column)] if table and column else self._cells:
            if table in (None, key[0]) and column in (None, key[1]):
                for its_type, counter in self._cells.get(key, {}).items():
                    if type in (None, its_type):
                        letters.update(counter)
        return _cell_counts(letters)

    def match_share(self) -> Share:
        """Returns the share of true cells that match. Those of one document are not taken for independent."""
        return clustered_share(+self._by_matches)

    def cells_in(self, documents: Iterable[int]) -> dict[str, int]:
        """Counts the cells of these documents, as `cells` does."""
        tables = (each for key in documents if key in self._all for each in self._all[key].tables)
        return _cell_counts(Counter("".join(each.cells for each in tables if each.state == "scored")))

    def compared_in(self, document_id: int) -> list[Compared]:
        """Returns one document's scored tables, with their labels and answers."""
        return compared_tables(self._all[document_id]) if document_id in self._all else []

    def hits(self, table: str | None = None, column: str | None = None) -> Hits:
        return _hits(self.cells(table, column))

    def rows(self, table: str | None = None) -> dict[str, int]:
        """Counts the rows. `found` ones have a partner, and in the `whole` ones among them every cell matches."""
        letters = sum((each for name, each in self._rows.items() if table in (None, name)), Counter[str]())
        total = _by_verdict(letters, ROW_LETTERS)
        found = total["whole"] + total["found"]
        return {
            "true": found + total["missing"],
            "found": found,
            "whole": total["whole"],
            "missing": total["missing"],
            "extra": total["extra"],
        }

    def select(self, selection: Selection) -> Sequence[Case]:
        if selection.what == "errors":
            return self.errors
        if selection.document is None:
            return select_in_tables(self.schema, list(self.documents), selection)
        own = [self._all[selection.document]] if selection.document in self._all else []
        return select_in_tables(self.schema, own, selection)

    def headline(self) -> list[Figure]:
        cells, rows = self.cells(), self.rows()
        true_rows = Selection("rows", verdicts=_TRUE_ROWS)
        found = Selection("rows", verdicts=("whole", "found"))
        return [
            ratio_figure(cells["match"], cells["true"], "cells match", Selection(verdicts=_TRUE_CELLS), ALL_CELLS),
            *([loose_figure(cells["loose"])] if "loose" in cells else []),
            ratio_figure(rows["found"], rows["true"], "item lines found", true_rows, "item lines"),
            ratio_figure(rows["whole"], rows["found"], "found lines all right", found, "item lines found"),
            count_figure(rows["extra"], "extra lines", Selection("rows", verdicts=("extra",)), "invented"),
            error_figure(self.errors),
        ]

    def _left_out_ranges(self) -> dict[str, range]:
        return {reason: range(number) for reason, number in self.left_out.items()}

    def left_out_figures(self) -> list[Figure]:
        return left_out_counts(self._left_out_ranges(), _LEFT_OUT)

    def gap_figures(self) -> list[Figure]:
        """Returns the figures for what is left out within the checked tables."""
        return left_out_counts(self._left_out_ranges(), {reason: _LEFT_OUT[reason] for reason in _GAPS})

    def lines(self) -> dict[str, tuple[str, str]]:
        """Returns the table and the column of each line of the matrix in which something is counted."""
        return {
            line_title(self.schema, table.name, column.name): (table.name, column.name)
            for table in self.schema.tables
            for column in table.columns
            if self._is_counted(table.name, column.name)
        }

    def _is_counted(self, table: str, column: str) -> bool:
        counters = self._cells.get((table, column), {}).values()
        return any(counter[letter] for counter in counters for letter in CELL_LETTERS)

    def _counted_lines(self) -> list[tuple[str | None, dict[str, int]]]:
        return [*((line, self.cells(*key)) for line, key in self.lines().items()), (None, self.cells())]

    def matrix(self) -> Matrix:
        """Returns columns down and verdicts across. A column that is empty on both sides throughout has no line."""
        lines = self._counted_lines()
        rows = []
        for line, counts in lines:
            true = Selection(field=line, verdicts=_TRUE_CELLS)
            figures = [ratio_figure(counts["match"], counts["true"], "match", true, ALL_CELLS)]
            figures += [
                count_figure(counts[verdict], f"{verdict} cells", Selection(field=line, verdicts=(verdict,)), look)
                for verdict, look in LOOKS.items()
                if verdict != "match"
            ]
            shares = _hits(counts).cells(Selection(field=line), line or ALL_CELLS, VERDICTS)
            rows.append(MatrixRow(line or ALL_CELLS, [*((each,) for each in figures), *shares], summary=line is None))
        loose = {line: counts.get("loose", 0) for line, counts in lines}
        return with_loose_column(Matrix([*LOOKS, *F1_COLUMNS], rows), loose)

    @property
    def why_empty(self) -> str:
        """What to do if nothing was scored."""
        if self.is_scored or self.failed:
            return ""
        if not self.schema.tables:
            return "The schema has no table. Add one to score line items."
        if self.left_out["not_asked"]:
            return "This run was not asked for any table that is checked. Run the reader again."
        if self.left_out["unread"]:
            return "This run has read no document whose table is checked. Run the reader again."
        return "No table is checked yet. Label a document's rows, or say that it has none, and check the table."

    @property
    def counted_warnings(self) -> list[str]:
        """Those that need no look at the documents, and so cost nothing after an edit."""
        warnings = [
            f"The run has nothing under the name {name}, which counts as no rows. The reader may not read tables."
            for name in +self._scored
            if not self._answered[name]
        ]
        if self.unasked:
            warnings.append(unasked_warning(sorted(self.unasked)))
        if cells := self.gaps.get("unlabelled_cells"):
            warnings.append(f"Left out {plural(cells, 'cell')} that nobody has labelled since a column was added.")
        if unknown := sorted(+self._unknown):
            warnings.append(f"Not scored, as the schema has no such table or column: {some(unknown)}.")
        return warnings

    @property
    def warnings(self) -> list[str]:
        warnings = self.counted_warnings
        if self.undecided:
            cases = self.select(Selection("undecided"))
            warnings.append(undecided_warning("cell", [f"{each.document} ({each.read})" for each in cases]))
        return warnings + self._unpaired()

    def _unpaired(self) -> list[str]:
        return [
            f"{document.subject.name} counts as an error. {each.error}"
            for document in (self.documents if self.failed else ())
            for each in document.tables
            if each.state == "unpaired"
        ]

    def _compared_with(self, letters: str) -> Iterator[Compared]:
        """Yields the tables of the documents that have a cell with one of these letters."""
        for document in self.documents:
            if any(letter in each.cells for each in document.tables for letter in letters):
                yield from compared_tables(document)

    def to_json(self) -> dict[str, Any]:
        left_out = {reason: self.left_out[reason] for reason in ("unchecked", "unlabelled", "unread")}
        if self.undecided:
            left_out["undecided"] = self.undecided
        failures = [failure for each in self._compared_with(FAILING) for failure in each.failures_json()]
        return TableScoresJson(**self._common_json(), failures=failures, left_out=left_out | self.gaps).as_json()

    def summary(self) -> TableSummaryJson:
        if self.gaps:
            return TableSummaryJson(**self._common_json(), left_out=self.gaps)
        return TableSummaryJson(**self._common_json())

    def _common_json(self) -> dict[str, Any]:
        loose = [match for each in self._compared_with(LOOSE) for match in each.loose_json()]
        return {
            **({"loose": loose} if loose else {}),
            **self.hits().shares(),
            "cells": TableCellsJson(**self.cells()),
            "rows": TableRowsJson(**self.rows()),
            "tables": [self._table_json(table) for table in self.schema.tables],
            "errors": {each.document: each.why for each in self.errors},
            "warnings": self.warnings,
        }

    def _table_json(self, table: TableDef) -> TableJson:
        return TableJson(
            table=table.name,
            documents=self._scored[table.name],
            cells=TableCellsJson(**self.cells(table.name)),
            rows=TableRowsJson(**self.rows(table.name)),
            columns=[self._column_json(table.name, each.name) for each in table.columns],
            **self.hits(table.name).shares(),
        )

    def _column_json(self, table: str, column: str) -> ColumnJson:
        cells = self.cells(table, column)
        return ColumnJson(column=column, **cells, **_hits(cells).shares())

    def loose_texts(self) -> list[str]:
        """Returns the list of the loose matches for the terminal, if there are any."""
        cases = self.select(Selection(loose=True)) if "loose" in self.cells() else []
        return [loose_text(cases, len(cases))] if cases else []

    def text(self) -> str:
        return "\n\n".join([counted_text(self), *self.loose_texts()])


def _by_verdict(letters: Counter[str], verdicts: Mapping[str, str]) -> Counter[str]:
    total = Counter[str]()
    for letter, verdict in verdicts.items():
        total[verdict] += letters[letter]
    return total


def _cell_counts(letters: Counter[str]) -> dict[str, int]:
    total = _by_verdict(letters, CELL_LETTERS)
    counts: dict[str, int] = {"true": sum(total[each] for each in _TRUE_CELLS)}
    counts.update((each, total[each]) for each in LOOKS)
    return counts | {"loose": letters[LOOSE]} if letters[LOOSE] else counts


def unasked_warning(names: list[str]) -> str:
    return f"Left out as not asked, since they came after the run: {some(names)}. Run the reader again."
