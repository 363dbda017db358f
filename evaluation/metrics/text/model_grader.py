"""A model as the grader of values read. It grades each page's text twice, and the first verdict counts."""

from functools import partial
from typing import Any

from evaluation.metrics.text.grade import VERDICTS, Grade
from evaluation.metrics.text.models import GradingModel, json_in, prompt, request_key, short_text
from evaluation.metrics.text.printed import PrintedValue
from projects.system.progress import Monitor

_AT_ONCE = 40
"""Tests in one request, so that the reply fits the usual token limit."""


def grade_by_model(model: GradingModel, text: str, values: list[PrintedValue], monitor: Monitor) -> list[Grade]:
    instructions, tests = prompt("grader"), [_test(value, values) for value in values]
    page = request_key(instructions, text)
    keys = [[request_key(page, test, time) for test in tests] for time in (1, 2)]
    for time, these in enumerate(keys):
        due = [at for at, key in enumerate(these) if model.needs(key) and not (time and model.needs(keys[0][at]))]
        for start in range(0, len(due), _AT_ONCE):
            batch = due[start : start + _AT_ONCE]
            material = {"text": text, "tests": [{"id": number, **tests[at]} for number, at in enumerate(batch, 1)]}
            model.ask([these[at] for at in batch], instructions, material, partial(_verdicts, len(batch)), monitor)
    return [
        _grade(model.stored.get(first))._replace(again=_grade(again) if (again := model.stored.get(second)) else None)
        for first, second in zip(*keys, strict=True)
    ]


def _test(value: PrintedValue, values: list[PrintedValue]) -> dict[str, Any]:
    test: dict[str, Any] = {"name": value.name, "kind": value.field.kind, "expected": value.text}
    if value.field.kind == "checkbox":
        test["expected"] = value.label.value
    if value.field.help:
        test["meaning"] = value.field.help
    if value.slot.row:
        mates = (other for other in values if other.slot[:2] == value.slot[:2] and other is not value)
        test["same_row"] = {other.slot.column: other.text for other in mates}
    return test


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
