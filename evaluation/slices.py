"""The matrix by document type, tag, page count or reason for absence. Also the metric `slices`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Literal

from pydantic import field_validator

from evaluation import matrix
from evaluation.cases import Selection
from evaluation.matrix import ALL_FIELDS, Figure, Matrix, Row
from evaluation.outcomes import DocumentScore, Verdict
from evaluation.scores import Scores, plural
from evaluation.scoring import score_run
from projects.progress import Monitor
from projects.project import Project
from schema.fields import REASONS, Reason
from schema.model import Model
from schema.runs import Run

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
            Row(field or ALL_FIELDS, [_absent_cell(part, field, reason) for reason, part in columns], field is None)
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
        marks = ", ".join(f"{mark} {outcome}" for outcome, mark in matrix.MARKS.items())
        return f"{matrix.table_text(self.matrix)}\n({ratio_caption(self.by)}, {marks})"


def measure(project: Project, run: Run, options: Options, monitor: Monitor) -> Sliced:
    return slice_scores(score_run(project, run.name), options.by, project)


def slice_scores(scores: Scores, by: By, project: Project | None = None) -> Sliced:
    """Tags and page counts are the project's."""
    scored = [each for each in scores.documents.values() if each.scored]
    members: defaultdict[str, list[DocumentScore]] = defaultdict(list)
    if by == "reason":
        members.update({reason: _absent(scored, reason) for reason in REASONS})
    elif by == "type":
        members.update({type: [each for each in scored if each.subject.type == type] for type in scores.slices})
    elif project:
        by_key = {each.subject.key: each for each in scored}
        for name, ids in _groups(project, by):
            if found := [by_key[key] for key in ids if key in by_key]:
                members[name] += found
        if by == "tag":
            tagged = {each.subject.key for each in chain(*members.values())}
            if untagged := [each for each in scored if each.subject.key not in tagged]:
                members[NO_TAG] += untagged
    names = list(members)
    if by == "tag":
        names.sort(key=lambda name: (name == NO_TAG, name.casefold()))
    elif by == "pages":
        names.sort(key=[*(name for _, name in _PAGE_BANDS), _MANY_PAGES].index)
    return Sliced(by, scores, {name: Scores(scores.schema, members[name]) for name in names})


def ratio_caption(by: str) -> str:
    return "correct absent/absent" if by == "reason" else "correct/printed"


def _band(pages: int) -> str:
    return next((name for most, name in _PAGE_BANDS if pages <= most), _MANY_PAGES)


def _groups(project: Project, by: By) -> Iterable[tuple[str, list[int]]]:
    if by == "tag":
        return project.documents.by_tag().items()
    return ((_band(pages), ids) for pages, ids in project.documents.by_page_count().items())


def _absent(documents: Iterable[DocumentScore], reason: Reason) -> list[DocumentScore]:
    """Each with only its checked labels that are absent for this reason."""
    found, alike = [], dict[object, dict[str, Verdict]]()
    for document in documents:
        if not (names := [name for name, why in document.sides.reasons.items() if why == reason]):
            continue
        if (verdicts := alike.get(pattern := (id(document.verdicts), *names))) is None:
            checked = ((name, each) for name, each in document.verdicts.items() if each.outcome != "unchecked")
            verdicts = alike[pattern] = {name: each for name, each in checked if name in names}
        if verdicts:
            tests = {name: test for name, test in document.tests.items() if name in verdicts}
            found.append(replace(document, verdicts=verdicts, tests=tests))
    return found


def _column(name: str, part: Scores) -> dict[tuple[str, bool], tuple[Figure, ...]]:
    """The part's own column for all types, with figures that select only its documents."""
    among = frozenset(part.documents)

    def narrowed(figure: Figure) -> Figure:
        selection = replace(figure.selection, part=name, among=among)
        return figure._replace(selection=selection, title=figure.title.replace(matrix.ALL_TYPES, name))

    return {(row.title, row.summary): tuple(map(narrowed, row.cells[-2])) for row in matrix.by_type(part).rows}


def _absent_cell(scores: Scores, field: str | None, reason: Reason | None) -> tuple[Figure, ...]:
    counts, title = scores.counts(field), f"{field or ALL_FIELDS} · {_worded(reason)}"
    if not (absent := counts.correct_absent + counts.invented):
        return ()
    selection = Selection(field, outcomes=("correct_absent", "invented"), reason=reason)
    caption = f"of {plural(absent, 'absent value')} left empty"
    main = Figure(f"{counts.correct_absent}/{absent}", caption, selection, title, share=counts.correct_absent / absent)
    invented = replace(selection, outcomes=("invented",))
    mark = Figure(str(counts.invented), "invented", invented, f"{title} · invented", "invented")
    return (main, mark) if counts.invented else (main,)


def _worded(reason: Reason | None) -> str:
    return reason.replace("_", " ") if reason else "any reason"
