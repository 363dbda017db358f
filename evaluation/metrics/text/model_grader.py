"""A model as the grader of values read. It grades each page's text twice, and the first verdict counts."""

from functools import partial
from typing import Any, NamedTuple

from evaluation.metrics.text.grade import VERDICTS, Grade
from evaluation.metrics.text.models import GradingModel, json_in, prompt, request_key, short_text
from evaluation.metrics.text.printed import PrintedValue
from projects.system.progress import Monitor

_AT_ONCE = 40
"""Values in one request, so that the reply fits the usual token limit."""


class _Question(NamedTuple):
    key: str
    """Its verdict is stored under this."""
    content: dict[str, Any]


def grade_by_model(model: GradingModel, text: str, values: list[PrintedValue], monitor: Monitor) -> list[Grade]:
    """Returns the model's grade for each value of a page. It is asked only for those that aren't stored."""
    page = request_key(prompt("grader"), text)
    questions = [_question(value, values) for value in values]
    first = [_Question(request_key(page, each, 1), each) for each in questions]
    second = [_Question(request_key(page, each, 2), each) for each in questions]
    _ask(model, text, [each for each in first if model.needs(each.key)], monitor)
    pairs = list(zip(first, second, strict=True))
    _ask(model, text, [again for once, again in pairs if model.needs(again.key) and not model.needs(once.key)], monitor)
    return [_graded_twice(model, once.key, again.key) for once, again in pairs]


def _ask(model: GradingModel, text: str, questions: list[_Question], monitor: Monitor) -> None:
    for start in range(0, len(questions), _AT_ONCE):
        batch = questions[start : start + _AT_ONCE]
        material = {"text": text, "tests": [{"id": number, **each.content} for number, each in enumerate(batch, 1)]}
        model.ask([each.key for each in batch], prompt("grader"), material, partial(_verdicts, len(batch)), monitor)


def _graded_twice(model: GradingModel, first_key: str, second_key: str) -> Grade:
    grade = _grade(model.stored.get(first_key))
    again = model.stored.get(second_key)
    return grade._replace(again=_grade(again)) if again else grade


def _question(value: PrintedValue, values: list[PrintedValue]) -> dict[str, Any]:
    """Returns what the model is told of one value."""
    question: dict[str, Any] = {"name": value.name, "kind": value.field.kind, "expected": value.text}
    if value.field.kind == "checkbox":
        question["expected"] = value.label.value
    if value.field.help:
        question["meaning"] = value.field.help
    if value.slot.row:
        same_row = (other for other in values if other.slot[:2] == value.slot[:2] and other is not value)
        question["same_row"] = {other.slot.column: other.text for other in same_row}
    return question


def _verdicts(count: int, reply: str) -> list[dict[str, Any]]:
    given = json_in(reply, "verdicts")
    entries = [each for each in given if isinstance(each, dict)] if isinstance(given, list) else []
    answers = []
    for number in range(1, count + 1):
        own = [each for each in entries if str(each.get("id")) == str(number)]
        verdicts = {short_text(each.get("verdict")).lower() for each in own}
        if len(verdicts) == 1 and verdicts <= set(VERDICTS):
            answers.append(
                {
                    "verdict": verdicts.pop(),
                    "read": short_text(own[0].get("read")),
                    "why": short_text(own[0].get("why")),
                }
            )
        else:
            answers.append({"error": "The reply doesn't give it one verdict of correct, wrong or missing."})
    return answers


def _grade(stored: dict[str, Any] | None) -> Grade:
    if stored is None:
        return Grade("ungraded", why="This model hasn't graded it, or the label has changed since.")
    return Grade("error", why=f"The grader failed: {stored['error']}") if "error" in stored else Grade(**stored)
