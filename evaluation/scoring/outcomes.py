"""What becomes of one document's answers against its truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import NamedTuple

from evaluation.scoring.inputs import Originals, ScoreInputs, Sides
from evaluation.scoring.table_verdicts import DocumentTables, TableScorer, TableVerdicts
from projects.answer_locales import ScoredDocument
from projects.editing.extra_fields import added_fields
from projects.pairing.names import MatchedNames, match_parts
from schema.answers import Answer, Reading
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Truth
from schema.values.compare import LocaleSource
from schema.values.unasked import ALL_ASKED, Unasked
from schema.values.verdicts import FieldScorer, Outcome, Verdict

FAILURES: tuple[Outcome, ...] = ("wrong", "missing", "invented")
PRINTED: tuple[Outcome, ...] = ("correct", "wrong", "missing")
SCORED: tuple[Outcome, ...] = (*FAILURES, "error", "correct", "correct_absent")
COUNTED: tuple[Outcome, ...] = (*SCORED, "undecided")
LEFT_OUT: tuple[Outcome, ...] = ("undecided", "unchecked", "unlabelled", "unread")

_SHARED = 10_000

EXTRA_FIELDS = "(added tests)"
"""The one row in which the extra fields of all documents are counted."""


class DocumentVerdicts(NamedTuple):
    """What comparing a document's answers with its labels comes to."""

    written: tuple[str, ...]
    """The names that the reader answered, as it wrote them."""
    verdicts: tuple[Verdict, ...]
    """In the order of the fields."""
    tables: DocumentTables


@dataclass(slots=True)
class DocumentScore:
    """One document's outcomes. It is never changed once made, so documents that fared alike share their `verdicts`."""

    subject: ScoredDocument
    inputs: ScoreInputs
    spellings: Mapping[str, str]
    """The reader's spelling of each name that it answered."""
    error: str | None
    verdicts: Mapping[str, Verdict]
    """One for every field of its class, and for its extra fields. The class itself has none if it went unnamed."""
    scored: bool
    """It has a checked label, and the reader has answered or failed."""
    complete: bool | None
    """None unless every field and required table is checked, and whether it is complete rests on no guess."""
    blockers: tuple[str, ...]
    """The fields and required tables whose failure keeps it from being complete."""
    unknown_fields: tuple[str, ...]
    extra_fields: Mapping[str, FieldDef]
    schema: Schema
    """That of its class."""
    tables: tuple[TableVerdicts, ...]
    """One for every table of its class."""
    unknown_tables: tuple[str, ...]
    """The tables, and columns as table.column, that the reader answered and the schema lacks."""

    @property
    def truth(self) -> Truth:
        return self.inputs.truth

    @property
    def answers(self) -> Mapping[str, Answer]:
        """The answers, under the schema's spelling of each name."""
        reading = self.inputs.reading
        given = reading.fields if reading else {}
        return {name: given[written] for name, written in self.spellings.items() if written in given}

    def with_tables_unasked(self, unasked: Unasked) -> "DocumentScore":
        """Returns it with its tables scored again, without these tables and columns."""
        inputs = replace(self.inputs, unasked=unasked)
        scorer = TableScorer(self.subject.schema_for(self.schema), (), self.subject.habit)
        scored = scorer.score(inputs, Sides.of(inputs.truth, inputs.reading), _shown(self.schema, self.subject, inputs))
        return replace(self, inputs=inputs, tables=scored.tables)

    def answers_schema(self, schema: Schema, name: str) -> Schema:
        """Returns the schema in the locale by which this field's answer was read."""
        if self.verdicts[name].by_context:
            return schema.in_locale(self.subject.shown_locale(schema, self.inputs.reading))
        return self.subject.schema_for(schema)

    def row(self, name: str) -> str:
        """Returns the row of the matrix in which a field is counted."""
        return EXTRA_FIELDS if name in self.extra_fields else name

    @property
    def unasked(self) -> list[str]:
        """The checked fields that are left out because the reader was not asked for them."""
        names = self.inputs.unasked.names
        if not names:
            return []
        return [name for name, verdict in self.verdicts.items() if name in names and verdict.outcome == "unread"]

    @property
    def unanswered_extra_fields(self) -> list[str]:
        """Those that are scored although the run holds nothing under their names, not even that it found no value."""
        unanswered = (name for name in self.extra_fields if name not in self.spellings)
        return [name for name in unanswered if self.verdicts[name].outcome in ("missing", "correct_absent")]


_UNLABELLED = Verdict("unlabelled")
_UNCHECKED = Verdict("unchecked")
UNREAD = Verdict("unread")
_ERROR = Verdict("error")


