"""Values boxed: how closely a reader's own boxes point at the checked places."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any, Literal, NamedTuple

from pydantic import Field

from evaluation.metrics.boxes import transcription
from evaluation.metrics.boxes.geometry import CheckedPlace, Closeness, closeness
from evaluation.readers.registry import READERS
from evaluation.scoring.cases import Case, Pointer, Selection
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
from evaluation.scoring.labelled_readings import LabelledReading, labelled_readings
from evaluation.scoring.outcomes import EXTRA_FIELDS, score_document
from projects.answer_locales import ScoredDocument
from projects.document_words import cached_pages
from projects.formats.answers.storing import IMPORTED
from projects.pages.words import cached_words
from projects.pairing.row_pairing import RowPair, pair_document_rows
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.answers import Answer, Reading
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Label, Place, Slot, TableLabel, Truth, first_printing
from schema.model import Model, Shape
from schema.runs import Run, Setup
from schema.values.verdicts import NO_ANSWER, Outcome

Grade = Closeness | Literal["no_box", "not_read"]


class _Words(NamedTuple):
    name: str
    why: str
    look: Outcome | None


GRADES: dict[Grade, _Words] = {
    "own": _Words("own cell or field", "The box is on the value and stays within its cell or field.", "correct"),
    "row": _Words("row or line", "The box is on the value, but takes in more of its row or line.", "missing"),
    "block": _Words("block only", "The box is on the value, but takes in other rows or lines.", "missing"),
    "wrong_place": _Words("wrong place", "The value is right, but its box is on no checked place of it.", "wrong"),
    "no_box": _Words("no box", "The value is right, but the reader gave no box for it.", "missing"),
    "not_read": _Words("not read", "The reader did not give this value, so no box counts.", "wrong"),
}
ALL_VALUES = "all values"
GRADER = "a program, by the geometry of the boxes"
_LEFT_OUT = {
    "unchecked": ("value", "without a checked place"),
    "inferred": ("inferred value", ""),
    "not_image": ("document", "not read from page images"),
    "unread": ("document", "not read"),
}
_Input = Literal["images", "text_layer", "pdf", "unknown"]
_NOT_AN_IMAGE: dict[_Input, str] = {
    "text_layer": "The reader took its words from the PDF's text layer, whose boxes come with the file.",
    "pdf": "The reader was given the PDF, whose boxes come with the file. Run it with page images as its input.",
    "unknown": (
        "The answers were imported, and the reader may have used the PDF's text layer. "
        "If it saw only page images, say so (page_images=true)."
    ),
}


class Options(Model):
    repeat: int = 1
    page_images: bool = Field(default=False, description="The reader of an imported run saw only page images.")


class _Value(NamedTuple):
    """A true value, and the reader's answer to it."""

    line: str
    slot: Slot
    field: FieldDef
    target: CheckedPlace
    answer: Answer
    right: bool


