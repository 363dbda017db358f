"""The versions of one table that a merge must weigh, and what each two of them last shared."""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cache

from projects.store.labels import CHANGE_COLUMNS, UPGRADE, Event
from projects.teams.versions.cells import Base, EditedTable, MergedTable, merged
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

    def depth_of(self, uids: Container[str]) -> int:
        """Returns the length of its history up to the last of these rows."""
        return max(length for length, uid in enumerate(self.history, 1) if uid in uids)

    def made_after(self, depth: int) -> tuple[str, ...]:
        """Returns the uids of the rows that were made in its package, without the first `depth` of its history."""
        return self.history[max(depth, self.given) :]


class Lineage:
    """The history of one table on all sides."""

    def __init__(
        self, name: str, translation: Translation, events: Mapping[str, Event], newest: Mapping[str, Entry | None]
    ) -> None:
        """Takes the events by uid and, likewise, the newest versions, which are in today's schema already."""
        self._name = name
        self._translation = translation
        self._events = events
        self._newest = newest
        self._was_upgraded = any(event.action == UPGRADE for event in events.values())
        self._shared = cache(self._shared_table)

    def can_follow(self, version: TableVersion) -> bool:
        """Whether the version's table is in the history, and all its columns are still known."""
        known = self._translation.columns(self._name)
        return version.uid in self._events and all(each.name in known for each in version.definition.columns)

    def removed_columns(self, uids: Iterable[str]) -> frozenset[str]:
        """Returns the columns that lost their cells in these rows of the history."""
        removed: set[str] = set()
        for uid in uids:
            event = self._events.get(uid)
            if event and event.action == CHANGE_COLUMNS:
                removed |= self._filled_columns(event.before) - self._filled_columns(event.after)
        return frozenset(removed)

    def _filled_columns(self, entry: Entry | None) -> set[str]:
        table = self._translation.with_todays_columns(self._name, entry)
        if not isinstance(table, TableLabel):
            return set()
        return {name for row in table.rows for name in row.cells}

    def base(self, one: TableVersion, other: TableVersion) -> Base:
        """Returns the last version that the two shared."""
        shared = set(one.history).intersection(other.history, self._events)
        if not shared:
            return Base()
        depth = one.depth_of(shared)
        uid = one.history[depth - 1]
        if uid == one.uid:
            table = self._table(one)
        elif uid == other.uid:
            table = self._table(other)
        else:
            table = self._shared(uid)
        since = one.made_after(depth) + other.made_after(other.depth_of(shared))
        return Base(uid, table, depth, self.removed_columns(since))

    def _shared_table(self, uid: str) -> TableLabel | None:
        entry = self._translation.with_todays_columns(self._name, self._events[uid].after)
        if entry and self._was_upgraded:
            entry = canonical(self._translation.schema, self._name, entry)
        return entry if isinstance(entry, TableLabel) else None

    def _table(self, version: TableVersion) -> TableLabel | None:
        if version.uid in self._newest:
            entry = self._newest[version.uid]
        else:
            entry = self._translation.carried(self._name, self._events[version.uid].after, version.definition)
        return entry if isinstance(entry, TableLabel) else None

    def needed(self, versions: Sequence[TableVersion]) -> list[TableVersion]:
        """Returns each version once, without those that a later one replaces in every cell."""
        versions = list({each.uid: each for each in versions}.values())
        return [each for each in versions if not any(self._replaces(later, each) for later in versions)]

    def _replaces(self, later: TableVersion, version: TableVersion) -> bool:
        if later is version or version.uid not in later.history:
            return False
        is_same_side = later.is_own if version.is_own else version.uid in later.made_after(0)
        may_stay_undecided = version.undecided if is_same_side else ()
        if not set(later.undecided) <= set(may_stay_undecided):
            return False
        return not self.removed_columns(later.made_after(later.history.index(version.uid) + 1))

    def merged(self, definition: TableDef, versions: Sequence[TableVersion]) -> MergedTable:
        """Merges the versions. In a dispute the project's own is shown, or else the first by its author's name."""
        ranked = sorted(versions, key=lambda each: (not each.is_own, person(each.who), each.uid))
        by_uid = {each.uid: each for each in ranked}
        tables = [self._edited_table(version) for version in ranked]
        return merged(definition, tables, lambda one, other: self.base(by_uid[one], by_uid[other]))

    def _edited_table(self, version: TableVersion) -> EditedTable:
        todays = self._translation.columns(self._name)
        undecided = frozenset(DisputedCell(row, todays.get(column, column)) for row, column in version.undecided)
        return EditedTable(version.uid, self._table(version), undecided)
