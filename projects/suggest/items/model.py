"""The model of one table. The rules draft its rows, and the checked documents most like this one correct the draft."""

from collections.abc import Hashable, Mapping, Sequence
from heapq import nlargest
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from projects.suggest.items.body import TableLayout
from projects.suggest.items.cells import apart_from, cell_label
from projects.suggest.items.columns import fits, roles_of
from projects.suggest.items.features import Features, vocabulary
from projects.suggest.items.matching import match_rows
from projects.suggest.items.rules import NO_COLUMN, DraftRows, draft_rows
from projects.suggest.items.tokens import Token, TokenLine, token_lines
from schema.fields import Schema, TableDef
from schema.labels import Label, Row, TableLabel
from schema.locale.localising import locale_of
from schema.locales import Locale
from schema.values.stored import value_of
from schema.words import PageWords

if TYPE_CHECKING:
    from projects.suggest.items.tagger import Examples

NEIGHBOURS = 30
"""How many taught documents a proposal learns from, which bounds its time."""
LESSON_TOKENS = 400
_NO_FIELDS: Mapping[str, Label] = MappingProxyType({})

_Tags = dict[Token, tuple[str, float]]
"""Each token's column, and the chance of it."""


class _Lesson(NamedTuple):
    words: frozenset[int]
    tokens: "Examples"
    starts: "Examples"
    """Of the lines with cells: whether each starts a row."""
    has_rows: bool


