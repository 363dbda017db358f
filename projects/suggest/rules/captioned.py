"""Values that stand right of a caption, or under it."""

from itertools import pairwise

import regex

from projects.suggest.rules import captions, weights
from projects.suggest.rules.candidate import Candidate
from projects.suggest.rules.captions import Hit, lead_in, stray_words
from projects.suggest.rules.ticks import ticks_by
from schema.fields import FieldDef, Schema
from schema.locales import language_data
from schema.normalise import AMOUNTS, Value, amounts, dates, normalise
from schema.page.captions import caption_words
from schema.page.lines import Line, LinePart, per_field
from schema.text import has_digit
from schema.values.meanings import every_caption

_PrintedValue = tuple[LinePart, Value]

_MOST_STRAY_WORDS = 6
_MOST_CAPTION_WORDS = 4
_CLOSE = 2
"""In widths of the caption."""
_OUT_OF_LINE = 1.2
"""How far above or below its caption a value to the right may be printed, in text heights."""
_ROUNDING = 0.011
_NUMBER_WORD = "|".join(map(regex.escape, language_data("rules")["number_words"]))
_NUMBER_SIGN = regex.compile(
    rf"(?i)(?:[\s)]*\([^)]{{1,20}}\)(?=\W*\w))?[\W_]*(?:(?:{_NUMBER_WORD})(?!\p{{L}})(?:(?<=\W)|\b)[\W_]*)*"
)
"""What stands between a caption and its code, with an aside as in "Invoice (copy) No. 17"."""
_CODE = regex.compile(r"\d{2,4}(?: \d{2,6})+$|(?:\p{Lu}{1,3} (?=\d{3}))?\w+(?:[-/.]\w+)*")
"""A word, perhaps after a few capitals, or digits in groups."""
_NEXT_CAPTION = regex.compile(r"\s\p{L}[\p{L}.]*\s?[:：](?:\s|$)")
_SECOND_CAPTION = regex.compile(r"\.? ?/ ?\p{L}[\p{L}°'’-]+(?: [\p{L}°'’-]+){0,2}(?=\.?(?:$| ?:| \S*\d))")
_HAS_CENTS = regex.compile(r"\d[.,]\d\d(?!\d)")
_HAS_MARK = regex.compile(r"\d[.,]\d{2,3}(?!\d)")
"""Cents or thousands: a currency without decimals has only the second to tell an amount from a count."""
_RATE = regex.compile(r"(\d+(?:[.,]\d+)?) ?%")


@per_field
def captioned(schema: Schema, field: FieldDef, line: Line) -> list[Candidate]:
    """Returns the candidates that the field's captions on this line lead to."""
    candidates = []
    for hit in map(with_second_caption, captions.own_hits(schema, field, line)):
        score = weights.CAPTIONED + weights.LAST_CAPTION * hit.rank
        if not hit.exact:
            score += weights.MISREAD_CAPTION
        if field.kind == "checkbox":
            found = ticks_by(schema, field, hit)
        elif field.kind == "text" and not field.pattern:
            found = _text(schema, field, hit)
        else:
            found = shaped_by(schema, field, hit)
        candidates += [candidate.plus(score) for candidate in found]
    return candidates


def with_second_caption(hit: Hit) -> Hit:
    """Extends a caption over one that follows a slash, as in "Nummer / Number" and "Contract / Revision"."""
    line = hit.part.line
    second = _SECOND_CAPTION.match(line.text[hit.part.end : line.segment_at(hit.part.end).end])
    return hit._replace(part=hit.part._replace(end=hit.part.end + second.end())) if second else hit


def shaped_by(schema: Schema, field: FieldDef, hit: Hit) -> list[Candidate]:
    """Returns the value of the field's shape that follows the caption, or else the one on another line."""
    line = hit.part.line
    rest = LinePart(line, hit.part.end, len(line.text))
    found = _code(schema, field, rest) if field.kind == "code" and not field.pattern else rest.values(schema, field)
    if field.kind == "money":
        found = _likeliest_first(found, rest)
    if found and _belongs(schema, field, hit, found[0][0]):
        return _beside_caption(field, hit, found)
    return _under_caption(schema, field, hit)


def _beside_caption(field: FieldDef, hit: Hit, found: list[_PrintedValue]) -> list[Candidate]:
    line = hit.part.line
    before = lead_in(hit.part)
    values_start = min(part.start for part, _ in found)
    stray = stray_words(before.text) + stray_words(line.text[hit.part.end : values_start])
    if stray > _MOST_STRAY_WORDS or captions.is_ruled_out(field, LinePart(line, before.start, values_start), hit):
        return []
    score = weights.PER_STRAY_WORD * stray
    if field.kind == "money" and len(found) > 1:
        score += weights.AMONG_AMOUNTS
    part, value = found[0]
    return [Candidate(value, (part,), score, beside=hit.part.text)]


