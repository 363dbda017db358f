"""Spoils the words of the studied CORD receipts, and counts the cells that are still proposed. See docs/benchmarks.md.

python -m tests.benchmarks.line_items [--work FOLDER]
"""

import argparse
import random
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import median

from projects.document_words import cached_pages
from projects.editing.suggestions import Suggestions
from projects.suggest.items import TableModels
from schema.geometry import Box
from schema.locale.evidence import document_locale
from tests.benchmarks.suggestions import cell_verdicts, share
from tests.benchmarks.support.labelled_sets import DATA, is_held_out, unlabelled_copy

DRAWS = 2
SLIPS = dict(zip("01loO,.5Tat", "Ol100.,SIel", strict=True))


def bent(shift):
    """`shift` says how far a word moves right and down in text heights, from where in the text it is, in 0..1."""

    def spoil(page, chance):
        text = Box.union(word.box for word in page.words)
        height, sign = median(word.box.height for word in page.words), chance.choice([-1, 1])

        def moved(box):
            x, y = box.centre
            right, down = shift((x - text.left) / text.width, (y - text.top) / text.height, sign)
            right, down = right * height / page.aspect, down * height
            return Box(box.left + right, box.top + down, box.right + right, box.bottom + down)

        return page.moved(moved)

    return spoil


def losing(is_lost):
    return lambda page, chance: replace(page, words=tuple(each for each in page.words if not is_lost(each, chance)))


def misread(page, chance):
    def slipped(word):
        at = chance.randrange(len(word.text))
        return word._replace(text=word.text[:at] + SLIPS.get(word.text[at], word.text[at]) + word.text[at + 1 :])

    return replace(page, words=tuple(slipped(word) if chance.random() < 0.12 else word for word in page.words))


def run_together(page, chance):
    words = list(page.words[:1])
    for word in page.words[1:]:
        last = words[-1]
        is_close = last.line == word.line and 0 < (word.box.left - last.box.right) * page.aspect < word.box.height
        if is_close and chance.random() < 0.25:
            words[-1] = last._replace(text=last.text + word.text, box=Box.union([last.box, word.box]))
        else:
            words.append(word)
    return replace(page, words=tuple(words))


SPOILERS = {
    "As read": lambda page, chance: page,
    "Curled at the right": bent(lambda x, y, sign: (0, sign * x**3)),
    "In perspective": bent(lambda x, y, sign: (0, sign * x * (y - 0.5) * 2.4)),
    "Lower amounts moved right": bent(lambda x, y, sign: (3.5 * (x > 0.6 and y > 0.45), 0)),
    "Lone 1s lost": losing(lambda word, chance: word.text == "1" and chance.random() < 0.4),
    "One word in 20 lost": losing(lambda word, chance: chance.random() < 0.05),
    "Characters misread": misread,
    "Words run together": run_together,
}


def verdicts(project, truths, spoil):
    models, counts = TableModels(project.schema), Counter()
    for document, truth in truths:
        pages = cached_pages(project.source(document))
        locale = document_locale(pages, document.locale)
        for draw in range(DRAWS):
            chance = random.Random(f"{document.name}{draw}")
            tables = models.propose([spoil(page.upright, chance) for page in pages], locale=locale)
            cells = cell_verdicts(project.schema.in_locale(locale), truth, Suggestions(tables=tables))
            counts.update(verdict for _, verdict in cells)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--work", type=Path, help="keeps the set's project, so that pages are read only once")
    options = parser.parse_args()
    if not DATA.is_dir():
        print(f"Skipped: {DATA} is not there.")
        return
    with (
        tempfile.TemporaryDirectory() as scratch,
        unlabelled_copy(options.work or Path(scratch) / "work", "cord", Path(scratch)) as (project, truths),
    ):
        studied = [pair for pair in truths if not is_held_out(pair[0])]
        for title, spoil in SPOILERS.items():
            counts = verdicts(project, studied, spoil)
            match, wrong, missing, extra = (counts[verdict] for verdict in ("match", "wrong", "missing", "extra"))
            print(f"{title}: {share(match, match + wrong + missing)} true cells proposed,", end=" ")
            print(f"{share(match, match + wrong + extra)} proposed ones right")


if __name__ == "__main__":
    main()
