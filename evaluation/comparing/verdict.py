"""Which run is best, in words: one sentence that names every run that is level, and then by how much."""

from collections.abc import Callable, Sequence
from copy import copy
from itertools import permutations
from typing import NamedTuple

from evaluation.comparing.cells import CELLS, ROWS, WHOLE_ROWS
from evaluation.comparing.pairs import RunPair
from evaluation.comparing.standings import Lead, Standing, ranked
from schema.wording import listed

PairOf = Callable[[str, str], RunPair]
"""Returns the pair of the earlier and the later run."""


class _Count(NamedTuple):
    """What puts a run ahead."""

    words: str
    own: int
    other: int

    def __str__(self) -> str:
        return f"{self.words} ({self.own:,} against {self.other:,})"


def verdict(standings: Sequence[Standing], pair: PairOf) -> str:
    """Returns who leads, and whether that is more than chance. The standings are ranked, and two or more."""
    leaders = _leaders(standings)
    if len(leaders) > 1:
        if _is_trade(leaders) and not _has_clear_lead(leaders, pair):
            names = listed([_called(each) for each in leaders])
            return f"{names} share first place, and their differences may be chance."
        return _shared_first(leaders, pair, is_all=len(leaders) == len(standings))
    best, *others = standings
    close = [_called(each) for each in others if not pair(each.name, best.name).is_clear]
    if close:
        return f"{_called(best)} ranks first, but its lead over {listed(close)} may be chance."
    beaten = _called(others[0]) if len(others) == 1 else "every other run"
    return f"{_called(best)} ranks first, ahead of {beaten} by more than chance."


def verdict_on_two(two: RunPair, pair: PairOf) -> str:
    """Returns the verdict as if there were no other runs."""
    return verdict(ranked([copy(two.after), copy(two.before)]), pair)


def margin(standings: Sequence[Standing], pair: PairOf) -> str:
    """Returns by how much the first place is won or traded, and what the order hides. Level runs have no margin."""
    leaders = _leaders(standings)
    if len(leaders) == 1:
        return _won(pair(standings[1].name, standings[0].name))
    on_fields, on_tables = _best_on_each(leaders)
    if not Lead.of(on_fields, on_tables).is_mixed:
        return ""
    fields = f"{_called(on_fields)} {_field_lead(on_fields, on_tables)}"
    tables = f"{_called(on_tables)} {_table_lead(on_tables, on_fields)}"
    return f"{fields}, and {tables}. {_CHANCE[_clear_leads(leaders, pair)]}"


_CHANCE = {
    (False, False): "Both leads may be chance.",
    (True, False): "Only the lead on fields is more than chance.",
    (False, True): "Only the lead on line items is more than chance.",
    (True, True): "Both leads are more than chance.",
}

_DOUBT = {
    (False, False): ", though both leads may be chance",
    (True, False): ", though the lead on line items may be chance",
    (False, True): ", though the lead on fields may be chance",
    (True, True): "",
}


def _called(run: Standing) -> str:
    """In quotes, as a run is often named by a word such as new or all."""
    return f"“{run.name}”"


def _leaders(standings: Sequence[Standing]) -> list[Standing]:
    return [each for each in standings if each.rank == 1]


def _is_trade(leaders: Sequence[Standing]) -> bool:
    return any(Lead.of(leaders[0], each).is_mixed for each in leaders)


def _has_clear_lead(leaders: Sequence[Standing], pair: PairOf) -> bool:
    return any(pair(one.name, other.name).is_clear for one, other in permutations(leaders, 2))


def _best_on_each(leaders: Sequence[Standing]) -> tuple[Standing, Standing]:
    """Returns the best run on fields, and the best on line items."""
    return max(leaders, key=lambda each: each.field_merit), max(leaders, key=lambda each: each.table_merit)


def _clear_leads(leaders: Sequence[Standing], pair: PairOf) -> tuple[bool, bool]:
    """Returns whether a trade's lead on fields is more than chance, and whether its lead on line items is."""
    on_fields, on_tables = _best_on_each(leaders)
    return pair(on_tables.name, on_fields.name).is_clear, pair(on_fields.name, on_tables.name).is_clear


