"""Small documents and sets that the tests of other tools' formats share."""

import json

import pymupdf
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from projects.adding import add_files
from projects.formats.storing.importing import import_set
from projects.project import Project
from schema.fields import REASONS, FieldDef, Schema, TableDef
from schema.geometry import Box
from schema.labels import ExtraField, Label, Place, Row, TableLabel, Truth

SCHEMA = Schema(
    date_order="DMY",
    field=(
        FieldDef(name="shop / name~1"),
        FieldDef(name="total $x", kind="money"),
        FieldDef(name="date", kind="date"),
        FieldDef(name="paid = #1", kind="checkbox"),
    ),
    table=(TableDef(name="items", column=(FieldDef(name="what"), FieldDef(name="date", kind="date"))),),
)
VALUES = {
    "text": [("Café <&> 茶", "Café <&> 茶"), ("annulled", "annu11ed"), ("a = b", "a = b")],
    "money": [("9.00", "$9.00"), ("1200.50", "1,200.50"), ("8.40", "3.40")],
    "date": [("2026-07-08", "08/07/2026"), ("2026-01-31", "31 Jan 2026")],
    "checkbox": [("yes", "☒"), ("no", "☐")],
}
INK = Box(0.1, 0.2, 0.4, 0.3)


def picture(path, size=(200, 400), orientation=1, shade=255):
    """White, with INK in black where a viewer shows it."""
    image = Image.new("RGB", size, (shade,) * 3)
    ImageDraw.Draw(image).rectangle([edge * size[at % 2] for at, edge in enumerate(INK)], fill="black")
    undo = {5: Image.TRANSPOSE, 6: Image.ROTATE_90, 7: Image.TRANSVERSE, 8: Image.ROTATE_270}
    exif = Image.Exif()
    exif[274] = orientation
    path.parent.mkdir(parents=True, exist_ok=True)
    (image.transpose(undo[orientation]) if orientation in undo else image).save(path, exif=exif)
    return path


def two_pages(path, **saving):
    with pymupdf.open() as document:
        for text in ("The first page has only this line of words", "The second page says Total 9.00 to pay"):
            document.new_page(width=400, height=200).insert_text((20, 100), text)
        document.save(path, **saving)
    return path


def project_with(folder, *files, schema=SCHEMA, passwords=()):
    project = Project.create(folder, schema)
    assert not add_files(project, files, passwords=passwords).failed
    return project


def save(project, name, **entries):
    checked = {key: entry.checked_by("Ada") for key, entry in entries.items()}
    project.labels.save(project.documents.named(name).id, checked, "Ada", "typed")


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), encoding="utf-8")
    return path


def imported(tmp_path, path, format, into="imported", **options):
    """The report, and the labels by document, of a set that is said to be checked."""
    report = import_set(tmp_path / into, path, format, checked_by="Ada", options=options)
    with Project.open(tmp_path / into) as project:
        return report, {each.name: project.labels.get(each.id) for each in project.documents}


def content(truth):
    def of(label):
        return label.model_dump(exclude={"origin", "source", "checks"})

    tables = {
        name: [{key: of(cell) for key, cell in row.cells.items()} for row in table.rows]
        for name, table in truth.tables.items()
    }
    return {name: of(label) for name, label in truth.fields.items()}, tables


@st.composite
def places(draw):
    left, top, width, height = (draw(st.integers(1, 499)) / 1000 for _ in range(4))
    box = Box(left, top, left + width, top + height)
    return Place(page=draw(st.integers(1, 2)), box=box, printing=draw(st.integers(0, 1)))


@st.composite
def labels(draw, kind):
    boxes = tuple(draw(st.lists(places(), max_size=3)))
    if (state := draw(st.sampled_from(["found", "found", "inferred", "absent"]))) == "absent":
        return Label.absent(draw(st.sampled_from(REASONS))).but(places=boxes)
    value, printed = draw(st.sampled_from(VALUES[kind]))
    return Label(state=state, value=value, printed=draw(st.sampled_from([printed, None])), places=boxes)


def _some_of(fields, **more):
    return st.fixed_dictionaries({}, optional={field.name: labels(field.kind) for field in fields} | more)


_TEST = labels("money").map(lambda label: label.but(test=ExtraField(number=1, kind="money")))
_ROWS = st.lists(_some_of(SCHEMA.tables[0].columns).filter(bool).map(lambda cells: Row(cells=cells)), max_size=3)
truths = st.builds(
    Truth,
    fields=_some_of(SCHEMA.fields, **{"Fee · May": _TEST}),
    tables=st.fixed_dictionaries({}, optional={"items": _ROWS.map(lambda rows: TableLabel(rows=rows))}),
)
