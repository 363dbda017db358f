"""Two runs on the same documents: what the second fixed, what it broke, and whether it is better."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from evaluation.comparing.paired import FEWEST_DIFFERING, Difference, difference
from evaluation.comparing.standings import RIGHT, Standing
from evaluation.intervals import SMALL
from evaluation.outcomes import NO_ANSWER, DocumentScore
from schema.wording import plural


class Change(NamedTuple):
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

    documents: list[Change]
    """Those that became complete, or stopped being so."""
    values: list[Change]

    @property
    def by_field(self) -> Counter[str]:
        return Counter(each.after.row(each.field or "") for each in self.values)

    def to_json(self) -> dict[str, Any]:
        values = [each.to_json() for each in self.values]
        return {"documents": [each.document for each in self.documents], "fields": self.by_field, "values": values}


@dataclass(frozen=True)
class Pair:
    before: Standing
    after: Standing

    @cached_property
    def fixed(self) -> Changes:
        return self._changes(to_right=True)

    @cached_property
    def broke(self) -> Changes:
        return self._changes(to_right=False)

    @cached_property
    def complete(self) -> Difference:
        return self._difference("complete", among="judged")

    @cached_property
    def invented(self) -> Difference:
        return self._difference("invented", among="absent")

    @cached_property
    def correct(self) -> Difference:
        return self._difference("correct", among="printed")

    @property
    def verdict(self) -> str:
        """On complete documents."""
        if not self.after.documents:
            return "The runs share no scored document, so there is nothing to compare."
        if not self.complete.documents:
            return "No shared document is fully checked, so neither run can complete one."
        return self._worded(self.complete, "completes", "document")

    @property
    def sentences(self) -> list[str]:
        """The verdict, then the same for invented values and for printed ones."""
        said = [self.verdict]
        if self.before.tally.invented or self.after.tally.invented:
            said.append(self._worded(self.invented, "invents", "value"))
        elif self.invented.documents:
            said.append("Neither invents a value.")
        if self.correct.documents:
            said.append(self._worded(self.correct, "reads", "correct value"))
        return said

    def to_json(self) -> dict[str, Any]:
        return {
            "before": self.before.name,
            "after": self.after.name,
            "verdict": self.verdict,
            "sentences": self.sentences,
            **{name: getattr(self, name).to_json() for name in ("complete", "invented", "correct", "fixed", "broke")},
        }

    def _changes(self, *, to_right: bool) -> Changes:
        changes = Changes([], [])
        for before, after in zip(self.before.documents, self.after.documents, strict=True):
            if before.complete != after.complete and after.complete == to_right:
                changes.documents.append(Change(before, after, None))
            changes.values.extend(
                Change(before, after, name)
                for name, verdict in after.verdicts.items()
                if (verdict.outcome in RIGHT) == to_right != (before.verdicts[name].outcome in RIGHT)
            )
        return changes

    def _difference(self, count: str, among: str) -> Difference:
        both = zip(self.before.tallies, self.after.tallies, strict=True)
        return difference(getattr(new, count) - getattr(old, count) for old, new in both if getattr(new, among))

    def _worded(self, found: Difference, verb: str, noun: str) -> str:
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


def _interval(found: Difference) -> str:
    if found.low >= 0:
        return f"{found.low:,} to {found.high:,} more"
    if found.high <= 0:
        return f"{-found.high:,} to {-found.low:,} fewer"
    return f"{-found.low:,} fewer to {found.high:,} more"
