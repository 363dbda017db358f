"""Replays labelled documents in shuffled order, proposing rows from the earlier ones only. See docs/benchmarks.md.

python -m tests.benchmarks.line_items [--cache FOLDER] [--project FOLDER] [--after N] [--invoices]
"""

import argparse
import json
import random
import shutil
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from scipy.optimize import linear_sum_assignment

from projects.adding import NewFile, add_new_files
from projects.formats.storing.importing import import_set
from projects.pages.words import page_words
from projects.project import Project
from projects.suggest.items import ItemModel
from projects.suggest.items.tokens import token_lines
from projects.system.progress import Monitor
from schema.fields import FieldDef, Schema
from schema.labels import Label, Row
from schema.locale.evidence import document_locale
from schema.locales import Locale
from schema.normalise import normalise
from schema.schema_file import load_schema
from tests.values import same

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
PARSER = {
    "name": "description",
    "desc": "description",
    "price": "line_total",
    "qty": "quantity",
    "price_unit": "unit_price",
    "price_subtotal": "line_total",
}
DOCILE = {
    "description": "description",
    "quantity": "quantity",
    "unit_price_gross": "unit_price",
    "amount_gross": "line_total",
}
ORDERS = 3
TARGET = 0.75


class Labelled(NamedTuple):
    name: str
    pages: list
    label: object
    locale: Locale


def load(project, table):
    documents = []
    for document in project.documents:
        if (label := project.labels.get(document.id).tables.get(table.name)) is not None:
            source = project.source(document)
            pages = [page_words(source, number) for number in source.page_numbers]
            documents.append(Labelled(document.name, pages, label, document_locale(pages, document.locale)))
    return documents


def values(row):
    return {name: cell.value for name, cell in row.cells.items() if cell.value}


def count(schema, table, truth, proposed):
    """Rows are paired so that the most cells are right."""
    truth, proposed = [values(row) for row in truth], [values(row) for row in proposed or ()]
    right = [
        [
            sum(name in other and same(schema, table.column(name), row[name], other[name]) for name in row)
            for other in proposed
        ]
        for row in truth
    ]
    pairs = zip(*linear_sum_assignment(right, maximize=True), strict=True) if truth and proposed else ()
    return Counter(
        right=sum(right[i][j] for i, j in pairs), true=sum(map(len, truth)), proposed=sum(map(len, proposed))
    )


def legible(schema, table, document):
    """The true cells that the words hold at all: about the most that a proposal from them can get."""
    schema = schema.in_locale(document.locale)
    lines = token_lines(schema, document.pages)
    tokens = [token for line in lines for token in line.tokens]
    text = "".join(token.key for token in tokens if token.shape != "amount")
    found = 0
    for row in document.label.rows:
        for name, value in values(row).items():
            column = table.column(name)
            key = normalise(schema, column, value).key
            if column.kind == "text":
                found += key in text
            elif token := next((each for each in tokens if normalise(schema, column, each.reading).key == key), None):
                found += 1
                tokens = [each for each in tokens if each is not token]
    return Counter(right=found, proposed=found, true=sum(len(values(row)) for row in document.label.rows))


def without_boxes(label):
    rows = (row.but(cells={name: cell.but(places=()) for name, cell in row.cells.items()}) for row in label.rows)
    return label.but(rows=tuple(rows))


def unhelpful(table):
    """A schema that tells the rules nothing: no fields, captions or sums, and the columns in reverse."""
    columns = tuple(FieldDef(name=column.name, kind=column.kind, captions=("?",)) for column in reversed(table.columns))
    bare = table.but(columns=columns)
    return Schema(table=(bare,)), bare


def replay(schema, table, documents, after):
    totals = {}

    def add(title, counts):
        totals.setdefault(title, Counter()).update(counts)

    for seed in range(ORDERS):
        untaught, taught, unboxed = (ItemModel(schema, table) for _ in range(3))
        bare_untaught, bare = (ItemModel(*unhelpful(table)) for _ in range(2))
        for done, document in enumerate(random.Random(seed).sample(documents, len(documents))):
            pages, rows, locale = document.pages, document.label.rows, document.locale
            if done >= after:
                add("Nothing taught", count(schema, table, rows, untaught.propose(pages, locale=locale)))
                add("Taught", count(schema, table, rows, taught.propose(pages, locale=locale)))
                add("Taught without boxes", count(schema, table, rows, unboxed.propose(pages, locale=locale)))
                for title, model in (("nothing taught", untaught), ("taught", taught)):
                    add(
                        f"First row given, {title}",
                        count(schema, table, rows[1:], model.propose(pages, rows[:1], locale=locale)),
                    )
                add(
                    "Bare schema, nothing taught",
                    count(schema, table, rows, bare_untaught.propose(pages, locale=locale)),
                )
                add("Bare schema, taught", count(schema, table, rows, bare.propose(pages, locale=locale)))
                add("Among the words at all", legible(schema, table, document))
            taught.teach(document.name, pages, document.label, locale)
            bare.teach(document.name, pages, document.label, locale)
            unboxed.teach(document.name, pages, without_boxes(document.label), locale)
    return totals


