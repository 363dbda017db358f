"""Readers that agree against a label. Each counts by how often it agrees with this field's other labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from projects.answer_locales import Habit, PageLocales
from projects.project import Project
from projects.review.audit import weights
from projects.review.audit.clues import AuditedLabel, Clue, Clues, LabelId, Rival, by_value, quoted
from projects.review.audit.misreading import Misreading, difference
from projects.review.audit.page import NO_EVIDENCE, PageEvidence
from projects.review.audit.votes import ReadingVotes, agrees
from projects.suggest.weighing.voters import RULES, SHARE_IF_ALIKE, Voter, strength, voter_of, worth
from schema.documents import Document
from schema.fields import Schema
from schema.locales import Locale
from schema.normalise import normalise
from schema.values.compare import compare, matches

_MOST_RETYPED = 2
"""How many letters a checker may have typed otherwise than our OCR read them, on purpose."""


class Vote(NamedTuple):
    weight: float
    voter: Voter
    rival: Rival
    """The value that it votes for, which may be the label's own."""


_Answers = dict[LabelId, list[tuple[Voter, Rival]]]


def reader_clues(
    project: Project,
    documents: Mapping[int, Document],
    labels: Mapping[int, Sequence[AuditedLabel]],
    evidence: Mapping[LabelId, PageEvidence],
    locales: Mapping[int, Locale],
) -> Clues:
    """Yields the clues that the rules and every run give, for and against the labels."""
    schema = project.schema
    subjects = list(chain.from_iterable(labels.values()))
    answers: _Answers = defaultdict(list)
    for subject, voter, rival in chain(_of_rules(subjects, evidence), _of_runs(project, documents, labels, locales)):
        answers[subject.id].append((voter, rival))
    worths = _worth_of_voters(subjects, answers)
    for subject in subjects:
        # A label that was accepted from a reader shows what that reader is worth, but gets no second opinion from it.
        votes = [
            Vote(worths[voter, subject.column], voter, rival)
            for voter, rival in answers[subject.id]
            if not (voter.name in subject.label.sources and agrees(subject, rival))
        ]
        for clue in _clues_from(schema, subject, votes, evidence.get(subject.id, NO_EVIDENCE)):
            yield subject.id, clue


def _of_rules(
    subjects: Sequence[AuditedLabel], evidence: Mapping[LabelId, PageEvidence]
) -> Iterator[tuple[AuditedLabel, Voter, Rival]]:
    for subject in subjects:
        page = evidence.get(subject.id, NO_EVIDENCE)
        if page.answer and compare(page.answer.read, subject.value) != "undecided":
            voter = RULES._replace(engine="text layer") if page.from_text else RULES
            yield subject, voter, page.answer


def _of_runs(
    project: Project,
    documents: Mapping[int, Document],
    labels: Mapping[int, Sequence[AuditedLabel]],
    locales: Mapping[int, Locale],
) -> Iterator[tuple[AuditedLabel, Voter, Rival]]:
    schema = project.schema
    pages = PageLocales(project, may_read=False)
    for run in project.runs:
        voter = voter_of(run)
        habit = Habit.of_run(project, run.id)
        for document_id, reading in project.runs.readings(run.id).items():
            if document_id in documents:
                votes = ReadingVotes(schema, documents[document_id], locales[document_id], pages, reading, habit)
                for subject, rival in votes.on(labels[document_id]):
                    yield subject, voter, rival


def _worth_of_voters(subjects: Sequence[AuditedLabel], answers: _Answers) -> dict[object, float]:
    """Returns the weight of each voter's vote on each column.

    A reader that misses one label in ten makes an error ten times likelier where it disagrees.
    """
    answered: Counter[object] = Counter()
    missed: Counter[object] = Counter()
    for subject in subjects:
        for voter, rival in answers[subject.id]:
            answered[voter, subject.column] += 1
            if not agrees(subject, rival):
                missed[voter, subject.column] += 1
    return {
        key: min(worth((missed[key] + 1) / (count + 4)), weights.MOST_FOR_A_READER) for key, count in answered.items()
    }


def _clues_from(schema: Schema, subject: AuditedLabel, votes: list[Vote], page: PageEvidence) -> Iterator[Clue]:
    """Yields the clues of the votes for a label, and that of the strongest side against it."""
    votes = sorted(votes, key=lambda vote: -vote.weight)
    if backing := [vote for vote in votes if agrees(subject, vote.rival)]:
        yield from _backing_clues(backing, page)
    sides = by_value((vote for vote in votes if not agrees(subject, vote.rival)), lambda vote: vote.rival.read)
    if sides and (clue := _clue_against(schema, subject, max(sides, key=_strength), page)):
        yield clue


