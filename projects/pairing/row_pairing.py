"""Pairs a table's true rows with the rows that a reader gave, and gives each cell its verdict."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple, Protocol, TypeVar

from projects.answer_locales import ScoredDocument
from projects.pairing.column_cells import AnyReadRow, ColumnCells
from projects.pairing.names import match_names, match_parts
from projects.pairing.partners import Partners, find_partners
from projects.pairing.row_weights import ReadRow, RowWeigher
from schema.answers import Answer, Reading
from schema.fields import Schema, TableDef
from schema.labels import Label, Place, Row, TableLabel
from schema.locales import Locale
from schema.nesting.numbering import NumberedRows
from schema.nesting.outline import OutlineItem, read_outline, true_outline
from schema.values.compare import no_locale
from schema.values.loose import LooseRule
from schema.values.slim import AnyAnswer, AnyRow
from schema.values.verdicts import NO_ANSWER, FieldScorer, Outcome, Verdict

_Answer_co = TypeVar("_Answer_co", bound=AnyAnswer, covariant=True)
CellVerdict = Literal["match", "wrong", "missing", "extra", "undecided"]
RowVerdict = Literal["whole", "found", "missing", "extra"]
ItemPair = tuple[str, int | None, int | None]
"""A list's name, and the numbers of the true row and of the reader's that start one of its items."""

CELL_VERDICTS: dict[Outcome, CellVerdict] = {
    "correct": "match",
    "wrong": "wrong",
    "missing": "missing",
    "invented": "extra",
    "undecided": "undecided",
}


class ScoredCell(NamedTuple):
    verdict: CellVerdict
    label: Label | None
    answer: Answer
    loose: LooseRule | None = None
    """It is a match only by this rule."""
    exact: bool = False


class RowPair(NamedTuple):
    """A true row and the reader's, or one of them alone. Rows are numbered from 1, each in its own table."""

    true: Row | None
    true_number: int | None
    read_number: int | None
    cells: dict[str, ScoredCell]
    """By column. A cell that is empty on both sides isn't here, nor is one that is unlabelled."""
    within: str = ""
    """The inner list whose item it is. A row that starts items in several lists is in a pair for each."""
    outline_number: str = ""
    """What the Label tab calls the true item, such as 2.3, if the table has inner lists."""

    @property
    def verdict(self) -> RowVerdict:
        """What became of the row. One with an undecided cell is found, and not whole."""
        if self.true is None or self.read_number is None:
            return "missing" if self.true else "extra"
        return "whole" if all(cell.verdict == "match" for cell in self.cells.values()) else "found"

    @property
    def title(self) -> str:
        return f"row {self.outline_number or self.true_number}" if self.true else f"the reader's row {self.read_number}"

    @property
    def failing_columns(self) -> list[str]:
        return [column for column, cell in self.cells.items() if cell.verdict != "match"]

    @property
    def read_places(self) -> tuple[Place, ...]:
        return tuple(place for cell in self.cells.values() for place in cell.answer.places)


class _WithTables(Protocol[_Answer_co]):
    """A reading, slim or not."""

    @property
    def tables(self) -> Mapping[str, Sequence[Mapping[str, _Answer_co]]]: ...


def rows_given(
    schema: Schema, reading: _WithTables[_Answer_co], of_any_class: Sequence[TableDef] = ()
) -> tuple[dict[str, list[Mapping[str, _Answer_co]]], set[str]]:
    """Returns the reader's rows under the schema's names whatever their case, and the names that are left over."""
    matched = match_parts(schema.tables, reading.tables, of_any_class)
    unknown = set(matched.unknown)
    columns = {table.name: {column.name for column in table.columns} for table in schema.tables}
    tables: dict[str, list[Mapping[str, _Answer_co]]] = {}
    for name, written in matched.spellings.items():
        tables[name] = []
        for row in reading.tables[written]:
            if not columns[name].issuperset(row):
                spellings, others = match_names(columns[name], row)
                row = {column: row[spelling] for column, spelling in spellings.items()}
                unknown.update(f"{name}.{other}" for other in others)
            tables[name].append(row)
    return tables, unknown


def pair_document_rows(
    schema: Schema, subject: ScoredDocument, table: TableDef, label: TableLabel, reading: Reading
) -> list[RowPair]:
    """Pairs the rows of one document's table, in that document's locale."""
    read = rows_given(schema, reading)[0].get(table.name, ())
    shown = cache(lambda: subject.shown_locale(schema, reading))
    return pair_rows(subject.schema_for(schema), table, label.rows, read, shown, subject.habit)


