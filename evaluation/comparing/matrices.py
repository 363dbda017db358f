"""A comparison as matrices, for the window. `cases.select` finds the cases behind their figures."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from evaluation.comparing.cases import ALL_FAILING, DIFFER, case_of, field_title
from evaluation.comparing.cells import CELLS, ROWS, ScopeCounts, TableScope, count_in, counted_tables
from evaluation.comparing.comparison import Comparison
from evaluation.comparing.counted import RIGHT
from evaluation.comparing.paired import PairedDifference
from evaluation.comparing.pairs import RunPair, interval_words
from evaluation.comparing.review import last_clean
from evaluation.comparing.standings import Standing
from evaluation.metrics.completeness import not_counted, what_complete_means
from evaluation.scoring.cases import Case, CaseOutcome, Selection
from evaluation.scoring.field_cases import WORDS
from evaluation.scoring.figures import Figure, Matrix, MatrixRow
from evaluation.scoring.intervals import Share, percent
from evaluation.scoring.outcomes import LEFT_OUT
from schema.wording import plural

_NONE = "–"
_IF_ANY = ("Cells invented", "Errors")


class _Measure(NamedTuple):
    """One run's count of one thing."""

    figure: Figure
    merit: int
    """The higher the better."""


def overview(comparison: Comparison) -> Matrix:
    """Returns two runs head to head, and any other number as a ranking."""
    if len(comparison.standings) != 2:
        return ranking(comparison)
    best, second = comparison.standings
    return head_to_head(comparison, comparison.pair(second.name, best.name))


def ranking(comparison: Comparison) -> Matrix:
    """Returns the runs down, the best first, and their main figures across. A column with nothing in it is left out."""
    standings = comparison.standings
    columns = _measures(comparison, standings) | _expenses(standings)
    rows = []
    for at, standing in enumerate(standings):
        figures = [column[at] for column in columns.values()]
        is_tied = sum(each.rank == standing.rank for each in standings) > 1
        title = f"{'=' if is_tied else ''}{standing.rank}. {standing.name}"
        rows.append(MatrixRow.of(title, figures, summary=standing.rank == 1, note=standing.trade_off))
    return Matrix(list(columns), rows, corner="Ranking")


def ranking_rule(comparison: Comparison) -> str:
    """Returns a line that says how to read the ranking."""
    is_any_complete = any(each.counts.complete for each in comparison.standings)
    fields = "complete documents" if is_any_complete else "values correct or rightly empty"
    cells = "the share of cells correct, counting invented ones as failures"
    said = [f"On {plural(comparison.shared, 'document')}."]
    if comparison.has_fields and comparison.has_tables:
        said.append(f"To rank higher, a run must be no worse on fields (by {fields}) and on line items (by {cells}).")
    else:
        said.append(f"Ranked by {fields if comparison.has_fields else cells}.")
    ranks = [each.rank for each in comparison.standings]
    if any(rank != ranks.index(rank) + 1 for rank in ranks):
        said.append("A rank is one more than the number of runs that beat it.")
    if comparison.has_fields:
        said.append(what_complete_means(comparison.standings[0].schema, comparison.standings[0].documents))
    if any(each.counts.errors for each in comparison.standings):
        said.append("An error counts against its run.")
    return " ".join(said)


def head_to_head(comparison: Comparison, pair: RunPair) -> Matrix:
    """Returns the main figures down, and across: the later run's, the earlier's, the difference, and how sure it is."""
    standings = pair.after, pair.before
    values = Selection(verdicts=(DIFFER,), run=pair.after.name, before=pair.before.name)
    paired = {
        "Documents complete": (pair.complete, replace(values, what="documents")),
        "Values correct": (pair.correct, values),
        "Values invented": (pair.invented, replace(values, verdicts=(DIFFER, "invented"))),
        "Cells correct": (pair.cells, replace(values, what="cells")),
        "Rows found": (pair.rows, replace(values, what="rows")),
        "Cells invented": (pair.extra_cells, replace(values, what="cells", verdicts=(DIFFER, "extra"))),
        "All failing cells": (pair.failing_cells, replace(values, what="cells", verdicts=(DIFFER, ALL_FAILING))),
    }
    rows = []
    for title, figures in (_measures(comparison, standings) | _expenses(standings)).items():
        beside = _difference(*paired[title]) if title in paired else [Figure("")] * 3
        rows.append(MatrixRow.of(title, [*figures, *beside]))
    columns = [f"{pair.after.name} has", "95% interval", "More than chance?"]
    return Matrix([*(each.name for each in standings), *columns], rows)


def _difference(found: PairedDifference, selection: Selection) -> list[Figure]:
    differing = found.up + found.down
    how_sure = f"They differ on {differing:,} of {plural(found.documents, 'document')}."
    how_sure += f" 95% interval: {interval_words(found)}."
    ends = (f"{end:+,}".replace("-", "−") if end else "0" for end in (found.low, found.high))
    interval = Figure(" to ".join(ends), how_sure)
    if not found.net:
        return [Figure("as many", how_sure, selection if differing else None), interval, Figure("")]
    text = f"{abs(found.net):,} {'more' if found.net > 0 else 'fewer'}"
    chance = Figure("Yes" if found.clear else "No, may be chance", how_sure, strong=found.clear)
    return [
        Figure(text, f"{selection.run} has {text} than {selection.before}. {how_sure}", selection),
        interval,
        chance,
    ]


