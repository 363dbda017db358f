"""Which of a schema's tables a page's headings and headers speak of."""

from collections.abc import Collection, Mapping, Sequence
from itertools import takewhile

from projects.suggest.items.columns import Cells, purpose_of
from projects.suggest.items.headers import Header
from projects.suggest.items.layout import Claims, TableLayout
from projects.suggest.items.lines.tokens import Token, TokenLine, renumbered
from projects.suggest.items.topics import Topic, naming_strength

_SIDE_TOPICS = ("taxes", "payments", "deductions")
"""Such a table is never the one that a document's unnamed rows belong to."""
_TAUGHT = 3
"""A heading that stood over checked rows names their table more strongly than any wording."""
_TAUGHT_LINES = 2
_BREAK = 6.0
"""A blank of this many text heights ends two tables that stand side by side."""


def stake_claims(layouts: Sequence[TableLayout], taught: Mapping[str, Collection[str]]) -> None:
    """Gives each layout its claims. `taught` has, by table, the headings over its rows in checked documents."""
    main = _main_table(layouts)
    named = {} if list(layouts) == [main] else _named_lines(layouts, taught)
    for layout in layouts:
        others = [other for other in layouts if other is not layout]
        layout.claims = Claims(
            is_main=layout is main,
            headings={line: name == layout.table.name for line, name in named.items()},
            best_headers={header.lines[0] for header in layout.headers if _is_own_header(header, layout, others)},
            taken={line for other in others for line in other.given_lines},
        )


def headings_over(lines: Sequence[TokenLine], rows: Sequence[Cells]) -> frozenset[str]:
    """Returns the words that begin the lines just over a table's first row, as far as they have no amounts."""
    first = min((tokens[0].line.index for cells in rows for tokens in cells.values()), default=0)
    above = takewhile(_may_be_heading, reversed(lines[max(0, first - _TAUGHT_LINES) : first]))
    return frozenset(filter(None, (_key(line.segments[0]) for line in above)))


def one_under_another(lines: list[TokenLine], topics: Mapping[str, Topic]) -> list[TokenLine]:
    """Returns the lines, with two tables that are headed side by side cut apart: first the left, then the right."""
    for line in filter(_may_be_heading, lines if len(topics) > 1 else ()):
        names = [_table_named(segment, topics, {}, least=2) for segment in line.segments]
        second = next((at for at, name in enumerate(names) if name and name != names[0]), None)
        if names[0] and second:
            return _cut_apart(lines, line, line.segments[second][0].span[0] - line.height)
    return lines


def _named_lines(layouts: Sequence[TableLayout], taught: Mapping[str, Collection[str]]) -> dict[TokenLine, str]:
    topics = {layout.table.name: layout.topic for layout in layouts}
    lines = filter(_may_be_heading, layouts[0].lines)
    return {line: name for line in lines if (name := _table_named(line.segments[0], topics, taught))}


def _is_own_header(header: Header, layout: TableLayout, others: Sequence[TableLayout]) -> bool:
    """Returns whether a header names a column after the table, or has more of its columns than of any other's."""
    if any(naming_strength(layout.topic, title) > 1 for line in header.lines for title in line.segments[1:]):
        return True
    rivals = (rival for other in others for rival in other.headers if not set(rival.lines).isdisjoint(header.lines))
    return all(len(header.columns) > len(rival.columns) for rival in rivals)


def _cut_apart(lines: list[TokenLine], heading: TokenLine, cut: float) -> list[TokenLine]:
    block = [heading]
    for line in lines[heading.index + 1 :]:
        if line.distance(block[-1]) > _BREAK or any(token.span[0] < cut < token.span[1] for token in line.tokens):
            break
        block.append(line)
    right = [line.split_off([token for token in line.tokens if token.span[0] >= cut]) for line in block]
    end = heading.index + len(block)
    return renumbered([*lines[:end], *right, *lines[end:]])


def _main_table(layouts: Sequence[TableLayout]) -> TableLayout | None:
    """Returns the table that is most like a list of things bought, and of equal ones the first."""

    def likeness(layout: TableLayout) -> tuple[bool, bool]:
        return "quantity" in map(purpose_of, layout.table.columns), layout.topic.name == "items"

    able = [layout for layout in layouts if layout.topic.name not in _SIDE_TOPICS or likeness(layout)[0]]
    return max(able, key=likeness, default=None)


def _may_be_heading(line: TokenLine) -> bool:
    return all(token.shape != "amount" for token in line.tokens)


def _key(segment: Sequence[Token]) -> str:
    return "".join(token.key for token in segment if token.shape == "word")


def _table_named(
    segment: Sequence[Token], topics: Mapping[str, Topic], taught: Mapping[str, Collection[str]], least: int = 1
) -> str | None:
    """Returns the table that a segment names better than any other, if there is one."""
    key = _key(segment)
    strengths = {
        name: naming_strength(topic, segment) + _TAUGHT * (key in taught.get(name, ()))
        for name, topic in topics.items()
    }
    best = max(strengths.values())
    named = [name for name, strength in strengths.items() if strength == best]
    return named[0] if best >= least and len(named) == 1 else None
