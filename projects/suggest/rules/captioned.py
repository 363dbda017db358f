"""Values that stand right of a caption, or under it."""

from collections.abc import Iterator

import regex

from projects.suggest.rules import captions
from projects.suggest.rules.candidate import Candidate
from projects.suggest.rules.captions import Hit, words_in
from projects.suggest.rules.lines import Line, LinePart
from schema.fields import FieldDef, Schema
from schema.normalise import Value, amounts, dates, normalise

Found = tuple[LinePart, Value]

_RANK, _MISREAD, _STRAY_WORD, _UNDER = 0.25, 0.08, 0.04, 0.17
"""What a candidate loses for a caption late in the list, a misread one, each other word by it, and lying under it."""
_MOST_STRAY_WORDS = 6
_CLOSE = 2
"""In widths of the caption."""
_NUMBER_SIGN = regex.compile(r"(?i)[\W_]*(?:(?:no|nr|n°|nº|num|number|id|ref)\b[\W_]*)*")
_NEXT_CAPTION = regex.compile(r"\s\p{L}[\p{L}.]*\s?[:：](?:\s|$)")
_HAS_CENTS = regex.compile(r"\d[.,]\d\d(?!\d)")
_HAS_MARK = regex.compile(r"\d[.,]\d{2,3}(?!\d)")
"""Cents or thousands: a currency without decimals has only the second to tell an amount from a count."""
_BOXES = regex.compile(r"[☐☑☒✓✔✗✘□■]|\[[ xX]?\]|\([ xX]\)")


def captioned(schema: Schema, field: FieldDef, line: Line) -> Iterator[Candidate]:
    for hit in captions.own_hits(schema, field, line):
        score = 1 - _RANK * hit.rank - (0 if hit.exact else _MISREAD)
        if field.kind == "checkbox":
            found = _tick(schema, field, hit)
        elif field.kind == "text" and not field.pattern:
            found = _text(schema, field, hit)
        else:
            found = _shaped(schema, field, hit)
        yield from (candidate.plus(score) for candidate in found)


def lead_in(part: LinePart) -> LinePart:
    """The words of the same segment that come before a part, back to the last value."""
    start = part.line.segment_at(part.start).start
    value = regex.search(r"(?r)\d[.,/:-]?\d\d\S*\s", part.line.text[start : part.start])
    return LinePart(part.line, start + (value.end() if value else 0), part.start)


def stray_words(text: str) -> int:
    return sum(len(word) > 1 and not amounts.is_currency(word) for word in words_in(text))


def _shaped(schema: Schema, field: FieldDef, hit: Hit) -> Iterator[Candidate]:
    line, before = hit.part.line, lead_in(hit.part)
    segment = line.segment_at(hit.part.end)
    rest = LinePart(line, hit.part.end, len(line.text))
    found = _code(schema, field, rest) if field.kind == "code" and not field.pattern else rest.values(schema, field)
    if field.kind == "money":
        found = _likeliest_first(found, rest)
    if found and _belongs(schema, field, hit, found[0][0]):
        part, value = found[0]
        first = min(each.start for each, _ in found)
        stray = stray_words(before.text) + stray_words(line.text[hit.part.end : first])
        if stray <= _MOST_STRAY_WORDS and not captions.is_ruled_out(field, LinePart(line, before.start, first), hit):
            crowded = 0.15 if field.kind == "money" and len(found) > 1 else 0
            yield Candidate(value, (part,), -_STRAY_WORD * stray - crowded, f'beside "{hit.part.text}"')
        return
    heading = LinePart(line, before.start, segment.end)
    stray = stray_words(before.text) + stray_words(_NUMBER_SIGN.sub("", line.text[hit.part.end : segment.end], 1))
    if stray > (0 if field.kind == "code" else 2) or captions.is_ruled_out(field, heading, hit):
        return
    for part, value in _apart(schema, field, hit, heading):
        yield Candidate(value, (part,), -_UNDER - _STRAY_WORD * stray, f'under "{hit.part.text}"')


