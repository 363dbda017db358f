"""The cases behind a number, and each case in words."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from dataclasses import dataclass
from dataclasses import field as attribute
from itertools import chain
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from evaluation.scoring.outcomes import FAILURES, LEFT_OUT, SCORED, DocumentScore
from evaluation.scoring.scores import Scores
from projects.answer_locales import DocumentKey
from schema.answers import Answer
from schema.fields import Reason
from schema.labels import Label
from schema.normalise import normalise, units
from schema.values.stored import value_of
from schema.values.verdicts import NO_ANSWER, UNDECIDED, Outcome, Verdict

Standing = Outcome | Literal["complete", "incomplete", "removed"]

WORDS: dict[Standing, str] = {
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
_MEANINGS: dict[Standing, str] = {
    "correct": "The same after normalising, but written differently.",
    "wrong": "The reader gave another value.",
    "missing": "The reader gave no value.",
    "correct_absent": "There is no value, and the reader gave none.",
    "invented": "There is no value, but the reader gave one.",
    "undecided": UNDECIDED,
    "unchecked": "Left out until someone checks the label.",
    "unlabelled": "Left out until someone labels and checks it.",
    "unread": "Left out: this run has not read the document.",
    "complete": "Every required field and table is right, and none is invented.",
    "removed": "It is no longer in the project.",
}
_NOT_ASKED = "Left out: it came after the run, so the reader was not asked for it."
_ORDER: tuple[Standing, ...] = (*FAILURES, "incomplete", "error", "correct", "correct_absent", "complete", *LEFT_OUT)
_Rank = tuple[int, bool]
_MOST_FOLLOWED = 1000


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
    unasked: bool = False

    @property
    def failed(self) -> bool:
        return self.standing in (*FAILURES, "error", "incomplete")

    @property
    def remark(self) -> str:
        """What `why` says beyond the outcome's meaning."""
        return self.why.removeprefix(_MEANINGS.get(self.standing, "")).strip()

    @property
    def verdict(self) -> str:
        if self.unasked:
            return "not asked"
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
    kept = _last_selected.get(scores)
    if kept is None or not kept.can_follow(scores, selection):
        kept = _last_selected[scores] = _Selected(scores, selection)
    return kept.cases(scores)


class _Selected:
    """A selection's cases in order, which follow edits without a look at the other documents."""

    def __init__(self, scores: Scores, selection: Selection) -> None:
        self._selection, self._followed = selection, len(scores.changed)
        self._places = {key: place for place, key in enumerate(scores.documents)}
        self._ranked: defaultdict[_Rank, list[CaseKey]] = defaultdict(list)
        alike: dict[int, list[tuple[_Rank, str | None]]] = {}
        found: list[tuple[_Rank, str | None]] | None
        goes_by_verdicts = selection.reason is None and selection.documents is None
        for key, document in scores.documents.items():
            if self._includes(document):
                if not goes_by_verdicts or document.tests:
                    found = self._found(document)
                elif (found := alike.get(id(document.verdicts))) is None:
                    found = alike[id(document.verdicts)] = self._found(document)
                for rank, field in found:
                    self._ranked[rank].append(CaseKey(key, field))

    def can_follow(self, scores: Scores, selection: Selection) -> bool:
        """Not if documents have come or gone."""
        changed = scores.changed[self._followed :]
        return (
            (selection, selection.among) == (self._selection, self._selection.among)
            and len(scores.documents) == len(self._places)
            and len(changed) <= _MOST_FOLLOWED
            and all(key in self._places and key in scores.documents for key in changed)
        )

    def cases(self, scores: Scores) -> list[CaseKey]:
        for key in dict.fromkeys(scores.changed[self._followed :]):
            self._replace(key, scores.documents[key])
        self._followed = len(scores.changed)
        return list(chain.from_iterable(self._ranked[rank] for rank in sorted(self._ranked)))

    def _replace(self, key: DocumentKey, document: DocumentScore) -> None:
        def place(case: CaseKey) -> int:
            return self._places[case.document]

        own = self._places[key]
        for cases in self._ranked.values():
            del cases[bisect_left(cases, own, key=place) : bisect_right(cases, own, key=place)]
        for rank, field in self._found(document) if self._includes(document) else ():
            insort(self._ranked[rank], CaseKey(key, field), key=place)

    def _includes(self, document: DocumentScore) -> bool:
        among = self._selection.among
        return self._selection.slice in (None, document.subject.type) and (
            among is None or document.subject.key in among
        )

    def _found(self, document: DocumentScore) -> list[tuple[_Rank, str | None]]:
        selection = self._selection
        if selection.documents is not None:
            return [((_ORDER.index(_standing(document)), False), None)] * _is_among(document, selection.documents)
        return [
            ((_ORDER.index(verdict.outcome), verdict.exact), field)
            for field, verdict in document.verdicts.items()
            if selection.field in (None, document.row(field))
            and verdict.outcome in selection.outcomes
            and (selection.reason is None or document.sides.reasons.get(field) == selection.reason)
        ]


