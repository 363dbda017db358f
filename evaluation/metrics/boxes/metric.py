"""Values boxed: how closely a reader's own boxes point at the checked places."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

from pydantic import Field

from evaluation.metrics.boxes import transcription
from evaluation.metrics.boxes.geometry import CheckedPlace, Closeness, closeness, printings
from evaluation.readers.registry import READERS
from evaluation.scoring import picks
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
from evaluation.scoring.outcomes import EXTRA_FIELDS, score_document
from evaluation.scoring.picks import Read
from evaluation.scoring.row_pairing import pair_document_rows
from projects.formats.answers.storing import IMPORTED
from projects.pages.words import cached_words
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.answers import Answer, Reading
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.labels import Label, Slot, Truth
from schema.model import Model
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
_TEXT_LAYER = "The reader took its words from the PDF's text layer, whose boxes come with the file."
_PDF_INPUT = "The reader was given the PDF, whose boxes come with the file. Run it with page images as its input."
_UNKNOWN_INPUT = (
    "The answers were imported, and the reader may have used the PDF's text layer. "
    "If it saw only page images, say so (page_images=true)."
)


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
    finding: Case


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
        for done, read in enumerate(picks.documents_read(project, run, options.repeat, Monitor())):
            if done % 20 == 0:
                monitor.report(done, len(documents), "Grading boxes")
            document = documents.get(int(read.subject.key))
            if document is None or not self._has_checked_places(read):
                continue
            why_not = _why_not_an_image(project, run.setup, document)
            self.input_unknown |= why_not == _UNKNOWN_INPUT
            if read.reading is None:
                self._leave_out("unread", read, None, "This run has not read the document.")
            elif why_not and not (why_not == _UNKNOWN_INPUT and options.page_images):
                self._leave_out("not_image", read, None, why_not)
            elif read.reading.error is not None:
                self.errors.append(Case.of(read.subject, None, "error", True, read.reading.error))
            elif self._gives_boxes:
                try:
                    self.graded += self._grade_document(read, read.reading, document, _turns(project, document))
                except Refusal as refusal:
                    self.errors.append(Case.of(read.subject, None, "error", True, str(refusal)))
        self._gives_boxes |= next(readings(), None) is None

    def _has_boxes(self, reading: Reading) -> bool:
        if self.text_only:
            return any(page.boxes for page in reading.pages)
        rows = [reading.fields, *(row for rows in reading.tables.values() for row in rows)]
        return any(answer.places for row in rows for answer in row.values())

    def _leave_out(self, reason: str, read: Read, slot: Slot | None, why: str) -> None:
        self.left_out[reason].append(Case.of(read.subject, slot, "left out", False, why))

    def _has_checked_places(self, read: Read) -> bool:
        """Also notes the document's values that can't be graded."""
        any_counts = False
        for slot, label in _labels(self.schema, read.truth):
            if label.state == "inferred":
                self._leave_out("inferred", read, slot, "The value is not printed as such, so no box can hold it.")
            elif label.state == "found" and not _counts(read.truth, slot, label):
                self._leave_out("unchecked", read, slot, "Left out until someone checks the value and its place.")
            any_counts |= _counts(read.truth, slot, label)
        return any_counts

    def _grade_document(
        self, read: Read, reading: Reading, document: Document, turns: Sequence[int]
    ) -> list[GradedBox]:
        graded = []
        for value in _values(self.schema, read, reading):
            label = value.target.label
            answer, right = value.answer, value.right
            if self.text_only:
                schema, shown = (
                    read.subject.schema_for(self.schema),
                    partial(read.subject.shown_locale, self.schema, None),
                )
                answer, right = transcription.answer(schema, value.field, value.target, reading.pages, shown)
            given = [] if answer.located else next(iter(printings(answer.places)), [])
            grade: Grade = closeness(value.target, given, document.pages, turns) if given else "no_box"
            grade = grade if right else "not_read"
            words, failed = GRADES[grade], grade != "own"
            finding = Case.of(read.subject, value.slot, words.name, failed, words.why)._replace(
                true=label.value or "",
                read=answer.value or "",
                pointers=(Pointer("the reader's box", tuple(given), failed),) if given else (),
            )
            graded.append(GradedBox(value.line, grade, finding))
        return graded

    @property
    def findings(self) -> list[Case]:
        """Every graded value, failures first."""
        return self.select(Selection())

    def select(self, selection: Selection) -> list[Case]:
        if selection.what == "values":
            order = sorted(GRADES, key=lambda grade: grade == "own")
            taken = (each for each in self.graded if selection.takes(each.line, each.grade))
            return [each.finding for each in sorted(taken, key=lambda each: order.index(each.grade))]
        return self.errors if selection.what == "errors" else self.left_out.get(selection.what, [])

    def counts(self) -> dict[str | None, dict[str, int]]:
        """By line of the matrix, in the schema's order, and last under None for all values."""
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
        return {
            "grader": GRADER,
            "not_graded": self.why_empty or None,
            "totals": counts[None],
            "fields": [{"field": line, **each} for line, each in counts.items() if line],
            "documents": len({each.finding.document_id for each in self.graded}),
            "errors": {each.document: each.why for each in self.errors},
            "left_out": {reason: len(self.left_out.get(reason, ())) for reason in _LEFT_OUT},
            "warnings": self.warnings,
        }

    def text(self) -> str:
        return counted_text(self)


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> BoxScores:
    return BoxScores(project, run, options, monitor)


