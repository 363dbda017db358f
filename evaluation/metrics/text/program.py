"""The default grader: a program that looks for each value at its caption, or in its row and columns."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import regex

from evaluation.metrics.text.checkboxes import box_at
from evaluation.metrics.text.crossings import cells_of_parts, crossings
from evaluation.metrics.text.grade import VERDICTS, Grade
from evaluation.metrics.text.printed import PrintedValue
from evaluation.metrics.text.rows import grade_rows
from evaluation.metrics.text.search import Transcript
from evaluation.metrics.text.structure import CellStretch, TextCell, TextTable
from evaluation.metrics.text.surroundings import all_among, words_of
from projects.editing.extra_fields import JOINT
from schema.fields import Schema
from schema.labels import Slot
from schema.normalise import AMOUNTS
from schema.page.captions import stated_captions
from schema.text import letters
from schema.values.compare import LocaleSource, no_locale, says

_NUMBERED = regex.compile(r" \(\d+\)$")
_COLUMN = regex.compile(r"\S+(?: \S+)*")
_WORD = regex.compile(r"\p{L}{4}")
"""Longer than a currency's code."""
_NEXT_CAPTION = regex.compile(r"\W*(?:[\p{L}\p{M}]+\W{1,2}){0,2}[\p{L}\p{M}]+\W{0,2}[:：]")
_COLONS = (":", "：")


def grade_page(schema: Schema, text: str, values: list[PrintedValue], shown: LocaleSource = no_locale) -> list[Grade]:
    """Returns a grade for each of the values that a page prints, by a reader's text of it."""
    page = Transcript(schema, text, values, shown)
    grades = _grade_fields(page, [value for value in values if not value.slot.row])
    for table in schema.tables:
        cells = [value for value in values if value.slot.row and value.slot.name == table.name]
        grades |= grade_rows(page, table, cells)
    return [grades[value.slot] for value in values]


def _grade_fields(page: Transcript, values: list[PrintedValue]) -> dict[Slot, Grade]:
    parts = {value.name: _parts_of_name(value) for value in values}
    of_extra_fields = {part for value in values if value.label.test for part in parts[value.name]}
    captions = page.captions(of_extra_fields.union(*map(stated_captions, page.schema.fields)))
    grades = {}
    for value in values:
        namesakes = [each for each in values if each is not value and parts[each.name] == parts[value.name]]
        grades[value.slot] = _FieldGrader(page, value, captions, namesakes).grade()
    return grades


def _parts_of_name(value: PrintedValue) -> list[str]:
    """Returns the captions that an extra field's name is made of, such as those of its row and its column."""
    return [part for part in _NUMBERED.sub("", value.name).split(JOINT) if part.strip()] or [value.name]


class _AtCaption(NamedTuple):
    """What the text has at one printing of a field's caption."""

    caption: CellStretch
    is_set_off: bool
    """The caption ends in a colon or fills its cell, so it is no part of a sentence."""
    beside: list[CellStretch]
    """The rest of its line or row, up to the next caption."""
    values_beside: list[CellStretch]
    """What could be a value of the field there."""
    below: list[CellStretch]


