"""Precision, recall and F1 of values or cells. A wrong value costs both precision and recall."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from evaluation.scoring.cases import Selection
from evaluation.scoring.figures import Figure, MatrixCell
from schema.values.verdicts import Outcome

GIVEN: tuple[Outcome, ...] = ("correct", "wrong", "invented")
"""The outcomes in which the reader gave a value."""
F1_COLUMNS = ("precision", "recall", "F1")
_COUNTED_IN = (GIVEN, ("correct", "wrong", "missing"), (*GIVEN, "missing"))


class Hits(NamedTuple):
    correct: int
    wrong: int
    missing: int
    invented: int

    def plus(self, other: "Hits") -> "Hits":
        return Hits(*(own + theirs for own, theirs in zip(self, other, strict=True)))

    def shares(self) -> dict[str, Any]:
        """Returns `precision`, `recall` and `f1`. Each is None where it has nothing to count."""
        given = self.correct + self.wrong + self.invented
        true = self.correct + self.wrong + self.missing
        return {
            "precision": self.correct / given if given else None,
            "recall": self.correct / true if true else None,
            "f1": 2 * self.correct / (given + true) if given + true else None,
        }

    def cells(self, selection: Selection, title: str, words: Mapping[str, str] | None = None) -> list[MatrixCell]:
        """Returns a cell for each of `F1_COLUMNS`. `words` has the selection's verdict for each outcome."""
        cells: list[MatrixCell] = []
        for name, share, outcomes in zip(F1_COLUMNS, self.shares().values(), _COUNTED_IN, strict=True):
            own = replace(selection, verdicts=tuple((words or {}).get(each, each) for each in outcomes))
            cells.append(() if share is None else (Figure(_text(share), name, own, f"{title} · {name}", share=share),))
        return cells

    def text(self) -> str:
        shares = zip(F1_COLUMNS, self.shares().values(), strict=True)
        return ", ".join(f"{name} {'-' if share is None else _text(share)}" for name, share in shares)


def _text(share: float) -> str:
    """Returns three decimals, of which only a perfect share is 1.000."""
    return f"{share if math.isclose(share, 1) else min(share, 0.999):.3f}"
