"""Counts the public PDFs' pages that go to OCR, and times the sound ones. See docs/benchmarks.md.

python -m tests.benchmarks.text_layers [--sets NAME...] [--list] [--against CHECKOUT]
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from projects.pages.layer.words import seen_words, whole_text
from projects.pages.pdf import open_pdf
from projects.system.worker_loan import THREAD_SETTINGS
from schema.geometry import WHOLE_PAGE

CHECKOUT = Path(__file__).resolve().parents[2]
DATA = CHECKOUT.parent / "shared" / "data"
SETS = ("deepform", "nda", "tables", "invoices", "extract-bench", "docubench", "scans")
COLUMNS = {
    "pages": "Pages",
    "scan": "Scans",
    "false_text": "False text",
    "ink_without_words": "Ink without words",
    "in_part": "Read only in part",
    "words": "Words, scans aside",
    "dropped": "Unseen, or cut short",
}
ROUNDS = 3

TIMING = """
import json, sys, tempfile, time
from pathlib import Path
from projects.pages.source import Source
from projects.pages.words import page_words
from schema.documents import Page

seconds = []
for path, number in json.load(sys.stdin):
    with tempfile.TemporaryDirectory() as cache:
        source = Source(Path(path), (Page(1, 1),) * number, Path(cache))
        start = time.process_time()
        page_words(source, number)
        seconds.append(time.process_time() - start)
print(json.dumps(seconds))
"""


def survey(name, listing):
    """The set's counts, and its pages that need no OCR."""
    counts, sound = Counter(), []
    for path in sorted((DATA / name).rglob("*.pdf")):
        for page in open_pdf(path, None):
            seen = seen_words(page)
            counts.update(["pages", seen.why])
            if seen.why and listing:
                print(f"{name}/{path.name} page {seen.page}: {seen.why}, {len(seen.unread)} parts", file=sys.stderr)
            if WHOLE_PAGE in seen.unread:
                continue
            whole = Counter(word.text for word in whole_text(page).words)
            dropped = whole - Counter(word.text for word in seen.words)
            counts.update(in_part=bool(seen.unread), words=whole.total(), dropped=dropped.total())
            if seen.words and not seen.unread:
                sound.append((str(path), seen.page))
    return counts, sound


def seconds_for(pages, checkout):
    """CPU time for each page's words, in one new process that has one thread, as a worker has."""
    environment = os.environ | dict.fromkeys(THREAD_SETTINGS, "1") | {"PYTHONPATH": str(checkout)}
    command = [sys.executable, "-c", TIMING]
    return json.loads(
        subprocess.check_output(command, input=json.dumps(pages), cwd=checkout, env=environment, text=True)
    )


def compare(name, pages, other):
    rounds = [(seconds_for(pages, CHECKOUT), seconds_for(pages, other)) for _ in range(ROUNDS)]
    (first, *here), (first_there, *there) = (map(min, zip(*side, strict=True)) for side in zip(*rounds, strict=True))
    means = f"{1000 * sum(here) / len(here):.0f} | {1000 * sum(there) / len(there):.0f}"
    firsts = f"{1000 * first:.0f} | {1000 * first_there:.0f}"
    print(f"| {name} | {len(pages)} | {means} | {sum(here) / sum(there):.2f} | {firsts} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--list", action="store_true", help="name each page that goes to OCR")
    parser.add_argument("--against", type=Path, help="another checkout, to compare CPU time with")
    arguments = parser.parse_args()
    if not DATA.is_dir():
        sys.exit(f"Skipped: {DATA} is not here.")
    print(f"| Set | {' | '.join(COLUMNS.values())} |\n{'|---' * (len(COLUMNS) + 1)}|")
    sound = {}
    for name in arguments.sets:
        counts, sound[name] = survey(name, arguments.list)
        print(f"| {name} | {' | '.join(f'{counts[column]:,}' for column in COLUMNS)} |", flush=True)
    if arguments.against:
        print(f"\n| Set | Sound pages | ms a page | There | Ratio | First page | There |\n{'|---' * 7}|")
        for name, pages in sound.items():
            if len(pages) > 1:
                compare(name, pages, arguments.against.resolve())


if __name__ == "__main__":
    main()
