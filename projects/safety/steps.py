"""Steps that overwrite or drop labels in bulk: each is preceded by a backup, which `restore latest` goes back to."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from projects.project import Project
from projects.store.changes import log_ends
from projects.store.database import backups, files
from projects.store.database.backups import Backup
from projects.store.database.faults import Fault
from projects.store.database.thinning import STEPS, Step
from projects.system.progress import Monitor


@contextmanager
def backed_up(project: Project, step: Step, monitor: Monitor, tell: Callable[[str], object]) -> Iterator[None]:
    """Backs up before the block, and afterwards gives `tell` the way back.

    A step that changes nothing leaves no backup to hide an earlier one.
    """
    project.database.require_writable()
    # Held throughout, so that no routine backup has half of the step.
    with backups.alone(project.folder):
        try:
            backup = backups.take(project.folder, step, monitor)
        except Fault as fault:
            raise Fault(f"Nothing was changed, as no backup could be made first. {fault}") from None
        before = _fingerprint(project.whole)
        try:
            yield
        finally:
            if _fingerprint(project.whole) == before:
                backup.path.unlink()
            else:
                tell(
                    f"To take this back, restore the backup {backup.name}, "
                    "with File > Backups… in the window or with `truthdesk restore`."
                )


def _fingerprint(project: Project) -> object:
    """Returns something that differs once a step has changed anything.

    The revision won't do, as it also grows with a transaction that changes nothing.
    """
    return log_ends(project.database), project.documents.by_tag()


def last_step(folder: Path, readable: Sequence[Backup]) -> Backup | None:
    """Returns the backup from before a step, if the routine ones since would only bring back the labels as they are."""
    with suppress(sqlite3.DatabaseError):
        present = backups.ask(folder, backups.last_event_uid)
        for backup in readable:
            if backup.reason in STEPS:
                return backup if backup is readable[0] or _is_sound(folder) else None
            with closing(files.connect(backup.path, "immutable=1")) as copy:
                if backup.reason != "routine" or backups.last_event_uid(copy) != present:
                    return None
    return None


def _is_sound(folder: Path) -> bool:
    """Whether the database is undamaged. Whoever restores a damaged project wants all their work back."""
    return not backups.ask(folder, lambda live: backups.flaws(live, Monitor()))
