"""Each run's figures on the documents that the runs share, and their order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from evaluation.comparing.cells import CELLS, ROWS, WHOLE_ROWS, Tables, TableScope
from evaluation.comparing.counted import RIGHT, is_judged, is_printed
from evaluation.comparing.review import ReviewPoint, review_curve
from evaluation.runs.figures import Timing, significant
from evaluation.scoring.intervals import Share, clustered_share, share
from evaluation.scoring.outcomes import COUNTED, PRINTED, DocumentScore
from schema.fields import Schema
from schema.runs import Run


class StandingCounts(NamedTuple):
    """Of one document or many. Errors and undecided values stay in `printed`, `absent` and `judged`."""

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
    def of(cls, schema: Schema, document: DocumentScore) -> "StandingCounts":
        outcomes = [verdict.outcome for verdict in document.verdicts.values()]
        printed = sum(is_printed(document, name) for name in document.verdicts)
        absent = sum(outcome in COUNTED for outcome in outcomes) - printed
        correct, wrong, missing = map(outcomes.count, PRINTED)
        correct_absent, invented = outcomes.count("correct_absent"), outcomes.count("invented")
        undecided = outcomes.count("undecided")
        whole = is_judged(schema, document), bool(document.complete), document.error is not None
        return cls(1, *whole, printed, correct, wrong, missing, absent, correct_absent, invented, undecided)

    @classmethod
    def total(cls, tallies: Iterable["StandingCounts"]) -> "StandingCounts":
        return cls(*map(sum, zip(*tallies, strict=True)))


@dataclass(frozen=True)
class Standing:
    run: Run
    schema: Schema
    documents: Sequence[DocumentScore]
    """The shared ones, in the same order for every run."""
    tallies: Sequence[StandingCounts]
    """One for each of them."""
    document_tables: Sequence[Tables]
    """Likewise."""
    covered: int
    """How many documents the run is scored on when it stands alone."""
    timing: Timing
    rank: int = 1
    trade_off: str = ""
    """Set where it is better than another run on fields and worse on tables, or the reverse."""

    @property
    def name(self) -> str:
        return self.run.name

    @cached_property
    def tally(self) -> StandingCounts:
        return StandingCounts.total(self.tallies)

    @cached_property
    def tables(self) -> Tables:
        return Tables.total(self.document_tables)

    @property
    def cells(self) -> Share:
        """Those that match, of the true ones."""
        return self.share_of(CELLS)

    @property
    def rows(self) -> Share:
        """Those that were found, of the true ones."""
        return self.share_of(ROWS)

    def share_of(self, part: TableScope) -> Share:
        if part not in self._shares:
            counts = (each.count(part) for each in self.document_tables if each.documents)
            self._shares[part] = clustered_share((each.right, each.true) for each in counts)
        return self._shares[part]

    @cached_property
    def _shares(self) -> dict[TableScope, Share]:
        return {}

    @cached_property
    def field_merit(self) -> tuple[int, ...]:
        """The higher the better. Only an absence that was answered rightly counts as not invented."""
        tally = self.tally
        if not tally.complete:  # or a reader that answers nothing would lead, as it invents nothing
            return 0, tally.correct + tally.correct_absent, tally.correct_absent
        return tally.complete, tally.correct_absent, tally.correct

    @cached_property
    def table_merit(self) -> tuple[Fraction | int, ...]:
        """The higher the better."""
        cells, rows, whole = map(self.tables.count, (CELLS, ROWS, WHOLE_ROWS))
        right = Fraction(cells.right, cells.true + cells.extra or 1)
        return right, whole.right, rows.right, -self.tables.errors, -cells.extra

    @cached_property
    def complete(self) -> Share:
        return share(self.tally.complete, self.tally.judged)

    @cached_property
    def correct(self) -> Share:
        """Of the printed values."""
        return clustered_share((each.correct, each.printed) for each in self.tallies)

    @cached_property
    def invented(self) -> Share:
        """Of the absent values."""
        return clustered_share((each.invented, each.absent) for each in self.tallies)

    @cached_property
    def right_by_field(self) -> Counter[str]:
        """Correct or correctly absent."""
        return Counter(
            document.row(name)
            for document in self.documents
            for name, verdict in document.verdicts.items()
            if verdict.outcome in RIGHT
        )

    @cached_property
    def by_field(self) -> dict[str, StandingCounts]:
        """`printed`, `correct`, `absent` and `invented`, as the matrix counts them."""
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for document in self.documents:
            for name, verdict in document.verdicts.items():
                if verdict.outcome in COUNTED:
                    own = counts[document.row(name)]
                    own["printed" if is_printed(document, name) else "absent"] += 1
                    own["correct"] += verdict.outcome == "correct"
                    own["invented"] += verdict.outcome == "invented"
        return defaultdict(StandingCounts, {field: StandingCounts(**own) for field, own in counts.items()})

    @cached_property
    def review(self) -> list[ReviewPoint]:
        """Empty for a reader that gives no confidences."""
        return review_curve(self.schema, self.documents, self.document_tables)

    @property
    def time_text(self) -> str:
        """For a page."""
        median = self.timing.median
        return f"{significant(median)} s" if median is not None else "cached" if self.timing.cached else "not timed"

    @property
    def cost_text(self) -> str:
        """For a page."""
        cost = self.timing.cost_per_page
        if cost is None:
            return "unknown"
        return f"{significant(cost)} {self.timing.currency}" + (", partly unknown" if self.timing.unpriced else "")

    def to_json(self) -> dict[str, Any]:
        cost = self.timing.cost_per_page
        shares = ("complete", "correct", "invented", *(("cells", "rows") if self.tables.documents else ()))
        return {
            "name": self.name,
            "rank": self.rank,
            "trade_off": self.trade_off or None,
            "reader": self.run.setup.reader,
            "state": self.run.state,
            "covered": self.covered,
            **self.tally._asdict(),
            **({"tables": self.tables.to_json()} if self.tables.documents else {}),
            "shares": {name: getattr(self, name).to_json() for name in shares},
            "seconds_per_page": self.timing.median,
            "cost_per_page": None if cost is None else float(cost),
            "currency": self.timing.currency,
            "review": [point._asdict() for point in self.review],
        }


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
        """Worse on one, and no better on the other."""
        return self.fields + self.tables < 0

    @property
    def text(self) -> str:
        words = {1: "better", 0: "level", -1: "worse"}
        return f"{words[self.fields]} on fields and {words[self.tables]} on tables"


def ranked(standings: Sequence[Standing]) -> list[Standing]:
    """The best first. A run's rank is one more than the number of runs that it is behind."""
    ranks = {each.name: 1 + sum(Lead.of(each, other).is_behind for other in standings) for each in standings}
    ordered = sorted(standings, key=lambda each: (ranks[each.name], -_right(each), each.tally.errors))
    return [replace(each, rank=ranks[each.name], trade_off=_trade_off(each, ordered)) for each in ordered]


def _right(standing: Standing) -> int:
    return standing.tally.correct + standing.tables.count(CELLS).right


def _trade_off(standing: Standing, others: Sequence[Standing]) -> str:
    """Against the best-placed run with which there is one."""
    leads = ((Lead.of(standing, other), other.name) for other in others)
    return next((f"{lead.text} than {name}" for lead, name in leads if lead.is_mixed), "")
