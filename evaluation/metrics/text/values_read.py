"""Values read: whether a reading's text gives each checked, printed value where it belongs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

from pydantic import Field

from evaluation.metrics.text.grade import VERDICTS, Grade, Verdict
from evaluation.metrics.text.model_grader import grade_by_model
from evaluation.metrics.text.models import GradingModel, ModelOptions
from evaluation.metrics.text.printed import WHOLE, PrintedValue, ReadDocument, read_documents
from evaluation.metrics.text.program import grade_page
from evaluation.metrics.text.surroundings import surroundings_of, words_of
from evaluation.scoring.cases import Case
from projects.answer_locales import PageLocales, ScoredDocument
from projects.document_words import known_words, read_words
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.fields import Schema
from schema.labels import Slot
from schema.locale.localising import for_document
from schema.model import Shape
from schema.normalise import BY_CONVENTION
from schema.runs import Run
from schema.wording import plural

PROGRAM = "program"
_ORDER: tuple[Verdict, ...] = ("wrong", "missing", "error", "ungraded", "correct")


class Options(ModelOptions):
    grader: str = Field(default=PROGRAM, description="program, or the name of a vision setup whose model grades.")


class GradeJson(Shape):
    verdict: Verdict
    read: str
    why: str
    again: Verdict | None = None
    """Given only where a model graded it twice."""


class ValuesReadJson(Shape):
    grader: str
    tests: int
    """The values that have a verdict."""
    correct: int
    wrong: int
    missing: int
    errors: int
    ungraded: int
    graded_twice: int
    changed: int | None
    per_document: dict[str, dict[str, GradeJson]]


class GradedValue(NamedTuple):
    read: ReadDocument
    value: PrintedValue
    grade: Grade

    @property
    def case(self) -> Case:
        grade, why = self.grade, self.grade.why
        if grade.changed and grade.again:
            why = f"{why} Graded again, it was {grade.again.verdict}. {grade.again.why}".strip()
        return self.read.case(self.value, grade.verdict, grade.read, why)


@dataclass(frozen=True)
class ValuesRead:
    grader: str
    graded: list[GradedValue]

    @cached_property
    def counts(self) -> Counter[Verdict]:
        return Counter(each.grade.verdict for each in self.graded)

    @property
    def tests(self) -> int:
        """Those with a verdict. Errors stand beside them."""
        return sum(self.counts[verdict] for verdict in VERDICTS)

    @property
    def regraded(self) -> int:
        return sum(each.grade.regraded for each in self.graded)

    @cached_property
    def cases(self) -> list[Case]:
        return [each.case for each in sorted(self.graded, key=lambda each: _ORDER.index(each.grade.verdict))]

    @cached_property
    def changed(self) -> list[Case]:
        return [each.case for each in self.graded if each.grade.changed]

    def to_json(self) -> dict[str, Any]:
        per_document: dict[str, dict[str, GradeJson]] = {}
        for read, value, grade in self.graded:
            again = {"again": grade.again.verdict} if grade.again else {}
            entry = GradeJson(verdict=grade.verdict, read=grade.read, why=grade.why, **again)
            per_document.setdefault(read.document.name, {})[value.name] = entry
        return ValuesReadJson(
            grader=self.grader,
            tests=self.tests,
            correct=self.counts["correct"],
            wrong=self.counts["wrong"],
            missing=self.counts["missing"],
            errors=self.counts["error"],
            ungraded=self.counts["ungraded"],
            graded_twice=self.regraded,
            changed=None if self.grader == PROGRAM else len(self.changed),
            per_document=per_document,
        ).as_json()

    def text(self) -> str:
        if not self.graded:
            return "The documents that this run read have no checked, printed value. Check some labels first."
        counts = self.counts
        lines = [
            f"Values read: {counts['correct']:,} of {self.tests:,} correct, {counts['wrong']:,} wrong, "
            f"{counts['missing']:,} missing",
            f"Grader: {self.grader}",
        ]
        if self.grader != PROGRAM:
            lines.append(f"Graded twice: {len(self.changed):,} of {plural(self.regraded, 'verdict')} changed")
        if counts["ungraded"]:
            lines.append(f"Not graded yet: {plural(counts['ungraded'], 'value')}")
        errors = Counter(each.grade.why for each in self.graded if each.grade.verdict == "error")
        lines += [f"Error, {plural(number, 'value')}: {why}" for why, number in errors.most_common()]
        return "\n".join(lines)


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> ValuesRead:
    if options.grader.strip().lower() == PROGRAM:
        return ValuesRead(PROGRAM, _by_program(project, run, monitor))
    model = GradingModel(project, run, options.grader, options)
    return ValuesRead(model.title, _by_model(project, run, model, monitor))


def _by_program(project: TruthAndAnswers, run: Run, monitor: Monitor) -> list[GradedValue]:
    schema = project.schema
    locales = PageLocales(project)
    graded = []
    for read in read_documents(project, run, monitor):
        for page, values in read.by_page().items():
            grades = _without_text(read, page, values) or _grade(schema, locales, read, page, values)
            graded += _paired(read, values, grades)
    return _held_against_pages(project, locales, graded, monitor)


def _by_model(project: TruthAndAnswers, run: Run, model: GradingModel, monitor: Monitor) -> list[GradedValue]:
    graded, to_ask = [], []
    for read in read_documents(project, run, monitor):
        for page, values in read.by_page().items():
            if grades := _without_text(read, page, values):
                graded += _paired(read, values, grades)
            else:
                to_ask.append((read, page, values))
    for done, (read, page, values) in enumerate(to_ask):  # apart, so that progress counts what takes the time
        monitor.report(done, len(to_ask), "Grading pages")
        graded += _paired(read, values, grade_by_model(model, read.text(page), values, monitor))
    return graded


def _without_text(read: ReadDocument, page: int, values: list[PrintedValue]) -> list[Grade] | None:
    """Returns the grades of a page's values if the reader gave no text to grade."""
    if read.error is not None:
        return [Grade("error", why=f"The reader failed: {read.error}")] * len(values)
    if not read.text(page).strip():
        return [Grade("missing", why="The reading has no text for its page.")] * len(values)
    return None


