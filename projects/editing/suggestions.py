"""What a machine proposes for a document. None of it is stored until a person accepts it."""

from schema.labels import Label, Row
from schema.model import Model

DOUBT_BELOW = 0.8
FLOOR = 0.1
"""A suggestion with less confidence is a guess, which is shown only to a person who asks."""


class Suggestion(Model):
    label: Label
    """As it would be stored: unchecked, with the origin `accepted` and the reader as its source. May be absent."""
    confidence: float | None = None
    """The chance that it is right."""
    from_memory: bool = False
    """The value is one that was checked on another document, and is not what this page's words say."""
    why: str = ""
    """For a person: what the value follows from, where the page doesn't plainly print it."""

    @property
    def doubtful(self) -> bool:
        return self.confidence is not None and self.confidence < DOUBT_BELOW


class Suggestions(Model):
    fields: dict[str, tuple[Suggestion, ...]] = {}
    """Best first, then the runners-up."""
    tables: dict[str, tuple[Row, ...]] = {}
    """Proposed rows in reading order, with cells like a suggestion's label. Empty proposes that there are none."""

    def first(self, name: str) -> Suggestion | None:
        """Returns what is offered for a field unasked: its best suggestion, unless that is a mere guess."""
        best = next(iter(self.fields.get(name, ())), None)
        is_guess = best and best.confidence is not None and best.confidence < FLOOR
        return None if is_guess else best
