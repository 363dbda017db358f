"""Describing an option by its own words, those around it, and where it stands."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from functools import cache, lru_cache
from itertools import combinations, pairwise
from statistics import fmean

from projects.suggest.learning.features import Bag, bag, flags, measures, shape, step, tokens, trigrams, words_of
from projects.suggest.learning.options import Option, is_free_text
from projects.suggest.learning.printed import DocumentText
from projects.suggest.rules.lines import Line, LinePart
from schema.fields import FieldDef
from schema.geometry import Box
from schema.labels import Place
from schema.normalise import amounts

_CAPTION_CHARACTERS = 40
_SUM_REACH = 5
"""How many amounts apart the steps of one sum may be."""
_CUT = [measures({"cut from its line": count}) for count in range(3)]
_BROKEN = [measures({"cut between words": count}) for count in range(3)]


def describe(field: FieldDef, printed: DocumentText, options: Sequence[Option]) -> list[list[Bag]]:
    """One row of features for each option."""
    opening, closing, inner, typed = (cache(each) for each in (_opening, _closing, _inner, _typed))
    rows = []
    for option in options:
        parts = option.parts
        if option.mark:
            rows.append(_checkbox(printed, option.mark))
        elif is_free_text(field):
            row = [*opening(printed, parts[0]), *closing(printed, parts[-1]), *_run(printed, parts)]
            rows.append(row + [each for part in parts for each in inner(part)])
        else:
            rows.append([*typed(printed, parts[0]), flags(f"way {option.way}", f"parts {len(parts)}")])
    if not is_free_text(field) and field.kind != "checkbox":
        for row, more in zip(rows, _among_values(options), strict=True):
            row += more
    if field.kind in ("money", "number"):
        for row, more in zip(rows, _among_amounts(printed, options), strict=True):
            row += more
    return rows


def _beside(line: Line, offset: int) -> str:
    number = line.number + offset
    return line.neighbours[number].text if 0 <= number < len(line.neighbours) else ""


def _before(part: LinePart) -> str:
    return part.line.text[max(0, part.start - _CAPTION_CHARACTERS) : part.start]


def _after(part: LinePart) -> str:
    return part.line.text[part.end : part.end + _CAPTION_CHARACTERS]


@lru_cache(maxsize=2**12)
def _make_up(text: str) -> list[str]:
    """What sort of line this is, in any language."""
    if not text.strip():
        return ["nothing"]
    digits = sum(map(str.isdecimal, text))
    return [
        f"digits {step(digits / len(text), 0.01, 0.15, 0.3, 0.5)}",
        f"digit count {step(digits, 1, 5, 7, 10)}",
        f"length {step(len(text), 4, 10, 20, 32)}",
        f"capitals {text.isupper()} {text.islower()}",
        f"ends {shape(text.strip()[-1])}",
        *(f"has {token}" for token in tokens(text) if not token[0].isalpha()),
    ]


def _position(printed: DocumentText, part: LinePart) -> Bag:
    box, depth, count = printed.box(part), printed.depth[part.line], len(printed.lines)
    size = fmean([word.box.height for word in printed.words(part)] or [0]) / printed.text_height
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


def _opening(printed: DocumentText, part: LinePart) -> list[Bag]:
    over = printed.neighbour(part, -1)
    above, own = over.text if over else "", tokens(part.text)
    return [
        _position(printed, part),
        bag("first word", own[:1], 0.7),
        bag("first line", own, 0.7),
        bag("first line is", _make_up(part.text)),
        bag("before", tokens(_before(part))[-4:] or ["nothing"]),
        bag("above", words_of(above), 0.7),
        bag("above ends", words_of(above)[-1:], 0.5),
        bag("above is", _make_up(above)),
        bag("two above", words_of(_beside(part.line, -2)), 0.4),
        flags(
            f"gap above {over and step(printed.gap(over, part), 0.2, 0.6, 1.2)}",
            f"starts segment {part.line.segment_at(part.start).start == part.start}",
        ),
    ]


def _closing(printed: DocumentText, part: LinePart) -> list[Bag]:
    under = printed.neighbour(part, 1)
    below = under.text if under else ""
    return [
        bag("last word", words_of(part.text)[-1:], 0.7),
        bag("last line", tokens(part.text), 0.7),
        bag("last line is", _make_up(part.text)),
        bag("after", tokens(_after(part))[:3] or ["nothing"]),
        bag("below", words_of(below), 0.7),
        bag("below starts", tokens(below)[:1], 0.7),
        bag("below is", _make_up(below)),
        bag("two below", words_of(_beside(part.line, 2)), 0.4),
        flags(
            f"gap below {under and step(printed.gap(part, under), 0.2, 0.6, 1.2)}",
            f"ends segment {part.line.segment_at(part.end).end == part.end}",
        ),
    ]


def _inner(part: LinePart) -> list[Bag]:
    return [bag("holds", tokens(part.text), 0.8), bag("a line is", _make_up(part.text), 0.6)]


def _run(printed: DocumentText, parts: Sequence[LinePart]) -> list[Bag]:
    widest = max((printed.gap(upper, lower) for upper, lower in pairwise(parts)), default=0)
    crosses = any(len(part.line.segments) > 1 and part.line.segment_at(part.start).end < part.end for part in parts)
    return [
        flags(
            f"lines {len(parts)}",
            f"characters {step(sum(part.end - part.start for part in parts), 5, 10, 20, 35, 60, 100, 150)}",
            f"widest gap {step(widest, 0.6, 1.2)}",
            f"crosses a gap {crosses}",
        ),
        _CUT[min(2, sum(part.end - part.start < len(part.line.text) for part in parts))],
        _BROKEN[_breaks_off(parts[0].line, parts[0].start - 1) + _breaks_off(parts[-1].line, parts[-1].end)],
    ]


def _breaks_off(line: Line, at: int) -> bool:
    """Whether this is a mere space between two words, with no mark, number or gap to end a value."""
    around = line.text[max(0, at - 1) : at + 2]
    return around[1:2] == " " and len(around) == 3 and around[::2].isalpha() and line.segment_at(at).end != at


def _caption(part: LinePart) -> str:
    return " ".join(words_of(_before(part))[-4:])


def _typed(printed: DocumentText, part: LinePart) -> list[Bag]:
    line, caption = part.line, _caption(part)
    over = printed.neighbour(part, -1)
    return [
        _position(printed, part),
        bag("shape", [shape(part.text)]),
        bag("length", [str(len(part.text))], 0.3),
        bag("caption", caption.split() or ["nothing"]),
        bag("whole caption", [caption], 0.7),
        bag("caption letters", trigrams(caption)),
        bag("just before", tokens(_before(part))[-1:], 0.5),
        bag("after", tokens(_after(part))[:3] or ["nothing"], 0.7),
        bag("over", words_of(over.text if over else ""), 0.4 if caption else 1.0),
        bag("above", words_of(_beside(line, -1)), 0.7),
        bag("above letters", trigrams(_beside(line, -1)), 0.5),
        bag("below", words_of(_beside(line, 1)), 0.7),
        bag("below letters", trigrams(_beside(line, 1)), 0.5),
        bag("two above", words_of(_beside(line, -2)), 0.4),
        bag("two below", words_of(_beside(line, 2)), 0.4),
        flags(f"legible {step(min((word.confidence for word in printed.words(part)), default=1), 0.8, 0.95)}"),
    ]


def _among_values(options: Sequence[Option]) -> list[list[Bag]]:
    """A value that is printed several times has the evidence of all its printings."""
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


def _among_amounts(printed: DocumentText, options: Sequence[Option]) -> list[list[Bag]]:
    """An amount's rank, and the sums that it takes part in."""
    numbers = [amounts.parse_json_number(option.value.key) or Decimal(0) for option in options]
    ends: dict[int, tuple[int, Decimal]] = {}
    for option, number in zip(options, numbers, strict=True):
        part, depth = option.parts[0], printed.depth[option.parts[0].line]
        if not part.text.isdecimal() and part.end >= ends.get(depth, (0,))[0]:
            ends[depth] = part.end, abs(number)
    if len(ends) < 2:  # a currency without decimals
        ends = {printed.depth[o.parts[0].line]: (o.parts[0].end, abs(n)) for o, n in zip(options, numbers, strict=True)}
    depths = sorted(ends)
    column = [ends[depth][1] for depth in depths]
    ranks = {number: rank for rank, number in enumerate(sorted(set(column), reverse=True))}
    roles = _roles(column)
    rows = []
    for option, number in zip(options, numbers, strict=True):
        depth = printed.depth[option.parts[0].line]
        at = bisect_left(depths, depth)
        later = column[at + (depth in ends) :][:_SUM_REACH]
        facts = {
            f"rank {min(ranks.get(number, 6), 6)}": 0.7,
            f"sign {number.compare(0)}": 1.0,
            f"ends its line {ends.get(depth, (0,))[0] == option.parts[0].end}": 0.5,
            "rounded later": any(0 < abs(number - other) <= number / 100 for other in later),
            "rounds an earlier": any(0 < abs(number - other) <= number / 100 for other in column[:at][-_SUM_REACH:]),
            "repeated later": 0.5 * (number in later),
            "share of the largest": float(number / max(column)) if number in ranks and number else 0,
            **dict.fromkeys(roles[number], 1.0),
        }
        rows.append([measures(facts)])
    return rows


