"""How many spoiled labels the audit ranks in the first tenth of all labels, and how often its proposals are right.

    python -m tests.benchmarks.audit [SET...] [--work FOLDER] [--held-out] [--spoiled 100] [--first 20]

One half of each set is a project with no runs. Each round spoils a twentieth of its labels.
"""

import argparse
import tempfile
from collections import Counter
from itertools import count, cycle
from pathlib import Path
from random import Random

from projects.document_words import cached_pages
from projects.review.audit import mending
from projects.review.audit.evidence.clues import audited_labels
from projects.review.audit.ranking import audit_project
from schema.labels import Label
from schema.locale.localising import for_document
from schema.page.printings import printings_of
from schema.values.compare import matches
from tests.benchmarks.support.labelled_sets import SETS, WHO, is_held_out, teach_only, unlabelled_copy
from tests.benchmarks.support.mistakes import MISTAKES, Victim

SHARE = 0.05
FOUND_AGAIN, BOXES_STAY, NO_PLACES = PLACES = ("places found again", "boxes stay right", "no places")


class Half:
    """A project with the labels of one half of a set."""

    def __init__(self, project, truths, *, held_out):
        self.project = project
        own = [(document, truth) for document, truth in truths if is_held_out(document) == held_out]
        teach_only(project, truths, own)
        for document, _ in truths:
            if is_held_out(document) != held_out:
                project.documents.remove(document.id)
        self.pages = {document.id: cached_pages(project.source(document)) for document, _ in own}
        self.schemas = {key: for_document(project.schema, pages) for key, pages in self.pages.items()}
        labels = (each for document, truth in own for each in audited_labels(project.schema, document.id, truth))
        self.labels = {(each.document_id, each.slot): each for each in labels}

    def save(self, labels):
        with self.project.database.transaction():
            for (document_id, slot), label in labels.items():
                truth = self.project.labels.get(document_id)
                self.project.labels.save(document_id, mending.changes(self.project.schema, truth, slot, label), WHO)

    def unspoiled(self, label_id, places):
        """The printed text would give the true value away, so no label keeps it."""
        label = self.labels[label_id].label
        return label.but(printed=None, places=() if places == NO_PLACES else label.places)

    def spoiled(self, label_id, value, places):
        old = self.unspoiled(label_id, places)
        if value is None:
            return Label.absent(origin=old.origin, source=old.source).but(checks=old.checks)
        new = old.but(value=value, two_ways=False)
        if places != FOUND_AGAIN:
            return new
        document_id, _ = label_id
        found = printings_of(self.schemas[document_id], self.labels[label_id].field, self.pages[document_id], new)
        return new.but(places=found[0].places if found else ())

    def rounds(self, wanted):
        """Yields each round's mistakes, with their kinds and values by label, until so many labels were spoiled."""
        kinds, made = cycle(MISTAKES), 0
        for seed in count():
            chance, mistakes = Random(seed), {}
            while len(mistakes) < max(1, round(SHARE * len(self.labels))):
                kind = next(kinds)
                mistakes |= {key: (kind, value) for key, value in self._mistake(kind, mistakes, chance).items()}
            yield mistakes
            made += len(mistakes)
            if made >= wanted:
                return

    def _mistake(self, kind, taken, chance):
        free = [each for key, each in self.labels.items() if key not in taken]
        for subject in chance.sample(free, len(free)):
            key = subject.document_id
            victim = Victim(subject, self.schemas[key], self.pages[key], free, chance)
            if not subject.is_absent and (values := MISTAKES[kind](victim)):
                return {(key, slot): value for slot, value in values.items()}
        return {}


class Tally:
    def __init__(self):
        self.made, self.caught = Counter(), Counter()
        self.listed = self.proposed = self.right = 0

    def add(self, half, mistakes, audit):
        first = {(each.document.id, each.slot) for each in audit.ranked[: len(audit.ranked) // 10]}
        self.made.update(kind for kind, _ in mistakes.values())
        self.caught.update(kind for key, (kind, _) in mistakes.items() if key in first)
        for suspect in audit.suspects():
            key = suspect.document.id, suspect.slot
            self.listed += key in mistakes
            if suspect.proposed:  # one for an unspoiled label counts as wrong, even where the set is
                self.proposed += 1
                self.right += matches(suspect.proposed.read, half.labels[key].value)

    def __str__(self):
        made = self.made.total()
        kinds = ", ".join(f"{kind} {self.caught[kind]}/{number}" for kind, number in self.made.items())
        return (
            f"{self.caught.total() / made:.0%} of {made} in the first tenth, {self.listed / made:.0%} listed; "
            f"{self.right} of {self.proposed} proposals right\n    {kinds}"
        )


def measure(half, rounds, places):
    tally = Tally()
    half.save({key: half.unspoiled(key, places) for key in half.labels})
    for mistakes in rounds:
        half.save({key: half.spoiled(key, value, places) for key, (_, value) in mistakes.items()})
        tally.add(half, mistakes, audit_project(half.project, everything=True))
        half.save({key: half.unspoiled(key, places) for key in mistakes})
    return tally


def show_unspoiled(half, first):
    suspects = audit_project(half.project).suspects()
    proposals = sum(each.proposed is not None for each in suspects)
    print(f"  unspoiled: {len(suspects)} of {len(half.labels)} labels listed, {proposals} with a proposal")
    for each in suspects[:first]:
        proposal = f" Proposed: {each.proposed.value}" if each.proposed else ""
        said = " ".join(each.reasons) + proposal
        print(f"    {each.score:.1f} {each.document.name}, {each.title}: {each.label.value}. {said}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"Of {', '.join(SETS)}.")
    parser.add_argument("--work", type=Path, help="Keeps the sets' projects for the next run.")
    parser.add_argument("--held-out", action="store_true", help="The half that methods are not developed on.")
    parser.add_argument("--spoiled", type=int, default=100, help="How many labels to spoil in all rounds, at least.")
    parser.add_argument("--first", type=int, default=0, help="How many suspects of the unspoiled set to print.")
    given = parser.parse_args()
    if unknown := set(given.sets) - set(SETS):
        parser.error(f"there is no set named {', '.join(unknown)}")
    if given.first and given.held_out:
        parser.error("the held-out half is for figures alone")
    for name in given.sets or ["sroie", "scans", "deepform", "nda"]:
        with (
            tempfile.TemporaryDirectory() as scratch,
            unlabelled_copy(given.work or Path(scratch, "sets"), name, Path(scratch)) as (project, truths),
        ):
            half = Half(project, truths, held_out=given.held_out)
            print(f"{name}, {len(half.pages)} documents")
            show_unspoiled(half, given.first)
            rounds = list(half.rounds(given.spoiled))
            for places in PLACES:
                print(f"  {places}: {measure(half, rounds, places)}", flush=True)


if __name__ == "__main__":
    main()
