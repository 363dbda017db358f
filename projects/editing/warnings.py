"""What looks wrong in a document's labels. A warning never blocks: real documents can be wrong."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, chain, groupby
from operator import itemgetter
from typing import NamedTuple

from schema.fields import FieldDef, Schema, TableDef
from schema.geometry import Box
from schema.labels import Label, Place, Row, Truth, pages_of
from schema.normalise import Value, find_spans, normalise, own_rules, read
from schema.normalise.text_keys import text_key
from schema.page.flows import flow_of
from schema.page.layout import per_page, rows, span_box
from schema.page.picking import pick, words_in
from schema.per_row import per_row
from schema.sums.checking import SumResult, add_up_truth
from schema.text import clean, code_key, letters
from schema.values.compare import may_match
from schema.values.readings import ReadingChoices, in_words
from schema.values.stored import value_of
from schema.words import PageWords

_LONGEST_QUOTE = 120
_MOSTLY = 0.75
"""A word with less of its width in a box may belong to the value only in part, as in `No:A17`."""
_CORNER = 0.34


class Warning(NamedTuple):
    name: str
    """Of the field or table."""
    row: str
    """The row's id. This and `column` are empty for a field."""
    column: str
    text: str


def warnings(schema: Schema, truth: Truth, pages: Sequence[PageWords]) -> list[Warning]:
    """`pages` are those whose words are at hand; labels on other pages aren't compared with their boxes."""
    readings = ReadingChoices(schema, truth)
    found = [
        Warning(field.name, "", "", text)
        for field in truth.field_defs(schema)
        if (label := truth.fields.get(field.name))
        for text in label_warnings(schema, field, label, pages, readings)
    ]
    for table in schema.tables:
        stored = truth.rows(table.name)
        for numbers, group in groupby(zip(pages_of(stored), stored, strict=True), key=itemgetter(0)):
            own_pages = [page for page in pages if page.page in numbers]
            found += _cell_warnings(table, map(itemgetter(1), group), own_pages, readings)
    return found + sum_warnings(schema, truth, pages)


def _cell_warnings(
    table: TableDef, stored: Iterable[Row], pages: Sequence[PageWords], readings: ReadingChoices
) -> Iterable[Warning]:
    def of_row(row: Row) -> list[Warning]:
        return [
            Warning(table.name, row.id, column.name, text)
            for column in table.columns
            if (cell := row.cells.get(column.name))
            for text in label_warnings(readings.schema, column, cell, pages, readings)
        ]

    return chain(*per_row(stored, of_row, readings.schema, table, readings.chosen, pages))


def sum_warnings(schema: Schema, truth: Truth, pages: Sequence[PageWords]) -> list[Warning]:
    broken = [judged for judged in add_up_truth(schema, truth, pages) if not judged.holds]
    return [warning for judged in broken for warning in _blamed(judged, truth)]


def label_warnings(
    schema: Schema, field: FieldDef, label: Label, pages: Sequence[PageWords], readings: ReadingChoices | None = None
) -> list[str]:
    """Those that need no sum. `readings` knows what a person has chosen elsewhere in the document."""
    if label.value is None:
        return []
    value = value_of(field, label)
    found = [] if value.fits else [value.note]
    if both := (readings or ReadingChoices(schema, Truth())).to_choose(field, label):
        written = label.value if value.ambiguous else label.printed
        found.append(f"“{written}” can be {' or '.join(map(in_words, both))}.")
    if warning := box_warning(schema, field, label, pages):
        found.append(warning)
    return found


def box_warning(schema: Schema, field: FieldDef, label: Label, pages: Sequence[PageWords]) -> str:
    """Returns the warning for a label whose box holds other words than its value, or nothing if they agree."""
    if label.value is None or label.state != "found" or field.kind == "checkbox":
        return ""
    value = value_of(field, label)
    said = _other_words(schema, field, label, value, pages)
    if not said:
        return ""
    return _other_reading(schema, field, value, said) or _difference(value.text, said)


def _other_reading(schema: Schema, field: FieldDef, value: Value, said: str) -> str:
    """The warning for a label that is what its box says, but by another convention than the document's."""
    free = read(own_rules(field), said)
    if not (free.ambiguous and may_match(free, value)):
        return ""
    return f"Its box reads “{said}”, which is {in_words(normalise(schema, field, said))} in this document's locale."


def _difference(value: str, said: str) -> str:
    """In a long text, only the stretch that differs is quoted."""
    ours, theirs = value.split(), said.split()
    for _ in ("start", "end"):
        a, b = _shared(ours, theirs)
        ours, theirs = ours[a:][::-1], theirs[b:][::-1]
    if theirs == said.split() or not (ours or theirs):
        return f"Its box reads {_quoted(said.split())}."
    if ours and theirs:
        return f"Its box has {_quoted(theirs)} for {_quoted(ours)}."
    return f"Its box lacks {_quoted(ours)}." if ours else f"Its box also has {_quoted(theirs)}."


