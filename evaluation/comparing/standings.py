"""Each run's figures on the documents that the runs share, and their order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from evaluation.comparing.cells import CELLS, ROWS, WHOLE_ROWS, Tables, TableScope, count_in
from evaluation.comparing.counted import RIGHT, is_judged, is_printed
from evaluation.comparing.review import ReviewPoint, review_curve
from evaluation.comparing.shapes import ReviewPointJson, StandingJson, StandingSharesJson
from evaluation.runs.figures import Timing, significant
from evaluation.scoring.intervals import Share, clustered_share, share
from evaluation.scoring.outcomes import COUNTED, DocumentScore
from schema.fields import Schema
from schema.runs import Run
from schema.values.verdicts import Outcome


class StandingCounts(NamedTuple):
    """The counts of one document or many. Errors and undecided values stay in `printed`, `absent` and `judged`."""

    documents: int = 0
    judged: int = 0
    complete: int = 0
    errors: int = 0
    printed: int = 0
    correct: int = 0
    wrong: int = 0
    missing: int = 0
    absent: int = 0
    correct_absent: int = 0
    invented: int = 0
    undecided: int = 0

    @classmethod
    def of(cls, document: DocumentScore) -> "StandingCounts":
        outcomes = [verdict.outcome for verdict in document.verdicts.values()]
        printed = sum(is_printed(document, name) for name in document.verdicts)
        absent = sum(outcome in COUNTED for outcome in outcomes) - printed
        return cls(
            documents=1,
            judged=is_judged(document),
            complete=bool(document.complete),
            errors=document.error is not None,
            printed=printed,
            correct=outcomes.count("correct"),
            wrong=outcomes.count("wrong"),
            missing=outcomes.count("missing"),
            absent=absent,
            correct_absent=outcomes.count("correct_absent"),
            invented=outcomes.count("invented"),
            undecided=outcomes.count("undecided"),
        )

    @classmethod
    def total(cls, document_counts: Iterable["StandingCounts"]) -> "StandingCounts":
        return cls(*map(sum, zip(*document_counts, strict=True)))


@dataclass
class Standing:
    """One run in a comparison."""

    run: Run
    schema: Schema
    documents: Sequence[DocumentScore]
    """The shared ones, in the same order for every run."""
    document_counts: Sequence[StandingCounts]
    """The counts of each of those documents."""
    covered: int
    """How many documents the run is scored on when it stands alone."""
    timing: Timing
    confidence: Callable[[DocumentScore], float | None]
    """Returns the confidence of a document's least sure answer."""
    rank: int = 1
    trade_off: str = ""
    """Set where it is better than another run on fields and worse on tables, or the reverse."""

    @property
    def name(self) -> str:
        return self.run.name

    @cached_property
    def counts(self) -> StandingCounts:
        return StandingCounts.total(self.document_counts)

    @cached_property
    def tables(self) -> Tables:
        return Tables(self.documents)

    @property
    def cells(self) -> Share:
        """The share of the true cells that match."""
        return self.share_of(CELLS)

    @property
    def rows(self) -> Share:
        """The share of the true rows that were found."""
        return self.share_of(ROWS)

    def share_of(self, scope: TableScope) -> Share:
        if scope not in self._shares:
            counts = (count_in(each.tables, scope) for each in self.documents if each.tables)
            self._shares[scope] = clustered_share((each.right, each.true) for each in counts)
        return self._shares[scope]

    @cached_property
    def _shares(self) -> dict[TableScope, Share]:
        return {}

    @cached_property
    def field_merit(self) -> tuple[int, ...]:
        """What ranks it on fields, the higher the better. Only an absence answered rightly counts as not invented."""
        counts = self.counts
        if not counts.complete:  # or a reader that answers nothing would lead, as it invents nothing
            return 0, counts.correct + counts.correct_absent, counts.correct_absent
        return counts.complete, counts.correct_absent, counts.correct

    @property
    def cell_merit(self) -> Fraction:
        """The share of the cells that match, among the true and the extra ones."""
        cells = self.tables.count(CELLS)
        return Fraction(cells.right, cells.true + cells.extra or 1)

    @cached_property
    def table_merit(self) -> tuple[Fraction | int, ...]:
        """What ranks it on tables, the higher the better."""
        cells, rows, whole = map(self.tables.count, (CELLS, ROWS, WHOLE_ROWS))
        return self.cell_merit, whole.right, rows.right, -self.tables.errors, -cells.extra

    @cached_property
    def complete(self) -> Share:
        return share(self.counts.complete, self.counts.judged)

    @cached_property
    def correct(self) -> Share:
        """The share of the printed values that are correct."""
        return clustered_share((each.correct, each.printed) for each in self.document_counts)

    @cached_property
    def invented(self) -> Share:
        """The share of the absent values that were invented."""
        return clustered_share((each.invented, each.absent) for each in self.document_counts)

    @cached_property
    def right_by_field(self) -> Counter[str]:
        """How many values of each field are correct or correctly absent."""
        return self.count_by_field(RIGHT)

    @cached_property
    def by_field(self) -> dict[str, StandingCounts]:
        """Each field's `printed`, `correct`, `absent` and `invented`, as the matrix counts them."""
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for (field, outcome, printed), number in self._outcomes.items():
            if outcome in COUNTED:
                counts[field]["printed" if printed else "absent"] += number
                counts[field]["correct"] += number * (outcome == "correct")
                counts[field]["invented"] += number * (outcome == "invented")
        return defaultdict(StandingCounts, {field: StandingCounts(**own) for field, own in counts.items()})

    def count_by_field(self, outcomes: Collection[Outcome]) -> Counter[str]:
        """Returns how many values of each field have one of these outcomes."""
        counts = Counter[str]()
        for (field, outcome, _), number in self._outcomes.items():
            if outcome in outcomes:
                counts[field] += number
        return counts

    @cached_property
    def _outcomes(self) -> Counter[tuple[str, Outcome, bool]]:
        """How many values there are by field, by outcome and by whether they are printed."""
        return Counter(
            (document.row(name), verdict.outcome, is_printed(document, name))
            for document in self.documents
            for name, verdict in document.verdicts.items()
        )

    @cached_property
    def review(self) -> list[ReviewPoint]:
        """The review curve, which is empty for a reader that gives no confidences."""
        return review_curve(self.documents, self.confidence)

    @property
    def time_text(self) -> str:
        """The time for a page, in words."""
        if self.timing.median is not None:
            return f"{significant(self.timing.median)} s"
        return "cached" if self.timing.cached else "not timed"

    @property
    def cost_text(self) -> str:
        """The cost of a page, in words."""
        if self.timing.cost_per_page is None:
            return "unknown"
        return self.timing.page_cost_text + (", partly unknown" if self.timing.unpriced else "")

    def shape(self) -> StandingJson:
        cost = self.timing.cost_per_page
        counts: dict[str, Any] = self.counts._asdict()
        shares = {"complete": self.complete, "correct": self.correct, "invented": self.invented}
        if self.tables.documents:
            counts["tables"] = self.tables.shape()
            shares |= {"cells": self.cells, "rows": self.rows}
        return StandingJson(
            name=self.name,
            rank=self.rank,
            trade_off=self.trade_off or None,
            reader=self.run.setup.reader,
            state=self.run.state,
            covered=self.covered,
            shares=StandingSharesJson(**{name: each.shape() for name, each in shares.items()}),
            seconds_per_page=self.timing.median,
            cost_per_page=None if cost is None else float(cost),
            currency=self.timing.currency,
            review=[ReviewPointJson(**point._asdict()) for point in self.review],
            **counts,
        )


