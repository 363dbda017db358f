"""The base of the vocabulary's models."""

from datetime import UTC, datetime
from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    """An immutable model, so that undo, history and threads can share one instance."""

    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True, defer_build=True)

    def but(self, **changes: Any) -> Self:
        """Returns a copy with some members changed. The changes are not validated."""
        return self.model_copy(update=changes)

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


class Shape(BaseModel):
    """Declares JSON that a command prints or `labeler.api` returns. Its members' names are a promise to users."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True, defer_build=True)

    def as_json(self) -> dict[str, Any]:
        """Returns plain dicts and lists. A member with a default is left out unless it was given."""
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True)


def now() -> str:
    """Returns the time as every record writes it: UTC, ISO 8601, so that text order is time order."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")
