"""The cases behind a number, and each case in words."""

from dataclasses import dataclass
from dataclasses import field as attribute
from typing import Literal, NamedTuple

from evaluation.outcomes import (
    FAILURES,
    LEFT_OUT,
    NO_ANSWER,
    SCORED,
    DocumentKey,
    DocumentScore,
    Outcome,
    Verdict,
)
from evaluation.scores import Scores
from schema.answers import Answer
from schema.fields import Reason
from schema.labels import Label
from schema.normalise import normalise

Standing = Outcome | Literal["complete", "incomplete", "removed"]

WORDS: dict[Standing, str] = {
    "correct": "correct",
    "wrong": "wrong",
    "missing": "missing",
    "correct_absent": "correct absent",
    "invented": "invented",
    "error": "error",
    "unchecked": "unchecked",
    "unlabelled": "unlabelled",
    "unread": "not read",
    "complete": "complete",
    "incomplete": "not complete",
    "removed": "removed",
}
_MEANINGS: dict[Standing, str] = {
    "correct": "The same after normalising, but written differently.",
    "wrong": "The reader gave another value.",
    "missing": "The reader gave no value.",
    "correct_absent": "There is no value, and the reader gave none.",
    "invented": "There is no value, but the reader gave one.",
    "unchecked": "Left out until someone checks the label.",
    "unlabelled": "Left out until someone labels and checks it.",
    "unread": "Left out: this run has not read the document.",
    "complete": "Every required field is right, and none is invented.",
    "removed": "It is no longer in the project.",
}
_ORDER: tuple[Standing, ...] = (*FAILURES, "incomplete", "error", "correct", "correct_absent", "complete", *LEFT_OUT)


@dataclass(frozen=True)
class Selection:
    """What a number counts. None stands for every field, or every slice."""

    field: str | None = None
    slice: str | None = None
    outcomes: tuple[Outcome, ...] = SCORED
    documents: Literal["judged", "errors", "unread"] | None = None
    """Whole documents, rather than their fields."""
    reason: Reason | None = None
    """Only labels that are absent for this reason."""
    part: str | None = None
    among: frozenset[DocumentKey] | None = attribute(default=None, compare=False)
    """Only these documents, which `part` names."""


class CaseKey(NamedTuple):
    """Names a case whatever becomes of its outcome."""

    document: DocumentKey
    field: str | None
    """None for the document as a whole."""


class Case(NamedTuple):
    document: str
    field: str
    """The field to look at. For a whole document, the first that keeps it from being complete, if any."""
    standing: Standing
    why: str
    exact: bool = False
    label: Label | None = None
    answer: Answer = NO_ANSWER

    @property
    def failed(self) -> bool:
        return self.standing in (*FAILURES, "error", "incomplete")

    @property
    def remark(self) -> str:
        """What `why` says beyond the outcome's meaning."""
        return self.why.removeprefix(_MEANINGS.get(self.standing, "")).strip()

    @property
    def verdict(self) -> str:
        return "exact" if self.exact else WORDS[self.standing]

    @property
    def true_text(self) -> str:
        if self.label is None:
            return "no label" if self.field else ""
        return self.label.value or f"absent: {(self.label.reason or '').replace('_', ' ')}"

    @property
    def answer_text(self) -> str:
        if not self.field or self.standing in ("error", "unread"):
            return ""
        return (self.answer.value or "").strip() or "no value"


def select(scores: Scores, selection: Selection) -> list[CaseKey]:
    """The cases that a number counts: failures first, and the correct but not exact before the exact."""
    found: list[tuple[int, bool, CaseKey]] = []
    for key, document in scores.documents.items():
        if selection.slice not in (None, document.subject.type):
            continue
        if selection.among is not None and key not in selection.among:
            continue
        if selection.documents is None:
            found += [
                (_ORDER.index(verdict.outcome), verdict.exact, CaseKey(key, field))
                for field, verdict in document.verdicts.items()
                if selection.field in (None, document.row(field))
                and verdict.outcome in selection.outcomes
                and (selection.reason is None or document.truth.fields[field].reason == selection.reason)
            ]
        elif _is_among(document, selection.documents):
            found.append((_ORDER.index(_standing(document)), False, CaseKey(key, None)))
    return [key for *_, key in sorted(found, key=lambda each: each[:2])]


def case(scores: Scores, key: CaseKey) -> Case:
    """The case as it stands now."""
    document = scores.documents.get(key.document)
    if document is None or not (key.field is None or key.field in document.verdicts):
        return Case(document.subject.name if document else "", "", "removed", _MEANINGS["removed"])
    field = key.field or next(iter(document.blockers), "")
    label, answer = document.truth.fields.get(field), document.answers.get(field, NO_ANSWER)
    if key.field is None:
        standing = _standing(document)
        failures = ", ".join(f"{name} is {document.verdicts[name].outcome}" for name in document.blockers)
        why = document.error or failures or _MEANINGS.get(standing, "")
        return Case(document.subject.name, field, standing, why, False, label, answer)
    verdict = document.verdicts[field]
    why = _why(scores, document, field, verdict)
    return Case(document.subject.name, field, verdict.outcome, why, verdict.exact, label, answer)


def _is_among(document: DocumentScore, group: str) -> bool:
    if group == "judged":
        return document.complete is not None
    return _standing(document) == ("error" if group == "errors" else "unread")


def _standing(document: DocumentScore) -> Standing:
    if not document.scored:
        return "unread" if any(each.outcome == "unread" for each in document.verdicts.values()) else "unchecked"
    if document.error is not None:
        return "error"
    return "unchecked" if document.complete is None else "complete" if document.complete else "incomplete"


def _why(scores: Scores, document: DocumentScore, name: str, verdict: Verdict) -> str:
    if verdict.outcome == "error":
        return document.error or "The reader gave no cause."
    why = "Written just as in the label." if verdict.exact else _MEANINGS[verdict.outcome]
    answer, field = document.answers.get(name, NO_ANSWER), scores.schema.field(name) or document.tests.get(name)
    if name in document.unanswered_tests:
        return f"{why} The run has nothing under this name: if the test is newer than the run, run again."
    if verdict.outcome in ("missing", "correct_absent") and answer.reason:
        return f"{why} Its reason: {answer.reason}"
    if field and answer.value and (verdict.outcome == "wrong" or verdict.ambiguous):
        value = normalise(scores.schema, field, answer.value, number=answer.number)
        taken = f"It is taken as {value.text}." if value.fits and value.text != answer.value.strip() else ""
        return " ".join(filter(None, (why, taken, value.note)))
    return why
