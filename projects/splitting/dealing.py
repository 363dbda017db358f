"""Which of a document's labels go to which of its parts, and which checks still hold there.

A check was given for the whole file. It is kept only where the part shows all that the check rested on.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from projects.splitting.parts import Pages
from schema.fields import Schema, TableDef
from schema.labels import Entry, Label, Place, Row, TableLabel, Truth, printings, unchecked
from schema.nesting.outline import lists_of_row

_LEFT_OUT = -1
"""Stands for the part of a page that is in none."""

NO_PLACE = "it has no box to say which part it is from"
ACROSS = "it lies across a cut"
REPEATED = "it is printed in several parts"
CLASS = "the parts may be of different classes"
UNSEEN_PLACE = "nobody has checked the box that says which part it is from"
SOME_ROWS = "a row lies across a cut, or has no checked box"


class DealtPart(NamedTuple):
    pages: Pages
    entries: dict[str, Entry]
    """With their places on the part's own pages."""
    doubts: dict[str, str]
    """Why a label may not be right for this part, and so has lost any checks."""


class Deal(NamedTuple):
    parts: list[DealtPart]
    left_behind: list[str]
    """The labels that lie, wholly or in some rows, on pages that are left out."""


def deal(schema: Schema, truth: Truth, parts: Sequence[Pages]) -> Deal:
    dealer = _Dealer(truth, parts)
    for name, label in truth.fields.items():
        if name == schema.class_field:
            dealer.deal_class(name, label)
        else:
            dealer.deal_field(name, label)
    for name, table in truth.tables.items():
        dealer.deal_table(name, table, schema.table(name))
    return Deal(dealer.parts, dealer.left_behind)


class _Share(NamedTuple):
    """What one part gets of a label."""

    label: Label
    doubt: str = ""


