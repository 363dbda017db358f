"""What a pipeline writes around a document's values: its failure, time, tokens, cost and model."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from projects.formats.answers_json import json_text
from projects.formats.usage import with_usage
from schema.answers import Reply, Spent
from schema.text import letters

# Keys are compared by their letters, so `time_sec` is also `timeSec`.
_HOLDER = re.compile(
    "(response|usage|run|extraction)?(meta|metadata|info|stats|metrics)|usage|tokenusage|tokens|timings?"
    "|response|rawresponse|raw|billing|costs?"
)
_TIME = re.compile(
    "(total|processing|response|inference|execution|extraction|elapsed|wall|run)?"
    "((time|timetaken|elapsed|duration|latency)(in)?(s|secs?|seconds)?|seconds"
    "|(time|timetaken|elapsed|duration|latency)?(in)?(?P<thousandths>ms|millis|milliseconds))"
)
_COST = re.compile("(total|estimated|response|api|llm)?cost(in)?(?P<currency>usd|eur|gbp)?")
_MODEL = re.compile("model(name|id|version)?")
_ERROR = re.compile("errors?|error(message|msg)|exception")
_STATUS = re.compile("status|state")
_SUCCESS = re.compile("ok|success|succeeded")
_FAILED = re.compile("error|errored|fail|failed|failure|timeout|timedout|cancell?ed|incomplete|exception")
_SUCCEEDED = re.compile("ok|success|successful|succeeded|done|completed?|finished")
_OTHER_FIGURES = re.compile("totaltokens|totaltokencount|costcurrency")
_NAME = re.compile("(document|doc|file)(name|id|path)?")
_AMOUNT = re.compile(r"[0-9]{1,9}(\.[0-9]{1,30})?([eE](-[0-9]{1,2}|\+?0?[0-9]))?")
_LONGEST_SECONDS = 86_400
"""A greater number is a time of day, or in another unit."""
_DEEPEST = 3
_QUOTED_CHARACTERS = 300


class Envelope:
    """Reads the members that lie around the values. The outermost of each kind counts."""

    def __init__(self, around: Sequence[tuple[str, dict[str, Any]]]) -> None:
        """Takes the objects on the way to the values, without those, each after its path and a dot."""
        self._around = around
        self._objects = list(_with_holders(around))
        self.sources: dict[str, str] = {}
        """The paths of the members that gave the time and the cost."""
        self.spent = self._spent()

    def failure(self) -> str | None:
        """Returns what it says went wrong, if it does."""
        for path, _, value in _matching(self._around, _ERROR):
            if value and letters(str(value)) not in ("0", "none", "null"):
                return _message(path, value)[:_QUOTED_CHARACTERS]
        for path, _, value in _matching(self._around, _STATUS):
            if isinstance(value, str) and _FAILED.fullmatch(letters(value)):
                return f"{path} is {json_text(value)}"
        return next(
            (f"{path} is false" for path, _, value in _matching(self._around, _SUCCESS) if value is False), None
        )

    def on(self, reply: Reply) -> Reply:
        """Returns the reply with the model and the tokens."""
        models = (value for _, _, value in _matching(self._objects, _MODEL) if isinstance(value, str))
        reply = reply.but(model=next(models, "")[:_QUOTED_CHARACTERS] or None)
        counted = (with_usage(reply, members) for _, members in self._objects)
        return next((each for each in counted if each != reply), reply)

    def _spent(self) -> Spent | None:
        seconds = self._seconds()
        cost, currency = self._cost()
        return None if seconds is None and cost is None else Spent(seconds=seconds, cost=cost, currency=currency)

    def _seconds(self) -> float | None:
        for path, match, value in _matching(self._objects, _TIME):
            if (amount := _amount(value)) is not None:
                seconds = float(amount) / (1000 if match["thousandths"] else 1)
                if seconds <= _LONGEST_SECONDS:
                    self.sources["time"] = (
                        f"{json_text(path)}, in {'milliseconds' if match['thousandths'] else 'seconds'}"
                    )
                    return seconds
        return None

    def _cost(self) -> tuple[Decimal | None, str | None]:
        for prefix, members in self._objects:
            for path, match, value in _matching([(prefix, members)], _COST):
                beside = value if isinstance(value, dict) else members
                given = beside.get("total", beside.get("amount")) if isinstance(value, dict) else value
                if (amount := _amount(given)) is not None:
                    self.sources["cost"] = json_text(path)
                    currency = match["currency"] or beside.get("cost_currency") or beside.get("currency")
                    return amount, currency.upper()[:10] if isinstance(currency, str) else None
        return None, None


def is_about_the_run(key: str, value: Any) -> bool:
    """Returns whether a member that the schema lacks belongs to the envelope. Any other is a stray answer."""
    folded = letters(key)
    alone = Envelope([("", {key: value})])
    if alone.spent or alone.failure() or alone.on(Reply()) != Reply():
        return True
    if _STATUS.fullmatch(folded):
        return isinstance(value, str) and _SUCCEEDED.fullmatch(letters(value)) is not None
    is_empty = not value and any(pattern.fullmatch(folded) for pattern in (_HOLDER, _TIME, _COST, _MODEL))
    return is_empty or any(pattern.fullmatch(folded) for pattern in (_ERROR, _SUCCESS, _NAME, _OTHER_FIGURES))


def name_member(record: Any) -> str | None:
    """Returns the key of the member that names the record's document."""
    members = record if isinstance(record, dict) else {}
    keys = [key for key, value in members.items() if isinstance(value, str) and value.strip()]
    named = [key for key in keys if _NAME.fullmatch(letters(key))]
    return next(iter(named or [key for key in keys if key.lower() == "id"]), None)


_Objects = Sequence[tuple[str, dict[str, Any]]]


def _with_holders(level: _Objects) -> Iterator[tuple[str, dict[str, Any]]]:
    for _ in range(_DEEPEST):
        yield from level
        level = [(f"{path}.", value) for path, _, value in _matching(level, _HOLDER) if isinstance(value, dict)]


def _matching(objects: _Objects, pattern: re.Pattern[str]) -> Iterator[tuple[str, re.Match[str], Any]]:
    for prefix, members in objects:
        for key, value in members.items():
            if match := pattern.fullmatch(letters(key)):
                yield prefix + key, match, value


def _message(path: str, error: Any) -> str:
    said = error.get("message", error) if isinstance(error, dict) else error
    return str(said) if isinstance(said, str) else f"{path} is {json_text(said)}"


def _amount(value: Any) -> Decimal | None:
    return Decimal(value) if isinstance(value, str) and _AMOUNT.fullmatch(value) else None
