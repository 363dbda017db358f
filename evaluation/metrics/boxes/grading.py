"""Grading the boxes of one document."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import filterfalse, product
from typing import Literal, NamedTuple

from evaluation.metrics.boxes import transcription
from evaluation.metrics.boxes.geometry import CheckedPlace, Closeness, closeness
from evaluation.metrics.ledger import Finding
from evaluation.readers.registry import READERS
from evaluation.scoring.cases import Case, Pointer
from evaluation.scoring.inputs import Originals
from evaluation.scoring.outcomes import DocumentScore, DocumentScorer
from evaluation.scoring.table_verdicts import TableVerdicts
from projects.answer_locales import Habit, PageLocales, ScoredDocument
from projects.document_words import cached_pages
from projects.formats.answers.storing import IMPORTED
from projects.pages.words import cached_words
from projects.pairing.row_pairing import rows_given
from projects.pairing.row_weights import ReadRow
from projects.truth_and_answers import TruthAndAnswers
from schema.answers import Answer, Reading
from schema.documents import Document
from schema.fields import FieldDef, Schema
from schema.labels import Label, Place, Slot, TableLabel, Truth, first_printing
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
    "not_read": _Words("not read", "The reader missed or misread this value, so no box counts.", "wrong"),
}
_NOT_GRADED = {
    "inferred": ("inferred", "The value is not printed as such, so no box can hold it."),
    "found": ("unchecked", "Left out until someone checks the value and its place."),
}
"""The reason and its explanation, by the state of a label that doesn't count."""
_Input = Literal["images", "text_layer", "pdf", "unknown"]
_NOT_AN_IMAGE: dict[_Input, str] = {
    "text_layer": "The reader took its words from the PDF's text layer, whose boxes come with the file.",
    "pdf": "The reader was given the PDF, whose boxes come with the file. Run it with page images as its input.",
    "unknown": (
        "The answers were imported, and the reader may have used the PDF's text layer. "
        "If it saw only page images, say so (page_images=true)."
    ),
}


class _Value(NamedTuple):
    """A true value, and the reader's answer to it."""

    line: str
    slot: Slot
    field: FieldDef
    target: CheckedPlace
    answer: Answer
    right: bool


class BoxKind(NamedTuple):
    """What is kept of a case."""

    what: str
    """`values` if it is graded, `errors`, or the reason why it is left out."""
    line: str = ""
    field: str = ""
    """As its case has it. The extra fields share one line."""
    grade: str = ""
    why: str = ""
    """Why a whole document is left out."""


class BoxGrader:
    def __init__(self, project: TruthAndAnswers, run: Run, repeat: int, page_images: bool) -> None:
        run.require_repeat(repeat)
        self._project, self._run, self._page_images = project, run, page_images
        self._schema = project.schema
        self._reading_of = partial(project.runs.reading, run.id, repeat=repeat)
        self._unasked = project.runs.unasked(run.id, repeat)
        self._pages = PageLocales(project)
        self._habit = Habit.of_run(project, run.id, repeat)
        self._scorer = DocumentScorer(self._schema)
        self.input_unknown = False
        """Some documents count only if the person says that the reader saw page images."""
        self._text_only = not any(each.fields or any(each.tables.values()) for each in self._readings())
        self.gives_boxes = any(map(self._has_boxes, self._readings())) or not any(self._readings())

    def _readings(self) -> Iterator[Reading]:
        readings = (self._reading_of(document.id) for document in self._project.documents)
        return (each for each in readings if each and each.error is None)

    def _has_boxes(self, reading: Reading) -> bool:
        if self._text_only:
            return any(page.boxes for page in reading.pages)
        rows = [reading.fields, *(row for rows in reading.tables.values() for row in rows)]
        return any(answer.places for row in rows for answer in row.values())

    @property
    def may_grade(self) -> bool:
        return self.gives_boxes and any(map(self._is_image, self._project.documents))

    def not_images(self) -> Iterator[tuple[Document, Truth]]:
        """Yields the documents that were not read from page images, with their counted truth."""
        for document in filterfalse(self._is_image, self._project.documents):
            yield document, self._project.labels.counted(document.id)

    def _is_image(self, document: Document) -> bool:
        seen = _input_seen(self._project, self._run.setup, document)
        return seen == "images" or (seen == "unknown" and self._page_images)

    def findings_again(self, key: int) -> Iterator[Finding[BoxKind]]:
        for document in self._project.documents.many([key]):
            yield from self.findings(document, self._project.labels.counted(key))

    def findings(self, document: Document, counted: Truth) -> Iterator[Finding[BoxKind]]:
        """Yields the document's values that can't be graded, and then the others' grades or why they have none."""
        subject = ScoredDocument(document.id, document.name, document.type, document.locale, self._pages, self._habit)
        reading = self._reading_of(document.id)
        unasked = self._unasked(document.id, reading).in_class(counted.own_schema(self._schema), reading)
        truth = unasked.left_out_of(counted.in_its_class(self._schema))
        labels = {}
        for slot, label in _labels(self._schema, truth):
            if _counts(truth, slot, label):
                labels[slot] = label
            elif label.state in _NOT_GRADED:
                reason, why = _NOT_GRADED[label.state]
                yield BoxKind(reason), partial(Case.left_out, subject, slot, "left out", why)
        if not labels:
            return
        if kind := self._obstacle(document, reading):
            yield kind, partial(_whole_case, subject, kind)
        elif reading and self.gives_boxes:
            score = self._scorer.score(subject, Originals(lambda _: truth, lambda _: reading))
            yield from self._grades(document, score, reading, labels)

    def _obstacle(self, document: Document, reading: Reading | None) -> BoxKind | None:
        """Returns what keeps a document that has a checked place from being graded."""
        seen = _input_seen(self._project, self._run.setup, document)
        self.input_unknown |= seen == "unknown"
        if reading is None:
            return BoxKind("unread", why="This run has not read the document.")
        if not self._is_image(document):
            return BoxKind("not_image", why=_NOT_AN_IMAGE[seen])
        return None if reading.error is None else BoxKind("errors", why=reading.error)

    def _grades(
        self, document: Document, score: DocumentScore, reading: Reading, labels: dict[Slot, Label]
    ) -> Iterator[Finding[BoxKind]]:
        subject = score.subject
        if error := next((each.error for each in score.tables if each.error), None):
            kind = BoxKind("errors", why=error)
            yield kind, partial(_whole_case, subject, kind)
            return
        turns = _turns(self._project, document)
        for value in _values(score, reading, labels):
            if self._text_only:
                value = self._from_transcription(value, subject, reading)
            given = _own_boxes(value.answer)
            grade: Grade = "not_read"
            if value.right:
                grade = closeness(value.target, given, document.pages, turns) if given else "no_box"
            kind = BoxKind("values", value.line, value.line if value.slot.row else value.slot.name, grade)
            yield kind, partial(_case, subject, value, grade, given)

    def _from_transcription(self, value: _Value, subject: ScoredDocument, reading: Reading) -> _Value:
        """Returns the value with the answer that the reader's text of the pages gives."""
        shown = partial(subject.shown_locale, self._schema, None)
        schema = subject.schema_for(self._schema)
        answer, right = transcription.answer(schema, value.field, value.target, reading.pages, shown)
        return value._replace(answer=answer, right=right)


