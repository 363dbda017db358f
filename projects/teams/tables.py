"""Merging the label of one table: which versions to weigh, and the conflicts that remain."""

from collections.abc import Iterable, Sequence

from projects.store.labels import CHANGE_COLUMNS, FOLLOW_SCHEMA, HistoryRow
from projects.teams.incoming import UPKEEP, IncomingLabel, last_event, version_of
from projects.teams.packages.package import derived_uid
from projects.teams.reconciling import MERGE
from projects.teams.versions.cells import MergedTable
from projects.teams.versions.disputes import Dispute, DisputedCell
from projects.teams.versions.lineage import Lineage, TableVersion
from schema.fields import TableDef
from schema.labels import Entry, TableLabel
from schema.model import Model
from schema.opinions import Opinion


class TableOutcome(Model):
    """From which versions the last merge made a table."""

    versions: tuple[TableVersion, ...]
    conflicts: tuple[str, ...] = ()
    rows: int
    """The length of its history then, without the merge's own row."""


def merge_table(
    label: IncomingLabel, definition: TableDef, last: TableOutcome | None
) -> tuple[TableOutcome, Entry | None]:
    """Opens and settles conflicts, and returns what the next merge must know and the table to store."""
    lineage = _lineage(label)
    if last and not all(map(lineage.can_follow, last.versions)):
        last = None  # its conflicts stay open as they are
    return _TableMerge(label, definition, lineage, last).run()


def _lineage(label: IncomingLabel) -> Lineage:
    newest = {}
    if label.own_history:
        newest[label.own_history[-1].uid] = label.own_entry
    newest[label.their_history[-1].uid] = label.their_entry
    return Lineage(label.name, label.document.translation, dict(label.own_history + label.their_history), newest)


class _TableMerge:
    def __init__(self, label: IncomingLabel, definition: TableDef, lineage: Lineage, last: TableOutcome | None) -> None:
        self._label = label
        self._definition = definition
        self._lineage = lineage
        self._still_open = label.still_open(last.conflicts if last else ())
        self._is_edited_here = last is None or self._is_edited_since(last)
        self._standing = list(last.versions) if last else []
        """The versions that the project has."""
        if self._is_edited_here and label.own_history:
            own = self._version(label.own_history, len(label.own_history), label.own_entry, self._still_open)
            self._standing.append(own)

    def _is_edited_since(self, last: TableOutcome) -> bool:
        """Whether somebody has settled a conflict, edited the table or removed a column since that merge."""
        if len(self._still_open) < len(last.conflicts):
            return True
        later = self._label.own_history[last.rows :]
        if later and later[0].event.action == MERGE:
            later = later[1:]
        if any(row.event.action not in (FOLLOW_SCHEMA, CHANGE_COLUMNS) for row in later):
            return True
        return bool(self._lineage.removed_columns(row.uid for row in later))

    def _version(
        self, history: Sequence[HistoryRow], given: int, entry: Entry | None, conflicts: list[Opinion]
    ) -> TableVersion:
        last_edit = last_event(history, ignoring=(MERGE, CHANGE_COLUMNS, *UPKEEP))
        return TableVersion(
            history=tuple(row.uid for row in history),
            given=given,
            who=last_edit.who,
            at=last_edit.at,
            definition=self._definition,
            undecided=_undecided(conflicts, entry),
        )

    def run(self) -> tuple[TableOutcome, Entry | None]:
        label = self._label
        if not label.was_worked_on_there:
            still_open = [each.uid for each in self._still_open]
            return self._outcome(self._lineage.needed(self._standing), still_open), label.own_entry
        handed = label.handed_conflicts()
        versions = self._lineage.needed([*self._standing, self._their_version(handed)])
        merged = self._lineage.merged(self._definition, versions)
        conflicts = self._raise_conflicts(versions, merged)
        self._settle_outdated(conflicts, were_handed_out=bool(handed))
        if label.base is None and label.own_entry:
            self._keep_as_blind()
        if not conflicts:
            self._count(merged)
        return self._outcome(versions, conflicts), merged.label

    def _their_version(self, handed: list[Opinion]) -> TableVersion:
        history = self._label.their_history
        given = sum(row.uid not in self._label.uids_made_there for row in history)
        return self._version(history, min(given, len(history) - 1), self._label.their_entry, handed)

    def _raise_conflicts(self, versions: list[TableVersion], merged: MergedTable) -> list[str]:
        """Opens a conflict for each other side of a dispute, and returns their uids."""
        by_uid = {each.uid: each for each in versions}
        conflicts = []
        for version_uid, other in merged.others.items():
            uid = derived_uid("conflict", version_uid, *sorted(by_uid))
            self._label.raise_conflict(uid, by_uid[version_uid], other, merged.shown)
            conflicts.append(uid)
        return conflicts

    def _settle_outdated(self, conflicts: list[str], *, were_handed_out: bool) -> None:
        """Settles the earlier conflicts that this merge has weighed anew, and has not raised again."""
        for opinion in self._still_open:
            if opinion.entry:
                is_weighed_anew = bool(_undecided([opinion], self._label.own_entry))
            else:  # the other side removed the table
                is_weighed_anew = not (self._is_edited_here or were_handed_out)
            if is_weighed_anew and opinion.uid not in conflicts:
                self._label.settle_conflict(opinion.uid)

    def _keep_as_blind(self) -> None:
        label = self._label
        earlier = self._lineage.merged(self._definition, self._lineage.needed(self._standing)).shown
        theirs = version_of(label.their_history, label.their_entry)
        label.keep_as_blind(theirs, earlier, [each.who for each in self._standing])

    def _count(self, merged: MergedTable) -> None:
        label = self._label
        if label.own_entry != label.base and _values(label.own_entry) == _values(label.their_entry):
            label.document.counts.joined += 1
        elif merged.label != label.own_entry:
            label.document.counts.labels += 1

    def _outcome(self, versions: list[TableVersion], conflicts: list[str]) -> TableOutcome:
        label = self._label
        brought = sum(row.uid not in label.document.known_uids for row in label.their_history)
        return TableOutcome(versions=tuple(versions), conflicts=tuple(conflicts), rows=len(label.own_history) + brought)


def _undecided(conflicts: Iterable[Opinion], entry: Entry | None) -> tuple[DisputedCell, ...]:
    """Returns the cells and rows of these conflicts in which the table is still as a merge left it."""
    cells: set[DisputedCell] = set()
    for conflict in conflicts:
        if dispute := Dispute.of(conflict, entry):
            cells.update(dispute.undecided())
    return tuple(sorted(cells))


def _values(entry: Entry | None) -> list[dict[str, str | None]] | None:
    if not isinstance(entry, TableLabel):
        return None
    return [{column: cell.value for column, cell in row.cells.items()} for row in entry.rows]
