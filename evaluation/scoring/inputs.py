"""What a document was scored from. Its labels and answers are not kept, but fetched when someone looks."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from schema.answers import Reading
from schema.labels import Truth
from schema.values.slim import AnyReading, AnyTruth
from schema.values.unasked import Unasked

_KEPT = 8


class Sides(NamedTuple):
    """A document's labels and answers while it is scored. `reading` is None where the run has not read it."""

    truth: AnyTruth
    unchecked: Collection[str]
    """The fields and tables whose labels don't count."""
    reading: AnyReading | None

    @classmethod
    def of(cls, truth: Truth, reading: Reading | None) -> "Sides":
        return cls(truth, [name for name, entry in truth.entries.items() if not entry.checked], reading)


class Originals:
    """Fetches labels and answers by a document's id. It keeps the last few, as one document is asked for many times."""

    def __init__(self, truth_of: Callable[[int], Truth], reading_of: Callable[[int], Reading | None]) -> None:
        self.truth_of = lru_cache(_KEPT)(truth_of)
        self.reading_of = lru_cache(_KEPT)(reading_of)
        self.last_compared: tuple[object, Any] = None, None
        """A document's score, with what `compared_tables` made of it."""

    def forget(self) -> None:
        self.truth_of.cache_clear()
        self.reading_of.cache_clear()
        self.last_compared = None, None


@dataclass(slots=True)
class ScoreInputs:
    """A few facts about a document's labels and answers, and the way to the rest.

    `truth` and `reading` are as they stand now, so after an edit they are newer than the score until that is renewed.
    """

    originals: Originals
    key: int
    is_read: bool
    """The reader has answered or failed."""
    error: str | None
    """The reading's."""
    has_checked_table: bool
    has_extra_fields: bool
    class_name: str | None
    reasons: Mapping[str, str]
    """Why each absent field is absent."""
    unasked: Unasked
    """What is newer than the reading, and not in it all the same."""

    @property
    def truth(self) -> Truth:
        return self.originals.truth_of(self.key)

    @property
    def reading(self) -> Reading | None:
        return self.originals.reading_of(self.key) if self.is_read else None