class _Summary(NamedTuple):
    """What a document's verdicts come to."""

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
    """Scores many documents against one schema, each by its own class."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._by_class: dict[str | None, _ClassScorer] = {}

    def score(self, subject: ScoredDocument, originals: Originals, unasked: Unasked = ALL_ASKED) -> DocumentScore:
        """Scores one document from its parsed labels and answers."""
        truth, reading = originals.truth_of(subject.key), originals.reading_of(subject.key)
        class_name = truth.class_name(self._schema)
        sides = Sides.of(truth, reading)
        inputs = ScoreInputs(
            originals,
            subject.key,
            is_read=reading is not None,
            error=reading.error if reading else None,
            has_checked_table=any(name not in sides.unchecked for name in truth.tables),
            has_extra_fields=any(label.test for label in truth.fields.values()),
            class_name=class_name,
            reasons={name: label.reason for name, label in truth.fields.items() if label.reason},
            unasked=unasked.in_class(self._schema.of_class(class_name), reading),
        )
        return self.score_sides(subject, inputs, sides)

    def score_sides(self, subject: ScoredDocument, inputs: ScoreInputs, sides: Sides) -> DocumentScore:
        scorer = self._of_class(inputs.class_name)
        if inputs.has_extra_fields and (extra_fields := added_fields(self._schema, inputs.truth)):
            scorer = _ClassScorer(self._schema, inputs.class_name, extra_fields)
        return scorer.from_verdicts(subject, inputs, scorer.compare(subject, inputs, sides))

    def from_verdicts(self, subject: ScoredDocument, inputs: ScoreInputs, found: DocumentVerdicts) -> DocumentScore:
        """Makes the score of a document without extra fields from its verdicts."""
        return self._of_class(inputs.class_name).from_verdicts(subject, inputs, found)

    def _of_class(self, name: str | None) -> "_ClassScorer":
        if name not in self._by_class:
            self._by_class[name] = _ClassScorer(self._schema, name)
        return self._by_class[name]


class _ClassScorer:
    """Scores the documents of one class, and works out only once what they have in common."""

    def __init__(self, whole: Schema, class_name: str | None, extra_fields: Sequence[FieldDef] = ()) -> None:
        self._whole = whole
        self._schema = schema = whole.of_class(class_name)
        self._fields = (*schema.fields, *extra_fields)
        self._extra_fields = {field.name: field for field in extra_fields}
        self._required = {field.name for field in (*schema.required_fields, *extra_fields)}
        self._required_tables = {table.name for table in required_tables(schema)}
        self._scorers: dict[object, tuple[dict[str, FieldScorer], TableScorer]] = {}
        """By the documents' locale and the reader's habit."""
        # Documents that fare alike share what these give, which saves both time and memory.
        self._match = lru_cache(_SHARED)(self._matched_names)
        self._summary = lru_cache(_SHARED)(self._summarise)
        self._without_rows: dict[object, tuple[TableVerdicts, ...]] = {}

    def from_verdicts(self, subject: ScoredDocument, inputs: ScoreInputs, found: DocumentVerdicts) -> DocumentScore:
        summary = self._summary(found.verdicts)
        if required := [each for each in found.tables.tables if each.table.name in self._required_tables]:
            summary = _with_tables(summary, required, inputs)
        names = self._match(found.written)
        return DocumentScore(
            subject=subject,
            inputs=inputs,
            spellings=names.spellings,
            error=inputs.error,
            verdicts=summary.verdicts,
            scored=summary.scored,
            complete=summary.complete(inputs.error),
            blockers=summary.blockers,
            unknown_fields=names.unknown,
            extra_fields=self._extra_fields,
            schema=self._schema,
            tables=self._shared(found.tables.tables),
            unknown_tables=found.tables.unknown,
        )

    def _shared(self, tables: tuple[TableVerdicts, ...]) -> tuple[TableVerdicts, ...]:
        """Returns one tuple for all documents whose tables have no rows, which is a quarter of such a score's size."""
        if any(each.items for each in tables):
            return tables
        return self._without_rows.setdefault(tuple(each[1:] for each in tables), tables)

    def compare(self, subject: ScoredDocument, inputs: ScoreInputs, sides: Sides) -> DocumentVerdicts:
        shown = _shown(self._schema, subject, inputs)
        field_scorers, table_scorer = self._scorers_for(subject)
        labels, answers = sides.truth.fields, sides.reading.fields if sides.reading else {}
        written = tuple(answers)
        spellings = self._match(written).spellings
        unnamed = self._unnamed_class(spellings, inputs.error)
        verdicts = []
        for name, scorer in field_scorers.items():
            if name not in labels:
                verdicts.append(_UNLABELLED)
            elif name in sides.unchecked:
                verdicts.append(_UNCHECKED)
            elif not inputs.is_read or name == unnamed:
                verdicts.append(UNREAD)
            elif inputs.error is not None:
                verdicts.append(_ERROR)
            elif name in inputs.unasked.names:
                verdicts.append(UNREAD)
            else:
                verdicts.append(
                    scorer.of_label(labels[name], answers[spellings[name]] if name in spellings else None, shown)
                )
        return DocumentVerdicts(written, tuple(verdicts), table_scorer.score(inputs, sides, shown))

    def _unnamed_class(self, spellings: Mapping[str, str], error: str | None) -> str | None:
        """Returns the class field if the reader is not scored on it. Where it is all there is, an error counts."""
        name = self._schema.class_field
        return None if name in spellings or (error is not None and len(self._schema.names) == 1) else name

    def _scorers_for(self, subject: ScoredDocument) -> tuple[dict[str, FieldScorer], TableScorer]:
        key = subject.locale, subject.habit
        if key not in self._scorers:
            schema = subject.schema_for(self._schema)
            fields = {field.name: FieldScorer(schema, field, subject.habit) for field in self._fields}
            self._scorers[key] = fields, TableScorer(schema, self._whole.tables, subject.habit)
        return self._scorers[key]

    def _matched_names(self, written: tuple[str, ...]) -> MatchedNames:
        return match_parts(self._fields, written, self._whole.fields)

    def _by_name(self, found: Sequence[Verdict]) -> dict[str, Verdict]:
        """Returns the verdicts by field, without a class that the reader has not named."""
        unnamed = self._schema.class_field, UNREAD
        pairs = zip(self._fields, found, strict=True)
        return {field.name: verdict for field, verdict in pairs if (field.name, verdict) != unnamed}

    def _summarise(self, found: Sequence[Verdict]) -> _Summary:
        verdicts = self._by_name(found)
        outcomes = {name: verdict.outcome for name, verdict in verdicts.items()}
        counted = {name for name, outcome in outcomes.items() if outcome in COUNTED}
        # What was not asked can't have been invented, so only a required field has to have been.
        spared = {name for name, outcome in outcomes.items() if outcome == "unread"} - self._required
        return _Summary(
            verdicts,
            scored=bool(counted),
            is_checked=len(counted | spared) == len(verdicts),
            in_doubt=any(outcomes.get(name) == "undecided" for name in self._required),
            blockers=tuple(name for name, outcome in outcomes.items() if _blocks(outcome, name in self._required)),
        )


