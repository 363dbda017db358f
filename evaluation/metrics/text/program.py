"""The default grader: a program that looks for each value at its caption, or in its row and columns."""

from collections.abc import Iterable

import regex

from evaluation.metrics.text.grade import Grade
from evaluation.metrics.text.printed import PrintedValue
from evaluation.metrics.text.rows import grade_rows
from evaluation.metrics.text.search import Transcript
from evaluation.metrics.text.structure import CellStretch, TextCell, TextTable
from evaluation.metrics.text.surroundings import all_among, words_of
from projects.editing.extra_fields import JOINT
from schema.fields import Schema
from schema.page.captions import captions_of
from schema.text import letters
from schema.values.compare import LocaleSource, no_locale, says

_NUMBERED = regex.compile(r" \(\d+\)$")
_COLUMN = regex.compile(r"\S+(?: \S+)*")
_MARK = regex.compile(r"[☐☑☒✓✔✗✘□■]|\[[ xX]?\]|\([ xX]\)|(?<!\S)[xX](?!\S)")
_WORD = regex.compile(r"\p{L}{4}")
"""Longer than a currency's code."""
_NEXT_CAPTION = regex.compile(r"\W*(?:[\p{L}\p{M}]+\W{1,2}){0,2}[\p{L}\p{M}]+\W{0,2}[:：]")
_BETWEEN = " \t:?.-_*"


def grade_page(schema: Schema, text: str, values: list[PrintedValue], shown: LocaleSource = no_locale) -> list[Grade]:
    page = Transcript(schema, text, values, shown)
    singles = [value for value in values if not value.slot.row]
    names = {part for value in singles if value.label.test for part in _parts(value)}
    captions = page.captions(names.union(*map(captions_of, schema.fields)))
    grades, parts = {}, {value.name: _parts(value) for value in singles}
    for value in singles:
        namesakes = [each for each in singles if each is not value and parts[each.name] == parts[value.name]]
        grades[value.slot] = _Test(page, value, captions, namesakes).grade()
    for table in schema.tables:
        grades |= grade_rows(page, table, [each for each in values if each.slot.row and each.slot.name == table.name])
    return [grades[value.slot] for value in values]


def _parts(value: PrintedValue) -> list[str]:
    return [part for part in _NUMBERED.sub("", value.name).split(JOINT) if part.strip()] or [value.name]


