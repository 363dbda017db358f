"""The cases behind a figure of the fields' matrix, and each of them in words."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from evaluation.scoring.cases import Case, CaseKey, CaseOutcome, Selection
from evaluation.scoring.outcomes import EXTRA_FIELDS, FAILURES, LEFT_OUT, SCORED, DocumentScore
from evaluation.scoring.scores import Scores
from schema.answers import Answer
from schema.fields import FieldDef, Schema
from schema.labels import Label, Slot
from schema.nesting.titles import title_of
from schema.normalise import normalise, units
from schema.values.stored import value_of
from schema.values.verdicts import NO_ANSWER, UNDECIDED, WRONG_SHAPE, Verdict

WORDS: dict[CaseOutcome, str] = {
    "correct": "correct",
    "wrong": "wrong",
    "missing": "missing",
    "correct_absent": "correct absent",
    "invented": "invented",
    "error": "error",
    "undecided": "undecided",
    "unchecked": "unchecked",
    "unlabelled": "unlabelled",
    "unread": "not read",
    "complete": "complete",
    "incomplete": "not complete",
    "removed": "removed",
}
_MEANINGS: dict[CaseOutcome, str] = {
    "correct": "The same value, written another way.",
    "wrong": "The reader gave another value.",
    "missing": "The reader gave no value.",
    "correct_absent": "There is no value, and the reader gave none.",
    "invented": "There is no value, but the reader gave one.",
    "undecided": UNDECIDED,
    "unchecked": "Left out until someone checks the label.",
    "unlabelled": "Left out until someone labels and checks it.",
    "unread": "Left out: this run has not read the document.",
    "complete": "Every required field and table is right, and no field is invented.",
    "removed": "It is no longer in the project.",
}
_NOT_ASKED = "Left out: it came after the run, or with another class, so the reader was not asked for it."
_ORDER: tuple[CaseOutcome, ...] = (*FAILURES, "incomplete", "error", "correct", "correct_absent", "complete", *LEFT_OUT)
_Rank = tuple[int, bool, bool]
_FAILED: tuple[CaseOutcome, ...] = (*FAILURES, "error", "incomplete")


def select(scores: Scores, selection: Selection) -> list[CaseKey]:
    """Returns the cases that a figure counts: failures first, and then from the loose matches to the exact.

    It counts `values`, by default the scored ones, or whole documents: the judged `documents`, `errors` or `unread`.
    """
    return select_among(scores.documents.values(), selection)


def select_among(documents: Iterable[DocumentScore], selection: Selection) -> list[CaseKey]:
    ranked: defaultdict[_Rank, list[CaseKey]] = defaultdict(list)
    alike: dict[tuple[str | Verdict | None, ...], list[tuple[_Rank, str | None]]] = {}
    goes_by_verdicts = selection.reason is None and selection.what == "values"
    for document in documents:
        if not _includes(selection, document):
            continue
        if goes_by_verdicts and not document.extra_fields:
            # Many documents fare alike, and are looked at once.
            verdicts = (document.inputs.class_name, *document.verdicts.values())
            if verdicts not in alike:
                alike[verdicts] = _found(selection, document)
            found = alike[verdicts]
        else:
            found = _found(selection, document)
        for rank, field in found:
            ranked[rank].append(CaseKey(document.subject.key, field))
    return list(chain.from_iterable(ranked[rank] for rank in sorted(ranked)))


def _includes(selection: Selection, document: DocumentScore) -> bool:
    field = selection.field
    if selection.what == "values" and field not in (None, EXTRA_FIELDS) and field not in document.verdicts:
        return False
    return selection.takes_document(document.subject)


def _found(selection: Selection, document: DocumentScore) -> list[tuple[_Rank, str | None]]:
    """Returns the rank and the field of each of the document's selected cases."""
    if selection.what != "values":
        if not _is_among(document, selection.what):
            return []
        return [((_ORDER.index(_document_outcome(document)), False, False), None)]
    reasons = document.inputs.reasons
    return [
        (rank_of(verdict), field)
        for field, verdict in document.verdicts.items()
        if takes_verdict(selection, document.row(field), verdict, reasons.get(field))
    ]


def takes_verdict(selection: Selection, row: str, verdict: Verdict, reason: str | None) -> bool:
    """Returns whether a value in this row is selected, if its document is. `reason` is why it is absent."""
    return (
        selection.field in (None, row)
        and verdict.outcome in (selection.verdicts or SCORED)
        and bool(verdict.loose or not selection.loose)
        and selection.reason in (None, reason)
    )


def rank_of(verdict: Verdict) -> _Rank:
    return _ORDER.index(verdict.outcome), not verdict.loose, verdict.exact


def case(scores: Scores, key: CaseKey) -> Case:
    """Returns the case as it stands now."""
    return case_in(scores.schema, scores.documents.get(key.document), key.field)


def case_in(schema: Schema, document: DocumentScore | None, field: str | None) -> Case:
    """Returns the case of one of the document's fields or, with no field, of the whole document."""
    if document is None:
        return Case(0, "", None, WORDS["removed"], False, why=_MEANINGS["removed"], outcome="removed")
    if field is None:
        return _document_case(document)
    if field not in document.verdicts:
        return _worded(document, "", "removed", _MEANINGS["removed"])
    return _field_case(schema, document, field)


