"""The one error that is meant for a person's eyes."""

from pydantic import ValidationError


class Refusal(Exception):
    """Input or state that Truthdesk won't work with. The message names the cause and, where there is one, the fix."""


def explain(error: ValidationError) -> str:
    """A validation error as one plain line, without pydantic's links and type codes."""
    problems = []
    for problem in error.errors()[:3]:
        where = " ".join(str(part + 1) if isinstance(part, int) else part for part in problem["loc"])
        message = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{where}: {message}" if where else message)
    return "; ".join(problems)
