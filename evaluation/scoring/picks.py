"""The documents that the table and box metrics read."""

from collections.abc import Iterator
from typing import NamedTuple

from projects.answer_locales import Habit, PageLocales, ScoredDocument
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.answers import Reading
from schema.labels import Truth
from schema.runs import Run
from schema.values.unasked import ALL_ASKED, Unasked


class Read(NamedTuple):
    """A document with its truth and what a run said of it, which is None if the run hasn't read it."""

    subject: ScoredDocument
    truth: Truth
    reading: Reading | None
    unasked: Unasked = ALL_ASKED


def documents_read(project: TruthAndAnswers, run: Run, repeat: int, monitor: Monitor) -> Iterator[Read]:
    """With only the truth that the run was asked for."""
    for read in with_whole_truth(project, run, repeat, monitor):
        yield read._replace(truth=read.unasked.left_out_of(read.truth))


def with_whole_truth(project: TruthAndAnswers, run: Run, repeat: int, monitor: Monitor) -> Iterator[Read]:
    """For a metric that itself leaves out, and counts, what the run was not asked."""
    run.require_repeat(repeat)
    documents, readings = list(project.documents), project.runs.readings(run.id, repeat)
    pages, unasked = PageLocales(project), project.runs.unasked(run.id, repeat)
    habit = Habit.of_run(project, run.id, repeat)
    for done, each in enumerate(documents):
        if done % 100 == 0:
            monitor.report(done, len(documents), "Scoring")
        subject = ScoredDocument(each.id, each.name, each.type, each.locale, pages, habit)
        reading = readings.get(each.id)
        yield Read(subject, project.labels.counted(each.id), reading, unasked(each.id, reading))
