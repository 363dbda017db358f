"""The cases behind each figure of a comparison.

Its selections name a `run`. They count `values`, `documents`, `errors`, what has `passed` at a confidence, or the unit
of a `TableScope`. Without a verdict they take all that the truth has; else what is `invented` or `extra`, or what the
run `fixed` or `broke`, or both where the two `differ`. A `class` or a `type` counts the values and cells of a `slice`.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from evaluation.comparing.cells import CELLS, EXTRA, RIGHT_LETTERS, TableScope
from evaluation.comparing.changes import Changes
from evaluation.comparing.comparison import Comparison
from evaluation.comparing.counted import GROUPS, is_judged, is_printed
from evaluation.comparing.items import ItemCases, ItemChange, TableItem, items_in
from evaluation.comparing.review import FAULTS
from evaluation.comparing.standings import Standing
from evaluation.scoring.cases import Case, CasesInGroups, CasesOnDemand, Selection, shortened
from evaluation.scoring.field_cases import case_in, is_failed
from evaluation.scoring.outcomes import EXTRA_FIELDS, DocumentScore
from evaluation.scoring.table_verdicts import FAILING
from schema.nesting.titles import title_of

DIFFER = "differ"
ALL_FAILING = "failing"
"""Takes the true cells that are not right, and the extra ones."""
_NOT_RIGHT = "x-?"
_TRUE, _SURPLUS = "true", "surplus"
"""Narrow what was fixed or broke to what the truth has, or to what is invented or extra."""


class _Rank(NamedTuple):
    """Cases that are listed together, document by document."""

    count: Callable[[DocumentScore], int]
    make: Callable[[DocumentScore], list[Case]]


def select(comparison: Comparison, selection: Selection) -> Sequence[Case]:
    """Returns the cases that a figure of the comparison counts, failures first. Each is made when it is looked at."""
    if not has_runs_of(comparison, selection):
        return []
    if DIFFER in selection.verdicts:
        return _differing_cases(comparison, selection)
    if selection.what in GROUPS:
        return _group_cases(comparison, selection)
    if scope := TableScope.of(selection):
        return _table_cases(comparison, selection, scope)
    if selection.document is not None:
        runs = dict.fromkeys([selection.run, *(each.name for each in comparison.standings)])
        return [case_of(comparison, run, selection.document, selection.field) for run in runs]
    if selection.before:
        return _changed_cases(comparison, selection)
    return _own_cases(comparison, selection)


def has_runs_of(comparison: Comparison, selection: Selection) -> bool:
    return {selection.run, selection.before or selection.run} <= comparison.scores.keys()


def field_title(field: str) -> str:
    return "Extra fields" if field == EXTRA_FIELDS else title_of(field)


def list_title(selection: Selection) -> str:
    """Returns the title for the list of a selection's cases."""
    scope = TableScope.of(selection)
    if selection.document is not None and not scope:
        return f"{field_title(selection.field) if selection.field else 'The document'} · by every run"
    runs = f"{selection.before} → {selection.run}" if selection.before else selection.run
    which = selection.verdicts if selection.document is None else ("this document",)
    if DIFFER in which:
        runs, which = f"Where {selection.run} and {selection.before} differ", which[1:]
    which = tuple("invented" if each == "extra" else each for each in which)
    return " · ".join([runs, *which, *([scope.caption] if scope else _subject_words(selection))])


def _subject_words(selection: Selection) -> list[str]:
    if selection.what == "passed":
        return [f"passing at confidence {selection.cutoff:.3f}"]
    if selection.slice:
        return [title_of(selection.slice)]
    if selection.what != "values":
        return [selection.what.capitalize()]
    if selection.field:
        return [field_title(selection.field)]
    return ["All fields"]


def case_of(comparison: Comparison, run: str, key: int, field: str | None) -> Case:
    """Returns one run's case of a field or, with no field, of a whole document. The runs need not share it."""
    case = case_in(comparison.standing(run).schema, comparison.scores[run].get(key), field)
    return case._replace(pointers=case.answer_pointers(run), run=run)


def _own_cases(comparison: Comparison, selection: Selection) -> Sequence[Case]:
    """Returns the selected cases of one run, in the documents that the runs share."""
    standing = comparison.standing(selection.run)
    documents = standing.documents
    if selection.what == "passed":
        documents = [each for each in documents if _passes(standing, each, selection.cutoff)]
    ranks = []
    for failed in (True, False):
        ranks.append(_of_fields(comparison, selection, failed))
        if selection.what == "passed":
            ranks.append(_of_items(selection.run, CELLS, FAILING if failed else "?", failed))
    return _in_ranks(documents, ranks)


