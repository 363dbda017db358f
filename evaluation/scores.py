"""The outcomes of many documents, counted so that one document can change without counting all again."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from evaluation.outcomes import ADDED_TESTS, DocumentKey, DocumentScore, Verdict
from schema.documents import DOCUMENT_TYPES
from schema.fields import Schema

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
        self.unknown_documents: list[str] = []
        self._verdicts: defaultdict[tuple[str, str], Counter[Verdict]] = defaultdict(Counter)
        self._documents: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._unknown_fields: Counter[str] = Counter()
        self._unanswered_tests = 0
        for document in documents:
            self.put(document)

    def put(self, document: DocumentScore) -> None:
        """Adds a document, or takes the place of its earlier score."""
        if earlier := self.documents.get(document.subject.key):
            self._count(earlier, -1)
        self.documents[document.subject.key] = document
        self._count(document, 1)

    def remove(self, key: DocumentKey) -> None:
        if earlier := self.documents.pop(key, None):
            self._count(earlier, -1)

    def _count(self, document: DocumentScore, step: int) -> None:
        slice = document.subject.type
        for field, verdict in document.verdicts.items():
            self._verdicts[document.row(field), slice][verdict] += step
        self._unanswered_tests += step * len(document.unanswered_tests)
        for name in document.unknown_fields:
            self._unknown_fields[name] += step
        counter = self._documents[slice]
        counter["scored"] += step * document.scored
        counter["judged"] += step * (document.complete is not None)
        counter["complete"] += step * bool(document.complete)
        counter["errors"] += step * (document.scored and document.error is not None)
        counter["unread"] += step * any(verdict.outcome == "unread" for verdict in document.verdicts.values())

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

    def document_counts(self, slice: str | None = None) -> DocumentCounts:
        counters = (counter for its_slice, counter in self._documents.items() if slice in (None, its_slice))
        return DocumentCounts(**sum(counters, Counter[str]()))

    @property
    def warnings(self) -> list[str]:
        """What makes these numbers less than they seem."""
        ambiguous: Counter[str] = Counter()
        for (field, _), verdicts in self._verdicts.items():
            ambiguous[field] += sum(number for verdict, number in verdicts.items() if verdict.ambiguous)
        warnings = [
            f"{field}: {plural(number, 'date')} can be read in two ways, so the outcome may be mistaken. "
            "Set the schema's date order (date_order = DMY, MDY or YMD)."
            for field, number in (+ambiguous).items()
        ]
        if unknown := sorted(+self._unknown_fields):
            warnings.append(f"Not scored, as the schema has no such field: answers for {_listed(unknown)}.")
        if self._unanswered_tests:
            warnings.append(
                f"The run has nothing under the name of {plural(self._unanswered_tests, 'added test')}, which counts "
                "as no value. If tests were added or renamed after the run, run the reader again."
            )
        if self.unknown_documents:
            warnings.append(
                f"Not scored, as the truth has no such document: answers for {_listed(self.unknown_documents)}."
            )
        return warnings

    def to_json(self) -> dict[str, Any]:
        """`cells` adds up to `totals`. The sums over all types stand apart, in `fields`."""
        totals, documents, slices = self.counts(), self.document_counts(), self.slices
        fields = self.rows
        return {
            "totals": totals.to_json(),
            "documents": _documents_json(documents),
            "cells": [
                {"field": field, "slice": slice, **self.counts(field, slice).to_json()}
                for field in fields
                for slice in slices
            ],
            "fields": [{"field": field, **self.counts(field).to_json()} for field in fields],
            "slices": [{"slice": slice, **_documents_json(self.document_counts(slice))} for slice in slices],
            "left_out": {
                "unchecked": totals.unchecked,
                "unlabelled": totals.unlabelled,
                "unread_documents": documents.unread,
            },
            "warnings": self.warnings,
            "per_document": {
                each.subject.name: _document_json(each) for each in self.documents.values() if each.scored
            },
        }


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def _listed(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def _documents_json(counts: DocumentCounts) -> dict[str, int]:
    return {"scored": counts.scored, "complete": counts.complete, "errors": counts.errors, "judged": counts.judged}


def _document_json(document: DocumentScore) -> dict[str, Any]:
    outcomes = {name: verdict.outcome for name, verdict in document.verdicts.items()}
    fields = {name: outcome for name, outcome in outcomes.items() if outcome not in ("unchecked", "unlabelled")}
    error = {} if document.error is None else {"error": document.error}
    tests = {"tests": [name for name in document.tests if name in fields]} if document.tests else {}
    return {"complete": document.complete, "fields": fields, **tests, **error}
