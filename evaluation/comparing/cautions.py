"""What makes a score or a comparison less than it seems."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from evaluation.comparing.cells import CELLS
from evaluation.comparing.standings import Standing
from evaluation.scoring.intervals import SMALL, percent
from evaluation.scoring.outcomes import SCORED, DocumentScore
from evaluation.scoring.scores import Scores
from projects.answer_locales import DocumentKey
from projects.formats.answers.storing import IMPORTED
from projects.truth_and_answers import TruthAndAnswers
from schema.runs import Run
from schema.wording import plural, some

SATURATED = 0.95
Accepted = Iterable[tuple[DocumentKey, str, str]]
"""Labels that were accepted from a suggestion: each one's document, name and source."""


def self_scoring_warning(run: Run, scores: Scores, project: TruthAndAnswers | None = None) -> str | None:
    """With the project it is far quicker, and what was accepted from another run of the same reader counts too."""
    if project is not None:
        return own_labels_warning(run, scores.documents, project.labels.accepted(), project.runs)
    accepted = [
        (key, name, label.source or "")
        for key, document in scores.documents.items()
        for name, label in document.truth.fields.items()
        if label.origin == "accepted"
    ]
    return own_labels_warning(run, scores.documents, accepted, ())


def own_labels_warning(
    run: Run, documents: Mapping[DocumentKey, DocumentScore], accepted: Accepted, runs: Iterable[Run]
) -> str | None:
    scored = Counter(
        source
        for key, name, source in accepted
        if key in documents and (verdict := documents[key].verdicts.get(name)) and verdict.outcome in SCORED
    )
    own = sorted(_own_sources(run, runs).intersection(scored)) if scored else []
    if not own:
        return None
    total = sum(verdict.outcome in SCORED for each in documents.values() for verdict in each.verdicts.values())
    return (
        f"{run.name} is scored on labels accepted from its own suggestions ({some(own)}): "
        f"{sum(scored[source] for source in own):,} of {total:,}. A mistake that the checker let pass counts as "
        "correct, so it may look better than it is."
    )


def _own_sources(run: Run, runs: Iterable[Run]) -> set[str]:
    from evaluation.readers.combined import CombinedReader
    from evaluation.readers.learned import LearnedReader
    from evaluation.readers.registry import READERS
    from evaluation.readers.words_reader import WordsReader

    setup, reader = run.setup, READERS.get(run.setup.reader)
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
    shared = len(standings[0].documents)
    if any(each.covered != shared for each in standings):
        covered = ", ".join(f"{each.name} {each.covered:,}" for each in standings)
        rest = f"Every figure here is for the {shared:,} that they share." if shared else "They share none."
        yield f"The runs cover different documents ({covered}). {rest}"
    elif not shared:
        yield "Nothing to compare: no document has both a checked label and an answer."
    for run in (each.run for each in standings if each.run.state != "complete"):
        yield f"{run.name} is incomplete: it has read {run.finished:,} of {plural(run.planned, 'document')}."
    judged = standings[0].tally.judged
    if shared and not judged:
        if standings[0].tally.printed or standings[0].tally.absent:
            yield "No document is fully checked and asked of every run, so fields are ranked by the values right."
    elif 0 < judged < SMALL:
        yield f"A small set: the order rests on {plural(judged, 'fully checked document')}, and may change with more."


def asked_warnings(standings: Sequence[Standing]) -> Iterator[str]:
    """For a run that holds nothing under a name that the schema had: an imported one may never have been asked."""
    answered = [{name for document in each.documents for name in document.spellings} for each in standings]
    scored = {
        name: None
        for document in standings[0].documents
        for name, verdict in document.verdicts.items()
        if verdict.outcome in SCORED
    }
    by_any = set().union(*answered)
    for standing, names in zip(standings, answered, strict=True):
        if names and (unasked := [name for name in scored if name in by_any and name not in names]):
            yield (
                f"The runs may have been asked for different truth: {standing.name} has nothing under {some(unasked)}, "
                "which counts as no value. If its reader was not asked for that, run it again."
            )


def scoring_warnings(scores: Mapping[str, Scores]) -> list[str]:
    """Each said once, after the runs that it is about unless that is all of them."""
    runs = defaultdict(list)
    for name, own in scores.items():
        for warning in own.warnings:
            runs[warning].append(name)
    return [warning if len(names) == len(scores) else f"{some(names)}: {warning}" for warning, names in runs.items()]


def input_warning(runs: Iterable[Run]) -> str | None:
    """For a set with PDFs in it."""
    from evaluation.readers.learned import LearnedReader
    from evaluation.readers.registry import READERS

    given = defaultdict(list)
    for run in runs:
        reader = READERS.get(run.setup.reader)
        usual = "pdf" if isinstance(reader, LearnedReader) else reader.inputs[0] if reader else None
        if kind := run.setup.input or usual:
            given["the PDF itself" if kind == "pdf" else f"page images at {run.setup.dpi} DPI"].append(run.name)
    if len(given) < 2:
        return None
    return "The inputs differ: " + "; ".join(f"{some(names)} got {what}" for what, names in given.items()) + "."


def saturation_warning(standings: Sequence[Standing]) -> str | None:
    """Values that are absent and left so are not counted, or a sparse schema would look solved."""
    rights = [(_right_share(each), each.name) for each in standings]
    right, name = max(rights, key=lambda each: each[0])
    if right < SATURATED:
        return None
    said = f"{name} is right on {percent(right)} of its values"
    return f"This set no longer separates readers: {said}. Add harder documents."


def _right_share(standing: Standing) -> float:
    """Of the fields or of the cells, whichever is lower."""
    tally, cells = standing.tally, standing.tables.count(CELLS)
    ratios = (tally.correct, tally.printed + tally.invented), (cells.right, cells.true + cells.extra)
    return min((right / tried for right, tried in ratios if tried), default=0)
