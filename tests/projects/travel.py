"""A project with classes, for tests in any folder. Its documents are generated PDFs with a text layer."""

import pymupdf

from projects.adding import add_files
from projects.project import Project
from schema.answers import Answer, Reading
from schema.labels import Label, Row, TableLabel
from schema.runs import Setup
from tests.schema.nesting.samples import TRAVEL

WORDING = {
    "hotel": "Grand Hotel\nGuest folio\nRoom and breakfast\nArrival and departure\nNights {0}\nTotal 9{0}.00",
    "train": "Railway ticket\nOutward journey\nCoach and platform\nSecond class fare\nSeat A{0}\nTotal 1{0}.00",
    "menu": "Soup of the day\nRoast parsnips with thyme\nRhubarb crumble {0}",
}
CHARGES = [{"what": "Room", "amount": "90.00"}]


def write_pdfs(folder, *kinds):
    paths = [folder / f"{kind}-{number}.pdf" for number, kind in enumerate(kinds, 1)]
    for number, (kind, path) in enumerate(zip(kinds, paths, strict=True), 1):
        with pymupdf.open() as pdf:
            pdf.new_page().insert_text((72, 72), WORDING[kind].format(number))
            pdf.save(path)
    return paths


def travel_project(folder, *kinds, schema=TRAVEL):
    """Returns a project with a document that reads like each of these classes, and no label."""
    project = Project.create(folder / "project", schema)
    add_files(project, write_pdfs(folder, *kinds))
    return project


def label(project, document_id, class_name=None, *, checked=True, **values):
    def entry(value):
        if isinstance(value, str):
            return Label(value=value)
        return TableLabel(rows=tuple(Row(cells={key: Label(value=v) for key, v in row.items()}) for row in value))

    entries = {name: entry(value) for name, value in {"class": class_name, **values}.items() if value is not None}
    entries = {name: each.checked_by("ann") if checked else each for name, each in entries.items()}
    project.labels.save(document_id, entries, "ann")


def labelled_travel(folder):
    """Returns a project with a hotel bill that also has a seat, a train ticket, and a document with no class."""
    project = travel_project(folder, "hotel", "train", "menu")
    label(project, 1, "hotel", total="90.00", nights="1", seat="Z9", charges=CHARGES)
    label(project, 2, "train", total="12.00", seat="A2", charges=CHARGES)
    return project


def store_run(project, name, *documents):
    """Stores a run with these answers, by name, for the first documents."""

    def answers(values):
        return {key: Answer(value=value) for key, value in values.items() if not isinstance(value, list)}

    run = project.runs.start(name, Setup(reader="imported"), range(1, len(documents) + 1))
    for key, given in enumerate(documents, 1):
        tables = {table: tuple(map(answers, rows)) for table, rows in given.items() if isinstance(rows, list)}
        project.runs.store(run.id, key, Reading(fields=answers(given), tables=tables))
