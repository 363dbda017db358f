"""Describing an option by its own words, those around it, and where it stands."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache, lru_cache
from itertools import combinations, pairwise
from statistics import fmean
from typing import NamedTuple

from projects.suggest.learning.document_text import DocumentText
from projects.suggest.learning.features import Bag, bag, flags, measures, shape, step, tokens, trigrams, words_of
from projects.suggest.learning.options import Option, is_free_text
from schema.fields import FieldDef
from schema.geometry import Box
from schema.labels import Place
from schema.normalise import AMOUNTS, amounts
from schema.page.layout import ABOVE, BELOW
from schema.page.lines import Line, LinePart
from schema.text import digit_count
from schema.words import Word

_CAPTION_CHARACTERS = 40
_SUM_REACH = 5
"""How many amounts apart the steps of one sum may be."""
_MOST_ADDED = 40
"""How many amounts above one may add up to it."""
_CUT = [measures({"cut from its line": count}) for count in range(3)]
_BROKEN = [measures({"cut between words": count}) for count in range(3)]


def describe(field: FieldDef, document: DocumentText, options: Sequence[Option]) -> list[list[Bag]]:
    """Returns one row of features for each option."""
    if is_free_text(field):
        return _text_rows(document, options)
    rows = _value_rows(document, options)
    if field.kind != "checkbox":
        for row, bags in zip(rows, _among_values(options), strict=True):
            row += bags
    if field.kind in AMOUNTS:
        for row, facts in zip(rows, _among_amounts(document, options), strict=True):
            row.append(facts)
    return rows


def _text_rows(document: DocumentText, options: Sequence[Option]) -> list[list[Bag]]:
    # Many runs of lines share their first, last or inner parts.
    opening, closing, inner = cache(_opening), cache(_closing), cache(_inner)
    rows = []
    for option in options:
        parts = option.parts
        row = [*opening(document, parts[0]), *closing(document, parts[-1]), *_run(document, parts)]
        for part in parts:
            row += inner(part)
        rows.append(row)
    return rows


def _value_rows(document: DocumentText, options: Sequence[Option]) -> list[list[Bag]]:
    surroundings = cache(_surroundings)
    rows = []
    for option in options:
        if option.checkbox:
            rows.append(_checkbox(document, option.checkbox))
        else:
            reading = flags(f"way {option.way}", f"parts {len(option.parts)}")
            rows.append([*surroundings(document, option.parts[0]), reading])
    return rows


def _line_text(line: Line, offset: int) -> str:
    """Returns the text so many lines further down the page, or up if the offset is negative."""
    number = line.number + offset
    return line.page_lines[number].text if 0 <= number < len(line.page_lines) else ""


def _before(part: LinePart) -> str:
    return part.line.text[max(0, part.start - _CAPTION_CHARACTERS) : part.start]


def _after(part: LinePart) -> str:
    return part.line.text[part.end : part.end + _CAPTION_CHARACTERS]


@lru_cache(maxsize=2**12)
def _make_up(text: str) -> list[str]:
    """Describes what sort of line this is, in any language."""
    if not text.strip():
        return ["nothing"]
    digits = digit_count(text)
    return [
        f"digits {step(digits / len(text), 0.01, 0.15, 0.3, 0.5)}",
        f"digit count {step(digits, 1, 5, 7, 10)}",
        f"length {step(len(text), 4, 10, 20, 32)}",
        f"capitals {text.isupper()} {text.islower()}",
        f"ends {shape(text.strip()[-1])}",
        *(f"has {token}" for token in tokens(text) if not token[0].isalpha()),
    ]


def _position(document: DocumentText, part: LinePart) -> Bag:
    box = document.box(part)
    depth = document.depth[part.line]
    count = len(document.lines)
    size = fmean([word.box.height for word in part.words] or [0]) / document.text_height
    return flags(
        f"line {step(depth, 1, 2, 3, 4, 6, 9, 14)}",
        f"early {depth < 4}",
        f"near the top {depth < 10}",
        f"depth {5 * depth // count}",
        f"from the end {step(count - depth, 2, 4, 8)}",
        f"left {int(box.left * 6)}",
        f"right {int(box.right * 6)}",
        f"centred {abs(box.centre[0] - 0.5) < 0.08}",
        f"size {step(size, 0.85, 1.15, 1.5)}",
        f"page {min(part.line.page.page, 4)}",
        weight=0.4,
    )


def _opening(document: DocumentText, part: LinePart) -> list[Bag]:
    """Describes the first line of a text, and what comes before it."""
    over = document.neighbour(part, ABOVE)
    above = over.text if over else ""
    own = tokens(part.text)
    return [
        _position(document, part),
        bag("first word", own[:1], 0.7),
        bag("first line", own, 0.7),
        bag("first line is", _make_up(part.text)),
        bag("before", tokens(_before(part))[-4:] or ["nothing"]),
        bag("above", words_of(above), 0.7),
        bag("above ends", words_of(above)[-1:], 0.5),
        bag("above is", _make_up(above)),
        bag("two above", words_of(_line_text(part.line, -2)), 0.4),
        flags(
            f"gap above {over and step(document.gap(over, part), 0.2, 0.6, 1.2)}",
            f"starts segment {part.line.segment_at(part.start).start == part.start}",
        ),
    ]


def _closing(document: DocumentText, part: LinePart) -> list[Bag]:
    """Describes the last line of a text, and what comes after it."""
    under = document.neighbour(part, BELOW)
    below = under.text if under else ""
    return [
        bag("last word", words_of(part.text)[-1:], 0.7),
        bag("last line", tokens(part.text), 0.7),
        bag("last line is", _make_up(part.text)),
        bag("after", tokens(_after(part))[:3] or ["nothing"]),
        bag("below", words_of(below), 0.7),
        bag("below starts", tokens(below)[:1], 0.7),
        bag("below is", _make_up(below)),
        bag("two below", words_of(_line_text(part.line, 2)), 0.4),
        flags(
            f"gap below {under and step(document.gap(part, under), 0.2, 0.6, 1.2)}",
            f"ends segment {part.line.segment_at(part.end).end == part.end}",
        ),
    ]


def _inner(part: LinePart) -> list[Bag]:
    return [bag("holds", tokens(part.text), 0.8), bag("a line is", _make_up(part.text), 0.6)]


def _run(document: DocumentText, parts: Sequence[LinePart]) -> list[Bag]:
    """Describes a text's lines as a whole."""
    widest = max((document.gap(upper, lower) for upper, lower in pairwise(parts)), default=0)
    crosses = any(len(part.line.segments) > 1 and part.line.segment_at(part.start).end < part.end for part in parts)
    cut_lines = sum(part.end - part.start < len(part.line.text) for part in parts)
    broken_ends = _breaks_off(parts[0].line, parts[0].start - 1) + _breaks_off(parts[-1].line, parts[-1].end)
    return [
        flags(
            f"lines {len(parts)}",
            f"characters {step(sum(part.end - part.start for part in parts), 5, 10, 20, 35, 60, 100, 150)}",
            f"widest gap {step(widest, 0.6, 1.2)}",
            f"crosses a gap {crosses}",
        ),
        _CUT[min(2, cut_lines)],
        _BROKEN[broken_ends],
    ]


