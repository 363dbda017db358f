"""Readers that agree against a label. Each counts by how often it agrees with this field's other labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from projects.answer_locales import Habit, PageLocales
from projects.project import Project
from projects.review.audit.evidence import weights
from projects.review.audit.evidence.clues import AuditedLabel, Clue, Clues, Rival, by_value, quoted
from projects.review.audit.evidence.misreading import Misreading, difference
from projects.review.audit.evidence.page import NO_EVIDENCE, DocumentEvidence, PageEvidence
from projects.review.audit.evidence.votes import ReadingVotes, agrees
from projects.suggest.weighing.voters import RULES, SHARE_IF_ALIKE, Voter, strength, voter_of, worth
from schema.documents import Document
from schema.fields import Schema
from schema.labels import Slot
from schema.normalise import normalise
from schema.values.compare import compare, matches

_MOST_RETYPED = 2
"""How many letters a checker may have typed otherwise than our OCR read them, on purpose."""
_Column = tuple[str, str]
_Voted = Iterator[tuple[AuditedLabel, Voter, Rival]]


class Vote(NamedTuple):
    weight: float
    voter: Voter
    rival: Rival


class Answers(NamedTuple):
    """What the rules and the runs say of one label."""

    backers: tuple[Voter, ...]
    against: tuple[tuple[Voter, Rival], ...]
    sources: tuple[str, ...]
    """The readers that the label was accepted from. It shows what they are worth, but they are no second opinion."""


class Voters:
    """The rules and a project's runs."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._schema = project.schema
        self.runs = {run.id: voter_of(run) for run in project.runs}
        self._habits = {run_id: Habit.of_run(project, run_id) for run_id in self.runs}

    def answers(
        self, document: Document, labels: Sequence[AuditedLabel], evidence: DocumentEvidence
    ) -> dict[Slot, Answers]:
        votes: dict[Slot, list[tuple[Voter, Rival]]] = defaultdict(list)
        for subject, voter, rival in chain(_of_rules(labels, evidence), self._of_runs(document, labels, evidence)):
            votes[subject.slot].append((voter, rival))
        return {subject.slot: _sorted_out(subject, votes[subject.slot]) for subject in labels if subject.slot in votes}

    def _of_runs(self, document: Document, labels: Sequence[AuditedLabel], evidence: DocumentEvidence) -> _Voted:
        pages = PageLocales(self._project, may_read=False)
        for run_id, voter in self.runs.items():
            if reading := self._project.runs.reading(run_id, document.id):
                votes = ReadingVotes(self._schema, document, evidence.locale, pages, reading, self._habits[run_id])
                yield from ((subject, voter, rival) for subject, rival in votes.on(labels))


def _of_rules(labels: Sequence[AuditedLabel], evidence: DocumentEvidence) -> _Voted:
    for subject in labels:
        page = evidence.labels.get(subject.slot, NO_EVIDENCE)
        if page.answer and compare(page.answer.read, subject.value) != "undecided":
            voter = RULES._replace(engine="text layer") if page.from_text else RULES
            yield subject, voter, page.answer


def _sorted_out(subject: AuditedLabel, votes: list[tuple[Voter, Rival]]) -> Answers:
    backers = tuple(voter for voter, rival in votes if agrees(subject, rival))
    against = tuple((voter, rival) for voter, rival in votes if not agrees(subject, rival))
    return Answers(backers, against, subject.label.sources)


