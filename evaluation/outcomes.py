"""What becomes of one answer, and of one document's answers, against the truth."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from projects.forms.spot_tests import added_fields
from schema.answers import Answer, Reading
from schema.fields import FieldDef, Schema
from schema.labels import Label, Truth
from schema.normalise import normaliser, usual_key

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
    misfit: bool = False
    """The true value doesn't fit its field, so it was compared as text."""


class Findings(NamedTuple):
    """What judging a document's values comes to."""

    written: tuple[str, ...]
    """The names that the reader answered, as it wrote them."""
    verdicts: tuple[Verdict, ...]
    """In the order of the fields."""


class Subject(NamedTuple):
    """A document, as far as scoring knows it."""

    key: DocumentKey
    name: str
    type: str


class Sides(Protocol):
    """A document's labels and answers in full. A store parses them only when someone looks."""

    @property
    def truth(self) -> Truth: ...

    @property
    def reading(self) -> Reading | None: ...

    @property
    def has_checked_table(self) -> bool: ...

    @property
    def reasons(self) -> Mapping[str, str]:
        """Why each absent field is absent."""


class _Parsed(NamedTuple):
    truth: Truth
    reading: Reading | None

    @property
    def has_checked_table(self) -> bool:
        return any(table.checked for table in self.truth.tables.values())

    @property
    def reasons(self) -> Mapping[str, str]:
        return {name: label.reason for name, label in self.truth.fields.items() if label.reason}


@dataclass(slots=True)
class DocumentScore:
    """Never changed once made. Documents that fared alike share their `verdicts`."""

    subject: Subject
    sides: Sides
    spellings: Mapping[str, str]
    """The reader's spelling of each name that it answered."""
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

    @property
    def truth(self) -> Truth:
        return self.sides.truth

    @property
    def answers(self) -> Mapping[str, Answer]:
        """Under the schema's spelling of each name."""
        reading = self.sides.reading
        return {name: reading.fields[written] for name, written in self.spellings.items()} if reading else {}

    def row(self, name: str) -> str:
        """Where a field or a test is counted."""
        return ADDED_TESTS if name in self.tests else name

    @property
    def unanswered_tests(self) -> list[str]:
        """Scored although the run holds nothing under their names, not even that it found no value."""
        answered = ("missing", "correct_absent")
        return [name for name in self.tests if name not in self.spellings and self.verdicts[name].outcome in answered]


_UNLABELLED, _UNCHECKED, _UNREAD = Verdict("unlabelled"), Verdict("unchecked"), Verdict("unread")
_ERROR, _INVENTED, _CORRECT_ABSENT = Verdict("error"), Verdict("invented"), Verdict("correct_absent")
_EXACT, _CORRECT = Verdict("correct", exact=True), Verdict("correct")
_MISSING, _WRONG = Verdict("missing"), Verdict("wrong")
_NO_TESTS: Mapping[str, FieldDef] = {}


class _Judge:
    """Of one field."""

    def __init__(self, schema: Schema, field: FieldDef) -> None:
        self._normalise, self._usual_key = normaliser(schema, field), usual_key(field)
        self._absent_key = None if field.absent_means is None else self._normalise(field.absent_means, False).key

    def verdict(self, value: str | None, printed: str | None, answer: str | None, number: bool) -> Verdict:
        if value is None:
            if not answer:
                return _CORRECT_ABSENT
            given = self._normalise(answer, number)
            return _INVENTED if given.text and given.key != self._absent_key else _CORRECT_ABSENT
        if key := self._usual_key(value):
            if answer == value:
                return _EXACT
            if answer is None:
                return _MISSING
            if given_key := self._usual_key(answer):
                return _WRONG if given_key != key else _EXACT if _is_exact(value, printed, answer) else _CORRECT
        true = self._normalise(value, False)
        given = true if answer == value and not number else self._normalise(answer or "", number)
        if answer is None or not given.text:
            return Verdict("missing", misfit=not true.fits)
        ambiguous = given.ambiguous or true.ambiguous
        if given.key != true.key:
            return Verdict("wrong", False, ambiguous, not true.fits)
        exact = given is true or _is_exact(value, printed, answer)
        if ambiguous or not true.fits:
            return Verdict("correct", exact, ambiguous, not true.fits)
        return _EXACT if exact else _CORRECT


def _is_exact(value: str, printed: str | None, answer: str) -> bool:
    return answer.strip() in (value.strip(), (printed or "").strip())


def judge(schema: Schema, field: FieldDef, label: Label, answer: Answer) -> Verdict:
    """One of the five outcomes."""
    return _Judge(schema, field).verdict(label.value, label.printed, answer.value, answer.number)