def _breaks_off(line: Line, at: int) -> bool:
    """Returns whether this is a mere space between two words, with no mark, number or gap to end a value."""
    around = line.text[max(0, at - 1) : at + 2]
    return around[1:2] == " " and len(around) == 3 and around[::2].isalpha() and line.segment_at(at).end != at


def _caption(part: LinePart) -> str:
    return " ".join(words_of(_before(part))[-4:])


def _surroundings(document: DocumentText, part: LinePart) -> list[Bag]:
    """Describes a value that has a shape, such as a date or an amount."""
    line = part.line
    caption = _caption(part)
    over = document.neighbour(part, ABOVE)
    return [
        _position(document, part),
        bag("shape", [shape(part.text)]),
        bag("length", [str(len(part.text))], 0.3),
        bag("caption", caption.split() or ["nothing"]),
        bag("whole caption", [caption], 0.7),
        bag("caption letters", trigrams(caption)),
        bag("just before", tokens(_before(part))[-1:], 0.5),
        bag("after", tokens(_after(part))[:3] or ["nothing"], 0.7),
        bag("over", words_of(over.text if over else ""), 0.4 if caption else 1.0),
        bag("above", words_of(_line_text(line, -1)), 0.7),
        bag("above letters", trigrams(_line_text(line, -1)), 0.5),
        bag("below", words_of(_line_text(line, 1)), 0.7),
        bag("below letters", trigrams(_line_text(line, 1)), 0.5),
        bag("two above", words_of(_line_text(line, -2)), 0.4),
        bag("two below", words_of(_line_text(line, 2)), 0.4),
        flags(f"legible {step(min((word.confidence for word in part.words), default=1), 0.8, 0.95)}"),
    ]


def _among_values(options: Sequence[Option]) -> list[list[Bag]]:
    """Describes each option by all the printings of its value."""
    printings: dict[str, dict[LinePart, None]] = defaultdict(dict)
    for option in options:
        printings[option.value.key][option.parts[0]] = None
    shared = {
        key: [
            bag("also captioned", (word for part in list(parts)[:8] for word in _caption(part).split())),
            flags(
                f"printings {min(len(parts), 4)}",
                f"value number {min(at, 3)}",
                f"last value {at == len(printings) - 1}",
            ),
        ]
        for at, (key, parts) in enumerate(printings.items())
    }
    return [shared[option.value.key] for option in options]


class _LineEnd(NamedTuple):
    """A line's last amount."""

    offset: int
    """Where it ends in the line's text."""
    size: Decimal


