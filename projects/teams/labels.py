"""Merging one document's labels, history and opinions."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

from projects.project import Project
from projects.store.labels import FOLLOW_SCHEMA, UPGRADE, Event
from projects.teams.package import Details, Package, Work, field_names
from projects.teams.reconciling import MERGE, Translation
from projects.teams.report import Tally
from projects.teams.versions import Judge, Side, Version
from schema.labels import Entry
from schema.model import Model, now
from schema.opinions import Opinion

_UPKEEP = (FOLLOW_SCHEMA, UPGRADE)

Rows = list[tuple[str, Event]]


class Outcome(Model):
    """What the last merge made of a label, and from which versions."""

    entry: Entry | None = None
    versions: tuple[Version, ...] = ()
    conflicts: dict[str, tuple[str, ...]] = {}
    """The versions behind each conflict, all by uid."""


class Ledger(Model):
    """What the project remembers of the merges into one document.

    The next package meets the earlier ones' own versions and not their blend, which is why order doesn't matter.
    """

    outcomes: dict[int, Outcome] = {}
    """By the field's id."""
    details: dict[str, Details] = {}
    """As each package, by its id, last had them."""

    @classmethod
    def of(cls, project: Project, document_id: int) -> "Ledger":
        return cls.model_validate_json(project.database.setting(f"merged document {document_id}") or "{}")

    def save(self, project: Project, document_id: int) -> None:
        project.database.set_setting(f"merged document {document_id}", self.to_json())


