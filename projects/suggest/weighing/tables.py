"""A table's rows, from the learner's and from what the runs say: row by row, and cell by cell where rows pair."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha1
from typing import NamedTuple

from projects.editing.levels import outer_list
from projects.editing.suggestions import Suggestion, WeighedTable
from projects.pairing.row_pairing import paired_items
from projects.pairing.row_weights import ReadRow
from projects.suggest.weighing.ballot import IF_UNSEEN, Side, Vote, as_suggestions, cast, miss_rate, weigh
from projects.suggest.weighing.hearing import Heard, Say, label_from
from projects.suggest.weighing.placing import ReadPages
from projects.suggest.weighing.record import MissRates
from projects.suggest.weighing.voters import RULES, Voter, strength, worth
from schema.answers import Answer
from schema.errors import Refusal
from schema.fields import FieldDef, TableDef
from schema.labels import Label, Row
from schema.nesting.numbering import holds_values
from schema.nesting.outline import lists_above
from schema.nesting.tidying import tidied
from schema.page.row_places import row_places
from schema.values.stored import row_answers
from schema.values.verdicts import NO_ANSWER

_LEARNER_AT_BEST = 0.8
"""The share of its cells that the learner has right once it is fully trusted.

Its rows come with no confidence, so its trust stands in for that too.
"""


class _Witness(NamedTuple):
    voter: Voter
    rows: Sequence[ReadRow]
    unasked: set[str]
    """Columns."""
    own_rate: float | None = None
    """The learner's miss rate. A run's is in the record."""


@dataclass
class _Item:
    """An item of the table or of a list inside it, as all who have it give it."""

    within: str
    given_by: list[_Witness] = field(default_factory=list)
    lacked_by: list[_Witness] = field(default_factory=list)
    cells: dict[str, list[Side]] = field(default_factory=dict)
    """Each column's values, the likeliest first."""

    @property
    def row(self) -> Row:
        best = {name: sides[0].label for name, sides in self.cells.items()}
        return Row(id="", cells={name: label for name, label in best.items() if label.value}, starts=(self.within,))