def _why_not_an_image(project: TruthAndAnswers, setup: Setup, document: Document) -> str:
    """Empty if the reader saw only the document's page images."""
    if setup.reader == "text":
        return _TEXT_LAYER
    if document.suffix != ".pdf":
        return ""
    if setup.reader == "learned":  # it takes each page's best words, whatever its input
        words = (cached_words(project.source(document), page) for page in range(1, len(document.pages) + 1))
        is_scan = document.type == "scan_pdf" and not any(each and each.source != "ocr" for each in words)
        return "" if is_scan else _TEXT_LAYER
    if setup.reader == IMPORTED and setup.input is None:
        return "" if document.type == "scan_pdf" else _UNKNOWN_INPUT
    usual = READERS[setup.reader].inputs[0] if setup.reader in READERS else "pdf"
    return "" if (setup.input or usual) == "images" else _PDF_INPUT


def _turns(project: TruthAndAnswers, document: Document) -> list[int]:
    """What makes each page's text upright: as its words lie, or else as a person turned it."""
    source = project.source(document)
    words = [cached_words(source, page) for page in source.page_numbers]
    return [each.turn if each else page.turn for each, page in zip(words, document.pages, strict=True)]


def _labels(schema: Schema, truth: Truth) -> Iterator[tuple[Slot, Label]]:
    for field in truth.field_defs(schema):
        if label := truth.fields.get(field.name):
            yield Slot(field.name), label
    for table in schema.tables:
        for row in truth.tables[table.name].rows if table.name in truth.tables else ():
            names = (column.name for column in table.columns if column.name in row.cells)
            yield from ((Slot(table.name, row.id, name), row.cells[name]) for name in names)


def _counts(truth: Truth, slot: Slot, label: Label) -> bool:
    """A cell also needs its table checked, since only then can rows be paired."""
    is_placed = label.state == "found" and label.checked and label.place_checked and bool(label.places)
    return is_placed and (not slot.row or truth.tables[slot.name].checked)


def _values(schema: Schema, read: Read, reading: Reading) -> Iterator[_Value]:
    truth = read.truth
    labels = {slot: label for slot, label in _labels(schema, truth) if _counts(truth, slot, label)}
    # A value's own places are among these, and are told apart by lying on it.
    everywhere = [place for label in labels.values() for place in label.places]
    score = score_document(schema, read.subject, truth, reading)
    for field in truth.field_defs(schema):
        if label := labels.get(slot := Slot(field.name)):
            answer, right = score.answers.get(field.name, NO_ANSWER), score.verdicts[field.name].outcome == "correct"
            yield _Value(score.row(field.name), slot, field, CheckedPlace(label, everywhere), answer, right)
    for table in schema.tables:
        if (true := truth.tables.get(table.name)) is None or not true.checked:
            continue
        for pair in pair_document_rows(schema, read.subject, table, true, reading):
            for column in table.columns:
                if pair.true and (label := labels.get(slot := Slot(table.name, pair.true.id, column.name))):
                    row = [place for cell in pair.true.cells.values() if cell is not label for place in cell.places]
                    cell, target = pair.cells[column.name], CheckedPlace(label, everywhere, row, true.grids)
                    line = f"{table.name}.{column.name}"
                    yield _Value(line, slot, column, target, cell.answer, cell.verdict == "match")