def _belongs(schema: Schema, field: FieldDef, hit: Hit, value: LinePart) -> bool:
    """False where the value follows a caption of its own, further along the line."""
    line = value.line
    start = max(hit.part.end, line.segment_at(hit.part.end).end)
    between = line.text[start : value.start]
    if field.kind not in ("money", "number"):
        return stray_words(between) <= (0 if ":" in between.strip(" :") or between.strip().endswith(":") else 1)
    others = (h for f in schema.fields if f.kind == field.kind for h in captions.own_hits(schema, f, line))
    return stray_words(between) <= 2 and not any(start <= other.part.start < value.start for other in others)


def _code(schema: Schema, field: FieldDef, rest: LinePart) -> list[Found]:
    """A code has no shape of its own, so only the very next word will do."""
    sign = _NUMBER_SIGN.match(rest.text)
    start = rest.start + (sign.end() if sign else 0)
    word = regex.match(r"\w+(?:[-/.]\w+)*", rest.line.text[start : rest.end])
    if not word:
        return []
    part = LinePart(rest.line, start, start + word.end())
    announced = bool(rest.line.text[rest.start - 1 : start].strip()[1:]) or rest.line.text[rest.start - 1] in "#°"
    if any(map(str.isdecimal, part.text)):
        is_other = _HAS_CENTS.fullmatch(part.text[-4:]) or any(
            date.start == 0 and date.end >= len(part.text)
            for date in dates.find(rest.line.text[start:], None, certain=True)
        )
        fits = not is_other and (announced or len(part.text) > 3)
    else:
        fits = announced and part.text.isupper() and part.end == rest.line.segment_at(start).end
    return [(part, normalise(schema, field, part.text))] if fits else []


def _likeliest_first(found: list[Found], rest: LinePart) -> list[Found]:
    """Of the amounts that follow a caption: one that is a printed rate of another, or else the last."""
    found = [each for each in found if _HAS_MARK.search(each[0].text)] or found
    for at in range(1, len(found)):
        between = rest.line.text[found[at - 1][0].end : found[at][0].start]
        if stray_words(between) and _HAS_MARK.search(found[at - 1][0].text) and "%" not in rest.text:
            found = found[:at]
            break
    for rate in regex.findall(r"(\d+(?:[.,]\d+)?) ?%", rest.line.text):
        shares = [float(value.key) * float(rate.replace(",", ".")) / 100 for _, value in found if _is_amount(value)]
        for part, value in found:
            if _is_amount(value) and any(share and abs(float(value.key) - share) < 0.011 for share in shares):
                return [(part, value)]
    return found[::-1]


def _is_amount(value: Value) -> bool:
    return amounts.parse_json_number(value.key) is not None


def _apart(schema: Schema, field: FieldDef, hit: Hit, heading: LinePart) -> list[Found]:
    """A value on another line: under its caption, or to its right and printed a little out of line."""
    line = heading.line
    if heading.end == len(line.text):
        box = heading.box
        for other in line.neighbours[max(0, line.number - 1) : line.number + 2]:
            whole = LinePart(other, 0, len(other.text))
            is_level = abs(whole.box.centre[1] - box.centre[1]) < 1.2 * heading.height
            if is_level and whole.box.left > box.right and (found := _alone(schema, field, whole)):
                return found
    under = hit.part.under() or heading.under()
    if under is None:
        return []
    found = _alone(schema, field, under)
    # A heading over a table's column is no caption, and that table's rows have words as well as amounts.
    next_down = under.under()
    is_column = stray_words(under.line.text) or (
        len(line.segments) > 2 and next_down and _alone(schema, field, next_down)
    )
    return [] if is_column and field.kind in ("money", "number") else found


def _alone(schema: Schema, field: FieldDef, part: LinePart) -> list[Found]:
    """The one value that is all there is to a segment."""
    found = part.values(schema, field)
    if len(found) != 1:
        return []
    value, text = found[0][0], part.line.text
    if field.kind == "code" and not field.pattern and not (len(value.text) > 2 and _code(schema, field, value)):
        return []
    return [] if stray_words(f"{text[part.start : value.start]} {text[value.end : part.end]}") else found