def _backing_clues(backing: list[Vote], page: PageEvidence) -> Iterator[Clue]:
    yield Clue(-weights.SHARE_IF_BACKING * _strength(backing))
    ocr_differs = page.clues and not (page.is_printed or page.from_text)
    if ocr_differs and any(vote.voter.engine != RULES.engine for vote in backing):
        yield Clue(weights.OUR_OCR_SLIPPED)


def _clue_against(schema: Schema, subject: AuditedLabel, against: list[Vote], page: PageEvidence) -> Clue | None:
    """Returns the clue of votes that agree on another value, unless the checker has seen and mended that reading."""
    rival = against[0].rival
    voters = [vote.voter for vote in against]
    misreading = None
    if subject.label.value and subject.field.kind in ("text", "code", "iban"):
        misreading = difference(subject.label.value, rival.value)
        if _is_retyped(subject, misreading, voters, page):
            return None
        rival = rival._replace(value=misreading.mended, read=normalise(schema, subject.field, misreading.mended))
    weight = _weight_against(subject, against, rival, page)
    if subject.is_absent:
        weight = max(weight, weights.LEAST_AGAINST_ABSENCE)
        if subject.label.reason != "not_printed":
            weight *= weights.SHARE_IF_EXPLAINED
    elif misreading and not (misreading.digits or misreading.others):
        weight *= weights.SHARE_IF_LOOKALIKES
    reason = _reason(subject, voters, rival, misreading) if weight >= weights.TO_GIVE_A_REASON else ""
    return Clue(weight, reason, rival, is_second_look=any(voter.engine != RULES.engine for voter in voters))


def _weight_against(subject: AuditedLabel, against: list[Vote], rival: Rival, page: PageEvidence) -> float:
    if not page.from_text and any(clue.rival and matches(clue.rival.read, rival.read) for clue in page.clues):
        return _strength_of_engines(against)
    is_contested = page.contested and page.answer is not None and matches(page.answer.read, against[0].rival.read)
    if is_contested or _is_only_its_extent(subject, rival, against):
        return _strength(against) * weights.SHARE_IF_CONTESTED
    return _strength(against)


def _is_retyped(subject: AuditedLabel, misreading: Misreading, voters: list[Voter], page: PageEvidence) -> bool:
    """Returns whether the checker had our OCR's words before them, and typed a letter or two otherwise."""
    is_our_ocr = not page.from_text and all(voter.engine == RULES.engine for voter in voters)
    is_slight = not misreading.digits and misreading.others <= _MOST_RETYPED
    return is_our_ocr and is_slight and subject.label.origin == "typed" and subject.label.checked


def _is_only_its_extent(subject: AuditedLabel, rival: Rival, against: list[Vote]) -> bool:
    """Returns whether untaught readers differ only in where a text ends, which is a project's own convention."""
    ours, theirs = subject.value.key, rival.read.key
    overlaps = not subject.is_absent and (ours in theirs or theirs in ours)
    return subject.field.kind == "text" and overlaps and all(vote.voter.chooser != "learned" for vote in against)


def _reason(subject: AuditedLabel, voters: list[Voter], rival: Rival, misreading: Misreading | None) -> str:
    who_reads = _who_reads(voters)
    if subject.is_absent:
        return f"It is marked absent, but {who_reads} {quoted(rival.value)}."
    who_reads = who_reads[0].upper() + who_reads[1:]
    if misreading and misreading.ours != subject.label.value:
        return misreading.sentence(who_reads)
    return f"{who_reads} {quoted(rival.value)}."


def _who_reads(voters: list[Voter]) -> str:
    """Returns a phrase such as "the run ocr reads", with one name for each witness."""
    witnesses: dict[tuple[str, str], Voter] = {}
    for voter in sorted(voters, key=lambda voter: voter.name != RULES.name):
        witnesses.setdefault(voter.make_up, voter)
    names = [voter.name for voter in witnesses.values() if voter.name != RULES.name]
    if not names:
        return f"{RULES.name} read"
    runs = f"the run {names[0]}" if len(names) == 1 else f"the runs {', '.join(names)}"
    if len(names) < len(witnesses):
        return f"{RULES.name} and {runs} read"
    return f"{runs} reads" if len(names) == 1 else f"{runs} read"


def _strength(votes: list[Vote]) -> float:
    return strength((vote.weight, vote.voter) for vote in votes)


def _strength_of_engines(votes: list[Vote]) -> float:
    """Adds up votes on what is printed at a place. Each engine counts once, and ours has been heard already."""
    heaviest = {vote.voter.engine: vote.weight for vote in reversed(votes)}
    if RULES.engine in heaviest:
        heaviest[RULES.engine] *= SHARE_IF_ALIKE
    return sum(heaviest.values())
