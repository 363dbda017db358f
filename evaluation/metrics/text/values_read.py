"""Values read: whether a reading's text gives each checked, printed value where it belongs."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import Any, NamedTuple, NotRequired, TypedDict

from pydantic import Field

from evaluation.metrics.ledger import Finding, Ledger
from evaluation.metrics.text.grade import VERDICTS, Grade, Verdict
from evaluation.metrics.text.model_grader import grade_by_model
from evaluation.metrics.text.models import GradingModel, ModelOptions
from evaluation.metrics.text.printed import WHOLE, PrintedValue, ReadDocument, ReadDocuments
from evaluation.metrics.text.program import grade_page
from evaluation.metrics.text.surroundings import surroundings_of, words_of
from evaluation.scoring.cases import CHANGED, Case, CasesOnDemand, Selection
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
_AT_ONCE = 100
"""Documents, whose unread pages go to the workers together."""


class Options(ModelOptions):
    grader: str = Field(default=PROGRAM, description="program, or the name of a vision setup whose model grades.")


class GradeJson(TypedDict):
    verdict: Verdict
    read: str
    why: str
    again: NotRequired[Verdict]
    """Given only where a model graded it twice."""


class ValuesReadJson(Shape):
    """After these comes `per_document`, which has a `GradeJson` by each document's name and each value's."""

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


class _Graded(NamedTuple):
    """The values of one page or document, by name."""

    document_id: int
    document: str
    grades: dict[str, Grade]
    fields: list[str]
    """Each value's field, or its column as table.column."""


class _Kind(NamedTuple):
    field: str
    verdict: Verdict
    regraded: bool
    changed: bool


class ValuesRead:
    """The grades, without the labels and texts that they are of."""

    def __init__(self, grader: str, documents: ReadDocuments, pages: Iterable[_Graded]) -> None:
        self.grader = grader
        self._graded = graded = dict[int, _Graded]()
        for page in pages:
            whole = graded.setdefault(page.document_id, page._replace(grades={}, fields=[]))
            whole.grades.update(page.grades)
            whole.fields.extend(page.fields)
        self._ledger = Ledger(lambda key: _findings(documents.get(key), graded[key]))
        for key, each in graded.items():
            self._ledger.add(key, _kinds(each))
        self.counts = Counter(grade.verdict for grade in self.grades)

    @property
    def grades(self) -> Iterator[Grade]:
        return (grade for each in self._graded.values() for grade in each.grades.values())

    @property
    def tests(self) -> int:
        """Those with a verdict. Errors stand beside them."""
        return sum(self.counts[verdict] for verdict in VERDICTS)

    @property
    def regraded(self) -> int:
        return self._ledger.count(lambda kind: kind.regraded)

    @property
    def changed(self) -> Sequence[Case]:
        return self._ledger.select([lambda kind: kind.changed])

    def select(self, selection: Selection) -> CasesOnDemand:
        """Returns the cases with the selected verdicts, failures first."""
        taken = [verdict for verdict in _ORDER if selection.takes(None, verdict)]
        return self._ledger.select(partial(_has_verdict, verdict) for verdict in taken)

    def by_document(self) -> dict[int, tuple[int, int]]:
        """Returns how many values of each graded document are correct, and how many have a verdict."""
        return self._ledger.by_document(partial(_has_verdict, "correct"), lambda kind: kind.verdict in VERDICTS)

    def failures_by_field(self) -> Counter[str]:
        """Returns how many values of each field or column are wrong or missing."""
        ranks = [partial(_has_verdict, "wrong"), partial(_has_verdict, "missing")]
        return self._ledger.count_by(lambda kind: kind.field, ranks)

    def to_json(self) -> dict[str, Any]:
        per_document = {
            each.document: {name: _grade_json(grade) for name, grade in each.grades.items()}
            for each in self._graded.values()
        }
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
        ).as_json() | {"per_document": per_document}

    def text(self) -> str:
        if not self.counts:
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
        errors = Counter(grade.why for grade in self.grades if grade.verdict == "error")
        lines += [f"Error, {plural(number, 'value')}: {why}" for why, number in errors.most_common()]
        return "\n".join(lines)


def _has_verdict(verdict: Verdict, kind: _Kind) -> bool:
    return kind.verdict == verdict


def _grade_json(grade: Grade) -> GradeJson:
    json = GradeJson(verdict=grade.verdict, read=grade.read, why=grade.why)
    if grade.again:
        json["again"] = grade.again.verdict
    return json


def _kinds(graded: _Graded) -> list[_Kind]:
    both = zip(graded.fields, graded.grades.values(), strict=True)
    return [_Kind(field, grade.verdict, grade.regraded, grade.changed) for field, grade in both]


def _findings(read: ReadDocument | None, graded: _Graded) -> Iterator[Finding[_Kind]]:
    if read:
        values = {value.name: value for value in read.values}
        for kind, (name, grade) in zip(_kinds(graded), graded.grades.items(), strict=True):
            yield kind, partial(_case, read, values.get(name), grade)


