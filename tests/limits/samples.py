"""A small valid set or run in every format that Truthdesk reads, generated for the fuzzer and the tests of limits."""

import base64
import json
import shutil
from concurrent.futures import Future
from typing import NamedTuple

from PIL import Image

from evaluation.scoring.loading import score_run
from evaluation.testsets.freezing import freeze
from projects.adding import add_files
from projects.formats.answers.importing import import_run
from projects.formats.exporting import export_set
from projects.formats.storing.importing import import_set
from projects.project import Project
from projects.store.set_words import GivenWords
from projects.teams.packages.splitting import split
from schema.geometry import Box, Grid
from schema.labels import ExtraField
from schema.schema_file import parse_schema, schema_toml
from schema.words import PageWords, Word
from tests.projects.formats.answers.sample import expense, textract
from tests.projects.formats.datasets.sample import SCHEMA, label, labels, pdf, picture, save

SETS = ("native", "csv", "xlsx", "sroie", "cord", "funsd", "docile", "label-studio", "azure", "ppocrlabel", "labelme")
RUNS = ("jsonl", "csv", "azure", "textract", "google", "docile", "tagged")
BOX = [0.1, 0.1, 0.5, 0.2]
CORNERS = [[10, 20], [50, 20], [50, 40], [10, 40]]
ANSWERS = {
    "document": "a",
    "fields": {
        "total": {"value": 1200.5, "page": 1, "box": BOX, "confidence": 0.9},
        "date": {"value": "8 July 2026", "mentions": [{"place": {"page": 1, "box": BOX}, "position": 0, "score": 1}]},
        "Café name": {"value": None, "reason": "cut off"},
    },
    "tables": {"items": [{"what": "Thé", "price": {"value": "2", "places": [{"page": 1, "box": BOX}]}}]},
    "pages": [{"page": 1, "text": "Total 1,200", "boxes": [{"text": "Total", "box": BOX}]}],
    "usage": {"input_tokens": 3},
}


class Sample(NamedTuple):
    kind: str
    """`set`, `run`, `package` or `frozen`."""
    format: str
    entry: str = ""
    """The file in its folder that the command is given, if not the folder."""


def without_workers(patch):
    """Tasks run in this process and pages have no words, so that an import takes milliseconds. `patch` is setattr."""
    from projects.pages import words
    from projects.system import workers

    def no_words(source, page, *_):
        return PageWords(page, ())

    def submit(_, function, *arguments, **__):
        task = Future()
        try:
            task.set_result(function(*arguments))
        except Exception as error:
            task.set_exception(error)
        return task

    patch(workers.Workers, "submit", submit)
    # By their code, since a module that is first imported meanwhile would keep a patched name for good.
    for function in (words.page_words, words.words_afresh):
        patch(function, "__code__", no_words.__code__)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def make_samples(folder):
    """Writes the project `folder/project`, and a folder for each sample, by the name that is its key."""
    folder.mkdir(parents=True, exist_ok=True)
    image = picture(folder / "a.png")
    with Project.create(folder / "project", SCHEMA) as project:
        assert not add_files(project, [image, pdf(folder / "b.pdf")]).failed
        words = tuple(Word("word", Box(0.1, top, 0.5, top + 0.1), at) for at, top in enumerate((0.1, 0.5, 0.7)))
        for name, pages in (("a", 1), ("b", 2)):
            project.set_words.save(project.documents.named(name).id, GivenWords(pages=(words,) * pages))
            entries = labels(pages) | {"Fee": label("3.00").but(test=ExtraField(number=1, kind="money"))}
            grid = Grid(page=1, xs=(0.1, 0.5), ys=(0.5, 0.6), columns=("what",))
            save(project, name, entries | {"items": entries["items"].but(grids=(grid,))}, ["train"])
        for format in ("native", "docile", "label-studio", "azure"):
            export_set(project, folder / f"set-{format}", format)
        for format in ("csv", "xlsx"):
            export_set(project, folder / f"set-{format}" / f"truth.{format}", format)
        export_set(project, folder / "run-tagged" / "tags.jsonl", "tagged")
        freeze(project, folder / "frozen", "v1")
        split(project, folder / "packages", ["bo"], everything=True)
    with Project.open(shutil.move(folder / "packages" / "bo", folder / "package")) as package:
        save(package, "a", {"total": label("7.00")})
    _other_sets(folder, image)
    _runs(folder)
    entries = {"set-csv": "truth.csv", "set-xlsx": "truth.xlsx", "run-tagged": "tags.jsonl"}
    entries |= {"run-jsonl": "answers.jsonl", "run-csv": "answers.csv"}
    found = {f"{kind}-{each}": (kind, each) for kind, formats in (("set", SETS), ("run", RUNS)) for each in formats}
    return {name: Sample(*about, entries.get(name, "")) for name, about in found.items()} | {
        "set-docile-zip": Sample("set", "docile", "set.zip"),
        "set-cord-parquet": Sample("set", "cord", "set.parquet"),
        "set-foreign-studio": Sample("set", "label-studio"),
        "package": Sample("package", ""),
        "frozen": Sample("frozen", ""),
    }


