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
    """`backups` has the newest first."""
    backups = [each for each in backups if each.reason != "replaced"]  # it may be the only copy of someone's work
    lines = []
    for period, count in _PERIODS.items():
        last: dict[str, T] = {}
        for backup in backups:
            last.setdefault(backup.at.strftime(period), backup)
        lines.append(list(last.values())[:count])
    occasions = [[each for each in backups if each.reason == reason][:count] for reason, count in _OCCASIONS.items()]
    # In turns, so that a big project still has one from an earlier day and one from an earlier week.
    wanted = list(
        dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*lines, *([None, *o] for o in occasions)))))
    )
    kept = {*wanted[:FEWEST], *(line[0] for line in occasions[:2] if line)}
    kept |= {each for each in backups if each.reason == "before-restore" and backups[0].at - each.at < RESTORES_KEPT}
    kept |= set([each for each in backups if each.reason in STEPS][:1])
    room = most_bytes - sum(backup.size for backup in kept)
    for backup in wanted:
        if backup not in kept and backup.size <= room:
            kept.add(backup)
            room -= backup.size
    return [backup for backup in backups if backup not in kept]
