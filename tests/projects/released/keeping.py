"""Keeps a generated project in today's format, with a record of all that it holds.

Run it once for each new format, and never again for one that is released:

    python -m tests.projects.released.keeping
"""

import io
import json
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from labeler import api
from projects.adding import add_files
from projects.editing.editor import Editor
from projects.project import Project
from projects.store.grades import Grades
from projects.store.kept import KeptLabels
from projects.store.set_words import GivenWords
from schema.answers import Answer, PageText, Reading, Reply
from schema.fields import FieldDef, Schema, TableDef
from schema.geometry import Box, Grid
from schema.labels import ExtraField, Label, Place, Row, Slot, TableLabel
from schema.members import ListDef
from schema.opinions import Opinion
from schema.runs import Prices, Request, Round, Setup
from schema.values.renames import Renames
from schema.words import Word

HERE = Path(__file__).parent


def unpacked(version, folder):
    with zipfile.ZipFile(HERE / f"format-{version}.zip") as archive:
        archive.extractall(folder)
    return folder


def recorded(version):
    return json.loads((HERE / f"format-{version}.json").read_text("utf-8"))


def content(folder):
    """All that the project holds and gives, as JSON's types."""

    def plain(model):
        return model and model.model_dump(mode="json", exclude_defaults=True)

    with Project.open(folder) as project, TemporaryDirectory() as scratch:
        grades, out = Grades(project.database), Path(scratch)
        api.export_set(folder, out / "truth.csv", "csv")
        api.export_set(folder, out / "set", "native", everything=True)
        api.import_set(out / "copy", out / "set", "native")
        ids = project.database.column("SELECT id FROM documents ORDER BY id")  # with the removed one
        found = {
            "id": project.database.setting("id"),
            "schema": plain(project.schema),
            "documents": [plain(each) | {"pages": [page[:3] for page in each.pages]} for each in project.documents],
            "words from": [[page.words_from for page in each.pages] for each in project.documents],
            "labels": {key: plain(project.labels.get(key)) for key in ids},
            "history": {
                key: [[uid, *event[:4], *map(plain, event[4:])] for uid, event in project.labels.history_with_uids(key)]
                for key in ids
            },
            "opinions": [plain(opinion) for opinion in project.opinions.all()],
            "notes": {key: [plain(note) for note in project.notes.written_on(key)] for key in ids},
            "guidelines": [[*about, text] for about, text in project.guidelines.all().items()],
            "kept": KeptLabels(project.database).has(1, Slot("total"), project.labels.get(1).fields["total"]),
            "set words": plain(project.set_words.get(2)),
            "setups": {name: plain(setup) for name, setup in project.setups.all().items()},
            "prompts": project.prompts.all(),
            "rubric": grades.rubric,
            "runs": [
                {
                    "run": plain(run),
                    "readings": [
                        {key: plain(each) for key, each in project.runs.readings(run.id, repeat + 1).items()}
                        for repeat in range(run.repeats)
                    ],
                    "requests": [plain(request) for request in project.runs.requests(run.id)],
                    "grades": grades.of(run.id, "judge"),
                }
                for run in project.runs
            ],
            "score": {key: api.score(folder, "model")[key] for key in ("totals", "documents", "per_document")},
            "csv export": (out / "truth.csv").read_text("utf-8-sig").splitlines(),
            "native export": api.labels(out / "copy"),
            "views": {
                view: sorted(map(str, project.database.execute(f"SELECT {columns} FROM {view}")))
                for view, columns in {
                    "field_labels": "document, field, state, value, checked, checked_by",
                    "table_cells": "document, table_name, row, column_name, value",
                    "label_history": "id, document, field, who, action, value_before, value_after",
                }.items()
            },
        }
    return json.loads(json.dumps(found))