class Marker:
    """Scores many documents against one schema, and works out only once what they have in common."""

    def __init__(self, schema: Schema, tests: Sequence[FieldDef] = ()) -> None:
        self._schema, self._fields = schema, (*schema.fields, *tests)
        self._tests = {test.name: test for test in tests} or _NO_TESTS
        self._judges = [(field.name, _Judge(schema, field).verdict) for field in self._fields]
        self._spellings: dict[tuple[str, ...], tuple[dict[str, str], tuple[str, ...]]] = {}
        self._patterns: dict[tuple[Verdict, ...], tuple[dict[str, Verdict], bool, bool | None, tuple[str, ...]]] = {}

    def with_tests_of(self, truth: Truth) -> "Marker":
        tests = added_fields(self._schema, truth)
        return Marker(self._schema, tests) if tests else self

    def score(self, subject: Subject, truth: Truth, reading: Reading | None) -> DocumentScore:
        """`reading` is None where the run has not read the document."""
        true: dict[str, tuple[str | None, ...]] = {}
        has_tests = False
        for name, label in truth.fields.items():
            checks, has_tests = label.checks, has_tests or label.test is not None
            is_checked = checks and (checks[0].value or label.checked)  # the first check nearly always settles it
            true[name] = (label.value, label.printed) if is_checked else ()
        given = {name: (each.value, each.number) for name, each in reading.fields.items()} if reading else None
        error = reading.error if reading else None
        marker = self.with_tests_of(truth) if has_tests else self
        return marker.document(subject, _Parsed(truth, reading), error, marker.judge(true, given, error))

    def judge(
        self,
        true: Mapping[str, Sequence[Any]],
        given: Mapping[str, Sequence[Any]] | None,
        error: str | None,
        newer: Collection[str] = (),
    ) -> Findings:
        """`true` holds (value, printed), or nothing for an unchecked label; `given` holds (value, number).

        The `newer` tests were added after the reading, so they count only if it answered them all the same.
        """
        written = tuple(given or ())
        spellings = self._spelt(written)[0]
        found = []
        for name, verdict in self._judges:
            label, spelt = true.get(name), spellings.get(name)
            if not label:
                found.append(_UNLABELLED if label is None else _UNCHECKED)
            elif given is None or error is not None:
                found.append(_UNREAD if given is None else _ERROR)
            elif spelt is None:
                found.append(_UNREAD if name in newer else verdict(label[0], label[1], None, False))
            else:
                answer, number = given[spelt]
                found.append(verdict(label[0], label[1], answer, bool(number)))
        return Findings(written, tuple(found))

    def document(self, subject: Subject, sides: Sides, error: str | None, findings: Findings) -> DocumentScore:
        written, found = findings
        names, unknown = self._spelt(written)
        verdicts, scored, complete, blockers = self._patterns.get(found) or self._patterns.setdefault(
            found, self._sum(found)
        )
        return DocumentScore(subject, sides, names, error, verdicts, scored, complete, blockers, unknown, self._tests)

    def _spelt(self, written: tuple[str, ...]) -> tuple[dict[str, str], tuple[str, ...]]:
        return self._spellings.get(written) or self._spellings.setdefault(written, _match_names(self._fields, written))

    def _sum(self, found: Sequence[Verdict]) -> tuple[dict[str, Verdict], bool, bool | None, tuple[str, ...]]:
        verdicts = {field.name: verdict for field, verdict in zip(self._fields, found, strict=True)}
        counted = sum(verdict.outcome in SCORED for verdict in found)
        blockers = tuple(field.name for field in self._fields if _blocks(field, verdicts[field.name].outcome))
        complete = (_ERROR not in found and not blockers) if 0 < counted == len(found) else None
        return verdicts, counted > 0, complete, blockers


def score_document(schema: Schema, subject: Subject, truth: Truth, reading: Reading | None) -> DocumentScore:
    """`reading` is None where the run has not read the document. For many documents, keep a `Marker`."""
    return Marker(schema).score(subject, truth, reading)


def _blocks(field: FieldDef, outcome: Outcome) -> bool:
    return outcome == "invented" or (field.required and outcome in FAILURES)


def _match_names(fields: Iterable[FieldDef], given: Sequence[str]) -> tuple[dict[str, str], tuple[str, ...]]:
    """The given names under the schema's, whatever their case, and those that are left over."""
    names = {field.name.casefold(): field.name for field in fields}
    spellings, unknown = {}, []
    for written in given:
        name = names.get(written.strip().casefold())
        if name is None or name in spellings or (name != written and name in given):
            unknown.append(written)
        else:
            spellings[name] = written
    return spellings, tuple(unknown)
