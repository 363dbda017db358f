"""A comparison as matrices, for the window. `cases.select` finds the cases behind their figures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from evaluation.comparing.cases import case_of
from evaluation.comparing.cells import CELLS, ROWS, ScopeCounts, TableScope, count_in, counted_tables
from evaluation.comparing.comparison import Comparison
from evaluation.comparing.pairs import RunPair
from evaluation.comparing.standings import Standing
from evaluation.scoring.cases import Case, CaseOutcome, Selection
from evaluation.scoring.field_cases import WORDS
from evaluation.scoring.figures import Figure, Matrix, MatrixRow
from evaluation.scoring.intervals import SMALL, Share, share
from evaluation.scoring.outcomes import LEFT_OUT

TRADE_OFF = "⇅"
"""Marks a run that is better than another on fields and worse on tables, or the reverse."""


def ranking(comparison: Comparison) -> Matrix:
    """Returns the runs down, the best first, and their main figures across."""
    titles = []
    if comparison.has_fields:
        titles += ["Complete", "Invented", "Printed values correct"]
    if comparison.has_tables:
        titles += ["Cells match", "Rows found", "Extra cells"]
    rows = [_ranking_row(comparison, standing) for standing in comparison.standings]
    return Matrix([*titles, "Errors", "Time/page", "Cost/page"], rows, corner="Run")


def _ranking_row(comparison: Comparison, standing: Standing) -> MatrixRow:
    run = standing.name
    counts = standing.counts
    figures = []
    if comparison.has_fields:
        figures += [
            _ratio(counts.complete, counts.judged, standing.complete, Selection("documents", run=run)),
            _ratio(counts.invented, counts.absent, standing.invented, Selection(verdicts=("invented",), run=run)),
            _ratio(counts.correct, counts.printed, standing.correct, Selection(run=run)),
        ]
    if comparison.has_tables:
        figures += [_right(standing, CELLS), _right(standing, ROWS), _extra(standing, CELLS)]
    figures += [
        _count(counts.errors, Selection("errors", run=run), "error"),
        Figure(standing.time_text, standing.timing.time_text),
        Figure(standing.cost_text, standing.timing.cost_text),
    ]
    mark = f"  {TRADE_OFF}" if standing.trade_off else ""
    return MatrixRow.of(f"{standing.rank}  {run}{mark}", figures, summary=standing.rank == 1, note=standing.trade_off)


def by_field(comparison: Comparison) -> Matrix:
    """Returns the fields and then the tables' parts down, and the runs across."""
    rows: list[MatrixRow] = []
    for field in comparison.fields:
        rows += _field_rows(comparison.standings, field)
    for scope in comparison.scopes:
        rows += _scope_rows(comparison.standings, scope)
    return Matrix([standing.name for standing in comparison.standings], rows, corner="Correct/printed")


def _field_rows(standings: Sequence[Standing], field: str) -> Iterator[MatrixRow]:
    """Yields the field's correct of printed values and, if a run invents any, its invented of absent ones."""
    correct, invented = [], []
    for standing in standings:
        counts = standing.by_field[field]
        printed = Selection(field=field, run=standing.name)
        absent = replace(printed, verdicts=("invented",))
        correct.append(_ratio(counts.correct, counts.printed, share(counts.correct, counts.printed), printed))
        invented.append(_ratio(counts.invented, counts.absent, share(counts.invented, counts.absent), absent))
    yield MatrixRow.of(field, _with_best(correct, [each.by_field[field].correct for each in standings], max))
    inventions = [each.by_field[field].invented for each in standings]
    if any(inventions):
        yield MatrixRow.of(f"{field}, invented", _with_best(invented, inventions, min))


def _scope_rows(standings: Sequence[Standing], scope: TableScope) -> Iterator[MatrixRow]:
    """Yields the right of the true cells or rows and, if a run has any, the extra ones."""
    counts = [standing.tables.count(scope) for standing in standings]
    right = [_right(standing, scope) for standing in standings]
    yield MatrixRow.of(scope.title, _with_best(right, [each.right for each in counts], max))
    if scope.has_extras and any(each.extra for each in counts):
        yield MatrixRow.of(f"{scope.title}, extra", [_extra(standing, scope) for standing in standings])


