"""The model of one table. The rules draft its rows, and the checked documents most like this one correct the draft."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from heapq import nlargest
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from projects.editing.levels import fullest_level, rows_in
from projects.suggest.items.cells import apart_from, cell_label
from projects.suggest.items.columns import ONE_TOKEN_KINDS, Cells, as_printed, fits, roles_of
from projects.suggest.items.counts import missed_count
from projects.suggest.items.draft import DraftRows, draft_rows
from projects.suggest.items.features import Features, vocabulary
from projects.suggest.items.layout import TableLayout
from projects.suggest.items.lines.tokens import Token, TokenLine, top_down
from projects.suggest.items.matching import match_rows
from projects.suggest.items.row_reader import NO_COLUMN
from schema.fields import Schema, TableDef
from schema.labels import Label, Row

if TYPE_CHECKING:
    from projects.suggest.items.tagger import Examples

_NEIGHBOURS = 30
"""How many taught documents a proposal learns from, which bounds its time."""
_MOST_TAUGHT_TOKENS = 400
"""Of one document."""
_LEAST_WEIGHT, _WEIGHT_OF_LIKENESS = 0.2, 4
"""What a taught document counts for, and what it gains if it has just the same words."""
_SHOWN_BY_PERSON = 2.0
"""More than any chance, since what a person did on this document outweighs what was done on others."""


class _Tag(NamedTuple):
    column: str
    chance: float


_Tags = dict[Token, _Tag]


class _TaughtDocument(NamedTuple):
    words: frozenset[int]
    tokens: "Examples"
    """Each token's column."""
    starts: "Examples"
    """Of the lines with cells: whether each starts a row."""
    has_rows: bool
    headings: frozenset[str]


_Weighted = list[tuple[_TaughtDocument, float]]


