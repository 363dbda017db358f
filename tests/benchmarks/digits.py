"""How many amounts and lone digits OCR reads, on photos and scans. See docs/benchmarks.md.

python -m tests.benchmarks.digits [generated] [cord] [scans] [--each]
"""

import argparse
import csv
import json
import re
import tempfile
from collections import Counter
from decimal import Decimal
from pathlib import Path

from PIL import Image

from projects.adding import add_files
from projects.editing.suggestions import DOUBT_BELOW
from projects.ocr.reading import read_picture
from projects.pages.words import page_words
from projects.project import Project
from schema.geometry import Box
from schema.schema_file import load_schema
from schema.words import Word
from tests.benchmarks.support.labelled_sets import DATA
from tests.till_photos import random_receipt

AMOUNT = re.compile(r"\d+(?:[.,]\d{2,3})+")
NUMBER = re.compile(r"\d+(?:\.\d+)*")
HALVES = ("development", "held out")


def half_of(name):
    return HALVES[int(name) % 2]


def numbers_in(text):
    """A point and a comma count as one mark."""
    return NUMBER.findall(text.replace(",", "."))


def meet(one, other):
    return one.box.contains(*other.box.centre) or other.box.contains(*one.box.centre)


def tally(name, image, truth, each):
    words, counts = read_picture(image).words, Counter()
    for true in truth:
        there = [word for word in words if meet(word, true)]
        if amount := AMOUNT.search(true.text):
            kind, is_right = "amounts", any(numbers_in(amount[0])[0] in numbers_in(word.text) for word in there)
            counts["sure"] += not is_right and bool(there) and min(word.confidence for word in there) >= DOUBT_BELOW
        elif len(true.text) == 1 and true.text.isdecimal():
            kind, is_right = "digits", any(word.text == true.text for word in there)
        else:
            continue
        counts.update({kind: 1, f"right {kind}": int(is_right)})
        if each and not is_right:
            print(f"  {name}: {true.text} | {[(word.text, word.confidence) for word in there]}")
    digits = [word for word in words if len(word.text) == 1 and word.text.isdecimal()]
    counts["stray"] = sum(not any(meet(word, true) for true in truth) for word in digits)
    return counts


def report(title, counts):
    print(
        f"{title}: {counts['right amounts']} of {counts['amounts']} amounts, {counts['sure']} wrong yet sure;"
        f" {counts['right digits']} of {counts['digits']} lone digits, {counts['stray']} where no word is labelled",
        flush=True,
    )


def generated(folder, options):
    seeds = range(1000, 1100)  # lower ones served for development
    report("generated", sum((tally(seed, *random_receipt(seed), options.each) for seed in seeds), Counter()))


def cord(folder, options):
    halves = {half: Counter() for half in HALVES}
    for path in sorted((DATA / "cord" / "image").iterdir()):
        lines = json.loads((DATA / "cord" / "json" / f"{path.stem}.json").read_bytes())["valid_line"]
        with Image.open(path) as image:
            truth = [cord_word(word, image) for line in lines for word in line["words"]]
            halves[half_of(path.stem)] += tally(path.stem, image, truth, options.each)
    for half, counts in halves.items():
        report(f"cord, {half}", counts)


def cord_word(word, image):
    corners = [(word["quad"][f"x{at}"] / image.width, word["quad"][f"y{at}"] / image.height) for at in range(1, 5)]
    return Word(word["text"], Box.around(corners))


def scans(folder, options):
    with (DATA / "scans" / "truth.csv").open(encoding="utf-8") as file:
        truth = {row["document"]: Decimal(row["total"]) for row in csv.DictReader(file)}
    with Project.create(folder / "scans", load_schema("receipt")) as project:
        add_files(project, sorted((DATA / "scans").glob("*.pdf")))
        missed = [each.name for each in project.documents if not shows(project.source(each), truth[each.name])]
    print(f"scans: {len(truth) - len(missed)} of {len(truth)} totals are among the words", *missed)


def shows(source, total):
    words = [word for page in source.page_numbers for word in page_words(source, page).words]
    numbers = [number for word in words for number in numbers_in(word.text)]
    return any(number.count(".") == 1 and Decimal(number) == total for number in numbers)


def main():
    parts = {part.__name__: part for part in (generated, cord, scans)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; all unless given")
    parser.add_argument("--each", action="store_true", help="list every miss")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part named {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        for part in options.parts or parts:
            parts[part](Path(folder), options)


if __name__ == "__main__":
    main()
