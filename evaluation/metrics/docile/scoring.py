"""DocILE's two tasks for a run: finding fields (KILE) and recognising line items (LIR)."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import tee
from typing import Any, Literal, NamedTuple

from pydantic import field_validator

from evaluation.metrics.docile.boxes import TASKS, LeftOut, Lists, Task, boxes_of
from evaluation.metrics.docile.counts import FIGURES, FigureName, MatchCounts, MatchTally
from evaluation.metrics.docile.fitting import Centres, Overlap
from evaluation.metrics.docile.matching import Matched, match
from evaluation.metrics.labelled import labelled_documents
from projects.formats.words import WordsOrigin, words_of
from projects.system.progress import Monitor
from projects.system.text_table import text_table
from projects.truth_and_answers import TruthAndAnswers
from schema.documents import Document
from schema.errors import Refusal
from schema.labels import Truth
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
    counts: dict[Task, MatchCounts] = field(default_factory=dict)
    left_out: Counter[LeftOut] = field(default_factory=Counter)
    words: Counter[WordsOrigin] = field(default_factory=Counter)
    """How many documents were matched on whose words."""
    unread: int = 0
    errors: int = 0
    without_box: int = 0
    """Of the predictions."""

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
        facts = (
            (self.without_box, "answer", "{} without a box counted as false."),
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


class _Boxes(NamedTuple):
    """One document's, by task."""

    document: Document
    tasks: dict[Task, Lists]
    error: str | None


class _Matcher:
    def __init__(self, project: TruthAndAnswers, run: Run, options: Options) -> None:
        self._project, self._run = project, run
        self._schema = project.schema
        self._by_centres = options.matching == "centres"
        self._unasked = project.runs.unasked(run.id)

    def boxes(self, labelled: Iterable[tuple[Document, Truth]], scores: DocileScores) -> Iterator[_Boxes]:
        """Yields the boxes of each document that the run has read. What is left out is counted in `scores`."""
        for document, truth in labelled:
            reading = self._project.runs.reading(self._run.id, document.id)
            if reading is None:
                scores.unread += any(entry.checked for entry in truth.entries.values())
                continue
            answered = reading if reading.error is None else reading.but(fields={}, tables={})
            unasked = self._unasked(document.id, reading)
            scores.left_out.update("not_asked" for name in truth.entries if name in unasked.names)
            tasks = boxes_of(self._schema, unasked.left_out_of(truth), answered, scores.left_out)
            yield _Boxes(document, tasks, reading.error)

    def matched(
        self, labelled: Iterable[tuple[Document, Truth]], scores: DocileScores, monitor: Monitor
    ) -> Iterator[tuple[Task, Matched]]:
        """Yields each document's tasks that have any boxes."""
        ahead, behind = tee(self.boxes(labelled, scores))
        wanted = ((each.document, _contested_pages(each.tasks) if self._by_centres else ()) for each in ahead)
        for words, (document, tasks, error) in zip(words_of(self._project, wanted, monitor), behind, strict=True):
            rule = Centres(words.pages) if self._by_centres else Overlap()
            if words.pages:
                scores.words[words.whose] += 1
            scores.errors += bool(error) and any(map(any, tasks.values()))
            for task, lists in tasks.items():
                if any(lists):
                    yield task, Matched(document.id, document.name, *lists, *match(task, lists, rule), error)

    def again(self, task: Task, key: int) -> Matched | None:
        """Matches one document again, for its cases."""
        labelled = [(each, self._project.labels.counted(key)) for each in self._project.documents.many([key])]
        with suppress(Refusal):  # its words have gone from the cache, and can no longer be read
            return dict(self.matched(labelled, DocileScores(Options()), Monitor())).get(task)
        return None


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> DocileScores:
    scores = DocileScores(options)
    matcher = _Matcher(project, run, options)
    tallies = {task: MatchTally(options.text, partial(matcher.again, task)) for task in TASKS}
    for task, document in matcher.matched(labelled_documents(project, run, monitor, "Matching boxes"), scores, monitor):
        scores.without_box += sum(each.place is None for each in document.predictions)
        tallies[task].add(document)
    scores.counts = {task: tally.counts() for task, tally in tallies.items()}
    return scores


def _contested_pages(tasks: dict[Task, Lists]) -> set[int]:
    """Returns the pages that have both labels and predictions, since only those need their words."""
    true, predicted = set[int](), set[int]()
    for lists in tasks.values():
        true.update(each.place.page for each in lists.labels if each.place)
        predicted.update(each.place.page for each in lists.predictions if each.place)
    return true & predicted
