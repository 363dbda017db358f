"""Tables, counted cell by cell and row by row."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any

from pydantic import Field

from evaluation.scoring.cases import Case, Selection, failures_first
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
from evaluation.scoring.labelled_readings import LabelledReading, labelled_readings
from evaluation.scoring.precision import F1_COLUMNS, Hits
from evaluation.scoring.shapes import (
    ColumnJson,
    TableCellsJson,
    TableJson,
    TableRowsJson,
    TableScoresJson,
    TableSummaryJson,
)
from evaluation.scoring.table_cases import ROW_WORDS, Compared
from projects.answer_locales import ScoredDocument
from projects.pairing.row_pairing import CellVerdict, RowPair, pair_document_rows, rows_given
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.answers import Reading
from schema.errors import Refusal
from schema.fields import Schema, TableDef
from schema.labels import Slot, TableLabel, Truth
from schema.model import Model
from schema.runs import Run
from schema.values.unasked import Unasked
from schema.values.verdicts import Outcome, undecided_warning
from schema.wording import plural, some

LOOKS: dict[CellVerdict, Outcome] = {"match": "correct", "wrong": "wrong", "missing": "missing", "extra": "invented"}
"""The outcome of a field whose sign and colour each verdict takes."""
_VERDICTS: dict[str, str] = {outcome: verdict for verdict, outcome in LOOKS.items()}
ALL_CELLS = "all cells"
_TRUE_CELLS = ("match", "wrong", "missing")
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
_WHY_LEFT_OUT = {
    "unchecked": ("unchecked", "Left out until someone checks every row, and that these are all the rows."),
    "unlabelled": ("unlabelled", "Left out until someone labels and checks it."),
    "unread": ("not read", "Left out: this run has not read the document."),
    "unlabelled_cells": ("unlabelled", "Left out until someone fills the cell, or says that it is empty."),
    "not_asked": ("not asked", "Left out: the table came after the run, so the reader was not asked for it."),
    "cells_not_asked": ("not asked", "Left out: the column came after the run, so the reader was not asked for it."),
}
"""A case's verdict and its explanation, by the reason."""
_GAPS = ("unlabelled_cells", "not_asked", "cells_not_asked")
"""The reasons for which something within the checked tables is left out."""


class Options(Model):
    repeat: int = 1
    class_name: str | None = Field(default=None, alias="class", description="Only the documents of this class")


def _hits(cells: Mapping[str, int]) -> Hits:
    return Hits(cells["match"], cells["wrong"], cells["missing"], cells["extra"])