def _whole_case(subject: ScoredDocument, kind: BoxKind) -> Case:
    if kind.what == "errors":
        return Case.of(subject, None, "error", True, kind.why)
    return Case.left_out(subject, None, "left out", kind.why)


def _own_boxes(answer: Answer) -> tuple[Place, ...]:
    """Returns the boxes of the answer's lowest-numbered printing, if they are the reader's own."""
    if answer.located:
        return ()
    return tuple(first_printing(sorted(answer.places, key=lambda place: place.printing)))


def _case(subject: ScoredDocument, value: _Value, grade: Grade, given: tuple[Place, ...]) -> Case:
    failed = grade != "own"
    verdict = "value wrong" if grade == "not_read" and value.answer.value else GRADES[grade].name
    return Case.of(subject, value.slot, verdict, failed, GRADES[grade].why)._replace(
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


def _values(score: DocumentScore, reading: Reading, labels: dict[Slot, Label]) -> Iterator[_Value]:
    """Yields the document's values that can be graded, each with the reader's answer to it."""
    truth, answers = score.truth, score.answers
    # A value's own places are among these, and are told apart by lying on it.
    everywhere = [place for label in labels.values() for place in label.places]
    for field in truth.field_defs(score.schema):
        slot = Slot(field.name)
        if slot in labels:
            answer = answers.get(field.name, NO_ANSWER)
            right = score.verdicts[field.name].outcome == "correct"
            yield _Value(score.row(field.name), slot, field, CheckedPlace(labels[slot], everywhere), answer, right)
    given, _ = rows_given(score.schema, reading)
    for verdicts in score.tables:
        if verdicts.state == "scored":
            name = verdicts.table.name
            yield from _cell_values(verdicts, truth.tables[name], given.get(name, ()), labels, everywhere)


def _cell_values(
    verdicts: TableVerdicts,
    true: TableLabel,
    read: Sequence[ReadRow],
    labels: dict[Slot, Label],
    everywhere: list[Place],
) -> Iterator[_Value]:
    table = verdicts.table
    for pair, column in product(verdicts.pairs(), table.columns):
        if pair.true_number is None or column.name not in pair.cells:
            continue
        row = true.rows[pair.true_number - 1]
        slot = Slot(table.name, row.id, column.name)
        if label := labels.get(slot):
            beside = [place for cell in row.cells.values() if cell is not label for place in cell.places]
            target = CheckedPlace(label, everywhere, beside, true.grids)
            answer = read[pair.read_number - 1].get(column.name, NO_ANSWER) if pair.read_number else NO_ANSWER
            right = pair.cells[column.name] == "match"
            yield _Value(f"{table.name}.{column.name}", slot, column, target, answer, right)
