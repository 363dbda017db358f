"""Values boxed: how closely a reader's own boxes point at the checked places."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from pydantic import Field

from evaluation.metrics.boxes.grading import GRADES, BoxGrader, BoxKind
from evaluation.metrics.labelled import labelled_documents
from evaluation.metrics.ledger import Ledger
from evaluation.scoring.cases import Case, Selection
from evaluation.scoring.figures import (
    Figure,
    Matrix,
    MatrixRow,
    count_figure,
    counted_text,
    error_figure,
    left_out_counts,
    ratio_figure,
)
from evaluation.scoring.outcomes import EXTRA_FIELDS
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.model import Model, Shape
from schema.runs import Run

ALL_VALUES = "all values"
GRADER = "a program, by the geometry of the boxes"
_LEFT_OUT = {
    "unchecked": ("value", "without a checked place"),
    "inferred": ("inferred value", ""),
    "not_image": ("document", "not read from page images"),
    "unread": ("document", "not read"),
}


class Options(Model):
    repeat: int = 1
    page_images: bool = Field(default=False, description="The reader of an imported run saw only page images.")


class _OfLine(Shape):
    field: str


class GradeCountsJson(Shape):
    graded: int
    own: int
    row: int
    block: int
    wrong_place: int
    no_box: int
    not_read: int


class FieldGradesJson(GradeCountsJson, _OfLine):
    """`field` comes first."""


class BoxScoresJson(Shape):
    grader: str
    not_graded: str | None
    totals: GradeCountsJson
    fields: list[FieldGradesJson]
    documents: int
    errors: dict[str, str]
    left_out: dict[str, int]
    warnings: list[str]


class BoxScores:
    def __init__(
        self, project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor, *, brief: bool = False
    ) -> None:
        """With `brief`, a run that can't be graded has only its `why_empty`. That saves a report a fifth."""
        self.schema = project.schema
        self.errors: list[Case] = []
        grader = BoxGrader(project, run, options.repeat, options.page_images)
        self._ledger = Ledger(grader.findings_again)
        only_why = brief and not grader.may_grade
        documents = grader.not_images() if only_why else labelled_documents(project, run, monitor, "Grading boxes")
        for document, truth in documents:
            found = list(grader.findings(document, truth))
            self.errors += [make() for kind, make in found if kind.what == "errors"]
            self._ledger.add(document.id, [kind for kind, _ in found if kind.what != "errors"])
            if only_why and self._not_image:
                break
        self.gives_boxes = grader.gives_boxes
        self.input_unknown = grader.input_unknown

    def select(self, selection: Selection) -> Sequence[Case]:
        if selection.what == "errors":
            return self.errors
        if selection.what != "values":
            return self._ledger.select([lambda kind: kind.what == selection.what])
        order = sorted(GRADES, key=lambda grade: grade == "own")
        return self._ledger.select(partial(_is_taken, selection, grade) for grade in order)

    def by_document(self) -> dict[int, tuple[int, int]]:
        """Returns how many values of each graded document are in their own cell or field, and how many are graded."""
        return self._ledger.by_document(lambda kind: kind.grade == "own", lambda kind: kind.what == "values")

    def failures_by_field(self) -> Counter[str]:
        """Returns how many values of each field or column are not in their own cell or field."""
        ranks = [partial(_has_grade, grade) for grade in GRADES if grade != "own"]
        return self._ledger.count_by(lambda kind: kind.field, ranks)

    def _number(self, what: str) -> int:
        return self._ledger.count(lambda kind: kind.what == what)

    @property
    def _not_image(self) -> list[str]:
        """Why documents are not taken to have been read from page images."""
        return [kind.why for kind in self._ledger.counts if kind.what == "not_image"]

    def counts(self) -> dict[str | None, dict[str, int]]:
        """Counts the grades by line of the matrix, in the schema's order, and last under None for all values."""
        lines = [field.name for field in self.schema.fields] + [EXTRA_FIELDS]
        lines += [f"{table.name}.{column.name}" for table in self.schema.tables for column in table.columns]
        counters: dict[str | None, Counter[str]] = {line: Counter() for line in [*lines, None]}
        for kind, number in self._ledger.counts.items():
            if kind.what == "values":
                counters[kind.line][kind.grade] += number
                counters[None][kind.grade] += number
        return {
            line: {"graded": counter.total()} | {grade: counter[grade] for grade in GRADES}
            for line, counter in counters.items()
            if counter or line is None
        }

    def headline(self) -> list[Figure]:
        total = self.counts()[None]
        own = ratio_figure(total["own"], total["graded"], "in own cell or field", Selection(), ALL_VALUES)
        return [own, *self._short_of_own(None, total, total), error_figure(self.errors)]

    def _short_of_own(self, line: str | None, counts: dict[str, int], total: dict[str, int]) -> list[Figure]:
        return [
            count_figure(counts[grade], words.name, Selection(field=line, verdicts=(grade,)), words.look)
            for grade, words in GRADES.items()
            if grade != "own" and (grade != "no_box" or total[grade])
        ]

    def matrix(self) -> Matrix:
        rows, lines = [], self.counts()
        for line, counts in lines.items():
            own = ratio_figure(counts["own"], counts["graded"], GRADES["own"].name, Selection(field=line), ALL_VALUES)
            figures = [own, *self._short_of_own(line, counts, lines[None])]
            rows.append(MatrixRow(line or ALL_VALUES, [(figure,) for figure in figures], summary=line is None))
        return Matrix([figure.caption for figure in figures], rows)

    def left_out_figures(self) -> list[Figure]:
        return left_out_counts({reason: range(self._number(reason)) for reason in _LEFT_OUT}, _LEFT_OUT)

    @property
    def why_empty(self) -> str:
        """Why the run isn't graded, if it isn't."""
        if self._number("values") or (self.errors and self.gives_boxes):
            return ""
        if reasons := self._not_image:
            return f"Only readings of the page image are graded. {reasons[0]}"
        if not self.gives_boxes:
            return "The reader gave no boxes of its own. Those that Truthdesk finds for it are never graded."
        if self._number("unread"):
            return "This run has read no document that has a checked place. Run the reader again."
        return "No place is checked yet. Check where some values are printed, and their boxes will be graded."

    @property
    def warnings(self) -> list[str]:
        return [] if self.why_empty else [f"Some documents are left out. {why}" for why in self._not_image]

    def to_json(self) -> dict[str, Any]:
        counts = self.counts()
        return BoxScoresJson(
            grader=GRADER,
            not_graded=self.why_empty or None,
            totals=GradeCountsJson(**counts[None]),
            fields=[FieldGradesJson(field=line, **each) for line, each in counts.items() if line],
            documents=len(self.by_document()),
            errors={each.document: each.why for each in self.errors},
            left_out={reason: self._number(reason) for reason in _LEFT_OUT},
            warnings=self.warnings,
        ).as_json()

    def text(self) -> str:
        return counted_text(self)


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> BoxScores:
    return BoxScores(project, run, options, monitor)


def _has_grade(grade: str, kind: BoxKind) -> bool:
    return kind.grade == grade


def _is_taken(selection: Selection, grade: str, kind: BoxKind) -> bool:
    return kind.grade == grade and selection.takes(kind.line, grade)