def _measures(comparison: Comparison, standings: Sequence[Standing]) -> dict[str, list[Figure]]:
    """Returns each run's figure by its title, with the best in bold."""
    by_run = [_measures_of(comparison, each) for each in standings]
    columns = {}
    for title in by_run[0]:
        figures, merits = zip(*(each[title] for each in by_run), strict=True)
        if any(each.selection for each in figures) and (title not in _IF_ANY or any(merits)):
            columns[title] = with_best(figures, merits)
    return columns


def _measures_of(comparison: Comparison, standing: Standing) -> dict[str, _Measure]:
    counts, values = standing.counts, Selection(run=standing.name)
    measures = {}
    if comparison.has_fields:
        documents = replace(values, what="documents")
        complete = ratio(counts.complete, counts.judged, standing.complete, documents, "complete")
        correct = ratio(counts.correct, counts.printed, standing.correct, values)
        invented = count(counts.invented, replace(values, verdicts=("invented",)), "invented")
        invented = invented._replace(caption=f"of {plural(counts.absent, 'absent value')}")
        measures["Documents complete"] = _Measure(complete, counts.complete)
        measures["Values correct"] = _Measure(correct, counts.correct)
        measures["Values invented"] = _Measure(invented, -counts.invented)
    if comparison.has_tables:
        cells = standing.tables.count(CELLS)
        measures["Cells correct"] = _Measure(right(standing, CELLS), cells.right)
        measures["Rows found"] = _Measure(right(standing, ROWS), standing.tables.count(ROWS).right)
        measures["Cells invented"] = _Measure(extra(standing, CELLS), -cells.extra)
        if any(each.tables.count(CELLS).extra for each in comparison.standings):  # or it repeats the cells correct
            failing = count(cells.failing, CELLS.selection(standing.name, ALL_FAILING), "wrong")
            failing = failing._replace(caption="not correct, or invented")
            measures["All failing cells"] = _Measure(failing, -cells.failing)
    measures["Errors"] = _Measure(count(counts.errors, replace(values, what="errors"), "error"), -counts.errors)
    return measures


def _expenses(standings: Sequence[Standing]) -> dict[str, list[Figure]]:
    times, costs = [], []
    for each in standings:
        timing = each.timing
        times.append(Figure(_time(each), timing.time_text))
        costs.append(Figure(_NONE if timing.cost_per_page is None else each.cost_text, timing.cost_text))
    columns = {"Time a page": times, "Cost a page": costs}
    return {title: figures for title, figures in columns.items() if any(each.text != _NONE for each in figures)}


def _time(standing: Standing) -> str:
    seconds = standing.timing.median
    if seconds is None:
        return _NONE
    return f"{seconds * 1000:.0f} ms" if 0.001 <= seconds < 0.1 else standing.time_text


def with_best(figures: Iterable[Figure], merits: Sequence[int]) -> list[Figure]:
    """Returns the figures with the best ones in bold and not in red, unless all are level."""
    best = max(merits) if len(set(merits)) > 1 else None
    return [_as_best(figure) if merit == best else figure for figure, merit in zip(figures, merits, strict=True)]


def _as_best(figure: Figure) -> Figure:
    return figure._replace(strong=True, share=figure.share if figure.share == 1 else None, outcome=None)


def changes(pair: RunPair) -> Matrix:
    """Returns how many documents, values, rows and cells the later run fixed and broke."""
    rows: list[MatrixRow] = []
    has_tables = pair.after.tables.documents
    if pair.after.counts.judged or pair.after.by_field or not has_tables:
        rows += _field_changes(pair)
    if has_tables:
        rows += _table_changes(pair)
    return Matrix(["Fixed", "Broke"], rows, corner=f"What {pair.after.name} changed")


def _field_changes(pair: RunPair) -> Iterator[MatrixRow]:
    values = Selection(run=pair.after.name, before=pair.before.name)
    documents = replace(values, what="documents")
    fixed, broke = pair.fixed.by_field, pair.broke.by_field
    yield _change_row("Complete documents", documents, len(pair.fixed.documents), len(pair.broke.documents))
    yield _change_row("All values", values, fixed.total(), broke.total())
    for name in sorted(fixed | broke, key=lambda name: (-broke[name], -fixed[name])):
        yield _change_row(field_title(name), replace(values, field=name), fixed[name], broke[name])


def _table_changes(pair: RunPair) -> Iterator[MatrixRow]:
    columns = dict.fromkeys(scope for scope in (*pair.broke.by_scope, *pair.fixed.by_scope) if scope.column)
    for scope in (ROWS, CELLS, *columns):
        title = scope.caption if scope.table else f"All {scope.title}"
        selection = scope.selection(pair.after.name, before=pair.before.name)
        yield _change_row(title, selection, pair.fixed.count(scope), pair.broke.count(scope))