def _group_cases(comparison: Comparison, selection: Selection) -> Sequence[Case]:
    """Returns one class's or type's values and cells: those that the truth has, or else the invented and extra ones."""
    run, group_of = selection.run, GROUPS[selection.what]
    documents = [each for each in comparison.standing(run).documents if group_of(each) == selection.slice]
    if selection.verdicts:
        invented = Selection(verdicts=("invented",), run=run)
        return _in_ranks(documents, [_of_fields(comparison, invented, True), _of_items(run, CELLS, EXTRA, True)])
    ranks = []
    for failed, letters in ((True, _NOT_RIGHT), (False, RIGHT_LETTERS["cells"])):
        ranks += [_of_fields(comparison, Selection(run=run), failed), _of_items(run, CELLS, letters, failed)]
    return _in_ranks(documents, ranks)


def _of_fields(comparison: Comparison, selection: Selection, failed: bool) -> _Rank:
    """Returns the selected values or documents that failed, or those that did not."""

    def fields(document: DocumentScore) -> list[str | None]:
        whole = comparison.scores[selection.run][document.subject.key]
        selected = _selected_fields(document, selection)
        return [field for field in selected if (selection.what == "errors" or is_failed(whole, field)) == failed]

    def count(document: DocumentScore) -> int:
        return len(fields(document))

    def make(document: DocumentScore) -> list[Case]:
        cases = [case_of(comparison, selection.run, document.subject.key, each) for each in fields(document)]
        if selection.what == "errors":  # to the fields, a document with only a table checked is left out
            return [case._replace(verdict="error", failed=True, outcome="error") for case in cases]
        return cases

    return _Rank(count, make)


def _in_ranks(documents: Sequence[DocumentScore], ranks: Sequence[_Rank]) -> Sequence[Case]:
    def make(group: int) -> list[Case]:
        rank, at = divmod(group, len(documents))
        return ranks[rank].make(documents[at])

    sizes = (rank.count(each) for rank in ranks for each in documents)
    return CasesInGroups(sizes, make, lambda group: documents[group % len(documents)].subject.key)


def _selected_fields(document: DocumentScore, selection: Selection) -> Sequence[str | None]:
    """Returns the names of the document's selected fields. None stands for the document as a whole."""
    if selection.what == "values":
        return [name for name in document.verdicts if _takes_value(document, name, selection)]
    if selection.what == "errors":
        return [] if document.error is None else [None]
    if selection.what == "documents":
        return [None] if is_judged(document) else []
    return _faults(document)


def _faults(document: DocumentScore) -> Sequence[str | None]:
    """Returns the fields that are not right or, if there are none, None for the document as a whole."""
    faults = [name for name, verdict in document.verdicts.items() if verdict.outcome in FAULTS]
    return faults or [None]


def _takes_value(document: DocumentScore, name: str, selection: Selection) -> bool:
    if not selection.takes(document.row(name), document.verdicts[name].outcome):
        return False
    return bool(selection.verdicts) or is_printed(document, name)


def _passes(standing: Standing, document: DocumentScore, least: float) -> bool:
    """Returns whether the document is fully checked, and passes without review at this confidence."""
    sure = standing.confidence(document) if is_judged(document) else None
    return sure is not None and sure >= least


def _of_items(run: str, scope: TableScope, letters: str, failed: bool) -> _Rank:
    """Returns the cells or rows with these letters, as failures or not."""

    def count(document: DocumentScore) -> int:
        return sum(scope.letters(each).count(letter) for each in document.tables for letter in letters)

    def make(document: DocumentScore) -> list[Case]:
        made = ItemCases(document)
        cases = [_item_case(made, item, run) for item in items_in(document, scope) if item.letter in letters]
        return [case._replace(failed=failed) for case in cases]

    return _Rank(count, make)


def _changes(comparison: Comparison, selection: Selection) -> Changes:
    pair = comparison.pair(selection.before, selection.run)
    return pair.fixed if "fixed" in selection.verdicts else pair.broke


