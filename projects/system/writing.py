"""Writing a file or a folder aside and renaming it into place, so that it is either whole or as it was.

What is half-written lies in a scratch folder named after its process, so that what a killed one left can be cleared.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from projects.system.progress import Monitor

_SYNCS_AT_ONCE = 16


@contextmanager
def written_aside(target: Path, monitor: Monitor | None = None, *, durable: bool = True) -> Iterator[Path]:
    """Yields a path for the block to make a file or a folder at, which then takes the target's place.

    If the block fails, the target stays as it was. `durable` waits for the disk, which a cache needn't.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(target.parent, ".writing-") as aside:
        draft = aside / "new"
        yield draft
        if durable:
            _sync_files(draft, monitor or Monitor())
        _swap(draft, target, aside / "old")
    if durable:
        sync_folder(target.parent)


def _sync_files(output: Path, monitor: Monitor) -> None:
    """Puts the files on disk, several at a time, since a disk then commits them together."""
    from concurrent.futures import ThreadPoolExecutor  # it loads `logging`, which opening a project must not wait for

    files = [path for path in (output, *output.rglob("*")) if path.is_file()]

    def sync_share(first: int) -> None:
        for path in files[first::_SYNCS_AT_ONCE]:
            monitor.stop_if_cancelled()
            sync_file(path)

    with ThreadPoolExecutor(_SYNCS_AT_ONCE) as threads:
        list(threads.map(sync_share, range(min(len(files), _SYNCS_AT_ONCE))))


def _swap(draft: Path, target: Path, old: Path) -> None:
    if not (target.is_dir() and draft.is_dir()):
        draft.replace(target)
        return
    try:
        target.rename(old)
        draft.rename(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)


@contextmanager
def scratch_folder(parent: Path, prefix: str, *, private: bool = False) -> Iterator[Path]:
    """Yields a new folder, and removes it afterwards.

    It is no `TemporaryDirectory`: on Windows, what is renamed out of one stays closed to everyone else.
    """
    clear_abandoned(parent, prefix)
    folder = parent / f"{prefix}{os.getpid()}-{uuid4().hex[:16]}"
    folder.mkdir(0o700 if private else 0o777)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def temporary_folder() -> AbstractContextManager[Path]:
    from tempfile import gettempdir

    return scratch_folder(Path(gettempdir()), ".truthdesk-scratch-", private=True)


def clear_abandoned(parent: Path, prefix: str = "") -> None:
    """Removes each folder named by the prefix, the id of a process that has ended, and 16 hexadecimal digits."""
    owned = re.compile(rf"{re.escape(prefix)}(\d{{1,9}})-[0-9a-f]{{16}}")
    with suppress(OSError):
        for found in filter(None, map(owned.fullmatch, os.listdir(parent))):  # noqa: PTH208 (may hold 100,000 files)
            import psutil

            if not psutil.pid_exists(int(found[1])):
                shutil.rmtree(parent / found.string, ignore_errors=True)


def sync_file(path: Path) -> None:
    """Puts the file's bytes on disk."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Puts its renames on disk. Windows has no such call."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