def _shared(a: list[str], b: list[str]) -> tuple[int, int]:
    """How many words of each spell the beginning that both have, however it is spaced."""
    counts = {text: count for count, text in enumerate(accumulate(map(letters, b)), 1)}
    shared = [(count, counts[text]) for count, text in enumerate(accumulate(map(letters, a)), 1) if text in counts]
    return max(shared, default=(0, 0))


def _quoted(words: list[str]) -> str:
    text = " ".join(words)
    return f"“{text[:_LONGEST_QUOTE]}…”" if len(text) > _LONGEST_QUOTE else f"“{text}”"


def _blamed(broken: SumResult, truth: Truth) -> Iterator[Warning]:
    text = str(broken)
    for term, _ in broken.figures:
        if term.table:
            stored = truth.tables[term.table].rows
            yield from (
                Warning(term.table, row.id, term.field.name, text) for row in stored if term.field.name in row.cells
            )
        else:
            yield Warning(term.field.name, "", "", text)


class _Boxed(NamedTuple):
    indices: tuple[int, ...]
    text: str
    core: str
    """Without the words that the box cuts through or only happens to hold."""


@per_page
def _known(page: PageWords) -> dict[Box, _Boxed]:
    """An edit changes one box, so the words in the others are looked up once."""
    return {}


def _boxed(page: PageWords, box: Box) -> _Boxed:
    if box in (known := _known(page)):
        return known[box]
    indices = words_in(page, box)
    upright, words = box.turned(page.turn), page.upright.words

    def is_inside(word: Box) -> bool:
        across = min(word.right, upright.right) - max(word.left, upright.left)
        return across >= _MOSTLY * word.width and upright.contains(*word.centre)

    inside = {index for index in indices if is_inside(words[index].box)}
    lines = [[index for index in row.indices if index in inside] for row in rows(page) if inside & set(row.indices)]
    # The box round one tilted line also holds a corner of the next.
    lines = [line for line in lines if len(line) > _CORNER * max(map(len, lines))]
    core = " ".join(words[index].text for index in indices if any(index in line for line in lines))
    known[box] = _Boxed(tuple(indices), clean(flow_of(page, indices).text), core)
    return known[box]


def _other_words(schema: Schema, field: FieldDef, label: Label, value: Value, pages: Sequence[PageWords]) -> str:
    """What a printing of the label says, if that is not its value."""
    by_number = {page.page: page for page in pages}
    printings: dict[int, list[Place]] = {}
    for place in label.places:
        printings.setdefault(place.printing, []).append(place)
    for places in printings.values():
        if any(place.page not in by_number or place.text is not None for place in places):
            continue
        if any(by_number[place.page].has_unread(place.box) for place in places):
            continue
        boxes = [(by_number[place.page], _boxed(by_number[place.page], place.box)) for place in places]
        if not all(boxed.text for _, boxed in boxes) or _agrees(schema, field, value, boxes):
            continue
        if label.origin == "typed":  # its box is round just the part of a word that was typed
            part = " ".join(_characters_in(by_number[place.page], place.box) for place in places)
            if may_match(normalise(schema, field, part), value):
                continue
        return _each_word_once(boxes)
    return ""


def _characters_in(page: PageWords, box: Box) -> str:
    def part_of(index: int) -> str:
        characters = enumerate(page.words[index].text)
        return "".join(each for at, each in characters if box.contains(*span_box(page, [index], at, at + 1).centre))

    return " ".join(map(part_of, _boxed(page, box).indices))


def _each_word_once(boxes: list[tuple[PageWords, _Boxed]]) -> str:
    """On a tilted page, the boxes of a value's lines overlap."""
    pages = {page.page: page for page, _ in boxes}.values()
    inside = [(page, {index for owner, boxed in boxes if owner is page for index in boxed.indices}) for page in pages]
    return clean(" ".join(flow_of(page, indices).text for page, indices in inside))


def _agrees(schema: Schema, field: FieldDef, value: Value, boxes: list[tuple[PageWords, _Boxed]]) -> bool:
    text = " ".join(boxed.text for _, boxed in boxes)

    def reads_so(words: str) -> bool:
        return may_match(normalise(schema, field, words), value)

    if reads_so(text) or code_key(text) == code_key(value.text):
        return True
    if len(boxes) > 1 and reads_so(_each_word_once(boxes)):
        return True
    if field.kind in ("text", "code"):
        key = text_key if field.kind == "text" else code_key
        core = " ".join(boxed.core for _, boxed in boxes)
        if key(core) in key(value.text) and key(value.text) in key(text):
            return True
    if any(may_match(span.value, value) for span in find_spans(schema, field, text)):
        return True
    picked = [pick(schema, field, page, boxed.indices).printed for page, boxed in boxes]
    if reads_so(" ".join(picked)):
        return True
    if field.add_up:
        spans = [span.value for _, boxed in boxes for span in find_spans(schema, field, boxed.text)]
        ways = ([normalise(schema, field, each) for each in picked], spans)
        return any(sum((each.number or 0 for each in parts), Decimal(0)) == value.number for parts in ways)
    return False