def _other_sets(folder, image):
    import pyarrow.parquet

    for name in ("sroie", "cord", "funsd", "ppocrlabel", "labelme", "foreign-studio"):
        (folder / f"set-{name}").mkdir()
        Image.new("L", (100, 200), 200).save(folder / f"set-{name}" / "c.png")
    write(folder / "set-sroie/c.json", {"company": "Shop", "date": "08/07/2026", "total": "9.00", "more": "x"})
    write(folder / "set-sroie/c.txt", "10,20,50,20,50,40,10,40,TOTAL 9.00\n")

    quad = {
        f"{axis}{at}": edge for at, corner in enumerate(CORNERS, 1) for axis, edge in zip("xy", corner, strict=True)
    }
    lines = [
        {"category": category, "group_id": 1, "words": [{"text": "9.000", "quad": quad, "is_key": 0, "row_id": 1}]}
        for category in ("menu.nm", "menu.price", "menu.sub.nm", "total.total_price", "total.total_price", "rare.one")
    ]
    receipt = {"meta": {"image_size": {"width": 100, "height": 200}, "split": "test"}, "valid_line": lines}
    write(folder / "set-cord/c.json", receipt)
    (folder / "set-cord-parquet").mkdir()
    rows = {"image": [{"bytes": image.read_bytes()}], "ground_truth": [json.dumps(receipt)]}
    pyarrow.parquet.write_table(pyarrow.table(rows), folder / "set-cord-parquet/set.parquet", compression="none")

    def entity(id, role, text):
        box = [10 + 20 * id, 20, 25 + 20 * id, 30]
        words = [{"text": text, "box": box}]
        return {"id": id, "label": role, "text": text, "box": box, "words": words, "linking": [[0, 1], [0, 2]]}

    form = [entity(0, "question", "Date:"), entity(1, "answer", "8 July 2026"), entity(2, "answer", "☒ Paid")]
    write(folder / "set-funsd/c.json", {"form": [*form, entity(3, "header", "Order")]})

    boxes = [{"transcription": "9.00", "points": CORNERS, "difficult": False, "key_cls": "total"}]
    write(folder / "set-ppocrlabel/Label.txt", f"set/c.png\t{json.dumps(boxes)}\n")
    write(folder / "set-ppocrlabel/fileState.txt", "C:\\set\\c.png\t1\n")

    shapes = [
        {"label": name, "description": "9.00", "points": CORNERS[::2], "shape_type": shape, "group_id": row}
        for name, shape, row in (("total", "rectangle", None), ("items.price", "circle", 1), ("new.one", "polygon", 2))
    ]
    data = base64.b64encode((folder / "set-labelme/c.png").read_bytes()).decode()
    sizes = {"imageWidth": 100, "imageHeight": 200}
    write(folder / "set-labelme/c.json", {"shapes": shapes, "imagePath": "c.png", "imageData": data, **sizes})

    region = {"x": 10, "y": 10, "width": 40, "height": 10, "rotation": 5}
    about = {"id": "r", "original_width": 100, "original_height": 200, "item_index": 0}
    results = [
        about | {"type": "rectanglelabels", "from_name": "label", "value": region | {"rectanglelabels": ["total"]}},
        about | {"type": "textarea", "from_name": "text", "value": region | {"text": ["9.00"]}},
        about | {"type": "number", "from_name": "row", "value": region | {"number": 1}},
        {"type": "choices", "from_name": "paid", "value": {"choices": ["yes"]}},
        {"type": "number", "from_name": "count", "value": {"number": 2.5}},
    ]
    annotations = [{"result": results, "completed_by": 1}, {"result": results[:2], "updated_at": "2026"}]
    task = {"id": 1, "data": {"image": ["/data/upload/1/c.png"]}, "annotations": annotations}
    write(folder / "set-foreign-studio/tasks.json", [task])
    write(
        folder / "set-foreign-studio/config.xml",
        '<View><Image name="i" value="$image"/><Labels name="label"><Label value="total"/></Labels>'
        '<Choices name="paid"><Choice value="yes"/></Choices><Number name="count"/></View>',
    )
    shutil.make_archive(folder / "set-docile-zip" / "set", "zip", folder / "set-docile")


