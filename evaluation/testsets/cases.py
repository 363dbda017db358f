"""The cases behind a score against a version. Each carries the frozen value, since the project's may have changed."""

from evaluation.scoring.cases import Case, Pointer, Selection, shortened
from evaluation.scoring.field_cases import case, select
from evaluation.scoring.scores import Scores
from schema.labels import Slot


def findings(scores: Scores, selection: Selection, run: str, version: str) -> list[Case]:
    found = []
    for key in select(scores, selection):
        shown = case(scores, key)
        answer, label = shown.answer, shown.label
        pointers = [Pointer(f"{run}: {shortened(answer.value)}", answer.places, shown.failed)] if answer.value else []
        if label and label.place_checked and shown.failed:
            pointers.append(Pointer(f"{version}: {shortened(shown.true)}", label.places, bad=False))
        why = f"{shown.why} The true value is that of {version}; the page shows today's labels."
        slot = Slot(shown.field) if shown.field else None
        said = (shown.verdict, shown.failed, shown.true, shown.read, why, tuple(pointers))
        found.append(Case(int(key.document), shown.document, slot, *said))
    return found
