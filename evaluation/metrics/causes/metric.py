"""The metric `causes`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic_core import from_json

from evaluation.metrics.causes.cause import Cause, Diagnosis, Failure
from evaluation.metrics.causes.diagnosis import Pages, diagnose
from evaluation.metrics.causes.difference import TextDifference
from evaluation.metrics.causes.groups import Causes, Group, explain_document, has_failure, marks
from evaluation.metrics.causes.shapes import (
    CauseJson,
    CausePlaceJson,
    CausesJson,
    FailureJson,
    SpellingPatternJson,
    StretchJson,
    TextDifferenceJson,
)
from evaluation.scoring.loading import score_run
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.scores import Scores
from projects.document_words import known_words, read_words
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.fields import Schema
from schema.model import Model
from schema.runs import Run


class Options(Model):
    read_pages: bool = True
    """Read the pages of failures whose words are not in the cache."""


@dataclass(frozen=True)
class CausesWithEvidence:
    causes: Causes
    failures: Mapping[str, list[str]]
    """By cause, each as the text of its JSON, which takes a tenth of the memory."""

    def to_json(self) -> dict[str, Any]:
        groups = self.causes.by_cause
        summary = CausesJson(
            failures=sum(len(each.cases) for each in groups),
            documents_without_words=len(self.causes.without_words),
            causes=[
                CauseJson(cause=each.id, title=each.title, count=len(each.cases), fields=each.fields) for each in groups
            ],
            patterns=[self._pattern_json(each) for each in self.causes.by_pattern],
            cases=[],
        )
        return summary.as_json() | {"cases": [from_json(each) for group in groups for each in self.failures[group.id]]}

    def _pattern_json(self, group: Group) -> SpellingPatternJson:
        names = [self.causes.documents[key].document.subject.name for key, _ in group.cases]
        return SpellingPatternJson(field=next(iter(group.fields)), title=group.title, count=len(names), documents=names)

    def text(self) -> str:
        return self.causes.text()


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> CausesWithEvidence:
    scores = score_run(project, run.name)
    if options.read_pages:
        read_failures_pages(project, [scores], monitor)
    explained = {}
    failures = defaultdict[str, list[str]](list)

    def noting(document: DocumentScore, failure: Failure, pages: Pages | None) -> Cause:
        diagnosis = diagnose(failure, pages)
        failures[diagnosis.cause].append(_failure_json(scores.schema, document, failure, diagnosis).model_dump_json())
        return diagnosis.cause

    for done, (key, document) in enumerate(scores.documents.items()):
        monitor.report(done, len(scores.documents), "Finding causes")
        explained[key] = explain_document(
            scores.schema, document, partial(words_of, project), partial(noting, document)
        )
    return CausesWithEvidence(Causes(scores.schema, explained), failures)


def _failure_json(schema: Schema, document: DocumentScore, failure: Failure, diagnosis: Diagnosis) -> FailureJson:
    name = failure.field.name
    marked = marks(schema, document, name)
    return FailureJson(
        document=document.subject.name,
        field=name,
        outcome=document.verdicts[name].outcome,
        true=failure.label.value,
        read=failure.answer.value,
        cause=diagnosis.cause,
        why=diagnosis.why,
        places=[CausePlaceJson(page=place.page, box=list(place.box)) for place in diagnosis.places],
        places_are_ours=diagnosis.ours and bool(diagnosis.places),
        difference=_difference_json(marked) if marked else None,
    )


def _difference_json(marked: TextDifference) -> TextDifferenceJson:
    true, read = ([StretchJson(**stretch._asdict()) for stretch in side] for side in marked)
    return TextDifferenceJson(true=true, read=read)


def read_failures_pages(project: TruthAndAnswers, runs: Iterable[Scores], monitor: Monitor) -> None:
    """Fills the cache with the words of the documents in which one of these runs has a failure."""
    failed = {key for scores in runs for key, document in scores.documents.items() if has_failure(document)}
    read_words(project, [each for each in project.documents.many(sorted(failed)) if each.pages], monitor)


def words_of(project: TruthAndAnswers, key: int) -> Pages | None:
    documents = project.documents.many([key])
    return known_words(project, documents[0]) if documents and documents[0].pages else None
