"""The matrix by document type, class, tag, page count or reason for absence. Also the metric `slices`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal

from pydantic import Field, field_validator

from evaluation.scoring import matrix
from evaluation.scoring.cases import Selection
from evaluation.scoring.figures import MARKS, Figure, Matrix, MatrixRow, table_text
from evaluation.scoring.loading import score_run
from evaluation.scoring.matrix import ALL_FIELDS
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.scores import NO_CLASS, Scores
from evaluation.scoring.shapes import CountsJson, SliceCellJson
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.errors import Refusal
from schema.fields import REASONS, Reason
from schema.model import Model, Shape
from schema.runs import Run
from schema.values.verdicts import Verdict
from schema.wording import plural

By = Literal["type", "class", "tag", "pages", "reason"]
NO_TAG = "(no tag)"
ALL_DOCUMENTS = "all documents"
_PAGE_BANDS = ((1, "1 page"), (2, "2 pages"), (5, "3 to 5 pages"), (10, "6 to 10 pages"))
_MANY_PAGES = "over 10 pages"
_MOST_CLASSES_ACROSS = 6
"""With more, nearly every cell would be empty, so the classes go down."""


class Options(Model):
    by: By = "type"
    class_name: str | None = Field(default=None, alias="class", description="Only the documents of this class")

    @field_validator("by", mode="before")
    @classmethod
    def _any_case(cls, word: object) -> object:
        return word.strip().lower() if isinstance(word, str) else word


class SliceDocumentsJson(Shape):
    """A slice by reason has only some of each document's labels, and so only `scored`."""

    scored: int
    judged: int = 0
    complete: int = 0
    errors: int = 0


class SliceTotalsJson(Shape):
    slice: str
    totals: CountsJson
    documents: SliceDocumentsJson


class SlicedJson(Shape):
    by: By
    totals: CountsJson
    slices: list[SliceTotalsJson]
    cells: list[SliceCellJson]


@dataclass(frozen=True)
class Sliced:
    by: By
    whole: Scores
    parts: Mapping[str, Scores]
    """A document with several tags is in each of their slices, so these need not add up to the whole."""

    @property
    def goes_down(self) -> bool:
        """Whether the slices are the rows of the matrix, and not its columns."""
        return self.by == "class" and len(self.parts) > _MOST_CLASSES_ACROSS

    @property
    def matrix(self) -> Matrix:
        if self.by == "type":
            return matrix.by_type(self.whole)
        if self.by == "reason":
            return self._by_reason()
        if self.goes_down:
            return matrix.by_class(self.parts)
        whole = matrix.plain_by_type(self.whole)
        columns = [_column(name, part) for name, part in self.parts.items()]
        rows = [
            row._replace(cells=[*(column.get((row.title, row.summary), ()) for column in columns), *row.cells[-2:]])
            for row in whole.rows
        ]
        return matrix.with_loose(self.whole, Matrix([*self.parts, ALL_DOCUMENTS, whole.columns[-1]], rows))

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
        return SlicedJson(
            by=self.by,
            totals=self.whole.counts().shape(),
            slices=[self._slice_json(name, part) for name, part in self.parts.items()],
            cells=[
                SliceCellJson(field=field, slice=name, **part.counts(field).to_json())
                for field, (name, part) in product(self.whole.rows, self.parts.items())
                if self.by != "class" or any(part.counts(field))
            ],
        ).as_json()

    def _slice_json(self, name: str, part: Scores) -> SliceTotalsJson:
        counts = part.document_counts()
        if self.by == "reason":
            documents = SliceDocumentsJson(scored=counts.scored)
        else:
            documents = SliceDocumentsJson(
                scored=counts.scored, judged=counts.judged, complete=counts.complete, errors=counts.errors
            )
        return SliceTotalsJson(slice=name, totals=part.counts().shape(), documents=documents)

    def text(self) -> str:
        marks = ", ".join(f"{mark} {outcome}" for outcome, mark in MARKS.items())
        return f"{table_text(self.matrix)}\n({ratio_caption(self.by)}, {marks})"


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> Sliced:
    schema = project.schema
    if options.by == "class" and not schema.classes:
        raise Refusal("The schema has no classes to slice by.")
    wanted = None if options.class_name is None else schema.class_named(options.class_name)
    scores = score_run(project, run.name)
    if wanted is not None:
        scores = Slicing(scores, "class").part(wanted)
    return Slicing(scores, options.by, project).sliced()


def _order(scores: Scores, by: By, names: Iterable[str]) -> list[str]:
    if by == "type":
        return scores.slices
    if by == "class":
        return [*scores.schema.classes, NO_CLASS]
    if by == "tag":
        return sorted(names, key=lambda name: (name == NO_TAG, name.casefold()))
    return [*(name for _, name in _PAGE_BANDS), _MANY_PAGES]


