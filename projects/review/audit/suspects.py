"""A label as the audit lists it."""

import json
from typing import Any, NamedTuple

from projects.review.audit.evidence.clues import Rival
from schema.documents import Document
from schema.fields import FieldDef
from schema.labels import Label, Place, Slot
from schema.locales import UNKNOWN, Locale
from schema.model import Shape


class SuspectJson(Shape):
    document: str
    field: str
    row: int | None = None
    """This and `column` are there only for a table's cell."""
    item: str | None = None
    """The row's number in an outline, such as 2.3."""
    column: str | None = None
    value: str | None
    score: int | float
    reasons: list[str]
    proposed: str | None
    page: int | None
    box: list[float] | None
    kept: bool


class RowNumber(NamedTuple):
    counted: int
    """From 1, down the whole table."""
    in_outline: str | None
    """Such as 2.3, in a table with lists inside its rows."""
    is_plain: bool
    """The table is a list of plain values, whose one column has no name to show."""


class Suspect(NamedTuple):
    document: Document
    slot: Slot
    row: RowNumber | None
    field: FieldDef
    label: Label
    score: float
    """Orders the labels. It is no probability."""
    reasons: tuple[str, ...]
    titled_reasons: tuple[str, ...]
    """The same, with the fields' titles in place of their names."""
    proposed: Rival | None
    places: tuple[Place, ...]
    """Where to look: the label's own, or else where its value or the proposed one seems to be."""
    kept: bool
    locale: Locale = UNKNOWN
    """Its document's."""
    rivals: tuple[Rival, ...] = ()
    """Every other value that a clue speaks for, proposed or not."""
    may_be_correction: bool = False
    """A person made it by hand, and nothing speaks against it but our own OCR or rules."""

    @property
    def title(self) -> str:
        if self.row is None:
            return self.slot.name
        row = f"{self.slot.name} row {self.row.in_outline or self.row.counted}"
        return row if self.row.is_plain else f"{row} {self.slot.column}"

    def to_json(self) -> dict[str, Any]:
        cell: dict[str, Any] = {"row": self.row.counted, "column": self.slot.column} if self.row else {}
        if self.row and self.row.in_outline:
            cell["item"] = self.row.in_outline
        return SuspectJson(
            document=self.document.name,
            field=self.slot.name,
            **cell,
            value=self.label.value,
            score=round(self.score, 2),
            reasons=list(self.reasons),
            proposed=self.proposed.value if self.proposed else None,
            page=self.places[0].page if self.places else None,
            box=list(self.places[0].box) if self.places else None,
            kept=self.kept,
        ).as_json()

    def as_json_text(self) -> str:
        return json.dumps(self.to_json(), ensure_ascii=False)