def _case(read: ReadDocument, value: PrintedValue | None, grade: Grade) -> Case:
    if value is None:
        return CHANGED
    why = grade.why
    if grade.changed and grade.again:
        why = f"{why} Graded again, it was {grade.again.verdict}. {grade.again.why}".strip()
    return read.case(value, grade.verdict, grade.read, why)


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> ValuesRead:
    if options.grader.strip().lower() == PROGRAM:
        documents = ReadDocuments(project, run)
        return ValuesRead(PROGRAM, documents, _by_program(project, documents, monitor))
    model = GradingModel(project, run, options.grader, options)
    documents = ReadDocuments(project, run)
    return ValuesRead(model.title, documents, _by_model(documents, model, monitor))


def _by_program(project: TruthAndAnswers, documents: ReadDocuments, monitor: Monitor) -> Iterator[_Graded]:
    """Grades each page. Doubtful values are graded again, knowing the words round them on their pages."""
    schema = project.schema
    locales = PageLocales(project)
    reads = documents.each(monitor)
    while batch := list(islice(reads, _AT_ONCE)):
        graded = [(read, _grade_document(schema, locales, read)) for read in batch]
        doubtful = {read.document.id: slots for read, grades in graded if (slots := _doubtful(read, grades))}
        read_words(project, [read.document for read in batch if read.document.id in doubtful], monitor)
        for read, grades in graded:
            if read.document.id in doubtful:
                monitor.stop_if_cancelled()
                grades |= _grade_with_surroundings(project, locales, read, doubtful[read.document.id])
            yield from (_page(read, values, grades[page]) for page, values in read.by_page().items())


def _by_model(documents: ReadDocuments, model: GradingModel, monitor: Monitor) -> Iterator[_Graded]:
    to_ask = []
    for read in documents.each(monitor):
        for page, values in read.by_page().items():
            if grades := _without_text(read, page, values):
                yield _page(read, values, grades)
            else:
                to_ask.append((read.document.id, page))
    fetch = lru_cache(1)(documents.get)
    for done, (key, page) in enumerate(to_ask):  # apart, so that progress counts what takes the time
        monitor.report(done, len(to_ask), "Grading pages")
        if (asked := fetch(key)) and (values := asked.by_page().get(page, [])):
            yield _page(asked, values, grade_by_model(model, asked.text(page), values, monitor))


def _without_text(read: ReadDocument, page: int, values: list[PrintedValue]) -> list[Grade] | None:
    """Returns the grades of a page's values if the reader gave no text to grade."""
    if read.error is not None:
        return [Grade("error", why=f"The reader failed: {read.error}")] * len(values)
    if not read.text(page).strip():
        return [Grade("missing", why="The reading has no text for its page.")] * len(values)
    return None


def _page(read: ReadDocument, values: list[PrintedValue], grades: list[Grade]) -> _Graded:
    names = (sys.intern(value.name) for value in values)
    fields = [sys.intern(".".join(filter(None, (value.slot.name, value.slot.column)))) for value in values]
    return _Graded(read.document.id, read.document.name, dict(zip(names, grades, strict=True)), fields)


def _grade_document(schema: Schema, locales: PageLocales, read: ReadDocument) -> dict[int, list[Grade]]:
    """Returns the grades of each page's values."""
    return {
        page: _without_text(read, page, values) or _grade(schema, locales, read, page, values)
        for page, values in read.by_page().items()
    }


def _grade(
    schema: Schema, locales: PageLocales, read: ReadDocument, page: int, values: list[PrintedValue]
) -> list[Grade]:
    document = read.document
    subject = ScoredDocument(document.id, document.name, document.type, document.locale, locales)
    return grade_page(subject.schema_for(schema), read.text(page), values, partial(subject.shown_locale, schema, None))


def _grade_with_surroundings(
    project: TruthAndAnswers, locales: PageLocales, read: ReadDocument, slots: set[Slot]
) -> dict[int, list[Grade]]:
    """Grades again each page on which any of these slots' values is found among the page's own words."""
    schema = project.schema
    words = known_words(project, read.document) or []
    in_locale = for_document(schema, words, read.document.locale)

    def looked_up(value: PrintedValue) -> PrintedValue:
        if value.slot not in slots:
            return value
        return value._replace(surroundings=surroundings_of(in_locale, value.field, value.label, words))

    again = {}
    for page, on_page in read.by_page().items():
        values = list(map(looked_up, on_page))
        if any(value.surroundings for value in values):
            again[page] = _grade(schema, locales, read, page, values)
    return again


def _doubtful(read: ReadDocument, grades: dict[int, list[Grade]]) -> set[Slot]:
    graded = (each for page, values in read.by_page().items() for each in zip(values, grades[page], strict=True))
    return {value.slot for value, grade in graded if _is_doubtful(read, value, grade)}


def _is_doubtful(read: ReadDocument, value: PrintedValue, grade: Grade) -> bool:
    """Returns whether its page could overturn the grade.

    A name at no caption is no coincidence, but a figure may be.
    """
    if grade.verdict == "missing":  # it may wrap
        words = words_of(value.text)
        return len(words) > 1 and set(words) <= set(words_of(read.text(WHOLE)))
    return grade.verdict == "wrong" or (grade.anywhere and value.field.kind in BY_CONVENTION)
