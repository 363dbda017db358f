"""Replays labelled sets through the suggestions, as the window asks for them. See docs/benchmarks.md.

python -m tests.benchmarks.learning [sroie] [cord] [azure] [speed] [--cache FOLDER] [--orders N] [--each]
"""

import argparse
import json
import random
import shutil
import tempfile
import time
from itertools import combinations, pairwise
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from projects.adding import add_files
from projects.formats.storing.importing import import_set
from projects.pages import ocr_cache
from projects.pages.ocr_words import DEFAULT_DPI
from projects.pages.words import cached_words, page_words
from projects.project import Project
from projects.suggest.learning import service
from projects.suggest.rules import read_fields
from projects.system.workers import Workers
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Label, Place
from schema.page.locate import locate
from schema.values.stored import value_of
from tests.values import same

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
WHO = "benchmark"
CURVE = (0, 1, 5, 15, 25, 50, 100, 200)
BANDS = (0, 0.5, 0.8, 0.95, 1.01)


class Trial(NamedTuple):
    document: str
    taught: int
    field: str
    right: bool
    doubtful: bool
    confidence: float
    actions: int
    characters: int
    on_page: bool


def agrees(schema, field, truth, label):
    if truth.value is None or label.value is None:
        return truth.value == label.value
    return same(schema, field, truth.value, label.value)


def cost(schema, field, truth, ranked, picks):
    """Keys, clicks and drags, and typed characters apart, by the cheapest way that the window offers."""
    ways = [(1 + at, 0) for at, each in enumerate(ranked) if agrees(schema, field, truth, each.label)]
    if truth.value is None:
        ways.append((1, 0))
    ways += [(1 + len(found.places), 0) for found in picks]  # a drag for each line, then Enter
    if ways:
        return min(ways)
    # E and Enter, after the S presses that reach the nearest text if mending it beats typing it all.
    edits = [(2, len(truth.value))]
    for at, each in enumerate(ranked):
        edits.append((2 + at, 2 * Levenshtein.distance((each.label.value or "").upper(), truth.value.upper())))
    return min(edits, key=sum)


def judge(project, document, truth, taught, each):
    schema, suggestions = project.schema, service.suggest(project.folder, document.id)
    source = project.source(document)
    pages = [cached_words(source, page) for page in source.page_numbers]
    for name, label in truth.items():
        field, ranked = schema.field(name), suggestions.fields[name]
        right = bool(ranked) and agrees(schema, field, label, ranked[0].label)
        is_read = right and not ranked[0].from_memory
        found = [] if is_read or not label.value else locate(schema, field, pages, value_of(field, label))
        picks = [one for one in found if same(schema, field, one.printed, label.value)]
        best = ranked[0] if ranked else None
        if each and not right:
            print(f"  {document.name} {name}: {label.value} | {best and (best.label.value, best.confidence)}")
        doubt = (best.doubtful, best.confidence) if best else (True, 0)
        on_page = is_read or bool(picks) or not label.value
        yield Trial(document.name, taught, name, right, *doubt, *cost(schema, field, label, ranked, picks), on_page)


def check(project, document, truth):
    project.labels.save(document.id, {name: label.checked_by(WHO) for name, label in truth.items()}, WHO)


def start_over(project, truths):
    with project.database.transaction():
        for document, _ in truths:
            project.labels.save(document.id, dict.fromkeys(project.labels.get(document.id).entries), WHO)
    assert service.catch_up(project.folder) == (0, 0)


def with_words(project, cache):
    if cache:
        shutil.copytree(cache, project.cache / "words", dirs_exist_ok=True)
    pages = [(project.source(each), page) for each in project.documents for page in range(1, len(each.pages) + 1)]
    with Workers() as workers:
        for task in [workers.submit(page_words, *page) for page in pages if not cached_words(*page)]:
            task.result()
    return project


def imported(folder, name, cache):
    import_set(folder / name, DATA / name, name)
    project = with_words(Project.open(folder / name), cache)
    return project, [(document, project.labels.get(document.id).fields) for document in project.documents]


def replay(folder, name, options, *, scored_from, split=None):
    project, truths = imported(folder, name, options.cache)
    orders, splits = [], []
    for seed in range(options.orders):
        start_over(project, truths)
        order = random.Random(seed).sample(truths, len(truths))
        orders.append([])
        for taught, (document, truth) in enumerate(order):
            if taught == split:
                splits.append([trial for pair in order[split:] for trial in judge(project, *pair, split, False)])
            orders[-1] += judge(project, document, truth, taught, options.each and taught >= scored_from)
            check(project, document, truth)
        print(f"{name}, order {seed}: {summary([t for t in orders[-1] if t.taught >= scored_from])}", flush=True)
        if split:
            print(f"  taught {split}, then all the rest: {summary(splits[-1])}", flush=True)
    project.close()
    trials = [trial for order in orders for trial in order]
    scored = [trial for trial in trials if trial.taught >= scored_from]
    print(f"{name}, documents {scored_from + 1} onward: {summary(scored)}")
    for field in dict.fromkeys(trial.field for trial in scored):
        print(f"  {field}: {summary([trial for trial in scored if trial.field == field])}")
    print(f"  values that the page's words say: {mean(trial.on_page for trial in scored):.1%}")
    if split:
        print(f"  taught {split}, then all the rest: {summary([trial for each in splits for trial in each])}")
    for low, high in pairwise(CURVE):
        if part := [trial for trial in trials if low <= trial.taught < high]:
            print(f"  taught {low} to {part[-1].taught}: {summary(part)}")
    for low, high in pairwise(BANDS):
        if part := [trial for trial in scored if low <= trial.confidence < high]:
            share, right = len(part) / len(scored), mean(trial.right for trial in part)
            print(f"  confidence from {low}: {share:.1%} of all, {right:.1%} right")
    if wrong := [trial for trial in scored if not trial.right]:
        print(f"  of the wrong ones, {mean(trial.doubtful for trial in wrong):.1%} look doubtful", flush=True)
    return scored


