"""How a run's repeats scored, and where they differ."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest

from evaluation.scores import Scores
from evaluation.scoring import score_run
from evaluation.verdicts import NO_ANSWER
from projects.forms.spot_tests import asked_of
from projects.project import Project
from schema.answers import Answer, Reading
from schema.compare import means_absent
from schema.fields import FieldDef, Schema
from schema.model import Model
from schema.normalise import normalise
from schema.runs import Run


class Change(Model):
    """A field, or a table's cell, whose answers differ after normalising."""

    document_id: int
    document: str
    field: str
    values: tuple[str | None, ...]
    """One for each repeat."""
    answered: tuple[bool, ...]
    """False where that repeat failed or is unfinished, which is no change."""


def score_repeat(project: Project, run: Run, repeat: int) -> Scores:
    return score_run(project, run.name, repeat)


def changes(project: Project, run: Run) -> Iterator[Change]:
    if run.repeats == 1:
        return
    repeats = [project.runs.readings(run.id, repeat) for repeat in range(1, run.repeats + 1)]
    for document in project.documents.many(list(repeats[0])):
        schema = asked_of(project.schema, project.labels.get(document.id))
        readings = [each.get(document.id) for each in repeats]
        answered = tuple(each is not None and each.error is None for each in readings)
        usable = [each if each and each.error is None else Reading() for each in readings]
        for name, field, answers in _side_by_side(schema, usable):
            keys = {_key(schema, field, answer) for answer, counts in zip(answers, answered, strict=True) if counts}
            if len(keys) > 1:
                values = tuple(answer.value for answer in answers)
                yield Change(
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


def _key(schema: Schema, field: FieldDef, answer: Answer) -> str | None:
    if means_absent(schema, field, answer.value or "", number=answer.number):
        return None
    return normalise(schema, field, answer.value or "", number=answer.number).key