class Lead(NamedTuple):
    """How one run stands to another: 1 for better, 0 for level and -1 for worse."""

    fields: int
    tables: int

    @classmethod
    def of(cls, run: Standing, other: Standing) -> "Lead":
        fields = (run.field_merit > other.field_merit) - (run.field_merit < other.field_merit)
        tables = (run.table_merit > other.table_merit) - (run.table_merit < other.table_merit)
        return cls(fields, tables)

    @property
    def is_mixed(self) -> bool:
        return self.fields * self.tables < 0

    @property
    def is_behind(self) -> bool:
        """Whether it is worse on one, and no better on the other."""
        return self.fields + self.tables < 0

    @property
    def text(self) -> str:
        words = {1: "better", 0: "level", -1: "worse"}
        return f"{words[self.fields]} on fields and {words[self.tables]} on tables"


def ranked(standings: Sequence[Standing]) -> list[Standing]:
    """Gives each standing its rank, and returns them, the best first.

    A rank is one more than the number of runs ahead.
    """
    ranks = {each.name: 1 + sum(Lead.of(each, other).is_behind for other in standings) for each in standings}
    ordered = sorted(standings, key=lambda each: (ranks[each.name], -_right(each), each.counts.errors))
    for each in ordered:
        each.rank = ranks[each.name]
        each.trade_off = _trade_off(each, ordered)
    return ordered


def _right(standing: Standing) -> int:
    return standing.counts.correct + standing.tables.count(CELLS).right


def _trade_off(standing: Standing, others: Sequence[Standing]) -> str:
    """Returns in words its trade-off against the best-placed run with which it has one, or nothing."""
    leads = ((Lead.of(standing, other), other.name) for other in others)
    return next((f"{lead.text} than {name}" for lead, name in leads if lead.is_mixed), "")