def _files(folder):
    import pymupdf
    from PIL import Image, ImageDraw

    for name, pages in (("invoice", 2), ("removed", 1), ("unlabelled", 1)):
        with pymupdf.open() as pdf:
            for page in range(pages):
                pdf.new_page().insert_text((72, 72), f"Generated {name}, page {page + 1}\nTotal 9.00")
            pdf.save(folder / f"{name}.pdf", deflate=True)
    picture = Image.new("1", (200, 300), 1)
    ImageDraw.Draw(picture).text((20, 20), "Generated\nTotal 4,50")
    picture.save(folder / "reçu.png")
    return [folder / name for name in ("invoice.pdf", "reçu.png", "removed.pdf", "unlabelled.pdf")]


def _schema(first, *more):
    items = TableDef(name="items", columns=(FieldDef(name="what"), FieldDef(name="price", kind="money")))
    fields = (
        FieldDef(name=first, required=True),
        FieldDef(name="date", kind="date"),
        FieldDef(name="total", kind="money", required=True),
        FieldDef(name="currency", kind="choice", choices=("EUR", "USD")),
        FieldDef(name="tax", kind="money", absent_means="0.00"),
    )
    return Schema(name="generated", fields=(*fields, *more), tables=(items,))


def _label(project):
    def at(top, page=1, printing=0):
        return Place(page=page, box=Box(0.1, top, 0.4, top + 0.02), printing=printing)

    def label(value, *places, **more):
        return Label(value=value, places=places, **{"origin": "generated", **more})

    rows = (
        Row(cells={"what": label("Tea", at(0.4)), "price": label("8.00")}),
        Row(cells={"price": label("1.00")}),
    )
    grid = Grid(page=1, xs=(0.1, 0.5, 0.9), ys=(0.4, 0.45, 0.5), columns=("what", "price"))
    first = {
        "shop": label("Café 東京", at(0.1), at(0.13)),
        "date": label("2026-07-08", at(0.2), printed="8 July 2026", origin="accepted", source="rules"),
        "total": label("9.00", at(0.6), at(0.1, page=2, printing=1), printed="€9.00"),
        "currency": label("EUR", at(0.6), state="inferred"),
        "tax": Label.absent("cut_off"),
        "note": label("leaves with its field"),
        "items": TableLabel(rows=rows, grids=(grid,)),
        "till": label("7", at(0.8), test=ExtraField(number=1, kind="number")),
    }
    for draft in (rows[::-1], (rows[1], Row(cells={"what": label("Deleted")}), rows[0])):
        project.labels.save(1, {"items": TableLabel(rows=draft)}, "one")
    project.labels.save(1, {name: entry.checked_by("one") for name, entry in first.items()}, "one")
    project.labels.save(2, {"total": label("4.50").checked_by("one").checked_by("two"), "shop": label("Kiosk")}, "two")
    project.labels.save(3, {"total": label("3.00").checked_by("one")}, "one")
    editor = Editor(project)
    editor.apply(2, project.labels.get(2), {"shop": label("Kiosque")}, "two", "type")
    editor.undo("two")
    editor.redo("two")
    editor.apply(2, project.labels.get(2), {"tax": Label.absent()}, "two", "not printed")
    editor.undo("two")
    truth = project.labels.get(1).fields
    for kind, name, entry in (("blind", "total", label("9.50")), ("rejection", "date", None)):
        opinion = Opinion(document_id=1, name=name, kind=kind, who="two", entry=entry, against=truth[name], comment="?")
        project.opinions.add(opinion)
    project.opinions.settle(opinion.uid, "one")
    KeptLabels(project.database).add(1, Slot("total"), truth["total"])
    project.set_words.save(2, GivenWords(pages=((Word("Total", Box(0.1, 0.1, 0.3, 0.15), 0, 1.0),),)))


