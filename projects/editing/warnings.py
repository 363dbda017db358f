"""What looks wrong in a document's labels. A warning never blocks: real documents can be wrong."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, chain, groupby
from operator import itemgetter
from typing import NamedTuple

from projects.editing.correcting import mends_misreading
from schema.fields import FieldDef, Schema, TableDef
from schema.geometry import Box
from schema.labels import Label, Place, Row, Truth, first_printing, pages_of, printings
from schema.nesting.titles import title_of
from schema.normalise import Value, find_spans, normalise, own_rules, read
from schema.normalise.spelt_out import spelt_out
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
_WORDS_OF_A_QUANTITY = 3
"""As in 10 business days."""


class LabelWarning(NamedTuple):
    name: str
    """Of the field or table."""
    row: str
    """The row's id. This and `column` are empty for a field."""
    column: str
    text: str


def warnings(
    schema: Schema, truth: Truth, pages: Sequence[PageWords], unfinished: Collection[str] = ()
) -> list[LabelWarning]:
    """Returns all of a document's warnings. Only labels on the given pages are compared with their boxes.

    A sum over an `unfinished` table can't hold yet, so it is left out.
    """
    readings = ReadingChoices(schema, truth)
    found = []
    for field in truth.field_defs(schema):
        if label := truth.fields.get(field.name):
            texts = label_warnings(schema, field, label, pages, readings)
            found += [LabelWarning(field.name, "", "", text) for text in texts]
    for table in schema.tables:
        stored = truth.rows(table.name)
        for numbers, group in groupby(zip(pages_of(stored), stored, strict=True), key=itemgetter(0)):
            own_pages = [page for page in pages if page.page in numbers]
            found += _cell_warnings(table, map(itemgetter(1), group), own_pages, readings)
    if unfinished:
        sums = (rule for rule in schema.sums if not any(term.table in unfinished for term in schema.terms(rule.names)))
        schema = schema.but(sums=tuple(sums))
    return found + sum_warnings(schema, truth, pages)


def _cell_warnings(
    table: TableDef, stored: Iterable[Row], pages: Sequence[PageWords], readings: ReadingChoices
) -> Iterable[LabelWarning]:
    def of_row(row: Row) -> list[LabelWarning]:
        found = []
        for column in table.columns:
            if cell := row.cells.get(column.name):
                texts = label_warnings(readings.schema, column, cell, pages, readings)
                found += [LabelWarning(table.name, row.id, column.name, text) for text in texts]
        return found

    return chain(*per_row(stored, of_row, readings.schema, table, readings.chosen, pages))


def sum_warnings(schema: Schema, truth: Truth, pages: Sequence[PageWords]) -> list[LabelWarning]:
    broken = [result for result in add_up_truth(schema, truth, pages) if not result.holds]
    return [warning for result in broken for warning in _blamed(result, truth)]


def label_warnings(
    schema: Schema, field: FieldDef, label: Label, pages: Sequence[PageWords], readings: ReadingChoices | None = None
) -> list[str]:
    """Returns a label's warnings that need no sum. `readings` knows what was chosen elsewhere in the document."""
    if label.value is None:
        return []
    value = value_of(field, label)
    found = [] if value.fits else [value.note]
    if both := (readings or ReadingChoices(schema, Truth())).to_choose(field, label):
        written = label.value if value.ambiguous else label.printed
        found.append(f"“{written}” could mean {' or '.join(map(in_words, both))}.")
    if not _is_mended_text(field, label, pages) and (warning := box_warning(schema, field, label, pages)):
        found.append(warning)
    return found


def _is_mended_text(field: FieldDef, label: Label, pages: Sequence[PageWords]) -> bool:
    """Returns whether a person typed this text over OCR's near miss, and checked it with its box."""
    if field.kind != "text" or label.origin != "typed" or not (label.value and label.place_checked):
        return False
    by_number = {page.page: page for page in pages if page.is_scanned}
    places = first_printing(label.places)
    said = " ".join(_boxed(by_number[place.page], place.box).text for place in places if place.page in by_number)
    return mends_misreading(label.value, field, Label(value=said)) if said else False


