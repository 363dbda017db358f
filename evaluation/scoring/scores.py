"""The outcomes of many documents, counted so that one document can change without counting all again."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from evaluation.scoring.intervals import Share, clustered_share, share
from evaluation.scoring.outcomes import ADDED_TESTS, PRINTED, DocumentScore
from evaluation.scoring.picks import Read
from evaluation.scoring.tables import TableScores, unasked_warning
from projects.answer_locales import DocumentKey
from schema.documents import DOCUMENT_TYPES
from schema.fields import Schema
from schema.values.verdicts import Verdict, undecided_warning
from schema.wording import plural

_NAMES_SHOWN = 5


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

    def to_json(self) -> dict[str, int]:
        names = ("printed", "correct", "exact", "missing", "wrong", "correct_absent", "invented")
        return {name: getattr(self, name) for name in names}


class DocumentCounts(NamedTuple):
    scored: int = 0
    judged: int = 0
    """Scored with every field checked: those that can be complete."""
    complete: int = 0
    errors: int = 0
    unread: int = 0
    """With checked labels that the run has no answers for."""


class Scores:
    def __init__(self, schema: Schema, documents: Iterable[DocumentScore] = ()) -> None:
        self.schema = schema
        self.documents: dict[DocumentKey, DocumentScore] = {}
        self.changed: list[DocumentKey] = []
        """Each document that was put or removed since the scores were made, for what has to follow them."""
        self.unknown_documents: list[str] = []
        self._verdicts: defaultdict[tuple[str, str], Counter[Verdict]] = defaultdict(Counter)
        self._documents: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._unknown_fields: Counter[str] = Counter()
        self._unanswered_tests = 0
        self._unasked: Counter[str] = Counter()
        self._tallies: defaultdict[tuple[str | None, str], Counter[tuple[int, int, int]]] = defaultdict(Counter)
        """Documents by their correct, exact and printed values, in the rows in which one may have several."""
        self.documents.update((each.subject.key, each) for each in documents)
        alike: defaultdict[object, list[DocumentScore]] = defaultdict(list)
        for each in self.documents.values():
            standing = each.scored, each.complete, each.error is None, each.sides.unasked.names
            alike[each.subject.type, id(each.verdicts), id(each.spellings), standing].append(each)
        for group in alike.values():
            self._count(group[0], len(group))

    def put(self, document: DocumentScore) -> None:
        """Adds a document, or takes the place of its earlier score."""
        if earlier := self.documents.get(document.subject.key):
            self._count(earlier, -1)
        self.documents[document.subject.key] = document
        self._count(document, 1)
        self.changed.append(document.subject.key)

    def remove(self, key: DocumentKey) -> None:
        if earlier := self.documents.pop(key, None):
            self._count(earlier, -1)
            self.changed.append(key)

    def _count(self, document: DocumentScore, step: int) -> None:
        slice = document.subject.type
        for field, verdict in document.verdicts.items():
            self._verdicts[document.row(field), slice][verdict] += step
        self._unanswered_tests += step * len(document.unanswered_tests)
        for name in document.unasked:
            self._unasked[document.row(name)] += step
        for name in document.unknown_fields:
            self._unknown_fields[name] += step
        counter = self._documents[slice]
        counter["scored"] += step * document.scored
        counter["judged"] += step * (document.complete is not None)
        counter["complete"] += step * bool(document.complete)
        counter["errors"] += step * (document.scored and document.error is not None)
        if not (document.scored or document.unasked):
            counter["unread"] += step * any(verdict.outcome == "unread" for verdict in document.verdicts.values())
        self._tallies[None, slice][_tally(document.verdicts.values())] += step
        if document.tests:
            self._tallies[ADDED_TESTS, slice][_tally(document.verdicts[name] for name in document.tests)] += step

    @property
    def rows(self) -> list[str]:
        """The schema's fields, then one row for added tests if there are any."""
        names = [field.name for field in self.schema.fields]
        return [*names, ADDED_TESTS] if ADDED_TESTS not in names and any(self.counts(ADDED_TESTS)) else names

    @property
    def slices(self) -> list[str]:
        """The document types that have a scored document."""
        used = {slice for slice, counter in self._documents.items() if counter["scored"]}
        return [*(type for type in DOCUMENT_TYPES if type in used), *sorted(used.difference(DOCUMENT_TYPES))]

    def counts(self, field: str | None = None, slice: str | None = None) -> Counts:
        """None stands for every field, or every slice."""
        total: Counter[str] = Counter()
        for (its_field, its_slice), verdicts in self._verdicts.items():
            if field in (None, its_field) and slice in (None, its_slice):
                for verdict, number in verdicts.items():
                    total[verdict.outcome] += number
                    total["exact"] += number * verdict.exact
        return Counts(printed=total["correct"] + total["missing"] + total["wrong"], **total)

    @property
    def unasked(self) -> dict[str, int]:
        """By row, how many checked labels are left out because the run was not asked for them."""
        return dict(+self._unasked)

    def document_counts(self, slice: str | None = None) -> DocumentCounts:
        counters = (counter for its_slice, counter in self._documents.items() if slice in (None, its_slice))
        return DocumentCounts(**sum(counters, Counter[str]()))

    def correct_share(self, field: str | None = None, slice: str | None = None, *, exact: bool = False) -> Share:
        """Of the printed values. Those of one document are not taken for independent."""
        if field not in (None, ADDED_TESTS):
            counts = self.counts(field, slice)
            return share(counts.exact if exact else counts.correct, counts.printed)
        documents: Counter[tuple[int, int]] = Counter()
        for (its_field, its_slice), tallies in self._tallies.items():
            if field == its_field and slice in (None, its_slice):
                for tally, number in tallies.items():
                    documents[tally[exact], tally[2]] += number
        return clustered_share(documents)

    def complete_share(self, slice: str | None = None) -> Share:
        counts = self.document_counts(slice)
        return share(counts.complete, counts.judged)

    def tables(self) -> TableScores | None:
        """Over the documents that have a checked table, if any has. They are scored anew at each call."""
        labelled = [each for each in self.documents.values() if each.sides.has_checked_table]
        reads = (Read(each.subject, each.truth, each.sides.reading, each.sides.unasked) for each in labelled)
        return TableScores(self.schema, reads) if labelled else None

    @property
    def warnings(self) -> list[str]:
        """What makes these numbers less than they seem."""
        misfits: Counter[str] = Counter()
        for (field, _), verdicts in self._verdicts.items():
            misfits[field] += sum(number for verdict, number in verdicts.items() if verdict.misfit)
        warnings = [undecided_warning("value", self._undecided())] if self.counts().undecided else []
        warnings += [self._misfit_warning(field, number) for field, number in (+misfits).items()]
        if fields := sorted(self.unasked.keys() - {ADDED_TESTS}):
            warnings.append(unasked_warning(fields))
        if unknown := sorted(+self._unknown_fields):
            warnings.append(f"Not scored, as the schema has no such field: answers for {_listed(unknown)}.")
        if self._unanswered_tests:
            warnings.append(
                f"The run has nothing under the name of {plural(self._unanswered_tests, 'added test')}, which counts "
                "as no value. If the reader was never asked, ask it again."
            )
        if self.unknown_documents:
            warnings.append(
                f"Not scored, as the truth has no such document: answers for {_listed(self.unknown_documents)}."
            )
        return warnings

    def _undecided(self) -> list[str]:
        return [
            f"{each.subject.name} {name} ({each.answers[name].value})"
            for each in self.documents.values()
            for name, verdict in each.verdicts.items()
            if verdict.outcome == "undecided"
        ]

    def _misfit_warning(self, name: str, number: int) -> str:
        field = self.schema.field(name)
        rule = "its kind" if field is None else "the pattern" if field.pattern else f"the kind {field.kind}"
        return (
            f"{name}: {plural(number, 'true value')} can't be read by {rule}, so only the same text counts as correct. "
            "Mend the labels or the schema."
        )

    def _counts_json(self, field: str, slice: str | None = None) -> dict[str, Any]:
        return {**self.counts(field, slice).to_json(), "share": self.correct_share(field, slice).to_json()}

    def _shares_json(self, slice: str | None = None) -> dict[str, Any]:
        return {
            "correct": self.correct_share(None, slice).to_json(),
            "exact": self.correct_share(None, slice, exact=True).to_json(),
            "complete": self.complete_share(slice).to_json(),
        }

    def to_json(self) -> dict[str, Any]:
        """`cells` adds up to `totals`. The sums over all types stand apart, in `fields`."""
        totals, documents, slices = self.counts(), self.document_counts(), self.slices
        fields, tables = self.rows, self.tables()
        return {
            "totals": totals.to_json(),
            "documents": _documents_json(documents),
            "cells": [
                {"field": field, "slice": slice, **self._counts_json(field, slice)}
                for field in fields
                for slice in slices
            ],
            "fields": [{"field": field, **self._counts_json(field)} for field in fields],
            "slices": [
                {"slice": slice, **_documents_json(self.document_counts(slice)), "shares": self._shares_json(slice)}
                for slice in slices
            ],
            "shares": self._shares_json(),
            **({"tables": _tables_json(tables)} if tables else {}),
            "left_out": {
                "unchecked": totals.unchecked,
                "unlabelled": totals.unlabelled,
                "unread_documents": documents.unread,
                **({"undecided": totals.undecided} if totals.undecided else {}),
                **({"unread_tests": unasked} if (unasked := self.counts(ADDED_TESTS).unread) else {}),
                **({"not_asked": sum(self.unasked.values())} if self.unasked else {}),
            },
            "warnings": self.warnings,
            "per_document": {
                each.subject.name: _document_json(each) for each in self.documents.values() if each.scored
            },
        }


def _tally(verdicts: Iterable[Verdict]) -> tuple[int, int, int]:
    correct = exact = printed = 0
    for verdict in verdicts:
        correct += verdict.outcome == "correct"
        exact += verdict.exact
        printed += verdict.outcome in PRINTED
    return correct, exact, printed


def _listed(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def _tables_json(tables: TableScores) -> dict[str, Any]:
    """The counts alone. The metric `tables` lists the failing cells."""
    counts = {key: value for key, value in tables.to_json().items() if key not in ("failures", "left_out")}
    return counts | ({"left_out": tables.gaps} if tables.gaps else {})


def _documents_json(counts: DocumentCounts) -> dict[str, int]:
    return {"scored": counts.scored, "complete": counts.complete, "errors": counts.errors, "judged": counts.judged}


def _document_json(document: DocumentScore) -> dict[str, Any]:
    outcomes = {name: verdict.outcome for name, verdict in document.verdicts.items()}
    fields = {name: outcome for name, outcome in outcomes.items() if outcome not in ("unchecked", "unlabelled")}
    error = {} if document.error is None else {"error": document.error}
    tests = {"tests": [name for name in document.tests if name in fields]} if document.tests else {}
    return {"complete": document.complete, "fields": fields, **tests, **error}