def _runs(folder):
    write(folder / "run-jsonl/answers.jsonl", f'{json.dumps(ANSWERS)}\n{{"document": "b", "error": "timeout"}}\n')
    write(folder / "run-csv/answers.csv", 'document,error,total,date\na,,"1,200.00",2026-07-08\nb,timeout,,\n')
    field = {"fieldtype": "total", "page": 0, "bbox": BOX, "score": 0.5}
    write(folder / "run-docile/kile.json", {"a": [field, field | {"fieldtype": "price", "line_item_id": 1}]})

    polygon = [edge for corner in CORNERS for edge in corner]
    value = {"content": "9.00", "boundingRegions": [{"pageNumber": 1, "polygon": polygon}], "confidence": 0.9}
    money = value | {"type": "currency", "valueCurrency": {"amount": 9.0, "currencyCode": "EUR"}}
    items = {"type": "array", "valueArray": [{"type": "object", "valueObject": {"price": money}}]}
    fields = {"InvoiceTotal": money, "InvoiceDate": value | {"type": "date", "valueDate": "2026-07-08"}, "Items": items}
    page = {"pageNumber": 1, "width": 100, "height": 200, "words": [{"content": "9.00", "polygon": polygon}]}
    result = {"modelId": "prebuilt-invoice", "content": "9.00", "pages": [page], "documents": [{"fields": fields}]}
    write(folder / "run-azure/a.json", {"status": "succeeded", "analyzeResult": result})

    block = {"BlockType": "WORD", "Text": "9.00", "Page": 1, "Geometry": {"Polygon": [{"X": 0.1, "Y": 0.1}] * 4}}
    write(
        folder / "run-textract/a.json", textract(expense("TOTAL", "9"), rows=[[expense("PRICE", "2")]], Blocks=[block])
    )

    outline = {"boundingPoly": {"vertices": [{"x": x, "y": y} for x, y in CORNERS]}}
    anchor = {"textAnchor": {"textSegments": [{"startIndex": "0", "endIndex": "4"}]}}
    total = anchor | {
        "type": "total_amount",
        "pageAnchor": {"pageRefs": [outline | {"page": "0"}]},
        "normalizedValue": {"moneyValue": {"units": "9", "nanos": 500_000_000, "currencyCode": "EUR"}},
    }
    day = {"type": "invoice_date", "normalizedValue": {"dateValue": {"year": 2026, "month": 7, "day": 8}}}
    page = {"pageNumber": 1, "dimension": {"width": 100, "height": 200}, "tokens": [{"layout": anchor | outline}]}
    entities = [total, day, {"type": "line_item", "properties": [total]}]
    shard = {"shardCount": 1, "shardIndex": 0, "textOffset": 0}
    write(folder / "run-google/a.json", {"text": "9.00", "pages": [page], "entities": entities, "shardInfo": shard})


def take(sample, folder, project):
    """Gives the sample in that folder to the project, as its command would."""
    from evaluation.testsets.verifying import verify
    from projects.teams.merging import merge

    path = folder / sample.entry
    if sample.kind == "set":
        return import_set(project, path, sample.format, checked_by="Ada", overwrite=True)
    if sample.kind == "run":
        return import_run(project, path, "theirs", format=sample.format)
    return merge(project, [path]) if sample.kind == "package" else verify(path)


def contents(project):
    """Every row and every stored file."""
    tables = project.database.column("SELECT name FROM sqlite_master WHERE type = 'table'")
    rows = {table: project.database.execute(f'SELECT * FROM "{table}"').fetchall() for table in tables}
    return rows, sorted(path.name for path in (project.folder / "documents").iterdir())


def read_back(folder, sample):
    """Fails unless all that the project in that folder now holds can be read and used."""
    with Project.open(folder) as project:
        assert parse_schema(schema_toml(project.schema)).names == project.schema.names
        for document in project.documents:
            project.labels.history(document.id), project.opinions.of(document.id), project.set_words.get(document.id)
            truth = project.labels.get(document.id)
            truth.field_defs(project.schema)
            cells = [cell for table in truth.tables.values() for row in table.rows for cell in row.cells.values()]
            pages = [place.page for label in (*truth.fields.values(), *cells) for place in label.places]
            assert max(pages, default=0) <= len(document.pages), "a label lies on a page that its document lacks"
        if sample.kind == "run":
            dict(project.runs.readings(project.runs.get("theirs").id))
            score_run(project, "theirs")
