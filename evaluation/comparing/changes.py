"""What one run fixed or broke against another. Cells and rows are counted, and found again when they are listed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from evaluation.comparing.cells import CELLS, ROWS, TableScope, counted_tables
from evaluation.comparing.counted import RIGHT
from evaluation.comparing.items import ItemChange, lost
from evaluation.scoring.outcomes import DocumentScore


class ValueChange(NamedTuple):
    """A field of one document that one run has right and the other not."""

    before: DocumentScore
    after: DocumentScore
    field: str

    @property
    def row(self) -> str:
        """The row of the matrix in which the field is counted."""
        return self.after.row(self.field)


@dataclass(frozen=True)
class Changes:
    """All that the later run fixed or, without `to_right`, all that it broke."""

    both: Sequence[tuple[DocumentScore, DocumentScore]]
    """Each shared document's earlier and later score."""
    to_right: bool

    @cached_property
    def documents(self) -> list[DocumentScore]:
        """Those that became complete, or stopped being so."""
        return [new for old, new in self.both if bool(old.complete) != bool(new.complete) == self.to_right]

    @cached_property
    def values(self) -> list[ValueChange]:
        return [ValueChange(old, new, name) for old, new in self.both for name in self.fields_in(old, new)]

    @cached_property
    def by_field(self) -> Counter[str]:
        return Counter(change.row for change in self.values)

    @cached_property
    def by_scope(self) -> Counter[TableScope]:
        """How many cells of each column changed, and how many rows of each table were found or lost, came or went."""
        items = (each.item for scope in (CELLS, ROWS) for both in self.both for each in self.items_in(*both, scope))
        return Counter(item.scope for item in items)

    def count(self, scope: TableScope) -> int:
        return sum(number for own, number in self.by_scope.items() if scope.holds(own.table or "", own.column))

    def fields_in(self, old: DocumentScore, new: DocumentScore) -> Iterator[str]:
        """Yields the names of one document's values that changed."""
        for name, verdict in new.verdicts.items():
            is_right = verdict.outcome in RIGHT
            if is_right == self.to_right and name in old.verdicts and (old.verdicts[name].outcome in RIGHT) != is_right:
                yield name

    def items_in(self, old: DocumentScore, new: DocumentScore, scope: TableScope) -> list[ItemChange]:
        """Returns one document's cells or rows that changed."""
        if not counted_tables(new):
            return []
        if self.to_right:
            changes = [ItemChange(each.after, each.before) for each in lost(new, old, scope)]
        else:
            changes = lost(old, new, scope)
        if scope.table is None:
            return changes
        return [each for each in changes if scope.holds(each.item.table, each.item.column)]
