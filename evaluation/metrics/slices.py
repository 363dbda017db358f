"""The matrix by document type, tag, page count or reason for absence. Also the metric `slices`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal
from weakref import WeakKeyDictionary

from pydantic import field_validator

from evaluation.scoring import matrix
from evaluation.scoring.cases import Selection
from evaluation.scoring.figures import MARKS, Figure, Matrix, MatrixRow, table_text
from evaluation.scoring.loading import score_run
from evaluation.scoring.matrix import ALL_FIELDS
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.scores import Scores
from projects.answer_locales import DocumentKey
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.fields import REASONS, Reason
from schema.model import Model
from schema.runs import Run
from schema.values.verdicts import Verdict
from schema.wording import plural

By = Literal["type", "tag", "pages", "reason"]
NO_TAG, ALL_DOCUMENTS = "(no tag)", "all documents"
_PAGE_BANDS = ((1, "1 page"), (2, "2 pages"), (5, "3 to 5 pages"), (10, "6 to 10 pages"))
_MANY_PAGES = "over 10 pages"


class Options(Model):
    by: By = "type"

    @field_validator("by", mode="before")
    @classmethod
    def _any_case(cls, word: object) -> object:
        return word.strip().lower() if isinstance(word, str) else word


@dataclass(frozen=True)
class Sliced:
    by: By
    whole: Scores
    parts: Mapping[str, Scores]
    """A document with several tags is in each of their slices, so these need not add up to the whole."""

    @property
    def matrix(self) -> Matrix:
        if self.by == "type":
            return matrix.by_type(self.whole)
        if self.by == "reason":
            return self._by_reason()
        whole = matrix.by_type(self.whole)
        columns = [_column(name, part) for name, part in self.parts.items()]
        rows = [
            row._replace(cells=[*(column.get((row.title, row.summary), ()) for column in columns), *row.cells[-2:]])
            for row in whole.rows
        ]
        return Matrix([*self.parts, ALL_DOCUMENTS, whole.columns[-1]], rows)

    def _by_reason(self) -> Matrix:
        columns = [*((reason, self.parts[reason]) for reason in REASONS), (None, self.whole)]
        rows = [
            MatrixRow(
                field or ALL_FIELDS, [_absent_cell(part, field, reason) for reason, part in columns], field is None
            )
            for field in [*self.whole.rows, None]
        ]
        return Matrix([_worded(reason) for reason, _ in columns], rows)

    def to_json(self) -> dict[str, Any]:
        slices = []
        for name, part in self.parts.items():
            documents = part.document_counts()
            counted = ("scored",) if self.by == "reason" else ("scored", "judged", "complete", "errors")
            slices.append(
                {
                    "slice": name,
                    "totals": part.counts().to_json(),
                    "documents": {each: getattr(documents, each) for each in counted},
                }
            )
        cells = [
            {"field": field, "slice": name, **part.counts(field).to_json()}
            for field in self.whole.rows
            for name, part in self.parts.items()
        ]
        return {"by": self.by, "totals": self.whole.counts().to_json(), "slices": slices, "cells": cells}

    def text(self) -> str:
        marks = ", ".join(f"{mark} {outcome}" for outcome, mark in MARKS.items())
        return f"{table_text(self.matrix)}\n({ratio_caption(self.by)}, {marks})"


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> Sliced:
    return slice_scores(score_run(project, run.name), options.by, project)


def slice_scores(scores: Scores, by: By, project: TruthAndAnswers | None = None) -> Sliced:
    """Tags and page counts are the project's."""
    groups = _groups(project, by) if project else {}
    kept = _last_sliced.get(scores)
    if kept is None or (kept.by, kept.groups) != (by, groups):
        kept = _last_sliced[scores] = _Parts(scores, by, groups)
    parts = kept.parts(scores)
    if by == "reason":
        return Sliced(by, scores, {reason: parts.get(reason) or Scores(scores.schema) for reason in REASONS})
    if by == "tag":
        names = sorted(parts, key=lambda name: (name == NO_TAG, name.casefold()))
    else:
        names = scores.slices if by == "type" else [*(name for _, name in _PAGE_BANDS), _MANY_PAGES]
    return Sliced(by, scores, {name: parts[name] for name in names if name in parts})


