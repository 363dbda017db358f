"""Comparing a project's runs."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from evaluation.comparing import cautions
from evaluation.comparing.comparison import Comparison
from evaluation.comparing.counted import is_counted, on_common_fields
from evaluation.comparing.review import confidence
from evaluation.comparing.standings import Standing, StandingCounts, ranked
from evaluation.runs.figures import Timing
from evaluation.scoring.loading import RunScorer, scorer_for
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.scores import Scores
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.documents import DocumentType
from schema.errors import Refusal
from schema.runs import Run
from schema.wording import plural

_PDFS: tuple[DocumentType, ...] = ("digital_pdf", "scan_pdf", "mixed_pdf")
_Confidences = dict[int, tuple[DocumentScore, float | None]]


def compare_runs(project: TruthAndAnswers, names: Sequence[str] = (), monitor: Monitor | None = None) -> Comparison:
    """Compares these runs, or all. The first is the one that the others are held against."""
    return Comparer(project).compare(names, monitor)


class Comparer:
    """Keeps the runs' scores, so that comparing again after a mended label scores only that document."""

    def __init__(self, project: TruthAndAnswers) -> None:
        self._project = project
        self._scorers: dict[str, RunScorer] = {}
        self._timings: dict[str, tuple[Run, Timing]] = {}
        self._confidences: dict[str, _Confidences] = {}
        self._lock = threading.Lock()

    def compare(
        self, names: Sequence[str] = (), monitor: Monitor | None = None, at_hand: Mapping[str, Scores] | None = None
    ) -> Comparison:
        """Compares these runs, or all. A run whose scores are `at_hand` is not scored a second time."""
        names = list(names) or self._project.runs.names()
        if not names:
            raise Refusal("There are no runs to compare. Run a reader first.")
        runs = [self._project.runs.get(name) for name in dict.fromkeys(names)]
        with self._lock:
            scores = self._current(runs, at_hand or {}, monitor or Monitor())
            standings = self._standings(runs, scores)
            warnings = list(filter(None, self._warnings(standings)))
            warnings += cautions.scoring_warnings(scores)
            everything = {name: dict(each.documents) for name, each in scores.items()}
        return Comparison(names, ranked(standings), warnings, everything)

    def _standings(self, runs: Sequence[Run], scores: Mapping[str, Scores]) -> list[Standing]:
        """Returns each run's standing on the documents and fields that all of them share, as yet unranked."""
        counted = [_counted_documents(scores[run.name]) for run in runs]
        shared = _shared_documents(counted)
        self._confidences = {run.name: self._confidences.get(run.name, {}) for run in runs}
        standings = []
        alike: dict[StandingCounts, StandingCounts] = {}
        for at, run in enumerate(runs):
            schema = scores[run.name].schema
            documents = [by_run[at] for by_run in shared]
            counts = [alike.setdefault(each, each) for each in map(StandingCounts.of, documents)]
            sure = partial(_confidence, self._confidences[run.name])
            standings.append(Standing(run, schema, documents, counts, len(counted[at]), self._timing(run), sure))
        return standings

    def _current(self, runs: Sequence[Run], at_hand: Mapping[str, Scores], monitor: Monitor) -> dict[str, Scores]:
        """Returns each run's scores as they are now, and forgets the other runs."""
        names = [run.name for run in runs if run.name not in at_hand]
        self._scorers = {name: self._scorers[name] for name in names if name in self._scorers}
        for done, name in enumerate(names):
            monitor.report(done, len(names), f"Scoring {name}")
            monitor.stop_if_cancelled()
            if name not in self._scorers:
                self._scorers[name] = scorer_for(self._project, name, monitor=monitor)
        for scorer in self._scorers.values():
            scorer.refresh()
        return {run.name: at_hand.get(run.name) or self._scorers[run.name].scores for run in runs}

    def _timing(self, run: Run) -> Timing:
        if run.name not in self._timings or self._timings[run.name][0] != run:
            self._timings[run.name] = run, Timing.of(run, self._project.runs.requests(run.id, raw=False))
        return self._timings[run.name][1]

    def _warnings(self, standings: Sequence[Standing]) -> Iterator[str | None]:
        project = self._project
        runs = [each.run for each in standings]
        shared = {document.subject.key for document in standings[0].documents}
        all_runs = list(project.runs)
        accepted = project.labels.accepted()
        for standing in ranked(standings):
            documents = {each.subject.key: each for each in standing.documents}
            yield cautions.own_labels_warning(standing.run, documents, accepted, all_runs)
        yield from cautions.coverage_warnings(standings)
        yield from cautions.asked_warnings(standings)
        first, last = min(runs, key=lambda run: run.started), max(runs, key=lambda run: run.started)
        if changed := shared.intersection(project.labels.changed_between(first.started, last.started)):
            yield (
                f"The runs were made against different truth: the labels of {plural(len(changed), 'document')} changed "
                f"between {first.name} and {last.name}. All are scored on the labels as they are now."
            )
        if any(each.subject.type in _PDFS for each in standings[0].documents):
            yield cautions.input_warning(runs)
        yield cautions.saturation_warning(standings)


def _confidence(known: _Confidences, document: DocumentScore) -> float | None:
    """Returns the document's confidence, for which its answers are fetched only if it has been scored anew."""
    key = document.subject.key
    if key not in known or known[key][0] is not document:
        known[key] = document, confidence(document)
    return known[key][1]


def _counted_documents(scores: Scores) -> dict[int, DocumentScore]:
    return {key: document for key, document in scores.documents.items() if is_counted(document)}


def _shared_documents(by_run: Sequence[dict[int, DocumentScore]]) -> list[Sequence[DocumentScore]]:
    """Returns each run's score of each document that all of them have, on what all of them were asked."""
    shared = [key for key in by_run[0] if all(key in documents for documents in by_run[1:])]
    return [on_common_fields([documents[key] for documents in by_run]) for key in shared]