def box_warning(schema: Schema, field: FieldDef, label: Label, pages: Sequence[PageWords]) -> str:
    """Returns the warning for a label whose box holds other words than its value, or nothing if they agree."""
    if label.value is None or label.state != "found" or field.kind == "checkbox":
        return ""
    value = value_of(field, label)
    said = _other_words(schema, field, label, value, pages)
    if not said or _spells_out(schema, field, said, value):
        return ""
    return _other_reading(schema, field, value, said) or _difference(value.text, said)


def _spells_out(schema: Schema, field: FieldDef, said: str, value: Value) -> bool:
    """Returns whether all the words are the value, as “two (2) years” is 2 years."""
    if len(value.text.split()) > _WORDS_OF_A_QUANTITY:  # the first look takes 0.15 s, which held up the first page
        return False
    same = (each for each in spelt_out(schema, field, said) if may_match(each.value, value))
    return any(not any(map(str.isalnum, said[: each.start] + said[each.end :])) for each in same)


def _other_reading(schema: Schema, field: FieldDef, value: Value, said: str) -> str:
    """Returns the warning for a label that is what its box says, but by another convention than the document's."""
    free = read(own_rules(field), said)
    if not (free.ambiguous and may_match(free, value)):
        return ""
    return f"Its box reads “{said}”, which is {in_words(normalise(schema, field, said))} in this document's locale."


def _difference(value: str, said: str) -> str:
    """Says how a box's text differs from a value. Of a long text, only the stretch that differs is quoted."""
    ours, theirs = value.split(), said.split()
    ours, theirs = _without_shared_start(ours, theirs)
    ours, theirs = _without_shared_start(ours[::-1], theirs[::-1])
    ours, theirs = ours[::-1], theirs[::-1]
    if theirs == said.split() or not (ours or theirs):
        return f"Its box reads {_quoted(said.split())}."
    if ours and theirs:
        return f"Its box has {_quoted(theirs)} where the label has {_quoted(ours)}."
    if ours:
        return f"The label has {_quoted(ours)}, which is not in its box."
    return f"Its box also has {_quoted(theirs)}, which is not in the label."


def _without_shared_start(a: list[str], b: list[str]) -> tuple[list[str], list[str]]:
    """Drops the words of each that spell the beginning that both have, however it is spaced."""
    counts = {text: count for count, text in enumerate(accumulate(map(letters, b)), 1)}
    shared = [(count, counts[text]) for count, text in enumerate(accumulate(map(letters, a)), 1) if text in counts]
    from_a, from_b = max(shared, default=(0, 0))
    return a[from_a:], b[from_b:]


def _quoted(words: list[str]) -> str:
    text = " ".join(words)
    return f"“{text[:_LONGEST_QUOTE]}…”" if len(text) > _LONGEST_QUOTE else f"“{text}”"


def _blamed(broken: SumResult, truth: Truth) -> Iterator[LabelWarning]:
    """Yields a warning for each label in a sum that doesn't hold."""
    text = f"The amounts don't add up. {broken.nearest.worded(title_of)}"
    for term, _ in broken.figures:
        if term.table:
            stored = truth.tables[term.table].rows
            yield from (
                LabelWarning(term.table, row.id, term.field.name, text)
                for row in stored
                if term.field.name in row.cells
            )
        else:
            yield LabelWarning(term.field.name, "", "", text)


class _Boxed(NamedTuple):
    box: Box
    indices: tuple[int, ...]
    text: str


_Boxes = list[tuple[PageWords, _Boxed]]


@per_page
def _known(page: PageWords) -> dict[Box, _Boxed]:
    """Returns the page's store of the words in each box, so that an edit looks up only the box that it changes."""
    return {}


def _boxed(page: PageWords, box: Box) -> _Boxed:
    known = _known(page)
    if box in known:
        return known[box]
    indices = words_in(page, box)
    known[box] = _Boxed(box, tuple(indices), clean(flow_of(page, indices).text))
    return known[box]


