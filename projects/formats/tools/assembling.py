"""From another tool's marks to labels."""

from collections import defaultdict
from collections.abc import Iterable

from projects.formats.printed import SetLocales, as_document_writes, page_of
from projects.formats.sets import Item, LabelledSet
from projects.formats.tools.finding import FileFinder
from projects.formats.tools.marks import Omissions, ToolDocument, ToolShape, are_near, in_lines, one_a_line
from projects.formats.tools.naming import FieldNaming, Key
from projects.formats.tools.reading import consult_pages
from projects.project import Project
from projects.system.progress import Monitor
from schema.fields import FieldDef, Schema
from schema.labels import Entry, Label, Place, Row, TableLabel, Truth
from schema.normalise import AMOUNTS, Value, normalise
from schema.page.layout import as_read
from schema.text import clean
from schema.values.compare import matches, may_match
from schema.values.stored import label_of, value_of
from schema.wording import some
from schema.words import PageWords, Word


class Assembly:
    """An import adds its sheets and what it had to leave out, and then calls `finish`."""

    def __init__(self, source: str, project: Project | None, monitor: Monitor) -> None:
        self.labelled, self.tally = LabelledSet(Schema(name=source)), Omissions()
        self.sheets: list[ToolDocument] = []
        self.declared: list[str] = []
        """Names that the tool offered. They become fields in this order, even if nobody used them."""
        self._source, self._project, self._monitor = source, project, monitor
        self._locales = SetLocales(project)

    def finish(self, finder: FileFinder) -> LabelledSet:
        labelled, project = self.labelled, self._project
        consult_pages(self.sheets, project.cache if project else None, self.tally, self._monitor)
        marks = [mark for sheet in self.sheets for mark in sheet.marks]
        columns = {mark.title for mark in marks if mark.row is not None}
        marks[:0] = [ToolShape(title) for title in self.declared if title not in columns]
        naming = FieldNaming(project.schema if project else None, labelled.schema, marks)
        labelled.schema = naming.schema
        for sheet in self.sheets:
            self._monitor.stop_if_cancelled()
            labelled.items.append(self._item(sheet, naming))
        labelled.notes += self.tally.notes()
        if finder.by_name:
            labelled.notes.append(f"Matched to the project's documents by name alone: {some(finder.by_name)}.")
        return labelled

    def _item(self, sheet: ToolDocument, naming: FieldNaming) -> Item:
        texts = (
            (naming.field(key, mark), mark.text)
            for mark in sheet.marks
            if mark.text and not mark.number and (key := naming.key(mark))
        )
        schema = as_document_writes(naming.schema, texts, self._locales.of(sheet.file), [page_of(sheet.lines)])
        own = _Labels(sheet.name, sheet.marks, naming, schema, self._source, self.tally)
        for marks in sheet.rivals:
            spoken = (mark for mark in marks if mark.text is not None or mark.absent or mark.label)
            rival = _Labels(sheet.name, spoken, naming, schema, self._source, Omissions())
            for name in rival.entries:
                if name not in own.entries:
                    self.tally.add("label", "only in an earlier annotation, left out", f"{sheet.name} {name}")
                elif name not in own.guesses and not own.agrees(rival, name):
                    own.doubt(name, "on which the annotations differ, so the latest was taken")
        return Item(sheet.file, Truth().changed(own.entries), guesses=set(own.entries) if sheet.guess else own.guesses)


