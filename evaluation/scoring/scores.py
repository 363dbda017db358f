"""The outcomes of many documents, counted so that one document can change without counting all again."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from evaluation.scoring.intervals import Share, clustered_share, share
from evaluation.scoring.outcomes import COUNTED, EXTRA_FIELDS, PRINTED, DocumentScore
from evaluation.scoring.precision import Hits
from evaluation.scoring.shapes import (
    CellJson,
    ClassJson,
    CountsJson,
    DocumentCountsJson,
    DocumentJson,
    F1Json,
    FieldJson,
    LeftOutJson,
    LooseMatchJson,
    ScoresJson,
    SharesJson,
    SliceJson,
    TableCellsJson,
)
from evaluation.scoring.tables import TableScores, unasked_warning
from schema.documents import DOCUMENT_TYPES
from schema.fields import Schema
from schema.values.verdicts import NO_ANSWER, Outcome, Verdict, undecided_warning
from schema.wording import plural, some

NO_CLASS = "(no class)"


class Counts(NamedTuple):
    """Labels by outcome. `printed` is `correct`, `missing` and `wrong` together."""

    printed: int = 0
    correct: int = 0
    exact: int = 0
    missing: int = 0
    wrong: int = 0
    correct_absent: int = 0
    invented: int = 0
    error: int = 0
    undecided: int = 0
    """Right by one reading and wrong by another. They are in no other count, and fail every gate."""
    unchecked: int = 0
    unlabelled: int = 0
    unread: int = 0
    loose: int = 0
    """Of the correct ones, those that only a looser rule or an accepted value allowed."""

    @property
    def hits(self) -> Hits:
        return Hits(self.correct, self.wrong, self.missing, self.invented)

    def to_json(self) -> dict[str, Any]:
        return self.shape().as_json()

    def shape(self) -> CountsJson:
        names = (name for name in CountsJson.model_fields if name != "loose" or self.loose)
        return CountsJson(**{name: getattr(self, name) for name in names})


class ScoredDocumentCounts(NamedTuple):
    scored: int = 0
    judged: int = 0
    """Scored with every field checked: those that can be complete."""
    complete: int = 0
    errors: int = 0
    unread: int = 0
    """With checked labels that the run has no answers for."""

    def shape(self) -> DocumentCountsJson:
        return DocumentCountsJson(scored=self.scored, complete=self.complete, errors=self.errors, judged=self.judged)


class _ValueCounts(NamedTuple):
    """Of one document."""

    correct: int
    exact: int
    printed: int


class Scores:
    def __init__(self, schema: Schema, documents: Iterable[DocumentScore] = ()) -> None:
        self.schema = schema
        self.documents: dict[int, DocumentScore] = {each.subject.key: each for each in documents}
        self.changed: list[int] = []
        """Each document that was put or removed since the scores were made, for what has to follow them."""
        self.unknown_documents: list[str] = []
        self._verdicts: defaultdict[tuple[str, str], Counter[Verdict]] = defaultdict(Counter)
        self._types: set[str] = set()
        self._documents: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._unknown_fields: Counter[str] = Counter()
        self._unanswered_extra_fields = 0
        self._unasked: Counter[str] = Counter()
        self._by_values: defaultdict[tuple[str | None, str], Counter[_ValueCounts]] = defaultdict(Counter)
        """How many documents have so many values, by slice and by the rows in which a document may have several."""
        self._tables: TableScores | None = None
        for document in self.documents.values():
            self._count(document, 1)

    def put(self, document: DocumentScore) -> None:
        """Adds a document, or takes the place of its earlier score."""
        if earlier := self.documents.get(document.subject.key):
            self._count(earlier, -1)
        self.documents[document.subject.key] = document
        self._count(document, 1)
        self.changed.append(document.subject.key)

    def remove(self, key: int) -> None:
        if earlier := self.documents.pop(key, None):
            self._count(earlier, -1)
            self.changed.append(key)

    def _count(self, document: DocumentScore, step: int) -> None:
        """Counts the document in with a step of 1, and out with -1."""
        slice = document.subject.type
        self._types.add(slice)
        if self._tables:
            self._tables.count(document, step)
        for field, verdict in document.verdicts.items():
            self._verdicts[document.row(field), slice][verdict] += step
        self._unanswered_extra_fields += step * len(document.unanswered_extra_fields)
        for name in document.unasked:
            self._unasked[document.row(name)] += step
        for name in document.unknown_fields:
            self._unknown_fields[name] += step
        for name in _counted_as(document):
            self._documents[slice][name] += step
        self._by_values[None, slice][_value_counts(document.verdicts.values())] += step
        if document.extra_fields:
            verdicts = (document.verdicts[name] for name in document.extra_fields)
            self._by_values[EXTRA_FIELDS, slice][_value_counts(verdicts)] += step

    @property
    def rows(self) -> list[str]:
        """The schema's fields, then one row for extra fields if there are any.

        With classes, a field has a row only if something is counted in it, as most are other classes'.
        """
        names = [field.name for field in self.schema.fields]
        if self.schema.class_field:
            counted = {
                field for (field, _), found in self._verdicts.items() if any(each.outcome in COUNTED for each in +found)
            }
            names = [name for name in names if name in counted]
        return [*names, EXTRA_FIELDS] if EXTRA_FIELDS not in names and any(self.counts(EXTRA_FIELDS)) else names

    @property
    def slices(self) -> list[str]:
        """The document types that have a scored document."""
        used = {slice for slice, counter in self._documents.items() if counter["scored"]}
        return [*(type for type in DOCUMENT_TYPES if type in used), *sorted(used.difference(DOCUMENT_TYPES))]

    def counts(self, field: str | None = None, slice: str | None = None) -> Counts:
        """Returns the counts of one field in one slice. None stands for all of them."""
        total: Counter[str] = Counter()
        keys = list(self._verdicts) if field is None else [(field, each) for each in self._types]
        for key in keys:
            if slice in (None, key[1]) and key in self._verdicts:
                for verdict, number in self._verdicts[key].items():
                    total[verdict.outcome] += number
                    total["exact"] += number * verdict.exact
                    total["loose"] += number if verdict.loose else 0
        return Counts(printed=total["correct"] + total["missing"] + total["wrong"], **total)

    @property
    def unasked(self) -> dict[str, int]:
        """By row, how many checked labels are left out because the run was not asked for them."""
        return dict(+self._unasked)

    def document_counts(self, slice: str | None = None) -> ScoredDocumentCounts:
        counters = (counter for its_slice, counter in self._documents.items() if slice in (None, its_slice))
        return ScoredDocumentCounts(**sum(counters, Counter[str]()))

    def correct_share(self, field: str | None = None, slice: str | None = None, *, exact: bool = False) -> Share:
        """Returns the share of printed values that are correct. Those of one document are not taken for independent."""
        if field not in (None, EXTRA_FIELDS):
            counts = self.counts(field, slice)
            return share(counts.exact if exact else counts.correct, counts.printed)
        documents: Counter[tuple[int, int]] = Counter()
        for (its_field, its_slice), by_values in self._by_values.items():
            if field == its_field and slice in (None, its_slice):
                for values, number in by_values.items():
                    documents[values.exact if exact else values.correct, values.printed] += number
        return clustered_share(documents)

    def complete_share(self, slice: str | None = None) -> Share:
        counts = self.document_counts(slice)
        return share(counts.complete, counts.judged)

    def by_class(self) -> dict[str, "Scores"]:
        """Returns the scores of each class in which something is measured, anew at each call."""
        members = defaultdict(list)
        for document in self.documents.values() if self.schema.class_field else ():
            members[document.inputs.class_name or NO_CLASS].append(document)
        parts = {name: Scores(self.schema, members[name]) for name in (*self.schema.classes, NO_CLASS)}
        return {name: part for name, part in parts.items() if part.is_measured}

    @property
    def is_measured(self) -> bool:
        """Whether some document is scored, or has a checked table."""
        return any(each.scored or each.inputs.has_checked_table for each in self.documents.values())

    def tables(self) -> TableScores | None:
        """Returns the counts of the documents that have a checked table, which follow changes. None if none has."""
        if self._tables is None:
            self._tables = TableScores(self.schema, self.documents, only_checked=True)
        return self._tables if self._tables.size else None

    @property
    def warnings(self) -> list[str]:
        """What makes these numbers less than they seem."""
        misfits: Counter[str] = Counter()
        for (field, _), verdicts in self._verdicts.items():
            misfits[field] += sum(number for verdict, number in verdicts.items() if verdict.misfit)
        warnings = [undecided_warning("value", self._undecided())] if self.counts().undecided else []
        warnings += [self._misfit_warning(field, number) for field, number in (+misfits).items()]
        if fields := sorted(self.unasked.keys() - {EXTRA_FIELDS}):
            warnings.append(unasked_warning(fields))
        if unknown := sorted(+self._unknown_fields):
            warnings.append(f"Not scored, as the schema has no such field: answers for {some(unknown)}.")
        if self._unanswered_extra_fields:
            unanswered = plural(self._unanswered_extra_fields, "extra field")
            warnings.append(
                f"The run has nothing under the name of {unanswered}, which counts as no value. "
                "If the reader was never asked, ask it again."
            )
        if self.unknown_documents:
            warnings.append(
                f"Not scored, as the truth has no such document: answers for {some(self.unknown_documents)}."
            )
        return warnings

    def _undecided(self) -> list[str]:
        return [
            f"{each.subject.name} {name} ({each.answers.get(name, NO_ANSWER).value})"
            for each in self.documents.values()
            for name, verdict in each.verdicts.items()
            if verdict.outcome == "undecided"
        ]

    def _misfit_warning(self, name: str, number: int) -> str:
        field = self.schema.field(name)
        rule = "its kind"
        if field is not None:
            rule = "the pattern" if field.pattern else f"the kind {field.kind}"
        return (
            f"{name}: {plural(number, 'true value')} can't be read by {rule}, so only the same text counts as correct. "
            "Mend the labels or the schema."
        )

    def to_json(self) -> dict[str, Any]:
        slices = self.slices
        hits, tables = self.counts().hits, self.tables()
        optional = self._optional_json(tables)
        return ScoresJson(
            **(hits.plus(tables.hits()) if tables else hits).shares(),
            all_fields=F1Json(**hits.shares()),
            totals=self.counts().shape(),
            documents=self.document_counts().shape(),
            cells=[self._cell_json(field, slice) for field in self.rows for slice in slices],
            fields=[self._field_json(field) for field in self.rows],
            slices=[self._slice_json(slice) for slice in slices],
            shares=self._shares_json(),
            left_out=self._left_out_json(),
            warnings=self.warnings,
            per_document={each.subject.name: _document_json(each) for each in self.documents.values() if each.scored},
            **optional,
        ).as_json()

    def _optional_json(self, tables: TableScores | None) -> dict[str, Any]:
        optional: dict[str, Any] = {}
        if tables:
            optional["tables"] = tables.summary()
        if self.schema.class_field:
            optional["classes"] = [part.class_json(name, tables) for name, part in self.by_class().items()]
        if self.counts().loose:
            optional["loose"] = list(chain.from_iterable(map(_loose_json, self.documents.values())))
        return optional

    def class_json(self, name: str, tables: TableScores | None) -> ClassJson:
        """Returns the totals of one class's scores. `tables` are those of all classes."""
        cells: dict[str, Any] = {"cells": TableCellsJson(**tables.cells_in(self.documents))} if tables else {}
        documents = self.document_counts().shape().as_json()
        return ClassJson(slice=name, **documents, shares=self._shares_json(), totals=self.counts().shape(), **cells)

    def _cell_json(self, field: str, slice: str) -> CellJson:
        share = self.correct_share(field, slice).shape()
        return CellJson(field=field, slice=slice, **self.counts(field, slice).to_json(), share=share)

    def _field_json(self, field: str) -> FieldJson:
        counts = self.counts(field)
        return FieldJson(
            field=field, **counts.to_json(), **counts.hits.shares(), share=self.correct_share(field).shape()
        )

    def _slice_json(self, slice: str) -> SliceJson:
        documents = self.document_counts(slice).shape().as_json()
        return SliceJson(slice=slice, **documents, shares=self._shares_json(slice))

    def _shares_json(self, slice: str | None = None) -> SharesJson:
        return SharesJson(
            correct=self.correct_share(None, slice).shape(),
            exact=self.correct_share(None, slice, exact=True).shape(),
            complete=self.complete_share(slice).shape(),
        )

    def _left_out_json(self) -> LeftOutJson:
        totals = self.counts()
        rare = {
            "undecided": totals.undecided,
            "unread_tests": self.counts(EXTRA_FIELDS).unread,
            "not_asked": sum(self.unasked.values()),
        }
        return LeftOutJson(
            unchecked=totals.unchecked,
            unlabelled=totals.unlabelled,
            unread_documents=self.document_counts().unread,
            **{reason: number for reason, number in rare.items() if number},
        )


