"""Finding the tokens that labelled rows stand for, by their boxes or else by their values."""

from collections.abc import Sequence

from projects.suggest.items.body import MOST_LINES
from projects.suggest.items.columns import Cells
from projects.suggest.items.tokens import Token, TokenLine
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Label, Row
from schema.normalise import normalise
from schema.text import letters
from schema.values.compare import may_match
from schema.values.stored import value_of

_ALIKE = 75
"""How like the value a misread word must be, out of 100."""


def match_rows(schema: Schema, table: TableDef, lines: Sequence[TokenLine], rows: Sequence[Row]) -> list[Cells]:
    """One for each row. A cell that is not found among the words is left out."""
    matcher = _Matcher(schema, lines)
    labelled = [
        [(column, cell) for column in table.columns if (cell := row.cells.get(column.name)) and cell.value]
        for row in rows
    ]
    matched = [
        {column.name: boxed for column, cell in cells if cell.places and (boxed := matcher.boxed(column, cell))}
        for cells in labelled
    ]
    start = 0
    for cells, found in zip(labelled, matched, strict=True):
        if unboxed := [(column, cell) for column, cell in cells if not cell.places and cell.state == "found"]:
            home = next(iter(found.values()))[0].line if found else matcher.best_line(unboxed, start)
            # Typed values first, so that a description doesn't take its row's count.
            for column, cell in sorted(unboxed, key=lambda pair: pair[0].kind == "text") if home else ():
                if home and (tokens := matcher.near(column, cell, home)):
                    found[column.name] = tokens
        start = max((tokens[-1].line.index + 1 for tokens in found.values()), default=start)
    return matched


class _Matcher:
    def __init__(self, schema: Schema, lines: Sequence[TokenLine]) -> None:
        self._schema, self._lines = schema, lines
        self._used: set[Token] = set()

    def boxed(self, column: FieldDef, cell: Label) -> list[Token]:
        found = []
        for place in (place for place in cell.places if place.printing == cell.places[0].printing):
            for line in (line for line in self._lines if line.page == place.page):
                box = place.box.turned(line.printed.page.turn)
                if line.printed.row.box.overlap(box):
                    found += [
                        token
                        for token in line.tokens
                        if token not in self._used
                        and (box.contains(*token.part.box.centre) or token.part.box.contains(*box.centre))
                    ]
        found = list(dict.fromkeys(found))
        if column.kind != "text":
            found = [token for token in found if self._says(column, cell, token)][:1] or found
        self._used.update(found)
        return found

    def best_line(self, cells: Sequence[tuple[FieldDef, Label]], start: int) -> TokenLine | None:
        """The first line that holds most of the row, looking just after the row before if that will do."""

        def share(line: TokenLine) -> float:
            total = 0.0
            for column, cell in cells:
                tokens = self._on_line(column, cell, line, letters(cell.value or ""))
                size = sum(len(token.key) for token in tokens) / max(1, len(letters(cell.value or "")))
                total += 2 * min(size, 1) if column.kind == "text" else bool(tokens)
            return round(total, 1)

        for lines in (self._lines[start : start + MOST_LINES] if start else (), self._lines):
            if (best := max(lines, key=share, default=None)) and share(best) >= min(len(cells), 1.5):
                return best
        return None

    def near(self, column: FieldDef, cell: Label, home: TokenLine) -> list[Token]:
        nearby = self._lines[max(0, home.index - 2) : home.index + 3]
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
        from rapidfuzz import fuzz

        free = [token for token in line.tokens if token not in self._used]
        if column.kind != "text":
            return [token for token in free if self._says(column, cell, token)][:1]
        alike = [
            at
            for at, token in enumerate(free)
            if token.key
            and len(token.key) <= len(wanted) + 1
            and (token.key in wanted or (len(token.key) > 3 and fuzz.partial_ratio(token.key, wanted) >= _ALIKE))
        ]
        worded = {free[at].segment for at in alike if free[at].is_wordy or free[at].key == wanted}
        alike = [at for at in alike if free[at].segment in worded]
        return free[alike[0] : alike[-1] + 1] if alike else []

    def _says(self, column: FieldDef, cell: Label, token: Token) -> bool:
        return may_match(normalise(self._schema, column, token.reading), value_of(column, cell))
