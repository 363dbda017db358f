"""Describing an option by its own words, those around it, and where it stands."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, partial
from itertools import pairwise
from statistics import fmean

from projects.suggest.learning.among_amounts import among_amounts
from projects.suggest.learning.among_dates import among_dates
from projects.suggest.learning.captioning import captioning
from projects.suggest.learning.document_text import DocumentText
from projects.suggest.learning.options import Option, is_free_text
from projects.suggest.ranking.features import Bag, bag, flags, measures, shape, step, tokens, trigrams, words_of
from schema.fields import FieldDef
from schema.geometry import Box
from schema.labels import Place
from schema.normalise import AMOUNTS
from schema.page.layout import ABOVE, BELOW
from schema.page.lines import Line, LinePart
from schema.text import digit_count, has_digit
from schema.words import Word

_CAPTION_CHARACTERS = 40
_SHORT = 4
_ALIGNED, _CLOSE = 0.01, 0.6
"""A text may go on in a line that starts within this share of the page of it, and so many text heights below."""
_COLUMNS = 40
"""Values that end in one such strip of the page stand in a column."""
_CUT = [measures({"cut from its line": count}) for count in range(3)]
_BROKEN = [measures({"cut between words": count}) for count in range(3)]


def describe(field: FieldDef, document: DocumentText, options: Sequence[Option]) -> list[list[Bag]]:
    """Returns one row of features for each option."""
    if is_free_text(field):
        return _text_rows(document, options)
    rows = _value_rows(document, options)
    if field.kind != "checkbox":
        for row, bags in zip(rows, _among_values(document, options), strict=True):
            row += bags
    if field.kind in (*AMOUNTS, "date"):
        of_kind = among_dates(options) if field.kind == "date" else among_amounts(document, options)
        for row, facts in zip(rows, of_kind, strict=True):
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
    rows = []
    for option in options:
        if option.checkbox:
            rows.append(_checkbox(document, option.checkbox))
        else:
            reading = flags(f"way {option.way}", f"parts {len(option.parts)}")
            part = option.parts[0]
            rows.append([*document.once(("surroundings", part), partial(_surroundings, document, part)), reading])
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


def _position(document: DocumentText, part: LinePart) -> list[Bag]:
    """Describes where a value starts: on the page, and by its caption."""
    box = document.box(part)
    depth = document.depth[part.line]
    count = len(document.lines)
    size = fmean([word.box.height for word in part.words] or [0]) / document.text_height
    words = captioning(document, part)
    facts = {
        "has a caption": words.is_adjacent,
        "has a heading": bool(words.over),
        "follows a colon": _before(part).rstrip().endswith((":", "：", "#")),
        "on the first page": part.line.page is document.pages[0],
        "far down": depth / count,
        "among numbers": _crowd_of_numbers(part.line.text),
    }
    place = flags(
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
    return [place, measures(facts), *_captioned(words.beside, words.over)]


@lru_cache(maxsize=2**12)
def _captioned(beside: tuple[str, ...], over: tuple[str, ...]) -> list[Bag]:
    """Describes a caption. What stands beside a value on one form may stand over it on another."""
    return [
        bag("named", beside, 0.7),
        bag("named", over, 0.7),
        bag("named in full", [" ".join(beside), " ".join(over)], 0.7),
    ]


@lru_cache(maxsize=2**10)
def _crowd_of_numbers(text: str) -> float:
    """Returns a measure of how many numbers a line has, as a table's row has many."""
    return math.log1p(sum(map(has_digit, text.split()))) / 2