class ItemModel:
    def __init__(self, schema: Schema, table: TableDef) -> None:
        self.schema = schema
        self.table = fullest_level(table)
        self._as_printed = as_printed(self.table)
        self._classes = [NO_COLUMN, *(column.name for column in self.table.columns)]
        self._taught: dict[Hashable, _TaughtDocument] = {}

    @property
    def headings(self) -> set[str]:
        """What stood over its rows in the taught documents."""
        return {heading for taught in self._taught.values() for heading in taught.headings}

    def layout(self, schema: Schema, lines: list[TokenLine], rows: Sequence[Row] = ()) -> TableLayout:
        """Returns a document's lines with these labelled rows found among them. `schema` is in its locale."""
        matched = match_rows(schema, self.table, lines, rows_in(self.table.columns, rows))
        given = [cells for cells in matched if cells]
        return TableLayout(schema, self._as_printed, roles_of(schema, self._as_printed, given), lines, given)

    def teach(
        self,
        key: Hashable,
        layout: TableLayout,
        rows: Sequence[Row],
        matched: Sequence[Cells],
        headings: frozenset[str],
    ) -> None:
        """Learns from a document's rows and their tokens, unless the words lack most of them."""
        printed = sum(cell.state == "found" for row in rows_in(self.table.columns, rows) for cell in row.cells.values())
        if 2 * sum(map(len, matched)) >= printed:
            self._taught[key] = self._taught_document(layout, matched, headings)

    def forget(self, key: Hashable) -> None:
        self._taught.pop(key, None)

    def propose(self, layout: TableLayout, given: Sequence[Row]) -> tuple[tuple[Row, ...] | None, set[TokenLine]]:
        """Returns the rows besides those given, and their lines. None is no opinion, and empty says: no more."""
        nearest = self._nearest(layout.lines)
        tags, groups = self._corrected(layout, nearest) if nearest else _drafted(layout)
        found = [_cells(layout, group, tags) for group in groups]
        new = [cells for group, cells in zip(groups, found, strict=True) if _is_likely_and_new(layout, group, cells)]
        rows = [self._row(layout, cells, found, "learned" if nearest else "rules") for cells in new]
        if proposed := apart_from(rows, given):
            return proposed, set(_lines_of(tags))
        return () if _has_no_more(layout, groups, nearest) else None, set()

    def _row(self, layout: TableLayout, cells: Cells, rows: Sequence[Cells], source: str) -> Row:
        """Returns the labels of one of the rows, with a count that OCR missed as an inferred cell."""
        labels: dict[str, Label | None] = {}
        quantity = layout.roles.quantity
        for column in self.table.columns:
            if column.name in cells:
                labels[column.name] = cell_label(layout.schema, column, cells[column.name], source)
            elif quantity and column.name == quantity.name and (count := missed_count(layout.roles, cells, rows)):
                labels[column.name] = Label(state="inferred", value=str(count), origin="accepted", source=source)
        return Row(cells={name: label for name, label in labels.items() if label})

    def _taught_document(
        self, layout: TableLayout, matched: Sequence[Cells], headings: frozenset[str]
    ) -> _TaughtDocument:
        draft = draft_rows(layout)
        features = Features(layout, draft)
        chosen: dict[Token, str] = {}
        for name, tokens in chain.from_iterable(cells.items() for cells in matched):
            chosen.update(dict.fromkeys(tokens, name))
        filled = {token.line for token in chosen}
        kept = _round_the_ends(layout.lines, filled | draft.anchors)
        in_rows = [line for line in kept if line in filled]
        starts = {_first_line(cells) for cells in matched if cells}
        return _TaughtDocument(
            vocabulary(layout.lines),
            self._token_examples(features, draft, kept, chosen),
            _line_examples(features, draft, in_rows, starts),
            has_rows=bool(matched),
            headings=headings,
        )

    def _token_examples(
        self, features: Features, draft: DraftRows, lines: Sequence[TokenLine], chosen: Mapping[Token, str]
    ) -> "Examples":
        from projects.suggest.items.tagger import Examples

        tokens = _tokens_of(lines)
        return Examples.of(
            [each for line in lines for each in features.of_tokens(line)],
            [self._classes.index(draft.columns.get(token, NO_COLUMN)) for token in tokens],
            [self._classes.index(chosen.get(token, NO_COLUMN)) for token in tokens],
        )

    def _nearest(self, lines: Sequence[TokenLine]) -> _Weighted:
        """Returns the taught documents most like this one, each with its weight. Among equals the latest come first."""
        words = vocabulary(lines)

        def likeness(taught: _TaughtDocument) -> float:
            shared = len(words & taught.words)
            return shared / (len(words) + len(taught.words) - shared or 1)

        nearest = nlargest(_NEIGHBOURS, reversed(self._taught.values()), key=likeness)
        return [(taught, _LEAST_WEIGHT + _WEIGHT_OF_LIKENESS * likeness(taught)) for taught in nearest]

    def _corrected(self, layout: TableLayout, nearest: _Weighted) -> tuple[_Tags, list[list[TokenLine]]]:
        """Returns the tokens' columns and the rows' lines, as the taught documents correct the draft."""
        from projects.suggest.items.tagger import chances

        draft = draft_rows(layout)
        features = Features(layout, draft)
        asked = self._token_examples(features, draft, layout.lines, {})
        of_columns = chances([(taught.tokens, weight) for taught, weight in nearest], asked, len(self._classes))
        tags: _Tags = {}
        for token, own in zip(_tokens_of(layout.lines), of_columns, strict=True):
            if token in draft.shown:
                tag = _Tag(draft.columns[token], _SHOWN_BY_PERSON)
            else:
                tag = _Tag(self._classes[own.argmax()], float(own.max()))
            if tag.column != NO_COLUMN and token.line not in layout.claims.taken:
                tags[token] = tag
        filled = _lines_of(tags)
        asked = _line_examples(features, draft, filled, set())
        of_starts = chances([(taught.starts, weight) for taught, weight in nearest], asked, 2)
        starts = {line for line, (_, chance) in zip(filled, of_starts, strict=True) if chance > 0.5}
        return tags, _split_at(starts, filled)


