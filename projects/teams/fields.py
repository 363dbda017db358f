"""Merging the label of one field."""

from projects.teams.incoming import IncomingLabel, version_of
from projects.teams.packages.package import derived_uid
from projects.teams.versions.labels import LabelVersion, Side, VersionComparer
from schema.labels import Entry
from schema.model import Model


class FieldOutcome(Model):
    """What the last merge made of a field's label, and from which versions."""

    entry: Entry | None = None
    versions: tuple[LabelVersion, ...] = ()
    conflicts: dict[str, tuple[str, ...]] = {}
    """The versions behind each conflict, all by uid."""


def merge_field(label: IncomingLabel, last: FieldOutcome | None) -> FieldOutcome:
    """Weighs the package's version against those that stand in the project, and opens and settles conflicts."""
    last_conflicts = last.conflicts if last else {}
    open_uids = {opinion.uid for opinion in label.still_open(last_conflicts)}
    still_open = {uid: versions for uid, versions in last_conflicts.items() if uid in open_uids}
    standing = _standing_versions(label, last, still_open)
    if label.their_entry == label.base or not label.was_worked_on_there:
        # Recorded all the same, since the rows just brought now hide the project's own last one.
        return FieldOutcome(entry=label.own_entry, versions=tuple(standing), conflicts=still_open)
    outcome = _weigh(label, standing)
    for uid in last_conflicts.keys() - outcome.conflicts.keys():
        label.settle_conflict(uid)
    return outcome


def _standing_versions(
    label: IncomingLabel, last: FieldOutcome | None, still_open: dict[str, tuple[str, ...]]
) -> list[LabelVersion]:
    """Returns the versions that nobody in the project has replaced or decided against."""
    own = []
    if label.own_history:
        own.append(version_of(label.own_history, label.own_entry).but(is_own=True))
    if last is None:
        return own
    translation = label.document.translation
    versions = [each.but(entry=translation.with_todays_columns(label.name, each.entry)) for each in last.versions]
    is_as_merged = translation.with_todays_columns(label.name, last.entry) == label.own_entry
    if is_as_merged and still_open == last.conflicts:
        return versions
    disputed = set[str]().union(*still_open.values())
    return own + [each for each in versions if each.uid in disputed]


def _weigh(label: IncomingLabel, standing: list[LabelVersion]) -> FieldOutcome:
    comparer = VersionComparer(label.document.translation.schema, label.name)
    only_seconds = _was_decided_on(label, standing) and comparer.agree(label.their_entry, label.base)
    theirs = version_of(label.their_history, label.their_entry).but(only_seconds=only_seconds)
    rivals = _rivals(label, standing)
    shown, *disputed = comparer.sides([*rivals, theirs])
    if label.base is None and rivals:
        earlier = comparer.sides(rivals)[0]
        label.keep_as_blind(theirs, earlier.entry, [each.who for each in earlier.versions])
    entry = shown.entry
    if disputed:
        entry = entry and entry.but(checks=())
    elif rivals:
        label.document.counts.joined += 1
    else:
        label.document.counts.labels += 1
    return FieldOutcome(entry=entry, versions=(*rivals, theirs), conflicts=_raise_conflicts(label, shown, disputed))


def _was_decided_on(label: IncomingLabel, standing: list[LabelVersion]) -> bool:
    """Whether an earlier merge brought a label from this package, and the project has since put it aside."""
    given = label.entry_after_last(label.their_uids - label.uids_made_there)
    still_stands = any(each.uid in label.uids_made_there and not each.only_seconds for each in standing)
    return label.base != given and not still_stands


def _rivals(label: IncomingLabel, standing: list[LabelVersion]) -> list[LabelVersion]:
    """Returns the standing versions that the package's doesn't simply follow on from."""
    # Whoever left a conflict open has not decided against the versions that they were given.
    replaced = label.uids_made_there if label.handed_conflicts() else label.their_uids
    rivals = []
    for version in standing:
        is_unchanged = version.is_own and (version.entry == label.base or not label.was_worked_on_here)
        if version.uid not in replaced and not is_unchanged:
            rivals.append(version)
    return rivals


def _raise_conflicts(label: IncomingLabel, shown: Side, disputed: list[Side]) -> dict[str, tuple[str, ...]]:
    """Opens a conflict for each disputed side, and returns the versions behind each."""
    conflicts = {}
    for side in disputed:
        uid = derived_uid("conflict", *shown.uids, "", *side.uids)
        label.raise_conflict(uid, side.versions[0], side.entry, shown.entry)
        conflicts[uid] = side.uids
    return conflicts