def pair_rows(
    schema: Schema,
    table: TableDef,
    true: Sequence[Row],
    read: Sequence[ReadRow],
    shown: Callable[[], Locale] = no_locale,
    habit: Callable[[], Locale] = no_locale,
) -> list[RowPair]:
    """Pairs the rows, in the true order, with each extra row after the row that the reader gave before it."""
    numbers = _outline_numbers(table, true)
    pairs = []
    for (within, true_number, read_number), verdicts in PairedTable(
        table, column_scorers(schema, table, habit), true, read, shown
    ).judged():
        row = true[true_number - 1] if true_number else None
        labels, answers = row.cells if row else {}, read[read_number - 1] if read_number else {}
        cells = {
            name: ScoredCell(
                CELL_VERDICTS[verdict.outcome],
                labels.get(name),
                answers.get(name, NO_ANSWER),
                verdict.loose,
                verdict.exact,
            )
            for name, verdict in verdicts.items()
        }
        pairs.append(RowPair(row, true_number, read_number, cells, within, numbers.get((within, true_number), "")))
    return pairs


def paired_items(schema: Schema, table: TableDef, true: Sequence[Row], read: Sequence[ReadRow]) -> list[ItemPair]:
    """Returns the pairs of `pair_rows` without verdicts, and so also the parents that have no cell."""
    return PairedTable(table, column_scorers(schema, table), true, read, no_locale).items


def column_scorers(schema: Schema, table: TableDef, habit: Callable[[], Locale] = no_locale) -> list[FieldScorer]:
    return [FieldScorer(schema, column, habit) for column in table.columns]


class PairedTable:
    """One document's true rows and the reader's, paired."""

    def __init__(
        self,
        table: TableDef,
        scorers: Sequence[FieldScorer],
        true: Sequence[AnyRow],
        read: Sequence[AnyReadRow],
        shown: Callable[[], Locale],
    ) -> None:
        self._true = true
        self._columns = [ColumnCells(scorer, true, read, shown) for scorer in scorers]
        self._weighers = {
            name: RowWeigher([each for each in self._columns if each.field.within == name], true, read)
            for name in table.list_names
        }
        true_items, read_items = true_outline(table, true), read_outline(table, read)
        partners = find_partners(table, self._weighers, true_items, read_items)
        self.items = list(_numbered(table, "", partners, true_items, read_items))

    @property
    def by_context(self) -> bool:
        """Whether the pairs, or the verdicts so far, followed from how the page or the reader writes values."""
        return any(column.by_context for column in self._columns)

    def judged(self) -> Iterator[tuple[ItemPair, dict[str, Verdict]]]:
        """Yields each pair that has a cell, with the verdicts by column. Unlabelled and empty cells have none."""
        # A row that the truth lacks is not blamed for a column that no true row has been labelled in.
        for_extras = set.intersection(*(set(row.unlabelled) for row in self._true)) if self._true else set()
        for item in self.items:
            within, true_number, read_number = item
            true, read = true_number - 1 if true_number else None, read_number - 1 if read_number else None
            left_out = for_extras if true is None else self._true[true].unlabelled
            weigher = self._weighers[within]
            verdicts = {
                column.name: verdict
                for column, verdict in zip(weigher.columns, weigher.verdicts(true, read), strict=True)
                if verdict.outcome in CELL_VERDICTS and column.name not in left_out
            }
            if verdicts:
                yield item, verdicts


def _outline_numbers(table: TableDef, true: Sequence[Row]) -> dict[tuple[str, int | None], str]:
    """Returns the numbers of an outline's items, by their list and their row's number."""
    started = NumberedRows(table, true).started if table.lists else ()
    return {(item.list_name, item.row + 1): item.number for items in started for item in items}


def _numbered(
    table: TableDef, name: str, partners: Partners, true: list[OutlineItem], read: list[OutlineItem]
) -> Iterator[ItemPair]:
    """Yields the list and the row numbers of each pair of items, followed by those of its inner lists."""
    lists = table.lists_within(name)
    for own, theirs in _in_order(name, partners, true, read):
        yield name, own.row + 1 if own else None, theirs.row + 1 if theirs else None
        for inner in lists:
            yield from _numbered(table, inner.name, partners, _inner(own, inner.name), _inner(theirs, inner.name))


def _inner(item: OutlineItem | None, name: str) -> list[OutlineItem]:
    return item.inner.get(name, []) if item else []


def _in_order(
    name: str, partners: Partners, true: list[OutlineItem], read: list[OutlineItem]
) -> Iterator[tuple[OutlineItem | None, OutlineItem | None]]:
    """Yields each true item with its partner, and after it the extra items that follow that partner."""
    true_of = {partners[name, item.row]: item.row for item in true if (name, item.row) in partners}
    partner_of = {}
    extras_after: defaultdict[int | None, list[OutlineItem]] = defaultdict(list)
    last_true = None
    for item in read:
        if item.row in true_of:
            last_true = true_of[item.row]
            partner_of[last_true] = item
        else:
            extras_after[last_true].append(item)
    yield from ((None, extra) for extra in extras_after[None])
    for item in true:
        yield item, partner_of.get(item.row)
        yield from ((None, extra) for extra in extras_after[item.row])
