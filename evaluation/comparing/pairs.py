"""Two runs on the same documents: what the second fixed, what it broke, and whether it is better."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evaluation.comparing.cells import CELLS, ROWS, WHOLE_ROWS, ScopeCounts, TableScope, count_in, counted_tables
from evaluation.comparing.changes import Changes
from evaluation.comparing.changes_json import changes_json
from evaluation.comparing.paired import FEWEST_DIFFERING, PairedDifference, difference
from evaluation.comparing.shapes import LeadJson, RunPairJson
from evaluation.comparing.standings import Lead, Standing
from evaluation.scoring.intervals import SMALL
from evaluation.scoring.outcomes import DocumentScore
from schema.wording import plural


@dataclass(frozen=True)
class RunPair:
    before: Standing
    after: Standing

    @cached_property
    def _both(self) -> list[tuple[DocumentScore, DocumentScore]]:
        return list(zip(self.before.documents, self.after.documents, strict=True))

    @cached_property
    def fixed(self) -> Changes:
        return Changes(self._both, to_right=True)

    @cached_property
    def broke(self) -> Changes:
        return Changes(self._both, to_right=False)

    @cached_property
    def complete(self) -> PairedDifference:
        return self._difference("complete", among="judged")

    @cached_property
    def invented(self) -> PairedDifference:
        return self._difference("invented", among="absent")

    @cached_property
    def correct(self) -> PairedDifference:
        return self._difference("correct", among="printed")

    @cached_property
    def cells(self) -> PairedDifference:
        """The difference in the cells that match."""
        return self._table_difference(CELLS)

    @cached_property
    def rows(self) -> PairedDifference:
        """The difference in the rows that were found."""
        return self._table_difference(ROWS)

    @cached_property
    def extra_cells(self) -> PairedDifference:
        return self._table_difference(CELLS, "extra")

    @cached_property
    def failing_cells(self) -> PairedDifference:
        return self._table_difference(CELLS, "failing")

    @property
    def lead(self) -> Lead:
        return Lead.of(self.after, self.before)

    @property
    def is_clear(self) -> bool:
        """Whether the later run's lead on fields or on tables is more than chance."""
        return self.is_clear_on_fields or self.is_clear_on_tables

    @property
    def is_clear_on_fields(self) -> bool:
        return self.lead.fields > 0 and self._field_edge.low > 0

    @property
    def is_clear_on_tables(self) -> bool:
        return self.lead.tables > 0 and self._table_edge.low > 0

    @cached_property
    def _field_edge(self) -> PairedDifference:
        """The difference in the first count of `field_merit` in which the runs differ, which decides their order."""
        if self.after.counts.complete != self.before.counts.complete:
            return self.complete
        both = zip(self.before.document_counts, self.after.document_counts, strict=True)
        steps = [(new.correct - old.correct, new.correct_absent - old.correct_absent) for old, new in both]
        correct, empty = ([step[at] for step in steps] for at in (0, 1))
        in_order = (empty, correct) if self.after.counts.complete else ([sum(step) for step in steps], empty)
        return difference(next((each for each in in_order if sum(each)), []))

    @cached_property
    def _table_edge(self) -> PairedDifference:
        """The same for `table_merit`. An extra cell costs as much of a matching one as the share that matches."""
        if self.after.cell_merit != self.before.cell_merit:
            cost = float(self.after.cell_merit + self.before.cell_merit) / 2
            steps = ((new.right - old.right, new.extra - old.extra) for old, new in self._table_counts(CELLS))
            return difference(right - round(cost * extra) for right, extra in steps)
        whole = self._table_difference(WHOLE_ROWS)
        if whole.net or self.rows.net:
            return whole if whole.net else self.rows
        errors = [bool(old.errors) - bool(new.errors) for old, new in self._table_counts(CELLS)]
        return difference(errors if sum(errors) else (old.extra - new.extra for old, new in self._table_counts(CELLS)))

    @property
    def verdict(self) -> str:
        """Which run is better and how surely, on complete documents and on the tables' cells."""
        if not self.after.documents:
            return "The runs share no scored document, so there is nothing to compare."
        has_fields = self.after.counts.printed or self.after.counts.absent
        has_tables = self.after.tables.documents
        said = []
        if has_fields and has_tables:
            said.append(f"Against {self.before.name}, {self.after.name} is {self.lead.text}.")
        if self.complete.documents:
            said.append(self._worded(self.complete, "completes", "document"))
        elif not has_tables:
            said.append("No shared document is fully checked, so neither run can complete one.")
        if has_tables:
            said.append(self._worded(self.cells, "matches", "cell"))
        return " ".join(said)

    @property
    def sentences(self) -> list[str]:
        """The verdict, then the same for rows, for invented values and for printed ones."""
        said = [self.verdict]
        if self.after.tables.documents:
            said.append(self._worded(self.rows, "finds", "row"))
            old, new = (each.tables.count(CELLS).extra for each in (self.before, self.after))
            if old or new:
                said.append(f"{self.after.name} has {plural(new, 'extra cell')}, and {self.before.name} {old:,}.")
        if self.before.counts.invented or self.after.counts.invented:
            said.append(self._worded(self.invented, "invents", "value"))
        elif self.invented.documents:
            said.append("Neither invents a value.")
        if self.correct.documents:
            said.append(self._worded(self.correct, "reads", "correct value"))
        return said

    @property
    def what_changes_count(self) -> str:
        """How fixed and broke add up to the other figures. It is empty unless invented ones make them differ."""
        old, new = self.before.counts, self.after.counts
        values = len(self.fixed.values), len(self.broke.values)
        said = [_sum("Values", "correct", *values, new.correct - old.correct, new.invented - old.invented)]
        for title, word, scope in (("Cells", "correct", CELLS), ("Rows", "found", ROWS)):
            before, after = self.before.tables.count(scope), self.after.tables.count(scope)
            changed = self.fixed.count(scope), self.broke.count(scope)
            said.append(_sum(title, word, *changed, after.right - before.right, after.extra - before.extra))
        return " ".join(filter(None, ["Fixed and broke also count what is invented.", *said])) if any(said) else ""

    def to_json(self) -> dict[str, Any]:
        fixed, broke = changes_json(self.fixed, self.broke)
        return {**self.shape().as_json(), "fixed": fixed, "broke": broke}

    def shape(self) -> RunPairJson:
        of_tables = {"cells": self.cells.shape(), "rows": self.rows.shape()} if self.after.tables.documents else {}
        return RunPairJson(
            before=self.before.name,
            after=self.after.name,
            verdict=self.verdict,
            sentences=self.sentences,
            lead=LeadJson(**self.lead._asdict()),
            complete=self.complete.shape(),
            invented=self.invented.shape(),
            correct=self.correct.shape(),
            **of_tables,
        )

    def _table_difference(self, scope: TableScope, count: str = "right") -> PairedDifference:
        return difference(getattr(new, count) - getattr(old, count) for old, new in self._table_counts(scope))

    def _table_counts(self, scope: TableScope) -> Iterator[tuple[ScopeCounts, ScopeCounts]]:
        both = ((old.tables, new.tables) for old, new in self._both if counted_tables(new))
        return ((count_in(old, scope), count_in(new, scope)) for old, new in both)

    def _difference(self, count: str, among: str) -> PairedDifference:
        both = zip(self.before.document_counts, self.after.document_counts, strict=True)
        return difference(getattr(new, count) - getattr(old, count) for old, new in both if getattr(new, among))

    def _worded(self, found: PairedDifference, verb: str, noun: str) -> str:
        first, second = self.before.name, self.after.name
        if found.net:
            way = "more" if found.net > 0 else "fewer"
            fact = f"{second} {verb} {plural(abs(found.net), f'{way} {noun}')} than {first}"
        else:
            fact = f"{second} {verb} as many {noun}s as {first}"
        fact += f" (95% interval: {interval_words(found)})"
        differing = found.up + found.down
        if found.clear:
            return f"{fact}: more than chance."
        if not differing and found.documents >= SMALL:
            return f"{fact}: they are level on all {found.documents:,} documents."
        if differing < FEWEST_DIFFERING or found.documents < SMALL:
            return f"{fact}: too few documents to tell. They differ on {differing:,} of {found.documents:,}."
        return f"{fact}: too few documents to tell that from chance."


def _sum(title: str, word: str, fixed: int, broke: int, right: int, invented: int) -> str:
    """`right` and `invented` are how many more the later run has. With a failed reading, they may not add up."""
    if not invented or fixed - broke != right - invented:
        return ""
    return (
        f"{title}: {fixed:,} fixed and {broke:,} broken come to {_more(right)} {word} and {_more(invented)} invented."
    )


def _more(net: int) -> str:
    return f"{abs(net):,} {'more' if net > 0 else 'fewer'}" if net else "as many"


def interval_words(found: PairedDifference) -> str:
    if found.low >= 0:
        return f"{found.low:,} to {found.high:,} more"
    if found.high <= 0:
        return f"{-found.high:,} to {-found.low:,} fewer"
    return f"{-found.low:,} fewer to {found.high:,} more"