class _Parts:
    """Each slice's scores, which follow edits without counting the other documents again."""

    def __init__(self, scores: Scores, by: By, groups: dict[str, list[int]]) -> None:
        self.by, self.groups, self._followed = by, groups, len(scores.changed)
        self._names: dict[DocumentKey, tuple[str, ...]] = {}
        for name, ids in groups.items():
            for key in ids:
                self._names[key] = (*self._names.get(key, ()), name)
        self._alike: dict[object, tuple[DocumentScore, dict[str, Verdict]]] = {}
        members: defaultdict[str, list[DocumentScore]] = defaultdict(list)
        for document in scores.documents.values():
            for name, member in self._memberships(document):
                members[name].append(member)
        self._parts = {name: Scores(scores.schema, each) for name, each in members.items()}

    def parts(self, scores: Scores) -> dict[str, Scores]:
        for key in dict.fromkeys(scores.changed[self._followed :]):
            now = dict(self._memberships(scores.documents[key])) if key in scores.documents else {}
            for name in self._parts.keys() - now.keys():
                self._parts[name].remove(key)
            for name, member in now.items():
                self._parts.setdefault(name, Scores(scores.schema)).put(member)
        self._followed = len(scores.changed)
        return {name: part for name, part in self._parts.items() if part.documents}

    def _memberships(self, document: DocumentScore) -> list[tuple[str, DocumentScore]]:
        if not document.scored:
            return []
        if self.by == "reason":
            reasons = set(document.sides.reasons.values())
            return [(reason, part) for reason in reasons if (part := self._absent(document, reason))]
        otherwise = {"type": (document.subject.type,), "tag": (NO_TAG,), "pages": ()}[self.by]
        return [(name, document) for name in self._names.get(document.subject.key, otherwise)]

    def _absent(self, document: DocumentScore, reason: str) -> DocumentScore | None:
        """With only its checked labels that are absent for this reason."""
        names = [name for name, why in document.sides.reasons.items() if why == reason]
        if (pattern := (id(document.verdicts), *names)) not in self._alike:
            checked = ((name, each) for name, each in document.verdicts.items() if each.outcome != "unchecked")
            # The document is kept so that its verdicts' id stays theirs.
            self._alike[pattern] = document, {name: each for name, each in checked if name in names}
        verdicts = self._alike[pattern][1]
        tests = {name: test for name, test in document.tests.items() if name in verdicts}
        return replace(document, verdicts=verdicts, tests=tests) if verdicts else None


_last_sliced: WeakKeyDictionary[Scores, _Parts] = WeakKeyDictionary()


def ratio_caption(by: str) -> str:
    return "correct absent/absent" if by == "reason" else "correct/printed"


def _band(pages: int) -> str:
    return next((name for most, name in _PAGE_BANDS if pages <= most), _MANY_PAGES)


def _groups(project: TruthAndAnswers, by: By) -> dict[str, list[int]]:
    groups: defaultdict[str, list[int]] = defaultdict(list, project.documents.by_tag() if by == "tag" else {})
    for pages, ids in project.documents.by_page_count().items() if by == "pages" else ():
        groups[_band(pages)] += ids
    return groups


def _column(name: str, part: Scores) -> dict[tuple[str, bool], tuple[Figure, ...]]:
    """The part's own column for all types, with figures that select only its documents."""
    among = frozenset(part.documents)

    def narrowed(figure: Figure) -> Figure:
        assert figure.selection
        selection = replace(figure.selection, slice=name, among=among)
        return figure._replace(selection=selection, title=figure.title.replace(matrix.ALL_TYPES, name))

    return {(row.title, row.summary): tuple(map(narrowed, row.cells[-2])) for row in matrix.by_type(part).rows}


def _absent_cell(scores: Scores, field: str | None, reason: Reason | None) -> tuple[Figure, ...]:
    counts, title = scores.counts(field), f"{field or ALL_FIELDS} · {_worded(reason)}"
    if not (absent := counts.correct_absent + counts.invented):
        return ()
    selection = Selection(field=field, verdicts=("correct_absent", "invented"), reason=reason)
    caption = f"of {plural(absent, 'absent value')} left empty"
    main = Figure(f"{counts.correct_absent}/{absent}", caption, selection, title, share=counts.correct_absent / absent)
    invented = replace(selection, verdicts=("invented",))
    mark = Figure(str(counts.invented), "invented", invented, f"{title} · invented", "invented")
    return (main, mark) if counts.invented else (main,)


def _worded(reason: Reason | None) -> str:
    return reason.replace("_", " ") if reason else "any reason"
