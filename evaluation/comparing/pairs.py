"""Two runs on the same documents: what the second fixed, what it broke, and whether it is better."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from evaluation.comparing.cells import CELLS, ROWS, ItemChange, TableScope, lost
from evaluation.comparing.counted import RIGHT
from evaluation.comparing.paired import FEWEST_DIFFERING, PairedDifference, difference
from evaluation.comparing.shapes import ChangesJson, LeadJson, RunPairJson, ValueAnswerJson, ValueChangeJson
from evaluation.comparing.standings import Lead, Standing
from evaluation.scoring.intervals import SMALL
from evaluation.scoring.outcomes import DocumentScore
from schema.values.verdicts import NO_ANSWER
from schema.wording import plural


class ValueChange(NamedTuple):
    """A field of one document that one run has right and the other not."""

    before: DocumentScore
    after: DocumentScore
    field: str

    @property
    def row(self) -> str:
        """The row of the matrix in which the field is counted."""
        return self.after.row(self.field)

    def shape(self) -> ValueChangeJson:
        return ValueChangeJson(
            document=self.after.subject.name,
            field=self.field,
            true=self.after.truth.fields[self.field].value,
            before=self._answer_shape(self.before),
            after=self._answer_shape(self.after),
        )

    def _answer_shape(self, document: DocumentScore) -> ValueAnswerJson:
        answer = document.answers.get(self.field, NO_ANSWER)
        return ValueAnswerJson(outcome=document.verdicts[self.field].outcome, value=answer.value)


class Changes(NamedTuple):
    """All that the later run fixed, or all that it broke."""

    documents: list[DocumentScore]
    """Those that became complete, or stopped being so."""
    values: list[ValueChange]
    cells: list[ItemChange]
    rows: list[ItemChange]
    """Those that were found or lost, and extra ones that went or came."""

    def within(self, scope: TableScope) -> list[ItemChange]:
        return [each for each in (*self.cells, *self.rows) if scope.holds(each.item.table, each.item.column)]

    @property
    def by_field(self) -> Counter[str]:
        return Counter(change.row for change in self.values)

    def shape(self) -> ChangesJson:
        return ChangesJson(
            documents=[document.subject.name for document in self.documents],
            fields=self.by_field,
            values=[change.shape() for change in self.values],
            cells=[change.shape() for change in self.cells],
            rows=[change.shape() for change in self.rows],
        )


@dataclass(frozen=True)
class RunPair:
    before: Standing
    after: Standing

    @cached_property
    def fixed(self) -> Changes:
        return self._changes(to_right=True)

    @cached_property
    def broke(self) -> Changes:
        return self._changes(to_right=False)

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

    @property
    def lead(self) -> Lead:
        return Lead.of(self.after, self.before)

    @property
    def is_clear(self) -> bool:
        """Whether the later run's lead on fields or on tables is more than chance."""
        fields = self.complete if self.after.counts.complete else self.correct
        return (self.lead.fields > 0 and fields.low > 0) or (self.lead.tables > 0 and self.cells.low > 0)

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
            fixed=self.fixed.shape(),
            broke=self.broke.shape(),
            **of_tables,
        )

    def _changes(self, *, to_right: bool) -> Changes:
        documents = []
        values: list[ValueChange] = []
        for before, after in zip(self.before.documents, self.after.documents, strict=True):
            if bool(after.complete) == to_right and bool(before.complete) != to_right:
                documents.append(after)
            values += _changed_values(before, after, to_right)
        cells = list(self._changed_items(CELLS, to_right))
        return Changes(documents, values, cells, list(self._changed_items(ROWS, to_right)))

    def _changed_items(self, scope: TableScope, to_right: bool) -> Iterator[ItemChange]:
        for old, new in zip(self.before.document_tables, self.after.document_tables, strict=True):
            if not new.documents:
                continue
            if to_right:
                yield from (ItemChange(each.after, each.before) for each in lost(new, old, scope))
            else:
                yield from lost(old, new, scope)

    def _table_difference(self, scope: TableScope) -> PairedDifference:
        both = zip(self.before.document_tables, self.after.document_tables, strict=True)
        return difference(new.count(scope).right - old.count(scope).right for old, new in both if new.documents)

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
        fact += f" (95% interval: {_interval(found)})"
        differing = found.up + found.down
        if found.clear:
            return f"{fact}: more than chance."
        if not differing and found.documents >= SMALL:
            return f"{fact}: they are level on all {found.documents:,} documents."
        if differing < FEWEST_DIFFERING or found.documents < SMALL:
            return f"{fact}: too few documents to tell. They differ on {differing:,} of {found.documents:,}."
        return f"{fact}: too few documents to tell that from chance."


def _changed_values(before: DocumentScore, after: DocumentScore, to_right: bool) -> Iterator[ValueChange]:
    for name, verdict in after.verdicts.items():
        is_right = verdict.outcome in RIGHT
        if is_right == to_right and name in before.verdicts and (before.verdicts[name].outcome in RIGHT) != is_right:
            yield ValueChange(before, after, name)


def _interval(found: PairedDifference) -> str:
    if found.low >= 0:
        return f"{found.low:,} to {found.high:,} more"
    if found.high <= 0:
        return f"{-found.high:,} to {-found.low:,} fewer"
    return f"{-found.low:,} fewer to {found.high:,} more"
