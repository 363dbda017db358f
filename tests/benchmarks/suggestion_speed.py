"""How soon suggestions follow a check, on receipts and on six-page orders. See docs/benchmarks.md.

python -m tests.benchmarks.suggestion_speed [SET...] [--taught N...] [--work FOLDER]
"""

import argparse
import os
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice, pairwise
from pathlib import Path
from statistics import median

from projects.document_words import cached_pages
from projects.suggest.learning import service
from projects.suggest.rules import read_fields
from tests.benchmarks.support.labelled_sets import WHO, is_held_out, unlabelled_copy

TIMED = 6
"""The set's longest documents."""
_ORIGINALS = 25


def seconds_of(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def check_copy(project, original, truth, number):
    """Enters a document again under another hash, with its words and its checked labels."""
    source = project.source(original)
    copy = project.documents.insert(
        f"copy {number}", f"{number:064x}", source.path.suffix, original.type, original.pages
    )
    os.link(source.path, project.source(copy).path)
    words = project.cache / "words"
    (words / copy.hash[:2]).mkdir(exist_ok=True)
    for entry in (words / original.hash[:2]).glob(f"{original.hash}-*"):
        os.link(entry, words / copy.hash[:2] / entry.name.replace(original.hash, copy.hash))
    project.labels.save(copy.id, truth.entries, WHO)


def catch_up(project):
    while service.catch_up(project.folder).waiting:
        pass


def by_rules(project, document):
    """Reads fresh pages, since a page keeps what was worked out for it."""
    pages = [replace(page) for page in cached_pages(project.source(document))]
    return seconds_of(read_fields, project.schema, pages)


def time_checks(project, timed):
    """Checks each document and asks for the next: once prepared beforehand, as the window does, and once not."""
    first, prepared, rules = [], [], []
    service.suggest(project.folder, timed[0][0].id)
    for (document, truth), (following, _) in pairwise(timed):
        first.append(seconds_of(service.suggest, project.folder, following.id))
        project.labels.save(document.id, truth.entries, WHO)
        prepared.append(seconds_of(service.suggest, project.folder, following.id))
        rules.append(by_rules(project, following))
    for document, truth in timed[:-1]:
        project.labels.save(document.id, dict.fromkeys(truth.entries), WHO)
    for title, seconds in (("from a check to the next suggestions", prepared), ("a document out of turn", first)):
        print(f"  {title}: median {median(seconds):.2f} s, longest {max(seconds):.2f} s;", end=" ")
        print(f"{median(seconds) / median(rules):.1f} times as long as the rules alone", flush=True)


def measure(project, truths, counts):
    studied = sorted((pair for pair in truths if not is_held_out(pair[0])), key=lambda pair: len(pair[0].pages))
    originals, timed, done = cycle(studied[:_ORIGINALS]), studied[-TIMED:], 0
    for count in sorted(counts):
        with project.database.transaction():
            for number, (original, truth) in enumerate(islice(originals, count - done), done):
                check_copy(project, original, truth, number)
        pages = len(timed[-1][0].pages)
        print(
            f"  {count - done} taught in {seconds_of(catch_up, project):.0f} s. With {count}, on up to {pages} pages:"
        )
        time_checks(project, timed)
        done = count


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", default=["sroie", "deepform"])
    parser.add_argument("--taught", type=int, nargs="+", default=[25, 1000])
    parser.add_argument("--work", type=Path, help="keeps the sets' projects, so that pages are read only once")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.sets:
            print(f"{name}, in seconds of one core")
            with unlabelled_copy(options.work or Path(scratch) / "work", name, Path(scratch)) as (project, truths):
                measure(project, truths, options.taught)


if __name__ == "__main__":
    main()
