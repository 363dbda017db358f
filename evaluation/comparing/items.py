"""One document's cells and rows one by one, and those that one run has right and another not."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from evaluation.comparing.cells import EXTRA, RIGHT_LETTERS, TableScope, counted_tables
from evaluation.scoring.cases import CHANGED, Case
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.table_cases import compared_tables
from evaluation.scoring.table_verdicts import CELL_LETTERS, NO_CELL, ROW_LETTERS, TableVerdicts
from projects.pairing.row_pairing import ItemPair


class TableItem(NamedTuple):
    """A cell or, with no column, a row."""

    verdicts: TableVerdicts
    pair: ItemPair
    column: str | None
    letter: str

    @property
    def table(self) -> str:
        return self.verdicts.table.name

    @property
    def scope(self) -> TableScope:
        return TableScope("cells" if self.column else "rows", self.table, self.column)

    @property
    def verdict(self) -> str:
        if self.verdicts.error is not None:
            return "error"
        return CELL_LETTERS[self.letter] if self.column else ROW_LETTERS[self.letter]


class ItemChange(NamedTuple):
    """A cell or row that one run has right and the other not. A side is None where that run rightly has nothing."""

    before: TableItem | None
    after: TableItem | None

    @property
    def item(self) -> TableItem:
        item = self.after or self.before
        assert item
        return item


def items_in(document: DocumentScore, scope: TableScope) -> Iterator[TableItem]:
    for verdicts in counted_tables(document):
        columns, letters = _letters(verdicts, scope)
        for at, letter in enumerate(letters):
            row, column = divmod(at, len(columns))
            if letter != NO_CELL and scope.holds(verdicts.table.name, columns[column]):
                yield TableItem(verdicts, verdicts.items[row], columns[column], letter)


def lost(earlier: DocumentScore, later: DocumentScore, scope: TableScope) -> list[ItemChange]:
    """Returns those of all `CELLS` or all `ROWS` of one document that only the earlier run has right.

    Extra cells and rows have no counterpart in another run, so those of a column count by how many more there are.
    """
    before = {each.table.name: each for each in earlier.tables}
    tables = [(before.get(each.table.name), each) for each in counted_tables(later)]
    changes = [change for old, new in tables if old for change in _no_longer_right(old, new, scope)]
    if all(each.error is None for each in earlier.tables):
        changes += [change for old, new in tables for change in _more_extras(old, new, scope)]
    return changes


def _letters(verdicts: TableVerdicts, scope: TableScope) -> tuple[list[str | None], str]:
    """Returns what each pair has a letter for, which is its columns or None for its row, and all those letters."""
    if scope.unit == "cells":
        return [column.name for column in verdicts.table.columns], verdicts.cells
    return [None], verdicts.rows


def _no_longer_right(old: TableVerdicts, new: TableVerdicts, scope: TableScope) -> Iterator[ItemChange]:
    right = RIGHT_LETTERS[scope.unit]
    no_loss = right + NO_CELL + EXTRA
    _, old_letters = _letters(old, scope)
    columns, letters = _letters(new, scope)
    failing = [at for at, letter in enumerate(letters) if letter not in no_loss]
    old_rows = {pair[:2]: row for row, pair in enumerate(old.items)} if failing else {}
    for at in failing:
        row, column = divmod(at, len(columns))
        old_row = old_rows.get(new.items[row][:2])
        if old_row is not None and (letter := old_letters[old_row * len(columns) + column]) in right:
            before = TableItem(old, old.items[old_row], columns[column], letter)
            yield ItemChange(before, TableItem(new, new.items[row], columns[column], letters[at]))


def _more_extras(old: TableVerdicts | None, new: TableVerdicts, scope: TableScope) -> Iterator[ItemChange]:
    if extras := _extras(new, scope):
        allowed = Counter(each.column for each in _extras(old, scope)) if old else Counter()
        by_column = defaultdict(list)
        for item in extras:
            by_column[item.column].append(item)
        for column, items in by_column.items():
            yield from (ItemChange(None, each) for each in items[allowed[column] :])


def _extras(verdicts: TableVerdicts, scope: TableScope) -> list[TableItem]:
    if EXTRA not in verdicts.cells and EXTRA not in verdicts.rows:
        return []
    columns, letters = _letters(verdicts, scope)
    places = (divmod(at, len(columns)) for at, letter in enumerate(letters) if letter == EXTRA)
    return [TableItem(verdicts, verdicts.items[row], columns[column], EXTRA) for row, column in places]


class ItemCases:
    """Makes the cases of one document's cells and rows, for which it fetches their labels and answers."""

    def __init__(self, document: DocumentScore) -> None:
        self._errors = [each.error for each in document.tables if each.error is not None]
        self._pairs = {
            (compared.table.name, (pair.within, pair.true_number, pair.read_number)): (compared, pair)
            for compared in (*compared_tables(document), *compared_tables(document, failed=True))
            for pair in compared.pairs
        }

    def case(self, item: TableItem) -> Case:
        compared, pair = self._pairs.get((item.table, item.pair), (None, None))
        if compared is None or pair is None or (item.column and item.column not in pair.cells):
            return CHANGED
        case = compared.cell_case(pair, item.column) if item.column else compared.row_case(pair)
        return case if item.verdicts.error is None else case._replace(verdict="error", why=self._errors[-1])

    def row_title(self, item: TableItem) -> str:
        found = self._pairs.get((item.table, item.pair))
        return found[1].title if found else "a row that has changed"
