"""What a person said of a label, kept beside it: a blind second label, a rejection, or the other side of a merge."""

from typing import Literal
from uuid import uuid4

from pydantic import Field

from schema.labels import Entry
from schema.model import Model, now

OpinionKind = Literal["blind", "rejection", "conflict"]


class Opinion(Model):
    uid: str = Field(default_factory=lambda: uuid4().hex[:24], min_length=1)
    document_id: int
    name: str
    """The field or table."""
    kind: OpinionKind
    who: str
    at: str = Field(default_factory=now)
    entry: Entry | None = None
    """What this person has for it. None in a rejection, and where they removed the label."""
    against: Entry | None = None
    """The project's label at the time. A blind opinion without one is work that has not been handed in."""
    comment: str = ""
    settled_by: str | None = None
    settled_at: str | None = None

    @property
    def is_open(self) -> bool:
        return self.settled_at is None

    @property
    def is_draft(self) -> bool:
        return self.kind == "blind" and self.against is None