class _Labels:
    def __init__(
        self,
        document: str,
        marks: Iterable[ToolShape],
        naming: FieldNaming,
        schema: Schema,
        source: str,
        tally: Omissions,
    ) -> None:
        """The schema is in the document's conventions."""
        self._document, self._naming, self._source, self._tally = document, naming, source, tally
        self._schema = schema
        self.entries: dict[str, Entry] = {}
        self.guesses: set[str] = set()
        self._said: dict[str, list[tuple[Key, Value]]] = defaultdict(list)
        fields: dict[Key, list[ToolShape]] = defaultdict(list)
        tables: dict[str, list[tuple[Key, ToolShape]]] = defaultdict(list)
        for mark in marks:
            if key := naming.key(mark):
                if key[0] or self._schema.table(key[1]):
                    tables[key[0] or key[1]].append((key, mark))
                else:
                    fields[key].append(mark)
        for key, own in fields.items():
            self.entries[key[1]] = self._label(key, own)
        for name, cells in tables.items():
            self.entries[name] = self._table(name, cells)

    def agrees(self, other: "_Labels", name: str) -> bool:
        """Whether two people gave the same values, wherever they drew them."""
        ours, theirs = self._said[name], other._said[name]
        return len(ours) == len(theirs) and all(
            key == their_key and matches(value, their_value)
            for (key, value), (their_key, their_value) in zip(ours, theirs, strict=True)
        )

    def doubt(self, name: str, cause: str) -> None:
        self.guesses.add(name)
        self._tally.add("label", f"{cause}, left unchecked", f"{self._document} {name}")

    def _table(self, name: str, marks: list[tuple[Key, ToolShape]]) -> TableLabel:
        keys = {id(mark): key for key, mark in marks if key[0]}
        cells = [mark for key, mark in marks if key[0]]
        numbered: dict[int, list[ToolShape]] = defaultdict(list)
        for mark in cells:
            if mark.row is not None or not mark.places:
                numbered[mark.row or 0].append(mark)
        loose = in_lines(mark for mark in cells if mark.row is None and mark.places)
        if loose:
            self.doubt(name, "with cells that have no row number, put in rows by their place")
        elif cells and len(cells) < len(marks):
            self.doubt(name, "both marked as absent and boxed")
        rows = []
        for row in [*(numbered[number] for number in sorted(numbered)), *loose]:
            columns: dict[Key, list[ToolShape]] = defaultdict(list)
            for mark in row:
                columns[keys[id(mark)]].append(mark)
            rows.append(Row(cells={key[1]: self._label(key, columns[key]) for key in sorted(columns)}))
        return TableLabel(rows=tuple(rows), origin="imported", source=self._source)

    def _label(self, key: Key, marks: list[ToolShape]) -> Label:
        name, field = key[0] or key[1], self._naming.field(key, marks[0])
        if any(mark.guess for mark in marks):
            self.guesses.add(name)
        present = [mark for mark in marks if mark.text is not None]
        if marks[0].label:
            label = marks[0].label
        elif not any(mark.text for mark in present):
            label = Label.absent(next((mark.absent for mark in marks if mark.absent), "unreadable"))
        else:
            if len(present) < len(marks):
                self.doubt(name, "both marked as absent and boxed")
            label = self._found(name, field, present)
        self._said[name].append((key, value_of(field, label)))
        test = None if key[0] or self._schema.field(name) else marks[0].test
        return label.but(origin="imported", source=self._source, checks=(), test=test)

    def _found(self, name: str, field: FieldDef, marks: list[ToolShape]) -> Label:
        printings = self._printings(field, marks)
        texts = [_joined(printing) for printing in printings]
        values = [self._value(field, printing) for printing in printings]
        first = next(at for at, text in enumerate(texts) if text)
        chosen = values[first]
        # A date that reads two ways is settled where it is printed again in words.
        settled = [value for value in values if value.text and not value.ambiguous and may_match(value, chosen)]
        chosen = next(iter(settled), chosen)
        differs = [bool(text) and not may_match(value, chosen) for text, value in zip(texts, values, strict=True)]
        if any(differs):
            self.doubt(name, "with several different values, of which the first was taken")
        elif chosen.ambiguous:
            self.guesses.add(name)
        elif not chosen.fits:
            self._tally.add("value", "not of the field's kind, kept as text", f"{self._document} {name}")
        places: list[Place] = []
        for number, printing in enumerate(each for each in printings if each[0].places):
            own = [place for mark in printing for place in mark.places]
            text = _joined(printing) if differs[printings.index(printing)] else None
            lines = one_a_line(own) if len(printing) > 1 else own
            places += [place.but(printing=number, text=text) for place in lines]
        return label_of(chosen, printed=texts[first], places=tuple(places))

    def _value(self, field: FieldDef, printing: list[ToolShape]) -> Value:
        text, mark = _joined(printing), next((mark for mark in printing if mark.text), printing[0])
        if mark.meant and text == mark.text:
            return value_of(field, mark.meant)
        return normalise(self._schema, field, text, number=mark.number and field.kind in AMOUNTS)

    def _printings(self, field: FieldDef, marks: list[ToolShape]) -> list[list[ToolShape]]:
        """Neighbouring boxes are the words or lines of one value, unless each is a whole date or amount."""
        groups: list[list[ToolShape]] = []
        for mark in (mark for line in in_lines(mark for mark in marks if mark.places) for mark in line):
            near = (group for group in groups if any(are_near(each.places[-1], mark.places[0]) for each in group))
            if group := next(near, None) or (groups[-1] if groups and not mark.text else None):
                group.append(mark)
            else:
                groups.append([mark])
        printings: list[list[ToolShape]] = []
        for group in groups:
            are_whole = field.kind not in ("text", "code") and all(
                normalise(self._schema, field, mark.text or "").fits for mark in group
            )
            printings += [[mark] for mark in group] if are_whole else [group]
        return printings + [[mark] for mark in marks if not mark.places]


def _joined(marks: list[ToolShape]) -> str:
    if len(marks) == 1:
        return clean(marks[0].text or "")
    texts = []
    for line in in_lines(marks):
        words = PageWords(1, tuple(Word(mark.text or "", mark.places[0].box) for mark in line))
        texts += [words.words[at].text for at in as_read(words, range(len(line)))]
    return clean(" ".join(texts))
