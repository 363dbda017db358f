"""Readers that agree against a label. Each counts by how often it agrees with this field's other labels."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evaluation.audit.clues import ABSENT, Clue, Clues, Rival, Spot, Subject, quoted, spot_of
from evaluation.audit.page import Sight
from evaluation.audit.slips import Difference, difference
from projects.project import Project
from schema.answers import Answer, Reading
from schema.compare import means_absent
from schema.fields import Schema
from schema.normalise import normalise
from schema.runs import Run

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


def reader_clues(project: Project, labels: Mapping[int, Sequence[Subject]], sights: Mapping[Spot, Sight]) -> Clues:
    votes: Votes = defaultdict(list)
    for spot, sight in sights.items():
        if sight.answer:
            votes[spot].append((RULES._replace(engine="text layer") if sight.from_text else RULES, sight.answer))
    schema = project.schema
    for run in project.runs:
        voter = _voter(run)
        for document_id, reading in project.runs.readings(run.id).items():
            for subject, rival in _answers(schema, labels.get(document_id, ()), reading):
                votes[spot_of(subject)].append((voter, rival))
    subjects = [subject for each in labels.values() for subject in each if spot_of(subject) in votes]
    answered, agreed = Counter[object](), Counter[object]()
    for subject in subjects:
        for voter, rival in votes[spot_of(subject)]:
            answered[voter, _column(subject)] += 1
            agreed[voter, _column(subject)] += rival.key == subject.key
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
            if not (subject.label.source == voter.name and rival.key == subject.key)
        ]
        for clue in _weighed(schema, subject, weighed, sights.get(spot, Sight())):
            yield spot, clue


def _column(subject: Subject) -> tuple[str, str]:
    return subject.slot.name, subject.slot.column


def _voter(run: Run) -> Voter:
    setup = run.setup
    own = f"{setup.reader} {setup.options.get('model') or setup.options.get('command') or run.name}"
    return Voter(run.name, *_MAKE_UP.get(setup.reader, (own, own)))


def _answers(schema: Schema, labels: Sequence[Subject], reading: Reading) -> Iterator[tuple[Subject, Rival]]:
    """No answer is no vote: readers miss much that is printed."""
    rows: dict[tuple[str, str], list[Subject]] = defaultdict(list)
    for subject in labels:
        if subject.slot.row:
            rows[subject.slot.name, subject.slot.row].append(subject)
        elif rival := _rival(schema, subject, reading.fields.get(subject.slot.name)):
            yield subject, rival
    for (table, _), cells in rows.items():
        said = [
            [(cell, rival) for cell in cells if (rival := _rival(schema, cell, row.get(cell.slot.column)))]
            for row in reading.tables.get(table, ())
        ]
        alike = [sum(cell.key == rival.key for cell, rival in row) for row in said]
        most = max(alike, default=0)
        if most and 2 * most >= len(cells) and (most == len(cells) or alike.count(most) == 1):
            yield from said[alike.index(most)]


def _rival(schema: Schema, subject: Subject, answer: Answer | None) -> Rival | None:
    if answer is None or answer.value is None:
        return None
    if subject.key == ABSENT and means_absent(schema, subject.field, answer.value, number=answer.number):
        return None
    value = normalise(schema, subject.field, answer.value, number=answer.number)
    return Rival(value.text, value.key, answer.places) if value.text and value.fits else None


def _weighed(schema: Schema, subject: Subject, votes: list[tuple[float, Voter, Rival]], sight: Sight) -> Iterator[Clue]:
    sides: dict[str, list[tuple[float, Voter, Rival]]] = defaultdict(list)
    for vote in sorted(votes, key=lambda vote: -vote[0]):
        sides[vote[2].key].append(vote)
    if backing := sides.pop(subject.key, None):
        yield Clue(-_SUPPORT * _strength(backing))
        if sight.clues and not sight.is_printed and any(voter.engine != RULES.engine for _, voter, _ in backing):
            yield Clue(_SLIP)  # another engine sees the value, so ours misread it
    if not sides:
        return
    against = max(sides.values(), key=_strength)
    weight, rival = _strength(against), against[0][2]
    is_contested = sight.contested and sight.answer is not None and sight.answer.key == rival.key
    gap = None
    if subject.label.value and subject.field.kind in ("text", "code"):
        gap = difference(subject.label.value, rival.value)
        rival = rival._replace(value=gap.mended, key=normalise(schema, subject.field, gap.mended).key)
    voters = [voter for _, voter, _ in against]
    if gap and _is_retyped(subject, gap, voters, sight):
        return
    if not sight.from_text and any(clue.rival and clue.rival.key == rival.key for clue in sight.clues):
        # The question is what is printed there. Each engine counts once, and ours has been heard already.
        engines = {voter.engine: worth for worth, voter, _ in reversed(against)}
        weight = sum(worth * _SHARED ** (engine == RULES.engine) for engine, worth in engines.items())
    elif is_contested or _is_only_its_extent(subject, rival, voters):
        weight *= _CONTESTED
    who_reads = _who_reads(voters)
    reason = f"{who_reads} {quoted(rival.value)}."
    if subject.key == ABSENT:
        reason = f"It is marked absent, but {reason}"
        weight = max(weight, 1.0) * (1 if subject.label.reason == "not_printed" else _CONTESTED)
    elif gap:
        reason = reason if gap.ours == subject.label.value else gap.said(who_reads)
        weight *= 1 if gap.digits or gap.others else _SHARED
    reason = reason[0].upper() + reason[1:]
    yield Clue(weight, reason if weight >= _ENOUGH_TO_SAY else "", rival)


def _is_retyped(subject: Subject, gap: Difference, voters: list[Voter], sight: Sight) -> bool:
    """The checker had our OCR's words before them, and typed a letter or two otherwise."""
    label, is_ours = subject.label, not sight.from_text and all(voter.engine == RULES.engine for voter in voters)
    return is_ours and label.origin == "typed" and label.checked and not gap.digits and gap.others <= _MOST_RETYPED


def _is_only_its_extent(subject: Subject, rival: Rival, voters: list[Voter]) -> bool:
    """Where a text ends is a project's own convention, which only a reader that its labels taught can know."""
    overlaps = subject.key != ABSENT and (subject.key in rival.key or rival.key in subject.key)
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