def summary(trials):
    return (
        f"{mean(t.right for t in trials):.1%} of {len(trials)} right, {mean(t.actions for t in trials):.2f} actions"
        f" and {mean(t.characters for t in trials):.2f} typed characters a field"
    )


def azure(folder, options):
    """Every pair of invoices teaches, and the other three are asked."""
    data = DATA / "azure-labels"
    kinds = {"selectionMark": "checkbox"}
    fields = json.loads((data / "fields.json").read_bytes())["fields"]
    schema = Schema(fields=[FieldDef(name=f["fieldKey"], kind=kinds.get(f["fieldType"], "text")) for f in fields])
    with Project.create(folder / "azure", schema) as project:
        add_files(project, sorted(data.glob("*.pdf")))
        with_words(project, None)
        truths = [(each, azure_labels(data / f"{each.name}.pdf.labels.json")) for each in project.documents]
        trials = []
        for pair in combinations(truths, 2):
            start_over(project, truths)
            for document, truth in pair:
                check(project, document, truth)
            while service.catch_up(project.folder).waiting:
                pass
            trials += [t for other in truths if other not in pair for t in judge(project, *other, 2, options.each)]
    print(f"azure-labels, each pair taught and the other three asked: {summary(trials)}", flush=True)


def azure_labels(path):
    labels = {}
    for each in json.loads(path.read_bytes())["labels"]:
        corners = [number for word in each["value"] for box in word["boundingBoxes"] for number in box]
        place = Place(page=each["value"][0]["page"], box=Box.around(zip(corners[::2], corners[1::2], strict=True)))
        text = " ".join(word["text"] for word in each["value"])
        labels[each["label"]] = Label(value=text, places=(place,), origin="imported")
    return labels


def speed(folder, options, count=1000, timed=20):
    """The receipts' words are entered again under other hashes until there are enough."""
    import_set(folder / "speed", DATA / "sroie", "sroie")
    project = with_words(Project.open(folder / "speed"), options.cache)
    truths = [(document, project.labels.get(document.id).fields) for document in project.documents]
    asked, taught = truths[: timed + 1], truths[timed + 1 :]
    with project.database.transaction():
        for number in range(count):
            original, truth = taught[number % len(taught)]
            copy = project.documents.insert(f"copy {number}", f"{number:064x}", ".jpg", "photo", original.pages)
            kind = ocr_cache.whole_page(project.source(copy), DEFAULT_DPI)
            ocr_cache.store(project.source(copy), kind, cached_words(project.source(original), 1))
            check(project, copy, truth)

    def until_taught(worker):
        started = time.perf_counter()
        while (state := worker.submit(service.catch_up, project.folder).result()).waiting:
            pass
        return f"{state.taught} documents in {time.perf_counter() - started:.1f} s"

    with Workers(1) as worker:
        print(f"taught {until_taught(worker)}", flush=True)
    with Workers(1) as worker:
        print(f"reopened with {until_taught(worker)}", flush=True)
        worker.submit(service.suggest, project.folder, asked[0][0].id).result()
        seconds, by_rules = [], []
        for (document, truth), (following, _) in pairwise(asked):
            started = time.perf_counter()
            check(project, document, truth)
            worker.submit(service.suggest, project.folder, following.id).result()
            seconds.append(time.perf_counter() - started)
            started = time.perf_counter()
            read_fields(project.schema, [cached_words(project.source(following), 1)])
            by_rules.append(time.perf_counter() - started)
    project.close()
    print(
        f"from a check to the next suggestions: median {median(seconds):.2f} s, longest {max(seconds):.2f} s;"
        f" {median(seconds) / median(by_rules):.0f} times as long as the rules alone"
    )


def main():
    parts = {
        "sroie": lambda folder, options: replay(folder, "sroie", options, scored_from=25, split=50),
        "cord": lambda folder, options: replay(folder, "cord", options, scored_from=15),
        "azure": azure,
        "speed": speed,
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; all unless given")
    parser.add_argument("--cache", type=Path, help="a project's cache/words, to save reading the pages again")
    parser.add_argument("--orders", type=int, default=3)
    parser.add_argument("--each", action="store_true", help="list every wrong suggestion")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part named {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        for part in options.parts or parts:
            parts[part](Path(folder), options)


if __name__ == "__main__":
    main()
