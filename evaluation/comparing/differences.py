"""Where runs differ: by field, by column of the line items, and by class or type of document."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from evaluation.comparing.cases import field_title
from evaluation.comparing.cells import CELLS, TableScope, count_in
from evaluation.comparing.comparison import Comparison
from evaluation.comparing.counted import GROUPS
from evaluation.comparing.matrices import count, extra, ratio, right, with_best
from evaluation.comparing.standings import Standing
from evaluation.scoring.cases import Selection
from evaluation.scoring.figures import Figure, Matrix, MatrixRow
from evaluation.scoring.intervals import clustered_share, share
from schema.nesting.titles import title_of
from schema.wording import listed, some

KINDS = ("Fields", "Line items", "Classes", "Document types")
_NAMED = 3


class Differences(NamedTuple):
    """One kind of place. Each row has a figure for each run, the best run first."""

    title: str
    runs: list[str]
    differing: list[MatrixRow]
    """The largest difference first."""
    same: list[MatrixRow]
    """Every run has the same count here."""
    largest: int = 0
    """The gap between the best run's count and the worst's, in the first row that differs."""

    def matrix(self, rows: Sequence[MatrixRow]) -> Matrix:
        return Matrix(self.runs, list(rows), corner=self.title)


class _Place(NamedTuple):
    row: MatrixRow
    spread: int
    """Between the best run's count and the worst's."""
    is_sum: bool = False
    """It follows from other rows, so it comes after them."""


def differences(comparison: Comparison) -> list[Differences]:
    """Returns the kinds of place that the comparison has. One class or type alone would repeat the ranking."""
    standings = comparison.standings
    kinds = (
        [place for field in comparison.fields for place in _field_places(standings, field)],
        [place for scope in comparison.scopes for place in _scope_places(standings, scope)],
        list(_group_places(standings, "class")),
        list(_group_places(standings, "type")),
    )
    return [_sorted(title, standings, places) for title, places in zip(KINDS, kinds, strict=True) if places]


def where(found: Sequence[Differences]) -> str:
    """Returns a sentence that names the field and the column with the largest difference, or a few of one kind."""
    kinds = [each for each in found if each.differing and each.title in KINDS[:2]]
    kinds = [each for each in kinds if each.largest > 1] or kinds  # a gap of one is no news beside a larger
    if not kinds:
        return ""
    rows = [each.differing[0] for each in kinds] if len(kinds) > 1 else kinds[0].differing
    named = [f"“{row.title}” ({_best_in(row, kinds[0].runs)})" for row in rows[:_NAMED]]
    return f"The largest differences include {listed(named)}."


def _best_in(row: MatrixRow, runs: Sequence[str]) -> str:
    """Says who wins a row, which need not be the run that ranks first."""
    best = [f"“{run}”" for run, (figure,) in zip(runs, row.cells, strict=True) if figure.strong]
    return f"best: {some(best, _NAMED)}"


def _sorted(title: str, standings: Sequence[Standing], places: Sequence[_Place]) -> Differences:
    in_order = sorted(places, key=lambda place: (place.is_sum, -place.spread))
    differing = [place.row for place in in_order if place.spread]
    same = [place.row for place in places if not place.spread]
    return Differences(title, [each.name for each in standings], differing, same, in_order[0].spread)


def _place(title: str, figures: Iterable[Figure], merits: Sequence[int], *, is_sum: bool = False) -> _Place:
    return _Place(MatrixRow.of(title, with_best(figures, merits)), max(merits) - min(merits), is_sum)


def _field_places(standings: Sequence[Standing], field: str) -> Iterator[_Place]:
    """Yields the field's correct of printed values and, if a run invents any, how many."""
    counts = [standing.by_field[field] for standing in standings]
    correct, invented = [], []
    for standing, own in zip(standings, counts, strict=True):
        printed = Selection(field=field, run=standing.name)
        correct.append(ratio(own.correct, own.printed, share(own.correct, own.printed), printed))
        invented.append(count(own.invented, replace(printed, verdicts=("invented",)), "invented"))
    is_invented = any(each.invented for each in counts)
    if counts[0].printed or not is_invented:
        yield _place(field_title(field), correct, [each.correct for each in counts])
    if is_invented:
        yield _place(f"{field_title(field)}: invented", invented, [-each.invented for each in counts])


def _scope_places(standings: Sequence[Standing], scope: TableScope) -> Iterator[_Place]:
    """Yields the right of the true cells or rows and, if a run has any, the extra ones."""
    counts = [standing.tables.count(scope) for standing in standings]
    if counts[0].true:
        figures = [right(standing, scope) for standing in standings]
        yield _place(scope.caption, figures, [each.right for each in counts], is_sum=scope.unit == "whole rows")
    if scope.has_extras and any(each.extra for each in counts):
        title = f"{scope.caption}: invented" if scope.column else f"{title_of(scope.table or '')}: invented rows"
        merits = [-each.extra for each in counts]
        of_rows = [-each.tables.count(TableScope("rows", scope.table)).extra for each in standings]
        figures = [extra(standing, scope) for standing in standings]
        yield _place(title, figures, merits, is_sum=scope.column is not None and merits == of_rows)


class _Together(NamedTuple):
    """One document's values and cells."""

    right: int
    true: int
    surplus: int
    """Invented values and extra cells."""


def _group_places(standings: Sequence[Standing], what: str) -> Iterator[_Place]:
    by_run = [_by_group(standing, what) for standing in standings]
    if len(by_run[0]) < 2:
        return
    for name in by_run[0]:
        rights, surpluses, right_figures, surplus_figures = [], [], [], []
        for standing, groups in zip(standings, by_run, strict=True):
            total = _Together(*map(sum, zip(*groups[name], strict=True)))
            interval = clustered_share((each.right, each.true) for each in groups[name])
            selection = Selection(what, slice=name, run=standing.name)
            rights.append(total.right)
            surpluses.append(-total.surplus)
            right_figures.append(ratio(total.right, total.true, interval, selection, "values and cells correct"))
            surplus_figures.append(count(total.surplus, replace(selection, verdicts=("extra",)), "invented"))
        yield _place(title_of(name), right_figures, rights)
        if any(surpluses):
            yield _place(f"{title_of(name)}: invented", surplus_figures, surpluses)


def _by_group(standing: Standing, what: str) -> dict[str, list[_Together]]:
    names = list(map(GROUPS[what], standing.documents))
    if len(set(names)) < 2:
        return {}
    groups = defaultdict(list)
    for name, document, counts in zip(names, standing.documents, standing.document_counts, strict=True):
        cells = count_in(document.tables, CELLS)
        together = _Together(counts.correct + cells.right, counts.printed + cells.true, counts.invented + cells.extra)
        groups[name].append(together)
    return groups
