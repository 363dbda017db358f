"""What becomes of one answer, and of one document's answers, against the truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from projects.forms.spot_tests import added_fields
from schema.answers import Answer, Reading
from schema.fields import FieldDef, Schema
from schema.labels import Label, Truth
from schema.normalise import means_absent, normalise

Outcome = Literal[
    "correct", "wrong", "missing", "correct_absent", "invented", "error", "unchecked", "unlabelled", "unread"
]
"""The five outcomes, an error in their place, or the reason why a field is left out."""

FAILURES: tuple[Outcome, ...] = ("wrong", "missing", "invented")
PRINTED: tuple[Outcome, ...] = ("correct", "wrong", "missing")
SCORED: tuple[Outcome, ...] = (*FAILURES, "error", "correct", "correct_absent")
LEFT_OUT: tuple[Outcome, ...] = ("unchecked", "unlabelled", "unread")

DocumentKey = int | str
"""A document's id in a project, or its name in a truth table."""

NO_ANSWER = Answer.model_construct()
ADDED_TESTS = "(added tests)"
"""The one row in which the tests of all documents are counted."""


class Verdict(NamedTuple):
    outcome: Outcome
    exact: bool = False
    ambiguous: bool = False
    """It rests on a date that can be read in two ways."""


class Subject(NamedTuple):
    """A document, as far as scoring knows it."""

    key: DocumentKey
    name: str
    type: str


@dataclass(frozen=True, slots=True)
class DocumentScore:
    subject: Subject
    truth: Truth
    answers: Mapping[str, Answer]
    """Under the schema's spelling of each name."""
    error: str | None
    verdicts: Mapping[str, Verdict]
    """One for every field of the schema, and for every test added to this document."""
    scored: bool
    """It has a checked label, and the reader has answered or failed."""
    complete: bool | None
    """None unless it is scored and every field is checked."""
    blockers: tuple[str, ...]
    """The fields whose failure keeps it from being complete."""
    unknown_fields: tuple[str, ...]
    tests: Mapping[str, FieldDef]

    def row(self, name: str) -> str:
        """Where a field or a test is counted."""
        return ADDED_TESTS if name in self.tests else name

    @property
    def unanswered_tests(self) -> list[str]:
        """Scored although the run holds nothing under their names, not even that it found no value."""
        answered = ("missing", "correct_absent")
        return [name for name in self.tests if name not in self.answers and self.verdicts[name].outcome in answered]


def judge(schema: Schema, field: FieldDef, label: Label, answer: Answer) -> Verdict:
    """One of the five outcomes."""
    given = normalise(schema, field, answer.value or "", number=answer.number)
    if label.value is None:
        is_none = means_absent(schema, field, answer.value or "", number=answer.number)
        return Verdict("correct_absent" if is_none else "invented")
    if answer.value is None or not given.text:
        return Verdict("missing")
    true = normalise(schema, field, label.value)
    ambiguous = given.ambiguous or true.ambiguous
    if given.key != true.key:
        return Verdict("wrong", ambiguous=ambiguous)
    exact = answer.value.strip() in (label.value.strip(), (label.printed or "").strip())
    return Verdict("correct", exact, ambiguous)


def score_document(schema: Schema, subject: Subject, truth: Truth, reading: Reading | None) -> DocumentScore:
    """`reading` is None where the run has not read the document."""
    tests = {field.name: field for field in added_fields(schema, truth)}
    fields = [*schema.fields, *tests.values()]
    answers, unknown = _match_names(fields, reading.fields) if reading else ({}, ())
    error = reading.error if reading else None
    verdicts: dict[str, Verdict] = {}
    for field in fields:
        label = truth.fields.get(field.name)
        if label is None or not label.checked:
            verdict = Verdict("unchecked" if label else "unlabelled")
        elif reading is None or error is not None:
            verdict = Verdict("error" if reading else "unread")
        else:
            verdict = judge(schema, field, label, answers.get(field.name, NO_ANSWER))
        verdicts[field.name] = verdict
    counted = sum(verdict.outcome in SCORED for verdict in verdicts.values())
    blockers = tuple(field.name for field in fields if _blocks(field, verdicts[field.name].outcome))
    complete = (error is None and not blockers) if 0 < counted == len(verdicts) else None
    return DocumentScore(subject, truth, answers, error, verdicts, counted > 0, complete, blockers, unknown, tests)


def _blocks(field: FieldDef, outcome: Outcome) -> bool:
    return outcome == "invented" or (field.required and outcome in FAILURES)


def _match_names(fields: Sequence[FieldDef], given: Mapping[str, Answer]) -> tuple[dict[str, Answer], tuple[str, ...]]:
    """Answers under the schema's names whatever their case, and the names that are left over."""
    names = {field.name.casefold(): field.name for field in fields}
    answers, unknown = {}, []
    for written, answer in given.items():
        name = names.get(written.strip().casefold())
        if name is None or name in answers or (name != written and name in given):
            unknown.append(written)
        else:
            answers[name] = answer
    return answers, tuple(unknown)