_last_selected: WeakKeyDictionary[Scores, _Selected] = WeakKeyDictionary()


def case(scores: Scores, key: CaseKey) -> Case:
    """The case as it stands now."""
    document = scores.documents.get(key.document)
    if document is None or not (key.field is None or key.field in document.verdicts):
        return Case(document.subject.name if document else "", "", "removed", _MEANINGS["removed"])
    field = key.field or next((name for name in document.blockers if name in document.verdicts), "")
    label, answer = document.truth.fields.get(field), document.answers.get(field, NO_ANSWER)
    if key.field is None:
        standing = _standing(document)
        failures = ", ".join(_failure(document, name) for name in document.blockers)
        why = document.error or failures or _MEANINGS.get(standing, "")
        return Case(document.subject.name, field, standing, why, False, label, answer)
    verdict = document.verdicts[field]
    why = _why(scores, document, field, verdict)
    return Case(
        document.subject.name, field, verdict.outcome, why, verdict.exact, label, answer, field in document.unasked
    )


def _failure(document: DocumentScore, name: str) -> str:
    verdict = document.verdicts.get(name)
    return f"{name} is {verdict.outcome}" if verdict else f"the table {name} has failing cells"


def _is_among(document: DocumentScore, group: str) -> bool:
    if group == "judged":
        return document.complete is not None
    return _standing(document) == ("error" if group == "errors" else "unread")


def _standing(document: DocumentScore) -> Standing:
    if not (document.scored or document.unasked):
        return "unread" if any(each.outcome == "unread" for each in document.verdicts.values()) else "unchecked"
    if document.error is not None:
        return "error"
    return "unchecked" if document.complete is None else "complete" if document.complete else "incomplete"


def _why(scores: Scores, document: DocumentScore, name: str, verdict: Verdict) -> str:
    if verdict.outcome == "error":
        return document.error or "The reader gave no cause."
    if name in document.unasked:
        return _NOT_ASKED
    why = "Written just as in the label." if verdict.exact else _MEANINGS[verdict.outcome]
    answer, field = document.answers.get(name, NO_ANSWER), scores.schema.field(name) or document.tests.get(name)
    if name in document.unanswered_tests:
        return f"{why} The run has nothing under this name: if the test is newer than the run, run again."
    if verdict.outcome in ("missing", "correct_absent") and answer.reason:
        return f"{why} Its reason: {answer.reason}"
    if field and answer.value and verdict.outcome in ("wrong", "undecided"):
        value = normalise(document.answers_schema(scores.schema, name), field, answer.value, number=answer.number)
        true = value_of(field, document.truth.fields.get(name))
        if not units.agree(true.unit, value.unit):
            return f"{why} It is in {value.unit}, and the label in {true.unit}."
        taken = f"It is taken as {value.text}." if value.fits and value.text != answer.value.strip() else ""
        return " ".join(filter(None, (why, taken, value.note or (true.note if true.ambiguous else ""))))
    return why
