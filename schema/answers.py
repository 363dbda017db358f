"""What a reader says of one document."""

from decimal import Decimal
from typing import Any

from pydantic import Field

from schema.geometry import Box
from schema.labels import Place
from schema.model import Model


class Mention(Model):
    """One entry in the ranked list of a reader that may give a field many times."""

    place: Place
    position: int = Field(ge=0)
    """In the document's list of fields, or in its list of cells."""
    text: str | None = None
    score: float | None = Field(default=None, allow_inf_nan=False)
    item: int | None = None
    """The reader's own number for the row."""
    ap_only: bool = False
    """It counts towards average precision and nothing else."""


class Answer(Model):
    """One field's answer, as the reader gave it."""

    value: str | None = None
    number: bool = False
    """It came as a JSON number, so its point is a decimal mark whatever the schema says."""
    places: tuple[Place, ...] = ()
    located: bool = False
    """A model gave the value, and Truthdesk found its places among the page's words. They are never graded."""
    confidence: float | None = None
    reason: str | None = None
    """Why there is no value."""
    mentions: tuple[Mention, ...] = ()
    """All that the reader gave for this field. The value is the most confident of them."""
    wrong_shape: bool = False
    """It came as a list or an object where that can't stand. The value is its JSON, and matches no label."""
    starts: tuple[str, ...] = ()
    """In a row's first cell: what `Row.starts` is to a true row."""


class TextBox(Model):
    text: str
    box: Box


class PageText(Model):
    """A page as a reader transcribed it: plain text, Markdown or HTML."""

    page: int = Field(default=1, ge=1)
    text: str
    boxes: tuple[TextBox, ...] = ()
    """Words, lines, cells or blocks, as fine as the reader gives them."""


class Reply(Model):
    """What came back from an endpoint or a command, before it was parsed."""

    raw: str = ""
    status: int | None = None
    finish_reason: str | None = None
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    """Those of the input that came from the endpoint's cache."""
    usage: dict[str, Any] | None = None
    """An endpoint's own account of these, whole."""
    stderr: str | None = None
    image_hashes: tuple[str, ...] = ()
    """SHA-256 of each page image, as it was sent."""
    retry_after: float | None = None
    """Seconds to wait if another try might succeed, and None if none would."""


class Spent(Model):
    """What a reading took, by its maker's own account."""

    seconds: float | None = None
    cost: Decimal | None = None
    currency: str | None = None


class Reading(Model):
    """A reader's answers for one document, or the error that took their place."""

    fields: dict[str, Answer] = {}
    tables: dict[str, tuple[dict[str, Answer], ...]] = {}
    error: str | None = None
    asked: tuple[str, ...] = ()
    """The fields and tables that the reader was asked for, if those were just one class's."""
    pages: tuple[PageText, ...] = ()
    reply: Reply | None = None
    """The runner moves it to the run's record of requests, and so the next three."""
    spent: Spent | None = None
    recognisers: tuple[str, ...] = ()
    """What read the pictures, besides the bundled model."""
    notices: tuple[str, ...] = ()
    """What writing was left unread, and what to install."""
