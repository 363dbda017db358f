"""A gate's checks, and those that every gate makes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from schema.model import Shape
from schema.runs import Run
from schema.wording import plural


class GateCheckJson(Shape):
    name: str
    passed: bool
    text: str


class GateJson(Shape):
    passed: bool
    checks: list[GateCheckJson]


class GateCheck(NamedTuple):
    name: str
    passed: bool
    text: str


class Gate(NamedTuple):
    checks: list[GateCheck]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def to_json(self) -> dict[str, Any]:
        checks = [GateCheckJson(**check._asdict()) for check in self.checks]
        return GateJson(passed=self.passed, checks=checks).as_json()

    def text(self) -> str:
        return "\n".join(f"{'Met' if each.passed else 'Missed'} {each.name}: {each.text}" for each in self.checks)


def unfinished(run: Run) -> Iterator[GateCheck]:
    """Yields a failed check if the run is incomplete."""
    if run.state != "complete":
        yield GateCheck(
            "finished", False, f"the run {run.name} is incomplete. Finish it with: --name {run.name} --resume"
        )


def undecided(values: int, cells: int, whose: str) -> Iterator[GateCheck]:
    """Yields a failed check if any value or cell is undecided."""
    counts = [plural(number, noun) for number, noun in ((values, "value"), (cells, "cell")) if number]
    if counts:
        cause = f"{' and '.join(counts)} of {whose} can be read in two ways, and the outcome rests on which."
        remedy = "Set the documents' locale; where a label itself reads two ways, choose its reading."
        yield GateCheck("undecided", False, f"{cause} {remedy}")
