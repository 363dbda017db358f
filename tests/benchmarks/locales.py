"""Counts the public documents whose locale is worked out right, wrong or not at all. See docs/benchmarks.md.

python -m tests.benchmarks.locales WORK [--list]
"""

import argparse
import json
import re
import time
from collections import Counter
from pathlib import Path
from statistics import median

from projects.adding import NewFile, add_new_files
from projects.pages.words import page_words, text_words
from projects.project import Project
from projects.system.progress import Monitor
from schema.documents import DOCUMENT_SUFFIXES
from schema.geometry import Box
from schema.locale.evidence import document_locale
from schema.schema_file import load_schema
from schema.words import PageWords, Word

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
FOLDERS = {
    "scans": "scans",
    "sroie": "sroie/box",
    "cord": "cord/json",
    "deepform": "deepform",
    "nda": "nda/documents",
    "invoices": "invoices",
    "docubench": "docubench/documents",
}
PARTS = ("date_order", "decimal_mark", "currency")
TRUTH = {
    "sroie": "DMY . MYR",
    "cord": "DMY - IDR",
    "deepform": "MDY . USD",
    "nda": "MDY . USD",
    "d01": "DMY . EUR",
    "d03": "DMY , EUR",
    "d06": "YMD . SEK",
    "d09": "MDY . USD",
    "d11": "DMY , EUR",
    "d13": "DMY , EUR",
    "d15": "MDY . USD",
    "d17": "DMY . GBP",
    "d19": "DMY , PLN",
    "d21": "DMY , EUR",
    "d23": "MDY . USD",
    "d25": "MDY . GBP",
    "d27": "MDY . USD",
    "d29": "YMD . CNY",
    "d31": "DMY , EUR",
    "d34": "- . CAD",
    "FlipkartInvoice": "DMY . INR",
    "coolblue1": "DMY , EUR",
    "saeco": "DMY , EUR",
    "7ZhgzAzp": "- - -",
    "ENoM9faK": "MDY . USD",
    "IPm0MkgQ": "MDY . USD",
    "NlWTPen5": "MDY . USD",
    "SBR9L7Y8": "DMY . ILS",
    "WxP8Tqgf": "DMY , EUR",
    "iTruRDrG": "- . -",
    "qoSTXgNE": "DMY . ILS",
    "yTRFKVPx": "MDY . USD",
}
"""Model-labelled, by set or by document: as printed, or else as in its country. A dash is not counted."""


def unstudied_half(name):
    """Every other file by name: the first, third and so on were studied while the rules were written."""
    suffixes = {"sroie": (".csv",), "cord": (".json",)}.get(name, DOCUMENT_SUFFIXES)
    files = sorted(file for file in (DATA / FOLDERS[name]).iterdir() if file.suffix in suffixes)
    return files[1::2]


def page_of_lines(lines):
    words = (Word(word, Box(0, 0, 1, 1), number) for number, line in enumerate(lines) for word in line.split())
    return [PageWords(1, tuple(words))]


def documents(name, files, work):
    """Each file's pages: from the set's own text, or the first three as Truthdesk reads them."""
    if name == "sroie":
        for file in files:
            yield file, page_of_lines(line.split(",", 8)[-1] for line in file.read_text("utf-8").splitlines())
    elif name == "cord":
        for file in files:
            lines = json.loads(file.read_text("utf-8"))["valid_line"]
            yield file, page_of_lines(" ".join(word["text"] for word in line["words"]) for line in lines)
    else:
        folder, read = work / name, text_words if name in ("deepform", "nda") else page_words
        with Project.open(folder) if folder.exists() else Project.create(folder, load_schema("receipt")) as project:
            added = add_new_files(project, [NewFile(file) for file in files], Monitor())
            for file in files:
                source = project.source(added.documents[file])
                yield file, [read(source, number) for number in list(source.page_numbers)[:3]]


def truth_of(name, file):
    truth = dict(zip(PARTS, TRUTH[name if name in TRUTH else file.stem].split(), strict=True))
    if name == "cord":  # each till has its own mark, which the labelled total shows
        total = str(json.loads(file.read_text("utf-8"))["gt_parse"].get("total", {}).get("total_price"))
        if end := re.search(r"([.,])(\d{2,3})\D*$", total):
            truth["decimal_mark"] = end[1] if len(end[2]) == 2 else {".": ",", ",": "."}[end[1]]
    return {part: value for part, value in truth.items() if value != "-"}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, help="A folder that keeps the pages' words")
    parser.add_argument("--list", action="store_true", help="Name the wrong ones")
    options = parser.parse_args()
    print("Right / wrong / unsettled\n| Set | Documents | Date order | Decimal mark | Currency | Median time |")
    for name in FOLDERS:
        counts, seconds = Counter(), []
        for file, pages in documents(name, unstudied_half(name), options.work):
            start = time.process_time()
            locale = document_locale(pages)
            seconds.append(time.process_time() - start)
            for part, true in truth_of(name, file).items():
                found = getattr(locale, part)
                outcome = "unsettled" if found is None else "right" if found == true else "wrong"
                counts[part, outcome] += 1
                if options.list and outcome == "wrong":
                    print(f"  {file.stem}: {part} is {true}, not {found}: {locale.evidence}")
        cells = [" / ".join(str(counts[part, each]) for each in ("right", "wrong", "unsettled")) for part in PARTS]
        print(f"| {name} | {len(seconds)} | {' | '.join(cells)} | {1000 * median(seconds):.0f} ms |")


if __name__ == "__main__":
    main()