def _among_amounts(document: DocumentText, options: Sequence[Option]) -> list[Bag]:
    """Describes each amount by its rank, and by the sums that it takes part in."""
    ends = _line_ends(document, options)
    depths = sorted(ends)
    column = [ends[depth].size for depth in depths]
    ranks = {number: rank for rank, number in enumerate(sorted(set(column), reverse=True))}
    roles = _roles(column)
    rows = []
    for option in options:
        part = option.parts[0]
        number = _number(option)
        depth = document.depth[part.line]
        earlier = column[: bisect_left(depths, depth)][-_SUM_REACH:]
        later = column[bisect_right(depths, depth) :][:_SUM_REACH]
        ends_its_line = depth in ends and ends[depth].offset == part.end
        facts = {
            f"rank {min(ranks.get(number, 6), 6)}": 0.7,
            f"sign {number.compare(0)}": 1.0,
            f"ends its line {ends_its_line}": 0.5,
            "rounded later": _is_nearly_among(number, later),
            "rounds an earlier": _is_nearly_among(number, earlier),
            "repeated later": 0.5 if number in later else 0,
            "share of the largest": float(number / max(column)) if number in ranks and number else 0,
            **dict.fromkeys(roles[number], 1.0),
        }
        rows.append(measures(facts))
    return rows


def _number(option: Option) -> Decimal:
    return amounts.parse_json_number(option.value.key) or Decimal(0)


def _line_ends(document: DocumentText, options: Sequence[Option]) -> dict[int, _LineEnd]:
    """Returns each line's last amount, by the line's depth. Bare digits count only in a currency without decimals."""
    with_marks: dict[int, _LineEnd] = {}
    of_any_form: dict[int, _LineEnd] = {}
    for option in options:
        part = option.parts[0]
        depth = document.depth[part.line]
        of_any_form[depth] = _LineEnd(part.end, abs(_number(option)))
        if not part.text.isdecimal() and (depth not in with_marks or part.end >= with_marks[depth].offset):
            with_marks[depth] = of_any_form[depth]
    return with_marks if len(with_marks) >= 2 else of_any_form


def _is_nearly_among(number: Decimal, others: Sequence[Decimal]) -> bool:
    return any(0 < abs(number - other) <= number / 100 for other in others)


def _roles(column: Sequence[Decimal]) -> dict[Decimal, set[str]]:
    """Returns the parts that each amount plays in sums with those near it."""
    roles: dict[Decimal, set[str]] = defaultdict(set)
    for at, first in enumerate(column):
        for second, third in combinations(column[at + 1 : at + _SUM_REACH], 2):
            for number, role in zip((first, second, third), _roles_in_sum(first, second, third), strict=False):
                roles[number].add(role)
        if _adds_up(column[max(0, at - _MOST_ADDED) : at], first):
            roles[first].add("adds up those above")
    return roles


def _roles_in_sum(first: Decimal, second: Decimal, third: Decimal) -> tuple[str, ...]:
    """Returns the part that each of three amounts plays, or nothing if they make no sum."""
    if first and second and third:
        if first + second == third:
            return "is added to", "is added", "is a sum"
        if first - second == third:
            return "is reduced", "is taken off", "is what remains"
    if first and second - third == first:
        return "is paid for", "is handed over", "is given back"
    return ()


def _adds_up(above: Sequence[Decimal], total: Decimal) -> bool:
    """Returns whether two or more of the amounts just above add up to the total."""
    running = Decimal(0)
    for count, amount in enumerate(reversed(above), 1):
        running += amount
        if count > 1 and running == total and amount != total:
            return True
    return False


def _words_of_all(words: Iterable[Word]) -> list[str]:
    return [token for word in words for token in words_of(word.text)]


def _checkbox(document: DocumentText, place: Place) -> list[Bag]:
    """Describes a checkbox by the words round it. Whether it is ticked says nothing of which field it is."""
    page = next(page for page in document.pages if page.page == place.page)
    box = place.box.turned(page.turn)
    x, y = box.centre
    reach = max(box.height, document.text_height)
    words = page.upright.words
    level = sorted((word for word in words if abs(word.box.centre[1] - y) < reach), key=lambda word: word.box.left)
    right = _words_of_all(word for word in level if word.box.centre[0] > box.right)
    left = _words_of_all(word for word in level if word.box.centre[0] < box.left)
    over = Box(box.left - 0.05, box.top - 3 * reach, box.right + 0.05, box.top)
    above = _words_of_all(word for word in words if word.box.overlap(over))
    return [
        bag("next word", right[:1]),
        bag("after", right[:4]),
        bag("just before", left[-1:], 0.7),
        bag("before", left[-4:], 0.5),
        bag("row starts", left[:4], 0.7),
        bag("above", above, 0.5),
        flags("checkbox", f"left {int(x * 12)}", f"top {int(y * 20)}", f"page {place.page}"),
    ]
