"""Labelling a random sample a second time, without seeing the first labels."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from hashlib import sha256
from itertools import chain, islice
from typing import NamedTuple

from projects.project import Project
from projects.review.likeness import likeness
from projects.store.changes import documents_changed_since, log_ends
from projects.store.database import setting_keys
from projects.store.labels import ChangedElsewhere, Labels
from projects.store.people import Contributors
from schema.errors import Refusal
from schema.labels import Changes, Entry, Truth, person
from schema.model import now
from schema.nesting.titles import title_of
from schema.opinions import Opinion

_BATCH = 256
_AFTER_ALL = b"\xff" * 33


class SamplePlan(NamedTuple):
    size: int = 0
    seed: int = 1


class Sample(NamedTuple):
    done: list[int]
    to_do: list[int]
    eligible: int
    """The documents that it was drawn from."""


def plan_of(project: Project, who: str) -> SamplePlan:
    stored = project.database.setting(setting_keys.blind_sample(person(who)))
    return SamplePlan(*json.loads(stored)) if stored else SamplePlan()


def choose(project: Project, who: str, plan: SamplePlan) -> None:
    project.database.set_setting(setting_keys.blind_sample(person(who)), json.dumps(plan))


def sample(project: Project, who: str) -> Sample:
    """Draws a sample of the documents with a checked label that the person has neither edited nor checked.

    The order depends only on the seed and the files, so a larger size adds to the sample.
    """
    draw = Draw(project.whole, who, plan_of(project, who))
    return Sample(draw.done, draw.to_do, draw.count_eligible())


class Draw:
    """One drawing of a person's sample.

    It looks at who has worked on a document only when its turn comes, since that is the slow part.
    """

    def __init__(self, project: Project, who: str, plan: SamplePlan) -> None:
        self._project = project
        self.me = person(who)
        self.plan = plan
        self._drawn_at = log_ends(project.database)
        self._read_opinions()
        self._draw()

    def _read_opinions(self) -> None:
        opinions = self._project.opinions
        spellings = [who for who in opinions.authors_since(0) if person(who) == self.me]
        self.done = opinions.documents_of(spellings, "blind")
        self._seen = set(opinions.documents_of(spellings))

    @property
    def _wanted(self) -> int:
        return max(0, self.plan.size - len(self.done))

    @property
    def to_do(self) -> list[int]:
        return sorted(self._turns, key=self._turns.__getitem__)

    def _draw(self) -> None:
        hashes = self._project.documents.hashes_with_a_check() if self._wanted else {}
        self._turns = dict(islice(self._in_turn(self._turns_of(hashes)), self._wanted))
        self._last_turn = _AFTER_ALL if len(self._turns) < self._wanted else max(self._turns.values(), default=b"")
        """Up to here, every eligible document is in the sample."""

    def _turns_of(self, hashes: Mapping[int, str]) -> dict[int, bytes]:
        """Returns each document's place in the random order of the seed."""
        return {key: sha256(f"{self.plan.seed}/{digest}".encode()).digest() for key, digest in hashes.items()}

    def _in_turn(self, turns: Mapping[int, bytes]) -> Iterator[tuple[int, bytes]]:
        """Yields the eligible ones of these documents in order, each with its turn."""
        keys = sorted(turns, key=turns.__getitem__)
        for start in range(0, len(keys), _BATCH):
            batch = keys[start : start + _BATCH]
            eligible = self._eligible(self._project.labels.people.among(batch))
            yield from ((key, turns[key]) for key in batch if key in eligible)

    def count_eligible(self) -> int:
        """Returns how many documents it was drawn from. In a big project the first count takes seconds."""
        return len(self._eligible(self._project.labels.people.by_document())) + len(self.done)

    def _eligible(self, people: Mapping[int, Contributors]) -> set[int]:
        """Returns the documents that the person has neither edited, checked nor given an opinion on."""

        @cache
        def is_stranger(contributors: Contributors) -> bool:
            return self.me not in map(person, chain(contributors.editors, *dict(contributors.checks).values()))

        return {key for key, contributors in people.items() if is_stranger(contributors)} - self._seen

    def catch_up(self) -> None:
        """Becomes what drawing again would give. If that is enough, it looks only at the documents that changed."""
        project = self._project
        earlier, self._drawn_at = self._drawn_at, log_ends(project.database)
        if earlier == self._drawn_at:
            return
        changed = documents_changed_since(project.database, earlier)
        is_by_me = self.me in map(person, project.opinions.authors_since(earlier.opinion))
        if is_by_me or earlier.change != self._drawn_at.change or earlier.schema != self._drawn_at.schema:
            self._read_opinions()
        gone = self._seen.union(changed)
        self._turns = {key: turn for key, turn in self._turns.items() if key not in gone}
        turns = self._turns_of(project.documents.hashes(changed))
        self._turns |= self._in_turn({key: turn for key, turn in turns.items() if turn <= self._last_turn})
        is_short = len(self._turns) < self._wanted and self._last_turn != _AFTER_ALL
        if is_short or len(self._turns) > self._wanted:
            self._draw()


