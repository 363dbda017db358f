"""What a reader says of one document."""

from schema.labels import Place
from schema.model import Model


class Answer(Model):
    """One field's answer, as the reader gave it."""

    value: str | None = None
    number: bool = False
    """It came as a JSON number, so its point is a decimal mark whatever the schema says."""
    places: tuple[Place, ...] = ()
    confidence: float | None = None
    reason: str | None = None
    """Why there is no value."""


class Reading(Model):
    """A reader's answers for one document, or the error that took their place."""

    fields: dict[str, Answer] = {}
    tables: dict[str, tuple[dict[str, Answer], ...]] = {}
    error: str | None = None