class LabelMerge:
    """Belongs in the document's transaction."""

    def __init__(
        self, project: Project, document_id: int, package: Package, work: Work, names: Translation, tally: Tally
    ) -> None:
        self._project, self._id, self._package, self._work = project, document_id, package, work
        self._names, self._tally = names, tally
        self._entries = project.labels.get(document_id).entries
        self._history = _by_name(project.labels.history_with_uids(document_id))
        self._known = set(project.database.column("SELECT uid FROM history WHERE document_id = ?", [document_id]))

    def run(self, outcomes: dict[int, Outcome]) -> dict[int, Outcome]:
        self._bring_opinions()
        outcomes = dict(outcomes)
        for their_name, rows in _by_name(self._work.history).items():
            if (name := self._names.names.get(their_name)) and rows[-1][0] not in self._known:
                rows = [(uid, self._translated(their_name, event)) for uid, event in rows]
                for uid, event in rows:
                    if uid not in self._known:
                        self._project.labels.append_history(self._id, event, uid)
                        self._tally.history += 1
                field_id = next(each for each, known in field_names(self._project).items() if known == name)
                outcomes[field_id] = self._merge(name, their_name, rows, outcomes.get(field_id))
                self._store(name, outcomes[field_id].entry, rows[-1][1].after)
        return outcomes

    def _translated(self, their_name: str, event: Event) -> Event:
        before, after = (self._names.brought(their_name, entry) for entry in (event.before, event.after))
        return event._replace(name=self._names.names[their_name], before=before, after=after)

    def _bring_opinions(self) -> None:
        for opinion in self._work.opinions:
            if name := self._names.names.get(opinion.name):
                entry, against = (self._names.brought(opinion.name, each) for each in (opinion.entry, opinion.against))
                moved = opinion.but(document_id=self._id, name=name, entry=entry, against=against)
                self._tally.opinions += self._project.opinions.add(moved)

    def _merge(self, name: str, their_name: str, rows: Rows, last: Outcome | None) -> Outcome:
        judge = Judge(self._names.schema, name)
        base = next((event.after for uid, event in rows[::-1] if uid in self._known), None)
        theirs = _version(rows, self._names.brought(their_name, self._work.entries.get(their_name)))
        still_open = {each.uid for each in self._project.opinions.of(self._id) if each.is_open}
        standing, seen = self._standing(name, last, still_open), {uid for uid, _ in rows}
        if theirs.entry == base or not _has_work(rows, self._known):
            # Recorded all the same, since the rows just brought now hide the project's own last one.
            waiting = {uid: uids for uid, uids in (last.conflicts if last else {}).items() if uid in still_open}
            return Outcome(entry=self._entries.get(name), versions=tuple(standing), conflicts=waiting)
        made = seen & self._package.own_events
        given = next((event.after for uid, event in rows[::-1] if uid not in made), None)
        was_replaced = base != given and not any(each.uid in made and not each.only_seconds for each in standing)
        theirs = theirs.but(only_seconds=was_replaced and judge.agree(theirs.entry, base))
        if any(each.name == their_name and each.kind == "conflict" and each.is_open for each in self._work.opinions):
            seen = made  # it was handed the conflict and left it open
        is_untouched = not _has_work(self._history.get(name, ()), {uid for uid, _ in rows})
        others = [
            each
            for each in standing
            if each.uid not in seen and not (each.is_own and (is_untouched or each.entry == base))
        ]
        first, *rest = judge.sides([*others, theirs])
        if base is None and others:
            self._keep_as_blind(name, theirs, judge.sides(others)[0])
        conflicts = {self._raise_conflict(name, first, side): _uids(side) for side in rest}
        for uid in (last.conflicts.keys() if last else set[str]()) - conflicts.keys():
            self._project.opinions.settle(uid, MERGE)
        if not rest:
            self._tally.joined += bool(others)
            self._tally.labels += not others
        entry = first.entry.but(checks=()) if rest and first.entry else first.entry
        return Outcome(entry=entry, versions=(*others, theirs), conflicts=conflicts)

    def _standing(self, name: str, last: Outcome | None, still_open: set[str]) -> list[Version]:
        """The versions that nobody in the project has replaced or decided against."""
        entry, rows = self._entries.get(name), self._history.get(name)
        own = [_version(rows, entry).but(is_own=True)] if rows else []
        if last is None:
            return own
        versions = [each.but(entry=self._names.entry(name, each.entry)) for each in last.versions]
        if self._names.entry(name, last.entry) == entry and last.conflicts.keys() <= still_open:
            return versions
        waiting = {uid for conflict, uids in last.conflicts.items() if conflict in still_open for uid in uids}
        return own + [each for each in versions if each.uid in waiting]

    def _raise_conflict(self, name: str, shown: Side, other: Side) -> str:
        uid, speaker = _uid("conflict", *_uids(shown), "", *_uids(other)), other.versions[0]
        opinion = Opinion(
            uid=uid,
            document_id=self._id,
            name=name,
            kind="conflict",
            who=speaker.who,
            at=speaker.at,
            entry=other.entry,
            against=shown.entry,
        )
        if not self._project.opinions.add(opinion):
            self._project.opinions.reopen(uid)  # a third version had taken its place for a while
        return uid

    def _keep_as_blind(self, name: str, theirs: Version, other: Side) -> None:
        """Settled from the start: where the two differ, the conflict is what goes to review."""
        if theirs.entry and theirs.entry.checked and other.entry and theirs.who not in (v.who for v in other.versions):
            opinion = Opinion(
                uid=_uid("blind", theirs.uid),
                document_id=self._id,
                name=name,
                kind="blind",
                who=theirs.who,
                at=theirs.at,
                entry=theirs.entry,
                against=other.entry,
                comment=f"From the package {self._package.name}",
                settled_by=MERGE,
                settled_at=now(),
            )
            self._project.opinions.add(opinion)

    def _store(self, name: str, entry: Entry | None, last_brought: Entry | None) -> None:
        """A label's history always ends with the label as it stands."""
        if entry != self._entries.get(name):
            self._project.labels.save(self._id, {name: entry}, MERGE, MERGE)
        elif entry or last_brought:
            self._project.labels.append_history(
                self._id, Event(name, MERGE, now(), MERGE, entry or last_brought, entry)
            )


def _by_name(rows: Rows) -> dict[str, Rows]:
    grouped: dict[str, Rows] = defaultdict(list)
    for uid, event in rows:
        grouped[event.name].append((uid, event))
    return grouped


def _has_work(rows: Sequence[tuple[str, Event]], shared: set[str]) -> bool:
    """Whether a side has done more to a label, beyond the rows that both have, than make it follow the schema."""
    return any(uid not in shared and event.action not in _UPKEEP for uid, event in rows)


def _version(rows: Sequence[tuple[str, Event]], entry: Entry | None) -> Version:
    events = [event for _, event in rows]
    since_merge = events[max((number + 1 for number, each in enumerate(events) if each.action == MERGE), default=0) :]
    earlier = dict.fromkeys(check for each in since_merge if each.before for check in each.before.checks)
    worked = next((each for each in events[::-1] if each.action not in _UPKEEP), events[-1])
    author = next(
        (each for each in events[::-1] if each.action not in (MERGE, *_UPKEEP) and each.after == entry), worked
    )
    withdrawn = tuple(check for check in earlier if not entry or check not in entry.checks)
    return Version(uid=rows[-1][0], who=author.who, at=author.at, entry=entry, withdrawn=withdrawn)


def _uids(side: Side) -> tuple[str, ...]:
    return tuple(version.uid for version in side.versions)


def _uid(*parts: str) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:24]
