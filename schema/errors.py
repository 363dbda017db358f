"""The one error that is meant for a person's eyes."""

from pydantic import ValidationError

from schema.limits import TOO_DEEP


class Refusal(Exception):
    """Input or state that Truthdesk won't work with. The message names the cause and, where there is one, the fix."""


def explain(error: ValidationError) -> str:
    """Returns a validation error as one plain line, without pydantic's links and type codes."""
    problems = []
    for problem in error.errors()[:3]:
        where = " ".join(str(part + 1) if isinstance(part, int) else part for part in problem["loc"])
        message = _plain(problem["msg"])
        problems.append(f"{where}: {message}" if where else message)
    return "; ".join(problems)


def first_problem(error: ValidationError) -> str:
    """Returns the first fault of a file that a program wrote, after its path into the JSON, counted from 0."""
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"]))
    return f"{where}: {_plain(first['msg'])}" if where else _plain(first["msg"])


def _plain(message: str) -> str:
    # pydantic gives a JSON parser's faults no kind of their own.
    return TOO_DEEP if "recursion limit exceeded" in message else message.removeprefix("Value error, ")