def _with_best(figures: list[Figure], numbers: list[int], choose_best: Callable[[list[int]], int]) -> list[Figure]:
    """Returns the figures with the best ones in bold, unless all are level."""
    if len(set(numbers)) < 2:
        return figures
    best = choose_best(numbers)
    return [figure._replace(strong=number == best) for figure, number in zip(figures, numbers, strict=True)]


def changes(pair: RunPair) -> Matrix:
    """Returns how many documents, values, rows and cells the later run fixed and broke."""
    rows: list[MatrixRow] = []
    has_tables = pair.after.tables.documents
    if pair.after.counts.judged or pair.after.by_field or not has_tables:
        rows += _field_changes(pair)
    if has_tables:
        rows += _table_changes(pair)
    return Matrix(["Fixed", "Broke"], rows)


def _field_changes(pair: RunPair) -> Iterator[MatrixRow]:
    values = Selection(run=pair.after.name, before=pair.before.name)
    documents = replace(values, what="documents")
    fixed, broke = pair.fixed.by_field, pair.broke.by_field
    yield _change_row("complete documents", documents, len(pair.fixed.documents), len(pair.broke.documents))
    yield _change_row("all values", values, fixed.total(), broke.total())
    for name in sorted(fixed | broke, key=lambda name: -broke[name]):
        yield _change_row(name, replace(values, field=name), fixed[name], broke[name])


def _table_changes(pair: RunPair) -> Iterator[MatrixRow]:
    columns = dict.fromkeys(scope for scope in (*pair.broke.by_scope, *pair.fixed.by_scope) if scope.column)
    for scope in (ROWS, CELLS, *columns):
        title = scope.title if scope.table else f"all {scope.title}"
        selection = scope.selection(pair.after.name, before=pair.before.name)
        yield _change_row(title, selection, pair.fixed.count(scope), pair.broke.count(scope))


def _change_row(title: str, selection: Selection, fixed: int, broke: int) -> MatrixRow:
    figures = [
        _count(fixed, replace(selection, verdicts=("fixed",)), "correct"),
        _count(broke, replace(selection, verdicts=("broke",)), "wrong"),
    ]
    return MatrixRow.of(title, figures, summary=selection.field is None)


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
        selection = Selection("values" if field else "documents", field, document=key, run=case.run)
        figures.append(Figure(text, f"{case.verdict}. {case.why}", selection, outcome=case.outcome))
    return MatrixRow.of(field or "document", figures, summary=field is None)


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
            yield MatrixRow.of(scope.title, figures)


def _in_document(counts: ScopeCounts, selection: Selection) -> Figure:
    text = f"{counts.right:,}/{counts.true:,}"
    if counts.extra:
        text += f", {counts.extra:,} extra"
    if counts.errors:
        return Figure(text, selection=selection, outcome="error")
    is_right = counts.right == counts.true and not counts.extra
    return Figure(text, selection=selection, outcome="correct" if is_right else "wrong")


def _right(standing: Standing, scope: TableScope) -> Figure:
    counts = standing.tables.count(scope)
    return _ratio(counts.right, counts.true, standing.share_of(scope), scope.selection(standing.name))


def _extra(standing: Standing, scope: TableScope) -> Figure:
    return _count(standing.tables.count(scope).extra, scope.selection(standing.name, "extra"), "invented")


def _count(number: int, selection: Selection, outcome: CaseOutcome) -> Figure:
    return Figure(f"{number:,}", selection=selection, outcome=outcome if number else None)


def _ratio(hits: int, total: int, interval: Share, selection: Selection) -> Figure:
    if not total:
        return Figure("–", "There are none to count.")
    small = f" A small set: fewer than {SMALL} documents." if interval.small else ""
    return Figure(
        f"{hits:,}/{total:,}", f"95% interval: {interval.interval_text}.{small}", selection, interval=interval
    )
