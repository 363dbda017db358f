"""What becomes of one document's answers against its truth."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from evaluation.scoring.row_pairing import is_table_right
from projects.answer_locales import ScoredDocument
from projects.editing.extra_fields import added_fields
from schema.answers import Answer, Reading
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Truth
from schema.locales import Locale
from schema.values.unasked import ALL_ASKED, Unasked
from schema.values.verdicts import FieldScorer, Outcome, Verdict

FAILURES: tuple[Outcome, ...] = ("wrong", "missing", "invented")
PRINTED: tuple[Outcome, ...] = ("correct", "wrong", "missing")
SCORED: tuple[Outcome, ...] = (*FAILURES, "error", "correct", "correct_absent")
COUNTED: tuple[Outcome, ...] = (*SCORED, "undecided")
LEFT_OUT: tuple[Outcome, ...] = ("undecided", "unchecked", "unlabelled", "unread")

ADDED_TESTS = "(added tests)"
"""The one row in which the tests of all documents are counted."""


class Findings(NamedTuple):
    """What judging a document's values comes to."""

    written: tuple[str, ...]
    """The names that the reader answered, as it wrote them."""
    verdicts: tuple[Verdict, ...]
    """In the order of the fields."""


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

    @property
    def unasked(self) -> Unasked:
        """What is newer than the reading, and not in it all the same."""


class Parsed(NamedTuple):
    truth: Truth
    reading: Reading | None
    unasked: Unasked = ALL_ASKED

    @property
    def has_checked_table(self) -> bool:
        return any(table.checked for table in self.truth.tables.values())

    @property
    def reasons(self) -> Mapping[str, str]:
        return {name: label.reason for name, label in self.truth.fields.items() if label.reason}


@dataclass(slots=True)
class DocumentScore:
    """Never changed once made. Documents that fared alike share their `verdicts`."""

    subject: ScoredDocument
    sides: Sides
    spellings: Mapping[str, str]
    """The reader's spelling of each name that it answered."""
    error: str | None
    verdicts: Mapping[str, Verdict]
    """One for every field of the schema, and for every test added to this document."""
    scored: bool
    """It has a checked label, and the reader has answered or failed."""
    complete: bool | None
    """None unless every field and required table is checked, and whether it is complete rests on no guess."""
    blockers: tuple[str, ...]
    """The fields and required tables whose failure keeps it from being complete."""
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

    def answers_schema(self, schema: Schema, name: str) -> Schema:
        """The schema in the locale by which this field's answer was read."""
        if self.verdicts[name].by_context:
            return schema.in_locale(self.subject.shown_locale(schema, self.sides.reading))
        return self.subject.schema_for(schema)

    def row(self, name: str) -> str:
        """Where a field or a test is counted."""
        return ADDED_TESTS if name in self.tests else name

    @property
    def unasked(self) -> list[str]:
        """The checked fields and tests that are left out because the reader was not asked for them."""
        names = self.sides.unasked.names
        return [name for name, verdict in self.verdicts.items() if name in names and verdict.outcome == "unread"]

    @property
    def unanswered_tests(self) -> list[str]:
        """Scored although the run holds nothing under their names, not even that it found no value."""
        answered = ("missing", "correct_absent")
        return [name for name in self.tests if name not in self.spellings and self.verdicts[name].outcome in answered]


_UNLABELLED, _UNCHECKED, _UNREAD = Verdict("unlabelled"), Verdict("unchecked"), Verdict("unread")
_ERROR = Verdict("error")
_NO_TESTS: Mapping[str, FieldDef] = {}


class _Sum(NamedTuple):
    """What a document's verdicts come to, before its tables are looked at."""

    verdicts: dict[str, Verdict]
    scored: bool
    is_checked: bool
    """Nothing is left out that could keep it from being complete."""
    in_doubt: bool
    """Something that is required is undecided."""
    blockers: tuple[str, ...]

    def complete(self, error: str | None) -> bool | None:
        if not (self.scored and self.is_checked):
            return None
        if self.blockers or error is not None:
            return False
        return None if self.in_doubt else True


