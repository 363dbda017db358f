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
from schema.opinions import Opinion

_BATCH = 256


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
    draw = _Draw(project.whole, who)
    eligible = draw.eligible(project.whole.labels.people.by_document())
    return Sample(draw.done, draw.to_do, len(eligible) + len(draw.done))


class _Draw:
    """One drawing of a person's sample.

    It looks at who has worked on a document only when its turn comes, since that is the slow part.
    """

    def __init__(self, project: Project, who: str) -> None:
        self._project = project
        self.me = person(who)
        self.plan = plan_of(project, who)
        self._drawn_at = log_ends(project.database)
        own = [each for each in project.opinions.all() if person(each.who) == self.me and not each.is_draft]
        self.done = list(dict.fromkeys(each.document_id for each in own if each.kind == "blind"))
        self._seen = {each.document_id for each in own}
        self._wanted = max(0, self.plan.size - len(self.done))
        self.to_do = list(islice(self._in_turn(), self._wanted))

    def _in_turn(self) -> Iterator[int]:
        """Yields the eligible documents in the random order of the seed."""
        hashes = self._project.documents.hashes_with_a_check()
        keys = sorted(hashes, key=lambda key: self._turn(hashes[key]))
        for start in range(0, len(keys), _BATCH):
            batch = keys[start : start + _BATCH]
            eligible = self.eligible(self._project.labels.people.among(batch))
            yield from (key for key in batch if key in eligible)

    def _turn(self, digest: str) -> bytes:
        return sha256(f"{self.plan.seed}/{digest}".encode()).digest()

    def eligible(self, people: Mapping[int, Contributors]) -> set[int]:
        """Returns the documents that the person has neither edited, checked nor given an opinion on."""

        @cache
        def is_stranger(contributors: Contributors) -> bool:
            return self.me not in map(person, chain(contributors.editors, *dict(contributors.checks).values()))

        return {key for key, contributors in people.items() if is_stranger(contributors)} - self._seen

    def still_stands(self) -> bool:
        """Whether drawing again would give the same. It looks only at the documents that have changed."""
        project = self._project
        earlier = self._drawn_at
        self._drawn_at = log_ends(project.database)
        changed = documents_changed_since(project.database, earlier)
        authors = project.opinions.authors_since(earlier.opinion)
        if self.me in map(person, authors) or not {*self.done, *self.to_do}.isdisjoint(changed):
            return False
        if not self._wanted:
            return True
        newcomers = self.eligible(project.labels.people.among(changed))
        if not newcomers:
            return True
        if len(self.to_do) < self._wanted:
            return False
        (last,) = project.documents.hashes(self.to_do[-1:]).values()
        return min(map(self._turn, project.documents.hashes(newcomers).values())) > self._turn(last)


class Pending:
    """Follows which documents a person has yet to hand in. Asking after an ordinary edit takes no time."""

    def __init__(self, project: Project) -> None:
        self._project = project.whole
        self._draw: _Draw | None = None

    def of(self, who: str) -> frozenset[int]:
        plan = plan_of(self._project, who)
        draw = self._draw
        if not plan.size:
            return frozenset()
        if draw is None or (draw.me, draw.plan) != (person(who), plan) or not draw.still_stands():
            self._draw = draw = _Draw(self._project, who)
        return frozenset(draw.to_do)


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
                    raise ChangedElsewhere(f"Not saved: {name} has just been changed in another window.")
            for name, entry in changes.items():
                self._opinions.add(_blind(document_id, name, self._who, entry, None, settled=True))
        return truth.changed(changes)


class HandedIn(NamedTuple):
    agreed: int
    differing: int


def hand_in(project: Project, document_id: int, who: str) -> HandedIn:
    """Compares a person's blind labels with the project's, and stores the outcome.

    A label that agrees becomes a second check, and one that the project lacks becomes its label.
    """
    schema = project.schema
    agreed = differing = 0
    with project.database.transaction():
        if document_id not in _Draw(project.whole, who).to_do:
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
            raise Refusal("Nothing here can be compared yet. Label the tables too, or add the document's tests.")
        project.labels.save(document_id, changes, who, "blind check")
    return HandedIn(agreed, differing)


def _blind(key: int, name: str, who: str, entry: Entry | None, against: Entry | None, *, settled: bool) -> Opinion:
    opinion = Opinion(document_id=key, name=name, kind="blind", who=who, entry=entry, against=against)
    return opinion.but(settled_by=who, settled_at=now()) if settled else opinion
