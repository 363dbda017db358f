"""Each document's truth beside a run's reading of it, for the metrics that need them in full."""

from collections.abc import Iterator
from typing import NamedTuple

from projects.answer_locales import Habit, PageLocales, ScoredDocument
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.answers import Reading
from schema.labels import Truth
from schema.runs import Run
from schema.values.unasked import ALL_ASKED, Unasked


class LabelledReading(NamedTuple):
    """A document with its truth and what a run said of it, which is None if the run hasn't read it."""

    subject: ScoredDocument
    truth: Truth
    reading: Reading | None
    unasked: Unasked = ALL_ASKED


def labelled_readings(project: TruthAndAnswers, run: Run, repeat: int, monitor: Monitor) -> Iterator[LabelledReading]:
    """Yields every document. Its truth is all its class's, so the metric leaves out what the run was not asked."""
    run.require_repeat(repeat)
    schema, documents = project.schema, list(project.documents)
    readings = project.runs.readings(run.id, repeat)
    unasked = project.runs.unasked(run.id, repeat)
    pages = PageLocales(project)
    habit = Habit.of_run(project, run.id, repeat)
    for done, each in enumerate(documents):
        if done % 100 == 0:
            monitor.report(done, len(documents), "Scoring")
        subject = ScoredDocument(each.id, each.name, each.type, each.locale, pages, habit)
        truth, reading = project.labels.counted(each.id), readings.get(each.id)
        later = unasked(each.id, reading).in_class(truth.own_schema(schema), reading)
        yield LabelledReading(subject, truth.in_its_class(schema), reading, later)
