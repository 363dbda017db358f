"""How a run's repeats scored, and where they differ."""

from collections.abc import Iterator, Mapping
from itertools import combinations, compress, zip_longest

from projects.answer_locales import PageLocales, ScoredDocument
from projects.editing.extra_fields import asked_of
from projects.project import Project
from schema.answers import Answer, Reading
from schema.documents import Document
from schema.fields import FieldDef, Schema
from schema.model import Model
from schema.normalise import BY_CONVENTION, Value, normalise
from schema.runs import Run
from schema.values.compare import matches, means_absent
from schema.values.stored import NO_VALUE
from schema.values.verdicts import NO_ANSWER, bare_answer


class RepeatChange(Model):
    """A field, or a table's cell, whose answers are not surely the same value."""

    document_id: int
    document: str
    field: str
    values: tuple[str | None, ...]
    """One for each repeat."""
    answered: tuple[bool, ...]
    """False where that repeat failed or is unfinished, which is no change."""


def changes(project: Project, run: Run) -> Iterator[RepeatChange]:
    if run.repeats == 1:
        return
    pages = PageLocales(project, may_read=False)
    for document in project.documents:
        readings = [project.runs.reading(run.id, document.id, repeat) for repeat in range(1, run.repeats + 1)]
        if readings[0] is not None:
            subject = ScoredDocument(document.id, document.name, document.type, document.locale, pages)
            schema = asked_of(project.schema, project.labels.get(document.id), names_class=run.setup.name_class)
            yield from _changes_in(schema, subject, document, readings)


def _changes_in(
    schema: Schema, subject: ScoredDocument, document: Document, readings: list[Reading | None]
) -> Iterator[RepeatChange]:
    answered = tuple(each is not None and each.error is None for each in readings)
    usable = [each if each and each.error is None else Reading() for each in readings]
    for name, field, answers in _side_by_side(schema, usable):
        said = list(compress(zip(answers, usable, strict=True), answered))
        if _differ(schema, field, subject, said):
            values = tuple(answer.value for answer in answers)
            yield RepeatChange(
                document_id=document.id, document=document.name, field=name, values=values, answered=answered
            )


def _side_by_side(schema: Schema, readings: list[Reading]) -> Iterator[tuple[str, FieldDef, list[Answer]]]:
    for field in schema.fields:
        yield field.name, field, [_answer(each.fields, field) for each in readings]
    for table in schema.tables:
        for number, rows in enumerate(zip_longest(*(each.tables.get(table.name, ()) for each in readings)), 1):
            for column in table.columns:
                yield f"{table.name} {number} · {column.name}", column, [_answer(row or {}, column) for row in rows]


def _answer(answers: Mapping[str, Answer], field: FieldDef) -> Answer:
    if field.name in answers:
        return answers[field.name]
    return next((each for name, each in answers.items() if name.strip().casefold() == field.name.casefold()), NO_ANSWER)


def _differ(schema: Schema, field: FieldDef, subject: ScoredDocument, said: list[tuple[Answer, Reading]]) -> bool:
    if len({bare_answer(answer) for answer, _ in said}) < 2:
        return False
    if any(answer.wrong_shape for answer, _ in said):
        return True
    values = []
    for answer, reading in said:
        local = subject.schema_for(schema)
        if field.kind in BY_CONVENTION and not subject.locale:
            local = schema.in_locale(subject.shown_locale(schema, reading))
        values.append(_value(local, field, answer))
    return not all(matches(*pair) for pair in combinations(values, 2))


def _value(schema: Schema, field: FieldDef, answer: Answer) -> Value:
    if means_absent(schema, field, answer.value, number=answer.number):
        return NO_VALUE
    return normalise(schema, field, answer.value or "", number=answer.number)