def _shared_first(leaders: Sequence[Standing], pair: PairOf, *, is_all: bool) -> str:
    names = listed([_called(each) for each in leaders])
    if not _is_trade(leaders):
        return f"{names} are level." if is_all else f"{names} are level, and share first place."
    doubt = _DOUBT[_clear_leads(leaders, pair)]
    best_fields = max(each.field_merit for each in leaders)
    best_tables = max(each.table_merit for each in leaders)
    on_fields = [_called(each) for each in leaders if each.field_merit == best_fields]
    on_tables = [_called(each) for each in leaders if each.table_merit == best_tables]
    if len(leaders) == 2:
        behind, ahead = sorted(leaders, key=lambda each: each.field_merit)
        fields = f"{on_fields[0]} {_field_lead(ahead, behind).words}"
        return f"{fields}, and {on_tables[0]} is better on line items, so they share first place{doubt}."
    verb = "are" if len(on_fields) > 1 else "is"
    best = f"{listed(on_fields)} {verb} best on fields, and {listed(on_tables)} on line items"
    return f"{names} share first place: {best}{doubt}."


def _won(pair: RunPair) -> str:
    best, second, lead = pair.after, pair.before, pair.lead
    leads = [_field_lead(best, second)] if lead.fields > 0 else []
    if lead.tables > 0:
        leads.append(_table_lead(best, second))
    said = f"Compared with {_called(second)}, it {listed([str(each) for each in leads])}."
    if len(leads) > 1 and pair.is_clear_on_fields != pair.is_clear_on_tables:
        said += f" {_CHANCE[pair.is_clear_on_fields, pair.is_clear_on_tables]}"
    if pair.correct.low > 0 and not pair.is_clear:
        said += " Its lead in correct values, taken alone, is more than chance."
    if best.counts.invented > second.counts.invented:
        said += f" It invents more values: {best.counts.invented:,} against {second.counts.invented:,}."
    if pair.correct.high < 0:
        said += f" It reads fewer values correctly: {best.counts.correct:,} against {second.counts.correct:,}."
    own, its = best.tables.count(CELLS).extra, second.tables.count(CELLS).extra
    if own > its:
        said += f" It invents more cells: {own:,} against {its:,}."
    return said


def _field_lead(run: Standing, other: Standing) -> _Count:
    """Returns the count that puts the run ahead on fields."""
    own, its = run.counts, other.counts
    if own.complete > its.complete:
        return _Count("completes more documents", own.complete, its.complete)
    if own.correct > its.correct and not (own.complete and own.correct_absent > its.correct_absent):
        return _Count("reads more values correctly", own.correct, its.correct)
    if its.invented - own.invented == own.correct_absent - its.correct_absent:  # an error is neither
        return _Count("invents fewer values", own.invented, its.invented)
    return _Count("rightly leaves more values empty", own.correct_absent, its.correct_absent)


def _table_lead(run: Standing, other: Standing) -> _Count:
    """Returns the count that puts the run ahead on line items."""
    own, its = run.tables.count(CELLS), other.tables.count(CELLS)
    if run.cell_merit == other.cell_merit:
        for scope, words in ((WHOLE_ROWS, "has more rows all correct"), (ROWS, "finds more rows")):
            own_rows, its_rows = run.tables.count(scope).right, other.tables.count(scope).right
            if own_rows != its_rows:
                return _Count(words, own_rows, its_rows)
        if run.tables.errors != other.tables.errors:
            return _Count("has fewer errors", run.tables.errors, other.tables.errors)
    elif own.failing < its.failing and own.right != its.right and own.extra != its.extra:
        return _Count("has fewer failing cells, invented ones included", own.failing, its.failing)
    elif own.right > its.right:
        return _Count("matches more cells", own.right, its.right)
    return _Count("invents fewer cells", own.extra, its.extra)
