"""What comparisons and gates count of a document. An error or an undecided answer stays in, so that neither pays."""

from collections.abc import Sequence
from dataclasses import replace

from evaluation.outcomes import PRINTED, SCORED, DocumentScore, Outcome, Verdict
from schema.fields import Schema

RIGHT: tuple[Outcome, ...] = ("correct", "correct_absent")
COUNTED: tuple[Outcome, ...] = (*SCORED, "undecided")


def counted_names(document: DocumentScore) -> list[str]:
    return [name for name, verdict in document.verdicts.items() if verdict.outcome in COUNTED]


def has_read_table(document: DocumentScore) -> bool:
    """Whether it has a checked table, and the reader has answered or failed."""
    return document.sides.has_checked_table and document.sides.reading is not None


def is_counted(document: DocumentScore) -> bool:
    return document.scored or has_read_table(document) or bool(counted_names(document))


def is_judged(schema: Schema, document: DocumentScore) -> bool:
    """Whether it could be complete, even if that now rests on an undecided value or cell."""
    if document.complete is not None:
        return True
    if len(counted_names(document)) < len(document.verdicts):
        return False
    required = [document.truth.tables.get(table.name) for table in schema.tables if table.required]
    if not required:
        return bool(document.verdicts)
    return has_read_table(document) and all(label and label.checked for label in required)


def is_printed(document: DocumentScore, name: str) -> bool:
    """Whether the field is counted and has a true value."""
    outcome = document.verdicts[name].outcome
    return outcome in PRINTED or (outcome in ("error", "undecided") and document.truth.fields[name].value is not None)


def on_common_fields(by_run: Sequence[DocumentScore]) -> Sequence[DocumentScore]:
    """Leaves out of one document, for every run, the fields and tests that some run was not asked."""
    names = [set(counted_names(each)) for each in by_run]
    common = set.intersection(*names)
    if all(each == common for each in names):
        return by_run
    return [replace(each, verdicts=_only(each, common), complete=None) for each in by_run]


def _only(document: DocumentScore, names: set[str]) -> dict[str, Verdict]:
    return {name: verdict if name in names else Verdict("unread") for name, verdict in document.verdicts.items()}