class GradedBox(NamedTuple):
    line: str
    grade: Grade
    case: Case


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
    def __init__(self, project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> None:
        self.schema = project.schema
        self.graded: list[GradedBox] = []
        self.errors: list[Case] = []
        self.left_out: defaultdict[str, list[Case]] = defaultdict(list)
        self.input_unknown = False
        """Some documents count only if the person says that the reader saw page images."""
        documents = {document.id: document for document in project.documents}
        stored = project.runs.readings(run.id, options.repeat)

        def readings() -> Iterator[Reading]:
            return (each for each in stored.values() if each.error is None)

        self.text_only = not any(each.fields or any(each.tables.values()) for each in readings())
        self._gives_boxes = any(map(self._has_boxes, readings()))
        for done, whole in enumerate(labelled_readings(project, run, options.repeat, Monitor())):
            if done % 20 == 0:
                monitor.report(done, len(documents), "Grading boxes")
            read = whole._replace(truth=whole.unasked.left_out_of(whole.truth))
            document = documents.get(read.subject.key)
            if document and self._sort_out_labels(read):
                self._add(project, run.setup, options, document, read)
        self._gives_boxes |= next(readings(), None) is None

    def _add(
        self, project: TruthAndAnswers, setup: Setup, options: Options, document: Document, read: LabelledReading
    ) -> None:
        """Grades a document that has a checked place, or notes why it can't be."""
        seen = _input_seen(project, setup, document)
        self.input_unknown |= seen == "unknown"
        is_image = seen == "images" or (seen == "unknown" and options.page_images)
        if read.reading is None:
            self._leave_out("unread", read, None, "This run has not read the document.")
        elif not is_image:
            self._leave_out("not_image", read, None, _NOT_AN_IMAGE[seen])
        elif read.reading.error is not None:
            self.errors.append(Case.of(read.subject, None, "error", True, read.reading.error))
        elif self._gives_boxes:
            try:
                self.graded += self._grade_document(read, read.reading, document, _turns(project, document))
            except Refusal as refusal:
                self.errors.append(Case.of(read.subject, None, "error", True, str(refusal)))

    def _has_boxes(self, reading: Reading) -> bool:
        if self.text_only:
            return any(page.boxes for page in reading.pages)
        rows = [reading.fields, *(row for rows in reading.tables.values() for row in rows)]
        return any(answer.places for row in rows for answer in row.values())

    def _leave_out(self, reason: str, read: LabelledReading, slot: Slot | None, why: str) -> None:
        self.left_out[reason].append(Case.left_out(read.subject, slot, "left out", why))

    def _sort_out_labels(self, read: LabelledReading) -> bool:
        """Notes the document's values that can't be graded, and returns whether any can."""
        any_counts = False
        for slot, label in _labels(self.schema, read.truth):
            if label.state == "inferred":
                self._leave_out("inferred", read, slot, "The value is not printed as such, so no box can hold it.")
            elif label.state == "found" and not _counts(read.truth, slot, label):
                self._leave_out("unchecked", read, slot, "Left out until someone checks the value and its place.")
            any_counts |= _counts(read.truth, slot, label)
        return any_counts

    def _grade_document(
        self, read: LabelledReading, reading: Reading, document: Document, turns: Sequence[int]
    ) -> list[GradedBox]:
        graded = []
        for value in _values(self.schema, read, reading):
            if self.text_only:
                value = self._from_transcription(value, read.subject, reading)
            given = _own_boxes(value.answer)
            grade: Grade = "not_read"
            if value.right:
                grade = closeness(value.target, given, document.pages, turns) if given else "no_box"
            graded.append(GradedBox(value.line, grade, _case(read.subject, value, grade, given)))
        return graded

    def _from_transcription(self, value: _Value, subject: ScoredDocument, reading: Reading) -> _Value:
        """Returns the value with the answer that the reader's text of the pages gives."""
        shown = partial(subject.shown_locale, self.schema, None)
        schema = subject.schema_for(self.schema)
        answer, right = transcription.answer(schema, value.field, value.target, reading.pages, shown)
        return value._replace(answer=answer, right=right)

    def select(self, selection: Selection) -> list[Case]:
        if selection.what == "values":
            order = sorted(GRADES, key=lambda grade: grade == "own")
            taken = (each for each in self.graded if selection.takes(each.line, each.grade))
            return [each.case for each in sorted(taken, key=lambda each: order.index(each.grade))]
        return self.errors if selection.what == "errors" else self.left_out.get(selection.what, [])

    def counts(self) -> dict[str | None, dict[str, int]]:
        """Counts the grades by line of the matrix, in the schema's order, and last under None for all values."""
        lines = [field.name for field in self.schema.fields] + [EXTRA_FIELDS]
        lines += [f"{table.name}.{column.name}" for table in self.schema.tables for column in table.columns]
        counters: dict[str | None, Counter[str]] = {line: Counter() for line in [*lines, None]}
        for each in self.graded:
            counters[each.line][each.grade] += 1
            counters[None][each.grade] += 1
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
        return left_out_counts(self.left_out, _LEFT_OUT)

    @property
    def why_empty(self) -> str:
        """Why the run isn't graded, if it isn't."""
        if self.graded or (self.errors and self._gives_boxes):
            return ""
        if others := self.left_out.get("not_image"):
            return f"Only readings of the page image are graded. {others[0].why}"
        if not self._gives_boxes:
            return "The reader gave no boxes of its own. Those that Truthdesk finds for it are never graded."
        if "unread" in self.left_out:
            return "This run has read no document that has a checked place. Run the reader again."
        return "No place is checked yet. Check where some values are printed, and their boxes will be graded."

    @property
    def warnings(self) -> list[str]:
        reasons = dict.fromkeys(each.why for each in self.left_out.get("not_image", ()))
        return [] if self.why_empty else [f"Some documents are left out. {why}" for why in reasons]

    def to_json(self) -> dict[str, Any]:
        counts = self.counts()
        return BoxScoresJson(
            grader=GRADER,
            not_graded=self.why_empty or None,
            totals=GradeCountsJson(**counts[None]),
            fields=[FieldGradesJson(field=line, **each) for line, each in counts.items() if line],
            documents=len({each.case.document_id for each in self.graded}),
            errors={each.document: each.why for each in self.errors},
            left_out={reason: len(self.left_out.get(reason, ())) for reason in _LEFT_OUT},
            warnings=self.warnings,
        ).as_json()

    def text(self) -> str:
        return counted_text(self)


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> BoxScores:
    return BoxScores(project, run, options, monitor)


def _own_boxes(answer: Answer) -> tuple[Place, ...]:
    """Returns the boxes of the answer's lowest-numbered printing, if they are the reader's own."""
    if answer.located:
        return ()
    return tuple(first_printing(sorted(answer.places, key=lambda place: place.printing)))


def _case(subject: ScoredDocument, value: _Value, grade: Grade, given: tuple[Place, ...]) -> Case:
    failed = grade != "own"
    return Case.of(subject, value.slot, GRADES[grade].name, failed, GRADES[grade].why)._replace(
        true=value.target.label.value or "",
        read=value.answer.value or "",
        pointers=(Pointer("the reader's box", given, failed),) if given else (),
    )


def _input_seen(project: TruthAndAnswers, setup: Setup, document: Document) -> _Input:
    """Returns what the reader saw of the document. Only boxes that it found on page images are its own."""
    if setup.reader == "text":
        return "text_layer"
    if document.suffix != ".pdf":
        return "images"
    if setup.reader == "learned":  # it takes each page's best words, whatever its input
        return "images" if _has_only_ocr(project, document) else "text_layer"
    if setup.reader == IMPORTED and setup.input is None:
        return "images" if document.type == "scan_pdf" else "unknown"
    usual = READERS[setup.reader].inputs[0] if setup.reader in READERS else "pdf"
    return setup.input or usual


def _has_only_ocr(project: TruthAndAnswers, document: Document) -> bool:
    if document.type != "scan_pdf":
        return False
    source = project.source(document)
    return all(page.source == "ocr" for page in cached_pages(source, source.page_numbers))


def _turns(project: TruthAndAnswers, document: Document) -> list[int]:
    """Returns the turns that make each page's text upright: as its words lie, or else as a person turned it."""
    source = project.source(document)
    words = [cached_words(source, page) for page in source.page_numbers]
    return [each.turn if each else page.turn for each, page in zip(words, document.pages, strict=True)]


def _labels(schema: Schema, truth: Truth) -> Iterator[tuple[Slot, Label]]:
    """Yields the labels of fields and cells, in the schema's order. The class is printed nowhere."""
    for field in truth.field_defs(schema):
        if (label := truth.fields.get(field.name)) and field.name != schema.class_field:
            yield Slot(field.name), label
    for table in schema.tables:
        for row, column in product(truth.rows(table.name), table.columns):
            if cell := row.cells.get(column.name):
                yield Slot(table.name, row.id, column.name), cell


def _counts(truth: Truth, slot: Slot, label: Label) -> bool:
    """Whether the label can be graded. A cell also needs its table checked, since only then can rows be paired."""
    is_placed = label.state == "found" and label.checked and label.place_checked and bool(label.places)
    return is_placed and (not slot.row or truth.tables[slot.name].checked)


def _values(schema: Schema, read: LabelledReading, reading: Reading) -> Iterator[_Value]:
    """Yields the document's values that can be graded, each with the reader's answer to it."""
    truth = read.truth
    labels = {slot: label for slot, label in _labels(schema, truth) if _counts(truth, slot, label)}
    # A value's own places are among these, and are told apart by lying on it.
    everywhere = [place for label in labels.values() for place in label.places]
    score = score_document(schema, read.subject, truth, reading)
    schema = score.schema
    for field in truth.field_defs(schema):
        slot = Slot(field.name)
        if slot in labels:
            answer = score.answers.get(field.name, NO_ANSWER)
            right = score.verdicts[field.name].outcome == "correct"
            yield _Value(score.row(field.name), slot, field, CheckedPlace(labels[slot], everywhere), answer, right)
    for table in schema.tables:
        true = truth.tables.get(table.name)
        if true and true.checked:
            pairs = pair_document_rows(schema, read.subject, table, true, reading)
            yield from _cell_values(table, true, pairs, labels, everywhere)


def _cell_values(
    table: TableDef, true: TableLabel, pairs: list[RowPair], labels: dict[Slot, Label], everywhere: list[Place]
) -> Iterator[_Value]:
    for pair, column in product(pairs, table.columns):
        if pair.true is None:
            continue
        slot = Slot(table.name, pair.true.id, column.name)
        if label := labels.get(slot):
            row = [place for cell in pair.true.cells.values() if cell is not label for place in cell.places]
            target = CheckedPlace(label, everywhere, row, true.grids)
            cell = pair.cells[column.name]
            yield _Value(f"{table.name}.{column.name}", slot, column, target, cell.answer, cell.verdict == "match")
