"""Scoring's speed on generated receipts, in CPU seconds, each measure in a fresh process.

    python -m tests.benchmarks.scoring_speed [peer] [nested] [panel] [growth]

`peer` exits 1 unless fields are scored 10 times as fast as by stickler-eval, and `nested` unless invoices with line
items are 20 times. Both sides must find the same number of correct values.
"""

import argparse
import gc
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from operator import attrgetter, itemgetter
from pathlib import Path

from evaluation.scoring.inputs import Originals
from evaluation.scoring.loading import score_run
from evaluation.scoring.outcomes import DocumentScorer
from evaluation.scoring.scores import Scores
from projects.answer_locales import ScoredDocument
from projects.project import Project
from schema.answers import Answer, Reading
from schema.fields import Schema
from schema.labels import Label, Row, TableLabel, Truth
from tests.benchmarks.support import big_set
from tests.benchmarks.support.big_project import RUN, SCHEMA, make_project, receipts
from tests.benchmarks.support.usage import fresh
from tests.environments import own_environment

TARGET, NESTED_TARGET = 10, 20
ITEMS = "items"


def truth_of(true):
    fields = {name: Label(value=value) if value else Label.absent() for name, value in true.items() if name != ITEMS}
    rows = [Row(cells={name: Label(value=value) for name, value in row.items()}) for row in true.get(ITEMS, ())]
    entries = fields | ({ITEMS: TableLabel(rows=rows)} if ITEMS in true else {})
    return Truth().changed({name: entry.checked_by("generator") for name, entry in entries.items()})


def reading_of(given):
    fields = {name: Answer(value=value) for name, value in given.items() if name != ITEMS}
    rows = [{name: Answer(value=value) for name, value in row.items()} for row in given.get(ITEMS, ())]
    return Reading(fields=fields, tables={ITEMS: rows} if ITEMS in given else {})


def score_pairs(schema, pairs):
    """Like the peer, from its own objects to counts by field and column."""
    import rapidfuzz.process  # noqa: F401 (as in the peer, libraries are loaded before the clock starts)
    import scipy.optimize  # noqa: F401

    truths, readings = [truth_of(true) for true, _ in pairs], [reading_of(given) for _, given in pairs]
    gc.freeze()  # as in the peer: the inputs are not searched for cycles
    start, scorer = time.process_time(), DocumentScorer(schema)
    originals = Originals(truths.__getitem__, readings.__getitem__)
    scores = Scores(
        schema, (scorer.score(ScoredDocument(key, str(key), "photo"), originals) for key in range(len(pairs)))
    )
    tables = scores.tables()
    correct = sum(scores.counts(field).correct for field in scores.rows) + (tables.cells()["match"] if tables else 0)
    return time.process_time() - start, correct


def beside_peer(folder, schema, kinds, pairs, target):
    data = folder / "pairs.json"
    data.write_text(json.dumps([kinds, pairs]), encoding="utf-8")
    command = [
        own_environment("stickler", "stickler-eval==1.0.0"),
        Path(__file__).parent / "support" / "stickler_peer.py",
        data,
    ]
    theirs = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    seconds, correct = fresh(score_pairs, schema, pairs)
    print(f"stickler-eval: {theirs['seconds']:.2f} s, {theirs['correct']:,} correct, {theirs['errors']} errors")
    print(f"Truthdesk: {seconds:.2f} s, {correct:,} correct: {theirs['seconds'] / seconds:.1f} times as fast")
    return theirs["seconds"] >= target * seconds and not theirs["errors"] and theirs["correct"] == correct


def peer(folder, documents):
    pairs = [(each.true, each.answers) for each in receipts(documents)]
    return beside_peer(folder, SCHEMA, {field.name: field.kind for field in SCHEMA.fields}, pairs, TARGET)


def nested(folder, documents):
    """Takes a tenth of the documents, since the peer is slow with line items."""

    def values(cells, member):
        return {name: cell and member(cell) for name, cell in cells.items()}

    def as_json(fields, rows, member):
        return values(fields, member) | {ITEMS: [values(row, member) for row in rows]}

    chance, pairs = random.Random(1), []
    for invoice in big_set.invoices(documents // 10):
        given = big_set.answers(invoice, big_set.READERS["good"], chance)
        true = as_json(invoice.fields, invoice.rows, attrgetter("stored"))
        pairs.append((true, as_json(given["fields"], given["tables"][ITEMS], itemgetter("value"))))
    kinds = big_set.FIELDS | {ITEMS: big_set.COLUMNS}
    return beside_peer(folder, Schema.model_validate(big_set.SCHEMA), kinds, pairs, NESTED_TARGET)


def time_panel(folder):
    """From making the Evaluate tab until its matrix is painted; then from saving a label until the same."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtCore import QEventLoop
    from PySide6.QtWidgets import QApplication

    from labeler.window.evaluate.panel import EvaluatePanel
    from labeler.window.session.session import Session

    application = QApplication([])
    session = Session(Project.open(folder), lambda: "generator")

    def until(done):
        while not done():
            application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        panel.matrix.viewport().repaint()

    start, own = time.process_time(), time.thread_time()
    panel = EvaluatePanel(session)
    panel.resize(1366, 700)
    panel.show()
    until(lambda: panel.matrix.cells.matrix.rows)
    opened, own = time.process_time() - start, time.thread_time() - own

    def mend(value):
        start, before = time.thread_time(), panel.matrix.cells.matrix
        seen = session.project.labels.get(1)
        session.edit(1, seen, lambda who: {"total": value.checked_by(who)}, "edit")
        until(lambda: panel.matrix.cells.matrix != before)
        return time.thread_time() - start

    original = session.project.labels.get(1).fields["total"]
    mended = sorted(mend(label) for label in (Label.absent(), original) * 3)
    session.close()
    return f"{opened:.2f} s to open ({own:.2f} s in the window's thread), {mended[3]:.3f} s to show a mended label"


def panel(folder, documents):
    project = folder / "panel"
    make_project(project, documents).close()
    print(f"Panel, nothing cached: {fresh(time_panel, project)}")
    print(f"Panel, scored before: {fresh(time_panel, project)}")
    return True


def time_scoring(folder):
    with Project.open(folder) as project:
        start = time.process_time()
        score_run(project, RUN)
        return time.process_time() - start


def growth(folder, documents):
    for count in (documents, 10 * documents):
        make_project(folder / "growth", count).close()
        first, again = (fresh(time_scoring, folder / "growth") for _ in range(2))
        print(f"{count:,} documents: {first:.2f} s with nothing cached, then {again:.2f} s")
        shutil.rmtree(folder / "growth")
    return True


def main():
    parts = {"peer": peer, "nested": nested, "panel": panel, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["peer", "nested", "panel"])
    parser.add_argument("--documents", type=int, default=10_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        passed = [parts[name](Path(folder), arguments.documents) for name in arguments.parts]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
