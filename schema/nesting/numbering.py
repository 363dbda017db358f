"""Where each row stands in its table's outline: its number, such as 2.3, its parent and what lies beneath it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from schema.fields import TableDef
from schema.labels import Row
from schema.members import ListDef
from schema.nesting.outline import OutlineItem, lists_of_row, outline
from schema.per_row import per_row


@dataclass(eq=False)
class NumberedItem:
    list_name: str
    row: int
    numbers: tuple[int, ...]
    parent: "NumberedItem | None"
    children: list["NumberedItem"]

    @property
    def number(self) -> str:
        return ".".join(map(str, self.numbers))

    def family(self) -> Iterator["NumberedItem"]:
        """Yields itself and every item beneath it."""
        yield self
        for child in self.children:
            yield from child.family()

    def lineage(self) -> list["NumberedItem"]:
        """Returns the items that it lies in, outermost first, and then itself."""
        return [*self.parent.lineage(), self] if self.parent else [self]


class NumberedRows:
    items: list[NumberedItem]
    """The table's own."""
    started: list[list[NumberedItem]]
    """The items that each row starts, outermost first. Both lists are shared, so don't change them."""

    def __init__(self, table: TableDef, rows: Sequence[Row]) -> None:
        self.table, self.rows = table, rows
        lists = per_row(rows, lambda row: frozenset(lists_of_row(table, row)), table)
        self.items, self.started = _numbered(table.lists, tuple(lists))

    def item(self, at: int, list_name: str) -> NumberedItem | None:
        """Returns the item of this list that a row starts or lies in."""
        around = (each for item in self.started[at] for each in item.lineage())
        return next((each for each in around if each.list_name == list_name), None)

    def main_item(self, at: int) -> NumberedItem | None:
        """Returns the innermost item that a row starts, passing over plain values that stand beside their owner."""
        started = self.started[at]
        objects = [item for item in started if not holds_values(self.table, item.list_name)]
        return next(reversed(objects or started), None)

    def number(self, at: int) -> str:
        item = self.main_item(at)
        return item.number if item else ""

    def parents(self) -> dict[str, str]:
        """Returns the id of the row that each row lies under, by its own id. It is empty at the top."""
        above = (items[0].parent if items else None for items in self.started)
        return {row.id: self.rows[item.row].id if item else "" for row, item in zip(self.rows, above, strict=True)}


@lru_cache(maxsize=4)  # an edit asks several times, and seldom changes the outline
def _numbered(
    lists: tuple[ListDef, ...], rows: tuple[frozenset[str], ...]
) -> tuple[list[NumberedItem], list[list[NumberedItem]]]:
    started: list[list[NumberedItem]] = [[] for _ in rows]

    def numbered(name: str, items: list[OutlineItem], parent: NumberedItem | None) -> list[NumberedItem]:
        result = []
        for number, item in enumerate(items, 1):
            own = NumberedItem(name, item.row, (*parent.numbers, number) if parent else (number,), parent, [])
            started[item.row].append(own)
            for inner, children in item.inner.items():
                own.children += numbered(inner, children, own)
            result.append(own)
        return result

    return numbered("", outline(TableDef.model_construct(lists=lists), rows), None), started


def holds_values(table: TableDef, list_name: str) -> bool:
    """Returns whether a list's items are bare values."""
    return table.list_named(list_name).plain and not table.lists_within(list_name)


def heads_objects(table: TableDef, list_name: str) -> bool:
    """Returns whether a list's items are parents, which have more inside them than lists of bare values."""
    return not all(holds_values(table, inner.name) for inner in table.lists_within(list_name))


def lists_from(table: TableDef, list_name: str = "") -> list[str]:
    """Returns this list and all inside it, each before its own. Those of bare values come next to their owner."""
    inner = sorted(table.lists_within(list_name), key=lambda each: not holds_values(table, each.name))
    return [list_name, *(name for each in inner for name in lists_from(table, each.name))]


def row_numbers(table: TableDef | None, rows: Sequence[Row]) -> list[str]:
    """Returns what each row is called: 3 in a flat table, and 2.3 in an outline."""
    if not (table and table.lists):
        return [str(number) for number in range(1, len(rows) + 1)]
    return list(map(NumberedRows(table, rows).number, range(len(rows))))
