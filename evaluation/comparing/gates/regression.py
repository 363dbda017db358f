"""The rule that a run may not be worse than another."""

from collections.abc import Iterator

from evaluation.comparing.cells import TableScope, unasked_titles
from evaluation.comparing.comparison import Comparison
from evaluation.comparing.counted import counted_names, is_counted
from evaluation.comparing.gates.checks import Gate, GateCheck, undecided, unfinished
from evaluation.comparing.pairs import RunPair
from schema.errors import Refusal
from schema.wording import plural, some


def regression_gate(comparison: Comparison, *, no_regression: bool = True, max_broken: int | None = None) -> Gate:
    """Holds each later run against the first. It goes by counts alone: a loss fails even if it may be chance."""
    if max_broken is not None and (type(max_broken) is not int or max_broken < 0):
        raise Refusal(f"max-broken can't be {max_broken!r}. Give a count, such as 0.")
    checks: list[GateCheck] = []
    for each in comparison.standings:
        checks += [*unfinished(each.run), *undecided(each.tally.undecided, each.tables.undecided, each.name)]
    for pair in comparison.pairs:
        before, after = pair.before.name, pair.after.name
        checks += _uncovered(comparison, before, after)
        if empty := [each.name for each in (pair.after, pair.before) if each.tally.documents == each.tally.errors]:
            text = f"nothing of {empty[0]} was scored on the documents that the runs share."
            checks.append(GateCheck("scored", False, text))
            continue
        if no_regression:
            found = (*_field_losses(pair), *(loss for part in comparison.parts for loss in _table_losses(pair, part)))
            losses = [GateCheck("no-regression", False, f"{after} {loss}.") for loss in found]
            checks += losses or [
                GateCheck("no-regression", True, f"no count of {after} is worse than that of {before}.")
            ]
        if max_broken is not None:
            values, cells = len(pair.broke.values), len(pair.broke.cells)
            broken = plural(values, "value") + (f" and {plural(cells, 'cell')}" if comparison.has_tables else "")
            text = f"{after} broke {broken} against {before}; it takes at most {max_broken:,}."
            checks.append(GateCheck("max-broken", values + cells <= max_broken, text))
    return Gate(checks)


def _uncovered(comparison: Comparison, before: str, after: str) -> Iterator[GateCheck]:
    own, unread, unasked = comparison.scores[after], 0, set[str]()
    for key, earlier in comparison.scores[before].items():
        if key in own and is_counted(earlier):
            newer = unasked_titles(own[key]) - unasked_titles(earlier)
            unasked.update(newer)
            if is_counted(own[key]) or newer:
                unasked.update(set(counted_names(earlier)).difference(counted_names(own[key])))
            else:
                unread += 1
    if unread:
        yield GateCheck("coverage", False, f"{after} has not read {plural(unread, 'document')} that {before} read.")
    if unasked:
        yield GateCheck("coverage", False, f"{after} was not asked for {some(sorted(unasked))}, and {before} was.")


def _field_losses(pair: RunPair) -> Iterator[str]:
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


def _table_losses(pair: RunPair, part: TableScope) -> Iterator[str]:
    old, new, other = pair.before.tables.count(part), pair.after.tables.count(part), pair.before.name
    what = f"cells of {part.title}" if part.column else f"rows of {part.table}"
    if new.right < old.right:
        how = {"cells": "matching", "rows": "found", "whole rows": "all right"}[part.unit]
        yield f"has {new.right:,} of {new.true:,} {what} {how}, and {other} {old.right:,}"
    if new.extra > old.extra and part.unit != "whole rows":
        yield f"has extra {what}: {new.extra:,}, and {other} {old.extra:,}"
