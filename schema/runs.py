"""Setups and runs."""

from typing import Any, Literal

from pydantic import Field

from schema.model import Model

RunState = Literal["incomplete", "complete"]


class Setup(Model):
    """A reader with its settings and its input."""

    reader: str
    dpi: int = Field(default=150, ge=36, le=600)
    options: dict[str, Any] = {}


class Run(Model):
    id: int
    name: str
    setup: Setup
    started: str
    planned: int
    finished: int
    errors: int

    @property
    def state(self) -> RunState:
        return "complete" if self.finished == self.planned else "incomplete"