def _under_caption(schema: Schema, field: FieldDef, hit: Hit) -> list[Candidate]:
    line = hit.part.line
    before = lead_in(hit.part)
    heading = LinePart(line, before.start, line.segment_at(hit.part.end).end)
    after = _NUMBER_SIGN.sub("", line.text[hit.part.end : heading.end], 1)
    stray = stray_words(before.text) + stray_words(after)
    most_stray = 0 if field.kind == "code" else 2
    if stray > most_stray or captions.is_ruled_out(field, heading, hit):
        return []
    found = _out_of_line(schema, field, heading) or _beneath(schema, field, hit, heading)
    score = weights.UNDER_CAPTION + weights.PER_STRAY_WORD * stray
    return [Candidate(value, (part,), score) for part, value in found]


def _belongs(schema: Schema, field: FieldDef, hit: Hit, value: LinePart) -> bool:
    """Returns whether a value further along the line is this caption's, and doesn't follow one of its own."""
    line = value.line
    between = LinePart(line, max(hit.part.end, line.segment_at(hit.part.end).end), value.start)
    stray = stray_words(between.text)
    if field.kind in AMOUNTS:
        same_kind = (other for other in schema.fields if other.kind == field.kind)
        return stray <= 2 and not any(captions.has_caption_in(schema, other, between) for other in same_kind)
    has_colon = ":" in between.text.strip(" :") or between.text.strip().endswith(":")
    return stray <= (0 if has_colon else 1)


def _code(schema: Schema, field: FieldDef, rest: LinePart) -> list[_PrintedValue]:
    """Returns the very next word, if it can be a code. A code has no shape of its own to be found by."""
    line = rest.line
    sign = _NUMBER_SIGN.match(rest.text)
    start = rest.start + (sign.end() if sign else 0)
    word = _CODE.match(line.text[start : line.segment_at(start).end])
    if not word:
        return []
    part = LinePart(line, start, start + word.end())
    is_announced = len(line.text[rest.start - 1 : start].strip()) > 1 or line.text[rest.start - 1] in "#°"
    return [(part, normalise(schema, field, part.text))] if _can_be_code(part, is_announced) else []


def _can_be_code(part: LinePart, is_announced: bool) -> bool:
    """Returns whether a word can be a code. A short one, or one without digits, needs a sign or colon before it."""
    if not has_digit(part.text):
        return is_announced and part.text.isupper() and part.end == part.line.segment_at(part.start).end
    if _HAS_CENTS.fullmatch(part.text[-4:]):
        return False
    found = dates.find(part.line.text[part.start :], None, certain=True)
    is_date = any(date.start == 0 and date.end >= len(part.text) for date in found)
    return not is_date and (is_announced or len(part.text) > 3)


def _likeliest_first(found: list[_PrintedValue], rest: LinePart) -> list[_PrintedValue]:
    """Orders the amounts that follow a caption: one that is a printed rate of another, or else the last."""
    found = [(part, value) for part, value in found if _HAS_MARK.search(part.text)] or found
    if "%" not in rest.text:
        found = _before_next_caption(found)
    if share := _rate_of_another(found, rest.line):
        return [share]
    return found[::-1]


def _before_next_caption(found: list[_PrintedValue]) -> list[_PrintedValue]:
    for count, ((part, _), (following, _)) in enumerate(pairwise(found), 1):
        if stray_words(part.line.text[part.end : following.start]) and _HAS_MARK.search(part.text):
            return found[:count]
    return found


def _rate_of_another(found: list[_PrintedValue], line: Line) -> _PrintedValue | None:
    """Returns the amount that a percentage on the line makes of another amount."""
    numbers = [(part, value) for part, value in found if amounts.parse_json_number(value.key) is not None]
    for rate in _RATE.findall(line.text):
        shares = [float(value.key) * float(rate.replace(",", ".")) / 100 for _, value in numbers]
        for part, value in numbers:
            if any(share and abs(float(value.key) - share) < _ROUNDING for share in shares):
                return part, value
    return None


def _out_of_line(schema: Schema, field: FieldDef, heading: LinePart) -> list[_PrintedValue]:
    """Returns a value to the right of a caption that ends its line, printed a little higher or lower."""
    line = heading.line
    if heading.end != len(line.text):
        return []
    box = heading.box
    for other in line.page_lines[max(0, line.number - 1) : line.number + 2]:
        other_box = other.whole.box
        is_level = abs(other_box.centre[1] - box.centre[1]) < _OUT_OF_LINE * heading.height
        if is_level and other_box.left > box.right and (found := _alone(schema, field, other.whole)):
            return found
    return []


def _beneath(schema: Schema, field: FieldDef, hit: Hit, heading: LinePart) -> list[_PrintedValue]:
    under = hit.part.under() or heading.under()
    if under is None or (field.kind in AMOUNTS and _heads_a_column(schema, field, heading, under)):
        return []
    if field.kind == "code" and "/" in hit.part.text:  # the second caption has a value too
        under = under._replace(end=under.start + len(under.text.partition(" /")[0]))
    return _alone(schema, field, under)


