"""The versions of one table that a merge must weigh, and what each two of them last shared."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from projects.store.labels import CHANGE_COLUMNS, UPGRADE, Event
from projects.teams.versions.cells import Base, EditedTable, Merged, merged
from projects.teams.versions.disputes import DisputedCell
from projects.teams.versions.translation import Translation
from schema.fields import TableDef
from schema.labels import Entry, TableLabel, person
from schema.model import Model
from schema.values.carrying import canonical


class TableVersion(Model):
    """A table as one side left it. The table itself is in the history."""

    history: tuple[str, ...]
    """The uids of the rows that led to it."""
    given: int
    """How many of those came from the project."""
    who: str
    at: str
    definition: TableDef
    undecided: tuple[DisputedCell, ...] = ()

    @property
    def uid(self) -> str:
        return self.history[-1]

    @property
    def is_own(self) -> bool:
        return self.given == len(self.history)


class TableOutcome(Model):
    """From which versions the last merge made a table."""

    versions: tuple[TableVersion, ...]
    conflicts: tuple[str, ...] = ()
    rows: int
    """The length of its history then, without the merge's own row."""


class Lineage:
    def __init__(self, name: str, names: Translation, events: Mapping[str, Event], tables: Mapping[str, Entry | None]):
        """`tables` are versions that are in today's schema already. Both are by uid."""
        self._name, self._names, self._events, self._tables = name, names, events, tables
        self._was_upgraded = any(event.action == UPGRADE for event in events.values())
        self._shared = cache(self._shared_table)

    def can_follow(self, version: TableVersion) -> bool:
        known = self._names.columns(self._name)
        return version.uid in self._events and all(each.name in known for each in version.definition.columns)

    def removed_columns(self, uids: Iterable[str]) -> frozenset[str]:
        """Those that lost their cells in these rows of the history."""
        events = (self._events[uid] for uid in uids if uid in self._events)
        changes = (each for each in events if each.action == CHANGE_COLUMNS)
        return frozenset(name for each in changes for name in self._filled(each.before) - self._filled(each.after))

    def _filled(self, entry: Entry | None) -> set[str]:
        table = self._names.entry(self._name, entry)
        return {name for row in table.rows for name in row.cells} if isinstance(table, TableLabel) else set()

    def base(self, one: TableVersion, other: TableVersion) -> Base:
        shared = set(one.history).intersection(other.history, self._events)
        if not shared:
            return Base()
        depths = [max(at for at, uid in enumerate(each.history, 1) if uid in shared) for each in (one, other)]
        since = (
            uid for each, at in zip((one, other), depths, strict=True) for uid in each.history[max(at, each.given) :]
        )
        uid = one.history[depths[0] - 1]
        table = self._table(one) if uid == one.uid else self._table(other) if uid == other.uid else self._shared(uid)
        return Base(uid, table, depths[0], self.removed_columns(since))

    def _shared_table(self, uid: str) -> TableLabel | None:
        entry = self._names.entry(self._name, self._events[uid].after)
        if entry and self._was_upgraded:
            entry = canonical(self._names.schema, self._name, entry)
        return entry if isinstance(entry, TableLabel) else None

    def _table(self, version: TableVersion) -> TableLabel | None:
        if version.uid in self._tables:
            entry = self._tables[version.uid]
        else:
            entry = self._names.carried(self._name, self._events[version.uid].after, version.definition)
        return entry if isinstance(entry, TableLabel) else None

    def needed(self, versions: Sequence[TableVersion]) -> list[TableVersion]:
        """Without those that a later one speaks for in every cell."""

        def replaces(later: TableVersion, version: TableVersion) -> bool:
            if later is version or version.uid not in later.history:
                return False
            since = later.history[max(later.history.index(version.uid) + 1, later.given) :]
            is_same_side = later.is_own if version.is_own else version.uid in later.history[later.given :]
            is_decided = set(later.undecided) <= set(version.undecided if is_same_side else ())
            return is_decided and not self.removed_columns(since)

        versions = list({each.uid: each for each in versions}.values())
        return [each for each in versions if not any(replaces(later, each) for later in versions)]

    def merged(self, definition: TableDef, versions: Sequence[TableVersion]) -> Merged:
        columns = self._names.columns(self._name)
        ranked = sorted(versions, key=lambda each: (not each.is_own, person(each.who), each.uid))
        by_uid = {each.uid: each for each in ranked}
        drafts = [
            EditedTable(
                each.uid,
                self._table(each),
                frozenset(DisputedCell(row, columns.get(key, key)) for row, key in each.undecided),
            )
            for each in ranked
        ]
        return merged(definition, drafts, lambda one, other: self.base(by_uid[one], by_uid[other]))
