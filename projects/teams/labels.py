"""Merging one document's labels, history and opinions."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from projects.project import Project
from projects.store.database import setting_keys
from projects.store.detail_log import Details
from projects.store.labels import CHANGE_COLUMNS, FOLLOW_SCHEMA, UPGRADE, Event
from projects.teams.packages.copies import Age
from projects.teams.packages.package import Package, Work, field_names
from projects.teams.reconciling import MERGE
from projects.teams.report import PackageCounts
from projects.teams.versions.disputes import Dispute, DisputedCell
from projects.teams.versions.labels import LabelVersion, Side, VersionComparer
from projects.teams.versions.lineage import Lineage, TableOutcome, TableVersion
from projects.teams.versions.translation import Translation
from schema.fields import TableDef
from schema.labels import Entry, TableLabel
from schema.model import Model, now
from schema.opinions import Opinion

_UPKEEP = (FOLLOW_SCHEMA, UPGRADE)

Rows = list[tuple[str, Event]]


class MergedLabel(Model):
    """What the last merge made of a field's label, and from which versions."""

    entry: Entry | None = None
    versions: tuple[LabelVersion, ...] = ()
    conflicts: dict[str, tuple[str, ...]] = {}
    """The versions behind each conflict, all by uid."""


class Ledger(Model):
    """What the project remembers of the merges into one document.

    The next package meets the earlier ones' own versions and not their blend, which is why order doesn't matter.
    """

    outcomes: dict[int, MergedLabel] = {}
    """By the field's id."""
    tables: dict[int, TableOutcome] = {}
    details: dict[str, Details] = {}
    """As each package, by its id, last had them before it began to log their edits."""
    edits: tuple[str, ...] = ()
    """The uids of the logged edits that were merged."""

    @classmethod
    def of(cls, project: Project, document_id: int) -> "Ledger":
        return cls.model_validate_json(project.database.setting(setting_keys.merged_document(document_id)) or "{}")

    def save(self, project: Project, document_id: int) -> None:
        project.database.set_setting(setting_keys.merged_document(document_id), self.to_json())