class VoterWorths:
    """The weight of each voter's vote on each column.

    A reader that misses one label in ten makes an error ten times likelier where it disagrees.
    """

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._backings: Counter[tuple[_Column, tuple[Voter, ...]]] = Counter()
        self._missed: Counter[tuple[_Column, Voter]] = Counter()
        self._backing = cache(self._strength_of_backers)  # a column has few sets of backers, and nearly all have one

    def count(self, labels: Sequence[AuditedLabel], answers: Mapping[Slot, Answers]) -> None:
        answered = [(each.column, answers[each.slot]) for each in labels if each.slot in answers]
        self._backings.update([(column, each.backers) for column, each in answered])
        self._missed.update([(column, voter) for column, each in answered for voter, _ in each.against])

    @cached_property
    def _worths(self) -> dict[tuple[_Column, Voter], float]:
        answered = self._missed.copy()
        for (column, backers), count in self._backings.items():
            answered.update({(column, voter): count * backers.count(voter) for voter in backers})
        return {
            key: min(worth((self._missed[key] + 1) / (count + 4)), weights.MOST_FOR_A_READER)
            for key, count in answered.items()
        }

    def clues(
        self, labels: Sequence[AuditedLabel], answers: Mapping[Slot, Answers], evidence: Mapping[Slot, PageEvidence]
    ) -> Clues:
        """Yields the clues of the votes for each label, and that of the strongest side against it."""
        for subject in labels:
            if subject.slot not in answers:
                continue
            backers, against, sources = answers[subject.slot]
            page = evidence.get(subject.slot, NO_EVIDENCE)
            if sources:
                backers = tuple(voter for voter in backers if voter.name not in sources)
            if backers:
                yield subject.slot, self._backing(subject.column, backers)
                if _has_our_ocr_slipped(backers, page):
                    yield subject.slot, Clue(weights.OUR_OCR_SLIPPED)
            if against and (clue := _clue_against(self._schema, subject, self._strongest(subject, against), page)):
                yield subject.slot, clue

    def _strength_of_backers(self, column: _Column, backers: tuple[Voter, ...]) -> Clue:
        return Clue(-weights.SHARE_IF_BACKING * strength((self._worths[column, each], each) for each in backers))

    def _strongest(self, subject: AuditedLabel, against: Sequence[tuple[Voter, Rival]]) -> list[Vote]:
        votes = [Vote(self._worths[subject.column, voter], voter, rival) for voter, rival in against]
        if len(votes) == 1:
            return votes
        votes.sort(key=lambda vote: -vote.weight)
        return max(by_value(votes, lambda vote: vote.rival.read), key=_strength)


def _has_our_ocr_slipped(backers: Sequence[Voter], page: PageEvidence) -> bool:
    ocr_differs = bool(page.clues) and not (page.is_printed or page.from_text)
    return ocr_differs and any(voter.engine != RULES.engine for voter in backers)


def _clue_against(schema: Schema, subject: AuditedLabel, against: list[Vote], page: PageEvidence) -> Clue | None:
    """Returns the clue of votes that agree on another value, unless the checker has seen and mended that reading."""
    rival = against[0].rival
    voters = [vote.voter for vote in against]
    misreading = None
    if subject.text and subject.field.kind in ("text", "code", "iban"):
        misreading = difference(subject.text, rival.value)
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
    is_second_look = any(voter.engine != RULES.engine for voter in voters)
    is_own_guess = all(voter.name == RULES.name for voter in voters)
    return Clue(weight, reason, rival, is_second_look=is_second_look, is_own_guess=is_own_guess)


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
    if misreading and misreading.ours != subject.text:
        return misreading.sentence(who_reads)
    return f"{who_reads} {quoted(rival.value)}."


def _who_reads(voters: list[Voter]) -> str:
    """Returns a phrase such as "the run “ocr” reads", with one name for each witness."""
    witnesses: dict[tuple[str, str], Voter] = {}
    for voter in sorted(voters, key=lambda voter: voter.name != RULES.name):
        witnesses.setdefault(voter.make_up, voter)
    names = [quoted(voter.name) for voter in witnesses.values() if voter.name != RULES.name]
    if not names:
        return "Truthdesk reads"
    runs = f"the run {names[0]}" if len(names) == 1 else f"the runs {', '.join(names)}"
    if len(names) < len(witnesses):
        return f"Truthdesk and {runs} read"
    return f"{runs} reads" if len(names) == 1 else f"{runs} read"


def _strength(votes: list[Vote]) -> float:
    return strength((vote.weight, vote.voter) for vote in votes)


def _strength_of_engines(votes: list[Vote]) -> float:
    """Adds up votes on what is printed at a place. Each engine counts once, and ours has been heard already."""
    heaviest = {vote.voter.engine: vote.weight for vote in reversed(votes)}
    if RULES.engine in heaviest:
        heaviest[RULES.engine] *= SHARE_IF_ALIKE
    return sum(heaviest.values())