def _heads_a_column(schema: Schema, field: FieldDef, heading: LinePart, under: LinePart) -> bool:
    """Returns whether a heading is a table's: the row beneath has words too, or another amount follows."""
    if stray_words(under.line.text):
        return True
    next_down = under.under()
    return len(heading.line.segments) > 2 and next_down is not None and bool(_alone(schema, field, next_down))


def _alone(schema: Schema, field: FieldDef, segment: LinePart) -> list[_PrintedValue]:
    """Returns the segment's value, if one value is all there is to it."""
    found = segment.values(schema, field)
    if len(found) != 1:
        return []
    part, _ = found[0]
    if field.kind == "code" and not field.pattern and not (len(part.text) > 2 and _code(schema, field, part)):
        return []
    text = segment.line.text
    return [] if stray_words(f"{text[segment.start : part.start]} {text[part.end : segment.end]}") else found


def _text(schema: Schema, field: FieldDef, hit: Hit) -> list[Candidate]:
    """Returns the text beside or under a caption, with as many further lines as the field may have."""
    segment = hit.part.line.segment_at(hit.part.end)
    after = LinePart(segment.line, hit.part.end, segment.end)
    if not _looks_like_caption(hit.part, after) or captions.is_ruled_out(field, hit.part, hit):
        return []
    after = after.trimmed(" :：._")
    beside = after if after.text else _text_further_right(schema, segment)
    if beside:
        return [_text_from(schema, field, beside, hit.part)._replace(beside=hit.part.text)]
    under = segment.under()
    if under and under.text and not _is_caption(schema, under):
        return [_text_from(schema, field, under, hit.part).plus(weights.UNDER_CAPTION)]
    return []


def _looks_like_caption(words: LinePart, after: LinePart) -> bool:
    """Returns whether words come first in their segment, before a colon or a gap. Any text would fit after them."""
    before = lead_in(words).text
    if after.text.lstrip(" .").startswith((":", "：")):
        return not caption_words(before) or ":" in before
    return not caption_words(before) and not after.text.strip(" .")


def _text_further_right(schema: Schema, caption: LinePart) -> LinePart | None:
    """Returns the next segment with any text, unless that is a caption too."""
    later = (each.trimmed() for each in caption.line.segments if each.start > caption.end)
    beside = next((each for each in later if each.text), None)
    if beside is None or _is_caption(schema, beside):
        return None
    return None if _heads_a_value(schema, caption, beside) else beside


def _heads_a_value(schema: Schema, caption: LinePart, beside: LinePart) -> bool:
    """Returns whether captions stand side by side over their values, rather than one under the other before them."""
    under = caption.under()
    if under is None or under.box.left >= caption.box.right or _is_caption(schema, under):
        return False
    is_in_column = len(under.line.segments) > 1 and _could_be_caption(under) and not _could_be_caption(beside)
    return not is_in_column and not _is_its_value(caption, beside)


def _could_be_caption(part: LinePart) -> bool:
    """Returns whether a part is a single word, or a few of which some are a well-known caption."""
    if has_digit(part.text) or len(part.text.split()) > _MOST_CAPTION_WORDS:
        return False
    known = (hit.part for hit in captions.hits(part.line, every_caption()) if hit.exact)
    return len(caption_words(part.text)) == 1 or any(map(part.overlaps, known))


def _text_from(schema: Schema, field: FieldDef, first: LinePart, caption: LinePart) -> Candidate:
    """Returns the text that starts with this part, up to the next caption beside or beneath it."""
    if cut := _NEXT_CAPTION.search(first.text):
        first = first._replace(end=first.start + cut.start())
    parts = [first]
    for part in first.downwards(field.lines)[1:]:
        if _is_caption(schema, part) or _has_next_caption(schema, part, caption) or captions.is_ruled_out(field, part):
            break
        parts.append(part)
    return Candidate(normalise(schema, field, " ".join(part.text for part in parts)), tuple(parts), 0.0)


def _has_next_caption(schema: Schema, part: LinePart, caption: LinePart) -> bool:
    """Returns whether a part follows a caption of its own, in the column of this one."""
    before = [segment for segment in part.line.segments if segment.end < part.start]
    return bool(before) and before[-1].box.shared_width(caption.box) > 0 and _is_caption(schema, before[-1])


def _is_its_value(caption: LinePart, beside: LinePart) -> bool:
    """Returns whether a colon leads from the caption to the segment, or it is close by and heads no column."""
    if caption.line.text[caption.end : beside.start].strip():
        return True
    is_close = beside.box.left - caption.box.right < _CLOSE * caption.box.width
    return is_close and not (caption_words(beside.text) and beside.under())


def _is_caption(schema: Schema, part: LinePart) -> bool:
    """Returns whether a part starts with words and a colon, or is one of the schema's captions."""
    if regex.match(r"[^\d:]{2,30}[:：]", part.line.text[part.start : part.line.segment_at(part.start).end]):
        return True
    named = (hit.part for field in schema.fields for hit in captions.any_hits(schema, field, part.line))
    return part.trimmed(" .") in named
