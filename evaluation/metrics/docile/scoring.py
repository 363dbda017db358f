"""DocILE's two tasks for a run: finding fields (KILE) and recognising line items (LIR)."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from pydantic import field_validator

from evaluation.metrics.docile.boxes import TASKS, LeftOut, Lists, Task, boxes_of
from evaluation.metrics.docile.fitting import Centres, Overlap
from evaluation.metrics.docile.matching import Matched, match
from evaluation.metrics.docile.tally import FIGURES, Figure, MatchCounts
from projects.formats.words import WordsOrigin, words_of
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.documents import Document
from schema.model import Model
from schema.runs import Run
from schema.wording import plural

RULES = {"centres": "Same characters (official)", "iou": "IoU 0.5"}
_LEFT_OUT: dict[LeftOut, str] = {
    "unchecked": "unchecked",
    "place_unchecked": "whose place is unchecked",
    "no_place": "without a place",
    "not_asked": "that the run was not asked for",
    "unlabelled_cell": "in a column that is unlabelled or was not asked",
}


class Options(Model):
    matching: Literal["centres", "iou"] = "centres"
    text: bool = False
    """A match also needs the very same text."""

    @field_validator("matching", mode="before")
    @classmethod
    def _any_case(cls, word: object) -> object:
        return word.strip().lower().replace("centers", "centres") if isinstance(word, str) else word


def shown(figure: Figure, value: float) -> str:
    return f"{value:,}" if figure in ("TP", "FP", "FN") else f"{value:.3f}"


@dataclass
class DocileScores:
    options: Options
    matched: dict[Task, list[Matched]] = field(default_factory=lambda: {task: [] for task in TASKS})
    left_out: Counter[LeftOut] = field(default_factory=Counter)
    words: Counter[WordsOrigin] = field(default_factory=Counter)
    """How many documents were matched on whose words."""
    unread: int = 0

    @cached_property
    def tallies(self) -> dict[Task, MatchCounts]:
        return {task: MatchCounts(documents, self.options.text) for task, documents in self.matched.items()}

    @property
    def errors(self) -> int:
        return len({each.document_id for own in self.matched.values() for each in own if each.error})

    def notes(self) -> list[str]:
        notes = []
        if self.left_out:
            parts = ", ".join(f"{count:,} {_LEFT_OUT[why]}" for why, count in self.left_out.items())
            notes.append(f"Left out {plural(self.left_out.total(), 'label')} and the answers for them: {parts}.")
        if not any(tally.labels for tally in self.tallies.values()):
            notes.append(
                "No label has a checked place, so there is nothing to score. "
                "Check places in the Label tab, or import the set again and name who checked it (--checked-by)."
            )
        for task, tally in self.tallies.items():
            if tally.labels and not tally.predictions:
                notes.append(f"The run has no {task.upper()} predictions.")
        everyone = (each for own in self.matched.values() for document in own for each in document.predictions)
        facts = (
            (sum(each.place is None for each in everyone), "answer", "{} without a box counted as false."),
            (self.errors, "document", "The reader failed on {}, whose labels count as missed."),
            (self.unread, "labelled document", "Left out {} that the run has not read."),
            (self.words["own"], "document", "Matched on Truthdesk's own words, not a set's OCR, in {}."),
            (self.words["unsnapped"], "document", "The set's words are not snapped in {}; official scores may differ."),
        )
        return notes + [note.format(plural(count, noun)) for count, noun, note in facts if count]

    def to_json(self) -> dict[str, Any]:
        tasks: dict[str, Any] = {
            task: {
                **tally.figures,
                "labels": tally.labels,
                "predictions": tally.predictions,
                "by_type": {type: own.figures for type, own in tally.by_type.items()},
            }
            for task, tally in self.tallies.items()
        }
        about = {"left_out": dict(self.left_out), "words": dict(self.words), "errors": self.errors}
        return tasks | self.options.model_dump() | about | {"notes": self.notes()}

    def text(self) -> str:
        rows = [("", *FIGURES.values())]
        for task, tally in self.tallies.items():
            for title, own in {
                task.upper(): tally,
                **{f"  {type}": own for type, own in tally.by_type.items()},
            }.items():
                rows.append((title, *(shown(*each) for each in own.figures.items())))
        width = max(len(row[0]) for row in rows)
        table = [row[0].ljust(width) + "".join(cell.rjust(11) for cell in row[1:]) for row in rows]
        rule = f"Matching: {RULES[self.options.matching]}{', and the same text' * self.options.text}."
        return "\n".join([*table, "", rule, *self.notes()])


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> DocileScores:
    scores, schema, readings = DocileScores(options), project.schema, project.runs.readings(run.id)
    documents = {document.id: document for document in project.documents}
    unasked_of = project.runs.unasked(run.id)
    scored: list[tuple[Document, dict[Task, Lists]]] = []
    for document_id, truth in project.labels.all_counted():
        monitor.stop_if_cancelled()
        if (reading := readings.get(document_id)) is None:
            scores.unread += any(entry.checked for entry in truth.entries.values())
        elif document_id in documents:
            answered = reading if reading.error is None else reading.but(fields={}, tables={})
            unasked = unasked_of(document_id, reading)
            scores.left_out.update("not_asked" for name in truth.entries if name in unasked.names)
            wanted_truth = unasked.left_out_of(truth)
            scored.append((documents[document_id], boxes_of(schema, wanted_truth, answered, scores.left_out)))
    by_centres = options.matching == "centres"
    wanted = [(document, _contested_pages(tasks) if by_centres else set()) for document, tasks in scored]
    for done, ((document, tasks), words) in enumerate(zip(scored, words_of(project, wanted, monitor), strict=True)):
        monitor.report(done, len(scored), "Matching boxes")
        rule = Centres(words.pages) if by_centres else Overlap()
        scores.words.update([words.whose] if words.pages else [])
        for task, lists in tasks.items():
            if any(lists):
                pairs, misses = match(task, lists, rule)
                error = readings[document.id].error
                scores.matched[task].append(Matched(document.id, document.name, *lists, pairs, misses, error))
    return scores


def _contested_pages(tasks: dict[Task, Lists]) -> set[int]:
    """Only a page with both labels and predictions needs its words."""
    true, predicted = (
        {each.place.page for lists in tasks.values() for each in lists[side] if each.place} for side in (0, 1)
    )
    return true & predicted
