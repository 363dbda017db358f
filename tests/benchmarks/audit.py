"""How many spoiled labels the audit ranks in the first tenth of all labels.

    python -m tests.benchmarks.audit PROJECT SET [--seeds 1 2 3]

PROJECT is SET, the SROIE receipts, imported and with any runs. It is copied, not changed.
"""

import argparse
import random
import shutil
import sqlite3
import tempfile
from collections import Counter
from contextlib import closing
from datetime import date
from pathlib import Path

from projects.formats.datasets.sroie import read_set
from projects.project import Project
from projects.review.audit.ranking import Auditor
from projects.system.progress import Monitor
from schema.labels import Label
from schema.normalise import normalise
from schema.page.flows import page_flow
from schema.page.locate import locate

SHARE = 0.05


def changed_digit(schema, field, label, pages, chance):
    text = label.value
    spots = [at for at, character in enumerate(text) if character.isdecimal()]
    for _ in range(50 if spots else 0):
        at = chance.choice(spots)
        new = normalise(schema, field, text[:at] + chance.choice("0123456789".replace(text[at], "")) + text[at + 1 :])
        if new.fits:  # an impossible date would be too easy
            return new.text
    return None


def swapped_date(schema, field, label, pages, chance):
    if field.kind != "date" or not normalise(schema, field, label.value).fits:
        return None
    day = date.fromisoformat(label.value)
    return date(day.year, day.day, day.month).isoformat() if day.month != day.day <= 12 else None


def neighbouring_amount(schema, field, label, pages, chance):
    if field.kind != "money" or not label.places:
        return None
    flow, own = page_flow(pages[0]), normalise(schema, field, label.value).key
    others = [
        (abs(flow.places(start, end)[0].box.centre[1] - label.places[0].box.centre[1]), value.text)
        for start, end, value in flow.spans(schema, field)
        if value.key != own and "." in flow.text[start:end]
    ]
    return chance.choice(sorted(others)[:2])[1] if others else None


SPOILERS = {"digit": changed_digit, "swap": swapped_date, "neighbour": neighbouring_amount, "absent": lambda *_: ""}


def spoil(project, truths, words, seed, *, boxes_stay):
    """The kinds take turns. Places are found again from the spoiled value, as an import finds them."""
    chance, schema = random.Random(seed), project.schema
    spots = [(document_id, name) for document_id, truth in truths.items() for name in truth.fields]
    spoiled = {}
    while len(spoiled) < round(SHARE * len(spots)):
        kind = list(SPOILERS)[len(spoiled) % len(SPOILERS)]
        document_id, name = spot = chance.choice(spots)
        field, label, pages = schema.field(name), truths[document_id].fields[name], words[document_id]
        if spot in spoiled or (value := SPOILERS[kind](schema, field, label, pages, chance)) is None:
            continue
        found = locate(schema, field, pages, normalise(schema, field, value)) if value else []
        places = label.places if boxes_stay else found[0].places if found else ()
        new = label.but(value=value, places=places) if value else Label.absent(origin=label.origin, source=label.source)
        project.labels.save(document_id, {name: new.but(checks=label.checks)}, "benchmark")
        spoiled[spot] = kind
    return spoiled


def measure(project, auditor, truths, words, seeds, *, boxes_stay):
    caught, made, by_seed = Counter(), Counter(), []
    for seed in seeds:
        spoiled = spoil(project, truths, words, seed, boxes_stay=boxes_stay)
        ranked = auditor.audit().ranked
        first = {(each.document.id, each.slot.name) for each in ranked[: len(ranked) // 10]}
        made.update(spoiled.values())
        caught.update(kind for spot, kind in spoiled.items() if spot in first)
        by_seed.append(f"{len(first & spoiled.keys()) / len(spoiled):.0%}")
        for document_id, name in spoiled:
            project.labels.save(document_id, {name: truths[document_id].fields[name]}, "benchmark")
    kinds = ", ".join(f"{kind} {caught[kind]}/{count}" for kind, count in made.items())
    return f"{caught.total() / made.total():.1%} (by seed {' '.join(by_seed)}; {kinds})"


def copy_of(folder, scratch):
    for part in ("documents", "cache/words"):
        if (folder / part).is_dir():
            shutil.copytree(folder / part, scratch / part)
    with (
        closing(sqlite3.connect(folder / "project.db")) as old,
        closing(sqlite3.connect(scratch / "project.db")) as new,
    ):
        old.backup(new)
    return Project.open(scratch)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("set", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, copy_of(given.project, Path(scratch)) as project:
        items = {item.file.name: item for item in read_set(given.set, Monitor()).items}
        words = {each.id: items[each.name].words(project.source(each)) for each in project.documents}
        with project.database.transaction():
            for document_id, truth in project.labels.all():  # the printed text would give the true value away
                bare = {name: label.but(printed=None) for name, label in truth.fields.items()}
                project.labels.save(document_id, bare, "benchmark")
        truths, auditor = dict(project.labels.all()), Auditor(project)
        for dropped in ([run for run in project.runs if run.setup.reader == "learned"], list(project.runs)):
            for run in dropped:  # the learned reader goes at once: it was taught the unspoiled labels
                project.runs.delete(run.name)
            print("Runs:", ", ".join(project.runs.names()) or "none")
            for title, stay in (("places found again", False), ("boxes stay right", True)):
                print(
                    f"  {title}: {measure(project, auditor, truths, words, given.seeds, boxes_stay=stay)}", flush=True
                )


if __name__ == "__main__":
    main()
