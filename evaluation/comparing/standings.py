"""Each run's figures on the documents that the runs share, and their order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from evaluation.comparing.review import ReviewPoint, review_curve
from evaluation.intervals import Share, clustered_share, share
from evaluation.outcomes import PRINTED, SCORED, DocumentScore, Outcome
from evaluation.runs.figures import Timing, figure
from schema.fields import Schema
from schema.runs import Run

RIGHT: tuple[Outcome, ...] = ("correct", "correct_absent")


class Tally(NamedTuple):
    """Of one document or many. Errors stay in `printed`, `absent` and `judged`, so that failing never pays."""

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

    @classmethod
    def of(cls, document: DocumentScore) -> "Tally":
        outcomes = [verdict.outcome for verdict in document.verdicts.values()]
        printed = sum(is_printed(document, name) for name in document.verdicts)
        correct_absent, invented = outcomes.count("correct_absent"), outcomes.count("invented")
        correct, wrong, missing = map(outcomes.count, PRINTED)
        checked = correct + wrong + missing + correct_absent + invented + outcomes.count("error")
        judged, complete, error = document.complete is not None, bool(document.complete), document.error is not None
        return cls(
            1, judged, complete, error, printed, correct, wrong, missing, checked - printed, correct_absent, invented
        )

    @classmethod
    def total(cls, tallies: Iterable["Tally"]) -> "Tally":
        return cls(*map(sum, zip(*tallies, strict=True)))


def is_printed(document: DocumentScore, name: str) -> bool:
    """Whether the field is scored and has a true value."""
    outcome = document.verdicts[name].outcome
    return outcome in PRINTED or (outcome == "error" and document.truth.fields[name].value is not None)


@dataclass(frozen=True)
class Standing:
    run: Run
    schema: Schema
    documents: Sequence[DocumentScore]
    """The shared ones, in the same order for every run."""
    tallies: Sequence[Tally]
    """One for each of them."""
    covered: int
    """How many documents the run is scored on when it stands alone."""
    timing: Timing
    rank: int = 1

    @property
    def name(self) -> str:
        return self.run.name

    @cached_property
    def tally(self) -> Tally:
        return Tally.total(self.tallies)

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
    def by_field(self) -> dict[str, Tally]:
        """`printed`, `correct`, `absent` and `invented`, as the matrix counts them."""
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for document in self.documents:
            for name, verdict in document.verdicts.items():
                if verdict.outcome in SCORED:
                    own = counts[document.row(name)]
                    own["printed" if is_printed(document, name) else "absent"] += 1
                    own["correct"] += verdict.outcome == "correct"
                    own["invented"] += verdict.outcome == "invented"
        return defaultdict(Tally, {field: Tally(**own) for field, own in counts.items()})

    @cached_property
    def review(self) -> list[ReviewPoint]:
        """Empty for a reader that gives no confidences."""
        return review_curve(self.schema, self.documents)

    @property
    def time_text(self) -> str:
        """For a page."""
        median = self.timing.median
        return f"{figure(median)} s" if median is not None else "cached" if self.timing.cached else "not timed"

    @property
    def cost_text(self) -> str:
        """For a page."""
        cost = self.timing.cost_per_page
        if cost is None:
            return "unknown"
        return f"{figure(cost)} {self.timing.currency}" + (", partly unknown" if self.timing.unpriced else "")

    def to_json(self) -> dict[str, Any]:
        cost = self.timing.cost_per_page
        return {
            "name": self.name,
            "rank": self.rank,
            "reader": self.run.setup.reader,
            "state": self.run.state,
            "covered": self.covered,
            **self.tally._asdict(),
            "shares": {name: getattr(self, name).to_json() for name in ("complete", "correct", "invented")},
            "seconds_per_page": self.timing.median,
            "cost_per_page": None if cost is None else float(cost),
            "currency": self.timing.currency,
            "review": [point._asdict() for point in self.review],
        }


def ranked(standings: Iterable[Standing]) -> list[Standing]:
    """Most complete documents first, then fewest invented values. Runs equal in both share a rank."""
    ordered = sorted(standings, key=lambda each: (_merit(each), -each.tally.correct, each.tally.errors))
    merits = [_merit(each) for each in ordered]
    return [replace(each, rank=merits.index(merit) + 1) for each, merit in zip(ordered, merits, strict=True)]


def _merit(standing: Standing) -> tuple[int, int]:
    return -standing.tally.complete, standing.tally.invented
