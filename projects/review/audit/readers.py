"""Readers that agree against a label. Each counts by how often it agrees with this field's other labels."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from projects.answer_locales import Habit, PageLocales
from projects.project import Project
from projects.review.audit.clues import AuditedLabel, Clue, Clues, Rival, Spot, by_value, quoted, spot_of
from projects.review.audit.page import PageEvidence
from projects.review.audit.slips import Misreading, difference
from projects.review.audit.votes import Ballots, agrees
from schema.documents import Document
from schema.fields import Schema
from schema.locales import Locale
from schema.normalise import normalise
from schema.runs import Run
from schema.values.compare import compare, matches

_MOST_WEIGHT = 3.0
_SHARED = 0.35
"""How much of a vote is new when an earlier voter has its engine, or its way of choosing."""
_SUPPORT = 0.5
_CONTESTED = 0.4
_SLIP = -2.0
_ENOUGH_TO_SAY = 0.3
_MOST_RETYPED = 2


class Voter(NamedTuple):
    name: str
    engine: str
    """What turns the page into text."""
    chooser: str
    """What picks the value from the text."""


RULES = Voter("our rules", "rapidocr", "rules")
_MAKE_UP = {
    "text": ("text layer", "rules"),
    "ocr": ("rapidocr", "rules"),
    "ocr_prepared": ("rapidocr", "rules"),
    "combined": ("rapidocr", "rules"),
    "ocr-v4": ("rapidocr v4", "rules"),
    "tesseract": ("tesseract", "rules"),
    "learned": ("rapidocr", "learned"),
}
Votes = dict[Spot, list[tuple[Voter, Rival]]]


def reader_clues(
    project: Project,
    documents: Mapping[int, Document],
    labels: Mapping[int, Sequence[AuditedLabel]],
    sights: Mapping[Spot, PageEvidence],
    locales: Mapping[int, Locale],
) -> Clues:
    votes: Votes = defaultdict(list)
    for subject in (subject for each in labels.values() for subject in each):
        sight = sights.get(spot_of(subject), PageEvidence())
        if sight.answer and compare(sight.answer.read, subject.value) != "undecided":
            voter = RULES._replace(engine="text layer") if sight.from_text else RULES
            votes[spot_of(subject)].append((voter, sight.answer))
    schema, pages = project.schema, PageLocales(project, may_read=False)
    for run in project.runs:
        voter, habit = _voter(run), Habit.of_run(project, run.id)
        for document_id, reading in project.runs.readings(run.id).items():
            if document_id in documents:
                ballots = Ballots(schema, documents[document_id], locales[document_id], pages, reading, habit)
                for subject, rival in ballots.on(labels[document_id]):
                    votes[spot_of(subject)].append((voter, rival))
    subjects = [subject for each in labels.values() for subject in each if spot_of(subject) in votes]
    answered, agreed = Counter[object](), Counter[object]()
    for subject in subjects:
        for voter, rival in votes[spot_of(subject)]:
            answered[voter, _column(subject)] += 1
            agreed[voter, _column(subject)] += agrees(subject, rival)
    # A reader that misses one label in ten makes an error ten times likelier where it disagrees.
    worth = {
        key: min(-math.log((count - agreed[key] + 1) / (count + 4)), _MOST_WEIGHT) for key, count in answered.items()
    }
    for subject in subjects:
        spot = spot_of(subject)
        # A label that was accepted from a reader shows what that reader is worth, but gets no second opinion from it.
        weighed = [
            (worth[voter, _column(subject)], voter, rival)
            for voter, rival in votes[spot]
            if not (subject.label.source == voter.name and agrees(subject, rival))
        ]
        for clue in _weighed(schema, subject, weighed, sights.get(spot, PageEvidence())):
            yield spot, clue


def _column(subject: AuditedLabel) -> tuple[str, str]:
    return subject.slot.name, subject.slot.column


def _voter(run: Run) -> Voter:
    setup = run.setup
    own = f"{setup.reader} {setup.options.get('model') or setup.options.get('command') or run.name}"
    return Voter(run.name, *_MAKE_UP.get(setup.reader, (own, own)))


def _weighed(
    schema: Schema, subject: AuditedLabel, votes: list[tuple[float, Voter, Rival]], sight: PageEvidence
) -> Iterator[Clue]:
    votes = sorted(votes, key=lambda vote: -vote[0])
    sides = by_value((vote for vote in votes if not agrees(subject, vote[2])), lambda vote: vote[2].read)
    if backing := [vote for vote in votes if agrees(subject, vote[2])]:
        yield Clue(-_SUPPORT * _strength(backing))
        if sight.clues and not sight.is_printed and any(voter.engine != RULES.engine for _, voter, _ in backing):
            yield Clue(_SLIP)  # another engine sees the value, so ours misread it
    if not sides:
        return
    against = max(sides, key=_strength)
    weight, rival = _strength(against), against[0][2]
    is_contested = sight.contested and sight.answer is not None and matches(sight.answer.read, rival.read)
    gap = None
    if subject.label.value and subject.field.kind in ("text", "code"):
        gap = difference(subject.label.value, rival.value)
        rival = rival._replace(value=gap.mended, read=normalise(schema, subject.field, gap.mended))
    voters = [voter for _, voter, _ in against]
    if gap and _is_retyped(subject, gap, voters, sight):
        return
    if not sight.from_text and any(clue.rival and matches(clue.rival.read, rival.read) for clue in sight.clues):
        # The question is what is printed there. Each engine counts once, and ours has been heard already.
        engines = {voter.engine: worth for worth, voter, _ in reversed(against)}
        weight = sum(worth * _SHARED ** (engine == RULES.engine) for engine, worth in engines.items())
    elif is_contested or _is_only_its_extent(subject, rival, voters):
        weight *= _CONTESTED
    who_reads = _who_reads(voters)
    reason = f"{who_reads} {quoted(rival.value)}."
    if subject.is_absent:
        reason = f"It is marked absent, but {reason}"
        weight = max(weight, 1.0) * (1 if subject.label.reason == "not_printed" else _CONTESTED)
    elif gap:
        reason = reason if gap.ours == subject.label.value else gap.said(who_reads)
        weight *= 1 if gap.digits or gap.others else _SHARED
    reason = reason[0].upper() + reason[1:]
    yield Clue(weight, reason if weight >= _ENOUGH_TO_SAY else "", rival)


def _is_retyped(subject: AuditedLabel, gap: Misreading, voters: list[Voter], sight: PageEvidence) -> bool:
    """The checker had our OCR's words before them, and typed a letter or two otherwise."""
    label, is_ours = subject.label, not sight.from_text and all(voter.engine == RULES.engine for voter in voters)
    return is_ours and label.origin == "typed" and label.checked and not gap.digits and gap.others <= _MOST_RETYPED