class Pending:
    """Follows which documents a person has yet to hand in. Asking after an edit or a handing in takes no time."""

    def __init__(self, project: Project) -> None:
        self._project = project.whole
        self._draw: Draw | None = None

    def of(self, who: str) -> frozenset[int]:
        return frozenset(self.draw(who).to_do if plan_of(self._project, who).size else ())

    def draw(self, who: str) -> Draw:
        plan = plan_of(self._project, who)
        if self._draw and (self._draw.me, self._draw.plan) == (person(who), plan):
            self._draw.catch_up()
        else:
            self._draw = Draw(self._project, who, plan)
        return self._draw

    def adopt(self, draw: Draw) -> None:
        """Makes a drawing the person's sample."""
        choose(self._project, draw.me, draw.plan)
        self._draw = draw


class BlindDrafts(Labels):
    """One person's blind labels before they are handed in. Each edit is an opinion, and the latest holds."""

    def __init__(self, project: Project, who: str) -> None:
        super().__init__(project.database)
        self._opinions, self._schemas = project.whole.opinions, project.schemas
        self._who = who

    def get(self, document_id: int, *, in_class: bool = False) -> Truth:
        own = (each for each in self._opinions.of(document_id) if person(each.who) == person(self._who))
        truth = Truth().changed({each.name: each.entry for each in own if each.is_draft})
        return truth.in_its_class(self._schemas.current) if in_class else truth

    def save(
        self, document_id: int, changes: Changes, who: str, action: str = "edit", *, expected: Changes | None = None
    ) -> Truth:
        with self._database.transaction():
            truth = self.get(document_id)
            for name, entry in (expected or {}).items():
                if truth.entries.get(name) != entry:
                    raise ChangedElsewhere(f"Not saved: {title_of(name)} has just been changed in another window.")
            for name, entry in changes.items():
                self._opinions.add(_blind(document_id, name, self._who, entry, None, settled=True))
        return truth.changed(changes)


class HandedIn(NamedTuple):
    agreed: int
    differing: int


def hand_in(project: Project, document_id: int, who: str, pending: Pending | None = None) -> HandedIn:
    """Compares a person's blind labels with the project's, and stores the outcome.

    A label that agrees becomes a second check, and one that the project lacks becomes its label.
    """
    schema = project.schema
    agreed = differing = 0
    with project.database.transaction():
        if document_id not in (pending or Pending(project)).of(who):
            raise Refusal("That document is no longer in your blind sample, so it was not handed in.")
        first = project.labels.get(document_id).entries
        changes: dict[str, Entry] = {}
        for name, entry in BlindDrafts(project, who).get(document_id, in_class=True).only_checked().entries.items():
            against = first.get(name)
            if against is None:
                changes[name] = entry
                continue
            alike = likeness(schema, name, against, entry)
            if alike.value:
                changes[name] = against.checked_by(who, place=bool(alike.place))
            project.opinions.add(_blind(document_id, name, who, entry, against, settled=alike.agrees))
            if alike.agrees:
                agreed += 1
            else:
                differing += 1
        if not (agreed or differing):
            raise Refusal("Nothing here can be compared yet. Label the tables too, or add the document's extra fields.")
        project.labels.save(document_id, changes, who, "blind check")
    return HandedIn(agreed, differing)


def _blind(key: int, name: str, who: str, entry: Entry | None, against: Entry | None, *, settled: bool) -> Opinion:
    opinion = Opinion(document_id=key, name=name, kind="blind", who=who, entry=entry, against=against)
    return opinion.but(settled_by=who, settled_at=now()) if settled else opinion
