"""Labelling a random sample a second time, without sight of the first labels."""

import json
from functools import cache
from hashlib import sha256
from heapq import nsmallest
from itertools import chain
from typing import NamedTuple

from evaluation.review.likeness import likeness
from projects.project import Project
from projects.store.labels import ChangedElsewhere, Labels
from schema.errors import Refusal
from schema.labels import Changes, Entry, Truth, person
from schema.model import now
from schema.opinions import Opinion


class Plan(NamedTuple):
    size: int = 0
    seed: int = 1


class Sample(NamedTuple):
    done: list[int]
    to_do: list[int]
    eligible: int
    """The documents that it was drawn from."""


def plan_of(project: Project, who: str) -> Plan:
    stored = project.database.setting(f"blind/{person(who)}")
    return Plan(*json.loads(stored)) if stored else Plan()


def choose(project: Project, who: str, plan: Plan) -> None:
    project.database.set_setting(f"blind/{person(who)}", json.dumps(plan))


def sample(project: Project, who: str) -> Sample:
    """Drawn from the documents with a checked label that the person has neither edited nor checked.

    The order depends only on the seed and the files, so a larger size adds to the sample.
    """
    me, plan = person(who), plan_of(project, who)
    opinions = [each for each in project.opinions.all() if person(each.who) == me]
    done = list(dict.fromkeys(each.document_id for each in opinions if each.kind == "blind" and not each.is_draft))
    seen = {each.document_id for each in opinions if not each.is_draft}
    is_stranger = cache(lambda hands: me not in map(person, chain(hands.editors, *dict(hands.checks).values())))
    eligible = [key for key, hands in project.labels.people.by_document().items() if is_stranger(hands)]
    eligible = [key for key in eligible if key not in seen]
    hashes = project.documents.hashes(eligible) if plan.size > len(done) else {}
    to_do = nsmallest(plan.size - len(done), hashes, lambda key: sha256(f"{plan.seed}/{hashes[key]}".encode()).digest())
    return Sample(done, to_do, len(eligible) + len(done))


class Drafts(Labels):
    """One person's blind labels before they are handed in. Each edit is an opinion, and the latest holds."""

    def __init__(self, project: Project, who: str) -> None:
        super().__init__(project.database)
        self._opinions, self._who = project.opinions, who

    def get(self, document_id: int) -> Truth:
        own = (each for each in self._opinions.of(document_id) if person(each.who) == person(self._who))
        return Truth().changed({each.name: each.entry for each in own if each.is_draft})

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
    """A label that agrees becomes a second check, and one that the project lacks becomes its label."""
    schema, agreed, differing = project.schema, 0, 0
    with project.database.transaction():
        if document_id not in sample(project, who).to_do:
            raise Refusal("That document is no longer in your blind sample, so it was not handed in.")
        first, changes = project.labels.get(document_id).entries, dict[str, Entry]()
        for name, entry in Drafts(project, who).get(document_id).only_checked().entries.items():
            if (against := first.get(name)) is None:
                changes[name] = entry
                continue
            alike = likeness(schema, name, against, entry)
            if alike.value:
                changes[name] = against.checked_by(who, place=bool(alike.place))
            project.opinions.add(_blind(document_id, name, who, entry, against, settled=alike.agrees))
            agreed, differing = agreed + alike.agrees, differing + (not alike.agrees)
        if not (agreed or differing):
            raise Refusal("Nothing here can be compared yet. Label the tables too, or add the document's tests.")
        project.labels.save(document_id, changes, who, "blind check")
    return HandedIn(agreed, differing)


def _blind(key: int, name: str, who: str, entry: Entry | None, against: Entry | None, *, settled: bool) -> Opinion:
    opinion = Opinion(document_id=key, name=name, kind="blind", who=who, entry=entry, against=against)
    return opinion.but(settled_by=who, settled_at=now()) if settled else opinion
