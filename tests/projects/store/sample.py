"""A small project whose documents have no files."""

from projects.project import Project
from schema.documents import Page
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Label, Row, TableLabel

SCHEMA = Schema(
    name="sample",
    fields=(FieldDef(name="vendor"), FieldDef(name="total", kind="money"), FieldDef(name="tax", kind="money")),
    tables=(TableDef(name="items", columns=(FieldDef(name="what"), FieldDef(name="price", kind="money"))),),
)


def checked(value):
    return Label(value=value).checked_by("ann")


def table(*rows):
    built = (Row(cells={name: Label(value=value) for name, value in row.items()}) for row in rows)
    return TableLabel(rows=tuple(built)).checked_by("ann")


def labelled_project(folder):
    """Document 1 is checked, 2 is started and 3 is unlabelled."""
    project = Project.create(folder, SCHEMA)
    for name, type in (("first", "photo"), ("second", "scan_pdf"), ("third", "photo")):
        project.documents.insert(name, f"hash-{name}", ".png", type, [Page(100, 200)])
    first = {"vendor": checked("Café Müller"), "total": checked("9.00"), "tax": checked("1.00")}
    project.labels.save(1, {**first, "items": table({"what": "Tea", "price": "8.00"}, {"price": "1.00"})}, "ann")
    project.labels.save(2, {"total": Label(value="4.50")}, "bob")
    return project


def values(project, document_id=1):
    return {name: label.value for name, label in project.labels.get(document_id).fields.items()}


def cells(project, name="items"):
    rows = project.labels.get(1).tables[name].rows
    return [{column: cell.value for column, cell in row.cells.items()} for row in rows]