def seconds(schema, table, documents, taught):
    """To teach one more document and propose for another."""
    model = ItemModel(schema, table)
    for key in range(taught):
        model.teach(key, *documents[key % len(documents)][1:])
    start = time.process_time()
    for document in documents[:10]:
        model.teach("last", document.pages, document.label)
        model.propose(document.pages)
    return (time.process_time() - start) / len(documents[:10])


def report(project, after):
    schema = project.schema
    table = schema.tables[0]
    documents = load(project, table)
    totals = replay(schema, table, documents, after)
    print(f"{len(documents)} documents, number {after + 1} onward, {ORDERS} orders")
    print(f"{'':32}{'true cells right':>18}{'proposed cells right':>22}")
    for title, counts in totals.items():
        recall, precision = (counts["right"] / max(1, counts[of]) for of in ("true", "proposed"))
        print(f"{title:32}{recall:18.1%}{precision:22.1%}")
    few, many = (seconds(schema, table, documents, taught) for taught in (50, 1000))
    print(f"Teach and propose with 1,000 taught: {many:.2f} s, {many / few:.1f} times that with 50")
    return totals["Taught"]["right"] >= TARGET * totals["Taught"]["true"]


def other_invoices(data):
    """Each invoice's file and rows: another parser's expected output, and Rossum's labels."""
    for file in sorted((data / "invoices").glob("*.json")):
        lines = json.loads(file.read_text(encoding="utf-8"))[0].get("lines", [])
        rows = [{PARSER[key]: str(value) for key, value in line.items() if key in PARSER} for line in lines]
        if rows := [row for row in rows if "line_total" in row or "unit_price" in row]:
            yield file.with_suffix(".pdf"), rows
    for file in sorted((data / "docile" / "annotations").glob("*.json")):
        rows = {}
        for cell in json.loads(file.read_text(encoding="utf-8"))["line_item_extractions"]:
            if column := DOCILE.get(cell["fieldtype"].removeprefix("line_item_")):
                rows.setdefault(cell["line_item_id"], {}).setdefault(column, cell["text"])
        yield data / "docile" / "pdfs" / f"{file.stem}.pdf", list(rows.values())


def report_invoices(folder, data):
    schema = load_schema("invoice")
    table, invoices = schema.tables[0], dict(other_invoices(data))
    with Project.create(folder, schema) as project:
        added = add_new_files(project, [NewFile(file) for file in invoices], Monitor())
        print(f"{'True cells right':28}{'of':>4}{'nothing taught':>16}{'proposed':>10}")
        for file, true_rows in invoices.items():
            source = project.source(added.documents[file])
            pages = [page_words(source, number) for number in source.page_numbers]
            rows = [Row(cells={name: Label(value=value) for name, value in row.items()}) for row in true_rows]
            counts = count(schema, table, rows, ItemModel(schema, table).propose(pages))
            print(f"{file.stem:28}{counts['true']:4}{counts['right']:16}{counts['proposed']:10}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--project", type=Path, help="replay a project whose first table is labelled, not CORD")
    which.add_argument("--invoices", action="store_true", help="propose for the invoices, with nothing taught")
    parser.add_argument("--data", type=Path, default=DATA, help="the folder that holds cord, invoices and docile")
    parser.add_argument("--cache", type=Path, help="a project's cache folder that already holds CORD's OCR")
    parser.add_argument("--after", type=int, default=15, help="how many documents only teach")
    options = parser.parse_args()
    if not options.project and not options.data.is_dir():
        print(f"Skipped: {options.data} is not there.")
        return 0
    with TemporaryDirectory() as scratch:
        folder = options.project or Path(scratch) / "project"
        if options.invoices:
            report_invoices(folder, options.data)
            return 0
        if not options.project:
            import_set(folder, options.data / "cord", "cord")
            if options.cache:
                shutil.copytree(options.cache / "words", folder / "cache" / "words", dirs_exist_ok=True)
        with Project.open(folder) as project:
            return 0 if report(project, options.after) else 1


if __name__ == "__main__":
    raise SystemExit(main())