class _Dealer:
    def __init__(self, truth: Truth, parts: Sequence[Pages]) -> None:
        self.parts = [DealtPart(pages, {}, {}) for pages in parts]
        self.left_behind: list[str] = []
        self._part_of = {page: index for index, pages in enumerate(parts) for page in pages}
        self._new_page = {page: number for pages in parts for number, page in enumerate(pages, 1)}
        boxes = Counter(index for _, label in truth.walk() for index in self._parts_of(label.places))
        del boxes[_LEFT_OUT]
        self._main = max(sorted(boxes), key=boxes.__getitem__, default=0)
        """The part that the person was labelling, going by their boxes. It gets what has none."""
        self._knows_main = bool(boxes)

    def _parts_of(self, places: Iterable[Place]) -> set[int]:
        return {self._part_of.get(place.page, _LEFT_OUT) for place in places}

    def _is_placed(self, label: Label) -> bool:
        """Whether its box settles its part. An import's boxes are guesses, and another part may print the same."""
        return label.place_checked or len(self.parts) == 1

    def _give(self, index: int, name: str, entry: Entry, doubt: str = "") -> None:
        self.parts[index].entries[name] = entry
        if doubt:
            self.parts[index].doubts[name] = doubt

    def _moved(self, label: Label, index: int, places: Iterable[Place]) -> Label:
        """Returns the label with those of the places that are in the part, on the part's pages."""
        own = tuple(self._shifted(place) for place in places if self._part_of.get(place.page) == index)
        if label.test and (cell := label.test.cell):
            is_here = self._part_of.get(cell.page) == index
            label = label.but(test=label.test.but(cell=self._shifted(cell) if is_here else None))
        return label.but(places=own)

    def _shifted(self, place: Place) -> Place:
        return place.but(page=self._new_page[place.page])

    def deal_class(self, name: str, label: Label) -> None:
        for index in range(len(self.parts)):
            self._give(index, name, self._moved(label, index, label.places).but(checks=()), CLASS)

    def deal_field(self, name: str, label: Label) -> None:
        if label.places:
            shares = self._shares(label, is_placed=self._is_placed(label))
        else:
            # What is printed nowhere in the file is not printed in a part of it either.
            holds = label.reason == "not_printed" and self._knows_main
            moved = self._moved(label, self._main, ())
            shares = {self._main: _Share(moved) if holds else _Share(moved.but(checks=()), NO_PLACE)}
        for index, share in shares.items():
            self._give(index, name, share.label, share.doubt)
        if not shares:
            self.left_behind.append(name)

    def _shares(self, label: Label, *, is_placed: bool) -> dict[int, _Share]:
        """Deals a label that has places: to each part with a whole printing, or else to the one where it starts."""
        touched = self._parts_of(label.places)
        if touched == {_LEFT_OUT}:
            return {}
        if len(touched) == 1:
            (index,) = touched
            moved = self._moved(label, index, label.places)
            if label.checks and not is_placed:
                return {index: _Share(moved.but(checks=()), UNSEEN_PLACE)}
            return {index: _Share(moved)}
        whole: dict[int, list[Place]] = defaultdict(list)
        for printing in printings(label.places) if label.state == "found" else ():
            index, *others = self._parts_of(printing)
            if not others and index != _LEFT_OUT:
                whole[index] += printing
        if not whole:
            first = min(touched - {_LEFT_OUT})
            return {first: _Share(self._moved(label, first, label.places).but(checks=()), ACROSS)}
        return {index: self._repeated(label, index, places) for index, places in whole.items()}

    def _repeated(self, label: Label, index: int, places: Sequence[Place]) -> _Share:
        """Keeps the checks of those who looked at every place, unless this part prints another text."""
        is_same = any(place.text in (None, label.printed, label.value) for place in places)
        checks = tuple(check for check in label.checks if check.place and is_same)
        return _Share(self._moved(label, index, places).but(checks=checks), "" if checks == label.checks else REPEATED)

    def deal_table(self, name: str, table: TableLabel, definition: TableDef | None) -> None:
        if not table.rows:
            empty = table.but(grids=())
            if self._knows_main:
                self._give(self._main, name, empty)
            else:
                self._give(self._main, name, unchecked(empty), NO_PLACE)
            return
        rows, unsure = self._deal_rows(table.rows, definition)
        if rows.pop(_LEFT_OUT, None):
            self.left_behind.append(name)
        for index, own in rows.items():
            grids = (grid for grid in table.grids if self._part_of.get(grid.page) == index)
            shifted = tuple(grid.but(page=self._new_page[grid.page]) for grid in grids)
            # A row that may belong elsewhere leaves open, in every part, whether these are all the rows.
            label = table.but(rows=tuple(own), grids=shifted, checks=() if unsure else table.checks)
            self._give(index, name, label, SOME_ROWS if unsure else "")

    def _deal_rows(self, rows: Sequence[Row], definition: TableDef | None) -> tuple[dict[int, list[Row]], bool]:
        """Returns each part's rows, and whether any row's part is in doubt."""
        touched = [self._parts_of(row.places) for row in rows]
        above, below = _latest(touched), _latest(touched[::-1])[::-1]
        dealt: dict[int, list[Row]] = defaultdict(list)
        unsure = False
        parent_part = None
        for row, own, before, after in zip(rows, touched, above, below, strict=True):
            is_sure = len(own) == 1 or (not own and len(before) == 1 and before == after)
            home = min((own or before or after or {self._main}), key=lambda index: (index == _LEFT_OUT, index))
            if own and self._has_only_guessed_places(row):
                is_sure = False
            if not own and not is_sure and home == _LEFT_OUT:
                home = self._main
            if definition and definition.lists:
                if parent_part is None or "" in lists_of_row(definition, row):
                    parent_part = home
                is_sure = is_sure and home == parent_part
            unsure = unsure or not is_sure
            for index, cells in self._cells(row, home, is_sure).items():
                dealt[index].append(row.but(cells=cells))
        return dealt, unsure

    def _has_only_guessed_places(self, row: Row) -> bool:
        checked = [cell for cell in row.cells.values() if cell.checks]
        return bool(checked) and not any(map(self._is_placed, checked))

    def _cells(self, row: Row, home: int, is_sure: bool) -> dict[int, dict[str, Label]]:
        """Returns a row's cells by part. Those with no box stay with the row's start."""
        cells: dict[int, dict[str, Label]] = defaultdict(dict)
        for column, cell in row.cells.items():
            shares = self._shares(cell, is_placed=is_sure) if cell.places else {home: _Share(cell)}
            for index, share in (shares or {_LEFT_OUT: _Share(cell)}).items():
                cells[index][column] = share.label if is_sure else share.label.but(checks=())
        return cells or {home: {}}


def _latest(touched: Sequence[set[int]]) -> list[set[int]]:
    """Returns, for each row, the parts of the last row up to it that has a box."""
    latest: list[set[int]] = []
    for own in touched:
        latest.append(own or (latest[-1] if latest else own))
    return latest
