"""Thresholds that a run must meet, and the rule that it may not be worse than another."""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from evaluation.comparing.comparison import Comparison
from evaluation.comparing.pairs import Pair
from evaluation.comparing.standings import Tally
from evaluation.scores import Scores
from schema.errors import Refusal
from schema.runs import Run
from schema.wording import plural, some

COUNTED = {
    "min_correct": ("correct", "printed", "printed values correct"),
    "min_complete": ("complete", "judged", "fully checked documents complete"),
    "max_invented": ("invented", "absent", "absent values invented"),
    "max_wrong": ("wrong", "printed", "printed values wrong"),
    "max_errors": ("errors", "documents", "documents with an error"),
}
"""For each threshold: what it counts in a `Tally`, what that is a share of, and its words."""
_NUMBER = re.compile(r"(\d{1,15}|\d{0,15}(?:\.\d{1,20}|,\d{1,2})) ?(%?)")


class Check(NamedTuple):
    name: str
    passed: bool
    text: str


class Gate(NamedTuple):
    checks: list[Check]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def to_json(self) -> dict[str, Any]:
        return {"passed": self.passed, "checks": [check._asdict() for check in self.checks]}

    def text(self) -> str:
        return "\n".join(f"{'Met' if each.passed else 'Missed'} {each.name}: {each.text}" for each in self.checks)


class Limit(NamedTuple):
    name: str
    is_least: bool
    number: Fraction
    is_whole: bool
    """Written with neither a decimal mark nor a per cent sign."""

    @classmethod
    def parse(cls, name: str, given: object) -> "Limit":
        match = _NUMBER.fullmatch((f"{given:.12f}" if isinstance(given, float) else str(given)).strip())
        if match is None:
            raise Refusal(f"{name} can't be {given}. Give a count such as 40, or a share such as 95% or 0.95.")
        number = Fraction(match[1].replace(",", ".")) / (100 if match[2] else 1)
        return cls(name, name.startswith("min"), number, match[0].isdecimal())

    def allows(self, figure: Fraction | int) -> bool:
        return figure >= self.number if self.is_least else figure <= self.number

    @property
    def bound(self) -> str:
        return "at least" if self.is_least else "at most"


class Thresholds:
    """From the names in `COUNTED`, and `min` and `max`, which each map figures of the JSON result to numbers."""

    def __init__(self, given: Mapping[str, Any] | None = None) -> None:
        self.counted: dict[str, Limit] = {}
        self.figures: list[tuple[str, Limit]] = []
        for key, value in (given or {}).items():
            if key in ("min", "max") and isinstance(value, Mapping):
                self.figures += [(path, Limit.parse(f"{key} {path}", each)) for path, each in value.items()]
            elif key not in COUNTED:
                raise Refusal(
                    f"There is no threshold {key}. There are {', '.join(COUNTED)}, and the mappings min and max."
                )
            elif value is not None:
                self.counted[key] = _counted_limit(key.replace("_", "-"), value)

    def __bool__(self) -> bool:
        return bool(self.counted or self.figures)

    def gate(self, scores: Scores, result: Mapping[str, Any], run: Run | None = None) -> Gate:
        tally = Tally.total(Tally.of(each) for each in scores.documents.values() if each.scored)
        checks = list(_unfinished(run)) if run else []
        # A metric may score tables alone, which the tally doesn't count.
        has_tables = any(each.sides.has_checked_table for each in scores.documents.values())
        only_tables = not self.counted and has_tables and run is not None and run.finished > run.errors
        if tally.documents == tally.errors and not only_tables:
            checks.append(Check("scored", False, "nothing was scored: no document has a checked label and an answer."))
        checks += [_count_check(limit, tally, *COUNTED[key]) for key, limit in self.counted.items()]
        return Gate(checks + [_figure_check(limit, figure_at(result, path)) for path, limit in self.figures])


def _counted_limit(name: str, given: object) -> Limit:
    limit = Limit.parse(name, given)
    if not limit.is_whole and limit.number > 1:
        raise Refusal(f"{name} can't be {given}: a share is at most 100%, and a count is a whole number.")
    if limit.is_whole and limit.is_least and limit.number == 1:
        raise Refusal(f"{name} 1 could mean one or all. For all, write 100%.")
    return limit