def is_failed(document: DocumentScore, field: str | None) -> bool:
    """Returns what `failed` is in the case that `case_in` makes."""
    return (_document_outcome(document) if field is None else document.verdicts[field].outcome) in _FAILED


def _document_case(document: DocumentScore) -> Case:
    """Returns the whole document's case, shown at the first field or table that keeps it from being complete."""
    field = next((name for name in document.blockers if name in document.verdicts), "")
    outcome = _document_outcome(document)
    remark = document.error or ", ".join(_failure(document, name) for name in document.blockers)
    case = _worded(document, field, outcome, remark or _MEANINGS.get(outcome, ""), remark=remark)
    return case._replace(slot=Slot(document.blockers[0])) if document.blockers and not field else case


def _field_case(schema: Schema, document: DocumentScore, name: str) -> Case:
    verdict = document.verdicts[name]
    if verdict.outcome == "error":
        return _worded(document, name, "error", document.error or "The reader gave no cause.")
    if name in document.unasked:
        return _worded(document, name, verdict.outcome, _NOT_ASKED)._replace(verdict="not asked")
    if verdict.loose:
        field = schema.field(name) or document.extra_fields[name]
        return _worded(document, name, "correct", "").let_pass(field, verdict.loose)
    meaning = "Written just as in the label." if verdict.exact else _MEANINGS[verdict.outcome]
    remark = _remark(schema, document, name)
    why = f"{meaning} {remark}" if remark else meaning
    return _worded(document, name, verdict.outcome, why, remark=remark, exact=verdict.exact)


def _worded(
    document: DocumentScore, field: str, outcome: CaseOutcome, why: str, *, remark: str = "", exact: bool = False
) -> Case:
    """Returns the case with the field's label and answer, also in words. `field` is empty where there is none."""
    label = document.truth.fields.get(field)
    answer = document.answers.get(field, NO_ANSWER)
    return Case(
        document.subject.key,
        document.subject.name,
        slot=Slot(field) if field else None,
        verdict="exact" if exact else WORDS[outcome],
        failed=outcome in _FAILED,
        true=_label_text(label) if field else "",
        read=_answer_text(answer) if field and outcome not in ("error", "unread") else "",
        why=why,
        outcome=outcome,
        label=label,
        answer=answer,
        exact=exact,
        remark=remark,
    )


def _label_text(label: Label | None) -> str:
    if label is None:
        return "no label"
    return label.value or f"absent: {(label.reason or '').replace('_', ' ')}"


def _answer_text(answer: Answer) -> str:
    return (answer.value or "").strip() or "no value"


def _failure(document: DocumentScore, name: str) -> str:
    verdict = document.verdicts.get(name)
    title = title_of(name)
    return f"{title} is {verdict.outcome}" if verdict else f"the table {title} has failing cells"


def _is_among(document: DocumentScore, group: str) -> bool:
    if group == "documents":
        return document.complete is not None
    return _document_outcome(document) == ("error" if group == "errors" else "unread")


def _document_outcome(document: DocumentScore) -> CaseOutcome:
    if not (document.scored or document.unasked):
        return "unread" if any(each.outcome == "unread" for each in document.verdicts.values()) else "unchecked"
    if document.error is not None:
        return "error"
    if document.complete is None:
        return "unchecked"
    return "complete" if document.complete else "incomplete"


def _remark(schema: Schema, document: DocumentScore, name: str) -> str:
    """Returns what there is to say of a field's answer beyond the meaning of its outcome."""
    outcome = document.verdicts[name].outcome
    answer = document.answers.get(name, NO_ANSWER)
    if name in document.unanswered_extra_fields:
        return "The run has nothing under this name: if the extra field is newer than the run, run the reader again."
    if answer.wrong_shape and outcome in FAILURES:
        return WRONG_SHAPE
    if outcome in ("missing", "correct_absent") and answer.reason:
        return f"The reader's reason: {answer.reason}"
    field = schema.field(name) or document.extra_fields.get(name)
    if field and outcome in ("wrong", "undecided"):
        return _how_it_was_taken(schema, document, field, answer)
    return ""


def _how_it_was_taken(schema: Schema, document: DocumentScore, field: FieldDef, answer: Answer) -> str:
    """Returns what the answer was understood as, where that is not plain from how it is written."""
    if not answer.value:
        return ""
    value = normalise(document.answers_schema(schema, field.name), field, answer.value, number=answer.number)
    true = value_of(field, document.truth.fields.get(field.name))
    if not units.agree(true.unit, value.unit):
        return f"It is in {value.unit}, and the label in {true.unit}."
    if true.key == value.key and units.differ_in_case(true.cased, value.cased):
        return "Only the letter case differs, and here that counts."
    said = []
    if value.fits and value.text != answer.value.strip():
        said.append(f"It is taken as {value.text}.")
    if value.note:
        said.append(value.note)
    elif true.ambiguous and true.note:
        said.append(true.note)
    return " ".join(said)
