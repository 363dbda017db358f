"""The cases behind each figure of a comparison.

Its selections name a `run`. They count `values`, `documents`, `errors`, what has `passed` at a confidence, or the unit
of a `TableScope`. Without a verdict they take all that the truth has; else what is `invented` or `extra`, or what the
run `fixed` or `broke`.
"""

from collections.abc import Iterator, Sequence

from evaluation.comparing.cells import CELLS, ItemChange, TableItem, Tables, TableScope
from evaluation.comparing.comparison import Comparison
from evaluation.comparing.counted import is_judged, is_printed
from evaluation.comparing.pairs import Changes
from evaluation.comparing.review import FAULTS, confidence
from evaluation.scoring.cases import Case, Selection, failures_first, shortened
from evaluation.scoring.field_cases import case_in
from evaluation.scoring.outcomes import DocumentScore


def select(comparison: Comparison, selection: Selection) -> list[Case]:
    """Returns the cases that a figure of the comparison counts, failures first."""
    if not has_runs_of(comparison, selection):
        return []
    if scope := TableScope.of(selection):
        return failures_first(_table_cases(comparison, selection, scope))
    if selection.document is not None:
        runs = dict.fromkeys([selection.run, *(each.name for each in comparison.standings)])
        return [case_of(comparison, run, selection.document, selection.field) for run in runs]
    if selection.before:
        return _changed_cases(comparison, selection)
    return failures_first(_own_cases(comparison, selection))


def has_runs_of(comparison: Comparison, selection: Selection) -> bool:
    return {selection.run, selection.before or selection.run} <= comparison.scores.keys()


def title_of(selection: Selection) -> str:
    """Returns the title for the list of a selection's cases."""
    runs = f"{selection.before} → {selection.run}" if selection.before else selection.run
    if scope := TableScope.of(selection):
        which = selection.verdicts if selection.document is None else ("this document",)
        return " · ".join([runs, *which, scope.title])
    if selection.document is not None:
        return f"{selection.field or 'the document'} · by every run"
    return " · ".join([runs, *selection.verdicts, *_subject_words(selection)])


def _subject_words(selection: Selection) -> list[str]:
    if selection.what == "passed":
        return [f"passing at confidence {selection.cutoff:g}"]
    if selection.what != "values":
        return [selection.what]
    if selection.field:
        return [selection.field]
    if selection.before:
        return ["all fields"]
    return [] if selection.verdicts else ["printed values"]


def case_of(comparison: Comparison, run: str, key: int, field: str | None) -> Case:
    """Returns one run's case of a field or, with no field, of a whole document. The runs need not share it."""
    case = case_in(comparison.standing(run).schema, comparison.scores[run].get(key), field)
    return case._replace(pointers=case.answer_pointers(run), run=run)


def tables_of(comparison: Comparison, run: str, key: int) -> Tables:
    """Returns a document's tables as one run read them. The runs need not share it."""
    return Tables.of(comparison.standing(run).schema, comparison.scores[run][key])


def _own_cases(comparison: Comparison, selection: Selection) -> list[Case]:
    """Returns the selected cases of one run, in the documents that the runs share."""
    standing = comparison.standing(selection.run)
    cases = []
    for document in standing.documents:
        for field in _selected_fields(document, selection):
            cases.append(case_of(comparison, selection.run, document.subject.key, field))
    if selection.what == "errors":  # to the fields, a document with only a table checked is left out
        return [case._replace(verdict="error", failed=True, outcome="error") for case in cases]
    if selection.what == "passed":
        cases += _passing_cells(comparison, selection)
    return cases


def _selected_fields(document: DocumentScore, selection: Selection) -> Sequence[str | None]:
    """Returns the names of the document's selected fields. None stands for the document as a whole."""
    if selection.what == "values":
        return [name for name in document.verdicts if _takes_value(document, name, selection)]
    if selection.what == "errors":
        return [] if document.error is None else [None]
    if selection.what == "documents":
        return [None] if is_judged(document) else []
    return _faults(document) if _passes(document, selection.cutoff) else []


def _faults(document: DocumentScore) -> Sequence[str | None]:
    """Returns the fields that are not right or, if there are none, None for the document as a whole."""
    faults = [name for name, verdict in document.verdicts.items() if verdict.outcome in FAULTS]
    return faults or [None]


