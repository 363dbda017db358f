"""The ranking and the paired verdicts, with the cases behind their figures."""

from collections.abc import Mapping
from typing import NamedTuple

from evaluation.cases import CaseKey, Selection, select
from evaluation.comparing import Comparison, Pair, Standing
from evaluation.comparing.pairs import Change
from evaluation.comparing.standings import is_printed
from evaluation.intervals import Share
from evaluation.matrix import Figure
from evaluation.reports.casebook import Shown
from evaluation.reports.run_part import RunPart
from schema.wording import plural


class Rank(NamedTuple):
    standing: Standing
    shares: list[tuple[Shown, Share]]
    """Complete documents, invented values and correct ones."""
    errors: Shown


class Paired(NamedTuple):
    pair: Pair
    fixed: list[Shown]
    broke: list[Shown]


def ranks(comparison: Comparison, parts: Mapping[str, RunPart]) -> list[Rank]:
    return [_rank(each, parts[each.name]) for each in comparison.standings]


def pairs(comparison: Comparison, parts: Mapping[str, RunPart]) -> list[Paired]:
    """A change lists the side that failed, as that is the one with a cause and a crop."""

    def show(failing: Standing, changes: list[Change], noun: str, what: str) -> Shown:
        keys = [CaseKey(each.after.subject.key, each.field) for each in changes]
        return parts[failing.name].show(Figure(plural(len(keys), noun), what, Selection(), f"{noun}s {what}"), keys)

    found = []
    for pair in comparison.pairs:
        sides = (
            (pair.before, pair.fixed, f"that {pair.after.name} fixed"),
            (pair.after, pair.broke, f"that {pair.before.name} had right"),
        )
        fixed, broke = (
            [show(side, changes.values, "value", what), show(side, changes.documents, "document", what)]
            for side, changes, what in sides
        )
        found.append(Paired(pair, fixed, broke))
    return found


def _rank(standing: Standing, part: RunPart) -> Rank:
    tally, shared = standing.tally, frozenset(each.subject.key for each in standing.documents)
    values = select(part.scores, Selection(among=shared))
    printed = {key for key in values if is_printed(part.scores.documents[key.document], key.field or "")}

    def ratio(hits: int, keys: list[CaseKey], what: str) -> Shown:
        return part.show(Figure(f"{hits:,}/{len(keys):,}", what, Selection(), f"{what} · in the ranking"), keys)

    judged = select(part.scores, Selection(documents="judged", among=shared))
    shares = [
        (ratio(tally.complete, judged, "documents"), standing.complete),
        (ratio(tally.invented, [key for key in values if key not in printed], "absent values"), standing.invented),
        (ratio(tally.correct, [key for key in values if key in printed], "printed values"), standing.correct),
    ]
    errors = Selection(documents="errors", among=shared)
    return Rank(standing, shares, part.show(Figure(f"{tally.errors:,}", "errors", errors, "errors · in the ranking")))
