"""What a tile stands for, and what checking it stores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from projects.editing.suggestions import Suggestion
from projects.editing.warnings import label_warnings, sum_warnings
from projects.store.queries.by_field import FieldOrColumn, Spot
from schema.documents import Document
from schema.fields import FieldDef, Schema
from schema.labels import Changes, Label, Place, Truth, first_printing
from schema.nesting.numbering import row_numbers
from schema.nesting.tidying import with_cells_replaced
from schema.normalise import Value
from schema.values.readings import ReadingChoices
from schema.words import PageWords

EXTRA_FIELDS = FieldOrColumn("")
"""Stands for every field that was added to a single document. Its spots name a field in place of a row."""


def targets(schema: Schema) -> dict[FieldOrColumn, FieldDef]:
    columns = {FieldOrColumn(table.name, column.name): column for table in schema.tables for column in table.columns}
    return {FieldOrColumn(field.name): field for field in schema.fields} | columns


@dataclass(frozen=True)
class TileItem:
    schema: Schema
    """In the document's locale."""
    document: Document
    truth: Truth
    target: FieldOrColumn
    field: FieldDef
    row: str = ""
    is_extra: bool = False
    suggestion: Suggestion | None = None
    """Only while there is no label."""
    waiting: bool = False
    """For a suggestion."""
    warnings: tuple[str, ...] = ()
    rejected: bool = False

    @property
    def spot(self) -> Spot:
        return self.document.id, self.target.name if self.is_extra else self.row

    @property
    def _position(self) -> int | None:
        table = self.truth.tables.get(self.target.name)
        return next((at for at, row in enumerate(table.rows if table else (), 1) if row.id == self.row), None)

    @property
    def row_number(self) -> str:
        """What the Label tab calls its row."""
        name, position = self.target.name, self._position
        return row_numbers(self.schema.table(name), self.truth.rows(name))[position - 1] if position else ""

    @property
    def is_gone(self) -> bool:
        """Whether its row was removed after it was listed."""
        return bool(self.row) and self._position is None

    @property
    def stored(self) -> Label | None:
        if number := self._position:
            return self.truth.tables[self.target.name].rows[number - 1].cells.get(self.target.column)
        return self.truth.fields.get(self.target.name)

    @property
    def is_open(self) -> bool:
        return not (self.stored and self.stored.settled) or bool(self.to_choose)

    @property
    def label(self) -> Label | None:
        return self.stored or (self.suggestion.label if self.suggestion else None)

    @property
    def places(self) -> tuple[Place, ...]:
        """The places that the tile enlarges: one printing, on one page."""
        label = self.label
        if not (label and label.value and label.places) or label.places[0].page > len(self.document.pages):
            return ()
        return tuple(first_printing(label.places, one_page=True))

    @property
    def shows_every_place(self) -> bool:
        return self.label is not None and self.places == self.label.places

    @cached_property
    def readings(self) -> ReadingChoices:
        return ReadingChoices(self.schema, self.truth)

    @cached_property
    def to_choose(self) -> tuple[Value, ...]:
        """Both readings, if nothing may check it until a person has chosen one."""
        return self.readings.to_choose(self.field, self.label)

    def checked_by(self, who: str, *, place: bool = True) -> Label:
        assert self.label
        return self.label.checked_by(who, place=place and self.shows_every_place)

    def find_warnings(self, pages: Sequence[PageWords]) -> tuple[str, ...]:
        if (label := self.label) is None:
            return ()
        truth = self.truth if self.stored else self.truth.changed({self.target.name: label})
        here = (self.target.name, self.row, self.target.column)
        sums = [warning.text for warning in sum_warnings(self.schema, truth, pages) if warning[:3] == here]
        return (*label_warnings(self.schema, self.field, label, pages, self.readings), *sums)


def changes(labelled: Sequence[tuple[TileItem, Label]]) -> Changes:
    """Gives items of one document their new labels."""
    truth, target = labelled[0][0].truth, labelled[0][0].target
    if not target.column:
        return {
            item.target.name: label.but(test=item.stored.test) if item.stored else label for item, label in labelled
        }
    table, cells = labelled[0][0].schema.table(target.name), {item.row: label for item, label in labelled}
    return {target.name: with_cells_replaced(table, truth.tables[target.name], target.column, cells)}