class ItemModel:
    def __init__(self, schema: Schema, table: TableDef) -> None:
        self._schema, self._table = schema, table
        self._classes = [NO_COLUMN, *(column.name for column in table.columns)]
        self._examples: dict[Hashable, _Lesson] = {}

    def teach(self, key: Hashable, pages: Sequence[PageWords], label: TableLabel, locale: Locale | None = None) -> None:
        """Replaces the key's earlier lesson. Rows that are mostly not among the words teach nothing."""
        from projects.suggest.items.tagger import Examples

        self.forget(key)
        schema = self._schema.in_locale(locale or locale_of(pages))
        lines = token_lines(schema, pages)
        matched = match_rows(schema, self._table, lines, label.rows)
        printed = sum(cell.state == "found" for row in label.rows for cell in row.cells.values())
        if not lines or 2 * sum(map(len, matched)) < printed:
            return
        layout = TableLayout(schema, self._table, roles_of(schema, self._table), lines)
        draft = draft_rows(layout)
        features = Features(layout, draft)
        chosen = {token: name for cells in matched for name, tokens in cells.items() for token in tokens}
        starts = {min((cell[0].line for cell in cells.values()), key=_index) for cells in matched if cells}
        filled = {token.line for token in chosen}
        kept = _telling(lines, filled | draft.anchors)
        tokens = [token for line in kept for token in line.tokens]
        in_rows = [line for line in kept if line in filled]
        drafted_starts = _starts(draft, in_rows)
        self._examples[key] = _Lesson(
            vocabulary(lines),
            Examples.of(
                [each for line in kept for each in features.of_tokens(line)],
                [self._classes.index(draft.columns.get(token, NO_COLUMN)) for token in tokens],
                [self._classes.index(chosen.get(token, NO_COLUMN)) for token in tokens],
            ),
            Examples.of(
                [features.of_line(line) for line in in_rows],
                [line in drafted_starts for line in in_rows],
                [line in starts for line in in_rows],
            ),
            bool(label.rows),
        )

    def forget(self, key: Hashable) -> None:
        self._examples.pop(key, None)

    def propose(
        self,
        pages: Sequence[PageWords],
        given: Sequence[Row] = (),
        fields: Mapping[str, Label] = _NO_FIELDS,
        locale: Locale | None = None,
    ) -> tuple[Row, ...] | None:
        """The rows besides those given, in reading order. None is no opinion, and empty says that there are no more."""
        schema, table = self._schema.in_locale(locale or locale_of(pages)), self._table
        if not (lines := token_lines(schema, pages)):
            return None
        shown = [cells for cells in match_rows(schema, table, lines, given) if cells]
        sums = {
            number
            for field in schema.fields
            if field.kind == "money" and (label := fields.get(field.name)) and label.value
            if (number := value_of(field, label).number) is not None
        }
        layout = TableLayout(schema, table, roles_of(schema, table, shown), lines, shown, sums)
        draft = draft_rows(layout)
        examples = self._nearest(lines)
        if examples:
            tags, starts = self._corrected(layout, draft, examples)
        else:
            tags = {token: (name, 1.0) for token, name in draft.columns.items() if name}
            starts = _starts(draft, sorted({token.line for token in tags}, key=_index))
        groups: list[list[TokenLine]] = []
        for line in sorted({token.line for token in tags}, key=_index):
            if line in starts or not groups:
                groups.append([])
            groups[-1].append(line)
        source = "learned" if examples else "rules"
        rows = [self._row(schema, group, tags, source) for group in groups if layout.given_lines.isdisjoint(group)]
        proposed = apart_from([row for row in rows if row.cells], given)
        has_opinion = proposed or (shown and groups) or (examples and not examples[0][0].has_rows)
        return proposed if has_opinion else None

    def _nearest(self, lines: Sequence[TokenLine]) -> list[tuple[_Lesson, float]]:
        """The most alike first, each with its weight. Among equals the latest taught win."""
        words = vocabulary(lines)

        def likeness(example: _Lesson) -> float:
            shared = len(words & example.words)
            return shared / (len(words) + len(example.words) - shared or 1)

        nearest = nlargest(NEIGHBOURS, reversed(self._examples.values()), key=likeness)
        return [(example, 0.2 + 4 * likeness(example)) for example in nearest]

    def _corrected(
        self, layout: TableLayout, draft: DraftRows, examples: Sequence[tuple[_Lesson, float]]
    ) -> tuple[_Tags, set[TokenLine]]:
        from projects.suggest.items.tagger import Examples, chances

        features = Features(layout, draft)
        tokens = [token for line in layout.lines for token in line.tokens]
        asked = Examples.of(
            [each for line in layout.lines for each in features.of_tokens(line)],
            [self._classes.index(draft.columns.get(token, NO_COLUMN)) for token in tokens],
        )
        odds = chances([(example.tokens, weight) for example, weight in examples], asked, len(self._classes))
        tags: _Tags = {}
        for token, best, chance in zip(tokens, odds.argmax(axis=1), odds.max(axis=1), strict=True):
            # What a person did on this document outweighs what was done on others.
            name, chance = (draft.columns[token], 2.0) if token in draft.shown else (self._classes[best], chance)
            if name:
                tags[token] = name, float(chance)
        filled = sorted({token.line for token in tags}, key=_index)
        drafted = _starts(draft, filled)
        asked = Examples.of([features.of_line(line) for line in filled], [line in drafted for line in filled])
        odds = chances([(example.starts, weight) for example, weight in examples], asked, 2)
        return tags, {line for line, (_, chance) in zip(filled, odds, strict=True) if chance > 0.5}

    def _row(self, schema: Schema, lines: Sequence[TokenLine], tags: _Tags, source: str) -> Row:
        cells = {}
        for column in self._table.columns:
            tokens = [
                token for line in lines for token in line.tokens if token in tags and tags[token][0] == column.name
            ]
            if column.kind in ("money", "number", "date"):
                tokens = nlargest(
                    1, (token for token in tokens if fits(column, token)), key=lambda token: tags[token][1]
                )
            if tokens and (label := cell_label(schema, column, tokens, source)):
                cells[column.name] = label
        return Row(cells=cells)


def _index(line: TokenLine) -> int:
    return line.index


def _starts(draft: DraftRows, filled: Sequence[TokenLine]) -> set[TokenLine]:
    """Of these lines, the first in each of the draft's rows, and those that are in none."""
    first_of = {line: lines[0] for lines in draft.rows for line in lines}
    return set({first_of.get(line, line): line for line in reversed(filled)}.values())


def _telling(lines: Sequence[TokenLine], rows: set[TokenLine]) -> list[TokenLine]:
    """Of a long document, the lines round the table's start and end."""
    ends = [min(map(_index, rows)), max(map(_index, rows))] if rows else [0]
    kept, room = [], LESSON_TOKENS
    for line in sorted(lines, key=lambda line: min(abs(line.index - end) for end in ends)):
        if (room := room - len(line.tokens)) < 0:
            break
        kept.append(line)
    return sorted(kept, key=_index)