def _differing_cases(comparison: Comparison, selection: Selection) -> Sequence[Case]:
    """Returns what the run broke and then what it fixed, of what the truth has or else of what is surplus."""
    scope = TableScope.of(selection)
    kind = _SURPLUS if len(selection.verdicts) > 1 else _TRUE
    kinds = () if ALL_FAILING in selection.verdicts else (kind,)
    sides = (replace(selection, verdicts=(way, *kinds)) for way in ("broke", "fixed"))
    broke, fixed = (
        _changed_items(_changes(comparison, side), side, scope) if scope else _changed_cases(comparison, side)
        for side in sides
    )

    def case_at(at: int) -> Case:
        return broke[at] if at < len(broke) else fixed[at - len(broke)]

    def document_at(at: int) -> int:
        return broke.document_at(at) if at < len(broke) else fixed.document_at(at - len(broke))

    return CasesOnDemand(len(broke) + len(fixed), case_at, document_at)


def _takes_change(selection: Selection, is_surplus: bool) -> bool:
    return (_TRUE if is_surplus else _SURPLUS) not in selection.verdicts


def _changed_cases(comparison: Comparison, selection: Selection) -> CasesOnDemand:
    changes = _changes(comparison, selection)
    if selection.what == "documents":
        keys = [each.subject.key for each in changes.documents]
        return CasesOnDemand(len(keys), lambda at: _changed_document(comparison, selection, keys[at]), keys.__getitem__)
    values = [change for change in changes.values if selection.field in (None, change.row)]
    values = [change for change in values if _takes_change(selection, not is_printed(change.after, change.field))]

    def make(at: int) -> Case:
        return _changed_value(comparison, selection, values[at].after.subject.key, values[at].field)

    return CasesOnDemand(len(values), make, lambda at: values[at].after.subject.key)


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


def _table_cases(comparison: Comparison, selection: Selection, scope: TableScope) -> Sequence[Case]:
    run = selection.run
    if selection.before:
        return _changed_items(_changes(comparison, selection), selection, scope)
    right = RIGHT_LETTERS[scope.unit]
    failing = "".join(letter for letter in _NOT_RIGHT if letter not in right)
    if selection.document is not None:
        documents = [each for each in [comparison.scores[run].get(selection.document)] if each]
        failing += EXTRA
    else:
        documents = list(comparison.standing(run).documents)
        if "extra" in selection.verdicts:
            failing, right = EXTRA, ""
        elif ALL_FAILING in selection.verdicts:
            failing, right = failing + EXTRA, ""
    return _in_ranks(documents, [_of_items(run, scope, failing, True), _of_items(run, scope, right, False)])


def _changed_items(changes: Changes, selection: Selection, scope: TableScope) -> CasesOnDemand:
    def items(old: DocumentScore, new: DocumentScore) -> list[ItemChange]:
        changed = changes.items_in(old, new, scope)
        return [each for each in changed if _takes_change(selection, each.item.letter == EXTRA)]

    def make(at: int) -> list[Case]:
        old, new = changes.both[at]
        before, after = ItemCases(old), ItemCases(new)
        return [_changed_item(change, before, after, selection) for change in items(old, new)]

    sizes = (len(items(old, new)) for old, new in changes.both)
    return CasesInGroups(sizes, make, lambda at: changes.both[at][1].subject.key)


def _item_case(cases: ItemCases, item: TableItem, run: str) -> Case:
    case = cases.case(item)
    pointers = tuple(pointer._replace(text=shortened(case.read), run=run) for pointer in case.pointers)
    return case._replace(pointers=pointers, run=run)


def _changed_item(change: ItemChange, earlier: ItemCases, later: ItemCases, selection: Selection) -> Case:
    """Returns the later run's cell or row, with what the earlier one did and with both runs' boxes."""
    before = selection.before
    old = _item_case(earlier, change.before, before) if change.before else None
    if change.after is None:
        assert old
        why = f"{before} had an extra one ({shortened(old.read)}), and {selection.run} has not."
        return old._replace(verdict="fixed", failed=False, read="", why=why, run=selection.run)
    new = _item_case(later, change.after, selection.run)._replace(failed="broke" in selection.verdicts)
    if old is None:
        return new._replace(why=f"{new.why} {before} had fewer extra ones here.")
    read = f" ({shortened(old.read)})" if old.read else ""
    return new._replace(why=f"{new.why} {before}: {old.verdict}{read}.", pointers=old.pointers + new.pointers)
