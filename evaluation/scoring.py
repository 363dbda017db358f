"""Scoring a project's run, or a file of answers against a truth table."""

from pathlib import Path

from evaluation.outcomes import Subject, score_document
from evaluation.scores import Scores
from projects.formats.answers import read_answers
from projects.formats.truth_table import read_truth_table
from projects.project import Project
from projects.store.documents import Filter
from schema.answers import Reading
from schema.documents import DOCUMENT_TYPES, Document
from schema.fields import Schema
from schema.labels import Truth

__all__ = ["RunScorer", "Scores", "score_files", "score_run"]

NO_LINE = "The answers file has no line for this document."


def score_run(project: Project, run_name: str) -> Scores:
    return RunScorer(project, run_name).scores


def score_files(schema: Schema, truth_path: str | Path, answers_path: str | Path) -> Scores:
    """A document of the truth that has no answers is an error, so that leaving hard ones out never pays."""
    rows = read_truth_table(Path(truth_path), schema)
    readings = dict(read_answers(Path(answers_path)))
    names = {row.name for row in rows}
    other_case = {name.casefold(): name for name in readings if name not in names}
    scores = Scores(schema)
    for row in rows:
        name = row.name if row.name in readings else other_case.get(row.name.casefold(), row.name)
        reading = readings.pop(name, None) or Reading(error=NO_LINE)
        subject = Subject(row.name, row.name, row.type)
        scores.put(score_document(schema, subject, row.truth, reading))
    scores.unknown_documents = list(readings)
    return scores


class RunScorer:
    """Keeps a run's scores in step with the project, scoring again only the documents that have changed."""

    def __init__(self, project: Project, run_name: str) -> None:
        self._project = project
        self.run = project.runs.get(run_name)
        self._score_all()

    def _score_all(self) -> None:
        project = self._project
        # The marks come first, so that what changes while this reads is scored again.
        self._revision, self._last_event = project.database.revision, project.labels.last_event
        self._unfinished, self._types = set(project.runs.unfinished(self.run.id)), self._document_types()
        schema, truths, readings = project.schema, dict(project.labels.all()), project.runs.readings(self.run.id)
        unlabelled = Truth()
        self.scores = Scores(schema)
        for document in project.documents:
            truth = truths.get(document.id, unlabelled)
            self.scores.put(score_document(schema, _subject(document), truth, readings.get(document.id)))

    def refresh(self) -> bool:
        """Catches up with labels, answers, documents and the schema. False if the scores are as they were."""
        project = self._project
        if (revision := project.database.revision) == self._revision:
            return False
        earlier, self.run = self.run, project.runs.get(self.run.name)
        if self.run.id != earlier.id or project.schema != self.scores.schema:
            self._score_all()
            return True
        last_event, types = project.labels.last_event, self._document_types()
        unfinished = set(project.runs.unfinished(self.run.id))
        changed = set(project.labels.changed_since(self._last_event)) | (unfinished ^ self._unfinished)
        changed.update(document_id for document_id, _ in types ^ self._types)
        if self.run != earlier:  # an error may have been tried again
            changed.update(int(key) for key, each in self.scores.documents.items() if each.error is not None)
        self._revision, self._last_event, self._unfinished, self._types = revision, last_event, unfinished, types
        self.rescore(sorted(changed))
        return bool(changed)

    def rescore(self, document_ids: list[int]) -> None:
        project = self._project
        documents = project.documents.many(document_ids)
        for removed in set(document_ids).difference(document.id for document in documents):
            self.scores.remove(removed)
        for document in documents:
            truth, reading = project.labels.get(document.id), project.runs.reading(self.run.id, document.id)
            self.scores.put(score_document(self.scores.schema, _subject(document), truth, reading))

    def _document_types(self) -> set[tuple[int, str]]:
        return {(each, type) for type in DOCUMENT_TYPES for each in self._project.documents.ids(Filter(type=type))}


def _subject(document: Document) -> Subject:
    return Subject(document.id, document.name, document.type)
