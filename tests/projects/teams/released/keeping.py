"""Keeps a generated project with two work packages, as one version of Truthdesk split, edited and merged them.

Run it from a checkout of that version, and never again for a format that is kept:

    PYTHONPATH=CHECKOUT python tests/projects/teams/released/keeping.py
"""

import hashlib
import shutil
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from projects.project import Project
from projects.teams.merging import merge
from projects.teams.packages.splitting import split
from schema.documents import Page
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Label, Row, TableLabel
from schema.values.renames import Renames

HERE = Path(__file__).parent


def _schema(first_column):
    items = TableDef(name="items", columns=(FieldDef(name=first_column), FieldDef(name="price", kind="money")))
    return Schema(name="generated", fields=(FieldDef(name="total", kind="money"),), tables=(items,))


def _label(project, name):
    digest = hashlib.sha256(name.encode()).hexdigest()
    project.file(digest, ".png").write_bytes(name.encode())
    key = project.documents.insert(name, digest, ".png", "photo", [Page(100, 200)]).id
    lines = (("Tea", "1.00"), ("Cake", "3.00"), ("Soup", "4.00"))
    rows = tuple(Row(cells={"what": Label(value=what), "price": Label(value=price)}) for what, price in lines)
    project.labels.save(key, {"items": TableLabel(rows=rows).checked_by("lead")}, "lead")


def _mend(package, key, number, price):
    table = package.labels.get(key).tables["items"]
    rows = list(table.rows)
    rows[number] = rows[number].but(cells=rows[number].cells | {"price": Label(value=price).checked_by(package.name)})
    package.labels.save(key, {"items": table.but(rows=tuple(rows))}, package.name)


def _work(project, ann, bob, folder):
    _mend(ann, 2, 0, "2.00")
    _mend(ann, 3, 0, "2.00")
    _mend(bob, 3, 0, "7.00")
    ann.documents.set_tags(1, ["first"])
    shutil.copytree(ann.folder / "documents", folder / "ann-older" / "documents")
    ann.database.execute("VACUUM INTO ?", [str(folder / "ann-older" / "project.db")])
    merge(project, [ann.folder, bob.folder])  # which leaves a conflict over the third document's whole table

    _mend(ann, 1, 0, "2.00")
    ann.labels.save(1, {"total": Label(value="11.00").checked_by("ann")}, "ann")
    ann.schemas.change(_schema("article"), "ann", Renames(columns={"items": {"what": "article"}}))
    ann.documents.set_tags(1, ["second"])
    ann.documents.set_turn(1, 1, 90)
    _mend(bob, 1, 2, "6.00")
    _mend(bob, 2, 2, "6.00")


def keep():
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with Project.create(folder / "project", _schema("what")) as project:
            for name in ("unmerged", "merged", "disputed"):
                _label(project, name)
            split(project, folder / "out", ("ann", "bob"), overlap=1, everything=True)
            with Project.open(folder / "out" / "ann") as ann, Project.open(folder / "out" / "bob") as bob:
                _work(project, ann, bob, folder)
            version = project.database.value("PRAGMA user_version")
        with zipfile.ZipFile(HERE / f"format-{version}.zip", "x", zipfile.ZIP_DEFLATED) as archive:
            for file in sorted((*folder.rglob("project.db"), *folder.rglob("documents/*.png"))):
                archive.write(file, file.relative_to(folder))


if __name__ == "__main__":
    keep()
