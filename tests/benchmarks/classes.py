"""How often the suggested class is right: python -m tests.benchmarks.classes DATA"""

import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import pymupdf

from projects.pages.source import Source
from projects.pages.words import text_words
from projects.suggest.learning.class_model import ClassModel
from projects.suggest.learning.document_text import layout_of
from projects.system.text_table import text_table
from schema.documents import Page
from schema.fields import FieldDef, Schema

SETS = ("nda", "deepform", "tables", "invoices")
DRAWS = 20
MOST_TRIED = 20
"""Of each class in each draw, so that the largest don't decide the figures."""


def layouts(data, cache):
    """Returns the first page's words of each document that has a text layer, by its set."""
    found = defaultdict(list)
    for name in SETS:
        for path in sorted((data / name).rglob("*.pdf")):
            with pymupdf.open(path) as pdf:
                source = Source(path, (Page(pdf[0].rect.width, pdf[0].rect.height),), cache)
            if len(layout := layout_of([text_words(source, 1)])) >= 20:
                found[name].append(layout)
    return found


def with_deepform_split(by_set):
    """Its truth doesn't tell orders from invoices, so the word "invoice" on the first page stands in for that."""
    by_class = {name: own for name, own in by_set.items() if name != "deepform"}
    by_class["tv invoice"] = [layout for layout in by_set["deepform"] if "invoice" in layout]
    by_class["tv order"] = [layout for layout in by_set["deepform"] if "invoice" not in layout]
    return by_class


def tries(by_class, taught):
    """Yields each tried document's class and its first suggestion, if any."""
    schema = Schema(class_field="class", fields=(FieldDef(name="class", kind="choice", choices=tuple(by_class)),))
    for seed in range(DRAWS):
        chance, model, tried = random.Random(seed), ClassModel(schema), []
        for name, own in by_class.items():
            drawn = chance.sample(own, len(own))
            for layout in drawn[:taught]:
                model.teach(len(model.taught), layout, name)
            tried += [(name, layout) for layout in drawn[taught : taught + MOST_TRIED]]
        yield from ((name, next(iter(model.suggest(-1, layout)), None)) for name, layout in tried)


def figures(outcomes):
    suggested = [(name, first) for name, first in outcomes if first]
    sure = [(name, first) for name, first in suggested if not first.doubtful]
    doubtful = [(name, first) for name, first in suggested if first.doubtful]

    def right(some):
        return f"{sum(first.label.value == name for name, first in some) / max(1, len(some)):.1%}"

    shares = (f"{len(some) / len(outcomes):.1%}" for some in (suggested, sure))
    return [next(shares), right(suggested), next(shares), right(sure), right(doubtful)]


def main(data):
    with tempfile.TemporaryDirectory() as cache:
        by_set = layouts(data, Path(cache))
    print({name: len(own) for name, own in by_set.items()})
    rows = [["Classes", "Taught", "Suggested", "right", "Sure", "right", "Doubtful, right"]]
    for title, by_class in (("the sets", by_set), ("deepform split", with_deepform_split(by_set))):
        rows += [[title, str(taught), *figures(list(tries(by_class, taught)))] for taught in (2, 5)]
    print(text_table(rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
