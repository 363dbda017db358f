"""What is kept of a checked label, so that its document need not be read again."""

from typing import NamedTuple

from scipy.sparse import csr_array

from projects.suggest.ranking.ranker import RankerExample
from schema.labels import Place


class Foresight(NamedTuple):
    """What was suggested first for a label, from the other documents alone."""

    value: str | None = None
    caption: str = ""
    expected: float = 0.0
    """Its confidence, before the field's own record was taken into account."""
    right: bool = False


class TrainingExample(NamedTuple):
    """What one checked label teaches."""

    value: str | None
    """None where the field is absent."""
    places: tuple[Place, ...]
    """Empty where the value was not found on the page."""
    flanks: tuple[str, str]
    """The words just before and after it."""
    anchors: csr_array
    """How its printings were described."""
    choosing: RankerExample
    spelling: RankerExample | None
    printed: str = ""
    """What the page says at those places."""
    caption: str = ""
    foresight: Foresight = Foresight()
    layout: frozenset[str] = frozenset()
    """Its document's, which all the document's examples share."""


Neighbours = list[tuple[TrainingExample, float]]
"""Other documents' examples with the likeness of their layouts, likest first."""
