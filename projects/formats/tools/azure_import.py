"""Azure Document Intelligence's training files, which FOTT wrote too: fields.json, and a .labels.json a document."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field, FiniteFloat, PositiveInt, ValidationError

from projects.editing.extra_fields import JOINT
from projects.formats.answers import azure
from projects.formats.answers.responses import Node
from projects.formats.answers_json import DECODER
from projects.formats.files import read_annotation
from projects.formats.set_files import link_left_out, set_files
from projects.formats.sets import LabelledSet
from projects.formats.storing.schema_merge import SchemaMerge
from projects.formats.tools.assembling import Assembly
from projects.formats.tools.finding import IMAGES_HELP, FileFinder
from projects.formats.tools.marks import ToolDocument, ToolShape, one_a_line
from projects.limits import check_field_count
from projects.names.fields import Names
from projects.project import Project
from projects.system.progress import Monitor
from schema.errors import Refusal, explain
from schema.fields import FieldDef, Kind, Schema, TableDef
from schema.geometry import Box
from schema.labels import Place
from schema.locale.localising import FIRST_PAGES
from schema.model import Model
from schema.text import clean

FIELDS, LABELS, OCR = "fields.json", ".labels.json", ".ocr.json"
_KINDS: dict[str, Kind] = {
    "number": "number",
    "integer": "number",
    "date": "date",
    "selectionMark": "checkbox",
    "signature": "checkbox",
}


class Options(Model):
    images: Path | None = Field(default=None, title="Documents' folder", description=IMAGES_HELP)


class _Field(BaseModel):
    key: str = Field(default="", alias="fieldKey")
    type: str = Field(default="string", alias="fieldType")
    format: str | None = Field(default=None, alias="fieldFormat")
    item: str | None = Field(default=None, alias="itemType")
    fields: "list[_Field] | None" = None

    def definition(self, name: str) -> FieldDef:
        kind, format = _KINDS.get(self.type, "text"), self.format or ""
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
        """A fixed table asks a question of its own in each cell, so its cells are fields."""
        fields = {field.key: field for field in self.fields if field.type != "array" and not self.members(field)}
        for table in self.fields:
            for row in self.members(table) if table.type != "array" else ():
                fields |= {JOINT.join((table.key, row.key, cell.key)): cell for cell in self.members(row)}
                check_field_count(len(fields))
        return fields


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

    def mark(self) -> ToolShape:
        parts = [clean(part.replace("~1", "/").replace("~0", "~")) for part in self.label.split("/")]
        if not all(parts):
            raise Refusal(f"The label {self.label!r} has an empty name.")
        text = clean(" ".join(value.text or "" for value in self.value or ())) or None
        places = tuple(place for value in self.value or () for place in value.places())
        places = places if self.type == "region" else one_a_line(places)
        if len(parts) == 3 and parts[1].isdecimal() and len(parts[1]) < 10:
            return ToolShape(parts[2], text, places, int(parts[1]), parts[0])
        # Older files leave a slash in a field's name as it is.
        return ToolShape(JOINT.join(parts) if len(parts) == 3 else "/".join(parts), text, places)


class _Labels(BaseModel):
    labels: list[_Label]


def read_set(path: Path, monitor: Monitor, options: Options, *, project: Project | None = None) -> LabelledSet:
    assembly, folder = Assembly("azure", project, monitor), (path if path.is_dir() else path.parent).resolve()
    labelled = assembly.labelled
    everything = set_files(folder, labelled.failed)
    files = [file for file in everything if file.name.lower().endswith(LABELS)]
    if not files:
        raise Refusal(
            f"{folder} holds no {LABELS} files. Choose the folder with the documents and {FIELDS}."
            + link_left_out(labelled.failed)
        )
    finder = FileFinder(folder, options.images, project, monitor)
    found = finder.find(str(file)[: -len(LABELS)] for file in files)
    layouts = {str(file)[: -len(OCR)]: file for file in everything if file.name.lower().endswith(OCR)}
    for done, file in enumerate(files):
        monitor.report(done, len(files), "Reading the set")
        try:
            if isinstance(document := found[str(file)[: -len(LABELS)]], str):
                raise Refusal(document)
            marks = [label.mark() for label in _Labels.model_validate_json(read_annotation(file)).labels]
            assembly.sheets.append(
                ToolDocument(file, document, marks, lines=_lines(layouts.get(str(file)[: -len(LABELS)])))
            )
        except ValidationError as error:
            labelled.failed.append((file, f"It is no Azure label file: {explain(error)}."))
        except Refusal as refusal:
            labelled.failed.append((file, str(refusal)))
    marks = [mark for sheet in assembly.sheets for mark in sheet.marks]
    definitions = [file for file in everything if file.name.lower() == FIELDS]
    for file in definitions:
        try:
            schema = _apply(_Fields.model_validate_json(read_annotation(file)), marks)
        except ValidationError as error:
            raise Refusal(f"{file} can't be used: {explain(error)}.") from None
        labelled.schema = SchemaMerge(labelled.schema, schema).schema
    if not definitions:
        labelled.notes.append(f"There is no {FIELDS}, so new fields have the kind that their values show.")
    return assembly.finish(finder)


def _lines(layout: Path | None) -> list[str]:
    """The text of a document's layout result. Without one that can be read, its labels must tell its locale."""
    if layout:
        with suppress(Refusal, ValueError):
            pages = azure.read(layout.name, [Node(DECODER.decode(read_annotation(layout)))]).pages
            return [line for page in pages[:FIRST_PAGES] for line in page.text.splitlines()]
    return []


def _apply(given: _Fields, marks: list[ToolShape]) -> Schema:
    """The schema, in the labels' spelling where fields.json has lost its spaces. Marks are told what it implies."""
    plain = given.plain()
    check_field_count(len(plain))
    names, titles = Names(plain), {mark.title for mark in marks if not mark.table}
    spelt = {names.find(title): title for title in sorted(titles, key=lambda title: (title in plain, title))}
    for mark in marks:
        if mark.table and (cell := JOINT.join((mark.table, str(mark.row), mark.title))) in plain:
            mark.title, mark.table, mark.row = cell, "", None
        field = None if mark.table else plain.get(names.find(mark.title) or "")
        if field and field.type == "signature" and mark.places:
            mark.text = "no" if mark.text == "unsigned" else "yes"
    return Schema(
        name="azure",
        field=tuple(field.definition(spelt.get(name, name)) for name, field in plain.items()),
        table=tuple(
            TableDef(name=table.key, column=tuple(column.definition(column.key) for column in given.members(table)))
            for table in given.fields
            if table.type == "array" and given.members(table)
        ),
    )
