"""Two runs on the same documents: what the second fixed, what it broke, and whether it is better."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evaluation.comparing.cells import CELLS, ROWS, TableScope, count_in, counted_tables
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

    @property
    def lead(self) -> Lead:
        return Lead.of(self.after, self.before)

    @property
    def is_clear(self) -> bool:
        """Whether the later run's lead on fields or on tables is more than chance."""
        lead = self.lead
        return (lead.fields > 0 and self._is_clear_on_fields) or (lead.tables > 0 and self._is_clear_on_tables)

    @property
    def _is_clear_on_fields(self) -> bool:
        """Only the count that decides the order is tested."""
        if self.complete.net:
            return self.complete.low > 0
        if self.after.counts.complete and self.invented.net:
            return self.invented.high < 0
        return self.correct.low > 0

    @property
    def _is_clear_on_tables(self) -> bool:
        return self.cells.low > 0 if self.cells.net > 0 else self.extra_cells.high < 0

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
        both = ((old.tables, new.tables) for old, new in self._both if counted_tables(new))
        counts = ((count_in(old, scope), count_in(new, scope)) for old, new in both)
        return difference(getattr(new, count) - getattr(old, count) for old, new in counts)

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


def interval_words(found: PairedDifference) -> str:
    if found.low >= 0:
        return f"{found.low:,} to {found.high:,} more"
    if found.high <= 0:
        return f"{-found.high:,} to {-found.low:,} fewer"
    return f"{-found.low:,} fewer to {found.high:,} more"
