"""Drafting a table's rows from the page alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain, product

from projects.suggest.items.body import find_body
from projects.suggest.items.captioned_rows import payment_anchors, tax_rows
from projects.suggest.items.columns import Band, extent, purpose_of
from projects.suggest.items.counts import CountColumn, is_small_count
from projects.suggest.items.grouping import Group, group_lines
from projects.suggest.items.layout import TableLayout
from projects.suggest.items.lines.tokens import Token, TokenLine, multiplies
from projects.suggest.items.row_reader import TIMES_SIGNS, RowReader
from schema.fields import FieldDef


@dataclass
class DraftRows:
    rows: list[list[TokenLine]] = field(default_factory=list)
    anchors: set[TokenLine] = field(default_factory=set)
    columns: dict[Token, str] = field(default_factory=dict)
    shown: set[Token] = field(default_factory=set)
    """The tokens whose column follows from the rows that a person labelled."""
    add_ons: set[TokenLine] = field(default_factory=set)


def draft_rows(layout: TableLayout) -> DraftRows:
    if layout.topic.name == "taxes" and not layout.claims.is_main and (draft := _tax_draft(layout)).rows:
        return draft
    anchors = find_body(layout).anchors
    if not anchors and layout.topic.name == "payments":
        return _draft_of(layout, [Group(anchor, [anchor.line], []) for anchor in payment_anchors(layout)])
    return _draft_of(layout, group_lines(layout, anchors))


def _tax_draft(layout: TableLayout) -> DraftRows:
    draft = DraftRows()
    for cells in tax_rows(layout):
        draft.columns.update({token: name for name, tokens in cells.items() for token in tokens})
        draft.rows.append([next(iter(cells.values()))[0].line])
    draft.anchors = {lines[0] for lines in draft.rows}
    return draft


def _draft_of(layout: TableLayout, groups: list[Group]) -> DraftRows:
    draft = DraftRows()
    counts = CountColumn([group.anchor for group in groups])
    wraps = _wraps(layout, [group.lines for group in groups])
    for at, (anchor, lines, add_ons) in enumerate(groups):
        if column := _further_amount(layout, anchor, groups[at - 1].anchor if at else None):
            draft.columns[anchor] = column.name
            draft.rows[-1] += lines
            continue
        row = RowReader(layout, anchor, lines)
        row.read_bands(layout.given_bands, is_header=False)
        draft.shown.update(row.columns)
        row.read_bands(layout.bands_over(anchor.line), is_header=True)
        row.read_numbers(counts)
        row.read_text(wraps)
        draft.rows.append(lines)
        draft.anchors.add(anchor.line)
        draft.columns.update(row.columns)
        for line in add_ons:
            _draft_add_on(layout, draft, line)
    return draft


def _draft_add_on(layout: TableLayout, draft: DraftRows, line: TokenLine) -> None:
    """Makes a row of a line without an amount, if it has a count or the table's help asks for such rows."""
    first, *rest = line.tokens
    has_count = is_small_count(first) and bool(rest)
    draft.add_ons.add(line)
    if layout.roles.text and (has_count or layout.topic.lists_add_ons):
        draft.rows.append([line])
        words = [token for token in (rest if has_count else line.tokens) if token.part.text not in TIMES_SIGNS]
        draft.columns.update(dict.fromkeys(words, layout.roles.text.name))
        if has_count and layout.roles.quantity:
            draft.columns[first] = layout.roles.quantity.name


def _further_amount(layout: TableLayout, anchor: Token, before: Token | None) -> FieldDef | None:
    """Returns the column for the amount on the line of a row's discount: that of discounts, or of what is left."""
    summary = layout.summary(anchor.line)
    if before is None or summary is None or summary.kind != "discount":
        return None
    if _is_what_is_left(anchor, before):
        return _second_total(layout)
    is_less = abs(anchor.number or Decimal(0)) <= abs(before.number or Decimal(0))
    return layout.roles.discount if is_less or summary.is_sure else None


def _is_what_is_left(anchor: Token, before: Token) -> bool:
    rates = (token.percentage for token in anchor.line.tokens)
    return any(rate and rate != 50 and multiplies(1 - rate / 100, before.number, anchor.number) for rate in rates)


def _second_total(layout: TableLayout) -> FieldDef | None:
    totals = (column for column in layout.table.columns if purpose_of(column) == "line_total")
    return next((column for column in totals if column is not layout.roles.amount), None)


def _wraps(layout: TableLayout, rows: Sequence[list[TokenLine]]) -> bool:
    """Returns whether texts go on over a row's lines. They do, unless a person left out the words under the first."""
    texts = [column for column in layout.table.columns if column.kind == "text"]
    for cells, column in product(layout.patterns, texts):
        tokens = cells.get(column.name)
        if not tokens:
            continue
        if len({token.line for token in tokens}) > 1:
            return True
        if _has_words_left_out(layout, rows, Band(column, *extent(tokens)), tokens[0].line):
            return False
    return True


def _has_words_left_out(layout: TableLayout, rows: Sequence[list[TokenLine]], band: Band, given: TokenLine) -> bool:
    """Returns whether the row of a given line has another line with words in the band, which no given cell has."""
    own_lines = chain.from_iterable(lines for lines in rows if given in lines)
    return any(line not in layout.given_lines and line.has_text and band.overlap(line.tokens) > 0 for line in own_lines)