class DocumentScorer:
    """Scores many documents against one schema, and works out only once what they have in common."""

    def __init__(self, schema: Schema, tests: Sequence[FieldDef] = ()) -> None:
        self._schema, self._fields = schema, (*schema.fields, *tests)
        self._tests = {test.name: test for test in tests} or _NO_TESTS
        self._required = {field.name for field in (*schema.required_fields, *tests)}
        self._required_tables = required_tables(schema)
        self._judges: dict[object, list[tuple[str, FieldScorer]]] = {}
        """By the documents' locale and the reader's habit."""
        self._spellings: dict[tuple[str, ...], tuple[dict[str, str], tuple[str, ...]]] = {}
        self._sums: dict[tuple[Verdict, ...], _Sum] = {}

    def with_tests_of(self, truth: Truth) -> "DocumentScorer":
        tests = added_fields(self._schema, truth)
        return DocumentScorer(self._schema, tests) if tests else self

    def score(
        self, subject: ScoredDocument, truth: Truth, reading: Reading | None, unasked: Unasked = ALL_ASKED
    ) -> DocumentScore:
        """`reading` is None where the run has not read the document."""
        true: dict[str, tuple[Any, ...]] = {}
        has_tests = False
        for name, label in truth.fields.items():
            checks, has_tests = label.checks, has_tests or label.test is not None
            is_checked = checks and (checks[0].value or label.checked)  # the first check nearly always settles it
            true[name] = (label.value, label.printed, label.two_ways) if is_checked else ()
        given = {name: (each.value, each.number) for name, each in reading.fields.items()} if reading else None
        error, sides = reading.error if reading else None, Parsed(truth, reading, unasked)
        marker = self.with_tests_of(truth) if has_tests else self
        return marker.document(subject, sides, error, marker.judge(subject, sides, true, given, error))

    def judge(
        self,
        subject: ScoredDocument,
        sides: Sides,
        true: Mapping[str, Sequence[Any]],
        given: Mapping[str, Sequence[Any]] | None,
        error: str | None,
    ) -> Findings:
        """`true` holds (value, printed, two_ways), or nothing for an unchecked label; `given` holds (value, number)."""

        def shown() -> Locale:
            return subject.shown_locale(self._schema, sides.reading)

        written = tuple(given or ())
        spellings = self._spelt(written)[0]
        found = []
        for name, judge in self._judges_for(subject):
            label, spelt = true.get(name), spellings.get(name)
            if not label:
                found.append(_UNLABELLED if label is None else _UNCHECKED)
            elif given is None or error is not None:
                found.append(_UNREAD if given is None else _ERROR)
            elif name in sides.unasked.names:
                found.append(_UNREAD)
            else:
                answer, number = (None, False) if spelt is None else given[spelt]
                found.append(judge.verdict(label[0], label[1], bool(label[2]), answer, bool(number), shown))
        return Findings(written, tuple(found))

    def document(self, subject: ScoredDocument, sides: Sides, error: str | None, findings: Findings) -> DocumentScore:
        written, found = findings
        names, unknown = self._spelt(written)
        summed = self._sums.get(found) or self._sums.setdefault(found, self._sum(found))
        if self._required_tables:
            summed = self._with_tables(summed, subject, sides)
        standing = summed.scored, summed.complete(error), summed.blockers
        return DocumentScore(subject, sides, names, error, summed.verdicts, *standing, unknown, self._tests)

    def _judges_for(self, subject: ScoredDocument) -> list[tuple[str, FieldScorer]]:
        key = subject.locale, subject.habit
        if key not in self._judges:
            schema = subject.schema_for(self._schema)
            self._judges[key] = [(field.name, FieldScorer(schema, field, subject.habit)) for field in self._fields]
        return self._judges[key]

    def _spelt(self, written: tuple[str, ...]) -> tuple[dict[str, str], tuple[str, ...]]:
        return self._spellings.get(written) or self._spellings.setdefault(written, _match_names(self._fields, written))

    def _sum(self, found: Sequence[Verdict]) -> _Sum:
        verdicts = {field.name: verdict for field, verdict in zip(self._fields, found, strict=True)}
        outcomes = {name: verdict.outcome for name, verdict in verdicts.items()}
        counted = {name for name, outcome in outcomes.items() if outcome in COUNTED}
        # What was not asked can't have been invented, so only a required field has to have been.
        spared = {name for name, outcome in outcomes.items() if outcome == "unread"} - self._required
        return _Sum(
            verdicts,
            scored=bool(counted),
            is_checked=len(counted | spared) == len(found),
            in_doubt=any(outcomes[name] == "undecided" for name in self._required),
            blockers=tuple(name for name, outcome in outcomes.items() if _blocks(outcome, name in self._required)),
        )

    def _with_tables(self, summed: _Sum, subject: ScoredDocument, sides: Sides) -> _Sum:
        """A document is judged only if its required tables are whole truth too, and complete only if they are right."""
        reading = sides.reading
        if reading is None or not has_required_tables(self._schema, sides):
            return summed._replace(is_checked=False)
        if reading.error is not None:
            return summed._replace(scored=True)
        rights = {
            table.name: is_table_right(self._schema, subject, table, sides.truth.tables[table.name], reading)
            for table in self._required_tables
        }
        return summed._replace(
            scored=True,
            in_doubt=summed.in_doubt or None in rights.values(),
            blockers=summed.blockers + tuple(name for name, right in rights.items() if right is False),
        )


def has_required_tables(schema: Schema, sides: Sides) -> bool:
    """Whether each required table is checked, and labelled and asked in every column."""
    for table in required_tables(schema):
        label = sides.truth.tables.get(table.name)
        if label is None or not label.checked or label.unlabelled or sides.unasked.touches(table.name):
            return False
    return True


def required_tables(schema: Schema) -> list[TableDef]:
    """A schema with nothing but tables requires them all, unless it marks some."""
    marked = [table for table in schema.tables if table.required]
    return marked if marked or schema.fields else list(schema.tables)


def score_document(schema: Schema, subject: ScoredDocument, truth: Truth, reading: Reading | None) -> DocumentScore:
    """`reading` is None where the run has not read the document. For many documents, keep a `DocumentScorer`."""
    return DocumentScorer(schema).score(subject, truth, reading)


def _blocks(outcome: Outcome, required: bool) -> bool:
    return outcome == "invented" or (required and outcome in FAILURES)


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
