"""Line items: replays labelled documents in shuffled order, proposing each one's rows from the earlier ones only.

python tests/benchmarks/line_items.py ../shared/data/cord [--cache FOLDER]
python tests/benchmarks/line_items.py --project FOLDER --after 5
"""

import argparse
import random
import shutil
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from scipy.optimize import linear_sum_assignment

from evaluation.learning.items import ItemModel
from evaluation.learning.items.tokens import token_lines
from projects.formats.registry import import_set
from projects.pages.words import page_words
from projects.project import Project
from schema.normalise import normalise, same

ORDERS = 3
TARGET = 0.75


class Labelled(NamedTuple):
    name: str
    pages: list
    label: object


def load(project, table):
    documents = []
    for document in project.documents:
        if (label := project.labels.get(document.id).tables.get(table.name)) is not None:
            source = project.source(document)
            documents.append(Labelled(document.name, [page_words(source, n) for n in source.page_numbers], label))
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
    """The true cells that the words hold anywhere, each word used once: no proposal from them can get more."""
    lines = token_lines(schema, document.pages)
    tokens = [token for line in lines for token in line.tokens]
    found = 0
    for row in document.label.rows:
        for name, value in values(row).items():
            column = table.column(name)
            key = normalise(schema, column, value).key
            if column.kind == "text":
                found += key in "".join(
                    token.key for token in tokens if not token.number or token.shape != "amount"
                ) or key in "".join(token.key for token in tokens)
            elif token := next((each for each in tokens if normalise(schema, column, each.reading).key == key), None):
                found += 1
                tokens = [each for each in tokens if each is not token]
    return Counter(right=found, proposed=found, true=sum(len(values(row)) for row in document.label.rows))


def without_boxes(label):
    rows = (row.but(cells={name: cell.but(places=()) for name, cell in row.cells.items()}) for row in label.rows)
    return label.but(rows=tuple(rows))


def replay(schema, table, documents, after):
    totals = {}

    def add(title, counts):
        totals.setdefault(title, Counter()).update(counts)

    for seed in range(ORDERS):
        untaught, taught, unboxed = (ItemModel(schema, table) for _ in range(3))
        for done, document in enumerate(random.Random(seed).sample(documents, len(documents))):
            pages, rows = document.pages, document.label.rows
            if done >= after:
                add("Nothing taught", count(schema, table, rows, untaught.propose(pages)))
                add("Taught", count(schema, table, rows, taught.propose(pages)))
                add("Taught without boxes", count(schema, table, rows, unboxed.propose(pages)))
                for title, model in (("nothing taught", untaught), ("taught", taught)):
                    add(f"First row given, {title}", count(schema, table, rows[1:], model.propose(pages, rows[:1])))
                add("Among the words at all", legible(schema, table, document))
            taught.teach(document.name, pages, document.label)
            unboxed.teach(document.name, pages, without_boxes(document.label))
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


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("cord", nargs="?", type=Path, help="a folder of CORD receipts")
    which.add_argument("--project", type=Path, help="a project whose first table is labelled, such as the demo")
    parser.add_argument("--cache", type=Path, help="a project's cache folder that already holds the set's OCR")
    parser.add_argument("--after", type=int, default=15, help="how many documents only teach")
    options = parser.parse_args()
    if options.cord and not options.cord.is_dir():
        print(f"Skipped: {options.cord} is not there.")
        return 0
    with TemporaryDirectory() as scratch:
        folder = options.project or Path(scratch) / "cord"
        if options.cord:
            import_set(folder, options.cord, "cord")
            if options.cache:
                shutil.copytree(options.cache / "words", folder / "cache" / "words", dirs_exist_ok=True)
        with Project.open(folder) as project:
            return 0 if report(project, options.after) else 1


if __name__ == "__main__":
    raise SystemExit(main())