class TableScores:
    def __init__(self, schema: Schema, documents: Iterable[LabelledReading]) -> None:
        self.schema = schema
        self.compared: list[Compared] = []
        self.errors: list[Case] = []
        self.left_out: defaultdict[str, list[Case]] = defaultdict(list)
        self._cells: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._rows: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._unknown: set[str] = set()
        self._unpaired: list[str] = []
        self._answered: set[str] = set()
        self.unasked: set[str] = set()
        """The checked tables, and columns as table.column, that the run was not asked for."""
        for document in documents:
            self._add(*document)

    def _add(self, subject: ScoredDocument, truth: Truth, reading: Reading | None, unasked: Unasked) -> None:
        schema = truth.own_schema(self.schema)
        if reading:
            given, unknown = rows_given(schema, reading, self.schema.tables)
            self._unknown |= unknown
            self._answered.update(given)
        error = None
        for table in schema.tables:
            label, slot = truth.tables.get(table.name), Slot(table.name)
            if label is None:
                self._leave_out("unlabelled", subject, slot)
            elif not label.checked:
                self._leave_out("unchecked", subject, slot)
            elif reading is None:
                self._leave_out("unread", subject, slot)
            elif reading.error is not None:
                error = Case.of(subject, slot, "error", True, reading.error)
            elif table.name in unasked.names:
                self.unasked.add(table.name)
                self._leave_out("not_asked", subject, slot)
            else:
                self._leave_out_cells(subject, table, label, unasked.columns_of(table.name))
                asked = unasked.left_out_of(truth).tables[table.name]
                error = self._compare(schema, subject, table, asked, reading) or error
        if error:
            self.errors.append(error)

    def _compare(
        self, schema: Schema, subject: ScoredDocument, table: TableDef, label: TableLabel, reading: Reading
    ) -> Case | None:
        """Pairs and counts one table's rows. Returns the error if they can't be paired."""
        try:
            pairs = pair_document_rows(schema, subject, table, label, reading)
        except Refusal as refusal:
            self._unpaired.append(f"{subject.name} counts as an error. {refusal}")
            return Case.of(subject, Slot(table.name), "error", True, str(refusal))
        self._count(Compared(subject, table, pairs))
        return None

    def _leave_out(self, reason: str, subject: ScoredDocument, slot: Slot) -> None:
        verdict, why = _WHY_LEFT_OUT[reason]
        self.left_out[reason].append(Case.left_out(subject, slot, verdict, why))

    def _leave_out_cells(self, subject: ScoredDocument, table: TableDef, label: TableLabel, unasked: set[str]) -> None:
        for row in label.rows:
            for column in row.unlabelled:
                self._leave_out("unlabelled_cells", subject, Slot(table.name, row.id, column))
            for column in sorted(unasked.intersection(row.cells)):
                self.unasked.add(f"{table.name}.{column}")
                self._leave_out("cells_not_asked", subject, Slot(table.name, row.id, column))

    @property
    def gaps(self) -> dict[str, int]:
        """How much of the checked tables is left out, by each reason that applies."""
        return {reason: len(self.left_out[reason]) for reason in _GAPS if self.left_out.get(reason)}

    def _count(self, compared: Compared) -> None:
        self.compared.append(compared)
        table = compared.table
        for pair in compared.pairs:
            self._rows[table.name][pair.verdict] += 1
            for name, cell in pair.cells.items():
                self._cells[table.name, name][cell.verdict] += 1
                if cell.loose:
                    self._cells[table.name, name]["loose"] += 1
                if cell.verdict == "undecided":
                    self.left_out["undecided"].append(compared.cell_case(pair, name))

    @property
    def undecided(self) -> int:
        """The cells whose verdict would rest on a guess. They are in no count, and fail every gate."""
        return len(self.left_out.get("undecided", ()))

    def cells(self, table: str | None = None, column: str | None = None) -> dict[str, int]:
        """Counts the cells by verdict. `true` is `match`, `wrong` and `missing` together.

        If only a looser rule allowed some of the matches, `loose` says how many.
        """
        total = Counter[str]()
        for (its_table, its_column), counter in self._cells.items():
            if table in (None, its_table) and column in (None, its_column):
                total += counter
        return _cell_counts(total)

    def cells_in(self, documents: Container[int]) -> dict[str, int]:
        """Counts the cells of these documents, as `cells` does."""
        pairs = (pair for each in self.compared if each.subject.key in documents for pair in each.pairs)
        cells = [cell for pair in pairs for cell in pair.cells.values()]
        total = Counter[str](cell.verdict for cell in cells)
        total["loose"] = sum(bool(cell.loose) for cell in cells)
        return _cell_counts(total)

    def hits(self, table: str | None = None, column: str | None = None) -> Hits:
        return _hits(self.cells(table, column))

    def rows(self, table: str | None = None) -> dict[str, int]:
        """Counts the rows. `found` ones have a partner, and in the `whole` ones among them every cell matches."""
        total = sum((each for name, each in self._rows.items() if table in (None, name)), Counter[str]())
        found = total["whole"] + total["found"]
        return {
            "true": found + total["missing"],
            "found": found,
            "whole": total["whole"],
            "missing": total["missing"],
            "extra": total["extra"],
        }

    def _line(self, table: str, column: str) -> str:
        return column if len(self.schema.tables) == 1 else f"{table}.{column}"

    def _pairs(self) -> Iterator[tuple[Compared, RowPair]]:
        return ((compared, pair) for compared in self.compared for pair in compared.pairs)

    def select(self, selection: Selection) -> list[Case]:
        if selection.what == "values":
            return failures_first(self._cell_cases(selection))
        if selection.what == "rows":
            rows = [compared.row_case(pair) for compared, pair in self._pairs() if selection.takes(None, pair.verdict)]
            return sorted(rows, key=lambda each: (not each.failed, each.verdict == ROW_WORDS["found"]))
        return self.errors if selection.what == "errors" else self.left_out.get(selection.what, [])

    def _cell_cases(self, selection: Selection) -> Iterator[Case]:
        return (
            compared.cell_case(pair, column)
            for compared, pair in self._pairs()
            if selection.document in (None, compared.subject.key)
            for column, cell in pair.cells.items()
            if selection.takes(self._line(compared.table.name, column), cell.verdict)
            and (cell.loose or not selection.loose)
        )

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

    def left_out_figures(self) -> list[Figure]:
        return left_out_counts(self.left_out, _LEFT_OUT)

    def gap_figures(self) -> list[Figure]:
        """Returns the figures for what is left out within the checked tables."""
        return left_out_counts(self.left_out, {reason: _LEFT_OUT[reason] for reason in _GAPS})

    def _counted_lines(self) -> list[tuple[str | None, dict[str, int]]]:
        lines = [
            (self._line(table.name, column.name), self.cells(table.name, column.name))
            for table in self.schema.tables
            for column in table.columns
            if (table.name, column.name) in self._cells
        ]
        return [*lines, (None, self.cells())]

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
            shares = _hits(counts).cells(Selection(field=line), line or ALL_CELLS, _VERDICTS)
            rows.append(MatrixRow(line or ALL_CELLS, [*((each,) for each in figures), *shares], summary=line is None))
        loose = {line: counts.get("loose", 0) for line, counts in lines}
        return with_loose_column(Matrix([*LOOKS, *F1_COLUMNS], rows), loose)

    @property
    def why_empty(self) -> str:
        """What to do if nothing was scored."""
        if self.compared or self.errors:
            return ""
        if not self.schema.tables:
            return "The schema has no table. Add one to score line items."
        if "not_asked" in self.left_out:
            return "This run was not asked for any table that is checked. Run the reader again."
        if "unread" in self.left_out:
            return "This run has read no document whose table is checked. Run the reader again."
        return "No table is checked yet. Label a document's rows, or say that it has none, and check the table."

    @property
    def warnings(self) -> list[str]:
        warnings = [
            f"The run has nothing under the name {name}, which counts as no rows. The reader may not read tables."
            for name in dict.fromkeys(each.table.name for each in self.compared)
            if name not in self._answered
        ]
        if self.unasked:
            warnings.append(unasked_warning(sorted(self.unasked)))
        if cells := self.gaps.get("unlabelled_cells"):
            warnings.append(f"Left out {plural(cells, 'cell')} that nobody has labelled since a column was added.")
        if self._unknown:
            warnings.append(f"Not scored, as the schema has no such table or column: {some(sorted(self._unknown))}.")
        if undecided := self.left_out.get("undecided"):
            warnings.append(undecided_warning("cell", [f"{each.document} ({each.read})" for each in undecided]))
        return warnings + self._unpaired

    def to_json(self) -> dict[str, Any]:
        left_out = {reason: len(self.left_out.get(reason, ())) for reason in ("unchecked", "unlabelled", "unread")}
        if self.undecided:
            left_out["undecided"] = self.undecided
        failures = [failure for each in self.compared for failure in each.failures_json()]
        return TableScoresJson(**self._common_json(), failures=failures, left_out=left_out | self.gaps).as_json()

    def summary(self) -> TableSummaryJson:
        if self.gaps:
            return TableSummaryJson(**self._common_json(), left_out=self.gaps)
        return TableSummaryJson(**self._common_json())

    def _common_json(self) -> dict[str, Any]:
        loose = [match for each in self.compared for match in each.loose_json()]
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
            documents=sum(each.table.name == table.name for each in self.compared),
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


def _cell_counts(total: Counter[str]) -> dict[str, int]:
    counts: dict[str, int] = {"true": sum(total[each] for each in _TRUE_CELLS)}
    counts.update((each, total[each]) for each in LOOKS)
    return counts | {"loose": total["loose"]} if total["loose"] else counts


def unasked_warning(names: list[str]) -> str:
    return f"Left out as not asked, since they came after the run: {some(names)}. Run the reader again."


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> TableScores:
    schema, documents = project.schema, labelled_readings(project, run, options.repeat, monitor)
    if options.class_name is not None:
        wanted = schema.class_named(options.class_name)
        documents = (each for each in documents if each.truth.class_name(schema) == wanted)
    return TableScores(schema, documents)
