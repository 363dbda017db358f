"""The JSON of `score`, and of the metric `tables`."""

from evaluation.scoring.intervals import ShareJson
from schema.model import Shape
from schema.values.loose import LooseRule
from schema.values.verdicts import Outcome


class CountsJson(Shape):
    printed: int
    correct: int
    exact: int
    missing: int
    wrong: int
    correct_absent: int
    invented: int
    loose: int = 0
    """Of the correct ones, those that only a looser rule allowed. It is left out where there are none."""


class F1Json(Shape):
    precision: float | None
    recall: float | None
    f1: float | None


# The `_Of` classes are bases only so that their members come first: pydantic starts with the last base's.
class _OfField(Shape):
    field: str


class _OfSlice(Shape):
    slice: str


class FieldJson(F1Json, CountsJson, _OfField):
    share: ShareJson


class SliceCellJson(CountsJson, _OfSlice, _OfField):
    """One field in one slice."""


class CellJson(SliceCellJson):
    share: ShareJson


class DocumentCountsJson(Shape):
    scored: int
    complete: int
    errors: int
    judged: int


class SharesJson(Shape):
    correct: ShareJson
    exact: ShareJson
    complete: ShareJson


class SliceJson(DocumentCountsJson, _OfSlice):
    shares: SharesJson


class LeftOutJson(Shape):
    unchecked: int
    unlabelled: int
    unread_documents: int
    undecided: int = 0
    unread_tests: int = 0
    not_asked: int = 0


class DocumentJson(Shape):
    complete: bool | None
    fields: dict[str, Outcome]
    tests: list[str] = []
    error: str | None = None


class LooseMatchJson(Shape):
    document: str
    field: str
    """For a cell, as `table.column`."""
    row: int | None = None
    rule: LooseRule
    true: str
    read: str


class TableCellsJson(Shape):
    true: int
    match: int
    wrong: int
    missing: int
    extra: int
    loose: int = 0


class ClassJson(SliceJson):
    totals: CountsJson
    cells: TableCellsJson | None = None


class TableRowsJson(Shape):
    true: int
    found: int
    whole: int
    missing: int
    extra: int


class _OfColumn(Shape):
    column: str


class ColumnJson(F1Json, TableCellsJson, _OfColumn):
    pass


class _OfTable(Shape):
    table: str


class TableJson(F1Json, _OfTable):
    documents: int
    cells: TableCellsJson
    rows: TableRowsJson
    columns: list[ColumnJson]


class FailedCellJson(Shape):
    document: str
    table: str
    row: int | None
    read_row: int | None
    column: str
    verdict: str
    true: str | None
    read: str | None


class _TableCounts(F1Json):
    cells: TableCellsJson
    rows: TableRowsJson
    tables: list[TableJson]
    loose: list[LooseMatchJson] = []


class TableScoresJson(_TableCounts):
    """What the metric `tables` gives."""

    failures: list[FailedCellJson]
    errors: dict[str, str]
    left_out: dict[str, int]
    warnings: list[str]


class TableSummaryJson(_TableCounts):
    """What the plain score says of tables: the counts, without the failing cells."""

    errors: dict[str, str]
    warnings: list[str]
    left_out: dict[str, int] = {}


class ScoresJson(F1Json):
    """Its own `precision`, `recall` and `f1` are of values and cells together."""

    totals: CountsJson
    documents: DocumentCountsJson
    cells: list[CellJson]
    """They add up to `totals`."""
    fields: list[FieldJson]
    """The sums over all document types."""
    all_fields: F1Json
    slices: list[SliceJson]
    classes: list[ClassJson] = []
    shares: SharesJson
    tables: TableSummaryJson | None = None
    loose: list[LooseMatchJson] = []
    left_out: LeftOutJson
    warnings: list[str]
    per_document: dict[str, DocumentJson]