def _count_check(limit: Limit, tally: Tally, count: str, among: str, words: str) -> Check:
    hits, total = getattr(tally, count), getattr(tally, among)
    if limit.is_least and not total:
        return Check(limit.name, False, f"0 of 0 {words}: there are none to judge.")
    part = Fraction(hits, total or 1)
    wanted = (
        f"a count of {limit.bound} {limit.number}"
        if limit.is_whole
        else f"{limit.bound} {float(limit.number * 100):g}%"
    )
    passed = limit.allows(hits if limit.is_whole else part)
    return Check(limit.name, passed, f"{hits:,} of {total:,} {words} ({float(part * 100):.6g}%); it takes {wanted}.")


def _figure_check(limit: Limit, figure: float | None) -> Check:
    if figure is None or figure != figure:
        return Check(limit.name, False, "there is no such figure, as nothing was scored for it.")
    text = f"it is {figure:.6g}; it takes {limit.bound} {float(limit.number):g}."
    return Check(limit.name, limit.allows(Fraction(f"{figure:.12f}")), text)


def figure_at(result: Any, path: str) -> float | None:
    """`kile.f1`, or `fields.total.wrong`: in a list, a step names the item whose first member has that value."""
    rest = path.strip().casefold()
    while rest and result is not None:
        members = _members(result)
        fitting = [name for name in members if f"{rest}.".startswith(f"{name.casefold()}.")]
        if not fitting:
            there = f" At that point there are: {some(list(members), 20)}." if members else ""
            raise Refusal(f"The result has no figure {path}.{there}")
        name = max(fitting, key=len)
        result, rest = members[name], rest[len(name.casefold()) + 1 :]
    if not (result is None or isinstance(result, int | float)):
        raise Refusal(f"{path} is not a number. Name one of its figures: {some(list(_members(result)), 20) or 'none'}.")
    return result


def _members(node: Any) -> dict[str, Any]:
    if isinstance(node, list):
        named = [(str(next(iter(each.values()))), each) for each in node if isinstance(each, dict) and each]
        return dict(named) if len(dict(named)) == len(named) else {}
    return dict(node) if isinstance(node, Mapping) else {}


def regression_gate(comparison: Comparison, *, no_regression: bool = True, max_broken: int | None = None) -> Gate:
    """Holds each later run against the first. It goes by counts alone: a loss fails even if it may be chance."""
    checks = [check for each in comparison.standings for check in _unfinished(each.run)]
    for pair in comparison.pairs:
        before, after = pair.before.name, pair.after.name
        own = comparison.scores[after]
        skipped = sum(
            each.scored and key in own and not own[key].scored for key, each in comparison.scores[before].items()
        )
        if skipped:
            checks.append(
                Check("coverage", False, f"{after} has not read {plural(skipped, 'document')} that {before} read.")
            )
        if pair.after.tally.documents == pair.after.tally.errors:
            checks.append(
                Check("scored", False, f"nothing of {after} was scored on the documents that the runs share.")
            )
            continue
        if no_regression:
            losses = [Check("no-regression", False, f"{after} {loss}.") for loss in _losses(pair)]
            checks += losses or [Check("no-regression", True, f"no count of {after} is worse than that of {before}.")]
        if max_broken is not None:
            broken = len(pair.broke.values)
            text = f"{after} broke {plural(broken, 'value')} that {before} had right; it takes at most {max_broken:,}."
            checks.append(Check("max-broken", broken <= max_broken, text))
    return Gate(checks)


def _losses(pair: Pair) -> Iterator[str]:
    old, new, other = pair.before.tally, pair.after.tally, pair.before.name
    if new.complete < old.complete:
        yield f"completes {plural(new.complete, 'document')}, and {other} {old.complete:,}"
    if new.invented > old.invented:
        yield f"invents {plural(new.invented, 'value')}, and {other} {old.invented:,}"
    if new.errors > old.errors:
        yield f"has {plural(new.errors, 'error')}, and {other} {old.errors:,}"
    for field, before in pair.before.right_by_field.items():
        if (after := pair.after.right_by_field[field]) < before:
            yield f"has {field} right {plural(after, 'time')}, and {other} {before:,}"


def _unfinished(run: Run) -> Iterator[Check]:
    if run.state != "complete":
        yield Check("finished", False, f"the run {run.name} is incomplete. Finish it with: --name {run.name} --resume")
