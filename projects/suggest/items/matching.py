"""Finding the tokens that labelled rows stand for, by their boxes or else by their values."""

from collections.abc import Iterator, Sequence

from projects.suggest.items.columns import Cells
from projects.suggest.items.layout import MOST_LINES
from projects.suggest.items.lines.tokens import Token, TokenLine
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Label, Place, Row, first_printing
from schema.normalise import normalise
from schema.text import letters
from schema.values.compare import may_match
from schema.values.stored import value_of

_ALIKE = 75
"""How like the value a misread word must be, out of 100."""
_TEXT_WORTH = 2
"""What a row's whole text counts for on a line, where any other cell counts for 1."""
_ENOUGH_OF_ROW = 1.5
_REACH = 2
"""How many lines from the rest of its row a cell is looked for."""

_Labelled = list[tuple[FieldDef, Label]]
"""Some of a row's cells, each after its column."""


def match_rows(schema: Schema, table: TableDef, lines: Sequence[TokenLine], rows: Sequence[Row]) -> list[Cells]:
    """Returns each row's tokens by column. A cell that is not found among the words is left out."""
    matcher = _Matcher(schema, lines)
    labelled = [_valued_cells(table, row) for row in rows]
    matched = [matcher.by_boxes(cells) for cells in labelled]
    start = 0
    for cells, found in zip(labelled, matched, strict=True):
        found |= matcher.by_values(cells, found, start)
        start = max((tokens[-1].line.index + 1 for tokens in found.values()), default=start)
    return matched


def _valued_cells(table: TableDef, row: Row) -> _Labelled:
    cells = ((column, row.cells.get(column.name)) for column in table.columns)
    return [(column, cell) for column, cell in cells if cell and cell.value]


class _Matcher:
    """Gives each token to one cell at most."""

    def __init__(self, schema: Schema, lines: Sequence[TokenLine]) -> None:
        self._schema = schema
        self._lines = lines
        self._by_page: dict[int, list[TokenLine]] = {}
        for line in lines:
            self._by_page.setdefault(line.page, []).append(line)
        self._used: set[Token] = set()

    def by_boxes(self, cells: _Labelled) -> Cells:
        """Returns the tokens of the cells that have boxes."""
        found = {column.name: self._in_boxes(column, cell) for column, cell in cells if cell.places}
        return {name: tokens for name, tokens in found.items() if tokens}

    def by_values(self, cells: _Labelled, boxed: Cells, start: int) -> Cells:
        """Returns the tokens of the cells without boxes: near the row's `boxed` ones, or from the line `start` on."""
        unboxed = [(column, cell) for column, cell in cells if not cell.places and cell.state == "found"]
        if not unboxed:
            return {}
        home = next(iter(boxed.values()))[0].line if boxed else self._best_line(unboxed, start)
        if home is None:
            return {}
        # Text comes last, so that a description doesn't take its row's count.
        unboxed.sort(key=lambda pair: pair[0].kind == "text")
        found = {}
        for column, cell in unboxed:
            if tokens := self._near(column, cell, home):
                found[column.name] = tokens
        return found

    def _in_boxes(self, column: FieldDef, cell: Label) -> list[Token]:
        inside = (token for place in first_printing(cell.places) for token in self._tokens_at(place))
        found = [token for token in dict.fromkeys(inside) if token not in self._used]
        if column.kind != "text":
            found = self._first_saying(column, cell, found) or found
        self._used.update(found)
        return found

    def _tokens_at(self, place: Place) -> Iterator[Token]:
        for line in self._by_page.get(place.page, ()):
            box = place.box.turned(line.printed.page.turn)
            if line.box.overlap(box):
                for token in line.tokens:
                    if box.contains(*token.box.centre) or token.box.contains(*box.centre):
                        yield token

    def _best_line(self, cells: _Labelled, start: int) -> TokenLine | None:
        """Returns the first line that holds most of the row, looking just after the row before if that will do."""
        just_after = self._lines[start : start + MOST_LINES] if start else ()
        for lines in (just_after, self._lines):
            best = max(lines, key=lambda line: self._worth_on(line, cells), default=None)
            if best and self._worth_on(best, cells) >= min(len(cells), _ENOUGH_OF_ROW):
                return best
        return None

    def _worth_on(self, line: TokenLine, cells: _Labelled) -> float:
        """Returns how much of a row a line holds."""
        worth = 0.0
        for column, cell in cells:
            wanted = letters(cell.value or "")
            tokens = self._on_line(column, cell, line, wanted)
            if column.kind == "text":
                share = sum(len(token.key) for token in tokens) / max(1, len(wanted))
                worth += _TEXT_WORTH * min(share, 1)
            elif tokens:
                worth += 1
        return round(worth, 1)

    def _near(self, column: FieldDef, cell: Label, home: TokenLine) -> list[Token]:
        """Returns a cell's tokens on the lines nearest to the row's. A text may be spread over several."""
        nearby = self._lines[max(0, home.index - _REACH) : home.index + _REACH + 1]
        wanted = letters(cell.value or "")
        found: list[Token] = []
        for line in sorted(nearby, key=lambda line: (abs(line.index - home.index), -line.index)):
            tokens = self._on_line(column, cell, line, wanted)
            found += tokens
            for token in tokens:
                wanted = wanted.replace(token.key, "", 1) if token.key in wanted else wanted[len(token.key) :]
            if found and (column.kind != "text" or len(wanted) < 2):
                break
        self._used.update(found)
        return sorted(found, key=lambda token: (token.line.index, token.part.start))

    def _on_line(self, column: FieldDef, cell: Label, line: TokenLine, wanted: str) -> list[Token]:
        """Returns the line's free tokens that say the cell's value, or the `wanted` letters of its text."""
        free = [token for token in line.tokens if token not in self._used]
        return _spelling_out(wanted, free) if column.kind == "text" else self._first_saying(column, cell, free)

    def _first_saying(self, column: FieldDef, cell: Label, tokens: list[Token]) -> list[Token]:
        """Returns the first token that reads as the cell's value, alone in a list, or an empty list."""
        true = value_of(column, cell)
        for token in tokens:
            if may_match(normalise(self._schema, column, token.reading), true):
                return [token]
        return []


def _spelling_out(wanted: str, tokens: list[Token]) -> list[Token]:
    """Returns the stretch of tokens from the first to the last that is part of a text. Numbers alone don't count."""
    alike = [at for at, token in enumerate(tokens) if _is_part_of(wanted, token.key)]
    worded = {tokens[at].segment for at in alike if tokens[at].is_wordy or tokens[at].key == wanted}
    alike = [at for at in alike if tokens[at].segment in worded]
    return tokens[alike[0] : alike[-1] + 1] if alike else []


def _is_part_of(wanted: str, key: str) -> bool:
    from rapidfuzz import fuzz

    if not key or len(key) > len(wanted) + 1:
        return False
    return key in wanted or (len(key) > 3 and fuzz.partial_ratio(key, wanted) >= _ALIKE)