class _FieldGrader:
    """Grades one field's value."""

    def __init__(
        self, page: Transcript, value: PrintedValue, every_caption: list[CellStretch], namesakes: list[PrintedValue]
    ) -> None:
        self.page = page
        self.value = value
        self.field = value.field
        self.every_caption = every_caption
        self.is_extra = page.schema.field(value.name) is None
        self.is_worded = value.field.kind in ("text", "choice")
        self.found = page.occurrences(value)
        self.namesakes = [found for each in namesakes for found in page.occurrences(each)]
        """The values of other extra fields that share its caption."""
        self.parts = self._captions_of_extra_field() if self.is_extra else [self._captions_of_schema_field()]
        """Where the text has each part of its name."""

    def _captions_of_extra_field(self) -> list[list[CellStretch]]:
        page, others = self.page, self.every_caption
        parts = _parts_of_name(self.value)
        return [page.captions([part], others) or page.misread_caption(part, others) for part in parts]

    def _captions_of_schema_field(self) -> list[CellStretch]:
        """Returns its captions, but for those that one of its `not_captions` runs into without ending there."""
        ruled_out = self.page.captions(self.field.not_captions)

        def is_ruled_out(caption: CellStretch) -> bool:
            return any(caption.overlaps(other) and not caption.start < other.end <= caption.end for other in ruled_out)

        own = self.page.captions(stated_captions(self.field), self.every_caption + ruled_out)
        return [caption for caption in own if not is_ruled_out(caption)]

    def grade(self) -> Grade:
        in_tables = min(self._in_tables(), key=lambda grade: VERDICTS.index(grade.verdict), default=None)
        if self.field.kind != "checkbox":
            return in_tables or self._as_printed() or self._at_captions() or self._displaced() or self._anywhere()
        if in_tables and in_tables.verdict == "correct":
            return in_tables
        return self._checkbox() or in_tables or Grade("missing", why="The text has no box at its caption.")

    def _correct(self, found: CellStretch, more: str = "") -> Grade:
        return Grade("correct", self.page.read(found), f"It stands {self.page.where(found.cell)}.{more}")

    def _misplaced(self, found: CellStretch) -> Grade:
        return Grade("wrong", self.page.read(found), f"It stands elsewhere: {self.page.where(found.cell)}.")

    def _replaced_by(self, rival: CellStretch) -> Grade:
        why = f"Another value stands in its place, {self.page.where(rival.cell)}."
        if self.found and self.field.kind != "checkbox":
            why += f" The true value stands {self.page.where(self.found[0].cell)}."
        return Grade("wrong", self.page.read(rival)[:300], why)

    def _in_tables(self) -> Iterator[Grade]:
        """Yields a grade for each table that lays a name of several parts out as a row and columns."""
        if len(self.parts) < 2:
            return
        for table in dict.fromkeys(each.cell.table for part in self.parts for each in part):
            if table and (grade := self._in_table(table)):
                yield grade

    def _in_table(self, table: TextTable) -> Grade | None:
        named = cells_of_parts(self.page, table, self.parts)
        is_complete = all(self.parts)
        if is_complete and len(named) < 2:
            return None
        cells = crossings(self.page, table, named, is_complete=is_complete)
        found = [each for each in self.found if each.cell.table is table]
        if right := next((each for each in found if each.cell in cells), None):
            return self._correct(right)
        if not is_complete:
            return self._misplaced_among(found)
        return self._not_in_its_cells(cells, found) if cells else None

    def _not_in_its_cells(self, cells: list[TextCell], found: list[CellStretch]) -> Grade:
        if rival := next((cell for cell in cells if letters(cell.text)), None):
            return self._replaced_by(self.page.whole(rival))
        return self._misplaced_among(found) or Grade("missing", why=f"Its cell is empty, {self.page.where(cells[0])}.")

    def _misplaced_among(self, found: list[CellStretch]) -> Grade | None:
        """Returns the grade of a value that a table has in another cell. Another box there says nothing."""
        return self._misplaced(found[0]) if found and self.field.kind != "checkbox" else None

    def _checkbox(self) -> Grade | None:
        """Grades the box at each of its captions, and returns the best grade."""
        grades = []
        for caption in self._anchors():
            if caption in self.parts[-1] and (box := box_at(self.page, caption)):
                is_true = says(self.page.schema, self.field, self.page.read(box), self.value.label)
                grades.append(self._correct(box) if is_true else self._replaced_by(box))
        return min(grades, key=lambda grade: grade.verdict != "correct", default=None)

    def _as_printed(self) -> Grade | None:
        """Grades it correct if it stands at the caption that the page gives it, which the schema may lack."""
        if len(self.parts) != 1:
            return None
        own = [each for each in self.value.surroundings if each.is_own]
        for found in self.found:
            before, above = self.page.beside(found)[0], self.page.above(found.cell)
            if any(each.has_caption(before, above) and not self._runs_on(found, each.after) for each in own):
                return self._correct(found, " The page prints it so.")
        return None

    def _at_captions(self) -> Grade | None:
        """Grades it by what stands at its captions. Returns None if nothing there speaks for or against it."""
        rivals = []
        for here in map(self._look_at, self._anchors()):
            for found in self.found:
                if longer := self._longer_text(found, here):
                    rivals.append(longer)
                elif grade := self._grade_at(found, here):
                    return grade
            rivals += [each for each in self._rivals(here) if self._outweighs(here.caption, each)]
        if not rivals:
            return None
        return self._replaced_by(rivals[-1 if self.field.position == "bottom" else 0])

    def _anchors(self) -> list[CellStretch]:
        """Returns the captions at which the value should stand.

        Of a name's parts, that is the last in the text: a row under its columns, or a caption under its heading.
        """
        parts = [part for part in self.parts if part]
        if len(parts) == 1:
            return parts[0]
        anchors = []
        for part in parts:
            others = [other for other in parts if other is not part]
            anchors += [each for each in part if _is_first_after(each, part, others)]
        return anchors

    def _look_at(self, caption: CellStretch) -> _AtCaption:
        page = self.page
        is_set_off = page.text[caption.end :].lstrip(" .").startswith(_COLONS) or page.fills(caption)
        beside = self._beside(caption)
        is_in_sentence = self.is_worded and not is_set_off
        values = [] if is_in_sentence else self._values_in(beside)
        # In a table, the words beside a caption may be the next column's heading.
        may_be_below = not values or (self.is_worded and caption.cell.table is not None)
        below = self._until_caption(map(page.whole, page.under(caption.cell))) if may_be_below else []
        return _AtCaption(caption, is_set_off, beside, values, below)

    def _beside(self, caption: CellStretch) -> list[CellStretch]:
        """Returns what follows a caption in its line or row, up to the next caption."""
        page, cell = self.page, caption.cell
        after = [each for each in page.rows[cell.rows.start] if each.columns.start > cell.columns.start]
        return self._until_caption([CellStretch(cell, caption.end, page.whole(cell).end), *map(page.whole, after)])

    def _until_caption(self, stretches: Iterable[CellStretch]) -> list[CellStretch]:
        """Returns the stretches up to the first caption in them, without the empty ones."""
        zones = []
        for zone in stretches:
            stops = [other.start for other in self.every_caption if zone.holds(other) and self._ends_a_value(other)]
            zones.append(zone._replace(end=min(stops, default=zone.end)))
            if stops:
                break
        return [self.page.trimmed(zone) for zone in zones if letters(self.page.read(zone))]

    def _ends_a_value(self, caption: CellStretch) -> bool:
        """Returns whether a caption is set off as one, and is no part of the value itself."""
        is_set_off = self.page.text[caption.end :].lstrip(" ").startswith(_COLONS) or self.page.fills(caption)
        return is_set_off and not any(map(caption.overlaps, self.found))

    def _values_in(self, zones: Iterable[CellStretch]) -> list[CellStretch]:
        if self.is_worded:
            return list(zones)
        return [each for zone in zones for each in self.page.shaped(self.field) if zone.holds(each)]

    def _longer_text(self, found: CellStretch, here: _AtCaption) -> CellStretch | None:
        """Returns the text at a caption if the value is only part of it: paid is not read in not paid."""
        zone = next((each for each in here.beside if each.holds(found)), None)
        return zone if zone and here.is_set_off and not self._is_whole(found, zone) else None

    def _is_whole(self, found: CellStretch, zone: CellStretch) -> bool:
        """Returns whether no other words of the zone belong to the value."""
        if not self.is_worded:
            return True
        page = self.page
        column = regex.split(r"\s{2}", page.text[zone.start : zone.end])[0]
        if says(page.schema, self.field, column, self.value.label):
            return True
        before = regex.split(r"\s{2}|[:：]", page.text[zone.start : found.start])[-1]
        return all_among(words_of(before), page.neighbours(self.value)) and not self._runs_on(found)

    def _runs_on(self, found: CellStretch, printed: str = "") -> bool:
        """Returns whether words follow a text in its column that are no caption, other value or `printed` there."""
        if not self.is_worded:
            return False
        after = self.page.beside(found)[1].partition("\t")[0]
        end = found.pieces[-1].end
        is_at_caption = any(
            end <= each.start and not letters(self.page.text[end : each.start]) for each in self.every_caption
        )
        if is_at_caption or _NEXT_CAPTION.match(after):
            return False
        return not all_among(words_of(after)[:1], self.page.neighbours(self.value) + words_of(printed))

    def _grade_at(self, found: CellStretch, here: _AtCaption) -> Grade | None:
        """Grades an occurrence of the value, if it stands at this caption."""
        cell = here.caption.cell
        if any(zone.holds(found) for zone in here.beside + here.below):
            return self._in_column(found) if len(self.parts) > 1 and not cell.table else self._correct(found)
        if found.overlaps(here.caption) or (not here.values_beside and found.cell is cell):
            return self._correct(found)
        return None

    def _in_column(self, found: CellStretch) -> Grade:
        """Grades a value in its own plain line by the heading over it. Lines show columns only if spaces align them."""
        row = found.cell.rows.start
        headings = [each for each in self.parts[-1] if each.cell.rows.stop <= row and not each.cell.table]
        if not headings:
            return self._correct(found)
        column = _column_over(found, headings[-1].cell)
        if column is None:
            return self._correct(found, " The text shows no columns, so only its row was checked.")
        if any(map(column.holds, headings)):
            return self._correct(found)
        heading = self.page.text[column.start : column.end]
        return Grade("wrong", self.page.read(found), f"It stands in its row, but under “{heading}”.")

    def _rivals(self, here: _AtCaption) -> list[CellStretch]:
        """Returns the values that a caption has instead: below a heading, and otherwise beside it."""
        cell = here.caption.cell
        is_heading = cell.table is not None and cell.rows.start < cell.table.body
        stands_alone = not here.values_beside and not self.is_worded and self.page.fills(here.caption)
        below = self._values_in(here.below) if is_heading or stands_alone else []
        return below or here.values_beside

    def _outweighs(self, caption: CellStretch, rival: CellStretch) -> bool:
        """Returns whether a rival at a caption counts for more than the true value elsewhere in the text.

        A schema's captions are guesses: "total" inside "Total before rounding" says little against a value that the
        text has elsewhere, unless it stands there at the caption of something else.
        """
        if any(map(rival.overlaps, self.namesakes)):
            return False
        if self.is_extra or all(map(self._has_other_caption, self.found)):
            return True
        around = self.page.text[caption.cell.start : caption.start] + " " + self.page.text[caption.end : rival.start]
        return not _WORD.search(around)

    def _displaced(self) -> Grade | None:
        """Grades it wrong if the text has the page's caption for it, with another value there."""
        printed = [each.caption for each in self.value.surroundings if each.is_own and each.caption]
        there = [each for caption in self.page.captions(printed) for each in self._values_in(self._beside(caption))]
        if not there or any(any(map(each.overlaps, self.found)) for each in there):
            return None
        return self._replaced_by(there[0])

    def _anywhere(self) -> Grade:
        """Grades a value that no caption speaks for or against."""
        for found in self.found:
            if not (self.is_extra and self._has_other_caption(found)):
                return self._correct(found, " No caption gives it another value.")._replace(anywhere=True)
        if self.found:
            return self._misplaced(self.found[0])
        if self.field.kind not in AMOUNTS and (near := self.page.alike(self.value.text)):
            return Grade("wrong", self.page.read(near), f"It is misread, {self.page.where(near.cell)}.")
        return Grade("missing", why="The text doesn't hold it.")

    def _has_other_caption(self, found: CellStretch) -> bool:
        """Returns whether it follows the caption of some other field, or stands in a row that isn't its own."""
        if any(each.cell.level_with(found.cell) for part in self.parts for each in part):
            return False
        if len(self.parts) > 1 and found.cell.table and self.page.row_name(found.cell):
            return True
        others = self.every_caption + self.page.captions(self.field.not_captions)
        return any(self._is_just_before(caption, found) for caption in others)

    def _is_just_before(self, caption: CellStretch, found: CellStretch) -> bool:
        if not caption.cell.level_with(found.cell):
            return False
        return bool(regex.fullmatch(r"[\s:：\p{Sc}]+", self.page.text[caption.end : found.start]))


def _is_first_after(caption: CellStretch, own: list[CellStretch], others: list[list[CellStretch]]) -> bool:
    """Returns whether all the other parts of a name come before a caption, with none of its `own` part after them."""
    latest = -1
    for part in others:
        earlier = [each.start for each in part if each.start < caption.start]
        if not earlier:
            return False
        latest = max(latest, *earlier)
    return not any(latest < each.start < caption.start for each in own)


def _column_over(found: CellStretch, line: TextCell) -> CellStretch | None:
    """Returns the column of a plain line that is nearest above a stretch, if spaces set both lines in columns."""
    columns = [each.span() for each in _COLUMN.finditer(line.text)]
    if len(columns) < 2 or "  " not in found.cell.text:
        return None
    left, right = found.start - found.cell.start, found.end - found.cell.start
    start, end = min(columns, key=lambda span: max(span[0] - right, left - span[1]))
    return CellStretch(line, line.start + start, line.start + end)
