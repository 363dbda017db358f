"""Scoring a run: a project's, one against a frozen test set, or answers in files."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from sys import intern

from evaluation.scoring.in_memory import InMemory
from evaluation.scoring.inputs import Originals, ScoreInputs, Sides
from evaluation.scoring.outcomes import DocumentScore, DocumentScorer
from evaluation.scoring.scores import Scores
from evaluation.scoring.verdict_cache import WORTH_CACHING, VerdictCache
from projects.answer_locales import Habit, PageLocales, ScoredDocument
from projects.project import Project
from projects.store.queries.answered import Answered, AnsweredDocument, ChangeCursor
from projects.system.collector import without_collector
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.answers import Reading
from schema.documents import Document
from schema.fields import Schema
from schema.runs import Run
from schema.values.slim import slim_reading, slim_truth


def score_run(project: TruthAndAnswers, run_name: str, repeat: int = 1) -> Scores:
    return scorer_for(project, run_name, repeat).scores


def scorer_for(project: TruthAndAnswers, run_name: str, repeat: int = 1, monitor: Monitor | None = None) -> "RunScorer":
    if isinstance(project, Project):
        return LiveScorer(project, run_name, repeat, monitor)
    return RunScorer(project, run_name, repeat, monitor)


def score_ahead(project: Project, run: Run) -> Run:
    """Fills the cache of a big run that has just been stored, so that its matrix shows at once."""
    if run.finished >= WORTH_CACHING:
        LiveScorer(project, run.name, may_read=False)
    return run


class RunScorer:
    """Scores one repeat of one run."""

    def __init__(
        self,
        project: TruthAndAnswers,
        run_name: str,
        repeat: int = 1,
        monitor: Monitor | None = None,
        *,
        may_read: bool = True,
    ) -> None:
        """Scores every document. Without `may_read`, an outcome that turns on `pages.unread` waits."""
        self._project = project
        self.repeat = repeat
        self.pages = PageLocales(project, may_read=False)
        self.run = project.runs.get(run_name)
        self.run.require_repeat(repeat)
        monitor = monitor or Monitor()
        self._score_all(monitor)
        if may_read and (unread := sorted(self.pages.unread)):
            self.pages.read(unread, monitor)  # all together, so that every core reads
            self.rescore(unread)
        self.pages.may_read = may_read

    def refresh(self) -> bool:
        """Catches up with changes, and returns whether there were any. Only a project changes."""
        return False

    def rescore(self, document_ids: Sequence[int]) -> None:
        self._originals.forget()
        documents = {each.subject.key: each for each in self._scored(document_ids)}
        for document_id in document_ids:
            if document_id in documents:
                self.scores.put(documents[document_id])
            else:
                self.scores.remove(document_id)

    def _score_all(self, monitor: Monitor) -> None:
        schema = self._project.schema
        self._scorer = DocumentScorer(schema)
        labels = self._project.labels
        self._originals = Originals(lambda key: labels.counted(key).in_its_class(schema), self._reading_source())
        self._habit = Habit.of_run(self._project, self.run.id, self.repeat)
        self.scores = Scores(schema, self._every_document(schema, monitor))
        if isinstance(self._project, InMemory):
            self.scores.unknown_documents = self._project.unknown_documents.get(self.run.name, [])

    def _reading_source(self) -> Callable[[int], Reading | None]:
        return partial(self._project.runs.reading, self.run.id, repeat=self.repeat)

    def _every_document(self, schema: Schema, monitor: Monitor) -> list[DocumentScore]:
        scored = []
        for document in self._scored([each.id for each in self._project.documents]):
            monitor.stop_if_cancelled()
            scored.append(document)
        return scored

    def _scored(self, document_ids: Sequence[int]) -> Iterator[DocumentScore]:
        """Scores those of the documents that are still there."""
        project = self._project
        unasked = project.runs.unasked(self.run.id, self.repeat)
        for document in project.documents.many(document_ids):
            reading = self._originals.reading_of(document.id)
            yield self._scorer.score(self._subject(document), self._originals, unasked(document.id, reading))

    def _subject(self, document: Document | AnsweredDocument) -> ScoredDocument:
        name, type = intern(document.name), intern(document.type)  # which all runs' scores then share
        return ScoredDocument(document.id, name, type, document.locale, self.pages, self._habit)


class LiveScorer(RunScorer):
    """Keeps a run's scores in step with a project, scoring again only the documents that have changed."""

    _project: Project
    _revision: int
    _cursor: ChangeCursor

    def is_far_behind(self, documents: int) -> bool:
        """Whether `refresh` would score more documents than this."""
        project = self._project
        if project.database.revision == self._revision:
            return False
        if self._is_outdated(project.runs.named(self.run.name)):
            return project.documents.counts().documents > documents
        return len(self._answered.changed_since(self._cursor)) > documents

    def refresh(self) -> bool:
        """Catches up with labels, answers, documents and the schema. Returns False if the scores are as they were."""
        project = self._project
        revision = project.database.revision
        if revision == self._revision:
            return False
        earlier = self.run
        self.run = project.runs.get(self.run.name)
        if self._is_outdated(self.run) or (self.run != earlier and self._habit.has_changed()):
            self._score_all(Monitor())
            return True
        cursor = self._answered.cursor()
        changed = self._answered.changed_since(self._cursor)
        self._revision, self._cursor = revision, cursor
        self.pages.forget(changed)
        self.rescore(changed)
        return bool(changed)

    def _is_outdated(self, run: Run | None) -> bool:
        return run is None or run.id != self._answered.run_id or self._project.schema != self.scores.schema

    def _score_all(self, monitor: Monitor) -> None:
        self._answered = Answered(self._project.database, self.run.id, self.repeat, self._project.schema)
        # These come first, so that what changes while the documents are read is scored again.
        self._revision = self._project.database.revision
        self._cursor = self._answered.cursor()
        with without_collector():  # its passes over the new objects would add a fifth to the time
            super()._score_all(monitor)

    def _reading_source(self) -> Callable[[int], Reading | None]:
        return self._answered.reading

    def _every_document(self, schema: Schema, monitor: Monitor) -> list[DocumentScore]:
        cache = VerdictCache(self._project.cache, self.run.id, self.repeat, schema)
        scored: list[DocumentScore] = []
        total = self._project.documents.counts().documents
        for document in self._answered.documents():
            monitor.report(len(scored), total, "Scoring")
            fingerprint = document.fingerprint()
            if not document.has_extra_fields and (verdicts := cache.get(fingerprint, document.class_name)):
                score = self._scorer.from_verdicts(self._subject(document), self._inputs(document), verdicts)
            else:
                score = self._score(document)
                cache.add(fingerprint, score)
            scored.append(score)
        cache.save()
        return scored

    def _scored(self, document_ids: Sequence[int]) -> Iterator[DocumentScore]:
        return map(self._score, self._answered.documents(document_ids))

    def _score(self, document: AnsweredDocument) -> DocumentScore:
        reading = None if document.reading_json is None else slim_reading(document.reading_json)
        sides = Sides(slim_truth(document.truth_json), document.unchecked, reading)
        return self._scorer.score_sides(self._subject(document), self._inputs(document), sides)

    def _inputs(self, document: AnsweredDocument) -> ScoreInputs:
        return ScoreInputs(
            self._originals,
            document.id,
            is_read=document.reading_json is not None,
            error=document.error,
            has_checked_table=bool(document.has_checked_table),
            has_extra_fields=bool(document.has_extra_fields),
            class_name=document.class_name,
            reasons=document.reasons,
            unasked=document.unasked,
        )
