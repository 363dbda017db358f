"""A project with small files, and what its team does to it."""

import hashlib
import shutil
from datetime import datetime

import pymupdf

from projects.project import Project
from projects.teams.merging import merge
from projects.teams.packages.splitting import split
from schema.documents import Page
from schema.fields import FieldDef
from schema.geometry import Box
from schema.labels import Label, Place, Row, TableLabel
from schema.values.renames import Renames
from tests.projects.store.sample import SCHEMA


def _pdf(pages):
    with pymupdf.open() as document:
        for _ in range(pages):
            document.new_page(width=100, height=200)
        return document.tobytes()


def add(project, name, suffix=".png", pages=1):
    content = _pdf(pages) if suffix == ".pdf" else name.encode()
    digest = hashlib.sha256(content).hexdigest()
    project.file(digest, suffix).write_bytes(content)
    return project.documents.insert(name, digest, suffix, "photo", [Page(100, 200)] * pages)


def make(folder, documents=1):
    project = Project.create(folder / "project", SCHEMA)
    for number in range(documents):
        add(project, f"d{number}")
    return project


def hand_out(project, *names, out="out", **options):
    """With one or two names, each gets every document."""
    out = project.folder.parent / out
    split(project, out, names, **{"overlap": int(len(names) > 1), "everything": True} | options)
    return [Project.open(out / name) for name in names]


def at(value, left=0.1):
    return Label(value=value, places=(Place(page=1, box=Box(left, 0.1, left + 0.2, 0.2)),))


def put(project, who, document=1, **labels):
    given = {name: at(each) if isinstance(each, str) else each for name, each in labels.items()}
    project.labels.save(document, {name: each and each.checked_by(who) for name, each in given.items()}, who)


def label(project, name="total", document=1):
    found = project.labels.get(document).fields.get(name)
    return found and (found.value, sorted(check.by for check in found.checks))


def written(text, lines=None):
    """With new ids, as an import gives them. `lines` are where the rows are printed."""
    rows = []
    for number, words in enumerate(map(str.split, text.split(", "))):
        rows.append(Row(cells={}))
        for left, name, word in zip((0.1, 0.5), ("what", "price"), words, strict=False):
            top = lines[number] / 20 if lines else 0
            places = (Place(page=1, box=Box(left, top, left + 0.2, top + 0.04)),) if lines else ()
            rows[-1].cells[name] = Label(value=word, places=places)
    return TableLabel(rows=tuple(rows))


def items(project):
    return project.labels.get(1).tables["items"]


def said(project):
    return ", ".join(" ".join(cell.value for cell in row.cells.values()) for row in items(project).rows)


def checkers(project, row, column="price"):
    return sorted(check.by for check in items(project).rows[row].cells[column].checks)


def mend(project, who, number, **values):
    rows = list(items(project).rows)
    cells = rows[number].cells | {name: value and Label(value=value).checked_by(who) for name, value in values.items()}
    row = rows[number].but(cells={name: cell for name, cell in cells.items() if cell})
    rows[number] = row.with_unlabelled(set(row.unlabelled) - values.keys())
    project.labels.save(1, {"items": items(project).but(rows=tuple(rows))}, who)


def conflicts(project):
    return [each for each in project.opinions.open() if each.kind == "conflict"]


def twin(project, folder):
    shutil.copytree(project.folder / "documents", folder / "documents")
    project.database.execute("VACUUM INTO ?", [str(folder / "project.db")])
    return Project.open(folder)


def dump(project):
    tables = ("labels", "history", "opinions", "documents", "tags", "fields", "schemas", "notes")
    return [project.database.execute(f"SELECT * FROM {table}").fetchall() for table in tables]


def bring(project, *packages, **options):
    return merge(project, [each.folder for each in packages], **options)


def rename(project, old, new):
    fields = tuple(each.but(name=new) if each.name == old else each for each in project.schema.fields)
    project.schemas.change(project.schema.but(fields=fields), "x", Renames({old: new}))


def add_field(project, name, kind="text"):
    project.schemas.change(project.schema.but(fields=(*project.schema.fields, FieldDef(name=name, kind=kind))), "x")


def set_columns(project, columns, **renames):
    schema = project.schema.but(tables=(project.schema.tables[0].but(columns=tuple(columns)),))
    project.schemas.change(schema, "x", Renames(columns={"items": renames}), accept_losses=True)


def rename_column(project, old, new):
    columns = (each.but(name=new) if each.name == old else each for each in project.schema.tables[0].columns)
    set_columns(project, columns, **{old: new})


def remove_and_add_column(project, name):
    columns = project.schema.tables[0].columns
    set_columns(project, (each for each in columns if each.name != name))
    set_columns(project, columns)


def set_clock(monkeypatch, year):
    class Clock(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone).replace(year=year, day=1)

    monkeypatch.setattr("schema.model.datetime", Clock)