def _is_only_its_extent(subject: AuditedLabel, rival: Rival, voters: list[Voter]) -> bool:
    """Where a text ends is a project's own convention, which only a reader that its labels taught can know."""
    ours, theirs = subject.value.key, rival.read.key
    overlaps = not subject.is_absent and (ours in theirs or theirs in ours)
    return subject.field.kind == "text" and overlaps and all(voter.chooser != "learned" for voter in voters)


def _who_reads(voters: list[Voter]) -> str:
    """Those with the same engine and way of choosing are one witness, and get one name."""
    witnesses: dict[tuple[str, str], Voter] = {}
    for voter in sorted(voters, key=lambda voter: voter.name != RULES.name):
        witnesses.setdefault(voter[1:], voter)
    voters = list(witnesses.values())
    names = [voter.name for voter in voters if voter.name != RULES.name]
    runs = f"the run{'s' * (len(names) > 1)} {', '.join(names)}"
    if len(names) == len(voters):
        return f"{runs} read{'s' * (len(names) == 1)}"
    return f"{RULES.name} and {runs} read" if names else f"{RULES.name} read"


def _strength(votes: list[tuple[float, Voter, Rival]]) -> float:
    total, engines, choosers = 0.0, Counter[str](), Counter[str]()
    heard = set()
    for weight, voter, _ in votes:
        if voter[1:] not in heard:
            heard.add(voter[1:])
            total += weight * _SHARED ** bool(engines[voter.engine]) * _SHARED ** bool(choosers[voter.chooser])
            engines[voter.engine] += 1
            choosers[voter.chooser] += 1
    return total
