"""Which backups to keep: many recent ones, fewer old ones, within a limit on their size."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import chain, zip_longest
from typing import Literal, Protocol, TypeVar, get_args

MOST_BYTES = 2 * 1024**3
FEWEST = 3
"""Kept whatever their size."""
RESTORES_KEPT = timedelta(days=30)
"""Whatever their size: someone who tries one backup after another has their latest work in the first of these."""
_PERIODS = {"%Y %j": 7, "%G %V": 8, "%Y %j %H": 8, "%Y %j %H %M %S %f": 5}
"""The last backup of each of so many days, weeks, hours and moments. Those without a backup don't count."""
Step = Literal["before-import", "before-merge", "before-schema-change"]
STEPS = get_args(Step)
_OCCASIONS = {"before-upgrade": 2, "before-restore": 3, "before-repair": 1, "manual": 5}
_OCCASIONS |= dict.fromkeys(STEPS, 3)


class Dated(Protocol):
    @property
    def at(self) -> datetime: ...
    @property
    def reason(self) -> str: ...
    @property
    def size(self) -> int: ...


T = TypeVar("T", bound=Dated)


def surplus(backups: Sequence[T], most_bytes: int = MOST_BYTES) -> list[T]:
    """Returns the backups that may be deleted. `backups` has the newest first."""
    backups = [each for each in backups if each.reason != "replaced"]  # it may be the only copy of someone's work
    wanted = _most_wanted_first(backups)
    kept = {*wanted[:FEWEST], *_kept_at_any_size(backups)}
    room = most_bytes - sum(backup.size for backup in kept)
    for backup in wanted:
        if backup not in kept and backup.size <= room:
            kept.add(backup)
            room -= backup.size
    return [backup for backup in backups if backup not in kept]


def _most_wanted_first(backups: Sequence[T]) -> list[T]:
    """Takes one from each period and occasion in turn, so that a big project still has an earlier day and week."""
    queues: list[Sequence[T | None]] = [_last_of_each(backups, period)[:count] for period, count in _PERIODS.items()]
    for reason, count in _OCCASIONS.items():
        queues.append([None, *_made_for(backups, reason)[:count]])  # occasions wait for the second turn
    in_turns = chain.from_iterable(zip_longest(*queues))
    return list(dict.fromkeys(backup for backup in in_turns if backup is not None))


def _kept_at_any_size(backups: Sequence[T]) -> list[T]:
    restores = _made_for(backups, "before-restore")
    recent_restores = [each for each in restores if backups[0].at - each.at < RESTORES_KEPT]
    return [*_made_for(backups, "before-upgrade")[:1], *restores[:1], *recent_restores, *_made_for(backups, *STEPS)[:1]]


def _last_of_each(backups: Sequence[T], period: str) -> list[T]:
    last: dict[str, T] = {}
    for backup in backups:
        last.setdefault(backup.at.strftime(period), backup)
    return list(last.values())


def _made_for(backups: Sequence[T], *reasons: str) -> list[T]:
    return [backup for backup in backups if backup.reason in reasons]
