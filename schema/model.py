"""The base of the vocabulary's models."""

from datetime import UTC, datetime
from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    """Immutable, so that undo, history and threads can share one instance."""

    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True, defer_build=True)

    def but(self, **changes: Any) -> Self:
        """A copy with some members changed. The changes are not validated."""
        return self.model_copy(update=changes)

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


def now() -> str:
    """The time as every record writes it: UTC, ISO 8601, so that text order is time order."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")
