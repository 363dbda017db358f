"""From another tool's shapes to labels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from projects.formats.printed import SetLocales, as_document_writes, page_of
from projects.formats.reports import listing
from projects.formats.sets import Item, LabelledSet
from projects.formats.tools.drawn import Omissions, ToolDocument, ToolShape, are_near, in_lines, one_a_line
from projects.formats.tools.finding import FileFinder
from projects.formats.tools.naming import FieldKey, FieldNaming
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
from schema.words import PageWords, Word


class Assembly:
    """Makes a set of a tool's documents. An import adds them and what it had to leave out, and then calls `finish`."""

    def __init__(self, source: str, project: Project | None, monitor: Monitor) -> None:
        self.labelled = LabelledSet(Schema(name=source))
        self.omissions = Omissions()
        self.documents: list[ToolDocument] = []
        self.declared: list[str] = []
        """Names that the tool offered. They become fields in this order, even if nobody used them."""
        self._source = source
        self._project = project
        self._monitor = monitor
        self._locales = SetLocales(project)

    def shapes(self) -> Iterator[ToolShape]:
        return (shape for document in self.documents for shape in document.shapes)

    def finish(self, finder: FileFinder) -> LabelledSet:
        labelled = self.labelled
        project = self._project
        consult_pages(self.documents, project.cache if project else None, self.omissions, self._monitor)
        columns = {shape.title for shape in self.shapes() if shape.row is not None} if self.declared else set()
        declared = [ToolShape(title) for title in self.declared if title not in columns]
        naming = FieldNaming(project.schema if project else None, labelled.schema, chain(declared, self.shapes()))
        labelled.schema = naming.schema
        for document in self.documents:
            self._monitor.stop_if_cancelled()
            labelled.items.append(self._item(document, naming))
        labelled.notes += self.omissions.notes()
        labelled.notes += listing("Matched to the project's documents by name alone", finder.by_name, 5)
        return labelled

    def _item(self, document: ToolDocument, naming: FieldNaming) -> Item:
        shapes = document.shapes
        texts = _printed_texts(shapes, naming)
        schema = as_document_writes(naming.schema, texts, self._locales.of(document.file), [page_of(document.lines)])
        own = _Labels(document.name, shapes, naming, schema, self._source, self.omissions)
        for rival in document.rivals:
            with_content = [shape for shape in rival if not shape.is_blank]
            own.compare(_Labels(document.name, with_content, naming, schema, self._source, Omissions()))
        guesses = set(own.entries) if document.guess else own.guesses
        return Item(document.file, Truth().changed(own.entries), guesses=guesses)


def _printed_texts(shapes: Iterable[ToolShape], naming: FieldNaming) -> Iterator[tuple[FieldDef, str]]:
    for shape in shapes:
        if shape.text and not shape.number and (key := naming.key(shape)):
            yield naming.field(key, shape), shape.text


class _Printing(NamedTuple):
    """One occurrence of a value on a document."""

    shapes: list[ToolShape]
    text: str
    value: Value

    def differs_from(self, value: Value) -> bool:
        return bool(self.text) and not may_match(self.value, value)