def _run(project):
    setup = Setup(reader="text", dpi=200, retries=1, prices=Prices(page="0.01"))
    project.setups.save("cheap", setup)
    project.prompts.save("short", "Read the fields.")
    run = project.runs.start("model", setup, [1, 2, 3], repeats=2, concurrency=2, record={"machine": "generated"})
    given = {"shop": "CAFÉ 東京", "date": "2026-08-07", "total": "9.00", "tax": "1.00", "till": "7"}
    good = Reading(
        fields={name: Answer(value=value, confidence=0.9) for name, value in given.items()},
        tables={"items": ({"what": Answer(value="Tea"), "price": Answer(value="8", number=True)},)},
        pages=(PageText(text="Total 9.00"),),
    )
    for round in (Round(1), Round(2)):
        for key, reading in ((1, good), (2, Reading(error="timeout")), (3, Reading())):
            request = Request(
                document_id=key,
                repeat=round.repeat,
                started="2099-01-01T00:00:00Z",
                seconds=1.5,
                pages=1,
                file_hash=project.documents.get(key).hash,
                error=reading.error,
                reply=Reply(raw="{}", status=200, input_tokens=10),
                cost="0.01",
            )
            project.runs.store_request(run.id, request, reading)
    Grades(project.database).store(run.id, "judge", {"question": {"verdict": "correct"}})
    Grades(project.database).save_rubric("Be strict.")
    project.runs.store(project.runs.start("stopped", setup, [1, 2]).id, 1, good)


def _classes(project):
    schema = project.schema
    kind = FieldDef(name="class", kind="choice", choices=("invoice", "ticket"))
    columns = (FieldDef(name="van"), FieldDef(name="stops.town", within="stops"))
    trips = TableDef(name="trips", columns=columns, lists=(ListDef(name="stops"),), classes=("invoice",))
    fields = (kind, *schema.fields, FieldDef(name="seat.row", classes=("ticket",)))
    project.schemas.change(schema.but(class_field="class", fields=fields, tables=(*schema.tables, trips)), "one")
    rows = (
        Row(cells={"van": Label(value="7", also=("seven",))}),
        Row(cells={"stops.town": Label(value="Ely")}),
        Row(cells={"stops.town": Label(value="Diss")}, starts=("",)),
    )
    entries = {"class": Label(value="invoice"), "trips": TableLabel(rows=rows), "seat.row": Label(value="kept")}
    project.labels.save(1, {name: entry.checked_by("one") for name, entry in entries.items()}, "one")


def _notes(project):
    notes, row = project.notes, project.labels.get(1).rows("items")[0]
    notes.start(1, "note", "Faint", "one", Slot("items", row.id, "what"), row.places[0])
    notes.reply(notes.start(2, "question", "Is 消費税 the tax?", "two", Slot("tax")), "Yes", "one")
    notes.resolve(notes.of(2)[0], "two")
    notes.skip(4, "Duplicate", "two")
    notes.take_up(4, "one")
    project.guidelines.save({Slot(""): "Label what is printed.", Slot("items", "", "price"): "With tax."})


def keep():
    with TemporaryDirectory() as scratch:
        folder = Path(scratch) / "project"
        with Project.create(folder, _schema("shop")) as project:
            project.schemas.change(_schema("shop", FieldDef(name="note")), "one")
            add_files(project, _files(Path(scratch)))
            _label(project)
            _run(project)
            project.schemas.change(_schema("vendor"), "one", Renames({"shop": "vendor"}), accept_losses=True)
            _classes(project)
            _notes(project)
            project.documents.set_tags(1, ["spring", "北"])
            project.documents.set_turn(1, 2, 90)
            project.documents.set_words_from([1], "text", 2)
            project.documents.set_type(2, "photo")
            project.documents.set_locale([2], "fr-FR")
            project.documents.remove(3)
            version = project.database.value("PRAGMA user_version")
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in (folder / "project.db", *sorted((folder / "documents").glob("*.*"))):
                archive.write(file, file.relative_to(folder))
        lines = (f"{json.dumps(key)}: {json.dumps(part, ensure_ascii=False)}" for key, part in content(folder).items())
        record = "{" + ",\n".join(lines) + "}\n"
    with (HERE / f"format-{version}.zip").open("xb") as file:
        file.write(packed.getvalue())
    (HERE / f"format-{version}.json").write_text(record, "utf-8")


if __name__ == "__main__":
    keep()
