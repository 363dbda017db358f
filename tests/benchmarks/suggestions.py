"""Replays labelled sets through what `truthdesk suggest` prints. See docs/benchmarks.md.

python -m tests.benchmarks.suggestions [SET...] [--held-out] [--taught N...] [--orders N] [--work FOLDER] [--each]
"""

import argparse
import random
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from projects.document_words import cached_pages
from projects.pairing.row_pairing import pair_rows
from projects.suggest.learning.offering import as_reading, offered
from projects.system.progress import Monitor
from schema.page.locate import locate
from schema.values.compare import says
from schema.values.stored import answer_of, value_of
from schema.values.verdicts import NO_ANSWER, score_answer
from tests.benchmarks.support import recorded_readers
from tests.benchmarks.support.labelled_sets import SETS, is_held_out, teach_only, unlabelled_copy

SURE = 0.95
RIGHT = ("correct", "correct_absent")
FEWEST_SCORED = 5


class Trial(NamedTuple):
    field: str
    right: bool
    on_offer: bool
    """The first suggestion or a runner-up is right."""
    confidence: float | None
    """None where nothing is suggested, which is never right."""
    printed: bool
    actions: int
    characters: int


def cost(schema, field, label, pages, ranked, outcomes, is_hidden):
    """Returns keys, clicks and drags, and typed characters apart, by the cheapest way that the window offers."""
    ways = [(1 + is_hidden + at, 0) for at, outcome in enumerate(outcomes) if outcome in RIGHT]
    if label.value is None:
        return 1, 0
    found = [] if ways[:1] == [(1, 0)] else locate(schema, field, pages, value_of(field, label))
    # A drag for each line, then Enter.
    ways += [(1 + len(each.places), 0) for each in found if says(schema, field, each.printed, label)]
    if ways:
        return min(ways)
    # E and Enter, after the S presses that reach the nearest text if mending it beats typing it all.
    edits = [(2, len(label.value))]
    for at, each in enumerate(ranked):
        edits.append(
            (2 + is_hidden + at, 2 * Levenshtein.distance((each.label.value or "").upper(), label.value.upper()))
        )
    return min(edits, key=sum)


def field_trials(schema, document, pages, truth, suggestions, each):
    reading = as_reading(schema, suggestions)
    for field in schema.fields:
        if label := truth.fields.get(field.name):
            ranked = suggestions.fields.get(field.name, ())
            outcomes = [score_answer(schema, field, label, answer_of(field, one.label)).outcome for one in ranked]
            first = reading.fields.get(field.name, NO_ANSWER)
            right = bool(suggestions.first(field.name)) and outcomes[0] in RIGHT
            on_offer = any(outcome in RIGHT for outcome in outcomes)
            if each and not right:
                print(
                    f"  {document.name} {field.name}: {label.value} | {first.value} at {first.confidence}, {on_offer=}"
                )
            effort = cost(schema, field, label, pages, ranked, outcomes, suggestions.first(field.name) is None)
            yield Trial(field.name, right, on_offer, first.confidence, label.value is not None, *effort)


def cell_verdicts(schema, truth, suggestions):
    reading = as_reading(schema, suggestions)
    for table in schema.tables:
        if table.name in truth.tables:
            for pair in pair_rows(schema, table, truth.rows(table.name), reading.tables.get(table.name, ())):
                yield from ((table.name, cell.verdict) for cell in pair.cells.values())


def share(part, whole):
    return f"{part / whole:.1%} of {whole}" if whole else "none"


def show(title, trials, cells):
    def right(some):
        return share(sum(trial.right for trial in some), len(some))

    print(f"{title}: {right(trials)} right; of the printed values {right([each for each in trials if each.printed])}")
    sure = [trial for trial in trials if (trial.confidence or 0) >= SURE]
    on_offer = share(sum(trial.on_offer for trial in trials), len(trials))
    nothing = sum(trial.confidence is None for trial in trials)
    print(f"  on offer {on_offer}; from {SURE:.0%} sure, {right(sure)} right; nothing offered for {nothing}")
    actions, characters = fmean(each.actions for each in trials), fmean(each.characters for each in trials)
    print(f"  {actions:.2f} actions and {characters:.2f} typed characters a field")
    fields = dict.fromkeys(trial.field for trial in trials)
    print("  " + "; ".join(f"{name} {right([each for each in trials if each.field == name])}" for name in fields))
    for table in dict.fromkeys(table for table, _ in cells):
        match, wrong, missing, extra = (cells[table, verdict] for verdict in ("match", "wrong", "missing", "extra"))
        print(f"  {table}: {share(match, match + wrong + missing)} true cells proposed,", end=" ")
        print(f"{share(match, match + wrong + extra)} proposed ones right")


def replay(project, truths, count, options):
    """Teaches from the studied half, and asks for the rest of that half or for the whole held-out one."""
    studied = [pair for pair in truths if not is_held_out(pair[0])]
    held_out = [pair for pair in truths if is_held_out(pair[0])]
    count = max(0, min(count, len(studied) - (0 if options.held_out else FEWEST_SCORED)))
    trials, cells = [], Counter()
    for seed in range(options.orders if 0 < count < len(studied) else 1):
        order = random.Random(seed).sample(studied, len(studied))
        teach_only(project, truths, order[:count])
        asked = {
            document.id: (document, truth) for document, truth in (held_out if options.held_out else order[count:])
        }
        for document, suggestions in offered(project, [document for document, _ in asked.values()], Monitor()):
            schema = project.schema.in_locale_named(document.locale)
            pages = cached_pages(project.source(document))
            trials += field_trials(schema, document, pages, asked[document.id][1], suggestions, options.each)
            cells.update(cell_verdicts(schema, asked[document.id][1], suggestions))
    return count, trials, cells


def main():
    names = [*SETS, recorded_readers.NAME]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", help=f"of {', '.join(names)}; all unless given")
    parser.add_argument("--held-out", action="store_true", help="ask for the half that nobody may study")
    parser.add_argument("--taught", type=int, nargs="+", default=[0, 5, 25])
    parser.add_argument("--orders", type=int, default=1, help="how many draws of the taught documents to pool")
    parser.add_argument("--work", type=Path, help="keeps the sets' projects, so that pages are read only once")
    parser.add_argument("--each", action="store_true", help="list every wrong suggestion")
    options = parser.parse_args()
    if unknown := set(options.sets) - set(names):
        parser.error(f"there is no set named {', '.join(unknown)}")
    if options.each and options.held_out:
        parser.error("the held-out half is for figures alone")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.sets or names:
            if name == recorded_readers.NAME:
                recorded_readers.replay_readers(options.work or Path(scratch) / "work", Path(scratch), options)
                continue
            with unlabelled_copy(options.work or Path(scratch) / "work", name, Path(scratch)) as (project, truths):
                for wanted in options.taught:
                    count, trials, cells = replay(project, truths, wanted, options)
                    show(f"{name}, {count} taught", trials, cells)


if __name__ == "__main__":
    main()