class _Labels:
    """The labels that one person's shapes on one document make. The schema is in that document's conventions."""

    def __init__(
        self,
        document_name: str,
        shapes: Iterable[ToolShape],
        naming: FieldNaming,
        schema: Schema,
        source: str,
        omissions: Omissions,
    ) -> None:
        self._document_name = document_name
        self._naming = naming
        self._schema = schema
        self._source = source
        self._omissions = omissions
        self.entries: dict[str, Entry] = {}
        self.guesses: set[str] = set()
        self._values: dict[str, list[tuple[FieldKey, Value]]] = defaultdict(list)
        fields: dict[FieldKey, list[ToolShape]] = defaultdict(list)
        tables: dict[str, list[tuple[FieldKey, ToolShape]]] = defaultdict(list)
        for shape in shapes:
            key = naming.key(shape)
            if key and (key.table or schema.table(key.name)):
                tables[key.entry].append((key, shape))
            elif key:
                fields[key].append(shape)
        for key, own in fields.items():
            self.entries[key.name] = self._label(key, own)
        for name, cells in tables.items():
            self.entries[name] = self._table(name, cells)

    def compare(self, earlier: "_Labels") -> None:
        """Leaves unchecked what an earlier annotation has otherwise, and notes what only that has."""
        for name in earlier.entries:
            if name not in self.entries:
                self._note("label", "only in an earlier annotation, left out", name)
            elif name not in self.guesses and not self._agrees(earlier, name):
                self._doubt(name, "on which the annotations differ, so the latest was taken")

    def _agrees(self, other: "_Labels", name: str) -> bool:
        """Whether two people gave the same values, wherever they drew them."""
        ours, theirs = self._values[name], other._values[name]
        return len(ours) == len(theirs) and all(
            key == their_key and matches(value, their_value)
            for (key, value), (their_key, their_value) in zip(ours, theirs, strict=True)
        )

    def _note(self, noun: str, cause: str, name: str) -> None:
        self._omissions.add(noun, cause, f"{self._document_name} {name}")

    def _doubt(self, name: str, cause: str) -> None:
        self.guesses.add(name)
        self._note("label", f"{cause}, left unchecked", name)

    def _table(self, name: str, shapes: list[tuple[FieldKey, ToolShape]]) -> TableLabel:
        keys = {id(shape): key for key, shape in shapes}
        cells = [shape for key, shape in shapes if key.table]
        numbered, loose = _in_rows(cells)
        if loose:
            self._doubt(name, "with cells that have no row number, put in rows by their place")
        elif cells and len(cells) < len(shapes):
            self._doubt(name, "both marked as absent and boxed")
        rows = []
        for row in numbered + loose:
            columns: dict[FieldKey, list[ToolShape]] = defaultdict(list)
            for shape in row:
                columns[keys[id(shape)]].append(shape)
            labels = {key.name: self._label(key, columns[key]) for key in sorted(columns)}
            rows.append(Row(cells=labels, starts=max(shape.starts for shape in row)))
        return TableLabel(rows=tuple(rows), origin="imported", source=self._source)

    def _label(self, key: FieldKey, shapes: list[ToolShape]) -> Label:
        field = self._naming.field(key, shapes[0])
        if any(shape.guess for shape in shapes):
            self.guesses.add(key.entry)
        label = shapes[0].label or self._new_label(key.entry, field, shapes)
        self._values[key.entry].append((key, value_of(field, label)))
        is_in_schema = key.table or self._schema.field(key.name)
        extra_field = None if is_in_schema else shapes[0].extra_field
        return label.but(origin="imported", source=self._source, checks=(), test=extra_field)

    def _new_label(self, name: str, field: FieldDef, shapes: list[ToolShape]) -> Label:
        if not any(shape.text for shape in shapes):
            return Label.absent(next((shape.absent for shape in shapes if shape.absent), "unreadable"))
        present = [shape for shape in shapes if shape.text is not None]
        if len(present) < len(shapes):
            self._doubt(name, "both marked as absent and boxed")
        return self._found(name, field, present)

    def _found(self, name: str, field: FieldDef, shapes: list[ToolShape]) -> Label:
        printings = [self._printing(field, group) for group in self._by_printing(field, shapes)]
        first = next(printing for printing in printings if printing.text)
        chosen = _settled(first.value, printings)
        if any(printing.differs_from(chosen) for printing in printings):
            self._doubt(name, "with several different values, of which the first was taken")
        elif chosen.ambiguous:
            self.guesses.add(name)
        elif not chosen.fits:
            self._note("value", "not of the field's kind, kept as text", name)
        return label_of(chosen, printed=first.text, places=_places(printings, chosen))

    def _printing(self, field: FieldDef, shapes: list[ToolShape]) -> _Printing:
        text = _joined(shapes)
        first = next((shape for shape in shapes if shape.text), shapes[0])
        if first.meant and text == first.text:
            return _Printing(shapes, text, value_of(field, first.meant))
        is_number = first.number and field.kind in AMOUNTS
        value = normalise(self._schema, field, text, number=is_number)
        if _is_comb(field, text.split()):
            joined = normalise(self._schema, field, "".join(text.split()))
            value = joined if joined.fits else value
        return _Printing(shapes, text, value)

    def _by_printing(self, field: FieldDef, shapes: list[ToolShape]) -> list[list[ToolShape]]:
        """Groups neighbouring boxes as the words or lines of one value, unless each is a whole date or amount."""
        groups: list[list[ToolShape]] = []
        for group in _neighbours([shape for shape in shapes if shape.places]):
            if self._are_whole_values(field, group):
                groups += [[shape] for shape in group]
            else:
                groups.append(group)
        return groups + [[shape] for shape in shapes if not shape.places]

    def _are_whole_values(self, field: FieldDef, shapes: list[ToolShape]) -> bool:
        if field.base_kind in ("text", "code"):
            return False
        if len(in_lines(shapes)) == 1 and _is_comb(field, [shape.text or "" for shape in shapes]):
            return False
        return all(normalise(self._schema, field, shape.text or "").fits for shape in shapes)


