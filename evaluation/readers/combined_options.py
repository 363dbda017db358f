"""The combined reader's settings."""

from pydantic import Field, field_validator

from schema.model import Model
from schema.runs import Setup


class CombinedOptions(Model):
    vision: Setup | None = Field(
        default=None,
        title="Vision setup",
        description="Asked only about documents with gaps or disagreements. Without one, nothing leaves this machine.",
    )

    @field_validator("vision")
    @classmethod
    def _is_vision(cls, setup: Setup | None) -> Setup | None:
        if setup and setup.reader != "vision":
            raise ValueError(f"it must be a setup of the reader vision, not of {setup.reader}")
        return setup