class TableWeighing:
    def __init__(self, document: ReadPages, table: TableDef, rates: MissRates) -> None:
        self._document, self._schema, self._table, self._rates = document, document.schema, table, rates

    def weighed(
        self, runs: Sequence[Heard], learned: Sequence[Row], trust: float
    ) -> tuple[tuple[Row, ...], WeighedTable] | None:
        """Returns the rows that most weight is for and how they came about, unless no run has a say."""
        name = self._table.name
        witnesses = [
            _Witness(heard.voter, heard.tables[name], heard.unasked.columns_of(name))
            for heard in runs
            if name in heard.tables
        ]
        if not witnesses:
            return None
        witnesses += self._learner(learned, trust)
        witnesses.sort(key=lambda witness: self._miss_rate(witness, "row"))
        items: list[_Item] = []
        for witness in witnesses:
            with suppress(Refusal):  # too many rows to pair
                items = self._joined(items, witness)
        items = list(self._upheld(items, witnesses))
        self._place(items)
        return self._proposal(items, witnesses)

    def _learner(self, rows: Sequence[Row], trust: float) -> list[_Witness]:
        """Returns the learner as a witness. It has no say in an outline, since it knows nothing of parents."""
        source = next((cell.source for row in rows for cell in row.cells.values()), None)
        if source is None or self._table.lists:
            return []
        answers = [row_answers(self._table, row.cells) for row in rows]
        return [_Witness(RULES._replace(name=source), answers, set(), 1 - _LEARNER_AT_BEST * trust**2)]

    def _miss_rate(self, witness: _Witness, say: Say, column: str = "", answer: Answer = NO_ANSWER) -> float:
        return witness.own_rate or miss_rate(self._rates, witness.voter, say, (self._table.name, column), answer)

    def _joined(self, items: list[_Item], witness: _Witness) -> list[_Item]:
        """Returns the items with one more witness's: each joins the one that it pairs with, or stands alone."""
        joined = []
        for within, own, theirs in paired_items(self._schema, self._table, [each.row for each in items], witness.rows):
            item = items[own - 1] if own else _Item(within)
            if theirs:
                self._hear(item, witness, witness.rows[theirs - 1])
            joined.append(item)
        return joined

    def _hear(self, item: _Item, witness: _Witness, row: ReadRow) -> None:
        item.given_by.append(witness)
        for column in self._table.columns_within(item.within):
            answer = row.get(column.name, NO_ANSWER)
            if not (answer.wrong_shape or column.name in witness.unasked):
                label = label_from(self._schema, column, answer)
                rate = self._miss_rate(witness, "value" if label.value else "none", column.name, answer)
                sides = item.cells.setdefault(column.name, [])
                cast(column, Vote(witness.voter, label, rate), sides)
                if len(sides) > 1:
                    sides.sort(key=lambda side: -side.odds)

    def _upheld(self, items: list[_Item], witnesses: list[_Witness]) -> Iterator[_Item]:
        """Yields the items that no more weight is against than for. Only those who have its parent have a say."""
        holders = {0: witnesses}
        for item in items:
            depth = len(lists_above(self._table, item.within))
            voters = {witness.voter for witness in item.given_by}
            item.lacked_by = [witness for witness in holders[depth] if witness.voter not in voters]
            is_backed = self._strength(item.given_by) >= self._strength(item.lacked_by)
            is_upheld = is_backed and bool(holders[depth])
            holders[depth + 1] = item.given_by if is_upheld else []
            if is_upheld:
                yield item

    def _strength(self, witnesses: Sequence[_Witness]) -> float:
        return strength((worth(self._miss_rate(each, "row")), each.voter) for each in witnesses)

    def _place(self, items: list[_Item]) -> None:
        """Lets the page speak where readers differ, and then places each cell's likeliest value in its row."""
        for item in items:
            for column, sides in self._columns(item):
                if len(sides) > 1:
                    self._look_for(column, sides)
        placed = row_places(self._schema, self._table, self._document.pages, [item.row for item in items])
        for item, row in zip(items, placed, strict=True):
            for column, sides in self._columns(item):
                best = sides[0]
                if best.given_places:
                    best.label = best.label.but(places=best.given_places)
                elif best.label.value:
                    self._document.settle(column, best, row.cells[column.name])
                self._weigh(item, column)

    def _weigh(self, item: _Item, column: FieldDef) -> None:
        """Gives a cell's values their chances. Whoever lacks the row is against its cell."""
        sides = item.cells[column.name]
        for witness in item.lacked_by if sides[0].label.value else ():
            cast(column, Vote(witness.voter, Label.absent(), self._miss_rate(witness, "row")), sides)
        weigh(sides, self._rates, (self._table.name, column.name))

    def _look_for(self, column: FieldDef, sides: list[Side]) -> None:
        """Puts a value that is printed before one that isn't, where they are close enough for that to decide."""
        if sides[0].odds * IF_UNSEEN < sides[1].odds:
            for side in sides:
                trial = replace(side)  # which printing is this row's is for the row to say
                self._document.place(column, trial)
                side.is_unseen = trial.is_unseen
            sides.sort(key=lambda side: -side.odds)

    def _columns(self, item: _Item) -> list[tuple[FieldDef, list[Side]]]:
        return [(column, item.cells[column.name]) for column in self._table.columns if column.name in item.cells]

    def _proposal(self, items: list[_Item], witnesses: list[_Witness]) -> tuple[tuple[Row, ...], WeighedTable]:
        rows, cells, seen = [], {}, Counter[str]()
        for within, ranked in self._as_rows(items):
            best = {name: each[0].label for name, each in ranked.items() if each[0].label.value}
            row_id = _lasting_id(best, seen)
            rows.append(Row(id=row_id, cells=best, starts=(within,) if self._table.lists else ()))
            cells[row_id] = ranked
        none_by = tuple(witness.voter.name for witness in witnesses if not witness.rows)
        return tidied(self._table, rows), WeighedTable(cells=cells, none_by=none_by)

    def _as_rows(self, items: list[_Item]) -> list[tuple[str, dict[str, tuple[Suggestion, ...]]]]:
        """Returns each row's list and cells. The first of an item's bare values stands in the item's own row."""
        rows: list[tuple[str, dict[str, tuple[Suggestion, ...]]]] = []
        for item in items:
            ranked = {name: as_suggestions(sides) for name, sides in item.cells.items()}
            is_bare = bool(item.within) and holds_values(self._table, item.within)
            if is_bare and rows[-1][0] == outer_list(self._table, item.within) and not ranked.keys() & rows[-1][1]:
                rows[-1][1].update(ranked)
            else:
                rows.append((item.within, ranked))
        return rows


def _lasting_id(cells: dict[str, Label], seen: Counter[str]) -> str:
    """Returns an id that follows from a row's values and places, so that it stays when more answers arrive."""
    content = repr([(name, label.value, label.places[:1]) for name, label in cells.items()])
    seen[content] += 1
    return sha1(f"{content}{seen[content]}".encode()).hexdigest()[:12]
