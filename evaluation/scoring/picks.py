"""What the table and box metrics share: their documents, and figures that know the findings behind them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from evaluation.scoring.cases import Selection
from evaluation.scoring.findings import Finding
from evaluation.scoring.matrix import Figure, Matrix, table_text
from projects.answer_locales import DocumentKey, Habit, PageLocales, ScoredDocument
from projects.project import Project
from projects.store.asked import Asked
from projects.system.progress import Monitor
from schema.answers import Reading
from schema.labels import Slot, Truth
from schema.runs import Run
from schema.text import clean
from schema.values.unasked import ALL_ASKED, Unasked
from schema.values.verdicts import Outcome
from schema.wording import plural


class Read(NamedTuple):
    """A document with its truth and what a run said of it, which is None if the run hasn't read it."""

    subject: ScoredDocument
    truth: Truth
    reading: Reading | None
    unasked: Unasked = ALL_ASKED


@dataclass(frozen=True)
class Pick(Selection):
    """What a figure counts. `field` is its line of the matrix, or None for all."""

    what: str = "values"
    """`values`, `rows`, `errors`, or a reason for being left out."""
    verdicts: tuple[str, ...] = ()
    """Empty for all."""
    document: DocumentKey | None = None
    first: Finding | None = None
    """The cell to list before the others."""

    def takes(self, line: str | None, verdict: str) -> bool:
        return self.field in (None, line) and (not self.verdicts or verdict in self.verdicts)


class Counted(Protocol):
    """A metric's result, as the terminal and the window both show it."""

    @property
    def why_empty(self) -> str: ...

    @property
    def warnings(self) -> list[str]: ...

    def headline(self) -> list[Figure]: ...

    def matrix(self) -> Matrix: ...

    def left_out_figures(self) -> list[Figure]: ...

    def picked(self, pick: Pick) -> list[Finding]: ...


def as_text(counted: Counted) -> str:
    parts = [counted.why_empty] if counted.why_empty else [_sentence(counted.headline()), table_text(counted.matrix())]
    notes = [f"Left out: {_sentence(counted.left_out_figures()) or 'nothing'}."]
    notes += [f"Warning: {clean(warning)}" for warning in counted.warnings]
    return "\n\n".join([*parts, "\n".join(notes)])


def _sentence(figures: list[Figure]) -> str:
    return ", ".join(f"{figure.text.replace('/', ' of ')} {figure.caption}" for figure in figures)


def documents_read(project: Project, run: Run, repeat: int, monitor: Monitor) -> Iterator[Read]:
    """With only the truth that the run was asked for."""
    for read in with_whole_truth(project, run, repeat, monitor):
        yield read._replace(truth=read.unasked.left_out_of(read.truth))


def with_whole_truth(project: Project, run: Run, repeat: int, monitor: Monitor) -> Iterator[Read]:
    """For a metric that itself leaves out, and counts, what the run was not asked."""
    run.require_repeat(repeat)
    documents, readings = list(project.documents), project.runs.readings(run.id, repeat)
    pages, asked = PageLocales(project), Asked(project.database, run.id, repeat)
    habit = Habit.of_run(project, run.id, repeat)
    for done, each in enumerate(documents):
        if done % 100 == 0:
            monitor.report(done, len(documents), "Scoring")
        subject = ScoredDocument(each.id, each.name, each.type, each.locale, pages, habit)
        reading = readings.get(each.id)
        yield Read(subject, project.labels.counted(each.id), reading, asked.of(each.id, reading))


def finding(subject: ScoredDocument, slot: Slot | None, verdict: str, failed: bool, why: str = "") -> Finding:
    """A document of a truth table has no id, so it gets 0."""
    return Finding(subject.key if isinstance(subject.key, int) else 0, subject.name, slot, verdict, failed, why=why)


def failures_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: not each.failed)


def count(number: int, caption: str, pick: Pick, look: Outcome | None = None) -> Figure:
    title = f"{pick.field} · {caption}" if pick.field else caption
    return Figure(f"{number:,}", caption, pick, title, look if number else None)


def ratio(part: int, whole: int, caption: str, pick: Pick, title: str) -> Figure:
    return Figure(f"{part}/{whole}", caption, pick, pick.field or title, share=part / whole if whole else None)


def error_count(errors: Sequence[Finding]) -> Figure:
    return count(len(errors), "error" if len(errors) == 1 else "errors", Pick(what="errors"), "error")


def left_out_counts(left_out: Mapping[str, Sequence[Finding]], words: Mapping[str, tuple[str, str]]) -> list[Figure]:
    """`words` has a noun and what follows it for each reason."""
    return [
        count(number, f"{plural(number, noun).partition(' ')[2]} {rest}".strip(), Pick(what=reason))
        for reason, (noun, rest) in words.items()
        if (number := len(left_out.get(reason, ())))
    ]