def _is_comb(field: FieldDef, words: list[str]) -> bool:
    """Whether the words are the cells of a value that is written a character to a cell.

    OCR runs some cells together, but `12 50` may be an amount with its cents, and `1 3 2025` is a date as it stands.
    """
    singles = sum(len(word) == 1 for word in words)
    if field.base_kind not in (*AMOUNTS, "date", "code") or singles < 2:
        return False
    return singles * 2 >= len(words) and (field.kind != "date" or len(words) > 3)


def _in_rows(cells: list[ToolShape]) -> tuple[list[list[ToolShape]], list[list[ToolShape]]]:
    """Returns the rows that the cells' numbers make, and those that the places of the other cells make."""
    numbered: dict[int, list[ToolShape]] = defaultdict(list)
    loose = []
    for cell in cells:
        if cell.row is None and cell.places:
            loose.append(cell)
        else:
            numbered[cell.row or 0].append(cell)
    return [numbered[number] for number in sorted(numbered)], in_lines(loose)


def _neighbours(shapes: list[ToolShape]) -> list[list[ToolShape]]:
    """Groups the shapes that lie near each other. One with no text goes on with the group before it."""
    groups: list[list[ToolShape]] = []
    for shape in chain.from_iterable(in_lines(shapes)):
        near = (group for group in groups if any(are_near(each.places[-1], shape.places[0]) for each in group))
        if group := next(near, None):
            group.append(shape)
        elif groups and not shape.text:
            groups[-1].append(shape)
        else:
            groups.append([shape])
    return groups


def _settled(value: Value, printings: list[_Printing]) -> Value:
    """Returns the first printing's value that can be this one and has one reading, as a date in words has."""
    values = (printing.value for printing in printings)
    return next((each for each in values if each.text and not each.ambiguous and may_match(each, value)), value)


def _places(printings: list[_Printing], chosen: Value) -> tuple[Place, ...]:
    """Returns the printings' places, each with its own text if that is another value."""
    places: list[Place] = []
    for number, printing in enumerate(each for each in printings if each.shapes[0].places):
        own = [place for shape in printing.shapes for place in shape.places]
        lines = one_a_line(own) if len(printing.shapes) > 1 else own
        text = printing.text if printing.differs_from(chosen) else None
        places += [place.but(printing=number, text=text) for place in lines]
    return tuple(places)


def _joined(shapes: list[ToolShape]) -> str:
    if len(shapes) == 1:
        return clean(shapes[0].text or "")
    texts = []
    for line in in_lines(shapes):
        words = PageWords(1, tuple(Word(shape.text or "", shape.places[0].box) for shape in line))
        texts += [words.words[at].text for at in as_read(words, range(len(line)))]
    return clean(" ".join(texts))
