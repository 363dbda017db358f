"""Setups and runs."""

from decimal import Decimal
from typing import Any, Literal, NamedTuple

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from schema.answers import Reply
from schema.errors import Refusal
from schema.fields import BoundedDecimal
from schema.model import Model

RunState = Literal["incomplete", "complete"]


DEFAULT_TIMEOUT = 120.0
MAX_REPEATS = 5
MAX_CONCURRENCY = 32
DEFAULT_LEVELS = (1, 4)
Input = Literal["pdf", "images"]


class Prices(Model):
    """A reader's prices as the user gives them, in one currency."""

    input_tokens: BoundedDecimal = Field(default=Decimal(0), ge=0)
    """For a million, as is `output_tokens`."""
    output_tokens: BoundedDecimal = Field(default=Decimal(0), ge=0)
    cached_tokens: BoundedDecimal | None = Field(default=None, ge=0)
    """For a million input tokens that came from the endpoint's cache. Without it they cost what the others do."""
    page: BoundedDecimal = Field(default=Decimal(0), ge=0)
    currency: str = "USD"

    def of(self, pages: int, reply: Reply | None, *, failed: bool) -> Decimal | None:
        """Returns what one request cost.

        None where that can't be known: a priced count is missing, or it may not be billed.
        """
        counts = (reply.input_tokens, reply.output_tokens) if reply else (None, None)
        priced = list(zip((self.input_tokens, self.output_tokens), counts, strict=True))
        if any(price and count is None for price, count in priced) or (failed and counts == (None, None)):
            return None
        tokens = sum((price * (count or 0) for price, count in priced), Decimal(0)) - self._saved_by_cache(reply)
        return self.page * pages + tokens / 1_000_000

    def _saved_by_cache(self, reply: Reply | None) -> Decimal:
        if reply is None or self.cached_tokens is None:
            return Decimal(0)
        return (self.input_tokens - self.cached_tokens) * min(reply.cached_tokens or 0, reply.input_tokens or 0)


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
    name_class: bool = False
    """The reader is asked for every class's fields, and to name the document's class."""
    options: dict[str, Any] = {}
    """The reader's own settings. Never a key."""

    @model_serializer(mode="wrap")
    def _without_unset_class(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Leaves `name_class` out while it is off, since it means nothing to a project without classes."""
        return {key: value for key, value in dump(self).items() if key != "name_class" or value}


class Round(NamedTuple):
    """One pass over a run's documents: a repeat, or a measuring sweep."""

    repeat: int = 1
    sweep: int = 0
    """The sweep's concurrency level. 0 in a repeat."""


FIRST = Round()
"""The round that is scored. In a measuring run it is the warm-up."""


class Request(Model):
    """One try at one document."""

    document_id: int
    repeat: int = 1
    sweep: int = 0
    attempt: int = 1
    started: str
    seconds: float | None
    """None for imported answers that don't say."""
    cached: bool = False
    """It reused earlier work, so `seconds` is not the reader's time."""
    pages: int
    file_hash: str
    """SHA-256."""
    error: str | None = None
    reply: Reply | None = None
    cost: Decimal | None = None
    currency: str | None = None
    """None where an answer gave its cost without one, and in the requests of older versions."""
    recognisers: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    """Like `recognisers`, as in a `Reading`."""

    @property
    def round(self) -> Round:
        return Round(self.repeat, self.sweep)


class Run(Model):
    id: int
    name: str
    setup: Setup
    started: str
    planned: int
    finished: int
    errors: int
    """Like `planned` and `finished`, it counts the documents of the first repeat."""
    repeats: int = 1
    measure: tuple[int, ...] = ()
    """The concurrency levels of its sweeps."""
    concurrency: int | None = None
    record: dict[str, Any] = {}
    """`settings`, `packages`, `models`, `prompt` and `machine` at the start, and under `resumed` later ones."""
    later_unfinished: int = 0
    later_errors: int = 0
    """Like `later_unfinished`, it counts readings in the other repeats and the sweeps."""

    @property
    def state(self) -> RunState:
        return "complete" if self.finished == self.planned and not self.later_unfinished else "incomplete"

    @property
    def rounds(self) -> list[Round]:
        return [*map(Round, range(1, self.repeats + 1)), *(Round(sweep=level) for level in self.measure)]

    def require_repeat(self, repeat: int) -> None:
        if not 1 <= repeat <= self.repeats:
            raise Refusal(f"The run {self.name} has no repeat {repeat}: it has {self.repeats}.")
