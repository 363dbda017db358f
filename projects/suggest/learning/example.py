"""What is kept of a checked label, so that its document need not be read again."""

from typing import NamedTuple

from scipy.sparse import csr_array

from projects.suggest.learning.ranker import RankerExample
from schema.labels import Place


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


Neighbours = list[tuple[TrainingExample, float]]
"""Other documents' examples with the likeness of their layouts, likest first."""
