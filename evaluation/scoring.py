"""Scoring a project's run, or a file of answers against a truth table."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from evaluation.outcomes import DocumentScore, Marker, Subject
from evaluation.scores import Scores
from projects.formats.answers import read_answers
from projects.formats.truth_table import read_truth_table
from projects.project import Project
from projects.store.answered import Answered
from schema.answers import Reading
from schema.fields import Schema
from schema.runs import Run

__all__ = ["RunScorer", "Scores", "score_files", "score_run"]

NO_LINE = "The answers file has no line for this document."


def score_run(project: Project, run_name: str, repeat: int = 1) -> Scores:
    return RunScorer(project, run_name, repeat).scores


def score_files(schema: Schema, truth_path: str | Path, answers_path: str | Path) -> Scores:
    """A document of the truth that has no answers is an error, so that leaving hard ones out never pays."""
    rows = read_truth_table(Path(truth_path), schema)
    readings = dict(read_answers(Path(answers_path)))
    names = {row.name for row in rows}
    other_case = {name.casefold(): name for name in readings if name not in names}
    marker, documents = Marker(schema), []
    for row in rows:
        name = row.name if row.name in readings else other_case.get(row.name.casefold(), row.name)
        reading = readings.pop(name, None) or Reading(error=NO_LINE)
        subject = Subject(row.name, row.name, row.type)
        documents.append(marker.score(subject, row.truth, reading))
    scores = Scores(schema, documents)
    scores.unknown_documents = list(readings)
    return scores


class RunScorer:
    """Keeps a run's scores in step with the project, scoring again only the documents that have changed."""

    def __init__(self, project: Project, run_name: str, repeat: int = 1) -> None:
        self._project, self.repeat = project, repeat
        self.run = project.runs.get(run_name)
        self.run.require_repeat(repeat)
        self._score_all()

    def _score_all(self) -> None:
        project = self._project
        self._answered = Answered(project.database, self.run.id, self.repeat)
        # The marks come first, so that what changes while this reads is scored again.
        self._revision, self._mark = project.database.revision, self._answered.mark()
        schema = project.schema
        self._marker = Marker(schema)
        self.scores = Scores(schema, self._scored(None))
        self.changed: list[int] | None = None
        """The documents that the last refresh scored again. None if it scored all."""

    def is_far_behind(self, documents: int) -> bool:
        """Whether `refresh` would score more documents than this."""
        project = self._project
        if project.database.revision == self._revision:
            return False
        if self._is_outdated(project.runs.named(self.run.name)):
            return project.documents.counts().documents > documents
        return len(self._answered.changed_since(self._mark)) > documents

    def _is_outdated(self, run: Run | None) -> bool:
        return run is None or run.id != self._answered.run_id or self._project.schema != self.scores.schema

    def refresh(self) -> bool:
        """Catches up with labels, answers, documents and the schema. False if the scores are as they were."""
        project = self._project
        if (revision := project.database.revision) == self._revision:
            return False
        self.run = project.runs.get(self.run.name)
        if self._is_outdated(self.run):
            self._score_all()
            return True
        mark = self._answered.mark()
        self.changed = self._answered.changed_since(self._mark)
        self._revision, self._mark = revision, mark
        self.rescore(self.changed)
        return bool(self.changed)

    def rescore(self, document_ids: Sequence[int]) -> None:
        documents = {each.subject.key: each for each in self._scored(document_ids)}
        for document_id in document_ids:
            if document_id in documents:
                self.scores.put(documents[document_id])
            else:
                self.scores.remove(document_id)

    def _scored(self, document_ids: Sequence[int] | None) -> Iterator[DocumentScore]:
        for key, name, type, true, given, error, has_tests, sides in self._answered.documents(document_ids):
            marker = self._marker.with_tests_of(sides.truth) if has_tests else self._marker
            newer = self._answered.newer_tests(key) if has_tests and given is not None else ()
            yield marker.score_values(Subject(key, name, type), sides, true, given, error, newer)
