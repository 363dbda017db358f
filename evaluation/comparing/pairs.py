"""Two runs on the same documents: what the second fixed, what it broke, and whether it is better."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from evaluation.comparing.cells import CELLS, ROWS, ItemChange, TableScope, lost
from evaluation.comparing.counted import RIGHT
from evaluation.comparing.paired import FEWEST_DIFFERING, PairedDifference, difference
from evaluation.comparing.standings import Lead, Standing
from evaluation.scoring.intervals import SMALL
from evaluation.scoring.outcomes import DocumentScore
from schema.values.verdicts import NO_ANSWER
from schema.wording import plural


class OutcomeChange(NamedTuple):
    before: DocumentScore
    after: DocumentScore
    field: str | None
    """None for the document as a whole."""

    @property
    def document(self) -> str:
        return self.after.subject.name

    def to_json(self) -> dict[str, Any]:
        name = self.field
        if name is None:
            return {"document": self.document}
        sides = {
            side: {"outcome": each.verdicts[name].outcome, "value": each.answers.get(name, NO_ANSWER).value}
            for side, each in (("before", self.before), ("after", self.after))
        }
        return {"document": self.document, "field": name, "true": self.after.truth.fields[name].value, **sides}


class Changes(NamedTuple):
    """All one way."""

    documents: list[OutcomeChange]
    """Those that became complete, or stopped being so."""
    values: list[OutcomeChange]
    cells: list[ItemChange]
    rows: list[ItemChange]
    """Those that were found or lost, and extra ones that went or came."""

    def within(self, part: TableScope) -> list[ItemChange]:
        return [each for each in (*self.cells, *self.rows) if part.holds(each.item.table, each.item.column)]

    @property
    def by_field(self) -> Counter[str]:
        return Counter(each.after.row(each.field or "") for each in self.values)

    def to_json(self) -> dict[str, Any]:
        listed = {name: [each.to_json() for each in getattr(self, name)] for name in ("values", "cells", "rows")}
        return {"documents": [each.document for each in self.documents], "fields": self.by_field, **listed}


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
        """In those that match."""
        return self._table_difference(CELLS)

    @cached_property
    def rows(self) -> PairedDifference:
        """In those that were found."""
        return self._table_difference(ROWS)

    @property
    def lead(self) -> Lead:
        return Lead.of(self.after, self.before)

    @property
    def is_clear(self) -> bool:
        """Whether the later run's lead on fields or on tables is more than chance."""
        fields = self.complete if self.after.tally.complete else self.correct
        return (self.lead.fields > 0 and fields.low > 0) or (self.lead.tables > 0 and self.cells.low > 0)

    @property
    def verdict(self) -> str:
        """On complete documents, and on the tables' cells."""
        if not self.after.documents:
            return "The runs share no scored document, so there is nothing to compare."
        said, tally = [], self.after.tally
        has_fields, has_tables = tally.printed or tally.absent, self.after.tables.documents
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
        if self.before.tally.invented or self.after.tally.invented:
            said.append(self._worded(self.invented, "invents", "value"))
        elif self.invented.documents:
            said.append("Neither invents a value.")
        if self.correct.documents:
            said.append(self._worded(self.correct, "reads", "correct value"))
        return said

    def to_json(self) -> dict[str, Any]:
        figures = ("complete", "invented", "correct", *(("cells", "rows") if self.after.tables.documents else ()))
        return {
            "before": self.before.name,
            "after": self.after.name,
            "verdict": self.verdict,
            "sentences": self.sentences,
            "lead": self.lead._asdict(),
            **{name: getattr(self, name).to_json() for name in (*figures, "fixed", "broke")},
        }

    def _changes(self, *, to_right: bool) -> Changes:
        changes = Changes([], [], [], [])
        for before, after in zip(self.before.documents, self.after.documents, strict=True):
            if bool(before.complete) != bool(after.complete) == to_right:
                changes.documents.append(OutcomeChange(before, after, None))
            changes.values.extend(
                OutcomeChange(before, after, name)
                for name, verdict in after.verdicts.items()
                if name in before.verdicts
                and (verdict.outcome in RIGHT) == to_right != (before.verdicts[name].outcome in RIGHT)
            )
        for old, new in zip(self.before.document_tables, self.after.document_tables, strict=True):
            for part, found in ((CELLS, changes.cells), (ROWS, changes.rows)) if new.documents else ():
                if to_right:
                    found.extend(ItemChange(each.after, each.before) for each in lost(new, old, part))
                else:
                    found.extend(lost(old, new, part))
        return changes

    def _table_difference(self, part: TableScope) -> PairedDifference:
        both = zip(self.before.document_tables, self.after.document_tables, strict=True)
        return difference(new.count(part).right - old.count(part).right for old, new in both if new.documents)

    def _difference(self, count: str, among: str) -> PairedDifference:
        both = zip(self.before.tallies, self.after.tallies, strict=True)
        return difference(getattr(new, count) - getattr(old, count) for old, new in both if getattr(new, among))

    def _worded(self, found: PairedDifference, verb: str, noun: str) -> str:
        first, second, size = self.before.name, self.after.name, abs(found.net)
        if found.net:
            way = "more" if found.net > 0 else "fewer"
            fact = f"{second} {verb} {plural(size, f'{way} {noun}')} than {first}"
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


def _interval(found: PairedDifference) -> str:
    if found.low >= 0:
        return f"{found.low:,} to {found.high:,} more"
    if found.high <= 0:
        return f"{-found.high:,} to {-found.low:,} fewer"
    return f"{-found.low:,} fewer to {found.high:,} more"
