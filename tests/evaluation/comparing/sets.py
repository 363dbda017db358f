"""Projects whose every document has a total of 9.00 and no order number, and perhaps three items."""

from evaluation.comparing.differences import differences
from projects.project import Project
from schema.answers import Answer, Reading
from schema.labels import Label, Row, TableLabel
from schema.runs import Setup
from schema.schema_file import parse_schema
from tests.labeler.window.person import make_project, write_pdf

SCHEMA = parse_schema(
    'field = [{ name = "total", kind = "money", required = true }, { name = "order", kind = "code" }]'
)
_READINGS = {
    ".": ("9.00", None),
    "x": ("4.50", None),
    "-": (None, None),
    "+": ("9.00", "A1"),
}


def make_set(folder, size, schema=SCHEMA):
    files = [write_pdf(folder / f"d{number}.pdf", [f"Bill {number}", "Total 9.00"]) for number in range(1, size + 1)]
    with Project.open(make_project(folder / "p", files, schema)) as project:
        labels = {"total": Label(value="9.00").checked_by("Ada"), "order": Label.absent().checked_by("Ada")}
        for number in range(1, size + 1):
            project.labels.save(number, labels if schema.fields else {}, "Ada")
    return folder / "p"


def add_run(project, name, marks, confidences=(), reader="imported", **setup):
    """A mark a document: `.` right, `x` wrong, `-` missing, `+` invented, `!` an error and `?` not read yet."""
    run = project.runs.start(name, Setup(reader=reader, **setup), range(1, len(marks) + 1))
    for number, mark in enumerate(marks, 1):
        if mark == "!":
            project.runs.store(run.id, number, Reading(error="timeout"))
        elif mark != "?":
            total, order = _READINGS[mark]
            sure = confidences[number - 1] if confidences else None
            fields = {"total": Answer(value=total, confidence=sure), "order": Answer(value=order)}
            project.runs.store(run.id, number, Reading(fields=fields))


def places_of(comparison):
    return [each.matrix([*each.differing, *each.same]) for each in differences(comparison)]


_ITEMS = '[[table]]\nname = "items"\ncolumn = [{ name = "what" }, { name = "price", kind = "money" }]'
_TEA, _CAKE, _SOUP = ("Tea", "2.00"), ("Cake", "3.00"), ("Soup", "4.00")
_ROWS = {
    ".": (_TEA, _CAKE, _SOUP),
    "x": (_TEA, _CAKE, ("Soup", "7.00")),
    "y": (_TEA, ("Cake", "7.00"), _SOUP),
    "1": (_TEA,),
    "-": (),
    "+": (_TEA, _CAKE, _SOUP, ("Napkin", "0.50")),
}


def make_table_set(folder, size, *, fields=True):
    """Each document has three items as well or, without `fields`, nothing else."""
    schema = parse_schema(_ITEMS).but(fields=SCHEMA.fields if fields else ())
    with Project.open(make_set(folder, size, schema)) as project:
        for number in range(1, size + 1):
            rows = [Row(cells={"what": Label(value=what), "price": Label(value=price)}) for what, price in _ROWS["."]]
            project.labels.save(number, {"items": TableLabel(rows=rows).checked_by("Ada")}, "Ada")
    return folder / "p"


def add_table_run(project, name, marks, tables):
    """`marks` are `add_run`'s. In `tables`, `x` and `y` misread a price, `1` and `-` lose rows and `+` adds one."""
    run = project.runs.start(name, Setup(reader="imported"), range(1, len(marks) + 1))
    for number, (mark, table) in enumerate(zip(marks, tables, strict=True), 1):
        reading = Reading(error="timeout")
        if mark != "!":
            values = dict(zip(("total", "order"), _READINGS[mark], strict=True))
            fields = {field.name: Answer(value=values[field.name], confidence=0.9) for field in project.schema.fields}
            rows = [{"what": Answer(value=what), "price": Answer(value=price)} for what, price in _ROWS[table]]
            reading = Reading(fields=fields, tables={"items": rows})
        project.runs.store(run.id, number, reading)