class LabelMerge:
    """Belongs in the document's transaction."""

    def __init__(
        self, project: Project, document_id: int, package: Package, work: Work, names: Translation, tally: PackageCounts
    ) -> None:
        self._project, self._id, self._package, self._work = project, document_id, package, work
        self._names, self._tally = names, tally
        self._entries = project.labels.get(document_id).entries
        self._known = set(project.database.column("SELECT uid FROM history WHERE document_id = ?", [document_id]))

    def run(self, ledger: Ledger, age: Age) -> Ledger:
        self._bring_opinions(age)
        outcomes, tables = dict(ledger.outcomes), dict(ledger.tables)
        for their_name, rows in _by_name(self._work.history).items():
            if not (name := self._names.names.get(their_name)) or rows[-1][0] in self._known:
                continue
            own_rows = self._history.get(name, [])
            rows = self._bring_history(their_name, rows)
            field_id = next(each for each, known in field_names(self._project).items() if known == name)
            if table := self._names.schema.table(name):
                tables[field_id], entry = self._merge_table(table, their_name, rows, own_rows, tables.get(field_id))
                outcomes.pop(field_id, None)  # from when a table was merged whole
            else:
                outcomes[field_id] = self._merge(name, their_name, rows, outcomes.get(field_id))
                entry = outcomes[field_id].entry
            self._store(name, entry, rows[-1][1].after)
        return ledger.but(outcomes=outcomes, tables=tables)

    @cached_property
    def _history(self) -> dict[str, Rows]:
        """The project's own, so it is first asked for before any is brought."""
        return _by_name(self._project.labels.history_with_uids(self._id))

    def _bring_history(self, their_name: str, rows: Rows) -> Rows:
        events = self._names.history(their_name, [event for _, event in rows])
        rows = [(uid, event) for (uid, _), event in zip(rows, events, strict=True)]
        for uid, event in rows:
            if uid not in self._known:
                self._project.labels.append_history(self._id, event, uid)
                self._tally.history += 1
        return rows

    def _bring_opinions(self, age: Age) -> None:
        """An older copy must not settle again what has been opened since."""
        known = {each.uid for each in self._project.opinions.of(self._id)} if age == "older" else ()
        for opinion in self._work.opinions:
            if opinion.name in self._names.names and opinion.uid not in known:
                self._tally.opinions += self._project.opinions.add(self._brought(opinion))

    def _brought(self, opinion: Opinion) -> Opinion:
        entry, against = (self._names.brought(opinion.name, each) for each in (opinion.entry, opinion.against))
        return opinion.but(document_id=self._id, name=self._names.names[opinion.name], entry=entry, against=against)

    def _handed_conflicts(self, their_name: str) -> list[Opinion]:
        """Those that the package was given, and left open."""
        opinions = self._work.opinions
        return [self._brought(e) for e in opinions if (e.name, e.kind) == (their_name, "conflict") and e.is_open]

    def _merge_table(
        self, table: TableDef, their_name: str, rows: Rows, own_rows: Rows, last: TableOutcome | None
    ) -> tuple[TableOutcome, Entry | None]:
        name, label = table.name, self._entries.get(table.name)
        entry = self._names.brought(their_name, self._work.entries.get(their_name))
        current = {own_rows[-1][0]: label} if own_rows else {}
        lineage = Lineage(name, self._names, dict(own_rows + rows), current | {rows[-1][0]: entry})
        if last and not all(map(lineage.can_follow, last.versions)):
            last = None  # its conflicts stay open as they are
        raised = last.conflicts if last else ()
        waiting = [each for each in self._project.opinions.of(self._id) if each.is_open and each.uid in raised]
        standing = list(last.versions if last else ())
        is_edited = not last or len(waiting) < len(raised) or _is_edited(lineage, own_rows[last.rows :])
        if is_edited and own_rows:
            standing.append(_table_version(table, own_rows, len(own_rows), label, waiting))
        length = len(own_rows) + sum(uid not in self._known for uid, _ in rows)
        if not _has_work(rows, self._known):
            conflicts = tuple(each.uid for each in waiting)
            return TableOutcome(versions=tuple(lineage.needed(standing)), conflicts=conflicts, rows=length), label
        handed = self._handed_conflicts(their_name)
        given = sum(uid not in self._package.own_events for uid, _ in rows)
        theirs = _table_version(table, rows, min(given, len(rows) - 1), entry, handed)
        versions = {each.uid: each for each in lineage.needed([*standing, theirs])}
        result = lineage.merged(table, list(versions.values()))
        conflicts = tuple(
            self._raise_conflict(_uid("conflict", uid, *sorted(versions)), name, versions[uid], other, result.shown)
            for uid, other in result.others.items()
        )
        for opinion in waiting:
            is_weighed_anew = _undecided([opinion], label) if opinion.entry else not (is_edited or handed)
            if is_weighed_anew and opinion.uid not in conflicts:
                self._project.opinions.settle(opinion.uid, MERGE)
        base = next((event.after for uid, event in rows[::-1] if uid in self._known), None)
        if base is None and label:
            first = lineage.merged(table, lineage.needed(standing)).shown
            self._keep_as_blind(their_name, _version(rows, entry), first, [each.who for each in standing])
        if not conflicts:
            is_joined = label != base and _values(label) == _values(entry)
            self._tally.joined += is_joined
            self._tally.labels += not is_joined and result.label != label
        return TableOutcome(versions=tuple(versions.values()), conflicts=conflicts, rows=length), result.label

    def _merge(self, name: str, their_name: str, rows: Rows, last: MergedLabel | None) -> MergedLabel:
        judge = VersionComparer(self._names.schema, name)
        base = next((event.after for uid, event in rows[::-1] if uid in self._known), None)
        theirs = _version(rows, self._names.brought(their_name, self._work.entries.get(their_name)))
        still_open = {each.uid for each in self._project.opinions.of(self._id) if each.is_open}
        standing, seen = self._standing(name, last, still_open), {uid for uid, _ in rows}
        if theirs.entry == base or not _has_work(rows, self._known):
            # Recorded all the same, since the rows just brought now hide the project's own last one.
            waiting = {uid: uids for uid, uids in (last.conflicts if last else {}).items() if uid in still_open}
            return MergedLabel(entry=self._entries.get(name), versions=tuple(standing), conflicts=waiting)
        made = seen & self._package.own_events.keys()
        given = next((event.after for uid, event in rows[::-1] if uid not in made), None)
        was_replaced = base != given and not any(each.uid in made and not each.only_seconds for each in standing)
        theirs = theirs.but(only_seconds=was_replaced and judge.agree(theirs.entry, base))
        if self._handed_conflicts(their_name):
            seen = made
        is_untouched = not _has_work(self._history.get(name, ()), {uid for uid, _ in rows})
        others = [
            each
            for each in standing
            if each.uid not in seen and not (each.is_own and (is_untouched or each.entry == base))
        ]
        first, *rest = judge.sides([*others, theirs])
        if base is None and others:
            earlier = judge.sides(others)[0]
            self._keep_as_blind(their_name, theirs, earlier.entry, [each.who for each in earlier.versions])
        conflicts = {}
        for side in rest:
            uid = _uid("conflict", *_uids(first), "", *_uids(side))
            conflicts[self._raise_conflict(uid, name, side.versions[0], side.entry, first.entry)] = _uids(side)
        for uid in (last.conflicts.keys() if last else set[str]()) - conflicts.keys():
            self._project.opinions.settle(uid, MERGE)
        if not rest:
            self._tally.joined += bool(others)
            self._tally.labels += not others
        entry = first.entry.but(checks=()) if rest and first.entry else first.entry
        return MergedLabel(entry=entry, versions=(*others, theirs), conflicts=conflicts)

    def _standing(self, name: str, last: MergedLabel | None, still_open: set[str]) -> list[LabelVersion]:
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

    def _raise_conflict(
        self, uid: str, name: str, speaker: LabelVersion | TableVersion, entry: Entry | None, shown: Entry | None
    ) -> str:
        opinion = Opinion(
            uid=uid,
            document_id=self._id,
            name=name,
            kind="conflict",
            who=speaker.who,
            at=speaker.at,
            entry=entry,
            against=shown,
        )
        if not self._project.opinions.add(opinion):
            self._project.opinions.reopen(uid)  # a third version had taken its place for a while
        return uid

    def _keep_as_blind(self, their_name: str, theirs: LabelVersion, other: Entry | None, makers: list[str]) -> None:
        """Settled from the start: where the two differ, the conflict is what goes to review."""
        given, names = self._package.origin.shared.names, self._package.names
        if any(name == their_name and key not in names for key, name in given.items()):
            return  # it was removed there and added again, so the first label may have been seen
        if theirs.entry and theirs.entry.checked and other and theirs.who not in makers:
            opinion = Opinion(
                uid=_uid("blind", theirs.uid),
                document_id=self._id,
                name=self._names.names[their_name],
                kind="blind",
                who=theirs.who,
                at=theirs.at,
                entry=theirs.entry,
                against=other,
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


def _version(rows: Sequence[tuple[str, Event]], entry: Entry | None) -> LabelVersion:
    events = [event for _, event in rows]
    since_merge = events[max((number + 1 for number, each in enumerate(events) if each.action == MERGE), default=0) :]
    earlier = dict.fromkeys(check for each in since_merge if each.before for check in each.before.checks)
    worked = next((each for each in events[::-1] if each.action not in _UPKEEP), events[-1])
    author = next(
        (each for each in events[::-1] if each.action not in (MERGE, *_UPKEEP) and each.after == entry), worked
    )
    withdrawn = tuple(check for check in earlier if not entry or check not in entry.checks)
    return LabelVersion(uid=rows[-1][0], who=author.who, at=author.at, entry=entry, withdrawn=withdrawn)


def _table_version(table: TableDef, rows: Rows, given: int, entry: Entry | None, open: list[Opinion]) -> TableVersion:
    last = next(
        (event for _, event in rows[::-1] if event.action not in (MERGE, CHANGE_COLUMNS, *_UPKEEP)), rows[-1][1]
    )
    history, undecided = tuple(uid for uid, _ in rows), _undecided(open, entry)
    return TableVersion(history=history, given=given, who=last.who, at=last.at, definition=table, undecided=undecided)


def _undecided(conflicts: Iterable[Opinion], entry: Entry | None) -> tuple[DisputedCell, ...]:
    disputes = filter(None, (Dispute.of(each, entry) for each in conflicts))
    return tuple(sorted({slot for dispute in disputes for slot in dispute.undecided()}))


def _is_edited(lineage: Lineage, since_merge: Rows) -> bool:
    rows = since_merge[1:] if since_merge and since_merge[0][1].action == MERGE else since_merge
    is_edited = any(event.action not in (FOLLOW_SCHEMA, CHANGE_COLUMNS) for _, event in rows)
    return is_edited or bool(lineage.removed_columns(uid for uid, _ in rows))


def _values(entry: Entry | None) -> object:
    rows = entry.rows if isinstance(entry, TableLabel) else None
    return rows and [{column: cell.value for column, cell in row.cells.items()} for row in rows]


def _uids(side: Side) -> tuple[str, ...]:
    return tuple(version.uid for version in side.versions)


def _uid(*parts: str) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:24]
