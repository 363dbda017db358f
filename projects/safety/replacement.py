"""When another copy takes a database's place, as by a sync tool: keeping the work that it lacks, and saying so."""

import shutil
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from projects.project import Project
from projects.safety.recent_edits import Edits
from projects.store.database import ancestry, backups, files, setting_keys
from projects.store.database.connections import Database
from projects.store.database.files import BACKUPS_NAME, DATABASE_NAME
from projects.store.upgrades import upgrading
from projects.store.upgrades.upgrading import upgrade
from projects.system.progress import Monitor
from schema.errors import Refusal

RECOVER = "recover"


def keep_overwritten(database: Database, edits: Edits) -> int:
    """Makes a window's edits again on the newest backup, since its file is gone.

    Returns how many of them found no place.
    """
    folder = database.path.parent
    seen = database.mark
    with backups.alone(folder), backups.explaining(folder):
        if not edits or backups.is_kept(folder, seen):
            return 0
        draft = backups.draft_in(folder, "overwritten")
        if base := _base(database):
            shutil.copyfile(base.path, draft)
        else:
            with Project.open(folder) as other:
                other.database.copy_to(draft, Monitor())
        with closing(files.connect(draft, "mode=rw")) as copy:
            upgrade(copy, folder)
        with Project(folder, Database(draft, upgrading)) as rebuilt, rebuilt.database.transaction():
            lost = _edit_again(rebuilt, edits)
            ancestry.supersede(rebuilt.database.connection, seen)
        backups.publish(folder, draft, "replaced", Monitor())
    return lost


def _base(database: Database) -> backups.Backup | None:
    """Picks the newest backup of the lost line of work, or else of the project."""
    seen = database.mark
    fitting = []
    for backup in backups.listed(database.path.parent):
        mark = backup.mark()
        if mark and mark.project == seen.project and (backup.setting(setting_keys.RESTORED) or "") == database.lineage:
            if mark.writer == seen.writer:
                return backup
            fitting.append(backup)
    return next(iter(fitting), None)


def _edit_again(project: Project, edits: Edits) -> int:
    """Saves the edits, and returns how many could not be saved."""
    lost = 0
    for digest, labels in edits.items():
        if (document := project.documents.with_hash(digest)) is None:
            lost += len(labels)
            continue
        for name, (who, entry) in labels.items():
            try:
                project.labels.save(document.id, {name: entry}, who, RECOVER)
            except Refusal:  # its field is newer than the backup
                lost += 1
    return lost


def news(folder: Path) -> list[str]:
    """Looks for work that the project lacks, and keeps it. Each find is told once."""
    with suppress(Refusal, sqlite3.Error, OSError):  # a project that can't be used says so when it is opened
        if backups.left_behind(folder):
            with backups.alone(folder, wait=0):
                while lacking := backups.left_behind(folder):
                    backups.set_apart(lacking)
    for rival in files.rivals(folder):
        with suppress(Refusal, sqlite3.Error, OSError):
            _keep_rival(folder, rival)
    told = []
    for untold in sorted((folder / BACKUPS_NAME).glob(f"*{backups.UNTOLD}")):
        if untold.with_suffix(".db").exists():
            with suppress(OSError):
                told.append(_notice(folder, untold.stem, untold.read_text("utf-8")))
                untold.replace(untold.with_suffix(backups.TOLD))
    return told


def _keep_rival(folder: Path, rival: Path) -> None:
    """Keeps a sync tool's "conflicted copy" as a backup, if it has work that the project lacks.

    The copy is left where it is.
    """
    mark = ancestry.mark_on_disk(rival)
    if not mark or mark.project != backups.ask(folder, ancestry.mark_of).project or backups.is_kept(folder, mark):
        return
    with backups.alone(folder, wait=0):
        draft = backups.draft_in(folder, "rival")
        shutil.copyfile(rival, draft)
        kept = backups.publish(folder, draft, "replaced", Monitor(), datetime.fromtimestamp(rival.stat().st_mtime, UTC))
        kept.path.with_suffix(backups.UNTOLD).write_text(rival.name, "utf-8")


def _notice(folder: Path, backup: str, rival: str) -> str:
    if rival:
        what = f"{rival} in {folder.name} is another copy of the project, with work that {DATABASE_NAME} lacks."
    else:
        what = f"The database of {folder.name} was replaced by a copy that lacks some of its work."
    return (
        f"{what} That work is kept as the backup {backup}. "
        "To go back to it, use File > Backups… in the window, or `truthdesk restore`."
    )
