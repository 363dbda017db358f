"""Azure Document Intelligence's training files, which FOTT wrote too: fields.json, and a .labels.json a document."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field, FiniteFloat, PositiveInt, ValidationError

from projects.adding import NewFile
from projects.editing.extra_fields import JOINT
from projects.formats.answers import azure
from projects.formats.answers.responses import Node
from projects.formats.answers_json import DECODER
from projects.formats.files import read_annotation
from projects.formats.set_files import link_left_out, set_files
from projects.formats.sets import LabelledSet
from projects.formats.storing.schema_merge import SchemaMerge
from projects.formats.tools.assembling import Assembly
from projects.formats.tools.drawn import ToolDocument, ToolShape, one_a_line
from projects.formats.tools.finding import FileFinder, ImagesFolder, folder_of, found_file
from projects.limits import check_field_count
from projects.names.fields import Names
from projects.project import Project
from projects.system.progress import Monitor
from schema.errors import Refusal, explain
from schema.fields import FieldDef, Kind, Schema, TableDef
from schema.geometry import Box
from schema.labels import Place
from schema.locale.evidence import FIRST_PAGES
from schema.model import Model
from schema.text import clean

FIELDS = "fields.json"
LABELS = ".labels.json"
OCR = ".ocr.json"
_KINDS: dict[str, Kind] = {
    "number": "number",
    "integer": "number",
    "date": "date",
    "selectionMark": "checkbox",
    "signature": "checkbox",
}


class Options(Model):
    images: ImagesFolder = None


class _Field(BaseModel):
    key: str = Field(default="", alias="fieldKey")
    type: str = Field(default="string", alias="fieldType")
    format: str | None = Field(default=None, alias="fieldFormat")
    item: str | None = Field(default=None, alias="itemType")
    fields: "list[_Field] | None" = None

    def definition(self, name: str) -> FieldDef:
        kind = _KINDS.get(self.type, "text")
        format = self.format or ""
        if (kind, format) == ("number", "currency"):
            kind = "money"
        elif kind == "text" and format in ("alphanumeric", "no-whitespaces", "no-white-spaces"):
            kind = "code"
        order = format if kind == "date" and format in ("dmy", "mdy", "ymd") else None
        mark = {"decimal": ".", "decimal-comma-separated": ","}.get(format)
        return FieldDef.model_validate({"name": name, "kind": kind, "date_order": order, "decimal_mark": mark})


class _Fields(BaseModel):
    fields: list[_Field]
    definitions: dict[str, _Field] | None = None

    def members(self, field: _Field) -> list[_Field]:
        defined = (self.definitions or {}).get(field.item or field.type)
        return field.fields or (defined and defined.fields) or []

    def plain(self) -> dict[str, _Field]:
        """Returns the fields by name. A fixed table asks a question of its own in each cell, so those are fields."""
        singles = [field for field in self.fields if field.type != "array"]
        fields = {field.key: field for field in singles if not self.members(field)}
        for table in singles:
            for row in self.members(table):
                fields |= {JOINT.join((table.key, row.key, cell.key)): cell for cell in self.members(row)}
                check_field_count(len(fields))
        return fields

    def tables(self) -> Iterator[TableDef]:
        for field in self.fields:
            if field.type == "array" and (columns := self.members(field)):
                yield TableDef(name=field.key, column=tuple(column.definition(column.key) for column in columns))


class _Value(BaseModel):
    page: PositiveInt = 1
    text: str | None = Field(default=None, coerce_numbers_to_str=True)
    boxes: list[list[FiniteFloat]] = Field(default=[], alias="boundingBoxes")

    def places(self) -> Iterator[Place]:
        for numbers in self.boxes:
            if len(numbers) != 8 or not all(-0.5 <= number <= 1.5 for number in numbers):
                raise Refusal("A box must be four x, y pairs, as fractions of the page.")
            yield Place(page=self.page, box=Box.around(zip(numbers[::2], numbers[1::2], strict=True)))


class _Label(BaseModel):
    label: str
    value: list[_Value] | None = None
    type: str | None = Field(default=None, alias="labelType")

    def shape(self) -> ToolShape:
        parts = [clean(part.replace("~1", "/").replace("~0", "~")) for part in self.label.split("/")]
        if not all(parts):
            raise Refusal(f"The label {self.label!r} has an empty name.")
        text = self._text()
        places = self._places()
        if len(parts) != 3:
            return ToolShape("/".join(parts), text, places)  # older files leave a slash in a field's name as it is
        table, row, column = parts
        if row.isdecimal() and len(row) < 10:
            return ToolShape(column, text, places, int(row), table=table)
        return ToolShape(JOINT.join(parts), text, places)

    def _text(self) -> str | None:
        return clean(" ".join(value.text or "" for value in self.value or ())) or None

    def _places(self) -> tuple[Place, ...]:
        places = tuple(place for value in self.value or () for place in value.places())
        return places if self.type == "region" else one_a_line(places)


class _Labels(BaseModel):
    labels: list[_Label]


def read_set(path: Path, monitor: Monitor, options: Options, *, project: Project | None = None) -> LabelledSet:
    assembly = Assembly("azure", project, monitor)
    labelled = assembly.labelled
    folder = folder_of(path).resolve()
    everything = set_files(folder, labelled.failed)
    files = _by_document(everything, LABELS)
    if not files:
        raise Refusal(
            f"{folder} holds no {LABELS} files. Choose the folder with the documents and {FIELDS}."
            + link_left_out(labelled.failed)
        )
    finder = FileFinder(folder, options.images, project, monitor)
    found = finder.find(reference for reference, _ in files)
    layouts = dict(_by_document(everything, OCR))
    for done, (reference, file) in enumerate(files):
        monitor.report(done, len(files), "Reading the set")
        try:
            assembly.documents.append(_document(file, found_file(found[reference]), layouts.get(reference)))
        except Refusal as refusal:
            labelled.failed.append((file, str(refusal)))
    _read_definitions([file for file in everything if file.name.lower() == FIELDS], assembly)
    return assembly.finish(finder)


def _by_document(files: list[Path], ending: str) -> list[tuple[str, Path]]:
    """Returns the files with this ending, each after the path of its document."""
    return [(str(file)[: -len(ending)], file) for file in files if file.name.lower().endswith(ending)]


def _document(file: Path, document: NewFile, layout: Path | None) -> ToolDocument:
    try:
        shapes = [label.shape() for label in _Labels.model_validate_json(read_annotation(file)).labels]
    except ValidationError as error:
        raise Refusal(f"It is no Azure label file: {explain(error)}.") from None
    return ToolDocument(file, document, shapes, lines=_lines(layout))


def _read_definitions(files: list[Path], assembly: Assembly) -> None:
    labelled = assembly.labelled
    for file in files:
        try:
            schema = _apply(_Fields.model_validate_json(read_annotation(file)), assembly)
        except ValidationError as error:
            raise Refusal(f"{file} can't be used: {explain(error)}.") from None
        labelled.schema = SchemaMerge(labelled.schema, schema).schema
    if not files:
        labelled.notes.append(f"There is no {FIELDS}, so new fields have the kind that their values show.")


def _lines(layout: Path | None) -> list[str]:
    """Returns the text of a document's layout result. Without one that can be read, its labels tell its locale."""
    if layout:
        with suppress(Refusal, ValueError):
            pages = azure.read(layout.name, [Node(DECODER.decode(read_annotation(layout)))]).pages
            return [line for page in pages[:FIRST_PAGES] for line in page.text.splitlines()]
    return []


def _apply(given: _Fields, assembly: Assembly) -> Schema:
    """Adjusts the shapes to fields.json and returns its schema, spelt as the labels are where it has lost spaces."""
    plain = given.plain()
    check_field_count(len(plain))
    names = Names(plain)
    titles = {shape.title for shape in assembly.shapes() if not shape.table}
    spelt = {names.find(title): title for title in sorted(titles, key=lambda title: (title in plain, title))}
    for document in assembly.documents:
        shapes = document.shapes
        for shape in shapes:
            _adjust(shape, plain, names)
        document.shapes = shapes
    fields = tuple(field.definition(spelt.get(name, name)) for name, field in plain.items())
    return Schema(name="azure", field=fields, table=tuple(given.tables()))


def _adjust(shape: ToolShape, plain: dict[str, _Field], names: Names) -> None:
    """Makes a field of a fixed table's cell, and a tick of a signature."""
    if shape.table:
        cell = JOINT.join((shape.table, str(shape.row), shape.title))
        if cell not in plain:
            return
        shape.title = cell
        shape.table = ""
        shape.row = None
    field = plain.get(names.find(shape.title) or "")
    if field and field.type == "signature" and shape.places:
        shape.text = "no" if shape.text == "unsigned" else "yes"
