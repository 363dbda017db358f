"""Folders for half-written files. Each is named after its process, so that what a killed one left can be cleared."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from uuid import uuid4


@contextmanager
def scratch_folder(parent: Path, prefix: str, *, private: bool = False) -> Iterator[Path]:
    """Not a `TemporaryDirectory`: on Windows, what is renamed out of one stays closed to everyone else."""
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


def sync_folder(folder: Path) -> None:
    """Puts its renames on disk. Windows has no such call."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