def _drafted(layout: TableLayout) -> tuple[_Tags, list[list[TokenLine]]]:
    """Returns the tokens' columns and the rows' lines by the rules alone."""
    draft = draft_rows(layout)
    tags = {token: _Tag(name, 1.0) for token, name in draft.columns.items() if name != NO_COLUMN}
    filled = _lines_of(tags)
    return tags, _split_at(_drafted_starts(draft, filled), filled)


def _has_no_more(layout: TableLayout, groups: list[list[TokenLine]], nearest: _Weighted) -> bool:
    """Returns whether finding no new row means that there is none.

    It does if the table was found by its given rows, or if the likest taught document has no rows.
    """
    if layout.given and groups:
        return True
    return bool(nearest) and not nearest[0][0].has_rows


def _line_examples(
    features: Features, draft: DraftRows, lines: Sequence[TokenLine], starts: set[TokenLine]
) -> "Examples":
    from projects.suggest.items.tagger import Examples

    drafted = _drafted_starts(draft, lines)
    return Examples.of(
        [features.of_line(line) for line in lines],
        [line in drafted for line in lines],
        [line in starts for line in lines],
    )


def _cells(layout: TableLayout, lines: Sequence[TokenLine], tags: _Tags) -> Cells:
    tagged = [token for token in _tokens_of(lines) if token in tags]
    cells = {}
    for column in layout.table.columns:
        if tokens := [token for token in tagged if tags[token].column == column.name and fits(column, token)]:
            is_single = column.kind in ONE_TOKEN_KINDS
            cells[column.name] = [max(tokens, key=lambda token: tags[token].chance)] if is_single else tokens
    return cells


def _is_likely_and_new(layout: TableLayout, lines: Sequence[TokenLine], cells: Cells) -> bool:
    """Returns whether the cells make a row that is not yet labelled. A stray number is none where rows have words."""
    text = layout.roles.text
    is_likely = len(cells) > 1 or (bool(cells) and (text is None or text.name in cells))
    return is_likely and layout.given_lines.isdisjoint(lines)


def _tokens_of(lines: Iterable[TokenLine]) -> list[Token]:
    return [token for line in lines for token in line.tokens]


def _lines_of(tokens: Iterable[Token]) -> list[TokenLine]:
    return top_down({token.line for token in tokens})


def _first_line(cells: Cells) -> TokenLine:
    return top_down(tokens[0].line for tokens in cells.values())[0]


def _split_at(starts: set[TokenLine], lines: Sequence[TokenLine]) -> list[list[TokenLine]]:
    groups: list[list[TokenLine]] = []
    for line in lines:
        if line in starts or not groups:
            groups.append([])
        groups[-1].append(line)
    return groups


def _drafted_starts(draft: DraftRows, lines: Sequence[TokenLine]) -> set[TokenLine]:
    """Returns, of these lines, the first in each of the draft's rows, and those that are in none."""
    top_of = {line: row[0] for row in draft.rows for line in row}
    firsts: dict[TokenLine, TokenLine] = {}
    for line in lines:
        firsts.setdefault(top_of.get(line, line), line)
    return set(firsts.values())


def _round_the_ends(lines: Sequence[TokenLine], in_table: set[TokenLine]) -> list[TokenLine]:
    """Returns the lines nearest to the table's start and end, as many as one document may teach."""
    indices = [line.index for line in in_table] or [0]
    first, last = min(indices), max(indices)
    kept = []
    room = _MOST_TAUGHT_TOKENS
    for line in sorted(lines, key=lambda line: min(abs(line.index - first), abs(line.index - last))):
        room -= len(line.tokens)
        if room < 0:
            break
        kept.append(line)
    return top_down(kept)