class _Test:
    def __init__(
        self, page: Transcript, value: PrintedValue, captions: list[CellStretch], namesakes: list[PrintedValue]
    ) -> None:
        self.namesakes = [found for each in namesakes for found in page.occurrences(each)]
        """The values of other tests that share its caption."""
        self.page, self.value, self.field, self.every_caption = page, value, value.field, captions
        self.found = page.occurrences(value)
        self.is_added = page.schema.field(value.name) is None
        if self.is_added:
            self.parts = [
                page.captions([part], captions) or page.misread_caption(part, captions) for part in _parts(value)
            ]
        else:
            ruled_out = page.captions(self.field.not_captions)
            own = page.captions(captions_of(self.field), captions + ruled_out)
            self.parts = [
                [
                    each
                    for each in own
                    if not any(each.overlaps(no) and not each.holds(no._replace(start=no.end - 1)) for no in ruled_out)
                ]
            ]

    def grade(self) -> Grade:
        tables = dict.fromkeys(hit.cell.table for hits in self.parts for hit in hits if hit.cell.table)
        in_tables = [grade for table in tables if len(self.parts) > 1 and (grade := self._in_table(table))]
        if self.field.kind == "checkbox" and (ticked := self._checkbox()):
            return next((grade for grade in in_tables if grade.verdict == "correct"), ticked)
        if in_tables:
            return min(in_tables, key=lambda grade: ("correct", "wrong", "missing").index(grade.verdict))
        if self.field.kind == "checkbox":
            return Grade("missing", why="The text has no box at its caption.")
        return self._as_printed() or self._at_captions() or self._displaced() or self._anywhere()

    def _as_printed(self) -> Grade | None:
        """At the caption that the page gives it, which the schema may lack."""
        page = self.page
        for found in self.found if len(self.parts) == 1 else ():
            line = found.cell.rows.start
            above = " ".join(cell.text for row in page.rows[max(0, line - 2) : line] for cell in row)
            for setting in (each for each in self.value.surroundings if each.is_own):
                if setting.has_caption(page.beside(found)[0], above) and not self._runs_on(found, setting.after):
                    return self._correct(found, " The page prints it so.")
        return None

    def _displaced(self) -> Grade | None:
        """The text has the page's caption for it, with another value there."""
        captions = self.page.captions(each.caption for each in self.value.surroundings if each.is_own and each.caption)
        there = [self._values_in(self._beside(caption)) for caption in captions]
        if not any(there) or any(each.overlaps(found) for values in there for each in values for found in self.found):
            return None
        return self._other(next(filter(None, there))[0])

    def _is_whole(self, found: CellStretch, zone: CellStretch) -> bool:
        """Whether no other words belong to what stands at a caption: paid is not read in not paid."""
        if self.field.kind not in ("text", "choice"):
            return True
        page = self.page
        column = regex.split(r"\s{2}", page.text[zone.start : zone.end])[0]
        if says(page.schema, self.field, column, self.value.label):
            return True
        before = regex.split(r"\s{2}|[:：]", page.text[zone.start : found.start])[-1]
        return all_among(words_of(before), page.neighbours(self.value)) and not self._runs_on(found)

    def _runs_on(self, found: CellStretch, printed: str = "") -> bool:
        """Whether words follow a text in its column that are neither a caption, another value nor `printed` there."""
        if self.field.kind not in ("text", "choice"):
            return False
        after = self.page.beside(found)[1].partition("\t")[0]
        end = found.pieces[-1].end
        is_at_caption = any(
            end <= each.start and not letters(self.page.text[end : each.start]) for each in self.every_caption
        )
        if is_at_caption or _NEXT_CAPTION.match(after):
            return False
        return not all_among(words_of(after)[:1], self.page.neighbours(self.value) + words_of(printed))

    def _correct(self, found: CellStretch, more: str = "") -> Grade:
        return Grade("correct", self.page.read(found), f"It stands {self.page.where(found.cell)}.{more}")

    def _misplaced(self, found: CellStretch) -> Grade:
        return Grade("wrong", self.page.read(found), f"It stands elsewhere: {self.page.where(found.cell)}.")

    def _other(self, rival: CellStretch) -> Grade:
        elsewhere = self.found and self.field.kind != "checkbox"
        more = f" The true value stands {self.page.where(self.found[0].cell)}." if elsewhere else ""
        why = f"Another value stands in its place, {self.page.where(rival.cell)}.{more}"
        return Grade("wrong", self.page.read(rival)[:300], why)

    def _in_table(self, table: TextTable) -> Grade | None:
        """For a name that gives a row and columns. None if the table doesn't lay it out so."""
        named: list[list[TextCell]] = []
        for hits in self.parts:
            here = [hit for hit in hits if hit.cell.table is table]
            if cells := [hit.cell for hit in [hit for hit in here if self.page.fills(hit)] or here]:
                named.append(cells)
        found = [each for each in self.found if each.cell.table is table]
        if len(named) < 2 and all(self.parts):
            return None
        is_whole = len(named) == len(self.parts) or all(self.parts)
        crossings = [cell for cell in table.cells if self._crosses(cell, named, is_whole)]
        if right := next((each for each in found if each.cell in crossings), None):
            return self._correct(right)
        if is_whole and (rival := next((cell for cell in crossings if letters(cell.text)), None)):
            return self._other(self.page.whole(rival))
        if found and self.field.kind != "checkbox" and (crossings or not is_whole):
            return self._misplaced(found[0])
        if crossings and is_whole:
            return Grade("missing", why=f"Its cell is empty, {self.page.where(crossings[0])}.")
        return None

    def _crosses(self, cell: TextCell, named: list[list[TextCell]], is_whole: bool) -> bool:
        """Whether every part of the name is beside or over the cell. A part that the text lacks contradicts nothing,
        unless the cell's row or column has some other name."""
        beside = [
            any(each.level_with(cell) and each.columns.start < cell.columns.start for each in part) for part in named
        ]
        over = [any(each.over(cell) or self._heads(each, cell) for each in part) for part in named]
        if not all(a or b for a, b in zip(beside, over, strict=True)) or any(cell in part for part in named):
            return False
        if is_whole:
            return any(beside) or not self.page.row_name(cell)
        assert cell.table
        return (any(beside) or not self.page.row_name(cell)) and (any(over) or not cell.table.headings(cell))

    def _heads(self, heading: TextCell, cell: TextCell) -> bool:
        """Whether it is the last row of its own over the cell, as a section's title is."""
        if heading.rows.stop > cell.rows.start or heading.columns.start:
            return False
        rows = self.page.rows[heading.rows.start : cell.rows.start]
        alone = [sum(bool(each.text) for each in row) == 1 for row in rows]
        return alone[0] and not any(alone[1:])

    def _anchors(self) -> list[CellStretch]:
        """The part of the name that comes last in the text: a row under its columns, or a caption under its heading."""
        parts = [hits for hits in self.parts if hits]
        if len(parts) < 2:
            return parts[0] if parts else []
        anchors = []
        for hits in parts:
            for hit in hits:
                earlier = [
                    [each.start for each in other if each.start < hit.start] for other in parts if other is not hits
                ]
                if all(earlier) and not any(max(map(max, earlier)) < each.start < hit.start for each in hits):
                    anchors.append(hit)
        return anchors

    def _beside(self, caption: CellStretch) -> list[CellStretch]:
        """What follows it in its line or row, up to the next caption."""
        page, cell = self.page, caption.cell
        after = [each for each in page.rows[cell.rows.start] if each.columns.start > cell.columns.start]
        return self._until_caption([CellStretch(cell, caption.end, page.whole(cell).end), *map(page.whole, after)])

    def _until_caption(self, stretches: list[CellStretch]) -> list[CellStretch]:
        page, zones = self.page, []
        for zone in stretches:
            stops = [
                other.start
                for other in self.every_caption
                if zone.holds(other)
                and (page.text[other.end :].lstrip(" ")[:1] in (":", "：") or page.fills(other))
                and not any(other.overlaps(each) for each in self.found)
            ]
            zones.append(zone._replace(end=min(stops, default=zone.end)))
            if stops:
                break
        return [page.trimmed(zone) for zone in zones if letters(page.read(zone))]

    def _values_in(self, zones: Iterable[CellStretch]) -> list[CellStretch]:
        if self.field.kind in ("text", "choice"):
            return list(zones)
        return [each for zone in zones for each in self.page.shaped(self.field) if zone.holds(each)]

    def _at_captions(self) -> Grade | None:
        page, rivals = self.page, []
        for caption in self._anchors():
            cell, beside = caption.cell, self._beside(caption)
            others = self._values_in(beside)
            ends_in_colon = page.text[caption.end :].lstrip(" .")[:1] in (":", "：")
            is_set_off = ends_in_colon or page.fills(caption)
            if self.field.kind in ("text", "choice") and not is_set_off:
                others = []  # the same words in a sentence
            below = self._until_caption(list(map(page.whole, page.under(cell))))
            if others and (cell.table is None or self.field.kind not in ("text", "choice")):
                below = []
            for found in self.found:
                zone = next((each for each in beside if each.holds(found)), None)
                if zone and is_set_off and not self._is_whole(found, zone):
                    rivals.append(zone)
                elif zone or any(each.holds(found) for each in below):
                    return self._in_column(found) if len(self.parts) > 1 and not cell.table else self._correct(found)
                elif found.overlaps(caption) or (not others and found.cell is cell):
                    return self._correct(found)
            is_heading = cell.table is not None and cell.rows.start < cell.table.body and bool(below)
            if is_heading or (not others and page.fills(caption) and self.field.kind not in ("text", "choice")):
                others = self._values_in(zone for zone in below if zone.cell.text) or others
            rivals += [each for each in others if self._outweighs(caption, each)]
        if not rivals:
            return None
        return self._other(rivals[-1 if self.field.position == "bottom" else 0])

    def _outweighs(self, caption: CellStretch, rival: CellStretch) -> bool:
        """A schema's captions are guesses: "total" inside "Total before rounding" says little against a value that the
        text has elsewhere, unless it stands there at the caption of something else."""
        if any(rival.overlaps(each) for each in self.namesakes):
            return False
        if self.is_added or all(map(self._has_other_caption, self.found)):
            return True
        around = self.page.text[caption.cell.start : caption.start] + " " + self.page.text[caption.end : rival.start]
        return not _WORD.search(around)

    def _in_column(self, found: CellStretch) -> Grade:
        """Plain lines show columns only if spaces align them."""
        left, right = found.start - found.cell.start, found.end - found.cell.start
        above = [hit for hit in self.parts[-1] if hit.cell.rows.stop <= found.cell.rows.start and not hit.cell.table]
        if not above:
            return self._correct(found)
        line = above[-1].cell
        columns = [(line.start + each.start(), line.start + each.end()) for each in _COLUMN.finditer(line.text)]
        if len(columns) < 2 or "  " not in found.cell.text:
            return self._correct(found, " The text shows no columns, so only its row was checked.")
        start, end = min(columns, key=lambda span: max(span[0] - line.start - right, left - span[1] + line.start))
        if any(start <= hit.start < end for hit in above):
            return self._correct(found)
        heading = self.page.text[start:end]
        return Grade("wrong", self.page.read(found), f"It stands in its row, but under “{heading}”.")

    def _checkbox(self) -> Grade | None:
        page, grades = self.page, []
        for caption in (each for each in self._anchors() if each in self.parts[-1]):
            if mark := self._mark(caption):
                is_true = says(page.schema, self.field, page.read(mark), self.value.label)
                grades.append(self._correct(mark) if is_true else self._other(mark))
        return min(grades, key=lambda grade: grade.verdict != "correct", default=None)

    def _mark(self, caption: CellStretch) -> CellStretch | None:
        """The box next to it. Between two, the row's last box shows on which side of its captions they stand."""
        page, row = self.page, self.page.rows[caption.cell.rows.start]
        start, end = min(cell.start for cell in row), max(page.whole(cell).end for cell in row)
        marks = [page.stretch(*mark.span()) for mark in _MARK.finditer(page.text, start, end)]
        gap = _BETWEEN + "\n"
        before = [
            each for each in marks if each.end <= caption.start and not page.text[each.end : caption.start].strip(gap)
        ]
        after = [
            each for each in marks if each.start >= caption.end and not page.text[caption.end : each.start].strip(gap)
        ]
        if before and after:
            return before[0] if page.text[marks[-1].end : end].strip(gap) else after[0]
        if before or after:
            return (before or after)[0]
        word = regex.match(
            r" ?[:?\n][\s:]*(yes|no)[ .]*$", page.text, pos=caption.end, endpos=end, flags=regex.IGNORECASE
        )
        return page.stretch(*word.span(1)) if word else None

    def _anywhere(self) -> Grade:
        page = self.page
        if self.found:
            taken = [each for each in self.found if self.is_added and self._has_other_caption(each)]
            if free := [each for each in self.found if each not in taken]:
                return self._correct(free[0], " No caption gives it another value.")._replace(anywhere=True)
            return self._misplaced(taken[0])
        if self.field.kind not in ("money", "number") and (near := page.alike(self.value.text)):
            return Grade("wrong", page.read(near), f"It is misread, {page.where(near.cell)}.")
        return Grade("missing", why="The text doesn't hold it.")

    def _has_other_caption(self, found: CellStretch) -> bool:
        """Whether it follows the caption of some other test, or stands in a row that isn't its own."""
        page, own = self.page, [hit for hits in self.parts for hit in hits]
        if any(hit.cell.level_with(found.cell) for hit in own):
            return False
        if len(self.parts) > 1 and found.cell.table and page.row_name(found.cell):
            return True
        others = self.every_caption + page.captions(self.field.not_captions)
        level = (each for each in others if each.cell.level_with(found.cell) and each.end <= found.start)
        return any(regex.fullmatch(r"[\s:：\p{Sc}]+", page.text[each.end : found.start]) for each in level)
