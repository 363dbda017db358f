"""What makes a score or a comparison less than it seems."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from evaluation.comparing.cells import CELLS
from evaluation.comparing.standings import Standing, StandingCounts
from evaluation.scoring.intervals import SMALL, percent
from evaluation.scoring.outcomes import SCORED, DocumentScore
from evaluation.scoring.scores import Scores
from projects.formats.answers.storing import IMPORTED
from projects.truth_and_answers import TruthAndAnswers
from schema.labels import Accepted
from schema.runs import Run
from schema.wording import plural, some

SATURATED = 0.95


def self_scoring_warning(run: Run, scores: Scores, project: TruthAndAnswers | None = None) -> str | None:
    """Returns a warning if the run is scored on labels that were accepted from its own suggestions.

    With the project it is far quicker, and what was accepted from another run of the same reader counts too.
    """
    if project is not None:
        return own_labels_warning(run, scores.documents, project.labels.accepted(), project.runs)
    accepted = [each for key, document in scores.documents.items() for each in document.truth.accepted(key)]
    return own_labels_warning(run, scores.documents, accepted, ())


def own_labels_warning(
    run: Run, documents: Mapping[int, DocumentScore], accepted: Iterable[Accepted], runs: Iterable[Run]
) -> str | None:
    scored = [each for each in accepted if each.document_id in documents and _is_scored(each, documents)]
    own_sources = _own_sources(run, runs) if scored else set()
    own = [each for each in scored if own_sources.intersection(each.sources)]
    if not own:
        return None
    names = sorted(own_sources.intersection(source for each in own for source in each.sources))
    return (
        f"{run.name} is scored on labels accepted from its own suggestions ({some(names)}): "
        f"{_how_many(own, documents)}. A mistake that the checker let pass counts as correct, so it may look better "
        "than it is."
    )


def _is_scored(accepted: Accepted, documents: Mapping[int, DocumentScore]) -> bool:
    document, name = documents[accepted.document_id], accepted.name
    if verdict := document.verdicts.get(name):
        return verdict.outcome in SCORED
    is_answered = document.scored and document.error is None and name not in document.inputs.unasked.names
    return is_answered and document.schema.table(name) is not None


def _how_many(accepted: Sequence[Accepted], documents: Mapping[int, DocumentScore]) -> str:
    fields = sum(each.name in documents[each.document_id].verdicts for each in accepted)
    cells = sum(each.values for each in accepted) - fields
    total = sum(verdict.outcome in SCORED for each in documents.values() for verdict in each.verdicts.values())
    parts = [f"{fields:,} of {total:,}"] if fields else []
    if cells:
        parts.append(f"{plural(cells, 'value')} in tables")
    return ", and ".join(parts)


def _own_sources(run: Run, runs: Iterable[Run]) -> set[str]:
    from evaluation.readers.combined import CombinedReader
    from evaluation.readers.learned import LearnedReader
    from evaluation.readers.registry import READERS
    from evaluation.readers.words_reader import WordsReader

    setup = run.setup
    reader = READERS.get(run.setup.reader)
    sources = {run.name}
    if setup.reader != IMPORTED:
        sources.update(
            each.name for each in runs if (each.setup.reader, each.setup.options) == (setup.reader, setup.options)
        )
    if isinstance(reader, WordsReader | CombinedReader | LearnedReader):
        sources.add("rules")
    if isinstance(reader, LearnedReader):
        sources.add(reader.name)
    return sources


def coverage_warnings(standings: Sequence[Standing]) -> Iterator[str]:
    """Yields warnings on runs that differ in their documents or are incomplete, and on a set that is too small."""
    shared = len(standings[0].documents)
    if any(each.covered != shared for each in standings):
        covered = ", ".join(f"{each.name} {each.covered:,}" for each in standings)
        rest = f"Every figure here is for the {shared:,} that they share." if shared else "They share none."
        yield f"The runs cover different documents ({covered}). {rest}"
    elif not shared:
        yield "Nothing to compare: no document has both a checked label and an answer."
    for run in (each.run for each in standings):
        if run.state != "complete":
            yield f"{run.name} is incomplete: it has read {run.finished:,} of {plural(run.planned, 'document')}."
    yield from _size_warnings(standings[0].counts)


def _size_warnings(counts: StandingCounts) -> Iterator[str]:
    judged = counts.judged
    if not judged and (counts.printed or counts.absent):
        yield "No document is fully checked and asked of every run, so fields are ranked by the values right."
    elif 0 < judged < SMALL:
        yield f"A small set: the order rests on {plural(judged, 'fully checked document')}, and may change with more."


def asked_warnings(standings: Sequence[Standing]) -> Iterator[str]:
    """Yields a warning for each run with nothing under a name that others answer, as it may never have been asked."""
    answered = [_answered_names(standing) for standing in standings]
    by_any = set().union(*answered)
    expected = [name for name in _scored_names(standings[0]) if name in by_any]
    for standing, names in zip(standings, answered, strict=True):
        unasked = [name for name in expected if name not in names]
        if names and unasked:
            yield (
                f"The runs may have been asked for different truth: {standing.name} has nothing under {some(unasked)}, "
                "which counts as no value. If its reader was not asked for that, run it again."
            )


def _answered_names(standing: Standing) -> set[str]:
    return set().union(*(document.spellings for document in standing.documents))


def _scored_names(standing: Standing) -> list[str]:
    names = []
    for document in standing.documents:
        names += [name for name, verdict in document.verdicts.items() if verdict.outcome in SCORED]
    return list(dict.fromkeys(names))


def scoring_warnings(scores: Mapping[str, Scores]) -> list[str]:
    """Returns each warning of the runs' scores once, after the runs that it is about unless that is all of them."""
    runs = defaultdict(list)
    for name, own in scores.items():
        for warning in own.warnings:
            runs[warning].append(name)
    return [warning if len(names) == len(scores) else f"{some(names)}: {warning}" for warning, names in runs.items()]


def input_warning(runs: Iterable[Run]) -> str | None:
    """Returns a warning if the runs were given the PDFs of a set in different forms."""
    given = defaultdict(list)
    for run in runs:
        if kind := run.setup.input or _usual_input(run):
            given["the PDF itself" if kind == "pdf" else f"page images at {run.setup.dpi} DPI"].append(run.name)
    if len(given) < 2:
        return None
    return "The inputs differ: " + "; ".join(f"{some(names)} got {what}" for what, names in given.items()) + "."


def _usual_input(run: Run) -> str | None:
    from evaluation.readers.learned import LearnedReader
    from evaluation.readers.registry import READERS

    reader = READERS.get(run.setup.reader)
    if isinstance(reader, LearnedReader):
        return "pdf"
    return reader.inputs[0] if reader else None


def saturation_warning(standings: Sequence[Standing]) -> str | None:
    """Returns a warning if a run is right on nearly all. Correct absences don't count, or a sparse set looks solved."""
    rights = [(_right_share(each), each.name) for each in standings]
    right, name = max(rights, key=lambda each: each[0])
    if right < SATURATED:
        return None
    said = f"{name} is right on {percent(right)} of its values"
    return f"This set no longer separates readers: {said}. Add harder documents."


def _right_share(standing: Standing) -> float:
    """Returns the share that is right of the fields or of the cells, whichever is lower."""
    counts = standing.counts
    cells = standing.tables.count(CELLS)
    ratios = (counts.correct, counts.printed + counts.invented), (cells.right, cells.true + cells.extra)
    return min((right / tried for right, tried in ratios if tried), default=0)
