"""Values read: whether a reading's text gives each checked, printed value where it belongs."""

from collections import Counter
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
from schema.normalise import BY_CONVENTION
from schema.runs import Run
from schema.wording import plural

PROGRAM = "program"
_ORDER: tuple[Verdict, ...] = ("wrong", "missing", "error", "ungraded", "correct")


class Options(ModelOptions):
    grader: str = Field(default=PROGRAM, description="program, or the name of a vision setup whose model grades.")


class GradedValue(NamedTuple):
    read: ReadDocument
    value: PrintedValue
    grade: Grade

    @property
    def finding(self) -> Case:
        grade, why = self.grade, self.grade.why
        if grade.changed and grade.again:
            why = f"{why} Graded again, it was {grade.again.verdict}. {grade.again.why}".strip()
        return self.read.finding(self.value, grade.verdict, grade.read, why)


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
    def findings(self) -> list[Case]:
        return [each.finding for each in sorted(self.graded, key=lambda each: _ORDER.index(each.grade.verdict))]

    @cached_property
    def changed(self) -> list[Case]:
        return [each.finding for each in self.graded if each.grade.changed]

    def to_json(self) -> dict[str, Any]:
        per_document: dict[str, dict[str, Any]] = {}
        for read, value, grade in self.graded:
            again = {"again": grade.again.verdict} if grade.again else {}
            entry = {"verdict": grade.verdict, "read": grade.read, "why": grade.why, **again}
            per_document.setdefault(read.document.name, {})[value.name] = entry
        return {
            "grader": self.grader,
            "tests": self.tests,
            **{verdict: self.counts[verdict] for verdict in VERDICTS},
            "errors": self.counts["error"],
            "ungraded": self.counts["ungraded"],
            "graded_twice": self.regraded,
            "changed": None if self.grader == PROGRAM else len(self.changed),
            "per_document": per_document,
        }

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
    by_program = options.grader.strip().lower() == PROGRAM
    model = None if by_program else GradingModel(project, run, options.grader, options)
    schema, locales = project.schema, PageLocales(project)
    graded, pages = [], []
    for read in read_documents(project, run, monitor):
        for page, values in read.by_page().items():
            if read.error is not None:
                grades = [Grade("error", why=f"The reader failed: {read.error}")] * len(values)
            elif not read.text(page).strip():
                grades = [Grade("missing", why="The reading has no text for its page.")] * len(values)
            elif model:
                pages.append((read, read.text(page), values))
                continue
            else:
                grades = _grade(schema, locales, read, page, values)
            graded += [GradedValue(read, *pair) for pair in zip(values, grades, strict=True)]
    for done, (read, text, values) in enumerate(pages):  # apart, so that progress counts what takes the time
        assert model
        monitor.report(done, len(pages), "Grading pages")
        graded += [
            GradedValue(read, *pair) for pair in zip(values, grade_by_model(model, text, values, monitor), strict=True)
        ]
    if model:
        return ValuesRead(model.title, graded)
    return ValuesRead(PROGRAM, _held_against_pages(project, locales, graded, monitor))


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
    doubtful = list(filter(_is_doubtful, graded))
    reads = {each.read.document.id: each.read for each in doubtful}
    slots = {(each.read.document.id, each.value.slot) for each in doubtful}
    read_words(project, [read.document for read in reads.values()], monitor)
    schema, again = project.schema, dict[tuple[int, Slot], Grade]()
    for done, (key, read) in enumerate(reads.items()):
        monitor.report(done, len(reads), "Comparing the text with its pages")
        words = known_words(project, read.document) or []
        local = for_document(schema, words, read.document.locale)
        for page, values in read.by_page().items():
            values = [
                each._replace(surroundings=surroundings_of(local, each.field, each.label, words))
                if (key, each.slot) in slots
                else each
                for each in values
            ]
            if any(each.surroundings for each in values):
                grades = zip(values, _grade(schema, locales, read, page, values), strict=True)
                again |= {(key, value.slot): grade for value, grade in grades}
    return [each._replace(grade=again.get((each.read.document.id, each.value.slot), each.grade)) for each in graded]


def _is_doubtful(graded: GradedValue) -> bool:
    """Whether its page could overturn the grade. A name at no caption is no coincidence, but a figure may be."""
    grade, words = graded.grade, words_of(graded.value.text)
    if grade.verdict == "missing":  # it may wrap
        return len(words) > 1 and set(words) <= set(words_of(graded.read.text(WHOLE)))
    return grade.verdict == "wrong" or (grade.anywhere and graded.value.field.kind in BY_CONVENTION)