def _shown(schema: Schema, subject: ScoredDocument, inputs: ScoreInputs) -> LocaleSource:
    return cache(lambda: subject.shown_locale(schema, inputs.reading))


def _with_tables(summary: _Summary, required: Sequence[TableVerdicts], inputs: ScoreInputs) -> _Summary:
    """Adds the required tables. A document can be complete only if they are whole truth, and right."""
    if not all(_is_whole_truth(each, inputs) for each in required):
        return summary._replace(is_checked=False)
    if inputs.error is not None:
        return summary._replace(scored=True)
    rights = {each.table.name: each.is_right for each in required}
    return summary._replace(
        scored=True,
        in_doubt=summary.in_doubt or None in rights.values(),
        blockers=summary.blockers + tuple(name for name, right in rights.items() if right is False),
    )


def _is_whole_truth(verdicts: TableVerdicts, inputs: ScoreInputs) -> bool:
    is_read = verdicts.state == "scored" or verdicts.error is not None
    return is_read and not verdicts.unlabelled_cells and not inputs.unasked.touches(verdicts.table.name)


def has_required_tables(document: DocumentScore) -> bool:
    """Whether each required table is checked and read, and labelled and asked in every column."""
    required = {table.name for table in required_tables(document.schema)}
    return all(_is_whole_truth(each, document.inputs) for each in document.tables if each.table.name in required)


def required_tables(schema: Schema) -> list[TableDef]:
    """Returns the tables that a complete document needs. A schema of tables alone needs all, unless it marks some."""
    marked = [table for table in schema.tables if table.required]
    has_fields = any(field.name != schema.class_field for field in schema.fields)
    return marked if marked or has_fields else list(schema.tables)


def score_document(
    schema: Schema, subject: ScoredDocument, truth: Truth, reading: Reading | None, unasked: Unasked = ALL_ASKED
) -> DocumentScore:
    """Scores one document, which keeps this truth and reading. For many, keep a `DocumentScorer`."""
    own = truth.in_its_class(schema)
    return DocumentScorer(schema).score(subject, Originals(lambda _: own, lambda _: reading), unasked)


def _blocks(outcome: Outcome, required: bool) -> bool:
    return outcome == "invented" or (required and outcome in FAILURES)
