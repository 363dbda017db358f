"""How often the first name proposed for a test is right: python -m tests.benchmarks.naming DATA [--misses]"""

import json
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pymupdf
from PIL import Image
from rapidfuzz import fuzz

from projects.editing.extra_fields import JOINT
from projects.pages.source import Source
from projects.structure.forms.naming import describe
from schema.documents import Page
from schema.geometry import Box
from schema.labels import Place
from schema.text import letters

CELLS_A_TABLE = 12


def alike(a, b):
    return fuzz.ratio(letters(a), letters(b)) >= 80


def funsd(data, cache):
    """Every answer with one linked question, on our own OCR. Right if that question is the name, or a part of it."""
    for path in sorted(data.glob("funsd/*/annotations/*.json")):
        image = path.parents[1] / "images" / f"{path.stem}.png"
        width, height = Image.open(image).size
        source = Source(image, (Page(width=width, height=height),), cache)
        form = {entity["id"]: entity for entity in json.loads(path.read_text(encoding="utf-8"))["form"]}
        for answer in (entity for entity in form.values() if entity["label"] == "answer" and entity["text"]):
            linked = [form[id] for id in {id for link in answer["linking"] for id in link}]
            questions = [each["text"] for each in linked if each["label"] == "question" and letters(each["text"])]
            if len(questions) == 1:
                left, top, right, bottom = answer["box"]
                place = Place(page=1, box=Box(left / width, top / height, right / width, bottom / height))
                names = describe(source, 1, (place,)).names
                hits = [any(alike(part, questions[0]) for part in name.split(JOINT)) for name in names]
                yield hits, f"{path.stem} {answer['text'][:20]!r}: {names[:2]} for {questions[0]!r}"


def tables(data, cache):
    """Evenly spaced figures of each table. Right if the name is the row's first cell, then the column's headings.

    The set doesn't mark headings: they are taken to be the rows above the first that has a first cell and a figure.
    """
    for path in sorted(data.glob("tables/*-str.xml")):
        file = path.with_name(path.name.replace("-str.xml", ".pdf"))
        with pymupdf.open(file) as pdf:
            source = Source(file, tuple(Page(width=page.rect.width, height=page.rect.height) for page in pdf), cache)
        for region in ElementTree.parse(path).iter("region"):
            number, cells = int(region.get("page")), [_cell(each) for each in region.iter("cell")]
            top, first = min(cell["rows"][0] for cell in cells), min(cell["columns"][0] for cell in cells)
            stubs = {row: cell for cell in cells if first in cell["columns"] for row in cell["rows"]}
            figures = [
                cell
                for cell in cells
                if _is_figure(cell["text"]) and first not in cell["columns"] and cell["rows"][0] in stubs
                if top not in stubs[cell["rows"][0]]["rows"]
            ]
            body = min((cell["rows"][0] for cell in figures), default=0)
            for cell in figures[:: len(figures) // CELLS_A_TABLE + 1]:
                over = [each for each in cells if each["rows"][0] < body and cell["columns"][0] in each["columns"]]
                true = [
                    each["text"] for each in (stubs[cell["rows"][0]], *sorted(over, key=lambda each: each["rows"][0]))
                ]
                (left, low, right, high), page = cell["box"], source.page(number)
                box = Box(left / page.width, 1 - high / page.height, right / page.width, 1 - low / page.height)
                names = describe(source, number, (Place(page=number, box=box),)).names
                yield (
                    [alike(name, " ".join(true)) for name in names],
                    f"{file.stem} p{number} {cell['text']}: {names[:1]} for {true}",
                )


def _cell(element):
    def span(axis):
        start = element.get(f"start-{axis}")
        return range(int(start), int(element.get(f"end-{axis}", start)) + 1)

    edges = element.find("bounding-box")
    box = [float("".join(filter(str.isdigit, edges.get(name).split(".")[0]))) for name in ("x1", "y1", "x2", "y2")]
    return {
        "rows": span("row"),
        "columns": span("col"),
        "box": box,
        "text": " ".join(element.findtext("content").split()),
    }


def _is_figure(text):
    return any(map(str.isdigit, text)) and not any(map(str.isalpha, text))


def main(data, cache, show_misses=False):
    for measure in (funsd, tables):
        results = list(measure(data, cache))
        if show_misses:
            print(*(about for hits, about in results if not any(hits[:1])), sep="\n")
        first, offered = (sum(any(hits[:depth]) for hits, _ in results) for depth in (1, None))
        print(f"{measure.__name__}: first name right for {first} of {len(results)}, among those offered for {offered}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder), "--misses" in sys.argv)
