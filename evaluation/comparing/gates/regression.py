"""The rule that a run may not be worse than another."""

from collections.abc import Iterator

from evaluation.comparing.cells import CELLS, TableScope, unasked_titles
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
        checks += [*unfinished(each.run), *undecided(each.counts.undecided, each.tables.undecided, each.name)]
    for pair in comparison.pairs:
        checks += _uncovered(comparison, pair.before.name, pair.after.name)
        if unscored := _unscored(pair):
            checks.append(unscored)
            continue
        if no_regression:
            checks += _regressions(comparison, pair)
        if max_broken is not None:
            checks.append(_broken(comparison, pair, max_broken))
    return Gate(checks)


def _unscored(pair: RunPair) -> GateCheck | None:
    """Returns a failed check if either run has nothing but errors."""
    for standing in (pair.after, pair.before):
        if standing.counts.documents == standing.counts.errors:
            text = f"nothing of {standing.name} was scored on the documents that the runs share."
            return GateCheck("scored", False, text)
    return None


def _regressions(comparison: Comparison, pair: RunPair) -> list[GateCheck]:
    """Returns a failed check for each count that is worse, or else one that is passed."""
    before, after = pair.before.name, pair.after.name
    losses = list(_field_losses(pair))
    for scope in comparison.scopes:
        losses += _table_losses(pair, scope)
    if not losses:
        return [GateCheck("no-regression", True, f"no count of {after} is worse than that of {before}.")]
    return [GateCheck("no-regression", False, f"{after} {loss}.") for loss in losses]


def _broken(comparison: Comparison, pair: RunPair, most: int) -> GateCheck:
    values, cells = len(pair.broke.values), pair.broke.count(CELLS)
    broken = plural(values, "value")
    if comparison.has_tables:
        broken += f" and {plural(cells, 'cell')}"
    text = f"{pair.after.name} broke {broken} against {pair.before.name}; it takes at most {most:,}."
    return GateCheck("max-broken", values + cells <= most, text)


def _uncovered(comparison: Comparison, before: str, after: str) -> Iterator[GateCheck]:
    """Yields failed checks for the documents and names that count for the earlier run, and not for the later."""
    own = comparison.scores[after]
    unread = 0
    unasked: set[str] = set()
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
    old, new = pair.before.counts, pair.after.counts
    other = pair.before.name
    if new.complete < old.complete:
        yield f"completes {plural(new.complete, 'document')}, and {other} {old.complete:,}"
    if new.invented > old.invented:
        yield f"invents {plural(new.invented, 'value')}, and {other} {old.invented:,}"
    if new.errors > old.errors:
        yield f"has {plural(new.errors, 'error')}, and {other} {old.errors:,}"
    for field, before in pair.before.right_by_field.items():
        after = pair.after.right_by_field[field]
        if after < before:
            yield f"has {field} right {plural(after, 'time')}, and {other} {before:,}"


def _table_losses(pair: RunPair, scope: TableScope) -> Iterator[str]:
    old, new = pair.before.tables.count(scope), pair.after.tables.count(scope)
    other = pair.before.name
    what = f"cells of {scope.title}" if scope.column else f"rows of {scope.table}"
    if new.right < old.right:
        how = {"cells": "matching", "rows": "found", "whole rows": "all right"}[scope.unit]
        yield f"has {new.right:,} of {new.true:,} {what} {how}, and {other} {old.right:,}"
    if new.extra > old.extra and scope.has_extras:
        yield f"has extra {what}: {new.extra:,}, and {other} {old.extra:,}"