def _opening(document: DocumentText, part: LinePart) -> list[Bag]:
    """Describes the first line of a text, and what comes before it."""
    over = document.neighbour(part, ABOVE)
    above = over.text if over else ""
    own = tokens(part.text)
    return [
        *_position(document, part),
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
    is_aligned = under and abs(document.box(under).left - document.box(part).left) < _ALIGNED
    goes_on = (
        under and is_aligned and document.gap(part, under) < _CLOSE and not captioning(document, under).is_adjacent
    )
    return [
        measures({"ends in a comma": part.text.endswith((",", "&", "/", "-")), "goes on below": bool(goes_on)}),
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
        ),
        measures({"more lines": math.log(len(parts)), "crosses a gap": crosses, **_lettering(parts[0].text)}),
        _CUT[min(2, cut_lines)],
        _BROKEN[broken_ends],
    ]


@lru_cache(maxsize=2**12)
def _lettering(text: str) -> dict[str, float]:
    digits = digit_count(text)
    return {"no digit": not digits, "share of digits": digits / max(1, len(text)), "short": len(text) < _SHORT}


def _breaks_off(line: Line, at: int) -> bool:
    """Returns whether this is a mere space between two words, with no mark, number or gap to end a value."""
    around = line.text[max(0, at - 1) : at + 2]
    return around[1:2] == " " and len(around) == 3 and around[::2].isalpha() and line.segment_at(at).end != at


def caption_of(part: LinePart) -> str:
    return " ".join(words_of(_before(part))[-4:])


def _surroundings(document: DocumentText, part: LinePart) -> list[Bag]:
    """Describes a value that has a shape, such as a date or an amount."""
    line = part.line
    caption = caption_of(part)
    over = document.neighbour(part, ABOVE)
    return [
        *_position(document, part),
        bag("shape", [shape(part.text)]),
        bag("length", [str(len(part.text))], 0.3),
        *_of_caption(caption),
        bag("just before", tokens(_before(part))[-1:], 0.5),
        bag("after", tokens(_after(part))[:3] or ["nothing"], 0.7),
        bag("over", words_of(over.text if over else ""), 0.4 if caption else 1.0),
        *document.once(("lines around", line), partial(_lines_around, line)),
        measures({"illegible": min(1.0, 5 * (1 - part.legibility)), **_lettering(part.text)}),
    ]


@lru_cache(maxsize=2**12)
def _of_caption(caption: str) -> list[Bag]:
    return [
        bag("caption", caption.split() or ["nothing"]),
        bag("whole caption", [caption], 0.7),
        bag("caption letters", trigrams(caption)),
    ]


def _lines_around(line: Line) -> list[Bag]:
    return [
        bag("above", words_of(_line_text(line, -1)), 0.7),
        bag("above letters", trigrams(_line_text(line, -1))[:_CAPTION_CHARACTERS], 0.5),
        bag("below", words_of(_line_text(line, 1)), 0.7),
        bag("below letters", trigrams(_line_text(line, 1))[:_CAPTION_CHARACTERS], 0.5),
        bag("two above", words_of(_line_text(line, -2)), 0.4),
        bag("two below", words_of(_line_text(line, 2)), 0.4),
    ]


def _among_values(document: DocumentText, options: Sequence[Option]) -> list[list[Bag]]:
    """Describes each option by all the printings of its value, and by the others in its column."""
    printings: dict[str, dict[LinePart, None]] = defaultdict(dict)
    for option in options:
        printings[option.value.key][option.parts[0]] = None
    shared = {
        key: [
            bag("also captioned", (word for part in list(parts)[:8] for word in caption_of(part).split())),
            flags(
                f"printings {min(len(parts), 4)}",
                f"value number {min(at, 3)}",
                f"last value {at == len(printings) - 1}",
            ),
            measures(
                {
                    "often printed": math.log(len(parts)) / 2,
                    "on every page": 1 < len(document.pages) == len({part.line.page.page for part in parts}),
                }
            ),
        ]
        for at, (key, parts) in enumerate(printings.items())
    }
    strips = [round(document.box(option.parts[0]).right * _COLUMNS) for option in options]
    columns = {strip: measures({"in a column": math.log(count) / 2}) for strip, count in Counter(strips).items()}
    return [[*shared[option.value.key], columns[strip]] for option, strip in zip(options, strips, strict=True)]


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
