"""A small project with real pages and two runs, whose every name is hostile to a web page."""

import json
import re

from PIL import Image, ImageDraw

from projects.adding import add_files
from projects.project import Project
from schema.answers import Answer, PageText, Reading
from schema.fields import FieldDef, Schema, TableDef
from schema.geometry import Box
from schema.labels import Label, Place, Row, TableLabel
from schema.runs import Setup

HOSTILE = """</script><script>document.title='x'</script><img src=x onerror="document.title='x'"><!--{{7*7}}"""
FIELD, DOCUMENT, RUN = '<script>"f"</script>', f"d{HOSTILE}", f"=r{HOSTILE}"
TOTAL, OTHER = Place(page=1, box=Box(0.6, 0.1, 0.8, 0.15)), Place(page=1, box=Box(0.1, 0.8, 0.3, 0.85))


def make_sample(folder):
    """`good` gets everything right. RUN fails on the first two of the three documents."""
    schema = Schema(
        name="sample",
        fields=(FieldDef(name="total", kind="money"), FieldDef(name=FIELD)),
        tables=(TableDef(name="items", columns=(FieldDef(name="item"),)),),
    )
    project = Project.create(folder / "project", schema)
    for number in range(3):
        page = Image.new("RGB", (400, 600), "white")
        ImageDraw.Draw(page).rectangle((240, 60, 320, 90), fill=(number, 0, 0))
        page.save(folder / f"{number}.png")
    add_files(project, sorted(folder.glob("*.png")))
    with project.database.transaction():
        project.database.execute("UPDATE documents SET name = ? WHERE id = 1", [DOCUMENT])
    labels = {
        "total": Label(value="19.00", places=(TOTAL,)),
        FIELD: Label(value="<script>"),
        "items": TableLabel(rows=(Row(cells={"item": Label(value="Bread")}),)),
    }
    for key in (1, 2, 3):
        project.labels.save(key, {name: each.checked_by("Ada") for name, each in labels.items()}, "Ada")
    good = [_reading("19.00")] * 3
    bad = [_reading("18.00", name=HOSTILE), _reading("4.50", OTHER, item="Broad"), _reading("19.00")]
    for name, readings in (("good", good), (RUN, bad)):
        run = project.runs.start(name, Setup(reader="ocr", input="images"), [1, 2, 3])
        for key, reading in enumerate(readings, 1):
            project.runs.store(run.id, key, reading)
    return project


def _reading(total, place=TOTAL, name="<script>", item="Bread"):
    return Reading(
        fields={"total": Answer(value=total, places=(place,)), FIELD: Answer(value=name)},
        tables={"items": ({"item": Answer(value=item)},)},
        pages=(PageText(text=f"{item}\nTotal: {total}"),),
    )


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page, re.DOTALL)[1])