class Slicing:
    """Each slice's scores, which follow edits without counting the other documents again.

    It can be made in a thread while the scores change. Tags and page counts are the project's at that moment.
    """

    def __init__(self, scores: Scores, by: By, project: TruthAndAnswers | None = None) -> None:
        self.scores, self.by = scores, by
        self._followed = len(scores.changed)
        self._names: dict[int, tuple[str, ...]] = {}
        for name, ids in (_groups(project, by) if project else {}).items():
            for key in ids:
                self._names[key] = (*self._names.get(key, ()), name)
        members: defaultdict[str, list[DocumentScore]] = defaultdict(list)
        for document in list(scores.documents.values()):
            for name, member in self._memberships(document):
                members[name].append(member)
        self._parts = {name: Scores(scores.schema, each) for name, each in members.items()}

    def with_tables(self) -> "Slicing":
        """Counts the slices' tables now, which is slow only the first time."""
        if self.scores.schema.tables and self.by != "reason":
            for part in self._parts.values():
                part.tables()
        return self

    def part(self, name: str) -> Scores:
        self._catch_up()
        return self._parts.get(name) or Scores(self.scores.schema)

    def sliced(self) -> Sliced:
        self._catch_up()
        if self.by == "reason":
            return Sliced(self.by, self.scores, {reason: self.part(reason) for reason in REASONS})
        measured = {name: part for name, part in self._parts.items() if part.is_measured}
        names = _order(self.scores, self.by, measured)
        return Sliced(self.by, self.scores, {name: measured[name] for name in names if name in measured})

    def _catch_up(self) -> None:
        scores = self.scores
        for key in dict.fromkeys(scores.changed[self._followed :]):
            now = dict(self._memberships(scores.documents[key])) if key in scores.documents else {}
            for name in self._parts.keys() - now.keys():
                self._parts[name].remove(key)
            for name, member in now.items():
                self._parts.setdefault(name, Scores(scores.schema)).put(member)
        self._followed = len(scores.changed)

    def _memberships(self, document: DocumentScore) -> list[tuple[str, DocumentScore]]:
        """Returns the slices that the document is in, each with what it counts of the document."""
        if self.by == "class":  # with those that are left out, so that one class's scores can stand alone
            return [(document.inputs.class_name or NO_CLASS, document)]
        if not document.scored:
            return []
        if self.by == "reason":
            return _by_reason(document)
        otherwise = {"type": (document.subject.type,), "tag": (NO_TAG,), "pages": ()}[self.by]
        return [(name, document) for name in self._names.get(document.subject.key, otherwise)]


def _by_reason(document: DocumentScore) -> list[tuple[str, DocumentScore]]:
    """Returns the document once for each reason, with only its checked labels that are absent for that reason."""
    reasons = document.inputs.reasons
    verdicts: defaultdict[str, dict[str, Verdict]] = defaultdict(dict)
    for name, verdict in document.verdicts.items():
        if name in reasons and verdict.outcome != "unchecked":
            verdicts[reasons[name]][name] = verdict
    parts = []
    for reason, own in verdicts.items():
        extra_fields = {name: field for name, field in document.extra_fields.items() if name in own}
        parts.append((reason, replace(document, verdicts=own, extra_fields=extra_fields)))
    return parts


def ratio_caption(by: str) -> str:
    return "correct absent/absent" if by == "reason" else "correct/printed"


def _band(pages: int) -> str:
    return next((name for most, name in _PAGE_BANDS if pages <= most), _MANY_PAGES)


def _groups(project: TruthAndAnswers, by: By) -> dict[str, list[int]]:
    """Returns the documents' ids by tag or by band of pages. The other slices follow from the scores alone."""
    if by == "tag":
        return project.documents.by_tag()
    groups: defaultdict[str, list[int]] = defaultdict(list)
    if by == "pages":
        for pages, ids in project.documents.by_page_count().items():
            groups[_band(pages)] += ids
    return groups


def _column(name: str, part: Scores) -> dict[tuple[str, bool], tuple[Figure, ...]]:
    """Returns the part's own column for all types, with figures that select only its documents."""
    rows = matrix.plain_by_type(part).rows
    return {(row.title, row.summary): matrix.narrowed(row.cells[-2], name, part) for row in rows}


def _absent_cell(scores: Scores, field: str | None, reason: Reason | None) -> tuple[Figure, ...]:
    counts = scores.counts(field)
    title = f"{field or ALL_FIELDS} · {_worded(reason)}"
    absent = counts.correct_absent + counts.invented
    if not absent:
        return ()
    selection = Selection(field=field, verdicts=("correct_absent", "invented"), reason=reason)
    caption = f"of {plural(absent, 'absent value')} left empty"
    main = Figure(f"{counts.correct_absent}/{absent}", caption, selection, title, share=counts.correct_absent / absent)
    invented = replace(selection, verdicts=("invented",))
    mark = Figure(str(counts.invented), "invented", invented, f"{title} · invented", "invented")
    return (main, mark) if counts.invented else (main,)


def _worded(reason: Reason | None) -> str:
    return reason.replace("_", " ") if reason else "any reason"