def _change_row(title: str, selection: Selection, fixed: int, broke: int) -> MatrixRow:
    figures = [
        count(fixed, replace(selection, verdicts=("fixed",)), "correct"),
        count(broke, replace(selection, verdicts=("broke",)), "wrong"),
    ]
    return MatrixRow.of(title, figures, summary=selection.field is None)


def review(standings: Sequence[Standing]) -> Matrix:
    """Returns two points of each run's review curve: the last at which no error passes, and its end."""
    rows = []
    for standing in standings:
        figures = []
        for point in (last_clean(standing.review), standing.review[-1]):
            if point is None:
                figures += [Figure(_NONE), Figure(_NONE)]
                continue
            least = f"{math.ceil(round(point.confidence * 1000, 6)) / 1000:g}"  # up, so that it lets no more pass
            passed = Selection("passed", run=standing.name, cutoff=point.confidence)
            figures += [Figure(percent(point.share), "of documents", passed), Figure(least)]
        rows.append(MatrixRow.of(standing.name, [*figures, count(standing.review[-1].errors, passed, "wrong")]))
    return Matrix(
        ["Pass with no error", "Threshold for no error", "Pass at most", "Lowest threshold", "Errors then"], rows
    )


def of_document(comparison: Comparison, key: int) -> Matrix:
    """Returns one document's fields down, and the truth and the runs across. It has no rows if the document is gone."""
    runs = [standing.name for standing in comparison.standings]
    document = comparison.scores[runs[0]].get(key)
    if document is None:
        return Matrix(["True", *runs], [])
    rows = [_document_row(comparison, runs, key, field) for field in (None, *document.verdicts)]
    if all(key in comparison.scores[run] for run in runs):
        rows += _document_tables(comparison, runs, key)
    return Matrix(["True", *runs], rows, corner=document.subject.name)


def _document_row(comparison: Comparison, runs: list[str], key: int, field: str | None) -> MatrixRow:
    cases = [case_of(comparison, run, key, field) for run in runs]
    figures = [Figure(_true_text(cases[0]) if field else "")]
    for case in cases:
        text = case.read if field and case.outcome not in ("error", "unread") else case.verdict
        if field and case.outcome in RIGHT and (case.exact or case.outcome == "correct_absent"):
            text = ""  # the sign says it, and the truth is beside it
        if not field and case.outcome == "complete" and not_counted(comparison.scores[case.run][key]):
            text = "complete in what is required"
        selection = Selection("values" if field else "documents", field, document=key, run=case.run)
        figures.append(Figure(text, f"{case.verdict}. {case.why}", selection, outcome=case.outcome))
    return MatrixRow.of(field_title(field) if field else "Document", figures, summary=field is None)


def _true_text(case: Case) -> str:
    is_unchecked = case.outcome in LEFT_OUT and case.label and not case.label.checked
    return f"{case.true} (unchecked)" if is_unchecked else case.true


def _document_tables(comparison: Comparison, runs: list[str], key: int) -> Iterator[MatrixRow]:
    tables = {run: counted_tables(comparison.scores[run][key]) for run in runs}
    for table in comparison.standings[0].schema.tables:
        for scope in (TableScope("rows", table.name), TableScope("cells", table.name)):
            counts = {run: count_in(tables[run], scope) for run in runs}
            if not any(map(any, counts.values())):
                continue
            figures = [Figure(f"{max(each.true for each in counts.values()):,}")]
            for run in runs:
                if tables[run]:
                    figures.append(_in_document(counts[run], scope.selection(run, document=key)))
                else:
                    figures.append(Figure(WORDS["unread"]))
            yield MatrixRow.of(scope.caption, figures)


def _in_document(counts: ScopeCounts, selection: Selection) -> Figure:
    text = f"{counts.right:,}/{counts.true:,}"
    if counts.extra:
        text += f", {counts.extra:,} invented"
    if counts.errors:
        return Figure(text, selection=selection, outcome="error")
    is_right = counts.right == counts.true and not counts.extra
    return Figure(text, selection=selection, outcome="correct" if is_right else "wrong")


def right(standing: Standing, scope: TableScope) -> Figure:
    counts = standing.tables.count(scope)
    caption = "found" if scope.unit == "rows" else "correct"
    return ratio(counts.right, counts.true, standing.share_of(scope), scope.selection(standing.name), caption)


def extra(standing: Standing, scope: TableScope) -> Figure:
    return count(standing.tables.count(scope).extra, scope.selection(standing.name, "extra"), "invented")


def count(number: int, selection: Selection, outcome: CaseOutcome) -> Figure:
    return Figure(f"{number:,}", selection=selection, outcome=outcome if number else None)


def ratio(hits: int, total: int, interval: Share, selection: Selection, caption: str = "correct") -> Figure:
    if not total:
        return Figure(_NONE, "There are none to count.")
    return Figure(f"{hits:,}/{total:,}", caption, selection, share=hits / total, interval=interval)