def _roles(column: Sequence[Decimal]) -> dict[Decimal, set[str]]:
    roles: dict[Decimal, set[str]] = defaultdict(set)
    for at, first in enumerate(column):
        for second, third in combinations(column[at + 1 : at + _SUM_REACH], 2):
            if first and second and third and first + second == third:
                found = ("is added to", "is added", "is a sum")
            elif first and second and third and first - second == third:
                found = ("is reduced", "is taken off", "is what remains")
            elif first and second - third == first:
                found = ("is paid for", "is handed over", "is given back")
            else:
                continue
            for number, role in zip((first, second, third), found, strict=True):
                roles[number].add(role)
        running = Decimal(0)
        for count, earlier in enumerate(reversed(column[max(0, at - 40) : at])):
            running += earlier
            if count and running == first != earlier:
                roles[first].add("adds up those above")
    return roles


def _checkbox(printed: DocumentText, place: Place) -> list[Bag]:
    """Whether it is ticked says nothing of which field it is."""
    page = next(page for page in printed.pages if page.page == place.page)
    box = place.box.turned(page.turn)
    x, y = box.centre
    reach = max(box.height, printed.text_height)
    words = page.upright.words
    level = sorted((word for word in words if abs(word.box.centre[1] - y) < reach), key=lambda word: word.box.left)
    right = [token for word in level if word.box.centre[0] > box.right for token in words_of(word.text)]
    left = [token for word in level if word.box.centre[0] < box.left for token in words_of(word.text)]
    over = Box(box.left - 0.05, box.top - 3 * reach, box.right + 0.05, box.top)
    return [
        bag("next word", right[:1]),
        bag("after", right[:4]),
        bag("just before", left[-1:], 0.7),
        bag("before", left[-4:], 0.5),
        bag("row starts", left[:4], 0.7),
        bag("above", (token for word in words if word.box.overlap(over) for token in words_of(word.text)), 0.5),
        flags("checkbox", f"left {int(x * 12)}", f"top {int(y * 20)}", f"page {place.page}"),
    ]