def _text(schema: Schema, field: FieldDef, hit: Hit) -> Iterator[Candidate]:
    """Any words would fit, so the caption must look like one: first in its segment, then a colon or a gap."""
    line = hit.part.line
    segment = line.segment_at(hit.part.end)
    after = LinePart(line, hit.part.end, segment.end)
    before = lead_in(hit.part).text
    has_colon = after.text.lstrip(" .").startswith((":", "："))
    if (words_in(before) and not (has_colon and ":" in before)) or not (has_colon or not after.text.strip(" .")):
        return
    if captions.is_ruled_out(field, hit.part, hit):
        return
    first: LinePart | None = after.trimmed(" :：._")
    loss = 0.0
    if first and not first.text:
        beside = next(
            (each.trimmed() for each in line.segments if each.start > segment.end and each.trimmed().text), None
        )
        under = segment.under()
        heads_a_value = under and under.box.left < segment.box.right and not _is_caption(schema, under)
        if beside and heads_a_value and not _is_its_value(segment, beside):
            beside = None  # captions side by side, each over its own value
        first, loss = (beside, 0.0) if beside and not _is_caption(schema, beside) else (under, _UNDER)
    if first is None or not first.text or (loss and _is_caption(schema, first)):
        return
    if cut := _NEXT_CAPTION.search(first.text):
        first = first._replace(end=first.start + cut.start())
    parts = [first]
    for part in first.downwards(field.lines)[1:]:
        if _is_caption(schema, part) or captions.is_ruled_out(field, part):
            break
        parts.append(part)
    value = normalise(schema, field, " ".join(part.text for part in parts))
    yield Candidate(value, tuple(parts), -loss, f'{"under" if loss else "beside"} "{hit.part.text}"')


def _is_its_value(caption: LinePart, beside: LinePart) -> bool:
    """A colon that is set off from the caption leads to it, or it is close by and can't be a column's heading."""
    if caption.line.text[caption.end : beside.start].strip():
        return True
    is_close = beside.box.left - caption.box.right < _CLOSE * caption.box.width
    return is_close and not (words_in(beside.text) and beside.under())


def _is_caption(schema: Schema, part: LinePart) -> bool:
    if regex.match(r"[^\d:]{2,30}[:：]", part.line.text[part.start : part.line.segment_at(part.start).end]):
        return True
    named = (hit.part for field in schema.fields for hit in captions.hits(part.line, captions.captions_of(field)))
    return part.trimmed(" .") in named


def _tick(schema: Schema, field: FieldDef, hit: Hit) -> Iterator[Candidate]:
    """Boxes stand before their captions in a line that starts with one, and otherwise after them."""
    line = hit.part.line
    if captions.is_ruled_out(field, line.segment_at(hit.part.start), hit):
        return
    marks = LinePart(line, 0, len(line.text)).values(schema, field)
    before = [mark for mark in marks if mark[0].end <= hit.part.start][-1:]
    after = [mark for mark in marks if mark[0].start >= hit.part.end]
    boxes = [mark for mark in after if _BOXES.fullmatch(mark[0].text)]
    worded = [mark for mark in after if mark[0].text.casefold() in ("yes", "no")]
    if len(worded) == 2:  # a box for yes and a box for no
        pairs = zip(boxes, worded, strict=False) if len(boxes) == 2 else ()
        chosen = [(box, word[1]) for (box, state), word in pairs if state.key == "yes"]
    elif (
        before
        and not words_in(line.text[before[0][0].end : hit.part.start])
        and (not after or not words_in(line.text[line.segment_at(hit.part.start).start : marks[0][0].start]))
    ):
        chosen = before
    else:
        chosen = [mark for mark in after[:1] if stray_words(line.text[hit.part.end : mark[0].start]) <= 2]
    for part, value in chosen:
        yield Candidate(value, (part,), 0.0, f'by "{hit.part.text}"')


def tick_by(part: LinePart) -> bool | None:
    """Whether the box that belongs to a printed choice is ticked; None if it has no box."""
    text = part.line.text
    before = regex.search(rf"({_BOXES.pattern})\s*$", text[: part.start])
    after = regex.match(rf"\s*({_BOXES.pattern})", text[part.end :])
    trailing = regex.search(rf"(?:{_BOXES.pattern})\s*$", text)
    box = after if after and (trailing or not before) else before
    return box[1] not in ("☐", "□", "[]", "[ ]", "( )") if box else None