def _takes_value(document: DocumentScore, name: str, selection: Selection) -> bool:
    if not selection.takes(document.row(name), document.verdicts[name].outcome):
        return False
    return bool(selection.verdicts) or is_printed(document, name)


def _passes(document: DocumentScore, least: float) -> bool:
    """Returns whether the document is fully checked, and passes without review at this confidence."""
    sure = confidence(document) if is_judged(document) else None
    return sure is not None and sure >= least


def _passing_cells(comparison: Comparison, selection: Selection) -> Iterator[Case]:
    """Yields the failing cells of the documents that pass without review."""
    standing = comparison.standing(selection.run)
    for document, tables in zip(standing.documents, standing.document_tables, strict=True):
        if tables.documents and _passes(document, selection.cutoff):
            failing = (item for item in tables.within(CELLS) if not CELLS.is_right(item.verdict))
            yield from (_item_case(item, selection.run) for item in failing)


def _changes(comparison: Comparison, selection: Selection) -> Changes:
    pair = comparison.pair(selection.before, selection.run)
    return pair.fixed if "fixed" in selection.verdicts else pair.broke


def _changed_cases(comparison: Comparison, selection: Selection) -> list[Case]:
    changes = _changes(comparison, selection)
    if selection.what == "documents":
        return [_changed_document(comparison, selection, each.subject.key) for each in changes.documents]
    values = [change for change in changes.values if selection.field in (None, change.row)]
    return [_changed_value(comparison, selection, each.after.subject.key, each.field) for each in values]


def _changed_value(comparison: Comparison, selection: Selection, key: int, field: str | None) -> Case:
    """Returns the later run's case, with what the earlier one did and with both runs' boxes."""
    old = case_of(comparison, selection.before, key, field)
    new = case_of(comparison, selection.run, key, field)
    read = f" ({shortened(old.answer.value)})" if old.answer.value else ""
    why = f"{selection.before} was {str(old.outcome).replace('_', ' ')}{read}. {new.why}"
    return new._replace(why=why, pointers=old.pointers + new.pointers)


def _changed_document(comparison: Comparison, selection: Selection, key: int) -> Case:
    """Returns a whole document's case, shown at the field that kept one of the runs from completing it."""
    old = case_of(comparison, selection.before, key, None)
    new = case_of(comparison, selection.run, key, None)
    at_field = _changed_value(comparison, selection, key, old.field or new.field or None)
    why = f"{selection.before}: {old.why}" if old.failed else f"{selection.run}: {new.why}"
    return at_field._replace(verdict=new.verdict, failed=new.failed, outcome=new.outcome, why=why)


def _table_cases(comparison: Comparison, selection: Selection, scope: TableScope) -> list[Case]:
    run = selection.run
    if selection.before:
        return [_changed_item(change, selection) for change in _changes(comparison, selection).within(scope)]
    if selection.document is None:
        wants_true = "extra" not in selection.verdicts
        items = [item for item in comparison.standing(run).tables.within(scope) if item.is_true == wants_true]
    elif selection.document in comparison.scores[run]:
        items = tables_of(comparison, run, selection.document).within(scope)
    else:
        items = []
    return [_item_case(item, run)._replace(failed=not scope.is_right(item.verdict)) for item in items]


def _item_case(item: TableItem, run: str) -> Case:
    case = item.case
    pointers = tuple(pointer._replace(text=shortened(case.read), run=run) for pointer in case.pointers)
    return case._replace(pointers=pointers, run=run)


def _changed_item(change: ItemChange, selection: Selection) -> Case:
    """Returns the later run's cell or row, with what the earlier one did and with both runs' boxes."""
    before = selection.before
    old = _item_case(change.before, before) if change.before else None
    if change.after is None:
        assert old
        why = f"{before} had an extra one ({shortened(old.read)}), and {selection.run} has not."
        return old._replace(verdict="fixed", failed=False, read="", why=why, run=selection.run)
    new = _item_case(change.after, selection.run)._replace(failed="broke" in selection.verdicts)
    if old is None:
        return new._replace(why=f"{new.why} {before} had fewer extra ones here.")
    read = f" ({shortened(old.read)})" if old.read else ""
    return new._replace(why=f"{new.why} {before}: {old.verdict}{read}.", pointers=old.pointers + new.pointers)
