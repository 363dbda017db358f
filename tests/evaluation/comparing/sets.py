"""A project whose every document has a total of 9.00 and no order number."""

from projects.project import Project
from schema.answers import Answer, Reading
from schema.labels import Label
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


def make_set(folder, size):
    files = [write_pdf(folder / f"d{number}.pdf", [f"Bill {number}", "Total 9.00"]) for number in range(1, size + 1)]
    with Project.open(make_project(folder / "p", files, SCHEMA)) as project:
        labels = {"total": Label(value="9.00").checked_by("Ada"), "order": Label.absent().checked_by("Ada")}
        for number in range(1, size + 1):
            project.labels.save(number, labels, "Ada")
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