def _paired(read: ReadDocument, values: list[PrintedValue], grades: list[Grade]) -> list[GradedValue]:
    return [GradedValue(read, value, grade) for value, grade in zip(values, grades, strict=True)]


def _grade(
    schema: Schema, locales: PageLocales, read: ReadDocument, page: int, values: list[PrintedValue]
) -> list[Grade]:
    document = read.document
    subject = ScoredDocument(document.id, document.name, document.type, document.locale, locales)
    return grade_page(subject.schema_for(schema), read.text(page), values, partial(subject.shown_locale, schema, None))


def _held_against_pages(
    project: TruthAndAnswers, locales: PageLocales, graded: list[GradedValue], monitor: Monitor
) -> list[GradedValue]:
    """Grades the doubtful values again, knowing the words round each on its page. Only their pages need to be read."""
    reads: dict[int, ReadDocument] = {}
    doubtful: dict[int, set[Slot]] = {}
    for read, value, _ in filter(_is_doubtful, graded):
        reads[read.document.id] = read
        doubtful.setdefault(read.document.id, set()).add(value.slot)
    read_words(project, [read.document for read in reads.values()], monitor)
    again: dict[tuple[int, Slot], Grade] = {}
    for done, (key, read) in enumerate(reads.items()):
        monitor.report(done, len(reads), "Comparing the text with its pages")
        for _, value, grade in _grade_with_surroundings(project, locales, read, doubtful[key]):
            again[key, value.slot] = grade
    return [each._replace(grade=again.get((each.read.document.id, each.value.slot), each.grade)) for each in graded]


def _grade_with_surroundings(
    project: TruthAndAnswers, locales: PageLocales, read: ReadDocument, slots: set[Slot]
) -> Iterator[GradedValue]:
    """Grades again each page on which any of these slots' values is found among the page's own words."""
    schema = project.schema
    words = known_words(project, read.document) or []
    in_locale = for_document(schema, words, read.document.locale)

    def looked_up(value: PrintedValue) -> PrintedValue:
        if value.slot not in slots:
            return value
        return value._replace(surroundings=surroundings_of(in_locale, value.field, value.label, words))

    for page, on_page in read.by_page().items():
        values = list(map(looked_up, on_page))
        if any(value.surroundings for value in values):
            yield from _paired(read, values, _grade(schema, locales, read, page, values))


def _is_doubtful(graded: GradedValue) -> bool:
    """Returns whether its page could overturn the grade.

    A name at no caption is no coincidence, but a figure may be.
    """
    grade = graded.grade
    words = words_of(graded.value.text)
    if grade.verdict == "missing":  # it may wrap
        return len(words) > 1 and set(words) <= set(words_of(graded.read.text(WHOLE)))
    return grade.verdict == "wrong" or (grade.anywhere and graded.value.field.kind in BY_CONVENTION)
