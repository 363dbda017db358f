"""Scoring a project's run, or a file of answers against a truth table."""

from collections.abc import Sequence
from pathlib import Path

from evaluation.scoring.outcomes import DocumentScore, DocumentScorer, Findings
from evaluation.scoring.scores import Scores
from evaluation.scoring.verdict_cache import VerdictCache
from projects.answer_locales import Habit, PageLocales, ScoredDocument
from projects.formats.answers_json import read_answers
from projects.formats.tabular.truth_table import read_truth_table
from projects.names.answered import under_rows_names
from projects.project import Project
from projects.store.queries.answered import Answered, AnsweredDocument
from projects.system.collector import without_collector
from projects.system.progress import Monitor
from schema.answers import Reading
from schema.fields import Schema
from schema.runs import Run

__all__ = ["RunScorer", "Scores", "score_files", "score_run"]

_WORTH_CACHING = 500
"""Fewer documents than this are judged in a blink."""
NO_LINE = "The answers file has no line for this document."


def score_run(project: Project, run_name: str, repeat: int = 1) -> Scores:
    return RunScorer(project, run_name, repeat).scores


def score_files(schema: Schema, truth_path: str | Path, answers_path: str | Path) -> Scores:
    """A document of the truth that has no answers is an error, so that leaving hard ones out never pays."""
    rows = read_truth_table(Path(truth_path), schema)
    readings = under_rows_names(read_answers(answers_path), (row.name for row in rows), Path(answers_path))
    marker, documents = DocumentScorer(schema), []
    habit = Habit(schema, dict(readings).values)
    for row in rows:
        reading = readings.pop(row.name, None) or Reading(error=NO_LINE)
        subject = ScoredDocument(row.name, row.name, row.type, row.locale, habit=habit)
        documents.append(marker.score(subject, row.truth, reading))
    scores = Scores(schema, documents)
    scores.unknown_documents = list(readings)
    return scores


def score_ahead(project: Project, run: Run) -> Run:
    """Fills the cache of a big run that has just been stored, so that its matrix shows at once."""
    if run.finished >= _WORTH_CACHING:
        RunScorer(project, run.name, may_read=False)
    return run


class RunScorer:
    """Keeps a run's scores in step with the project, scoring again only the documents that have changed."""

    def __init__(
        self, project: Project, run_name: str, repeat: int = 1, monitor: Monitor | None = None, *, may_read: bool = True
    ) -> None:
        """Without `may_read`, an outcome that turns on unread pages waits: see `pages.unread`."""
        self._project, self.repeat = project, repeat
        self.pages = PageLocales(project, may_read=False)
        self.run = project.runs.get(run_name)
        self.run.require_repeat(repeat)
        monitor = monitor or Monitor()
        self._score_all(monitor)
        if may_read and (unread := sorted(self.pages.unread)):
            self.pages.read(unread, monitor)  # all together, so that every core reads
            self.rescore(unread)
        self.pages.may_read = may_read

    def _score_all(self, monitor: Monitor) -> None:
        project = self._project
        self._answered = Answered(project.database, self.run.id, self.repeat)
        # The marks come first, so that what changes while this reads is scored again.
        self._revision, self._mark = project.database.revision, self._answered.mark()
        schema = project.schema
        self._marker, self._habit = DocumentScorer(schema), Habit.of_run(project, self.run.id, self.repeat)
        with without_collector():
            self.scores = Scores(schema, self._every_document(schema, monitor))

    def _every_document(self, schema: Schema, monitor: Monitor) -> list[DocumentScore]:
        cache = VerdictCache(self._project.cache, self.run.id, self.repeat, schema)
        known, kept = cache.load(), dict[str, Findings]()
        scored: dict[int, DocumentScore] = {}
        unknown: list[int] | None = None
        if known:
            unknown = []
            for each in self._answered.documents(values=False):
                if not each.has_tests and (findings := known.get(each.fingerprint)):
                    kept[each.fingerprint] = findings
                    scored[each.id] = self._marker.document(self._subject(each), each.sides, each.error, findings)
                else:
                    unknown.append(each.id)
        reused = len(kept)
        for each in self._answered.documents(unknown):
            monitor.stop_if_cancelled()
            scored[each.id], findings = self._score(each)
            if not each.has_tests and not any(verdict.by_context for verdict in findings.verdicts):
                kept[each.fingerprint] = findings
        if len(kept) - reused >= _WORTH_CACHING:
            cache.save(kept)
        return [scored[key] for key in sorted(scored)]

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
        earlier, self.run = self.run, project.runs.get(self.run.name)
        if self._is_outdated(self.run) or (self.run != earlier and self._habit.has_changed()):
            self._score_all(Monitor())
            return True
        mark = self._answered.mark()
        changed = self._answered.changed_since(self._mark)
        self._revision, self._mark = revision, mark
        self.pages.forget(changed)
        self.rescore(changed)
        return bool(changed)

    def rescore(self, document_ids: Sequence[int]) -> None:
        documents = {each.id: self._score(each)[0] for each in self._answered.documents(document_ids)}
        for document_id in document_ids:
            if document_id in documents:
                self.scores.put(documents[document_id])
            else:
                self.scores.remove(document_id)

    def _score(self, each: AnsweredDocument) -> tuple[DocumentScore, Findings]:
        marker = self._marker.with_tests_of(each.sides.truth) if each.has_tests else self._marker
        subject = self._subject(each)
        findings = marker.judge(subject, each.sides, each.true, each.given, each.error)
        return marker.document(subject, each.sides, each.error, findings), findings

    def _subject(self, document: AnsweredDocument) -> ScoredDocument:
        return ScoredDocument(document.id, document.name, document.type, document.locale, self.pages, self._habit)
