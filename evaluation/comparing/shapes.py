"""The JSON of a comparison, as `compare --json` prints it."""

from typing import TypedDict

from evaluation.scoring.intervals import ShareJson
from schema.model import Shape


class CellCountsJson(Shape):
    true: int
    match: int
    wrong: int
    extra: int


class RowCountsJson(Shape):
    true: int
    found: int
    whole: int
    extra: int


class TableTotalsJson(Shape):
    cells: CellCountsJson
    rows: RowCountsJson


class StandingSharesJson(Shape):
    complete: ShareJson
    correct: ShareJson
    invented: ShareJson
    cells: ShareJson | None = None
    """Only where tables are checked, as is `rows`."""
    rows: ShareJson | None = None


class ReviewPointJson(Shape):
    confidence: float
    passed: int
    share: float
    errors: int
    faulty: int


class StandingJson(Shape):
    name: str
    rank: int
    trade_off: str | None
    reader: str
    state: str
    covered: int
    documents: int
    judged: int
    complete: int
    errors: int
    printed: int
    correct: int
    wrong: int
    missing: int
    absent: int
    correct_absent: int
    invented: int
    undecided: int
    tables: TableTotalsJson | None = None
    """Only where tables are checked."""
    shares: StandingSharesJson
    seconds_per_page: float | None
    cost_per_page: float | None
    currency: str | None
    review: list[ReviewPointJson]


class ComparedFieldJson(Shape):
    field: str
    scored: int
    right: dict[str, int]
    """By run."""


class ComparedTableJson(Shape):
    unit: str
    table: str | None
    column: str | None
    true: int
    right: dict[str, int]
    """By run, as is `extra`."""
    extra: dict[str, int]


class ValueAnswerJson(TypedDict):
    outcome: str
    value: str | None


class ValueChangeJson(TypedDict):
    document: str
    field: str
    true: str | None
    before: ValueAnswerJson
    after: ValueAnswerJson


class ItemAnswerJson(TypedDict):
    verdict: str
    value: str | None


class ItemChangeJson(TypedDict):
    """A cell or, with no column, a row. A side is null where that run rightly has nothing."""

    document: str
    table: str
    row: int | None
    column: str | None
    true: str | None
    before: ItemAnswerJson | None
    after: ItemAnswerJson | None


class ChangesJson(TypedDict):
    """These are plain dicts, as models for a big set's changes would take twice the memory."""

    documents: list[str]
    fields: dict[str, int]
    values: list[ValueChangeJson]
    cells: list[ItemChangeJson]
    rows: list[ItemChangeJson]


class PairedDifferenceJson(Shape):
    net: int
    low: int
    high: int
    documents: int
    up: int
    down: int
    p: float
    clear: bool


class LeadJson(Shape):
    fields: int
    tables: int


class RunPairJson(Shape):
    """After these come `fixed` and `broke`, each a `ChangesJson`."""

    before: str
    after: str
    verdict: str
    sentences: list[str]
    lead: LeadJson
    complete: PairedDifferenceJson
    invented: PairedDifferenceJson
    correct: PairedDifferenceJson
    cells: PairedDifferenceJson | None = None
    """Only where tables are checked, as is `rows`."""
    rows: PairedDifferenceJson | None = None


class ComparisonJson(Shape):
    documents: int
    summary: str
    runs: list[StandingJson]
    fields: list[ComparedFieldJson]
    tables: list[ComparedTableJson]
    pairs: list[RunPairJson]
    warnings: list[str]
