"""What comparisons and gates count of a document. An error or an undecided answer stays in, so that neither pays."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

from evaluation.scoring.outcomes import (
    COUNTED,
    PRINTED,
    DocumentScore,
    Outcome,
    Verdict,
    has_required_tables,
    required_tables,
)
from evaluation.scoring.scores import NO_CLASS

RIGHT: tuple[Outcome, ...] = ("correct", "correct_absent")
GROUPS: dict[str, Callable[[DocumentScore], str]] = {
    "class": lambda document: document.inputs.class_name or NO_CLASS,
    "type": lambda document: document.subject.type,
}
"""The ways to group documents. Each gives the name of a document's group."""


def counted_names(document: DocumentScore) -> list[str]:
    return [name for name, verdict in document.verdicts.items() if verdict.outcome in COUNTED]


def has_read_table(document: DocumentScore) -> bool:
    """Returns whether it has a checked table, and the reader has answered or failed."""
    return document.inputs.has_checked_table and document.inputs.is_read


def is_counted(document: DocumentScore) -> bool:
    return document.scored or has_read_table(document) or bool(counted_names(document))


def is_judged(document: DocumentScore) -> bool:
    """Returns whether it could be complete, even if that now rests on an undecided value or cell."""
    if document.complete is not None:
        return True
    if len(counted_names(document)) < len(document.verdicts):
        return False
    if not required_tables(document.schema):
        return bool(document.verdicts)
    return has_required_tables(document)


def is_printed(document: DocumentScore, name: str) -> bool:
    """Returns whether the field is counted and has a true value."""
    outcome = document.verdicts[name].outcome
    return outcome in PRINTED or (outcome in ("error", "undecided") and name not in document.inputs.reasons)


def on_common_fields(by_run: Sequence[DocumentScore]) -> Sequence[DocumentScore]:
    """Leaves out of one document, for every run, the fields, tables and columns that some run was not asked."""
    by_run = _on_common_tables(_on_common_class(by_run))
    names = [set(counted_names(each)) for each in by_run]
    common = set.intersection(*names)
    if all(each == common for each in names):
        return by_run
    return [replace(each, verdicts=_only(each, common), complete=None) for each in by_run]


def _on_common_class(by_run: Sequence[DocumentScore]) -> Sequence[DocumentScore]:
    """Leaves the class out unless every run names it, so that naming it costs a run nothing."""
    name = by_run[0].schema.class_field
    if name is None or all(name in each.verdicts for each in by_run):
        return by_run
    return [_without(each, name) for each in by_run]


def _without(document: DocumentScore, name: str) -> DocumentScore:
    return replace(
        document,
        verdicts={each: verdict for each, verdict in document.verdicts.items() if each != name},
        blockers=tuple(each for each in document.blockers if each != name),
        complete=True if document.complete is False and document.blockers == (name,) else document.complete,
    )


def _on_common_tables(by_run: Sequence[DocumentScore]) -> Sequence[DocumentScore]:
    unasked = reduce(or_, (each.inputs.unasked for each in by_run))
    if all(each.inputs.unasked == unasked for each in by_run) or not by_run[0].inputs.has_checked_table:
        return by_run
    narrowed = [each.with_tables_unasked(unasked) for each in by_run]
    if any(each.complete is None for each in by_run):
        return [replace(each, complete=None) for each in narrowed]
    return narrowed


def _only(document: DocumentScore, names: set[str]) -> dict[str, Verdict]:
    return {name: verdict if name in names else Verdict("unread") for name, verdict in document.verdicts.items()}