def _counted_as(document: DocumentScore) -> Iterator[str]:
    """Yields the members of `ScoredDocumentCounts` in which the document counts."""
    if document.scored:
        yield "scored"
        if document.error is not None:
            yield "errors"
    elif not document.unasked and any(verdict.outcome == "unread" for verdict in document.verdicts.values()):
        yield "unread"
    if document.complete is not None:
        yield "judged"
    if document.complete:
        yield "complete"


def _value_counts(verdicts: Iterable[Verdict]) -> _ValueCounts:
    correct = exact = printed = 0
    for verdict in verdicts:
        correct += verdict.outcome == "correct"
        exact += verdict.exact
        printed += verdict.outcome in PRINTED
    return _ValueCounts(correct, exact, printed)


def _loose_json(document: DocumentScore) -> Iterator[LooseMatchJson]:
    for name, verdict in document.verdicts.items():
        if verdict.loose:
            true, read = document.truth.fields[name].value or "", document.answers[name].value or ""
            yield LooseMatchJson(document=document.subject.name, field=name, rule=verdict.loose, true=true, read=read)


def _document_json(document: DocumentScore) -> DocumentJson:
    fields: dict[str, Outcome] = {
        name: verdict.outcome
        for name, verdict in document.verdicts.items()
        if verdict.outcome not in ("unchecked", "unlabelled")
    }
    optional: dict[str, Any] = {}
    if document.extra_fields:
        optional["tests"] = [name for name in document.extra_fields if name in fields]
    if document.error is not None:
        optional["error"] = document.error
    return DocumentJson(complete=document.complete, fields=fields, **optional)
