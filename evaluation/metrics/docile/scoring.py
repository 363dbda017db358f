"""DocILE's two tasks for a run: finding fields (KILE) and recognising line items (LIR)."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from pydantic import field_validator

from evaluation.metrics.docile.boxes import TASKS, LeftOut, Lists, Task, boxes_of
from evaluation.metrics.docile.counts import FIGURES, FigureName, MatchCounts
from evaluation.metrics.docile.fitting import Centres, Overlap
from evaluation.metrics.docile.matching import Matched, match
from projects.formats.words import WordsOrigin, words_of
from projects.system.progress import Monitor
from projects.system.text_table import text_table
from projects.truth_and_answers import TruthAndAnswers
from schema.answers import Reading
from schema.documents import Document
from schema.model import Model, Shape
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


class DocileFiguresJson(Shape):
    AP: float
    f1: float
    precision: float
    recall: float
    TP: int
    FP: int
    FN: int


class DocileTaskJson(DocileFiguresJson):
    labels: int
    predictions: int
    by_type: dict[str, DocileFiguresJson]


class DocileJson(Shape):
    kile: DocileTaskJson
    lir: DocileTaskJson
    matching: str
    text: bool
    left_out: dict[LeftOut, int]
    words: dict[WordsOrigin, int]
    errors: int
    notes: list[str]


def figure_text(figure: FigureName, value: float) -> str:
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
    def counts(self) -> dict[Task, MatchCounts]:
        return {task: MatchCounts(documents, self.options.text) for task, documents in self.matched.items()}

    @property
    def errors(self) -> int:
        return len({each.document_id for own in self.matched.values() for each in own if each.error})

    def notes(self) -> list[str]:
        notes = []
        if self.left_out:
            parts = ", ".join(f"{count:,} {_LEFT_OUT[why]}" for why, count in self.left_out.items())
            notes.append(f"Left out {plural(self.left_out.total(), 'label')} and the answers for them: {parts}.")
        if not any(counts.labels for counts in self.counts.values()):
            notes.append(
                "No label has a checked place, so there is nothing to score. "
                "Check places in the Label tab, or import the set again and name who checked it (--checked-by)."
            )
        for task, counts in self.counts.items():
            if counts.labels and not counts.predictions:
                notes.append(f"The run has no {task.upper()} predictions.")
        return notes + self._counted_notes()

    def _counted_notes(self) -> list[str]:
        everyone = (each for own in self.matched.values() for document in own for each in document.predictions)
        facts = (
            (sum(each.place is None for each in everyone), "answer", "{} without a box counted as false."),
            (self.errors, "document", "The reader failed on {}, whose labels count as missed."),
            (self.unread, "labelled document", "Left out {} that the run has not read."),
            (self.words["own"], "document", "Matched on Truthdesk's own words, not a set's OCR, in {}."),
            (self.words["unsnapped"], "document", "The set's words are not snapped in {}; official scores may differ."),
        )
        return [note.format(plural(count, noun)) for count, noun, note in facts if count]

    def to_json(self) -> dict[str, Any]:
        return DocileJson(
            kile=_task_json(self.counts["kile"]),
            lir=_task_json(self.counts["lir"]),
            matching=self.options.matching,
            text=self.options.text,
            left_out=dict(self.left_out),
            words=dict(self.words),
            errors=self.errors,
            notes=self.notes(),
        ).as_json()

    def text(self) -> str:
        rows = [["", *FIGURES.values()]]
        for task, counts in self.counts.items():
            rows.append(_row(task.upper(), counts))
            rows += [_row(f"  {type}", own) for type, own in counts.by_type.items()]
        table = text_table(rows, right=range(1, len(FIGURES) + 1))
        rule = RULES[self.options.matching]
        if self.options.text:
            rule += ", and the same text"
        return "\n".join([table, "", f"Matching: {rule}.", *self.notes()])


def _row(title: str, counts: MatchCounts) -> list[str]:
    return [title, *(figure_text(figure, value) for figure, value in counts.figures.items())]


def _task_json(counts: MatchCounts) -> DocileTaskJson:
    by_type = {type: DocileFiguresJson.model_validate(own.figures) for type, own in counts.by_type.items()}
    sizes = {"labels": counts.labels, "predictions": counts.predictions}
    return DocileTaskJson.model_validate({**counts.figures, **sizes, "by_type": by_type})


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> DocileScores:
    scores = DocileScores(options)
    readings = project.runs.readings(run.id)
    scored = list(_to_match(project, run, readings, scores, monitor))
    by_centres = options.matching == "centres"
    wanted = [(document, _contested_pages(tasks) if by_centres else set()) for document, tasks in scored]
    for done, ((document, tasks), words) in enumerate(zip(scored, words_of(project, wanted, monitor), strict=True)):
        monitor.report(done, len(scored), "Matching boxes")
        rule = Centres(words.pages) if by_centres else Overlap()
        if words.pages:
            scores.words[words.whose] += 1
        for task, lists in tasks.items():
            if any(lists):
                pairs, misses = match(task, lists, rule)
                error = readings[document.id].error
                scores.matched[task].append(Matched(document.id, document.name, *lists, pairs, misses, error))
    return scores


def _to_match(
    project: TruthAndAnswers, run: Run, readings: Mapping[int, Reading], scores: DocileScores, monitor: Monitor
) -> Iterator[tuple[Document, dict[Task, Lists]]]:
    """Yields each labelled document that the run has read, with its boxes. What is left out is counted in `scores`."""
    schema = project.schema
    documents = {document.id: document for document in project.documents}
    unasked_of = project.runs.unasked(run.id)
    for document_id, truth in project.labels.all_counted():
        monitor.stop_if_cancelled()
        reading = readings.get(document_id)
        if reading is None:
            scores.unread += any(entry.checked for entry in truth.entries.values())
        elif document_id in documents:
            answered = reading if reading.error is None else reading.but(fields={}, tables={})
            unasked = unasked_of(document_id, reading)
            scores.left_out.update("not_asked" for name in truth.entries if name in unasked.names)
            yield documents[document_id], boxes_of(schema, unasked.left_out_of(truth), answered, scores.left_out)


def _contested_pages(tasks: dict[Task, Lists]) -> set[int]:
    """Returns the pages that have both labels and predictions, since only those need their words."""
    true, predicted = set[int](), set[int]()
    for lists in tasks.values():
        true.update(each.place.page for each in lists.labels if each.place)
        predicted.update(each.place.page for each in lists.predictions if each.place)
    return true & predicted
