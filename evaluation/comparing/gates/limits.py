"""A threshold's number, and holding a figure of a JSON result to it."""

import math
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from evaluation.comparing.gates.checks import GateCheck
from schema.errors import Refusal
from schema.wording import some

_NUMBER = re.compile(r"(\d{1,15}|\d{0,15}(?:\.\d{1,20}|,\d{1,2})) ?(%?)")
_SHARES = ("value", "low", "high", "AP", "f1", "precision", "recall", "page_f1", "numeric_recall", "calibration_error")
_SIZES = (
    ("printed", "correct_absent", "invented"),
    ("documents",),
    ("tests",),
    ("pages",),
    ("labels", "predictions"),
)
"""Where an object has all the members of one of these and they are 0, nothing was scored for it."""


class Limit(NamedTuple):
    name: str
    is_least: bool
    number: Fraction
    written: str

    @classmethod
    def parse(cls, name: str, given: object) -> "Limit":
        text = f"{given:.12f}" if isinstance(given, float) else str(given).strip()
        match = _NUMBER.fullmatch(text)
        if match is None:
            raise Refusal(f"{name} can't be {given}. Give a count such as 40, or a share such as 95% or 0.95.")
        number = Fraction(match[1].replace(",", ".")) / (100 if match[2] else 1)
        return cls(name, name.startswith("min"), number, str(given).strip())

    @property
    def is_whole(self) -> bool:
        """Whether it is written with neither a decimal mark nor a per cent sign."""
        return self.written.isdecimal()

    @property
    def can_be_count(self) -> bool:
        """Whether it can be meant as a count. 1.0 can't, as it also means all."""
        is_plain = self.number > 1 and self.number.denominator == 1 and not self.written.endswith("%")
        return self.is_whole or is_plain or not self.number

    @property
    def bound(self) -> str:
        return "at least" if self.is_least else "at most"

    def allows(self, figure: Fraction | int) -> bool:
        return figure >= self.number if self.is_least else figure <= self.number

    def require_share(self) -> None:
        if self.number > 1:
            raise Refusal(f"{self.name} can't be {self.written}: a share is at most 100%, as in 95% or 0.95.")
        if self.number == 1 and not self.is_least and not self.written.endswith("%"):
            raise Refusal(f"{self.name} {self.written} is a share of 100%, which any run meets. Write it as in 1%.")


class JsonFigure(NamedTuple):
    """A number of a JSON result."""

    steps: list[str]
    """Its path, as the result spells it."""
    number: float | None
    """None where nothing was scored for it."""

    @property
    def is_count(self) -> bool:
        return isinstance(self.number, int)


def figure_at(result: Any, path: str) -> JsonFigure:
    """Returns the number at a path such as `kile.f1` or `fields.total.wrong`, and refuses a path that leads to none.

    In a list, a step names the item whose first member has that value.
    """
    rest = path.strip().casefold()
    steps = []
    is_empty = False
    while rest and result is not None:
        members = _members(result)
        name = _next_step(members, rest, path)
        steps.append(name)
        is_empty = is_empty or _counts_nothing(members)
        result = members[name]
        rest = rest[len(name.casefold()) + 1 :]
    _require_number(result, path)
    if is_empty or result is None or not math.isfinite(result):
        return JsonFigure(steps, None)
    return JsonFigure(steps, result)


def _next_step(members: Mapping[str, Any], rest: str, path: str) -> str:
    """Returns the longest member's name with which the rest of the path begins. A name can have dots in it."""
    fitting = [name for name in members if f"{rest}.".startswith(f"{name.casefold()}.")]
    if not fitting:
        there = f" At that point there are: {some(list(members), 20)}." if members else ""
        raise Refusal(f"The result has no figure {path}.{there}")
    return max(fitting, key=len)


def _require_number(found: Any, path: str) -> None:
    if isinstance(found, bool):
        raise Refusal(f"{path} is true or false, and no number. Name a count or a share.")
    if not (found is None or isinstance(found, int | float)):
        raise Refusal(f"{path} is not a number. Name one of its figures: {some(list(_members(found)), 20) or 'none'}.")


def figure_check(limit: Limit, figure: JsonFigure, scale: tuple[int, int] | None = None) -> GateCheck:
    """Holds the figure to the limit, and refuses a limit of another kind. `scale` is the range of a judge's score."""
    if not figure.is_count and figure.steps[-1] in _SHARES:
        limit.require_share()
    if figure.number is None:
        return GateCheck(limit.name, False, "there is no such figure, as nothing was scored for it.")
    path = ".".join(figure.steps)
    if figure.is_count and not limit.can_be_count:
        raise Refusal(
            f"{path} is a count ({figure.number:,}), so it can't be held to the share {limit.written}. Give a whole "
            "number, name a share as in fields.NAME.share.value, or use --min-correct."
        )
    if scale and (limit.written.endswith("%") or not scale[0] <= limit.number <= scale[1]):
        raise Refusal(f"{path} runs from {scale[0]} to {scale[1]}, so it can't be held to {limit.written}.")
    shown = f"{figure.number:,}" if figure.is_count else f"{figure.number:.6g}"
    text = f"it is {shown}; it takes {limit.bound} {float(limit.number):.15g}."
    return GateCheck(limit.name, limit.allows(Fraction(f"{figure.number:.12f}")), text)


def _counts_nothing(members: Mapping[str, Any]) -> bool:
    is_empty_share = "low" in members and members.get("value", 0) is None
    return is_empty_share or any(all(members.get(name) == 0 for name in names) for names in _SIZES)


def _members(node: Any) -> dict[str, Any]:
    if isinstance(node, list):
        named = [(str(next(iter(each.values()))), each) for each in node if isinstance(each, dict) and each]
        return dict(named) if len(dict(named)) == len(named) else {}
    return dict(node) if isinstance(node, Mapping) else {}
