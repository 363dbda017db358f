"""Setups and runs."""

from decimal import Decimal
from typing import Any, Literal

from pydantic import Field

from schema.model import Model

RunState = Literal["incomplete", "complete"]


DEFAULT_TIMEOUT = 120.0
Input = Literal["pdf", "images"]


class Prices(Model):
    """As the user gives them, in one currency."""

    input_tokens: Decimal = Field(default=Decimal(0), ge=0)
    """For a million, as is `output_tokens`."""
    output_tokens: Decimal = Field(default=Decimal(0), ge=0)
    page: Decimal = Field(default=Decimal(0), ge=0)
    currency: str = "USD"


class Setup(Model):
    """A reader with its settings and its input."""

    reader: str
    input: Input | None = None
    """The file itself, or page images at `dpi`. None is the reader's usual one."""
    dpi: int = Field(default=150, ge=36, le=600)
    timeout: float = Field(default=DEFAULT_TIMEOUT, gt=0, le=86_400)
    """Seconds for one request."""
    retries: int = Field(default=0, ge=0, le=10)
    prices: Prices | None = None
    options: dict[str, Any] = {}
    """The reader's own settings. Never a key."""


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