def _core(page: PageWords, box: Box, indices: Sequence[int]) -> str:
    """Returns the text of those of a box's words that it neither cuts through nor only happens to hold."""
    upright = box.turned(page.turn)
    words = page.upright.words
    inside = {index for index in indices if _is_mostly_in(words[index].box, upright)}
    lines = list(filter(None, (inside.intersection(row.indices) for row in rows(page))))
    # The box round one tilted line also holds a corner of the next.
    kept = set().union(*(line for line in lines if len(line) > _CORNER * max(map(len, lines))))
    return " ".join(words[index].text for index in indices if index in kept)


def _is_mostly_in(word: Box, box: Box) -> bool:
    return word.shared_width(box) >= _MOSTLY * word.width and box.contains(*word.centre)


def _other_words(schema: Schema, field: FieldDef, label: Label, value: Value, pages: Sequence[PageWords]) -> str:
    """Returns what a printing of the label says, if that is not its value."""
    by_number = {page.page: page for page in pages}
    for places in printings(label.places):
        boxes = _words_at(places, by_number)
        if not boxes or _agrees(schema, field, value, boxes):
            continue
        if label.origin in ("typed", "accepted"):  # its box may be round just a part of a word
            part = " ".join(_characters_in(by_number[place.page], place.box) for place in places)
            if may_match(normalise(schema, field, part), value):
                continue
        return _each_word_once(boxes)
    return ""


def _words_at(places: list[Place], pages: dict[int, PageWords]) -> _Boxes:
    """Returns the words at each place, or nothing if any place's words are unknown, unread or given with it."""
    boxes = []
    for place in places:
        page = pages.get(place.page)
        if page is None or place.text is not None or page.has_unread(place.box):
            return []
        boxed = _boxed(page, place.box)
        if not boxed.text:
            return []
        boxes.append((page, boxed))
    return boxes


def _characters_in(page: PageWords, box: Box) -> str:
    def part_of(index: int) -> str:
        characters = enumerate(page.words[index].text)
        return "".join(each for at, each in characters if box.contains(*span_box(page, [index], at, at + 1).centre))

    return " ".join(map(part_of, _boxed(page, box).indices))


def _each_word_once(boxes: _Boxes) -> str:
    """Returns the boxes' text with each word once: on a tilted page, the boxes of a value's lines overlap."""
    pages = {page.page: page for page, _ in boxes}
    inside: dict[int, set[int]] = {number: set() for number in pages}
    for page, boxed in boxes:
        inside[page.page].update(boxed.indices)
    return clean(" ".join(flow_of(page, inside[number]).text for number, page in pages.items()))


def _agrees(schema: Schema, field: FieldDef, value: Value, boxes: _Boxes) -> bool:
    """Whether the words in the boxes give the value, in any way that a person or a pick could have read them."""
    text = " ".join(boxed.text for _, boxed in boxes)

    def reads_so(words: str) -> bool:
        return may_match(normalise(schema, field, words), value)

    if reads_so(text) or code_key(text) == code_key(value.text):
        return True
    if len(boxes) > 1 and reads_so(_each_word_once(boxes)):
        return True
    if _is_part_of(schema, field, value, text, boxes):
        return True
    picked = [pick(schema, field, page, boxed.indices).printed for page, boxed in boxes]
    return reads_so(" ".join(picked)) or (field.add_up and _is_sum_of(schema, field, value, picked, boxes))


def _is_part_of(schema: Schema, field: FieldDef, value: Value, text: str, boxes: _Boxes) -> bool:
    """Whether the value stands within the boxes' text. A text or a code must take in their whole core."""
    if field.kind in ("text", "code"):
        key = text_key if field.kind == "text" else code_key
        core = " ".join(_core(page, boxed.box, boxed.indices) for page, boxed in boxes)
        if key(core) in key(value.text) and key(value.text) in key(text):
            return True
    return any(may_match(span.value, value) for span in find_spans(schema, field, text))


def _is_sum_of(schema: Schema, field: FieldDef, value: Value, picked: list[str], boxes: _Boxes) -> bool:
    """Whether the value is the sum of what is picked in each box, or of all the amounts in them."""
    one_a_box = [normalise(schema, field, each) for each in picked]
    every = [span.value for _, boxed in boxes for span in find_spans(schema, field, boxed.text)]
    return any(sum((each.number or 0 for each in parts), Decimal(0)) == value.number for parts in (one_a_box, every))
