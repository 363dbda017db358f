"""Labelling a random sample a second time, without sight of the first labels."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from hashlib import sha256
from itertools import chain, islice
from typing import NamedTuple

from projects.project import Project
from projects.review.likeness import likeness
from projects.store.database import setting_keys
from projects.store.labels import ChangedElsewhere, Labels
from projects.store.people import Hands
from schema.errors import Refusal
from schema.labels import Changes, Entry, Truth, person
from schema.model import now
from schema.opinions import Opinion

_BATCH = 256
_CHECKED = "SELECT id, hash FROM documents WHERE checked_once AND status != 'removed'"
_MARK = "SELECT " + ", ".join(f"(SELECT coalesce(max(id), 0) FROM {log})" for log in ("history", "changes", "opinions"))
_CHANGED = (
    "SELECT document_id FROM history WHERE id > ? UNION SELECT document_id FROM changes WHERE id > ? AND run_id IS NULL"
)
_JUDGED = "SELECT DISTINCT who FROM opinions WHERE id > ? AND NOT (kind = 'blind' AND against IS NULL)"


class _Mark(NamedTuple):
    event: int
    change: int
    opinion: int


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
    """Drawn from the documents with a checked label that the person has neither edited nor checked.

    The order depends only on the seed and the files, so a larger size adds to the sample.
    """
    draw = _Draw(project.whole, who)
    eligible = draw.eligible(project.whole.labels.people.by_document())
    return Sample(draw.done, draw.to_do, len(eligible) + len(draw.done))


class _Draw:
    """Looks at who has worked on a document only when its turn comes, since that is the slow part."""

    def __init__(self, project: Project, who: str) -> None:
        self._project, self.me, self.plan = project, person(who), plan_of(project, who)
        self.mark = _Mark(*project.database.execute(_MARK).fetchone())
        own = [each for each in project.opinions.all() if person(each.who) == self.me and not each.is_draft]
        self.done = list(dict.fromkeys(each.document_id for each in own if each.kind == "blind"))
        self._seen = {each.document_id for each in own}
        self._wanted = max(0, self.plan.size - len(self.done))
        self.to_do = list(islice(self._in_turn(), self._wanted))

    def _in_turn(self) -> Iterator[int]:
        checked = self._project.database.execute(_CHECKED).fetchall()
        keys = [key for key, _ in sorted(checked, key=lambda each: self._turn(each[1]))]
        for start in range(0, len(keys), _BATCH):
            batch = keys[start : start + _BATCH]
            eligible = self.eligible(self._project.labels.people.among(batch))
            yield from (key for key in batch if key in eligible)

    def _turn(self, digest: str) -> bytes:
        return sha256(f"{self.plan.seed}/{digest}".encode()).digest()

    def eligible(self, people: Mapping[int, Hands]) -> set[int]:
        @cache
        def is_stranger(hands: Hands) -> bool:
            return self.me not in map(person, chain(hands.editors, *dict(hands.checks).values()))

        return {key for key, hands in people.items() if is_stranger(hands)} - self._seen

    def still_stands(self) -> bool:
        """Whether drawing again would give the same. It looks only at the documents that have changed."""
        project, earlier = self._project, self.mark
        self.mark = _Mark(*project.database.execute(_MARK).fetchone())
        changed = project.database.column(_CHANGED, [earlier.event, earlier.change])
        judged = project.database.column(_JUDGED, [earlier.opinion])
        if self.me in map(person, judged) or not {*self.done, *self.to_do}.isdisjoint(changed):
            return False
        if not (self._wanted and (newcomers := self.eligible(project.labels.people.among(changed)))):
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
        plan, draw = plan_of(self._project, who), self._draw
        if not plan.size:
            return frozenset()
        if draw is None or (draw.me, draw.plan) != (person(who), plan) or not draw.still_stands():
            self._draw = draw = _Draw(self._project, who)
        return frozenset(draw.to_do)


class BlindDrafts(Labels):
    """One person's blind labels before they are handed in. Each edit is an opinion, and the latest holds."""

    def __init__(self, project: Project, who: str) -> None:
        super().__init__(project.database)
        self._opinions, self._who = project.whole.opinions, who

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
        if document_id not in _Draw(project.whole, who).to_do:
            raise Refusal("That document is no longer in your blind sample, so it was not handed in.")
        first, changes = project.labels.get(document_id).entries, dict[str, Entry]()
        for name, entry in BlindDrafts(project, who).get(document_id).only_checked().entries.items():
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
